//! The JSON Schema of `grim.toml`, made from the reader's own lists of keys, words and limits.
//!
//! It has the usual spelling of each. The reader also takes other letter cases.

use std::ops::RangeInclusive;

use serde_json::{Map, Value, json};

use super::media::{FILE_SECONDS, HISTORIES, MAX_BANDS, SPEEDS, VOLUMES};
use super::pass::{MAX_ITERATIONS, MAX_VERTICES, OPTIONS, PASS_KEYS, TOPOLOGIES};
use super::resource::{BUFFER_FORMATS, COLORSPACES, CUBE_FACES, DEPTH_FORMATS, MAX_SIDE, raw_formats};
use super::state::{COMPARISONS, FACTORS, FILTERS, WRAPS};
use super::uniform::{EASES, MAX_RESPONSE_SECONDS, TEMPOS};
use crate::scene::{Dispatch, MAX_ATTACHMENTS, MAX_PASSES, Midi};

fn words<T>(choices: &[(impl AsRef<str>, T)]) -> Value {
    json!({ "enum": choices.iter().map(|(word, _)| word.as_ref()).collect::<Vec<_>>() })
}

fn whole(least: u32, most: u32) -> Value {
    json!({ "type": "integer", "minimum": least, "maximum": most })
}

fn number(range: RangeInclusive<f64>) -> Value {
    json!({ "type": "number", "minimum": range.start(), "maximum": range.end() })
}

fn of_type(name: &str) -> Value {
    json!({ "type": name })
}

fn list(item: Value, least: u32, most: u32) -> Value {
    json!({ "type": "array", "items": item, "minItems": least, "maxItems": most })
}

fn either<const N: usize>(forms: [Value; N]) -> Value {
    json!({ "anyOf": forms.as_slice() })
}

/// Each key comes with its description.
fn table<'a>(keys: impl IntoIterator<Item = (&'a str, Value, &'a str)>) -> Value {
    let describe = |(key, mut schema, description): (&str, Value, &str)| {
        schema["description"] = description.into();
        (key.to_owned(), schema)
    };
    json!({ "type": "object", "properties": keys.into_iter().map(describe).collect::<Map<_, _>>(), "additionalProperties": false })
}

fn numbers() -> Value {
    either([of_type("number"), list(of_type("number"), 1, 16)])
}

fn keys() -> Value {
    let mut key = table([
        ("time", of_type("number"), "In seconds."),
        ("value", either([of_type("boolean"), numbers()]), "One number, or one for each component."),
        (
            "ease",
            either([words(&EASES), list(of_type("number"), 4, 4)]),
            "How the value arrives here: a word, or a Bézier curve as in CSS.",
        ),
    ]);
    key["required"] = json!(["time", "value"]);
    json!({ "type": "array", "items": key, "minItems": 1 })
}

fn follow() -> Value {
    let seconds = || number(0.0..=MAX_RESPONSE_SECONDS);
    let mut follow = table([
        ("audio", of_type("string"), "The name of a sound, a video or a microphone."),
        (
            "band",
            list(json!({ "type": "number", "minimum": 0 }), 2, 2),
            "The lowest and the highest frequency, in Hz.",
        ),
        ("attack", seconds(), "The seconds that the level takes to rise."),
        ("release", seconds(), "The seconds that the level takes to fall."),
    ]);
    follow["required"] = json!(["audio"]);
    follow
}

fn midi() -> Value {
    table([
        ("cc", whole(0, Midi::MAX_NUMBER), "The number of a controller."),
        ("note", whole(0, Midi::MAX_NUMBER), "The number of a note."),
        ("channel", whole(1, Midi::CHANNELS), "Any channel will do without it."),
    ])
}

fn snapshots() -> Value {
    let mut snapshot = table([
        ("name", of_type("string"), "For the panel and for OSC."),
        ("values", of_type("object"), "The value of each control that it sets."),
        ("midi", midi(), "What recalls it."),
    ]);
    snapshot["required"] = json!(["name", "values"]);
    json!({ "type": "array", "items": snapshot })
}

