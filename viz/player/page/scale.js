// Axes: what they span, the way from numbers to positions, and round numbers for ticks.

/** @import {Chart, Datum} from './format.js' */

/** @typedef {{low: number, high: number, whole: boolean}} Span it is empty if low > high */
/** @typedef {Record<'x' | 'y' | 'colour', Span>} Spans */
/** @typedef {{value: number, label: string}} Tick */
/** @typedef {{at: (x: number) => number, from: (position: number) => number, ticks: Tick[], low: number, high: number}} Scale */

/** A redraw keeps the axis or the colours of the others if it fills this much of them. */
const LEAST_SHARE = { x: 1 / 12, y: 1 / 12, colour: 1 / 2 };

/**
 * What some charts span together.
 * @param {Chart[]} charts
 * @returns {Spans}
 */
export function spansOf(charts) {
  const [x, y, colour] = [0, 1, 2].map(() => ({ low: Infinity, high: -Infinity, whole: true }));
  /** @type {(span: Span, datum: Datum, log?: boolean) => void} */
  const add = (span, datum, log) => {
    if (datum === false || (log && datum <= 0)) return;
    span.low = Math.min(span.low, datum);
    span.high = Math.max(span.high, datum);
    span.whole &&= Number.isInteger(datum);
  };
  for (const chart of charts) {
    const [across, up] = chart.diagonal ? [[x, y], [x, y]] : [[x], [y]];
    // A heat map's axes are those of its cells, whatever is drawn over it.
    for (const series of chart.chart === 'heat' ? [chart] : (chart.series ?? [])) {
      const errors = ('error' in series && series.error) || [];
      for (const span of across) series.x?.forEach((datum) => add(span, datum, chart.logx));
      for (const span of up) {
        series.y?.forEach((datum, i) => [-1, 0, 1].forEach((side) => add(span, datum !== false && datum + side * (errors[i] || 0), chart.log)));
      }
    }
    for (const row of chart.cells ?? []) for (const datum of row) add(colour, datum);
  }
  return { x, y, colour };
}

/**
 * The spans to draw a chart in: those that it gives, or those of all its redraws, or its own.
 * @param {Chart} chart
 * @param {Spans} [shared]
 * @returns {Spans}
 */
export function spansFor(chart, shared) {
  const own = spansOf([chart]);
  /** @type {(axis: keyof Spans, ends?: [number, number], log?: boolean) => Span} */
  const choose = (axis, ends, log) => {
    if (ends) return { low: ends[0], high: ends[1], whole: false };
    const breadth = (/** @type {Span} */ { low, high }) => (log ? Math.log(high / low) : high - low);
    const common = shared?.[axis] ?? own[axis];
    return widened(chart.steady || !(breadth(own[axis]) > 0) || breadth(own[axis]) >= LEAST_SHARE[axis] * breadth(common) ? common : own[axis]);
  };
  return { x: choose('x', chart.xrange, chart.logx), y: choose('y', chart.yrange, chart.log), colour: choose('colour', chart.range) };
}

/**
 * Pulls the ends apart if they are equal.
 * @param {Span} span
 * @returns {Span}
 */
function widened({ low, high, whole }) {
  if (low > high) return { low: 0, high: 1, whole };
  if (high - low > 1e-12 * Math.abs(high)) return { low, high, whole };
  const slack = whole ? Math.max(1, Math.abs(low) / 10) : Math.abs(low) / 10;
  return { low: low - slack, high: high + slack, whole };
}

/**
 * @param {Span} span
 * @param {number} start the position of the low end
 * @param {number} end
 * @param {{margin: number, log?: boolean, names?: string[]}} manner the margin is a share of the span
 * @returns {Scale}
 */
export function scaleOf(span, start, end, { margin, log, names }) {
  // Within a decade a logarithmic scale hardly differs, and has no ticks.
  const decades = log && !names && span.low > 0 && span.high > 10 * span.low;
  const [warp, unwarp] = decades ? [Math.log10, (/** @type {number} */ x) => 10 ** x] : [Number, Number];
  const room = margin * (warp(span.high) - warp(span.low));
  const [low, high] = names ? [-0.5, names.length - 0.5] : [warp(span.low) - room, warp(span.high) + room];
  return {
    low: unwarp(low),
    high: unwarp(high),
    at: (x) => start + ((warp(x) - low) / (high - low)) * (end - start),
    from: (position) => unwarp(low + ((position - start) / (end - start)) * (high - low)),
    ticks: names?.map((label, value) => ({ value, label })) ?? (decades ? powers(low, high) : multiples(low, high, span.whole)).map(tickAt),
  };
}

/**
 * @param {number} low
 * @param {number} high
 * @param {boolean} whole
 */
function multiples(low, high, whole) {
  const rough = (high - low) / 5.5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const round = power * ([1, 2, 5].find((k) => k * power >= rough) ?? 10);
  const stride = whole ? Math.max(1, round) : round;
  const first = Math.ceil(low / stride - 1e-9);
  const count = Math.floor(high / stride + 1e-9) - first + 1;
  return Array.from({ length: count > 0 && count < 20 ? count : 0 }, (_, i) => Number(((first + i) * stride).toPrecision(14)));
}

/**
 * @param {number} low a logarithm
 * @param {number} high
 */
function powers(low, high) {
  const exponents = multiples(Math.floor(low), Math.ceil(high), true);
  const values = exponents.flatMap((exponent) => (high - low < 2 ? [1, 2, 5] : [1]).map((digit) => Number(`${digit}e${exponent}`)));
  return values.filter((value) => low - 1e-9 <= Math.log10(value) && Math.log10(value) <= high + 1e-9);
}

/** @param {number} value */
function tickAt(value) {
  const [plain, exponential] = [String(value), value.toExponential().replace('+', '')];
  const short = (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e6) || plain.length <= exponential.length;
  return { value, label: (short ? plain : exponential).replaceAll('-', '−') };
}
