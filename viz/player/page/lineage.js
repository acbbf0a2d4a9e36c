// Follows a token through its moves, splits and unions.

import { countUpTo } from './trace.js';

/** @import {Trace} from './trace.js' */

export class Lineage {
  /** @param {Trace} trace */
  constructor(trace) {
    const { kind, parents } = trace.data.stays;
    this.trace = trace;
    /** @type {Map<number, number>} the part that the reader has chosen to follow at a split */
    this.turns = new Map();
    // Each entry of parents links one child to one parent. These chain the links of each parent.
    this.firstLink = new Int32Array(kind.length).fill(-1);
    this.nextLink = new Int32Array(parents.length);
    this.child = new Int32Array(parents.length);
    /** The last of each stay's descendants. */
    this.reach = Int32Array.from(kind, (_, stay) => stay);
    for (let stay = kind.length - 1; stay >= 0; stay--) {
      for (let link = trace.firstParent[stay]; link < trace.firstParent[stay + 1]; link++) {
        const parent = parents[link];
        this.child[link] = stay;
        this.nextLink[link] = this.firstLink[parent];
        this.firstLink[parent] = link;
        this.reach[parent] = Math.max(this.reach[parent], this.reach[stay]);
      }
    }
  }

  /** @param {number} stay */
  children(stay) {
    const children = [];
    for (let link = this.firstLink[stay]; link >= 0; link = this.nextLink[link]) children.push(this.child[link]);
    return children;
  }

  /**
   * The stays of one token, oldest first. Where it splits, or was united, it is the part that has
   * its name, or else the one in the same place, or else the one that is not renamed.
   * @param {number} stay
   */
  thread(stay) {
    const { trace } = this;
    let name = trace.name(stay);
    /** @type {(others: number[], from: number) => number | undefined} */
    const likest = (others, from) => {
      const likeness = (/** @type {number} */ other) =>
        4 * Number(trace.name(other) === name) + 2 * Number(trace.kind(other).place === trace.kind(from).place) + Number(trace.name(other) === trace.name(from));
      return others.sort((a, b) => likeness(b) - likeness(a) || this.reach[b] - this.reach[a])[0];
    };
    const thread = [];
    for (let s = /** @type {number | undefined} */ (stay); s !== undefined; s = likest(trace.parents(s), s)) thread.push(s);
    thread.reverse();
    for (let s = stay; this.firstLink[s] >= 0; thread.push(s)) {
      const turn = this.turns.get(s);
      if (turn !== undefined) name = trace.name(turn);
      s = turn ?? likest(this.children(s), s) ?? s;
    }
    return thread;
  }

  /**
   * The parent from which a token had a characteristic.
   * @param {number} stay
   * @param {string} name
   */
  source(stay, name) {
    const { trace } = this;
    const holders = trace.parents(stay).filter((parent) => trace.char(parent, name) !== undefined);
    return holders.find((parent) => trace.name(parent) === trace.name(stay) && trace.kind(parent).place === trace.kind(stay).place)
      ?? holders.find((parent) => trace.char(parent, name) === trace.char(stay, name)) ?? holders.at(0);
  }
}

/**
 * The stay that a token has at a frame, or the nearest if it has not come yet or is gone.
 * @param {Trace} trace
 * @param {number[]} thread
 * @param {number} frame
 */
export function stayAt(trace, thread, frame) {
  return thread[Math.max(0, countUpTo(thread, (trace.data.frames.stays[frame] ?? 0) - 1) - 1)];
}
