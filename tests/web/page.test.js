// A page as its viewer meets it: real clicks, keys and touches, judged by what is then on the screen.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { scene } from "./scenes.js";
import { launch, Project, ROOT, visit } from "./support.js";
import {
  BLACK,
  BLUE,
  click,
  countSubmissions,
  drawsAgain,
  GREEN,
  pageOf,
  playing,
  RED,
  spying,
  until,
  untilAtRest,
} from "./viewer.js";

const browser = await launch();
after(() => browser.close());

const PHONE = { width: 390, height: 700, deviceScaleFactor: 1, isMobile: true, hasTouch: true };
const CONTROLS = `/*{ "INPUTS": [
    { "NAME": "red", "LABEL": "Redness", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 1 },
    { "NAME": "isGreen", "LABEL": "Green", "TYPE": "bool", "DEFAULT": 0 },
    { "NAME": "blue", "LABEL": "Blue", "TYPE": "long", "VALUES": [0, 200], "LABELS": ["none", "much"], "DEFAULT": 0 },
    { "NAME": "tint", "LABEL": "Tint", "TYPE": "color", "DEFAULT": [0, 0, 0, 1] },
    { "NAME": "flash", "LABEL": "Flash", "TYPE": "event" }
], "PASSES": [{ "TARGET": "flashes", "PERSISTENT": true, "FLOAT": true, "WIDTH": "1", "HEIGHT": "1" }, {}] }*/
void main() {
    vec4 count = IMG_PIXEL(flashes, vec2(0.5));
    gl_FragColor = PASSINDEX == 0 ? count + float(flash) : vec4(vec3(red, isGreen, float(blue) / 255.0) + tint.rgb + count.r * 0.2, 1);
}`;

test("clicks work each kind of control, and the address then gives the same picture", async () => {
  const address = await new Project({ "a.fs": CONTROLS }).page("a.fs");
  const shared = await visit(browser, address, async (tab) => {
    await playing(tab);
    await until(tab, BLACK);
    await click(tab, "Controls");
    const slider = await (await tab.$("input[type=range]")).boundingBox();
    await tab.mouse.click(slider.x + slider.width / 2, slider.y + slider.height / 2);
    await until(tab, [128, 0, 0]);
    await click(tab, '[name="Green"][role="checkbox"]');
    await tab.select("select", "200");
    await until(tab, [128, 255, 200]);
    await click(tab, "Reset values");
    await until(tab, BLACK);
    assert.equal(await tab.evaluate(() => location.hash), "");
    await tab.locator("::-p-aria(Tint.g, as a number)").fill("0.4");
    await tab.keyboard.press("Enter");
    await tab.select("select", "200");
    await until(tab, [0, 102, 200]);
    await click(tab, "Flash");
    await until(tab, [51, 153, 251]);
    return tab.evaluate(() => location.href);
  });
  assert.equal(shared, `${address}#blue=200&tint=0,0.4,0,1`);
  await visit(browser, shared, async (tab) => {
    await until(tab, [0, 102, 200]);
    await tab.goto(`${address}#red=0.2&isGreen=<b>&tint=1,2&nothing=1&blue=150`);
    await until(tab, [51, 0, 200]);
  });
});

test("a keyboard alone opens the drawer, moves a slider, recalls a snapshot and closes it again", async () => {
  const toml = `[level]\nuniform = 0.0\n[keys]\nkeyboard = true\n[[snapshot]]\nname = "dim"\nvalues = { level = 0.2 }
[[pass]]\nk = "keys"`;
  const address = await pageOf(toml, "c = vec4(level, texelFetch(k, ivec2(35, 2), 0).r, 0, 1);");
  await visit(browser, address, async (tab) => {
    const focused = () => tab.evaluate(() => document.activeElement.closest("label, button")?.textContent);
    const tabTo = async (name) => {
      for (let count = 0; (await focused()) !== name; count++) {
        assert.ok(count < 20, `Tab never reaches ${name}`);
        await tab.keyboard.press("Tab");
      }
    };
    await playing(tab);
    await tabTo("Controls");
    await tab.keyboard.press("Enter");
    await tabTo("dim");
    await tab.keyboard.press("Space");
    await until(tab, [51, 0, 0]);
    await tabTo("level");
    // The key that moves the slider does not reach the scene.
    await tab.keyboard.press("End");
    await until(tab, RED);
    await tab.keyboard.press("Escape");
    assert.deepEqual([await focused(), await tab.$eval("#drawer", (drawer) => drawer.hidden)], ["Controls", true]);
    await tab.keyboard.press("End");
    await until(tab, [255, 255, 0]);
  });
});

