// Records the commands of one pass node.

import { listOf } from "../numbers.js";
import { cached } from "./device.js";

/** @import { Runner } from "./runner.js" */

/** The most quads in one draw call. */
export const MAX_QUADS = 1 << 20;
/** Bind groups of textures that were replaced are dropped once a node has this many. */
const MAX_BIND_GROUPS = 32;

/** @type {<T>(clear: Clear<T> | null, iteration: number) => T | undefined} */
const clearOn = (clear, iteration) =>
  clear && (iteration === 0 || !clear.isFirstIterationOnly) ? clear.value : undefined;

export class PassEncoder {
  /** @type {Map<string, GPUBindGroup[]>} A bind group for each layer, by the ids of what they bind. */
  bindGroups = new Map();

  /**
   * @param {Runner} runner
   * @param {PassNode} node
   * @param {GPURenderPipeline | GPUComputePipeline | null} pipeline
   */
  constructor(runner, node, pipeline) {
    this.runner = runner;
    this.node = node;
    this.pipeline = pipeline;
  }

  /**
   * @param {GPUCommandEncoder} encoder
   * @param {number} iteration
   */
  encode(encoder, iteration) {
    const { runner, node, pipeline } = this;
    const { work } = node;
    if (!pipeline) return this.copy(encoder);
    const bindGroups = this.prepare(encoder, pipeline);
    for (const { offset, isFloat } of node.counters) {
      encoder.copyBufferToBuffer(
        runner.iterationNumbers,
        8 * iteration + 4 * Number(isFloat),
        runner.uniforms,
        offset,
        4,
      );
    }
    if (work.kind === "draw") return this.draw(encoder, work, bindGroups, iteration);
    if (work.kind !== "dispatch") return;
    const size = runner.sizes[node.target];
    const [x, y, z] = work.workgroups ?? work.workgroupSize.map((side, axis) => Math.ceil((size[axis] ?? 1) / side));
    const pass = encoder.beginComputePass();
    pass.setPipeline(/** @type {GPUComputePipeline} */ (pipeline));
    pass.setBindGroup(0, bindGroups[0]);
    pass.dispatchWorkgroups(x, y, z);
    pass.end();
  }

  /** @param {GPUCommandEncoder} encoder */
  copy(encoder) {
    const { runner, node } = this;
    const [origin] = node.reads;
    if (!("target" in origin)) return;
    const [original, copy] = [runner.targets[origin.target], runner.targets[node.target]];
    if (node.work.kind === "copy") return copy.fillFrom(encoder, original, origin.attachment);
    copy.toRead(encoder, 0, false).blitFrom(encoder, "copy_screen", original.toRead(encoder, 0, false).view());
  }

  /**
   * Brings what an iteration reads up to date, and returns a bind group for each layer.
   * @param {GPUCommandEncoder} encoder
   * @param {GPUPipelineBase} pipeline
   */
  prepare(encoder, pipeline) {
    const { runner, node } = this;
    const images = node.textures.map((binding) => runner.imageToRead(encoder, binding));
    // Storage comes after the textures, so that a sampler sees an image as it was before this iteration cleared it.
    const buffers = node.memory.map((binding) => runner.targets[binding.target].toBind(encoder, binding));
    const key = [...images, ...node.memory.map(({ target }) => runner.targets[target])].map(({ id }) => id).join();
    if (this.bindGroups.size > MAX_BIND_GROUPS) this.bindGroups.clear();
    return cached(this.bindGroups, key, () =>
      listOf(node.layers, (layer) => {
        /** @type {Map<number, GPUBindingResource>} */
        const resources = new Map();
        for (const { binding, offset, size, stride } of node.blocks) {
          resources.set(binding, { buffer: runner.uniforms, offset: offset + layer * stride, size });
        }
        node.textures.forEach(({ binding, hasMipmaps, sampler }, index) => {
          resources.set(binding, images[index].view(hasMipmaps)).set(binding + 1, runner.gpu.sampler(sampler));
        });
        node.memory.forEach(({ binding }, index) => resources.set(binding, { buffer: buffers[index] }));
        const entries = [...resources].map(([binding, resource]) => ({ binding, resource }));
        return runner.gpu.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
      }),
    );
  }

  /**
   * @param {GPUCommandEncoder} encoder
   * @param {Draw} draw
   * @param {GPUBindGroup[]} bindGroups
   * @param {number} iteration
   */
  draw(encoder, draw, bindGroups, iteration) {
    const { runner } = this;
    const target = runner.targets[this.node.target];
    const colour = clearOn(draw.colourClear, iteration);
    target.pingPong(encoder, draw.pingPong, !colour);
    bindGroups.forEach((bindGroup, layer) => {
      const pass = target.begin(encoder, layer, colour, clearOn(draw.depthClear, iteration));
      pass.setPipeline(/** @type {GPURenderPipeline} */ (this.pipeline));
      pass.setBindGroup(0, bindGroup);
      if (draw.model) pass.setVertexBuffer(0, runner.data[draw.model.resource]?.model?.vertices[draw.model.part]);
      if (draw.vertices > 0 && draw.instances > 0) {
        if (draw.hasQuads) this.drawQuads(pass, draw.vertices / 4, draw.instances);
        else pass.draw(draw.vertices, draw.instances);
      }
      pass.end();
    });
  }

  /**
   * @param {GPURenderPassEncoder} pass
   * @param {number} quads
   * @param {number} instances
   */
  drawQuads(pass, quads, instances) {
    pass.setIndexBuffer(this.runner.quadIndices, "uint32");
    if (quads <= MAX_QUADS) return pass.drawIndexed(6 * quads, instances);
    // Each instance is finished before the next, since blending depends on the order.
    for (let instance = 0; instance < instances; instance++) {
      for (let first = 0; first < quads; first += MAX_QUADS) {
        pass.drawIndexed(6 * Math.min(quads - first, MAX_QUADS), 1, 0, 4 * first, instance);
      }
    }
  }
}
