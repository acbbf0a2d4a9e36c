// The way that a token takes in a step: to the bar, along it, and out to its next place.
// All tokens reach the bar together, so the parts of a split are seen to leave one another there.

/** @import {Figure, Point} from './format.js' */

const AT_BAR = 0.38;
const LEAVES_BAR = 0.62;

/**
 * @param {Figure} figure
 * @param {number} from a place
 * @param {number} to a place
 * @returns {(progress: number) => Point}
 */
export function journey(figure, from, to) {
  const [start, end] = [figure.places[from], figure.places[to]];
  const inward = [start.centre, ...start.out];
  const outward = [...end.in, end.centre];
  const across = [inward[inward.length - 1], outward[0]];
  return (progress) => {
    if (progress < AT_BAR) return along(inward, progress / AT_BAR);
    if (progress < LEAVES_BAR) return along(across, (progress - AT_BAR) / (LEAVES_BAR - AT_BAR));
    return along(outward, (progress - LEAVES_BAR) / (1 - LEAVES_BAR));
  };
}

/**
 * @param {Point[]} points
 * @param {number} share of the time, from 0 to 1
 * @returns {Point}
 */
function along(points, share) {
  const lengths = points.slice(1).map(([x, y], i) => Math.hypot(x - points[i][0], y - points[i][1]));
  const eased = (share + share * share * (3 - 2 * share)) / 2;
  let rest = eased * lengths.reduce((a, b) => a + b, 0);
  for (const [i, length] of lengths.entries()) {
    if (rest < length) {
      const [[x0, y0], [x1, y1]] = [points[i], points[i + 1]];
      return [x0 + ((x1 - x0) * rest) / length, y0 + ((y1 - y0) * rest) / length];
    }
    rest -= length;
  }
  return points[points.length - 1];
}
