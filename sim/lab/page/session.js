// What the student is looking at, and the ways to change it. Every run comes from the simulator: this page knows
// nothing of any protocol.
'use strict';

/** @type {Course} */
const course = page_data();

const session = {
  lesson: 0,
  experiment: course.lessons[0].experiments[0],
  /** @type {Played} */
  played: /** @type {any} */ (null),
  cursor: 0,
  /** @type {{lesson: number, experiment: Experiment, played: Played, cursor: number}[]} */
  earlier: [],
  problem: '',
  completes: true,
  scope: 'device',
  /** @type {Promise<unknown>} */
  queue: Promise.resolve(),
  requests: 0,
};

const trace = () => session.played.trace;
const frame = () => trace().frames[session.cursor];
const last_frame = () => trace().frames.length - 1;
/** @param {number} place @returns {Table | undefined} */
const table_at = place => session.played.tables[trace().places[place].table];
/** @param {string} agent */
const place_of = agent => trace().places.findIndex(place => place.name === agent.split('.')[0]);
/** @param {Frame} shown */
const taken_in = shown => shown.story.flatMap(sentence => (sentence.taken ? [sentence.taken] : []));

/** @param {Trace} run @returns {Played} */
const recorded = run => ({trace: run, tables: course.tables});

/**
 * @param {Experiment} experiment @param {Script} script @param {{insert?: string, after?: number}} edit
 * @returns {Promise<Played>}
 */
async function play({runs}, script, edit = {}) {
  if (runs) {
    const run = runs[script.protocol];
    return {...recorded({...run, script: {...run.script, compare: script.compare}}), other: runs[script.compare]};
  }
  const response = await fetch('play', {method: 'POST', body: JSON.stringify({script, ...edit})}).catch(() => {
    throw new Error('The lab is not running. Start “triveni lab” again, and open the address that it prints.');
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * Changes take turns, so that a quick second click builds on the first. If one fails, the old run stays.
 * @param {() => Promise<void> | void} work @returns {Promise<boolean>}
 */
function change(work) {
  session.requests += 1;
  document.body.setAttribute('aria-busy', 'true');
  const done = session.queue.then(work).then(() => '', error => error.message).then(problem => {
    session.problem = problem;
    draw_everything();
    session.requests -= 1;
    document.body.setAttribute('aria-busy', String(session.requests > 0));
    return problem === '';
  });
  session.queue = done;
  return done;
}

function present() {
  const {lesson, experiment, played, cursor} = session;
  return {lesson, experiment, played, cursor};
}

/** @param {Played} played @param {number} cursor */
function adopt(played, cursor, lesson = session.lesson, experiment = session.experiment) {
  const {earlier} = session;
  if (session.played) earlier.push(present());
  if (earlier.length > 50) earlier.shift();
  Object.assign(session, {lesson, experiment, played, cursor: Math.min(cursor, played.trace.frames.length - 1)});
  // The free bench keeps its script while the student looks at a lesson.
  if (experiment === course.free_bench) experiment.script = played.trace.script;
}

/** @param {number} lesson @param {Experiment} experiment */
const open_experiment = (lesson, experiment) =>
  change(async () => adopt(await play(experiment, experiment.script), 0, lesson, experiment));

/** @param {(script: Script) => Partial<Script>} edit */
const edit_script = edit => change(async () => {
  const was_at_end = session.cursor === last_frame();
  const script = {...trace().script, ...edit(trace().script)};
  adopt(await play(session.experiment, script), was_at_end ? Infinity : session.cursor);
});

/**
 * Puts a step in at the cursor.
 * @param {string} step
 */
const insert = step => change(async () => {
  const played = await play(session.experiment, trace().script, {insert: step, after: session.cursor});
  const [first, last] = played.inserted || [0, 0];
  adopt(played, session.completes ? last : first);
});

const undo = () => change(() => {
  Object.assign(session, session.earlier.pop());
});

/** @param {number} cursor */
function go_to(cursor) {
  session.cursor = Math.max(0, Math.min(cursor, last_frame()));
  session.problem = '';
  draw_frame();
}

// Where an operation, or any other step, ends.
const stops = () => [0, ...trace().outcomes.map(outcome => outcome.last_frame), last_frame()];
const next_stop = () => least([last_frame(), ...stops().filter(stop => stop > session.cursor)]);
const previous_stop = () => largest([0, ...stops().filter(stop => stop < session.cursor)]);

/**
 * Whether a `deliver` or `drain` is what comes next anyway.
 * @param {string} move
 */
const comes_next = move => session.cursor < last_frame() && trace().frames[session.cursor + 1].move === move;

/** @param {string} move @param {Trace=} branch */
const can_choose = (move, branch) => move !== '' && (!course.is_static || comes_next(move) || Boolean(branch));

/** @param {string} move @param {Trace=} branch */
function choose(move, branch) {
  if (comes_next(move)) go_to(session.cursor + 1);
  else if (branch) change(() => adopt(recorded(branch), session.cursor + 1));
  else insert(move);
}

/**
 * A button that keeps the focus when its part of the page is drawn again.
 * @param {Content} label @param {string} name what a screen reader says @param {() => unknown} act
 * @param {Record<string, string | number>} attributes
 */
function control(label, name, act, attributes = {}) {
  const made = element('button', {type: 'button', 'aria-label': name, title: name, ...attributes}, label);
  made.addEventListener('click', () => made.getAttribute('aria-disabled') === 'true' || act());
  return made;
}

/**
 * @param {string} name @param {string[]} options @param {string} chosen @param {(option: string) => unknown} act
 */
function picker(name, options, chosen, act) {
  const select = element('select', {'aria-label': name}, options.map(option => element('option', {}, option)));
  select.selectedIndex = options.indexOf(chosen);
  select.addEventListener('change', () => act(options[select.selectedIndex]));
  return select;
}

/** @param {string} name @param {boolean} on @param {(on: boolean) => unknown} act */
function toggle(name, on, act) {
  const box = element('input', {type: 'checkbox', 'aria-label': name});
  box.checked = on;
  box.addEventListener('change', () => act(box.checked));
  return element('label', {}, box, name);
}

/** @param {string} id */
const part = id => /** @type {HTMLElement} */ (document.getElementById(id));
