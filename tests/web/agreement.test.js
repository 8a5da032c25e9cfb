// Each feature of scenes, on noisy content: a capture in the browser against the same frame from `render`.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { animatedModel } from "./model.js";
import { NOISE, scene } from "./scenes.js";
import { agreement, capture, launch, Project, quietly, shareThatDiffers, visit, withDefaultDevice } from "./support.js";

const browser = await launch();
after(() => browser.close());

const SIZE = [64, 36];

/**
 * Compares some frames of `scene.glsl`, and returns the export's list of what it packed. With `levels`, hardly any pixel
 * may differ by more. With `null`, the pictures must agree as lossy ones can.
 */
async function compare(project, frames, { options = "", levels = 2, file = "scene.glsl", size = SIZE, prepare } = {}) {
  const address = await project.page(file, options);
  const references = [];
  for (const number of frames)
    references.push(await project.frame(file, number, size, options.replace(/--quality \d+/, "")));
  assert.ok(
    references.some(({ data }) => new Set(data).size > 8),
    "the frames are too plain to compare",
  );
  const check = async (tab) => {
    for (const [index, number] of frames.entries()) {
      const captured = await capture(tab, number, size);
      const share = shareThatDiffers(references[index], captured, levels ?? 4);
      assert.ok(levels === null ? agreement(references[index], captured) : share <= 0.02, `frame ${number}: ${share}`);
    }
  };
  await visit(browser, address, check, async (tab) => {
    await quietly(tab);
    if (prepare) await tab.evaluateOnNewDocument(prepare);
  });
  return project.listing;
}

test("a period repeats time, keys, beats and decks", () => {
  const tables = `period = 0.5
[beat]
tempo = 240
[ramp]
uniform = 0.0
keys = [{ time = 0, value = 0 }, { time = 0.5, value = 1 }]
[quick]
scene = "quick.glsl"
[[pass]]
quick = "quick"`;
  const shader = (head, colour) => `/*\n${head}\n*/\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(${colour}, 1); }`;
  const project = new Project({
    "scene.glsl": shader(tables, "vec3(iTime + ramp / 2., beat / 2., texture(quick, p / 64.).r) * p.y / 36."),
    "quick.glsl": shader("period = 0.2\n[[pass]]", "vec3(5. * iTime)"),
  });
  return compare(project, [7, 47, 6029]);
});

test("keyframes of every ease, the beat and the date follow the page's clock", () => {
  const eases = ['"linear"', '"smooth"', '"in"', '"out"', '"in-out"', '"step"', "[0.3, 1.5, 0.6, 1]", '"spline"'];
  const tables = eases.map(
    (ease, index) => `[k${index}]\nuniform = [0, 0]\nease = ${ease}
keys = [{ time = 1, value = [0.1, 0.9] }, { time = 2, value = [0.7, 0.4] }, { time = 4, value = [0.9, 0.2] }]`,
  );
  const keyed = eases.map((_, index) => `k${index}`).join();
  const body = `vec2 keyed[] = vec2[](${keyed});
    vec2 clock[] = vec2[](vec2(fract(beat), iTimeDelta), iDate.yz / 40.0, vec2(fract(iDate.w), iDate.x / 4000.0));
    c = vec4(keyed[int(uv.x * 8.0)], clock[int(uv.y * 3.0)][int(p.x) % 2], 1);`;
  const project = new Project({ "scene.glsl": scene(`${tables.join("\n")}\n[beat]\ntempo = 97\n[[pass]]`, body) });
  return compare(project, [0, 6, 9, 17, 24, 40], { options: "--fps 7 --start 0.5 --date 2031-12-31T23:59:58" });
});

const TRAILS = scene(
  `[fade]\nuniform = 0.8\n[old]\nbuffer = true\n[[pass]]\nbuffer = "old"\nown = "old"\n[[pass]]\nown = "old"`,
  `c = texture(own, uv);
#ifdef GRIM_PASS_0
    c = mix(noise(p + float(7 * iFrame)), texelFetch(own, ivec2(p), 0), fade);
#endif`,
);

