// The data that the exporter writes into a page, and that the player plays. The Rust files beside `player` make it.

type Size = number[];
/** The number of one of the page's blobs. */
type BlobId = number;
type Bytes = Uint8Array<ArrayBuffer>;
/** The uniforms that differ from the exported values, by their names outside their decks. */
type Values = Map<string, number[]>;

interface Piece {
  plan: Plan;
  /** The sound passes, each with the prefix of its deck's uniforms. The screen of each is a block of samples. */
  synths: { prefix: string; plan: Plan }[];
  sounds: PackedSound[];
  /** The sounds that go to the speakers. */
  heard: { sound: number; volume: number }[];
  blobCount: number;
  /** The WGSL of the player's own passes. */
  blits: BlobId;
  poser: BlobId | null;
  clock: Clock;
  /** The samples that a capture averages. Empty for a single sample. */
  samples: { pixelOffset: number[]; timeOffset: number }[];
  keepsAlpha: boolean;
  /** Whether the adapter that the piece was exported on has better sines than a browser's software driver. */
  hasExactSines: boolean;
  /** Whether the scene counts frames, so that it would run too fast on a fast display. */
  isPaced: boolean;
  /** Whether a change of the screen's size disturbs the scene's state. */
  hasSizedState: boolean;
  uses: { pointer: boolean; keyboard: boolean; camera: boolean; microphone: boolean };
  controls: Control[];
  snapshots: { name: string; values: Record<string, number[]> }[];
}

interface Clock {
  start: number;
  rate: number;
  /** The date of frame 0 in milliseconds, as if it were in UTC. */
  date: number;
  /** The number of frames before the first that is shown. */
  warmUp: number;
  /** The frame that the still shows, counted with the warm-up. */
  still: number;
}

interface Control {
  name: string;
  label: string;
  kind: "slider" | "checkbox" | "colour" | "menu" | "button";
  value: number[];
  /** The least and the greatest value of each component. */
  ranges: number[][];
  step: number | null;
  choices: [number, string][];
}

interface Plan {
  /** `null` is the scene itself, which comes first. */
  decks: ({ parent: number; size: SizeRule } | null)[];
  /** For each deck, the seconds after which its time starts again. */
  periods: (number | null)[];
  /** What no frame needs is `null`. */
  targets: (PlannedTarget | null)[];
  /** The size rules of all targets, needed or not. */
  sizes: (SizeRule & { deck: number })[];
  resources: (Resource | null)[];
  nodes: PassNode[];
  shaders: string[];
  /** The uniform buffer, with every value that is known beforehand. */
  uniforms: BlobId;
  slots: UniformSlot[];
  /** The targets that start again when any of these slots changes. */
  watched: { target: number; slots: number[] }[];
  hasState: boolean;
}

type Term = number | { name: string; default: number } | { operator: string; operands: Term[] };

interface SizeRule {
  sides: Term[];
  scale: number;
}

interface TexelFormat {
  channels: number;
  bits: number;
}

/** Rows go from v = 0 up. */
interface Texels extends TexelFormat {
  size: Size;
  bytes: Bytes;
}

/** Either `blob` has the texels, or `jpegs` has a picture for each layer. */
interface PackedTexels extends TexelFormat {
  size: Size;
  dimension: GPUTextureViewDimension;
  blob?: BlobId;
  jpegs?: { blob: BlobId; isFlipped: boolean }[];
}

/** How a texture is read. */
interface Reading {
  hasMipmaps: boolean;
  isFiltered: boolean;
}

interface PlannedTarget {
  deck: number;
  isCube: boolean;
  colours: (TexelFormat & Reading)[];
  /** The number of textures of each colour attachment: 2 for ping-pong, and 0 for integers. */
  sets: number;
  samples: number;
  /** Whether alpha is stored, but must stay 1. */
  fixesAlpha: boolean;
  isBlended: boolean;
  hasStorage: boolean;
  isPersistent: boolean;
  /** Whether a resize spreads the old picture over the new size. */
  isStretched: boolean;
  depth: GPUTextureFormat | null;
  depthReading: Reading | null;
  firstContents: PackedTexels | null;
}

type Origin = { target: number; attachment: number } | { resource: number };

interface Clear<T> {
  value: T;
  isFirstIterationOnly: boolean;
}

interface Draw {
  topology: GPUPrimitiveTopology;
  /** Whether every four vertices make a quad. */
  hasQuads: boolean;
  vertices: number;
  instances: number;
  model: { resource: number; part: number } | null;
  buffers: GPUVertexBufferLayout[];
  colours: { writeMask: number; blend?: GPUBlendState }[];
  depthTest: { depthWriteEnabled: boolean; depthCompare: GPUCompareFunction };
  pingPong: "InPlace" | "SwapAndCopy" | "Swap";
  colourClear: Clear<number[]> | null;
  depthClear: Clear<number> | null;
}

interface PassNode {
  name: string;
  deck: number;
  target: number;
  work:
    | ({ kind: "draw" } & Draw)
    | { kind: "dispatch"; workgroups: Size | null; workgroupSize: Size }
    | { kind: "copy" | "copy-screen" };
  iterations: number;
  iterationLimit: Term | null;
  layers: number;
  /** Each stage's index in the plan's shaders. */
  shaders: number[];
  layout: GPUBindGroupLayoutEntry[];
  /** Each stage's uniforms. The block of each further layer is `stride` bytes on. */
  blocks: { binding: number; offset: number; size: number; stride: number }[];
  /** The byte offsets of the iteration counters. */
  counters: { offset: number; isFloat: boolean }[];
  textures: TextureBinding[];
  memory: MemoryBinding[];
  reads: Origin[];
  writes: number[];
  /** The targets whose earlier contents can show after the node has run. */
  keeps: number[];
  isIdempotent: boolean;
  writesPersistent: boolean;
  feedsState: boolean;
}

