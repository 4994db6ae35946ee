// The machine at the cursor: what has just happened, who has which line, and what is in flight.
'use strict';

/**
 * A fault or a failed expectation stays in view once it is past, since stepping by operation may jump over it.
 * @returns {Content}
 */
function alarms() {
  const {frames, outcomes, script} = trace();
  const first_fault = frames.findIndex(({faults}) => faults.length > 0);
  const failed = outcomes.findIndex(({verdict}) => verdict === 'failed');
  /** @param {number} at @param {string} title @param {string} text */
  const alarm = (at, title, text) => element('p', {class: 'fault'}, strong(`✗ ${title}`), at === session.cursor ? ': '
    : [' ', control(`at move ${at}`, `Go to move ${at}`, () => go_to(at), {class: 'small'}), ' '], text);
  if (frame().faults.length > 0) return frame().faults.map(fault => alarm(session.cursor, 'Fault', fault));
  if (first_fault >= 0 && (session.cursor === 0 || session.cursor > first_fault)) {
    return alarm(first_fault, 'Fault', session.cursor === 0 ? '' : frames[first_fault].faults[0]);
  }
  if (failed < 0 || outcomes[failed].last_frame > session.cursor) return null;
  const {last_frame: at, found} = outcomes[failed];
  return alarm(at, 'Not as expected', `“${script.steps[failed]}” found ${found}`);
}

function draw_story() {
  const {headline, story} = frame();
  const hint = course.is_static || last_frame() > 0 ? 'Press → for the next message, or Shift+→ for a whole operation.'
    : 'Click an operation in the table, or type one under Script.';
  refill(part('story'), [
    element('h3', {}, element('span', {class: 'count'}, `${session.cursor} of ${last_frame()}`), ' ', headline),
    session.cursor === 0 ? note(hint) : null,
    story.map(({text, warns}) => element('p', warns ? {class: 'stale'} : {}, warns ? '⚠ ' : '', text)), alarms(),
  ]);
}

/** A number that no store has used, so that a value tells where it came from. */
function fresh_value() {
  const {steps, variables} = trace().script;
  const stored = steps.map(step => Number((step.match(/ (?:store|swap) \w+ (-?\d+)/) || [])[1]) || 0);
  return (largest([0, ...stored, ...variables.map(variable => Number(variable.initial))]) + 1) % 2 ** 31;
}

/** @param {string} label @param {string} step */
const operation = (label, step) =>
  control(label, step, () => insert(/ store \w+$/.test(step) ? `${step} ${fresh_value()}` : step), {class: 'small'});

/** @param {number} place */
const agents_at = place => trace().script.agents.filter(agent => place_of(agent) === place);

/** @param {number} place @param {number} line */
function operations_on(place, line) {
  if (course.is_static) return null;
  const {name} = trace().places[place];
  const {variables} = trace().lines[line];
  const agents = agents_at(place);
  const rows = agents.flatMap(agent => variables.map(variable => element('div', {class: 'operations'},
    agents.length > 1 ? element('span', {}, agent) : null, variables.length > 1 ? element('span', {}, variable) : null,
    operation('load', `${agent} load ${variable}`), operation('store', `${agent} store ${variable}`),
    operation('add', `${agent} add ${variable} 1`))));
  const evicts = name === 'directory' ? trace().script.probe_filter : !['memory', 'bridge', 'fpga'].includes(name);
  if (rows.length === 0) rows.push(element('div', {class: 'operations'}));
  if (evicts) rows[0].append(operation('evict', `${agents[0] || name} evict ${variables[0]}`));
  return rows;
}

/** @param {number} place @param {number} line */
function line_cell(place, line) {
  const [state, values, remark] = frame().cells[place][line];
  const before = trace().frames[Math.max(0, session.cursor - 1)].cells[place][line];
  const table = table_at(place);
  const is_active = before[1] !== values || taken_in(frame()).some(at => at.place === place && at.line === line);
  const identity = {'data-place': trace().places[place].name, 'data-line': trace().lines[line].name};
  return element('td', {class: is_active ? 'active' : '', ...identity},
    element('div', {class: 'holding'},
      table && before[0] !== state ? element('span', {class: 'was'}, `${table.states[before[0]].name} →`) : null,
      table ? state_badge(table.states[state]) : null, element('span', {class: 'values'}, values)),
    remark ? element('div', {class: 'remark'}, remark) : null, operations_on(place, line));
}

