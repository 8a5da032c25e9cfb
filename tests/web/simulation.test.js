// What becomes of a page's state when its window is resized, it is paused, or its device is lost.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launch, visit } from "./support.js";
import { BLACK, BLUE, click, drawsAgain, pageOf, playing, spying, until, untilAtRest } from "./viewer.js";

const browser = await launch();
after(() => browser.close());

const COUNTER = [
  `[count]\nbuffer = true\n[[pass]]\nbuffer = "count"\nn = "count"\n[[pass]]\nn = "count"`,
  `c = texelFetch(n, ivec2(p), 0);
#ifdef GRIM_PASS_0
    c += 1.0;
#else
    c = vec4(c.r / 255.0, c.r == float(iFrame + 1), 0, 1);
#endif`,
];

test("with reduced motion, the page waits at the frame of its still", async () => {
  const use = async (tab) => {
    await tab.waitForSelector('[data-state="paused"]');
    await untilAtRest(tab);
    await until(tab, [42, 255, 0]);
    await click(tab, "Play");
    await until(tab, ([red, green]) => red > 50 && green === 255);
  };
  await visit(browser, await pageOf(...COUNTER, "--warm-up 0.5 --frames 12"), use, async (tab) => {
    await tab.emulateMediaFeatures([{ name: "prefers-reduced-motion", value: "reduce" }]);
    await spying(tab);
  });
});

test("a simulation starts again in a larger window and on a new device, and a capture leaves it alone", async () => {
  const use = async (tab) => {
    await until(tab, ([red, green]) => red > 5 && green === 255);
    await tab.setViewport({ width: 700, height: 500 });
    await until(tab, ([red, green]) => red > 5 && green === 255, [690, 5]);
    // A slow machine lowers the resolution, so the pause may come just after a new start.
    let paused = BLACK;
    for (let attempt = 0; paused[0] <= 5; attempt++) {
      assert.ok(attempt < 10, "every pause starts the simulation again");
      await tab.evaluate(() => grimoire.play());
      await until(tab, ([red]) => red > 5);
      await click(tab, "Pause");
      await untilAtRest(tab);
      paused = await until(tab, ([, green]) => green === 255);
    }
    await tab.setViewport({ width: 600, height: 500 });
    await untilAtRest(tab);
    await until(tab, paused);
    await tab.evaluate(() => grimoire.capture(9, 8, 8));
    await until(tab, paused);
    await click(tab, "Play");
    await tab.evaluate(() => grimoire.capture(9, 8, 8));
    await until(tab, ([red, green]) => red > 5 && green === 255);
    for (let loss = 0; loss < 2; loss++) {
      await tab.evaluate(() => (window.lost = window.device).destroy());
      await tab.waitForFunction(() => window.device !== window.lost);
      await drawsAgain(tab, await tab.evaluate(() => window.submissions));
      await until(tab, ([red, green]) => red > 5 && green === 255);
    }
    assert.match(await tab.evaluate(() => grimoire.capture(1, 8, 8)), /^data:image\/png/);
  };
  await visit(browser, await pageOf(...COUNTER), use, spying);
});

/** A canvas that starts blue. The mouse paints red on it, and green marks that the time has been from 100 to 200 seconds. */
const PAINTING = [
  `[paint]\nbuffer = true\n[[pass]]\nbuffer = "paint"\nn = "paint"\n[[pass]]\nn = "paint"`,
  `c = texelFetch(n, ivec2(p), 0);
#ifdef GRIM_PASS_0
    if (iFrame == 0) c = vec4(0, 0, 1, 1);
    if (iMouse.z > 0.0 && distance(p, iMouse.xy) < 8.0) c.r = 1.0;
    if (iTime > 100.0 && iTime < 200.0) c.g = 1.0;
#endif`,
];

test("a painting stays whole in a window of another shape, the mouse still hits it, and a restart fills the window", async () => {
  const use = async (tab) => {
    const MAGENTA = [255, 0, 255];
    await playing(tab);
    await tab.mouse.click(300, 40);
    await until(tab, MAGENTA, [300, 40]);
    await tab.setViewport({ width: 160, height: 480 });
    await until(tab, MAGENTA, [150, 200]);
    await until(tab, BLACK, [80, 100]);
    await tab.mouse.click(40, 280);
    await until(tab, MAGENTA, [40, 280]);
    await tab.setViewport({ width: 640, height: 480 });
    await until(tab, MAGENTA, [600, 80]);
    await until(tab, BLUE, [630, 10]);
    await tab.setViewport({ width: 900, height: 480 });
    await until(tab, BLACK);
    await click(tab, "About");
    await click(tab, "Restart");
    await until(tab, BLUE);
  };
  await visit(browser, await pageOf(...PAINTING), use, (tab) => tab.setViewport({ width: 320, height: 240 }));
});

test("a simulation that was resized while paused goes on from its state", async () => {
  const use = async (tab) => {
    const CYAN = [0, 255, 255];
    await tab.waitForFunction(() => window.submissions > 10);
    await tab.evaluate(() => grimoire.seek(100));
    await until(tab, CYAN, [20, 20]);
    await tab.evaluate(() => (grimoire.pause(), grimoire.seek(300)));
    await tab.setViewport({ width: 160, height: 120 });
    const count = await untilAtRest(tab);
    await tab.evaluate(() => grimoire.play());
    await drawsAgain(tab, count + 10);
    await until(tab, CYAN, [20, 20]);
  };
  await visit(browser, await pageOf(...PAINTING), use, async (tab) => {
    await tab.setViewport({ width: 192, height: 144 });
    await spying(tab);
  });
});
