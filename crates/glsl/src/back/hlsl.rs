//! Writes the HLSL that Direct3D 12 is given.
//!
//! wgpu could write it, but its loops would have no `[loop]`. Without that, FXC unrolls each loop that has a
//! derivative or a `texture` in it, which takes minutes, or fails where the turns have no fixed number (X3511).

use naga::ResourceBinding;
use naga::back::hlsl::{self, BindTarget, FragmentEntryPoint, SamplerHeapBindTargets, SamplerIndexBufferKey};

use super::adapt::Platform;
use crate::ENTRY_POINT;
use crate::interface::{ResourceKind, Stage};
use crate::link::{Compiled, Linked};

/// How naga begins every loop.
const LOOP_HEAD: &str = "while(true) {";
const FIRST_COMPARISON_SAMPLER: u32 = 2048;

/// `stage` is one of those of `linked`. An error is the translator's reason.
pub fn hlsl(linked: &Linked, stage: &Compiled) -> Result<String, String> {
    let options = hlsl::Options {
        // Lowering has bounded the loops, and cleared shared memory.
        force_loop_bounding: false,
        zero_initialize_workgroup_memory: false,
        ..registers(linked)
    };
    let pipeline = hlsl::PipelineOptions::default();
    // Direct3D matches varyings by position, so the vertex stage must leave out those that are not read.
    let fragment = linked.stage(Stage::Fragment).filter(|_| linked.lone_stage.is_none());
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

/// The registers that wgpu's root signature gives to one bind group: each kind is counted in the order of the
/// bindings, and storage that is only read counts as a texture. After the textures comes a table of the samplers'
/// places in the heap. After the buffers come the first vertex and instance, or the number of workgroups.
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
