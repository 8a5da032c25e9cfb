// Runs the program and a browser for the tests of web pages, and compares their pictures.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";

import { PNG } from "pngjs";
import puppeteer from "puppeteer-core";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const PROGRAM = process.env.GRIMOIRE ?? path.join(ROOT, "target/debug/grimoire");

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "grimoire-web-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

/** Chromium with WebGPU on SwiftShader, and with a camera and a microphone that it makes up. */
export function launch() {
  return puppeteer.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    protocolTimeout: 900_000,
    args: [
      "--no-sandbox",
      "--enable-unsafe-webgpu",
      "--use-webgpu-adapter=swiftshader",
      "--enable-features=Vulkan",
      "--use-vulkan=swiftshader",
      "--use-angle=swiftshader",
      "--disable-gpu-watchdog",
      "--use-fake-device-for-media-stream",
      "--use-fake-ui-for-media-stream",
    ],
  });
}

/** A scratch folder, in which programs run. */
export class Project {
  folder = fs.mkdtempSync(path.join(scratch, "project-"));
  /** The milliseconds after which a program is killed, or 0 for no limit. */
  patience = 0;

  constructor(files = {}) {
    for (const [name, contents] of Object.entries(files)) this.write(name, contents);
  }

  path(name) {
    return path.resolve(this.folder, name);
  }

  write(name, contents) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), contents);
  }

  /** A text among `words` is split at its spaces, and a list is taken as it is. */
  run(program, ...words) {
    const args = words.flatMap((word) => (Array.isArray(word) ? word : word.split(" ").filter(Boolean)));
    const env = { ...process.env, GRIMOIRE: PROGRAM, GRIMOIRE_ALLOW: "", XDG_CONFIG_HOME: this.path(".configuration") };
    return new Promise((resolve, reject) => {
      execFile(
        program,
        args,
        { cwd: this.folder, env, timeout: this.patience, killSignal: "SIGKILL" },
        (error, stdout, stderr) =>
          error ? reject(new Error(`${program} ${args.join(" ")}\n${stderr}`)) : resolve({ stdout, stderr }),
      );
    });
  }

  ffmpeg(...words) {
    return this.run("ffmpeg", "-v error -y", ...words);
  }

  /** Exports a page, and returns its address. */
  async page(scene, options = "", name = "piece.html") {
    this.listing = (await this.run(PROGRAM, "render", [scene], "--size 32x18 --out", name, options)).stdout;
    return pathToFileURL(this.path(name)).href;
  }

  /** A frame as `render` draws it. */
  async frame(scene, number, [width, height], options = "") {
    await this.run(PROGRAM, "render", [scene], `--size ${width}x${height} --frames ${number + 1} --out a.png`, options);
    return PNG.sync.read(fs.readFileSync(this.path("a.png")));
  }
}

/** Makes the page's adapter one that has only WebGPU's default features and limits. */
export function withDefaultDevice() {
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = function () {
    return requestDevice.call(this);
  };
}

/**
 * Opens a page and runs `use` on it. Any error or warning in its console is a failure, and so is any request but that for
 * a page itself. `prepare` is given the tab before it loads.
 */
export async function visit(browser, address, use, prepare = async () => {}) {
  const tab = await browser.newPage();
  const faults = [];
  tab.on("console", (message) => ["error", "warn"].includes(message.type()) && faults.push(message.text()));
  tab.on("pageerror", (error) => faults.push(error.message));
  tab.on("request", (request) => {
    if (!request.isNavigationRequest() && !/^(data|blob):/.test(request.url())) faults.push(request.url());
  });
  try {
    await tab.setViewport({ width: 640, height: 480 });
    await prepare(tab);
    await tab.goto(address);
    const result = await use(tab);
    assert.deepEqual(faults, []);
    return result;
  } catch (error) {
    throw new Error([error.message, ...faults].join("\n").slice(0, 3000), { cause: error });
  } finally {
    await tab.close();
  }
}

/** Keeps the page's own playing small and still, so that captures have the machine to themselves. */
export async function quietly(tab) {
  await tab.setViewport({ width: 16, height: 16 });
  await tab.emulateMediaFeatures([{ name: "prefers-reduced-motion", value: "reduce" }]);
}

export async function capture(tab, number, [width, height]) {
  const address = await tab.evaluate((...all) => grimoire.capture(...all), number, width, height);
  assert.match(address, /^data:image\/png;base64,/);
  return PNG.sync.read(Buffer.from(address.split(",")[1], "base64"));
}

export async function screenshot(tab) {
  return PNG.sync.read(Buffer.from(await tab.screenshot()));
}

export const pixelAt = ({ data, width }, x, y) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x) + 3)];

/** The share of the pixels in which some channel differs by more than `levels`. */
export function shareThatDiffers(one, other, levels) {
  assert.deepEqual([one.width, one.height], [other.width, other.height]);
  let count = 0;
  for (let start = 0; start < one.data.length; start += 4) {
    count += [0, 1, 2, 3].some((channel) => Math.abs(one.data[start + channel] - other.data[start + channel]) > levels);
  }
  return count / (one.width * one.height);
}

function blockAverages({ data, width, height }) {
  const [columns, rows] = [Math.floor(width / 8), Math.floor(height / 6)];
  const sums = new Float64Array(4 * columns * rows);
  for (let y = 0; y < 6 * rows; y++) {
    for (let index = 0; index < 4 * 8 * columns; index++) {
      sums[4 * (Math.floor(y / 6) * columns + Math.floor(index / 32)) + (index % 4)] +=
        data[4 * y * width + index] / 48;
    }
  }
  return { data: sums, width: columns, height: rows };
}

/** How two pictures agree by the measure of docs/compatibility.md: by their "pixels", by their "blocks", or not at all. */
export function agreement(one, other) {
  if (shareThatDiffers(one, other, 4) <= 0.02) return "pixels";
  return shareThatDiffers(blockAverages(one), blockAverages(other), 4) <= 0.02 ? "blocks" : null;
}
