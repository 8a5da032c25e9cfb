// The values of built-in uniforms, by the meaning that a dialect gives to each.

import { modulo } from "../numbers.js";
import { cursorRectangle } from "./cursor.js";

export const SAMPLE_RATE = 44100;

/** @param {number} seconds */
export const sampleAt = (seconds) => Math.round(seconds * SAMPLE_RATE);

/**
 * @typedef {object} BuiltInContext
 * @property {Inputs} inputs
 * @property {import("./time.js").DeckTime} time
 * @property {number} frameNumber Counted from the last start of the pass's buffers.
 * @property {import("./cursor.js").TerminalCursor} cursor
 * @property {number[]} pixelOffset
 * @property {Size} screen The size of the deck's screen.
 * @property {Size} target The size of the pass's target.
 */

/** @type {(milliseconds: number, firstMonth: number) => number[]} */
function dateParts(milliseconds, firstMonth) {
  const date = new Date(Math.floor(milliseconds));
  const seconds = modulo(milliseconds, 86400000) / 1000;
  return [date.getUTCFullYear(), date.getUTCMonth() + firstMonth, date.getUTCDate(), seconds];
}

/**
 * Semantics that never change are already in the uniform buffer.
 * @type {Record<string, (context: BuiltInContext) => number[]>}
 */
export const BUILT_INS = {
  time: ({ time }) => [time.shaderSeconds],
  "time-delta": ({ inputs }) => [inputs.frame.timeDelta],
  "time-delta-from-0": ({ inputs }) => [inputs.frame.number === 0 ? 0 : inputs.frame.timeDelta],
  sweep: ({ time }) => [1 - Math.abs(modulo(time.seconds, 2) - 1)],
  frame: ({ frameNumber }) => [frameNumber],
  "frame-from-1": ({ frameNumber }) => [frameNumber + 1],
  "frame-rate": ({ inputs }) => [inputs.frame.rate],
  "sample-offset": ({ time }) => [sampleAt(time.seconds)],
  "view-origin": ({ pixelOffset }) => pixelOffset,
  "pixel-offset": ({ pixelOffset }) => pixelOffset,
  "view-mapping": ({ pixelOffset: [x, y], target }) => [1, 1, (-2 * x) / target[0], (-2 * y) / target[1]],
  "target-size": ({ target }) => [...target, 1],
  "target-size-and-aspect": ({ target }) => [...target, target[0] / target[1]],
  "target-aspect": ({ target }) => [target[0] / target[1]],
  "texel-size": ({ target }) => [1 / target[0], 1 / target[1]],
  "screen-size-and-aspect": ({ screen }) => [...screen, screen[0] / screen[1]],
  "surface-size": ({ target }) => [target[0] / target[1], 1],
  pointer: ({ inputs: { mouse }, screen }) => mouse.inPixels(mouse.pointer ?? [0, 0], screen),
  "pointer-from-0-to-1": ({ inputs, screen }) => inputs.mouse.share(screen) ?? [0.5, 0.5],
  "pointer-share": ({ inputs, screen }) => inputs.mouse.share(screen) ?? [0, 0],
  "pointer-from-minus-1-to-1": ({ inputs, screen }) => inputs.mouse.share(screen)?.map((share) => 2 * share - 1) ?? [],
  "mouse-button": ({ inputs }) => [Number(inputs.mouse.isHeld)],
  "mouse-press": ({ inputs, screen }) => inputs.mouse.uniform(screen, false),
  "mouse-click": ({ inputs, screen }) => inputs.mouse.uniform(screen, true),
  cursor: ({ cursor, time, target }) => cursorRectangle(cursor.lastJump(time.seconds).to, target),
  "previous-cursor": ({ cursor, time, target }) => cursorRectangle(cursor.lastJump(time.seconds).from, target),
  "cursor-change-time": ({ cursor, time }) => [time.shaderSeconds - cursor.lastJump(time.seconds).secondsAgo],
  date: ({ inputs }) => dateParts(inputs.frame.date, 1),
  "date-from-month-0": ({ inputs }) => dateParts(inputs.frame.date, 0),
};

/**
 * What a shader is told about a texture.
 * @param {string} semantic
 * @param {{ size: Size, dimension?: GPUTextureViewDimension }} texture
 * @param {Feed | null} feed
 */
export function textureFact(semantic, { size: [width, height, depth], dimension }, feed) {
  const time = feed?.time ?? 0;
  const { duration, rate, pixelAspect } = feed?.stated ?? { duration: 0, rate: 0, pixelAspect: 1 };
  /** @type {Record<string, number>} */
  const numbers = {
    time,
    duration,
    "frame-rate": rate,
    frame: time * rate,
    "frame-count": Math.round(duration * rate),
    "is-bound": 1,
  };
  if (semantic in numbers) return Array(4).fill(numbers[semantic]);
  if (dimension === "3d") return [width, height, depth];
  if (semantic === "size") return dimension === "cube" ? [] : [width, height, 1];
  return [width, height, (pixelAspect * width) / height];
}
