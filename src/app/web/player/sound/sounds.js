// The sounds that a page holds, and the microphone, as samples that can be read from any position.

import { blobs } from "../blobs.js";
import { SAMPLE_RATE, sampleAt } from "../playback/semantics.js";

/** The most samples that an `AnalyserNode` keeps. */
const MICROPHONE_SAMPLES = 32768;

/** @implements {Sound} */
export class StoredSound {
  /** @param {PackedSound} packed */
  static async decode({ blob, length, marker, cut }) {
    const buffer = new AudioBuffer({ length, numberOfChannels: 2, sampleRate: SAMPLE_RATE });
    if (marker === null) {
      const levels = new Int16Array(blobs[blob].buffer);
      for (const side of [0, 1]) {
        const channel = buffer.getChannelData(side);
        for (let index = 0; index < length; index++) channel[index] = levels[2 * index + side] / 32768;
      }
    } else {
      const decoded = await new OfflineAudioContext(2, 1, SAMPLE_RATE).decodeAudioData(blobs[blob].slice().buffer);
      const lead = decoded.getChannelData(0).subarray(0, marker);
      const first = lead.indexOf(Math.max(...lead)) + marker;
      for (const side of [0, 1])
        buffer.copyToChannel(decoded.getChannelData(side).subarray(first, first + length), side);
    }
    return new StoredSound(buffer, cut);
  }

  /**
   * @param {AudioBuffer} buffer
   * @param {Cut} cut
   */
  constructor(buffer, cut) {
    this.buffer = buffer;
    this.cut = cut;
  }

  /**
   * @param {number} first
   * @param {Float32Array[]} channels
   */
  read(first, channels) {
    const { length } = this.buffer;
    channels.forEach((channel, side) => {
      const stored = this.buffer.getChannelData(side);
      for (let index = 0; index < channel.length; index++) {
        const number = first + index;
        channel[index] = number >= 0 && (number < length || this.cut.loops) ? stored[number % length] : 0;
      }
    });
  }
}

/** @implements {Sound} */
export class Microphone {
  context = new AudioContext({ sampleRate: SAMPLE_RATE });
  recent = [0, 1].map(() => new Float32Array(MICROPHONE_SAMPLES));
  /** The number after the last sample of `recent`. */
  end = 0;

  /** @param {MediaStream} stream */
  constructor(stream) {
    // The gain node makes two channels of a mono microphone.
    const stereo = new GainNode(this.context, { channelCount: 2, channelCountMode: "explicit" });
    const splitter = this.context.createChannelSplitter(2);
    this.source = this.context.createMediaStreamSource(stream);
    this.source.connect(stereo).connect(splitter);
    this.taps = [0, 1].map((side) =>
      splitter.connect(new AnalyserNode(this.context, { fftSize: MICROPHONE_SAMPLES }), side),
    );
  }

  newest() {
    this.end = sampleAt(this.context.currentTime);
    this.taps.forEach((tap, side) => /** @type {AnalyserNode} */ (tap).getFloatTimeDomainData(this.recent[side]));
    return this.end;
  }

  /**
   * @param {number} first
   * @param {Float32Array[]} channels
   */
  read(first, channels) {
    const start = first - this.end + MICROPHONE_SAMPLES;
    channels.forEach((channel, side) => {
      for (let index = 0; index < channel.length; index++) channel[index] = this.recent[side][start + index] ?? 0;
    });
  }
}

/** @type {Sound} */
const SILENCE = { read: (_, channels) => channels.forEach((channel) => channel.fill(0)) };

/** @type {(source: SoundSource, media: Media) => Sound} */
export function soundOf(source, media) {
  if (typeof source === "number") return media.sounds[source];
  return (source && media.microphone) ?? SILENCE;
}
