// Plays a piece in a canvas: opens the device, draws a frame whenever one is due, and recovers from a lost device.

import { loadBlobs } from "./blobs.js";
import { CaptureRun } from "./capture.js";
import { Gpu } from "./gpu/device.js";
import { areEqual } from "./numbers.js";
import { Keyboard, Mouse } from "./playback/inputs.js";
import { Renderer } from "./renderer.js";
import { Resolution } from "./resolution.js";
import { StoredSound } from "./sound/sounds.js";
import { Timeline } from "./timeline.js";

/** @import { Speaker } from "./sound/speaker.js" */
/** @import { ControlValues } from "./values.js" */

const MAX_FRAMES_IN_FLIGHT = 2;
const WARM_UP_FRAMES_AT_ONCE = 8;
/** A picture that has not changed for this long is drawn once more, with more pixels. */
const SHARPEN_AFTER_MILLISECONDS = 300;
/** Lowering the resolution starts a simulation again, so that is done only this soon after its start. */
const SETTLING_MILLISECONDS = 5000;
/** The player gives up if the device is lost more often than this within a minute. */
const MAX_LOSSES = 4;
/** The first frame waits this long at most for movies, since a phone that saves power may not load them. */
const MOVIE_WAIT_MILLISECONDS = 3000;

/** @param {number} milliseconds */
const after = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Sends `change` when it starts or stops playing, first shows a frame, or fails. */
export class Player extends EventTarget {
  mouse = new Mouse();
  keyboard = new Keyboard();
  /** @type {Speaker | null} */
  speaker = null;
  /** @type {{ gpu: Gpu, renderer: Renderer, synths: Renderer[], context: GPUCanvasContext } | null} */
  stage = null;
  /** @type {string | null} Why the piece cannot play. */
  failure = null;
  hasShownFrame = false;
  /** Whether the viewer has pressed a key or a button that the scene reads, and so may have state to lose. */
  isTouched = false;
  isVisible = true;
  /** The canvas's size in the display's pixels. */
  fullSize = [0, 0];
  /** @type {Size} */
  drawnSize = [];
  /** Whether the picture has kept an earlier size, and is scaled to fit inside the canvas. */
  keepsSize = false;
  isTickRequested = false;
  framesInFlight = 0;
  finishedAt = 0;
  startedAt = 0;
  sharpenTimer = 0;
  /** @type {number[]} */
  lossTimes = [];
  /** @type {CaptureRun | null} */
  captureRun = null;
  /** @type {Promise<unknown>} Captures wait for each other. */
  captures = Promise.resolve();
  captureCount = 0;

  /**
   * @param {Piece} piece
   * @param {HTMLCanvasElement} canvas
   * @param {ControlValues} values
   */
  constructor(piece, canvas, values) {
    super();
    this.piece = piece;
    this.canvas = canvas;
    this.values = values;
    this.timeline = new Timeline(piece);
    this.resolution = new Resolution(piece);
    /** @type {Media} */
    this.media = {
      sounds: [],
      microphone: null,
      camera: null,
      wake: () => this.redraw(),
      fail: (error) => this.fail(error),
    };
    values.addEventListener("change", () => this.redraw());
    this.loaded = this.load();
    this.opened = this.open();
  }

  async load() {
    await loadBlobs(this.piece.blobCount);
    for (const sound of this.piece.sounds) this.media.sounds.push(await StoredSound.decode(sound));
  }

