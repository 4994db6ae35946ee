// Finds places for the states of any table, so that a student's own states need no coordinates.
'use strict';

/**
 * Twice the signed area of a triangle.
 * @param {Point} a @param {Point} b @param {Point} c
 */
const turn = (a, b, c) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);

/**
 * An edge through a state costs much, and one that grazes it a little.
 * @param {Point} point @param {Point} a @param {Point} b
 */
function cost_of_passing(point, a, b) {
  const length = (b.x - a.x) ** 2 + (b.y - a.y) ** 2;
  const along = (point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y);
  const distance = turn(a, b, point) ** 2 / length;
  return along <= 0 || along >= length || distance > 0.21 ? 0 : distance < 0.11 ? 12 : 3;
}

/**
 * Long edges and crossings cost too.
 * @param {Point[]} points @param {number[][]} edges
 */
function untidiness(points, edges) {
  let cost = 0;
  for (let index = 0; index < edges.length; index += 1) {
    const a = points[edges[index][0]];
    const b = points[edges[index][1]];
    cost += Math.sqrt((b.x - a.x) ** 2 + (b.y - a.y) ** 2);
    for (const point of points) cost += cost_of_passing(point, a, b);
    for (let other = 0; other < index; other += 1) {
      const c = points[edges[other][0]];
      const d = points[edges[other][1]];
      if (turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0) cost += 2;
    }
  }
  return cost;
}

/**
 * Simulated annealing on a grid, with a fixed seed and a fixed amount of work. Both coordinates are from 0 to 1.
 * @param {number} count @param {number[][]} edges @returns {Point[]}
 */
function place_states(count, edges) {
  const rows = Math.ceil(Math.sqrt(count));
  const columns = rows + 1;
  const slots = Array.from({length: rows * columns}, (_, slot) => ({x: slot % columns, y: Math.floor(slot / columns)}));
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const rounds = Math.min(3000, 2e6 / (1 + edges.length * (count + edges.length / 2)));
  let cost = untidiness(slots.slice(0, count), edges);
  for (let round = 0; round < rounds; round += 1) {
    const [one, other] = [Math.floor(random() * count), Math.floor(random() * slots.length)];
    const swap = () => ([slots[one], slots[other]] = [slots[other], slots[one]]);
    swap();
    const tried = untidiness(slots.slice(0, count), edges);
    if (tried <= cost - 4 * (1 - round / rounds) * Math.log(random())) cost = tried;
    else swap();
  }
  const points = slots.slice(0, count);
  /** @param {number} value @param {number[]} all */
  const spread = (value, all) => (largest(all) > least(all) ? (value - least(all)) / (largest(all) - least(all)) : 0.5);
  return points.map(({x, y}) => ({x: spread(x, points.map(at => at.x)), y: spread(y, points.map(at => at.y))}));
}
