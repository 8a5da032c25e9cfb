//! A pass node that runs a compute shader.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::ENTRY_POINT;
use grimoire_glsl::low_level::Linked;

use super::Iteration;
use crate::build::plan::Dispatch;
use crate::render::gpu::device::failure::SubmittedPass;
use crate::render::gpu::device::shader;
use crate::render::gpu::resources::store::ResourceStore;
use crate::render::gpu::{Commands, Gpu};

#[derive(Clone)]
pub struct DispatchKey(Arc<Linked>);

#[derive(Clone)]
pub struct DispatchPipeline(wgpu::ComputePipeline);

impl DispatchKey {
    pub fn new(linked: &Arc<Linked>) -> Self {
        Self(linked.clone())
    }

    fn code(&self) -> &str {
        &self.0.stages[0].translation.text
    }

    pub fn build(
        &self,
        gpu: &Gpu,
        layout: &wgpu::PipelineLayout,
        label: Option<&str>,
    ) -> Result<DispatchPipeline, Diagnostic> {
        let make = |modules: &[wgpu::ShaderModule]| {
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(layout),
                module: &modules[0],
                entry_point: Some(ENTRY_POINT),
                // The generated shader clears its own workgroup memory.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        };
        shader::with_modules(gpu, &self.0, label, make).map(DispatchPipeline)
    }
}

impl PartialEq for DispatchKey {
    fn eq(&self, other: &Self) -> bool {
        self.code() == other.code()
    }
}

impl Eq for DispatchKey {}

impl Hash for DispatchKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.code().hash(state);
    }
}

impl DispatchPipeline {
    pub fn encode(
        &self,
        dispatch: &Dispatch,
        iteration: &Iteration,
        store: &ResourceStore,
        commands: &mut Commands,
    ) {
        let workgroups = dispatch.workgroups(store.targets[iteration.node.target].size());
        self.dispatch(&iteration.bind_groups[0], workgroups, iteration.submitted, commands);
    }

    pub fn dispatch(
        &self,
        bind_group: &wgpu::BindGroup,
        [x, y, z]: [u32; 3],
        submitted: &SubmittedPass,
        commands: &mut Commands,
    ) {
        commands.compute(&submitted.label, submitted.clone(), |pass| {
            pass.set_pipeline(&self.0);
            pass.set_bind_group(0, bind_group, &[]);
            pass.dispatch_workgroups(x, y, z);
        });
    }
}
