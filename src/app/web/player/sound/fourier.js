// A mixed-radix fast Fourier transform of real samples, for any length.

export class FourierTransform {
  /** @param {number} length */
  constructor(length) {
    this.length = length;
    const list = () => new Float64Array(length);
    this.cosines = list().map((_, index) => Math.cos((2 * Math.PI * index) / length));
    this.sines = list().map((_, index) => -Math.sin((2 * Math.PI * index) / length));
    this.real = list();
    this.imaginary = list();
    this.savedReal = list();
    this.savedImaginary = list();
  }

  /**
   * The magnitude of each bin, up to the one at half the sample rate.
   * @param {Float32Array} samples
   */
  magnitudes(samples) {
    this.transform(samples, 0, 1, 0);
    const { real, imaginary } = this;
    return new Float32Array(this.length / 2 + 1).map((_, bin) => Math.sqrt(real[bin] ** 2 + imaginary[bin] ** 2));
  }

  /**
   * Transforms every `stride`th sample from `first` on, into the bins from `start` on.
   * @param {Float32Array} samples
   * @param {number} first
   * @param {number} stride
   * @param {number} start
   */
  transform(samples, first, stride, start) {
    const { length, real, imaginary, savedReal, savedImaginary, cosines, sines } = this;
    const count = length / stride;
    if (count === 1) {
      real[start] = samples[first];
      imaginary[start] = 0;
      return;
    }
    let radix = 2;
    while (count % radix !== 0) radix++;
    const part = count / radix;
    for (let term = 0; term < radix; term++)
      this.transform(samples, first + term * stride, stride * radix, start + term * part);

    for (let offset = 0; offset < part; offset++) {
      for (let term = 0; term < radix; term++) {
        savedReal[term] = real[start + offset + term * part];
        savedImaginary[term] = imaginary[start + offset + term * part];
      }
      for (let bin = offset; bin < count; bin += part) {
        let sumReal = 0;
        let sumImaginary = 0;
        for (let term = 0; term < radix; term++) {
          const angle = (term * bin * stride) % length;
          sumReal += savedReal[term] * cosines[angle] - savedImaginary[term] * sines[angle];
          sumImaginary += savedReal[term] * sines[angle] + savedImaginary[term] * cosines[angle];
        }
        real[start + bin] = sumReal;
        imaginary[start + bin] = sumImaginary;
      }
    }
  }
}
