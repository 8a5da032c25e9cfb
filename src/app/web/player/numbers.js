// Small helpers for numbers and lists of numbers.

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * The remainder with the sign of the divisor.
 * @type {(value: number, divisor: number) => number}
 */
export const modulo = (value, divisor) => value - divisor * Math.floor(value / divisor);

/** @type {(one: ArrayLike<number>, other: ArrayLike<number>) => boolean} */
export function areEqual(one, other) {
  if (one.length !== other.length) return false;
  for (let index = 0; index < one.length; index++) {
    if (one[index] !== other[index]) return false;
  }
  return true;
}

/** @type {<T>(count: number, make: (index: number) => T) => T[]} */
export const listOf = (count, make) => Array.from({ length: count }, (_, index) => make(index));
