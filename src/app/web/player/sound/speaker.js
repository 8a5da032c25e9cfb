// Plays a scene's sounds and sound passes, in step with the scene's time.

import { clamp, listOf } from "../numbers.js";
import { SAMPLE_RATE, sampleAt } from "../playback/semantics.js";
import { WRAP_SECONDS } from "../playback/time.js";
import { frameOf, untouched } from "../renderer.js";

/** @import { Renderer } from "../renderer.js" */

/** A sound pass draws this many samples at a time, row after row. */
const BLOCK_SIZE = [128, 128];
const BLOCK_SAMPLES = BLOCK_SIZE[0] * BLOCK_SIZE[1];
const BLOCK_CLOCK = { start: 0, rate: SAMPLE_RATE / BLOCK_SAMPLES, date: Date.UTC(2020, 0) };
/** Blocks are drawn this far ahead, so that a slow frame leaves no gap. */
const LOOK_AHEAD_SECONDS = 1.5;
/** A block that begins sooner than this cannot be drawn again in time. */
const REDRAW_SECONDS = 0.15;
/** The sound jumps if it is further than this from the scene's time. */
const MAX_SOUND_DRIFT_SECONDS = 0.15;

/**
 * The values that a sound pass reads, under the names that it has for them.
 * @type {(synth: Piece["synths"][number], values: Values) => [string, number[]][]}
 */
function valuesOfSynth({ prefix, plan }, values) {
  return plan.slots.flatMap(({ name }) => {
    const value = values.get(`${prefix}${name}`);
    return name !== null && value ? [[name, value]] : [];
  });
}

/** @type {(synth: Renderer, number: number, values: Values) => Promise<AudioBuffer>} */
async function drawBlock(synth, number, values) {
  const loopSamples = sampleAt(synth.playback.plan.periods[0] ?? WRAP_SECONDS);
  /** @type {Map<number, Promise<Uint8Array>>} A block in which the sound starts again is made of several drawings. */
  const drawings = new Map();
  const positions = listOf(BLOCK_SAMPLES, (index) => (number * BLOCK_SAMPLES + index) % loopSamples);
  for (const drawn of new Set(positions.map((position) => Math.floor(position / BLOCK_SAMPLES)))) {
    synth.draw(untouched(frameOf(BLOCK_CLOCK, drawn), values), { size: BLOCK_SIZE, moment: "next" });
    drawings.set(drawn, synth.runner.screen.read(16));
  }
  const block = new AudioBuffer({ length: BLOCK_SAMPLES, numberOfChannels: 2, sampleRate: SAMPLE_RATE });
  for (const [drawn, bytes] of drawings) {
    const texels = new Float32Array((await bytes).buffer);
    for (const side of [0, 1]) {
      const channel = block.getChannelData(side);
      positions.forEach((position, index) => {
        const texel = position - drawn * BLOCK_SAMPLES;
        if (texel >= 0 && texel < BLOCK_SAMPLES) channel[index] = clamp(texels[4 * texel + side] || 0, -1, 1);
      });
    }
  }
  return block;
}

/**
 * An unbroken stretch of playing.
 * @typedef {object} SoundRun
 * @property {number} origin The time of the audio context at which the scene's time is 0.
 * @property {number} nextBlock
 * @property {Set<AudioBufferSourceNode>} sources
 * @property {Map<number, AudioBufferSourceNode[]>} blocks The sources of each recent or coming block.
 * @property {string} values What those blocks were drawn with, as JSON.
 */

/** Make this in answer to a click, since browsers keep any other audio context silent. */
export class Speaker {
  context = new AudioContext({ sampleRate: SAMPLE_RATE });
  /** @type {SoundRun | null} */
  run = null;

  /**
   * @param {Piece} piece
   * @param {Media} media
   */
  constructor(piece, media) {
    this.piece = piece;
    this.media = media;
  }

  stop() {
    for (const source of this.run?.sources ?? []) source.stop();
    this.run = null;
  }

  close() {
    this.stop();
    void this.context.close();
  }

  /**
   * Call this at each frame while the scene plays.
   * @param {number} time The scene's time now.
   * @param {Renderer[]} synths
   * @param {Values} values
   */
  follow(time, synths, values) {
    const { context } = this;
    if (context.state !== "running") return void context.resume();
    // What is scheduled now is heard only after the output's latency.
    const origin = sampleAt(context.currentTime - time - (context.outputLatency ?? 0)) / SAMPLE_RATE;
    if (!this.run || Math.abs(this.run.origin - origin) > MAX_SOUND_DRIFT_SECONDS) {
      this.stop();
      this.run = {
        origin,
        nextBlock: Math.max(0, Math.floor(time * BLOCK_CLOCK.rate)),
        sources: new Set(),
        blocks: new Map(),
        values: "",
      };
      for (const { sound, volume } of this.piece.heard) {
        const { buffer, cut } = this.media.sounds[sound];
        this.schedule(this.run, buffer, 0, { loop: cut.loops, gain: volume });
      }
    }
    if (synths.length > 0) this.drawAhead(this.run, time, synths, values);
  }

  /**
   * Draws the blocks that will soon be heard. After a change of a value, those that have not begun are drawn again.
   * @param {SoundRun} run
   * @param {number} time
   * @param {Renderer[]} synths
   * @param {Values} values
   */
  drawAhead(run, time, synths, values) {
    const own = this.piece.synths.map((synth) => valuesOfSynth(synth, values));
    const hasChanged = run.values !== JSON.stringify(own);
    run.values = JSON.stringify(own);
    for (const [number, sources] of run.blocks) {
      const isTooSoon = number / BLOCK_CLOCK.rate < time + REDRAW_SECONDS;
      if (hasChanged && !isTooSoon) {
        for (const source of sources) source.stop();
        run.nextBlock = Math.min(run.nextBlock, number);
      }
      if (number / BLOCK_CLOCK.rate < time - 1 || (hasChanged && !isTooSoon)) run.blocks.delete(number);
    }
    for (; run.nextBlock / BLOCK_CLOCK.rate < time + LOOK_AHEAD_SECONDS; run.nextBlock++) {
      const number = run.nextBlock;
      /** @type {AudioBufferSourceNode[]} */
      const sources = [];
      run.blocks.set(number, sources);
      /** @param {AudioBuffer} block */
      const play = (block) => {
        if (run.blocks.get(number) !== sources) return;
        const source = this.schedule(run, block, number / BLOCK_CLOCK.rate, { loop: false, gain: 1 });
        if (source) sources.push(source);
      };
      // Reading a block fails only on a lost device, from which the player recovers by itself.
      synths.forEach((synth, index) => drawBlock(synth, number, new Map(own[index])).then(play, () => {}));
    }
  }

  /**
   * Plays what is left of a buffer that starts at a time of the scene.
   * @param {SoundRun} run
   * @param {AudioBuffer} buffer
   * @param {number} start
   * @param {{ loop: boolean, gain: number }} options
   */
  schedule(run, buffer, start, { loop, gain }) {
    const { context } = this;
    const missed = Math.max(0, sampleAt(context.currentTime - run.origin - start) / SAMPLE_RATE);
    if (run !== this.run || (missed >= buffer.duration && !loop)) return null;
    const source = new AudioBufferSourceNode(context, { buffer, loop });
    source.connect(new GainNode(context, { gain })).connect(context.destination);
    source.start(Math.max(0, run.origin + start + missed), missed % buffer.duration);
    source.onended = () => run.sources.delete(source);
    run.sources.add(source);
    return source;
  }
}
