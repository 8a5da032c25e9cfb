//! Everything that depends on the kind of a pass node: its pipeline, and the commands that run it.
//!
//! [`Pipeline`] dispatches to one file for each kind: `draw`, `dispatch` and `copy`. A draw may have a `preshader`.

mod copy;
mod dispatch;
mod draw;
mod draw_state;
mod points;
pub mod preshader;

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::interface::{Interface, Resource, ResourceKind, Stage};
use grimoire_glsl::low_level::{Compiled, Linked};
use wgpu::{BindGroupLayoutEntry, BindingType};

use super::tile::Tile;
use crate::build::plan::{PassNode, Plan, Work};
use crate::render::gpu::device::failure::SubmittedPass;
use crate::render::gpu::resources::image::view_dimension;
use crate::render::gpu::resources::layout::PlanLayout;
use crate::render::gpu::resources::store::ResourceStore;
use crate::render::gpu::{Commands, Generation, Gpu};
use preshader::PreshaderPipeline;

/// Everything that a pipeline depends on. Nodes with equal keys share a pipeline.
#[derive(PartialEq, Eq, Hash, Clone)]
pub enum PipelineKey {
    Draw(draw::DrawKey),
    Dispatch(dispatch::DispatchKey),
    Copy,
}

#[derive(Clone)]
pub struct Pipeline {
    pub layout: wgpu::BindGroupLayout,
    pub preshader: Option<PreshaderPipeline>,
    /// The same for all clones of a pipeline, and for no other.
    pub generation: Generation,
    kind: PipelineKind,
}

#[derive(Clone)]
enum PipelineKind {
    Draw(draw::DrawPipeline),
    Dispatch(dispatch::DispatchPipeline),
    Copy,
}

/// A run of a pass node.
pub struct Iteration<'a> {
    pub node: &'a PassNode,
    pub number: u32,
    /// `None` is the whole target.
    pub tile: Option<Tile>,
    /// A bind group for each layer.
    pub bind_groups: &'a [wgpu::BindGroup],
    pub submitted: &'a SubmittedPass,
    /// The contents of the plan's uniform buffer.
    pub uniforms: &'a [u8],
}

impl PipelineKey {
    pub fn new(node: &PassNode, plan: &Plan, layout: &PlanLayout) -> Self {
        match &node.work {
            Work::Draw(draw) => Self::Draw(draw::DrawKey::new(node, draw, plan, layout)),
            Work::Dispatch(dispatch) => Self::Dispatch(dispatch::DispatchKey::new(&dispatch.linked)),
            Work::Copy | Work::CopyScreen => Self::Copy,
        }
    }

    /// Creates the pipeline. The bind group layout comes from the interfaces of the node's stages.
    pub fn build(&self, gpu: &Gpu, node: &PassNode) -> Result<Pipeline, Diagnostic> {
        let label = Some(node.label.as_str());
        let (layout, pipeline_layout) =
            layouts(gpu, node.linked().into_iter().flat_map(Linked::stages), label);
        let preshader = node.draw().and_then(|draw| draw.preshader.as_ref());
        let preshader =
            preshader.map(|preshader| PreshaderPipeline::new(gpu, preshader, label)).transpose()?;
        let kind = match self {
            Self::Draw(key) => PipelineKind::Draw(key.build(gpu, &pipeline_layout, label)?),
            Self::Dispatch(key) => PipelineKind::Dispatch(key.build(gpu, &pipeline_layout, label)?),
            Self::Copy => PipelineKind::Copy,
        };
        Ok(Pipeline { layout, preshader, generation: Generation::fresh(), kind })
    }
}

impl Pipeline {
    pub fn encode(&self, iteration: Iteration, store: &mut ResourceStore, commands: &mut Commands) {
        match (&self.kind, &iteration.node.work) {
            (PipelineKind::Draw(pipeline), Work::Draw(draw)) => {
                pipeline.encode(draw, &iteration, store, commands)
            }
            (PipelineKind::Dispatch(pipeline), Work::Dispatch(dispatch)) => {
                pipeline.encode(dispatch, &iteration, store, commands)
            }
            (PipelineKind::Copy, Work::Copy) => copy::encode(iteration.node, store, commands),
            (PipelineKind::Copy, Work::CopyScreen) => store.copy_screen(iteration.node.target, commands),
            _ => unreachable!("a pipeline is made for its node"),
        }
    }
}

/// The layouts of a pipeline whose one bind group has the resources of these stages.
fn layouts<'a>(
    gpu: &Gpu,
    stages: impl Iterator<Item = &'a Compiled>,
    label: Option<&str>,
) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout) {
    let entries: Vec<_> = stages.flat_map(|stage| layout_entries(&stage.interface)).collect();
    let layout =
        gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
    let groups =
        wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
    let pipeline_layout = gpu.device.create_pipeline_layout(&groups);
    (layout, pipeline_layout)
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
