// Chooses how many pixels to draw, so that a weak GPU holds the frame rate.

import { clamp } from "./numbers.js";

/** A scene starts with this many pixels, so that a very slow one does not stall the machine before it is measured. */
const FIRST_PIXELS = 1280 * 720;
/** A scene with state of the screen's size never gets more pixels than it starts with. */
const FIRST_PIXELS_WITH_STATE = 1920 * 1080;
const LEAST_PIXELS = 256 * 144;
/** Frames are judged in groups that last this long. */
const JUDGED_MILLISECONDS = 500;
/** A picture that stands still may take this long to draw. */
const STILL_MILLISECONDS = 500;

export class Resolution {
  /** The pixels of the last drawing. */
  drawn = 1;
  /** The GPU's milliseconds for each pixel, in the last drawing that was measured. */
  costPerPixel = 0;
  /** @type {{ start: number, frames: number, busy: number } | null} */
  group = null;
  /** The pixels that were too many, and until when they are not tried again. Each failure doubles the wait. */
  ceiling = { pixels: Infinity, until: 0, wait: 5000 };
  /** @type {{ pixels: number, interval: number } | null} Where the present run of slow frames began. */
  descent = null;
  least = LEAST_PIXELS;

  /** @param {Piece} piece */
  constructor({ clock, hasSizedState }) {
    this.period = 1000 / Math.min(clock.rate, 60);
    this.pixels = hasSizedState ? FIRST_PIXELS_WITH_STATE : FIRST_PIXELS;
  }

  /**
   * The size to draw at.
   * @param {Size} full The canvas's size in the display's pixels.
   * @param {number} maxSide
   */
  size(full, maxSide) {
    const scale = Math.min(1, Math.sqrt(this.pixels / (full[0] * full[1])), maxSide / Math.max(...full));
    const size = full.map((side) => Math.max(1, Math.round(side * scale)));
    this.drawn = size[0] * size[1];
    return size;
  }

  /** Call this when the run of frames is broken, as by a pause. */
  interrupt() {
    this.group = null;
  }

  halve() {
    this.pixels = Math.max(LEAST_PIXELS, Math.min(this.pixels, this.drawn) / 2);
  }

  /** Gives a picture that stands still as many pixels as it can have. Returns whether that is more. */
  sharpen() {
    const affordable = STILL_MILLISECONDS / this.costPerPixel;
    if (affordable < 1.5 * this.pixels || this.pixels === Infinity) return false;
    this.pixels = affordable;
    return true;
  }

  /**
   * Notes that the GPU has finished a frame.
   * @param {number} now
   * @param {number} busy The milliseconds that the frame took.
   * @param {number} pixels
   * @param {{ mayLower: boolean, mayRaise: boolean }} freedom
   */
  record(now, busy, pixels, { mayLower, mayRaise }) {
    this.costPerPixel = busy / pixels;
    if (pixels !== this.drawn) return this.interrupt();
    // The first frame at a size also pays for its textures, so it only starts the clock.
    if (!this.group) return void (this.group = { start: now, frames: 0, busy: 0 });
    const { group } = this;
    group.frames++;
    group.busy += busy;
    if (now - group.start < JUDGED_MILLISECONDS) return;

    this.group = { start: now, frames: 0, busy: 0 };
    const [interval, cost] = [(now - group.start) / group.frames, group.busy / group.frames];
    const fitting = (0.8 * this.period) / cost;
    // A slow display or a busy script is not mended by fewer pixels.
    if (interval > 1.3 * this.period && cost > 0.6 * interval) {
      if (mayLower) this.lower(now, interval, clamp(fitting, 0.1, 0.75));
      return;
    }
    this.descent = null;
    if (mayRaise && (interval < 1.1 * this.period || cost < 0.4 * interval)) {
      const most = now < this.ceiling.until ? 0.7 * this.ceiling.pixels : Infinity;
      this.pixels = Math.max(this.pixels, Math.min(this.drawn * clamp(fitting, 1.3, 4), most));
    }
  }

  /**
   * @param {number} now
   * @param {number} interval
   * @param {number} factor
   */
  lower(now, interval, factor) {
    const wait = this.ceiling.wait * (this.descent ? 1 : 2);
    this.descent ??= { pixels: this.drawn, interval };
    this.ceiling = { pixels: this.drawn, until: now + wait, wait };
    if (this.pixels > this.least) {
      this.pixels = Math.max(this.least, this.drawn * factor);
    } else if (interval > 0.8 * this.descent.interval) {
      // The time goes into work whose size is fixed, so the picture may as well be sharp.
      this.pixels = this.least = Math.max(this.least, this.descent.pixels);
    }
  }
}
