// The state diagram of one controller, drawn from its table, and the rows of one of its states.
'use strict';

const follows_action = 'follow the action';
const diagram = {
  width: 0,
  height: 0,
  pinned: follows_action,
  /** @type {Map<string, Point[]>} */
  placements: new Map(),
};

/** @param {Table} table */
function points_of(table) {
  const pairs = table.rules.filter(({from, to}) => from !== to).map(({from, to}) => [from, to].sort((a, b) => a - b));
  const edges = Array.from(new Map(pairs.map(pair => [String(pair), pair])).values());
  const key = `${table.states.length} ${edges.join(' ')}`;
  const points = diagram.placements.get(key) || place_states(table.states.length, edges);
  diagram.placements.set(key, points);
  const margin = table.states.length > 4 ? 56 : 120;
  return points.map(({x, y}) => ({x: margin + x * (diagram.width - 2 * margin), y: 46 + y * (diagram.height - 92)}));
}

/** @param {State} state */
const scale_of = state => (state.transient ? 1.1 : 1.6);

/**
 * Where the way from a state's centre towards a point leaves its box.
 * @param {State} state @param {Point} centre @param {Point} towards
 */
function rim_of(state, centre, towards) {
  const size = state_size(state, scale_of(state));
  const [dx, dy] = [towards.x - centre.x, towards.y - centre.y];
  const share = Math.min((size.x / 2 + 3) / Math.abs(dx), (size.y / 2 + 3) / Math.abs(dy));
  return {x: centre.x + dx * share, y: centre.y + dy * share};
}

/** @param {Point[]} curve its start, control point and end @param {number} along from 0 to 1 */
function point_on([start, pull, end], along) {
  const [u, v, w] = [(1 - along) ** 2, 2 * along * (1 - along), along ** 2];
  return {x: u * start.x + v * pull.x + w * end.x, y: u * start.y + v * pull.y + w * end.y};
}

/** @param {Point[]} curve @param {State} state @param {Point} centre */
function touches(curve, state, centre) {
  const size = state_size(state, scale_of(state));
  for (let along = 0.1; along < 0.9; along += 0.05) {
    const {x, y} = point_on(curve, along);
    if (Math.abs(x - centre.x) < size.x / 2 + 6 && Math.abs(y - centre.y) < size.y / 2 + 6) return true;
  }
  return false;
}

/** @param {Table} table @param {Point[]} points @param {Rule} rule @returns {{path: string, middle: Point}} */
function curve_of(table, points, {from, to}) {
  const [a, b] = [points[from], points[to]];
  if (from === to) {
    // The loop goes on the side with fewer edges.
    const others = table.rules.filter(rule => (rule.from === from) !== (rule.to === from))
      .map(rule => points[rule.from + rule.to - from]);
    const side = sum(others.map(other => Math.sign(other.y - a.y))) < 0 ? 1 : -1;
    const rim = a.y + side * (state_size(table.states[from], scale_of(table.states[from])).y / 2 + 4);
    return {path: `M${a.x - 6} ${rim}c-16 ${20 * side} 28 ${20 * side} 12 0`, middle: {x: a.x, y: rim + 23 * side}};
  }
  /** @param {number} bend */
  const pull_for = bend => {
    const share = bend / Math.hypot(b.x - a.x, b.y - a.y);
    return {x: (a.x + b.x) / 2 + (b.y - a.y) * share, y: (a.y + b.y) / 2 - (b.x - a.x) * share};
  };
  const has_way_back = table.rules.some(rule => rule.from === to && rule.to === from);
  const pulls = (has_way_back ? [24, 48, 76] : [6, -24, 24, -48, 48, -76, 76]).map(pull_for);
  const pull = pulls.find(tried => table.states.every((state, index) =>
    index === from || index === to || !touches([a, tried, b], state, points[index]))) || pulls[0];
  const [start, end] = [rim_of(table.states[from], a, pull), rim_of(table.states[to], b, pull)];
  return {path: `M${start.x} ${start.y}Q${pull.x} ${pull.y} ${end.x} ${end.y}`,
    middle: point_on([start, pull, end], 0.5)};
}

