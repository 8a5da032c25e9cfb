//! The files that hold scenes. [`read`] picks the reader for a path. The formats of other hosts are in [`dialect`].

mod built_in;
pub mod byte_count;
pub mod credit;
#[cfg(feature = "cli")]
pub mod folder;
pub mod json;
mod licence;
pub mod save;
pub mod shader_file;
pub mod toml;

use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, Diagnostics, FileId, ReadError, Sources, folder_of};
use grimoire_media::decode::{InputKind, MODEL_ADVICE, is_named_as_model, is_named_as_picture};

use super::SceneDescription;
use super::dialect::{self, Dialect};
use crate::scene::code;
use built_in::BuiltInScene;

pub const SCENE_FILE: &str = "grim.toml";
/// The first bytes of every take.
pub const TAKE_SIGNATURE: &str = "{\"grimoire\":\"take\"";

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Toml,
    Json,
    Shader,
    /// A model, which a built-in scene shows.
    Model,
    /// A LUT, which a built-in scene applies to its input.
    Lut,
}

impl Format {
    pub fn of(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("toml") => Self::Toml,
            Some("json") => Self::Json,
            _ if InputKind::of(path) == InputKind::Model => Self::Model,
            _ if InputKind::of(path) == InputKind::Lut => Self::Lut,
            _ => Self::Shader,
        }
    }

    fn built_in_scene(self) -> Option<BuiltInScene> {
        match self {
            Self::Model => Some(built_in::MODEL_VIEWER),
            Self::Lut => Some(built_in::LUT_FILTER),
            Self::Toml | Self::Json | Self::Shader => None,
        }
    }

    /// Whether the file holds the scene's text, and is not just a resource of a built-in scene.
    pub fn is_source(self) -> bool {
        self.built_in_scene().is_none()
    }
}

/// The file that a scene's path stands for: the path itself, or a folder's `grim.toml`.
pub fn main_file(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(SCENE_FILE) } else { path.into() }
}

/// Refuses a file that is plainly for a scene to read, which would otherwise be compiled as a shader.
fn refuse_asset(path: &Path) -> Result<(), Diagnostic> {
    let advice = if is_named_as_model(path) {
        format!("of models, {MODEL_ADVICE}")
    } else if is_named_as_picture(path) || matches!(InputKind::of(path), InputKind::Array | InputKind::Font) {
        "a scene or a shader can take it as an input".into()
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(code::UNREADABLE_FILE, format!("`{}` is not a scene or a shader", path.display()))
        .note(advice))
}

/// Reads a folder with a `grim.toml`, a TOML file, saved JSON, or a shader, which may be in a stated `dialect`.
pub fn read(
    path: &Path,
    media_folders: &[PathBuf],
    dialect: Option<&Dialect>,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<SceneDescription> {
    let main_file = main_file(path);
    if !sources.exists(&main_file) && path.is_dir() {
        let error = Diagnostic::error(
            code::UNREADABLE_FILE,
            format!("there is no {SCENE_FILE} in `{}`", path.display()),
        );
        diagnostics.push(
            error
                .note("name a folder that has one, a TOML file, a shader file, or a Shadertoy export")
                .about(SCENE_FILE),
        );
        return None;
    }
    if let Some(scene) = Format::of(&main_file).built_in_scene() {
        return scene.read(&main_file, sources, diagnostics);
    }
    diagnostics.keep_error(refuse_asset(&main_file))?;
    let file = open(&main_file, sources, diagnostics)?;
    if sources[file].text.starts_with(TAKE_SIGNATURE) {
        let error = Diagnostic::error(
            code::TAKE_AS_SCENE,
            format!("`{}` is a take, not a scene", main_file.display()),
        );
        diagnostics.push(error.about(main_file.display().to_string()));
        return None;
    }
    let folder = folder_of(&main_file).to_owned();
    let text = sources[file].text.clone();
    match Format::of(&main_file) {
        Format::Toml => {
            let scene =
                toml::read(file, 0..text.len(), toml::TomlOrigin::OwnFile, folder, sources, diagnostics)?;
            Some(SceneDescription { credit: credit::of_toml(&text), ..scene })
        }
        Format::Json if dialect::vertexshaderart::is_piece(&text) => {
            dialect::vertexshaderart::read(file, folder, media_folders, sources, diagnostics)
        }
        Format::Json => {
            Some(dialect::shadertoy::read(file, folder, media_folders, sources, diagnostics)?.scene)
        }
        Format::Shader | Format::Model | Format::Lut => {
            let scene = shader_file::read(file, folder, dialect, sources, diagnostics)?;
            Some(SceneDescription {
                credit: credit::of_shader(&text).or(dialect::isf::credit(file, &text)),
                ..scene
            })
        }
    }
}

pub(super) fn open(path: &Path, sources: &mut Sources, diagnostics: &mut Diagnostics) -> Option<FileId> {
    let failure = |cause: ReadError| {
        Diagnostic::error(cause.code(), format!("cannot read `{}`: {cause}", path.display()))
    };
    diagnostics.keep_error(sources.read(path).map_err(failure))
}
