// A texture, with its views and its mipmaps.

import { blobs, unpack } from "../blobs.js";
import { cached } from "./device.js";

/** @import { Gpu } from "./device.js" */

/** WebGPU copies rows between buffers and textures only at multiples of this. */
const ROW_ALIGNMENT_BYTES = 256;

/** @param {number} bytes */
export const paddedRow = (bytes) => Math.ceil(bytes / ROW_ALIGNMENT_BYTES) * ROW_ALIGNMENT_BYTES;

/** @type {Record<string, string>} */
const HALVING_BLITS = { "2d": "halve_plane", cube: "halve_cube", "3d": "halve_volume" };

let lastId = 0;

/** A number that nothing else has. */
export const freshId = () => ++lastId;

/** @param {number} value */
function halfFloatBits(value) {
  const size = Math.abs(value);
  if (Number.isNaN(value)) return 0x7e00;
  const exponent = Math.max(Math.floor(Math.log2(size)), -14);
  const bits = size >= 65520 ? 0x7c00 : (exponent + 14) * 1024 + Math.round(size * 2 ** (10 - exponent));
  return value < 0 ? bits | 0x8000 : bits;
}

export class GpuImage {
  id = freshId();
  areMipmapsStale = true;
  /** @type {Map<string, GPUTextureView>} */
  views = new Map();

  /**
   * @param {Gpu} gpu
   * @param {Size} size The width, the height, and the depth or the layers.
   * @param {GPUTextureFormat} format
   * @param {{ dimension?: GPUTextureViewDimension, hasMipmaps?: boolean, samples?: number }} options
   */
  constructor(gpu, size, format, { dimension = "2d", hasMipmaps = false, samples = 1 } = {}) {
    this.gpu = gpu;
    this.size = size;
    this.dimension = dimension;
    const longest = Math.max(...size.slice(0, dimension === "3d" ? 3 : 2));
    const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
    this.texture = gpu.device.createTexture({
      size,
      format,
      dimension: dimension === "3d" ? "3d" : "2d",
      mipLevelCount: hasMipmaps ? 32 - Math.clz32(longest) : 1,
      sampleCount: samples,
      usage: RENDER_ATTACHMENT | TEXTURE_BINDING | COPY_SRC | COPY_DST,
    });
  }

  /**
   * @param {Gpu} gpu
   * @param {PackedTexels} packed
   * @param {Reading} reading
   */
  static async from(gpu, packed, reading) {
    const { size, dimension, jpegs } = packed;
    const image = new GpuImage(gpu, size, gpu.format(packed, reading), { dimension, hasMipmaps: reading.hasMipmaps });
    if (!jpegs) image.upload(unpack(packed));
    for (const [z, { blob, isFlipped }] of (jpegs ?? []).entries()) {
      const source = await createImageBitmap(new Blob([blobs[blob]]), { colorSpaceConversion: "none" });
      const layer = { texture: image.texture, origin: { z } };
      gpu.device.queue.copyExternalImageToTexture({ source, flipY: isFlipped }, layer, size.slice(0, 2));
      source.close();
    }
    return image;
  }

  /** @param {GPUTextureViewDescriptor} descriptor */
  viewOf(descriptor) {
    return cached(this.views, JSON.stringify(descriptor), () => this.texture.createView(descriptor));
  }

  /** The view that shaders read. */
  view(hasMipmaps = false) {
    return this.viewOf({ dimension: this.dimension, mipLevelCount: hasMipmaps ? undefined : 1 });
  }

  /** A layer or a slice, to draw into. */
  layer(layer = 0, baseMipLevel = 0) {
    const { format } = this.texture;
    const level = { baseMipLevel, mipLevelCount: 1 };
    if (this.dimension === "3d") return { view: this.viewOf(level), format, depthSlice: layer };
    return { view: this.viewOf({ ...level, dimension: "2d", baseArrayLayer: layer }), format };
  }

  /** @param {Texels} texels */
  upload({ size, channels, bits, bytes }) {
    const isHalved = bits === 32 && this.texture.format.includes("16");
    const data = isHalved ? Uint16Array.from(new Float32Array(bytes.buffer), halfFloatBits) : bytes;
    const layout = { bytesPerRow: (size[0] * channels * (isHalved ? 16 : bits)) / 8, rowsPerImage: size[1] };
    this.gpu.device.queue.writeTexture({ texture: this.texture }, data, layout, size);
    this.areMipmapsStale = true;
  }

  /**
   * Copies as many texels as fit, to the same places from the lower left.
   * @param {GPUCommandEncoder} encoder
   * @param {GpuImage} other
   */
  copyFrom(encoder, other) {
    const size = this.size.map((side, axis) => Math.min(side, other.size[axis] ?? 1));
    encoder.copyTextureToTexture({ texture: other.texture }, { texture: this.texture }, size);
    this.areMipmapsStale = true;
  }

  /**
   * @param {GPUCommandEncoder} encoder
   * @param {string} entryPoint
   * @param {GPUTextureView | GPUExternalTexture} source
   */
  blitFrom(encoder, entryPoint, source, parameter = 0) {
    this.gpu.blit(encoder, entryPoint, source, this.layer(), parameter);
    this.areMipmapsStale = true;
  }

  /** @param {GPUCommandEncoder} encoder */
  refreshMipmaps(encoder) {
    if (!this.areMipmapsStale) return;
    this.areMipmapsStale = false;
    const { dimension, texture } = this;
    for (let level = 1; level < texture.mipLevelCount; level++) {
      const source = this.viewOf({ dimension, baseMipLevel: level - 1, mipLevelCount: 1 });
      const layers = Math.max(1, texture.depthOrArrayLayers >> (dimension === "3d" ? level : 0));
      for (let layer = 0; layer < layers; layer++) {
        this.gpu.blit(encoder, HALVING_BLITS[dimension], source, this.layer(layer, level), layer);
      }
    }
  }

  /**
   * The texels of a flat texture, with no padding between the rows.
   * @param {number} texelBytes
   */
  async read(texelBytes) {
    const [width, height] = this.size;
    const rowBytes = width * texelBytes;
    const bytesPerRow = paddedRow(rowBytes);
    const buffer = this.gpu.buffer(GPUBufferUsage.MAP_READ, bytesPerRow * height);
    this.gpu.submit((encoder) => {
      encoder.copyTextureToBuffer({ texture: this.texture }, { buffer, bytesPerRow }, [width, height]);
    });
    await buffer.mapAsync(GPUMapMode.READ);
    const padded = new Uint8Array(buffer.getMappedRange());
    const bytes = new Uint8Array(rowBytes * height);
    for (let row = 0; row < height; row++) {
      bytes.set(padded.subarray(row * bytesPerRow, row * bytesPerRow + rowBytes), row * rowBytes);
    }
    buffer.destroy();
    return bytes;
  }
}