test("after a click on a button or a control, the space bar is the scene's", async () => {
  const address = await pageOf(
    `[level]\nuniform = 0.0\n[isOn]\nuniform = false\n[keys]\nkeyboard = true\n[[pass]]\nk = "keys"`,
    "c = vec4(texelFetch(k, ivec2(32, 2), 0).r, isOn, 0.001 * level, 1);",
  );
  await visit(browser, address, async (tab) => {
    const spaceGives = async (colour) => {
      await tab.keyboard.press("Space");
      await until(tab, colour);
    };
    await playing(tab);
    await click(tab, "Pause");
    await click(tab, "Play");
    await spaceGives(RED);
    await click(tab, "Controls");
    await spaceGives(BLACK);
    await click(tab, "Reset values");
    await spaceGives(RED);
    await tab.click("[type=range]");
    await spaceGives(BLACK);
    await tab.click("[type=checkbox]");
    await spaceGives([255, 255, 0]);
    await tab.click("label:has([type=checkbox])", { offset: { x: 5, y: 15 } });
    await spaceGives(BLACK);
    await tab.keyboard.press("Escape");
    await spaceGives(RED);
  });
});

test("the mouse and a finger give iMouse and the touch history, and the picture fills a phone", async () => {
  const address = await pageOf(
    `[touch]\nhistory = "touch"\n[[pass]]\nt = "touch"`,
    "c = vec4(iMouse.xy / iResolution.xy, iMouse.z > 0.0 && texelFetch(t, ivec2(0), 0).z == 1.0, 1);",
  );
  await visit(browser, address, async (tab) => {
    await playing(tab);
    await tab.mouse.move(100, 100);
    await tab.mouse.down();
    await tab.mouse.move(512, 192);
    await until(tab, [204, 153, 255]);
    await tab.mouse.up();
    await tab.mouse.move(300, 300);
    await until(tab, [204, 153, 0]);
  });
  const onPhone = async (tab) => {
    await playing(tab);
    await tab.touchscreen.touchStart(100, 300);
    await tab.touchscreen.touchMove(78, 140);
    for (const corner of [
      [0, 0],
      [389, 0],
      [389, 400],
    ])
      await until(tab, [51, 204, 255], corner);
    await tab.touchscreen.touchEnd();
    await until(tab, [51, 204, 0]);
  };
  await visit(browser, address, onPhone, (tab) => tab.setViewport(PHONE));
});

test("a terminal's cursor goes to the cell under the pointer", async () => {
  const shader = `void mainImage(out vec4 c, vec2 p) {
    c = vec4(vec3(iCurrentCursor.x, iPreviousCursor.x, iCurrentCursor.z * 80.0) / iResolution.x, 1);
  }`;
  await visit(browser, await new Project({ "a.glsl": shader }).page("a.glsl"), async (tab) => {
    await playing(tab);
    await tab.mouse.move(130, 100);
    await until(tab, ([red, , blue]) => red === 51 && blue === 255);
    await tab.mouse.move(514, 100);
    await until(tab, [204, 51, 255]);
    await tab.mouse.down();
    await until(tab, [204, 204, 32]);
  });
});

