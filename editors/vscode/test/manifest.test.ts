import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { PROGRAM, read } from "./support";

interface Manifest {
  version: string;
  capabilities: { untrustedWorkspaces: { restrictedConfigurations: string[] } };
  contributes: { configuration: { properties: object } };
}

const manifest = JSON.parse(read("package.json")) as Manifest;

test("an untrusted workspace can change no setting", () => {
  const settings = Object.keys(manifest.contributes.configuration.properties);
  assert.deepEqual(manifest.capabilities.untrustedWorkspaces.restrictedConfigurations, settings);
});

test("the extension has the program's version", () => {
  assert.equal(execFileSync(PROGRAM, ["--version"], { encoding: "utf8" }).split(/\s/)[1], manifest.version);
});

test("the packed schema is the program's", () => {
  const isCurrent = execFileSync(PROGRAM, ["schema"], { encoding: "utf8" }) === read("grim.schema.json");
  assert.ok(isCurrent, "the schema has changed: run `cargo run -- schema > editors/vscode/grim.schema.json`");
});
