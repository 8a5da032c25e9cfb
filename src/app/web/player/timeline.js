// The scene's time on the page: playing, paused or moved.

import { frameOf } from "./renderer.js";

/** The weight of each new frame in the smoothed frame rate. */
const RATE_WEIGHT = 0.05;
/** A paced frame may come this early, since displays tick unevenly. */
const PACING_SLACK_MILLISECONDS = 3;

function localDate() {
  const now = new Date();
  return now.getTime() - 60000 * now.getTimezoneOffset();
}

export class Timeline {
  isPlaying = true;
  /** @type {Moment | null} A drawing that is due even while paused. */
  due = "first";
  /** @type {number | null} When the last frame was shown, if the scene has played without a break since then. */
  shownAt = null;
  /** When the next paced frame is due. */
  pacedAt = 0;
  /** @type {number | null} The time to go to, once the warm-up is over. */
  soughtTime = null;
  /** Whether a script has set the time. */
  wasMoved = false;

  /** @param {Piece} piece */
  constructor(piece) {
    this.piece = piece;
    this.frame = frameOf(piece.clock, 0);
    /** The frames before this one are played at a fixed step, as fast as they can be, and are not shown. */
    this.firstShown = piece.clock.warmUp;
  }

  get isWarmingUp() {
    return this.due === "first" || this.frame.number < this.firstShown;
  }

  /** @param {boolean} isPlaying */
  setPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    // Only a paused piece goes to the frame of its still.
    if (isPlaying) this.firstShown = this.piece.clock.warmUp;
    this.shownAt = null;
  }

  redraw() {
    this.due ??= "same";
  }

  /**
   * Starts the scene's state again. A paused picture that has not played stays at the frame of the still.
   * @param {boolean} keepsTime Whether the time goes on from where it is, once the state has had its first frame.
   */
  restartState(keepsTime) {
    if (keepsTime || this.wasMoved) this.soughtTime ??= this.frame.time;
    this.due = "first";
  }

  /** @param {number} time */
  seek(time) {
    const { start, warmUp } = this.piece.clock;
    if (time <= start) [this.due, this.firstShown] = ["first", warmUp];
    this.wasMoved = time !== start;
    this.soughtTime = this.wasMoved ? time : null;
    this.shownAt = null;
    this.redraw();
  }

  /**
   * Moves on to the next drawing. Returns `null` if none is due.
   * @param {number} now In milliseconds.
   * @returns {Moment | null}
   */
  tick(now) {
    const { clock, plan, isPaced } = this.piece;
    let moment = this.due;
    if (this.isWarmingUp) {
      const next = moment === "first" ? 0 : this.frame.number + 1;
      this.frame = { ...frameOf(clock, plan.hasState ? next : this.firstShown), date: localDate() };
      [this.due, this.shownAt] = [this.soughtTime === null ? null : "same", null];
      return moment === "first" ? "first" : "next";
    }
    this.due = null;
    if (this.soughtTime !== null) {
      [this.frame.time, this.soughtTime] = [this.soughtTime, null];
    } else if (this.isPlaying && !(isPaced && now < this.pacedAt - PACING_SLACK_MILLISECONDS)) {
      const step = 1000 / clock.rate;
      const timeDelta = (this.shownAt === null ? step : Math.max(now - this.shownAt, 1)) / 1000;
      const { number, time, rate } = this.frame;
      const smoothedRate = 1 / ((1 - RATE_WEIGHT) / rate + RATE_WEIGHT * timeDelta);
      const next = { number: number + 1, time: time + timeDelta, timeDelta, rate: smoothedRate };
      this.frame = { ...next, date: localDate(), wraps: true };
      this.pacedAt = Math.max(this.pacedAt + step, now + step / 2);
      this.shownAt = now;
      moment = "next";
    }
    return moment;
  }
}
