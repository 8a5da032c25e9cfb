//! Compiles short texts for the unit tests.

use grimoire_diagnostics::{Diagnostics, Sources};

use crate::interface::{Stage, Topology};
use crate::{IncludePaths, Linked, Setup, Unit, Version, analyse, link};

/// Links a vertex stage to a fragment stage that reads nothing.
pub fn link_vertex(vertex: &str, topology: Topology) -> Linked {
    let mut sources = Sources::default();
    let mut diagnostics = Diagnostics::default();
    let mut shaders = Vec::new();
    for (stage, text) in [(Stage::Vertex, vertex), (Stage::Fragment, "out vec4 c; void main() { c++; }")] {
        let unit = Unit {
            stage,
            version: Version::from_number(410).unwrap(),
            host_defines: Vec::new(),
            defines: Vec::new(),
            pragma_rules: Vec::new(),
            host_directives: Vec::new(),
            given: Vec::new(),
            preludes: Vec::new(),
            files: vec![sources.add(stage.name().into(), text)],
            ends_last_statement: false,
            may_be_body: false,
            default_mains: Vec::new(),
            instrument: None,
        };
        shaders.push(analyse(&unit, &IncludePaths::default(), &mut sources, &mut diagnostics).unwrap());
    }
    let setup = Setup {
        topology,
        attributes: &[],
        colour_targets: 1,
        has_depth: false,
        follows_view: false,
        lone_stage: None,
        memory: Vec::new(),
        marks_nan: false,
    };
    link(shaders, &setup, &sources, &mut diagnostics).unwrap()
}
