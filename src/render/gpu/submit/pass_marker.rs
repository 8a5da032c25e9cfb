//! The draw that ends a render pass where passes are marked. The draw changes no pixel, and an occlusion
//! query counts its samples to prove that the pass finished.

use crate::render::gpu::Gpu;

#[derive(Clone)]
pub struct PassMarker(wgpu::RenderPipeline);

impl PassMarker {
    /// A marker for the passes that have these attachments.
    pub fn new(
        gpu: &Gpu,
        colours: &[Option<wgpu::ColorTargetState>],
        depth: Option<&wgpu::DepthStencilState>,
        samples: u32,
    ) -> Self {
        let unwritten = |colour: &wgpu::ColorTargetState| wgpu::ColorTargetState {
            format: colour.format,
            blend: None,
            write_mask: wgpu::ColorWrites::empty(),
        };
        let targets: Vec<_> = colours.iter().map(|colour| colour.as_ref().map(unwritten)).collect();
        let depth_stencil = depth.map(|depth| wgpu::DepthStencilState {
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::Always),
            ..depth.clone()
        });
        let module = gpu.blitter.module();
        Self(gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("mark"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("cover"),
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("mark"),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: Default::default(),
            depth_stencil,
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        }))
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, number: u32) {
        pass.set_pipeline(&self.0);
        pass.set_scissor_rect(0, 0, 1, 1);
        pass.begin_occlusion_query(number);
        pass.draw(0..3, 0..1);
        pass.end_occlusion_query();
    }
}
