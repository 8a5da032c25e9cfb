// Evaluates a model's animation: the matrices of its nodes and the weights of its morph targets at a time.

import { cached } from "../gpu/device.js";
import { clamp, listOf, modulo } from "../numbers.js";
import { dot, matrixProduct, NO_ROTATION, placing, plus, times, unit } from "./matrices.js";

/** Files round their times to single precision, so a frame that is meant to fall on a keyframe may fall just before it. */
const ANIMATION_TOLERANCE_SECONDS = 1e-4;

/** @type {(from: number[], to: number[], share: number) => number[]} */
function slerp(from, to, share) {
  const cosine = dot(from, to);
  const angle = Math.acos(Math.min(Math.abs(cosine), 1));
  const [first, second] = [1 - share, share].map((part) => (angle < 1e-6 ? part : Math.sin(part * angle)));
  return plus(times(from, first), times(to, cosine < 0 ? -second : second));
}

/** @type {(channel: Channel, seconds: number, isRotation?: boolean) => number[]} */
function channelAt(channel, seconds, isRotation = false) {
  if (Array.isArray(channel)) return channel;
  const { interpolation, times: keyTimes, values, width } = channel;
  const reached = interpolation === "step" ? seconds + ANIMATION_TOLERANCE_SECONDS : seconds;
  const next = keyTimes.findIndex((time) => time > reached);
  const before = next < 0 ? keyTimes.length - 1 : Math.max(next - 1, 0);
  const after = next > 0 && interpolation !== "step" ? next : before;
  const length = keyTimes[after] - keyTimes[before];
  const share = after === before ? 0 : (seconds - keyTimes[before]) / length;
  /** @param {number} number */
  const row = (number) => values.slice(number * width, (number + 1) * width);

  let value;
  if (interpolation === "cubic-spline") {
    const [start, startSlope, endSlope, end] = [3 * before + 1, 3 * before + 2, 3 * after, 3 * after + 1].map(row);
    const ease = share * share * (3 - 2 * share);
    value = listOf(width, (lane) => {
      const bulge = length * share * (1 - share) * (startSlope[lane] * (1 - share) - endSlope[lane] * share);
      return start[lane] + (end[lane] - start[lane]) * ease + bulge;
    });
  } else if (isRotation) {
    value = slerp(unit(row(before), NO_ROTATION), unit(row(after), NO_ROTATION), share);
  } else {
    value = plus(times(row(before), 1 - share), times(row(after), share));
  }
  return isRotation ? unit(value, NO_ROTATION) : value;
}

/** An animation at one time. */
export class Pose {
  /** @type {Map<number, number[]>} */
  worldMatrices = new Map();

  /**
   * @param {ModelAnimation} animation
   * @param {number} time The scene's time.
   */
  constructor(animation, time) {
    this.animation = animation;
    const { duration, playsOnce } = animation;
    const looped = modulo(time, duration);
    // A duration of 0 gives NaN, which fails this test too.
    const isBeforeEnd = looped < duration - ANIMATION_TOLERANCE_SECONDS;
    this.seconds = playsOnce ? clamp(time, 0, duration) : isBeforeEnd ? looped : 0;
  }

  /**
   * @param {number} number
   * @returns {number[]}
   */
  worldMatrix(number) {
    return cached(this.worldMatrices, number, () => {
      const node = this.animation.nodes[number];
      const { seconds } = this;
      const toParent =
        "matrix" in node
          ? node.matrix
          : placing(
              channelAt(node.translation, seconds),
              channelAt(node.rotation, seconds, true),
              channelAt(node.scale, seconds),
            );
      return node.parent === null ? toParent : matrixProduct(this.worldMatrix(node.parent), toParent);
    });
  }

  jointMatrices() {
    return this.animation.joints.flatMap(({ node, matrix }) => matrixProduct(this.worldMatrix(node), matrix));
  }

  morphWeights() {
    return this.animation.morphs.flatMap((channel) => channelAt(channel, this.seconds));
  }
}
