//! Drives the renderer offscreen, and writes its frames to files.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::encode::create_folder;
use crate::gpu::Renderer;
use crate::input::Clock;
use crate::source::{Diagnostic, Report};

const DEFAULT_SECONDS: f64 = 5.0;
/// A name with one of these is surely meant as a file, and must not silently become a folder.
const OTHER_FORMATS: [&str; 13] =
    ["jpg", "jpeg", "gif", "bmp", "tif", "tiff", "webp", "exr", "mp4", "webm", "mov", "mkv", "wav"];

pub enum Destination {
    /// Gets every frame, named by its number.
    Folder(PathBuf),
    /// Gets the last frame.
    Picture(PathBuf),
}

impl Destination {
    pub fn new(path: &Path) -> Result<Self, Diagnostic> {
        let names_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let extension =
            path.extension().filter(|_| !names_folder).unwrap_or_default().to_string_lossy().to_lowercase();
        if OTHER_FORMATS.contains(&extension.as_str()) {
            return Err(Diagnostic::error(format!("cannot write `.{extension}` files"))
                .note("`--out` takes a `.png` file, or a folder for a sequence"));
        }
        Ok(if extension == "png" { Self::Picture(path.into()) } else { Self::Folder(path.into()) })
    }

    pub fn default_frames(&self, clock: &Clock) -> Range<u64> {
        match self {
            Self::Picture(_) => 0..1,
            Self::Folder(_) => 0..((DEFAULT_SECONDS * clock.rate).round() as u64).max(1),
        }
    }
}

/// Frames before the range are drawn too, since feedback depends on them. `progress` hears of each frame.
pub fn export(
    renderer: &mut Renderer,
    clock: &Clock,
    frames: Range<u64>,
    destination: &Destination,
    mut progress: impl FnMut(),
) -> Result<(), Box<Report>> {
    create_folder(match destination {
        Destination::Folder(folder) => folder,
        Destination::Picture(file) => file.parent().unwrap_or(Path::new("")),
    })?;
    for number in 0..frames.end {
        renderer.draw(&clock.frame(number))?;
        match destination {
            Destination::Folder(folder) if number >= frames.start => {
                renderer.picture()?.save_png(folder.join(format!("{number:05}.png")))?
            }
            Destination::Picture(file) if number + 1 == frames.end => renderer.picture()?.save_png(file)?,
            _ => {}
        }
        progress();
    }
    Ok(())
}
