//! The texts that a scene is made of.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::{Code, FileId, RecordedFiles, Span, Stamp, code, describe_io};

const MAX_SOURCE_BYTES: u64 = 32 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{}", describe_io(.0))]
    Io(#[from] io::Error),
    #[error("it is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)]
    TooLarge,
    #[error("it is not text, or it is UTF-16 without a byte-order mark; save it as UTF-8")]
    NotText,
    #[error("it is not a file")]
    NotAFile,
    #[error("the take does not hold it")]
    NotRecorded,
    #[error("it lies outside the scene's folder, and the scene is untrusted")]
    Outside,
}

impl ReadError {
    /// The code of a diagnostic that has this error as its cause.
    pub fn code(&self) -> Code {
        match self {
            Self::Outside => code::UNTRUSTED,
            Self::TooLarge => code::LIMIT_EXCEEDED,
            Self::Io(_) | Self::NotText | Self::NotAFile | Self::NotRecorded => code::UNREADABLE_FILE,
        }
    }
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    pub path: Option<PathBuf>,
    pub text: Arc<str>,
    /// The program supplied this text, so a user cannot mend it.
    pub is_host: bool,
    line_starts: Arc<OnceLock<Vec<usize>>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Identity {
    RealPath(PathBuf),
    /// The number tells apart texts of one load that have the same name.
    Added(String, usize),
    Host(String),
}

/// A file keeps its id from one load to the next, so that what was compiled from it can be used again.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    ids: HashMap<Identity, FileId>,
    /// What the present load has read.
    fresh: HashSet<FileId>,
    added_by_name: HashMap<String, usize>,
    /// Every path that the present load has looked at, missing ones too, as it was just before.
    pub stamps: BTreeMap<PathBuf, Stamp>,
    tracked: Vec<PathBuf>,
    /// If it is set, nothing else is read than what lies below these real paths.
    pub allowed: Option<Vec<PathBuf>>,
    /// Texts that take the place of files, by their real paths.
    unsaved: HashMap<PathBuf, Arc<str>>,
    /// If it is set, it takes the place of the disk: no other file exists, and no text is read from anywhere else.
    pub recorded: Option<Arc<RecordedFiles>>,
    /// The results of [`Self::remember`] in the present load.
    remembered: BTreeMap<PathBuf, Arc<str>>,
}

/// With links followed. The file itself need not exist.
fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
        Ok(Path::new(".").join(folder).canonicalize()?.join(name))
    })
}

/// Turns the bytes of a text file into text: UTF-8, unless a byte-order mark says UTF-16. The mark is dropped, and invalid
/// bytes become U+FFFD. Every reader of a user's text file calls this function.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

