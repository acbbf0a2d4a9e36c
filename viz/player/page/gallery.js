// The charts beside the figure: those that the net makes, each as it stood at the step at hand,
// and those that the reader has asked for.

import { drawChart } from './chart.js';
import { fill, html, numeral } from './dom.js';
import { timeline } from './timeline.js';
import { countUpTo } from './trace.js';

/** @import {Subject, Timeline} from './timeline.js' */
/** @import {View} from './view.js' */

/** @typedef {{frames: number[], charts: number[], node: HTMLElement, shown?: number}} Panel */

const MAX_PANELS = 24;

export class Gallery {
  /**
   * @param {HTMLElement} node
   * @param {View} view
   */
  constructor(node, view) {
    this.view = view;
    /** @type {Map<string, Timeline>} */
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
    fill(node, this.pins, [...this.panels.values()].map((panel) => panel.node));
  }

  get empty() {
    return this.pinned.size + this.panels.size === 0;
  }

  /** @param {Subject} subject */
  pin(subject) {
    const line = timeline(this.view, subject);
    this.pinned = new Map([[JSON.stringify(subject), line], ...this.pinned]);
  }

  show() {
    const { trace, frame } = this.view;
    const { charts } = trace.data;
    for (const [title, panel] of this.panels) {
      const latest = panel.charts[countUpTo(panel.frames, frame) - 1] ?? -1;
      if (latest === panel.shown) continue;
      panel.shown = latest;
      fill(panel.node, latest >= 0
        ? drawChart(charts[latest], { later: charts[panel.charts[panel.charts.length - 1]] })
        : html('p', { class: 'awaited' }, html('b', {}, title), ' comes at ', this.view.stepLink(panel.frames[0])));
    }
    fill(this.pins, [...this.pinned].map(([key, line]) => this.pinCard(key, line)));
  }

  /**
   * @param {string} key
   * @param {Timeline} line
   */
  pinCard(key, { chart, valueAt }) {
    const { trace, frame, actions } = this.view;
    const { time } = trace.data.frames;
    const value = valueAt(frame);
    const click = () => {
      this.pinned.delete(key);
      actions.redraw();
    };
    return html('section', { class: 'card' },
      html('button', { class: 'close', 'aria-label': 'Remove this chart', click }, '×'),
      drawChart({ ...chart, title: value === undefined ? chart.title : `${chart.title}: ${numeral(value)}` },
        { now: time[frame], pick: (x) => actions.seek(countUpTo(time, x) - 1) }));
  }
}
