//! Every key of `grim.toml`: its name, the JSON Schema of its value, and its description.
//!
//! The reader can take only a [`Key`], and only this file can make a `Key`, so the schema has every key that is read.
//! A key that is declared here and never read is an unused constant, which the compiler warns about.

use serde_json::{Value, json};

use super::contents::{ALIGNMENTS, DECIMAL_MARKS, DISTANCES, LETTER_SPACINGS, LINE_HEIGHTS, TEXT_SIZES};
use super::media::{FILE_SECONDS, HISTORIES, SPEEDS, VOLUMES};
use super::pass::{MAX_ITERATIONS, MAX_VERTICES, TOPOLOGIES};
use super::resource::{BUFFER_FORMATS, COLORSPACES, DEPTH_FORMATS, raw_formats};
use super::schema::{
    any_list, either, flag, list, non_empty_list, number, numbers, of_type, pass_table, positive_number,
    resource_binding, table, table_requiring, text, whole, within, words,
};
use super::state::{COMPARISONS, FACTORS, FILTERS, WRAPS};
use super::uniform::{MAX_RESPONSE_SECONDS, TEMPOS, eases};
use crate::scene::{
    DispatchSize, FRAME_RATES, MAX_ATTACHMENTS, MAX_BANDS, MAX_PASSES, MAX_SAMPLES, MAX_SECONDS, MAX_SIDE,
    Midi, PERIODS, SHUTTER_DEGREES,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key(&'static str);

impl Key {
    pub const fn name(self) -> &'static str {
        self.0
    }
}

pub struct KeyDefinition {
    pub key: Key,
    /// Builds the JSON Schema of the key's value.
    pub value: fn() -> Value,
    /// The text that an editor shows for the key.
    pub description: &'static str,
}

/// The keys of one kind of TOML table.
#[derive(Clone, Copy)]
pub struct KeyTable(&'static [KeyDefinition]);

impl KeyTable {
    pub fn definitions(self) -> &'static [KeyDefinition] {
        self.0
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|definition| definition.key.name())
    }

    /// The key that has exactly this name.
    pub fn find(self, name: &str) -> Option<Key> {
        self.0.iter().map(|definition| definition.key).find(|key| key.name() == name)
    }
}

fn osc_address() -> Value {
    json!({ "type": "string", "pattern": "^/" })
}