/** @param {string} agent */
function fences_of(agent) {
  if (course.is_static) return null;
  const fences = agent.startsWith('cu') ? ['acquire', 'release'] : ['fence'];
  return element('div', {class: 'operations'}, fences.map(fence =>
    operation(fence, `${agent} ${fence}${agent.startsWith('cu') ? ` ${session.scope}` : ''}`)));
}

/** @param {string} agent @param {boolean} is_named */
function agent_status(agent, is_named) {
  const {waits, buffer, read} = frame().agents[trace().script.agents.indexOf(agent)];
  const has_buffer = trace().script.store_buffers && agent.startsWith('core');
  /** @param {string} label @param {string} text */
  const fact = (label, text) => element('div', {class: 'fact'}, label, ' ', element('b', {class: label}, text));
  return element('div', {class: 'agent', 'data-agent': agent}, is_named ? strong(agent) : null,
    fact('read', read.join(', ') || '–'), has_buffer ? fact('buffer', buffer.join(', ') || 'empty') : null,
    waits ? fact('awaits', waits) : null, fences_of(agent));
}

/** @param {string} name */
function role_of(name) {
  if (name.startsWith('core')) return 'cache';
  if (name.startsWith('cu')) return 'GPU L1';
  return new Map([['l2', 'GPU L2'], ['fpga', 'no cache']]).get(name) || '';
}

function draw_machine() {
  const {places, lines, script} = trace();
  /** @param {string} name */
  const is_narrow = name => ['memory', 'bridge'].includes(name);
  const has_devices = script.agents.some(agent => !agent.startsWith('core'));
  refill(part('machine'), element('table', {},
    element('thead', {}, element('tr', {}, element('th', {scope: 'col'}, 'line'), places.map(({name}) =>
      element('th', {scope: 'col', class: is_narrow(name) ? 'narrow' : ''}, name, ' ',
        element('small', {}, role_of(name)))))),
    element('tbody', {}, lines.map(({name, memory}, line) => element('tr', {},
      element('th', {scope: 'row'}, name, has_devices ? element('small', {class: 'block'}, memory) : null),
      places.map((_, place) => line_cell(place, line))))),
    element('tfoot', {}, element('tr', {}, element('td'), places.map((_, place) =>
      element('td', {}, agents_at(place).map(agent => agent_status(agent, agents_at(place).length > 1))))))));
}

/** @returns {{move: string, branch?: Trace, label: Content, name: string}[]} */
function possible_moves() {
  const {messages, places, lines, script} = trace();
  const in_flight = frame().pending.map(({message, choice, branch}) => {
    const {name, from, to, line, values} = messages[message];
    const route = `${places[from].name} → ${places[to].name}`;
    return {move: choice, branch, label: [strong(name), ` ${values || (line === null ? '' : lines[line].name)} `,
      element('small', {}, route)], name: choice || `${name}, ${route}, must follow an older message`};
  });
  const buffered = script.agents.filter((_, index) => frame().agents[index].drains).map(agent => ({
    move: `drain ${agent}`, name: `drain ${agent}`,
    label: [strong('store'), ` ${frame().agents[script.agents.indexOf(agent)].buffer[0]} `,
      element('small', {}, `buffer → ${agent}`)],
  }));
  return [...in_flight, ...buffered];
}

function draw_flights() {
  const moves = possible_moves();
  refill(part('flights'), moves.length === 0 ? element('span', {class: 'note'}, 'Nothing') :
    moves.map(({move, branch, label, name}, index) =>
      control([index < 9 ? element('kbd', {}, String(index + 1)) : null, label,
        comes_next(move) ? element('em', {}, 'next') : null], name, () => choose(move, branch),
      {class: 'flight', 'aria-disabled': String(!can_choose(move, branch))})));
}