fn read_text(path: &Path) -> Result<Arc<str>, ReadError> {
    let metadata = path.metadata()?;
    // Opening a named pipe would wait for ever.
    if !metadata.is_file() && !metadata.is_dir() {
        return Err(ReadError::NotAFile);
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_SOURCE_BYTES {
        return Err(ReadError::TooLarge);
    }
    let text = decode_text(&bytes);
    if text.bytes().take(2).any(|byte| byte == 0) {
        return Err(ReadError::NotText);
    }
    Ok(text.into())
}

impl Sources {
    /// From here on, the path has this text, whether or not there is such a file. Its folder must exist.
    pub fn lay_over(&mut self, path: &Path, text: &str) {
        if let Ok(real) = real_path(path) {
            self.unsaved.insert(real, decode_text(text.as_bytes()).into());
        }
    }

    /// Files are read anew from here on.
    pub fn begin_load(&mut self) {
        self.fresh.clear();
        self.added_by_name.clear();
        self.stamps.clear();
        self.remembered.clear();
        self.tracked.clear();
    }

    /// Notes that the load depends on a path.
    pub fn stamp(&mut self, path: &Path) -> Stamp {
        self.tracked.push(path.into());
        self.stamps.entry(path.into()).or_insert_with(|| Stamp::of(path)).clone()
    }

    /// A path that leads nowhere is judged by as much of it as exists, so that the answer tells nothing of the outside.
    pub fn allows(&self, path: &Path) -> bool {
        self.allowed.as_ref().is_none_or(|roots| {
            let real = Path::new(".").join(path).ancestors().find_map(|part| part.canonicalize().ok());
            real.is_some_and(|real| roots.iter().any(|root| real.starts_with(root)))
        })
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        match &self.recorded {
            Some(recorded) => Ok(recorded.real_path(path)),
            None => real_path(path),
        }
    }

    /// With links followed. The path may be shown, so it does not get the `\\?\` of Windows.
    pub fn real_folder(&self, folder: &Path) -> Option<PathBuf> {
        match &self.recorded {
            Some(recorded) => Some(recorded.real_path(folder)),
            None => dunce::canonicalize(Path::new(".").join(folder)).ok(),
        }
    }

    /// Whether there is such a file. The load then depends on the path, whatever the answer.
    pub fn exists(&mut self, path: &Path) -> bool {
        self.stamp(path);
        self.is_file(path)
    }

    /// The same, for a place that is not worth watching while it is empty.
    pub fn finds(&mut self, path: &Path) -> bool {
        self.is_file(path) && self.exists(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        let is_stored = self.recorded.as_ref().map_or_else(|| path.is_file(), |recorded| recorded.has(path));
        is_stored || self.unsaved_text(path).is_some()
    }

    fn unsaved_text(&self, path: &Path) -> Option<&Arc<str>> {
        if self.unsaved.is_empty() { None } else { self.unsaved.get(&real_path(path).ok()?) }
    }

    /// A text that `work_out` makes from the contents of a folder. A take holds it as it holds a file of that path.
    pub fn remember(&mut self, path: &Path, work_out: impl FnOnce() -> String) -> Arc<str> {
        let recorded =
            self.recorded.as_ref().and_then(|files| files.texts.get(&files.real_path(path)).cloned());
        let text = recorded.unwrap_or_else(|| work_out().into());
        self.remembered.insert(path.into(), text.clone());
        text
    }

    /// Also returns the paths that `work` looked at.
    pub fn track<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<PathBuf>) {
        self.tracked.clear();
        (work(self), std::mem::take(&mut self.tracked))
    }

    /// Reads a text file, once in a load however its path is spelt.
    pub fn read(&mut self, path: &Path) -> Result<FileId, ReadError> {
        self.stamp(path);
        if !self.allows(path) {
            return Err(ReadError::Outside);
        }
        let real = self.real_path(path)?;
        let identity = Identity::RealPath(real.clone());
        if let Some(&known) = self.ids.get(&identity).filter(|id| self.fresh.contains(id)) {
            return Ok(known);
        }
        let recorded = self.recorded.as_ref().and_then(|recorded| recorded.texts.get(&real));
        let text = match self.unsaved_text(path).or(recorded) {
            Some(text) if text.len() as u64 > MAX_SOURCE_BYTES => return Err(ReadError::TooLarge),
            Some(text) => text.clone(),
            None if self.recorded.is_some() => return Err(ReadError::NotRecorded),
            None => read_text(path)?,
        };
        let shown: PathBuf = path.strip_prefix(".").unwrap_or(path).components().collect();
        Ok(self.store(identity, shown.display().to_string(), Some(path.into()), &text))
    }

    /// Adds a user's text that has no file of its own.
    pub fn add(&mut self, name: String, text: &str) -> FileId {
        let count = *self.added_by_name.entry(name.clone()).and_modify(|count| *count += 1).or_default();
        self.store(Identity::Added(name.clone(), count), name, None, text)
    }

    /// Adds text that the program supplies. Within a load, a name always stands for the same text.
    pub fn add_host(&mut self, name: &str, text: &str) -> FileId {
        self.store(Identity::Host(name.into()), format!("<{name}>"), None, text)
    }

    fn store(&mut self, identity: Identity, name: String, path: Option<PathBuf>, text: &str) -> FileId {
        let is_host = matches!(identity, Identity::Host(_));
        let id = *self.ids.entry(identity).or_insert(FileId(self.files.len() as u32));
        if self.fresh.insert(id) {
            let text = &*without_lone_returns(text);
            let known = self.files.get(id.0 as usize).map(|file| &file.text).filter(|old| ***old == *text);
            let file = SourceFile {
                name,
                path,
                text: known.cloned().unwrap_or_else(|| text.into()),
                is_host,
                line_starts: Arc::default(),
            };
            match self.files.get_mut(id.0 as usize) {
                Some(place) => *place = file,
                None => self.files.push(file),
            }
        }
        id
    }

    /// The files that the present load has read, each with its text.
    pub fn texts(&self) -> impl Iterator<Item = (&Path, &Arc<str>)> {
        let files = self.fresh.iter().filter_map(|&id| Some((self[id].path.as_deref()?, &self[id].text)));
        files.chain(self.remembered.iter().map(|(path, text)| (path.as_path(), text)))
    }

    /// The texts of the present load that are not the program's own, in the order in which they were first read.
    pub fn users_files(&self) -> Vec<FileId> {
        let mut files: Vec<_> = self.fresh.iter().copied().filter(|&id| !self[id].is_host).collect();
        files.sort();
        files
    }

    /// `None` unless the present load has read that file, by whatever path.
    pub fn id_of(&self, path: &Path) -> Option<FileId> {
        let id = self.ids.get(&Identity::RealPath(self.real_path(path).ok()?))?;
        self.fresh.get(id).copied()
    }

    /// A line's text without the space around it. Lines count from 1, and one past the end is empty.
    pub fn line_span(&self, file: FileId, line: usize) -> Span {
        let text = &self[file].text;
        let start = self[file].line_starts().get(line - 1).copied().unwrap_or(text.len());
        let whole = text[start..].lines().next().unwrap_or_default();
        let first = start + whole.len() - whole.trim_start().len();
        Span::new(file, first..first + whole.trim().len())
    }

    pub fn snippet(&self, span: Span) -> &str {
        &self[span.file].text[span.bytes()]
    }

    /// The line that a span starts on, from 1.
    pub fn line(&self, span: Span) -> usize {
        self[span.file].line_starts().partition_point(|&start| start <= span.start as usize)
    }

    /// The line and the column of a byte, each from 1. Columns count characters.
    pub fn position(&self, file: FileId, byte: usize) -> [usize; 2] {
        let line = self.line(Span::new(file, byte..byte));
        [line, 1 + self[file].text[self[file].line_starts()[line - 1]..byte].chars().count()]
    }
}

/// GLSL ends a line at a carriage return too. As a line feed, it does so for every reader, and no byte moves.
fn without_lone_returns(text: &str) -> Cow<'_, str> {
    if !text.contains('\r') {
        return text.into();
    }
    text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n").into()
}

impl SourceFile {
    pub fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| codespan_reporting::files::line_starts(&self.text).collect())
    }
}

impl std::ops::Index<FileId> for Sources {
    type Output = SourceFile;

    fn index(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }
}
