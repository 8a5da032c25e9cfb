// The buttons of the sound, the camera and the microphone. Each is off until its button is clicked.

import { Microphone } from "../sound/sounds.js";
import { Speaker } from "../sound/speaker.js";
import { byId, element, notify } from "./elements.js";

/** @import { Player } from "../player.js" */

/**
 * Shows a button that switches something on and off.
 * @param {string} id
 * @param {(whenEnded: () => void) => Promise<() => void>} switchOn Returns the function that switches it off.
 */
function addSwitch(id, switchOn) {
  const button = byId(id);
  /** @type {(() => void) | null} */
  let stop = null;
  let isStarting = false;
  const switchOff = () => {
    stop?.();
    stop = null;
    button.ariaPressed = "false";
  };
  button.hidden = false;
  button.onclick = async () => {
    if (stop || isStarting) return switchOff();
    isStarting = true;
    try {
      stop = await switchOn(switchOff);
      button.ariaPressed = "true";
    } catch (error) {
      notify(`The ${id} did not start: ${error instanceof Error ? error.message : error}`);
    }
    isStarting = false;
  };
}

/**
 * @param {MediaStreamConstraints} constraints
 * @param {() => void} whenEnded Called if the device is unplugged, or its permission is taken back.
 * @param {(stream: MediaStream) => Promise<() => void>} use
 */
async function openDevice(constraints, whenEnded, use) {
  const stream = await navigator.mediaDevices.getUserMedia(constraints);
  const [track] = stream.getTracks();
  track.onended = whenEnded;
  const release = await use(stream).catch((error) => {
    track.stop();
    throw error;
  });
  return () => {
    track.stop();
    release();
  };
}

/** @param {Player} player */
export function setUpDevices(player) {
  const { piece, media } = player;
  if (piece.heard.length + piece.synths.length > 0) {
    addSwitch("sound", async () => {
      player.speaker = new Speaker(piece, media);
      return () => {
        player.speaker?.close();
        player.speaker = null;
      };
    });
  }
  if (piece.uses.camera) {
    addSwitch("camera", (whenEnded) =>
      openDevice({ video: { width: { ideal: 1280 } } }, whenEnded, async (srcObject) => {
        const video = element("video", { srcObject, muted: true, playsInline: true });
        await video.play();
        media.camera = video;
        player.redraw();
        return () => {
          media.camera = null;
          player.redraw();
        };
      }),
    );
  }
  if (piece.uses.microphone) {
    // What browsers do to a voice would ruin music.
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    addSwitch("microphone", (whenEnded) =>
      openDevice({ audio }, whenEnded, async (stream) => {
        const microphone = new Microphone(stream);
        media.microphone = microphone;
        return () => {
          media.microphone = null;
          void microphone.context.close();
        };
      }),
    );
  }
}
