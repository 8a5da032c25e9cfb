//! Finds out whether the device's native points honour `gl_PointSize`, by drawing a test point.
//!
//! wgpu has no feature flag for point sizes. `gl_PointSize` is passed on, but no driver is required to honour
//! it.

use std::borrow::Cow;

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::interface::{Dimension, Stage};
use grimoire_glsl::low_level::{NativePoints, Translation};

use super::quirks::Quirk;
use crate::render::gpu::resources::image::{GpuImage, TextureShape};
use crate::render::gpu::{Commands, Gpu, Readback, colour_attachment};

const SIDE: u32 = 4;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;
/// In a viewport of 68 pixels, the point's centre is 29 pixels left of the target and 28.5 before its first
/// row.
const VERTEX: &str = "#version 450
    void main() { gl_Position = vec4(-31.0 / 34.0, 30.5 / 34.0, 0.5, 1.0); gl_PointSize = 62.5; }";
const FRAGMENT: &str = "#version 450
    layout(location = 0) out vec4 colour; void main() { colour = vec4(1.0); }";
/// The pixels that the test point must cover, with the last row first.
const COVERED: [[f32; 4]; 4] = [[0.0; 4], [1.0, 1.0, 0.0, 0.0], [1.0, 1.0, 0.0, 0.0], [1.0, 1.0, 0.0, 0.0]];

pub fn of(gpu: &Gpu) -> NativePoints {
    let heeds_size = !gpu.has_quirk(Quirk::Direct3dCode)
        && gpu
            .attempt("a trial point", || trial(gpu))
            .flatten()
            .is_ok_and(|pixels| pixels == COVERED.as_flattened());
    if heeds_size { NativePoints::Sized } else { NativePoints::OnePixel }
}

/// Widens the viewport by `margin` pixels on every side, so that points centred outside the target are not
/// clipped.
pub fn set_margin(pass: &mut wgpu::RenderPass, size: [u32; 2], margin: u32) {
    let [width, height] = size.map(|side| (side + 2 * margin) as f32);
    let start = -(margin as f32);
    pass.set_viewport(start, start, width, height, 0.0, 1.0);
}

fn module(gpu: &Gpu, stage: Stage, text: &str) -> wgpu::ShaderModule {
    let translation = Translation::new(stage, text).expect("the trial's code is valid");
    let source = wgpu::ShaderSource::Naga(Cow::Owned(translation.module));
    gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("trial point"), source })
}

fn pipeline(gpu: &Gpu) -> wgpu::RenderPipeline {
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("trial point"),
        layout: None,
        vertex: wgpu::VertexState {
            module: &module(gpu, Stage::Vertex, VERTEX),
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: &module(gpu, Stage::Fragment, FRAGMENT),
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::PointList,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn trial(gpu: &Gpu) -> Result<Vec<f32>, Diagnostic> {
    let target = GpuImage::new(
        gpu,
        "trial point",
        TextureShape::new(Dimension::Plane, [SIDE, SIDE, 1], FORMAT, false),
    );
    let mut commands = Commands::new(gpu, "trial point");
    let color_attachments = &[Some(colour_attachment(&target.layers[0], Some([0.0; 4])))];
    let mut pass = commands.begin(wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
    pass.set_pipeline(&pipeline(gpu));
    set_margin(&mut pass, [SIDE; 2], NativePoints::Sized.margin());
    pass.draw(0..1, 0..1);
    drop(pass);
    let capture = Readback::new(gpu).whole(&mut commands, &target.texture)?;
    gpu.wait(&commands.submit()?)?;
    capture.floats()
}