fn resource() -> Value {
    let text = || of_type("string");
    let flag = || of_type("boolean");
    let side = || whole(1, MAX_SIDE);
    let formats = || either([words(&BUFFER_FORMATS), list(words(&BUFFER_FORMATS), 1, MAX_ATTACHMENTS)]);
    let faces = CUBE_FACES.map(|face| (face, text(), "A face of a cubemap: the path of a picture."));
    table(faces.into_iter().chain([
        (
            "buffer",
            either([flag(), formats()]),
            "Something to draw into, optionally with the format of each attachment.",
        ),
        (
            "storage",
            either([of_type("integer"), text()]),
            "Memory for storage blocks: its bytes, or a size such as 16MiB.",
        ),
        ("image", text(), "The path of a picture."),
        ("texture2D", text(), "The path of raw texels. It needs width, height and format."),
        ("texture3D", text(), "The path of raw texels. It needs width, height, depth and format."),
        (
            "volume",
            either([text(), number(VOLUMES)]),
            "The path of a volume in Shadertoy's format, or a factor for a clip's loudness.",
        ),
        ("keyboard", flag(), "The keys, as 256x3 texels: down, just pressed and toggled."),
        ("model", text(), "The path of an OBJ or PLY file."),
        ("scene", text(), "The path of another scene, whose screen becomes this texture."),
        ("set", of_type("object"), "A deck's own values for its uniforms, which outrank those in its file."),
        (
            "tempo",
            number(TEMPOS),
            "Beats in a minute. Every pass has the beats so far under this table's name.",
        ),
        (
            "midi",
            either([midi(), list(midi(), 1, 4)]),
            "What turns a uniform from min to max, or each component.",
        ),
        ("osc", json!({ "type": "string", "pattern": "^/" }), "An address whose numbers a uniform takes."),
        ("uniform", either([flag(), numbers()]), "A value that every pass has under this table's name."),
        ("video", text(), "The path or the URI of a video."),
        ("audio", text(), "The path or the URI of a sound."),
        ("webcam", flag(), "The default camera."),
        ("microphone", flag(), "The default microphone."),
        ("pipeline", text(), "A gst-launch description with an appsink named appsink."),
        ("history", words(&HISTORIES), "A row for each of the last 240 frames."),
        ("width", side(), "In texels. A buffer follows the screen without it."),
        ("height", side(), "In texels. A buffer follows the screen without it."),
        (
            "depth",
            either([flag(), words(&DEPTH_FORMATS), side()]),
            "A buffer's depth format, or a volume's slices.",
        ),
        ("scale", json!({ "type": "number", "exclusiveMinimum": 0 }), "Multiplies a buffer's size."),
        ("format", either([formats(), words(&raw_formats())]), "Of a buffer, or of raw texels."),
        ("attachments", whole(1, MAX_ATTACHMENTS), "How many colours a buffer has."),
        ("components", whole(1, 4), "How many channels are kept."),
        ("cube", flag(), "The buffer has six square faces."),
        ("flipv", flag(), "Puts the bottom row at v = 0."),
        ("fliph", flag(), "Mirrors a picture."),
        (
            "colorspace",
            words(&COLORSPACES),
            "With \"raw\", a picture or a clip keeps its numbers, whatever colour space it states.",
        ),
        ("object", text(), "Only this object of the model, and not all of them."),
        ("min", numbers(), "The low end of a uniform's slider."),
        ("max", numbers(), "The high end of a uniform's slider."),
        ("keys", keys(), "The values that a uniform has at some times."),
        ("follow", follow(), "A uniform is the level of a sound."),
        ("start", number(FILE_SECONDS), "The second of a clip's file at which it starts."),
        ("end", number(FILE_SECONDS), "The second of a clip's file at which it ends."),
        ("speed", number(SPEEDS), "How fast a clip plays. Its pitch changes with it."),
        ("loop", flag(), "A clip starts again at its end. Otherwise its last picture stays."),
        ("bands", whole(1, MAX_BANDS), "The width of a sound's texture."),
        ("fps", json!({ "type": "number", "exclusiveMinimum": 0 }), "The rate of a numbered sequence."),
        ("mute", flag(), "It is neither heard nor written to movies."),
        ("optional", flag(), "If it cannot be played, a stand-in takes its place."),
    ]))
}

