//! Reads a take's records one by one. The file may come from a stranger, and may be cut off or damaged anywhere.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use flate2::bufread::GzDecoder;
use grimoire_diagnostics::code::UNREADABLE_FILE;
use grimoire_diagnostics::{Code, Diagnostic, describe_io, file_starts_with, similar_file};
use grimoire_media::decode::audio::PcmSample;

use super::format::{self, MAX_SCENES, TakeEvent, TakeHeader};
use super::schedule::FrameGrid;
use crate::app::code;
use crate::scene::TAKE_SIGNATURE;

const MAX_HEADER_BYTES: u64 = 1 << 20;
/// Large enough for the largest source text, even with some of it escaped.
const MAX_RECORD_BYTES: u32 = 64 << 20;
const MAX_HOURS: f64 = 100.0;
/// The gzip decoder discards its output for the whole piece in which it meets damage, so it is fed small pieces.
const PIECE_BYTES: usize = 128;
/// An intact gzip stream ends with its length in four bytes, which may be zeros.
const MAX_OWN_ZEROS: u64 = 4;

type Compressed = BufReader<io::Take<BufReader<File>>>;

pub enum Record {
    Event(TakeEvent),
    /// Microphone samples, with the clock at their end.
    Sound(f64, Vec<PcmSample>),
}

pub struct TakeReader {
    path: PathBuf,
    stream: BufReader<GzDecoder<Compressed>>,
    scene_count: usize,
    /// The clock of the last record, as it is stored.
    clock: f64,
    schedule: FrameGrid,
    pub last_record_bytes: usize,
    /// Why the records ended early, if they did.
    pub damage: Option<String>,
}

fn unreadable(code: Code, path: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error(code, format!("cannot read the take `{}`: {cause}", path.display()))
}

fn header_of(line: &[u8]) -> Result<TakeHeader, String> {
    if !line.starts_with(TAKE_SIGNATURE.as_bytes()) {
        return Err("it is not one that `grimoire --take` wrote".into());
    }
    let damaged = |error| format!("its first line is damaged: {error}");
    let json: serde_json::Value = serde_json::from_slice(line).map_err(damaged)?;
    let version = &json["format_version"];
    if !(format::FIRST_VERSION..=format::VERSION).any(|known| *version == known) {
        return Err(format!(
            "it has the format_version {version}, and this program reads up to {}",
            format::VERSION
        ));
    }
    let header: TakeHeader = serde_json::from_value(json).map_err(damaged)?;
    let is_valid = (1..=MAX_SCENES).contains(&header.scenes.len())
        && (1e-3..=1e6).contains(&header.rate)
        && [1, 4].contains(&header.multisamples);
    if is_valid { Ok(header) } else { Err("its first line has numbers that no window has".into()) }
}

/// The length of a file without the trailing zeros that a power cut leaves, which would decode as nonsense.
fn length_before_zeros(file: &mut File) -> io::Result<u64> {
    const BLOCK_BYTES: u64 = 64 << 10;
    let length = file.metadata()?.len();
    let mut end = length;
    while end > 0 {
        let start = end.saturating_sub(BLOCK_BYTES);
        let mut block = vec![0; (end - start) as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut block)?;
        end = start;
        if let Some(last) = block.iter().rposition(|byte| *byte != 0) {
            end += last as u64 + 1;
            break;
        }
    }
    file.rewind()?;
    Ok(if length - end > MAX_OWN_ZEROS { end } else { length })
}

/// Whether a file starts as a take does.
pub fn is_take(path: &Path) -> bool {
    file_starts_with(path, TAKE_SIGNATURE)
}

