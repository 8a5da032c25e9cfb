//! Collects a page's media, and keeps the list of what was packed.
//!
//! No file goes into a page as it is. Most are decoded as for any render and then encoded again, and the rest give only their
//! coded pictures. Every browser so gets the same colours, and neither a file's metadata nor any part outside its cut is published.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use grimoire_diagnostics::code::LIMIT_EXCEEDED;
use grimoire_diagnostics::{Diagnostic, describe_io};
use grimoire_media::code::UNWRITABLE_FILE;
use grimoire_media::decode::{Cut, MediaSource};
use grimoire_media::encode::Compression;
use indicatif::DecimalBytes;
use serde_json::Value;

use super::blobs::Blobs;
use crate::app::export::{Job, Observer};
use crate::build::data::linked_files;
use crate::scene::{Resource, ResourceKind};

/// Browsers hold no longer text than this.
const MAX_PAGE_BYTES: usize = 500_000_000;
/// Media that take no more than the first of these when they are packed exactly always are, and those that take more than
/// the second are packed with loss.
const EXACT_BYTES: RangeInclusive<u64> = 100_000..=1_000_000;
/// Between those sizes, media are packed exactly unless that makes them this many times as large as their files.
const MAX_GROWTH: u64 = 4;
/// The longest clip or sound. A browser holds a sound's samples in memory.
pub const MAX_MINUTES: u32 = 20;

pub fn temporary_file_error(error: std::io::Error) -> Diagnostic {
    Diagnostic::error(UNWRITABLE_FILE, format!("cannot use a temporary file: {}", describe_io(&error)))
}

pub fn total_bytes(files: &[PathBuf]) -> u64 {
    files.iter().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum()
}

/// A line of the list of what a page holds.
pub struct PackedItem {
    pub what: String,
    pub bytes: usize,
}

pub struct Packer<'a> {
    pub blobs: Blobs,
    pub items: Vec<PackedItem>,
    pub warnings: Vec<Diagnostic>,
    /// Each sound that has been read, with its index in `sounds`. `None` for a clip that has no sound.
    pub known_sounds: Vec<(MediaSource, Cut, Option<usize>)>,
    pub sounds: Vec<Value>,
    pub quality: Option<u8>,
    pub compression: Compression,
    /// The scene's frames per second.
    pub rate: f64,
    pub observer: &'a Observer<'a>,
    /// How much of the blobs the items account for.
    listed_bytes: usize,
}

impl<'a> Packer<'a> {
    pub fn new(job: &Job, observer: &'a Observer<'a>) -> Self {
        Self {
            blobs: Blobs::default(),
            items: Vec::new(),
            warnings: Vec::new(),
            known_sounds: Vec::new(),
            sounds: Vec::new(),
            quality: job.quality,
            compression: job.compression,
            rate: job.clock.rate,
            observer,
            listed_bytes: 0,
        }
    }

    /// The most bytes that media may take if they are packed exactly. Without `files`, their size is not compared with any.
    pub fn room_for_exact(&self, files: &[PathBuf]) -> usize {
        let (least, most) = EXACT_BYTES.into_inner();
        let room = match self.quality {
            Some(100) => return usize::MAX,
            Some(_) => least,
            None if files.is_empty() => most,
            None => total_bytes(files).saturating_mul(MAX_GROWTH).clamp(least, most),
        };
        room as usize
    }

    /// Refuses a page that `further_bytes` of blobs would make too large.
    pub fn check_room(&self, further_bytes: usize) -> Result<(), Diagnostic> {
        self.observer.check()?;
        if self.blobs.elements.len() + further_bytes / 3 * 4 <= MAX_PAGE_BYTES {
            return Ok(());
        }
        let limit = DecimalBytes(MAX_PAGE_BYTES as u64);
        Err(Diagnostic::error(LIMIT_EXCEEDED, format!("the page would take more than the limit of {limit}")))
    }

    /// Leaves the blobs since the last item out of the list, since they are not media.
    pub fn skip_listing(&mut self) {
        self.listed_bytes = self.blobs.elements.len();
    }

    /// Lists the blobs since the last item as a resource. `form` says how they are packed, as in "as JPEG".
    pub fn list(&mut self, resource: &Resource, form: &str) -> Result<(), Diagnostic> {
        let bytes = self.blobs.elements.len() - self.listed_bytes;
        self.skip_listing();
        // The user has not named such a texture, and a tiny or a repeated one is of no interest.
        if resource.kind == ResourceKind::Embedded && bytes < 1000 {
            return Ok(());
        }
        let own = resource
            .kind
            .assets()
            .into_iter()
            .chain(resource.kind.sequence().map(|sequence| &sequence.pattern));
        let files = own.filter(|file| file.placeholder.is_none()).map(|file| file.path.clone());
        let files = files.chain(linked_files(&resource.kind));
        let names =
            Vec::from_iter(files.map(|file| file.strip_prefix(".").unwrap_or(&file).display().to_string()));
        let from = if names.is_empty() { String::new() } else { format!(" from {}", names.join(", ")) };
        self.items.push(PackedItem { what: format!("`{}`{from}, {form}", resource.name), bytes });
        self.check_room(0).map_err(|error| error.at(resource.span))
    }
}
