//! Writes HLSL for Direct3D 12.
//!
//! wgpu could write the HLSL, but without `[loop]` attributes. FXC then unrolls each loop that has a derivative or a
//! `texture` call, which takes minutes, or fails if the number of iterations is not fixed (X3511).

use naga::ResourceBinding;
use naga::back::hlsl::{self, BindTarget, FragmentEntryPoint, SamplerHeapBindTargets, SamplerIndexBufferKey};

use super::adapt::Platform;
use crate::ENTRY_POINT;
use crate::interface::{ResourceKind, Stage};
use crate::link::{Compiled, Linked};

/// How naga begins every loop.
const LOOP_HEAD: &str = "while(true) {";
const FIRST_COMPARISON_SAMPLER: u32 = 2048;

/// Writes `stage`, which must be a stage of `linked`, as HLSL. An error is naga's message.
pub fn hlsl(linked: &Linked, stage: &Compiled) -> Result<String, String> {
    let options = hlsl::Options {
        // Lowering has bounded the loops, and cleared shared memory.
        force_loop_bounding: false,
        zero_initialize_workgroup_memory: false,
        ..registers(linked)
    };
    let pipeline = hlsl::PipelineOptions::default();
    // Direct3D matches varyings by position, so the vertex stage must leave out the varyings that the fragment stage does
    // not read.
    let fragment = if linked.lone_stage.is_none() { linked.stage(Stage::Fragment) } else { None };
    let reader =
        fragment.and_then(|fragment| FragmentEntryPoint::new(&fragment.translation.module, ENTRY_POINT));
    let mut text = String::new();
    stage.lowered.adapt(Platform::Direct3d)?.written(|module, info| {
        hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, reader.as_ref())
    })?;
    Ok(text.replace(LOOP_HEAD, &format!("[loop] {LOOP_HEAD}")))
}

fn register(register: u32) -> BindTarget {
    BindTarget { register, ..BindTarget::default() }
}

/// Assigns registers as wgpu's root signature does for a single bind group. Each class of register is numbered in binding
/// order, and read-only storage counts as a texture. The table of the samplers' heap indices follows the textures. The
/// special constants (first vertex and instance, or workgroup count) follow the constant buffers.
fn registers(linked: &Linked) -> hlsl::Options {
    let mut resources: Vec<_> = linked.stages().flat_map(|stage| &stage.interface.resources).collect();
    resources.sort_by_key(|resource| resource.provenance.binding);
    resources.dedup_by_key(|resource| resource.provenance.binding);
    let mut binding_map = hlsl::BindingMap::new();
    let mut buffers = 0;
    let mut textures = 0;
    let mut samplers = 0;
    let mut written = 0;
    for resource in resources {
        let is_written =
            linked.stages().any(|stage| stage.interface.writes_binding(resource.provenance.binding));
        let count = match resource.kind {
            _ if is_written => &mut written,
            ResourceKind::ConstantBuffer { .. } => &mut buffers,
            ResourceKind::Texture(_) | ResourceKind::Storage(_) | ResourceKind::Image(_) => &mut textures,
            ResourceKind::Sampler => &mut samplers,
        };
        binding_map
            .insert(ResourceBinding { group: 0, binding: resource.provenance.binding }, register(*count));
        *count += 1;
    }
    hlsl::Options {
        binding_map,
        fake_missing_bindings: false,
        special_constants_binding: Some(register(buffers)),
        sampler_buffer_binding_map: [(SamplerIndexBufferKey { group: 0 }, register(textures))].into(),
        sampler_heap_target: SamplerHeapBindTargets {
            standard_samplers: register(0),
            comparison_samplers: register(FIRST_COMPARISON_SAMPLER),
        },
        ..hlsl::Options::default()
    }
}
