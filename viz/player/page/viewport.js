// Zooms and pans the figure, by wheel, drag, pinch or call.

const MARGIN = 10;
const CLICK_SLACK = 5;

export class Viewport {
  /** @param {SVGSVGElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.whole = new DOMRect(0, 0, 1, 1);
    this.box = this.whole;
    /** @type {Map<number, DOMPoint>} */
    this.pointers = new Map();
    this.travelled = 0;
    new ResizeObserver(() => this.show(this.box)).observe(canvas);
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
   */
  frame(width, height) {
    // Limit the scale, so that a tiny net does not fill a large window.
    const w = Math.max(width + 2 * MARGIN, 300);
    const h = Math.max(height + 2 * MARGIN, 170);
    if (w === this.whole.width && h === this.whole.height) return;
    this.whole = new DOMRect((width - w) / 2, (height - h) / 2, w, h);
    this.fit();
  }

  fit() {
    this.show(this.whole);
  }

  /**
   * @param {number} factor
   * @param {{x: number, y: number}} about the point of the figure that stays put
   */
  zoom(factor, about = { x: this.box.x + this.box.width / 2, y: this.box.y + this.box.height / 2 }) {
    const { x, y, width, height } = this.box;
    const k = Math.max(80 / Math.max(width, height), Math.min((this.whole.width * 1.5) / width, 1 / factor));
    this.show(new DOMRect(about.x + (x - about.x) * k, about.y + (y - about.y) * k, width * k, height * k));
  }

  /**
   * Pans to the first of some points, if the reader has zoomed in and sees none of them.
   * @param {import('./format.js').Point[]} points
   */
  reveal(points) {
    const { left, top, right, bottom } = this.canvas.getBoundingClientRect();
    const [low, high] = [this.locate(new DOMPoint(left, top)), this.locate(new DOMPoint(right, bottom))];
    const seen = points.some(([x, y]) => low.x < x && x < high.x && low.y < y && y < high.y);
    if (seen || points.length === 0 || this.box === this.whole || this.pointers.size > 0) return;
    const { width, height } = this.box;
    this.show(new DOMRect(points[0][0] - width / 2, points[0][1] - height / 2, width, height));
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
