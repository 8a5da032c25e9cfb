// The cursor of a terminal. It is in the cell under the pointer, and jumps about by itself until there is a pointer.

import { areEqual, clamp, modulo } from "../numbers.js";

const TERMINAL_CELLS = [80, 24];
const SECONDS_PER_JUMP = 0.75;
/** The share of a cell's width that a bar takes. */
const BAR_WIDTH = 0.125;

/**
 * A cursor is its column, its row from the top, and the share of its cell's width that it takes.
 * @typedef {{ from: number[], to: number[], secondsAgo: number }} Jump
 */

/** @param {number} count */
const afterJumps = (count) => [
  4 + modulo(count * 29, 68),
  2 + modulo(count * 7, 20),
  modulo(count, 3) === 2 ? BAR_WIDTH : 1,
];

/**
 * A cursor's upper left corner and its size, in pixels from the lower left of a target.
 * @type {(cursor: number[], target: Size) => number[]}
 */
export function cursorRectangle([column, row, share], [width, height]) {
  const [across, down] = [width / TERMINAL_CELLS[0], height / TERMINAL_CELLS[1]];
  return [column * across, height - row * down, share * across, down];
}

export class TerminalCursor {
  /** @type {Jump | null} The last change that the pointer made. */
  byPointer = null;
  lastTime = 0;

  /**
   * @param {Inputs} inputs
   * @param {number} seconds The scene's time.
   */
  update({ mouse, frame }, seconds) {
    if (!mouse.pointer) return;
    const shares = [mouse.pointer[0], 1 - mouse.pointer[1]];
    const cell = TERMINAL_CELLS.map((count, axis) => clamp(Math.floor(shares[axis] * count), 0, count - 1));
    const to = [...cell, mouse.isHeld ? BAR_WIDTH : 1];
    const jump = this.lastJump(seconds);
    // Time may go back, at a restart or a seek. A jump never grows younger.
    if (this.byPointer) jump.secondsAgo += Math.max(0, frame.time - this.lastTime);
    this.byPointer = areEqual(jump.to, to) ? jump : { from: jump.to, to, secondsAgo: 0 };
    this.lastTime = frame.time;
  }

  /** @type {(seconds: number) => Jump} */
  lastJump(seconds) {
    const count = Math.floor(seconds / SECONDS_PER_JUMP + 1e-9);
    const secondsAgo = seconds - count * SECONDS_PER_JUMP;
    return this.byPointer ?? { from: afterJumps(count - 1), to: afterJumps(count), secondsAgo };
  }
}
