// How a state looks. Its name, its outline and its fill each say what the colour does.
'use strict';

/** @param {State} state */
const state_classes = state => `state ${state.access}${state.transient ? ' transient' : ''}`;

/** @param {State} state */
const state_badge = state => element('span', {class: state_classes(state), title: state.doc}, state.name);

/** @param {State} state @param {number} scale */
const state_size = (state, scale) => ({x: scale * Math.max(22, 10 + 7 * state.name.length), y: scale * 18});

/**
 * About the origin.
 * @param {State} state @param {number} scale
 */
function state_shape(state, scale = 1) {
  const size = state_size(state, scale);
  const corner = state.access === 'read' ? size.y / 2 : state.access === 'none' ? 4 : 0;
  /** @param {number} margin */
  const box = margin => shape('rect', {
    x: margin - size.x / 2, y: margin - size.y / 2, width: size.x - 2 * margin, height: size.y - 2 * margin, rx: corner,
  });
  return shape('g', {class: state_classes(state)}, box(0), state.access === 'fenced' ? box(2.5) : null,
    shape('text', {'font-size': 11 * scale, y: 4 * scale}, state.name));
}

function state_legend() {
  /** @type {[State['access'], boolean, string][]} */
  const kinds = [['write', false, 'may write'], ['read', false, 'may read'], ['none', false, 'no access'],
    ['fenced', false, 'GPU copy'], ['none', true, 'in transit']];
  const states = trace().places.flatMap((_, place) => (table_at(place) || {states: []}).states);
  return element('ul', {class: 'key', 'aria-label': 'Kinds of state'},
    kinds.filter(([access]) => states.some(state => state.access === access)).map(([access, transient, doc]) =>
      element('li', {}, state_badge({name: '\u00a0', doc, access, transient}), doc)));
}

/** @param {string} id @param {string} kind */
const arrow_head = (id, kind) =>
  shape('marker', {id, viewBox: '0 0 10 10', refX: 9, refY: 5, markerWidth: 9, markerHeight: 9,
    markerUnits: 'userSpaceOnUse', orient: 'auto'}, shape('path', {d: 'M0 1L10 5L0 9z', class: `head ${kind}`}));