test("a persistent buffer of ISF is stretched when an input resizes it", async () => {
  const header = `{ "INPUTS": [{ "NAME": "side", "TYPE": "float", "DEFAULT": 8 }],
    "PASSES": [{ "TARGET": "kept", "PERSISTENT": true, "WIDTH": "$side", "HEIGHT": "$side" }, {}] }`;
  const shader = `/*${header}*/ void main() {
    if (PASSINDEX == 1) gl_FragColor = vec4(IMG_NORM_PIXEL(kept, vec2(0.9, 0.1)).rg, side > 8.0, 1);
    else gl_FragColor = FRAMEINDEX == 0 ? vec4(step(0.5, isf_FragNormCoord), 0, 1) : IMG_THIS_PIXEL(kept);
  }`;
  await visit(browser, await new Project({ "a.fs": shader }).page("a.fs"), async (tab) => {
    await playing(tab);
    await until(tab, RED);
    await tab.evaluate(() => grimoire.set("side", 64));
    await until(tab, [255, 0, 255]);
  });
});

test("a drag turns a model", async () => {
  const project = new Project({
    "a.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
    "scene.glsl": scene(
      `[shape]\nmodel = "a.obj"\n[[pass]]`,
      "c = vec4(0.5 + 0.5 * normalize(shape_Eye - shape_Center), 1);",
    ),
  });
  await visit(browser, await project.page("scene.glsl"), async (tab) => {
    await playing(tab);
    await tab.mouse.move(300, 200);
    await tab.mouse.down();
    await tab.mouse.move(350, 170);
    await until(tab, [128, 128, 255]);
  });
});

test("pause, seek and play move the time, and a paused page rests", async () => {
  const address = await pageOf("[[pass]]", "c = vec4(iTime / 1000.0, iTime > 600.2, fract(iTime), 1);");
  const use = async (tab) => {
    await click(tab, "Pause");
    await tab.evaluate(() => grimoire.seek(600));
    await until(tab, [153, 0, 0]);
    await untilAtRest(tab);
    await until(tab, [153, 0, 0]);
    await click(tab, "Play");
    await until(tab, ([, green]) => green === 255);
    await tab.evaluate(() => (grimoire.pause(), grimoire.seek(0)));
    await until(tab, BLACK);
  };
  await visit(browser, address, use, spying);
});

test("a page rests behind another tab, and in a sandboxed frame that is scrolled away", async () => {
  const project = new Project({
    "scene.glsl": scene("[level]\nuniform = 1.0\n[[pass]]", "c = vec4(0, level, 0.001 * fract(iTime), 1);"),
    "outer.html": `<body style="margin: 0; height: 5000px">
      <iframe sandbox="allow-scripts" src="piece.html" style="border: 0; width: 600px; height: 450px"></iframe>`,
  });
  const behindAnotherTab = async (tab) => {
    await playing(tab);
    const other = await browser.newPage();
    const count = await untilAtRest(tab);
    await other.close();
    await tab.bringToFront();
    await drawsAgain(tab, count);
  };
  await visit(browser, await project.page("scene.glsl"), behindAnotherTab, spying);
  await visit(browser, pathToFileURL(project.path("outer.html")).href, async (tab) => {
    const frame = await (await tab.$("iframe")).contentFrame();
    await playing(frame);
    await until(tab, GREEN);
    await frame.locator("#open").click();
    await frame.locator("input[type=number]").fill("0.2");
    await tab.keyboard.press("Enter");
    await until(tab, [0, 51, 0]);
    await frame.evaluate(countSubmissions);
    await tab.evaluate(() => scrollTo(0, 3000));
    const count = await untilAtRest(frame);
    await tab.evaluate(() => scrollTo(0, 0));
    await drawsAgain(frame, count);
  });
});

