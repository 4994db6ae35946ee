// A few plain sentences on what limits the run. docs/reports.md gives the rules.
'use strict';

const saturated = 0.7;  // a unit that is busier than this is taken to be the limit

/** @type {Record<string, string>} */
const limits = {
  'gpu executing': 'its own chains of instructions',
  'gpu issue_wait': 'the units that its wavefronts share',
  'gpu hazard': 'pipeline bubbles',
  'gpu instruction_fetch': 'fetching its code',
  'gpu memory_queue': 'the rate at which the caches take its requests',
  'gpu vector_memory': 'the latency of global memory',
  'gpu scalar_memory': 'the latency of scalar loads',
  'gpu local_memory': 'local memory',
  'gpu barrier': 'its barriers',
  'cpu dispatching': 'the number of its instructions',
  'cpu fetch': 'fetching its code',
  'cpu branch': 'mispredicted branches',
  'cpu window': 'slow operations that fill the window',
  'cpu scheduler': 'dependent operations or busy units',
  'cpu load_queue': 'its loads',
  'cpu store_queue': 'its stores',
  'fpga running': 'its clock and the width of its pipeline',
  'fpga load': 'its loads from global memory',
  'fpga store': 'its stores to global memory',
  'fpga local_memory': 'the ports of its local memory',
  'fpga channel_empty': 'the kernel that feeds its channel',
  'fpga channel_full': 'the kernel that drains its channel',
  'fpga dependence': 'dependences between the iterations of a loop',
  'fpga barrier': 'its barriers',
  'fpga work_groups': 'the number of work-groups that it can hold',
};

/** @param {Instance[]} instances @param {DetailedKernel} kernel */
function busiest(instances, kernel) {
  const loads =
    instances.map(instance => ({instance, load: load_of(instance, kernel.details.counters, kernel.time_ns) || 0}));
  return ranked(loads, one => one.load).find(one => one.load > saturated);
}

/** @param {string} limit @param {string} evidence */
const limited_by = (limit, evidence) => ['is limited by ', strong(limit), `: ${evidence}`];

/** @param {DetailedKernel} kernel @returns {Content} */
function limit_of(kernel) {
  const {counters, shares, shape: size} = kernel.details;
  const memory = busiest(instances_of('dram'), kernel);
  if (memory) {
    const reached = bytes_through(counters, memory.instance.key) / kernel.time_ns;
    const peak = peak_bandwidth(memory.instance);
    return limited_by('DRAM bandwidth', `it moves ${as_bandwidth(reached)} of a peak of ${as_bandwidth(peak)}.`);
  }
  const simds = kernel.device === 'gpu' && busiest(instances_of('gcn_gpu'), kernel);
  if (simds) return limited_by('arithmetic', `the SIMDs are busy ${as_percent(simds.load)} of the time.`);
  // A pipeline that stalls for much of its time is not limited by its running.
  const causes = Object.entries(shares).filter(([cause, share]) => cause !== 'running' || share > saturated);
  const [cause, share] = ranked(causes, entry => entry[1])[0] || ['', 0];
  if (share === 0) return 'has no counters that show what limits it.';
  const whose = {gpu: 'its wavefronts’ time', cpu: 'the cores’ cycles'}[kernel.device] || 'its cycles';
  const evidence = `“${as_words(cause)}” is ${as_percent(share)} of ${whose}.`;
  if (kernel.device === 'gpu' && size.work_groups < size.occupancy.compute_units) {
    return [
      'is ', strong('too small to fill the GPU'),
      `, with ${counted(size.work_groups, 'work-group')} for ${size.occupancy.compute_units} compute units; `, evidence
    ];
  }
  return limited_by(limits[`${kernel.device} ${cause}`] || as_words(cause), evidence);
}

