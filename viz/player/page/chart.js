// Draws a chart value: lines, steps or points here, and a grid in grid.js.

import { html, numeral, svg } from './dom.js';
import { drawGrid } from './grid.js';
import { extent, linearScale, logScale } from './scale.js';

/** @import {Chart, Datum, Series} from './format.js' */
/** @import {Scale} from './scale.js' */

const WIDTH = 340;
const HEIGHT = 180;
const INKS = 6;

/**
 * @typedef {object} Setting
 * @property {Chart} [later] a later state of the chart, for which the axes leave room
 * @property {number} [now] where on the x axis the reader is
 * @property {(x: number) => void} [pick] called with the x that is clicked
 */

/**
 * @param {Chart} chart
 * @param {Setting} setting
 */
export function drawChart(chart, setting = {}) {
  const readout = html('span', { class: 'readout' });
  const series = chart.series ?? [];
  const key = series.length > 1 && html('p', { class: 'key' }, series.map(({ name }, i) =>
    html('span', {}, svg('svg', { viewBox: '0 0 22 8', class: `s${i % INKS}` },
      svg('path', chart.chart === 'scatter' ? { class: 'dots', d: 'M11 4h0' } : { class: 'curve', d: 'M1 4H21' })), name)));
  return html('figure', { class: `chart ${chart.chart}` },
    html('figcaption', {}, html('b', {}, chart.title), readout),
    chart.chart === 'grid' ? drawGrid(chart, readout) : drawCurves(chart, setting, readout),
    key);
}

/**
 * @param {Chart} chart
 * @param {Setting} setting
 * @param {HTMLElement} readout
 */
function drawCurves(chart, { later, now, pick }, readout) {
  const series = chart.series ?? [];
  // Fixed axes show the curve growing. They are given up if the curve would fill too little of them.
  const coming = (chart.chart !== 'scatter' && later?.series) || [];
  const all = breadth(series) * 12 >= breadth(coming) ? [...series, ...coming] : series;
  let xs = all.flatMap((s) => s.x ?? []);
  /** @type {Datum[]} */
  let ys = all.flatMap((s) => (s.y ?? []).flatMap((y, i) => (y === false ? [] : [y - (s.error?.[i] || 0), y + (s.error?.[i] || 0)])));
  if (chart.diagonal) xs = ys = [...xs, ...ys];
  const [top, bottom] = [6, HEIGHT - (chart.xlabel ? 31 : 18)];
  const y = chart.log ? logScale(ys, bottom, top) : linearScale(ys, bottom, top, 0.06);
  const left = (chart.ylabel ? 22 : 8) + 6.6 * Math.max(2, ...y.ticks.map(({ label }) => label.length));
  const right = WIDTH - 14;
  const x = linearScale(xs, left, right, chart.chart === 'scatter' ? 0.06 : 0);

  const picture = svg('svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': chart.title },
    y.ticks.flatMap(({ value, label }) => [
      svg('path', { class: 'rule', d: `M${left} ${y.at(value)}H${right}` }),
      svg('text', { class: 'end', x: left - 5, y: y.at(value) }, label),
    ]),
    x.ticks.flatMap(({ value, label }) => [
      svg('path', { class: 'axis', d: `M${x.at(value)} ${bottom}v3` }),
      svg('text', { x: x.at(value), y: bottom + 11 }, label),
    ]),
    svg('path', { class: 'axis', d: `M${left} ${bottom}H${right}` }),
    svg('text', { x: (left + right) / 2, y: HEIGHT - 7 }, chart.xlabel),
    svg('text', { transform: `translate(7 ${(top + bottom) / 2}) rotate(-90)` }, chart.ylabel),
    chart.diagonal && !chart.log && svg('path', { class: 'diagonal', d: `M${x.at(y.low)} ${bottom}L${x.at(y.high)} ${top}` }),
    series.map((s, i) => svg('g', { class: `s${i % INKS}` }, marks(chart, s, x, y))),
    now !== undefined && [
      svg('rect', { class: 'future', x: x.at(now), y: 0, width: Math.max(0, right + 3 - x.at(now)), height: bottom - 1 }),
      svg('path', { class: 'now', d: `M${x.at(now)} ${top}V${bottom}` }),
    ]);

  const pointed = (/** @type {MouseEvent} */ event) => new DOMPoint(event.x, event.y).matrixTransform(picture.getScreenCTM()?.inverse());
  picture.onpointermove = (event) => (readout.textContent = nearest(series, x, y, pointed(event)));
  picture.onpointerleave = () => (readout.textContent = '');
  if (pick) picture.onclick = (event) => pick(x.low + ((pointed(event).x - left) / (right - left)) * (x.high - x.low));
  return picture;
}

/** @param {Series[]} series */
function breadth(series) {
  const [low, high] = extent(series.flatMap((s) => s.x ?? []));
  return high - low;
}

/**
 * @param {Chart} chart
 * @param {Series} series
 * @param {Scale} x
 * @param {Scale} y
 */
function marks(chart, { x: xs = [], y: ys = [], error = [] }, x, y) {
  let [curve, dots, bars, joined] = ['', '', '', false];
  const place = (/** @type {Scale} */ scale, /** @type {Datum | undefined} */ datum) =>
    typeof datum === 'number' ? Math.round(scale.at(datum) * 10) / 10 : NaN;
  ys.forEach((datum, i) => {
    const [across, up] = [place(x, xs[i]), place(y, datum)];
    const drawable = datum !== false && Number.isFinite(across + up);
    if (drawable) {
      const until = chart.chart === 'steps' ? place(x, xs[i + 1]) : NaN;
      const [low, high] = [place(y, datum - (error[i] || 0)), place(y, datum + (error[i] || 0))];
      curve += `${joined ? 'L' : 'M'}${across} ${up}${Number.isFinite(until) ? `H${until}` : ''}`;
      dots += `M${across} ${up}h0`;
      if (error[i] && Number.isFinite(low + high)) bars += `M${across} ${low}V${high}`;
    }
    joined = drawable;
  });
  return [
    bars && svg('path', { class: 'bars', d: bars }),
    chart.chart !== 'scatter' && svg('path', { class: 'curve', d: curve }),
    (chart.chart === 'scatter' || (chart.chart === 'line' && ys.length <= 30)) && svg('path', { class: 'dots', d: dots }),
  ];
}

/**
 * Words for the datum nearest to a point.
 * @param {Series[]} series
 * @param {Scale} x
 * @param {Scale} y
 * @param {DOMPoint} point
 */
function nearest(series, x, y, point) {
  let [best, words] = [Infinity, ''];
  for (const { x: xs = [], y: ys = [] } of series) {
    ys.forEach((up, i) => {
      const across = xs[i];
      if (up === false || typeof across !== 'number') return;
      const distance = Math.hypot(x.at(across) - point.x, y.at(up) - point.y);
      if (distance < best) [best, words] = [distance, `${numeral(up)} at ${numeral(across)}`];
    });
  }
  return words;
}
