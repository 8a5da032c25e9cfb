// The time, the frame number and the beats as shaders get them. `src/render/playback/time.rs` gives the reasons.

export const WRAP_SECONDS = 21300;
const WRAP_BEATS = 26880;
const FRAME_LIMIT = 2 ** 23;
const WRAP_FRAMES = 1290240;
/** A count that rounding has left just short of a period's end belongs to the next period. */
const PERIOD_TOLERANCE = 1e-7;

/** @type {(count: number, period: number) => number} */
const withinPeriod = (count, period) => Math.max(0, count - period * Math.floor((count + PERIOD_TOLERANCE) / period));

/** The time of one deck in one drawing. */
export class DeckTime {
  /**
   * @param {FrameTime} frame
   * @param {number} trueSeconds With the offset of a sample.
   * @param {number | null} period
   * @param {DeckTime} [parent]
   */
  constructor(frame, trueSeconds, period, parent) {
    this.frame = frame;
    this.trueSeconds = trueSeconds;
    /** @type {number | null} */
    this.period = period ?? parent?.period ?? null;
    const outer = parent?.seconds ?? trueSeconds;
    /** @type {number} For keyframes and models. Only a period wraps these seconds. */
    this.seconds = period ? withinPeriod(outer, period) : outer;
  }

  /**
   * Takes a count back by `length` each time it reaches `limit`.
   * @param {number} count
   * @param {number} limit
   * @param {number} length
   */
  wrapped(count, limit, length) {
    return this.frame.wraps && count >= limit ? limit - length + ((count - limit) % length) : count;
  }

  get shaderSeconds() {
    return this.period ? this.seconds : this.wrapped(this.seconds, WRAP_SECONDS, WRAP_SECONDS);
  }

  /** @param {number} number */
  shaderFrame(number) {
    return this.wrapped(number, FRAME_LIMIT, WRAP_FRAMES);
  }

  /** @param {number} tempo */
  shaderBeats(tempo) {
    const [beats, inPeriod] = [this.trueSeconds, this.period ?? 0].map((seconds) => (seconds * tempo) / 60);
    const isWhole = Math.round(inPeriod) >= 1 && Math.abs(inPeriod - Math.round(inPeriod)) < 1e-3;
    return isWhole ? withinPeriod(beats, inPeriod) : this.wrapped(beats, WRAP_BEATS, WRAP_BEATS);
  }
}

/** @type {(plan: Plan, frame: FrameTime, offsetSeconds: number) => DeckTime[]} */
export function deckTimes({ decks, periods }, frame, offsetSeconds) {
  /** @type {DeckTime[]} */
  const times = [];
  decks.forEach((deck, id) => {
    times.push(new DeckTime(frame, frame.time + offsetSeconds, periods[id], deck ? times[deck.parent] : undefined));
  });
  return times;
}
