// The page of one run.
'use strict';

/** @param {Estimate} estimate */
const estimate_banner = ({simulated_launches, estimated_launches, confidence}) => banner('This is an estimate:',
  `${as_whole(estimated_launches)} of ${as_whole(simulated_launches + estimated_launches)} launches were estimated. `,
  `The time is ${time_of_run()}, with ${as_percent(confidence)} confidence. `,
  'Stalls by line, traffic and latencies cover only what was simulated.');

/** @param {TimedPart} selection */
const selection_banner = ({timed_launches, remarks}) => banner('Part of this run was fast-forwarded:',
  `figures are those of ${counted(timed_launches, 'timed launch', 'timed launches')}. `,
  'The timeline is nominal elsewhere.', remarks.map(remark => ` Note: ${remark}.`));

function run_banners() {
  const {partial, reason, estimate, selection} = run.statistics;
  const missing = 'so copies, threads, traffic, stalls by line and counters over time are missing.';
  return [
    partial ? banner('These results are partial:', String(reason).split('\n')[0]) : null,
    is_timed ? null : banner('Functional mode:', 'its times are nominal, and say nothing about the machine’s speed.'),
    estimate ? estimate_banner(estimate) : null,
    selection ? selection_banner(selection) : null,
    run.profile ? null : banner('There is no profile.json,', missing),
  ];
}

function time_tile() {
  const {estimate, selection} = run.statistics;
  if (estimate) return tile('Estimated time', as_time(run.time_ns), `± ${as_time(estimate.error_ns)}`);
  if (selection) return tile('Time of the timed launches', as_time(run.time_ns));
  return tile(is_timed ? 'Simulated time' : 'Nominal time', as_time(run.time_ns));
}

function run_tiles() {
  const launches = sum(run.kernels.map(kernel => kernel.launches));
  const bytes = dram_bytes(run.counters);
  const nj = run.energy ? run.energy.total_nj : 0;
  /** @param {string} label @param {string} counter */
  const work = (label, counter) => (run.counters[counter] > 0 ? tile(label, as_count(run.counters[counter])) : null);
  return element('dl', {class: 'tiles'},
    time_tile(),
    tile('Launches', as_whole(launches), `of ${counted(run.kernels.length, 'kernel')}`),
    work('GPU instructions', 'gpu.instructions'),
    work('CPU instructions', 'cpu.instructions'),
    work('FPGA operations', 'fpga.operations'),
    is_timed ? tile('DRAM traffic', as_bytes(bytes), as_bandwidth(ratio(bytes, run.time_ns))) : null,
    nj > 0 ? tile('Energy', as_energy(nj), `${as_digits(ratio(nj, run.time_ns))} W`) : null);
}

show_page('run', run.title, [run_banners(), run_tiles()], [
  findings_section(), timeline_section(), side_by_side(stalls_section(), roofline_section()), source_section(),
  kernels_section(), workloads_section(), regions_section(), history_section(), machine_section(),
  latency_section(), energy_section(), counters_section(), settings_section(),
]);
