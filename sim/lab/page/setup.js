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

/** @param {Variable} changed */
const edit_variable = changed => edit_script(({variables}) =>
  ({variables: variables.map(variable => (variable.name === changed.name ? changed : variable))}));

/** @param {string} name */
const remove_variable = name => edit_script(({variables}) => ({
  variables: variables.filter(variable => variable.name !== name)
    .map(variable => (variable.beside === name ? {...variable, beside: undefined} : variable)),
}));

const add_variable = () => edit_script(({variables}) => {
  const name = variable_names.find(unused => variables.every(variable => variable.name !== unused)) || 'x';
  return {variables: [...variables, {name, initial: 0}]};
});

/** @param {Variable} variable @param {number} index @param {Variable[]} variables */
function variable_editor(variable, index, variables) {
  const {name, initial, memory, beside} = variable;
  const own = ['snooped', 'cached', 'uncached'].map(type => `own line, ${type}`);
  const shared = variables.slice(0, index).map(other => `beside ${other.name}`);
  const value = element('input', {type: 'number', value: initial, 'aria-label': `Initial value of ${name}`});
  value.addEventListener('change', () => edit_variable({...variable, initial: value.value}));
  return element('span', {class: 'variable'}, code(name), '=', value,
    picker(`Line of ${name}`, [...own, ...shared], beside ? `beside ${beside}` : `own line, ${memory}`, option =>
      edit_variable({name, initial, [own.includes(option) ? 'memory' : 'beside']: option.split(' ').pop()})),
    control('×', `Remove ${name}`, () => remove_variable(name), {class: 'remove'}));
}

function draw_setup() {
  draw_protocols();
  if (course.is_static) return;
  const {script} = trace();
  const scopes = picker('Scope of fences', ['work_group', 'device', 'system'], session.scope, scope => {
    session.scope = scope;
    draw_frame();
  });
  const has_gpu = script.agents.some(agent => agent.startsWith('cu'));
  refill(part('scope'), has_gpu ? element('label', {}, 'Scope', scopes) : null);
  const agents = Array.from(new Set([...usual_agents, ...script.agents])).sort();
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
    group('Variables', script.variables.map(variable_editor), control('Add', 'Add a variable', add_variable)),
  ]);
}
