// The bar with the title and the buttons, and the still that stands in while the piece does not play.

import { byId } from "./elements.js";

/** @import { Player } from "../player.js" */

/** The bar fades once nobody has moved or typed for this long. */
const BAR_MILLISECONDS = 4000;

function fadeWhenIdle() {
  let timer = 0;
  const wake = () => {
    document.body.classList.remove("idle");
    clearTimeout(timer);
    timer = setTimeout(() => document.body.classList.add("idle"), BAR_MILLISECONDS);
  };
  for (const type of ["pointermove", "pointerdown", "focusin"]) addEventListener(type, wake);
  wake();
}

/** @param {Player} player */
export function setUpBar(player) {
  const { timeline, piece } = player;
  const showState = () => {
    document.body.dataset.state = player.failure
      ? "failed"
      : !player.hasShownFrame
        ? "loading"
        : timeline.isPlaying
          ? "playing"
          : "paused";
    byId("play").textContent = timeline.isPlaying ? "Pause" : "Play";
    byId("failure").textContent = player.failure && `This is a still of a live piece. ${player.failure}`;
  };
  player.addEventListener("change", showState);
  showState();
  byId("play").onclick = () => player.setPlaying(!timeline.isPlaying);
  byId("restart").onclick = () => player.seek(piece.clock.start);
  byId("open").textContent = piece.controls.length > 0 ? "Controls" : "About";
  byId("full-screen").hidden = !document.fullscreenEnabled;
  byId("full-screen").onclick = () =>
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
  fadeWhenIdle();
}
