//! A stage as a module of the device, in the form that its driver needs.

use std::borrow::Cow;

use super::Gpu;
use super::quirks::Quirk;
use crate::glsl::{Compiled, ENTRY_POINT, Linked, Platform, hlsl, veil_uniforms};
use crate::source::Diagnostic;

/// `stage` is one of those of `linked`.
pub fn module(
    gpu: &Gpu,
    linked: &Linked,
    stage: &Compiled,
    label: Option<&str>,
) -> Result<wgpu::ShaderModule, Diagnostic> {
    if gpu.has_quirk(Quirk::Direct3dCode) && gpu.has(wgpu::Features::PASSTHROUGH_SHADERS) {
        return Ok(from_hlsl(gpu, &hlsl(linked, stage).map_err(untranslatable)?, label));
    }
    let mut module = match platform(gpu) {
        Some(platform) => stage.lowered.adapt(platform).map_err(untranslatable)?.module,
        None => stage.translation.module.clone(),
    };
    if gpu.has_quirk(Quirk::VeilUniforms) {
        veil_uniforms(&mut module);
    }
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
    let checks =
        wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: every loop ends, since lowering counts the turns of those that it cannot prove to.
    Ok(unsafe {
        gpu.device.create_shader_module_trusted(wgpu::ShaderModuleDescriptor { label, source }, checks)
    })
}

fn platform(gpu: &Gpu) -> Option<Platform> {
    if gpu.has_quirk(Quirk::Direct3dCode) {
        Some(Platform::Direct3d)
    } else {
        gpu.has_quirk(Quirk::MetalCode).then_some(Platform::Metal)
    }
}

fn from_hlsl(gpu: &Gpu, text: &str, label: Option<&str>) -> wgpu::ShaderModule {
    let entry_point =
        wgpu::PassthroughShaderEntryPoint { name: ENTRY_POINT.into(), workgroup_size: (0, 0, 0) };
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        label,
        entry_points: vec![entry_point].into(),
        hlsl: Some(text.into()),
        ..Default::default()
    };
    // SAFETY: naga wrote the text from a validated module, with its bounds checks and with wgpu's registers.
    unsafe { gpu.device.create_shader_module_passthrough(descriptor) }
}

fn untranslatable(detail: String) -> Diagnostic {
    Diagnostic::error("grimoire failed to translate this for the adapter, through no fault of the shader")
        .note(format!("please report this bug, with the detail: {detail}"))
}
