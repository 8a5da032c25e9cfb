import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";

import { locationOption, playArguments, probeArguments, serverArguments, shortPath } from "../src/arguments";
import { PROGRAM } from "./support";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), `grimoire @(a) $HOME \${x} "b" 'c' :`));
after(() => fs.rmSync(folder, { recursive: true }));

function run(args: string[]) {
  return spawnSync(PROGRAM, args, { cwd: folder, encoding: "utf8", timeout: 60_000 });
}

test("the server gets --untrusted once, and only in an untrusted workspace", () => {
  assert.deepEqual(serverArguments(["-I", "lib"], true), ["lsp", "--stdio", "-I", "lib"]);
  assert.deepEqual(serverArguments(["-I", "lib"], false), ["lsp", "--stdio", "--untrusted", "-I", "lib"]);
  assert.deepEqual(serverArguments(["--untrusted"], false), ["lsp", "--stdio", "--untrusted"]);
});

test("a scene's name is never taken for an option", () => {
  assert.deepEqual(playArguments(["-DX"], "-a.glsl"), ["-DX", "--", "-a.glsl"]);
});

test("the program probes a line of a file with an awkward name, and finds the user's includes", () => {
  fs.mkdirSync(path.join(folder, "lib"));
  fs.writeFileSync(path.join(folder, "lib/twice.glsl"), "float twice(float x) { return 2.0 * x; }\n");
  const file = path.join(folder, "-a b.glsl");
  const lines = [
    "#include <twice.glsl>",
    "void mainImage(out vec4 c, vec2 p) {",
    "float x = twice(p.x);",
    "c = vec4(x); }",
  ];
  fs.writeFileSync(file, lines.join("\n"));
  for (const name of [file, shortPath(file, folder)]) {
    const { stdout, stderr } = run(
      probeArguments(["-I", "lib"], name, { file: name, line: 3, location: "--pixel=10,20" }),
    );
    assert.match(stdout, /-a b\.glsl:3 +x = 21\.0/, stderr);
  }
});

test("only a path inside the working folder is shortened", () => {
  assert.equal(shortPath("/art/sky/a.frag", "/art"), "sky/a.frag");
  assert.equal(shortPath("/artist/a.frag", "/art"), "/artist/a.frag");
});

test("a typed location becomes one option", () => {
  assert.equal(locationOption(" 470 , 250 "), "--pixel=470,250");
  assert.equal(locationOption("470 250"), "--pixel=470,250");
  assert.equal(locationOption("vertex 3"), "--vertex=3");
  assert.equal(locationOption("vertex 3, 1"), "--vertex=3,1");
  assert.equal(locationOption("sample 100"), "--sample=100");
  for (const wrong of ["", "470", "-1,2", "1.5,2", "1,2 --allow all", "sample 1,2", "vertex"]) {
    assert.equal(locationOption(wrong), undefined, wrong);
  }
});
