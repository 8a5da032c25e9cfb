//! All that depends on the kind of a step's work: its pipeline, and the commands that run it.

mod copy;
mod dispatch;
mod draw;
mod draw_state;
mod points;

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::interface::{Interface, Resource, ResourceKind, Stage};
use wgpu::{BindGroupLayoutEntry, BindingType};

use super::tile::Tile;
use crate::build::plan::{PassNode, Plan, Work};
use crate::render::gpu::device::failure::Drawn;
use crate::render::gpu::resources::image::view_dimension;
use crate::render::gpu::resources::layout::Layout;
use crate::render::gpu::resources::store::Store;
use crate::render::gpu::{Commands, Gpu};

/// All that a pipeline depends on. Steps with equal recipes share one.
#[derive(PartialEq, Eq, Hash, Clone)]
pub enum Recipe {
    Draw(draw::Recipe),
    Dispatch(dispatch::Recipe),
    Copy,
}

#[derive(Clone)]
pub struct Pipeline {
    pub layout: wgpu::BindGroupLayout,
    kind: PipelineKind,
}

#[derive(Clone)]
enum PipelineKind {
    Draw(draw::Pipeline),
    Dispatch(dispatch::Pipeline),
    Copy,
}

/// One run of a step.
pub struct Iteration<'a> {
    pub node: &'a PassNode,
    pub number: u32,
    /// `None` is the whole target.
    pub tile: Option<Tile>,
    /// One for each layer.
    pub bind_groups: &'a [wgpu::BindGroup],
    pub drawn: &'a Drawn,
    /// The contents of the plan's buffer.
    pub uniforms: &'a [u8],
}

impl Recipe {
    pub fn new(node: &PassNode, plan: &Plan, layout: &Layout) -> Self {
        match &node.work {
            Work::Draw(draw) => Self::Draw(draw::Recipe::new(node, draw, plan, layout)),
            Work::Dispatch(dispatch) => Self::Dispatch(dispatch::Recipe::new(dispatch)),
            Work::Copy | Work::CopyScreen => Self::Copy,
        }
    }

    /// The layout of its bindings comes from the stages' interfaces.
    pub fn build(&self, gpu: &Gpu, node: &PassNode) -> Result<Pipeline, Diagnostic> {
        let label = Some(node.label.as_str());
        let entries: Vec<_> =
            node.stages.iter().flat_map(|stage| layout_entries(&stage.code.interface)).collect();
        let layout = gpu
            .device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let groups =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
        let pipeline_layout = gpu.device.create_pipeline_layout(&groups);
        let kind = match self {
            Self::Draw(recipe) => PipelineKind::Draw(recipe.build(gpu, &pipeline_layout, label)?),
            Self::Dispatch(recipe) => PipelineKind::Dispatch(recipe.build(gpu, &pipeline_layout, label)?),
            Self::Copy => PipelineKind::Copy,
        };
        Ok(Pipeline { layout, kind })
    }
}

impl Pipeline {
    pub fn encode(&self, iteration: Iteration, store: &mut Store, commands: &mut Commands) {
        match (&self.kind, &iteration.node.work) {
            (PipelineKind::Draw(pipeline), Work::Draw(draw)) => {
                pipeline.encode(draw, &iteration, store, commands)
            }
            (PipelineKind::Dispatch(pipeline), Work::Dispatch(dispatch)) => {
                pipeline.encode(dispatch, &iteration, store, commands)
            }
            (PipelineKind::Copy, Work::Copy) => copy::encode(iteration.node, store, commands),
            (PipelineKind::Copy, Work::CopyScreen) => store.copy_screen(iteration.node.target, commands),
            _ => unreachable!("a pipeline is made for its step"),
        }
    }
}

fn layout_entries(interface: &Interface) -> Vec<BindGroupLayoutEntry> {
    let visibility = match interface.stage {
        Stage::Vertex => wgpu::ShaderStages::VERTEX,
        Stage::Fragment => wgpu::ShaderStages::FRAGMENT,
        Stage::Compute => wgpu::ShaderStages::COMPUTE,
    };
    let entry = |resource: &Resource| {
        let ty = match &resource.kind {
            ResourceKind::ConstantBuffer { layout } => BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: false,
                min_binding_size: wgpu::BufferSize::new(layout.size_bytes.into()),
            },
            ResourceKind::Texture(texture) => BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: true },
                view_dimension: view_dimension(texture.dimension),
                multisampled: false,
            },
            ResourceKind::Sampler => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            ResourceKind::Storage(_) | ResourceKind::Image(_) => BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage {
                    read_only: !interface.writes_binding(resource.provenance.binding),
                },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
        };
        BindGroupLayoutEntry { binding: resource.provenance.binding, visibility, ty, count: None }
    };
    let mut entries: Vec<_> = interface.resources.iter().map(entry).collect();
    entries.sort_by_key(|entry| entry.binding);
    entries.dedup();
    entries
}
