// Counters over time. The plots follow the timeline's zoom.
'use strict';

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {string[]} needs it is offered if one of these counters has moved
 * @property {(growth: Numbers, ns: number) => number | null} value
 * @property {(value: number) => string} format
 */

/**
 * Buckets that are too short to see are joined to the next, since their rates would be noise.
 * @param {Profile} profile
 */
function history_buckets(profile) {
  const {times_ns, counters} = profile.history;
  const buckets = [];
  let bucket = {from: 0, to: 0, growth: /** @type {Numbers} */ ({})};
  for (const [index, time] of times_ns.entries()) {
    for (const [name, growth] of Object.entries(counters))
      bucket.growth[name] = total(bucket.growth, name) + growth[index];
    bucket.to = time;
    if (time - bucket.from < (view.to - view.from) / 400 && index + 1 < times_ns.length) continue;
    buckets.push(bucket);
    bucket = {from: time, to: time, growth: {}};
  }
  return buckets;
}

/** @param {string[]} moved the counters that are not zero @returns {Series[]} */
function derived_series(moved) {
  /**
   * @param {string} name @param {string} counter @param {number} each_ns @param {Series['format']} format
   * @returns {Series}
   */
  const rate = (name, counter, each_ns, format) =>
    ({name, needs: [counter], format, value: (growth, ns) => ratio(growth[counter], ns * each_ns)});
  const caches = moved.filter(name => name.endsWith('.hits')).map(name => name.slice(0, -'.hits'.length));
  /** @type {Series[]} */
  const all = [
    {
      name: 'DRAM bandwidth',
      needs: memory_keys.flatMap(key => [`${key}.bytes_read`, `${key}.bytes_written`]),
      value: (growth, ns) => ratio(dram_bytes(growth), ns),
      format: value => (value > 0 ? as_bandwidth(value) : '0')
    },
    rate('GPU: SIMDs busy', 'gpu.vector_alu_cycles', 4 * parameter('gpu.compute_units') * clock_of('gpu'), as_percent),
    rate('FPGA: operations a nanosecond', 'fpga.operations', 1, as_digits),
    rate('CPU: instructions a cycle, on all cores', 'cpu.instructions', clock_of('cpu'), as_digits),
    rate('GPU: wavefronts on a compute unit', 'gpu.wavefront_cycles', parameter('gpu.compute_units') * clock_of('gpu'),
      as_digits),
    ...caches.map(key => ({
      name: `Hit rate of ${key}`,
      needs: [`${key}.hits`],
      format: as_percent,
      value: (/** @type {Numbers} */ growth) => hit_rate(growth, key)
    })),
  ];
  return all.filter(series => series.needs.some(name => moved.includes(name)));
}

/** @param {string} name @returns {Series} */
function plain_series(name) {
  return {name: `${name}, a µs`, needs: [], format: as_count, value: (growth, ns) => ratio(1000 * growth[name], ns)};
}

/** @param {Profile} profile @param {Series} series */
function history_plot(profile, series) {
  const visible = history_buckets(profile).filter(({from, to}) => to >= view.from && from <= view.to);
  const data = visible.flatMap(({from, to, growth}) => {
    const y = series.value(growth, to - from);
    return [{x: Math.max(from, view.from), y}, {x: Math.min(to, view.to), y}];
  });
  const x = scale('', time => as_instant(time, (view.to - view.from) / 100),
    {min: view.from, max: view.to, ticks: {maxRotation: 0, includeBounds: false, maxTicksLimit: 10}});
  const y = scale('', series.format, {
    min: 0,
    max: series.format === as_percent ? 1 : undefined,
    ticks: {maxTicksLimit: 5},
    afterFit: (/** @type {any} */ axis) => (axis.width = 72),  // so that all plots line up
  });
  const style = {borderColor: palette[0], backgroundColor: `${palette[0]}26`, borderWidth: 1.25, pointRadius: 0};
  const tooltip = tooltips(item => `${series.format(item.raw.y)} at ${as_time(item.raw.x)}`);
  return {
    type: 'line',
    data: {datasets: [{data, fill: true, ...style}]},
    options: {
      interaction: {mode: 'nearest', axis: 'x', intersect: false},
      scales: {x, y},
      plugins: {legend: {display: false}, tooltip},
    },
  };
}

/** @param {Profile} profile @param {Series[]} all @param {number} first */
function history_panel(profile, all, first) {
  const plot = new Plot('A counter over time', 130);
  let series = all[first];
  const draw = () => plot.draw(history_plot(profile, series));
  let pending = 0;
  view.listeners.push(() => {
    clearTimeout(pending);
    pending = setTimeout(draw, 60);
  });
  const choice = menu(`Plot ${first + 1}`, all.map(one => one.name), index => {
    series = all[index];
    draw();
  }, first);
  return [controls(choice), plot.node];
}

function history_section() {
  const {profile} = run;
  if (!profile || !is_timed) return null;
  const moved = Object.keys(profile.history.counters);
  const all = derived_series(moved).concat(moved.map(plain_series));
  const remark = note(`From ${counted(profile.history.times_ns.length, 'sample')}. They follow the timeline’s zoom.`);
  return all.length === 0 ? null : section('activity', 'Counters over time',
    element('div', {class: 'spread'}, remark, controls(zoom_buttons())),
    all.slice(0, 3).map((_, index) => history_panel(profile, all, index)));
}
