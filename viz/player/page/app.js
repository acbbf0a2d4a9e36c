// Ties the parts of the page together, and keeps the address pointing at the step at hand.

import { connectControls, showControls } from './controls.js';
import { byId, fill } from './dom.js';
import { Gallery } from './gallery.js';
import { inspector } from './inspector.js';
import { Playback } from './playback.js';
import { Stage } from './stage.js';
import { story } from './story.js';
import { Trace } from './trace.js';
import { unpack } from './unpack.js';
import { View } from './view.js';
import { Viewport } from './viewport.js';

/** @import {Choice} from './view.js' */

/** A figure this much wider than high is larger with the panels below it. Charts narrow its room beside them. */
const WIDE = { plain: 2.6, charted: 2.2 };

export class App {
  constructor() {
    this.canvas = /** @type {SVGSVGElement} */ (document.querySelector('#canvas'));
    this.playback = new Playback(() => this.show());
    this.viewport = new Viewport(this.canvas);
    /** @type {Choice | undefined} */
    this.choice = undefined;
    this.told = '';
    this.linking = 0;
    /** Called when the panels have been drawn for another frame. */
    this.onframe = () => {};
    connectControls(this);
    addEventListener('hashchange', () => this.followLink());
  }

  /**
   * Shows a trace, at the step that the reader was at or that the address names.
   * @param {string} packed
   */
  async open(packed) {
    const trace = new Trace(await unpack(packed));
    const before = this.view;
    const step = before?.trace.step(this.playback.frame);
    const view = new View(trace, {
      choose: (choice) => this.choose(choice),
      seek: (frame) => this.playback.seek(frame),
      redraw: () => this.redraw(),
      pin: (subject) => {
        this.gallery?.pin(subject);
        this.redraw();
        this.turnTo('charts');
      },
    });
    view.folds = before?.folds ?? view.folds;
    this.view = view;
    this.stage = new Stage(this.canvas, trace, view.actions.choose);
    this.gallery = new Gallery(byId('charts'), view);
    this.choice = undefined;
    this.told = '';
    this.playback.last = trace.last;

    const { width, height } = trace.data.figure;
    this.viewport.frame(width, height);
    document.title = trace.net.name || 'Generalized net';
    document.body.classList.toggle('wide', this.gallery.empty ? width > Math.max(WIDE.plain * height, 700) : width > Math.max(WIDE.charted * height, 400));
    document.body.classList.toggle('timed', trace.timed);
    document.body.style.setProperty('--aspect', String(this.viewport.whole.width / this.viewport.whole.height));
    fill(byId('title'), document.title);
    fill(byId('held'), trace.data.held);
    if (step === undefined) this.followLink();
    else this.playback.seek(trace.frameOf(step));
    document.body.classList.add('open');
  }

  followLink() {
    const step = Number(new URLSearchParams(location.hash.slice(1)).get('step'));
    this.playback.seek(this.view?.trace.frameOf(step || 0) ?? 0);
  }

  /** @param {Choice | undefined} choice */
  choose(choice) {
    this.choice = choice;
    this.redraw();
    if (choice) this.turnTo('story');
  }

  /**
   * Brings a pane to the top, and to the front where only one fits.
   * @param {'story' | 'charts'} pane
   */
  turnTo(pane) {
    document.body.dataset.pane = pane;
    if (pane === 'story' && document.body.classList.contains('enlarged')) byId('enlarge').click();
    document.body.classList.remove('alone');
    byId(pane).scrollTop = 0;
  }

  redraw() {
    // The node that had the focus is rebuilt, and a keyboard user must not lose their place.
    const key = document.activeElement?.getAttribute('data-key');
    this.told = '';
    this.show();
    if (key) /** @type {HTMLElement | null} */ (document.querySelector(`[data-key="${CSS.escape(key)}"]`))?.focus();
  }

  show() {
    const { view, stage, gallery, playback } = this;
    if (!view || !stage || !gallery) return;
    const told = `${playback.frame} ${playback.playing}`;
    if (told !== this.told) {
      this.told = told;
      if (view.frame !== playback.frame) {
        view.frame = playback.frame;
        const reached = view.trace.firings(view.frame).flatMap(({ routes }) => routes.flatMap(({ to }) => to));
        this.viewport.reveal(reached.map((place) => view.trace.data.figure.places[place].centre));
      }
      this.followed = this.choice?.kind === 'token' ? { ...this.choice, index: view.lineage.follow(this.choice.index, view.frame) } : this.choice;
      const { scrollTop } = byId('story');
      fill(byId('cards'), this.followed && inspector(view, this.followed), story(view, this.choice?.kind === 'transition' ? this.choice.index : undefined));
      byId('story').scrollTop = scrollTop;
      gallery.show();
      document.body.classList.toggle('charted', !gallery.empty);
      showControls(view.trace, playback);
      this.link(view.trace.step(view.frame));
      this.onframe();
    }
    stage.show(playback.scene, this.followed);
  }

  /**
   * Browsers refuse to change the address many times a second, so this waits for a pause.
   * @param {number} step
   */
  link(step) {
    clearTimeout(this.linking);
    this.linking = setTimeout(() => history.replaceState(null, '', `#step=${step}`), 250);
  }
}
