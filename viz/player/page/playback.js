// The position in a run, and its movement in time. Position 2.5 is half way through frame 3.

const SECONDS_A_STEP = 1.4;
const SECONDS_BY_HAND = 0.9;

/** The part of a step's time in which tokens travel. For the rest they stand, to be looked at. */
const TRAVEL = 0.7;

export class Playback {
  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
    this.last = 0;
    this.position = 0;
    this.target = 0;
    this.playing = false;
    /** Time stands still while the reader presses on something, so that it is still there for the click. */
    this.held = false;
    this.speed = 1;
    this.request = 0;
    this.calm = matchMedia('(prefers-reduced-motion: reduce)');
  }

  /** The frame that the panels tell of. */
  get frame() {
    return this.playing ? Math.ceil(this.position) : this.target;
  }

  /** The frame that the figure shows, and how far its tokens have come, from 0 to 1. */
  get scene() {
    const frame = Math.ceil(this.position);
    const still = this.calm.matches || (this.playing && this.speed > 16);
    return still ? { frame: this.frame, progress: 1 } : { frame, progress: Math.min(1, (this.position - frame + 1) / TRAVEL) };
  }

  /** @param {number} frame */
  seek(frame) {
    this.playing = false;
    this.position = this.target = Math.max(0, Math.min(this.last, frame));
    this.changed();
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const from = this.frame;
    this.playing = false;
    this.target = Math.max(0, Math.min(this.last, from + direction));
    this.position = this.target < from ? this.target + TRAVEL : from;
    this.start();
  }

  play() {
    if (this.position >= this.last) this.position = 0;
    this.playing = true;
    this.target = this.last;
    this.start();
  }

  toggle() {
    if (!this.playing) return this.play();
    this.target = this.frame;
    this.playing = false;
    this.changed();
  }

  start() {
    cancelAnimationFrame(this.request);
    let then = performance.now();
    const tick = () => {
      const now = performance.now();
      // A tab that was hidden goes on from where it was.
      const seconds = this.held ? 0 : Math.min(0.25, (now - then) / 1000);
      const stride = seconds * (this.playing ? this.speed / SECONDS_A_STEP : Math.max(1, this.speed) / SECONDS_BY_HAND);
      const gap = this.target - this.position;
      then = now;
      this.position = Math.abs(gap) <= stride ? this.target : this.position + Math.sign(gap) * stride;
      if (this.position === this.target) this.playing = false;
      else this.request = requestAnimationFrame(tick);
      this.changed();
    };
    tick();
  }
}
