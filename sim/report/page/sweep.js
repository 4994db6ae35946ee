// The page of a sweep.
'use strict';

/**
 * By what factor the time changes along an axis while the others stay fixed: the geometric mean over such lines.
 * @param {number} axis @param {Quantity} time
 */
function effect_of(axis, time) {
  const lines =
    grouped(points_with(time), point => point.values.map((value, other) => (other === axis ? 0 : value)).join());
  const spans = Array.from(lines.values(), line => line.map(point => Number(time.of(point))))
    .filter(times => times.length > 1 && least(times) > 0).map(times => Math.log(largest(times) / least(times)));
  return spans.length > 0 ? Math.exp(sum(spans) / spans.length) : null;
}

/** @param {Quantity} metric @param {number} sign 1 for the greatest, and -1 for the least */
const extreme = (metric, sign) => ranked(points_with(metric), point => sign * Number(metric.of(point)))[0];

/** @param {string} words @param {Quantity} metric @param {number} sign @returns {Content} */
function extreme_sentence(words, metric, sign) {
  const point = extreme(metric, sign);
  return [`${words} is `, strong(metric.format(Number(metric.of(point)))), ', at ', code(name_of(point)), '. '];
}

/** @param {Quantity} speedup @returns {Content} */
function speedup_sentences(speedup) {
  const fixed = baseline_axes.map(axis => sweep.axes[axis]);
  const baseline = fixed.map(({name}) => `${name} = ${sweep.baseline[name]}`).join(', ');
  return [extreme_sentence('The best speed-up', speedup, 1), extreme_sentence('The worst', speedup, -1),
    baseline ? ['The baseline is ', code(baseline), '.'] : null];
}

/** @param {Quantity} metric @returns {Content} */
function effects_sentence(metric) {
  const all = compared_axes.map(axis => ({name: sweep.axes[axis].name, factor: Number(effect_of(axis, metric))}));
  const effects = ranked(all.filter(({factor}) => factor > 0), ({factor}) => factor);
  if (effects.length === 0) return null;
  /** @param {number} index */
  const joint = index => (index === 0 ? '' : index + 1 < effects.length ? ', ' : ' and ');
  return [`With all else fixed, the ${as_words(heading_of(metric))} varies by a mean factor of `,
    effects.map(({name, factor}, index) => [joint(index), strong(as_digits(factor)), ' along ', code(name)]), '.'];
}

function sweep_findings() {
  const are_comparable = comparable_groups(finished).length === 1;
  const sentences = [
    speedup_metric ? speedup_sentences(speedup_metric) : null,
    time_metric && are_comparable ? extreme_sentence('The shortest time', time_metric, -1) : null,
    energy_metric && are_comparable ? extreme_sentence('The least energy', energy_metric, -1) : null,
    compared_metric ? effects_sentence(compared_metric) : null,
  ].filter(Boolean);
  return sentences.length === 0 ? null : section('findings', 'What the sweep shows', findings(sentences));
}

/** @param {Point[]} points @param {Column<Point>[]} columns those between the axes and the folder */
function points_table(points, columns) {
  /** @type {Column<Point>[]} */
  const axes = axis_quantities.map(({name, axis, of}) =>
    ({title: name, value: of, show: point => label_on(point, axis), text: point => label_on(point, axis)}));
  return table(points, [...axes, ...columns, {title: 'Folder', value: point => point.folder || null}], 24);
}

const unfinished = sweep.points.filter(point => point.status !== 'ok');

function failures_section() {
  return unfinished.length === 0 ? null : section('failures', 'Points that did not finish', points_table(unfinished, [
    {title: 'Status', value: point => as_words(point.status)},
    {title: 'Reason', value: point => point.reason || null},
  ]));
}

function points_section() {
  const columns = metrics.map(metric => ({title: heading_of(metric), value: metric.of, format: metric.format}));
  const hint = note('For a point’s own page, run ', code('triveni report'), ' on its folder; ',
    code('triveni compare'), ' takes two.');
  return finished.length === 0 ? null : section('points', 'Finished points', points_table(finished, columns), hint);
}

function sweep_banners() {
  const estimated = finished.filter(point => relative_error(point) > 0).length;
  const why = element('a', {href: '#failures'}, 'See why.');
  return [
    unfinished.length > 0 ? banner(`${counted(unfinished.length, 'point')} did not finish.`, why) : null,
    estimated > 0 ? banner(`${counted(estimated, 'time is', 'times are')} estimated.`, 'Bars show the errors.') : null,
  ];
}

function sweep_tiles() {
  const best_speedup = speedup_metric && speedup_metric.of(extreme(speedup_metric, 1));
  return element('dl', {class: 'tiles'},
    tile('Points', as_whole(finished.length), `of ${as_whole(sweep.points.length)} finished`),
    sweep.axes.slice(0, 4).map(({name, values}) => tile(name, as_whole(values.length), 'values')),
    best_speedup ? tile('Best speed-up', as_factor(best_speedup)) : null);
}

show_page('sweep', sweep.title, [sweep_banners(), sweep_tiles()], [
  sweep_findings(), explorer_section(), side_by_side(speedup_section(), trade_off_section()), failures_section(),
  points_section(),
]);
