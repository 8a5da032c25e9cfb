// Vectors, quaternions and 4x4 matrices as lists of numbers. Matrices are column-major, and quaternions end with w.

import { listOf } from "../numbers.js";

/** @typedef {number[]} Vector */

/** @type {(a: Vector, b: Vector) => Vector} */
export const plus = (a, b) => a.map((value, axis) => value + b[axis]);

/** @type {(a: Vector, factor: number) => Vector} */
export const times = (a, factor) => a.map((value) => value * factor);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a.reduce((sum, value, axis) => sum + value * b[axis], 0);

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];

/** @type {(vector: Vector, otherwise: Vector) => Vector} */
export function unit(vector, otherwise) {
  const length = Math.hypot(...vector);
  return length > 0 ? times(vector, 1 / length) : otherwise;
}

export const NO_ROTATION = [0, 0, 0, 1];

/** @type {(a: Vector, b: Vector) => Vector} */
export function quaternionProduct(a, b) {
  const [first, second] = [a.slice(0, 3), b.slice(0, 3)];
  const axis = plus(plus(times(second, a[3]), times(first, b[3])), cross(first, second));
  return [...axis, a[3] * b[3] - dot(first, second)];
}

/** @type {(a: Vector, b: Vector) => Vector} */
export function matrixProduct(a, b) {
  return listOf(16, (index) => {
    const [row, column] = [index % 4, index & 12];
    return a[row] * b[column] + a[row + 4] * b[column + 1] + a[row + 8] * b[column + 2] + a[row + 12] * b[column + 3];
  });
}

/** @type {(translation: Vector, rotation: Vector, scale?: Vector) => Vector} */
export function placing(translation, [x, y, z, w], scale = [1, 1, 1]) {
  const axes = [
    [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w), 0],
    [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w), 0],
    [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y), 0],
  ];
  return [...axes.flatMap((axis, index) => times(axis, scale[index])), ...translation, 1];
}

/**
 * The matrix from a camera's space to the world. The camera looks away from `back`.
 * @type {(position: Vector, back: Vector, up: Vector) => Vector}
 */
export function cameraToWorld(position, back, up) {
  const z = unit(back, [0, 0, 1]);
  const x = unit(cross(up, z), [1, 0, 0]);
  return [...x, 0, ...cross(z, x), 0, ...z, 0, ...position, 1];
}

/** @type {(matrix: Vector, column: number) => Vector} */
export const columnOf = (matrix, column) => matrix.slice(4 * column, 4 * column + 3);

/**
 * The inverse of a rotation and a translation.
 * @type {(matrix: Vector) => Vector}
 */
export function rigidInverse(matrix) {
  const [x, y, z, position] = listOf(4, (column) => columnOf(matrix, column));
  const rotation = [0, 1, 2].flatMap((axis) => [x[axis], y[axis], z[axis], 0]);
  return [...rotation, ...[x, y, z].map((axis) => -dot(axis, position)), 1];
}

/**
 * OpenGL's projection, with depth from -1 to 1.
 * @type {(verticalFov: number, aspect: number, near: number, far: number) => Vector}
 */
export function perspective(verticalFov, aspect, near, far) {
  const zoom = 1 / Math.tan(verticalFov / 2);
  const [scale, shift] = [(near + far) / (near - far), (2 * near * far) / (near - far)];
  return [zoom / aspect, 0, 0, 0, 0, zoom, 0, 0, 0, 0, scale, -1, 0, 0, shift, 0];
}

/** @type {(projection: Vector) => Vector} */
export function perspectiveInverse(projection) {
  const [x, y, scale, shift] = [0, 5, 10, 14].map((index) => projection[index]);
  return [1 / x, 0, 0, 0, 0, 1 / y, 0, 0, 0, 0, 0, 1 / shift, 0, 0, -1, scale / shift];
}

/** @type {(halfHeight: number, aspect: number, near: number, far: number) => Vector} */
export function orthographic(halfHeight, aspect, near, far) {
  const scale = [1 / (aspect * halfHeight), 1 / halfHeight, 2 / (near - far)];
  return placing([0, 0, (near + far) / (near - far)], NO_ROTATION, scale);
}
