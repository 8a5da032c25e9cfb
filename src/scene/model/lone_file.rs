//! A shader file that is loaded without a scene, and the stage that its name or its code says it is.

use std::collections::HashSet;
use std::path::Path;

/// What is known about a shader file that is loaded without a scene.
#[derive(Clone, Copy, Default)]
pub struct LoneFile {
    /// `None` if nothing names a stage. The file is then a fragment shader or a library.
    pub stage: Option<FileStage>,
    /// Whether the file declares attributes or varyings to read.
    pub has_inputs: bool,
    /// Whether the file has its own `main`, and reads none of the standard dialect's uniforms.
    pub is_plain_glsl: bool,
}

impl LoneFile {
    /// Whether the file is one stage of a pipeline whose other stages may be elsewhere.
    pub fn is_stage(self) -> bool {
        self.stage.is_some() || self.has_inputs
    }

    pub fn is_geometry_or_tessellation(self) -> bool {
        matches!(self.stage, Some(FileStage::Geometry | FileStage::Tessellation))
    }
}

/// The stages of OpenGL. wgpu has neither geometry nor tessellation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileStage {
    Vertex,
    Tessellation,
    Geometry,
    Fragment,
    Compute,
}

/// For each stage: the words that name it anywhere after a dot, and those that name it only as an extension. The second
/// kind are short enough to mean something else, as in `cats.vs.dogs.glsl`.
const STAGE_NAMES: [(FileStage, &[&str], &[&str]); 5] = [
    (FileStage::Vertex, &["vert", "vertex"], &["vs", "vsh", "vp", "glslv"]),
    (FileStage::Fragment, &["frag", "fragment"], &["fs", "fsh", "fp", "glslf"]),
    (FileStage::Compute, &["comp", "compute"], &["cs", "csh"]),
    (FileStage::Geometry, &[], &["geom", "gs", "gsh"]),
    (FileStage::Tessellation, &[], &["tesc", "tese", "tcs", "tes"]),
];

/// Words that only the code of one stage has. The first row that fits decides.
const STAGE_WORDS: [(FileStage, &[&str]); 5] = [
    (
        FileStage::Fragment,
        &["gl_FragCoord", "gl_FragColor", "gl_FragData", "discard", "mainImage", "mainSound"],
    ),
    (FileStage::Compute, &["local_size_x", "local_size_y", "local_size_z"]),
    (FileStage::Geometry, &["EmitVertex", "EmitStreamVertex"]),
    (FileStage::Tessellation, &["gl_TessCoord", "gl_TessLevelOuter", "gl_TessLevelInner", "gl_out"]),
    (FileStage::Vertex, &["gl_Position", "gl_PointSize", "gl_VertexID", "gl_VertexIndex"]),
];

/// The extensions of shader files and of the files that they include.
pub fn shader_extensions() -> impl Iterator<Item = &'static str> {
    let of_stages = STAGE_NAMES.iter().flat_map(|(_, words, extensions)| words.iter().chain(*extensions));
    of_stages.copied().chain(["glsl", "isf", "inc", "h"])
}

impl FileStage {
    /// The stage that a file is named after, as in `sky.vs`, `sky.frag.glsl` or `sky.fragment.glsl`.
    pub fn of_name(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let parts = Vec::from_iter(name.strip_suffix(".glsl").unwrap_or(&name).split('.').skip(1));
        let by_word =
            parts.iter().find_map(|part| STAGE_NAMES.iter().find(|(_, words, _)| words.contains(part)));
        let by_extension =
            || STAGE_NAMES.iter().find(|(.., short)| parts.last().is_some_and(|last| short.contains(last)));
        by_word.or_else(by_extension).map(|(stage, ..)| *stage)
    }

    /// The stage that preprocessed code with these identifiers and keywords seems to be.
    pub fn of_words(words: &HashSet<String>) -> Option<Self> {
        let found = STAGE_WORDS.iter().find(|(_, signs)| signs.iter().any(|sign| words.contains(*sign)));
        found.map(|(stage, _)| *stage)
    }
}

#[cfg(test)]
mod tests {
    use super::FileStage::{self, *};

    #[test]
    fn a_short_word_names_a_stage_only_as_the_extension() {
        for (name, stage) in [
            ("1.2.sky.VS", Some(Vertex)),
            ("sky.vs.glsl", Some(Vertex)),
            ("sky.fragment.es.glsl", Some(Fragment)),
            ("cats.vs.dogs.frag", Some(Fragment)),
            ("cats.vs.dogs.glsl", None),
            ("vs.glsl", None),
            ("grid.tese", Some(Tessellation)),
        ] {
            assert_eq!(FileStage::of_name(name.as_ref()), stage, "{name}");
        }
    }
}
