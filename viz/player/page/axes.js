// The lettering of a chart. It is measured, so that no label is cut off or overlaps another.

import { numerals, svg } from './dom.js';
import { range } from './trace.js';

/** @import {Span} from './scale.js' */

/** @typedef {{at: number, label: string}} Label */

/** A chart's width in its own units, which are never smaller than pixels. */
export const CHART_WIDTH = 300;
export const LETTERING = 10.5;

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement('canvas').getContext('2d'));

/** @param {string} text */
export function textWidth(text, size = LETTERING) {
  ruler.font = '100px system-ui, sans-serif';
  return (ruler.measureText(text).width * size) / 100;
}

/**
 * The room that a y axis needs on the left.
 * @param {string[]} labels
 * @param {string | undefined} title
 */
export function gutter(labels, title) {
  return (title ? 22 : 8) + labels.reduce((most, label) => Math.max(most, textWidth(label)), 12);
}

/**
 * Every so many labels, so that they stand clear of one another.
 * @param {Label[]} labels
 * @param {(label: string) => number} size along the axis
 */
function clear(labels, size) {
  const room = labels.reduce((most, { label }) => Math.max(most, size(label)), 0);
  const pitch = labels.slice(1).reduce((least, { at }, i) => Math.min(least, Math.abs(at - labels[i].at)), Infinity);
  return labels.filter((_, i) => i % Math.max(1, Math.ceil(room / pitch)) === 0);
}

/**
 * @param {Label[]} labels
 * @param {number} y
 * @param {number} width of the picture
 */
export function labelsAcross(labels, y, width) {
  return clear(labels, (label) => textWidth(label) + 9).map(({ at, label }) => {
    const half = textWidth(label) / 2 + 1;
    return svg('text', { x: Math.max(half, Math.min(width - half, at)), y }, label);
  });
}

/**
 * @param {Label[]} labels
 * @param {number} x
 */
export function labelsDown(labels, x) {
  return clear(labels, () => LETTERING + 2).map(({ at, label }) => svg('text', { class: 'end', x, y: at }, label));
}

/**
 * The title of an axis, squeezed if it must be.
 * @param {string | undefined} text
 * @param {string} transform
 * @param {number} room
 */
export function axisTitle(text, transform, room) {
  return text && svg('text', { transform, textLength: textWidth(text) > room && room, lengthAdjust: 'spacingAndGlyphs' }, text);
}

/**
 * A way to write some numbers briefly, that still tells them apart.
 * @param {number[]} xs
 * @param {number} within how far a numeral may be from its number
 */
export function brevity(xs, within = Infinity) {
  const write = numerals(xs, 3, within);
  return (/** @type {number} */ x) => write(x).replaceAll('-', '−');
}

/**
 * The key to a chart's colours.
 * @param {Span} span
 * @param {(share: number) => number[]} colour
 * @param {number} middle
 * @param {number} y
 */
export function colourBar({ low, high }, colour, middle, y) {
  const write = brevity([low, high]);
  return [
    svg('g', { class: 'tiles' }, range(0, 48).map((i) => svg('rect', { x: middle - 48 + 2 * i, y, width: 2, height: 8, fill: `rgb(${colour(i / 47)})` }))),
    svg('text', { class: 'end', x: middle - 53, y: y + 4 }, write(low)),
    svg('text', { class: 'start', x: middle + 53, y: y + 4 }, write(high)),
  ];
}

/** Viridis, which reads the same to colour-blind eyes and in grey. */
const RAMP = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];

/** @param {number} share from 0 to 1, and beyond them the last colour */
export function shade(share) {
  const at = Math.max(0, Math.min(1, share)) * (RAMP.length - 1);
  const i = Math.min(RAMP.length - 2, Math.floor(at));
  return RAMP[i].map((low, k) => Math.round(low + (RAMP[i + 1][k] - low) * (at - i)));
}

/**
 * A picture that is never drawn smaller than its own units, and scrolls if it is wider than its card.
 * @param {number} width
 * @param {number} height
 * @param {string} title
 */
export function canvasFor(width, height, title) {
  const picture = svg('svg', { class: 'picture', viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': title });
  picture.style.minWidth = `${width}px`;
  return picture;
}
