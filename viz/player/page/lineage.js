// Follows a token through its moves, splits and unions.

/** @import {Trace} from './trace.js' */

export class Lineage {
  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    const count = trace.data.stays.kind.length;
    // Of the parts of a split, follow the one whose descendants last longest.
    this.heir = new Int32Array(count).fill(-1);
    const reach = Int32Array.from({ length: count }, (_, stay) => stay);
    for (let stay = count - 1; stay >= 0; stay--) {
      for (let i = trace.firstParent[stay]; i < trace.firstParent[stay + 1]; i++) {
        const parent = trace.data.stays.parents[i];
        if (reach[stay] < reach[parent]) continue;
        reach[parent] = reach[stay];
        this.heir[parent] = stay;
      }
    }
  }

  /**
   * The stay that a token has at a frame, or the nearest if it has not come yet or is gone.
   * @param {number} stay
   * @param {number} frame
   */
  follow(stay, frame) {
    const { trace } = this;
    const begun = trace.data.frames.stays[frame];
    while (trace.left(stay) <= frame && this.heir[stay] >= 0) stay = this.heir[stay];
    while (stay >= begun && trace.kind(stay).parents > 0) stay = trace.data.stays.parents[trace.firstParent[stay]];
    return stay;
  }

  /**
   * The parent from which a token had a characteristic.
   * @param {number} stay
   * @param {string} name
   */
  source(stay, name) {
    const { trace } = this;
    const holders = trace.parents(stay).filter((parent) => trace.char(parent, name) !== undefined);
    return holders.find((parent) => trace.char(parent, name) === trace.char(stay, name)) ?? holders.at(0);
  }

  /**
   * The stays through which a characteristic passed, before this one and after, oldest first.
   * @param {number} stay
   * @param {string} name
   */
  line(stay, name) {
    const stays = [stay];
    for (let s = this.source(stay, name); s !== undefined; s = this.source(s, name)) stays.push(s);
    stays.reverse();
    for (let s = this.heir[stay]; s >= 0; s = this.heir[s]) stays.push(s);
    return stays;
  }
}
