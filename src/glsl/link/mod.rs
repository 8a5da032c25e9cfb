//! Joins a vertex and a fragment stage, and finishes each.
//!
//! To the user's code, inputs and outputs are plain globals. The entry point copies them from and to the real ones.

mod assembly;
mod describe;
mod edge;
mod fragment;
mod mipmap_reads;
mod varyings;
mod vertex;
mod write;

use std::collections::HashMap;
use std::sync::Arc;

pub use assembly::{Assembly, Primitive};

use super::adapt::Lowered;
use super::analyse::Shader;
use super::fault::Fault;
use super::lower::lower;
use super::print::{Externals, print};
use super::translate::Translation;
use crate::interface::{Interface, ShaderFormat, Stage, Topology};
use crate::meta::Meta;
use crate::source::{Diagnostic, Diagnostics, Sources, Span};
use edge::Edge;

/// Uniforms that linking adds. No identifier can be mistaken for them.
pub const VERTEX_COUNT: &str = "grimoire.vertex_count";
/// 1 on wgpu's OpenGL back end, which alone takes flat values from the last vertex that is drawn.
pub const CORNER_TURN: &str = "grimoire.corner_turn";
pub const TARGET_SIZE: &str = "grimoire.target_size";
pub const VIEW_ORIGIN: &str = "grimoire.view_origin";
pub const VIEW_MAPPING: &str = "grimoire.view_mapping";

/// What a pass draws, and into what.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Setup {
    pub topology: Topology,
    /// The names and widths of what a vertex buffer holds, by location. Each primitive has its last vertex first.
    pub attributes: &'static [(&'static str, u8)],
    pub colour_targets: u32,
    pub has_depth: bool,
    /// The target may hold only a part of the picture, or be offset from it.
    pub follows_view: bool,
    /// This stage is only being looked at, without its real partner.
    pub lone_stage: Option<Stage>,
}

pub struct Compiled {
    pub interface: Interface,
    pub translation: Translation,
    pub lowered: Lowered,
    pub format: ShaderFormat,
    pub meta: Vec<Meta>,
    /// Where the user's own uniforms and samplers are declared.
    pub declarations: HashMap<String, Span>,
}

pub struct Linked {
    pub vertex: Arc<Compiled>,
    pub fragment: Arc<Compiled>,
    pub assembly: Assembly,
    /// The other stage is made up.
    pub lone_stage: Option<Stage>,
}

/// A property of a uniform, from the metadata of the last stage that has it.
pub fn meta_property<'a>(
    stages: impl IntoIterator<Item = &'a Compiled>,
    name: &str,
    property: &str,
) -> Option<(String, Span)> {
    stages.into_iter().filter_map(|stage| crate::meta::property(&stage.meta, name, property)).last()
}

impl Linked {
    pub fn stages(&self) -> [&Compiled; 2] {
        [&self.vertex, &self.fragment]
    }
}

pub fn link(
    vertex: Shader,
    fragment: Shader,
    setup: &Setup,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Linked> {
    let mut vertex = Edge::new(vertex, sources);
    let mut fragment = Edge::new(fragment, sources);
    if let Some(stage) = setup.lone_stage {
        varyings::leave_open(&mut vertex, &mut fragment, stage);
    }
    let has_flat = setup.lone_stage.is_none() && varyings::connect(&mut vertex, &mut fragment);
    let counts_primitives = fragment.built_in("gl_PrimitiveID").is_some();
    let assembly =
        Assembly::new(setup.topology, has_flat || counts_primitives || !setup.attributes.is_empty());
    vertex::wire(&mut vertex, &mut fragment, setup, assembly);
    fragment::wire(&mut fragment, setup);
    let mut next_binding = 0;
    let [fragment, vertex] = [fragment, vertex].map(|edge| {
        let finished = finish(edge.close(diagnostics)?, &mut next_binding, sources);
        diagnostics.keep_error(finished.map_err(|error| *error)).map(Arc::new)
    });
    Some(Linked { vertex: vertex?, fragment: fragment?, assembly, lone_stage: setup.lone_stage })
}

fn finish(
    (mut shader, mut externals, interface): (Shader, Externals, Interface),
    next_binding: &mut u32,
    sources: &Sources,
) -> Result<Compiled, Box<Diagnostic>> {
    let uniforms = lower(&mut shader).map_err(|fault| shader.stream.diagnose(fault, sources))?;
    let module = &shader.module;
    let stream = &shader.stream;
    let mut bindings = |count| std::mem::replace(next_binding, *next_binding + count);
    externals.block_binding = bindings(1);
    externals.block_members = uniforms.members.values().copied().collect();
    externals.textures = uniforms.samplers.values().map(|&id| (id, bindings(2))).collect();

    let printed = print(&shader, &externals);
    let translation = Translation::new(shader.stage, &printed.text).map_err(|refusal| {
        let at = refusal.offset.and_then(|offset| printed.origin(offset)).unwrap_or(module[shader.entry].at);
        let fault = Fault::new(at, "grimoire failed to translate this, through no fault of the shader");
        stream.diagnose(
            fault.note(format!("please report this bug, with the detail: {}", refusal.detail)),
            sources,
        )
    })?;

    let (resources, declarations) =
        describe::resources(&shader, &uniforms, &externals, translation.block_layout(), sources);
    let format =
        if shader.version.is_es() { ShaderFormat::GlslEs } else { ShaderFormat::Glsl }(shader.version.number);
    Ok(Compiled {
        interface: Interface { resources, ..interface },
        translation,
        format,
        meta: std::mem::take(&mut shader.meta),
        lowered: Lowered::new(shader, externals),
        declarations,
    })
}
