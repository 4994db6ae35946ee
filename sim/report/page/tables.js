// A run's kernels, counters and settings in full.
'use strict';

/** @param {Kernel} kernel */
function time_of_kernel(kernel) {
  const {estimate} = run.statistics;
  const own = estimate && kernel.device === 'gpu' && estimate.kernels.find(({name}) => name === kernel.name);
  if (kernel.launches === 0) return '–';
  return own && kernel.estimated > 0 ? with_error(kernel.time_ns, own.error_ns) : as_time(kernel.time_ns);
}

function circuits_table() {
  const circuits = detailed_kernels.filter(kernel => kernel.details.shape.design);
  /** @param {string} title @param {keyof Area} part @returns {Column<DetailedKernel>} */
  const area = (title, part) => ({title, value: ({details}) => details.shape[part], format: as_whole,
    show: ({details: {shape: size}}) => `${as_whole(size[part])} of ${as_whole(size.design[part])}`});
  return circuits.length === 0 ? null : [element('h3', {}, 'FPGA circuits, as parts of their design'), table(circuits, [
    {title: 'Kernel', value: kernel => kernel.name},
    {title: 'Clock', value: ({details}) => details.shape.clock_hertz, format: as_frequency},
    {title: 'Operations a cycle', value: ({instructions, details}) => instructions / details.cycles, format: as_digits},
    area('ALMs', 'alms'), area('RAM blocks', 'ram_blocks'), area('DSPs', 'dsps'),
  ])];
}

function kernels_section() {
  if (run.kernels.length === 0) return null;
  /**
   * @param {(details: KernelDetails, kernel: Kernel) => number | null} figure
   * @returns {(kernel: Kernel) => number | null}
   */
  const detail = figure => kernel => (kernel.details ? figure(kernel.details, kernel) : null);
  /** @param {(details: KernelDetails) => number | null} figure */
  const on_gpu = figure => detail((details, kernel) => (kernel.device === 'gpu' ? figure(details) : null));
  const whole = sum(run.kernels.map(kernel => kernel.time_ns));
  /** @type {Column<Kernel>[]} */
  const timed = [
    {title: 'Time', value: kernel => kernel.time_ns, format: as_time, show: time_of_kernel},
    {title: 'Share', value: kernel => ratio(kernel.time_ns, whole), format: as_percent},
    {
      title: 'DRAM',
      value: detail((details, kernel) => ratio(dram_bytes(details.counters), kernel.time_ns) || null),
      format: as_bandwidth
    },
    {title: 'GPU L2 hits', value: on_gpu(details => hit_rate(details.counters, 'gpu.l2')), format: as_percent},
    {title: 'Wavefronts', value: on_gpu(resident_wavefronts), format: as_digits},
    {title: 'Energy', value: kernel => kernel.energy_nj || null, format: as_energy},
  ];
  /** @type {Column<Kernel>[]} */
  const columns = [
    {title: 'Kernel', value: kernel => kernel.name, show: kernel => [swatch(colour_of(kernel)), kernel.name]},
    {title: 'Workload', value: kernel => kernel.workload || null},
    {title: 'Device', value: kernel => kernel.device.toUpperCase()},
    {title: 'Launches', value: kernel => kernel.launches, format: as_whole},
    {title: 'Estimated', value: kernel => kernel.estimated || null, format: as_whole},
    {title: 'Untimed', value: kernel => kernel.untimed || null, format: as_whole},
    ...(is_timed ? timed : []),
    {title: 'Instructions', value: kernel => kernel.instructions, format: as_count},
    {title: 'Lane use', value: on_gpu(details => lane_use(details.counters)), format: as_percent},
  ];
  return section('kernels', 'Kernels',
    table(kernels_by_time, columns.filter(column => run.kernels.some(kernel => column.value(kernel) !== null))),
    overlap_note(detailed_kernels), circuits_table());
}

function counters_section() {
  const holder = element('div');
  /** @param {string} name */
  const meaning = name => run.machine.counters[name] || {unit: '', doc: ''};
  const regions = run.statistics.regions || [];
  const choices = [run, ...regions, ...detailed_kernels.map(kernel => kernel.details)];
  const names = [run.statistics.selection ? 'The timed launches' : 'The whole run',
    ...regions.map(region => `Region ${region.name}`), ...detailed_kernels.map(title_of)];
  const choice = menu('Of', names, index =>
    refill(holder, table(Object.entries(choices[index].counters).filter(entry => entry[1] !== 0), [
      {title: 'Counter', value: entry => entry[0], show: entry => code(entry[0])},
      {title: 'Value', value: entry => entry[1], format: as_whole},
      {title: 'Unit', value: entry => meaning(entry[0]).unit.replace('time', 'ps')},
      {title: 'Meaning', value: entry => meaning(entry[0]).doc},
    ], 8)));
  return section('counters', 'Counters', controls(choice), holder);
}

function settings_section() {
  const {settings, parameters} = run.machine;
  return Object.keys(settings).length === 0 ? null : section('configuration', 'Configuration',
    table(Object.entries(settings).filter(entry => !entry[0].includes(' -> ')), [
      {title: 'Key', value: entry => entry[0], show: entry => code(entry[0])},
      {title: 'Value', value: entry => entry[1]},
      {title: 'Meaning', value: entry => (entry[0] in parameters ? parameters[entry[0]].doc : '')},
    ], 8));
}
