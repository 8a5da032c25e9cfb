// Lays out the analysis of a sound's latest samples as the texture that a dialect expects.

import { areEqual } from "../numbers.js";
import { positionInCut } from "../playback/cut.js";
import { HistoryTexture } from "../playback/history.js";
import { SAMPLE_RATE, sampleAt } from "../playback/semantics.js";
import { levelByte, MagnitudeAnalyser, peakOf, SpectrumAnalyser, toByte } from "./analysers.js";
import { soundOf } from "./sounds.js";

/** In the stereo layouts, the resource's bands are only its columns, and the analysis has this many. */
const STEREO_BANDS = 512;
const SILENT_DECIBELS = -200;

/**
 * The newest row of a history, with a number for each texel.
 * @type {(kind: AnalysedSound["history"], analyser: SpectrumAnalyser) => number[]}
 */
function historyRow(kind, { magnitudes, samples }) {
  if (kind === "Spectrum") return Array.from(magnitudes, levelByte);
  if (kind === "Decibels") return Array.from(magnitudes, (level) => Math.max(20 * Math.log10(level), SILENT_DECIBELS));
  const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;
  const step = peakOf(samples.subarray(1).map((sample, index) => sample - samples[index]));
  const shares = [peakOf(samples), Math.sqrt(power), step / 2];
  return [...shares.map((share) => toByte(255 * share)), levelByte(peakOf(magnitudes))];
}

/** The state of an analysis, from a scene's first frame on. */
class SoundAnalysis {
  /** @param {AnalysedSound} resource */
  constructor(resource) {
    const { layout, bands, history } = resource;
    this.resource = resource;
    const isStereo = layout === "stereo-waveform" || layout === "stereo-spectrum";
    this.magnitudes = typeof layout === "object" ? new MagnitudeAnalyser(bands, layout.magnitudes) : null;
    this.spectra = (isStereo ? [STEREO_BANDS, STEREO_BANDS] : [bands]).map((count) => new SpectrumAnalyser(count));
    this.channels = [0, 1].map(() => new Float32Array((this.magnitudes ?? this.spectra[0]).length));
    /** The top of the waveform in each of the last frames, with the newest last. */
    this.peaks = Array(bands).fill(0);
    const width = history === "Levels" ? 4 : 2 * bands;
    const isDeep = history === "Decibels";
    this.history = history && new HistoryTexture(width, isDeep ? 32 : 8, isDeep ? SILENT_DECIBELS : 0);
  }

  /**
   * Analyses the samples in `channels`.
   * @param {boolean} isNewFrame
   * @returns {Texels | null} `null` if the texture stays as it is.
   */
  read(isNewFrame) {
    const { layout, bands, history } = this.resource;
    const [left, right] = this.channels;
    const mono = left.map((level, index) => (level + right[index]) / 2);
    if (this.magnitudes) {
      if (!isNewFrame) return null;
      return {
        size: [bands, 1],
        channels: 1,
        bits: 32,
        bytes: new Uint8Array(this.magnitudes.read(mono).slice().buffer),
      };
    }
    const [first] = this.spectra;
    this.spectra.forEach((analyser, side) => analyser.read(this.spectra.length > 1 ? this.channels[side] : mono));
    if (this.history) {
      if (isNewFrame) this.history.push(historyRow(history, first).flatMap((level) => [level, level, level, level]));
      return this.history.texels;
    }
    /** @type {(rows: number, channels: number, levels: number[]) => Texels} */
    const texels = (rows, channels, levels) => ({
      size: [bands, rows],
      channels,
      bits: 8,
      bytes: new Uint8Array(levels),
    });
    if (layout === "rows") return texels(2, 1, [...first.spectrum(bands), ...first.waveform(bands)]);
    if (layout === "channels") {
      const waveform = first.waveform(bands);
      if (isNewFrame) this.peaks = [...this.peaks.slice(1), Math.max(...waveform)];
      const levels = first
        .spectrum(bands)
        .flatMap((level, column) => [level, waveform[column], this.peaks[column], 255]);
      return texels(1, 4, levels);
    }
    const sides = this.spectra.flatMap((side) =>
      layout === "stereo-waveform" ? side.waveform(bands) : side.spectrum(bands),
    );
    return texels(
      2,
      4,
      sides.flatMap((level) => [level, level, level, 255]),
    );
  }
}

/** @implements {Feed} */
export class SoundTexture {
  remembers = true;
  /** @type {Texels | null} */
  contents = null;
  time = 0;
  /** The scene's time at the last analysis. */
  analysedAt = NaN;

  /**
   * @param {AnalysedSound} resource
   * @param {Media} media
   */
  constructor(resource, media) {
    this.resource = resource;
    this.media = media;
    this.analysis = new SoundAnalysis(resource);
  }

  /**
   * @param {Inputs} inputs
   * @param {Moment} moment
   */
  update({ frame }, moment) {
    if (moment === "same" && frame.time === this.analysedAt) return;
    if (moment === "first") this.analysis = new SoundAnalysis(this.resource);
    this.analysedAt = frame.time;
    const source = this.resource.sound;
    const sound = soundOf(source, this.media);
    const newest = sound.newest?.();
    const { channels } = this.analysis;
    sound.read((newest ?? sampleAt(frame.time)) - channels[0].length, channels);
    const stored = typeof source === "number" && this.media.sounds[source];
    this.time = stored ? positionInCut(stored.cut, frame.time) : (newest ?? 0) / SAMPLE_RATE;

    const texels = this.analysis.read(moment !== "same");
    // A history is changed in place, so its bytes cannot be compared. Any other texture stays the same in silence.
    const isSame = !this.resource.history && areEqual(texels?.bytes ?? [], this.contents?.bytes ?? []);
    if (texels && !isSame) this.contents = texels;
  }
}
