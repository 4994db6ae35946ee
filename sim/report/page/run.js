// The page of one run.
'use strict';

function run_banners() {
  const {partial, reason, estimate, selection} = run.statistics;
  return [
    partial ? banner('These results are partial:', String(reason).split('\n')[0]) : null,
    is_timed ? null : banner('Functional mode:', 'its times are nominal, and say nothing about the machine’s speed.'),
    estimate ? banner('This is an estimate:', `${counted(estimate.simulated_launches, 'launch was', 'launches were')} simulated and `,
      `${as_whole(estimate.estimated_launches)} estimated. The time is ${time_of_run()}, with ${as_percent(estimate.confidence)} `,
      'confidence. Stalls by line, traffic and counters over time cover only what was simulated.') : null,
    selection ? banner('Part of this run was fast-forwarded:',
      `figures are those of the ${counted(selection.timed_launches, 'timed launch', 'timed launches')}. `,
      'The timeline is nominal elsewhere.') : null,
    run.profile ? null : banner('There is no profile.json,',
      'so copies, threads, stalls by line and counters over time are missing. Run it again to have them.'),
  ];
}

function run_tiles() {
  const {energy, estimate, selection} = run.statistics;
  const launches = sum(run.kernels.map(kernel => kernel.launches));
  const bytes = dram_bytes(run.counters);
  const work = [['GPU instructions', 'gpu.instructions'], ['CPU instructions', 'cpu.instructions'], ['FPGA operations', 'fpga.operations']];
  const time = estimate ? 'Estimated time' : selection ? 'Time of the timed launches' : is_timed ? 'Simulated time' : 'Nominal time';
  return element('dl', {class: 'tiles'},
    tile(time, as_time(run.time_ns), estimate ? `± ${as_time(estimate.error_ns)}` : ''),
    tile('Launches', as_whole(launches), `of ${counted(run.kernels.length, 'kernel')}`),
    work.map(([label, name]) => (run.counters[name] > 0 ? tile(label, as_count(run.counters[name])) : null)),
    is_timed ? tile('DRAM traffic', as_bytes(bytes), as_bandwidth(ratio(bytes, run.time_ns))) : null,
    energy && !selection ? tile('Energy', as_energy(energy.total_nj), `${as_digits(ratio(energy.total_nj, run.time_ns))} W`) : null);
}

show_page('run', run.title, [run_banners(), run_tiles()], [
  findings_section(), timeline_section(), side_by_side(stalls_section(), roofline_section()), source_section(),
  kernels_section(), workloads_section(), regions_section(), history_section(), machine_section(),
  side_by_side(latency_section(), energy_section()), counters_section(), settings_section(),
]);
