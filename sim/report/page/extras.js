// What only some runs have: energy, latency histograms, marked regions and the workloads of a mix.
'use strict';

function energy_section() {
  if (!run.energy) return null;
  const whole = run.energy.total_nj;
  const all = Object.entries(run.energy.components)
    .map(([name, part]) => ({name, ...part, nj: part.dynamic_nj + part.static_nj}));
  const parts = ranked(all.filter(part => part.nj > 0), part => part.nj);
  const most = parts.slice(0, 8);
  const plot = bars('Energy by component', most.map(part => part.name), [
    {label: 'dynamic', colour: palette[0], values: most.map(part => part.dynamic_nj)},
    {label: 'static', colour: palette[1], values: most.map(part => part.static_nj)},
  ], as_energy);
  return section('energy', 'Energy', note('An estimate, from the counters and the “energy” keys of the configuration.'),
    beside(element('div', {}, plot), table(parts, [
      {title: 'Component', value: part => part.name},
      {title: 'Energy', value: part => part.nj, format: as_energy},
      {title: 'Share', value: part => part.nj / whole, format: as_percent},
      {title: 'Mean power', value: part => ratio(part.nj, run.time_ns), format: watts => `${as_digits(watts)} W`},
    ], most.length)));
}

/**
 * The run's own buckets are too narrow to see, so they are gathered into ten for each decade.
 * @param {Latency} latency
 */
function histogram(latency) {
  const steps = grouped(latency.buckets, ([from, to]) => Math.floor(10 * Math.log10((from + to) / 2)));
  const buckets = Array.from(steps, ([step, members]) => ({
    from: 10 ** (step / 10),
    to: 10 ** ((step + 1) / 10),
    share: sum(members.map(member => member[2])) / latency.count
  }));
  const outline = buckets.flatMap(bucket => {
    const {from, to, share} = bucket;
    return [[from, 0], [from, share], [to, share], [to, 0]].map(([x, y]) => ({x, y, bucket}));
  });
  return {
    type: 'line',
    data: {
      datasets: [
        {data: outline, fill: true, backgroundColor: palette[0], borderColor: 'white', borderWidth: 0.5, pointRadius: 0}
      ]
    },
    options: {
      interaction: {mode: 'nearest', axis: 'x', intersect: false},
      scales: {
        x: decade_scale('Latency', as_time, outline.map(point => point.x)),
        y: scale('Requests', as_percent, {min: 0})
      },
      plugins: {
        legend: {display: false},
        tooltip: {
          filter: (/** @type {any} */ _, /** @type {number} */ index) => index === 0,
          ...tooltips(
            ({raw: {bucket}}) => `${as_time(bucket.from)} to ${as_time(bucket.to)}: ${as_percent(bucket.share)}`)
        },
      },
    },
  };
}

function latency_section() {
  const used = Object.entries(run.statistics.latency || {}).filter(port => port[1].count > 0);
  const ports = ranked(used, ([, {count, mean_ns}]) => count * mean_ns);
  if (ports.length === 0) return null;
  const plot = new Plot('A histogram of latency', 240);
  /** @param {string} title @param {Exclude<keyof Latency, 'buckets'>} key @returns {Column<[string, Latency]>} */
  const column = (title, key) => ({title, value: port => port[1][key], format: key === 'count' ? as_count : as_time});
  const choice = menu('Port', ports.map(port => port[0]), index => plot.draw(histogram(ports[index][1])));
  const figures = table(ports, [
    {title: 'Port', value: port => port[0]}, column('Requests', 'count'), column('Mean', 'mean_ns'),
    column('Median', 'p50_ns'), column('90%', 'p90_ns'), column('99%', 'p99_ns'), column('Most', 'max_ns'),
  ], 8);
  figures.classList.add('wide');
  return section('latency', 'Latency', beside(element('div', {}, controls(choice), plot.node), figures));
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
    {title: 'Energy', value: region => (region.energy ? region.energy.total_nj : null), format: as_energy},
  ]));
}

function workloads_section() {
  const workloads = run.statistics.workloads || [];
  return workloads.length === 0 ? null : section('workloads', 'Workloads of the mix', table(workloads, [
    {title: 'Workload', value: workload => workload.name},
    {title: 'Start', value: workload => workload.start_ns, format: as_time},
    {title: 'End', value: workload => workload.end_ns, format: as_time},
    {title: 'Time', value: workload => workload.time_ns, format: as_time},
    {title: 'Slowdown', value: workload => workload.slowdown || null, format: as_factor},
  ]));
}
