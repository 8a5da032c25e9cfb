// The resources that change as a scene plays. Those that follow the keyboard, the pointer and the screen are here.

import { areEqual } from "../numbers.js";
import { BandFollower } from "../sound/follower.js";
import { SoundTexture } from "../sound/texture.js";
import { CameraFeed, FramesFeed, MovieFeed } from "./clips.js";
import { HistoryTexture } from "./history.js";
import { KEY_COUNT } from "./inputs.js";

/** @type {(rows: number) => Feed} */
function keyboardFeed(rows) {
  let bytes = new Uint8Array();
  return {
    contents: null,
    update({ keyboard }) {
      const current = keyboard.rows.subarray(0, rows * KEY_COUNT);
      if (areEqual(bytes, current)) return;
      bytes = current.slice();
      this.contents = { size: [KEY_COUNT, rows], channels: 1, bits: 8, bytes };
    },
  };
}

/** @type {() => Feed} */
function touchFeed() {
  const history = new HistoryTexture(32, 32, 0);
  let wasHeld = false;
  let pressTime = 0;
  return {
    contents: history.texels,
    update({ mouse, frame }, moment, screen, time) {
      const share = mouse.share(screen);
      if (!share || moment !== "next") return;
      if (mouse.isHeld && !wasHeld) pressTime = time?.shaderSeconds ?? frame.time;
      wasHeld = mouse.isHeld;
      history.push([2 * share[0] - 1, 2 * share[1] - 1, Number(wasHeld), pressTime]);
      this.contents = history.texels;
    },
  };
}

/** @type {(picture: ScaledPicture) => Feed} */
function scaledFeed({ texels, proportions }) {
  return {
    contents: null,
    update(_inputs, _moment, screen) {
      const scale = Math.min(screen[0] / proportions[0], screen[1] / proportions[1]);
      const size = proportions.map((side) => Math.max(1, Math.round(side * scale)));
      if (!areEqual(size, this.contents?.size ?? [])) this.contents = { size, original: texels };
    },
  };
}

/**
 * A page has the code of clips and sounds only if its scene has such resources.
 * @type {(resource: Resource | null, media: Media) => Feed | null}
 */
export function feedOf(resource, media) {
  switch (resource?.kind) {
    case "keyboard":
      return keyboardFeed(resource.rows);
    case "touch":
      return touchFeed();
    case "scaled":
      return scaledFeed(resource);
    case "frames":
      return new FramesFeed(resource);
    case "movie":
      return new MovieFeed(resource, media);
    case "camera":
      return new CameraFeed(resource.placeholder, resource.isFlipped, media);
    case "sound":
      return new SoundTexture(resource, media);
    case "level":
      return new BandFollower(resource, media);
    default:
      return null;
  }
}
