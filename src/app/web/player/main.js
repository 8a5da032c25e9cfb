// Starts the page, and gives scripts `window.grimoire`.

import { readAddress } from "./page/address.js";
import { setUpBar } from "./page/bar.js";
import { setUpDevices } from "./page/devices.js";
import { setUpDrawer } from "./page/drawer.js";
import { byId } from "./page/elements.js";
import { followEvents } from "./page/events.js";
import { Player } from "./player.js";
import { ControlValues, parseNumbers } from "./values.js";

/** The longest side of a capture. Every device can draw this. */
const MAX_CAPTURE_SIDE = 8192;

/**
 * For a viewer who asks for less motion, the piece waits at the frame of its still.
 * @param {Player} player
 */
function honourReducedMotion(player) {
  const preference = matchMedia("(prefers-reduced-motion: reduce)");
  preference.onchange = () => preference.matches && player.setPlaying(false);
  if (!preference.matches) return;
  player.setPlaying(false);
  player.timeline.firstShown = player.piece.clock.still;
}

/** @type {(player: Player) => Window["grimoire"]} */
function scriptInterface(player) {
  return {
    play: () => player.setPlaying(true),
    pause: () => player.setPlaying(false),
    seek(seconds) {
      if (!Number.isFinite(seconds)) throw new Error("seek takes a number of seconds.");
      player.seek(seconds);
    },
    set(name, value) {
      player.values.set(
        name,
        typeof value === "object" ? Array.from(value ?? [], Number) : parseNumbers(String(value)),
      );
    },
    async capture(frame, width, height) {
      if (!Number.isSafeInteger(frame) || frame < 0) throw new Error("capture takes the number of a frame, from 0.");
      if (![width, height].every((side) => Number.isInteger(side) && side >= 1 && side <= MAX_CAPTURE_SIDE)) {
        throw new Error(`capture takes a width and a height from 1 to ${MAX_CAPTURE_SIDE}.`);
      }
      return player.capture(frame, [width, height]);
    },
  };
}

function startPage() {
  /** @type {Piece} */
  const piece = JSON.parse(byId("piece").textContent ?? "");
  const values = new ControlValues(piece);
  const player = new Player(piece, /** @type {HTMLCanvasElement} */ (byId("picture")), values);
  readAddress(piece, values);
  addEventListener("hashchange", () => readAddress(piece, values));
  honourReducedMotion(player);
  followEvents(player);
  setUpBar(player);
  setUpDrawer(piece, values);
  if (piece.heard.length + piece.synths.length > 0 || piece.uses.camera || piece.uses.microphone) setUpDevices(player);
  window.grimoire = scriptInterface(player);
}

startPage();
