// The textures and storage buffers of one target: the screen, a buffer, or a storage block.

import { blobs, unpack } from "../blobs.js";
import { listOf } from "../numbers.js";
import { freshId, GpuImage, paddedRow } from "./image.js";

/** @import { Gpu } from "./device.js" */

/**
 * The formats of a target's colour attachments. They hold 16-bit floats if the device cannot draw as many 32-bit floats at
 * once. Shaders address a storage image by its format, so that never changes.
 * @type {(gpu: Gpu, planned: PlannedTarget) => GPUTextureFormat[]}
 */
export function formatsOf(gpu, { colours, hasStorage, isBlended }) {
  // WebGPU counts four channels of bytes as eight bytes.
  const pixelBytes = colours.reduce(
    (sum, { channels, bits }) => sum + (channels * Math.max(bits, 4 * channels)) / 8,
    0,
  );
  const mostBits = pixelBytes > gpu.device.limits.maxColorAttachmentBytesPerSample ? 16 : 32;
  return colours.map((colour) => {
    if (!hasStorage) return gpu.format({ ...colour, bits: Math.min(colour.bits, mostBits) }, { ...colour, isBlended });
    const format = gpu.format(colour, {});
    if (format !== gpu.format(colour, { isBlended })) {
      throw new Error("This device cannot blend 32-bit floats, which one of the piece's images needs.");
    }
    return format;
  });
}

/** The texels of a storage block or a storage image, row after row. */
class StorageBuffer {
  /** @type {"both" | "texture" | "buffer"} Where the latest texels are. */
  latest = "buffer";

  /**
   * @param {Gpu} gpu
   * @param {Size} size
   * @param {TexelFormat} format
   */
  constructor(gpu, [width, height], { channels, bits }) {
    this.rows = height;
    this.rowBytes = (width * channels * bits) / 8;
    this.bytesPerRow = paddedRow(this.rowBytes);
    // The last row has no padding, so that a storage block is exactly as long as the scene says.
    const bytes = this.bytesPerRow * (height - 1) + this.rowBytes;
    this.buffer = gpu.buffer(GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC, bytes);
  }

  /**
   * Copies as much of each row as fits.
   * @param {GPUCommandEncoder} encoder
   * @param {StorageBuffer} other
   */
  copyFrom(encoder, other) {
    const isAlike = this.rows === other.rows && this.rowBytes === other.rowBytes;
    const bytes = isAlike ? this.buffer.size : Math.min(this.rowBytes, other.rowBytes);
    for (let row = 0; row < (isAlike ? 1 : Math.min(this.rows, other.rows)); row++) {
      encoder.copyBufferToBuffer(other.buffer, row * other.bytesPerRow, this.buffer, row * this.bytesPerRow, bytes);
    }
  }
}

export class GpuTarget {
  id = freshId();
  /** The index of the set of colour attachments that was last drawn into. */
  latest = 0;
  areCopiesStale = true;

  /**
   * @param {Gpu} gpu
   * @param {PlannedTarget} planned
   * @param {Size} size
   */
  constructor(gpu, planned, size) {
    const { colours, isCube, samples, depth, depthReading, sets } = planned;
    if (sets > 0 && Math.max(...size) > gpu.device.limits.maxTextureDimension2D) {
      throw new Error(`This device cannot hold a buffer of ${size.join("x")}.`);
    }
    this.gpu = gpu;
    this.planned = planned;
    this.size = size;
    this.layers = isCube ? 6 : 1;
    const formats = sets > 0 ? formatsOf(gpu, planned) : [];
    /** @type {(format: GPUTextureFormat, hasMipmaps: boolean) => GpuImage} */
    const image = (format, hasMipmaps) =>
      new GpuImage(gpu, [...size, this.layers], format, { dimension: isCube ? "cube" : "2d", hasMipmaps });
    /** @type {(format: GPUTextureFormat) => GpuImage[]} */
    const faces = (format) => listOf(this.layers, () => new GpuImage(gpu, size, format, { samples }));

    /**
     * For each attachment, the copy that filters read if they cannot read the attachment itself. Depth comes last.
     * @type {(GpuImage | null)[]}
     */
    this.copies = formats.map((format, index) => {
      const filterable = gpu.format(colours[index], colours[index]);
      return planned.hasStorage && filterable !== format ? image(filterable, colours[index].hasMipmaps) : null;
    });
    if (depthReading) {
      this.copies.push(image(gpu.format({ channels: 1, bits: 32 }, depthReading), depthReading.hasMipmaps));
    }
    this.sets = listOf(sets, () =>
      formats.map((format, index) => image(format, colours[index].hasMipmaps && !this.copies[index])),
    );
    this.multisampled = samples > 1 ? formats.map(faces) : [];
    this.depth = depth ? faces(depth) : [];
    this.storage = planned.hasStorage ? colours.map((colour) => new StorageBuffer(gpu, size, colour)) : [];
    this.reset();
  }

  destroy() {
    for (const image of [this.sets, this.multisampled, this.depth, this.copies].flat(2)) image?.texture.destroy();
    for (const { buffer } of this.storage) buffer.destroy();
  }

  /** Gives the target what it holds before the first frame. */
  reset() {
    this.gpu.submit((encoder) => {
      if (this.sets.length === 0) for (const { buffer } of this.storage) encoder.clearBuffer(buffer);
      for (let set = this.sets.length - 1; set >= 0; set--) {
        this.latest = set;
        for (let layer = 0; layer < this.layers; layer++) this.begin(encoder, layer, [0, 0, 0, 0], 1).end();
      }
    });
    const first = this.planned.firstContents;
    if (!first) return;
    if (this.sets.length === 0) this.gpu.device.queue.writeBuffer(this.storage[0].buffer, 0, blobs[first.blob ?? 0]);
    for (const [image] of this.sets) image.upload(unpack(first));
  }

