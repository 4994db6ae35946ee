// What all plots share. Chart.js draws them.
'use strict';

// Paul Tol's and Okabe and Ito's colours, which stay apart for the colour-blind.
const palette = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#332288', '#999933', '#882255'];
const neutral = '#9aa3ad';
const ink = '#1c2430';
const faint_ink = '#566170';
const rule_colour = '#e4e8ed';
const font_family = 'system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif';
const markers = ['circle', 'rect', 'triangle', 'rectRot'];

/** @param {number} index */
const colour_at = index => palette[index % palette.length];

Object.assign(
  Chart.defaults, {animation: false, maintainAspectRatio: false, color: faint_ink, borderColor: rule_colour});
Object.assign(Chart.defaults.font, {family: font_family, size: 12});
Object.assign(Chart.defaults.plugins.legend, {position: 'bottom', align: 'start'});
Object.assign(Chart.defaults.plugins.legend.labels, {boxWidth: 10, boxHeight: 10, color: ink});

/** @param {string} title @param {(value: number) => string} format @param {Record<string, any>} more */
function scale(title, format, more = {}) {
  return {
    type: 'linear',
    title: {display: title !== '', text: title},
    ...more,
    ticks: {callback: format, ...more.ticks}
  };
}

/**
 * With a tick at each power of ten.
 * @param {string} title @param {(value: number) => string} format @param {number[]} values
 */
function decade_scale(title, format, values) {
  const [first, last] = [Math.floor(Math.log10(least(values))), Math.floor(Math.log10(largest(values))) + 1];
  const ticks = Array.from({length: last - first + 1}, (_, index) => 10 ** (first + index));
  return scale(title, format, {type: 'logarithmic', min: 10 ** first, max: 10 ** last, ...only_ticks(ticks)});
}

/** @param {number[]} values */
const only_ticks = values =>
  ({afterBuildTicks: (/** @type {any} */ axis) => (axis.ticks = values.map(value => ({value})))});

/** @param {(item: any) => string | string[]} label @param {(items: any[]) => string} title */
const tooltips = (label, title = () => '') => ({callbacks: {label, title}});

// A canvas whose plot can be replaced. Plots need their size, so those made early wait for the page.
class Plot {
  /** @param {string} description @param {number} height */
  constructor(description, height) {
    this.canvas = element('canvas', {role: 'img', 'aria-label': description});
    this.node = element('div', {class: 'plot', style: `height: ${height}px`}, this.canvas);
    /** @type {any} */
    this.chart = null;
    /** @type {object | null} */
    this.configuration = null;
    document.addEventListener('shown', () => this.configuration && this.draw(this.configuration));
  }

  /** @param {object} configuration */
  draw(configuration) {
    this.configuration = configuration;
    if (this.chart) this.chart.destroy();
    if (this.canvas.isConnected) this.chart = new Chart(this.canvas, configuration);
    return this.node;
  }
}

/**
 * Bars that lie one above the other, each made of the same parts.
 * @param {string} description @param {string[]} names
 * @param {{label: string, colour: string | string[], values: number[]}[]} parts
 * @param {(value: number) => string} format @param {Record<string, any>} along options of the scale
 */
function bars(description, names, parts, format, along = {}) {
  const plot = new Plot(description, 28 * names.length + 40).draw({
    type: 'bar',
    data: {
      labels: names.map(name => shortened(name, 34)),
      datasets: parts.map(part => ({label: part.label, data: part.values, backgroundColor: part.colour,
        borderColor: 'white', borderWidth: {right: 1}, maxBarThickness: 22})),
    },
    options: {
      indexAxis: 'y',
      scales: {
        x: scale('', format, {stacked: true, ticks: {maxTicksLimit: 6, maxRotation: 0}, ...along}),
        y: {stacked: true, grid: {display: false}, ticks: {color: ink, autoSkip: false}},
      },
      plugins: {
        legend: {display: false},
        tooltip: tooltips(item => `${item.dataset.label}: ${format(item.raw)}`, items => names[items[0].dataIndex]),
      },
    },
  });
  return [parts.length > 1 ? legend(parts.map(part => [part.label, String(part.colour)])) : null, plot];
}

/** @param {Content[]} sentences */
const findings = sentences => element('ul', {class: 'findings'}, sentences.map(one => element('li', {}, one)));

/** @param {Content[]} parts a picture, and the table that goes with it */
const beside = (...parts) => element('div', {class: 'beside'}, parts);
