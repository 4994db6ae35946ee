// What only some runs have: energy, latency histograms, marked regions and the workloads of a mix.
'use strict';

function energy_section() {
  const {energy, time_ns, selection} = run.statistics;
  if (!energy || selection) return null;
  const parts = ranked(Object.entries(energy.components), ([, part]) => part.dynamic_nj + part.static_nj).slice(0, 9);
  return section('energy', 'Energy',
    note(`${as_energy(energy.total_nj)} in all, a mean of ${as_digits(ratio(energy.total_nj, time_ns))} W. These components take most.`),
    bars('Energy by component', parts.map(part => part[0]), [
      {label: 'dynamic', colour: palette[0], values: parts.map(part => part[1].dynamic_nj)},
      {label: 'static', colour: palette[1], values: parts.map(part => part[1].static_nj)},
    ], as_energy));
}

/**
 * Buckets differ in width, so each is drawn as its share of the requests, over a logarithmic scale.
 * @param {Latency} latency
 */
function histogram(latency) {
  const buckets = latency.buckets.map(([from, to, count]) => ({from: from || to / 2, to, share: count / latency.count}));
  const outline = buckets.flatMap(bucket => [[bucket.from, 0], [bucket.from, bucket.share], [bucket.to, bucket.share], [bucket.to, 0]]
    .map(([x, y]) => ({x, y, bucket})));
  return {
    type: 'line',
    data: {datasets: [{data: outline, fill: true, backgroundColor: palette[0], borderColor: 'white', borderWidth: 0.5, pointRadius: 0}]},
    options: {
      interaction: {mode: 'nearest', axis: 'x', intersect: false},
      scales: {x: decade_scale('Latency', as_time, outline.map(point => point.x)), y: scale('Requests', as_percent, {min: 0})},
      plugins: {
        legend: {display: false},
        tooltip: {filter: (/** @type {any} */ _, /** @type {number} */ index) => index === 0,
          ...tooltips(({raw: {bucket}}) => `${as_time(bucket.from)} to ${as_time(bucket.to)}: ${as_percent(bucket.share)}`)},
      },
    },
  };
}

function latency_section() {
  const ports = ranked(Object.entries(run.statistics.latency || {}).filter(port => port[1].count > 0), port => port[1].count);
  if (ports.length === 0) return null;
  const plot = new Plot('A histogram of latency', 240);
  /** @param {string} title @param {Exclude<keyof Latency, 'buckets'>} key @returns {Column<[string, Latency]>} */
  const column = (title, key) => ({title, value: port => port[1][key], format: key === 'count' ? as_count : as_time});
  return section('latency', 'Latency',
    controls(menu('Port', ports.map(port => port[0]), index => plot.draw(histogram(ports[index][1])))), plot.node,
    table(ports, [{title: 'Port', value: port => port[0]}, column('Requests', 'count'), column('Mean', 'mean_ns'),
      column('Median', 'p50_ns'), column('90%', 'p90_ns'), column('99%', 'p99_ns'), column('Most', 'max_ns')]));
}

function regions_section() {
  const regions = run.statistics.regions || [];
  return regions.length === 0 ? null : section('regions', 'Marked regions', table(regions, [
    {title: 'Region', value: region => region.name},
    {title: 'Within', value: region => region.parent || null},
    {title: 'Timing', value: region => region.timing},
    {title: 'Entered', value: region => region.count, format: as_whole},
    {title: 'Launches', value: region => region.launches, format: as_whole},
    {title: 'Time', value: region => region.time_ns, format: as_time},
    {title: 'DRAM traffic', value: region => dram_bytes(region.counters), format: as_bytes},
  ]));
}

function workloads_section() {
  const workloads = run.statistics.workloads || [];
  return workloads.length === 0 ? null : section('workloads', 'Workloads of the mix', table(workloads, [
    {title: 'Workload', value: workload => workload.name},
    {title: 'Start', value: workload => workload.start_ns, format: as_time},
    {title: 'End', value: workload => workload.end_ns, format: as_time},
    {title: 'Time', value: workload => workload.time_ns, format: as_time},
  ]));
}
