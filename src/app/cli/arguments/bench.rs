//! The arguments of `grimoire bench`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::common::{DeviceArguments, LoadArguments};
use crate::app::cli::values;

#[derive(Args)]
#[command(group(ArgGroup::new("yardstick").args(["vs", "baseline"]).multiple(true)))]
pub struct BenchArguments {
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
