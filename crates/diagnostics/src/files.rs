//! The source texts of a scene: reads them, gives each an id, and records which paths a load depends on.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::{Code, FileId, RecordedFiles, Span, Stamp, code, describe_io};

const MAX_SOURCE_BYTES: u64 = 32 << 20;

/// Why a source file could not be read. Displays as a cause that can follow "cannot read `FILE`: ".
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The operating system refused.
    #[error("{}", describe_io(.0))]
    Io(#[from] io::Error),
    /// The file is past the size limit for source texts.
    #[error("it is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)]
    TooLarge,
    /// The file starts with a null byte, so it is binary or UTF-16 without a byte-order mark.
    #[error("it is not text, or it is UTF-16 without a byte-order mark; save it as UTF-8")]
    NotText,
    /// The path names a device, a pipe or a socket.
    #[error("it is not a file")]
    NotAFile,
    /// The scene is loaded from [`RecordedFiles`], which lack this file.
    #[error("the take does not hold it")]
    NotRecorded,
    /// The path lies outside [`Sources::allowed`].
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

/// A source text, with its name and origin.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The name that diagnostics show.
    pub name: String,
    /// The path that the text was read from. `None` for a text that has no file of its own.
    pub path: Option<PathBuf>,
    /// The text, with no byte-order mark and no lone carriage returns.
    pub text: Arc<str>,
    /// Whether the program supplied the text, so that a user cannot edit it.
    pub is_host: bool,
    line_starts: Arc<OnceLock<Vec<usize>>>,
}

/// What makes a text the same file from one load to the next.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum FileKey {
    RealPath(PathBuf),
    /// The number tells apart texts of one load that have the same name.
    Added(String, usize),
    Host(String),
}

/// All source texts, indexed by [`FileId`].
///
/// A load is one reading of a scene, from [`Self::begin_load`] on. A file keeps its id from one load to the next, so
/// that code compiled from the file can be reused.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    ids: HashMap<FileKey, FileId>,
    /// The files that the current load has read.
    fresh: HashSet<FileId>,
    added_by_name: HashMap<String, usize>,
    /// Every path that the current load has looked at, missing ones too, each stamped just before the first look.
    pub stamps: BTreeMap<PathBuf, Stamp>,
    tracked: Vec<PathBuf>,
    /// If set, only files below these canonical paths may be read.
    pub allowed: Option<Vec<PathBuf>>,
    /// An editor's unsaved texts, which override the files at these canonical paths.
    unsaved: HashMap<PathBuf, Arc<str>>,
    /// If set, these files replace the disk: no other file exists, and no text is read from anywhere else.
    pub recorded: Option<Arc<RecordedFiles>>,
    /// The results of [`Self::remember`] in the current load.
    remembered: BTreeMap<PathBuf, Arc<str>>,
}

