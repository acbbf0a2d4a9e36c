// Draws a chart value. Package internal/chart says what its fields mean.

import { axisTitle, canvasFor, CHART_WIDTH, colourBar, gutter, labelsAcross, labelsDown } from './axes.js';
import { fill, html, numeral, svg } from './dom.js';
import { drawGrid } from './grid.js';
import { bandColour, heatAt, heatImage } from './heat.js';
import { scaleOf, spansFor } from './scale.js';

/** @import {Chart, Datum, Series} from './format.js' */
/** @import {Scale, Spans} from './scale.js' */

const INKS = 6;
const STYLES = ['thin', 'points', 'bold'];

/**
 * @typedef {object} Setting
 * @property {Spans} [shared] what all the redraws of the chart span
 * @property {number} [now] where on the x axis the reader is
 * @property {(x: number) => void} [pick] called with the x that is clicked
 */

/**
 * @param {Chart} chart
 * @param {Setting} setting
 */
export function drawChart(chart, setting = {}) {
  const readout = html('span', { class: 'readout' });
  const spans = spansFor(chart, setting.shared);
  const draw = () => {
    if (chart.chart === 'text') return drawLines(chart.lines ?? []);
    return chart.chart === 'grid' ? drawGrid(chart, spans.colour, readout) : drawCurves(chart, spans, setting, readout);
  };
  return html('figure', { class: `chart ${chart.chart}` },
    html('figcaption', {}, html('b', {}, chart.title), readout),
    html('div', { class: 'scroll' }, draw()),
    chartKey(chart),
    chart.note && html('p', { class: 'note' }, chart.note));
}

/** @param {string[][]} lines */
function drawLines(lines) {
  const columns = lines.reduce((most, line) => Math.max(most, line.length), 1);
  return html('table', { class: 'lines' }, html('tbody', {}, lines.map((line) =>
    html('tr', {}, line.map((item) => html('td', { colspan: line.length === 1 && columns }, item))))));
}

/**
 * Each series with the classes that draw it. The thin ones of one name share an ink, and the first of them stands in the key.
 * @param {Chart} chart
 */
function inked(chart) {
  /** @type {Map<string | undefined, number>} */
  const bundles = new Map();
  let inks = 0;
  return (chart.series ?? []).map((series) => {
    const known = series.style === 'thin' ? bundles.get(series.name) : undefined;
    const ink = known ?? inks++;
    if (series.style === 'thin') bundles.set(series.name, ink);
    const dotted = chart.chart === 'scatter' || series.style === 'points';
    return { series, dotted, first: known === undefined, look: `s${ink % INKS} ${STYLES.find((style) => style === series.style) ?? ''}` };
  });
}

/** @param {Chart} chart */
function chartKey(chart) {
  const all = inked(chart);
  const named = all.filter(({ series, first }) => first && series.name);
  return named.length > 0 && (all.length > 1 || chart.chart === 'heat') && html('p', { class: 'key' }, named.map(({ series, dotted, look }) =>
    html('span', {}, svg('svg', { viewBox: '0 0 22 8', class: look }, svg('path', dotted ? { class: 'dots', d: 'M11 4h0' } : { class: 'curve', d: 'M1 4H21' })), series.name)));
}

/**
 * @param {Chart} chart
 * @param {Spans} spans
 * @param {Setting} setting
 * @param {HTMLElement} readout
 */
