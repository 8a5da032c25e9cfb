//! What is done differently for certain drivers, and why.
//!
//! `GRIMOIRE_QUIRKS=name,-name` turns remedies on and off, to try one on another driver or to rule it out.

use grimoire_diagnostics::{Diagnostic, list_of};
use wgpu::{AdapterInfo, Backend};

use crate::render::code;

const VARIABLE: &str = "GRIMOIRE_QUIRKS";

#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    /// lavapipe 22 and 23 compile some shaders again at each draw. Stages read a copy of their uniforms.
    VeilUniforms,
    /// Metal's fast mathematics changes results. Stages are adapted to it.
    MetalCode,
    /// FXC refuses valid code and changes results. Stages are adapted to it, and Direct3D gets our own HLSL.
    Direct3dCode,
    /// Metal drops a pass that runs too long, and wgpu does not hear of it. Each pass leaves a mark as it ends.
    MarkPasses,
    /// OpenGL gives a texture one range of levels for all its bindings. If one in a pass sees mipmaps, all do.
    ShareLevels,
    /// lavapipe takes a timestamp only when it meets the next. An idle one follows that of a dispatch's start.
    PushStamps,
    /// llvmpipe's OpenGL can read a texture for a copy or a dispatch while a draw still writes it. They wait for the draws.
    AwaitDraws,
    /// lavapipe holds a submission until the one before has run, and nothing can interrupt that. We wait for it ourselves.
    AwaitSubmissions,
    /// Every point is drawn as a quad. No driver is known to need it.
    QuadPoints,
    /// llvmpipe sets up all of a pass's points before it draws any, and then waits for memory. They are drawn in several passes.
    BatchPoints,
}

impl Quirk {
    const ALL: [Self; 10] = [
        Self::VeilUniforms,
        Self::MetalCode,
        Self::Direct3dCode,
        Self::MarkPasses,
        Self::ShareLevels,
        Self::PushStamps,
        Self::AwaitDraws,
        Self::AwaitSubmissions,
        Self::QuadPoints,
        Self::BatchPoints,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::VeilUniforms => "veil-uniforms",
            Self::MetalCode => "metal-code",
            Self::Direct3dCode => "direct3d-code",
            Self::MarkPasses => "mark-passes",
            Self::ShareLevels => "share-levels",
            Self::PushStamps => "push-stamps",
            Self::AwaitDraws => "await-draws",
            Self::AwaitSubmissions => "await-submissions",
            Self::QuadPoints => "quad-points",
            Self::BatchPoints => "batch-points",
        }
    }

    fn is_needed_by(self, adapter: &AdapterInfo) -> bool {
        let is_mesa = |version: &&str| adapter.driver_info.starts_with(version);
        match self {
            Self::VeilUniforms => {
                adapter.driver == "llvmpipe" && ["Mesa 22.", "Mesa 23."].iter().any(is_mesa)
            }
            Self::MetalCode | Self::MarkPasses => adapter.backend == Backend::Metal,
            Self::Direct3dCode => adapter.backend == Backend::Dx12,
            Self::ShareLevels => adapter.backend == Backend::Gl,
            Self::PushStamps | Self::AwaitSubmissions => adapter.driver == "llvmpipe",
            Self::AwaitDraws => adapter.backend == Backend::Gl && adapter.name.starts_with("llvmpipe"),
            Self::QuadPoints => false,
            Self::BatchPoints => adapter.name.starts_with("llvmpipe"),
        }
    }

    fn named(name: &str) -> Result<Self, Diagnostic> {
        Self::ALL.into_iter().find(|quirk| quirk.name() == name).ok_or_else(|| {
            Diagnostic::error(
                code::BAD_ENVIRONMENT,
                format!("{VARIABLE} names `{name}`, which is not a quirk"),
            )
            .note(format!("there are {}", list_of(Self::ALL.map(Self::name), "and")))
        })
    }
}

/// Those that are in force on an adapter.
pub fn of(adapter: &AdapterInfo) -> Result<Vec<Quirk>, Diagnostic> {
    let mut quirks: Vec<_> = Quirk::ALL.into_iter().filter(|quirk| quirk.is_needed_by(adapter)).collect();
    let overrides = std::env::var(VARIABLE).unwrap_or_default();
    for word in overrides.split([',', ' ']).filter(|word| !word.is_empty()) {
        let named = Quirk::named(word.trim_start_matches('-'))?;
        quirks.retain(|quirk| *quirk != named);
        if !word.starts_with('-') {
            quirks.push(named);
        }
    }
    Ok(quirks)
}
