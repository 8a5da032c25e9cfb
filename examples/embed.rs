//! Hosts a scene on a device of its own, and shows it on a spinning quad: `cargo run --example embed -- OUT.png`
//!
//! In each frame the host sets one of the scene's uniforms and feeds it a texture. The scene draws into a texture
//! of the host's, which the host then samples in its own render pass. Only the saved picture is read back.

use std::error::Error;

use grimoire::{Clock, Gpu, Inputs, LoadOptions, RenderOptions, Renderer, Scene, wgpu};
use wgpu::{TextureFormat, TextureUsages};

pub type Outcome<T> = Result<T, Box<dyn Error>>;

pub const SIDE: u32 = 256;
const SCENE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/hosted");
const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

/// The number of the instance is the quad's angle in degrees.
const QUAD: &str = "
    @group(0) @binding(0) var picture: texture_2d<f32>;
    @group(0) @binding(1) var smoothly: sampler;
    struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

    @vertex fn corner(@builtin(vertex_index) n: u32, @builtin(instance_index) degrees: u32) -> Corner {
        let uv = vec2f(f32(n & 1), f32(n >> 1));
        let p = (uv - 0.5) * vec2f(1.25, -1.25);
        let angle = radians(f32(degrees));
        return Corner(vec4f(mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle)) * p, 0, 1), uv);
    }

    @fragment fn colour(at: Corner) -> @location(0) vec4f {
        return textureSample(picture, smoothly, at.uv);
    }";

pub struct Host {
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    /// What the host feeds to the scene: one texel above another.
    feed: wgpu::Texture,
    /// What the scene draws into.
    canvas: wgpu::Texture,
    /// This texture stands for the host's window.
    screen: wgpu::Texture,
    pipeline: wgpu::RenderPipeline,
    bind_group: wgpu::BindGroup,
}

pub fn texture(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    })
}

fn quad_pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(QUAD.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("quad"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

impl Host {
    pub fn new() -> Outcome<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let sampled = TextureUsages::TEXTURE_BINDING;
        let drawn = TextureUsages::RENDER_ATTACHMENT;
        let feed = texture(&device, [1, 2], FORMAT, sampled | TextureUsages::COPY_DST);
        let canvas = texture(&device, [SIDE; 2], FORMAT, sampled | drawn);
        let screen = texture(&device, [SIDE; 2], FORMAT, drawn | TextureUsages::COPY_SRC);

        let gpu = Gpu::from_device(&adapter, &device, &queue)?;
        let scene = Scene::load(SCENE, &LoadOptions::default())?;
        let mut renderer = Renderer::new(&gpu, &scene, RenderOptions::default())?;
        renderer.bind_texture("feed", &feed)?;

        let pipeline = quad_pipeline(&device);
        let view = canvas.create_view(&Default::default());
        let linear = wgpu::SamplerDescriptor { min_filter: wgpu::FilterMode::Linear, ..Default::default() };
        let sampler = device.create_sampler(&linear);
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("quad"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) },
                wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&sampler) },
            ],
        });
        Ok(Self { device, queue, renderer, feed, canvas, screen, pipeline, bind_group })
    }

    /// The quad turns by one degree in each frame.
    pub fn draw(&mut self, number: u8) -> Outcome<()> {
        let texels = [[255, number, 0, 255], [0, number, 255, 255]];
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4), rows_per_image: None };
        self.queue.write_texture(self.feed.as_image_copy(), texels.as_flattened(), layout, self.feed.size());
        self.renderer.set_uniform("radius", &[0.1 + f64::from(number) / 400.0])?;
        self.renderer.draw_into(&Inputs::from(Clock::default().frame(number.into())), &self.canvas)?;

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.screen.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        let degrees = u32::from(number);
        pass.draw(0..4, degrees..degrees + 1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        Ok(())
    }

    pub fn screenshot(&self) -> Outcome<image::RgbaImage> {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("screenshot"),
            size: u64::from(4 * SIDE * SIDE),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * SIDE), rows_per_image: None };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(self.screen.as_image_copy(), destination, self.screen.size());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        let bytes = buffer.get_mapped_range(..)?.to_vec();
        Ok(image::RgbaImage::from_raw(SIDE, SIDE, bytes).ok_or("the buffer is too short")?)
    }
}

fn main() -> Outcome<()> {
    let out = std::env::args().nth(1).ok_or("usage: embed OUT.png")?;
    let mut host = Host::new()?;
    for number in 0..=30 {
        host.draw(number)?;
    }
    Ok(host.screenshot()?.save(out)?)
}
