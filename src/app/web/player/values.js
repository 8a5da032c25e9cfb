// The values that the viewer, the address or a script has given to uniforms.

import { areEqual, listOf } from "./numbers.js";

/** Sends `change` whenever a value is set. */
export class ControlValues extends EventTarget {
  /** @type {Values} */
  changed = new Map();
  /** @type {Map<string, number>} The number of components of each uniform that can be set. */
  lengths = new Map();

  /** @param {Piece} piece */
  constructor({ plan, synths, controls }) {
    super();
    this.controls = controls;
    for (const part of [...synths, { prefix: "", plan }]) {
      for (const { name, lines, width } of part.plan.slots) {
        if (name !== null) this.lengths.set(part.prefix + name, lines.length * width);
      }
    }
    for (const { name, value } of controls) this.lengths.set(name, value.length);
  }

  /** @param {Control} control */
  of(control) {
    return this.changed.get(control.name) ?? control.value;
  }

  /** @param {Control} control */
  isChanged(control) {
    return !areEqual(this.of(control), control.value);
  }

  /**
   * @param {string} name
   * @param {number[]} numbers One for each component, or one for all.
   */
  set(name, numbers) {
    const length = this.lengths.get(name);
    if (length === undefined) {
      throw new Error(`The piece has no uniform "${name}". It has: ${[...this.lengths.keys()].join(", ") || "none"}.`);
    }
    if (![1, length].includes(numbers.length) || !numbers.every((number) => Number.isFinite(Math.fround(number)))) {
      throw new Error(`"${name}" takes ${length === 1 ? "a finite number" : `${length} finite numbers`}.`);
    }
    this.changed.set(
      name,
      listOf(length, (component) => numbers[component] ?? numbers[0]),
    );
    this.dispatchEvent(new Event("change"));
  }

  /**
   * Sets the controls that a snapshot has values for.
   * @param {Record<string, number[]>} snapshot
   */
  recall(snapshot) {
    for (const [name, numbers] of Object.entries(snapshot)) {
      const control = this.controls.find((each) => each.name === name);
      if (!control) continue;
      this.set(
        name,
        this.of(control).map((kept, component) => numbers[numbers.length === 1 ? 0 : component] ?? kept),
      );
    }
  }

  reset() {
    this.changed.clear();
    this.dispatchEvent(new Event("change"));
  }

  /** A button is down for one frame. */
  releaseButtons() {
    for (const { name, kind } of this.controls) {
      if (kind === "button") this.changed.delete(name);
    }
  }
}

/**
 * Parses numbers that are separated by commas. `true` and `false` are 1 and 0, and anything else is NaN.
 * @param {string} text
 */
export function parseNumbers(text) {
  return text.split(",").map((word) => {
    const truth = ["false", "true"].indexOf(word.trim());
    return truth >= 0 ? truth : word.trim() === "" ? NaN : Number(word);
  });
}
