// The sequence chart. Each row is one move, and an arrow runs from the row of its sending to that of its arrival.
'use strict';

const chart_row = 34;
const chart_rows_at_most = 48;

/**
 * In percent, so that the chart fits any width.
 * @param {number} place
 */
const column_of = place => (100 * (place + 0.5)) / trace().places.length;

/** @param {number} x percent @param {number} y @param {Content[]} content */
const anchored = (x, y, ...content) => shape('svg', {x: `${x}%`, y, overflow: 'visible'}, content);

/** @param {Message} message */
function label_of({name, line, values}) {
  const {lines} = trace();
  return `${name} ${values || (line !== null && lines.length > 1 ? lines[line].name : '')}`.trim();
}

/** @param {Message} message @param {number} top @param {Point} end @param {string} kind */
const arrow = (message, top, end, kind) => shape('line', {
  x1: `${column_of(message.from)}%`, y1: top, x2: `${end.x}%`, y2: end.y,
  class: `arrow ${kind}${message.has_data ? ' data' : ''}`, 'marker-end': `url(#chart-${kind})`,
});

/**
 * The last state that each place went to.
 * @param {Frame} shown @param {number} y
 */
function changes_in(shown, y) {
  /** @type {Map<number, State>} */
  const states = new Map();
  for (const {place, rule} of taken_in(shown)) {
    const table = /** @type {Table} */ (table_at(place));
    const {from, to} = table.rules[rule];
    if (from !== to) states.set(place, table.states[to]);
  }
  return Array.from(states, ([place, state]) => anchored(column_of(place), y + 13, state_shape(state, 0.85)));
}

/** @param {Frame} shown @param {number} y @param {string} kind */
function label_in(shown, y, kind) {
  if (shown.delivered === null) {
    const text = shown.move.startsWith('drain') ? 'drain' : shown.headline.slice(shown.agent.length + 1);
    const place = place_of(shown.agent);
    // At the edges, it must not be cut off.
    const side = text.length < 9 ? 0 : Number(place === trace().places.length - 1) - Number(place === 0);
    return anchored(column_of(place), y - 4,
      shape('text', {class: 'operation', x: 26 * side, 'text-anchor': ['start', 'middle', 'end'][side + 1]}, text));
  }
  const message = trace().messages[shown.delivered];
  const is_rightward = message.from < message.to;
  return anchored(column_of(message.to), y - 3, shape('text',
    {class: `label ${kind}`, x: is_rightward ? -14 : 14, y: -4, 'text-anchor': is_rightward ? 'end' : 'start'},
    label_of(message)));
}

function draw_chart() {
  const {frames, messages, places} = trace();
  const first = Math.max(1, session.cursor - chart_rows_at_most + 1);
  /** @param {number} index */
  const y_of = index => 22 + Math.max(index - first, -1) * chart_row;
  const height = Math.max(part('chart').clientHeight, y_of(session.cursor) + 54);

  const rows = frames.slice(first, session.cursor + 1).map((shown, offset) => {
    const y = y_of(first + offset);
    const kind = first + offset === session.cursor ? 'lit' : 'past';
    const message = shown.delivered === null ? null : messages[shown.delivered];
    return {arrow: message && arrow(message, y_of(message.sent) + 4, {x: column_of(message.to), y}, kind),
      marks: [changes_in(shown, y), label_in(shown, y, kind)]};
  });
  const unfinished = frame().pending.map(({message}) => messages[message]).map(message => arrow(message,
    y_of(message.sent) + 4, {x: 0.4 * column_of(message.from) + 0.6 * column_of(message.to),
      y: y_of(session.cursor) + 42}, 'pending'));

  refill(part('chart-heads'), places.map(({name}) => element('span', {}, name)));
  refill(part('chart'), shape('svg', {width: '100%', height, role: 'img', 'aria-label': 'Sequence chart'},
    shape('defs', {}, ['past', 'lit', 'pending'].map(kind => arrow_head(`chart-${kind}`, kind))),
    session.cursor > 0 ? shape('rect', {class: 'now', y: y_of(session.cursor) - 20, width: '100%', height: 44}) : null,
    places.map((_, place) =>
      shape('line', {class: 'lifeline', x1: `${column_of(place)}%`, x2: `${column_of(place)}%`, y2: height})),
    unfinished, rows.map(row => row.arrow), rows.map(row => row.marks)));
  part('chart').scrollTop = height;
}
