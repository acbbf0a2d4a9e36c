// Draws a grid of values, such as a value function, with a label such as a policy's arrow on each cell.

import { axisTitle, brevity, canvasFor, CHART_WIDTH, colourBar, gutter, labelsAcross, labelsDown, shade, textWidth } from './axes.js';
import { fill, numeral, svg } from './dom.js';
import { range } from './trace.js';

/** @import {Chart, Datum} from './format.js' */
/** @import {Span} from './scale.js' */

/** Cells grow until their labels fit at this size, even if the grid must then scroll. */
const SMALLEST_LABEL = 10;

/** Labels that would make the grid wider than this are left to the readout. */
const WIDEST_GRID = 1200;

/**
 * @param {Datum[] | undefined} centres
 * @param {string[] | undefined} names
 * @param {number} count
 */
function cellNames(centres, names, count) {
  const xs = range(0, count).map((i) => Number(centres?.[i] ?? i));
  // Whole numbers would tell 100.5 from 101.5, but put both half a cell off.
  const pitch = Math.min(1, ...xs.slice(1).map((x, i) => Math.abs(x - xs[i]) || Infinity));
  const write = brevity(xs, pitch / 20);
  return xs.map((x) => names?.[x] ?? write(x));
}

/**
 * @param {Chart} chart
 * @param {Span} colours
 * @param {HTMLElement} readout
 */
export function drawGrid(chart, colours, readout) {
  const cells = chart.cells ?? [];
  const [rows, columns] = [Math.max(1, cells.length), Math.max(1, ...cells.map((row) => row.length))];
  const [across, down] = [cellNames(chart.x, chart.xnames, columns), cellNames(chart.y, chart.ynames, rows)];
  const left = gutter(down, chart.ylabel);

  // The chances of a random policy take a line each.
  const linesOf = (/** @type {string} */ label) => (label ? label.split(/(?<=%) /) : []);
  const labels = [...new Set(chart.labels?.flat())].map(linesOf);
  const widest = labels.flat().reduce((most, line) => Math.max(most, textWidth(line, 1)), 0.1);
  const lettered = left + columns * (widest * SMALLEST_LABEL + 0.5) <= WIDEST_GRID;
  const tallest = lettered ? labels.reduce((most, lines) => Math.max(most, lines.length), 0) : 0;
  const w = Math.max(Math.min(64, (CHART_WIDTH - left - 2) / columns), tallest && widest * SMALLEST_LABEL + 0.5);
  const h = Math.max(Math.min(Math.max(w, 60 / rows), 280 / rows), tallest * (SMALLEST_LABEL + 2));
  const width = Math.max(CHART_WIDTH, left + columns * w + 2);
  const bottom = 2 + rows * h;
  const legend = bottom + (chart.xlabel ? 34 : 22);

  const numbers = cells.flat().filter((value) => value !== false);
  const [least, most] = [Math.min(...numbers), Math.max(...numbers)];
  const write = brevity(numbers.length > 0 ? [least, least + (most - least) / 20, most - (most - least) / 20, most] : []);
  const numbered = h >= (tallest + 1) * (SMALLEST_LABEL + 3) && numbers.every((x) => textWidth(write(x), SMALLEST_LABEL) <= w - 2);
  const size = Math.max(SMALLEST_LABEL, Math.min(16, (0.8 * h) / (tallest + Number(numbered)), (0.8 * w) / widest));

  const tiles = cells.flatMap((row, r) => row.map((value, c) => {
    const share = value === false ? 0 : (value - colours.low) / (colours.high - colours.low);
    const label = chart.labels?.[r]?.[c] ?? '';
    const lines = [
      ...(lettered ? linesOf(label) : []).map((text) => ({ text, size })),
      ...(numbered && value !== false ? [{ text: write(value), size: SMALLEST_LABEL }] : []),
    ];
    const [x, y] = [left + (c + 0.5) * w, 2 + (r + 0.5) * h];
    const pointerenter = () => (readout.textContent = `${[label, value !== false && numeral(value)].filter(Boolean).join(', ') || 'nothing'} at ${across[c]}, ${down[r]}`);
    return svg('g', { class: value === false ? 'void' : share > 0.5 ? 'bright' : 'dim', pointerenter },
      svg('rect', { x: x - w / 2, y: y - h / 2, width: w, height: h, fill: value !== false && `rgb(${shade(share)})` }),
      lines.map((line, i) => svg('text', { x, y: y + (i - (lines.length - 1) / 2) * (size + 1), 'font-size': line.size }, line.text)));
  }));

  const picture = canvasFor(width, legend + 12, chart.title);
  picture.onpointerleave = (event) => event.pointerType === 'mouse' && (readout.textContent = '');
  const middle = Math.min(left + (columns * w) / 2, CHART_WIDTH / 2 + left / 2);
  return fill(picture,
    svg('g', { class: w >= 10 ? 'tiles apart' : 'tiles' }, tiles),
    labelsAcross(across.map((label, c) => ({ label, at: left + (c + 0.5) * w })), bottom + 9, width),
    labelsDown(down.map((label, r) => ({ label, at: 2 + (r + 0.5) * h })), left - 4),
    axisTitle(chart.xlabel, `translate(${middle} ${bottom + 22})`, 2 * Math.min(middle, CHART_WIDTH - middle)),
    axisTitle(chart.ylabel, `translate(7 ${legend / 2}) rotate(-90)`, legend),
    colourBar(colours, shade, CHART_WIDTH / 2, legend));
}
