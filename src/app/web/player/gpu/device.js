// The WebGPU device, with what all renderers on it share: samplers, pipelines and the player's own passes.

import { blobs, textOf } from "../blobs.js";

/** The player asks for these if the adapter has them, and does without them otherwise. */
const OPTIONAL_FEATURES = /** @type {GPUFeatureName[]} */ (["float32-filterable", "float32-blendable"]);

/** The limits that a scene can pass. The device gets the adapter's highest. */
const RAISED_LIMITS = /** @type {const} */ ([
  "maxBufferSize",
  "maxColorAttachmentBytesPerSample",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupSizeY",
  "maxComputeWorkgroupStorageSize",
  "maxInterStageShaderVariables",
  "maxSampledTexturesPerShaderStage",
  "maxSamplersPerShaderStage",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxTextureDimension2D",
]);

/** The blits that read their source through a bilinear sampler. */
const SAMPLING_BLITS = /^(halve_|present|shrink)/;

/** @type {<K, V>(cache: Map<K, V>, key: K, make: () => V) => V} */
export function cached(cache, key, make) {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

export class Gpu {
  /** @type {Map<string, GPUSampler>} */
  samplers = new Map();
  /** @type {Map<string, GPURenderPipeline>} */
  blits = new Map();
  /** @type {Map<string, GPUShaderModule>} */
  modules = new Map();
  /** @type {Map<PassNode, Promise<GPURenderPipeline | GPUComputePipeline>>} */
  pipelines = new Map();

  /** @param {Piece} piece */
  static async open(piece) {
    if (!navigator.gpu) {
      throw new Error(
        isSecureContext ? "This browser has no WebGPU." : "Browsers give WebGPU only to pages that come over HTTPS.",
      );
    }
    const adapter = await navigator.gpu.requestAdapter();
    if (!adapter) throw new Error("This browser has WebGPU, but not for this machine's graphics, or it is turned off.");
    const device = await adapter.requestDevice({
      requiredFeatures: OPTIONAL_FEATURES.filter((feature) => adapter.features.has(feature)),
      requiredLimits: Object.fromEntries(RAISED_LIMITS.map((limit) => [limit, adapter.limits[limit]])),
    });
    return new Gpu(device, piece, piece.hasExactSines && Boolean(adapter.info?.isFallbackAdapter));
  }

  /**
   * @param {GPUDevice} device
   * @param {Piece} piece
   * @param {boolean} needsExactSines
   */
  constructor(device, piece, needsExactSines) {
    this.needsExactSines = needsExactSines;
    this.device = device;
    this.piece = piece;
  }

  /** @param {string} code */
  module(code) {
    return cached(this.modules, code, () => this.device.createShaderModule({ code }));
  }

  /** @param {GPUSamplerDescriptor} descriptor */
  sampler(descriptor) {
    return cached(this.samplers, JSON.stringify(descriptor), () => this.device.createSampler(descriptor));
  }

  /**
   * @param {number} usage
   * @param {number | ArrayBufferView<ArrayBuffer>} contents A size in bytes, or the contents.
   */
  buffer(usage, contents) {
    const size = Math.max(4, typeof contents === "number" ? contents : contents.byteLength);
    const buffer = this.device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST });
    if (typeof contents !== "number") this.device.queue.writeBuffer(buffer, 0, contents);
    return buffer;
  }

  /**
   * A texture's format. 32-bit floats become 16-bit floats if the device cannot use them as they are needed.
   * @param {TexelFormat} wanted
   * @param {{ isFiltered?: boolean, hasMipmaps?: boolean, isBlended?: boolean }} needs
   */
  format({ channels, bits }, { isFiltered, hasMipmaps, isBlended }) {
    const { features } = this.device;
    const lacksFilter = (isFiltered || hasMipmaps) && !features.has("float32-filterable");
    const isHalved = bits === 32 && (lacksFilter || (isBlended && !features.has("float32-blendable")));
    const type = bits === 8 ? "8unorm" : `${isHalved ? 16 : bits}float`;
    return /** @type {GPUTextureFormat} */ ("rgba".slice(0, channels) + type);
  }

  /**
   * Records commands, and submits them.
   * @param {(encoder: GPUCommandEncoder) => void} record
   */
  submit(record) {
    const encoder = this.device.createCommandEncoder();
    record(encoder);
    this.device.queue.submit([encoder.finish()]);
  }

  /**
   * Fills a texture from another.
   * @param {GPUCommandEncoder} encoder
   * @param {string} entryPoint One of the fragment shaders of the piece's `blits`.
   * @param {GPUTextureView | GPUExternalTexture} source
   * @param {{ view: GPUTextureView, format: GPUTextureFormat, depthSlice?: number }} target
   * @param {number} parameter The layer of the target, or whatever else the shader takes in its place.
   */
  blit(encoder, entryPoint, source, { view, format, depthSlice }, parameter = 0) {
    const pipeline = cached(this.blits, `${entryPoint} ${format}`, () => {
      const module = this.module(textOf(blobs[this.piece.blits]));
      const fragment = { module, entryPoint, targets: [{ format }] };
      return this.device.createRenderPipeline({ layout: "auto", vertex: { module, entryPoint: "cover" }, fragment });
    });
    /** @type {GPUBindGroupEntry[]} */
    const entries = [{ binding: 0, resource: source }];
    if (SAMPLING_BLITS.test(entryPoint)) {
      entries.push({ binding: 1, resource: this.sampler({ magFilter: "linear", minFilter: "linear" }) });
    }
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view, depthSlice, loadOp: "clear", storeOp: "store" }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.draw(3, 1, 3 * parameter);
    pass.end();
  }
}
