// The guided tour that a net's file gives its page.

import { byId, fill, html, keepingFocus } from './dom.js';

/** @import {App} from './app.js' */
/** @import {Part, TourStop} from './format.js' */
/** @import {Trace} from './trace.js' */
/** @import {View} from './view.js' */

export class Tour {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    /** @type {TourStop[]} */
    this.stops = [];
    /** @type {(number | undefined)[]} of each stop, if the page holds it */
    this.frames = [];
    this.index = 0;
    this.open = false;
  }

  /** The transition whose firing the reader is to look at. */
  get transition() {
    const at = this.open ? this.stops[this.index].at : undefined;
    return at?.kind === 'transition' ? at.index : undefined;
  }

  /** @param {View} view */
  load({ trace }) {
    this.stops = trace.net.tour;
    this.frames = stopFrames(trace);
    this.open &&= this.index < this.stops.length;
    byId('guide').hidden = this.stops.length === 0;
    this.draw();
  }

  toggle() {
    if (!this.open) return this.go(this.index < this.stops.length - 1 ? this.index : 0);
    this.open = false;
    if (byId('tour').contains(document.activeElement)) byId('guide').focus();
    this.draw();
    this.app.redraw();
  }

  /** @param {1 | -1} direction */
  move(direction) {
    if (this.index + direction === this.stops.length) this.toggle();
    else this.go(this.index + direction);
  }

  /** @param {number} index */
  go(index) {
    const { app } = this;
    const stop = this.stops[index];
    if (!stop) return;
    [this.index, this.open] = [index, true];
    keepingFocus(() => this.draw());
    const frame = this.frames[index] ?? app.playback.frame;
    if (stop.at && frame !== app.playback.frame && frame > 0) {
      app.playback.seek(frame - 1);
      app.playback.step(1);
    } else {
      app.playback.seek(frame);
    }
    app.redraw();
    app.turnTo(stop.charts.length > 0 ? 'charts' : 'story');
    app.reveal(stop.show);
  }

  draw() {
    const { view, stage, gallery } = this.app;
    const stop = this.open ? this.stops[this.index] : undefined;
    byId('guide').ariaPressed = String(this.open);
    stage?.pointOut(stop?.show ?? []);
    gallery?.bringForward(stop?.charts ?? []);
    fill(byId('tour'), stop && view && [
      html('div', {},
        stop.title && html('h2', {}, view.prose(stop.title)),
        stop.text.trim().split(/\n\s*\n/).map((paragraph) => html('p', {}, view.prose(paragraph))),
        this.frames[this.index] === undefined && html('p', { class: 'doc' }, 'This page does not hold the step that this stop is about.')),
      html('nav', {},
        html('button', { 'aria-disabled': String(this.index === 0), click: () => this.move(-1) }, 'Back'),
        html('span', { class: 'doc' }, `${this.index + 1} of ${this.stops.length}`),
        html('button', { class: 'onward', 'data-key': 'onward', click: () => this.move(1) }, this.index < this.stops.length - 1 ? 'Next' : 'Done'),
        html('button', { 'aria-label': 'Close the tour', click: () => this.toggle() }, '×')),
    ]);
  }
}

/**
 * The frame of each stop. One with `at` looks on from the stop before, past any frame that a stop has used for the same part.
 * One without a step also waits for its first chart to be drawn.
 * @param {Trace} trace
 */
function stopFrames(trace) {
  const { plots } = trace.data;
  const used = new Set();
  let from = 0;
  return trace.net.tour.map(({ step, at, charts }) => {
    const drawn = plots.chart.findIndex((chart) => trace.data.charts[chart].title === charts[0]);
    let frame = Math.max(from, plots.frame[drawn] ?? 0);
    if (step !== undefined) {
      const beyond = step < 0 || step > trace.step(trace.last);
      if (beyond ? !trace.data.final : step < trace.step(0)) return undefined;
      frame = beyond ? trace.last : trace.frameOf(step);
    }
    if (at) {
      const key = () => `${at.kind} ${at.index} ${frame}`;
      while (frame <= trace.last && (!happens(trace, at, frame) || (step === undefined && used.has(key())))) frame++;
      if (frame > trace.last) return undefined;
      used.add(key());
    }
    from = frame;
    return frame;
  });
}

/**
 * @param {Trace} trace
 * @param {Part} part
 * @param {number} frame
 */
function happens(trace, { kind, index }, frame) {
  if (kind === 'transition') return trace.firings(frame).some(({ transition }) => transition === index);
  return trace.arrivals(frame).some((stay) => trace.kind(stay).place === index && !trace.kind(stay).earlier);
}
