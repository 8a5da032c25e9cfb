// The page's binary data. Each blob is the base64 text of a script element.

/** @type {Bytes[]} */
export const blobs = [];

/**
 * A blob with a `stride` is compressed. Unless the stride is 0, each byte is stored as its difference from the byte that
 * many places before it.
 * @param {number} number
 */
export async function readBlob(number) {
  const element = document.getElementById(`blob-${number}`);
  if (!element) throw new Error("The page is incomplete.");
  const text = atob(element.textContent ?? "");
  const stored = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) stored[index] = text.charCodeAt(index);
  if (element.dataset.stride === undefined) return stored;

  const inflated = new Blob([stored]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(inflated).arrayBuffer());
  const stride = Number(element.dataset.stride);
  if (stride > 0) {
    for (let index = stride; index < bytes.length; index++) bytes[index] += bytes[index - stride];
  }
  return bytes;
}

/** @param {Bytes} bytes */
export const textOf = (bytes) => new TextDecoder().decode(bytes);

/** @param {number} count */
export async function loadBlobs(count) {
  for (let number = 0; number < count; number++) blobs[number] = await readBlob(number);
}

/**
 * @param {PackedTexels} packed Texels that are not packed as JPEG.
 * @returns {Texels}
 */
export function unpack({ size, channels, bits, blob = 0 }) {
  return { size, channels, bits, bytes: blobs[blob] };
}
