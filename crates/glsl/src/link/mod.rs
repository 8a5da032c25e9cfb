//! Joins the stages of a pass, and finishes each.
//!
//! To the user's code, inputs and outputs are plain globals. The entry point copies them from and to the real ones.

mod assembly;
mod compute;
mod coverage;
mod describe;
mod edge;
mod fragment;
mod instrument;
mod memory;
mod mipmap_reads;
mod unwritten;
mod varyings;
mod vertex;
mod write;

use std::collections::HashMap;
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostic, Diagnostics, Sources, Span};

use crate::Meta;
use crate::analysis::points::PointSize;
use crate::back::adapt::Lowered;
use crate::back::print::print;
use crate::back::translate::Translation;
use crate::check::analyse::Shader;
use crate::check::fault::Fault;
use crate::instrument::Trace;
use crate::interface::{Interface, ShaderFormat, Stage, Topology};
use crate::lower::{Bound, lower};
use edge::{Closed, Edge};

pub use assembly::{Assembly, Primitive};
pub use varyings::NO_SUCH_OUTPUT;

/// Uniforms that linking adds. No identifier can be mistaken for them.
pub const VERTEX_COUNT: &str = "grimoire.vertex_count";
/// 1 on wgpu's OpenGL back end, which alone takes flat values from the last vertex that is drawn.
pub const PROVOKING_SHIFT: &str = "grimoire.corner_turn";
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
    pub memory: Vec<Bound>,
    /// Alpha becomes 1 where the colour has a NaN, and 0 elsewhere. On lavapipe that costs a fraction of what an instrument does.
    pub marks_nan: bool,
}

pub struct Compiled {
    pub interface: Interface,
    pub translation: Translation,
    pub lowered: Lowered,
    pub format: ShaderFormat,
    pub meta: Vec<Meta>,
    /// Where the user's own uniforms, samplers and storage blocks are declared.
    pub declarations: HashMap<String, Span>,
    /// `None` unless it is instrumented.
    pub trace: Option<Trace>,
}

pub struct Linked {
    /// A vertex and a fragment stage, or a compute stage.
    pub stages: Vec<Arc<Compiled>>,
    /// `None` for a compute stage.
    pub assembly: Option<Assembly>,
    /// The other stage is made up.
    pub lone_stage: Option<Stage>,
    pub marks_nan: bool,
    /// `None` unless it draws points that could be the device's own.
    pub point_size: Option<PointSize>,
    /// Its first three vertices make a triangle that covers every pixel.
    pub covers_target: bool,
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
    pub fn stages(&self) -> impl Iterator<Item = &Compiled> + Clone {
        self.stages.iter().map(Arc::as_ref)
    }

    pub fn stage(&self, stage: Stage) -> Option<&Compiled> {
        self.stages().find(|compiled| compiled.interface.stage == stage)
    }
}

/// `shaders` are a vertex and a fragment stage, or a compute stage.
pub fn link(
    shaders: Vec<Shader>,
    setup: &Setup,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Linked> {
    let mut edges: Vec<_> = shaders.into_iter().map(|shader| Edge::new(shader, sources)).collect();
    let point_size = point_size(&edges[0], setup);
    let covers_target = covers_target(&edges[0], setup);
    let assembly = match &mut edges[..] {
        [vertex, fragment] => Some(join(vertex, fragment, setup)),
        alone => {
            compute::wire(&mut alone[0]);
            None
        }
    };
    let mut next_binding = 0;
    let mut stages = Vec::new();
    for edge in edges.into_iter().rev() {
        let finished =
            edge.close(assembly, diagnostics).map(|closed| finish(closed, setup, &mut next_binding, sources));
        stages.push(finished.and_then(|finished| diagnostics.keep_error(finished.map_err(|error| *error))));
    }
    let stages = stages.into_iter().rev().map(|stage| stage.map(Arc::new)).collect::<Option<_>>()?;
    Some(Linked {
        stages,
        assembly,
        lone_stage: setup.lone_stage,
        marks_nan: setup.marks_nan,
        point_size,
        covers_target,
    })
}

/// A view moves the edges.
fn covers_target(first: &Edge, setup: &Setup) -> bool {
    let Shader { module, entry, .. } = &first.shader;
    let draws_triangles =
        matches!(setup.topology, Topology::Triangles | Topology::TriangleStrip | Topology::TriangleFan);
    let position = first.built_in("gl_Position").filter(|_| draws_triangles && !setup.follows_view);
    position.is_some_and(|position| coverage::covers_target(module, *entry, &position))
}

/// An instrumented stage is left to draw quads.
fn point_size(first: &Edge, setup: &Setup) -> Option<PointSize> {
    let Shader { stage, module, entry, instrument, .. } = &first.shader;
    if *stage != Stage::Vertex || setup.topology != Topology::Points || instrument.is_some() {
        return None;
    }
    PointSize::of(module, *entry, first.built_in("gl_PointSize").as_ref())
}

fn join<'a>(vertex: &mut Edge<'a>, fragment: &mut Edge<'a>, setup: &Setup) -> Assembly {
    if let Some(stage) = setup.lone_stage {
        varyings::leave_open(vertex, fragment, stage);
    }
    let has_flat = setup.lone_stage.is_none() && varyings::connect(vertex, fragment);
    let counts_primitives = fragment.built_in("gl_PrimitiveID").is_some();
    let assembly =
        Assembly::new(setup.topology, has_flat || counts_primitives || !setup.attributes.is_empty());
    vertex::wire(vertex, fragment, setup, assembly);
    fragment::wire(fragment, setup);
    unwritten::warn(fragment, setup);
    assembly
}

fn finish(
    Closed { mut shader, mut externals, interface, trace }: Closed,
    setup: &Setup,
    next_binding: &mut u32,
    sources: &Sources,
) -> Result<Compiled, Box<Diagnostic>> {
    let (uniforms, mut words) =
        lower(&mut shader, &setup.memory).map_err(|fault| shader.stream.diagnose(fault, sources))?;
    let module = &shader.module;
    let stream = &shader.stream;
    let mut bindings = |count| std::mem::replace(next_binding, *next_binding + count);
    externals.block_binding = bindings(1);
    externals.block_members = uniforms.members.values().copied().collect();
    externals.textures = uniforms.samplers.values().map(|&id| (id, bindings(2))).collect();
    memory::declare(&words, module, &mut externals, || bindings(1));

    let printed = print(&shader, &externals);
    let translation = Translation::new(shader.stage, &printed.text).map_err(|refusal| {
        let at = refusal.offset.and_then(|offset| printed.origin(offset)).unwrap_or(module[shader.entry].at);
        let fault = Fault::new(at, "grimoire failed to translate this, through no fault of the shader");
        stream.diagnose(
            fault.note(format!("please report this bug, with the detail: {}", refusal.detail)),
            sources,
        )
    })?;

    let mut listing = describe::Listing::new(&shader, sources);
    listing.add_uniforms(&uniforms, &externals, translation.block_layout());
    memory::list(&mut words, &externals, &mut listing);
    let describe::Listing { resources, declarations, .. } = listing;
    let workgroup = memory::workgroup(&shader, &externals);
    let format =
        if shader.version.is_es() { ShaderFormat::GlslEs } else { ShaderFormat::Glsl }(shader.version.number);
    Ok(Compiled {
        interface: Interface { resources, workgroup, ..interface },
        translation,
        format,
        meta: std::mem::take(&mut shader.meta),
        lowered: Lowered::new(shader, externals),
        declarations,
        trace,
    })
}
