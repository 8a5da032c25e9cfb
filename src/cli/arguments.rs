//! The command line. Its doc comments are the text of `--help`.

use std::ops::Range;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use jiff::civil::DateTime;

use super::values;
use crate::encode::{Compression, PictureFormat};
use crate::export::Shard;
use crate::glsl::Version;
use crate::gpu::{AdapterChoice, Backend, RenderOptions};
use crate::interface::Stage;
use crate::load::LoadOptions;

/// Live-code, render and benchmark GLSL shader art.
///
/// With no command, it plays SCENE in a window and follows each save. There, F1 pauses, F2 and F3 step,
/// F4 restarts, F5 opens the panel, F11 fills the screen, F12 saves a screenshot and Esc quits.
#[derive(Parser)]
#[command(name = "grimoire", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub play: Play,
}

#[derive(Subcommand)]
pub enum Command {
    /// Draw frames to pictures or a movie, with no display
    Render(Render),
    /// Time each pass of a scene on the GPU
    Bench(Bench),
    /// Report the faults in scenes and shaders, with no GPU
    Check(Check),
    /// Print a scene's interface, metadata, pass graph or translated code, with no GPU
    Inspect(Inspect),
    /// Turn a saved Shadertoy shader into a scene that can be edited
    Import(Import),
    /// Write a small scene to start from
    New {
        /// A new or empty folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// List the graphics adapters, best first, or test them
    Adapters(Adapters),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of grim.toml, for editors
    Schema,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Emit {
    /// Inputs, outputs, resources, state, and what the code shows
    Interface,
    /// The <meta> tags, as XML
    Meta,
    /// The passes and what they read and write, for Graphviz
    Graph,
    /// The plain Vulkan GLSL that naga is given
    Glsl,
    Wgsl,
    Spirv,
    Msl,
    Hlsl,
}

/// Under its own name, clap takes it for the value and not for a value that may be left out.
type FixedRate = Option<f64>;

#[derive(Args)]
pub struct Play {
    /// A folder with a grim.toml, a TOML file, a shader file, or a Shadertoy export
    #[arg(default_value = ".")]
    pub scene: PathBuf,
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
    pub load: LoadArguments,
    #[command(flatten)]
    pub device: DeviceArguments,
}

#[derive(Args)]
pub struct Render {
    /// A folder with a grim.toml, a TOML file, a shader file, or a Shadertoy export
    #[arg(default_value = ".")]
    pub scene: PathBuf,
    /// A folder for 00000.png and so on, a .png or .exr file for the last frame, or a .mp4, .webm, .gif or .wav file
    #[arg(long, short, value_name = "DIR|FILE")]
    pub out: PathBuf,
    /// The size of the frames
    #[arg(long, value_name = "WxH", default_value = "768x432", value_parser = values::size)]
    pub size: [u32; 2],
    /// The first N frames, or those from A up to but not including B [default: 1 for a picture, else 5 seconds]
    #[arg(long, value_name = "N|A..B", value_parser = values::frames)]
    pub frames: Option<Range<u64>>,
    /// Frames in each second of the scene's time
    #[arg(long, value_name = "N", default_value = "60", value_parser = values::rate)]
    pub fps: f64,
    /// The time of frame 0
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = values::finite, allow_negative_numbers = true)]
    pub start: f64,
    /// iDate at frame 0, or `now`
    #[arg(long, default_value = "2020-01-01T00:00:00", value_parser = values::date)]
    pub date: DateTime,
    /// The kind of picture
    #[arg(long, ignore_case = true)]
    pub format: Option<PictureFormat>,
    /// Keep the alpha that the shaders write
    #[arg(long)]
    pub alpha: bool,
    /// How much time to spend on making files small
    #[arg(long, ignore_case = true, default_value = "fast")]
    pub compression: Compression,
    /// Only part I of N equal parts of the frames, counted from 1 or from 0
    #[arg(long, value_name = "I/N", value_parser = values::shard)]
    pub shard: Option<Shard>,
    /// Leave the pictures that are there already
    #[arg(long)]
    pub skip_existing: bool,
    #[command(flatten)]
    pub load: LoadArguments,
    #[command(flatten)]
    pub device: DeviceArguments,
}