/// Declares a module for each kind of table, with a constant for each key and a `TABLE` of them all.
macro_rules! keys {
    ($($(#[$doc:meta])* $table:ident { $($constant:ident = $name:literal, $value:expr, $description:literal;)* })*) => {$(
        $(#[$doc])*
        pub mod $table {
            use super::*;

            $(pub const $constant: Key = Key($name);)*

            // The constants are not used here, so that the dead-code lint finds a key that no reader takes.
            pub const TABLE: KeyTable =
                KeyTable(&[$(KeyDefinition { key: Key($name), value: || $value, description: $description }),*]);
        }
    )*};
}

keys! {
    /// The top level of a scene. Every other table is a resource.
    scene {
        PASS = "pass", list(pass_table(), 1, MAX_PASSES as u32),
            "The draw calls, in order. Any other key of one declares a sampler.";
        SNAPSHOT = "snapshot", any_list(table_requiring(snapshot::TABLE, &[snapshot::NAME, snapshot::VALUES])),
            "Values of the controls that can be recalled together.";
        RESTART_ON_SAVE = "restart-on-save", flag(), "Each edit starts time and the buffers anew.";
        SIZE = "size", setting(list(whole(1, MAX_SIDE), 2, 2)), "The width and the height of an export.";
        FPS = "fps", setting(either([within(FRAME_RATES), text()])),
            "The frame rate of an export: a number, or a ratio such as 30000/1001.";
        DURATION = "duration", setting(positive_number()), "The seconds that an export lasts.";
        PERIOD = "period", setting(within(PERIODS)), "The seconds after which time starts again. An export lasts one period.";
        SAMPLES = "samples", setting(whole(1, MAX_SAMPLES)), "How often an export draws each pixel, for anti-aliasing.";
        SHUTTER = "shutter", setting(within(SHUTTER_DEGREES)), "The degrees of an export's motion blur. It needs samples.";
        WARM_UP = "warm-up", setting(within(0.0..=MAX_SECONDS)), "The seconds that an export simulates before its first frame.";
    }

    /// The tables of resources. Each kind of resource takes some of these keys.
    resource {
        BUFFER = "buffer", either([flag(), buffer_formats()]),
            "Something to draw into, optionally with the format of each attachment.";
        STORAGE = "storage", either([of_type("integer"), text(), flag()]),
            "Memory for storage blocks: its bytes, a size such as 16MiB, or true for the size of the file that it starts from.";
        FROM = "from", text(), "The path of the CSV, .npy or picture that a buffer or storage starts from.";
        RESET_ON_CHANGE = "reset-on-change", flag(),
            "A buffer or storage starts again when a control, the mouse or the size changes what is drawn into it.";
        DATA = "data", text(), "The path of a CSV or .npy file, as a texture of floats.";
        COLUMNS = "columns", any_list(text()), "The columns of a CSV file to read, by the names in its header.";
        DECIMAL = "decimal", words(&DECIMAL_MARKS), "The decimal mark of a CSV file that does not show which it has.";
        LUT = "lut", text(), "The path of a .cube file. Every pass gets vec3 NAME_Apply(vec3).";
        TEXT = "text", either([text(), any_list(text()), table_requiring(text_file::TABLE, &[text_file::FILE])]),
            "Words to draw into the alpha of a texture, or a list of lines.";
        FONT = "font", text(), "The path of a font, or the name of an installed family.";
        SIZE = "size", within(TEXT_SIZES), "The height of a text's em, in texels.";
        ALIGN = "align", words(&ALIGNMENTS), "How the lines of a text line up.";
        LETTER_SPACING = "letter-spacing", within(LETTER_SPACINGS), "The extra space between the letters of a text, in ems.";
        LINE_HEIGHT = "line-height", within(LINE_HEIGHTS), "The distance between the baselines of a text, in ems.";
        DISTANCE = "distance", within(DISTANCES), "A text holds a signed distance that reaches this many texels, in place of coverage.";
        IMAGE = "image", text(), "The path of a picture or an SVG.";
        RIGHT = "right", text(), "A face of a cubemap: the path of a picture.";
        LEFT = "left", text(), "A face of a cubemap: the path of a picture.";
        TOP = "top", text(), "A face of a cubemap: the path of a picture.";
        BOTTOM = "bottom", text(), "A face of a cubemap: the path of a picture.";
        FRONT = "front", text(), "A face of a cubemap: the path of a picture.";
        BACK = "back", text(), "A face of a cubemap: the path of a picture.";
        TEXTURE_2D = "texture2D", text(), "The path of raw texels. It needs width, height and format.";
        TEXTURE_3D = "texture3D", text(), "The path of raw texels. It needs width, height, depth and format.";
        VOLUME = "volume", either([text(), within(VOLUMES)]),
            "The path of a volume in Shadertoy's format, or a factor for a clip's loudness.";
        KEYBOARD = "keyboard", flag(), "The keys, as 256x3 texels: down, just pressed and toggled.";
        MODEL = "model", text(), "The path of a glTF, GLB, OBJ or PLY file.";
        CAMERA = "camera", choice_in_model(), "A camera of the model, by name or number. false frames the whole model.";
        ANIMATION = "animation", choice_in_model(), "An animation of the model, by name or number. false plays none.";
        SCENE = "scene", text(), "The path of another scene, whose screen becomes this texture.";
        SET = "set", of_type("object"),
            "A deck's own values for its uniforms and texts, which override those in its file.";
        INPUT = "input", either([text(), any_list(text()), of_type("object")]),
            "The resource that a deck reads as its first picture, or a table of resources by the deck's names.";
        TEMPO = "tempo", within(TEMPOS),
            "Beats in a minute. Every pass has the beats so far under this table's name.";
        MIDI = "midi", either([table(midi::TABLE), list(table(midi::TABLE), 1, 4)]),
            "The MIDI control that moves a uniform from min to max, or a list with one for each component.";
        OSC = "osc", either([osc_address(), table_requiring(osc::TABLE, &[osc::ADDRESS])]),
            "An address whose numbers a uniform takes.";
        UNIFORM = "uniform", either([flag(), numbers()]),
            "A value that every pass has under this table's name.";
        VIDEO = "video", text(), "The path or the URI of a video.";
        AUDIO = "audio", text(), "The path or the URI of a sound.";
        WEBCAM = "webcam", flag(), "The default camera.";
        MICROPHONE = "microphone", flag(), "The default microphone.";
        PIPELINE = "pipeline", text(), "A gst-launch description with an appsink named appsink.";
        HISTORY = "history", words(&HISTORIES), "A row for each of the last 240 frames.";
        WIDTH = "width", whole(1, MAX_SIDE), "In texels. A buffer or an SVG follows the screen without it.";
        HEIGHT = "height", whole(1, MAX_SIDE), "In texels. A buffer or an SVG follows the screen without it.";
        DEPTH = "depth", either([flag(), words(&DEPTH_FORMATS), whole(1, MAX_SIDE)]),
            "A buffer's depth format, or a volume's slices.";
        SCALE = "scale", positive_number(), "Multiplies a buffer's size.";
        FORMAT = "format", either([buffer_formats(), words(&raw_formats())]), "Of a buffer, or of raw texels.";
        ATTACHMENTS = "attachments", whole(1, MAX_ATTACHMENTS), "How many colours a buffer has.";
        COMPONENTS = "components", whole(1, 4), "How many channels are kept.";
        CUBE = "cube", flag(), "The buffer has six square faces.";
        FLIP_V = "flipv", flag(), "Puts the bottom row at v = 0.";
        FLIP_H = "fliph", flag(), "Mirrors a picture.";
        COLORSPACE = "colorspace", words(&COLORSPACES),
            "With \"raw\", a picture or a clip keeps its numbers, whatever colour space it states.";
        OBJECT = "object", text(), "Only this object of the model, and not all of them.";
        MIN = "min", numbers(), "The low end of a uniform's slider.";
        MAX = "max", numbers(), "The high end of a uniform's slider.";
        KEYS = "keys", non_empty_list(table_requiring(keyframe::TABLE, &[keyframe::TIME, keyframe::VALUE])),
            "The values that a uniform has at some times.";
        EASE = "ease", ease(), "The ease of each keyframe that states none. A spline makes no corners.";
        FOLLOW = "follow", table_requiring(follow::TABLE, &[follow::AUDIO]),
            "A uniform is the level of a sound.";
        START = "start", within(FILE_SECONDS), "The second of a clip's file at which it starts.";
        END = "end", within(FILE_SECONDS), "The second of a clip's file at which it ends.";
        SPEED = "speed", within(SPEEDS), "How fast a clip plays. Its pitch changes with it.";
        LOOP = "loop", flag(), "A clip or a model's animation starts again at its end. Otherwise its last frame stays.";
        BANDS = "bands", whole(1, MAX_BANDS), "The width of a sound's texture.";
        FPS = "fps", positive_number(), "The rate of a numbered sequence.";
        MUTE = "mute", flag(), "It is neither heard nor written to movies.";
        OPTIONAL = "optional", flag(), "If it cannot be played, a placeholder takes its place.";
    }

    /// A `text` that is in a file.
    text_file {
        FILE = "file", text(), "The path of a plain text file.";
    }

    /// An item of a uniform's `keys`.
    keyframe {
        TIME = "time", number(), "In seconds.";
        VALUE = "value", either([flag(), numbers()]), "One number, or one for each component.";
        EASE = "ease", ease(),
            "How the value arrives here: a word, or a Bézier curve as in CSS.";
    }

    /// A uniform's `follow`.
    follow {
        AUDIO = "audio", text(), "The name of a sound, a video or a microphone.";
        BAND = "band", list(json!({ "type": "number", "minimum": 0 }), 2, 2),
            "The lowest and the highest frequency, in Hz.";
        ATTACK = "attack", within(0.0..=MAX_RESPONSE_SECONDS), "The seconds that the level takes to rise.";
        RELEASE = "release", within(0.0..=MAX_RESPONSE_SECONDS), "The seconds that the level takes to fall.";
    }

    /// A MIDI binding.
    midi {
        CONTROLLER = "cc", whole(0, Midi::MAX_NUMBER), "The number of a controller.";
        NOTE = "note", whole(0, Midi::MAX_NUMBER), "The number of a note.";
        CHANNEL = "channel", whole(1, Midi::CHANNELS), "Any channel will do without it.";
        BEND = "bend", flag(), "Listens to pitch bend, in place of a controller or a note.";
        FINE = "fine", flag(), "The controller has 14 bits: its low 7 come from the controller whose number is 32 higher.";
        RELATIVE = "relative", either([flag(), words(&[(Midi::SIGN_BIT, ())])]),
            "The controller is an endless knob. Give sign-bit for one that sends 65 for a click to the left.";
    }

    /// An OSC binding.
    osc {
        ADDRESS = "address", osc_address(), "The address whose numbers the uniform takes.";
        SCALED = "scaled", flag(), "The numbers go from 0 to 1, and move the uniform from min to max.";
    }

    /// A `[[snapshot]]`.
    snapshot {
        NAME = "name", text(), "For the panel and for OSC.";
        VALUES = "values", of_type("object"), "The value of each control that it sets.";
        MIDI = "midi", table(midi::TABLE), "What recalls it.";
    }

    /// A `[[pass]]`. Every other key is a sampler, so this list must never grow: new keys go under `options`.
    pass {
        BUFFER = "buffer", text(), "The buffer to draw into, instead of the screen.";
        VERTEX = "vertex", text(), "The path of the vertex shader. Without one, a triangle covers the target.";
        FRAGMENT = "fragment", text(), "The path of the fragment shader.";
        GEOMETRY = "geometry", json!({ "not": {} }), "wgpu has no such stage.";
        DRAW = "draw", table(draw::TABLE), "What is drawn.";
        BLEND = "blend", either([flag(), table(blend::TABLE)]), "How the new colour and the old one are added.";
        DEPTH = "depth", either([flag(), words(&COMPARISONS), table(depth::TABLE)]), "The depth test.";
        CLEAR = "clear", either([flag(), list(number(), 4, 5), table(clear::TABLE)]),
            "What the target is cleared to. false keeps the last frame.";
        LOOP = "loop", whole(0, MAX_ITERATIONS), "How often it runs in a frame.";
        DISABLE = "disable", flag(), "It does not run.";
        NAME = "name", text(), "For messages, the panel and benchmarks.";
        DIALECT = "dialect", text(), "The name of a dialect, or the path of a preset.";
        COMMON = "common", either([text(), any_list(text())]), "Files that come before each stage.";
        DEFINES = "defines", json!({ "type": "object", "additionalProperties": { "type": ["string", "number", "boolean"] } }),
            "Macros.";
        OPTIONS = "options", table(options::TABLE), "Further settings.";
    }

    /// The further keys of a compute pass. In any other pass they are samplers.
    compute {
        COMPUTE = "compute", either([flag(), resource_binding()]),
            "The path of a compute shader, which runs in place of a draw.";
        DISPATCH = "dispatch", either([workgroups(), list(workgroups(), 1, 3), resource_binding()]),
            "Its workgroups, or the name of a buffer to cover.";
    }

    /// A pass's `options`.
    options {
        ALTERNATE = "alternate", flag(), "It draws over what the buffer held two draws ago, as on Shadertoy.";
        SOUND = "sound", flag(), "It makes the scene's sound, with mainSound.";
        OPTIONAL = "optional", flag(), "If it does not compile, the scene runs without it.";
        COUNTER = "counter", text(), "Declares an int of this name, which counts the iterations of a loop from 0.";
    }

    /// A pass's `draw`.
    draw {
        MODE = "mode", words(&TOPOLOGIES), "How the vertices are joined.";
        COUNT = "count", whole(0, MAX_VERTICES), "Primitives, or instances of a model.";
        VERTICES = "vertices", whole(0, MAX_VERTICES), "In place of count.";
        INSTANCES = "instances", whole(0, MAX_VERTICES), "How often it is all drawn.";
        MODEL = "model", text(), "The name of a model.";
    }

    /// A pass's `blend`.
    blend {
        SOURCE = "src", words(&FACTORS), "A weight.";
        TARGET = "dst", words(&FACTORS), "A weight.";
        SOURCE_RGB = "src-rgb", words(&FACTORS), "A weight.";
        TARGET_RGB = "dst-rgb", words(&FACTORS), "A weight.";
        SOURCE_ALPHA = "src-a", words(&FACTORS), "A weight.";
        TARGET_ALPHA = "dst-a", words(&FACTORS), "A weight.";
    }

    /// A pass's `depth`.
    depth {
        FUNCTION = "func", words(&COMPARISONS), "Which fragments pass.";
        WRITE = "write", flag(), "They store their depth.";
    }

    /// A pass's `clear`.
    clear {
        COLOUR = "color", list(number(), 4, 4), "Red, green, blue and alpha.";
        DEPTH = "depth", number(), "From 0 to 1.";
    }

    /// A table that binds a resource to a sampler.
    binding {
        RESOURCE = "resource", text(), "The name of what it reads.";
        WRAP = "wrap", words(&WRAPS), "What lies outside the texture.";
        FILTER = "filter", words(&FILTERS), "What lies between its texels.";
        ATTACHMENT = "attachment", whole(0, MAX_ATTACHMENTS),
            "Of a buffer. The one after the last colour is depth.";
        CLEAR = "clear", flag(), "An image or storage that the pass writes is zeroed first.";
    }
}

fn buffer_formats() -> Value {
    either([words(&BUFFER_FORMATS), list(words(&BUFFER_FORMATS), 1, MAX_ATTACHMENTS)])
}

fn choice_in_model() -> Value {
    either([flag(), text(), whole(0, u32::MAX)])
}

fn ease() -> Value {
    either([words(&eases()), list(number(), 4, 4)])
}

/// A key at the top of a scene, or else a resource that has the key's name.
fn setting(value: Value) -> Value {
    either([value, table(resource::TABLE)])
}

fn workgroups() -> Value {
    whole(0, DispatchSize::MAX_WORKGROUPS)
}
