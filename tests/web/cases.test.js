// Every case is green in a browser, and every example agrees with `render`.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { agreement, capture, launch, Project, quietly, ROOT, visit, withDefaultDevice } from "./support.js";

const browser = await launch();
after(() => browser.close());

const entries = (folder) => fs.readdirSync(path.join(ROOT, folder)).map((name) => path.join(ROOT, folder, name));
const examples = entries("examples").filter((example) => /^[^.]*(\.glsl)?$/.test(path.basename(example)));

/** This case is a GStreamer pipeline, which `export.test.js` shows to be refused. */
const PIPELINE = "test-pattern.glsl";

async function assertGreen(scene, prepare) {
  const picture = await visit(browser, await new Project().page(scene), (tab) => capture(tab, 3, [64, 36]), prepare);
  assert.deepEqual(new Set(picture.data.toString("hex").match(/.{8}/g)), new Set(["00ff00ff"]));
}

async function quietlyOnDefaultDevice(tab) {
  await quietly(tab);
  await tab.evaluateOnNewDocument(withDefaultDevice);
}

for (const folder of ["compute", "dialects", "glsl", "media", "scenes", "shadertoy"]) {
  for (const scene of entries(`tests/cases/${folder}`).filter((scene) => !scene.endsWith(PIPELINE))) {
    test(`${folder}/${path.basename(scene)} is green`, () => assertGreen(scene, quietly));
    if (folder === "glsl") continue;
    test(`${folder}/${path.basename(scene)} is green on a device with only the defaults`, () =>
      assertGreen(scene, quietlyOnDefaultDevice));
  }
}

for (const example of examples) {
  test(`${path.basename(example)} agrees with render, and plays on a device with only the defaults`, async () => {
    const project = new Project();
    const [number, size, options] = [5, [96, 54], "--start 2.5"];
    const address = await project.page(example, options);
    const reference = await project.frame(example, number, size, options);
    for (const prepare of [quietly, quietlyOnDefaultDevice]) {
      assert.ok(agreement(reference, await visit(browser, address, (tab) => capture(tab, number, size), prepare)));
    }
  });
}

test("the gallery has a page of each example, and an index that leads to each", async () => {
  const project = new Project();
  const { stderr } = await project.run(path.join(ROOT, "scripts/web-gallery"), "site");
  assert.doesNotMatch(stderr, /warning/);
  const tab = await browser.newPage();
  await tab.goto(pathToFileURL(project.path("site/index.html")).href);
  const cards = await tab.$$eval("a", (links) =>
    links.map((link) => [link.getAttribute("href"), link.querySelector("img").naturalWidth]),
  );
  await tab.close();
  const pages = examples.map((example) => `${path.parse(example).name}.html`);
  assert.deepEqual(cards.toSorted(), pages.map((page) => [page, 480]).toSorted());
  for (const page of pages) assert.match(fs.readFileSync(project.path(`site/${page}`), "utf8"), /id="piece"/);
});
