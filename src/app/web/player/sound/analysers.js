// The two analyses of a sound. The browser's own `AnalyserNode` will not do: it hears only what plays, and when it plays.

import { clamp, listOf } from "../numbers.js";
import { FourierTransform } from "./fourier.js";

const SPECTRUM_SMOOTHING = 0.8;
const QUIETEST_DECIBELS = -100;
const LOUDEST_DECIBELS = -30;

/** @param {number} level */
export const toByte = (level) => Math.floor(clamp(level, 0, 255));

/** @param {number} magnitude */
export function levelByte(magnitude) {
  return toByte((255 * (20 * Math.log10(magnitude) - QUIETEST_DECIBELS)) / (LOUDEST_DECIBELS - QUIETEST_DECIBELS));
}

/** @type {(values: Float32Array) => number} */
export const peakOf = (values) => values.reduce((peak, value) => Math.max(peak, Math.abs(value)), 0);

/**
 * Splits values into consecutive parts of nearly equal length. With more parts than values, values repeat.
 * @type {(values: Float32Array, parts: number) => Float32Array[]}
 */
function splitEvenly(values, parts) {
  return listOf(parts, (part) => {
    const start = Math.floor((part * values.length) / parts);
    return values.subarray(start, Math.max(Math.floor(((part + 1) * values.length) / parts), start + 1));
  });
}

/** A spectrum in decibels and a waveform, as an `AnalyserNode` has them with its default settings. */
export class SpectrumAnalyser {
  /** @param {number} bands The spectrum ends at a quarter of the sample rate. */
  constructor(bands) {
    this.bands = bands;
    this.length = 4 * bands;
    this.transform = new FourierTransform(this.length);
    this.samples = new Float32Array(this.length);
    this.blackman = this.samples.map((_, index) => {
      const phase = (2 * Math.PI * index) / this.length;
      return 0.42 - 0.5 * Math.cos(phase) + 0.08 * Math.cos(2 * phase);
    });
    this.magnitudes = new Float32Array(this.length / 2);
  }

  /** @param {Float32Array} samples */
  read(samples) {
    this.samples.set(samples);
    const bins = this.transform.magnitudes(samples.map((sample, index) => sample * this.blackman[index]));
    this.magnitudes = this.magnitudes.map(
      (smoothed, bin) => SPECTRUM_SMOOTHING * smoothed + ((1 - SPECTRUM_SMOOTHING) * bins[bin]) / this.length,
    );
  }

  /** @param {number} columns */
  spectrum(columns) {
    const parts = splitEvenly(this.magnitudes.subarray(0, this.bands), columns);
    return parts.map((part) => levelByte(part.reduce((sum, magnitude) => sum + magnitude) / part.length));
  }

  /**
   * Each column has its sample of largest magnitude, with silence at 128. A single column has the peak of all samples.
   * @param {number} columns
   */
  waveform(columns) {
    if (columns === 1 && this.bands > 1) return [toByte(128 * (1 + peakOf(this.samples)))];
    return splitEvenly(this.samples.subarray(0, clamp(columns, this.bands, this.length)), columns).map((part) =>
      toByte(128 * (1 + part.reduce((one, other) => (Math.abs(one) > Math.abs(other) ? one : other)))),
    );
  }
}

const QUIETEST_PEAK = 0.01;
const PEAK_SMOOTHING = 0.995;
/** A running sum wraps around here, before a float would lose its small increments. */
const MAX_SUM = 1024;

/** Linear magnitudes, with no window function and no decibels. */
export class MagnitudeAnalyser {
  peak = 0;

  /**
   * @param {number} bands
   * @param {Magnitudes} settings
   */
  constructor(bands, settings) {
    this.settings = settings;
    this.length = 2 * bands;
    this.transform = new FourierTransform(this.length);
    this.smoothed = new Float32Array(bands);
    this.sums = new Float32Array(bands);
  }

  /** @param {Float32Array} samples */
  read(samples) {
    const { smoothed, sums, settings } = this;
    const magnitudes = this.transform.magnitudes(samples).map((bin) => (2 * bin) / smoothed.length);
    const loudest = Math.max(QUIETEST_PEAK, peakOf(magnitudes));
    this.peak = Math.max(loudest, PEAK_SMOOTHING * this.peak + (1 - PEAK_SMOOTHING) * loudest);
    const gain = settings.gain ?? 1 / this.peak;
    for (let band = 0; band < smoothed.length; band++) {
      smoothed[band] = settings.smoothing * smoothed[band] + (1 - settings.smoothing) * gain * magnitudes[band];
      sums[band] = (sums[band] + smoothed[band]) % MAX_SUM;
    }
    return settings.sums ? sums : smoothed;
  }
}
