//! Packs sounds: as 16-bit samples if they are short, and otherwise as MP3.

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::audio::Stereo;
use grimoire_media::decode::stream::{WholeSound, whole_sound};
use grimoire_media::decode::{Cut, Media};
use grimoire_media::encode::mp3;
use serde_json::json;

use super::blobs::Blob;
use super::packer::{MAX_MINUTES, Packer};
use crate::render::unplayable;
use crate::scene::Resource;

/// An MP3 starts with a click, which comes this many samples before the sound. Decoders delay both by a few thousand at most.
const MARKER_SAMPLES: usize = 8192;
const CLICK_START: usize = 1024;
const CLICK: [f32; 5] = [0.1, 0.5, 0.9, 0.5, 0.1];

fn as_integers(samples: &[Stereo]) -> Blob {
    let bytes =
        samples.as_flattened().iter().flat_map(|level| ((level * 32_768.0).round() as i16).to_le_bytes());
    Blob::of_signal(&Vec::from_iter(bytes), 4)
}

fn as_mp3(samples: &[Stereo], quality: Option<u8>) -> grimoire_media::Result<Blob> {
    let kilobits = match quality.unwrap_or(75) {
        ..25 => 64,
        25..50 => 96,
        50..70 => 128,
        70..90 => 192,
        90.. => 320,
    };
    let mut marked = vec![[0.0; 2]; CLICK_START + CLICK.len() / 2 + MARKER_SAMPLES];
    marked[CLICK_START..][..CLICK.len()].copy_from_slice(&CLICK.map(|level| [level; 2]));
    marked.extend(samples);
    // Without this silence, the decoder's delay would cut off the end.
    marked.resize(marked.len() + MARKER_SAMPLES, [0.0; 2]);
    mp3(&marked, kilobits).map(Blob::stored)
}

impl Packer<'_> {
    /// The index of a resource's sound among the piece's sounds. `None` if the resource has no sound.
    pub fn sound(&mut self, resource: &Resource, media: &Media) -> Result<Option<usize>, Diagnostic> {
        if let Some((.., index)) =
            self.known_sounds.iter().find(|known| (&known.0, known.1) == (&media.source, media.cut))
        {
            return Ok(*index);
        }
        let index = match whole_sound(media, MAX_MINUTES) {
            Ok(Some(sound)) => Some(self.add_sound(resource, media.cut, sound)?),
            Ok(None) => None,
            Err(cause) => {
                self.do_without(resource, media, &cause)?;
                None
            }
        };
        self.known_sounds.push((media.source.clone(), media.cut, index));
        Ok(index)
    }

    /// Fails, unless the scene says that it can do without the resource.
    pub fn do_without(
        &mut self,
        resource: &Resource,
        media: &Media,
        cause: &grimoire_media::Error,
    ) -> Result<(), Diagnostic> {
        let error = cause.to_diagnostic(&format!("cannot pack `{}`: ", resource.name)).at(resource.span);
        if !media.is_optional {
            return Err(error);
        }
        self.warnings.push(error.into_warning().note("a placeholder takes its place"));
        Ok(())
    }

    fn add_sound(&mut self, resource: &Resource, cut: Cut, sound: WholeSound) -> Result<usize, Diagnostic> {
        let WholeSound { samples, file_seconds } = sound;
        let exact = as_integers(&samples);
        let (blob, marker, form) = if exact.bytes.len() <= self.room_for_exact(&[]) {
            (exact, None, "as 16-bit sound")
        } else {
            let blob = as_mp3(&samples, self.quality).map_err(|cause| unplayable(resource, &cause))?;
            (blob, Some(MARKER_SAMPLES), "as MP3")
        };
        let cut = Cut { end: cut.end.min(file_seconds.unwrap_or(f64::INFINITY)), ..cut };
        self.sounds.push(
            json!({ "blob": self.blobs.add(&blob), "length": samples.len(), "marker": marker, "cut": cut }),
        );
        self.list(resource, form)?;
        Ok(self.sounds.len() - 1)
    }
}
