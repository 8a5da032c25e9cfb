// Makes the pipeline of a pass node.

import { cached } from "./device.js";
import { withExactSines } from "./sines.js";
import { formatsOf } from "./target.js";

/** @import { Gpu } from "./device.js" */

/** @type {(gpu: Gpu, plan: Plan, node: PassNode) => Promise<GPURenderPipeline | GPUComputePipeline>} */
function createPipeline(gpu, plan, { work, shaders, layout: entries, target, name: label }) {
  const { device } = gpu;
  const layout = device.createPipelineLayout({ bindGroupLayouts: [device.createBindGroupLayout({ entries })] });
  const [first, second] = shaders.map((shader) =>
    gpu.module(gpu.needsExactSines ? withExactSines(plan.shaders[shader]) : plan.shaders[shader]),
  );
  if (work.kind !== "draw") return device.createComputePipelineAsync({ label, layout, compute: { module: first } });
  const planned = /** @type {PlannedTarget} */ (plan.targets[target]);
  const targets = formatsOf(gpu, planned).map((format, index) => ({ format, ...work.colours[index] }));
  return device.createRenderPipelineAsync({
    label,
    layout,
    vertex: { module: first, buffers: work.buffers },
    fragment: { module: second, targets },
    // The vertex stage negates y, which turns anticlockwise into clockwise.
    primitive: { topology: work.topology, frontFace: "cw" },
    depthStencil: planned.depth ? { format: planned.depth, ...work.depthTest } : undefined,
    multisample: { count: planned.samples },
  });
}

/**
 * `null` for a copy.
 * @type {(gpu: Gpu, plan: Plan, node: PassNode) => Promise<GPURenderPipeline | GPUComputePipeline | null>}
 */
export async function pipelineOf(gpu, plan, node) {
  if (node.shaders.length === 0) return null;
  return cached(gpu.pipelines, node, async () => {
    gpu.device.pushErrorScope("validation");
    const pipeline = createPipeline(gpu, plan, node);
    // The scope has the first cause, such as the compiler's message. The pipeline's own error only follows from that.
    const [cause, made] = await Promise.allSettled([gpu.device.popErrorScope(), pipeline]);
    if (made.status === "fulfilled") return made.value;
    const { message } = (cause.status === "fulfilled" && cause.value) || made.reason;
    throw new Error(`This device cannot run ${node.name}: ${message.trim().split("\n")[0]}`);
  });
}
