// Choosing the protocol, the agents and the variables.
'use strict';

const usual_agents = ['core0', 'core1', 'core2', 'core3', 'cu0', 'cu0.1', 'cu1', 'cu2', 'fpga'];
const variable_names = ['x', 'y', 'z', 'a', 'b', 'c', 'd', 'e', 'f'];

function draw_protocols() {
  const {protocol, compare} = trace().script;
  const {runs} = session.experiment;
  const names = course.protocols.filter(name => !runs || name in runs);
  refill(part('protocols'), [
    element('label', {}, 'Protocol',
      picker('Protocol', names, protocol, name => edit_script(() => ({protocol: name})))),
    element('label', {}, 'Compare with', picker('Compare with', ['–', ...names], compare || '–', name =>
      edit_script(() => ({compare: name === '–' ? '' : name})))),
    course.is_static ? null : control('Reload table', 'Read the protocol’s file again', () => edit_script(() => ({}))),
  ]);
}

/** @param {string} name @param {Variable} variable */
const edit_variable = (name, variable) => edit_script(({variables}) => ({variables: {...variables, [name]: variable}}));

/** @param {string} name */
const remove_variable = name => edit_script(({variables}) => ({
  variables: Object.fromEntries(Object.entries(variables).filter(([other]) => other !== name)
    .map(([other, variable]) => [other, variable.beside === name ? {initial: variable.initial} : variable])),
}));

/** @param {[string, Variable]} entry @param {number} index @param {[string, Variable][]} entries */
function variable_editor([name, variable], index, entries) {
  const own = ['snooped', 'cached', 'uncached'].map(memory => `own line, ${memory}`);
  const shared = entries.slice(0, index).map(([other]) => `beside ${other}`);
  const initial = element('input', {type: 'number', value: variable.initial, 'aria-label': `Initial value of ${name}`});
  initial.addEventListener('change', () => edit_variable(name, {...variable, initial: initial.value}));
  const chosen = variable.beside ? `beside ${variable.beside}` : `own line, ${variable.memory}`;
  return element('span', {class: 'variable'}, code(name), '=', initial,
    picker(`Line of ${name}`, [...own, ...shared], chosen, option => edit_variable(name,
      {initial: variable.initial, [own.includes(option) ? 'memory' : 'beside']: option.split(' ').pop()})),
    control('×', `Remove ${name}`, () => remove_variable(name), {class: 'remove'}));
}

function draw_setup() {
  draw_protocols();
  if (course.is_static) return;
  const {script} = trace();
  const agents = Array.from(new Set([...usual_agents, ...script.agents])).sort();
  const unused = variable_names.find(name => !(name in script.variables)) || 'x';
  /** @type {[string, 'store_buffers' | 'probe_filter' | 'coherent_gpu'][]} */
  const switches = [['Store buffers', 'store_buffers'], ['Probe filter', 'probe_filter'],
    ['Coherent GPU L2', 'coherent_gpu']];
  /** @param {string} title @param {Content[]} content */
  const group = (title, ...content) => element('fieldset', {}, element('legend', {}, title), content);
  refill(part('setup'), [
    group('Agents', agents.map(agent => toggle(agent, script.agents.includes(agent), on => edit_script(now =>
      ({agents: agents.filter(other => (other === agent ? on : now.agents.includes(other)))}))))),
    group('Hardware', switches.map(([label, key]) =>
      toggle(label, script[key], on => edit_script(() => ({[key]: on}))))),
    group('Variables', Object.entries(script.variables).map(variable_editor),
      control('Add', 'Add a variable', () => edit_variable(unused, {initial: 0}))),
  ]);
}
