// Draws a function of two numbers in bands of colour, whose edges are its contours.

import { shade } from './axes.js';
import { svg } from './dom.js';
import { range } from './trace.js';

/** @import {Chart, Datum} from './format.js' */
/** @import {Scale, Span} from './scale.js' */

const BANDS = 16;
const PIXELS_A_UNIT = 2;

/**
 * The colour of a share of the span. It is pale, so that curves show on it.
 * @param {number} share
 */
export function bandColour(share) {
  return shade((bandOf(share) + 0.5) / BANDS).map((channel) => Math.round(0.62 * channel + 0.38 * 255));
}

/** @param {number} share */
function bandOf(share) {
  return Math.max(0, Math.min(BANDS - 1, Math.floor(share * BANDS)));
}

/**
 * Where a coordinate lies among the centres of cells, as an index with a fraction, or NaN.
 * @param {Datum[]} centres
 * @param {number} at
 */
function among(centres, at) {
  for (let i = 0; i + 1 < centres.length; i++) {
    const share = (at - Number(centres[i])) / (Number(centres[i + 1]) - Number(centres[i]));
    if (share >= 0 && share <= 1) return i + share;
  }
  return centres.length === 1 ? 0 : NaN;
}

/**
 * The value between cells, or NaN beside one that has none.
 * @param {Datum[][]} cells
 * @param {number} row
 * @param {number} column
 */
function between(cells, row, column) {
  /** @type {(datum: Datum | undefined) => number} */
  const value = (datum) => (typeof datum === 'number' ? datum : NaN);
  /** @type {(line: Datum[] | undefined) => number} */
  const along = (line) => value(line?.[Math.floor(column)]) * (1 - (column % 1)) + value(line?.[Math.ceil(column)]) * (column % 1);
  return along(cells[Math.floor(row)]) * (1 - (row % 1)) + along(cells[Math.ceil(row)]) * (row % 1);
}

/**
 * @param {Chart} chart
 * @param {number} x
 * @param {number} y
 */
export function heatAt(chart, x, y) {
  return between(chart.cells ?? [], among(chart.y ?? [], y), among(chart.x ?? [], x));
}

/**
 * @param {Chart} chart
 * @param {Span} colours
 * @param {Scale} x
 * @param {Scale} y
 * @param {{x: number, y: number, width: number, height: number}} area
 */
export function heatImage(chart, { low, high }, x, y, area) {
  const [width, height] = [area.width, area.height].map((size) => Math.max(1, Math.round(size * PIXELS_A_UNIT)));
  const columns = range(0, width).map((i) => among(chart.x ?? [], x.from(area.x + ((i + 0.5) / width) * area.width)));
  const palette = range(0, BANDS).map((band) => bandColour((band + 0.5) / BANDS));
  const pixels = new ImageData(width, height);
  const above = new Float32Array(width).fill(NaN);
  for (let j = 0; j < height; j++) {
    const row = among(chart.y ?? [], y.from(area.y + ((j + 0.5) / height) * area.height));
    for (let i = 0; i < width; i++) {
      const band = bandOf((between(chart.cells ?? [], row, columns[i]) - low) / (high - low));
      const contour = Math.abs(band - above[i]) > 0 || Math.abs(band - above[i - 1]) > 0;
      const at = 4 * (j * width + i);
      above[i] = band;
      if (Number.isNaN(band)) continue;
      for (let k = 0; k < 3; k++) pixels.data[at + k] = palette[band][k] * (contour ? 0.78 : 1);
      pixels.data[at + 3] = 255;
    }
  }
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  canvas.getContext('2d', { willReadFrequently: true })?.putImageData(pixels, 0, 0);
  return svg('image', { ...area, href: canvas.toDataURL(), preserveAspectRatio: 'none' });
}