  async open() {
    const { piece, media, canvas } = this;
    let isLost = false;
    try {
      const [gpu] = await Promise.all([Gpu.open(piece), this.loaded]);
      const { device } = gpu;
      void device.lost.then(() => {
        isLost = true;
        return this.recover();
      });
      device.addEventListener("uncapturederror", ({ error }) => {
        this.fail(new Error(`This device refused the piece: ${error.message.trim().split("\n")[0]}`));
      });
      const [renderer, ...synths] = await Promise.all(
        [piece, ...piece.synths].map(({ plan }) => Renderer.create(gpu, plan, media)),
      );
      await Promise.race([renderer.seek(this.timeline.frame.time), after(MOVIE_WAIT_MILLISECONDS)]);
      const context = /** @type {GPUCanvasContext} */ (canvas.getContext("webgpu"));
      const alphaMode = piece.keepsAlpha ? "premultiplied" : "opaque";
      context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat(), alphaMode });
      this.stage = { gpu, renderer, synths, context };
      this.redraw();
    } catch (error) {
      if (isLost) return;
      // After a loss, the browser may need a while before it has an adapter again.
      if (this.lossTimes.length > 0) void this.recover();
      else this.fail(error);
    }
  }

  /** @param {unknown} error */
  fail(error) {
    this.rest();
    this.failure ??= error instanceof Error ? error.message : String(error);
    this.dispatchEvent(new Event("change"));
  }

  /** The scene's state was on the device, so that starts again. A scene with no state goes on from where it was. */
  async recover() {
    await this.opened;
    if (this.failure) return;
    this.rest();
    [this.stage, this.captureRun, this.framesInFlight] = [null, null, 0];
    const now = performance.now();
    this.lossTimes = [...this.lossTimes.filter((time) => now - time < 60000), now];
    if (this.lossTimes.length > MAX_LOSSES) return this.fail(new Error("The graphics device keeps being lost."));
    // A frame that takes too long is the usual cause of a loss that repeats.
    if (this.lossTimes.length > 1) this.resolution.halve();
    if (this.piece.plan.hasState) this.restartState();
    this.opened = after(250 * this.lossTimes.length).then(() => this.open());
  }

  /** Music that someone is listening to does not jump back. */
  restartState() {
    this.timeline.restartState(this.speaker !== null);
  }

  /** @param {boolean} isPlaying */
  setPlaying(isPlaying) {
    if (isPlaying === this.timeline.isPlaying) return;
    this.rest();
    this.timeline.setPlaying(isPlaying);
    this.redraw();
    this.dispatchEvent(new Event("change"));
  }

  /** @param {number} time */
  seek(time) {
    this.timeline.seek(time);
    this.redraw();
  }

  /** @param {boolean} isVisible */
  setVisible(isVisible) {
    this.isVisible = isVisible;
    if (isVisible) this.redraw();
    else this.rest();
  }

  /** Stops the sound and the movies, and makes the time stand until the next frame. */
  rest() {
    this.speaker?.stop();
    this.stage?.renderer.rest();
    this.timeline.shownAt = null;
    this.resolution.interrupt();
  }

  redraw() {
    this.timeline.redraw();
    this.requestTick();
  }

  requestTick() {
    if (this.isTickRequested) return;
    this.isTickRequested = true;
    requestAnimationFrame((now) => {
      this.isTickRequested = false;
      try {
        this.tick(now);
      } catch (error) {
        this.fail(error);
      }
    });
  }

  /** @param {number} now */
  tick(now) {
    const { stage, timeline } = this;
    const isIdle = this.failure || !this.isVisible || this.captureCount > 0 || this.fullSize.includes(0);
    if (!stage || isIdle || this.framesInFlight >= MAX_FRAMES_IN_FLIGHT) return;
    this.chooseSize(stage.gpu);
    const wasWarmingUp = timeline.isWarmingUp;
    let hasDrawn = this.drawFrame(now, stage.renderer);
    for (let count = 1; count < WARM_UP_FRAMES_AT_ONCE && timeline.isWarmingUp; count++) {
      hasDrawn = this.drawFrame(now, stage.renderer) || hasDrawn;
    }
    if (wasWarmingUp) this.startedAt = now;
    if (!timeline.isWarmingUp && (hasDrawn || wasWarmingUp)) this.present(stage);
    if (hasDrawn) this.awaitFrame(stage.gpu, wasWarmingUp);
    if (timeline.shownAt !== null) {
      this.speaker?.follow(
        timeline.frame.time + (performance.now() - timeline.shownAt) / 1000,
        stage.synths,
        this.values.changed,
      );
    }
    if (timeline.isPlaying || timeline.isWarmingUp || timeline.due) this.requestTick();
  }

  /**
   * A simulation seldom fills the new part of a larger buffer, and loses what a smaller one cuts off. So it starts again at
   * a new size. One that the viewer has touched or paused keeps its size instead, and its picture is scaled.
   * @param {Gpu} gpu
   */
  chooseSize(gpu) {
    const { timeline } = this;
    const size = this.resolution.size(this.fullSize, gpu.device.limits.maxTextureDimension2D);
    const isResized = !areEqual(size, this.drawnSize);
    const wouldLoseState = isResized && this.piece.hasSizedState && timeline.due !== "first";
    const hasPlayed = timeline.frame.number > timeline.firstShown;
    this.keepsSize = wouldLoseState && hasPlayed && (this.keepsSize || this.isTouched || !timeline.isPlaying);
    this.canvas.classList.toggle("kept-size", this.keepsSize);
    if (!isResized || this.keepsSize) return;
    if (wouldLoseState) this.restartState();
    this.drawnSize = size;
    timeline.redraw();
  }

  /**
   * Returns whether the GPU got any work.
   * @param {number} now
   * @param {Renderer} renderer
   */
  drawFrame(now, renderer) {
    const { timeline, mouse, keyboard, values } = this;
    const moment = timeline.tick(now);
    if (!moment) return false;
    if (moment === "first") this.isTouched = false;
    const isPlaying = timeline.isPlaying && !timeline.isWarmingUp;
    const inputs = { frame: timeline.frame, mouse, keyboard, values: values.changed, isPlaying };
    const hasDrawn = renderer.draw(inputs, { size: this.drawnSize, moment });
    if (moment !== "same") {
      mouse.isNewPress = false;
      keyboard.endFrame();
      values.releaseButtons();
    }
    return hasDrawn;
  }

  /** @param {NonNullable<Player["stage"]>} stage */
  present({ gpu, renderer, context }) {
    const { canvas, drawnSize } = this;
    if (!areEqual([canvas.width, canvas.height], drawnSize)) [canvas.width, canvas.height] = drawnSize;
    const texture = context.getCurrentTexture();
    const target = { view: texture.createView(), format: texture.format };
    const blit = this.piece.keepsAlpha ? "show_with_alpha" : "present";
    gpu.submit((encoder) => gpu.blit(encoder, blit, renderer.runner.screen.view(), target));
    if (this.hasShownFrame) return;
    this.hasShownFrame = true;
    this.dispatchEvent(new Event("change"));
  }

  /**
   * Measures the frame that was just submitted, and lets the next one start when it is done.
   * @param {Gpu} gpu
   * @param {boolean} isWarmUp
   */
  async awaitFrame(gpu, isWarmUp) {
    const { resolution, piece } = this;
    const [submittedAt, pixels] = [performance.now(), resolution.drawn];
    clearTimeout(this.sharpenTimer);
    this.framesInFlight++;
    // The wait fails on a lost device, which `recover` deals with.
    await gpu.device.queue.onSubmittedWorkDone().catch(() => {});
    if (this.stage?.gpu !== gpu) return;
    this.framesInFlight--;
    const now = performance.now();
    const busy = now - Math.max(submittedAt, this.finishedAt);
    this.finishedAt = now;
    const isSettling = !this.isTouched && submittedAt - this.startedAt < SETTLING_MILLISECONDS;
    if (isWarmUp || !this.timeline.isPlaying) resolution.interrupt();
    resolution.record(now, busy, pixels, {
      mayLower: !piece.hasSizedState || isSettling,
      mayRaise: !piece.hasSizedState,
    });
    if (!piece.hasSizedState && this.framesInFlight === 0) {
      this.sharpenTimer = setTimeout(() => resolution.sharpen() && this.redraw(), SHARPEN_AFTER_MILLISECONDS);
    }
    this.requestTick();
  }

  /**
   * The data URL of a PNG of a frame. The page's own playing waits meanwhile, and then goes on undisturbed.
   * @param {number} frame
   * @param {Size} size
   */
  capture(frame, size) {
    const values = new Map(this.values.changed);
    const number = frame + this.piece.clock.warmUp;
    this.captureCount++;
    this.rest();
    const capture = this.captures.then(async () => {
      while (!this.stage && !this.failure) await this.opened;
      if (this.failure || !this.stage) throw new Error(this.failure ?? undefined);
      const earlier = this.captureRun;
      this.captureRun = null;
      const goesOn = earlier?.leadsTo(number, size, values);
      if (!goesOn) earlier?.renderer.destroy();
      const run = (goesOn && earlier) || (await CaptureRun.create(this.stage.gpu, this.media, size, values));
      const address = await run.capture(number);
      if (this.failure) throw new Error(this.failure);
      this.captureRun = run;
      return address;
    });
    const finish = () => {
      this.captureCount--;
      this.requestTick();
    };
    this.captures = capture.then(finish, finish);
    return capture;
  }
}
