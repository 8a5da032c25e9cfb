// Keyframe animation of uniforms.

/** Lets a frame reach a keyframe at its own time, even if the frame's time was rounded down. */
const KEY_TOLERANCE_SECONDS = 1e-9;

/** @type {Record<string, (share: number) => number>} */
const EASES = {
  Linear: (share) => share,
  Spline: (share) => share,
  Smooth: (share) => share * share * (3 - 2 * share),
  Step: () => 0,
  In: (share) => share ** 3,
  Out: (share) => 1 - (1 - share) ** 3,
  InOut: (share) => (share < 0.5 ? 4 * share ** 3 : 1 - 4 * (1 - share) ** 3),
};

/** @type {(first: number, second: number, along: number) => number} */
function bezier(first, second, along) {
  return 3 * (1 - along) * along * ((1 - along) * first + along * second) + along ** 3;
}

/** @type {(ease: UniformKey["ease"], share: number) => number} */
function eased(ease, share) {
  if (typeof ease === "string") return EASES[ease](share);
  const [x1, y1, x2, y2] = ease;
  let along = 0;
  for (let step = 0.5; step > 1e-15; step /= 2) {
    if (bezier(x1, x2, along + step) <= share) along += step;
  }
  return bezier(y1, y2, along);
}

/** @type {(keys: UniformKey[], time: number) => number[]} */
export function keyedValue(keys, time) {
  const next = keys.findIndex((key) => key.time > time + KEY_TOLERANCE_SECONDS);
  if (next <= 0) return keys[next === 0 ? 0 : keys.length - 1].value;
  const [from, to] = [keys[next - 1], keys[next]];
  const seconds = to.time - from.time;
  const share = eased(to.ease, Math.max(0, (time - from.time) / seconds));
  return from.value.map((first, component) => {
    const change = to.value[component] - first;
    // A cubic Hermite curve is the straight line plus what the velocity at each end adds to it.
    const [start, end] = to.velocities?.map((velocity) => seconds * velocity[component] - change) ?? [0, 0];
    return first + share * change + share * (1 - share) * ((1 - share) * start - share * end);
  });
}
