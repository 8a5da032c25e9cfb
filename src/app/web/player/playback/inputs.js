// The state of the mouse and of the keyboard.

/** Places go from 0 to 1 from the lower left of the picture, so that they outlast a change of its size. */
export class Mouse {
  /** @type {number[] | null} */
  pointer = null;
  /** Where the pointer last was with the button down. */
  dragged = [0, 0];
  pressedAt = [0, 0];
  /** The sum of all drags, in CSS pixels. */
  travel = [0, 0];
  isDown = false;
  /** The next frame sees a press, even if the button is up again by then. */
  isNewPress = false;

  /**
   * @param {number[]} pointer
   * @param {Size} area The picture's size in CSS pixels.
   */
  moveTo(pointer, area) {
    this.pointer = pointer;
    if (!this.isDown) return;
    this.travel = this.travel.map((length, axis) => length + (pointer[axis] - this.dragged[axis]) * area[axis]);
    this.dragged = pointer;
  }

  /** @param {boolean} isDown */
  setButton(isDown) {
    this.isDown = isDown;
    if (!isDown) return;
    this.dragged = this.pressedAt = this.pointer ?? [0, 0];
    this.isNewPress = true;
  }

  get isHeld() {
    return this.isDown || this.isNewPress;
  }

  /**
   * The margin keeps rounding from moving a place on a pixel's edge into the pixel before.
   * @type {(place: number[], screen: Size) => number[]}
   */
  inPixels = (place, screen) => place.map((share, axis) => Math.floor(share * screen[axis] + 1e-6));

  /**
   * The pointer from 0 to 1. `undefined` until the pointer has been over the picture.
   * @param {Size} screen
   */
  share(screen) {
    if (!this.pointer) return undefined;
    return this.inPixels(this.pointer, screen).map((length, axis) => length / screen[axis]);
  }

  /**
   * The value of `iMouse`.
   * @param {Size} screen
   * @param {boolean} marksClicks Whether the last component is positive only in the frame of the press.
   */
  uniform(screen, marksClicks) {
    const [x, y] = this.inPixels(this.pressedAt, screen);
    const isYPositive = marksClicks ? this.isNewPress : this.isHeld;
    return [...this.inPixels(this.dragged, screen), this.isHeld ? x : 0 - x, isYPositive ? y : 0 - y];
  }
}

export const KEY_COUNT = 256;

/** Keys go by their `keyCode`. */
export class Keyboard {
  /** The keyboard texture. Its rows are: down, just pressed, toggled and just released. */
  rows = new Uint8Array(4 * KEY_COUNT);
  /** @type {Set<number>} */
  held = new Set();

  /**
   * @param {number} code
   * @param {boolean} isDown
   */
  setKey(code, isDown) {
    if (code >= KEY_COUNT || isDown === this.held.has(code)) return;
    if (isDown) {
      this.held.add(code);
      this.rows[code] = this.rows[KEY_COUNT + code] = 255;
      this.rows[2 * KEY_COUNT + code] ^= 255;
    } else {
      this.held.delete(code);
      // A key that was pressed since the last frame stays down until a frame has seen it.
      this.rows[code] = this.rows[KEY_COUNT + code];
      this.rows[3 * KEY_COUNT + code] = 255;
    }
  }

  /** @param {number} code */
  isDown(code) {
    return this.rows[code] > 0;
  }

  endFrame() {
    this.rows.fill(0, 0, 2 * KEY_COUNT).fill(0, 3 * KEY_COUNT);
    for (const code of this.held) this.rows[code] = 255;
  }
}
