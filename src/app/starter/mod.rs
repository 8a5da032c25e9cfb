//! The scene that `grimoire new` writes.

use std::io::Write;
use std::path::Path;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::files::{create_folder, require_empty, write_whole};

use crate::scene::SCENE_FILE;

const FILES: [(&str, &str); 3] = [
    (SCENE_FILE, include_str!("grim.toml")),
    ("trails.frag", include_str!("trails.frag")),
    ("image.frag", include_str!("image.frag")),
];

pub fn create(folder: &Path) -> Result<(), Diagnostic> {
    require_empty(folder)?;
    create_folder(folder)?;
    FILES
        .iter()
        .try_for_each(|(name, text)| write_whole(&folder.join(name), |file| file.write_all(text.as_bytes())))
}
