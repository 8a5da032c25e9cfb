//! Creates the shader module of a compiled stage, in the form that the device's driver needs.

use std::borrow::Cow;

use grimoire_diagnostics::Diagnostic;
use grimoire_diagnostics::code::INTERNAL_ERROR;
use grimoire_glsl::low_level::{Compiled, Linked, allow_unrolling, hide_uniformity, hlsl};
use grimoire_glsl::{ENTRY_POINT, Platform};

use super::failure::explain;
use super::quirks::Quirk;
use crate::render::gpu::Gpu;

/// Creates a module for each stage, and calls `make` to build a pipeline from them. If FXC objects to a
/// `[loop]` attribute, the attribute is removed and `make` is called again.
pub fn with_modules<P>(
    gpu: &Gpu,
    linked: &Linked,
    label: Option<&str>,
    make: impl Fn(&[wgpu::ShaderModule]) -> P,
) -> Result<P, Diagnostic> {
    if !(gpu.has_quirk(Quirk::Direct3dCode) && gpu.has(wgpu::Features::PASSTHROUGH_SHADERS)) {
        let modules: Result<Vec<_>, _> = linked.stages().map(|stage| from_naga(gpu, stage, label)).collect();
        return Ok(make(&modules?));
    }
    let texts: Result<Vec<_>, _> = linked.stages().map(|stage| hlsl(linked, stage)).collect();
    let mut texts = texts.map_err(untranslatable)?;
    loop {
        let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let modules: Vec<_> =
            linked.stages().zip(&texts).map(|(stage, text)| from_hlsl(gpu, stage, text, label)).collect();
        let pipeline = make(&modules);
        let Some(error) = pollster::block_on(scope.pop()) else { return Ok(pipeline) };
        let wgpu::Error::Internal { description: log, .. } = &error else { return Err(explain(&error)) };
        let refused = if log.contains("ShaderStages(VERTEX)") { 0 } else { texts.len() - 1 };
        texts[refused] = allow_unrolling(&texts[refused], log).ok_or_else(|| explain(&error))?;
    }
}

fn from_naga(gpu: &Gpu, stage: &Compiled, label: Option<&str>) -> Result<wgpu::ShaderModule, Diagnostic> {
    let mut module = match platform(gpu) {
        Some(platform) => stage.lowered.adapt(platform).map_err(untranslatable)?.module,
        None => stage.translation.module.clone(),
    };
    if gpu.has_quirk(Quirk::HideUniformity) {
        hide_uniformity(&mut module);
    }
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
    let checks =
        wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: every loop ends, since lowering adds an iteration limit to each loop that it cannot prove
    // finite.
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

fn from_hlsl(gpu: &Gpu, stage: &Compiled, text: &str, label: Option<&str>) -> wgpu::ShaderModule {
    let workgroup_size = stage.interface.workgroup.map_or([0; 3], |workgroup| workgroup.size).into();
    let entry_point = wgpu::PassthroughShaderEntryPoint { name: ENTRY_POINT.into(), workgroup_size };
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        label,
        entry_points: vec![entry_point].into(),
        hlsl: Some(text.into()),
        ..Default::default()
    };
    // SAFETY: naga wrote the text from a validated module, with its bounds checks and with wgpu's registers.
    unsafe { gpu.device.create_shader_module_passthrough(descriptor) }
}

pub fn untranslatable(detail: String) -> Diagnostic {
    Diagnostic::error(
        INTERNAL_ERROR,
        "grimoire failed to translate this for the adapter, through no fault of the shader",
    )
    .note(format!("please report this bug, with the detail: {detail}"))
}
