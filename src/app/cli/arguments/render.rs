//! The arguments of `grimoire render`.

use std::ops::Range;
use std::path::PathBuf;

use clap::Args;
use grimoire_media::encode::{Compression, PictureFormat};
use jiff::civil::DateTime;

use super::common::{DeviceArguments, InputArguments, LoadArguments};
use crate::app::cli::choices::{self, one_of};
use crate::app::cli::values;
use crate::app::export::Shard;

#[derive(Args)]
#[command(next_help_heading = "Comparing")]
pub struct ComparingArguments {
    /// Fail if the frames stray from these pictures. Only differences are written: into --out, or else DIR-differences
    #[arg(long, value_name = "DIR|FILE", conflicts_with_all = ["skip_existing", "quality", "dpi"])]
    pub compare: Option<PathBuf>,
    /// How far a channel may stray, of 255
    #[arg(long, value_name = "LEVELS", default_value = "2", value_parser = values::levels, requires = "compare")]
    pub tolerance: f32,
    /// How many of a frame's pixels may stray further
    #[arg(long, value_name = "PERCENT", default_value = "0%", value_parser = values::percentage, requires = "compare")]
    pub outliers: f64,
}

#[derive(Args)]
pub struct RenderArguments {
    /// A folder with a grim.toml, a TOML file, a shader file, or a Shadertoy export [default: the working folder]
    pub scene: Option<PathBuf>,
    /// Draw this performance again. SCENE then only says where its first scene lies now
    #[arg(long, value_name = "FILE", conflicts_with_all = ["input", "date"])]
    pub take: Option<PathBuf>,
    /// A folder for 00000.png and so on; a pattern such as name.%04d.exr; a .png, .jpg, .tif or .exr file for the last
    /// frame; a .mp4, .mov, .webm, .gif or .wav file; or - for a stream that ffmpeg reads
    #[arg(long, short, value_name = "DIR|FILE|-", required_unless_present = "compare")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub inputs: InputArguments,
    /// The size of the frames [default: that of the input, else 768x432]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// The first N frames, or those from A up to but not including B [default: 1 for a picture, else those of the
    /// input, else 5 seconds]
    #[arg(long, value_name = "N|A..B", value_parser = values::frames)]
    pub frames: Option<Range<u64>>,
    /// Frames in each second of the scene's time [default: those of the input, else 60; at most 50 for a GIF]
    #[arg(long, value_name = "N", value_parser = values::rate)]
    pub fps: Option<f64>,
    /// The time of frame 0
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = values::finite, allow_negative_numbers = true)]
    pub start: f64,
    /// iDate at frame 0, or `now`
    #[arg(long, default_value = "2020-01-01T00:00:00", value_parser = values::date)]
    pub date: DateTime,
    /// Draw each pixel so many times, at different places within it, and take the mean
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=16_384))]
    pub samples: u32,
    /// Spread the samples over this much of a frame's 360 degrees, for motion blur
    #[arg(long, value_name = "DEGREES", default_value = "0", value_parser = values::shutter)]
    pub shutter: f64,
    /// Draw in squares of this side, one after the other, for a shader that is too slow for the GPU's watchdog
    #[arg(long, value_name = "PIXELS", value_parser = values::side)]
    pub tile: Option<u32>,
    /// The kind of picture [default: by the name, and with 16 bits if the input has more than 8]
    #[arg(long, ignore_case = true, value_parser = one_of(choices::PICTURE_FORMATS))]
    pub format: Option<PictureFormat>,
    /// Keep the alpha that the shaders write [default: if any of the input is transparent]
    #[arg(long, overrides_with = "no_alpha")]
    pub alpha: bool,
    /// Write opaque frames, even if the input is transparent
    #[arg(long, overrides_with = "alpha")]
    pub no_alpha: bool,
    /// Of a JPEG or a movie [default: 92 for JPEG, else 75]
    #[arg(long, value_name = "0..100", value_parser = clap::value_parser!(u8).range(0..=100))]
    pub quality: Option<u8>,
    /// The pixels in an inch of a print
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub dpi: Option<u16>,
    /// How much time to spend on making files small
    #[arg(long, ignore_case = true, default_value = "fast", value_parser = one_of(choices::COMPRESSIONS))]
    pub compression: Compression,
    /// Only part I of N equal parts of the frames, counted from 1 or from 0
    #[arg(long, value_name = "I/N", value_parser = values::shard)]
    pub shard: Option<Shard>,
    /// Leave the pictures that are there already
    #[arg(long)]
    pub skip_existing: bool,
    /// Replace files that are read-only, or that you did not name and grimoire did not write
    #[arg(long)]
    pub overwrite: bool,
    #[command(flatten)]
    pub comparing: ComparingArguments,
    #[command(flatten)]
    pub load: LoadArguments,
    #[command(flatten)]
    pub device: DeviceArguments,
}
