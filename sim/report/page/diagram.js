// The machine, drawn from the run's own configuration, with the traffic on each binding.
'use strict';

const box = {width: 148, height: 42, across: 160, down: 64};

/** The bindings that carry data, from those who ask towards memory. */
function diagram_edges() {
  const directories = instances_of('directory').map(instance => instance.key);
  const traffic = run.profile && run.profile.traffic;
  // The command processor's fences go to every cache, and would hide all else.
  const bindings = run.machine.bindings.filter(binding => !binding.socket.endsWith('_caches'));
  return Array.from(grouped(bindings, binding => `${binding.from} ${binding.to}`).values(), same => {
    const {from, to, socket} = same[0];
    const requests = traffic &&
      sum(traffic.filter(one => one.to === to && same.some(binding => binding.socket === one.from))
        .map(one => one.requests));
    // A directory plugs into the network as the caches do, but lies beyond it.
    return directories.includes(from) && socket.endsWith('.network') ? {from: to, to: from, requests}
      : {from, to, requests};
  });
}

/**
 * The figure that says most about an instance.
 * @param {Instance} instance
 */
function caption_of({key}) {
  const rate = hit_rate(run.counters, key);
  const bytes = bytes_through(run.counters, key);
  /** @param {string[]} names */
  const first_count = (...names) => {
    const name = names.find(one => run.counters[`${key}.${one}`] > 0);
    return name ? `${as_count(run.counters[`${key}.${name}`])} ${name}` : '';
  };
  const work = first_count('instructions', 'operations');
  if (work) return work;
  if (rate !== null) return `${as_percent(rate)} hits`;
  if (bytes > 0) return is_timed ? as_bandwidth(ratio(bytes, run.time_ns)) : as_bytes(bytes);
  return first_count('requests', 'packets', 'reads', 'children');
}

/** @param {Instance} instance @param {Place} place */
function diagram_node(instance, place) {
  const {key, type, copies} = instance;
  const caption = caption_of(instance);
  const load = load_of(instance, run.counters, run.time_ns);
  const kind = /cache|dram/.test(type) ? 'store' : /gpu|cpu|fpga/.test(type) ? 'device' : 'link';
  const name = copies > 1 ? `${key} ×${copies}` : key;
  const fitted = name.length > 20 ? {textLength: box.width - 10, lengthAdjust: 'spacingAndGlyphs'} : undefined;
  const transform = `translate(${place.x}, ${place.row * box.down + 2})`;
  const bar = {class: 'load', x: 4 - box.width / 2, y: box.height - 5, height: 3};
  return shape('g', {class: `node ${caption ? kind : 'idle'}`, transform},
    shape('title', {}, `${key}, of type ${type}${load ? `, busy ${as_percent(load)} of the run` : ''}`),
    shape('rect', {x: -box.width / 2, width: box.width, height: box.height, rx: 5}),
    load ? shape('rect', {...bar, width: load * (box.width - 8)}) : null,
    shape('text', {class: 'name', y: 16, ...fitted}, shortened(name, 30)),
    shape('text', {y: 31}, caption || 'idle'));
}

/** @param {Place[]} route */
function path_along(route) {
  const [first, ...rest] = route;
  let [x, y] = [first.x, first.row * box.down + 2 + box.height];
  return `M${x},${y}${rest.map((place, index) => {
    const top = place.row * box.down + 2;
    const curve = `C${x},${(y + top) / 2} ${place.x},${(y + top) / 2} ${place.x},${top}`;
    [x, y] = [place.x, top + box.height];
    return index + 1 < rest.length ? `${curve}V${y}` : curve;
  }).join('')}`;
}

function machine_section() {
  const {bindings, problem} = run.machine;
  const instances = run.machine.instances.filter(({key}) => bindings.some(({from, to}) => key === from || key === to));
  const warning =
    problem ? note(`Some figures are missing, since the machine could not be built again: ${problem}`) : null;
  if (instances.length === 0) return section('machine', 'The machine', warning);
  const edges = diagram_edges();
  const layout = lay_out(instances.map(instance => instance.key), edges, box.across);
  const most = largest([1, ...edges.map(edge => edge.requests || 0)]);
  const lines = edges.map(({from, to, requests}, index) =>
    shape('path', {class: requests === 0 ? 'edge idle' : 'edge', d: path_along(layout.routes[index]),
      'stroke-width': 1.2 + 9 * Math.sqrt((requests || 0) / most)},
    shape('title', {}, `${from} → ${to}${requests === null ? '' : `: ${counted(requests, 'request')}`}`)));
  const nodes =
    instances.map(instance => diagram_node(instance, /** @type {Place} */ (layout.nodes.get(instance.key))));
  const picture = shape('svg', {
    viewBox: `0 0 ${layout.width} ${(layout.rows - 1) * box.down + box.height + 4}`,
    role: 'img',
    'aria-label': 'The machine’s instances and bindings',
    style: `max-width: ${layout.width}px; min-width: ${0.7 * layout.width}px`
  }, lines, nodes);
  const used = ranked(edges.filter(edge => edge.requests), edge => Number(edge.requests));
  const counts = table(used, [
    {title: 'Binding', value: edge => `${edge.from} → ${edge.to}`},
    {title: 'Requests', value: edge => edge.requests, format: as_count},
  ], 24);
  return section('machine', 'The machine and its traffic', warning,
    note('Requests flow downwards, and figures are means over the run. ',
      run.profile ? 'A thicker line carried more requests, and a dashed one none. ' : null,
      is_timed ? 'A bar shows how busy the SIMDs, cores or DRAM bus were.' : null),
    beside(element('div', {class: 'scrolls diagram'}, picture), used.length > 0 ? counts : null));
}
