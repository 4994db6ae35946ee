// Numbers for people: three significant digits and a unit.
'use strict';

/** @param {number} value */
const as_digits = value => String(Number(value.toPrecision(3)));

/** @param {number} value @param {number} step @param {string[]} units */
function in_units(value, step, units) {
  let index = 0;
  for (; Math.abs(value) >= 999.5 && index + 1 < units.length; ++index) value /= step;
  return `${as_digits(value)}\u00a0${units[index]}`.trim();
}

/** @param {number} value */
const as_count = value => in_units(value, 1000, ['', 'k', 'M', 'G', 'T', 'P']);
/** @param {number} value */
const as_whole = value => Math.round(value).toLocaleString('en-US');
/** @param {number} ns */
const as_time = ns => (ns === 0 ? '0' : in_units(ns, 1000, ['ns', 'µs', 'ms', 's']));
/** @param {number} bytes */
const as_bytes = bytes => in_units(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
/** @param {number} bytes_per_ns */
const as_bandwidth = bytes_per_ns => in_units(bytes_per_ns * 1e6, 1000, ['kB/s', 'MB/s', 'GB/s', 'TB/s']);
/** @param {number} nj */
const as_energy = nj => (nj === 0 ? '0' : in_units(nj, 1000, ['nJ', 'µJ', 'mJ', 'J', 'kJ']));
/** @param {number} share */
const as_percent = share => `${(100 * share).toFixed(share > 0 && share < 0.095 ? 1 : 0)}%`;
/** @param {number} hertz */
const as_frequency = hertz => in_units(hertz, 1000, ['Hz', 'kHz', 'MHz', 'GHz']);
/** @param {number} factor */
const as_factor = factor => `${as_digits(factor)}×`;
/** @param {string} name */
const as_words = name => name.replace(/_/g, ' ');

/**
 * With as many digits as tell apart times that are `step` apart.
 * @param {number} ns @param {number} step
 */
function as_instant(ns, step) {
  const power = Math.max(0, Math.min(3, Math.floor(Math.log10(Math.max(ns, 1)) / 3)));
  const decimals = Math.max(0, Math.ceil(3 * power - Math.log10(Math.max(step, 1))));
  return ns === 0 ? '0' : `${Number((ns / 1000 ** power).toFixed(decimals))}\u00a0${['ns', 'µs', 'ms', 's'][power]}`;
}

/** @param {number} count @param {string} one */
const counted = (count, one, many = `${one}s`) => `${as_whole(count)} ${count === 1 ? one : many}`;

/** @param {string} text */
const shortened = (text, most = 28) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** @param {number[]} values */
const sum = values => values.reduce((total, value) => total + value, 0);
/** @param {number[]} values */
const largest = values => values.reduce((most, value) => Math.max(most, value), -Infinity);
/** @param {number[]} values */
const least = values => values.reduce((most, value) => Math.min(most, value), Infinity);
/** @param {number} part @param {number} whole */
const ratio = (part, whole) => (whole > 0 ? part / whole : 0);

/**
 * A copy, from the greatest down.
 * @template T @param {T[]} items @param {(item: T) => number} weight
 */
const ranked = (items, weight) => items.slice().sort((one, other) => weight(other) - weight(one));

/**
 * @template T, K
 * @param {T[]} items @param {(item: T) => K} key
 * @returns {Map<K, T[]>}
 */
function grouped(items, key) {
  const groups = new Map();
  for (const item of items) {
    const name = key(item);
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(item);
  }
  return groups;
}
