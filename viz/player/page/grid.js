// Draws a grid of values, such as a value function, with a label such as a policy's arrow on each cell.

import { numeral, svg } from './dom.js';
import { extent } from './scale.js';
import { range } from './trace.js';

/** @import {Chart, Datum} from './format.js' */

/** Viridis, which reads the same to colour-blind eyes and in grey. */
const RAMP = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];

const GRID_WIDTH = 340;

/** @param {number} share from 0 to 1 */
function shade(share) {
  const at = share * (RAMP.length - 1);
  const i = Math.min(RAMP.length - 2, Math.floor(at));
  return `rgb(${RAMP[i].map((low, k) => Math.round(low + (RAMP[i + 1][k] - low) * (at - i)))})`;
}

/** @param {number} x */
function threeDigits(x) {
  return numeral(Math.abs(x) >= 100 ? Math.round(x) : Number(x.toPrecision(3))).replace('-', '−');
}

/**
 * @param {Chart} chart
 * @param {HTMLElement} readout
 */
export function drawGrid(chart, readout) {
  const cells = chart.cells ?? [];
  const [rows, columns] = [Math.max(1, cells.length), Math.max(1, ...cells.map((row) => row.length))];
  const left = chart.ylabel ? 44 : 30;
  const w = Math.min(64, (GRID_WIDTH - left - 6) / columns);
  const h = Math.min(Math.max(w, 60 / rows), 280 / rows);
  const bottom = 2 + rows * h;
  const legend = bottom + (chart.xlabel ? 36 : 24);
  const [low, high] = extent(cells.flat());
  const longest = Math.max(1, ...(chart.labels ?? []).map((row) => Math.max(0, ...row.map((label) => [...label].length))));
  const roomy = w >= 34 && h >= 30;
  const size = Math.min(16, h * (roomy ? 0.4 : 0.75), (1.15 * w) / (longest + 0.4));

  const tiles = cells.flatMap((row, r) => row.map((value, c) => {
    const share = value === false ? 0 : (value - low) / (high - low);
    const label = chart.labels?.[r]?.[c];
    const [x, y] = [left + (c + 0.5) * w, 2 + (r + 0.5) * h];
    const both = roomy && value !== false && Boolean(label);
    const pointerenter = () => (readout.textContent = [label, value !== false && numeral(value)].filter(Boolean).join('  '));
    return svg('g', { class: value === false ? 'void' : share > 0.55 ? 'bright' : 'dim', pointerenter },
      svg('rect', { x: x - w / 2, y: y - h / 2, width: w, height: h, fill: value !== false && shade(share) }),
      size >= 4 && label && svg('text', { x, y: both ? y - h * 0.16 : y, 'font-size': size }, label),
      roomy && value !== false && svg('text', { x, y: both ? y + h * 0.24 : y, 'font-size': 9 }, threeDigits(value)));
  }));

  /** @type {(count: number, size: number, room: number) => number[]} */
  const spaced = (count, size, room) => range(0, count).filter((i) => i % Math.ceil(room / size) === 0);
  const centre = (/** @type {Datum[] | undefined} */ axis, /** @type {number} */ i) => threeDigits(Number(axis?.[i] ?? i));
  const middle = left + (columns * w) / 2;
  return svg('svg', { viewBox: `0 0 ${GRID_WIDTH} ${legend + 12}`, role: 'img', 'aria-label': chart.title, pointerleave: () => (readout.textContent = '') },
    svg('g', { class: w >= 10 ? 'tiles apart' : 'tiles' }, tiles),
    spaced(columns, w, columns > 12 ? 34 : 20).map((c) => svg('text', { x: left + (c + 0.5) * w, y: bottom + 9 }, centre(chart.x, c))),
    spaced(rows, h, 18).map((r) => svg('text', { class: 'end', x: left - 4, y: 2 + (r + 0.5) * h }, centre(chart.y, r))),
    svg('text', { x: middle, y: bottom + 22 }, chart.xlabel),
    svg('text', { transform: `translate(7 ${bottom / 2}) rotate(-90)` }, chart.ylabel),
    svg('g', { class: 'tiles' }, range(0, 40).map((i) => svg('rect', { x: middle - 60 + 3 * i, y: legend, width: 3, height: 8, fill: shade(i / 39) }))),
    svg('text', { class: 'end', x: middle - 65, y: legend + 4 }, threeDigits(low)),
    svg('text', { class: 'start', x: middle + 65, y: legend + 4 }, threeDigits(high)));
}
