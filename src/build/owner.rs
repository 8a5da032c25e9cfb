//! Finds the scene that a shader file belongs to. By itself, such a file lacks its samplers, its uniforms and
//! its common code.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, Report, Sources, count_of, folder_of};

use super::{BuildOptions, Loader, Scene, code};
use crate::scene::{FileStage, Format, SCENE_FILE, shader_extensions};

/// How many folders are searched: the file's own folder, and the folders above it.
const FOLDERS_SEARCHED: usize = 4;
/// A folder with more files than this is a collection and not a project, so only its `grim.toml` is
/// considered.
const MAX_FILES_SEARCHED: usize = 1000;
const MAX_INCLUDE_DEPTH: usize = 8;

/// The folders to search, nearest first. For an untrusted file, nothing above its own folder is read.
fn folders_around(file: &Path, options: &BuildOptions) -> impl Iterator<Item = PathBuf> + use<> {
    let above = |folder: &PathBuf| match folder.file_name() {
        Some(_) => folder.parent().map(PathBuf::from),
        None => (!folder.has_root()).then(|| folder.join("..")),
    };
    let folder = folder_of(file);
    let nearest = folder.strip_prefix(".").unwrap_or(folder).to_owned();
    std::iter::successors(Some(nearest), above).take(if options.load.is_untrusted {
        1
    } else {
        FOLDERS_SEARCHED
    })
}

fn files_in(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> =
        entries.take(MAX_FILES_SEARCHED + 1).map(|entry| folder.join(entry.file_name())).collect();
    if files.len() > MAX_FILES_SEARCHED {
        files = vec![folder.join(SCENE_FILE)];
    }
    files.retain(|file| is_wanted(file));
    files.sort_by_key(|file| (!file.ends_with(SCENE_FILE), file.clone()));
    files
}

fn has_text(file: &Path, wanted: &str, options: &BuildOptions) -> bool {
    let mut sources = Sources::default();
    for (path, text) in &options.load.unsaved {
        sources.lay_over(path, text);
    }
    sources.read(file).is_ok_and(|id| sources[id].text.contains(wanted))
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into()
}

fn reads(scene: &Path, file: &Path, options: &BuildOptions) -> bool {
    let mut loader = Loader::new(scene, options);
    let symbol_index = loader.symbol_index();
    if Format::of(scene) == Format::Shader {
        // Choosing a dialect may read a vertex shader that is then not used.
        return loader.sources().id_of(file).is_some_and(|id| symbol_index.has_file(id));
    }
    let is_broken = symbol_index.declarations.is_empty() && loader.sources().users_files().len() == 1;
    // A scene whose own file has an error reads no shaders. If that file names this shader, its error is the
    // one to report.
    let names_it =
        || folder_of(scene) == folder_of(file) && has_text(scene, &format!("\"{}\"", name_of(file)), options);
    loader.sources().id_of(file).is_some() || is_broken && scene.ends_with(SCENE_FILE) && names_it()
}

fn scene_file_of(file: &Path, options: &BuildOptions) -> Option<PathBuf> {
    let mut candidates = folders_around(file, options)
        .flat_map(|folder| files_in(&folder, |other| Format::of(other) == Format::Toml));
    candidates.find(|scene| has_text(scene, "pass", options) && reads(scene, file, options))
}

/// The files near `file` that have a scene's TOML, and so may have `file` as a deck. Such a file is in a folder around `file`,
/// is the `grim.toml` of a subfolder of one, or is open in an editor.
pub fn scenes_around(file: &Path, options: &BuildOptions) -> Vec<PathBuf> {
    let may_be_scene = |other: &Path| Format::of(other) == Format::Toml || is_shader(other);
    let in_subfolders = folders_around(file, options)
        .flat_map(|folder| files_in(&folder, Path::is_dir))
        .map(|folder| folder.join(SCENE_FILE));
    let open = options.load.unsaved.iter().map(|(path, _)| path.clone()).filter(|path| may_be_scene(path));
    let around = folders_around(file, options).flat_map(|folder| files_in(&folder, may_be_scene));
    let candidates = BTreeSet::from_iter(around.chain(in_subfolders).chain(open));
    candidates
        .into_iter()
        .filter(|other| has_text(other, "scene", options) && has_text(other, "[[", options))
        .collect()
}

