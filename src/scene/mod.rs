//! One checked model of a scene, and a reader for each kind of file that holds one.

mod pass;
mod resource;
mod shader_file;
pub mod shadertoy;
mod toml;

use std::path::{Path, PathBuf};

pub use pass::*;
pub use resource::*;

use crate::source::{Diagnostic, Diagnostics, FileId, Sources};

pub const SCENE_FILE: &str = "grim.toml";
const MAX_PASSES: usize = 4096;

/// A reader goes on after a fault, so that one run reports them all. Such a scene is never drawn.
#[derive(Default)]
pub struct Scene {
    pub folder: PathBuf,
    pub resources: Vec<Resource>,
    pub passes: Vec<Pass>,
}

/// Reads a folder with a `grim.toml`, a TOML file, a Shadertoy export, or a shader.
pub fn read(
    path: &Path,
    media_folders: &[PathBuf],
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Scene> {
    let in_folder = path.join(SCENE_FILE);
    if path.is_dir() && !in_folder.exists() {
        let error = Diagnostic::error(format!("there is no {SCENE_FILE} in `{}`", path.display()));
        diagnostics.push(
            error.note("name a folder that has one, a TOML file, a shader file, or a Shadertoy export"),
        );
        return None;
    }
    let path = if path.is_dir() { &in_folder } else { path };
    let file = open(path, sources, diagnostics)?;
    let folder = folder_of(path);
    let has_extension =
        |wanted| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    if has_extension("toml") {
        toml::read(file, 0..sources[file].text.len(), false, folder, sources, diagnostics)
    } else if has_extension("json") {
        Some(shadertoy::read(file, folder, media_folders, sources, diagnostics)?.scene)
    } else {
        shader_file::read(file, folder, sources, diagnostics)
    }
}

fn folder_of(path: &Path) -> PathBuf {
    path.parent().map(Path::to_owned).unwrap_or_default()
}

fn open(path: &Path, sources: &mut Sources, diagnostics: &mut Diagnostics) -> Option<FileId> {
    let failure = |cause| Diagnostic::error(format!("cannot read `{}`: {cause}", path.display()));
    sources.read(path).map_err(|cause| diagnostics.push(failure(cause))).ok()
}
