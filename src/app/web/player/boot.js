// The only script that a page holds as text. It unpacks the player, which is the last blob, and runs it.

import { readBlob, textOf } from "./blobs.js";

async function runPlayer() {
  const number = document.querySelectorAll("script[id^='blob-']").length - 1;
  const script = document.createElement("script");
  script.textContent = `"use strict"; {\n${textOf(await readBlob(number))}}`;
  document.body.append(script);
}

const hasStarted = runPlayer();

// Calls that come before the player has put its own interface here wait for it, in order.
window.grimoire = {
  play: () => void hasStarted.then(() => window.grimoire.play()),
  pause: () => void hasStarted.then(() => window.grimoire.pause()),
  seek: (seconds) => void hasStarted.then(() => window.grimoire.seek(seconds)),
  set: (name, value) => void hasStarted.then(() => window.grimoire.set(name, value)),
  capture: (frame, width, height) => hasStarted.then(() => window.grimoire.capture(frame, width, height)),
};
