// Acts on a playing page as a viewer does, and watches its screen and its GPU.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { scene } from "./scenes.js";
import { pixelAt, Project, screenshot } from "./support.js";

export const [BLACK, RED, GREEN, BLUE] = [
  [0, 0, 0],
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
];

export const pageOf = (toml, body, options, declarations) =>
  new Project({ "scene.glsl": scene(toml, body, declarations) }).page("scene.glsl", options);

export const playing = (tab) => tab.waitForSelector('[data-state="playing"]');
export const click = (tab, name) => tab.locator(`::-p-aria(${name})`).click();

/** Waits until a pixel of the screen has a colour, or passes a test. The place is clear of the bar and the drawer. */
export async function until(tab, wanted, [x, y] = [20, 100]) {
  const isRight = Array.isArray(wanted)
    ? (seen) => seen.every((level, at) => Math.abs(level - wanted[at]) <= 2)
    : wanted;
  let seen;
  for (let attempt = 0; attempt < 300; attempt++, await sleep(100)) {
    seen = pixelAt(await screenshot(tab), x, y);
    if (isRight(seen)) return seen;
  }
  assert.fail(`the pixel is ${seen}, and not ${wanted}`);
}

/** Runs in a page, and counts its submissions. */
export function countSubmissions() {
  window.submissions = 0;
  const { submit } = GPUQueue.prototype;
  GPUQueue.prototype.submit = function (commands) {
    window.submissions++;
    submit.call(this, commands);
  };
}

/** Lets a test count the page's submissions, and lose its device. */
export async function spying(tab) {
  await tab.evaluateOnNewDocument(countSubmissions);
  await tab.evaluateOnNewDocument(() => {
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (descriptor) {
      return (window.device = await requestDevice.call(this, descriptor));
    };
  });
}

/** Waits until the page gives its GPU no work for a while. */
export async function untilAtRest(frame) {
  for (let attempt = 0; attempt < 30; attempt++) {
    const before = await frame.evaluate(() => window.submissions);
    await sleep(1000);
    if (before === (await frame.evaluate(() => window.submissions))) return before;
  }
  assert.fail("the page keeps drawing");
}

export const drawsAgain = (frame, count) => frame.waitForFunction((count) => window.submissions > count + 5, {}, count);
