// Makes a chart of a characteristic or of a place's count over the whole run.

import { countUpTo, range } from './trace.js';

/** @import {Chart, Datum} from './format.js' */
/** @import {View} from './view.js' */

/** @typedef {{place: number, char?: string} | {stay: number, char: string}} Subject */

/** @typedef {{title: string, frames: number[], values: Datum[]}} Timeline each value holds from its frame on */

const COLUMNS = 400;

/**
 * @param {View} view
 * @param {Subject} subject
 * @returns {Timeline}
 */
export function timeline(view, subject) {
  if ('stay' in subject) return tokenTimeline(view, subject.stay, subject.char);
  const { trace } = view;
  const { place, char } = subject;
  const { name, sink } = trace.net.places[place];
  if (char !== undefined) {
    const stays = trace.visits[place].filter((stay) => !trace.kind(stay).earlier && typeof trace.char(stay, char) === 'number');
    return { title: `${char} on arrival in ${name}`, frames: stays.map((stay) => trace.came(stay)), values: stays.map((stay) => Number(trace.char(stay, char))) };
  }
  const frames = range(0, trace.last + 1);
  if (sink) return { title: `Tokens that reached ${name}`, frames, values: frames.map((frame) => trace.swallowed(place, frame)) };
  const values = frames.map(() => 0);
  for (const stay of trace.visits[place]) {
    values[trace.came(stay)]++;
    if (trace.left(stay) <= trace.last) values[trace.left(stay)]--;
  }
  for (let i = 1; i < values.length; i++) values[i] += values[i - 1];
  return { title: `Tokens in ${name}`, frames, values };
}

/**
 * A characteristic of one token. There is a gap while the token is part of one with another name, and after it has left.
 * @param {View} view
 * @param {number} stay
 * @param {string} char
 * @returns {Timeline}
 */
function tokenTimeline({ trace, lineage }, stay, char) {
  const { token } = trace.data.stays;
  const thread = lineage.thread(stay);
  const own = new Set(thread.filter((s) => trace.name(s) === trace.name(stay)).map((s) => token[s]));
  const frames = thread.map((s) => trace.came(s));
  const values = thread.map((s) => {
    const value = trace.char(s, char);
    return own.has(token[s]) && typeof value === 'number' && value;
  });
  const gone = Math.max(trace.left(thread[thread.length - 1]), frames[frames.length - 1] + 1);
  return { title: `${char} of ${trace.name(stay)}`, frames: gone > trace.last ? frames : [...frames, gone], values: gone > trace.last ? values : [...values, false] };
}

/**
 * Charts a timeline from one frame to another.
 * @param {View} view
 * @param {Timeline} line
 * @param {number} first
 * @param {number} last
 * @returns {Chart}
 */
export function timelineChart({ clock }, { title, frames, values }, first, last) {
  const [from, to] = [Math.max(0, countUpTo(frames, first) - 1), countUpTo(frames, last)];
  const times = frames.slice(from, to).map((frame) => clock.times[Math.max(first, frame)]);
  const kept = outline(times, values.slice(from, to));
  // The gap at the start makes the axis span all the frames.
  const x = [clock.times[first], ...kept.map((i) => times[i]), clock.times[last]];
  return { chart: 'steps', title, xlabel: clock.timed ? 'time' : 'step', series: [{ x, y: [false, ...kept.map((i) => values[from + i])] }] };
}

/**
 * The points that a screen can tell apart: in each column the lowest, the highest and the last.
 * @param {number[]} times
 * @param {Datum[]} values
 */
function outline(times, values) {
  if (times.length <= 3 * COLUMNS) return range(0, times.length);
  const width = (times[times.length - 1] - times[0]) / COLUMNS;
  const kept = [0];
  for (let start = 0, end = 0; start < times.length; start = end) {
    let [low, high] = [start, start];
    for (; end < times.length && times[end] <= times[start] + width; end++) {
      if (values[end] === false) continue;
      if (values[low] === false || values[end] < values[low]) low = end;
      if (values[high] === false || values[end] > values[high]) high = end;
    }
    kept.push(Math.min(low, high), Math.max(low, high), end - 1);
  }
  return kept;
}
