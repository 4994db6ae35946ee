// What ran when. It draws each column of pixels once, so its speed hardly depends on the number of spans.
'use strict';

// The stretch of time that the timeline and the counters show.
const view = {
  from: 0,
  to: Math.max(1, run.statistics.time_ns),
  end: Math.max(1, run.statistics.time_ns),
  /** @type {(() => void)[]} */
  listeners: [],

  /** @param {number} from @param {number} length */
  show(from, length) {
    const kept = Math.min(Math.max(length, 20), this.end);
    this.from = Math.min(Math.max(from, 0), this.end - kept);
    this.to = this.from + kept;
    this.listeners.forEach(listener => listener());
  },
  /** @param {number} factor @param {number} fixed the fraction of the width that stays in place */
  zoom(factor, fixed = 0.5) {
    const length = this.to - this.from;
    this.show(this.from + fixed * length * (1 - 1 / factor), length / factor);
  },
  /** @param {number} widths */
  pan(widths) {
    this.show(this.from + widths * (this.to - this.from), this.to - this.from);
  },
};

/** @type {Record<string, string>} */
const span_colours = {thread: '#6b7685', copy: '#3d4654', image: '#3d4654', region: '#c5cdd8'};

/**
 * The first span that ends at this time or later.
 * @param {Track} track @param {number} time
 */