impl TakeReader {
    pub fn open(path: &Path) -> Result<(Self, TakeHeader), Diagnostic> {
        let mut line = Vec::new();
        let mut start = || {
            if !path.metadata()?.is_file() {
                return Err(io::Error::other("it is not a file"));
            }
            let mut file = File::open(path)?;
            let length = length_before_zeros(&mut file)?;
            let mut file = BufReader::with_capacity(PIECE_BYTES, BufReader::new(file).take(length));
            file.by_ref().take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)?;
            Ok(file)
        };
        let file = start().map_err(|error| {
            unreadable(UNREADABLE_FILE, path, &describe_io(&error)).hint(similar_file(path))
        })?;
        let header = header_of(&line).map_err(|cause| unreadable(code::BAD_TAKE, path, &cause))?;
        let stream = BufReader::new(GzDecoder::new(file));
        Ok((
            Self {
                path: path.into(),
                stream,
                scene_count: header.scenes.len(),
                clock: 0.0,
                schedule: FrameGrid::new(header.rate),
                last_record_bytes: 0,
                damage: None,
            },
            header,
        ))
    }

    pub fn refuse(&self, cause: &str) -> Diagnostic {
        unreadable(code::BAD_TAKE, &self.path, &format!("after {:.2} seconds, {cause}", self.clock))
    }

    /// `None` at the end of the take, or where its damage starts.
    pub fn next(&mut self) -> Option<Record> {
        if self.damage.is_some() {
            return None;
        }
        self.next_record().unwrap_or_else(|cause| {
            self.damage = Some(cause);
            None
        })
    }

    fn next_record(&mut self) -> Result<Option<Record>, String> {
        let read = self.next_bytes().map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => "it ends there, as after a crash or a power cut".into(),
            _ => format!("it is damaged: {}", describe_io(&error)),
        })?;
        let Some((kind, bytes)) = read else { return Ok(None) };
        self.last_record_bytes = bytes.len();
        let mut record = match (kind, bytes.split_first_chunk()) {
            (format::SOUND, Some((clock, levels))) => {
                let pair = |&[a, b, c, d]: &[u8; 4]| [[a, b], [c, d]].map(i16::from_le_bytes);
                Record::Sound(f64::from_le_bytes(*clock), levels.as_chunks().0.iter().map(pair).collect())
            }
            (format::EVENT, _) => Record::Event(
                serde_json::from_slice(&bytes).map_err(|error| format!("it is damaged: {error}"))?,
            ),
            _ => return Err("it is damaged".into()),
        };
        self.check(&record)?;
        if let Record::Event(TakeEvent::Frame(frame)) = &mut record {
            frame.clock = self.schedule.clock_of(frame);
        }
        Ok(Some(record))
    }

    fn next_bytes(&mut self) -> io::Result<Option<(u8, Vec<u8>)>> {
        if self.stream.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let mut head = [0; 5];
        self.stream.read_exact(&mut head)?;
        let [kind, length @ ..] = head;
        let length = u32::from_le_bytes(length);
        if length > MAX_RECORD_BYTES {
            return Ok(Some((0, Vec::new())));
        }
        let mut bytes = vec![0; length as usize];
        self.stream.read_exact(&mut bytes)?;
        Ok(Some((kind, bytes)))
    }

    fn check(&mut self, record: &Record) -> Result<(), String> {
        let (clock, scenes) = match record {
            Record::Sound(clock, _) => (*clock, Vec::new()),
            Record::Event(TakeEvent::Text { scene, .. } | TakeEvent::Open { scene, .. }) => {
                (self.clock, vec![*scene])
            }
            Record::Event(TakeEvent::Load(load)) => (self.clock, vec![load.scene]),
            Record::Event(TakeEvent::Frame(frame)) if frame.size.contains(&0) => {
                return Err("a frame has no size".into());
            }
            Record::Event(TakeEvent::Frame(frame)) => {
                let drawn = frame.drawings.iter().map(|drawing| drawing.scene);
                (frame.clock, drawn.chain(frame.mixed.into_iter().flatten()).chain([frame.shown]).collect())
            }
        };
        if scenes.iter().any(|&scene| scene > self.scene_count) {
            return Err("it names a scene that it does not have".into());
        }
        if !(self.clock..=MAX_HOURS * 3600.0).contains(&clock) {
            return Err(format!("its clock runs backwards, or past the limit of {MAX_HOURS} hours"));
        }
        self.clock = clock;
        Ok(())
    }
}
