// Runs the grammars on the engine that VS Code uses.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

import { examples, read } from "./support";

const wasm = fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const onigLib = loadWASM(wasm).then(() => ({ createOnigScanner, createOnigString }));

/** The innermost scope of each token of the text, by the token's text. */
async function scopesIn(language: string, text: string): Promise<Map<string, string | undefined>> {
  const file = `syntaxes/${language}.tmLanguage.json`;
  const registry = new Registry({ onigLib, loadGrammar: () => Promise.resolve(null) });
  const grammar = await registry.addGrammar(parseRawGrammar(read(file), file));
  const scopes = new Map<string, string | undefined>();
  let state = INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    for (const token of tokens) scopes.set(line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1));
    state = ruleStack;
  }
  assert.equal(state.depth, 1, `a comment, a string or a list is still open at the end of:\n${text}`);
  return scopes;
}

type Case = [text: string, token: string, scope: string];

const CASES: Record<string, Case[]> = {
  glsl: [
    ["#version 300 es", "#version", "keyword.control.directive"],
    ["  #  define TAU 6.28", "TAU", "entity.name.function.preprocessor"],
    ["#include <a/b.glsl>", "<a/b.glsl>", "string"],
    ['#pragma include "a//b.glsl"', '"a//b.glsl"', "string"],
    ["#error not for this // why", "why", "comment"],
    ["// one \\\nfloat two\nint three;", "float two", "comment"],
    ["// one\nint two;", "int", "storage.type"],
    ["/* one\nfloat */ int two;", "int", "storage.type"],
    ["x = 1.e-3f;", "1.e-3f", "constant.numeric"],
    ["x = .5;", ".5", "constant.numeric"],
    ["x = 2.;", "2.", "constant.numeric"],
    ["x = 0xFFu;", "0xFFu", "constant.numeric"],
    ["p2.x = 1;", "p2", "variable.other"],
    ["float interior;", "interior", "variable.other"],
    ["x = mat2x3(1);", "mat2x3", "storage.type"],
    ["uniform usampler2DArray s;", "usampler2DArray", "storage.type"],
    ["layout(std430) buffer B {};", "layout", "storage.modifier"],
    ["struct Ray { vec3 from; };", "Ray", "entity.name.type"],
    ["if (x) discard;", "if", "keyword.control"],
    ["x = mix (a, b, t);", "mix", "entity.name.function"],
    ["x = gl_FragCoord.xy;", "gl_FragCoord", "variable.language"],
  ],
  scene: [
    ["[[pass]] # first", "[[pass]]", "entity.name.type"],
    ["camera.webcam = true", "camera", "support.type.property-name"],
    ['a = { wrap = "clamp" }', "wrap", "support.type.property-name"],
    ['a = "#fff" # white', "#fff", "string"],
    ["a = [\n  [-1.5e3]\n]", "-1.5e3", "constant.numeric"],
    ['a = """\n[b]\n"""', "[b]", "string"],
  ],
};

for (const [language, cases] of Object.entries(CASES)) {
  test(`the ${language} grammar gives each token its scope`, async () => {
    for (const [text, token, scope] of cases) {
      const found = (await scopesIn(language, text)).get(token);
      assert.ok(found?.startsWith(scope), `${token} in ${JSON.stringify(text)} is ${found}, and not ${scope}`);
    }
  });
}

test("no example leaves a comment or a string open", async () => {
  for (const file of examples(/\.(glsl|frag|fs|vert|comp)$/)) await scopesIn("glsl", read(file));
  for (const file of examples(/grim\.toml$/)) await scopesIn("scene", read(file));
});