  /**
   * Takes over the texels of the same target at another size.
   * @param {GPUCommandEncoder} encoder
   * @param {GpuTarget} earlier
   */
  takeOver(encoder, earlier) {
    earlier.updateTextures(encoder);
    if (this.sets.length === 0) this.storage.forEach((own, index) => own.copyFrom(encoder, earlier.storage[index]));
    this.sets.forEach((set, age) => {
      const old = earlier.sets[(earlier.latest + age) % this.sets.length];
      set.forEach((image, index) => {
        if (this.planned.isStretched) image.blitFrom(encoder, "stretch", old[index].view());
        else image.copyFrom(encoder, old[index]);
      });
    });
  }

  /**
   * Fills the only attachment from an attachment of `other` that has the same size.
   * @param {GPUCommandEncoder} encoder
   * @param {GpuTarget} other
   * @param {number} attachment
   */
  fillFrom(encoder, other, attachment) {
    if (this.sets.length === 0) return this.storage[0].copyFrom(encoder, other.storage[attachment]);
    const [original, copy] = [other.toRead(encoder, attachment, false), this.sets[this.latest][0]];
    if (original.texture.format === copy.texture.format) copy.copyFrom(encoder, original);
    else copy.blitFrom(encoder, "copy_depth", original.view());
    this.noteDrawing();
  }

  noteDrawing() {
    this.areCopiesStale = true;
    for (const storage of this.storage) storage.latest = "texture";
    for (const image of this.sets[this.latest]) image.areMipmapsStale = true;
  }

  /**
   * Copies what shaders have written to the storage buffers into the textures.
   * @param {GPUCommandEncoder} encoder
   */
  updateTextures(encoder) {
    this.storage.forEach((storage, index) => {
      const image = this.sets[this.latest]?.[index];
      if (!image || storage.latest !== "buffer") return;
      const { buffer, bytesPerRow } = storage;
      encoder.copyBufferToTexture({ buffer, bytesPerRow }, { texture: image.texture }, this.size);
      storage.latest = "both";
      image.areMipmapsStale = this.areCopiesStale = true;
    });
  }

  /**
   * The latest contents of an attachment. The index after the last colour attachment is depth.
   * @param {GPUCommandEncoder} encoder
   * @param {number} attachment
   * @param {boolean} needsFilter
   */
  toRead(encoder, attachment, needsFilter) {
    this.updateTextures(encoder);
    const colours = this.sets[this.latest];
    const copy = this.copies[attachment];
    if (!copy || (attachment < colours.length && !needsFilter)) return colours[attachment];
    if (this.areCopiesStale) {
      this.copies.forEach((each, index) => {
        const isMultisampled = !colours[index] && this.planned.samples > 1;
        const source = (colours[index] ?? this.depth[0]).view();
        each?.blitFrom(encoder, isMultisampled ? "copy_nearest_depth" : "copy_depth", source);
      });
      this.areCopiesStale = false;
    }
    return copy;
  }

  /**
   * Makes an attachment ready for an iteration that binds it as a storage block or a storage image.
   * @param {GPUCommandEncoder} encoder
   * @param {MemoryBinding} binding
   */
  toBind(encoder, { attachment, clears, writes }) {
    const storage = this.storage[attachment];
    const { buffer, bytesPerRow } = storage;
    const image = this.sets[this.latest]?.[attachment];
    if (clears && image && this.planned.fixesAlpha) {
      const { view } = image.layer();
      const clearValue = [0, 0, 0, 1];
      encoder.beginRenderPass({ colorAttachments: [{ view, clearValue, loadOp: "clear", storeOp: "store" }] }).end();
      storage.latest = "texture";
    } else if (clears) {
      encoder.clearBuffer(buffer);
      storage.latest = "buffer";
    }
    if (image && storage.latest === "texture") {
      encoder.copyTextureToBuffer({ texture: image.texture }, { buffer, bytesPerRow }, this.size);
      storage.latest = "both";
    }
    if (writes) storage.latest = "buffer";
    return buffer;
  }

  /**
   * Switches to the set of textures that the next pass draws into.
   * @param {GPUCommandEncoder} encoder
   * @param {Draw["pingPong"]} pingPong
   * @param {boolean} keepsPixels
   */
  pingPong(encoder, pingPong, keepsPixels) {
    this.updateTextures(encoder);
    if (pingPong === "InPlace") return;
    const older = this.sets[this.latest];
    this.latest ^= 1;
    if (pingPong === "SwapAndCopy" && keepsPixels) {
      this.sets[this.latest].forEach((image, index) => image.copyFrom(encoder, older[index]));
    }
  }

  /**
   * Begins a render pass into the latest set. The colours and the depth are cleared to their values, or else kept.
   * @param {GPUCommandEncoder} encoder
   * @param {number} layer
   * @param {number[] | undefined} colour
   * @param {number | undefined} depth
   */
  begin(encoder, layer, colour, depth) {
    this.noteDrawing();
    const clearValue = colour && this.planned.fixesAlpha ? [...colour.slice(0, 3), 1] : colour;
    return encoder.beginRenderPass({
      colorAttachments: this.sets[this.latest].map((image, index) => {
        const { view } = image.layer(layer);
        const samples = this.multisampled[index]?.[layer].view();
        const loadOp = colour ? "clear" : "load";
        return { view: samples ?? view, resolveTarget: samples && view, clearValue, loadOp, storeOp: "store" };
      }),
      depthStencilAttachment: this.depth[layer] && {
        view: this.depth[layer].view(),
        depthClearValue: depth,
        depthLoadOp: depth === undefined ? "load" : "clear",
        depthStoreOp: "store",
      },
    });
  }
}
