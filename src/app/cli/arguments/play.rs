//! The arguments of `grimoire` with no command, which plays scenes in a window.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::Args;

use super::common::{DeviceArguments, InputArguments, LoadArguments};
use crate::app::cli::values;

/// An alias, so that clap takes the parser's `Option` for the value. clap would read a literal `Option` as an optional
/// value.
type FixedRate = Option<f64>;
/// `None` is `auto`.
type FixedScale = Option<f64>;

#[derive(Args)]
#[command(next_help_heading = "Performing")]
pub struct PerformingArguments {
    /// Listen for OSC messages from this machine, or from the network with an address such as 0.0.0.0:9000
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = values::socket)]
    pub osc: Option<SocketAddr>,
    /// Open only the MIDI inputs whose names contain NAME [default: all, if a scene uses MIDI]
    #[arg(long, value_name = "NAME")]
    pub midi: Vec<String>,
    /// Show the picture alone on this monitor: a part of its name, or its number from 0
    #[arg(long, value_name = "MONITOR")]
    pub output: Option<String>,
    /// Send the picture into a GStreamer pipeline, such as `v4l2sink device=/dev/video9`
    #[arg(long, value_name = "PIPELINE")]
    pub send: Option<String>,
    /// Record the performance as a take, for `grimoire render --take`
    #[arg(long, value_name = "FILE")]
    pub take: Option<PathBuf>,
    /// Switch scenes with this gl-transitions or ISF shader
    #[arg(long, value_name = "FILE")]
    pub transition: Option<PathBuf>,
    /// How long a switch takes [default: 1 with --transition or --advance, else 0]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    pub fade: Option<f64>,
    /// Move on to the next scene after this long, and pass over scenes that are broken or far too slow
    #[arg(long, value_name = "SECONDS", value_parser = values::positive_seconds)]
    pub advance: Option<f64>,
    /// Move on in a random order, with --advance 30 unless you state it
    #[arg(long)]
    pub shuffle: bool,
    /// Fill a monitor with the picture alone, log faults with their time, and recover from them. Ctrl-Q quits
    #[arg(long)]
    pub kiosk: bool,
    /// Act as the child process that tries scenes for the window
    #[arg(long, hide = true)]
    pub serve_trials: bool,
}

#[derive(Args)]
pub struct PlayArguments {
    /// A folder with a grim.toml, a TOML file, a shader, or a Shadertoy export. Give several, or a folder of them, to
    /// switch between them with the keys 1 to 9
    #[arg(default_value = ".", value_name = "SCENE")]
    pub scenes: Vec<PathBuf>,
    /// The width of the window, in points [default: 768, or to suit the scene's size]
    #[arg(long, value_parser = values::side)]
    pub width: Option<u32>,
    /// The height of the window, in points [default: 432, or to suit the scene's size]
    #[arg(long, value_parser = values::side)]
    pub height: Option<u32>,
    /// Draw N frames a second, and advance time by exactly 1/N in each, whatever the wall clock says
    #[arg(long, value_name = "N", value_parser = values::rate_or_none)]
    pub fps: Option<FixedRate>,
    /// The time at which each scene starts
    #[arg(long, value_name = "SECONDS", default_value = "0", allow_negative_numbers = true, value_parser = values::show_time)]
    pub start: f64,
    /// Save every frame as <scene folder>/<Unix milliseconds>/<frame>.png, and advance time in fixed steps
    #[arg(long)]
    pub record: bool,
    /// Draw the scene at this fraction of the window's resolution, or with `auto` at as much as holds the display's rate
    #[arg(long, value_name = "FACTOR|auto", default_value = "1", value_parser = values::scale)]
    pub scale: FixedScale,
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