test("decks with state, sizes and inputs, and effects, agree, whatever the order of the captures", () => {
  const project = new Project({
    "trails.glsl": TRAILS,
    "shift.glsl": scene("[[pass]]", "c = texture(source, uv).gbra;", "uniform sampler2D source;"),
    "scene.glsl": scene(
      `[left]\nscene = "trails.glsl"\nscale = 0.5\nset = { fade = 0.5 }
[right]\nscene = "shift.glsl"\ninput = "left"\nwidth = 20\n[[pass]]
a = { resource = "left", filter = "nearest" }\nb = { resource = "right", filter = "nearest" }`,
      "c = uv.x < 0.5 ? texture(a, uv + 0.001) : texture(b, uv + 0.001);",
    ),
    "invert.glsl": "void mainImage(out vec4 c, vec2 p) { c = 1.0 - texelFetch(iChannel0, ivec2(p), 0); }",
  });
  return compare(project, [3, 9, 2, 2], { options: "--effect invert.glsl" });
});

test("a warm-up is played before frame 0", () =>
  compare(new Project({ "scene.glsl": TRAILS }), [0, 2], { options: "--warm-up 0.2" }));

test("a value that a script sets gives the frame that --set gives, in a deck too", async () => {
  const project = new Project({
    "trails.glsl": TRAILS,
    "scene.glsl": scene(
      `[left]\nscene = "trails.glsl"\n[turn]\nuniform = [1, 0, 0, 0, 1, 0, 0, 0, 1]\n[[pass]]\na = "left"`,
      "c = vec4(turn * texelFetch(a, ivec2(p), 0).rgb, 1);",
    ),
  });
  const reference = await project.frame("scene.glsl", 4, SIZE, "--set left.fade=0.3 --set turn=0,1,0,0,0,1,0.5,0,0");
  await visit(browser, await project.page("scene.glsl"), async (tab) => {
    assert.ok(shareThatDiffers(reference, await capture(tab, 3, SIZE), 2) > 0.9);
    await tab.evaluate(() => {
      grimoire.set("left.fade", 0.3);
      grimoire.set("turn", [0, 1, 0, 0, 0, 1, 0.5, 0, 0]);
    });
    assert.equal(shareThatDiffers(reference, await capture(tab, 4, SIZE), 2), 0);
    await assert.rejects(
      tab.evaluate(() => grimoire.set("tune", 1)),
      /no uniform "tune". It has: .*turn/,
    );
    await assert.rejects(
      tab.evaluate(() => grimoire.set("turn", [1, 2])),
      /takes 9 finite numbers/,
    );
    await assert.rejects(
      tab.evaluate(() => grimoire.capture(0, 0, 1)),
      /a width and a height/,
    );
  });
});

test("a buffer starts again when a keyframed value changes", () => {
  const toml = `[gain]\nuniform = 1.0\nkeys = [{ time = 0, value = 1 }, { time = 0.09, value = 0.5, ease = "step" }]
[sum]\nreset-on-change = true\nbuffer = true\n[[pass]]\nbuffer = "sum"\nown = "sum"\n[[pass]]\nown = "sum"`;
  const body = `c = texelFetch(own, ivec2(p), 0);
#ifdef GRIM_PASS_0
    c += gain * noise(p + float(iFrame));
#else
    c /= float(iFrame + 1);
#endif`;
  return compare(new Project({ "scene.glsl": scene(toml, body) }), [4, 8]);
});

test("ISF's size expressions follow an input, with every operator that a page has", async () => {
  const terms = `abs(-$n) + ceil($n / 4) + clamp($n, 0, 2) + cos($n - 3) + exp($n - 3) + exp2($n) + floor($n / 2)
    + 4 * fract($n / 4) + log($n / 3) + log2($n + 5) + max($n, 1) + min($n, 1) + mix(0, 6, $n / 6) + mod($n, 2)
    + pow($n, 2) + round($n - 0.5) + sign($n) + sin($n - 3) + sqrt($n + 1) + step(2, $n) + trunc($n / 2)`;
  const choice = "($n > 2 && $n < 4 || !($n >= 0) || $n <= 0 || $n == 9) && $n != 8 && bool($n) ? float(int($n)) : 1";
  const passes = [{ TARGET: "small", WIDTH: terms.replace(/\s+/g, ""), HEIGHT: `$HEIGHT / (${choice})` }, {}];
  const header = JSON.stringify({ INPUTS: [{ NAME: "n", TYPE: "float", DEFAULT: 1 }], PASSES: passes });
  const body = "PASSINDEX == 0 ? noise(gl_FragCoord.xy) : vec4(IMG_THIS_PIXEL(small).r, IMG_SIZE(small) / 255.0, 1)";
  const project = new Project({ "a.fs": `/*${header}*/${NOISE}\nvoid main() { gl_FragColor = ${body}; }` });
  const reference = await project.frame("a.fs", 0, SIZE, "--set n=3");
  await visit(browser, await project.page("a.fs"), async (tab) => {
    await tab.evaluate(() => grimoire.set("n", 3));
    assert.equal(shareThatDiffers(reference, await capture(tab, 0, SIZE), 2), 0);
  });
});

