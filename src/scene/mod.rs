//! One checked model of a scene, and a reader for each kind of file that holds one.

mod byte_count;
pub mod dialect;
pub mod handle;
pub mod json;
mod keys;
mod parameter;
mod pass;
mod remote;
mod resource;
mod save;
mod shader_file;
mod size_expression;
mod toml;

use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, Diagnostics, FileId, Sources, folder_of};

use dialect::Dialect;

pub use byte_count::byte_count;
pub use keys::{Ease, Key, Keys};
pub use parameter::{Parameter, Supplied, Widget, reversed_limits};
pub use pass::*;
pub use remote::{Midi, MidiKind, Remote, Snapshot};
pub use resource::*;
pub use save::{BareShader, Changes, DeckSetting, Setting, with_changes};
pub use shader_file::first_block_comment;
pub use size_expression::{SizeExpression, Values};
pub use toml::{CUBE_FACES, fault_of_name, schema};

pub const SCENE_FILE: &str = "grim.toml";
/// How every take starts.
pub const TAKE_SIGNATURE: &str = "{\"grimoire\":\"take\"";
pub const MAX_PASSES: usize = 4096;

/// A reader goes on after a fault, so that one run reports them all. Such a scene is never drawn.
#[derive(Default)]
pub struct Scene {
    pub folder: PathBuf,
    pub resources: Resources,
    pub passes: Vec<Pass>,
    pub snapshots: Vec<Snapshot>,
    pub restarts_on_save: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Toml,
    Json,
    Shader,
}

impl Format {
    pub fn of(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("toml") => Self::Toml,
            Some("json") => Self::Json,
            _ => Self::Shader,
        }
    }
}

/// The file that a scene's path stands for.
pub fn main_file(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(SCENE_FILE) } else { path.into() }
}

/// Reads a folder with a `grim.toml`, a TOML file, saved JSON, or a shader, which may be in a stated `dialect`.
pub fn read(
    path: &Path,
    media_folders: &[PathBuf],
    dialect: Option<&Dialect>,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Scene> {
    let main_file = main_file(path);
    if !sources.exists(&main_file) && path.is_dir() {
        let error = Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            format!("there is no {SCENE_FILE} in `{}`", path.display()),
        );
        diagnostics.push(
            error.note("name a folder that has one, a TOML file, a shader file, or a Shadertoy export"),
        );
        return None;
    }
    let file = open(&main_file, sources, diagnostics)?;
    if sources[file].text.starts_with(TAKE_SIGNATURE) {
        let error = Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            format!("`{}` is a take, not a scene", main_file.display()),
        );
        diagnostics.push(error.note("`grimoire render --take` draws it"));
        return None;
    }
    let folder = folder_of(&main_file).to_owned();
    match Format::of(&main_file) {
        Format::Toml => toml::read(file, 0..sources[file].text.len(), false, folder, sources, diagnostics),
        Format::Json if dialect::vertexshaderart::is_piece(&sources[file].text) => {
            dialect::vertexshaderart::read(file, folder, media_folders, sources, diagnostics)
        }
        Format::Json => {
            Some(dialect::shadertoy::read(file, folder, media_folders, sources, diagnostics)?.scene)
        }
        Format::Shader => shader_file::read(file, folder, dialect, sources, diagnostics),
    }
}

fn open(path: &Path, sources: &mut Sources, diagnostics: &mut Diagnostics) -> Option<FileId> {
    let failure = |cause| {
        Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            format!("cannot read `{}`: {cause}", path.display()),
        )
    };
    diagnostics.keep_error(sources.read(path).map_err(failure))
}
