// A model's vertices on the device. A compute shader, `pose.wgsl`, moves those of the animated parts.

import { blobs, textOf } from "../blobs.js";
import { Pose } from "./animation.js";

/** @import { Gpu } from "../gpu/device.js" */

const VERTEX_BYTES = 72;
const PRIMITIVES_PER_WORKGROUP = 64;

export class GpuModel {
  /** @type {GPUBuffer[]} */
  owned = [];
  /** @type {{ pipeline: GPUComputePipeline, bindGroup: GPUBindGroup, primitives: number }[]} */
  dispatches = [];
  /** The time within the animation that the vertices are posed for. */
  posedAt = NaN;

  /**
   * @param {Gpu} gpu
   * @param {Model} model
   */
  constructor(gpu, { parts, animation }) {
    this.gpu = gpu;
    this.animation = animation;
    const { STORAGE, VERTEX } = GPUBufferUsage;
    const first = animation && new Pose(animation, 0);
    this.joints = this.buffer(STORAGE, Math.max(64, 4 * (first?.jointMatrices().length ?? 0)));
    this.weights = this.buffer(STORAGE, 4 * (first?.morphWeights().length ?? 0));
    this.vertices = parts.map((part) => {
      if ("vertices" in part) return this.buffer(VERTEX, blobs[part.vertices]);
      const count = blobs[part.corners].length / 4;
      const vertices = this.buffer(VERTEX | STORAGE, count * VERTEX_BYTES);
      const inputs = [part.corners, part.records].map((blob) => this.buffer(STORAGE, blobs[blob]));
      const compute = {
        module: gpu.module(textOf(blobs[gpu.piece.poser ?? 0])),
        constants: { CORNERS: part.cornersPerPrimitive },
      };
      const pipeline = gpu.device.createComputePipeline({ layout: "auto", compute });
      const bound = [...inputs, this.joints, this.weights, vertices];
      const entries = bound.map((buffer, binding) => ({ binding, resource: { buffer } }));
      const bindGroup = gpu.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
      this.dispatches.push({ pipeline, bindGroup, primitives: count / part.cornersPerPrimitive });
      return vertices;
    });
  }

  /**
   * @param {number} usage
   * @param {number | Bytes} contents
   */
  buffer(usage, contents) {
    const buffer = this.gpu.buffer(usage, contents);
    this.owned.push(buffer);
    return buffer;
  }

  destroy() {
    for (const buffer of this.owned) buffer.destroy();
  }

  /**
   * Returns whether any vertex has moved.
   * @param {number} time
   */
  pose(time) {
    if (!this.animation || this.dispatches.length === 0) return false;
    const pose = new Pose(this.animation, time);
    if (pose.seconds === this.posedAt) return false;
    this.posedAt = pose.seconds;
    const { queue } = this.gpu.device;
    queue.writeBuffer(this.joints, 0, new Float32Array(pose.jointMatrices()));
    queue.writeBuffer(this.weights, 0, new Float32Array(pose.morphWeights()));
    this.gpu.submit((encoder) => {
      const pass = encoder.beginComputePass();
      for (const { pipeline, bindGroup, primitives } of this.dispatches) {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, bindGroup);
        pass.dispatchWorkgroups(Math.ceil(primitives / PRIMITIVES_PER_WORKGROUP));
      }
      pass.end();
    });
    return true;
  }
}
