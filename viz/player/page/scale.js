// Axes: from numbers to positions, with round numbers for ticks.

/** @import {Datum} from './format.js' */

/** @typedef {{at: (x: number) => number, ticks: {value: number, label: string}[], low: number, high: number}} Scale */

/**
 * The least and the greatest of some numbers, pulled apart if they are equal.
 * @param {Datum[]} data
 * @returns {[number, number]}
 */
export function extent(data) {
  let [low, high] = [Infinity, -Infinity];
  for (const x of data) {
    if (x === false) continue;
    low = Math.min(low, x);
    high = Math.max(high, x);
  }
  if (low > high) return [0, 1];
  if (high - low > 1e-9 * Math.abs(high)) return [low, high];
  const slack = Number.isInteger(low) ? Math.max(1, Math.abs(low) / 10) : Math.abs(low) / 10;
  return [low - slack, high + slack];
}

/**
 * @param {Datum[]} data
 * @param {number} from the position of the low end
 * @param {number} to
 * @param {number} margin beyond the data, as a share of their range
 * @returns {Scale}
 */
export function linearScale(data, from, to, margin) {
  const [least, most] = extent(data);
  const [low, high] = [least - margin * (most - least), most + margin * (most - least)];
  const rough = (high - low) / 5.5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const round = power * ([1, 2, 5].find((k) => k * power >= rough) ?? 10);
  const stride = data.every((x) => x === false || Number.isInteger(x)) ? Math.max(1, round) : round;
  const first = Math.ceil(low / stride - 1e-9);
  const count = Math.floor(high / stride + 1e-9) - first + 1;
  const values = Array.from({ length: count > 0 && count < 20 ? count : 0 }, (_, i) => Number(((first + i) * stride).toPrecision(13)));
  return { low, high, at: (x) => from + ((x - low) / (high - low)) * (to - from), ticks: values.map(tickAt) };
}

/**
 * @param {Datum[]} data
 * @param {number} from
 * @param {number} to
 * @returns {Scale}
 */
export function logScale(data, from, to) {
  const [least, most] = extent(data.map((x) => x !== false && x > 0 && Math.log10(x)));
  const powers = linearScale([Math.floor(least), Math.ceil(most)], from, to, 0);
  return {
    low: 10 ** powers.low,
    high: 10 ** powers.high,
    at: (x) => powers.at(Math.log10(x)),
    ticks: powers.ticks.map(({ value }) => tickAt(Number(`1e${value}`))),
  };
}

/** @param {number} value */
function tickAt(value) {
  const plain = value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e6);
  return { value, label: (plain ? String(value) : value.toExponential().replace('+', '')).replaceAll('-', '−') };
}