/** The texture's sampler has the next binding. */
interface TextureBinding extends Reading {
  binding: number;
  dimension: GPUTextureViewDimension;
  origin: Origin | null;
  sampler: GPUSamplerDescriptor;
}

interface MemoryBinding {
  binding: number;
  target: number;
  attachment: number;
  writes: boolean;
  clears: boolean;
}

interface UniformSlot {
  deck: number;
  /** The name under which the value can be overridden. */
  name: string | null;
  scalar: "float" | "int" | "uint" | "bool";
  width: number;
  /** The index of the first word of each vector, column or element. */
  lines: number[];
  source:
    | { kind: "fixed" }
    | { kind: "keyed"; keys: UniformKey[] }
    | { kind: "level"; resource: number }
    | { kind: "beats"; tempo: number }
    | { kind: "size"; term: Term }
    | { kind: "built-in"; semantic: string; target: number; watched: number[] }
    | { kind: "camera"; semantic: string; bounds: number[][] | null }
    | { kind: "model"; semantic: string; resource: number }
    | { kind: "resources"; semantic: string; resources: (number | null)[] };
}

interface UniformKey {
  time: number;
  value: number[];
  /** The curve from the previous keyframe: a name, or the control points of a Bézier curve. */
  ease: string | number[];
  /** For a spline, the velocity of each component at the previous keyframe and at this one. */
  velocities: number[][] | null;
}

type Resource = { deck: number; reading: Reading | null } & (
  { kind: "target"; target: number } | { kind: "texels"; texels: PackedTexels } | Model | ChangingResource
);

type ChangingResource =
  | { kind: "keyboard"; rows: number }
  | { kind: "touch" }
  | ScaledPicture
  | ClipOfFrames
  | ClipOfMovie
  | { kind: "camera"; isFlipped: boolean; placeholder: PackedTexels }
  | AnalysedSound
  | FollowedBand;

/** An SVG that is as large as fits the screen. */
interface ScaledPicture {
  kind: "scaled";
  texels: PackedTexels;
  proportions: Size;
}

/** The part of a file that plays, in seconds of the file. `end` is `null` if nothing ends it. */
interface Cut {
  start: number;
  end: number | null;
  speed: number;
  loops: boolean;
}

interface Clip {
  cut: Cut;
  /** What shaders are told. */
  stated: { duration: number; rate: number; pixelAspect: number };
}

interface ClipOfFrames extends Clip {
  kind: "frames";
  frames: { start: number; texels: PackedTexels }[];
}

/** If the clip has alpha, the movie holds that as grey below the colours, from the row `alphaRow` on. */
interface ClipOfMovie extends Clip {
  kind: "movie";
  blob: BlobId;
  type: string;
  size: Size;
  alphaRow: number;
  isFlipped: boolean;
  rate: number;
  /** The number, within the file, of the movie's first frame. */
  firstFrame: number;
  frameCount: number;
}

/**
 * One run of a sound's cut. Without `marker`, the blob has 16-bit stereo samples. With it, the blob is an MP3 that starts
 * with a click, `marker` samples before the sound, since decoders differ in their delay.
 */
interface PackedSound {
  blob: BlobId;
  length: number;
  marker: number | null;
  cut: Cut;
}

/** An index into the piece's sounds, the microphone, or silence. */
type SoundSource = number | "microphone" | null;

interface Magnitudes {
  gain: number | null;
  smoothing: number;
  sums: boolean;
}

interface AnalysedSound {
  kind: "sound";
  sound: SoundSource;
  bands: number;
  history: "Spectrum" | "Decibels" | "Levels" | null;
  layout: "rows" | "channels" | "stereo-waveform" | "stereo-spectrum" | { magnitudes: Magnitudes };
}

interface FollowedBand {
  kind: "level";
  sound: SoundSource;
  attack: number;
  release: number;
  filter: { sections: { forward: number[]; back: number[] }[]; gain: number; delaySeconds: number };
}

interface Model {
  kind: "model";
  bounds: number[][];
  /** A still part has its vertices. A moving part has the input of `pose.wgsl`. */
  parts: ({ vertices: BlobId } | { corners: BlobId; records: BlobId; cornersPerPrimitive: number })[];
  camera: { toWorld: number[]; projection: Projection } | null;
  animation: ModelAnimation | null;
}

type Projection =
  { verticalFov: number; near: number; far: number | null } | { halfHeight: number; near: number; far: number };

type Channel =
  number[] | { interpolation: "step" | "linear" | "cubic-spline"; times: number[]; values: number[]; width: number };

interface ModelAnimation {
  duration: number;
  playsOnce: boolean;
  nodes: Record<
    number,
    { parent: number | null } & ({ matrix: number[] } | { translation: Channel; rotation: Channel; scale: Channel })
  >;
  joints: { node: number; matrix: number[] }[];
  morphs: Channel[];
  camera: number | null;
}
