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
};

/** @param {Instance[]} instances @param {DetailedKernel} kernel */
function busiest(instances, kernel) {
  const loads = instances.map(instance => ({instance, load: load_of(instance, kernel.details.counters, kernel.time_ns) || 0}));
  return ranked(loads, one => one.load).find(one => one.load > saturated);
}

/** @param {DetailedKernel} kernel @returns {Content} */
function limit_of(kernel) {
  const {counters, shares, shape: size} = kernel.details;
  const memory = busiest(instances_of('dram'), kernel);
  if (memory) {
    const reached = bytes_through(counters, memory.instance.key) / kernel.time_ns;
    return ['is limited by ', strong('DRAM bandwidth'),
      `: it moves ${as_bandwidth(reached)} of a peak of ${as_bandwidth(peak_bandwidth(memory.instance))}.`];
  }
  const simds = kernel.device === 'gpu' && busiest(instances_of('gcn_gpu'), kernel);
  if (simds) return ['is limited by ', strong('arithmetic'), `: the SIMDs are busy ${as_percent(simds.load)} of the time.`];
  const [cause, share] = ranked(Object.entries(shares), entry => entry[1])[0] || ['', 0];
  if (share === 0) return 'has no counters that show what limits it.';
  const whose = {gpu: 'its wavefronts’ time', cpu: 'the cores’ cycles'}[kernel.device] || 'its stalls';
  const evidence = `“${as_words(cause)}” is ${as_percent(share)} of ${whose}.`;
  if (kernel.device === 'gpu' && size.work_groups < size.compute_units) {
    return ['is ', strong('too small to fill the GPU'),
      `, with ${counted(size.work_groups, 'work-group')} for ${size.compute_units} compute units; ${evidence}`];
  }
  const limit = limits[`${kernel.device} ${cause}`];
  return limit ? ['is limited by ', strong(limit), `: ${evidence}`] : ['stalls most on ', strong(as_words(cause)), `: ${evidence}`];
}

/** @param {DetailedKernel} kernel @returns {Content[]} */
function remarks_on(kernel) {
  const {counters, shape: size, overlaps} = kernel.details;
  const remarks = [];
  if (kernel.device === 'gpu') {
    const lanes = lane_use(counters);
    if (lanes !== null && lanes < 0.6) remarks.push(` Only ${as_percent(lanes)} of its lanes are switched on.`);
    if (size.wavefronts_that_fit <= size.wavefront_slots / 2) {
      remarks.push(` Only ${size.wavefronts_that_fit} of ${size.wavefront_slots} wavefronts fit, limited by ${size.limited_by}.`);
    }
    const conflicts = ratio(total(counters, 'gpu.lds.conflict_cycles'), kernel.details.cycles * size.compute_units);
    if (conflicts > 0.2) remarks.push(` Bank conflicts take ${as_percent(conflicts)} of the local memory’s time.`);
  }
  const lines = stalled_lines(kernel);
  const hottest = ranked(lines, cycles_at)[0];
  if (hottest && hottest.line > 0) {
    remarks.push([' Its costliest line is ', element('a', {href: '#source'}, `${hottest.file}:${hottest.line}`),
      ` (${as_percent(cycles_at(hottest) / sum(lines.map(cycles_at)))}).`]);
  }
  if (overlaps) remarks.push(' It ran beside other launches, whose work its counters include.');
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
  const copies = share('kernel', 'copy') - kernels;
  const threads = share('kernel', 'copy', 'thread') - kernels - copies;
  /** @type {[number, string][]} */
  const others = [[copies, 'copies'], [threads, 'host code'], [1 - kernels - copies - threads, 'launching and waiting']];
  const rest = ranked(others, other => other[0]).filter(other => other[0] >= 0.005);
  const list = rest.map(([part, name]) => `${name} (${as_percent(part)})`).join(', ');
  return [kernels < 0.5 ? [strong('Most of the time is outside kernels'), ', which run'] : 'Kernels run',
    ` for ${as_percent(kernels)} of it${rest.length > 0 ? `; the rest goes on ${list}` : ''}.`];
}

function findings_section() {
  if (!is_timed) return null;
  const kernel_time = sum(run.kernels.map(kernel => kernel.time_ns));
  const main = detailed_kernels.slice(0, 3).filter((kernel, rank) => rank === 0 || kernel.time_ns > 0.05 * kernel_time);
  const sentences = main.map(kernel => [code(title_of(kernel)),
    run.kernels.length > 1 ? ` takes ${as_percent(ratio(kernel.time_ns, kernel_time))} of the kernels’ time, and ` : ' ',
    limit_of(kernel), remarks_on(kernel)]);
  const opening = run.statistics.selection ? [] : [[`The run takes ${time_of_run()}. `, division_of_run()]];
  return section('findings', 'What limits this run',
    element('ul', {class: 'findings'}, [...opening, ...sentences].map(sentence => element('li', {}, sentence))));
}

function time_of_run() {
  const estimate = run.statistics.estimate;
  return estimate ? `${as_time(run.time_ns)}\u00a0±\u00a0${as_time(estimate.error_ns)}` : as_time(run.time_ns);
}
