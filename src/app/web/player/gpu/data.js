// The device's copy of a resource that no pass draws into: a picture, a model, or whatever a feed shows.

import { GpuModel } from "../models/posing.js";
import { areEqual } from "../numbers.js";
import { freshId, GpuImage } from "./image.js";

/** @import { Gpu } from "./device.js" */

export class GpuData {
  /** Changes whenever what shaders read changes. */
  generation = freshId();
  /** @type {GpuImage | null} */
  image = null;
  /** @type {GpuImage | null} The texels that a scaled picture is made from. */
  original = null;
  /** @type {GpuModel | null} */
  model = null;
  /** @type {Contents | null} */
  shown = null;

  /**
   * @param {Gpu} gpu
   * @param {Resource} resource
   */
  static async from(gpu, resource) {
    const data = new GpuData(gpu, resource.reading);
    if (resource.kind === "model") data.model = new GpuModel(gpu, resource);
    if (!resource.reading) return data;
    if (resource.kind === "texels") data.image = await GpuImage.from(gpu, resource.texels, resource.reading);
    if (resource.kind === "scaled") {
      data.original = await GpuImage.from(gpu, resource.texels, { hasMipmaps: true, isFiltered: true });
    }
    return data;
  }

  /**
   * @param {Gpu} gpu
   * @param {Reading | null} reading `null` if no pass samples the resource.
   */
  constructor(gpu, reading) {
    this.gpu = gpu;
    this.reading = reading;
  }

  destroy() {
    this.image?.texture.destroy();
    this.original?.texture.destroy();
    this.model?.destroy();
  }

  /**
   * @param {Contents | null} contents
   * @param {number} time
   */
  update(contents, time) {
    if (this.model?.pose(time)) this.generation = freshId();
    if (!contents || contents === this.shown || !this.reading) return;
    // A movie has no picture while it seeks.
    if ("video" in contents && contents.video.readyState < HTMLMediaElement.HAVE_CURRENT_DATA) return;
    this.shown = contents;
    this.generation = freshId();

    const { gpu, reading, original } = this;
    const wanted =
      "video" in contents ? { channels: 4, bits: 8 } : "original" in contents ? contents.original : contents;
    const format = gpu.format(wanted, reading);
    if (!this.image || this.image.texture.format !== format || !areEqual(this.image.size, contents.size)) {
      this.image?.texture.destroy();
      this.image = new GpuImage(gpu, contents.size, format, reading);
    }
    const image = this.image;
    if ("bytes" in contents) return image.upload(contents);
    gpu.submit((encoder) => {
      if ("video" in contents) {
        const frame = gpu.device.importExternalTexture({ source: contents.video });
        image.blitFrom(encoder, "unpack_video", frame, 2 * contents.alphaRow + Number(contents.isFlipped));
      } else if (original) {
        original.refreshMipmaps(encoder);
        image.blitFrom(encoder, "shrink", original.view(true));
      }
    });
  }
}
