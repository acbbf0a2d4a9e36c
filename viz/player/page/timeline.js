// Makes a chart of a characteristic or of a place's count over the whole run.

import { countUpTo, range } from './trace.js';

/** @import {Chart} from './format.js' */
/** @import {Trace} from './trace.js' */
/** @import {View} from './view.js' */

/** @typedef {{place: number, char?: string} | {stay: number, char: string}} Subject */

/** @typedef {{title: string, frames: number[], values: number[]}} Timeline each value holds from its frame on */

const COLUMNS = 400;

/**
 * @param {View} view
 * @param {Subject} subject
 * @returns {Timeline}
 */
export function timeline(view, subject) {
  const { trace } = view;
  const { char } = subject;
  const name = 'place' in subject ? trace.net.places[subject.place].name : trace.name(subject.stay);
  const stays = 'place' in subject ? trace.visits[subject.place] : view.lineage.line(subject.stay, subject.char);
  const sink = 'place' in subject && trace.net.places[subject.place].sink;
  let frames = range(0, trace.last + 1);
  let values = frames.map(() => 0);
  let title = sink ? `Tokens that reached ${name}` : `Tokens in ${name}`;
  if (char === undefined) {
    for (const stay of stays) {
      values[trace.came(stay)]++;
      if (!sink && trace.left(stay) <= trace.last) values[trace.left(stay)]--;
    }
    for (let i = 1; i < values.length; i++) values[i] += values[i - 1];
  } else {
    const numeric = stays.filter((stay) => typeof trace.char(stay, char) === 'number');
    frames = numeric.map((stay) => trace.came(stay));
    values = numeric.map((stay) => Number(trace.char(stay, char)));
    title = 'place' in subject ? `${char} on arrival in ${name}` : `${char} of ${name}`;
  }
  return { title, frames, values };
}

/**
 * Charts a timeline from one frame to another.
 * @param {Trace} trace
 * @param {Timeline} line
 * @param {number} first
 * @param {number} last
 * @returns {Chart}
 */
export function timelineChart(trace, { title, frames, values }, first, last) {
  const time = (/** @type {number} */ frame) => trace.time(trace.step(frame));
  const [from, to] = [Math.max(0, countUpTo(frames, first) - 1), countUpTo(frames, last)];
  const times = frames.slice(from, to).map((frame) => time(Math.max(first, frame)));
  const kept = outline(times, values.slice(from, to));
  // The gap at the start makes the axis span all the frames.
  const x = [time(first), ...kept.map((i) => times[i]), time(last)];
  return { chart: 'steps', title, xlabel: trace.timed ? 'time' : 'step', series: [{ x, y: [false, ...kept.map((i) => values[from + i])] }] };
}

/**
 * The points that a screen can tell apart: in each column the lowest, the highest and the last.
 * @param {number[]} times
 * @param {number[]} values
 */
function outline(times, values) {
  if (times.length <= 3 * COLUMNS) return range(0, times.length);
  const width = (times[times.length - 1] - times[0]) / COLUMNS;
  const kept = [0];
  for (let start = 0, end = 0; start < times.length; start = end) {
    let [low, high] = [start, start];
    for (; end < times.length && times[end] <= times[start] + width; end++) {
      if (values[end] < values[low]) low = end;
      if (values[end] > values[high]) high = end;
    }
    kept.push(Math.min(low, high), Math.max(low, high), end - 1);
  }
  return kept;
}
