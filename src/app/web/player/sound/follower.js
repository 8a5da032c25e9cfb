// Follows the level of one frequency band. The follower runs in fixed steps, so the frame rate does not affect it.

import { clamp } from "../numbers.js";
import { SAMPLE_RATE, sampleAt } from "../playback/semantics.js";
import { soundOf } from "./sounds.js";

/** About a millisecond. */
const STEP_SAMPLES = 44;
/** The peak is taken over this many steps before and after. */
const HOLD_STEPS = 8;
/** Added to each sample, so that a long silence does not decay into denormal numbers, which are slow. */
const SAMPLE_FLOOR = 1e-30;

/** @implements {Feed} */
export class BandFollower {
  remembers = true;
  contents = null;
  level = 0;
  /** @type {number[]} The peak of each recent step, with the newest last. */
  peaks = [];
  /** The number of the first step that has not been processed. */
  processed = -Infinity;
  channels = [0, 1].map(() => new Float32Array(STEP_SAMPLES));

  /**
   * @param {FollowedBand} band
   * @param {Media} media
   */
  constructor(band, media) {
    this.band = band;
    this.media = media;
    /** For each channel, the two numbers of state of each of the filter's sections. */
    this.states = [0, 1].map(() => new Float64Array(2 * band.filter.sections.length));
  }

  /** @param {Inputs} inputs */
  update({ frame }) {
    const { attack, release, filter } = this.band;
    const sound = soundOf(this.band.sound, this.media);
    const ahead = sampleAt(frame.time + filter.delaySeconds) + (HOLD_STEPS + 1) * STEP_SAMPLES;
    const end = Math.floor((sound.newest?.() ?? ahead) / STEP_SAMPLES);
    // After a jump in time, the follower first hears enough of the earlier sound to settle.
    const prerollSeconds = clamp(10 * Math.max(attack, release), 1, 15);
    const earliest = end - Math.floor((prerollSeconds * SAMPLE_RATE) / STEP_SAMPLES);
    if (this.processed < earliest || this.processed > end) {
      for (const state of this.states) state.fill(0);
      [this.peaks, this.level, this.processed] = [[], 0, earliest];
    }
    for (let step = Math.max(this.processed, 0); step < end; step++) {
      sound.read(step * STEP_SAMPLES, this.channels);
      this.peaks = [...this.peaks.slice(-2 * HOLD_STEPS), Math.max(this.filteredPeak(0), this.filteredPeak(1))];
      const held = Math.max(...this.peaks);
      const seconds = held > this.level ? attack : release;
      this.level = held + (this.level - held) * Math.exp(-STEP_SAMPLES / SAMPLE_RATE / seconds);
    }
    this.processed = end;
  }

  /**
   * Passes a step of one channel through the biquads, which are in transposed direct form II.
   * @param {number} side
   */
  filteredPeak(side) {
    const { sections, gain } = this.band.filter;
    const state = this.states[side];
    let peak = 0;
    for (let level of this.channels[side]) {
      for (let index = 0; index < sections.length; index++) {
        const { forward, back } = sections[index];
        const input = level + SAMPLE_FLOOR;
        level = forward[0] * input + state[2 * index];
        state[2 * index] = forward[1] * input - back[0] * level + state[2 * index + 1];
        state[2 * index + 1] = forward[2] * input - back[1] * level;
      }
      peak = Math.max(peak, Math.abs(level * gain));
    }
    return peak;
  }
}
