// A sweep's points, and the quantities that can be read off them.
'use strict';

/** @type {Sweep} */
const sweep = page_data();
const finished = sweep.points.filter(point => point.status === 'ok');

/** @param {Point} point @param {number} axis */
function label_on(point, axis) {
  const index = point.values[axis];
  return index === null ? '(not set)' : sweep.axes[axis].values[index].label;
}

const all_axes = sweep.axes.map((_, index) => index);
// The axes along which a point is compared with its baseline. The others, such as the workload, are not choices.
const baseline_axes = all_axes.filter(axis => sweep.axes[axis].name in sweep.baseline);
const compared_axes = baseline_axes.length > 0 ? baseline_axes : all_axes;

/** @param {Point} point @param {number[]} axes */
const name_of = (point, axes = all_axes) => axes.filter(axis => point.values[axis] !== null)
  .map(axis => `${sweep.axes[axis].name} = ${label_on(point, axis)}`).join(', ');

/** @param {Point} point @param {number[]} axes */
const short_name_of = (point, axes = all_axes) => axes.map(axis => label_on(point, axis)).join(' · ');

/**
 * Values that are not all different numbers are placed by their order.
 * @param {Axis} axis @param {number} index @returns {Quantity}
 */
function axis_quantity(axis, index) {
  const numbers = axis.values.map(value => value.number);
  const is_numeric = !numbers.includes(null) && new Set(numbers).size === numbers.length;
  const places = numbers.map((number, place) => (is_numeric ? Number(number) : place));
  const labels = new Map(places.map((place, value) => [place, axis.values[value].label]));
  return {
    name: axis.name,
    axis: index,
    of: point => (point.values[index] === null ? null : places[Number(point.values[index])]),
    format: value => labels.get(value) || (axis.unit === 'bytes' ? as_bytes(value) : as_count(value)),
    ticks: is_numeric && places.length > 16 ? undefined : ranked(places, place => -place),
    spans_decades: is_numeric && least(places) > 0 && largest(places) >= 8 * least(places),
  };
}

/** @param {string} name @returns {(value: number) => string} */
function format_of_metric(name) {
  if (name === 'speedup') return as_factor;
  if (name.endsWith('_ns')) return as_time;
  if (name.endsWith('_nj')) return as_energy;
  if (name.endsWith('_hertz')) return as_frequency;
  return /bytes(_read|_written)?$/.test(name) ? as_bytes : as_count;
}

const axis_quantities = sweep.axes.map(axis_quantity);
/** @type {Quantity[]} */
const metrics = sweep.metrics.map((name, index) => ({
  name, axis: -1, format: format_of_metric(name),
  of: (/** @type {Point} */ point) => (typeof point.metrics[index] === 'number' ? point.metrics[index] : null),
})).filter(metric => finished.some(point => metric.of(point) !== null));

/** @param {(string | undefined)[]} names @returns {Quantity | undefined} the first that the sweep has */
const metric_named = (...names) => names.map(name => metrics.find(metric => metric.name === name)).find(Boolean);

const time_metric = metric_named('time_ns');
const error_metric = metric_named('time_error_ns');
const compared_metric = metric_named(sweep.speedup_of);
const speedup_metric = metric_named('speedup');
const energy_metric = metric_named('energy_nj');

/**
 * Without the unit of its column, since values are shown with their own.
 * @param {Quantity} quantity
 */
const heading_of = ({name}) => (name === 'speedup' ? 'speed-up' : name.replace(/_(ns|nj|hertz)$/, ''));

/** @param {Quantity[]} quantities */
const points_with = (...quantities) =>
  finished.filter(point => quantities.every(quantity => quantity.of(point) !== null));

/** @param {Quantity} metric */
function spans_decades(metric) {
  const values = points_with(metric).map(point => Number(metric.of(point)));
  return least(values) > 0 && largest(values) > 30 * least(values);
}

/** @param {Quantity} metric @returns {Quantity} */
const over_baseline = metric => ({
  name: `${heading_of(metric)} over the baseline’s`, axis: -1, format: as_factor,
  of(point) {
    const whole = point.baseline === null ? null : metric.of(sweep.points[point.baseline]);
    return whole ? Number(metric.of(point)) / whole : null;
  },
});

/** @param {Point} point */
const is_baseline = point => point.baseline !== null && sweep.points[point.baseline] === point;

/**
 * The fraction by which an estimated point's time may be wrong.
 * @param {Point} point
 */
const relative_error = point =>
  (error_metric && time_metric ? ratio(Number(error_metric.of(point)), Number(time_metric.of(point))) : 0);

/**
 * The points that no other beats in both.
 * @param {Point[]} points @param {Quantity} x @param {Quantity} y
 */
function pareto_front(points, x, y) {
  let best = Infinity;
  return ranked(ranked(points, point => -Number(y.of(point))), point => -Number(x.of(point))).filter(point => {
    const is_better = Number(y.of(point)) < best;
    best = Math.min(best, Number(y.of(point)));
    return is_better;
  });
}
