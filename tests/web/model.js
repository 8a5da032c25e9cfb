// A small glTF file in which everything that can move does.

export function animatedModel(hasCamera) {
  const gltf = { asset: { version: "2.0" }, buffers: [], bufferViews: [], accessors: [] };
  const add = (type, numbers, Kind = Float32Array) => {
    const bytes = Buffer.from(new Kind(numbers).buffer);
    const uri = `data:application/octet-stream;base64,${bytes.toString("base64")}`;
    const buffer = gltf.buffers.push({ uri, byteLength: bytes.length }) - 1;
    const bufferView = gltf.bufferViews.push({ buffer, byteLength: bytes.length }) - 1;
    const count = numbers.length / { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 }[type];
    return gltf.accessors.push({ bufferView, type, count, componentType: Kind === Float32Array ? 5126 : 5123 }) - 1;
  };
  const corners = [1, 1, 1, -1, -1, 1, -1, 1, -1, 1, -1, -1].map((coordinate) => 0.6 * coordinate);
  const indices = add("SCALAR", [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3], Uint16Array);
  const flat = { POSITION: add("VEC3", corners), COLOR_0: add("VEC3", [1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 0]) };
  const smooth = {
    ...flat,
    NORMAL: add(
      "VEC3",
      corners.map((coordinate) => Math.sign(coordinate) / Math.sqrt(3)),
    ),
  };
  const skinned = {
    ...smooth,
    JOINTS_0: add("VEC4", [0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0], Uint16Array),
    WEIGHTS_0: add("VEC4", [0.3, 0.7, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]),
  };
  const targets = [{ POSITION: add("VEC3", [0, 1, 0, 0, 0, 0, 0, 0, 0, 0.5, 0, 0]) }, { POSITION: flat.POSITION }];
  const times = add("SCALAR", [0, 1, 2]);
  const still = [0, 0, 0];
  const channels = [
    [0, "weights", "LINEAR", add("SCALAR", [0, 0, 1, 0.2, 0, 0.6])],
    [1, "scale", "STEP", add("VEC3", [1, 1, 1, -1, 1.4, 1, 1, 1, 1])],
    [4, "rotation", "LINEAR", add("VEC4", [0, 0, 0, 1, 0, 0, -0.6, -0.8, 0.6, 0, 0, 0.8])],
    [
      5,
      "translation",
      "CUBICSPLINE",
      add("VEC3", [still, [0, 0, 8], [2, 0, 0], [0, 3, 0], [1, 1, 7], still, still, [0, 0, 6], still].flat()),
    ],
  ];
  const shifted = (y) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, 0, 1];
  return JSON.stringify({
    ...gltf,
    scenes: [{ nodes: [0, 1, 2, 3, 5] }],
    nodes: [
      { mesh: 0, translation: [-2, 0, 0] },
      { mesh: 1, translation: [2, 0, 0] },
      { mesh: 2, skin: 0 },
      { translation: [0, -0.3, 0], children: [4] },
      { translation: [0, 1, 0] },
      hasCamera ? { camera: 0 } : {},
    ],
    meshes: [
      { primitives: [{ attributes: flat, indices, targets }] },
      { primitives: [{ attributes: smooth, indices }] },
      { primitives: [{ attributes: skinned, indices }] },
    ],
    skins: [{ joints: [3, 4], inverseBindMatrices: add("MAT4", [...shifted(0), ...shifted(-1)]) }],
    cameras: [{ type: "perspective", perspective: { yfov: 0.6, znear: 0.1 } }],
    animations: [
      {
        samplers: channels.map(([, , interpolation, output]) => ({ input: times, interpolation, output })),
        channels: channels.map(([node, path], sampler) => ({ sampler, target: { node, path } })),
      },
    ],
  });
}
