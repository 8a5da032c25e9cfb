//! The arguments of `grimoire render`.

use std::ops::Range;
use std::path::PathBuf;

use clap::Args;
use grimoire_media::encode::{Compression, PictureFormat};
use jiff::civil::DateTime;

use super::common::{DeviceArguments, InputArguments, LoadArguments};
use crate::app::cli::choices::{self, one_of};
use crate::app::cli::values;
use crate::app::export::{Shard, Variation};
use crate::build::plan::OutputName;
use crate::scene::MAX_SAMPLES;

#[derive(Args)]
#[command(next_help_heading = "Comparing")]
pub struct ComparingArguments {
    /// Compare the frames with these stored pictures, and fail if any differs
    ///
    /// Only pictures of the differences are written, into --out or else into DIR-differences. A pattern such as
    /// name.%04d.png works too.
    #[arg(long, value_name = "DIR|FILE", conflicts_with_all = ["skip_existing", "quality", "dpi"])]
    pub compare: Option<PathBuf>,
    /// How much a channel may differ, out of 255
    ///
    /// Alpha is compared too with --alpha, with a transparent input, and in a premultiplied EXR.
    #[arg(long, value_name = "LEVELS", default_value = "2", value_parser = values::levels, requires = "compare")]
    pub tolerance: f32,
    /// The share of a frame's pixels that may differ by more, as edges and hashes do on another GPU
    #[arg(long, value_name = "PERCENT", default_value = "0%", value_parser = values::percentage, requires = "compare")]
    pub outliers: f64,
}

#[derive(Args)]
#[command(next_help_heading = "Variants")]
pub struct VariantArguments {
    /// Render once for each value of a uniform or a text: seed=1..6 is 1 to 5, and hue=0:0.25:0.5 is a list
    ///
    /// With several, every combination is rendered. --out names the files, as in 'prints/{seed}-{hue}.png'.
    #[arg(long, value_name = "NAME=VALUES", conflicts_with_all = ["take", "compare"])]
    pub vary: Vec<Variation>,
    /// Make a labelled contact sheet of the variants, or of the scenes in a folder. --size is that of one cell
    ///
    /// If --out has a {name}, each variant is saved at full size, and the sheet is sheet.png beside them.
    #[arg(long, conflicts_with_all = ["take", "compare", "shard"])]
    pub sheet: bool,
    /// Mark a cell of the sheet as too slow after this long
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = values::duration, requires = "sheet")]
    pub cell_timeout: f64,
    /// Draw the cells that this file lists, as the child process of a sheet
    #[arg(long, hide = true)]
    pub draw_cells: Option<PathBuf>,
}

