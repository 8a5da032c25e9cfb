//! The options whose value is one of a few words, and the help for each word.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use grimoire_glsl::interface::Stage;
use grimoire_media::colour::Colorspace;
use grimoire_media::encode::{Compression, PictureFormat};

use crate::render::gpu::Backend;

/// One value of an option.
type Choice<T> = (T, &'static [&'static str], &'static str);

pub const BACKENDS: &[Choice<Backend>] = &[
    (Backend::Vulkan, &["vulkan"], "Vulkan, on Linux and Windows"),
    (Backend::Metal, &["metal"], "Metal, on macOS"),
    (Backend::Dx12, &["dx12"], "Direct3D 12, on Windows"),
    (Backend::Gl, &["gl"], "OpenGL or OpenGL ES"),
];

pub const COLORSPACES: &[Choice<Colorspace>] = &[
    (Colorspace::Auto, &["auto"], "Convert other primaries and HDR to sRGB, and write EXR as linear light"),
    (Colorspace::Raw, &["raw"], "Leave the numbers alone"),
];

pub const COMPRESSIONS: &[Choice<Compression>] = &[
    (Compression::None, &["none"], "The largest files"),
    (Compression::Fast, &["fast"], "Nearly as quick as none"),
    (Compression::Balanced, &["balanced"], "Smaller, and several times slower"),
    (Compression::Best, &["best"], "The smallest files"),
];

pub const PICTURE_FORMATS: &[Choice<PictureFormat>] = &[
    (PictureFormat::Png, &["png"], "8 bits a channel"),
    (PictureFormat::Png16, &["png16"], "16 bits a channel"),
    (PictureFormat::Exr, &["exr"], "Linear light in 32-bit floats, not clamped"),
    (PictureFormat::Jpg, &["jpg", "jpeg"], "Lossy, by --quality"),
    (PictureFormat::Tiff, &["tiff", "tif"], "8 bits a channel"),
    (PictureFormat::Tiff16, &["tiff16", "tif16"], "16 bits a channel"),
];

pub const STAGES: &[Choice<Stage>] = &[
    (Stage::Vertex, &["vertex"], "Places the vertices"),
    (Stage::Fragment, &["fragment"], "Colours the pixels"),
    (Stage::Compute, &["compute"], "Runs by itself, in workgroups"),
];

/// The parser of an option with these choices.
pub fn one_of<T: Copy + Send + Sync>(choices: &'static [Choice<T>]) -> impl TypedValueParser<Value = T> {
    let values =
        choices.iter().map(|&(_, names, help)| PossibleValue::new(names[0]).aliases(&names[1..]).help(help));
    PossibleValuesParser::new(values).map(|written| {
        let is_written = |name: &&str| name.eq_ignore_ascii_case(&written);
        choices
            .iter()
            .find(|(_, names, _)| names.iter().any(is_written))
            .expect("clap has checked the word")
            .0
    })
}

/// The word that selects a value on the command line.
pub fn word_for<T: PartialEq>(choices: &[Choice<T>], value: T) -> &'static str {
    choices.iter().find(|(choice, ..)| *choice == value).expect("every value is among the choices").1[0]
}
