//! The simple API: from source texts to naga modules in one call.

// Compiling takes far longer than moving a report does, and a plain `Report` is easier to use than a boxed one.
#![allow(clippy::result_large_err)]

mod images;
mod options;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostic, Report};

use crate::back::translate::untranslatable;
use crate::check::analyse::{Shader, analyse};
use crate::check::unit::{DefaultMain, Unit};
use crate::front::lex::is_identifier;
use crate::front::preprocess::IncludePaths;
use crate::interface::{Interface, Stage, Topology};
use crate::ir::tree::Role;
use crate::ir::types::Type;
use crate::link::{LinkOptions, Linked, VertexRules, link_by};
use crate::{Language, code, on_large_stack};

pub use options::{CompileOptions, ShaderSource};

/// A compiled vertex, fragment or compute stage.
#[derive(Clone)]
pub struct CompiledStage {
    /// The validated module, for `wgpu::ShaderSource::Naga`. The entry point is [`ENTRY_POINT`](crate::ENTRY_POINT).
    pub module: naga::Module,
    /// The stage's inputs and outputs, and the resources to bind.
    pub interface: Interface,
    linked: Arc<Linked>,
    /// The stage's index in `linked.stages`.
    index: usize,
}

impl CompiledStage {
    /// Writes the stage in another language: as native-endian words for SPIR-V, and as UTF-8 for the others.
    ///
    /// MSL, HLSL and WGSL always get the rewrites that their compilers need, and the other languages never do, whatever
    /// [`CompileOptions::platform`] was.
    pub fn write(&self, language: Language) -> Result<Vec<u8>, Report> {
        let written = on_large_stack(|| self.linked.write(&self.linked.stages[self.index], language));
        written.map_err(|detail| {
            let message =
                format!("the {} stage cannot be written as {language:?}", self.interface.stage.name());
            Diagnostic::error(code::UNTRANSLATABLE, message)
                .note(format!("the translator says: {detail}"))
                .into()
        })
    }
}

impl fmt::Debug for CompiledStage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("CompiledStage").field("interface", &self.interface).finish_non_exhaustive()
    }
}

/// The two stages of a render pipeline.
#[derive(Clone, Debug)]
pub struct RenderProgram {
    /// The vertex stage.
    pub vertex: CompiledStage,
    /// The fragment stage.
    pub fragment: CompiledStage,
    /// The warnings, which may be none.
    pub warnings: Report,
}

/// The stage of a compute pipeline.
#[derive(Clone, Debug)]
pub struct ComputeProgram {
    /// The compute stage.
    pub compute: CompiledStage,
    /// The warnings, which may be none.
    pub warnings: Report,
}

/// Compiles a vertex shader and a fragment shader, and matches their varyings by location or else by name.
///
/// ```
/// use grimoire_glsl::{CompileOptions, compile_render};
///
/// let vertex = "attribute vec2 position; varying vec2 uv;
///     void main() { uv = position; gl_Position = vec4(position, 0, 1); }";
/// let fragment = "varying vec2 uv; void main() { gl_FragColor = vec4(uv, 0, 1); }";
/// let program = compile_render(vertex, fragment, &CompileOptions::default())?;
///
/// let position = &program.vertex.interface.inputs[0];
/// assert_eq!((position.label.name.as_str(), position.location), ("position", Some(0)));
/// # Ok::<(), grimoire_glsl::Report>(())
/// ```
pub fn compile_render<'a>(
    vertex: impl Into<ShaderSource<'a>>,
    fragment: impl Into<ShaderSource<'a>>,
    options: &CompileOptions,
) -> Result<RenderProgram, Report> {
    let [vertex, fragment] = [vertex.into(), fragment.into()];
    let ([vertex, fragment], warnings) = Compilation::run(options, |compilation| {
        let vertex = compilation.analyse(Stage::Vertex, vertex);
        let fragment = compilation.analyse(Stage::Fragment, fragment);
        Some([vertex?, fragment?])
    })?;
    Ok(RenderProgram { vertex, fragment, warnings })
}

/// Compiles a fragment shader, with a generated vertex stage that covers the target.
///
/// Draw three vertices as a triangle list, with no vertex buffer. Every `vec2` varying that the shader reads, whatever its
/// name, runs from 0 to 1 across the target in the same direction as `gl_FragCoord`.
pub fn compile_fragment<'a>(
    source: impl Into<ShaderSource<'a>>,
    options: &CompileOptions,
) -> Result<RenderProgram, Report> {
    let source = source.into();
    let ([vertex, fragment], warnings) = Compilation::run(options, |compilation| {
        let fragment = compilation.analyse(Stage::Fragment, source)?;
        Some([compilation.full_screen_vertex_stage(&fragment)?, fragment])
    })?;
    Ok(RenderProgram { vertex, fragment, warnings })
}

/// Compiles a compute shader. The size of its workgroup is in [`Interface::workgroup`].
pub fn compile_compute<'a>(
    source: impl Into<ShaderSource<'a>>,
    options: &CompileOptions,
) -> Result<ComputeProgram, Report> {
    let source = source.into();
    let ([compute], warnings) =
        Compilation::run(options, |compilation| Some([compilation.analyse(Stage::Compute, source)?]))?;
    Ok(ComputeProgram { compute, warnings })
}