function span_from(track, time) {
  let [low, high] = [0, track.end.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (track.end[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Track} track @param {number} index */
function describe_span(track, index) {
  const [name, count, amount] = [run.labels[track.label[index]], track.count[index], track.amount[index]];
  const facts =
    [`${track.group} ${track.name}`, `${as_time(track.busy[index])} from ${as_instant(track.start[index], 1)}`];
  if (track.kind === 'kernel') facts.push(`launch ${as_whole(amount)}`);
  if (track.kind === 'copy') facts.push(as_bytes(amount), as_bandwidth(ratio(amount, track.busy[index])));
  if (count > 1) facts.push(`with the next ${as_whole(count - 1)}`);
  if (!track.exact[index]) facts.push('not timed in full');
  return [strong(name), ` · ${facts.join(' · ')}`];
}

class Timeline {
  /** @param {Track[]} tracks */
  constructor(tracks) {
    this.tracks = tracks;
    this.row = tracks.length > 16 ? 18 : 26;
    this.top = 24;
    this.canvas = element('canvas', {
      class: 'timeline',
      tabindex: 0,
      role: 'application',
      'aria-label':
        'Timeline. Plus and minus zoom, left and right pan, up and down choose a track, N and P step through it.'
    });
    this.canvas.style.height = `${this.top + this.row * tracks.length}px`;
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
    this.readout = element('p', {class: 'readout', 'aria-live': 'polite'},
      'Point at a span to read it. Drag to pan, and double-click or Ctrl-scroll to zoom. Keys: + − ← → ↑ ↓ N P 0.');
    this.chosen = {track: Math.max(0, tracks.findIndex(track => track.kind === 'kernel')), span: -1};
    view.listeners.push(() => this.draw());
    document.addEventListener('shown', () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    this.listen_to_pointer();
    this.listen_to_keys();
  }

  get left() { return this.canvas.clientWidth < 560 ? 96 : 150; }
  get width() { return Math.max(1, this.canvas.clientWidth - this.left); }
  /** @param {number} time */
  x_of(time) { return (time - view.from) / (view.to - view.from) * this.width; }

  draw() {
    const {canvas, pen} = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(this.left, 0);
    pen.textBaseline = 'middle';
    this.tracks.forEach((track, index) => this.draw_name(track, index));
    this.draw_axis();
    this.tracks.forEach((track, index) => this.draw_spans(track, this.top + index * this.row + 3, this.row - 6));
    const {track, span} = this.chosen;
    if (span < 0) return;
    const [from, to] = [this.tracks[track].start[span], this.tracks[track].end[span]].map(time => this.x_of(time));
    if (to < 0 || from > this.width) return;
    pen.lineWidth = 2;
    pen.strokeRect(
      Math.max(from, 0), this.top + track * this.row + 2, Math.min(to, this.width) - Math.max(from, 0), this.row - 4);
  }

  draw_axis() {
    const wanted = (view.to - view.from) / Math.max(2, this.width / 110);
    const decade = 10 ** Math.floor(Math.log10(wanted));
    const step = decade * Number([1, 2, 5, 10].find(factor => factor * decade >= wanted));
    this.pen.font = `12px ${font_family}`;
    for (let time = Math.ceil(view.from / step) * step; time <= view.to; time += step) {
      const [x, label] = [Math.round(this.x_of(time)), as_instant(time, step)];
      this.pen.fillStyle = rule_colour;
      this.pen.fillRect(x, 4, 1, this.canvas.clientHeight);
      this.pen.fillStyle = faint_ink;
      if (x + 4 + this.pen.measureText(label).width <= this.width) this.pen.fillText(label, x + 4, 11);
    }
  }

  /** @param {Track} track @param {number} index */
  draw_name(track, index) {
    const {pen} = this;
    const y = this.top + index * this.row;
    const opens_group = index === 0 || this.tracks[index - 1].group !== track.group;
    const is_narrow = this.left < 150;
    pen.fillStyle = rule_colour;
    if (opens_group) pen.fillRect(-this.left, y, this.left + this.width, 1);
    pen.fillStyle = ink;
    pen.font = `600 12px ${font_family}`;
    if (opens_group) pen.fillText(track.group, -this.left, y + this.row / 2, is_narrow ? 40 : 54);
    pen.fillStyle = faint_ink;
    pen.font = `12px ${font_family}`;
    pen.fillText(
      shortened(track.name, is_narrow ? 8 : 14), is_narrow ? -52 : -92, y + this.row / 2, is_narrow ? 48 : 86);
  }

  /**
   * Spans under two pixels wide become columns, as high as they are busy.
   * @param {Track} track @param {number} y @param {number} height
   */
  draw_spans(track, y, height) {
    const {pen, width} = this;
    const per_ns = width / (view.to - view.from);
    const fill = new Float32Array(Math.ceil(width) + 2);
    const widest = new Int32Array(fill.length).fill(-1);
    for (let index = span_from(track, view.from); track.start[index] <= view.to; ++index) {
      const from = Math.max(0, (track.start[index] - view.from) * per_ns);
      const to = Math.min(width, (track.end[index] - view.from) * per_ns);
      const density = track.count[index] > 1 ? ratio(track.busy[index], track.end[index] - track.start[index]) : 1;
      if (to - from >= 2) {
        const tall = height * Math.max(density, 0.3);
        this.draw_span(track, index, from, y + height - tall, to - from, tall);
        continue;
      }
      for (let x = Math.floor(from); x <= to; ++x) {
        fill[x] += density * (Math.min(to, x + 1) - Math.max(from, x));
        if (widest[x] < 0 || track.busy[index] > track.busy[widest[x]]) widest[x] = index;
      }
    }
    widest.forEach((index, x) => {
      if (index < 0) return;
      const tall = height * Math.min(1, Math.max(fill[x], 0.3));
      this.choose_paint(track, index);
      pen.fillRect(x, y + height - tall, 1, tall);
    });
    pen.globalAlpha = 1;
  }

  /** @param {Track} track @param {number} index */
  choose_paint(track, index) {
    const colour = span_colours[track.kind] || colour_of(run.kernels[track.label[index]]);
    this.pen.fillStyle = colour;
    this.pen.globalAlpha = track.exact[index] ? 1 : 0.35;
    return colour;
  }

  /**
   * @param {Track} track @param {number} index
   * @param {number} x @param {number} y @param {number} width @param {number} height
   */
  draw_span(track, index, x, y, width, height) {
    const colour = this.choose_paint(track, index);
    this.pen.fillRect(x, y, width > 4 ? width - 1 : width, height);
    this.pen.globalAlpha = 1;
    if (width < 44 || height < 12) return;
    this.pen.fillStyle = track.exact[index] && is_dark(colour) ? 'white' : 'black';
    this.pen.fillText(
      shortened(run.labels[track.label[index]], Math.floor((width - 8) / 7)), x + 5, y + height / 2 + 1, width - 8);
  }

  /** @param {number} track @param {number} span */
  choose(track, span) {
    if (span === this.chosen.span && track === this.chosen.track) return;
    this.chosen = {track, span};
    refill(this.readout, describe_span(this.tracks[track], span));
    this.draw();
  }

  /**
   * Chooses a span from the keyboard, and brings it into view.
   * @param {number} tracks @param {number} spans
   */
  step(tracks, spans) {
    const row = Math.min(Math.max(this.chosen.track + tracks, 0), this.tracks.length - 1);
    const track = this.tracks[row];
    const wanted = this.chosen.span < 0 || tracks !== 0 ? span_from(track, view.from) : this.chosen.span + spans;
    const span = Math.min(Math.max(wanted, 0), track.start.length - 1);
    const length = view.to - view.from;
    if (track.end[span] < view.from || track.start[span] > view.to) view.show(track.start[span] - length / 2, length);
    this.choose(row, span);
  }

  listen_to_pointer() {
    const {canvas} = this;
    /** @param {MouseEvent} event */
    const fraction = event => Math.max(0, event.offsetX - this.left) / this.width;
    let dragged_from = 0;
    canvas.addEventListener('pointerdown', event => {
      dragged_from = event.clientX;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener('pointermove', event => {
      if (canvas.hasPointerCapture(event.pointerId)) {
        view.pan((dragged_from - event.clientX) / this.width);
        dragged_from = event.clientX;
        return;
      }
      const row = Math.floor((event.offsetY - this.top) / this.row);
      const track = this.tracks[row];
      if (!track || event.offsetX < this.left) return;
      const time = view.from + fraction(event) * (view.to - view.from);
      const slack = 2 * (view.to - view.from) / this.width;
      const span =
        [time, time - slack].map(from => span_from(track, from)).find(index => track.start[index] <= time + slack);
      if (span !== undefined) this.choose(row, span);
    });
    canvas.addEventListener('dblclick', event => view.zoom(4, fraction(event)));
    canvas.addEventListener('wheel', event => {
      if (!event.ctrlKey && !event.metaKey) return;  // a plain wheel scrolls the page
      event.preventDefault();
      view.zoom(2 ** (-event.deltaY / 200), fraction(event));
    }, {passive: false});
  }

  listen_to_keys() {
    /** @type {Record<string, () => void>} */
    const actions = {
      '+': () => view.zoom(2),
      '=': () => view.zoom(2),
      '-': () => view.zoom(0.5),
      '0': () => view.show(0, view.end),
      'arrowleft': () => view.pan(-0.2),
      'arrowright': () => view.pan(0.2),
      'arrowup': () => this.step(-1, 0),
      'arrowdown': () => this.step(1, 0),
      'n': () => this.step(0, 1),
      'p': () => this.step(0, -1),
    };
    this.canvas.addEventListener('keydown', event => {
      const action = actions[event.key.toLowerCase()];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
  }
}

/** @param {string} colour as "#rrggbb" */
function is_dark(colour) {
  const [red, green, blue] = [1, 3, 5].map(at => parseInt(colour.substr(at, 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue < 125;
}

const zoom_buttons = () => [
  button('Zoom in', () => view.zoom(2)),
  button('Zoom out', () => view.zoom(0.5)),
  button('Whole run', () => view.show(0, view.end)),
];

function timeline_section() {
  const most_tracks = 200;  // a canvas cannot be of any height
  if (run.tracks.length === 0) return null;
  const timeline = new Timeline(run.tracks.slice(0, most_tracks));
  const shown = element('span', {class: 'note', id: 'in-view'});
  view.listeners.push(() => {
    const length = view.to - view.from;
    shown.textContent = length < view.end ? `${as_time(length)} from ${as_instant(view.from, length / 10)}` : '';
  });
  /** @type {[string, string][]} */
  const names = Array.from(kernel_colours, ([kernel, colour]) => [shortened(title_of(kernel), 40), colour]);
  if (run.kernels.length > names.length) names.push(['other kernels', neutral]);
  return section('timeline', 'Timeline',
    element('div', {class: 'spread'}, legend(names), controls(shown, zoom_buttons())), timeline.canvas,
    timeline.readout,
    run.tracks.some(track => track.exact.includes(0)) ? note('Pale spans were estimated or fast-forwarded.') : null,
    run.tracks.length > most_tracks ? note(`These are the first ${most_tracks} of ${run.tracks.length} tracks.`)
      : null);
}