test("a sketch's sphere and a terminal's cursor agree", async () => {
  const project = new Project({
    "ball.vert": `attribute vec3 aPosition, aNormal; attribute vec2 aTexCoord; varying vec2 vTexCoord;
      uniform mat4 uModelViewMatrix, uProjectionMatrix;
      void main() { vTexCoord = aTexCoord; gl_Position = uProjectionMatrix * uModelViewMatrix * vec4(aPosition + 0.2 * aNormal, 1); }`,
    "ball.frag":
      "varying vec2 vTexCoord; uniform sampler2D tex0; void main() { gl_FragColor = texture2D(tex0, vTexCoord); }",
    "cursor.glsl": `void mainImage(out vec4 c, vec2 p) {
      c = texture(iChannel0, p / iResolution.xy);
      if (p.x < 24.0) c = p.x < 8.0 ? iCurrentCursor / 64.0 : p.x < 16.0 ? iPreviousCursor / 64.0 : vec4(iTimeCursorChange / 4.0);
    }`,
  });
  await compare(project, [0], { file: "ball.frag", levels: null });
  await compare(project, [0, 50, 100], { file: "cursor.glsl", levels: null });
});

const SHAPES = (clear) => `/*
[[pass]]
draw = { mode = "triangles", count = 20 }
clear = ${clear}
*/${NOISE}
#ifdef GRIM_VERTEX
out vec4 tint;
void main() {
    tint = noise(vec2(gl_VertexID / 3, 1));
    gl_Position = vec4(tint.xy * 2.0 - 1.0 + 0.6 * noise(vec2(gl_VertexID, 2)).xy + 3.0 * iTime - 0.5, 0, 1);
}
#else
in vec4 tint;
void main() { gl_FragColor = tint; }
#endif`;

test("samples, a shutter, multisampling and alpha agree", async () => {
  const project = new Project({ "scene.glsl": SHAPES("[0, 0, 0, 0]"), "kept.glsl": SHAPES(false) });
  await compare(project, [3], { options: "--samples 8 --shutter 360", levels: null });
  await compare(project, [3], { options: "--samples 8 --shutter 360", levels: null, file: "kept.glsl" });
  await compare(project, [3], { options: "--msaa 4", levels: null });
  const translucent = new Project({ "scene.glsl": scene("[[pass]]", "c = vec4(noise(p).rgb, 0.5 + 0.5 * uv.x);") });
  await compare(translucent, [0], { options: "--alpha" });
});

test("a device that cannot filter 32-bit floats keeps them where it need not, and in a storage image", () => {
  const toml = `[exact]\nbuffer = true\n[image]\nbuffer = true
[[pass]]\nbuffer = "exact"
[[pass]]\ncompute = true\ndispatch = "image"\nwritten = "image"
[[pass]]\nfetched = "exact"\nfiltered = "image"`;
  const code = `/*\n${toml}\n*/${NOISE}
#if defined GRIM_PASS_0
void main() { gl_FragColor = 5000.0 + noise(gl_FragCoord.xy); }
#elif defined GRIM_COMPUTE
layout(local_size_x = 8, local_size_y = 4) in;
layout(rgba32f) uniform image2D written;
void main() { imageStore(written, ivec2(gl_GlobalInvocationID.xy), noise(vec2(gl_GlobalInvocationID.xy))); }
#else
void main() {
    vec2 p = gl_FragCoord.xy;
    gl_FragColor = vec4(texelFetch(fetched, ivec2(p), 0).r - 5000.0, textureLod(filtered, p / 90.0, 0.0).g,
        textureLod(filtered, p / 90.0, 1.0).b, 1);
}
#endif`;
  return compare(new Project({ "scene.glsl": code }), [0], { prepare: withDefaultDevice, levels: 3 });
});

