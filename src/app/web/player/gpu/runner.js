// A plan on a device: owns its textures and buffers, and runs its nodes for each drawing.

import { blobs } from "../blobs.js";
import { areEqual } from "../numbers.js";
import { lengthOf } from "../playback/sizes.js";
import { ChangeTracker } from "./changes.js";
import { GpuData } from "./data.js";
import { cached } from "./device.js";
import { GpuImage } from "./image.js";
import { MAX_QUADS, PassEncoder } from "./pass.js";
import { pipelineOf } from "./pipeline.js";
import { GpuTarget } from "./target.js";

/** @import { Gpu } from "./device.js" */

const QUAD_CORNERS = [0, 1, 2, 0, 2, 3];

/**
 * Each iteration's number, as an integer and then as a float.
 * @param {PassNode[]} nodes
 */
function iterationNumbers(nodes) {
  const count = Math.max(0, ...nodes.map((node) => (node.counters.length > 0 ? node.iterations : 0)));
  const words = new Uint32Array(2 * count);
  const floats = new Float32Array(words.buffer);
  for (let number = 0; number < count; number++) words[2 * number] = floats[2 * number + 1] = number;
  return words;
}

/** @param {PassNode[]} nodes */
function quadIndices(nodes) {
  const quads = Math.max(
    0,
    ...nodes.map(({ work }) => (work.kind === "draw" && work.hasQuads ? work.vertices / 4 : 0)),
  );
  const indices = new Uint32Array(6 * Math.min(quads, MAX_QUADS));
  return indices.map((_, index) => 4 * Math.floor(index / 6) + QUAD_CORNERS[index % 6]);
}

/** @type {(node: PassNode, view: View) => boolean} */
function isDue(node, { moment, scope }) {
  if (scope === "state") return node.feedsState;
  const drawsScreen = node.work.kind === "draw" && node.target === 0;
  return moment !== "same" || !node.writesPersistent || (scope === "sample" && drawsScreen);
}

export class Runner {
  /** @type {GpuTarget[]} A target that no frame needs leaves a hole. */
  targets = [];
  /** @type {Size[]} */
  sizes = [];
  /** @type {(GpuData | null)[]} */
  data = [];
  /** @type {Map<PassNode, PassEncoder>} */
  passes = new Map();
  /** @type {Map<GPUTextureViewDimension, GpuImage>} What an unbound sampler reads. */
  blacks = new Map();

  /**
   * @param {Gpu} gpu
   * @param {Plan} plan
   */
  static async create(gpu, plan) {
    const runner = new Runner(gpu, plan);
    const pipelines = await Promise.all(plan.nodes.map((node) => pipelineOf(gpu, plan, node)));
    plan.nodes.forEach((node, index) => runner.passes.set(node, new PassEncoder(runner, node, pipelines[index])));
    for (const resource of plan.resources) runner.data.push(resource && (await GpuData.from(gpu, resource)));
    return runner;
  }

  /**
   * @param {Gpu} gpu
   * @param {Plan} plan
   */
  constructor(gpu, plan) {
    this.gpu = gpu;
    this.plan = plan;
    this.changes = new ChangeTracker(plan);
    this.uniforms = gpu.buffer(GPUBufferUsage.UNIFORM, blobs[plan.uniforms].length);
    this.iterationNumbers = gpu.buffer(GPUBufferUsage.COPY_SRC, iterationNumbers(plan.nodes));
    this.quadIndices = gpu.buffer(GPUBufferUsage.INDEX, quadIndices(plan.nodes));
  }

  destroy() {
    for (const owned of [...this.targets, ...this.data, this.uniforms, this.iterationNumbers, this.quadIndices]) {
      owned?.destroy();
    }
  }

  /** The screen's texture, once anything has been drawn. */
  get screen() {
    const { sets, latest } = this.targets[0];
    return sets[latest][0];
  }

  /**
   * Makes the targets that are missing or have another size. A target that is replaced keeps its texels.
   * @param {Size[]} sizes
   */
  fit(sizes) {
    this.sizes = sizes;
    this.plan.targets.forEach((planned, id) => {
      const earlier = this.targets[id];
      if (!planned || (earlier && areEqual(earlier.size, sizes[id]))) return;
      this.targets[id] = new GpuTarget(this.gpu, planned, sizes[id]);
      if (earlier && planned.isPersistent) this.gpu.submit((encoder) => this.targets[id].takeOver(encoder, earlier));
      earlier?.destroy();
      this.changes.forget();
    });
  }

  /**
   * Returns whether anything had to be drawn.
   * @param {FrameData} frame
   * @param {View} view
   */
  draw(frame, view) {
    this.fit(frame.targetSizes);
    this.targets.forEach((target, id) => {
      if (view.moment !== "first" && !frame.resets.includes(id)) return;
      target.reset();
      this.changes.forget();
    });
    this.data.forEach((data, id) => data?.update(frame.feeds[id]?.contents ?? null, frame.poseTimes[id]));
    const due = this.plan.nodes.filter((node) => isDue(node, view));
    const nodes = this.changes.toRun(due, frame.uniforms, (resource) => this.data[resource]?.generation ?? 0);
    if (nodes.length === 0) return false;

    this.gpu.device.queue.writeBuffer(this.uniforms, 0, frame.uniforms);
    this.gpu.submit((encoder) => {
      for (const node of nodes) {
        const limit = lengthOf(node.iterationLimit ?? node.iterations, frame.screenSizes[node.deck]);
        for (let iteration = 0; iteration < Math.min(limit, node.iterations); iteration++) {
          this.passes.get(node)?.encode(encoder, iteration);
        }
      }
    });
    return true;
  }

  /**
   * The texture that a sampler reads, brought up to date.
   * @param {GPUCommandEncoder} encoder
   * @param {TextureBinding} binding
   */
  imageToRead(encoder, { origin, dimension, isFiltered, hasMipmaps }) {
    let image = null;
    if (origin && "target" in origin) {
      image = this.targets[origin.target].toRead(encoder, origin.attachment, isFiltered || hasMipmaps);
    } else if (origin) {
      image = this.data[origin.resource]?.image;
    }
    if (hasMipmaps) image?.refreshMipmaps(encoder);
    return image ?? cached(this.blacks, dimension, () => this.black(dimension));
  }

  /** @param {GPUTextureViewDimension} dimension */
  black(dimension) {
    const size = [1, 1, dimension === "cube" ? 6 : 1];
    const image = new GpuImage(this.gpu, size, "rgba8unorm", { dimension });
    const bytes = new Uint8Array(4 * size[2]).map((_, index) => (index % 4 === 3 ? 255 : 0));
    image.upload({ size, channels: 4, bits: 8, bytes });
    return image;
  }
}
