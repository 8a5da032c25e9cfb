//! Passes that fill one texture from another, by the entry points of `blit.wgsl`.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use wgpu::{BindGroupEntry, BindingResource, RenderPipeline, TextureFormat, TextureView};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Filling {
    HalvePlane,
    HalveCube,
    HalveVolume,
    CopyDepth,
    CopyScreen,
    Present,
    /// These copy between a host's texture and ours, whose rows run the other way.
    Flip,
    FlipIntoSrgb,
    FlipFromSrgb,
    /// These take the sum and the mean of samples. In the place of a layer, they are told how.
    Add,
    Average,
    Hatch,
}

impl Filling {
    fn entry_point(self) -> &'static str {
        match self {
            Self::HalvePlane => "halve_plane",
            Self::HalveCube => "halve_cube",
            Self::HalveVolume => "halve_volume",
            Self::CopyDepth => "copy_depth",
            Self::CopyScreen => "copy_screen",
            Self::Present => "present",
            Self::Flip => "flip",
            Self::FlipIntoSrgb => "flip_into_srgb",
            Self::FlipFromSrgb => "flip_from_srgb",
            Self::Add => "add",
            Self::Average => "average",
            Self::Hatch => "hatch",
        }
    }

    fn uses_sampler(self) -> bool {
        matches!(self, Self::HalvePlane | Self::HalveCube | Self::HalveVolume | Self::Present)
    }
}

/// Makes each pipeline when it is first needed, since many scenes need none.
pub struct Blitter {
    device: wgpu::Device,
    module: OnceLock<wgpu::ShaderModule>,
    bilinear: wgpu::Sampler,
    pipelines: Mutex<HashMap<(Filling, TextureFormat), RenderPipeline>>,
}

/// One source, ready to be drawn from.
#[derive(Clone)]
pub struct Blit {
    filling: Filling,
    target_format: TextureFormat,
    pipeline: RenderPipeline,
    source: wgpu::BindGroup,
}

impl Blitter {
    pub fn new(device: &wgpu::Device) -> Self {
        let linear = wgpu::FilterMode::Linear;
        let descriptor = wgpu::SamplerDescriptor {
            label: Some("blit"),
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        };
        Self {
            device: device.clone(),
            module: OnceLock::new(),
            bilinear: device.create_sampler(&descriptor),
            pipelines: Mutex::default(),
        }
    }

    pub fn module(&self) -> &wgpu::ShaderModule {
        self.module.get_or_init(|| self.device.create_shader_module(wgpu::include_wgsl!("blit.wgsl")))
    }

    fn pipeline(&self, filling: Filling, format: TextureFormat) -> RenderPipeline {
        let module = self.module();
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(filling.entry_point()),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("cover"),
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(filling.entry_point()),
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    pub fn prepare(&self, filling: Filling, source: &TextureView, target_format: TextureFormat) -> Blit {
        let sampler = BindGroupEntry { binding: 1, resource: BindingResource::Sampler(&self.bilinear) };
        self.bind(filling, source, filling.uses_sampler().then_some(sampler), target_format)
    }

    pub fn prepare_sum(
        &self,
        filling: Filling,
        sum: &TextureView,
        batch: &TextureView,
        target_format: TextureFormat,
    ) -> Blit {
        let entry = BindGroupEntry { binding: 2, resource: BindingResource::TextureView(batch) };
        self.bind(filling, sum, Some(entry), target_format)
    }

    fn bind(
        &self,
        filling: Filling,
        source: &TextureView,
        further: Option<BindGroupEntry>,
        target_format: TextureFormat,
    ) -> Blit {
        let mut pipelines = self.pipelines.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let pipeline = pipelines
            .entry((filling, target_format))
            .or_insert_with(|| self.pipeline(filling, target_format))
            .clone();
        let mut entries = vec![BindGroupEntry { binding: 0, resource: BindingResource::TextureView(source) }];
        entries.extend(further);
        let source = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(filling.entry_point()),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        Blit { filling, target_format, pipeline, source }
    }
}

impl Blit {
    pub fn is_for(&self, filling: Filling, target_format: TextureFormat) -> bool {
        self.filling == filling && self.target_format == target_format
    }

    /// `layer` is the face of a cube or the slice of a volume that `target` shows.
    pub fn draw(&self, commands: &mut crate::render::gpu::Commands, target: &TextureView, layer: u32) {
        let attachment = wgpu::RenderPassColorAttachment {
            depth_slice: (self.filling == Filling::HalveVolume).then_some(layer),
            ..crate::render::gpu::colour_attachment(target, Some([0.0; 4]))
        };
        let mut pass = commands.begin(wgpu::RenderPassDescriptor {
            label: Some(self.filling.entry_point()),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.source, &[]);
        pass.draw(3 * layer..3 * layer + 3, 0..1);
    }
}