test("invocations that return early leave the others to their barriers", async () => {
  const project = new Project({
    "scene.glsl": `/*
[result]\nstorage = 64\n[[pass]]\ncompute = true\ndispatch = 1\nResult = "result"\n[[pass]]\nResult = "result"
*/
buffer Result { uint numbers[]; };
#ifdef GRIM_COMPUTE
layout(local_size_x = 16) in;
shared uint cells[16];
void main() {
    uint me = gl_LocalInvocationIndex;
    if (me >= 10u) return;
    cells[me] = me;
    barrier();
    numbers[me] = 10u + cells[9u - me];
}
#else
void main() { gl_FragColor = vec4(numbers[int(gl_FragCoord.x)]) / 255.0; }
#endif`,
  });
  const { data } = await visit(browser, await project.page("scene.glsl"), (tab) => capture(tab, 0, [12, 1]), quietly);
  assert.deepEqual([...data.filter((_, index) => index % 4 === 0)], [19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 0, 0]);
});

test("pictures, first contents, a text, a LUT and an SVG agree", async () => {
  const toml = `[plain]\nimage = "noise.png"\n[deep]\nimage = "deep.png"\nfliph = true
[seeded]\nbuffer = "f32"\nfrom = "noise.png"\ncomponents = 2\n[rows]\nstorage = true\nfrom = "rows.csv"
[word]\ntext = "Hi"\nsize = 20\n[look]\nlut = "look.cube"
[[pass]]\na = "plain"\nb = "deep"\nd = "seeded"\ne = "word"\nf = "look"\nRows = "rows"`;
  const body = `ivec2 texel = ivec2(p) % 16;
    vec4 all[] = vec4[](texelFetch(a, texel, 0), texelFetch(b, texel, 0), textureLod(d, p / 32.0, 0.0), texelFetch(e, texel, 0),
        texture(f, noise(p).rgb), vec4(numbers[texel.x % 4]));
    c = all[int(uv.x * 6.0)];
    c.rgb *= c.a;`;
  const project = new Project({
    "scene.glsl": scene(toml, body, "buffer Rows { float numbers[]; };"),
    "rows.csv": "0.1\n0.9\n0.4\n0.7\n",
    "look.cube": `LUT_3D_SIZE 2\n${["0 1 0", "1 0 0.5", "0 0 1", "1 1 1", "0.2 0 0", "0 0.6 0", "1 0 1", "0 0 0"].join("\n")}\n`,
    "logo.svg": `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 20"><circle cx="12" cy="8" r="7" fill="#f80"/>
      <path d="M2 19 28 3v15z" fill="#08f" opacity="0.6"/></svg>`,
    "logo.glsl": scene(
      `[logo]\nimage = "logo.svg"\n[[pass]]\na = "logo"`,
      "c = texelFetch(a, ivec2(p), 0); c.rgb = c.rgb * c.a + a_Resolution.x / 999.0;",
    ),
  });
  const noise =
    "-f lavfi -i nullsrc=32x32,format=gbrap,geq=r=random(1)*255:g=random(1)*255:b=X*8:a=random(1)*255 -frames 1";
  await project.ffmpeg(noise, "noise.png");
  await project.ffmpeg(noise, "-pix_fmt rgba64be deep.png");
  await compare(project, [0], { levels: 3 });
  await compare(project, [0], { levels: 3, prepare: withDefaultDevice });
  await compare(project, [0], { file: "logo.glsl", levels: null, size: [128, 72] });
});

