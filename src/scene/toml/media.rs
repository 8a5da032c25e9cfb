//! The tables of resources that play.

use std::ops::RangeInclusive;

use grimoire_media::colour::Colorspace;
use grimoire_media::decode::picture::Sequence;
use grimoire_media::decode::{Cut, History, Location, Media, MediaSource};

use super::Reader;
use super::resource::colorspace;
use super::value::{Entry, Table};

pub const HISTORIES: [(&str, History); 4] = [
    ("spectrum", History::Spectrum),
    ("decibels", History::Decibels),
    ("levels", History::Levels),
    ("touch", History::Touch),
];
pub const MAX_BANDS: u32 = 16_384;
pub const SPEEDS: RangeInclusive<f64> = 0.01..=100.0;
pub const VOLUMES: RangeInclusive<f64> = 0.0..=100.0;
pub const FILE_SECONDS: RangeInclusive<f64> = 0.0..=1e6;
const SHORTEST_CUT_SECONDS: f64 = 0.001;

impl Reader<'_> {
    pub(super) fn media(&self, kind: &str, main: Entry, table: &mut Table) -> Option<Media> {
        let mut flag = |key| table.take(key).and_then(Entry::boolean).unwrap_or(false);
        let is_sound = matches!(kind, "audio" | "microphone");
        let is_clip = matches!(kind, "video" | "audio");
        let flip_v = !is_sound && flag("flipv");
        let is_muted = is_clip && flag("mute");
        let is_optional = flag("optional");
        let colorspace = if is_sound { Colorspace::Auto } else { colorspace(table) };
        let bands = is_sound.then(|| table.take("bands")?.whole(1..=MAX_BANDS)).flatten();
        let history = is_sound.then(|| table.take("history")?.choice(&HISTORIES[..3])).flatten();
        let cut = if is_clip { cut(table) } else { Cut::WHOLE };
        let volume = is_clip.then(|| table.take("volume")?.within(VOLUMES)).flatten();
        let location = || match main.text()? {
            uri if uri.contains("://") => Some(Location::Uri(uri.into())),
            _ => self.asset(main).map(Location::File),
        };
        let usual = Media::new(match kind {
            "video" => video(location()?, table),
            "audio" => MediaSource::Audio(location()?),
            "webcam" => MediaSource::Webcam,
            "microphone" => MediaSource::Microphone,
            _ => MediaSource::Pipeline(main.text()?.into()),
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

fn cut(table: &mut Table) -> Cut {
    let start = table.take("start").and_then(|entry| entry.within(FILE_SECONDS)).unwrap_or(Cut::WHOLE.start);
    let end = table.take("end").and_then(|entry| {
        let end = entry.within(FILE_SECONDS)?;
        if end < start + SHORTEST_CUT_SECONDS {
            let error =
                entry.error(format!("`end` must be later than the start, which is at {start} seconds"));
            return entry.refuse(error.note("it is a time in the file, and not a length"));
        }
        Some(end)
    });
    Cut {
        start,
        end: end.unwrap_or(Cut::WHOLE.end),
        speed: table.take("speed").and_then(|entry| entry.within(SPEEDS)).unwrap_or(Cut::WHOLE.speed),
        loops: table.take("loop").and_then(Entry::boolean).unwrap_or(Cut::WHOLE.loops),
    }
}

fn video(location: Location, table: &mut Table) -> MediaSource {
    match location {
        Location::File(pattern) if Sequence::is_meant_by(&pattern.path) => {
            let rate = table.take("fps").and_then(|entry| {
                let rate = entry.as_number().filter(|rate| *rate > 0.0 && rate.is_finite());
                rate.or_else(|| entry.expected("a number above 0"))
            });
            MediaSource::Sequence(Sequence { pattern, rate, recorded_names: None })
        }
        other => MediaSource::Video(other),
    }
}
