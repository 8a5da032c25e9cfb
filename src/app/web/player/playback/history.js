// A texture with one row for each recent frame, and the newest at v = 0.

const HISTORY_ROWS = 240;

export class HistoryTexture {
  /**
   * @param {number} width
   * @param {number} bits 8 for bytes, or 32 for floats.
   * @param {number} first What every channel holds before the first frame.
   */
  constructor(width, bits, first) {
    this.rowLength = 4 * width;
    this.numbers = new (bits === 8 ? Uint8Array : Float32Array)(this.rowLength * HISTORY_ROWS).fill(first);
    /** @type {Texels} */
    this.texels = { size: [width, HISTORY_ROWS], channels: 4, bits, bytes: new Uint8Array(this.numbers.buffer) };
  }

  /** @param {number[]} start The start of the new row. The rest is copied from the previous row. */
  push(start) {
    this.numbers.copyWithin(this.rowLength, 0);
    this.numbers.set(start);
    this.texels = { ...this.texels };
  }
}
