//! Checks the shader stages of a pass node against the adapter's features and limits.

use std::collections::BTreeSet;
use std::fmt::Display;

use grimoire_diagnostics::{Diagnostic, Diagnostics};
use grimoire_glsl::interface::{self, Workgroup};
use wgpu::DownlevelFlags;

use crate::build::plan::{PassNode, PlannedStage, Work};
use crate::render::code;
use crate::render::gpu::Gpu;

pub fn excess(what: &str, limit: impl Display) -> Diagnostic {
    Diagnostic::error(code::ADAPTER_LIMIT, format!("{what}, but this adapter allows at most {limit}"))
}

/// `target_size` is the size of the node's target.
pub fn check_node(gpu: &Gpu, node: &PassNode, target_size: [u32; 3], diagnostics: &mut Diagnostics) {
    let limits = gpu.device.limits();
    for stage in &node.stages {
        let name = name_of(node, stage);
        let errors = match lacking_feature(gpu, stage, &limits) {
            Some((feature, need)) => {
                let adapter = gpu.adapter.get_info().name;
                let error = Diagnostic::error(
                    code::MISSING_FEATURE,
                    format!("{name} {need}, but `{adapter}` lacks the feature {feature}"),
                );
                vec![error]
            }
            None => excesses(node, stage, &limits).iter().map(|(what, limit)| excess(what, limit)).collect(),
        };
        diagnostics.extend(errors.into_iter().map(|error| error.at(node.span)));
    }
    if let Work::Dispatch(dispatch) = &node.work {
        let limit = limits.max_compute_workgroups_per_dimension;
        if let Some(count) =
            dispatch.workgroups(target_size).into_iter().find(|&count| count > limit && limit > 0)
        {
            let what = format!("{} has {count} workgroups along one axis", node.label);
            diagnostics.push(excess(&what, limit).at(dispatch.span.or(node.span)));
        }
    }
}

/// The wgpu name of a feature that the stage needs and the adapter lacks, and what the stage does to need it.
/// A device that was opened with a limit of zero storage buffers counts as lacking the feature.
fn lacking_feature(
    gpu: &Gpu,
    stage: &PlannedStage,
    limits: &wgpu::Limits,
) -> Option<(&'static str, &'static str)> {
    let (feature, name, need) = match stage.code.interface.stage {
        interface::Stage::Compute => {
            (DownlevelFlags::COMPUTE_SHADERS, "COMPUTE_SHADERS", "is a compute shader")
        }
        _ if stage.memory.is_empty() => return None,
        interface::Stage::Vertex => (DownlevelFlags::VERTEX_STORAGE, "VERTEX_STORAGE", "reads storage"),
        _ if stage.memory.iter().any(|binding| binding.access.writes) => (
            DownlevelFlags::FRAGMENT_WRITABLE_STORAGE,
            "FRAGMENT_WRITABLE_STORAGE",
            "writes storage or an image",
        ),
        interface::Stage::Fragment => {
            (DownlevelFlags::FRAGMENT_STORAGE, "FRAGMENT_STORAGE", "reads storage or an image")
        }
    };
    let has_it = gpu.adapter.get_downlevel_capabilities().flags.contains(feature);
    (!has_it || limits.max_storage_buffers_per_shader_stage == 0).then_some((name, need))
}

fn name_of(node: &PassNode, stage: &PlannedStage) -> String {
    format!("the {} stage of {}", stage.code.interface.stage.name(), node.label)
}

/// What a pixel of these colour attachments counts against the adapter's limit.
pub fn pixel_bytes(formats: impl Iterator<Item = wgpu::TextureFormat>) -> u32 {
    formats.fold(0, |sum, format| {
        sum.next_multiple_of(format.target_component_alignment().unwrap_or(1))
            + format.target_pixel_byte_cost().unwrap_or(0)
    })
}

/// A phrase for each thing in a stage that passes a limit, with that limit.
pub fn excesses(node: &PassNode, stage: &PlannedStage, limits: &wgpu::Limits) -> Vec<(String, u64)> {
    let name = name_of(node, stage);
    let interface = &stage.code.interface;
    let mut errors = Vec::new();
    let mut require = |count: u64, limit: u64, what: String| {
        if count > limit {
            errors.push((what, limit));
        }
    };
    let samplers = stage.bindings.len() as u64;
    let max_samplers = limits.max_samplers_per_shader_stage.min(limits.max_sampled_textures_per_shader_stage);
    require(samplers, max_samplers.into(), format!("{name} reads {samplers} samplers"));

    let bytes = interface.uniform_bytes().into();
    require(bytes, limits.max_uniform_buffer_binding_size, format!("{name} has {bytes} bytes of uniforms"));

    let slots = stage.memory.iter().map(|binding| binding.slot).collect::<BTreeSet<_>>().len() as u64;
    let max_slots = limits.max_storage_buffers_per_shader_stage.into();
    require(slots, max_slots, format!("{name} has {slots} storage blocks and images"));

    if interface.stage == interface::Stage::Fragment {
        let varyings = interface.inputs.iter().filter(|input| input.location.is_some()).count() as u64;
        // Built-in inputs such as `gl_FrontFacing` count against the limit too.
        let max_varyings = (limits.max_inter_stage_shader_variables - 2).into();
        require(
            varyings,
            max_varyings,
            format!("{} passes {varyings} vectors between its stages", node.label),
        );
    }
    if let Some(Workgroup { size, shared_bytes }) = interface.workgroup {
        let max_sides = [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ];
        for ((side, limit), axis) in size.into_iter().zip(max_sides).zip(["x", "y", "z"]) {
            require(side.into(), limit.into(), format!("{name} has a `local_size_{axis}` of {side}"));
        }
        let invocations = size.iter().product::<u32>().into();
        let max_invocations = limits.max_compute_invocations_per_workgroup.into();
        require(invocations, max_invocations, format!("{name} has {invocations} invocations in a workgroup"));
        let max_shared = limits.max_compute_workgroup_storage_size.into();
        require(shared_bytes, max_shared, format!("{name} has {shared_bytes} bytes of shared variables"));
    }
    errors
}