/** @param {Table} table @param {number} current @param {Rule[]} lit */
function diagram_of(table, current, lit) {
  const points = points_of(table);
  const edges = grouped(table.rules, ({from, to}) => `${from} ${to}`);
  const drawn = Array.from(edges.values()).flatMap(rules => {
    const {from, to} = rules[0];
    const taken = rules.filter(rule => lit.includes(rule));
    if (from === to && taken.length === 0) return [];
    const kind = taken.length > 0 ? 'lit' : from === current ? 'past' : 'pending';
    const events = Array.from(new Set((taken.length > 0 ? taken : rules).map(rule => rule.event))).join(', ');
    const {path, middle} = curve_of(table, points, rules[0]);
    const names = `${table.states[from].name} → ${table.states[to].name}`;
    return [{kind, middle,
      edge: shape('path', {d: path, class: `edge ${kind}`, 'marker-end': `url(#diagram-${kind})`, 'data-edge': names},
        shape('title', {}, `${names}: ${events}`)),
      label: kind === 'pending' && table.states.length > 4 ? null : shape('text',
        {class: `label ${kind}`, x: middle.x, y: middle.y + 4, 'text-anchor': 'middle'}, shortened(events, 22))}];
  }).sort((one, other) => Number(one.kind === 'lit') - Number(other.kind === 'lit'));
  // A label gives way to those after it, and the lit ones come last.
  const labels = drawn.filter(({label}) => label).filter(({kind, middle}, index, all) => kind === 'lit' ||
    all.slice(index + 1).every(({middle: {x, y}}) => Math.abs(x - middle.x) > 50 || Math.abs(y - middle.y) > 14));

  const nodes = table.states.map((state, index) => {
    const size = state_size(state, scale_of(state));
    const ring = {class: 'ring', x: -size.x / 2 - 4, y: -size.y / 2 - 4, width: size.x + 8, height: size.y + 8, rx: 7};
    return shape('g', {transform: `translate(${points[index].x} ${points[index].y})`},
      shape('title', {}, state.doc), index === current ? shape('rect', ring) : null,
      state_shape(state, scale_of(state)));
  });
  return shape('svg', {viewBox: `0 0 ${diagram.width} ${diagram.height}`, role: 'img',
    'aria-label': `State diagram of the ${table.name}, now in ${table.states[current].name}`},
  shape('defs', {}, ['past', 'lit', 'pending'].map(kind => arrow_head(`diagram-${kind}`, kind))),
  drawn.map(({edge}) => edge), nodes, labels.map(({label}) => label));
}

/**
 * The rows just taken, and then what may happen next.
 * @param {Table} table @param {number} current @param {Rule[]} lit
 */
function rules_of(table, current, lit) {
  const next = grouped(table.rules.filter(rule => rule.from === current && !lit.includes(rule)),
    rule => `${rule.origin} ${rule.to}`);
  /** @param {Rule[]} rules @param {boolean} is_lit */
  const row = (rules, is_lit) => element('tr', is_lit ? {class: 'lit'} : {},
    [`${is_lit ? '▶ ' : ''}${table.states[rules[0].from].name}`,
      rules.map(rule => rule.event).join(', ') + rules[0].condition, rules[0].actions || '–',
      table.states[rules[0].to].name, rules[0].origin].map(text => element('td', {}, text)));
  return element('table', {},
    element('thead', {}, element('tr', {}, ['state', 'event', 'do', 'next', 'row'].map(text =>
      element('th', {scope: 'col'}, text)))),
    element('tbody', {}, lit.map(rule => row([rule], true)), Array.from(next.values(), rules => row(rules, false))));
}

/** The place and line that the diagram is about: those of the latest transition, at the pinned place if any. */
function diagram_subject() {
  const pinned = trace().places.findIndex(place => place.name === diagram.pinned);
  for (let index = session.cursor; index > 0; index -= 1) {
    const taken = taken_in(trace().frames[index]).find(({place}) => pinned < 0 || place === pinned);
    if (taken) return taken;
  }
  const first = [pinned, place_of(trace().script.agents[0]), 0].find(place => place >= 0 && table_at(place));
  return {place: first || 0, line: 0};
}

function draw_diagram() {
  const {place, line} = diagram_subject();
  const table = /** @type {Table} */ (table_at(place));
  const current = frame().cells[place][line][0];
  const lit = Array.from(new Set(taken_in(frame()).filter(taken => taken.place === place && taken.line === line)
    .map(taken => table.rules[taken.rule])));
  // It fills its box, and is scaled down only if that is too small for so many states.
  const {clientWidth: width, clientHeight: height} = part('diagram');
  const rows = Math.ceil(Math.sqrt(table.states.length));
  const shrinking = Math.max(1, (110 * rows) / Math.max(width, 1), (62 * rows) / Math.max(height, 1));
  Object.assign(diagram, {width: width * shrinking, height: height * shrinking});
  refill(part('diagram-title'), `${trace().lines[line].name} at ${trace().places[place].name}`);
  refill(part('diagram'), diagram_of(table, current, lit));
  refill(part('rules'), rules_of(table, current, lit));
}

function draw_diagram_picker() {
  const options = [follows_action, ...trace().places.filter(place => place.table).map(place => place.name)];
  if (!options.includes(diagram.pinned)) diagram.pinned = follows_action;
  refill(part('diagram-picker'), picker('Controller in the diagram', options, diagram.pinned, name => {
    diagram.pinned = name;
    draw_diagram();
  }));
}
