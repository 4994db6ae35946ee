// A sweep's plots.
'use strict';

const most_markers = 4000;
const most_series = 18;

/** @param {Point[]} points */
const thinned = points => points.filter((_, index) => (index * 0.6180339887) % 1 < most_markers / points.length);

/** @param {Point[]} points */
const thinning_note = points => (points.length > most_markers
  ? `An even sample of about ${as_whole(most_markers)} of ${as_whole(points.length)} points is drawn.`
  : '');

const error_bars = {
  id: 'error_bars',
  /** @param {any} chart */
  beforeDatasetsDraw({ctx: pen, data, scales}) {
    for (const dataset of data.datasets) {
      pen.fillStyle = dataset.borderColor;
      for (const {x, y, error} of dataset.data.filter((/** @type {any} */ dot) => dot.error > 0)) {
        const [top, bottom] =
          [y + error, Math.max(y - error, scales.y.min)].map(value => scales.y.getPixelForValue(value));
        pen.fillRect(scales.x.getPixelForValue(x) - 0.5, top, 1, bottom - top);
        for (const end of [top, bottom]) pen.fillRect(scales.x.getPixelForValue(x) - 4, end, 8, 1);
      }
    }
  },
};

/**
 * Logarithmic ticks at 1, 2 and 5, or only at 1 if there are many decades.
 * @param {any} axis
 */
function build_round_ticks(axis) {
  const steps = axis.max > 1e4 * axis.min ? [1] : [1, 2, 5];
  /** @param {{value: number}} tick */
  const is_round = ({value}) => steps.includes(Number(value.toExponential(2).split('e')[0]));
  if (axis.ticks.filter(is_round).length > 2) axis.ticks = axis.ticks.filter(is_round);
}

/** @param {Quantity} quantity @param {boolean} is_logarithmic */
function scale_of(quantity, is_logarithmic) {
  const {ticks} = quantity;
  const free = is_logarithmic ? {afterBuildTicks: build_round_ticks} : {ticks: {maxTicksLimit: 9}};
  return scale(heading_of(quantity), value => shortened(quantity.format(value)), {
    type: is_logarithmic ? 'logarithmic' : 'linear',
    beginAtZero: quantity.axis < 0 && !is_logarithmic,
    ...(ticks ? {...only_ticks(ticks), min: ticks[0], max: largest(ticks), offset: true} : free),
  });
}

/**
 * The error of a time, or of a speed-up, which also has that of its baseline.
 * @param {Point} point @param {Quantity} metric
 */
function error_in(point, metric) {
  if (metric === time_metric) return relative_error(point) * Number(metric.of(point));
  if (metric !== speedup_metric || point.baseline === null || is_baseline(point)) return 0;
  return Math.hypot(relative_error(point), relative_error(sweep.points[point.baseline])) * Number(metric.of(point));
}

/**
 * A series for each combination of `axes`. It is a line only if each x has one point.
 * @param {Point[]} points @param {Quantity} x @param {Quantity} y @param {number[]} axes
 */
function series_of(points, x, y, axes) {
  const groups =
    Array.from(grouped(thinned(points), point => (axes.length === 1 ? name_of : short_name_of)(point, axes)));
  return groups.map(([name, members], index) => ({
    label: shortened(name, 60),
    data: ranked(members, point => -Number(x.of(point)))
      .map(point => ({x: x.of(point), y: y.of(point), error: error_in(point, y), point})),
    showLine: x.axis >= 0 && new Set(members.map(x.of)).size === members.length,
    borderColor: colour_at(index),
    backgroundColor: colour_at(index),
    borderWidth: points.length > 400 ? 1 : 2,
    pointStyle: markers[index % markers.length],
    pointRadius: points.length > 400 ? 1.5 : 4,
    clip: 8,
  }));
}

/** @param {object[]} datasets @param {Quantity} x @param {Quantity} y @param {object} scales */
const scatter = (datasets, x, y, scales) => ({
  type: 'scatter',
  data: {datasets},
  plugins: [error_bars],
  options: {
    scales,
    interaction: {mode: 'nearest', intersect: false},
    plugins: {
      legend: {display: datasets.length > 1, labels: {usePointStyle: true}},
      tooltip: tooltips(
        ({raw}) => [...all_axes.map(axis => name_of(raw.point, [axis])).filter(Boolean),
          ...[x, y]
            .filter(one => one.axis < 0)
            .map(one => `${heading_of(one)}: ${one.format(Number(one.of(raw.point)))}`)]),
    },
  },
});

/**
 * As many of the axes as give few enough series, from those with the fewest values.
 * @param {Point[]} points @param {number[]} axes
 */