#[derive(Args)]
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
    /// How much slower than the baseline a frame may be
    #[arg(long, value_name = "PERCENT", default_value = "10%", value_parser = values::percentage, requires = "baseline")]
    pub max_slowdown: f64,
    /// Write a timeline for Perfetto
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Also run the passes whose results nothing reads
    #[arg(long)]
    pub all_passes: bool,
    /// Time whole frames only, as on an adapter without timestamps
    #[arg(long)]
    pub no_timestamps: bool,
    #[command(flatten)]
    pub load: LoadArguments,
    #[command(flatten)]
    pub device: DeviceArguments,
}

#[derive(Args)]
pub struct Check {
    /// Scene folders, TOML files, shader files or Shadertoy exports
    #[arg(value_name = "FILE", default_value = ".")]
    pub scenes: Vec<PathBuf>,
    /// Print the faults as JSON, for editors
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub load: LoadArguments,
}

#[derive(Args)]
pub struct Inspect {
    /// A folder with a grim.toml, a TOML file, a shader file, or a Shadertoy export
    #[arg(default_value = ".")]
    pub scene: PathBuf,
    /// What to print
    #[arg(long, ignore_case = true, default_value = "interface")]
    pub emit: Emit,
    /// Print it as JSON
    #[arg(long)]
    pub json: bool,
    /// Write code to this folder, with one file for each stage
    #[arg(long, short, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Only this pass, counted from 0
    #[arg(long, value_name = "N")]
    pub pass: Option<usize>,
    /// Only this stage
    #[arg(long, ignore_case = true)]
    pub stage: Option<Stage>,
    #[command(flatten)]
    pub load: LoadArguments,
}

#[derive(Args)]
pub struct Import {
    /// The saved JSON
    #[arg(value_name = "FILE.json")]
    pub export: PathBuf,
    /// A new or empty folder for the scene
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// Look here for the export's pictures, videos and sounds, and copy them into the scene
    #[arg(long, value_name = "DIR", value_parser = values::folder)]
    pub media: Vec<PathBuf>,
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

#[derive(Args)]
#[command(next_help_heading = "Loading")]
pub struct LoadArguments {
    /// The GLSL version of files with no #version: 330, 400 to 460, es2 or es3
    #[arg(long, value_name = "VERSION")]
    gl: Option<Version>,
    /// The dialect of passes that name none, in place of the detected one
    #[arg(long, value_name = "NAME|FILE")]
    dialect: Option<String>,
    /// Also look here for #include files
    #[arg(short = 'I', value_name = "DIR", value_parser = values::folder)]
    include: Vec<PathBuf>,
    /// Define a macro in every shader
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = values::define)]
    define: Vec<(String, String)>,
    /// Look here for the pictures, videos and sounds of a Shadertoy export
    #[arg(long, value_name = "DIR", value_parser = values::folder)]
    media: Vec<PathBuf>,
    /// Give a uniform its value, as in speed=2 or tint=1,0.5,0
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::assignment)]
    set: Vec<(String, Vec<f64>)>,
    /// For a stranger's scene: refuse pipelines, addresses, devices, and files outside its folder
    #[arg(long)]
    untrusted: bool,
}

impl From<LoadArguments> for LoadOptions {
    fn from(LoadArguments { gl, dialect, include, define, media, set, untrusted }: LoadArguments) -> Self {
        Self {
            version: gl,
            dialect,
            include_folders: include,
            defines: define,
            media_folders: media,
            values: set,
            is_untrusted: untrusted,
            ..Self::default()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct AdapterArguments {
    /// The adapter: a part of its name, or its number in `grimoire adapters`
    #[arg(long, value_name = "NAME|N")]
    adapter: Option<String>,
    /// The graphics API
    #[arg(long, ignore_case = true)]
    backend: Option<Backend>,
}

impl From<AdapterArguments> for AdapterChoice {
    fn from(AdapterArguments { adapter, backend }: AdapterArguments) -> Self {
        Self { backend, adapter }
    }
}

#[derive(Args)]
pub struct DeviceArguments {
    #[command(flatten)]
    pub adapter: AdapterArguments,
    /// Refuse a scene whose targets take more than this
    #[arg(long, value_name = "SIZE", default_value = "8GiB", value_parser = values::bytes, help_heading = "Device")]
    max_memory: u64,
    /// Samples in each pixel of the screen: 4 smooths the edges of triangles, lines and points
    #[arg(long, value_name = "1|4", default_value = "1", value_parser = values::samples, help_heading = "Device")]
    msaa: u32,
}

impl DeviceArguments {
    pub fn options(&self, size: [u32; 2]) -> RenderOptions {
        RenderOptions {
            size,
            max_memory_bytes: self.max_memory,
            samples: self.msaa,
            ..RenderOptions::default()
        }
    }
}
