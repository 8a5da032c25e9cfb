import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";

import { findProgram } from "../src/program";

const workspace = fs.mkdtempSync(path.join(os.tmpdir(), "grimoire-program-"));
after(() => fs.rmSync(workspace, { recursive: true }));
process.chdir(workspace);

function write(name: string, mode: number): string {
  const file = path.join(workspace, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, "", { mode });
  return file;
}

write("grimoire", 0o755);
const installed = write("bin/grimoire", 0o755);

test("a bare name is looked up only in the absolute folders of PATH", () => {
  assert.equal(findProgram("grimoire", workspace, `:.:${workspace}/bin`), installed);
  assert.throws(() => findProgram("grimoire", workspace, ":.:bin"), /not found.*"grimoire\.path"/);
});

test("a folder and a file that cannot be run are passed over", () => {
  write("folders/grimoire/file", 0o755);
  write("texts/grimoire", 0o644);
  assert.equal(
    findProgram("grimoire", undefined, `${workspace}/folders:${workspace}/texts:${workspace}/bin`),
    installed,
  );
});

test("a relative path needs a trusted folder", () => {
  assert.equal(findProgram("bin/grimoire", workspace, ""), installed);
  assert.throws(() => findProgram("./grimoire", undefined, ""), /trusted folder/);
  assert.equal(findProgram(installed, undefined, ""), installed);
});

test("a tilde is the home folder", () => {
  process.env.HOME = workspace;
  assert.equal(findProgram("~/bin/grimoire", undefined, ""), installed);
});
