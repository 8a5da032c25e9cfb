//! Quirks: workarounds for the bugs and oddities of particular drivers.
//!
//! `GRIMOIRE_QUIRKS=name,-name` turns quirks on and off, to try a workaround on another driver or to rule it
//! out.
//!
//! To add a workaround for a driver:
//!
//! 1. Add a variant to [`Quirk`], whose comment says what the driver does and what we do about it.
//! 2. List the variant in `Quirk::ALL`, name it in `Quirk::name`, and match the driver in
//!    `Quirk::is_needed_by`.
//! 3. Put the workaround behind `gpu.has_quirk(..)`, where the affected call is made. A change to shader code
//!    is a rewrite in the `grimoire-glsl` crate, which `shader.rs` in this folder applies.
//! 4. Test the workaround on any adapter by naming it in `GRIMOIRE_QUIRKS`, and add it to the manual's list
//!    of quirks.

use grimoire_diagnostics::{Diagnostic, list_of};
use wgpu::{AdapterInfo, Backend};

use crate::render::code;

const VARIABLE: &str = "GRIMOIRE_QUIRKS";

#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    /// lavapipe 22 and 23 recompile some shaders at every draw, which is up to seven times slower, and leak
    /// each result. So each stage reads a copy of its uniforms.
    HideUniformity,
    /// Metal's fast math changes results. So shaders are rewritten to give the same results under it.
    MetalCode,
    /// FXC rejects some valid code and changes results. So shaders are rewritten, and Direct3D gets HLSL that
    /// we generate.
    Direct3dCode,
    /// Metal drops a pass that runs too long, and wgpu is not told. So each pass ends with a marker that
    /// proves it finished.
    MarkPasses,
    /// OpenGL gives a texture one range of mip levels for all its bindings. So if any binding of a texture in
    /// a pass uses mipmaps, all its bindings get them.
    ShareLevels,
    /// lavapipe takes a timestamp only when it reaches the next one. So a dummy timestamp follows the one at
    /// the start of a dispatch.
    FlushTimestamps,
    /// llvmpipe's OpenGL can read a texture for a copy or a dispatch while a draw still writes it. So copies
    /// and dispatches wait for earlier draws.
    AwaitDraws,
    /// lavapipe blocks a submission, uninterruptibly, until the previous one has run. So we wait for the
    /// previous submission ourselves, in a way that can be interrupted.
    AwaitSubmissions,
    /// Draws every point as a quad, and never as a native point. No driver is known to need this.
    QuadPoints,
    /// llvmpipe sets up all the points of a pass before it draws any, which overflows the CPU's cache. So
    /// points are drawn in several smaller passes.
    BatchPoints,
    /// llvmpipe reads half of the 8-bit values as a float that is one bit off. So merged passes do the same.
    ScaleBytes,
    /// lavapipe compiles a shader at its first draw, and the whole device waits for that. So the window first draws a new
    /// pipeline on a second device, which leaves the result in the driver's cache on disk.
    CompileAhead,
}

impl Quirk {
    const ALL: [Self; 12] = [
        Self::HideUniformity,
        Self::MetalCode,
        Self::Direct3dCode,
        Self::MarkPasses,
        Self::ShareLevels,
        Self::FlushTimestamps,
        Self::AwaitDraws,
        Self::AwaitSubmissions,
        Self::QuadPoints,
        Self::BatchPoints,
        Self::ScaleBytes,
        Self::CompileAhead,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::HideUniformity => "veil-uniforms",
            Self::MetalCode => "metal-code",
            Self::Direct3dCode => "direct3d-code",
            Self::MarkPasses => "mark-passes",
            Self::ShareLevels => "share-levels",
            Self::FlushTimestamps => "push-stamps",
            Self::AwaitDraws => "await-draws",
            Self::AwaitSubmissions => "await-submissions",
            Self::QuadPoints => "quad-points",
            Self::BatchPoints => "batch-points",
            Self::ScaleBytes => "scale-bytes",
            Self::CompileAhead => "compile-ahead",
        }
    }

    fn is_needed_by(self, adapter: &AdapterInfo) -> bool {
        let is_mesa = |version: &&str| adapter.driver_info.starts_with(version);
        match self {
            Self::HideUniformity => {
                adapter.driver == "llvmpipe" && ["Mesa 22.", "Mesa 23."].iter().any(is_mesa)
            }
            Self::MetalCode | Self::MarkPasses => adapter.backend == Backend::Metal,
            Self::Direct3dCode => adapter.backend == Backend::Dx12,
            Self::ShareLevels => adapter.backend == Backend::Gl,
            Self::FlushTimestamps | Self::AwaitSubmissions | Self::CompileAhead => {
                adapter.driver == "llvmpipe"
            }
            Self::AwaitDraws => adapter.backend == Backend::Gl && adapter.name.starts_with("llvmpipe"),
            Self::QuadPoints => false,
            Self::BatchPoints | Self::ScaleBytes => adapter.name.starts_with("llvmpipe"),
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

/// The quirks that are in force on an adapter, after the overrides of `GRIMOIRE_QUIRKS`.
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
