// What an export puts into a page, and what it refuses. These tests need no browser.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { inflateSync } from "node:zlib";

import { scene } from "./scenes.js";
import { PROGRAM, Project, ROOT } from "./support.js";

const showing = (table) => scene(`[source]\n${table}\n[[pass]]\na = "source"`, "c = texture(a, uv);");

/** The page's text, followed by each of its blobs and its still as they are when unpacked. */
function contents(project, name = "piece.html") {
  const text = fs.readFileSync(project.path(name), "latin1");
  const blobs = [...text.matchAll(/(data-stride="\d+")?(?:>|base64,)([\w+/=]{20,})[<"]/g)].map(
    ([, isCompressed, data]) => {
      const bytes = Buffer.from(data, "base64");
      return (isCompressed ? inflateSync(bytes) : bytes).toString("latin1");
    },
  );
  assert.ok(blobs.length >= 4);
  return [text, ...blobs].join("\n");
}

test("the plasma's page is under 100 kB", async () => {
  const project = new Project();
  await project.run(PROGRAM, "render --out piece.html", [path.join(ROOT, "benches/scenes/plasma.frag")]);
  assert.ok(fs.statSync(project.path("piece.html")).size < 100_000);
});

test("a page holds no path, no metadata of its files, no comment and nothing that it does not use", async () => {
  const project = new Project({
    "hidden-folder/hidden-name/grim.toml": `[photo]\nimage = "media/hidden-name.jpg"\n[unused]\nimage = "media/unused.png"
[clip]\nvideo = "media/hidden-name.webm"\n[music]\naudio = "media/hidden-name.flac"
[[pass]]\nname = "hidden pass"\nfragment = "hidden-name.glsl"\niChannel0 = "photo"\niChannel1 = "clip"\niChannel2 = "unused"`,
    "hidden-folder/hidden-name/hidden-name.glsl": `#include "media/hidden-name.glsl"
void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p) + texture(iChannel1, p) * iChannelResolution[2].x * ONE; }`,
    "hidden-folder/hidden-name/media/hidden-name.glsl": "// A hidden remark.\n#define ONE 1.0\n",
  });
  const media = "hidden-folder/hidden-name/media";
  const tags = "-metadata comment=hidden-tag -metadata location=hidden-place";
  await project.ffmpeg(`-f lavfi -i testsrc2=640x480,noise=alls=20 -frames 1 ${media}/hidden-name.jpg`);
  await project.run(
    "exiftool",
    `-q -Artist=hidden-tag -Comment=hidden-tag -XMP:City=hidden-place ${media}/hidden-name.jpg`,
  );
  fs.appendFileSync(project.path(`${media}/hidden-name.jpg`), "hidden-tag");
  await project.ffmpeg(`-f lavfi -i testsrc2=64x64,noise=alls=50 -frames 1 ${media}/unused.png`);
  await project.ffmpeg(
    `-f lavfi -t 1 -i testsrc2=320x180,noise=alls=9:allf=t -colorspace bt709 -cpu-used 8 ${tags} ${media}/hidden-name.webm`,
  );
  await project.ffmpeg(`-f lavfi -t 20 -i anoisesrc ${tags} ${media}/hidden-name.flac`);
  await project.page(project.path("hidden-folder/hidden-name"));
  assert.doesNotMatch(contents(project), /hidden[- ](folder|name|tag|place|pass|remark)|grimoire-web-/);
  assert.match(project.listing, /kB {2}`photo` from \S+hidden-name.jpg, as its own JPEG\n/);
  assert.match(project.listing, /`clip` from \S+, as its own VP9\n.*`music` from \S+, as MP3\n/);
  assert.doesNotMatch(project.listing, /unused/);
});

test("each kind of file from outside the scene's folder needs read, unless the user has named it", async () => {
  const project = new Project({
    "outside/lib.glsl": "#define ONE 1.0\n",
    "outside/deck.glsl": scene("[[pass]]", "c = vec4(uv, 0, 1);"),
    "outside/look.cube": `LUT_3D_SIZE 2\n${"0 1 0\n".repeat(8)}`,
    "piece/picture.glsl": showing('image = "../outside/0.png"'),
    "piece/hidden.glsl": showing('image = ".private/0.png"'),
    "piece/linked.glsl": showing('image = "link.png"'),
    "piece/sequence.glsl": showing('video = "../outside/%d.png"'),
    "piece/sound.glsl": showing('audio = "../outside/a.wav"'),
    "piece/lut.glsl": scene('[look]\nlut = "../outside/look.cube"\n[[pass]]\na = "look"', "c = texture(a, uv.xyy);"),
    "piece/deck.glsl": showing('scene = "../outside/deck.glsl"'),
    "piece/inner.glsl": showing('scene = "picture.glsl"'),
    "piece/svg.glsl": showing('image = "a.svg"'),
    "piece/a.svg":
      '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><image href="../outside/0.png" width="9" height="9"/></svg>',
    "piece/include.glsl": scene("[[pass]]", "c = vec4(ONE);", '#include "../outside/lib.glsl"'),
    "piece/filter.glsl": "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p); }",
  });
  await project.ffmpeg("-f lavfi -i testsrc2=16x16 -frames 3 -start_number 0 outside/%d.png");
  await project.ffmpeg("-f lavfi -t 0.1 -i sine outside/a.wav");
  project.write("piece/.private/0.png", fs.readFileSync(project.path("outside/0.png")));
  fs.symlinkSync(project.path("outside/0.png"), project.path("piece/link.png"));
  for (const name of ["picture", "hidden", "linked", "sequence", "sound", "lut", "deck", "inner", "svg", "include"]) {
    await assert.rejects(
      project.page(`piece/${name}.glsl`, "", `${name}.html`),
      /permission to read.*--allow read/s,
      name,
    );
    assert.ok(!fs.existsSync(project.path(`${name}.html`)));
    await project.page(`piece/${name}.glsl`, "--allow read");
  }
  await project.page("piece/filter.glsl", "--input outside/0.png");
  await project.page("piece/filter.glsl", "--input outside/%d.png --effect outside/look.cube");
  await project.page("piece/include.glsl", "-I outside");
});

test("a pipeline and an address are errors that name their resource, whatever is allowed", async () => {
  const project = new Project({
    "pipeline.glsl": showing(
      'pipeline = "videotestsrc ! tee name=t ! queue ! filesink location=ran t. ! queue ! appsink name=appsink"',
    ),
    "deck.glsl": showing('scene = "pipeline.glsl"'),
    "address.glsl": showing('video = "http://localhost:9/a.mp4"'),
    "optional.glsl": showing('video = "http://localhost:9/a.mp4"\noptional = true'),
  });
  for (const options of ["", "--allow all"]) {
    await assert.rejects(project.page("pipeline.glsl", options), /`source` is a `pipeline`, which no browser can run/);
    await assert.rejects(project.page("deck.glsl", options), /`source.source` is a `pipeline`/);
    await assert.rejects(project.page("address.glsl", options), /`source` is an address/);
  }
  assert.ok(!fs.existsSync(project.path("ran")) && !fs.existsSync(project.path("piece.html")));
  const { stderr } = await project.run(PROGRAM, "render optional.glsl --size 8x8 --out piece.html --allow all");
  assert.match(stderr, /^warning: `source` is an address.*a placeholder takes its place/s);
  assert.doesNotMatch(contents(project), /localhost/);
});

test("the still is a later frame if the first is black, unless the user has chosen it", async () => {
  const project = new Project({ "scene.glsl": scene("[[pass]]", "c = vec4(iTime > 2.0);") });
  await project.page("scene.glsl");
  assert.match(project.listing, /frame 180, as the still/);
  await project.page("scene.glsl", "--frames 2");
  assert.match(project.listing, /frame 1, as the still/);
});

test("the still never shows the author's camera", async () => {
  const project = new Project({ "scene.glsl": showing("webcam = true") });
  const pages = [];
  for (const pattern of ["red", "snow"]) {
    const camera = `GRIMOIRE_WEBCAM=videotestsrc pattern=${pattern}`;
    await project.run("env", [camera, PROGRAM], "render scene.glsl --size 32x18 --allow camera --out piece.html");
    pages.push(contents(project));
  }
  assert.equal(pages[0], pages[1]);
});

test("a page past 25 MB, and one past WebGPU's default limits, each get a warning", async () => {
  const project = new Project({
    "large.glsl": showing('texture2D = "noise.raw"\nwidth = 2048\nheight = 2400\nformat = "rgbau8"'),
    "noise.raw": randomBytes(2048 * 2400 * 4),
    "wide.glsl": `/*\n[n]\nstorage = 4\n[[pass]]\ncompute = true\ndispatch = 1\nN = "n"\n[[pass]]\nN = "n"\n*/
buffer N { float n; };
#ifdef GRIM_COMPUTE
layout(local_size_x = 32, local_size_y = 32) in;
void main() { n = 1.0; }
#else
void main() { gl_FragColor = vec4(n); }
#endif`,
  });
  const warnings = async (name) => (await project.run(PROGRAM, `render ${name} --size 8x8 --out piece.html`)).stderr;
  assert.match(await warnings("large.glsl"), /^warning: the page takes 26.\d+ MB, and many hosts refuse/);
  assert.match(await warnings("wide.glsl"), /1024 invocations in a workgroup, but some devices allow a page only 256/);
});

test("options that mean nothing for a page are refused, and variants each get a page", async () => {
  const project = new Project({
    "scene.glsl": scene("[seed]\nuniform = 1.0\n[[pass]]", "c = noise(p + seed);"),
    "a.take": "",
  });
  for (const options of [
    "--take a.take",
    "--buffer screen",
    "--loop-fade 1",
    "--skip-existing",
    "--shard 1/2",
    "--dpi 300",
  ]) {
    await assert.rejects(project.page("scene.glsl", options), new RegExp(`\nerror: .*${options.split(" ")[0]}`));
  }
  await project.page("scene.glsl", "--vary seed=1..3", "pages/{seed}.html");
  assert.match(contents(project, "pages/2.html"), /"name":"seed".*"value":\[2.0\]/);
  assert.deepEqual(fs.readdirSync(project.path("pages")), ["1.html", "2.html"]);
});

test("the page of a scene with decks credits each, and finds a licence in a pass's shader", async () => {
  const project = new Project({
    "dawn/grim.toml": '# Author: Ada\n[sky]\nscene = "sky.glsl"\n[[pass]]\nfragment = "show.glsl"\na = "sky"',
    "dawn/show.glsl": "// The MIT License\nvoid mainImage(out vec4 c, vec2 p) { c = texture(a, p); }",
    "dawn/sky.glsl":
      "// Title: Sky\n// Author: Bo\n// SPDX-License-Identifier: CC0-1.0\nvoid mainImage(out vec4 c, vec2 p) { c = p.xyxy; }",
  });
  await project.page("dawn");
  assert.match(project.listing, /the credit: piece, by Ada · The MIT License/);
  const text = fs.readFileSync(project.path("piece.html"), "utf8");
  assert.match(text, />piece<\/h1><p[^>]*>Ada · The MIT License</);
  assert.match(text, />piece, by Ada · The MIT License<\/li><li[^>]*>Sky, by Bo · CC0-1.0</);
});
