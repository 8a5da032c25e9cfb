//! `#include`: finds the file, and includes it at most once.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, FileId, Sources, Span, did_you_mean, resolve_path};
use walkdir::WalkDir;

use super::{Preprocessor, Stopped};
use crate::code;
use crate::front::token::Token;

const MAX_INCLUDE_DEPTH: usize = 64;
/// A shader may sit at the top of a huge tree, such as a home folder.
const MAX_FILES_SEARCHED: usize = 100_000;

/// The folders that are searched for an `#include`, after the including file's own folder.
#[derive(Default)]
pub struct IncludePaths {
    /// The main folder, such as a scene's, and then the extra include folders.
    folders: Vec<PathBuf>,
    /// Whether `folders` is a plain search path, as a C compiler's is. Texts with no file may then include from the
    /// folders too, and the subfolders of the first folder are not searched.
    is_search_path: bool,
    files_below_scene: OnceCell<Vec<PathBuf>>,
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let is_hidden = |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry)).flatten();
    let files = entries.take(MAX_FILES_SEARCHED).filter(|entry| entry.file_type().is_file());
    files.map(walkdir::DirEntry::into_path).collect()
}

impl IncludePaths {
    /// Searches `scene_folder`, then the `further` folders, and at last every subfolder of `scene_folder`.
    pub fn new(scene_folder: &Path, further: &[PathBuf]) -> Self {
        let folders = std::iter::once(scene_folder.into()).chain(further.iter().cloned()).collect();
        Self { folders, ..Self::default() }
    }

    /// Searches exactly these folders, also for texts that have no file.
    pub(crate) fn search_path(folders: &[PathBuf]) -> Self {
        Self { folders: folders.into(), is_search_path: !folders.is_empty(), ..Self::default() }
    }

    /// Every file below the main folder, shallowest first.
    fn files_below_scene(&self, sources: &Sources) -> &[PathBuf] {
        self.files_below_scene.get_or_init(|| {
            if self.is_search_path {
                return Vec::new();
            }
            let Some(folder) = self.folders.first() else { return Vec::new() };
            let folder = Path::new(".").join(folder);
            let mut paths = match &sources.recorded {
                Some(recorded) => recorded.texts_below(&folder),
                None => files_below(&folder),
            };
            paths.sort_by_key(|path| path.components().count());
            paths
        })
    }

    fn find(&self, written: &str, including: Option<&Path>, sources: &mut Sources) -> Option<PathBuf> {
        let folders =
            including.and_then(Path::parent).into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        folders.map(|folder| resolve_path(folder, written)).find(|path| sources.exists(path)).or_else(|| {
            let tail = resolve_path(Path::new(""), written);
            self.files_below_scene(sources).iter().find(|path| path.ends_with(&tail)).cloned()
        })
    }

    /// The error for a missing include. If a nearby folder has the file, that folder is the error's subject.
    fn not_found(&self, written: &str, including: Option<&Path>, sources: &Sources) -> Diagnostic {
        let names = self.files_below_scene(sources).iter().filter_map(|path| path.file_name()?.to_str());
        let near = did_you_mean(written.rsplit('/').next().unwrap_or_default(), names);
        let error = Diagnostic::error(code::INCLUDE_NOT_FOUND, format!("cannot find `{written}`")).hint(near);
        if let Some(folder) = including.and_then(|including| folder_that_has(written, including, sources)) {
            let folder = folder.display().to_string();
            error.note(format!("it is in `{folder}`, which is not an include folder")).about(folder)
        } else if self.is_search_path || self.folders.is_empty() {
            error.note("it is not beside this file or in an include folder")
        } else {
            error.note("it is not beside this file or below the scene's folder")
        }
    }
}

/// Finds a folder that would resolve a missing include, for advice. The search covers a few parent folders and their
/// `node_modules`.
fn folder_that_has(written: &str, including: &Path, sources: &Sources) -> Option<PathBuf> {
    const MAX_LEVELS: usize = 4;
    let above = std::iter::successors(including.parent().map(Path::to_owned), |folder| {
        Some(if folder.file_name().is_some() { folder.parent()?.into() } else { folder.join("..") })
    });
    let folders = above.take(MAX_LEVELS).flat_map(|folder| [folder.join("node_modules"), folder]);
    let has_it = |folder: &PathBuf| {
        Some(resolve_path(folder, written)).is_some_and(|path| sources.allows(&path) && path.is_file())
    };
    let found = folders.into_iter().find(has_it)?;
    Some(if found.as_os_str().is_empty() { ".".into() } else { found })
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, directive: Span, operand: &[Token]) -> Result<(), Stopped> {
        let span = operand.iter().map(|token| token.span).reduce(Span::to).unwrap_or(directive);
        let text = self.sources.snippet(span).trim_end_matches(';');
        let between =
            |open, close| text.strip_prefix(open)?.strip_suffix(close).filter(|name| !name.is_empty());
        let Some(written) = between('"', '"').or(between('<', '>')).map(str::to_owned) else {
            return Err(self.stop(
                Diagnostic::error(
                    code::INVALID_DIRECTIVE,
                    "expected a file name in quotes or angle brackets",
                )
                .at(span),
            ));
        };
        let including = self.sources[directive.file].path.clone();
        // A text with no path, such as a shader inside a downloaded export, must not be able to read the user's files.
        if including.is_none() && !self.include_paths.is_search_path {
            let error = Diagnostic::error(
                code::INCLUDE_WITHOUT_FILE,
                "`#include` has nowhere to look, since this shader is not a file and there is no include folder",
            );
            return Err(self.stop(error.at(directive)));
        }
        let Some(path) = self.include_paths.find(&written, including.as_deref(), self.sources) else {
            let error = self.include_paths.not_found(&written, including.as_deref(), self.sources);
            return Err(self.stop(error.at(span)));
        };
        let read = self.sources.read(&path);
        if let Some((notes, &file)) = self.notes.as_mut().zip(read.as_ref().ok()) {
            notes.includes.push((span, file));
        }
        let file = match read {
            Ok(file) if self.files_seen.contains(&file) => return Ok(()),
            Ok(file) => file,
            Err(cause) => {
                return Err(self.stop(
                    Diagnostic::error(cause.code(), format!("cannot read `{written}`: {cause}")).at(span),
                ));
            }
        };
        self.stream.included_from.insert(file, directive);
        self.nested_file(file, directive)
    }

    pub(super) fn nested_file(&mut self, file: FileId, span: Span) -> Result<(), Stopped> {
        if self.include_depth >= MAX_INCLUDE_DEPTH {
            let message = format!("includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}");
            self.diagnostics
                .push(self.stream.at_pragma(Diagnostic::error(code::LIMIT_EXCEEDED, message).at(span)));
            return Err(Stopped);
        }
        self.include_depth += 1;
        let outcome = self.file(file);
        self.include_depth -= 1;
        outcome
    }
}
