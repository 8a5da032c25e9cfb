// Moving pictures: short clips whose frames are stored exactly, movies that the browser decodes, and the camera.

import { blobs, unpack } from "../blobs.js";
import { clamp, modulo } from "../numbers.js";
import { positionInCut } from "./cut.js";

/** A frame shows from this long before its time, since files round their times. */
const FRAME_TOLERANCE_SECONDS = 0.0006;
/** A movie that is further than this from the scene's time jumps. Otherwise it speeds up or slows down a little. */
const MAX_DRIFT_SECONDS = 0.3;

/**
 * A clip that has ended stays a millisecond before its end.
 * @type {(cut: Cut, time: number) => number}
 */
const positionInClip = (cut, time) => Math.min(positionInCut(cut, time), (cut.end ?? Infinity) - 0.001);

/** @implements {Feed} */
export class FramesFeed {
  /** @param {ClipOfFrames} clip */
  constructor(clip) {
    this.clip = clip;
    this.stated = clip.stated;
    this.frames = clip.frames.map(({ texels }) => unpack(texels));
    this.contents = this.frames[0];
    this.time = 0;
  }

  /** @param {Inputs} inputs */
  update({ frame }) {
    this.time = positionInClip(this.clip.cut, frame.time);
    const next = this.clip.frames.findIndex(({ start }) => start > this.time + FRAME_TOLERANCE_SECONDS);
    this.contents = this.frames[(next < 0 ? this.frames.length : Math.max(next, 1)) - 1];
  }
}

/** @type {WeakMap<ClipOfMovie, string>} */
const movieAddresses = new WeakMap();

/** @implements {Feed} */
export class MovieFeed {
  /** @type {Contents | null} */
  contents = null;
  time = 0;
  /** The frame that the paused movie has been told to show. */
  soughtFrame = -1;
  video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, preload: "auto" });

  /**
   * @param {ClipOfMovie} clip
   * @param {Media} media
   */
  constructor(clip, media) {
    this.clip = clip;
    this.stated = clip.stated;
    const address = movieAddresses.get(clip) ?? URL.createObjectURL(new Blob([blobs[clip.blob]], { type: clip.type }));
    movieAddresses.set(clip, address);
    this.video.loop = clip.cut.loops;
    this.video.src = address;
    this.video.addEventListener("error", () => media.fail(this.decodingError()));
    this.video.addEventListener("seeked", () => {
      this.showVideo();
      media.wake();
    });
  }

  decodingError() {
    return new Error(`This browser cannot play the piece's video, which is ${this.clip.type}.`);
  }

  showVideo() {
    const { size, alphaRow, isFlipped } = this.clip;
    this.contents = { size, video: this.video, alphaRow, isFlipped };
  }

  /**
   * The position within the movie, in frames.
   * @param {number} time
   */
  frameAt(time) {
    const { cut, rate, firstFrame, frameCount } = this.clip;
    const frame = (positionInCut(cut, time) + FRAME_TOLERANCE_SECONDS) * rate - firstFrame;
    return clamp(frame, 0, frameCount - 0.5);
  }

  /** @param {number} time */
  stopAt(time) {
    const frame = Math.floor(this.frameAt(time));
    if (frame === this.soughtFrame) return;
    this.soughtFrame = frame;
    this.video.pause();
    this.video.currentTime = (frame + 0.5) / this.clip.rate;
  }

  /** @param {string} event */
  async until(event) {
    await new Promise((resolve, reject) => {
      if (this.video.error) reject(this.decodingError());
      this.video.addEventListener(event, resolve, { once: true });
      this.video.onerror = () => reject(this.decodingError());
    });
  }

  /** @param {number} time */
  async seek(time) {
    if (this.video.readyState < HTMLMediaElement.HAVE_METADATA) await this.until("loadedmetadata");
    this.stopAt(time);
    if (this.video.seeking) await this.until("seeked");
  }

  /** @param {Inputs} inputs */
  update({ frame, isPlaying }) {
    const { video, clip } = this;
    this.time = positionInClip(clip.cut, frame.time);
    const hasEnded = !clip.cut.loops && this.frameAt(frame.time) >= clip.frameCount - 1;
    if (!isPlaying || hasEnded || frame.time < 0) return this.stopAt(frame.time);
    if (video.seeking) return;

    this.soughtFrame = -1;
    const wanted = this.frameAt(frame.time) / clip.rate;
    const length = clip.frameCount / clip.rate;
    const ahead = wanted - video.currentTime;
    const lag = (clip.cut.loops ? modulo(ahead + length / 2, length) - length / 2 : ahead) / clip.cut.speed;
    if (Math.abs(lag) > MAX_DRIFT_SECONDS) {
      video.currentTime = wanted;
      return;
    }
    if (video.ended) return;
    video.playbackRate = clamp(clip.cut.speed * (1 + Math.round(lag * 10) / 20), 1 / 16, 16);
    // A phone that saves power may refuse to play. The movie then goes on in jumps.
    if (video.paused) video.play().catch(() => {});
    this.showVideo();
  }

  rest() {
    this.video.pause();
  }
}

/** @implements {Feed} */
export class CameraFeed {
  /**
   * @param {PackedTexels} placeholder What shaders read while the camera is off.
   * @param {boolean} isFlipped
   * @param {Media} media
   */
  constructor(placeholder, isFlipped, media) {
    this.placeholder = unpack(placeholder);
    this.isFlipped = isFlipped;
    this.media = media;
    /** @type {Contents} */
    this.contents = this.placeholder;
  }

  update() {
    const video = this.media.camera;
    if (!video?.videoWidth) {
      this.contents = this.placeholder;
      return;
    }
    this.contents = { size: [video.videoWidth, video.videoHeight], video, alphaRow: 0, isFlipped: this.isFlipped };
  }
}
