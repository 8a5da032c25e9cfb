//! Loads the saved Shadertoy shaders of a corpus.

use std::error::Error;
use std::path::{Path, PathBuf};

use serde_json::Value;

/// In the order of their names.
pub fn files_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        files.push(entry?.path());
    }
    files.sort();
    Ok(files)
}

/// Decoding or generating pictures is no part of compiling. Returns whether the file is a shader.
pub fn copy_without_media(original: &Path, copy: &Path) -> Result<bool, Box<dyn Error>> {
    let Some(document) = without_media(serde_json::from_slice(&std::fs::read(original)?)?) else {
        return Ok(false);
    };
    std::fs::write(copy, document.to_string())?;
    Ok(true)
}

fn without_media(mut document: Value) -> Option<Value> {
    for pass in document.pointer_mut("/Shader/renderpass")?.as_array_mut()? {
        for input in pass["inputs"].as_array_mut()? {
            (input["ctype"], input["src"]) = match input["ctype"].as_str()? {
                "cubemap" => ("cubemap".into(), "cubemap00.png".into()),
                "volume" => continue,
                _ => ("buffer".into(), "".into()),
            };
        }
    }
    Some(document)
}
