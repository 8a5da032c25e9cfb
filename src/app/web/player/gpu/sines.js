// Gives a software driver sines and cosines that are as exact as 32-bit floats allow.
//
// SwiftShader's own are right to about four digits, which changes every hash that is made of a sine. With these, a page in
// a browser with no GPU shows what `grimoire render` does with no GPU. A real GPU keeps its own, which are far faster.

/** The compiler passes each sine and cosine through a function that ends like this. */
const SINE_CALL = /return (sin|cos)\((\w+)\);/g;

/**
 * WGSL for a scalar or a vector `x`. The angle is reduced by quarter turns, in parts so that no digit is lost, and
 * the sine and the cosine of the rest are minimax polynomials.
 * @type {(x: string, quarterTurnsAhead: number) => string}
 */
function exactSine(x, quarterTurnsAhead) {
  return [
    `{ let turns = round(${x} * 0.636619772);`,
    "let many = round(turns * (1.0 / 2048)) * 2048;",
    "let few = turns - many;",
    `let coarse = ${x} - many * 1.5703125 - few * 1.5703125;`,
    "let r = coarse - many * 4.837512969970703e-4 - few * 4.837512969970703e-4 - turns * 7.549789954891882e-8;",
    "let q = r * r;",
    "let odd = ((-1.9515295891e-4 * q + 8.3321608736e-3) * q - 1.6666654611e-1) * q * r + r;",
    "let even = ((2.443315711809948e-5 * q - 1.388731625493765e-3) * q + 4.166664568298827e-2) * q * q - 0.5 * q + 1;",
    `let quadrant = turns + ${quarterTurnsAhead};`,
    "let value = select(odd, even, fract(quadrant * 0.5) != fract(floor(quadrant)));",
    "return max(min(value * (1 - 2 * floor(2 * fract(quadrant * 0.25))), q * 0 + 1), q * 0 - 1); }",
  ].join("\n");
}

/** @param {string} code */
export function withExactSines(code) {
  return code.replace(SINE_CALL, (_, name, x) => exactSine(x, name === "cos" ? 1 : 0));
}
