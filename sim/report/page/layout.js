// Lays out a directed graph in rows, with its edges running downwards (Sugiyama's method).
'use strict';

/** @typedef {{row: number, x: number, width: number, above: Place[], below: Place[]}} Place */

/**
 * Each node lies just above the highest of those that it leads to.
 * @param {string[]} keys @param {{from: string, to: string}[]} edges
 */
function rows_of(keys, edges) {
  /** @type {Map<string, number>} */
  const heights = new Map();
  /** @param {string} key @returns {number} */
  function height_of(key) {
    if (!heights.has(key)) {
      heights.set(key, -1);  // for an edge that closes a loop
      heights.set(key, 1 + largest([-1, ...edges.filter(edge => edge.from === key).map(edge => height_of(edge.to))]));
    }
    return Number(heights.get(key));
  }
  const top = largest(keys.map(height_of));
  return new Map(keys.map(key => [key, top - height_of(key)]));
}

/**
 * Moves a row's places as near to where they want to be as their widths allow.
 * @param {Place[]} row @param {(place: Place) => Place[]} neighbours
 */
function settle(row, neighbours) {
  const wish = new Map(row.map(place => {
    const near = neighbours(place);
    return [place, near.length > 0 ? sum(near.map(other => other.x)) / near.length : place.x];
  }));
  row.sort((one, other) => Number(wish.get(one)) - Number(wish.get(other)));
  // Places that would collide form a block, which lies where they want it on average.
  /** @type {{places: Place[], left: number, width: number}[]} */
  const blocks = [];
  for (const place of row) {
    let block = {places: [place], left: Number(wish.get(place)) - place.width / 2, width: place.width};
    for (let last; (last = blocks[blocks.length - 1]) && last.left + last.width > block.left; blocks.pop()) {
      const places = last.places.concat(block.places);
      const left = (last.left * last.places.length + (block.left - last.width) * block.places.length) / places.length;
      block = {places, left, width: last.width + block.width};
    }
    blocks.push(block);
  }
  for (const block of blocks) {
    let left = block.left;
    for (const place of block.places) {
      place.x = left + place.width / 2;
      left += place.width;
    }
  }
}

/**
 * An edge that passes to the right of everything can run straight.
 * @param {Place[]} waypoints @param {Place[][]} rows
 */
function straighten(waypoints, rows) {
  if (!waypoints.every(place => rows.some(row => row[row.length - 1] === place))) return;
  const x = largest(waypoints.map(place => place.x));
  waypoints.forEach(place => (place.x = x));
}

/**
 * An edge's route has a place in each row from its start to its end.
 * @param {string[]} keys @param {{from: string, to: string}[]} edges @param {number} width of a node, with its margins
 */
function lay_out(keys, edges, width) {
  /** @type {Place[]} */
  const all = [];
  /** @param {number} row @param {number} room @returns {Place} */
  const add = (row, room) => all[all.push({row, x: all.length, width: room, above: [], below: []}) - 1];
  const nodes = new Map(Array.from(rows_of(keys, edges), ([key, row]) => [key, add(row, width)]));
  const routes = edges.map(edge => {
    const [first, last] = [edge.from, edge.to].map(key => /** @type {Place} */ (nodes.get(key)));
    const between =
      Array.from({length: Math.max(0, last.row - first.row - 1)}, (_, step) => add(first.row + 1 + step, 24));
    const route = [first, ...between, last];
    route.slice(1).forEach((place, index) => {
      place.above.push(route[index]);
      route[index].below.push(place);
    });
    return route;
  });
  const rows = ranked(Array.from(grouped(all, place => place.row).values()), row => -row[0].row);
  for (let pass = 0; pass < 12; ++pass) {
    rows.forEach(row => settle(row, place => place.above));
    rows.slice().reverse().forEach(row => settle(row, place => place.below));
  }
  for (let pass = 0; pass < 12; ++pass) rows.forEach(row => settle(row, place => place.above.concat(place.below)));
  routes.forEach(route => straighten(route.slice(1, -1), rows));
  const left = least(all.map(place => place.x - place.width / 2));
  all.forEach(place => (place.x -= left));
  return {nodes, routes, rows: rows.length, width: largest(all.map(place => place.x + place.width / 2))};
}
