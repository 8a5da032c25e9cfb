//! Turns a Shadertoy export into scene folders that can be edited.

use std::io::Write;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::Report;
use grimoire_media::decode::placeholder_bytes;
use grimoire_media::files::{create_folder, require_empty, write_whole};

use crate::Result;
use crate::scene::dialect::shadertoy::{self, Content};

/// Returns the scene folders that were written, and the warnings. If the export has several shaders, each gets a
/// subfolder.
pub fn import(export: &Path, folder: &Path, media_folders: &[PathBuf]) -> Result<(Vec<PathBuf>, Report)> {
    require_empty(folder)?;
    let mut report = Report::default();
    let Some(shaders) =
        shadertoy::read_all(export, media_folders, &mut report.sources, &mut report.diagnostics)
    else {
        return Err(report.into());
    };
    let mut made = Vec::new();
    for (shader, number) in shaders.iter().zip(1..) {
        let name = format!("{number}-{}", shader.short_name());
        let scene_folder =
            if shaders.len() == 1 { folder.to_owned() } else { folder.join(name.trim_end_matches('-')) };
        for (name, content) in shader.files(&report.sources) {
            let path = scene_folder.join(name);
            create_folder(path.parent().unwrap_or(&scene_folder))?;
            write_whole(&path, |file| match content {
                Content::Text(text) => file.write_all(text.as_bytes()),
                Content::Placeholder(placeholder) => file.write_all(&placeholder_bytes(placeholder)),
                Content::Copy(original) => std::io::copy(&mut std::fs::File::open(original)?, file).map(drop),
            })?;
        }
        made.push(scene_folder);
    }
    Ok((made, report))
}