test("a photograph keeps its own JPEG unless it must be turned, and a PNG of it stays exact", async () => {
  const showing = (file) =>
    scene(`[photo]\nimage = "${file}"\n[[pass]]\na = "photo"`, "c = texelFetch(a, ivec2(p), 0);");
  const project = new Project({ "scene.glsl": showing("photo.jpg"), "exact.glsl": showing("photo.png") });
  await project.ffmpeg("-f lavfi -i testsrc2=1280x960,noise=alls=12 -frames 1 -q 3 photo.jpg");
  await project.ffmpeg("-i photo.jpg photo.png");
  assert.match(await compare(project, [0], { levels: 3 }), /`photo` from photo.jpg, as its own JPEG/);
  assert.match(await compare(project, [0], { file: "exact.glsl", levels: 0 }), /`photo` from photo.png, exactly/);
  assert.match(await compare(project, [0], { options: "--quality 100", levels: 0 }), /photo.jpg, exactly/);
  await project.run("exiftool", "-q -n -Orientation=6 photo.jpg");
  assert.match(await compare(project, [0], { levels: 12 }), /photo.jpg, as JPEG/);
});

/** Frames whose brightness jumps about, so that a frame too early or too late shows. */
const FLICKER = "format=gbrap,geq=r=mod(N*67+X/4\\,200):g=mod(N*101\\,160)+Y/4+random(1)*24:b=X/2:a=255-X/2";

const showingClip = (keys) =>
  scene(
    `[clip]\n${keys}\n[[pass]]\na = "clip"`,
    "c = textureLod(a, uv, 2.0); c.rgb *= c.a; if (uv.y < 0.2) c = vec4(fract(a_Time), a_Resolution.xy / 999.0, 1);",
  );

for (const [name, encoding, keys, form] of [
  ["a small clip", "s=24x14,FLICKER -c:v ffv1 clip.mkv", "start = 0.3\nend = 0.9\nspeed = 1.5", "exactly"],
  ["a GIF", "s=24x14,FLICKER clip.gif", "flipv = true", "exactly"],
  ["a sequence", "s=24x14,FLICKER clip%03d.png", "fps = 12\nloop = false", "exactly"],
  [
    "a cut of a clip",
    "s=320x180,FLICKER -pix_fmt yuv420p clip.mp4",
    "start = 0.25\nend = 1.75\nflipv = true",
    "as H.264",
  ],
  ["a clip with alpha and odd sides", "s=255x171,FLICKER -c:v png clip.mov", "loop = false", "as H.264"],
  [
    "a VP9 clip",
    "s=320x180,FLICKER,scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709 -crf 10 -cpu-used 8 clip.webm",
    "flipv = true",
    "as its own VP9",
  ],
  [
    "a small VP9 clip with no tag for its colours",
    "s=320x180,FLICKER -pix_fmt yuv420p -crf 50 -cpu-used 8 clip.webm",
    "",
    "as H.264 .it grew: only a whole VP9 WebM tagged as BT.709",
  ],
]) {
  test(`${name} shows the frames that render shows`, async () => {
    const file = encoding.split(" ").at(-1);
    const project = new Project({ "scene.glsl": showingClip(`video = "${file}"\n${keys}`) });
    await project.ffmpeg(`-f lavfi -t 2 -i nullsrc=r=25:${encoding.replace("FLICKER", FLICKER)}`);
    const listing = await compare(project, [0, 1, 6, 29, 59, 60, 77, 12], { options: "--fps 30", levels: 8 });
    assert.match(listing, new RegExp(`\`clip\` from ${file}, ${form}`));
  });
}

const MUSIC =
  "aevalsrc=0.4*sin(2*PI*t*(90+900*mod(t\\,0.7)))*exp(-5*mod(t\\,0.5))+0.02*random(0)|0.2*sin(9000*t)*mod(t\\,0.3)";

const SOUND_SCENE = (keys) =>
  scene(
    `[music]\naudio = "music.wav"\n${keys}\n[odd]\naudio = "music.wav"\nbands = 75
[spectra]\naudio = "music.wav"\nhistory = "spectrum"\n[decibels]\naudio = "music.wav"\nhistory = "decibels"
[levels]\naudio = "music.wav"\nhistory = "levels"
[kick]\nuniform = 0.0\nfollow = { audio = "music", band = [60, 400], attack = 0.01 }
[[pass]]\na = "music"\nb = "odd"\nd = "spectra"\ne = "decibels"\nf = "levels"`,
    `int x = int(p.x), y = int(p.y) % 6;
    float rows[] = float[](texelFetch(a, ivec2(x, y % 2), 0).r, texelFetch(b, ivec2(x, y % 2), 0).r, texelFetch(d, ivec2(x, y), 0).r,
        1.0 + texelFetch(e, ivec2(x, y), 0).r / 200.0, texelFetch(f, ivec2(x % 4, y), 0).r, y < 3 ? kick : fract(a_Time));
    c = vec4(rows[int(p.y) / 6]);`,
  );

