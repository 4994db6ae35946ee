// Figures that follow from a run's counters and its machine.
'use strict';

/** @type {Run} */
const run = page_data();
const is_timed = run.statistics.mode === 'cycle';
const kernels_by_time = ranked(run.kernels, kernel => kernel.time_ns);
const detailed_kernels = /** @type {DetailedKernel[]} */ (kernels_by_time.filter(kernel => kernel.details));
// Kernels beyond the palette are grey.
const kernel_colours = new Map(kernels_by_time.slice(0, palette.length).map((kernel, rank) => [kernel, palette[rank]]));
const has_several_devices = new Set(run.kernels.map(kernel => kernel.device)).size > 1;

/** @param {Kernel} kernel */
const colour_of = kernel => kernel_colours.get(kernel) || neutral;

/** @param {Kernel} kernel */
function title_of(kernel) {
  const where = [kernel.workload, has_several_devices ? kernel.device.toUpperCase() : ''].filter(Boolean);
  return where.length > 0 ? `${kernel.name} (${where.join(', ')})` : kernel.name;
}

/** @param {number} ns @param {number} error_ns */
const with_error = (ns, error_ns) => `${as_time(ns)}\u00a0±\u00a0${as_time(error_ns)}`;

/** @param {string} type */
const instances_of = type => run.machine.instances.filter(instance => instance.type === type);
/** @param {string} key */
const parameter = key => (key in run.machine.parameters ? run.machine.parameters[key].number : 0);

/**
 * In cycles a nanosecond. An instance without a clock has that of the key above it.
 * @param {string} key @returns {number}
 */
function clock_of(key) {
  const own = parameter(`${key}.clock`) / 1e9;
  return own > 0 || !key.includes('.') ? own : clock_of(key.slice(0, key.lastIndexOf('.')));
}

/** @param {Numbers} counters @param {string[]} names */
const total = (counters, ...names) => sum(names.map(name => counters[name] || 0));

/** @param {Numbers} counters @param {string} key */
const bytes_through = (counters, key) => total(counters,
  ...['bytes', 'bytes_read', 'bytes_written', 'bytes_to_host', 'bytes_to_device'].map(name => `${key}.${name}`));

// Without its configuration, a run still has the usual names.
const memory_keys = run.machine.instances.length > 0 ? instances_of('dram').map(instance => instance.key) : ['memory'];

/** @param {Numbers} counters */
const dram_bytes = counters => sum(memory_keys.map(key => bytes_through(counters, key)));

/**
 * In bytes a nanosecond: a channel moves 8 bytes on both edges of its clock.
 * @param {Instance} memory
 */
const peak_bandwidth = memory => 16 * clock_of(memory.key) * memory.copies;

/** @param {Numbers} counters @param {string} key */
function hit_rate(counters, key) {
  const accesses = total(counters, `${key}.hits`, `${key}.misses`);
  return accesses > 0 && `${key}.hits` in run.counters ? total(counters, `${key}.hits`) / accesses : null;
}

/**
 * The share of the time for which an instance was busy, or null if its counters do not tell.
 * @param {Instance} instance @param {Numbers} counters @param {number} time_ns
 */
function load_of(instance, counters, time_ns) {
  const {key, type, copies} = instance;
  const cycles = time_ns * clock_of(key);
  if (!is_timed || cycles === 0) return null;
  /** @param {string} counter @param {number} units */
  const busy = (counter, units) => Math.min(1, ratio(total(counters, `${key}.${counter}`), cycles * units));
  if (type === 'dram') return busy('busy_cycles', copies);
  if (type === 'gcn_gpu') return busy('vector_alu_cycles', 4 * parameter(`${key}.compute_units`));
  if (type === 'x86_cpu') return busy('cycles', parameter(`${key}.cores`));
  return null;
}

/** @param {Numbers} counters */
function lane_use(counters) {
  const lanes = 64 * total(counters, 'gpu.vector_alu_instructions');
  return lanes > 0 ? total(counters, 'gpu.active_lanes') / lanes : null;
}

/**
 * The mean number of wavefronts on a compute unit.
 * @param {KernelDetails} details
 */
const resident_wavefronts = details =>
  ratio(total(details.counters, 'gpu.wavefront_cycles'), details.cycles * details.shape.occupancy.compute_units);

/**
 * For how long any of the tracks was busy.
 * @param {Track[]} tracks
 */
function busy_time(tracks) {
  const spans =
    tracks.flatMap(track => track.start.map((start, index) => [start, track.end[index], track.busy[index]]));
  let busy = 0;
  let until = 0;
  for (const [start, end, filled_ns] of ranked(spans, span => -span[0])) {
    busy += Math.max(0, end - Math.max(start, until)) * ratio(filled_ns, end - start);
    until = Math.max(until, end);
  }
  return busy;
}

/** @param {Kernel} kernel @returns {StalledLine[]} */
function stalled_lines(kernel) {
  const found =
    run.profile && run.profile.stalls.find(one => one.kernel === kernel.name && one.device === kernel.device);
  return found ? found.lines : [];
}

/** @param {StalledLine} line */
const cycles_at = line => sum(Object.values(line.cycles));

/** @param {DetailedKernel[]} kernels */
function overlap_note(kernels) {
  const words = 'Launches ran side by side, so their counters include each other’s work.';
  return kernels.some(kernel => kernel.details.overlaps) ? note(words) : null;
}
