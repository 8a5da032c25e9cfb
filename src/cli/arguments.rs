//! The command line. Its doc comments are the text of `--help`.

use std::ops::Range;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use jiff::civil::DateTime;

use super::values;
use crate::glsl::{Language, Version};
use crate::gpu::{AdapterChoice, Backend};
use crate::load::LoadOptions;

/// Live-code and render GLSL shader art.
///
/// With no command, it plays SCENE in a window.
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
    /// Draw frames to PNG files, with no display
    Render(Render),
    /// Report the faults in scenes and shaders, with no GPU
    Check(Check),
    /// Print what the shaders are translated to, with no GPU
    Inspect(Inspect),
    /// Turn a saved Shadertoy shader into a scene that can be edited
    Import(Import),
    /// List the graphics adapters, best first
    Adapters(AdapterArguments),
}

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
    #[arg(long, value_name = "N", value_parser = values::rate)]
    pub fps: Option<f64>,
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
    /// A folder for 00000.png, 00001.png and so on, or a .png file for the last frame alone
    #[arg(long, short, value_name = "DIR|FILE")]
    pub out: PathBuf,
    /// The size of the frames
    #[arg(long, value_name = "WxH", default_value = "768x432", value_parser = values::size)]
    pub size: [u32; 2],
    /// The first N frames, or those from A up to but not including B [default: 1 for a file, else 5 seconds]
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
    #[command(flatten)]
    pub load: LoadArguments,
}

#[derive(Args)]
pub struct Inspect {
    /// A folder with a grim.toml, a TOML file, a shader file, or a Shadertoy export
    #[arg(default_value = ".")]
    pub scene: PathBuf,
    /// The language to print
    #[arg(long, ignore_case = true)]
    pub emit: Language,
    /// Only this pass, counted from 0
    #[arg(long, value_name = "N")]
    pub pass: Option<usize>,
    /// Only this stage
    #[arg(long, value_parser = ["vertex", "fragment"])]
    pub stage: Option<String>,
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
    /// Look here for the export's pictures, cubemaps and volumes, and copy them into the scene
    #[arg(long, value_name = "DIR", value_parser = values::folder)]
    pub media: Vec<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Loading")]
pub struct LoadArguments {
    /// The GLSL version of files with no #version: 330, 400 to 460, es2 or es3
    #[arg(long, value_name = "VERSION")]
    gl: Option<Version>,
    /// The dialect of passes that name none, in place of the detected one
    #[arg(long, value_name = "NAME")]
    dialect: Option<String>,
    /// Also look here for #include files
    #[arg(short = 'I', value_name = "DIR", value_parser = values::folder)]
    include: Vec<PathBuf>,
    /// Define a macro in every shader
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = values::define)]
    define: Vec<(String, String)>,
    /// Look here for the pictures, cubemaps and volumes of a Shadertoy export
    #[arg(long, value_name = "DIR", value_parser = values::folder)]
    media: Vec<PathBuf>,
    /// Give a uniform its value, as in speed=2 or tint=1,0.5,0
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::assignment)]
    set: Vec<(String, Vec<f64>)>,
}

impl From<LoadArguments> for LoadOptions {
    fn from(LoadArguments { gl, dialect, include, define, media, set }: LoadArguments) -> Self {
        Self {
            version: gl,
            dialect,
            include_folders: include,
            defines: define,
            media_folders: media,
            values: set,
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
    pub max_memory: u64,
}
