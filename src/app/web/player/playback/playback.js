// Turns each frame's inputs into the contents of the uniform buffer and of the changing resources. This needs no GPU.

import { blobs } from "../blobs.js";
import { Cameras } from "../models/cameras.js";
import { TerminalCursor } from "./cursor.js";
import { areEqual, clamp, listOf } from "../numbers.js";
import { feedOf } from "./feeds.js";
import { keyedValue } from "./keyframes.js";
import { BUILT_INS, textureFact } from "./semantics.js";
import { lengthOf, sizesOfPlan } from "./sizes.js";
import { deckTimes } from "./time.js";

/** @import { DeckTime } from "./time.js" */

/** @typedef {{ inputs: Inputs, view: View, times: DeckTime[], screenSizes: Size[], targetSizes: Size[] }} Drawing */

/** @type {Record<UniformSlot["scalar"], (number: number) => number>} */
const CONVERSIONS = {
  float: (number) => number,
  int: (number) => clamp(number, -(2 ** 31), 2 ** 31 - 1),
  uint: (number) => clamp(number, 0, 2 ** 32 - 1),
  bool: (number) => Number(number !== 0),
};

export class Playback {
  /**
   * @param {Plan} plan
   * @param {Media} media
   */
  constructor(plan, media) {
    this.plan = plan;
    this.feeds = plan.resources.map((resource) => feedOf(resource, media));
    this.exported = new Uint32Array(blobs[plan.uniforms].buffer);
    this.words = this.exported.slice();
    this.floats = new Float32Array(this.words.buffer);
    this.cameras = plan.slots.some(({ source }) => ["camera", "model"].includes(source.kind)) ? new Cameras() : null;
    this.cursor = new TerminalCursor();
    /** For each watched target: the frame at which it last started, and what it was last drawn from. */
    this.starts = plan.watched.map(() => ({ frame: 0, drawnFrom: /** @type {number[] | null} */ (null) }));
  }

  /**
   * @param {Inputs} inputs
   * @param {View} view
   * @returns {FrameData}
   */
  advance(inputs, view) {
    const times = deckTimes(this.plan, inputs.frame, view.timeOffset ?? 0);
    const drawing = { inputs, view, times, ...sizesOfPlan(this.plan, view.size, inputs.values) };
    this.plan.resources.forEach((resource, id) => {
      if (resource)
        this.feeds[id]?.update(inputs, view.moment, drawing.screenSizes[resource.deck], times[resource.deck]);
    });
    this.cameras?.update(inputs, view.moment);
    this.cursor.update(inputs, times[0].seconds);
    this.fillUniforms(drawing);
    const resets = view.moment === "same" ? [] : this.findResets(drawing);
    // The passes of a target that starts again count their frames from 0.
    if (this.starts.length > 0) this.fillUniforms(drawing);
    const poseTimes = this.plan.resources.map((resource) => times[resource?.deck ?? 0].seconds);
    return { ...drawing, uniforms: this.words, feeds: this.feeds, poseTimes, resets };
  }

  /**
   * Passes a frame that is not drawn to the feeds that remember it.
   * @param {Inputs} inputs
   * @param {View} view
   */
  skip(inputs, view) {
    for (const feed of this.feeds) {
      if (feed?.remembers) feed.update(inputs, view.moment, view.size);
    }
  }

  /** @param {Drawing} drawing */
  fillUniforms(drawing) {
    this.words.set(this.exported);
    for (const slot of this.plan.slots) {
      const overridden = slot.name === null ? undefined : drawing.inputs.values.get(slot.name);
      const numbers = overridden ?? this.numbersOf(slot, drawing);
      if (!numbers) continue;
      const buffer = slot.scalar === "float" ? this.floats : this.words;
      slot.lines.forEach((first, line) => {
        for (let lane = 0; lane < slot.width; lane++) {
          buffer[first + lane] = CONVERSIONS[slot.scalar](numbers[line * slot.width + lane] ?? 0);
        }
      });
    }
  }

  /**
   * `undefined` for a slot that keeps its exported value.
   * @param {UniformSlot} slot
   * @param {Drawing} drawing
   * @returns {number[] | undefined}
   */
  numbersOf({ source, deck, width }, { inputs, view, times, screenSizes, targetSizes }) {
    const time = times[deck];
    const screen = screenSizes[deck];
    switch (source.kind) {
      case "fixed":
        return undefined;
      case "keyed":
        return keyedValue(source.keys, time.seconds);
      case "level":
        return [this.feeds[source.resource]?.level ?? 0];
      case "beats":
        return [time.shaderBeats(source.tempo)];
      case "size":
        return [lengthOf(source.term, screen, inputs.values)];
      case "camera":
        return this.cameras?.ofHost(source.semantic, source.bounds, screen[0] / screen[1]);
      case "model": {
        const model = /** @type {Model} */ (this.plan.resources[source.resource]);
        return this.cameras?.ofModel(source.semantic, model, time.seconds, screen[0] / screen[1]);
      }
      case "built-in": {
        const firstFrame = Math.max(0, ...source.watched.map((index) => this.starts[index].frame));
        const frameNumber = time.shaderFrame(Math.max(0, inputs.frame.number - firstFrame));
        const pixelOffset = view.pixelOffset ?? [0, 0];
        const target = targetSizes[source.target];
        return BUILT_INS[source.semantic]({
          inputs,
          time,
          frameNumber,
          cursor: this.cursor,
          pixelOffset,
          screen,
          target,
        });
      }
      case "resources":
        return source.resources.flatMap((id) => {
          const texture = id === null ? null : this.textureOf(id, targetSizes);
          const line = id !== null && texture ? textureFact(source.semantic, texture, this.feeds[id]) : [];
          return listOf(width, (lane) => line[lane] ?? 0);
        });
    }
  }

  /**
   * @param {number} id
   * @param {Size[]} targetSizes
   */
  textureOf(id, targetSizes) {
    const resource = this.plan.resources[id];
    if (resource?.kind === "target") return { size: targetSizes[resource.target] };
    return resource?.kind === "texels" ? resource.texels : this.feeds[id]?.contents;
  }

  /**
   * The watched targets that must start again, since something other than time has changed in their passes.
   * @param {Drawing} drawing
   */
  findResets({ inputs, view, targetSizes }) {
    /** @type {number[]} */
    const resets = [];
    this.plan.watched.forEach(({ target, slots }, index) => {
      const drawnFrom = [...targetSizes[target]];
      for (const { lines, width } of slots.map((slot) => this.plan.slots[slot])) {
        for (const first of lines) drawnFrom.push(...this.words.subarray(first, first + width));
      }
      const start = this.starts[index];
      if (view.moment === "first") {
        start.frame = 0;
      } else if (start.drawnFrom && !areEqual(start.drawnFrom, drawnFrom)) {
        start.frame = inputs.frame.number;
        resets.push(target);
      }
      start.drawnFrom = drawnFrom;
    });
    return resets;
  }
}
