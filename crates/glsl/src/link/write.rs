//! Writes a linked stage in each output language, with the rewrites that the language's platform needs.

use super::{Compiled, Linked};
use crate::back::adapt::Platform;
use crate::back::hlsl::hlsl;
use crate::back::translate::Language;

impl Linked {
    /// Writes `stage`, which must be one of this program's stages, in `language`. An error is naga's message.
    pub fn write(&self, stage: &Compiled, language: Language) -> Result<Vec<u8>, String> {
        Ok(match language {
            Language::Glsl => stage.translation.text.as_bytes().into(),
            Language::SpirV => bytemuck::cast_slice(&stage.translation.spirv()?).into(),
            Language::Msl => stage.lowered.adapt(Platform::Metal)?.msl()?.into(),
            Language::Hlsl => hlsl(self, stage)?.into(),
            Language::Wgsl => stage.lowered.adapt_to_browsers()?.wgsl()?.into(),
        })
    }
}
