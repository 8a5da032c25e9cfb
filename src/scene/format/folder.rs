//! Folders of scenes, which a window plays as a set and a contact sheet shows.

use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::extension_of;

use super::{Format, SCENE_FILE};

const SHADER_EXTENSIONS: [&str; 4] = ["frag", "fs", "glsl", "isf"];

/// Whether a path is a folder that is not itself a scene.
pub fn is_folder_of_scenes(path: &Path) -> bool {
    path.is_dir() && !path.join(SCENE_FILE).exists()
}

fn is_scene(entry: &DirEntry) -> bool {
    let path = entry.path();
    if entry.file_name().as_encoded_bytes().starts_with(b".") {
        return false;
    }
    // The entry knows its own type, which saves a call to the system for each plain file.
    if !entry.file_type().is_ok_and(|kind| kind.is_file()) && !path.is_file() {
        return path.join(SCENE_FILE).is_file();
    }
    match Format::of(&path) {
        Format::Shader => SHADER_EXTENSIONS.contains(&extension_of(&path).as_str()),
        Format::Toml => !path.ends_with("glslint.toml"),
        Format::Json | Format::Model | Format::Lut => true,
    }
}

/// The files and folders directly in `folder` that are named as scenes are, in the order of their names.
pub fn list_scenes(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut scenes: Vec<_> =
        folder.read_dir()?.flatten().filter(is_scene).map(|entry| entry.path()).collect();
    scenes.sort();
    Ok(scenes)
}

/// The shader among a folder's scenes, if there is just one and no TOML file. The folder is then that shader's own.
pub fn only_shader(scenes: &[PathBuf]) -> Option<&PathBuf> {
    let mut shaders = scenes.iter().filter(|path| SHADER_EXTENSIONS.contains(&extension_of(path).as_str()));
    let first = shaders.next()?;
    (shaders.next().is_none() && scenes.iter().all(|path| Format::of(path) != Format::Toml)).then_some(first)
}
