// Draws a frame as `grimoire render` does: with a fixed time step, from frame 0 on, and with the scene's samples.

import { frameOf, Renderer, untouched } from "./renderer.js";

/** @import { Gpu } from "./gpu/device.js" */

/** Added to every weight, so that a fully transparent pixel keeps its colour. */
const LEAST_WEIGHT = 1e-7;
/** A capture waits for the GPU after this many frames, so that its queue stays short. */
const FRAMES_PER_WAIT = 8;

/**
 * @param {Bytes} bytes RGBA, with the bottom row first.
 * @param {Size} size
 * @param {boolean} keepsAlpha
 */
function pngAddress(bytes, [width, height], keepsAlpha) {
  const picture = new ImageData(width, height);
  for (let row = 0; row < height; row++) {
    picture.data.set(bytes.subarray(4 * width * row, 4 * width * (row + 1)), 4 * width * (height - 1 - row));
  }
  if (!keepsAlpha) for (let alpha = 3; alpha < bytes.length; alpha += 4) picture.data[alpha] = 255;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(picture, 0, 0);
  return canvas.toDataURL("image/png");
}

/** A run of frames at one size and with one set of values. A capture of a later frame carries the run on. */
export class CaptureRun {
  /** The number of the first frame that has not been played. */
  next = 0;

  /**
   * @param {Gpu} gpu
   * @param {Media} media
   * @param {Size} size
   * @param {Values} values
   */
  static async create(gpu, media, size, values) {
    // The page's own drawing has no use for the news of a capture's movies.
    const ownMedia = { ...media, wake() {}, fail() {} };
    return new CaptureRun(gpu, await Renderer.create(gpu, gpu.piece.plan, ownMedia), size, values);
  }

  /**
   * @param {Gpu} gpu
   * @param {Renderer} renderer
   * @param {Size} size
   * @param {Values} values
   */
  constructor(gpu, renderer, size, values) {
    this.gpu = gpu;
    this.renderer = renderer;
    this.size = size;
    this.values = values;
  }

  /**
   * Whether this run can go on to a frame.
   * @param {number} number
   * @param {Size} size
   * @param {Values} values
   */
  leadsTo(number, size, values) {
    return number >= this.next && JSON.stringify([size, [...values]]) === JSON.stringify([this.size, [...this.values]]);
  }

  /**
   * Plays up to a frame, and returns it as the data URL of a PNG.
   * @param {number} number Counted with the warm-up.
   */
  async capture(number) {
    const { renderer, size } = this;
    const { plan, clock, samples, keepsAlpha } = this.gpu.piece;
    if (!plan.hasState && !renderer.playback.feeds.some((feed) => feed?.remembers)) this.next = number;
    for (; this.next <= number; this.next++) {
      const inputs = untouched(frameOf(clock, this.next), this.values);
      /** @type {View} */
      const view = { size, moment: "next" };
      const isWanted = this.next === number;
      if (!isWanted && !plan.hasState) {
        renderer.playback.skip(inputs, view);
        continue;
      }
      await renderer.seek(inputs.frame.time);
      const isSampled = samples.length > 0 && (isWanted || plan.targets[0]?.isPersistent);
      renderer.draw(inputs, isSampled ? { ...view, scope: "state" } : view);
      if (isSampled) await this.drawSamples(inputs);
      if (this.next % FRAMES_PER_WAIT === 0) await this.gpu.device.queue.onSubmittedWorkDone();
    }
    return pngAddress(await renderer.runner.screen.read(4), size, keepsAlpha);
  }

  /**
   * Draws each sample over what the screen holds, and leaves their average on the screen.
   * @param {Inputs} inputs
   */
  async drawSamples(inputs) {
    const { renderer, size } = this;
    const { samples, keepsAlpha } = this.gpu.piece;
    /** @param {Bytes} bytes */
    const setScreen = (bytes) => {
      renderer.runner.screen.upload({ size, channels: 4, bits: 8, bytes });
      renderer.runner.changes.forget();
    };
    const before = await renderer.runner.screen.read(4);
    const sums = new Float64Array(before.length);
    for (const sample of samples) {
      setScreen(before);
      renderer.draw(inputs, { size, moment: "same", scope: "sample", ...sample });
      const bytes = await renderer.runner.screen.read(4);
      for (let texel = 0; texel < bytes.length; texel += 4) {
        const weight = keepsAlpha ? bytes[texel + 3] / 255 + LEAST_WEIGHT : 1;
        for (let channel = texel; channel < texel + 3; channel++) sums[channel] += weight * bytes[channel];
        sums[texel + 3] += bytes[texel + 3];
      }
    }
    setScreen(
      before.map((_, index) => {
        const isWeighted = keepsAlpha && index % 4 < 3;
        const weight = isWeighted ? sums[index | 3] / 255 + samples.length * LEAST_WEIGHT : samples.length;
        return Math.round(sums[index] / weight);
      }),
    );
  }
}
