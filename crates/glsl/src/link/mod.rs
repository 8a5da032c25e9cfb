//! Links the stages of a pass, then lowers and translates each stage.
//!
//! To the user's code, inputs and outputs are plain globals. The entry point copies them from and to the pipeline's real
//! inputs and outputs.

mod assembly;
mod compute;
mod coverage;
mod describe;
mod fragment;
mod instrument;
mod memory;
mod offset_textures;
mod texture_reads;
mod unwritten;
mod varyings;
mod vertex;
mod wrapper;
mod write;

use std::collections::HashMap;
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostic, Diagnostics, Sources, Span};

use crate::analysis::points::PointSize;
use crate::back::adapt::Lowered;
use crate::back::print::print;
use crate::back::translate::{Translation, untranslatable};
use crate::check::analyse::Shader;
use crate::check::error::Error;
use crate::instrument::{ProbeBuffer, Trace};
use crate::interface::{Interface, ShaderFormat, Stage, Topology};
use crate::lower::{BoundMemory, lower};
use crate::meta::Meta;
use wrapper::{EntryWrapper, WrappedStage};

pub use assembly::{Assembly, DrawPrimitive};
pub use coverage::clip_position;
pub(crate) use coverage::triangle_covers_target;

/// An `int` uniform that linking may add: the number of vertices that OpenGL would draw. No GLSL identifier can clash with
/// this name.
pub const VERTEX_COUNT: &str = "grimoire.vertex_count";
/// An `int` uniform that linking may add. Set it to 1 on wgpu's OpenGL back end, which alone takes flat varyings from the
/// last drawn vertex, and to 0 elsewhere.
pub const PROVOKING_SHIFT: &str = "grimoire.corner_turn";
/// A `vec2` uniform that linking adds for points: the size of the whole picture in pixels.
pub const TARGET_SIZE: &str = "grimoire.target_size";
/// A `vec2` uniform that [`LinkOptions::follows_view`] adds: the offset in pixels that is added to `gl_FragCoord`.
pub const VIEW_ORIGIN: &str = "grimoire.view_origin";
/// A `vec4` uniform that [`LinkOptions::follows_view`] adds: clip-space x and y are scaled by its xy, and then offset by its zw.
pub const VIEW_MAPPING: &str = "grimoire.view_mapping";
/// A `vec2` uniform that [`LinkOptions::offset_samplers`] adds: the offset in texels that those textures were drawn with.
pub const PIXEL_OFFSET: &str = "grimoire.pixel_offset";

/// What linking must know about the pipeline: what a pass draws, and into what.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct LinkOptions {
    /// How the user's vertices form primitives.
    pub topology: Topology,
    /// The name and the float count of each vertex attribute, by location. If there are any, each primitive in the vertex
    /// buffer must have its last vertex first.
    pub attributes: &'static [(&'static str, u8)],
    /// The number of colour attachments.
    pub colour_targets: u32,
    /// Whether there is a depth attachment.
    pub has_depth: bool,
    /// Whether the target may hold only a tile of the picture, or be offset from it. See [`VIEW_ORIGIN`] and
    /// [`VIEW_MAPPING`].
    pub follows_view: bool,
    /// The 2D samplers whose textures were drawn with a sub-pixel offset. See [`PIXEL_OFFSET`].
    pub offset_samplers: Vec<String>,
    /// Set if this stage is compiled only for inspection, without its real partner stage.
    pub lone_stage: Option<Stage>,
    /// The buffers that the host binds to storage blocks and images.
    pub memory: Vec<BoundMemory>,
    /// Whether to set alpha to 1 where the colour has a NaN, and to 0 elsewhere. On lavapipe this costs a fraction of what
    /// an instrument does.
    pub marks_nan: bool,
}

/// A stage that is linked, lowered and translated.
pub struct Compiled {
    /// The stage's inputs, outputs and resources.
    pub interface: Interface,
    /// The naga module.
    pub translation: Translation,
    /// The lowered tree, for rewrites that only some platforms need.
    pub lowered: Lowered,
    /// The language and version of the source.
    pub format: ShaderFormat,
    /// The `<meta>` entries in the source's comments.
    pub meta: Vec<Meta>,
    /// Where the user's own uniforms, samplers and storage blocks are declared.
    pub declarations: HashMap<String, Span>,
    /// How to read the stage's trace. `None` unless the stage is instrumented.
    pub trace: Option<Trace>,
}

/// The compiled stages of one pipeline.
pub struct Linked {
    /// A vertex and a fragment stage, or a compute stage.
    pub stages: Vec<Arc<Compiled>>,
    /// How to draw the topology. `None` for a compute stage.
    pub assembly: Option<Assembly>,
    /// Set if only this stage is the user's, and the other stage is a placeholder.
    pub lone_stage: Option<Stage>,
    /// Whether alpha marks NaN, as [`LinkOptions::marks_nan`] asks.
    pub marks_nan: bool,
    /// A bound on the size of points. `None` unless the program draws points that could be native points.
    pub point_size: Option<PointSize>,
    /// Whether the first three vertices make a triangle that covers every pixel.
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
    /// The stages, in pipeline order.
    pub fn stages(&self) -> impl Iterator<Item = &Compiled> + Clone {
        self.stages.iter().map(Arc::as_ref)
    }

    /// The stage of this kind, if there is one.
    pub fn stage(&self, stage: Stage) -> Option<&Compiled> {
        self.stages().find(|compiled| compiled.interface.stage == stage)
    }
}

