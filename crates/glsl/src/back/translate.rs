//! The calls into naga: parsing and validating our lowered text, and writing other languages.

use std::sync::Arc;

use naga::back::{msl, spv, wgsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::interface::Stage;

/// naga refused text that we wrote, which is our bug and not the user's.
#[derive(Debug)]
pub struct Refusal {
    pub detail: String,
    pub offset: Option<usize>,
}

/// A language that a compiled stage can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// The plain Vulkan GLSL that naga is given.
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

pub struct Translation {
    pub module: naga::Module,
    info: ModuleInfo,
    /// What naga was given. Stages with the same text are the same module.
    pub text: Arc<str>,
}

fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn guarded<T>(work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    grimoire_diagnostics::guard::guarded(work).unwrap_or_else(|detail| Err(Refusal { detail, offset: None }))
}

impl Translation {
    pub fn new(stage: Stage, text: &str) -> Result<Self, Refusal> {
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
                    Refusal { detail: first.kind.to_string(), offset: start(first.meta) }
                })?;
            super::mend::mend(&mut module);
            let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
            let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module).map_err(
                |refused| Refusal {
                    detail: with_causes(refused.as_inner()),
                    offset: refused.spans().filter_map(|(span, _)| start(*span)).last(),
                },
            )?;
            Ok(Self { module, info, text: text.into() })
        })
    }

    /// Those of its SPIR-V from the first function on.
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

    pub fn spirv(&self) -> Result<Vec<u32>, String> {
        self.written(|module, info| spv::write_vec(module, info, &spv::Options::default(), None))
    }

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

    pub fn wgsl(&self) -> Result<String, String> {
        self.written(|module, info| wgsl::write_string(module, info, wgsl::WriterFlags::empty()))
    }

    /// Runs one of naga's writers.
    pub(crate) fn written<T, E: std::error::Error>(
        &self,
        write: impl FnOnce(&naga::Module, &ModuleInfo) -> Result<T, E>,
    ) -> Result<T, String> {
        let refusal = |error: E| Refusal { detail: with_causes(&error), offset: None };
        guarded(|| write(&self.module, &self.info).map_err(refusal)).map_err(|refusal| refusal.detail)
    }
}
