//! A step's render pipeline. Its layout comes from the stages' interfaces.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use wgpu::{BindGroupLayoutEntry, BindingType, ColorWrites, CompareFunction};

use super::image::view_dimension;
use super::layout::TargetShapes;
use super::marker::Marker;
use super::quirks::Quirk;
use super::{Gpu, shader};
use crate::glsl::{ENTRY_POINT, Linked, Primitive};
use crate::interface::{Interface, Resource, ResourceKind, Stage, Varying};
use crate::plan::{Step, Target};
use crate::scene::{Blend, BlendFactor, Comparison};
use crate::source::Diagnostic;

/// All that a pipeline depends on. Steps with equal recipes share one.
#[derive(Clone)]
pub struct Recipe {
    linked: Arc<Linked>,
    colours: Vec<Option<wgpu::ColorTargetState>>,
    depth: Option<wgpu::DepthStencilState>,
    samples: u32,
}

impl Recipe {
    /// It has the lowered code in place of the user's, which an edit may change to no effect on this step.
    fn identity(&self) -> impl Eq + Hash {
        let code = self.linked.stages().map(|stage| &stage.translation.text);
        (code, self.linked.assembly.primitive, &self.colours, &self.depth, self.samples)
    }
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Recipe {}

impl Hash for Recipe {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

#[derive(Clone)]
pub struct Pipeline {
    pub raw: wgpu::RenderPipeline,
    pub layout: wgpu::BindGroupLayout,
    pub marker: Option<Marker>,
}

impl Recipe {
    pub fn new(step: &Step, target: &Target, shapes: &TargetShapes) -> Self {
        let colour = |(shape, location): (&super::image::Shape, u32)| {
            let write_mask = match step
                .linked
                .fragment
                .interface
                .outputs
                .iter()
                .any(|output| output.location == Some(location))
            {
                false => ColorWrites::empty(),
                true if target.buffer.components == 3 => ColorWrites::COLOR,
                true => ColorWrites::ALL,
            };
            Some(wgpu::ColorTargetState {
                format: shape.format,
                blend: step.blend.map(blend_state),
                write_mask,
            })
        };
        let depth = shapes.depth.map(|shape| wgpu::DepthStencilState {
            format: shape.format,
            depth_write_enabled: Some(step.depth_test.is_some_and(|test| test.writes)),
            depth_compare: Some(
                step.depth_test.map_or(CompareFunction::Always, |test| compare_function(test.comparison)),
            ),
            stencil: Default::default(),
            bias: Default::default(),
        });
        Self {
            linked: step.linked.clone(),
            colours: shapes.colours.iter().zip(0..).map(colour).collect(),
            depth,
            samples: shapes.multisampled.map_or(1, |shape| shape.samples),
        }
    }

