// Each kernel's rate of operations against its operations for each byte of DRAM traffic, under the machine's limits.
'use strict';

/** @typedef {{name: string, unit: string, counters: Record<string, string>, peaks: Numbers}} Work */

/**
 * Peaks are in operations a nanosecond. The FPGA has none, since its design decides.
 * @returns {Work[]}
 */
function kinds_of_work() {
  const lanes = 64 * parameter('gpu.compute_units') * clock_of('gpu');
  const cores = parameter('cpu.cores');
  // A module of two cores shares its pipes, each of which takes four floats.
  const cpu_lanes = Math.ceil(cores / 2) * parameter('cpu.fma_units') * 4 * clock_of('cpu');
  return [
    {name: 'Floating-point operations', unit: 'FLOP', peaks: {gpu: 2 * lanes, cpu: 2 * cpu_lanes},
      counters: {gpu: 'gpu.float_operations', cpu: 'cpu.float_operations', fpga: 'fpga.float_operations'}},
    {name: 'Operations', unit: 'op', peaks: {gpu: lanes, cpu: cores * parameter('cpu.width') * clock_of('cpu')},
      counters: {gpu: 'gpu.active_lanes', cpu: 'cpu.operations', fpga: 'fpga.operations'}},
  ];
}

/** @param {Work} work */
const roofline_points = work => detailed_kernels.slice(0, 30).map(kernel => {
  const operations = total(kernel.details.counters, work.counters[kernel.device]);
  return {kernel, x: ratio(operations, dram_bytes(kernel.details.counters)), y: ratio(operations, kernel.time_ns)};
}).filter(point => point.x > 0 && point.y > 0);

/**
 * A plug-in of Chart.js that writes each limit along its line.
 * @param {{device: string, slope: number, peak: number}[]} roofs @param {string} unit
 */
const roof_labels = (roofs, unit) => ({
  id: 'roof_labels',
  /** @param {any} chart */
  afterDatasetsDraw({ctx: pen, scales: {x, y}}) {
    pen.save();
    Object.assign(pen, {fillStyle: faint_ink, font: `12px ${font_family}`, textAlign: 'right', textBaseline: 'bottom'});
    for (const {device, peak} of roofs.filter(roof => roof.peak < Infinity)) {
      pen.fillText(`${device.toUpperCase()}: ${as_digits(peak)} G${unit}/s`, x.right - 4, y.getPixelForValue(peak) - 2);
    }
    pen.textAlign = 'left';
    for (const slope of new Set(roofs.map(roof => roof.slope))) {
      const start = Math.max(x.min, y.min / slope);
      const [from, to] = [start, 2 * start].map(at => [x.getPixelForValue(at), y.getPixelForValue(slope * at)]);
      pen.save();
      pen.translate(from[0], from[1]);
      pen.rotate(Math.atan2(to[1] - from[1], to[0] - from[0]));
      pen.fillText(`DRAM: ${as_bandwidth(slope)}`, 16, -2);
      pen.restore();
    }
    pen.restore();
  },
});

/** @param {Work} work */
function roofline(work) {
  const points = roofline_points(work);
  const devices = Array.from(new Set(points.map(point => point.kernel.device)));
  // A device's memory is the one that its kernels used most.
  const roofs = devices.flatMap(device => {
    const own = points.filter(point => point.kernel.device === device);
    const memory = ranked(
      instances_of('dram'), ({key}) => sum(own.map(point => bytes_through(point.kernel.details.counters, key))))[0];
    const slope = memory ? peak_bandwidth(memory) : 0;
    return slope > 0 ? [{device, slope, peak: work.peaks[device] || Infinity}] : [];
  });
  const flat = roofs.filter(roof => roof.peak < Infinity);
  const x = decade_scale(`${work.name} for each byte of DRAM traffic`, as_count,
    [...points.map(point => point.x), ...flat.flatMap(roof => [0.2, 2].map(side => side * roof.peak / roof.slope))]);
  const y =
    decade_scale(`G${work.unit}/s`, as_count, [...points.map(point => point.y), ...flat.map(roof => 1.3 * roof.peak)]);
  const [left, right] = [/** @type {any} */ (x).min, /** @type {any} */ (x).max];
  const lines = roofs.map(({slope, peak}) => ({
    data: [left, Math.min(peak / slope, right), right].map(at => ({x: at, y: Math.min(peak, slope * at)})),
    showLine: true, borderColor: faint_ink, borderWidth: 1.5, pointRadius: 0, pointHitRadius: 0,
  }));
  const dots = points.map(point => ({
    label: shortened(title_of(point.kernel)),
    data: [{x: point.x, y: point.y}],
    pointRadius: 6,
    pointHoverRadius: 8,
    backgroundColor: colour_of(point.kernel),
    borderColor: 'white',
    pointStyle: markers[devices.indexOf(point.kernel.device)],
  }));
  return {
    type: 'scatter',
    data: {datasets: [...dots, ...lines]},
    plugins: [roof_labels(roofs, work.unit)],
    options: {
      scales: {x, y},
      plugins: {
        legend: {
          labels: {
            usePointStyle: true,
            filter: (/** @type {any} */ item) => item.datasetIndex < Math.min(palette.length, dots.length)
          }
        },
        tooltip: tooltips(
          item => `${item.dataset.label}: ${as_digits(item.raw.y)} G${work.unit}/s, ${as_digits(item.raw.x)} a byte`),
      },
    },
  };
}

function roofline_section() {
  const kinds = kinds_of_work().filter(work => roofline_points(work).length > 0);
  if (!is_timed || kinds.length === 0) return null;
  const plot = new Plot('Roofline', 340);
  // First comes the kind of work that shows the most kernels.
  const first = kinds.indexOf(ranked(kinds, work => roofline_points(work).length)[0]);
  return section('roofline', 'Roofline',
    controls(menu('Count', kinds.map(work => work.name), index => plot.draw(roofline(kinds[index])), first)), plot.node,
    note('A kernel that does no such operations, or never reaches DRAM, has no point.'),
    overlap_note(detailed_kernels));
}