#[derive(Args)]
pub struct RenderArguments {
    /// A folder with a grim.toml, a TOML file, a shader, or a Shadertoy export [default: the working folder]
    #[arg(value_parser = values::scene())]
    pub scene: Option<PathBuf>,
    /// Where the frames go: a folder; a pattern such as name.%04d.exr; a .png, .jpg, .tif, .exr or .npy file for the
    /// last frame; a .mp4, .mov (ProRes), .webm, .gif or .wav file; an .html page that plays live; or - for a stream that ffmpeg reads
    #[arg(long, short, value_name = "DIR|FILE|-", required_unless_present = "compare")]
    pub out: Option<PathBuf>,
    /// Save a buffer, storage or a deck in place of the screen. ATTACHMENT is a number, or `depth`
    ///
    /// Repeat this for the layers of an EXR. The screen is named `screen`.
    #[arg(long, value_name = "NAME[:ATTACHMENT]", conflicts_with = "compare")]
    pub buffer: Vec<OutputName>,
    #[command(flatten)]
    pub inputs: InputArguments,
    /// Render a performance that `grimoire --take` recorded
    ///
    /// If the performance's files have moved since, give the first scene's new path as SCENE.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["input", "date", "effect"])]
    pub take: Option<PathBuf>,
    /// The size of the frames [default: the scene's, the input's or the take's, else 768x432]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// The first N frames, or a range: 10..20 is frames 10 to 19 [default: 1 for a picture, else the length of the
    /// scene, the input or the take, else 5 seconds]
    #[arg(long, value_name = "N|A..B", value_parser = values::frames)]
    pub frames: Option<Range<u64>>,
    /// Frames per second, such as 25 or 30000/1001 [default: the scene's, the input's or the take's, else 60; at most 50 for a GIF]
    #[arg(long, value_name = "N", value_parser = values::rate)]
    pub fps: Option<f64>,
    /// The time of frame 0. Frame n has iTime = start + n / fps
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = values::finite, allow_negative_numbers = true)]
    pub start: f64,
    /// Play the scene for this long before the first frame that is saved, so that a simulation can grow [default: the
    /// scene's, else 0]
    #[arg(long, value_name = "SECONDS", value_parser = values::duration)]
    pub warm_up: Option<f64>,
    /// Make a loop with no seam: dissolve the last seconds into those that come just before the first frame
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = values::duration, hide_default_value = true)]
    pub loop_fade: f64,
    /// iDate at frame 0, or `now`
    #[arg(long, default_value = "2020-01-01T00:00:00", value_parser = values::date)]
    pub date: DateTime,
    /// Anti-aliasing: draw each pixel N times with small offsets, and average the results [default: the scene's, else 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SAMPLES)))]
    pub samples: Option<u32>,
    /// Motion blur: spread the samples over this much of a frame's time. 360 is the whole frame [default: the scene's,
    /// else 0]
    #[arg(long, value_name = "DEGREES", value_parser = values::shutter)]
    pub shutter: Option<f64>,
    /// Draw in squares of this size, one at a time, so that the system does not stop a slow shader
    #[arg(long, value_name = "PIXELS", value_parser = values::side)]
    pub tile: Option<u32>,
    /// The format of pictures [default: by the file's name, and with 16 bits if the input has more than 8]
    ///
    /// With more than 8 bits, the shader's colours are drawn as floats, so that no precision is lost.
    #[arg(long, ignore_case = true, value_parser = one_of(choices::PICTURE_FORMATS))]
    pub format: Option<PictureFormat>,
    /// Keep the alpha that the shaders write [default: if the input has transparent pixels]
    ///
    /// A pass that does not cover the screen also needs clear = [0, 0, 0, 0].
    #[arg(long, overrides_with = "no_alpha")]
    pub alpha: bool,
    /// Write opaque frames, even if the input is transparent
    #[arg(long, overrides_with = "alpha")]
    pub no_alpha: bool,
    /// The quality of a JPEG, MP4, MOV or WebM file, or of the large media in a page [default: 92 for JPEG, else 75]
    #[arg(long, value_name = "0..100", value_parser = clap::value_parser!(u8).range(0..=100))]
    pub quality: Option<u8>,
    /// The pixels per inch to state in a PNG, TIFF or JPEG file
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub dpi: Option<u16>,
    /// How much time to spend on making PNG, TIFF, EXR, MP4 and WebM files small
    #[arg(long, ignore_case = true, default_value = "fast", value_parser = one_of(choices::COMPRESSIONS))]
    pub compression: Compression,
    /// Render only the Ith of N consecutive runs of frames or of variants, for a render farm
    ///
    /// I counts from 1. For schedulers that count from 0, shard 0 is another name for the last shard.
    #[arg(long, value_name = "I/N", value_parser = values::shard)]
    pub shard: Option<Shard>,
    /// Resume: keep the frames that are already in the folder
    #[arg(long)]
    pub skip_existing: bool,
    /// Replace read-only files, and files in the output folder that were edited or that grimoire did not write
    #[arg(long)]
    pub overwrite: bool,
    #[command(flatten)]
    pub variants: VariantArguments,
    #[command(flatten)]
    pub comparing: ComparingArguments,
    #[command(flatten)]
    pub load: LoadArguments,
    #[command(flatten)]
    pub device: DeviceArguments,
}