test("the analyses of a sound agree, with a cut and past its end", async () => {
  const project = new Project({ "scene.glsl": SOUND_SCENE("start = 0.2\nend = 0.9\nspeed = 1.25") });
  await project.ffmpeg("-f lavfi -t 1 -i", MUSIC, "music.wav");
  assert.match(await compare(project, [0, 7, 40, 70]), /as 16-bit sound/);
});

test("a long sound is packed as MP3, and stays in step to the sample", async () => {
  const body = "c = vec4(texelFetch(a, ivec2(p.x * 8.0, 1), 0).r, kick, 0, 1);";
  const toml = `[music]\naudio = "music.wav"\n[kick]\nuniform = 0.0\nfollow = { audio = "music" }\n[[pass]]\na = "music"`;
  const project = new Project({ "scene.glsl": scene(toml, body) });
  await project.ffmpeg("-f lavfi -t 12 -i", MUSIC, "music.wav");
  assert.match(await compare(project, [3, 23, 61], { options: "--fps 5", levels: 4 }), /as MP3/);
});

for (const [file, code] of [
  [
    "isf.fs",
    `/*{ "INPUTS": [{ "NAME": "wave", "TYPE": "audio", "MAX": 100 }, { "NAME": "fft", "TYPE": "audioFFT", "MAX": 16 }] }*/
    void main() { gl_FragColor = vec4(IMG_THIS_NORM_PIXEL(wave).r, IMG_THIS_NORM_PIXEL(fft).r, 0, 1); }`,
  ],
  [
    "bonzomatic.glsl",
    `#version 410 core
    uniform float fGlobalTime; uniform vec2 v2Resolution; uniform sampler1D texFFT, texFFTSmoothed, texFFTIntegrated;
    layout(location = 0) out vec4 out_color;
    void main() {
        float x = gl_FragCoord.x / 1024.0;
        out_color = vec4(texture(texFFT, x).r, texture(texFFTSmoothed, x).r, 0.1 * texture(texFFTIntegrated, x).r, 1);
    }`,
  ],
  [
    "viewer.frag",
    `uniform vec2 u_resolution; uniform sampler2D u_tex0;
    void main() { gl_FragColor = texture2D(u_tex0, gl_FragCoord.xy / u_resolution); }`,
  ],
]) {
  test(`the sound texture of ${file} agrees`, async () => {
    const project = new Project({ [file]: code });
    await project.ffmpeg("-f lavfi -t 1 -i", MUSIC, "music.wav");
    const inputs = file === "isf.fs" ? "-i wave=music.wav -i fft=music.wav" : "-i music.wav";
    await compare(project, [9, 35], { file, options: inputs });
  });
}

for (const hasCamera of [false, true]) {
  test(`a model with a skin, morphs and a mirrored node moves alike, ${hasCamera ? "through its own moving camera" : "framed"}`, () => {
    const project = new Project({ "model.gltf": animatedModel(hasCamera) });
    return compare(project, [0, 7, 16, 27], { file: "model.gltf", options: "--fps 10", levels: 4, size: [128, 72] });
  });
}

test("glslViewer's camera agrees", () => {
  const matrices = "u_viewMatrix, u_inverseViewMatrix, u_projectionMatrix, u_inverseProjectionMatrix";
  const project = new Project({
    "a.frag": `uniform vec2 u_resolution; uniform vec3 u_camera; uniform float u_cameraDistance; uniform mat4 ${matrices};
    void main() {
        mat4 all[] = mat4[](${matrices});
        ivec2 at = ivec2(gl_FragCoord.xy) / 4;
        gl_FragColor = vec4(0.5 + atan(all[at.x / 4][at.x % 4][at.y % 4]) / 3.2, u_camera.z / 9.0, u_cameraDistance / 9.0, 1);
    }`,
  });
  return compare(project, [0], { file: "a.frag", options: "--dialect bookofshaders" });
});
