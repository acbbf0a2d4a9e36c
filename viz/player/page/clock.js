// The times of a run's frames, as the page writes them and as a reader types them.

import { numeral } from './dom.js';
import { countUpTo } from './trace.js';

/** @import {Trace} from './trace.js' */

export class Clock {
  /** @param {Trace} trace */
  constructor(trace) {
    const { step, time } = trace.data.frames;
    this.trace = trace;
    this.times = time ?? step.map((s) => this.ticked(s));
    /** Whether a reader thinks in times and not in steps. */
    this.timed = time !== undefined || trace.net.start !== 0 || trace.net.tick !== 1;
    /** Whether some frames have the same time, so that only their steps tell them apart. */
    this.shared = this.times.some((t, i) => t === this.times[i - 1]);
  }

  /** @param {number} step */
  ticked(step) {
    const { start, tick } = this.trace.net;
    return Number((start + step * tick).toPrecision(15));
  }

  /**
   * Names a moment as its reader thinks of it.
   * @param {number} step
   * @param {number} time
   */
  moment(step, time) {
    return this.timed ? `time ${this.label(time)}` : `step ${step}`;
  }

  /**
   * The frame that shows the marking at a time.
   * @param {number} time
   */
  frameAt(time) {
    return Math.max(0, countUpTo(this.times, time) - 1);
  }

  /**
   * Writes a time with enough digits that it is nearer to itself than to any other frame's.
   * @param {number} time
   */
  label(time) {
    const { times } = this;
    const next = countUpTo(times, time);
    const before = times[countUpTo(times, time - Math.abs(time) * Number.EPSILON - Number.MIN_VALUE) - 1] ?? -Infinity;
    const room = Math.min(time - before, (times[next] ?? Infinity) - time) / 2;
    let digits = 6;
    while (digits < 17 && Math.abs(Number(numeral(time, digits)) - time) >= room) digits++;
    return numeral(time, digits);
  }

  /**
   * The frame that a typed time means. One that the page shows may have been rounded down.
   * @param {number} typed
   * @param {number} current the frame to stay at, if it has that time too
   */
  find(typed, current) {
    const { times } = this;
    const frame = this.frameAt(typed);
    const shown = [current, frame, frame + 1].find((f) => f < times.length && Number(this.label(times[f])) === typed);
    if (shown !== undefined) return shown === current ? current : this.frameAt(times[shown]);
    return frame + 1 < times.length && Number(numeral(times[frame + 1])) === typed ? this.frameAt(times[frame + 1]) : frame;
  }
}
