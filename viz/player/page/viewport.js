// Zooms and pans the figure, by wheel, drag, pinch or call.

/** @import {Point} from './format.js' */

const MARGIN = 10;
export const CLICK_SLACK = 5;

/** The height in pixels below which a small screen starts zoomed in. */
const LEGIBLE = 11;

/** How near to the edge a followed token may come, as a share of the view. */
const BORDER = 0.2;

export class Viewport {
  /** @param {SVGSVGElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.whole = new DOMRect(0, 0, 1, 1);
    this.box = this.whole;
    /** @type {Map<number, DOMPoint>} */
    this.pointers = new Map();
    this.travelled = 0;
    this.small = matchMedia('(max-width: 700px), (max-height: 500px)');
    this.fontSize = LEGIBLE;
    /** Whether the reader has chosen the zoom. */
    this.steered = false;
    /** @type {Point[]} what was last to be kept in view */
    this.interest = [];
    new ResizeObserver(() => (this.steered ? this.show(this.box) : this.start())).observe(canvas);
    canvas.addEventListener('wheel', (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), this.locate(new DOMPoint(event.x, event.y)));
    }, { passive: false });
    canvas.addEventListener('pointerdown', (event) => {
      if (event.button !== 0) return;
      this.pointers.set(event.pointerId, new DOMPoint(event.x, event.y));
      this.travelled = 0;
    });
    addEventListener('pointermove', (event) => this.drag(event));
    addEventListener('pointerup', (event) => this.pointers.delete(event.pointerId));
    addEventListener('pointercancel', (event) => this.pointers.delete(event.pointerId));
    // The click that ends a drag chooses nothing.
    canvas.addEventListener('click', (event) => this.travelled > CLICK_SLACK && event.stopImmediatePropagation(), true);
  }

  /**
   * Takes the size of the figure. The view stays if the size does.
   * @param {number} width
   * @param {number} height
   * @param {number} fontSize of its labels
   */
  frame(width, height, fontSize) {
    this.fontSize = fontSize;
    // Limit the scale, so that a tiny net does not fill a large window.
    const w = Math.max(width + 2 * MARGIN, 300);
    const h = Math.max(height + 2 * MARGIN, 170);
    if (w === this.whole.width && h === this.whole.height) return;
    this.whole = new DOMRect((width - w) / 2, (height - h) / 2, w, h);
    this.steered = false;
    this.start();
  }

  /** Shows the whole figure, or on a small screen as much as can be read. */
  start() {
    const { width, height } = this.canvas.getBoundingClientRect();
    const scale = LEGIBLE / this.fontSize;
    if (!this.small.matches || width === 0 || Math.min(width / this.whole.width, height / this.whole.height) >= scale) {
      this.show(this.whole);
      return;
    }
    this.show(this.confined(new DOMRect(this.whole.x, this.whole.y, width / scale, height / scale)));
    this.reveal(this.interest);
  }

  fit() {
    this.steered = true;
    this.show(this.whole);
  }

  /**
   * @param {number} factor
   * @param {{x: number, y: number}} about the point of the figure that stays put
   */
  zoom(factor, about = this.focus()) {
    const { x, y, width, height } = this.box;
    this.steered = true;
    const k = Math.max(80 / Math.max(width, height), Math.min((this.whole.width * 1.5) / width, 1 / factor));
    this.show(new DOMRect(about.x + (x - about.x) * k, about.y + (y - about.y) * k, width * k, height * k));
  }

  /** What is being followed, if it is in view, and otherwise the centre. */
  focus() {
    const { left, top, right, bottom } = this.box;
    const [x, y] = this.interest.find(([x, y]) => left < x && x < right && top < y && y < bottom) ?? [(left + right) / 2, (top + bottom) / 2];
    return { x, y };
  }

  /**
   * Pans just far enough to have the first of some points well in view, unless one of them is.
   * @param {Point[]} points
   */
  reveal(points) {
    if (points.length === 0) return;
    this.interest = points;
    const { left, top, right, bottom } = this.canvas.getBoundingClientRect();
    if (this.box === this.whole || this.pointers.size > 0 || left === right) return;
    const [low, high] = [this.locate(new DOMPoint(left, top)), this.locate(new DOMPoint(right, bottom))];
    const [width, height] = [high.x - low.x, high.y - low.y];
    const beyond = (/** @type {number} */ at, /** @type {number} */ size) => at - Math.max(BORDER * size, Math.min((1 - BORDER) * size, at));
    const shifts = points.map(([x, y]) => [beyond(x - low.x, width), beyond(y - low.y, height)]);
    if (shifts.some(([x, y]) => x === 0 && y === 0)) return;
    this.show(this.confined(new DOMRect(low.x + shifts[0][0], low.y + shifts[0][1], width, height)));
  }

  /**
   * Moves a box so that it shows no more empty space than it must.
   * @param {DOMRect} box
   */
  confined({ x, y, width, height }) {
    /** @type {(at: number, size: number, start: number, room: number) => number} */
    const inside = (at, size, start, room) => (size >= room ? start + (room - size) / 2 : Math.max(start, Math.min(start + room - size, at)));
    return new DOMRect(inside(x, width, this.whole.x, this.whole.width), inside(y, height, this.whole.y, this.whole.height), width, height);
  }

  /** @param {PointerEvent} event */
  drag(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const now = new DOMPoint(event.x, event.y);
    const other = [...this.pointers.values()].find((point) => point !== before);
    this.pointers.set(event.pointerId, now);
    this.travelled += Math.hypot(now.x - before.x, now.y - before.y);
    if (other) {
      const spread = (/** @type {DOMPoint} */ p) => Math.max(1, Math.hypot(p.x - other.x, p.y - other.y));
      this.zoom(spread(now) / spread(before), this.locate(other));
    } else if (this.travelled > CLICK_SLACK) {
      const [from, to] = [this.locate(before), this.locate(now)];
      this.show(new DOMRect(this.box.x + from.x - to.x, this.box.y + from.y - to.y, this.box.width, this.box.height));
    }
  }

  /** @param {DOMPoint} onScreen */
  locate(onScreen) {
    return onScreen.matrixTransform(this.canvas.getScreenCTM()?.inverse());
  }

  /** @param {DOMRect} box */
  show(box) {
    this.box = box;
    this.canvas.setAttribute('viewBox', `${box.x} ${box.y} ${box.width} ${box.height}`);
    this.canvas.style.setProperty('--pixels-a-point', String(this.canvas.getScreenCTM()?.a || 1));
  }
}
