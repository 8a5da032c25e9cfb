//! The calls into naga: parsing and validating our lowered text, and writing other languages.

use std::sync::Arc;

use grimoire_diagnostics::Diagnostic;
use naga::back::{msl, spv, wgsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::code;
use crate::interface::Stage;

/// naga rejected text that this crate generated, which is a bug here and not in the user's shader.
#[derive(Debug)]
pub struct NagaError {
    /// naga's message, or the message of its panic.
    pub detail: String,
    /// The byte of the text at which naga found the error.
    pub offset: Option<usize>,
}

/// The error for a failure in naga, with naga's own message as `detail`.
pub fn untranslatable(detail: &str) -> Diagnostic {
    Diagnostic::error(
        code::INTERNAL_ERROR,
        "grimoire failed to translate this, through no fault of the shader",
    )
    .note(format!("please report this bug, with the detail: {detail}"))
}

/// A language that a compiled stage can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// The plain Vulkan GLSL that lowering produces and naga parses.
    Glsl,
    /// SPIR-V, for Vulkan.
    SpirV,
    /// The Metal Shading Language.
    Msl,
    /// HLSL, for Direct3D 12.
    Hlsl,
    /// WGSL, for WebGPU.
    Wgsl,
}

/// A stage as naga has parsed and validated it.
pub struct Translation {
    /// The validated module.
    pub module: naga::Module,
    info: ModuleInfo,
    /// The lowered GLSL that naga parsed. Stages with equal text have equal modules.
    pub text: Arc<str>,
}

fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn guarded<T>(work: impl FnOnce() -> Result<T, NagaError>) -> Result<T, NagaError> {
    grimoire_diagnostics::guard::guarded(work)
        .unwrap_or_else(|detail| Err(NagaError { detail, offset: None }))
}

impl Translation {
    /// Parses and validates `text`, which must be Vulkan GLSL that naga accepts as it is.
    pub fn new(stage: Stage, text: &str) -> Result<Self, NagaError> {
        let stage = match stage {
            Stage::Vertex => naga::ShaderStage::Vertex,
            Stage::Fragment => naga::ShaderStage::Fragment,
            Stage::Compute => naga::ShaderStage::Compute,
        };
        let start = |span: naga::Span| span.to_range().map(|range| range.start);
        guarded(|| {
            let mut module =
                naga::front::glsl::Frontend::default().parse(&stage.into(), text).map_err(|refused| {
                    let first = &refused.errors[0];
                    NagaError { detail: first.kind.to_string(), offset: start(first.meta) }
                })?;
            super::fix_up::fix_up(&mut module);
            let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
            let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module).map_err(
                |refused| NagaError {
                    detail: with_causes(refused.as_inner()),
                    offset: refused.spans().filter_map(|(span, _)| start(*span)).last(),
                },
            )?;
            Ok(Self { module, info, text: text.into() })
        })
    }

    /// The number of SPIR-V instructions, from the first function on. `None` if the module cannot be written as SPIR-V.
    pub fn instruction_count(&self) -> Option<usize> {
        const HEADER_WORDS: usize = 5;
        const OP_FUNCTION: u32 = 54;
        let words = self.spirv().ok()?;
        let starts = std::iter::successors(Some(HEADER_WORDS), |start| {
            Some(start + (words[*start] >> 16) as usize).filter(|next| *next < words.len())
        });
        Some(starts.skip_while(|&start| words[start] & 0xffff != OP_FUNCTION).count())
    }

    /// The offset of each member of the uniform block, and the size of the block.
    pub(crate) fn block_layout(&self) -> Option<(Vec<u32>, u32)> {
        let (_, block) = self
            .module
            .global_variables
            .iter()
            .find(|(_, global)| global.space == naga::AddressSpace::Uniform)?;
        let naga::TypeInner::Struct { members, span } = &self.module.types[block.ty].inner else {
            return None;
        };
        Some((members.iter().map(|member| member.offset).collect(), span.next_multiple_of(16)))
    }

    /// Writes the module as SPIR-V. An error is naga's message.
    pub fn spirv(&self) -> Result<Vec<u32>, String> {
        // Lowering has bounded the loops. A second counter would keep drivers from unrolling them.
        let options = spv::Options { force_loop_bounding: false, ..Default::default() };
        self.written(|module, info| spv::write_vec(module, info, &options, None))
    }

    /// Writes the module in the Metal Shading Language. An error is naga's message.
    pub fn msl(&self) -> Result<String, String> {
        // Lowering has bounded the loops, and cleared shared memory.
        let options = msl::Options {
            lang_version: (2, 1),
            force_loop_bounding: false,
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        };
        let pipeline = msl::PipelineOptions::default();
        let (text, _) = self.written(|module, info| msl::write_string(module, info, &options, &pipeline))?;
        Ok(text)
    }

    /// Writes the module as WGSL. An error is naga's message.
    pub fn wgsl(&self) -> Result<String, String> {
        let text =
            self.written(|module, info| wgsl::write_string(module, info, wgsl::WriterFlags::empty()))?;
        // naga rounds the largest float up, to a number that browsers find out of range.
        let text = text.replace(&format!("{}f", f32::MAX), "0x1.fffffep+127f");
        // GLSL allows a derivative in any branch.
        Ok(format!("diagnostic(off, derivative_uniformity);\n\n{text}"))
    }

    /// Runs one of naga's writers.
    pub(crate) fn written<T, E: std::error::Error>(
        &self,
        write: impl FnOnce(&naga::Module, &ModuleInfo) -> Result<T, E>,
    ) -> Result<T, String> {
        let naga_error = |error: E| NagaError { detail: with_causes(&error), offset: None };
        guarded(|| write(&self.module, &self.info).map_err(naga_error))
            .map_err(|naga_error| naga_error.detail)
    }
}
