//! Dialect presets: what a host puts around a shader, and what its uniforms mean. All of it is data.

mod claims;
mod discover;
pub mod isf;
mod presets;
mod rules;
mod runtime;
pub mod shadertoy;
mod summaries;
pub mod vertexshaderart;
pub mod vscode;

use std::collections::HashSet;

use grimoire_glsl::interface::Stage;
use grimoire_glsl::{PragmaRule, is_identifier};
use serde::Deserialize;

pub use claims::{Claims, Strength};
pub use presets::{Presets, bundled, standard};
pub use rules::*;
pub use runtime::*;

/// A preset in glslint's format, with our own table for what it takes to run its shaders.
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
    library: Library,
    #[serde(default)]
    expand: Vec<Expansion>,
    grimoire: Option<Runtime>,
    /// The name of its file, unless it is bundled.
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
struct Library {
    vertex: Vec<String>,
    fragment: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`pragma` must be a namespace in quotes, or a list of them")]
enum Namespaces {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expansion {
    pragma: Namespaces,
    verb: Option<String>,
    #[serde(default)]
    args: Vec<String>,
    emit: Option<String>,
    vertex: Option<String>,
    fragment: Option<String>,
    compute: Option<String>,
}

impl Expansion {
    fn text_for(&self, stage: Stage) -> &str {
        let own = match stage {
            Stage::Vertex => &self.vertex,
            Stage::Fragment => &self.fragment,
            Stage::Compute => &self.compute,
        };
        own.as_ref().or(self.emit.as_ref()).map_or("", String::as_str)
    }
}

/// What is known of a shader when its dialect is being chosen.
pub struct Clues<'a> {
    pub texts: Vec<&'a str>,
    /// The files beside it that some preset looks for.
    pub siblings: Vec<String>,
    pub has_main: bool,
    pub uniforms: Vec<&'a str>,
    pub words: &'a HashSet<String>,
    /// The first block comment.
    pub header: &'a str,
    /// Those that GLSL does not have, each without its `#`.
    pub directives: Vec<&'a str>,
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

    /// Files beside the shader that come before it.
    pub fn library(&self, stage: Stage) -> &[String] {
        match stage {
            Stage::Vertex => &self.library.vertex,
            Stage::Fragment => &self.library.fragment,
            Stage::Compute => &[],
        }
    }

    pub fn pragma_rules(&self, stage: Stage) -> Vec<PragmaRule> {
        let rule = |rule: &Expansion| PragmaRule {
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

    /// A preset that says nothing of running goes by the bundled one of its name, or else by the standard one.
    pub fn runtime(&self) -> &Runtime {
        let namesake = || bundled(&self.name).and_then(|namesake| namesake.grimoire.as_ref());
        self.grimoire.as_ref().or_else(namesake).unwrap_or_else(|| standard().runtime())
    }

    /// Its shaders are fed by another program, so a uniform that nothing here sets is no mistake.
    pub fn is_foreign(&self) -> bool {
        self.grimoire.as_ref().is_none_or(|own| own.uniforms.is_empty())
    }

    /// The presets of glslint are all for WebGL 2.
    pub fn version(&self) -> grimoire_glsl::Version {
        self.grimoire.as_ref().and_then(|own| own.version).unwrap_or(grimoire_glsl::Version { number: 300 })
    }

    /// A screen is treated like a buffer unless the dialect says otherwise.
    pub fn own_host(&self, kind: HostKind) -> Option<&Host> {
        let hosts = &self.grimoire.as_ref()?.hosts;
        hosts.get(&kind).or_else(|| hosts.get(&HostKind::Buffer).filter(|_| kind == HostKind::Screen))
    }
}
