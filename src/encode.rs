//! Frames to picture files.

use std::io::{BufWriter, Write};
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use crate::gpu::Picture;
use crate::source::{Diagnostic, Report, describe_io};

impl Picture {
    /// Writes a PNG file, which appears under its name only once it is whole.
    ///
    /// # Errors
    ///
    /// If the folder is missing or cannot be written to, or the disk is full.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<(), Box<Report>> {
        let [width, height] = self.size;
        Ok(write_whole(path.as_ref(), |file| {
            let encoder = PngEncoder::new_with_quality(file, CompressionType::Fast, FilterType::Paeth);
            encoder.write_image(&self.rgb, width, height, ExtendedColorType::Rgb8).map_err(
                |error| match error {
                    image::ImageError::IoError(error) => error,
                    other => std::io::Error::other(other),
                },
            )
        })?)
    }
}

pub fn unwritable(path: &Path, error: &std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {}", path.display(), describe_io(error)))
}

pub fn create_folder(path: &Path) -> Result<(), Diagnostic> {
    if path.is_file() {
        return Err(Diagnostic::error(format!(
            "cannot write into `{}`: it is a file, not a folder",
            path.display()
        )));
    }
    std::fs::create_dir_all(path).map_err(|error| unwritable(path, &error))
}

/// Writes beside `path` and then renames, so that no reader ever sees half a file.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<(), Diagnostic> {
    let attempt = || {
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut partial = tempfile::Builder::new()
            .prefix(".partial-")
            .make_in(folder, |path| std::fs::File::create_new(path))?;
        let mut writer = BufWriter::new(partial.as_file_mut());
        write(&mut writer)?;
        writer.flush()?;
        drop(writer);
        partial.persist(path).map_err(|failure| failure.error)?;
        Ok(())
    };
    attempt().map_err(|error| unwritable(path, &error))
}
