// Evaluates size expressions, and so finds the sizes of decks and buffers.

import { clamp, modulo } from "../numbers.js";

/** A slider cannot make a side longer than this. */
const MAX_ADJUSTED_LENGTH = 8192;

/**
 * `sizes.rs` lists the same names, and refuses any other.
 * @type {Record<string, (...operands: number[]) => number | boolean>}
 */
const OPERATORS = {
  "+": (a, b = 0) => a + b,
  "-": (a, b) => (b === undefined ? -a : a - b),
  "*": (a, b) => a * b,
  "/": (a, b) => (b === 0 ? NaN : a / b),
  "<": (a, b) => a < b,
  ">": (a, b) => a > b,
  "<=": (a, b) => a <= b,
  ">=": (a, b) => a >= b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "&&": (a, b) => a && b,
  "||": (a, b) => a || b,
  "!": (a) => !a,
  "?:": (condition, a, b) => (condition ? a : b),
  float: (a) => a,
  int: Math.trunc,
  bool: (a) => a !== 0,
  abs: Math.abs,
  ceil: Math.ceil,
  clamp,
  cos: Math.cos,
  exp: Math.exp,
  exp2: (a) => 2 ** a,
  floor: Math.floor,
  fract: (a) => modulo(a, 1),
  log: Math.log,
  log2: Math.log2,
  max: Math.max,
  min: Math.min,
  mix: (a, b, share) => a + (b - a) * share,
  mod: modulo,
  pow: Math.pow,
  round: (a) => (modulo(a, 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a)),
  sign: Math.sign,
  sin: Math.sin,
  sqrt: Math.sqrt,
  step: (edge, a) => a >= edge,
  trunc: Math.trunc,
};

/** @type {(term: Term, screen: Size, values?: Values) => number} */
function evaluate(term, screen, values) {
  if (typeof term === "number") return term;
  if ("operator" in term) {
    const operands = term.operands.map((operand) => evaluate(operand, screen, values));
    return Math.fround(Number(OPERATORS[term.operator](...operands)));
  }
  const side = ["WIDTH", "HEIGHT"].indexOf(term.name);
  return Math.fround(screen[side] ?? values?.get(term.name)?.[0] ?? term.default);
}

/**
 * An expression's value, rounded down. If `values` give no number, the exported values count.
 * @type {(term: Term, screen: Size, values?: Values) => number}
 */
export function lengthOf(term, screen, values) {
  const exported = evaluate(term, screen) || 0;
  const adjusted = evaluate(term, screen, values);
  const length = Number.isFinite(adjusted) ? adjusted : exported;
  return Math.floor(clamp(length, 0, Math.max(exported, MAX_ADJUSTED_LENGTH)));
}

/** @type {(rule: SizeRule, screen: Size, values?: Values) => Size} */
export function sizeOf({ sides, scale }, screen, values) {
  return sides.map((side) => {
    const length = lengthOf(side, screen, values);
    return Math.max(1, scale === 1 ? length : Math.floor(Math.fround(length * scale)));
  });
}

/** @type {(plan: Plan, screen: Size, values: Values) => { screenSizes: Size[], targetSizes: Size[] }} */
export function sizesOfPlan(plan, screen, values) {
  /** @type {Size[]} */
  const screenSizes = [];
  for (const deck of plan.decks) screenSizes.push(deck ? sizeOf(deck.size, screenSizes[deck.parent]) : screen);
  return { screenSizes, targetSizes: plan.sizes.map((rule) => sizeOf(rule, screenSizes[rule.deck], values)) };
}