/// The state of one call. Each method returns `None` after adding an error to the report.
struct Compilation<'a> {
    options: &'a CompileOptions,
    report: Report,
}

impl Compilation<'_> {
    /// On the large stack, links the stages that `analyse_stages` gives. The report that comes with them has the warnings.
    fn run<const N: usize>(
        options: &CompileOptions,
        analyse_stages: impl FnOnce(&mut Compilation) -> Option<[Shader; N]> + Send,
    ) -> Result<([CompiledStage; N], Report), Report> {
        on_large_stack(|| {
            let mut compilation = Compilation { options, report: Report::default() };
            let stages = analyse_stages(&mut compilation)
                .and_then(|shaders| compilation.link(shaders.into(), Topology::Triangles))
                .and_then(|linked| compilation.finish(linked));
            match stages {
                Some(stages) => {
                    Ok((stages.try_into().expect("linking keeps every stage"), compilation.report))
                }
                None => Err(compilation.report),
            }
        })
    }

    fn analyse(&mut self, stage: Stage, source: ShaderSource) -> Option<Shader> {
        let Report { sources, diagnostics } = &mut self.report;
        let options = self.options;
        let file = diagnostics.keep_error(source.load(sources))?;
        let mut unit =
            Unit { host_defines: options.defines.clone(), ..Unit::new(stage, options.version, vec![file]) };
        if let Some(text) = &options.prelude {
            unit.preludes.push(sources.add_host("prelude", text));
        }
        if stage == Stage::Fragment
            && let Some(text) = &options.default_fragment_main
        {
            let file = sources.add_host("default main", text);
            unit.default_mains.push(DefaultMain { file, is_epilogue: true, calls: None });
        }
        analyse(&unit, &IncludePaths::search_path(&options.include_folders), sources, diagnostics)
    }

    /// Generates a vertex stage that draws one triangle over the target, and writes each of the fragment stage's `vec2` inputs.
    fn full_screen_vertex_stage(&mut self, fragment: &Shader) -> Option<Shader> {
        let mut names = BTreeSet::new();
        for variable in &fragment.module.variables {
            if let Role::Input(port) = &variable.role
                && variable.ty == Type::vec(2)
                && is_identifier(&port.link_name)
            {
                names.insert(&port.link_name);
            }
        }
        let outputs: String = names.iter().map(|name| format!("out vec2 {name};\n")).collect();
        let stores: String =
            names.iter().map(|name| format!("{name} = gl_Position.xy * 0.5 + 0.5;\n")).collect();
        let position = "gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, 0, 1);";
        let text = format!("{outputs}void main() {{\n{position}\n{stores}}}\n");

        let Report { sources, diagnostics } = &mut self.report;
        let file = sources.add_host("full-screen vertex stage", &text);
        analyse(
            &Unit::new(Stage::Vertex, fragment.version, vec![file]),
            &IncludePaths::default(),
            sources,
            diagnostics,
        )
    }

    fn link(&mut self, shaders: Vec<Shader>, topology: Topology) -> Option<Linked> {
        let setup = LinkOptions {
            topology,
            attributes: &[],
            colour_targets: self.options.colour_targets,
            has_depth: self.options.has_depth,
            follows_view: false,
            offset_samplers: Vec::new(),
            lone_stage: None,
            memory: shaders.iter().flat_map(images::declared).collect(),
            marks_nan: false,
        };
        let Report { sources, diagnostics } = &mut self.report;
        let linked = link_by(VertexRules::Wgpu, shaders, &setup, sources, diagnostics)?;
        diagnostics.extend(linked.stages().flat_map(|stage| images::without_format(stage, &setup.memory)));
        if diagnostics.has_errors() { None } else { Some(linked) }
    }

    fn finish(&mut self, linked: Linked) -> Option<Vec<CompiledStage>> {
        let linked = Arc::new(linked);
        let mut stages = Vec::new();
        for (index, stage) in linked.stages().enumerate() {
            let module = match self.options.platform {
                Some(platform) => {
                    let adapted = stage.lowered.adapt(platform).map_err(|detail| untranslatable(&detail));
                    self.report.diagnostics.keep_error(adapted)?.module
                }
                None => stage.translation.module.clone(),
            };
            stages.push(CompiledStage {
                module,
                interface: stage.interface.clone(),
                linked: linked.clone(),
                index,
            });
        }
        Some(stages)
    }
}

/// For the unit tests of what only [`Linked`] shows: links a vertex stage to a fragment stage that reads nothing.
#[cfg(test)]
pub fn link_vertex(vertex: &str, topology: Topology) -> Linked {
    let mut compilation = Compilation { options: &CompileOptions::default(), report: Report::default() };
    let stages = [(Stage::Vertex, vertex), (Stage::Fragment, "out vec4 c; void main() { c++; }")];
    let shaders = stages.map(|(stage, text)| compilation.analyse(stage, text.into()).unwrap());
    compilation.link(shaders.into(), topology).unwrap()
}