function drawCurves(chart, spans, { now, pick }, readout) {
  const heat = chart.chart === 'heat';
  const [top, bottom] = [7, heat ? 170 : 135];
  const base = bottom + (chart.xlabel ? 32 : 19);
  const y = scaleOf(spans.y, bottom, top, { margin: heat || chart.yrange ? 0 : 0.06, log: chart.log, names: chart.ynames });
  const left = gutter(y.ticks.map(({ label }) => label), chart.ylabel);
  const right = Math.max(CHART_WIDTH - 10, left + 150);
  const x = scaleOf(spans.x, left, right, { margin: chart.chart === 'scatter' && !chart.xrange ? 0.06 : 0, log: chart.logx, names: chart.xnames });
  // What lies beyond the axes is cut off, but for the width of a dot.
  const frame = { x: left - 3, y: top - 3, width: right - left + 6, height: bottom - top + 6 };
  const labelled = (/** @type {Scale} */ scale) => scale.ticks.map(({ value, label }) => ({ at: scale.at(value), label }));
  const diagonal = Array.from({ length: 41 }, (_, i) => x.from(left + (i / 40) * (right - left)));

  const picture = fill(canvasFor(right + 10, base + (heat ? 14 : 0), chart.title),
    heat ? heatImage(chart, spans.colour, x, y, { x: left, y: top, width: right - left, height: bottom - top })
      : y.ticks.map(({ value }) => svg('path', { class: 'rule', d: `M${left} ${y.at(value)}H${right}` })),
    heat && colourBar(spans.colour, bandColour, CHART_WIDTH / 2, base + 3),
    svg('path', { class: 'axis', d: `M${left} ${bottom}H${right}${x.ticks.map(({ value }) => `M${x.at(value)} ${bottom}v3`).join('')}` }),
    labelsDown(labelled(y), left - 5),
    labelsAcross(labelled(x), bottom + 11, right + 10),
    axisTitle(chart.xlabel, `translate(${(left + right) / 2} ${bottom + 24})`, right - left + 16),
    axisTitle(chart.ylabel, `translate(7 ${base / 2}) rotate(-90)`, base - 14),
    svg('svg', { class: 'marks', ...frame, viewBox: Object.values(frame).join(' ') },
      chart.diagonal && svg('path', { class: 'diagonal', d: paths(chart, { x: diagonal, y: diagonal }, x, y).curve }),
      inked(chart).sort((a, b) => layer(a.series) - layer(b.series)).map(({ series, dotted, look }) => {
        const { curve, dots, bars } = paths(chart, series, x, y);
        return svg('g', { class: look },
          bars && svg('path', { class: 'bars', d: bars }),
          !dotted && svg('path', { class: 'curve', d: curve }),
          (dotted || (chart.chart === 'line' && !series.style && (series.y ?? []).length <= 30)) && svg('path', { class: 'dots', d: dots }));
      })),
    now !== undefined && [
      svg('rect', { class: 'future', x: x.at(now), y: 0, width: Math.max(0, right + 3 - x.at(now)), height: bottom - 1 }),
      svg('path', { class: 'now', d: `M${x.at(now)} ${top}V${bottom}` }),
    ]);

  const pointed = (/** @type {MouseEvent} */ event) => new DOMPoint(event.x, event.y).matrixTransform(picture.getScreenCTM()?.inverse());
  picture.onpointermove = (event) => (readout.textContent = (heat ? heatReading : nearest)(chart, x, y, pointed(event)));
  picture.onpointerleave = () => (readout.textContent = '');
  if (pick) picture.onclick = (event) => pick(x.from(pointed(event).x));
  return picture;
}

/**
 * Bundles lie underneath, and a bold series on top.
 * @param {Series} series
 */
function layer({ style }) {
  return Number(style === 'bold') - Number(style === 'thin');
}

/**
 * @param {Chart} chart
 * @param {Series} series
 * @param {Scale} x
 * @param {Scale} y
 */
function paths(chart, { x: xs = [], y: ys = [], error = [] }, x, y) {
  let [curve, dots, bars, joined] = ['', '', '', false];
  const place = (/** @type {Scale} */ scale, /** @type {Datum | undefined} */ datum) =>
    typeof datum === 'number' ? Math.round(scale.at(datum) * 10) / 10 : NaN;
  ys.forEach((datum, i) => {
    const [across, up] = [place(x, xs[i]), place(y, datum)];
    const drawable = datum !== false && Number.isFinite(across + up);
    if (drawable) {
      const until = chart.chart === 'steps' ? place(x, xs[i + 1]) : NaN;
      const [low, high] = [place(y, datum - (error[i] || 0)), place(y, datum + (error[i] || 0))];
      curve += `${joined ? 'L' : 'M'}${across} ${up}${Number.isFinite(until) ? `H${until}` : 'h0'}`;
      dots += `M${across} ${up}h0`;
      if (error[i] && Number.isFinite(low + high)) bars += `M${across} ${low}V${high}`;
    }
    joined = drawable;
  });
  return { curve, dots, bars };
}

/**
 * Words for the datum nearest to a point.
 * @param {Chart} chart
 * @param {Scale} x
 * @param {Scale} y
 * @param {DOMPoint} point
 */
function nearest(chart, x, y, point) {
  let [best, words] = [Infinity, ''];
  for (const { x: xs = [], y: ys = [] } of chart.series ?? []) {
    ys.forEach((up, i) => {
      const across = xs[i];
      if (up === false || typeof across !== 'number') return;
      const distance = Math.hypot(x.at(across) - point.x, y.at(up) - point.y);
      if (distance < best) [best, words] = [distance, `${chart.ynames?.[up] ?? numeral(up)} at ${chart.xnames?.[across] ?? numeral(across)}`];
    });
  }
  return words;
}

/** @type {typeof nearest} */
function heatReading(chart, x, y, point) {
  const [across, up] = [x.from(point.x), y.from(point.y)];
  const value = heatAt(chart, across, up);
  return Number.isNaN(value) ? '' : `about ${numeral(value, 4)} at ${numeral(across, 4)}, ${numeral(up, 4)}`;
}
