//! A step that runs a compute shader.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::{ENTRY_POINT, Linked};

use super::Iteration;
use crate::build::plan::Dispatch;
use crate::render::gpu::device::shader;
use crate::render::gpu::resources::store::Store;
use crate::render::gpu::{Commands, Gpu};

#[derive(Clone)]
pub struct Recipe(Arc<Linked>);

#[derive(Clone)]
pub struct Pipeline(wgpu::ComputePipeline);

impl Recipe {
    pub fn new(dispatch: &Dispatch) -> Self {
        Self(dispatch.linked.clone())
    }

    fn code(&self) -> &str {
        &self.0.stages[0].translation.text
    }

    pub fn build(
        &self,
        gpu: &Gpu,
        layout: &wgpu::PipelineLayout,
        label: Option<&str>,
    ) -> Result<Pipeline, Diagnostic> {
        let make = |modules: &[wgpu::ShaderModule]| {
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(layout),
                module: &modules[0],
                entry_point: Some(ENTRY_POINT),
                // The shader clears its own.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        };
        shader::with_modules(gpu, &self.0, label, make).map(Pipeline)
    }
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        self.code() == other.code()
    }
}

impl Eq for Recipe {}

impl Hash for Recipe {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.code().hash(state);
    }
}

impl Pipeline {
    pub fn encode(&self, dispatch: &Dispatch, iteration: &Iteration, store: &Store, commands: &mut Commands) {
        let [x, y, z] = dispatch.workgroups(store.targets[iteration.node.target].size());
        commands.compute(&iteration.node.label, iteration.drawn.clone(), |pass| {
            pass.set_pipeline(&self.0);
            pass.set_bind_group(0, &iteration.bind_groups[0], &[]);
            pass.dispatch_workgroups(x, y, z);
        });
    }
}
