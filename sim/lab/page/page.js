// Puts the page together, and takes the keyboard.
'use strict';

/** @type {[id: string, label: string, name: string, target: () => number][]} */
const transport = [
  ['first', '|◀', 'To the start (Home)', () => 0],
  ['previous-step', '◀◀ Operation', 'Back one operation (Shift+←)', previous_stop],
  ['previous', '◀ Message', 'Back one message (←)', () => Math.max(0, session.cursor - 1)],
  ['next', 'Message ▶', 'Forward one message (→)', () => Math.min(last_frame(), session.cursor + 1)],
  ['next-step', 'Operation ▶▶', 'Forward one operation (Shift+→)', next_stop],
  ['last', '▶|', 'To the end (End)', last_frame],
];

/**
 * A control that is made anew gets the focus back, or else the nearest that is left does.
 * @param {() => void} draw
 */
function keeping_focus(draw) {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const region = /** @type {HTMLElement | null} */ (focused.closest('[id]'));
  draw();
  if (focused.isConnected || !region) return;
  const others = /** @type {HTMLElement[]} */ (Array.from(region.querySelectorAll('button, select, input')));
  const same = others.find(other => other.getAttribute('aria-label') === focused.getAttribute('aria-label'));
  (same || others[0] || part('next')).focus({preventScroll: true});
}

function draw_frame() {
  refill(part('problem'), session.problem);
  if (!session.played) return;
  keeping_focus(() => {
    for (const [id, , , target] of transport) {
      part(id).setAttribute('aria-disabled', String(target() === session.cursor));
    }
    [draw_story, draw_result, draw_machine, draw_flights].forEach(draw => draw());
    // It never shrinks while the student steps, so that what lies below it stays still.
    part('board').style.minHeight = `${part('board').offsetHeight}px`;
    [draw_diagram, draw_chart, mark_script].forEach(draw => draw());
  });
}

function draw_everything() {
  keeping_focus(() => {
    draw_lesson();
    if (!session.played) return;
    part('board').style.minHeight = '';
    refill(part('title'), trace().script.title);
    refill(part('about'), marked_up(trace().script.note));
    refill(part('legend'), state_legend());
    [draw_setup, draw_script, draw_traffic, draw_diagram_picker].forEach(draw => draw());
  });
  draw_frame();
}

/** @param {KeyboardEvent} event */
function on_key(event) {
  const is_typing = /** @type {Element} */ (event.target).matches('select, input:not([type=checkbox])');
  if (is_typing || event.altKey || event.ctrlKey || event.metaKey || !session.played) return;
  const suffix = event.shiftKey ? '-step' : '';
  const ids = new Map([['ArrowLeft', `previous${suffix}`], ['ArrowRight', `next${suffix}`], ['Home', 'first'],
    ['End', 'last']]);
  const pressed = /^[1-9]$/.test(event.key) ? part('flights').querySelectorAll('button')[Number(event.key) - 1]
    : document.getElementById(ids.get(event.key) || '');
  if (pressed) pressed.click();
  else if (event.key === '/' && !course.is_static) part('command').focus();
  else return;
  event.preventDefault();
}

function command_line() {
  const input = element('input', {id: 'command', 'aria-label': 'Type a step', placeholder: 'core0 store x 1',
    autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false'});
  const form = element('form', {}, input, element('button', {}, 'Do'));
  form.addEventListener('submit', event => {
    event.preventDefault();
    const step = input.value;
    input.value = '';
    // A step that is refused comes back to be corrected.
    insert(step).then(is_done => is_done || input.value !== '' || (input.value = step));
  });
  input.addEventListener('keydown', event => event.key === 'Escape' && part('next').focus());
  return form;
}

/** @param {string} id @param {Record<string, string | number>} attributes */
const slot = (id, attributes = {}) => element('div', {id, ...attributes});

/** @param {Content} heading @param {Content[]} content */
const panel = (heading, ...content) =>
  element('section', {class: 'panel'}, element('div', {class: 'heading'}, heading), content);

function help() {
  const keys = [['← →', 'one message'], ['Shift+← →', 'one operation'], ['Home End', 'start, end'],
    ['1 … 9', 'deliver that message'], ...(course.is_static ? [] : [['/', 'type a step'], ['Esc', 'stop typing']])];
  const steps = ['core0 load x', 'core0 store x 1', 'fpga add x 1', 'core0 swap x 2', 'core0 evict x', 'core0 fence',
    'cu0 load x device', 'cu0 acquire device', 'cu0 release system', 'start core1 store x 2', 'drain core0',
    'deliver GetM from core1', 'settle', 'expect core0 x is M'];
  return element('div', {class: 'help'},
    element('p', {}, 'In the sequence chart, a thick arrow carries data and a dashed one is still in flight.'),
    element('p', {}, keys.map(([key, meaning]) => element('span', {}, element('kbd', {}, key), ` ${meaning} `))),
    course.is_static ? element('p', {}, 'These runs were recorded from the simulator. ', code('triveni lab'),
      ' also takes operations of your own.') : element('p', {}, 'Steps: ', steps.map(step => [code(step), ' '])));
}

function bench() {
  const completes = toggle('Complete operations', session.completes, on => (session.completes = on));
  completes.title = 'Untick it to stop after the first move of each operation that you add';
  const setup = element('details', {id: 'machine-setup'}, element('summary', {}, 'Change the machine'), slot('setup'));
  return element('div', {class: 'bench'},
    element('div', {class: 'top'}, element('h2', {id: 'title'}), slot('protocols')),
    element('div', {class: 'top'}, element('p', {id: 'about'}), slot('traffic-summary')),
    element('div', {id: 'transport'},
      transport.map(([id, label, name, target]) => control(label, name, () => session.played && go_to(target()), {id})),
      course.is_static ? null : [completes, slot('scope'), setup], slot('problem', {role: 'alert'})),
    element('section', {id: 'board', class: 'panel', 'aria-label': 'The machine'}, slot('machine'),
      element('div', {class: 'in-flight'}, element('h3', {}, 'In flight'), slot('flights'), slot('legend'))),
    element('section', {class: 'panel telling', 'aria-live': 'polite', 'aria-label': 'What happened'},
      slot('result'), slot('story')),
    element('div', {class: 'two pictures'},
      panel(element('h3', {}, 'Sequence'), slot('chart-heads'), slot('chart', {tabindex: 0})),
      panel([element('h3', {id: 'diagram-title'}), slot('diagram-picker')], slot('diagram'),
        slot('rules', {tabindex: 0}))));
}

append(document.body, [
  element('header', {}, element('h1', {}, element('span', {}, 'triveni'), ' coherence lab'),
    element('nav', {id: 'lessons', 'aria-label': 'Lessons'}, lessons.length === 1 ? [] : lessons.map((lesson, index) =>
      link_to(index, 0, [index < course.lessons.length ? element('b', {}, `${index + 1} `) : null, lesson.title])))),
  element('aside', {}, element('section', {id: 'lesson', 'aria-label': 'Lesson'}),
    panel([element('h3', {}, 'Script'), slot('script-tools')], element('ol', {id: 'steps'}),
      course.is_static ? null : command_line())),
  element('main', {}, bench(), element('div', {class: 'two'},
    panel(element('h3', {}, 'Traffic of the whole script'), slot('traffic')),
    panel(element('h3', {}, 'Help'), help()))),
]);
part('steps').addEventListener('click', on_step_click);
document.addEventListener('keydown', on_key);
window.addEventListener('resize', draw_frame);
window.addEventListener('hashchange', open_address);
open_address();