test("in the recipe's frame, even from a file, the drawer leaves the buttons free, and each of them works", async () => {
  const project = new Project({
    "a.fs": CONTROLS,
    "outer.html": fs.readFileSync(`${ROOT}/docs/recipes.md`, "utf8").match(/<iframe.*/)[0],
  });
  await project.page("a.fs", "", "index.html");
  const use = async (tab) => {
    const frame = await (await tab.$("iframe")).contentFrame();
    await playing(frame);
    await frame.click("#open");
    await frame.click("#play");
    await frame.waitForSelector('[data-state="paused"]');
    await frame.click("#share");
    await frame.waitForSelector("#notice::-p-text(The link is copied)");
    await frame.click("#full-screen");
    await frame.waitForFunction(() => document.fullscreenElement);
  };
  const address = pathToFileURL(project.path("outer.html")).href;
  await visit(browser, address, use, (tab) => tab.setViewport({ width: 496, height: 320 }));
});

test("a scene that stands still gives the GPU no work", async () => {
  const use = async (tab) => {
    await until(tab, BLUE);
    await untilAtRest(tab);
  };
  await visit(browser, await pageOf("[[pass]]", "c = vec4(0, 0, 1, 1);"), use, spying);
});

test("without WebGPU, the page shows its still and says why", async () => {
  const address = await pageOf("[[pass]]", "c = vec4(0, 0, 1, 1);");
  for (const [spoil, reason] of [
    [() => delete Navigator.prototype.gpu, /This browser has no WebGPU/],
    [() => (navigator.gpu.requestAdapter = async () => null), /not for this machine's graphics/],
  ]) {
    const use = async (tab) => {
      await tab.waitForSelector('[data-state="failed"]');
      assert.match(await tab.$eval("#failure", (message) => message.innerText), reason);
      await until(tab, BLUE);
      await assert.rejects(
        tab.evaluate(() => grimoire.capture(0, 8, 8)),
        reason,
      );
    };
    await visit(browser, address, use, (tab) => tab.evaluateOnNewDocument(spoil));
  }
});

/** Notes each sound that the page starts, and counts its audio contexts and its requests for devices. */
async function listening(tab) {
  await tab.evaluateOnNewDocument(() => {
    Object.assign(window, { started: [], opened: 0, streams: [] });
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (when, offset) {
      const [left, right] = [0, 1].map((side) => this.buffer.getChannelData(side)[100]);
      window.started.push({ when, offset, left, right, length: this.buffer.length, loops: this.loop });
      start.call(this, when, offset);
    };
    window.AudioContext = class extends AudioContext {
      constructor(options) {
        super(options);
        window.opened++;
      }
    };
    const { getUserMedia } = MediaDevices.prototype;
    MediaDevices.prototype.getUserMedia = async function (constraints) {
      window.opened++;
      const stream = await getUserMedia.call(this, constraints);
      window.streams.push(stream);
      return stream;
    };
  });
}

test("sound starts only from a click, at the scene's time, and a sound pass plays block after block, with the values that are set", async () => {
  const project = new Project({
    "grim.toml": `[music]\naudio = "music.wav"\n[[pass]]\nfragment = "show.glsl"
[[pass]]\nfragment = "tune.glsl"\noptions.sound = true`,
    "show.glsl": "void mainImage(out vec4 c, vec2 p) { c = vec4(0, 0, 1, 1); }",
    "tune.glsl":
      "uniform float bias; vec2 mainSound(int n, float time) { return vec2(float(n) / 1e8, time / 1e4 + bias); }",
  });
  await project.ffmpeg("-f lavfi -t 2 -i aevalsrc=0.25|-0.5 music.wav");
  const use = async (tab) => {
    await playing(tab);
    await tab.evaluate(() => grimoire.seek(100));
    assert.equal(await tab.evaluate(() => window.opened), 0);
    await click(tab, "Sound");
    await tab.waitForFunction(() => window.started.slice(-4).filter(({ loops }) => !loops).length === 4);
    const started = await tab.evaluate(() => window.started);
    const music = started.find(({ loops }) => loops);
    assert.deepEqual([music.length, music.left, music.right], [88_200, 0.25, -0.5]);
    const [one, next] = started.filter(({ loops }) => !loops).slice(-2);
    const sampleOf = ({ left }) => Math.round(left * 1e8);
    assert.ok(sampleOf(one) > 99 * 44_100 && Math.abs(one.right * 1e4 - sampleOf(one) / 44_100) < 1e-3);
    assert.equal(sampleOf(next) - sampleOf(one), 16_384);
    assert.equal(Math.round((next.when - next.offset - one.when + one.offset) * 44_100), 16_384);
    await tab.evaluate(() => grimoire.set("bias", 0.5));
    await tab.waitForFunction(() => window.started.at(-1).right > 0.5);
  };
  await visit(browser, await project.page("."), use, listening);
});

test("the camera and the microphone are on only between two clicks", async () => {
  const address = await pageOf(
    `[eye]\nwebcam = true\n[ear]\nmicrophone = true\n[loud]\nuniform = 0.0\nfollow = { audio = "ear", release = 2 }
[[pass]]\na = "eye"`,
    // The camera that Chromium makes up shows a green picture, and its microphone beeps.
    "vec3 seen = texture(a, vec2(0.9)).rgb; c = vec4(loud > 0.05, a_Resolution.x == 1280.0 && seen.g > seen.r + 0.3, 0, 1);",
  );
  const use = async (tab) => {
    await playing(tab);
    await until(tab, BLACK);
    assert.equal(await tab.evaluate(() => window.opened), 0);
    await click(tab, "Camera");
    await until(tab, GREEN);
    await click(tab, "Microphone");
    await until(tab, [255, 255, 0]);
    await click(tab, "Camera");
    await click(tab, "Microphone");
    await until(tab, BLACK);
    assert.deepEqual(await tab.evaluate(() => window.streams.map(({ active }) => active)), [false, false]);
  };
  await visit(browser, address, use, listening);
});

test("a movie plays with the scene, and follows a seek while paused", async () => {
  const project = new Project({
    "scene.glsl": scene(
      `[clip]\nvideo = "clip.mp4"\n[[pass]]\na = "clip"`,
      "float seen = textureLod(a, uv, 9.0).g; c = vec4(seen, abs(seen - a_Time / 4.0) < 0.1, iTime > 1.0, 1);",
    ),
  });
  await project.ffmpeg(
    "-f lavfi -t 4 -i nullsrc=s=256x144:r=25,format=gbrp,geq=r=random(1)*255:g=T/4*255:b=0 clip.mp4",
  );
  await visit(browser, await project.page("scene.glsl"), async (tab) => {
    assert.match(project.listing, /as H.264/);
    await until(tab, ([red, green, blue]) => red > 80 && green === 255 && blue === 255);
    await tab.evaluate(() => (grimoire.pause(), grimoire.seek(7)));
    await until(tab, [191, 255, 255]);
    await tab.evaluate(() => grimoire.seek(0.8));
    await until(tab, [51, 255, 0]);
  });
});

test("titles, labels and names stay text", async () => {
  const hostile = `</script></title><img src=x onerror=alert(1)>"'{piece}<!--&amp;`;
  const project = new Project({
    "grim.toml": `# Title: ${hostile}\n# Author: ${hostile}\n[level]\nuniform = 1.0
[[snapshot]]\nname = '''${hostile}'''\nvalues = { level = 0 }\n[[pass]]\nfragment = "a.fs"`,
    "a.fs": `/*${JSON.stringify({ INPUTS: [{ NAME: "m", LABEL: hostile, TYPE: "long", VALUES: [1], LABELS: [hostile] }] })}*/
// License: ${hostile}
void main() { gl_FragColor = vec4(0, level * float(m), 0, 1); }`,
  });
  await visit(browser, await project.page("."), async (tab) => {
    await until(tab, GREEN);
    const texts = await tab.evaluate(() =>
      ["title", "h1", "#credit p", "#snapshots button", "option", "label:has(select)"].map(
        (selector) => document.querySelector(selector).firstChild.textContent,
      ),
    );
    assert.deepEqual(texts, [
      `${hostile}, by ${hostile}`,
      hostile,
      `${hostile} · ${hostile}`,
      hostile,
      hostile,
      hostile,
    ]);
    assert.equal(await tab.$$eval("img", (images) => images.length), 1);
  });
});
