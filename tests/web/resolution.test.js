// The choice of resolution, against GPUs and displays that are simulated, so that no real time is measured.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Resolution } from "../../src/app/web/player/resolution.js";

const FULL = [3840, 2160];

/** Plays for ten minutes. Returns the pixels and the milliseconds of each frame. */
function play({ fixedCost = 0, costOfFull, displayRate = 60, mayLower = true }) {
  const resolution = new Resolution({ clock: { rate: 60 }, hasSizedState: !mayLower });
  const tick = 1000 / displayRate;
  const frames = [];
  for (let now = 0; now < 600_000;) {
    const [width, height] = resolution.size(FULL, 8192);
    const share = (width * height) / (FULL[0] * FULL[1]);
    const busy = fixedCost + costOfFull * share;
    const interval = Math.max(tick, busy);
    now += interval;
    resolution.record(now, busy, width * height, { mayLower, mayRaise: mayLower });
    frames.push({ now, share, interval });
  }
  return frames;
}

const after = (frames, seconds) => frames.filter(({ now }) => now > 1000 * seconds);

test("a fast GPU soon draws every pixel, on a slow display too", () => {
  for (const displayRate of [30, 60, 144]) {
    assert.ok(after(play({ costOfFull: 4, displayRate }), 3).every(({ share }) => share === 1));
  }
});

test("a weak GPU holds the rate with fewer pixels, and does not hunt", () => {
  for (const costOfFull of [30, 100, 2000]) {
    const frames = after(play({ fixedCost: 1, costOfFull }), 10);
    const slow = frames.filter(({ interval }) => interval > 22);
    const changes = frames.filter(({ share }, index) => index > 0 && share !== frames[index - 1].share);
    assert.ok(
      slow.length < 0.02 * frames.length && changes.length < 30,
      `${slow.length} slow, ${changes.length} changes`,
    );
    assert.ok(frames.at(-1).share * costOfFull > 8, "it gave up more pixels than it had to");
  }
});

test("the picture stays sharp if fewer pixels do not help", () => {
  assert.ok(after(play({ fixedCost: 60, costOfFull: 5 }), 10).every(({ share }) => share > 0.1));
});

test("a simulation that must not be disturbed keeps its size", () => {
  assert.equal(new Set(play({ costOfFull: 500, mayLower: false }).map(({ share }) => share)).size, 1);
});
