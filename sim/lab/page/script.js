// The script's steps, and the traffic that they cause.
'use strict';

/** @param {string} step @param {number} index */
function step_item(step, index) {
  const {verdict, found, last_frame: last} = trace().outcomes[index];
  const remark = verdict === 'failed' ? `found ${found}` : verdict === 'skipped' ? 'not possible' : '';
  return element('li', {class: verdict, 'data-index': index},
    element('button', {type: 'button', class: 'step', 'data-frame': last}, step,
      remark ? element('span', {class: 'found'}, ` (${remark})`) : null),
    course.is_static ? null : element('button', {type: 'button', class: 'remove', title: 'Remove',
      'aria-label': `Remove step ${index + 1}`}, '×'));
}

/** @param {Event} event */
function on_step_click(event) {
  const pressed = /** @type {Element} */ (event.target).closest('button');
  if (!pressed || !pressed.parentElement) return;
  const index = Number(pressed.parentElement.dataset.index);
  if (pressed.dataset.frame) go_to(Number(pressed.dataset.frame));
  else edit_script(({steps}) => ({steps: steps.filter((_, other) => other !== index)}));
}

function draw_script() {
  refill(part('steps'), trace().script.steps.map(step_item));
  const left_out = session.played.left_out || 0;
  const save = element('a', {download: 'script.yaml',
    href: `data:text/yaml;charset=utf-8,${encodeURIComponent(session.played.file || '')}`}, 'Save');
  refill(part('script-tools'), [
    control('Undo', 'Undo the last change', undo, {'aria-disabled': String(session.earlier.length === 0)}),
    course.is_static ? null : [control('Clear', 'Clear the script', () => edit_script(() => ({steps: []}))), save],
    left_out > 0 ? note(`${counted(left_out, 'step')} no longer fitted this machine; Undo brings them back.`) : null,
  ]);
}

function mark_script() {
  const list = part('steps');
  Array.from(list.children).forEach((item, index) => {
    const is_current = session.cursor > 0 && frame().step === index;
    item.classList.toggle('ahead', !is_current && trace().outcomes[index].last_frame > session.cursor);
    item.classList.toggle('current', is_current);
  });
  const current = /** @type {HTMLElement | null} */ (list.querySelector('.current'));
  list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 : 0;
}

function draw_traffic() {
  const {protocol, compare} = trace().script;
  const other = compare ? session.played.other : undefined;
  /** @type {Traffic[]} */
  const runs = other ? [trace(), other] : [trace()];
  const most = largest([1, ...runs.map(run => run.totals[0][1])]);
  /** @param {'traffic' | 'totals'} kind */
  const rows = kind => Array.from(new Set(runs.flatMap(run => run[kind].map(([name]) => name))), name => {
    const counts = runs.map(run => new Map(run[kind]).get(name) || 0);
    return element('tr', {class: new Set(counts).size > 1 ? 'differs' : '', 'data-name': name},
      element('th', {scope: 'row'}, name), counts.map(count => element('td', {}, element('b', {}, String(count)),
        element('span', {class: 'bar', style: `width: ${(60 * count) / most}%`}))));
  });
  const totals = runs.map((run, index) => `${run.totals[0][1]} under ${[protocol, compare][index]}`).join(', ');
  refill(part('traffic-summary'), other ? control(`Messages: ${totals} ↓`, 'Show the traffic',
    () => part('traffic').scrollIntoView({block: 'nearest'}), {class: 'small'}) : null);
  refill(part('traffic'), element('table', {},
    element('thead', {}, element('tr', {}, element('td'), [protocol, compare].slice(0, runs.length).map(name =>
      element('th', {scope: 'col'}, name)))),
    element('tbody', {class: 'totals'}, rows('totals')), element('tbody', {}, rows('traffic'))));
}
