// What passes between the player's parts for each frame.

/** How a drawing relates to the one before: everything starts again, state advances, or the same frame is drawn again. */
type Moment = "first" | "next" | "same";

interface FrameTime {
  number: number;
  time: number;
  timeDelta: number;
  rate: number;
  /** The local date in milliseconds, as if it were in UTC. */
  date: number;
  /** The frame is played live, so shaders get counts that wrap before they grow coarse. */
  wraps?: boolean;
}

interface Inputs {
  frame: FrameTime;
  mouse: import("./playback/inputs.js").Mouse;
  keyboard: import("./playback/inputs.js").Keyboard;
  values: Values;
  /** Whether time runs on after this frame, so that clips should play by themselves. */
  isPlaying: boolean;
}

/** One drawing of a frame. */
interface View {
  size: Size;
  moment: Moment;
  pixelOffset?: number[];
  timeOffset?: number;
  /** `state` runs only the nodes that persistent buffers depend on. `sample` also runs those of a persistent screen. */
  scope?: "state" | "sample";
}

/** What a resource holds now. A new object stands for new contents. */
type Contents =
  | Texels
  | { size: Size; video: HTMLVideoElement; alphaRow: number; isFlipped: boolean }
  | { size: Size; original: PackedTexels };

/** A resource that changes as the scene plays. */
interface Feed {
  contents: Contents | null;
  /** The position within a clip or a sound, in seconds. */
  time?: number;
  stated?: Clip["stated"];
  level?: number;
  /** `screen` is the size of the screen of the resource's deck. */
  update(inputs: Inputs, moment: Moment, screen: Size, time?: import("./playback/time.js").DeckTime): void;
  /** Whether later frames depend on this one, so that no frame can be left out. */
  remembers?: boolean;
  /** Waits until the next update can give exactly the contents for this time. */
  seek?(time: number): Promise<void>;
  /** Stops whatever runs by itself. */
  rest?(): void;
}

/** The sounds and the devices that all renderers of a page share. */
interface Media {
  sounds: import("./sound/sounds.js").StoredSound[];
  microphone: Sound | null;
  camera: HTMLVideoElement | null;
  /** Call this when a feed has new contents, though no time has passed. */
  wake(): void;
  /** Call this when a feed cannot go on. */
  fail(error: unknown): void;
}

interface Sound {
  /** Fills the left and the right channel from sample number `first` on. */
  read(first: number, channels: Float32Array[]): void;
  /** For a device, the number after the newest sample. */
  newest?(): number;
}

/** Everything that the GPU needs for one drawing. */
interface FrameData {
  uniforms: Uint32Array<ArrayBuffer>;
  screenSizes: Size[];
  targetSizes: Size[];
  feeds: (Feed | null)[];
  /** For each resource, the time at which it is posed if it is a model. */
  poseTimes: number[];
  /** The targets that start again, though the scene goes on. */
  resets: number[];
}

interface Window {
  grimoire: {
    play(): void;
    pause(): void;
    seek(seconds: number): void;
    set(name: string, value: number | boolean | string | ArrayLike<number>): void;
    capture(frame: number, width: number, height: number): Promise<string>;
  };
}
