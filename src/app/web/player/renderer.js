// Joins a plan's playback to its runner.

import { Runner } from "./gpu/runner.js";
import { Keyboard, Mouse } from "./playback/inputs.js";
import { Playback } from "./playback/playback.js";

/** @import { Gpu } from "./gpu/device.js" */

/**
 * The frame with this number, on a clock with a fixed step.
 * @type {(clock: { start: number, rate: number, date: number }, number: number) => FrameTime}
 */
export function frameOf({ start, rate, date }, number) {
  return { number, time: start + number / rate, timeDelta: 1 / rate, rate, date: date + (1000 * number) / rate };
}

/**
 * The inputs of a frame that nobody touches.
 * @type {(frame: FrameTime, values: Values) => Inputs}
 */
export function untouched(frame, values) {
  return { frame, values, mouse: new Mouse(), keyboard: new Keyboard(), isPlaying: false };
}

export class Renderer {
  /**
   * @param {Gpu} gpu
   * @param {Plan} plan
   * @param {Media} media
   */
  static async create(gpu, plan, media) {
    return new Renderer(await Runner.create(gpu, plan), new Playback(plan, media));
  }

  /**
   * @param {Runner} runner
   * @param {Playback} playback
   */
  constructor(runner, playback) {
    this.runner = runner;
    this.playback = playback;
  }

  /**
   * Waits until every movie has the frame for a time.
   * @param {number} time
   */
  async seek(time) {
    await Promise.all(this.playback.feeds.map((feed) => feed?.seek?.(time)));
  }

  /**
   * Returns whether anything had to be drawn.
   * @param {Inputs} inputs
   * @param {View} view
   */
  draw(inputs, view) {
    return this.runner.draw(this.playback.advance(inputs, view), view);
  }

  /** Stops the movies, until the next drawing. */
  rest() {
    for (const feed of this.playback.feeds) feed?.rest?.();
  }

  destroy() {
    this.rest();
    this.runner.destroy();
  }
}
