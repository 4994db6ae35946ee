// Where the time went: by kernel, and by line of the source.
'use strict';

/** @type {Record<string, string>} */
const stall_subjects = {
  gpu: 'GPU: the time of wavefronts',
  fpga: 'FPGA: cycles, with stalls summed over stages',
  cpu: 'CPU: the cycles of dispatch',
};

/** @type {Record<string, string>} */
const line_meanings = {
  gpu: 'Shares of the wavefronts’ time, from samples. A wait for memory belongs to the line that needs the value.',
  fpga: 'Shares of the cycles that stages stalled. A stall belongs to the access, channel or loop that caused it.',
};

const kernels_with_lines = detailed_kernels.filter(kernel => stalled_lines(kernel).length > 0);

// Useful work is green and memory is warm. Other causes take what colours are left.
/** @type {Record<string, string>} */
const usual_colours = {
  executing: '#009e73', dispatching: '#009e73', running: '#009e73', issue_wait: '#56b4e9', hazard: '#999933',
  instruction_fetch: '#332288', memory_queue: '#e69f00', vector_memory: '#d55e00', scalar_memory: '#882255',
  local_memory: '#0072b2', barrier: '#cc79a7', load: '#d55e00', store: '#e69f00',
};

/**
 * The causes of a device's stalls in a fixed order, with their colours.
 * @param {string} device @returns {[string, string][]}
 */
function causes_on(device) {
  const kernels = detailed_kernels.filter(kernel => kernel.device === device);
  const tables = kernels.flatMap(kernel => [kernel.details.shares, ...stalled_lines(kernel).map(line => line.cycles)]);
  const causes = new Set([...tables, device === 'cpu' ? run.cpu_shares : {}].flatMap(Object.keys));
  const usual = Object.entries(usual_colours).filter(([cause]) => causes.has(cause));
  const spare = palette.filter(colour => !usual.some(entry => entry[1] === colour));
  const others = Array.from(causes).filter(cause => !(cause in usual_colours)).sort();
  return usual.concat(others.map((cause, index) => [cause, spare[index] || neutral]));
}

function stalls_section() {
  const plots = Object.entries(stall_subjects).map(([device, subject]) => {
    const rows = detailed_kernels.filter(kernel => kernel.device === device).slice(0, 10)
      .map(kernel => ({name: kernel.name, shares: kernel.details.shares}));
    if (device === 'cpu') rows.push({name: 'all threads', shares: run.cpu_shares});
    const stalled = rows.filter(row => Object.keys(row.shares).length > 0);
    const parts = causes_on(device).map(([cause, colour]) =>
      ({label: as_words(cause), colour, values: stalled.map(row => total(row.shares, cause))}));
    const seen = parts.filter(part => part.values.some(share => share >= 0.002));
    return stalled.length === 0
      ? null
      : [element('h3', {}, subject), bars(subject, stalled.map(row => row.name), seen, as_percent, {max: 1})];
  });
  return is_timed && plots.some(Boolean) ? section('stalls', 'Stall breakdown', plots) : null;
}

/**
 * One file's lines that took time, with two on either side.
 * @param {StalledLine[]} lines
 * @param {(line: StalledLine | undefined, number: number, text: string) => HTMLElement} row
 */
function listing(lines, row) {
  const {file, source} = lines[0];
  const text =
    run.profile && source !== undefined ? run.profile.sources[source].replace(/^\ufeff/, '').split(/\r\n|\r|\n/) : [];
  const by_number = new Map(lines.map(line => [line.line, line]));
  const near = lines.flatMap(({line}) => [-2, -1, 0, 1, 2].map(step => line + step));
  /** @param {number} number */
  const is_context = number => number >= 1 && number <= text.length && (text[number - 1] || by_number.has(number + 1));
  const shown = Array.from(new Set(near)).filter(number => by_number.has(number) || is_context(number));
  const numbers = ranked(shown, number => -number);
  /** @param {string} kind @param {string} words */
  const across = (kind, words) => element('tr', {class: kind}, element('td', {colspan: 4}, words));
  const title = file === '' ? 'Code without a line' : text.length > 0 ? file : `${file}, whose text the binary lacks`;
  return [across('file', title), numbers.map((number, index) => [
    index > 0 && text.slice(numbers[index - 1], number - 1).some(Boolean) ? across('gap', '⋮') : null,
    row(by_number.get(number), number, shortened(text[number - 1] || '', 400)),
  ])];
}

/** @param {DetailedKernel} kernel */
function annotated_source(kernel) {
  const lines = stalled_lines(kernel);
  const [whole, most] = [sum(lines.map(cycles_at)), largest(lines.map(cycles_at))];
  const causes = causes_on(kernel.device).filter(([cause]) => lines.some(line => line.cycles[cause] > 0.002 * whole));

  /** @param {StalledLine} line */
  function bar(line) {
    const parts = causes.filter(([cause]) => line.cycles[cause] > 0);
    const words = parts.map(([cause]) => `${as_words(cause)} ${as_percent(line.cycles[cause] / whole)}`).join(', ');
    return element('div', {class: 'bar', role: 'img', title: words, 'aria-label': words}, parts.map(([cause, colour]) =>
      element('span', {style: `width: ${100 * line.cycles[cause] / most}%; background: ${colour}`})));
  }

  const files = Array.from(grouped(lines, line => `${line.source} ${line.file}`).values());
  const rows = ranked(files, file => sum(file.map(cycles_at))).map(file => listing(file, (line, number, text) =>
    element('tr', line && cycles_at(line) === most ? {class: 'hottest'} : {},
      element('td', {class: 'number'}, line ? as_percent(cycles_at(line) / whole) : ''),
      element('td', {class: 'share'}, line ? bar(line) : ''),
      element('td', {class: 'number line'}, number > 0 ? String(number) : ''),
      element('td', {class: 'code'}, text))));
  return [legend(causes.map(([cause, colour]) => [as_words(cause), colour])),
    element('div', {class: 'scrolls listing', tabindex: 0}, element('table', {}, element('tbody', {}, rows))),
    note(line_meanings[kernel.device])];
}

/** @param {DetailedKernel} kernel @param {StalledLine} line */
function link_to_source(kernel, line) {
  const link = element('a', {href: '#source'}, `${line.file}:${line.line}`);
  link.addEventListener('click', () => {
    const choice = /** @type {HTMLSelectElement} */ (document.querySelector('#source select'));
    choice.selectedIndex = kernels_with_lines.indexOf(kernel);
    choice.dispatchEvent(new Event('change'));
  });
  return link;
}

function source_section() {
  if (kernels_with_lines.length === 0) return null;
  const source = element('div');
  /** @param {number} index */
  const show = index => refill(source, annotated_source(kernels_with_lines[index]));
  return section(
    'source', 'Stalls by source line', controls(menu('Kernel', kernels_with_lines.map(title_of), show)), source);
}