/// Canonicalises a path. The file need not exist, but its folder must.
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
    /// Overrides the file at `path` with `text` from now on. The file need not exist, but its folder must.
    pub fn lay_over(&mut self, path: &Path, text: &str) {
        if let Ok(real) = real_path(path) {
            self.unsaved.insert(real, decode_text(text.as_bytes()).into());
        }
    }

    /// Starts a new load, in which every file is read again.
    pub fn begin_load(&mut self) {
        self.fresh.clear();
        self.added_by_name.clear();
        self.stamps.clear();
        self.remembered.clear();
        self.tracked.clear();
    }

    /// Records that the load depends on `path`, and returns the path's stamp.
    pub fn stamp(&mut self, path: &Path) -> Stamp {
        self.tracked.push(path.into());
        self.stamps.entry(path.into()).or_insert_with(|| Stamp::of(path)).clone()
    }

    /// Whether `path` lies within [`Self::allowed`].
    ///
    /// A missing path is judged by its longest existing ancestor, so that the answer does not reveal which files exist
    /// outside.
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

    /// Canonicalises a folder. The result may be shown to the user, so it has no Windows `\\?\` prefix.
    pub fn real_folder(&self, folder: &Path) -> Option<PathBuf> {
        match &self.recorded {
            Some(recorded) => Some(recorded.real_path(folder)),
            None => dunce::canonicalize(Path::new(".").join(folder)).ok(),
        }
    }

    /// Whether a file exists at `path`. The load then depends on the path, whatever the answer.
    pub fn exists(&mut self, path: &Path) -> bool {
        self.stamp(path);
        self.is_file(path)
    }

    /// Like [`Self::exists`], but the load depends on `path` only if the file exists.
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

    /// Returns a text that `compute` derives from the contents of a folder.
    ///
    /// A take records the text as if it were a file at `path`, and a replay uses the recorded text instead of
    /// `compute`.
    pub fn remember(&mut self, path: &Path, compute: impl FnOnce() -> String) -> Arc<str> {
        let recorded =
            self.recorded.as_ref().and_then(|files| files.texts.get(&files.real_path(path)).cloned());
        let text = recorded.unwrap_or_else(|| compute().into());
        self.remembered.insert(path.into(), text.clone());
        text
    }

    /// Like [`Self::remember`], for a search that usually finds nothing. A take records only what was found.
    pub fn remember_if_found(
        &mut self,
        path: &Path,
        search: impl FnOnce() -> Option<String>,
    ) -> Option<Arc<str>> {
        let text = match &self.recorded {
            Some(files) => files.texts.get(&files.real_path(path))?.clone(),
            None => search()?.into(),
        };
        self.remembered.insert(path.into(), text.clone());
        Some(text)
    }

    /// Runs `work`, and returns its result with the paths that it looked at.
    pub fn track<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<PathBuf>) {
        self.tracked.clear();
        (work(self), std::mem::take(&mut self.tracked))
    }

    /// Reads a text file. A file is read only once in a load, however its path is spelt.
    pub fn read(&mut self, path: &Path) -> Result<FileId, ReadError> {
        self.stamp(path);
        if !self.allows(path) {
            return Err(ReadError::Outside);
        }
        let real = self.real_path(path)?;
        let key = FileKey::RealPath(real.clone());
        if let Some(&known) = self.ids.get(&key).filter(|id| self.fresh.contains(id)) {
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
        Ok(self.store(key, shown.display().to_string(), Some(path.into()), &text))
    }

    /// Adds a user's text that has no file of its own.
    pub fn add(&mut self, name: String, text: &str) -> FileId {
        let count = *self.added_by_name.entry(name.clone()).and_modify(|count| *count += 1).or_default();
        self.store(FileKey::Added(name.clone(), count), name, None, text)
    }

    /// Adds text that the program supplies. Within a load, a name always stands for the same text.
    pub fn add_host(&mut self, name: &str, text: &str) -> FileId {
        self.store(FileKey::Host(name.into()), format!("<{name}>"), None, text)
    }

    fn store(&mut self, key: FileKey, name: String, path: Option<PathBuf>, text: &str) -> FileId {
        let is_host = matches!(key, FileKey::Host(_));
        let id = *self.ids.entry(key).or_insert(FileId(self.files.len() as u32));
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

    /// The path and text of each file that the current load has read or remembered.
    pub fn texts(&self) -> impl Iterator<Item = (&Path, &Arc<str>)> {
        let files = self.fresh.iter().filter_map(|&id| Some((self[id].path.as_deref()?, &self[id].text)));
        files.chain(self.remembered.iter().map(|(path, text)| (path.as_path(), text)))
    }

    /// The current load's files, except for host texts, in the order in which they were first read.
    pub fn users_files(&self) -> Vec<FileId> {
        let mut files: Vec<_> = self.fresh.iter().copied().filter(|&id| !self[id].is_host).collect();
        files.sort();
        files
    }

    /// The id of the file at `path`, if the current load has read that file under any spelling.
    pub fn id_of(&self, path: &Path) -> Option<FileId> {
        let id = self.ids.get(&FileKey::RealPath(self.real_path(path).ok()?))?;
        self.fresh.get(id).copied()
    }

    /// The span of a line without its leading and trailing white space.
    ///
    /// Lines count from 1. A line past the end gives an empty span at the end of the file.
    pub fn line_span(&self, file: FileId, line: usize) -> Span {
        let text = &self[file].text;
        let start = self[file].line_starts().get(line - 1).copied().unwrap_or(text.len());
        let whole = text[start..].lines().next().unwrap_or_default();
        let first = start + whole.len() - whole.trim_start().len();
        Span::new(file, first..first + whole.trim().len())
    }

    /// The text that a span covers.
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

/// Replaces each lone carriage return with a line feed.
///
/// GLSL also ends a line at a carriage return. After this replacement all readers agree on the lines, and byte offsets
/// are unchanged.
fn without_lone_returns(text: &str) -> Cow<'_, str> {
    if !text.contains('\r') {
        return text.into();
    }
    text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n").into()
}

impl SourceFile {
    /// The byte offset at which each line starts.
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
