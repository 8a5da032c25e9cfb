//! A file that a scene names, and reading its bytes.

use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, Span, similar_file};

use crate::{Error, code};

pub type LoadResult<T> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Debug)]
pub struct Asset {
    pub path: PathBuf,
    pub span: Option<Span>,
    /// The generated content to use instead of the file, which is missing.
    pub placeholder: Option<Placeholder>,
}

/// Ignores the span, so that an edit which only moves a path within the scene file does not change the asset.
impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path && self.placeholder == other.placeholder
    }
}

/// A kind of generated texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placeholder {
    Picture,
    GreyNoise {
        side: u32,
    },
    ColourNoise {
        side: u32,
    },
    Dither,
    /// A single transparent texel.
    Nothing,
    Clouds,
    Checkers,
    /// A test card. Cards with different numbers are easy to tell apart.
    Card {
        number: u8,
    },
    Sky {
        face: u8,
    },
    Silence,
    /// A terminal with some text.
    Terminal,
    GreyVolume,
    ColourVolume,
}

pub(super) fn unreadable(asset: &Asset, error: impl Into<Error>) -> Box<Diagnostic> {
    let shown = asset.path.strip_prefix(".").unwrap_or(Path::new(&asset.path)).display();
    let diagnostic = error.into().to_diagnostic(&format!("cannot read `{shown}`: "));
    Box::new(diagnostic.at(asset.span).hint(similar_file(&asset.path)))
}

/// Reads a file of at most `max_bytes`, and refuses devices and pipes. The error does not name the file.
pub(super) fn read_plain_file(path: &Path, max_bytes: u64) -> crate::Result<Vec<u8>> {
    let metadata = path.metadata().map_err(Error::unreadable)?;
    if !metadata.is_file() {
        return Err(Error::new(code::UNREADABLE_FILE, "it is not a file"));
    }
    if metadata.len() > max_bytes {
        let cause = format!("it is larger than the limit of {} MiB", max_bytes >> 20);
        return Err(Error::new(code::LIMIT_EXCEEDED, cause));
    }
    std::fs::read(path).map_err(Error::unreadable)
}

/// The length of an asset's file. Devices and pipes are refused, since reading them might never end.
pub(super) fn file_length(asset: &Asset) -> LoadResult<u64> {
    let metadata = asset.path.metadata().map_err(|error| unreadable(asset, Error::unreadable(error)))?;
    if metadata.is_file() {
        Ok(metadata.len())
    } else {
        Err(unreadable(asset, Error::new(code::UNREADABLE_FILE, "it is not a file")))
    }
}

pub(super) fn read(asset: &Asset) -> LoadResult<Vec<u8>> {
    const MAX_BYTES: u64 = 4 << 30;
    if file_length(asset)? > MAX_BYTES {
        return Err(unreadable(
            asset,
            Error::new(
                code::LIMIT_EXCEEDED,
                format!("it is larger than the limit of {} GiB", MAX_BYTES >> 30),
            ),
        ));
    }
    std::fs::read(&asset.path).map_err(|error| unreadable(asset, Error::unreadable(error)))
}
