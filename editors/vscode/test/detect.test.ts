import assert from "node:assert/strict";
import { test } from "node:test";

import { looksLikeGlsl } from "../src/detect";
import { examples, read } from "./support";

test("the example shaders look like GLSL", () => {
  for (const file of examples(/\.(frag|fs|vert|comp)$/)) assert.ok(looksLikeGlsl(read(file)), file);
});

test("the words of other languages do not count in a shader's comments", () => {
  assert.ok(looksLikeGlsl("/* Made\nusing noise,\npublic domain */\n#version 430\nvoid main() {}"));
});

test("C#, F# and HLSL do not look like GLSL, even if they hold a shader", () => {
  for (const text of [
    "",
    'Console.WriteLine("vec3");',
    'var source = @"\n#version 330\nout vec4 colour;";',
    "using GlmSharp;\nvec3 up = new vec3(0, 1, 0);",
    "namespace Game;\npublic struct vec3 {}",
    'module Shaders\nlet source = """\n#version 330\nvoid main() { gl_FragColor = vec4(1); }"""',
    "let up = vec3 0.0 1.0 0.0",
    "#define vec4 float4\nfloat4 main(float4 p : POSITION) : SV_Position { return p; }",
  ]) {
    assert.ok(!looksLikeGlsl(text), text);
  }
});