fn pass_key(key: &str) -> (&str, Value, &str) {
    let text = || of_type("string");
    let flag = || of_type("boolean");
    let count = || whole(0, MAX_VERTICES);
    let colour = |most| list(of_type("number"), 4, most);
    let (schema, description) = match key {
        "buffer" => (text(), "The buffer to draw into, instead of the screen."),
        "vertex" => (text(), "The path of the vertex shader. Without one, a triangle covers the target."),
        "fragment" => (text(), "The path of the fragment shader."),
        "draw" => {
            let keys = [
                ("mode", words(&TOPOLOGIES), "How the vertices are joined."),
                ("count", count(), "Primitives, or instances of a model."),
                ("vertices", count(), "In place of count."),
                ("instances", count(), "How often it is all drawn."),
                ("model", text(), "The name of a model."),
            ];
            (table(keys), "What is drawn.")
        }
        "blend" => {
            let keys = ["src", "dst", "dest", "src-rgb", "dst-rgb", "src-a", "dst-a"]
                .map(|key| (key, words(&FACTORS), "A weight."));
            (either([flag(), table(keys)]), "How the new colour and the old one are added.")
        }
        "depth" => {
            let keys = [
                ("func", words(&COMPARISONS), "Which fragments pass."),
                ("write", flag(), "They store their depth."),
            ];
            (either([flag(), words(&COMPARISONS), table(keys)]), "The depth test.")
        }
        "clear" => {
            let keys = [
                ("color", colour(4), "Red, green, blue and alpha."),
                ("depth", of_type("number"), "From 0 to 1."),
            ];
            (
                either([flag(), colour(5), table(keys)]),
                "What the target is cleared to. false keeps the last frame.",
            )
        }
        "loop" => (whole(0, MAX_ITERATIONS), "How often it runs in a frame."),
        "disable" => (flag(), "It does not run."),
        "name" => (text(), "For messages, the panel and benchmarks."),
        "dialect" => (text(), "The name of a dialect, or the path of a preset."),
        "common" => (
            either([text(), json!({ "type": "array", "items": text() })]),
            "Files that come before each stage.",
        ),
        "defines" => (
            json!({ "type": "object", "additionalProperties": { "type": ["string", "number", "boolean"] } }),
            "Macros.",
        ),
        "options" => {
            let flags = OPTIONS.map(|(key, description)| (key, flag(), description));
            let counter =
                ("counter", text(), "Declares an int of this name, which counts the turns of a loop from 0.");
            (table(flags.into_iter().chain([counter])), "Further settings.")
        }
        _ => (json!({ "not": {} }), "wgpu has no such stage."),
    };
    (key, schema, description)
}

pub fn schema() -> Value {
    let mut sampler = table([
        ("resource", of_type("string"), "The name of what it reads."),
        ("wrap", words(&WRAPS), "What lies outside the texture."),
        ("filter", words(&FILTERS), "What lies between its texels."),
        ("attachment", whole(0, MAX_ATTACHMENTS), "Of a buffer. The one after the last colour is depth."),
        ("clear", of_type("boolean"), "An image or storage that the pass writes is zeroed first."),
    ]);
    sampler["required"] = json!(["resource"]);
    let binding = either([of_type("string"), sampler]);
    let workgroups = || whole(0, Dispatch::MAX_WORKGROUPS);
    let of_compute = [
        (
            "compute",
            either([of_type("boolean"), binding.clone()]),
            "The path of a compute shader, which runs in place of a draw.",
        ),
        (
            "dispatch",
            either([workgroups(), list(workgroups(), 1, 3), binding.clone()]),
            "Its workgroups, or the name of a buffer to cover.",
        ),
    ];
    let mut pass = table(PASS_KEYS.map(pass_key).into_iter().chain(of_compute));
    pass["additionalProperties"] =
        either([binding.clone(), json!({ "type": "array", "items": binding, "minItems": 1 })]);
    let mut scene = table([
        (
            "pass",
            list(pass, 1, MAX_PASSES as u32),
            "The draw calls, in order. Any other key of one declares a sampler.",
        ),
        ("snapshot", snapshots(), "Values of the controls that can be recalled together."),
        ("restart-on-save", of_type("boolean"), "Each edit starts time and the buffers anew."),
    ]);
    scene["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    scene["title"] = "grim.toml".into();
    scene["required"] = json!(["pass"]);
    scene["additionalProperties"] = resource();
    scene
}
