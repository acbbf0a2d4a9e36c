// The charts beside the figure: those that the net makes, each as it stood at the step at hand,
// and those that the reader has asked for.

import { bookmarkOf, findBookmark } from './bookmark.js';
import { drawChart } from './chart.js';
import { fill, html, numeral } from './dom.js';
import { spansOf } from './scale.js';
import { timeline, timelineChart } from './timeline.js';
import { countUpTo } from './trace.js';

/** @import {Bookmark} from './bookmark.js' */
/** @import {Chart} from './format.js' */
/** @import {Spans} from './scale.js' */
/** @import {Subject, Timeline} from './timeline.js' */
/** @import {View} from './view.js' */

/** @typedef {{frames: number[], charts: number[], node: HTMLElement, shown?: number, spans?: Spans}} Panel */

/** @typedef {{line: Timeline, whole: Chart, near: boolean}} Pin near shows only the steps around the reader */

const MAX_PANELS = 24;
const NEAR = 100;

export class Gallery {
  /**
   * @param {HTMLElement} node
   * @param {View} view
   * @param {Map<string, Bookmark>} wanted the charts that the reader has asked for, oldest first, which this keeps up to date
   */
  constructor(node, view, wanted) {
    this.node = node;
    this.view = view;
    this.wanted = wanted;
    /** @type {Map<string, Pin>} those of them that this run has */
    this.pinned = new Map();
    /** @type {Map<string, Panel>} by title */
    this.panels = new Map();
    const { plots, charts } = view.trace.data;
    const toured = new Set(view.trace.net.tour.flatMap((stop) => stop.charts));
    plots.chart.forEach((chart, i) => {
      const { title } = charts[chart];
      if (!this.panels.has(title) && (this.panels.size < MAX_PANELS || toured.has(title))) {
        this.panels.set(title, { frames: [], charts: [], node: html('section', { class: 'card' }) });
      }
      this.panels.get(title)?.frames.push(plots.frame[i]);
      this.panels.get(title)?.charts.push(chart);
    });
    this.pins = html('div', { class: 'pins' });
    // Groups of charts that appear in the same step are interleaved, so that a long group hides no other.
    const lists = [...Map.groupBy(this.panels.values(), (panel) => panel.frames[0]).values()];
    const turns = lists.flatMap((list) => list.map((panel, turn) => ({ panel, turn })));
    const interleaved = turns.sort((a, b) => a.turn - b.turn).map(({ panel }) => panel);
    // A tour tells the order in which its author wants them read.
    const told = [...toured].flatMap((title) => this.panels.get(title) ?? []);
    this.order = [...new Set([...told, ...interleaved])].map(({ node }) => node);
    this.bringForward([]);
    for (const [key, mark] of wanted) {
      const [found, { char }] = [findBookmark(view.trace, mark), mark];
      if (found) this.chart(key, found.kind === 'token' ? { stay: found.index, char: char ?? '' } : { place: found.index, char });
    }
  }

  get empty() {
    return this.pinned.size + this.panels.size === 0;
  }

  /** @param {string[]} titles */
  bringForward(titles) {
    const first = titles.flatMap((title) => this.panels.get(title)?.node ?? []);
    for (const node of this.order) node.classList.toggle('shown', first.includes(node));
    fill(this.node, first, this.pins, this.order.filter((node) => !first.includes(node)));
  }

  /** @param {Subject} subject */
  pin(subject) {
    const about = bookmarkOf(this.view.trace, 'stay' in subject ? { kind: 'token', index: subject.stay } : { kind: 'place', index: subject.place });
    const mark = { ...about, char: subject.char };
    const key = JSON.stringify(mark);
    this.unpin(key);
    this.wanted.set(key, mark);
    this.chart(key, subject);
  }

  /** @param {string} key */
  unpin(key) {
    this.wanted.delete(key);
    this.pinned.delete(key);
  }

  /**
   * @param {string} key
   * @param {Subject} subject
   */
  chart(key, subject) {
    const line = timeline(this.view, subject);
    this.pinned.set(key, { line, whole: timelineChart(this.view, line, 0, this.view.trace.last), near: false });
  }

  show() {
    const { trace, frame } = this.view;
    const { charts } = trace.data;
    for (const panel of this.panels.values()) {
      const latest = panel.charts[countUpTo(panel.frames, frame) - 1] ?? -1;
      if (latest === panel.shown) continue;
      panel.shown = latest;
      panel.spans ??= spansOf([...new Set(panel.charts)].map((i) => charts[i]));
      const scrolled = panel.node.querySelector('.scroll')?.scrollLeft;
      // A chart yet to come keeps its room, so that nothing jumps when it does.
      panel.node.classList.toggle('awaited', latest < 0);
      fill(panel.node,
        panel.frames[0] < panel.frames[panel.frames.length - 1] && this.leaps(panel),
        drawChart(charts[latest < 0 ? panel.charts[0] : latest], { shared: panel.spans }),
        latest < 0 && html('p', {}, 'Comes at ', this.view.stepLink(panel.frames[0])));
      if (scrolled) panel.node.querySelector('.scroll')?.scrollTo(scrolled, 0);
    }
    fill(this.pins, [...this.pinned].reverse().map(([key, pin]) => this.pinCard(key, pin)));
  }

  /**
   * Buttons that pass over the steps in which a chart stays the same.
   * @param {Panel} panel
   */
  leaps({ frames }) {
    const { view } = this;
    const before = () => frames[countUpTo(frames, view.frame - 1) - 1] ?? 0;
    const after = () => frames[countUpTo(frames, view.frame)] ?? view.trace.last;
    const leap = (/** @type {string} */ sign, /** @type {string} */ label, /** @type {() => number} */ to) =>
      html('button', { title: label, 'aria-label': label, click: () => view.actions.seek(to()) }, sign);
    return html('div', { class: 'leaps' }, leap('‹', 'Back to where this chart changed', before), leap('›', 'On to where this chart changes', after));
  }

  /**
   * @param {string} key
   * @param {Pin} pin
   */
  pinCard(key, pin) {
    const { trace, clock, frame, actions } = this.view;
    const value = pin.line.values[countUpTo(pin.line.frames, frame) - 1];
    const first = Math.max(0, Math.min(frame - NEAR, trace.last - 2 * NEAR));
    const chart = pin.near ? timelineChart(this.view, pin.line, first, first + 2 * NEAR) : pin.whole;
    const redrawAfter = (/** @type {() => void} */ change) => () => {
      change();
      actions.redraw();
    };
    return html('section', { class: 'card' },
      html('button', { class: 'close', 'aria-label': 'Remove this chart', click: redrawAfter(() => this.unpin(key)) }, '×'),
      drawChart({ ...chart, title: typeof value === 'number' ? `${chart.title}: ${numeral(value)}` : chart.title },
        { now: clock.times[frame], pick: (time) => actions.seek(clock.frameAt(time)) }),
      trace.last > 2 * NEAR && html('button', { class: 'more', 'data-key': 'near', click: redrawAfter(() => (pin.near = !pin.near)) },
        pin.near ? 'Show the whole run' : 'Show only the steps nearby'));
  }
}