fn is_shader(file: &Path) -> bool {
    file.extension().is_some_and(|own| shader_extensions().any(|usual| own.eq_ignore_ascii_case(usual)))
}

/// Another shader, not among `known`, that includes `file` or uses it as a stage.
fn includer_of(file: &Path, options: &BuildOptions, known: &[PathBuf]) -> Option<PathBuf> {
    let name = name_of(file);
    let mut candidates = folders_around(file, options).flat_map(|folder| files_in(&folder, is_shader));
    candidates.find(|other| {
        let is_suspect = other.file_stem() == file.file_stem() || has_text(other, &name, options);
        let is_new = || known.iter().all(|path| path.canonicalize().ok() != other.canonicalize().ok());
        is_suspect && is_new() && reads(other, file, options)
    })
}

/// The scene that `file` belongs to, or `None` if the file is a scene by itself. `loads` says whether the
/// file loads by itself without an error, and is no library.
pub fn scene_of(file: &Path, options: &BuildOptions, loads: impl FnOnce() -> bool) -> Option<PathBuf> {
    if file.is_dir() || Format::of(file) != Format::Shader {
        return None;
    }
    if let Some(scene) = scene_file_of(file, options) {
        return Some(scene);
    }
    // An includer is whole only if it has an entry point.
    let options = &BuildOptions { is_check_only: false, ..options.clone() };
    if loads() {
        return None;
    }
    let mut chain = vec![file.to_owned()];
    while chain.len() <= MAX_INCLUDE_DEPTH
        && let Some(includer) = includer_of(&chain[chain.len() - 1], options, &chain)
    {
        let is_whole = Scene::build(&includer, options).is_ok();
        chain.push(includer);
        if is_whole {
            break;
        }
    }
    if chain.len() > 1 { chain.pop() } else { None }
}

/// Like [`scene_of`], for a caller that has not loaded the file. Loading is slow, so it is done only if
/// another shader includes the file.
pub fn scene_of_unloaded(file: &Path, options: &BuildOptions) -> Option<PathBuf> {
    let scene = scene_of(file, options, || false)?;
    let options = &BuildOptions { is_check_only: false, ..options.clone() };
    // A vertex shader loads by itself, but shares its varyings with its partner.
    let is_part = Format::of(&scene) == Format::Toml || FileStage::of_name(file) == Some(FileStage::Vertex);
    (is_part || Scene::build(file, options).is_err()).then_some(scene)
}

/// Narrows a scene's report to what concerns `file` and the files that it includes.
pub fn about_file(report: Report, scene: &Path, file: &Path, options: &BuildOptions) -> Report {
    let mut loader = Loader::new(scene, options);
    let symbol_index = loader.symbol_index();
    let Some(own) = loader.sources().id_of(file) else { return report };
    let names: Vec<_> =
        symbol_index.with_includes(own).into_iter().map(|id| &loader.sources()[id].name).collect();
    let concerns_it = |diagnostic: &Diagnostic| {
        let mut places = diagnostic.span.iter().chain(diagnostic.labels.iter().map(|(span, _)| span));
        places.any(|span| names.contains(&&report.sources[span.file].name))
    };
    let (mut kept, others): (Vec<_>, Vec<_>) = report.diagnostics.iter().cloned().partition(concerns_it);
    let errors = others.iter().filter(|diagnostic| diagnostic.is_error()).count();
    if errors > 0 {
        let scene = scene.display();
        let warning = Diagnostic::warning(
            code::ERRORS_IN_OTHER_FILES,
            format!("its scene has {} in other files", count_of(errors, "error")),
        );
        kept.push(warning.about(scene.to_string()));
    }
    report.with(kept)
}
