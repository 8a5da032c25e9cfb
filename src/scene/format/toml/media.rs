//! The tables of media resources: videos, sounds, cameras, microphones and GStreamer pipelines.

use std::ops::RangeInclusive;

use grimoire_media::colour::Colorspace;
use grimoire_media::decode::picture::Sequence;
use grimoire_media::decode::{Cut, History, Media, MediaLocation, MediaSource};

use super::resource::colorspace;
use crate::scene::code;

use super::SceneReader;
use super::keys::resource as key;
use super::value::{TomlEntry, TomlTable};
use crate::scene::MAX_BANDS;

pub const HISTORIES: [(&str, History); 4] = [
    ("spectrum", History::Spectrum),
    ("decibels", History::Decibels),
    ("levels", History::Levels),
    ("touch", History::Touch),
];
pub const SPEEDS: RangeInclusive<f64> = 0.01..=100.0;
pub const VOLUMES: RangeInclusive<f64> = 0.0..=100.0;
pub const FILE_SECONDS: RangeInclusive<f64> = 0.0..=1e6;
const SHORTEST_CUT_SECONDS: f64 = 0.001;

#[derive(Clone, Copy, PartialEq)]
pub enum MediaKind {
    Video,
    Audio,
    Webcam,
    Microphone,
    Pipeline,
}

impl SceneReader<'_> {
    /// `main` is the entry that states the kind.
    pub(super) fn media(&self, kind: MediaKind, main: TomlEntry, table: &mut TomlTable) -> Option<Media> {
        let mut flag = |key| table.take(key).and_then(TomlEntry::boolean).unwrap_or(false);
        let is_audio = matches!(kind, MediaKind::Audio | MediaKind::Microphone);
        let is_clip = matches!(kind, MediaKind::Video | MediaKind::Audio);
        let flip_v = !is_audio && flag(key::FLIP_V);
        let is_muted = is_clip && flag(key::MUTE);
        let is_optional = flag(key::OPTIONAL);
        let colorspace = if is_audio { Colorspace::Auto } else { colorspace(table) };
        let (mut bands, mut history) = (None, None);
        if is_audio {
            bands = table.take(key::BANDS).and_then(|entry| entry.whole(1..=MAX_BANDS));
            history = table.take(key::HISTORY).and_then(|entry| entry.choice(&HISTORIES[..3]));
        }
        let cut = if is_clip { cut(table) } else { Cut::WHOLE };
        let volume =
            if is_clip { table.take(key::VOLUME).and_then(|entry| entry.within(VOLUMES)) } else { None };
        let location = || match main.text()? {
            uri if uri.contains("://") => Some(MediaLocation::Uri(uri.into())),
            _ => self.asset(main).map(MediaLocation::File),
        };
        let usual = Media::new(match kind {
            MediaKind::Video => video(location()?, table),
            MediaKind::Audio => MediaSource::Audio(location()?),
            MediaKind::Webcam => MediaSource::Webcam,
            MediaKind::Microphone => MediaSource::Microphone,
            MediaKind::Pipeline => MediaSource::Pipeline(main.text()?.into()),
        });
        Some(Media {
            flip_v,
            colorspace,
            history,
            is_muted,
            is_optional,
            cut,
            bands: bands.unwrap_or(usual.bands),
            volume: volume.map_or(usual.volume, |volume| volume as f32),
            ..usual
        })
    }
}

fn cut(table: &mut TomlTable) -> Cut {
    let start =
        table.take(key::START).and_then(|entry| entry.within(FILE_SECONDS)).unwrap_or(Cut::WHOLE.start);
    let end = table.take(key::END).and_then(|entry| {
        let end = entry.within(FILE_SECONDS)?;
        if end < start + SHORTEST_CUT_SECONDS {
            let error = entry.error(
                code::INVALID_VALUE,
                format!("`end` must be later than the start, which is at {start} seconds"),
            );
            return entry.refuse(error.note("it is a time in the file, and not a length"));
        }
        Some(end)
    });
    Cut {
        start,
        end: end.unwrap_or(Cut::WHOLE.end),
        speed: table.take(key::SPEED).and_then(|entry| entry.within(SPEEDS)).unwrap_or(Cut::WHOLE.speed),
        loops: table.take(key::LOOP).and_then(TomlEntry::boolean).unwrap_or(Cut::WHOLE.loops),
    }
}

fn video(location: MediaLocation, table: &mut TomlTable) -> MediaSource {
    match location {
        MediaLocation::File(pattern) if Sequence::is_meant_by(&pattern.path) => {
            let rate = table.take(key::FPS).and_then(|entry| {
                let rate = entry.as_number().filter(|rate| *rate > 0.0 && rate.is_finite());
                rate.or_else(|| entry.expected("a number above 0"))
            });
            MediaSource::Sequence(Sequence { pattern, rate, recorded_names: None })
        }
        other => MediaSource::Video(other),
    }
}
