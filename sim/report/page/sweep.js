// The page of a sweep.
'use strict';

/**
 * By what factor the time changes along an axis while the others stay fixed: the geometric mean over such lines.
 * @param {number} axis @param {Quantity} time
 */
function effect_of(axis, time) {
  const lines = grouped(points_with(time), point => point.values.map((value, other) => (other === axis ? 0 : value)).join());
  const spans = Array.from(lines.values(), line => line.map(point => Number(time.of(point))))
    .filter(times => times.length > 1 && least(times) > 0).map(times => Math.log(largest(times) / least(times)));
  return spans.length > 0 ? Math.exp(sum(spans) / spans.length) : null;
}

/** @param {Quantity} metric @param {number} sign 1 for the greatest, and -1 for the least */
const extreme = (metric, sign) => ranked(points_with(metric), point => sign * Number(metric.of(point)))[0];

/** @param {string} words @param {Quantity | undefined} metric @param {number} sign @returns {Content} */
function extreme_sentence(words, metric, sign) {
  if (!metric) return null;
  const point = extreme(metric, sign);
  return [`${words} is `, strong(metric.format(Number(metric.of(point)))), ', at ', code(name_of(point)), '.'];
}

function sweep_findings() {
  const time = time_metric;
  const effects = all_axes.map(axis => ({name: sweep.axes[axis].name, factor: time ? Number(effect_of(axis, time)) : 0}));
  const known = ranked(effects.filter(effect => effect.factor > 0), effect => effect.factor);
  const baseline = Object.entries(sweep.baseline || {}).map(([axis, label]) => `${axis} = ${label}`).join(', ');
  const sentences = [
    speedup_metric ? [extreme_sentence('The best speed-up', speedup_metric, 1), ' ', extreme_sentence('The worst', speedup_metric, -1),
      baseline ? [' The baseline is ', code(baseline), '.'] : null] : extreme_sentence('The shortest time', time, -1),
    known.length === 0 ? null : ['With all else fixed, the time varies by a mean factor of ', known.map((effect, index) =>
      [index === 0 ? '' : index + 1 < known.length ? ', ' : ' and ', strong(as_digits(effect.factor)), ' along ', code(effect.name)]), '.'],
    extreme_sentence('The least energy', energy_metric, -1),
  ].filter(Boolean);
  return sentences.length === 0 ? null : section('findings', 'What the sweep shows',
    element('ul', {class: 'findings'}, sentences.map(sentence => element('li', {}, sentence))));
}

/** @type {Column<Point>[]} */
const axis_columns = axis_quantities.map(({name, axis, of}) => ({title: name, value: of, show: point => label_on(point, axis),
  text: point => label_on(point, axis)}));
/** @type {Column<Point>} */
const folder_column = {title: 'Folder', value: point => point.folder, show: point => code(point.folder || '')};

const unfinished = sweep.points.filter(point => point.status !== 'ok');
const estimated = finished.filter(point => relative_error(point) > 0).length;
const best_speedup = speedup_metric && speedup_metric.of(extreme(speedup_metric, 1));

show_page('sweep', sweep.title, [
  unfinished.length === 0 ? null : banner(`${counted(unfinished.length, 'point')} did not finish,`, 'and no plot has them. ',
    element('a', {href: '#failures'}, 'See why.')),
  estimated === 0 ? null : banner(`The times of ${counted(estimated, 'point')} are estimates.`, 'Bars show their errors.'),
  element('dl', {class: 'tiles'}, tile('Points', as_whole(sweep.points.length), `${as_whole(finished.length)} finished`),
    sweep.axes.slice(0, 4).map(axis => tile(axis.name, as_whole(axis.values.length), axis.values.length === 1 ? 'value' : 'values')),
    best_speedup ? tile('Best speed-up', `${as_digits(best_speedup)}×`) : null),
], [
  sweep_findings(), explorer_section(), side_by_side(speedup_section(), trade_off_section()),
  unfinished.length === 0 ? null : section('failures', 'Points that did not finish', table(unfinished, [...axis_columns,
    {title: 'Status', value: point => as_words(point.status)}, {title: 'Reason', value: point => point.reason || null}, folder_column])),
  finished.length === 0 ? null : section('points', 'Finished points', table(finished, [...axis_columns,
    ...metrics.map(({name, of, format}) => ({title: name, value: of, format})), folder_column]),
  note('For a point’s own page, run ', code('triveni report'), ' on its folder; ', code('triveni compare'), ' takes two.')),
]);
