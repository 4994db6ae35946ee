// The lessons: their text, experiments and exercises.
'use strict';

/** @type {Lesson[]} */
const lessons = course.free_bench === null ? course.lessons : [...course.lessons, {
  title: 'Free bench',
  text: ['Choose a protocol, and under *Change the machine* the agents and variables. Then click operations in the ' +
    'table, or type them under *Script*. They go in at the move that you are looking at.',
  'For a race, untick *Complete operations*, begin two, and click the messages in flight in any order.'],
  experiments: [course.free_bench],
  exercises: [],
}];

/**
 * Text in `backticks` is code, and text in *stars* is stressed.
 * @param {string} text
 */
const marked_up = text => text.split(/(`[^`]+`|\*[^*\s][^*]*\*)/).map((piece, index) => {
  if (index % 2 === 0) return piece;
  return piece[0] === '`' ? code(piece.slice(1, -1)) : element('em', {}, piece.slice(1, -1));
});

/** @param {Exercise} exercise @param {number} index */
function exercise_item({question, answer, experiment}, index) {
  const show = experiment && control('Show it on the bench', `Show exercise ${index + 1} on the bench`,
    () => open_experiment(session.lesson, experiment), {class: 'shows'});
  return element('li', {}, element('p', {}, marked_up(question)), answer === '' ? null :
    element('details', {}, element('summary', {}, 'Answer'), element('p', {}, marked_up(answer)), show));
}

/**
 * The address of an experiment, such as "#3.2".
 * @param {number} lesson @param {number} experiment
 */
const address_of = (lesson, experiment) => `#${lesson + 1}.${experiment + 1}`;

function open_address() {
  const [, lesson, experiment] = (location.hash.match(/^#(\d+)(?:\.(\d+))?$/) || []).map(Number);
  const index = lessons[lesson - 1] ? lesson - 1 : course.first;
  open_experiment(index, lessons[index].experiments[experiment - 1] || lessons[index].experiments[0]);
}

/** @param {number} lesson @param {number} experiment @param {Content} label */
function link_to(lesson, experiment, label) {
  const link = element('a', {href: address_of(lesson, experiment)}, label);
  link.addEventListener('click', () => location.hash === link.hash && open_address());
  return link;
}

/** @param {Element} list @param {number} index */
function mark_link(list, index) {
  list.querySelectorAll('a').forEach((link, other) => link.setAttribute('aria-current', String(other === index)));
}

function draw_lesson() {
  const {title, text, experiments, exercises} = lessons[session.lesson];
  if (part('lesson').dataset.shown !== String(session.lesson)) {
    part('lesson').dataset.shown = String(session.lesson);
    refill(part('lesson'), [
      element('h2', {}, title), text.map(paragraph => element('p', {}, marked_up(paragraph))),
      experiments.length > 1 ? element('h3', {}, 'Experiments') : null,
      element('ol', {id: 'experiments'}, experiments.length === 1 ? [] : experiments.map(({script}, index) =>
        element('li', {}, link_to(session.lesson, index, script.title)))),
      exercises.length > 0 ? [element('h3', {}, 'Exercises'), element('ol', {}, exercises.map(exercise_item))] : null,
    ]);
    part('lesson').scrollTop = 0;
  }
  // A lone script has nothing to say here.
  part('lesson').hidden = text.length + exercises.length === 0 && experiments.length === 1;
  mark_link(part('lessons'), session.lesson);
  mark_link(part('experiments'), experiments.indexOf(session.experiment));
}

// It is true only of the experiment as it was written.
function draw_result() {
  const {script, result} = session.experiment;
  /** @param {Script} one */
  const essence = one => JSON.stringify({...one, compare: ''});
  const is_unchanged = essence(script) === essence(trace().script);
  const has_held = trace().outcomes.every(({verdict}) => verdict !== 'failed');
  const is_shown = result !== '' && is_unchanged && has_held && session.cursor === last_frame();
  const {experiments} = lessons[session.lesson];
  const next = experiments.indexOf(session.experiment) + 1;
  const onwards = experiments[next] ? link_to(session.lesson, next, `Next: ${experiments[next].script.title}`) : null;
  refill(part('result'), is_shown ? [strong('Result: '), marked_up(result), ' ', onwards] : null);
}
