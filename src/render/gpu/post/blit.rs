//! Blits: full-screen passes that fill one texture from another, each with an entry point of `blit.wgsl` or `native_blit.wgsl`.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use wgpu::{BindGroupEntry, BindingResource, RenderPipeline, TextureFormat, TextureView};

pub const BLITS: &str = include_str!("blit.wgsl");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum BlitKind {
    HalvePlane,
    HalveCube,
    HalveVolume,
    Stretch,
    CopyDepth,
    CopyNearestDepth,
    CopyScreen,
    Present,
    /// The three flips copy between an embedder's texture and ours, whose rows run in the opposite order.
    Flip,
    FlipIntoSrgb,
    FlipFromSrgb,
    /// `Add` and `Average` sum and average samples. They take packed parameters in place of a layer number.
    Add,
    Average,
    /// Takes its progress in place of a layer number.
    Dissolve,
    NanOverlay,
}

impl BlitKind {
    fn entry_point(self) -> &'static str {
        match self {
            Self::HalvePlane => "halve_plane",
            Self::HalveCube => "halve_cube",
            Self::HalveVolume => "halve_volume",
            Self::Stretch => "stretch",
            Self::CopyDepth => "copy_depth",
            Self::CopyNearestDepth => "copy_nearest_depth",
            Self::CopyScreen => "copy_screen",
            Self::Present => "present",
            Self::Flip => "flip",
            Self::FlipIntoSrgb => "flip_into_srgb",
            Self::FlipFromSrgb => "flip_from_srgb",
            Self::Add => "add",
            Self::Average => "average",
            Self::Dissolve => "dissolve",
            Self::NanOverlay => "nan_overlay",
        }
    }

    fn uses_sampler(self) -> bool {
        matches!(self, Self::HalvePlane | Self::HalveCube | Self::HalveVolume | Self::Present)
    }
}

/// Creates blits. Each pipeline is created on first use, since many scenes need none.
pub struct Blitter {
    device: wgpu::Device,
    module: OnceLock<wgpu::ShaderModule>,
    bilinear: wgpu::Sampler,
    pipelines: Mutex<HashMap<(BlitKind, TextureFormat), RenderPipeline>>,
}

/// A blit with its source bound, ready to draw into any target of its format.
#[derive(Clone)]
pub struct Blit {
    kind: BlitKind,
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
        self.module.get_or_init(|| {
            let source = wgpu::ShaderSource::Wgsl([BLITS, include_str!("native_blit.wgsl")].concat().into());
            self.device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("blit.wgsl"), source })
        })
    }

    fn pipeline(&self, kind: BlitKind, format: TextureFormat) -> RenderPipeline {
        let module = self.module();
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(kind.entry_point()),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("cover"),
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(kind.entry_point()),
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

    pub fn prepare(&self, kind: BlitKind, source: &TextureView, target_format: TextureFormat) -> Blit {
        let sampler = BindGroupEntry { binding: 1, resource: BindingResource::Sampler(&self.bilinear) };
        self.bind(kind, source, kind.uses_sampler().then_some(sampler), target_format)
    }

    /// For the kinds that read two textures.
    pub fn prepare_pair(
        &self,
        kind: BlitKind,
        first: &TextureView,
        second: &TextureView,
        target_format: TextureFormat,
    ) -> Blit {
        let entry = BindGroupEntry { binding: 2, resource: BindingResource::TextureView(second) };
        self.bind(kind, first, Some(entry), target_format)
    }

    fn bind(
        &self,
        kind: BlitKind,
        source: &TextureView,
        further: Option<BindGroupEntry>,
        target_format: TextureFormat,
    ) -> Blit {
        let mut pipelines = self.pipelines.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let pipeline = pipelines
            .entry((kind, target_format))
            .or_insert_with(|| self.pipeline(kind, target_format))
            .clone();
        let mut entries = vec![BindGroupEntry { binding: 0, resource: BindingResource::TextureView(source) }];
        entries.extend(further);
        let source = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(kind.entry_point()),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        Blit { kind, target_format, pipeline, source }
    }
}

impl Blit {
    pub fn is_for(&self, kind: BlitKind, target_format: TextureFormat) -> bool {
        self.kind == kind && self.target_format == target_format
    }

    /// `layer` is the cube face or the volume slice that `target` shows. Some kinds of blit take packed
    /// parameters there.
    pub fn draw(&self, commands: &mut crate::render::gpu::Commands, target: &TextureView, layer: u32) {
        let attachment = wgpu::RenderPassColorAttachment {
            depth_slice: (self.kind == BlitKind::HalveVolume).then_some(layer),
            ..crate::render::gpu::colour_attachment(target, Some([0.0; 4]))
        };
        let mut pass = commands.begin(wgpu::RenderPassDescriptor {
            label: Some(self.kind.entry_point()),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.source, &[]);
        pass.draw(3 * layer..3 * layer + 3, 0..1);
    }
}