/// Whose rules decide how vertices are fetched and assembled into primitives.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum VertexRules {
    /// The last vertex of a primitive gives its flat varyings, and the attributes are those of [`LinkOptions::attributes`].
    OpenGl,
    /// Vertices are not reordered for flat varyings, and the attributes are as the shader declares them.
    Wgpu,
}

/// Links and compiles `shaders`, which are a vertex and a fragment stage, or a compute stage. Returns `None` after adding an
/// error to `diagnostics`.
pub fn link(
    shaders: Vec<Shader>,
    setup: &LinkOptions,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Linked> {
    link_by(VertexRules::OpenGl, shaders, setup, sources, diagnostics)
}

pub(crate) fn link_by(
    rules: VertexRules,
    shaders: Vec<Shader>,
    setup: &LinkOptions,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Linked> {
    let mut wrappers: Vec<_> = shaders.into_iter().map(|shader| EntryWrapper::new(shader, sources)).collect();
    let point_size = point_size(&wrappers[0], setup);
    let covers_target = covers_target(&wrappers[0], setup);
    let assembly = match &mut wrappers[..] {
        [vertex, fragment] => Some(join(vertex, fragment, setup, rules)),
        alone => {
            compute::wire(&mut alone[0]);
            None
        }
    };
    let mut next_binding = 0;
    let mut stages = Vec::new();
    for wrapper in wrappers.into_iter().rev() {
        let finished = wrapper
            .close(assembly, diagnostics)
            .map(|closed| finish(closed, setup, &mut next_binding, sources));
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

/// Whether the vertex stage draws a full-screen triangle. The answer is no when following a view, which moves the triangle's
/// edges.
fn covers_target(first: &EntryWrapper, setup: &LinkOptions) -> bool {
    let Shader { module, entry, .. } = &first.shader;
    let draws_triangles =
        matches!(setup.topology, Topology::Triangles | Topology::TriangleStrip | Topology::TriangleFan);
    if !draws_triangles || setup.follows_view {
        return false;
    }
    let position = first.built_in("gl_Position");
    position.is_some_and(|position| coverage::covers_target(module, *entry, &position))
}

/// The bound on point sizes, if native points are possible. An instrumented stage always draws quads.
fn point_size(first: &EntryWrapper, setup: &LinkOptions) -> Option<PointSize> {
    let Shader { stage, module, entry, instrument, .. } = &first.shader;
    if *stage != Stage::Vertex || setup.topology != Topology::Points || instrument.is_some() {
        return None;
    }
    PointSize::of(module, *entry, first.built_in("gl_PointSize").as_ref())
}

fn join<'a>(
    vertex: &mut EntryWrapper<'a>,
    fragment: &mut EntryWrapper<'a>,
    setup: &LinkOptions,
    rules: VertexRules,
) -> Assembly {
    if let Some(stage) = setup.lone_stage {
        varyings::leave_open(vertex, fragment, stage);
    }
    let has_flat = setup.lone_stage.is_none() && varyings::connect(vertex, fragment);
    let counts_primitives = fragment.built_in("gl_PrimitiveID").is_some();
    let needs_last_vertex = has_flat || counts_primitives || !setup.attributes.is_empty();
    let assembly = Assembly::new(setup.topology, rules == VertexRules::OpenGl && needs_last_vertex);
    if rules == VertexRules::Wgpu || setup.lone_stage == Some(Stage::Vertex) {
        vertex::own_attributes(vertex);
    } else {
        vertex::attributes(vertex, setup);
    }
    vertex::wire(vertex, fragment, setup, assembly);
    fragment::wire(fragment, setup);
    unwritten::warn(fragment, setup);
    assembly
}

fn finish(
    WrappedStage { mut shader, mut externals, interface, trace }: WrappedStage,
    setup: &LinkOptions,
    next_binding: &mut u32,
    sources: &Sources,
) -> Result<Compiled, Box<Diagnostic>> {
    let mut memory = setup.memory.clone();
    if trace.is_some() {
        memory.extend(ProbeBuffer::images());
    }
    let (uniforms, mut words) = offset_textures::correct_reads(&mut shader, &setup.offset_samplers)
        .and_then(|()| lower(&mut shader, &memory))
        .map_err(|error| shader.stream.diagnose(error, sources))?;
    let module = &shader.module;
    let stream = &shader.stream;
    let mut bindings = |count| std::mem::replace(next_binding, *next_binding + count);
    externals.block_binding = bindings(1);
    externals.block_members = uniforms.members.values().copied().collect();
    externals.textures = uniforms.samplers.values().map(|&id| (id, bindings(2))).collect();
    memory::declare(&words, module, &mut externals, || bindings(1));

    let printed = print(module, shader.stage, shader.entry, &externals);
    let translation = Translation::new(shader.stage, &printed.text).map_err(|naga_error| {
        let at =
            naga_error.offset.and_then(|offset| printed.origin(offset)).unwrap_or(module[shader.entry].at);
        let Diagnostic { code, message, notes, .. } = untranslatable(&naga_error.detail);
        stream.diagnose(notes.into_iter().fold(Error::new(code, at, message), Error::note), sources)
    })?;

    let mut resource_list = describe::ResourceList::new(&shader, sources);
    resource_list.add_uniforms(&uniforms, &externals, translation.block_layout());
    memory::list(&mut words, &externals, &mut resource_list);
    let describe::ResourceList { resources, declarations, .. } = resource_list;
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
