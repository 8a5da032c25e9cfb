//! A linked stage in each language, as its platform would be given it.

use super::{Compiled, Linked};
use crate::back::adapt::Platform;
use crate::back::hlsl::hlsl;
use crate::back::translate::Language;

impl Linked {
    /// `stage` is one of its own. An error is the translator's reason.
    pub fn write(&self, stage: &Compiled, language: Language) -> Result<Vec<u8>, String> {
        Ok(match language {
            Language::Glsl => stage.translation.text.as_bytes().into(),
            Language::SpirV => bytemuck::cast_slice(&stage.translation.spirv()?).into(),
            Language::Msl => stage.lowered.adapt(Platform::Metal)?.msl()?.into(),
            Language::Hlsl => hlsl(self, stage)?.into(),
            Language::Wgsl => stage.translation.wgsl()?.into(),
        })
    }
}
