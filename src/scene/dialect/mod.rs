//! Dialects: what each host, such as Shadertoy or an ISF player, puts around a shader, and what its uniforms hold.
//!
//! Each bundled dialect has a folder here, with a `preset.toml`. [`Dialect`] and [`Runtime`] define a preset's keys.
//! A folder also has Rust code if its host has a file format, such as Shadertoy's JSON or ISF's header.
//!
//! To add a dialect:
//!
//! 1. Write `NAME/preset.toml`, and list the file in `BUNDLED` in [`presets`]. Most dialects need nothing more.
//! 2. If its shaders contain something that is not GLSL, parse that in `NAME/mod.rs`, add a [`HostFormat`], and turn
//!    the result into passes and resources in `build/expand/NAME.rs`.
//! 3. If the host saves whole scenes, read those in `NAME/mod.rs`, and call the reader from [`crate::scene::read`].
//!
//! A new kind of built-in uniform is a [`Semantic`], whose value `render/playback/semantics.rs` computes.

mod candidates;
mod discover;
pub mod isf;
mod presets;
mod rules;
mod runtime;
pub mod shadertoy;
mod summaries;
#[cfg(test)]
mod uniforms_page;
mod unsupported;
pub mod vertexshaderart;
pub mod vscode;

use std::collections::HashSet;

use grimoire_glsl::interface::Stage;
use grimoire_glsl::low_level::{PragmaRule, Survey, is_identifier};
use serde::Deserialize;

pub use candidates::{CandidateRules, Strength};
pub use presets::{Presets, bundled, standard};
pub use rules::*;
pub use runtime::*;
pub use unsupported::of_other_host;

/// A preset in glslint's format, with an added `[grimoire]` table that says how to run the shaders.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dialect {
    pub name: String,
    #[serde(default)]
    pub defines: Vec<MacroName>,
    #[serde(default)]
    discover_defines: bool,
    #[serde(default)]
    pub deck: bool,
    prelude: Option<String>,
    prelude_vertex: Option<String>,
    prelude_fragment: Option<String>,
    pub epilogue: Option<String>,
    #[serde(default)]
    detect: Detection,
    #[serde(default)]
    library: LibraryFiles,
    #[serde(default)]
    expand: Vec<PragmaExpansion>,
    grimoire: Option<Runtime>,
    /// The name of the preset's file. `None` for a bundled preset.
    #[serde(skip)]
    pub file_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct MacroName(pub String);

impl TryFrom<String> for MacroName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if is_identifier(&name) {
            Ok(Self(name))
        } else {
            Err(format!("`{name}` cannot be the name of a macro"))
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Detection {
    source_contains: Vec<String>,
    sibling_files: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LibraryFiles {
    vertex: Vec<String>,
    fragment: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`pragma` must be a namespace in quotes, or a list of them")]
enum Namespaces {
    One(String),
    Several(Vec<String>),
}

/// An `[[expand]]` table: a `#pragma`, and the text that replaces the pragma.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PragmaExpansion {
    pragma: Namespaces,
    verb: Option<String>,
    #[serde(default)]
    args: Vec<String>,
    emit: Option<String>,
    vertex: Option<String>,
    fragment: Option<String>,
    compute: Option<String>,
}

impl PragmaExpansion {
    fn text_for(&self, stage: Stage) -> &str {
        let own = match stage {
            Stage::Vertex => &self.vertex,
            Stage::Fragment => &self.fragment,
            Stage::Compute => &self.compute,
        };
        own.as_ref().or(self.emit.as_ref()).map_or("", String::as_str)
    }
}

/// The facts about a shader that dialect detection uses.
pub struct Clues<'a> {
    pub texts: Vec<&'a str>,
    /// The files in the shader's folder that some preset looks for.
    pub siblings: Vec<String>,
    pub has_main: bool,
    pub uniforms: Vec<&'a str>,
    pub words: &'a HashSet<String>,
    /// The first block comment.
    pub header: &'a str,
    /// The directives that GLSL does not have, each without its `#`.
    pub directives: Vec<&'a str>,
    /// `None` if the shader has no `main`, or its pass has a vertex shader or geometry of its own. No sketch works that way.
    pub sketch: Option<SketchClues<'a>>,
}

/// The signs that a fragment shader belongs to a sketch of p5.js or Processing.
pub struct SketchClues<'a> {
    pub fragment: &'a Survey,
    /// The vertex shader that lies beside the fragment shader.
    pub vertex: Option<&'a Survey>,
    pub is_in_processing_sketch: bool,
}

impl Dialect {
    pub fn prelude(&self, stage: Stage) -> &str {
        let own = match stage {
            Stage::Vertex => &self.prelude_vertex,
            Stage::Fragment => &self.prelude_fragment,
            Stage::Compute => &None,
        };
        own.as_ref().or(self.prelude.as_ref()).map_or("", String::as_str)
    }

    /// The files in the shader's folder that are compiled before the shader.
    pub fn library(&self, stage: Stage) -> &[String] {
        match stage {
            Stage::Vertex => &self.library.vertex,
            Stage::Fragment => &self.library.fragment,
            Stage::Compute => &[],
        }
    }

    pub fn pragma_rules(&self, stage: Stage) -> Vec<PragmaRule> {
        let rule = |rule: &PragmaExpansion| PragmaRule {
            namespaces: match &rule.pragma {
                Namespaces::One(name) => vec![name.clone()],
                Namespaces::Several(names) => names.clone(),
            },
            verb: rule.verb.clone(),
            parameters: rule.args.clone(),
            template: rule.text_for(stage).into(),
        };
        self.expand.iter().map(rule).collect()
    }

    pub fn is_detected(&self, clues: &Clues) -> bool {
        let own = self.grimoire.as_ref();
        let is_hit =
            self.detect.source_contains.iter().any(|clue| clues.texts.iter().any(|text| text.contains(clue)))
                || self.detect.sibling_files.iter().any(|name| clues.siblings.contains(name))
                || own.is_some_and(|own| {
                    own.detect_uniforms.iter().any(|name| clues.uniforms.contains(&name.as_str()))
                });
        is_hit && own.and_then(|own| own.detect_main).is_none_or(|wanted| wanted == clues.has_main)
    }

    /// A preset without a `[grimoire]` table uses the table of the bundled preset of the same name, or else that of the
    /// standard preset.
    pub fn runtime(&self) -> &Runtime {
        let namesake = || bundled(&self.name).and_then(|namesake| namesake.grimoire.as_ref());
        self.grimoire.as_ref().or_else(namesake).unwrap_or_else(|| standard().runtime())
    }

    /// Whether another program sets the dialect's uniforms, so that a uniform that nothing here sets is not a mistake.
    pub fn is_foreign(&self) -> bool {
        self.grimoire.as_ref().is_none_or(|own| own.uniforms.is_empty())
    }

    /// The default GLSL version. Without a stated version this is 300, since glslint's presets are all for WebGL 2.
    pub fn is_standard(&self) -> bool {
        self.name == standard().name
    }

    pub fn version(&self) -> grimoire_glsl::Version {
        self.grimoire.as_ref().and_then(|own| own.version).unwrap_or(grimoire_glsl::Version { number: 300 })
    }

    /// The dialect's own `main` of a kind. The screen uses the `main` for buffers unless the preset has one for the
    /// screen.
    pub fn own_main(&self, kind: MainKind) -> Option<&HostMain> {
        let hosts = &self.grimoire.as_ref()?.hosts;
        match hosts.get(&kind) {
            None if kind == MainKind::Screen => hosts.get(&MainKind::Buffer),
            found => found,
        }
    }
}
