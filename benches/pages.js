// Compares pages in Chromium with `render` on a random sample of a corpus, by the measure of docs/compatibility.md.
//
//     node benches/pages.js FOLDER [COUNT] [SEED]

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

import { agreement, capture, launch, Project, quietly, visit } from "../tests/web/support.js";

const SIZE = [64, 36];
const FRAME = 2;
const SHADERS_PER_BROWSER = 20;
const OPTIONS = "--start 2.5 --date 2020-02-03T00:01:40";

const [folder, count = "300", seed = ""] = process.argv.slice(2);
const rank = (name) => createHash("sha256").update(`${seed}${name}`).digest("hex");
const names = fs.readdirSync(folder).map((name) => [rank(name), name]);
let browser = await launch();
const project = new Project();
const tally = { pixels: 0, blocks: 0, differ: 0, fail: 0 };
let compared = 0;
for (const [, name] of names.sort()) {
  if (compared === Number(count)) break;
  const scene = path.resolve(folder, name);
  // The sample has only what `render` draws within 20 seconds.
  project.patience = 20_000;
  const reference = await project.frame(scene, FRAME, SIZE, OPTIONS).catch(() => null);
  if (!reference) continue;
  compared++;
  project.patience = 0;
  // SwiftShader keeps some of the memory of each shader, and a crash may take the browser with it.
  if (!browser.connected || compared % SHADERS_PER_BROWSER === 0) {
    await browser.close();
    browser = await launch();
  }
  try {
    const captured = await visit(
      browser,
      await project.page(scene, OPTIONS),
      (tab) => capture(tab, FRAME, SIZE),
      quietly,
    );
    const outcome = agreement(reference, captured) ?? "differ";
    tally[outcome]++;
    if (outcome === "differ") console.log(`${name} differs`);
  } catch (error) {
    tally.fail++;
    console.log(`${name} fails: ${error.message}`);
  }
}
await browser.close();
console.log(`Of ${compared}, ${tally.pixels} agree by their pixels and ${tally.blocks} by their blocks.`);
console.log(`${tally.differ} differ, and ${tally.fail} fail.`);