function series_axes(points, axes) {
  /** @param {number[]} some */
  const combinations = some => new Set(points.map(point => some.map(axis => point.values[axis]).join())).size;
  /** @type {number[]} */
  const chosen = [];
  for (const axis of ranked(axes, one => -sweep.axes[one].values.length)) {
    if (combinations([axis]) > 1 && combinations([...chosen, axis]) <= most_series) chosen.push(axis);
  }
  return ranked(chosen, axis => -axis);
}

function explorer_section() {
  const wish = sweep.plot || {};
  const across = [...axis_quantities, ...metrics];
  if (metrics.length === 0) return null;
  let x = across.find(one => one.name === wish.x) ||
    ranked(axis_quantities, one => sweep.axes[one.axis].values.length)[0] || metrics[0];
  let y = metric_named(wish.y, 'speedup') || metrics[0];
  let is_logarithmic = spans_decades(y);
  let is_ready = false;
  const filters = all_axes.map(() => -1);
  const plot = new Plot('A metric against an axis', 420);
  const remark = note();

  function draw() {
    if (!is_ready) return;
    const points =
      points_with(x, y).filter(point => filters.every((value, axis) => value < 0 || point.values[axis] === value));
    const axes = series_axes(points, all_axes.filter(axis => axis !== x.axis));
    plot.draw(scatter(
      series_of(points, x, y, axes), x, y, {x: scale_of(x, Boolean(x.spans_decades)), y: scale_of(y, is_logarithmic)}));
    remark.textContent = [
      points.length === 0 ? 'No finished point has these values.' : '',
      axes.length > 1 ? `Series are named by ${axes.map(axis => sweep.axes[axis].name).join(' · ')}.` : '',
      thinning_note(points),
    ].join(' ');
  }

  /** @param {string} label @param {string[]} names @param {number} first @param {(index: number) => void} set */
  const choice = (label, names, first, set) => menu(label, names, index => {
    set(index);
    draw();
  }, first);
  const menus = [
    controls(choice('Plot', metrics.map(one => one.name), metrics.indexOf(y), index => (y = metrics[index])),
      choice('against', across.map(one => one.name), across.indexOf(x), index => (x = across[index])),
      checkbox('Logarithmic', on => {
        is_logarithmic = on;
        draw();
      }, is_logarithmic)),
    sweep.axes.length < 2 ? null : controls(sweep.axes.map((axis, place) => (axis.values.length > 500 ? null :
      choice(axis.name, ['all', ...axis.values.map(value => value.label)], 0, index => (filters[place] = index - 1))))),
  ];
  is_ready = true;
  draw();
  return section('plot', 'Any metric against any axis', menus, plot.node, remark);
}

function speedup_section() {
  const speedup = speedup_metric;
  if (!speedup) return null;
  const all = ranked(points_with(speedup), point => Number(speedup.of(point)));
  const shown = all.length > 16 ? [...all.slice(0, 11), ...all.slice(-5)] : all;
  return section('speedup', 'Speed-up over the baseline',
    note(`${shown.length < all.length ? 'The best 11 and the worst 5' : 'Points'}, named by `,
      `${sweep.axes.map(axis => axis.name).join(' · ')}. Baselines are grey, and slower points orange.`),
    bars('Speed-up of each point', shown.map(point => short_name_of(point)), [{
      label: 'speed-up', values: shown.map(point => Number(speedup.of(point))),
      colour: shown.map(point => (is_baseline(point) ? neutral : palette[Number(speedup.of(point)) < 1 ? 1 : 0])),
    }], speedup.format));
}

function trade_off_section() {
  if (!time_metric || !energy_metric) return null;
  const groups = comparable_groups(finished);
  // The times of different workloads share a plot only as multiples of their baselines.
  const [time, energy] = [time_metric, energy_metric].map(one => (groups.length > 1 ? over_baseline(one) : one));
  const points = points_with(time, energy);
  const series = series_of(points, energy, time, series_axes(points, compared_axes).slice(0, 1));
  const fronts = comparable_groups(points).slice(0, most_series).map(group => ({
    label: 'Pareto front',
    data: pareto_front(group, energy, time).map(point => ({x: energy.of(point), y: time.of(point), point})),
    showLine: true, borderColor: faint_ink, borderWidth: 1, borderDash: [4, 3],
    pointRadius: 8, backgroundColor: 'transparent', clip: 10,
  }));
  const [x, y] = [energy, time].map(one => scale_of(one, spans_decades(one)));
  const plot = scatter([...series, ...fronts], energy, time, {x, y});
  Object.assign(plot.options.plugins.legend.labels,
    {filter: (/** @type {any} */ item) => item.text && item.datasetIndex <= series.length});
  return section('energy', 'Time against energy', new Plot('Time against energy', 420).draw(plot),
    note('No point is both faster and thriftier than a ringed one with the same baseline. ', thinning_note(points)));
}

/**
 * Points that share a baseline.
 * @param {Point[]} points
 */
const comparable_groups = points => Array.from(grouped(points, point => point.baseline).values());
