// Maps the scene's time to a position in a clip or a sound.

/** A time that was rounded down still counts as the start of the next loop. */
const LOOP_TOLERANCE_SECONDS = 1e-9;

/** @type {(cut: Cut, time: number) => number} */
export function positionInCut({ start, end, speed, loops }, time) {
  const span = (end ?? Infinity) - start;
  const played = Math.max(time, 0) * speed;
  if (!loops) return start + Math.min(played, span);
  return start + (span - (played % span) < LOOP_TOLERANCE_SECONDS ? 0 : played % span);
}
