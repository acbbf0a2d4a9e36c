// The charts beside the figure: those that the net makes, each as it stood at the step at hand,
// and those that the reader has asked for.

import { drawChart } from './chart.js';
import { fill, html, numeral } from './dom.js';
import { timeline, timelineChart } from './timeline.js';
import { countUpTo } from './trace.js';

/** @import {Chart} from './format.js' */
/** @import {Subject, Timeline} from './timeline.js' */
/** @import {View} from './view.js' */

/** @typedef {{frames: number[], charts: number[], node: HTMLElement, shown?: number}} Panel */

/** @typedef {{line: Timeline, whole: Chart, near: boolean}} Pin near shows only the steps around the reader */

const MAX_PANELS = 24;
const NEAR = 100;

export class Gallery {
  /**
   * @param {HTMLElement} node
   * @param {View} view
   */
  constructor(node, view) {
    this.view = view;
    /** @type {Map<string, Pin>} */
    this.pinned = new Map();
    /** @type {Map<string, Panel>} by title */
    this.panels = new Map();
    const { plots, charts } = view.trace.data;
    plots.chart.forEach((chart, i) => {
      const { title } = charts[chart];
      if (!this.panels.has(title) && this.panels.size < MAX_PANELS) {
        this.panels.set(title, { frames: [], charts: [], node: html('section', { class: 'card' }) });
      }
      this.panels.get(title)?.frames.push(plots.frame[i]);
      this.panels.get(title)?.charts.push(chart);
    });
    this.pins = html('div', { class: 'pins' });
    // Groups of charts that appear in the same step are interleaved, so that a long group hides no other.
    const lists = [...Map.groupBy(this.panels.values(), (panel) => panel.frames[0]).values()];
    const turns = lists.flatMap((list) => list.map((panel, turn) => ({ panel, turn })));
    fill(node, this.pins, turns.sort((a, b) => a.turn - b.turn).map(({ panel }) => panel.node));
  }

  get empty() {
    return this.pinned.size + this.panels.size === 0;
  }

  /** @param {Subject} subject */
  pin(subject) {
    const line = timeline(this.view, subject);
    const { trace } = this.view;
    const pin = { line, whole: timelineChart(trace, line, 0, trace.last), near: false };
    this.pinned = new Map([[JSON.stringify(subject), pin], ...this.pinned]);
  }

  show() {
    const { trace, frame } = this.view;
    const { charts } = trace.data;
    for (const panel of this.panels.values()) {
      const latest = panel.charts[countUpTo(panel.frames, frame) - 1] ?? -1;
      if (latest === panel.shown) continue;
      panel.shown = latest;
      // A chart yet to come keeps its room, so that nothing jumps when it does.
      panel.node.classList.toggle('awaited', latest < 0);
      fill(panel.node,
        panel.frames[0] < panel.frames[panel.frames.length - 1] && this.leaps(panel),
        drawChart(charts[latest < 0 ? panel.charts[0] : latest], { later: charts[panel.charts[panel.charts.length - 1]] }),
        latest < 0 && html('p', {}, 'Comes at ', this.view.stepLink(panel.frames[0])));
    }
    fill(this.pins, [...this.pinned].map(([key, pin]) => this.pinCard(key, pin)));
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
    const { trace, frame, actions } = this.view;
    const value = pin.line.values[countUpTo(pin.line.frames, frame) - 1];
    const first = Math.max(0, Math.min(frame - NEAR, trace.last - 2 * NEAR));
    const chart = pin.near ? timelineChart(trace, pin.line, first, first + 2 * NEAR) : pin.whole;
    const redrawAfter = (/** @type {() => void} */ change) => () => {
      change();
      actions.redraw();
    };
    return html('section', { class: 'card' },
      html('button', { class: 'close', 'aria-label': 'Remove this chart', click: redrawAfter(() => this.pinned.delete(key)) }, '×'),
      drawChart({ ...chart, title: value === undefined ? chart.title : `${chart.title}: ${numeral(value)}` },
        { now: trace.time(trace.step(frame)), pick: (time) => actions.seek(trace.frameAt(time)) }),
      trace.last > 2 * NEAR && html('button', { class: 'more', click: redrawAfter(() => (pin.near = !pin.near)) },
        pin.near ? 'Show the whole run' : 'Show only the steps nearby'));
  }
}