    pub fn build(&self, gpu: &Gpu, label: &str) -> Result<Pipeline, Diagnostic> {
        let (device, label) = (&gpu.device, Some(label));
        let entries: Vec<_> =
            self.linked.stages().iter().flat_map(|stage| layout_entries(&stage.interface)).collect();
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let mut array_stride = 0;
        let attribute = |input: &Varying| {
            let shader_location = input.location?;
            use wgpu::VertexFormat::*;
            let format = [Float32, Float32x2, Float32x3, Float32x4][usize::from(input.value.width) - 1];
            array_stride += format.size();
            Some(wgpu::VertexAttribute { format, offset: array_stride - format.size(), shader_location })
        };
        let attributes: Vec<_> = self.linked.vertex.interface.inputs.iter().filter_map(attribute).collect();
        let buffer = wgpu::VertexBufferLayout {
            array_stride,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &attributes,
        };
        let buffers = if attributes.is_empty() { &[][..] } else { &[Some(buffer)] };
        let topology = match self.linked.assembly.primitive {
            Primitive::Lines => wgpu::PrimitiveTopology::LineList,
            Primitive::LineStrip => wgpu::PrimitiveTopology::LineStrip,
            Primitive::Triangles | Primitive::Quads => wgpu::PrimitiveTopology::TriangleList,
            Primitive::TriangleStrip => wgpu::PrimitiveTopology::TriangleStrip,
        };
        let groups =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
        let pipeline_layout = device.create_pipeline_layout(&groups);
        let make = |[vertex, fragment]: [&wgpu::ShaderModule; 2]| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label,
                layout: Some(&pipeline_layout),
                vertex: wgpu::VertexState {
                    module: vertex,
                    entry_point: Some(ENTRY_POINT),
                    compilation_options: Default::default(),
                    buffers,
                },
                fragment: Some(wgpu::FragmentState {
                    module: fragment,
                    entry_point: Some(ENTRY_POINT),
                    compilation_options: Default::default(),
                    targets: &self.colours,
                }),
                // The vertex stage negates y, which turns anticlockwise into clockwise.
                primitive: wgpu::PrimitiveState {
                    topology,
                    front_face: wgpu::FrontFace::Cw,
                    ..Default::default()
                },
                depth_stencil: self.depth.clone(),
                multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
                multiview_mask: None,
                cache: None,
            })
        };
        let raw = shader::with_modules(gpu, &self.linked, label, make)?;
        let marker = gpu
            .has_quirk(Quirk::MarkPasses)
            .then(|| Marker::new(gpu, &self.colours, self.depth.as_ref(), self.samples));
        Ok(Pipeline { raw, layout, marker })
    }
}

fn layout_entries(interface: &Interface) -> Vec<BindGroupLayoutEntry> {
    let visibility = match interface.stage {
        Stage::Vertex => wgpu::ShaderStages::VERTEX,
        Stage::Fragment => wgpu::ShaderStages::FRAGMENT,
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
        };
        BindGroupLayoutEntry { binding: resource.provenance.binding, visibility, ty, count: None }
    };
    interface.resources.iter().map(entry).collect()
}

fn blend_state(blend: Blend) -> wgpu::BlendState {
    let factor = |factor| match factor {
        BlendFactor::Zero => wgpu::BlendFactor::Zero,
        BlendFactor::One => wgpu::BlendFactor::One,
        BlendFactor::SourceColour => wgpu::BlendFactor::Src,
        BlendFactor::OneMinusSourceColour => wgpu::BlendFactor::OneMinusSrc,
        BlendFactor::TargetColour => wgpu::BlendFactor::Dst,
        BlendFactor::OneMinusTargetColour => wgpu::BlendFactor::OneMinusDst,
        BlendFactor::SourceAlpha => wgpu::BlendFactor::SrcAlpha,
        BlendFactor::OneMinusSourceAlpha => wgpu::BlendFactor::OneMinusSrcAlpha,
        BlendFactor::TargetAlpha => wgpu::BlendFactor::DstAlpha,
        BlendFactor::OneMinusTargetAlpha => wgpu::BlendFactor::OneMinusDstAlpha,
    };
    let component = |[source, target]: [BlendFactor; 2]| wgpu::BlendComponent {
        src_factor: factor(source),
        dst_factor: factor(target),
        operation: wgpu::BlendOperation::Add,
    };
    wgpu::BlendState { color: component(blend.colour), alpha: component(blend.alpha) }
}

fn compare_function(comparison: Comparison) -> CompareFunction {
    match comparison {
        Comparison::Never => CompareFunction::Never,
        Comparison::Less => CompareFunction::Less,
        Comparison::Equal => CompareFunction::Equal,
        Comparison::LessEqual => CompareFunction::LessEqual,
        Comparison::Greater => CompareFunction::Greater,
        Comparison::NotEqual => CompareFunction::NotEqual,
        Comparison::GreaterEqual => CompareFunction::GreaterEqual,
        Comparison::Always => CompareFunction::Always,
    }
}
