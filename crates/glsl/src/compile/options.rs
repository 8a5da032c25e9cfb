//! What the simple functions take: sources and options.

use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, FileId, Sources};

use crate::{Platform, Version};

/// The source of one stage. A `&str` and a `&Path` both convert to it.
#[derive(Clone, Copy, Debug)]
pub enum ShaderSource<'a> {
    /// GLSL in memory.
    Text {
        /// What errors and warnings call the text.
        name: &'a str,
        /// The GLSL.
        text: &'a str,
    },
    /// A file of GLSL, in UTF-8 or in UTF-16 with a byte-order mark.
    File(&'a Path),
}

impl<'a> From<&'a str> for ShaderSource<'a> {
    /// A text with the name `shader`.
    fn from(text: &'a str) -> Self {
        Self::Text { name: "shader", text }
    }
}

impl<'a> From<&'a String> for ShaderSource<'a> {
    /// A text with the name `shader`.
    fn from(text: &'a String) -> Self {
        text.as_str().into()
    }
}

impl<'a> From<&'a Path> for ShaderSource<'a> {
    fn from(path: &'a Path) -> Self {
        Self::File(path)
    }
}

impl ShaderSource<'_> {
    pub(super) fn load(self, sources: &mut Sources) -> Result<FileId, Diagnostic> {
        match self {
            Self::Text { name, text } => Ok(sources.add(name.into(), text)),
            Self::File(path) => sources.read(path).map_err(|cause| {
                Diagnostic::error(cause.code(), format!("cannot read `{}`: {cause}", path.display()))
            }),
        }
    }
}

/// How to compile. Start from [`CompileOptions::default`].
#[derive(Clone, Debug)]
pub struct CompileOptions {
    /// The version of a source that has no `#version`. The default is 330.
    ///
    /// The version sets macros such as `__VERSION__` and `GL_ES`, and a few keywords. The functions and qualifiers of all
    /// versions are always available.
    pub version: Version,
    /// The name and the value of each macro to define. The prelude sees these macros too.
    pub defines: Vec<(String, String)>,
    /// Where `#include` looks after the including file's own folder. Each file is included at most once.
    ///
    /// A shader that can use `#include` can name any file, by an absolute path or with `..`. A [`ShaderSource::Text`]
    /// cannot use `#include` at all while this list is empty.
    pub include_folders: Vec<PathBuf>,
    /// GLSL that comes before each source, such as the uniforms that your program supplies. A source may declare the same
    /// names again, and its line numbers are not shifted.
    pub prelude: Option<String>,
    /// GLSL that comes after a fragment source that has no `main`, such as a `main` that calls Shadertoy's `mainImage`.
    pub default_fragment_main: Option<String>,
    /// The number of the pipeline's colour attachments. Outputs at higher locations are dropped. The default is 1.
    pub colour_targets: u32,
    /// Whether the pipeline has a depth attachment. Without one, writes to `gl_FragDepth` are dropped.
    pub has_depth: bool,
    /// Set this if the module is for Metal or Direct3D, whose compilers need extra rewrites to draw what browsers draw.
    pub platform: Option<Platform>,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            version: Version { number: 330 },
            defines: Vec::new(),
            include_folders: Vec::new(),
            prelude: None,
            default_fragment_main: None,
            colour_targets: 1,
            has_depth: false,
            platform: None,
        }
    }
}