/** @param {DetailedKernel} kernel @returns {Content[]} */
function remarks_on(kernel) {
  const {counters, cycles, shape: {occupancy}} = kernel.details;
  const remarks = [];
  if (kernel.device === 'gpu') {
    const lanes = lane_use(counters);
    if (lanes !== null && lanes < 0.6) remarks.push(` Only ${as_percent(lanes)} of its lanes are switched on.`);
    const {wavefronts_that_fit: fit, wavefront_slots: slots, limited_by: lack, compute_units} = occupancy;
    if (fit <= slots / 2) remarks.push(` Only ${fit} of ${slots} wavefronts fit, limited by ${lack}.`);
    const conflicts = ratio(total(counters, 'gpu.lds.conflict_cycles'), cycles * compute_units);
    if (conflicts > 0.2) remarks.push(` Bank conflicts take ${as_percent(conflicts)} of the local memory’s time.`);
  }
  const lines = stalled_lines(kernel);
  const hottest = ranked(lines, cycles_at)[0];
  if (hottest && hottest.line > 0) {
    const words = kernel.device === 'fpga' ? ' It stalls most at ' : ' Its costliest line is ';
    remarks.push([words, link_to_source(kernel, hottest),
      ` (${as_percent(cycles_at(hottest) / sum(lines.map(cycles_at)))}).`]);
  }
  return remarks;
}

/** @returns {Content} */
function division_of_run() {
  const whole = run.statistics.time_ns;
  /** @param {string[]} kinds */
  const share = (...kinds) => ratio(busy_time(run.tracks.filter(track => kinds.includes(track.kind))), whole);
  const kernels = share('kernel');
  const launches = sum(run.kernels.map(kernel => kernel.launches));
  if (launches === 0) {
    const instructions = total(run.counters, 'cpu.instructions');
    return ['No kernel ran.', instructions === 0 ? null : ` The cores ran ${as_count(instructions)} instructions, at ` +
      `${as_digits(ratio(instructions, total(run.counters, 'cpu.cycles')))} a cycle.`];
  }
  if (!run.profile) return `Kernels run for ${as_percent(kernels)} of the time.`;
  // Each kind gets only the time in which none of those before it ran.
  const kinds = ['kernel', 'copy', 'image', 'thread'];
  const covered = [...kinds.map((_, index) => share(...kinds.slice(0, index + 1))), 1];
  /** @type {[number, string][]} */
  const others = ['copies', 'loading FPGA images', 'host code', 'launching and waiting']
    .map((name, index) => [covered[index + 1] - covered[index], name]);
  const rest = ranked(others, other => other[0]).filter(other => other[0] >= 0.005);
  const list = rest.map(([part, name]) => `${name} (${as_percent(part)})`).join(', ');
  return [kernels < 0.45 ? [strong('Most of the time is outside kernels'), ', which run'] : 'Kernels run',
    ` for ${as_percent(kernels)} of it${rest.length > 0 ? `; the rest goes on ${list}` : ''}.`];
}

function findings_section() {
  if (!is_timed) return null;
  const kernel_time = sum(run.kernels.map(kernel => kernel.time_ns));
  const main = detailed_kernels.slice(0, 3).filter((kernel, rank) => rank === 0 || kernel.time_ns > 0.05 * kernel_time);
  /** @param {Kernel} kernel */
  const share_of = kernel => ` takes ${as_percent(ratio(kernel.time_ns, kernel_time))} of the kernels’ time, and `;
  const sentences = main.map(kernel =>
    [code(title_of(kernel)), run.kernels.length > 1 ? share_of(kernel) : ' ', limit_of(kernel), remarks_on(kernel)]);
  const opening = run.statistics.selection ? [] : [[`The run takes ${time_of_run()}. `, division_of_run()]];
  return section('findings', 'What limits this run', findings([...opening, ...sentences]), overlap_note(main));
}

function time_of_run() {
  const {estimate} = run.statistics;
  return estimate ? with_error(run.time_ns, estimate.error_ns) : as_time(run.time_ns);
}
