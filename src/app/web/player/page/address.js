// Keeps the values of controls in the address, after its `#`, so that a link shares them and no server sees them.

import { clamp } from "../numbers.js";
import { parseNumbers } from "../values.js";

/** @import { ControlValues } from "../values.js" */

/**
 * A stranger's link must not be able to set a loop's count to a billion. So a component stays within its slider, or
 * within the values that the scene itself gives it. A menu gets its nearest choice.
 * @type {(piece: Piece, control: Control, component: number, number: number) => number}
 */
export function withinRange({ snapshots }, { name, value, ranges, choices }, component, number) {
  const ofSnapshots = snapshots.flatMap(({ values }) => values[name]?.[component] ?? values[name]?.[0] ?? []);
  const known = [...ranges[component], value[component], ...ofSnapshots];
  const nearest = choices.map(([choice]) => choice).sort((a, b) => Math.abs(a - number) - Math.abs(b - number));
  return nearest[0] ?? clamp(number, Math.min(...known), Math.max(...known));
}

/**
 * Sets the controls that the address names, and resets the others. Whatever does not fit a control is ignored.
 * @type {(piece: Piece, values: ControlValues) => void}
 */
export function readAddress(piece, values) {
  const stated = new URLSearchParams(location.hash.slice(1));
  values.reset();
  for (const control of piece.controls) {
    const numbers = parseNumbers(stated.get(control.name) ?? "");
    if (![1, control.value.length].includes(numbers.length) || numbers.some(Number.isNaN)) continue;
    const limited = control.value.map((_, component) =>
      withinRange(piece, control, component, numbers[component] ?? numbers[0]),
    );
    values.set(control.name, limited);
  }
}

/** @param {ControlValues} values */
export function addressWith(values) {
  const shared = values.controls.filter((control) => control.kind !== "button" && values.isChanged(control));
  const pairs = shared.map(
    (control) => `${encodeURIComponent(control.name)}=${values.of(control).map(encodeURIComponent).join()}`,
  );
  return location.href.split("#")[0] + (pairs.length > 0 ? `#${pairs.join("&")}` : "");
}

/** @param {ControlValues} values */
export function writeAddress(values) {
  try {
    history.replaceState(null, "", addressWith(values));
  } catch {
    // A sandboxed frame has no address to change.
  }
}
