//! The arguments of the commands that need a device.

use std::net::SocketAddr;
use std::ops::Range;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{ArgGroup, Args};
use grimoire_media::colour::Colorspace;
use grimoire_media::encode::{Compression, PictureFormat};
use jiff::civil::DateTime;

use super::common::{AdapterArguments, DeviceArguments, LoadArguments};
use crate::app::cli::choices::{self, one_of};
use crate::app::cli::values;
use crate::app::export::Shard;

/// An alias, so that clap takes the parser's `Option` for the value. clap would read a literal `Option` as an optional
/// value.
type FixedRate = Option<f64>;

#[derive(Args)]
pub struct InputArguments {
    /// A picture, a video or a sound for the resource or sampler NAME, or else for the first that fits
    #[arg(long, short, value_name = "[NAME=]FILE", value_parser = PathBufValueParser::new().map(values::input))]
    pub input: Vec<values::Input>,
    /// Whether the colours of inputs, and of EXR files that are written, are converted [default: auto]
    #[arg(long, ignore_case = true, value_parser = one_of(choices::COLORSPACES))]
    pub colorspace: Option<Colorspace>,
}

#[derive(Args)]
#[command(next_help_heading = "Performing")]
pub struct PerformingArguments {
    /// Listen for OSC, on this machine alone unless an address such as 0.0.0.0 is given
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = values::socket)]
    pub osc: Option<SocketAddr>,
    /// Only the MIDI inputs with this in their names [default: all, once a scene wants any]
    #[arg(long, value_name = "NAME")]
    pub midi: Vec<String>,
    /// Show the picture alone on this monitor: a part of its name, or its number from 0
    #[arg(long, value_name = "MONITOR")]
    pub output: Option<String>,
    /// Hand the picture to the rest of a gst-launch description, such as `v4l2sink device=/dev/video9`
    #[arg(long, value_name = "PIPELINE")]
    pub send: Option<String>,
    /// Record the performance, for `grimoire render --take`
    #[arg(long, value_name = "FILE")]
    pub take: Option<PathBuf>,
    /// Switch scenes through this file of gl-transitions or ISF
    #[arg(long, value_name = "FILE")]
    pub transition: Option<PathBuf>,
    /// How long a switch takes [default: 1 with --transition, else 0]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    pub fade: Option<f64>,
}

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
pub struct Play {
    /// A folder with a grim.toml, a TOML file, a shader file, or a Shadertoy export; several make a set
    #[arg(default_value = ".", value_name = "SCENE")]
    pub scenes: Vec<PathBuf>,
    /// The width of the window
    #[arg(long, default_value_t = 768, value_parser = values::side)]
    pub width: u32,
    /// The height of the window
    #[arg(long, default_value_t = 432, value_parser = values::side)]
    pub height: u32,
    /// Move time in fixed steps of this rate, instead of with the wall clock
    #[arg(long, value_name = "N", value_parser = values::rate_or_none)]
    pub fps: Option<FixedRate>,
    /// Save every frame, at a fixed step, in a new folder beside the scene
    #[arg(long)]
    pub record: bool,
    /// Draw the scene at this fraction of the window's resolution
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = values::scale)]
    pub scale: f64,
    /// Start in full screen
    #[arg(long, alias = "full-screen")]
    pub fullscreen: bool,
    #[command(flatten)]
    pub inputs: InputArguments,
    #[command(flatten)]
    pub performing: PerformingArguments,
    #[command(flatten)]
    pub load: LoadArguments,
    #[command(flatten)]
    pub device: DeviceArguments,
}

#[derive(Args)]
pub struct Render {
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

#[derive(Args)]
#[command(group(ArgGroup::new("yardstick").args(["vs", "baseline"]).multiple(true)))]
pub struct Bench {
    /// A folder with a grim.toml, a TOML file, a shader file, or a Shadertoy export
    #[arg(default_value = ".")]
    pub scene: PathBuf,
    /// The size of the frames
    #[arg(long, value_name = "WxH", default_value = "768x432", value_parser = values::size)]
    pub size: [u32; 2],
    /// How many frames to time
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub frames: u32,
    /// How many frames to draw before those
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    pub warm_up: u32,
    /// Print JSON, which can serve as a baseline
    #[arg(long)]
    pub json: bool,
    /// Time this scene too, in turns with the first, and give the ratio
    #[arg(long, value_name = "OTHER")]
    pub vs: Option<PathBuf>,
    /// Fail if a frame is slower than in this output of --json
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// How much slower a frame may be than in the baseline [default: 10%], or else one of OTHER than one of SCENE
    #[arg(long, value_name = "PERCENT", value_parser = values::percentage, requires = "yardstick")]
    pub max_slowdown: Option<f64>,
    /// Write a timeline for Perfetto
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Let the timeline replace a file that is read-only, or that is no timeline
    #[arg(long, requires = "trace")]
    pub overwrite: bool,
    /// Also run the passes whose results nothing reads
    #[arg(long)]
    pub all_passes: bool,
    /// Leave a pass out of a frame if nothing that it reads has changed, as the window and an export do
    #[arg(long)]
    pub skip_unchanged: bool,
    /// Time whole frames only, as on an adapter without timestamps
    #[arg(long)]
    pub no_timestamps: bool,
    #[command(flatten)]
    pub load: LoadArguments,
    #[command(flatten)]
    pub device: DeviceArguments,
}

#[derive(Args)]
pub struct Adapters {
    /// Draw the built-in cases on each adapter, and say which are wrong and what GStreamer lacks
    #[arg(long)]
    pub test: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// For the process that --test starts: a folder, and the cases in it
    #[arg(long, hide = true, num_args = 2..)]
    pub draw_cases: Vec<PathBuf>,
    #[command(flatten)]
    pub choice: AdapterArguments,
}
