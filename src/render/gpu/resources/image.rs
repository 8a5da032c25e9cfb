//! A texture, with the views that passes need and the blits that keep its mipmaps current.

use grimoire_glsl::interface::Dimension;
use grimoire_media::texels::{Pixels, Precision, Texels};
use wgpu::{TextureFormat, TextureUsages, TextureView, TextureViewDimension};

use crate::render::gpu::post::blit::{Blit, BlitKind};
use crate::render::gpu::{Commands, Gpu};

#[derive(Clone, Copy, PartialEq)]
pub struct TextureShape {
    pub dimension: Dimension,
    /// Width, height, and depth or layers. A cube has six layers.
    pub size: [u32; 3],
    pub format: TextureFormat,
    pub has_mipmaps: bool,
    pub samples: u32,
    /// Whether no shader reads the texture and nothing copies it.
    pub is_only_drawn: bool,
}

pub fn colour_format(channels: u8, precision: Precision) -> TextureFormat {
    use TextureFormat::*;
    let [one, two, four] = match precision {
        Precision::U8 => [R8Unorm, Rg8Unorm, Rgba8Unorm],
        Precision::F16 => [R16Float, Rg16Float, Rgba16Float],
        Precision::F32 => [R32Float, Rg32Float, Rgba32Float],
    };
    [one, two, four, four][usize::from(channels) - 1]
}

pub fn view_dimension(dimension: Dimension) -> TextureViewDimension {
    match dimension {
        Dimension::Plane => TextureViewDimension::D2,
        Dimension::Volume => TextureViewDimension::D3,
        Dimension::Cube => TextureViewDimension::Cube,
    }
}

impl TextureShape {
    pub fn new(dimension: Dimension, size: [u32; 3], format: TextureFormat, has_mipmaps: bool) -> Self {
        Self { dimension, size, format, has_mipmaps, samples: 1, is_only_drawn: false }
    }

    fn descriptor<'a>(&self, label: &'a str) -> wgpu::TextureDescriptor<'a> {
        let [width, height, depth_or_array_layers] = self.size;
        let size = wgpu::Extent3d { width, height, depth_or_array_layers };
        let dimension = view_dimension(self.dimension).compatible_texture_dimension();
        let other_usage = if self.is_only_drawn {
            TextureUsages::empty()
        } else if self.format.is_depth_stencil_format() {
            TextureUsages::TEXTURE_BINDING
        } else {
            TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST
        };
        wgpu::TextureDescriptor {
            label: Some(label),
            size,
            mip_level_count: if self.has_mipmaps { size.max_mips(dimension) } else { 1 },
            sample_count: self.samples,
            dimension,
            format: self.format,
            usage: TextureUsages::RENDER_ATTACHMENT | other_usage,
            view_formats: &[],
        }
    }

    pub fn precision(&self) -> Precision {
        match self.format.target_component_alignment() {
            Some(1) => Precision::U8,
            Some(2) => Precision::F16,
            _ => Precision::F32,
        }
    }

    pub fn bytes(&self) -> u64 {
        let first_level = self
            .size
            .iter()
            .chain([&self.samples])
            .fold(self.format.block_copy_size(None).unwrap_or(4).into(), |bytes: u64, &side| {
                bytes.saturating_mul(side.into())
            });
        first_level.saturating_add(if self.has_mipmaps { first_level / 3 } else { 0 })
    }
}

/// Clones share the texture.
#[derive(Clone)]
pub struct GpuImage {
    pub shape: TextureShape,
    pub texture: wgpu::Texture,
    /// A view of the first mip level of each layer, to draw into.
    pub layers: Vec<TextureView>,
    first_level: TextureView,
    all_levels: TextureView,
    /// For each mip level after the first: a blit from the level above, and a view of each of the level's
    /// layers.
    downsamplers: Vec<(Blit, Vec<TextureView>)>,
    pub mipmaps_are_stale: bool,
}

impl GpuImage {
    pub fn new(gpu: &Gpu, label: &str, shape: TextureShape) -> Self {
        let texture = gpu.device.create_texture(&shape.descriptor(label));
        let whole = wgpu::TextureViewDescriptor {
            label: Some(label),
            dimension: Some(view_dimension(shape.dimension)),
            ..Default::default()
        };
        let level = |base_mip_level| wgpu::TextureViewDescriptor {
            base_mip_level,
            mip_level_count: Some(1),
            ..whole
        };
        let layers = |number: u32| match shape.dimension {
            Dimension::Volume => {
                vec![texture.create_view(&level(number)); (shape.size[2] >> number).max(1) as usize]
            }
            Dimension::Plane | Dimension::Cube => {
                let flat = wgpu::TextureViewDescriptor {
                    dimension: Some(TextureViewDimension::D2),
                    array_layer_count: Some(1),
                    ..level(number)
                };
                (0..shape.size[2])
                    .map(|base_array_layer| {
                        texture.create_view(&wgpu::TextureViewDescriptor { base_array_layer, ..flat })
                    })
                    .collect()
            }
        };
        let kind = match shape.dimension {
            Dimension::Plane => BlitKind::HalvePlane,
            Dimension::Cube => BlitKind::HalveCube,
            Dimension::Volume => BlitKind::HalveVolume,
        };
        let downsampler = |number| {
            (
                gpu.blitter.prepare(kind, &texture.create_view(&level(number - 1)), shape.format),
                layers(number),
            )
        };
        Self {
            layers: layers(0),
            first_level: texture.create_view(&level(0)),
            all_levels: texture.create_view(&whole),
            downsamplers: (1..texture.mip_level_count()).map(downsampler).collect(),
            mipmaps_are_stale: true,
            texture,
            shape,
        }
    }

    /// Creates a texture that holds `texels`. 32-bit floats are converted to 16 bits if the shape's format
    /// needs that.
    pub fn filled(gpu: &Gpu, label: &str, shape: TextureShape, texels: &Texels) -> Self {
        let mut image = Self::new(gpu, label, shape);
        if shape.format == colour_format(texels.channels, texels.precision) {
            image.upload(gpu, texels);
        } else {
            image.upload(gpu, &texels.to_half_floats());
        }
        image
    }

    fn upload(&mut self, gpu: &Gpu, texels: &Texels) {
        let bytes_per_row = Some(texels.size[0] * texels.texel_bytes() as u32);
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: Some(texels.size[1]) };
        gpu.queue.write_texture(self.texture.as_image_copy(), &texels.bytes, layout, self.texture.size());
        self.mipmaps_are_stale = true;
    }

    /// Uploads pixels through a staging belt, whose buffers are reused from frame to frame.
    pub fn stream(&mut self, pixels: &Pixels, belt: &mut wgpu::util::StagingBelt, commands: &mut Commands) {
        let row_bytes = pixels.bytes_per_row();
        let alignment = wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize;
        let bytes_per_row_padded = row_bytes.next_multiple_of(alignment);
        let sizes = [bytes_per_row_padded * pixels.size[1] as usize, 2 * alignment]
            .map(|bytes| wgpu::BufferSize::new(bytes as u64));
        let [Some(size), Some(alignment)] = sizes else { return };
        let slice = belt.allocate(size, alignment);
        let Ok(mut mapped) = slice.get_mapped_range_mut() else { return };
        for number in 0..pixels.size[1] {
            let start = number as usize * bytes_per_row_padded;
            mapped.slice(start..start + row_bytes).copy_from_slice(pixels.row(number));
        }
        drop(mapped);
        let bytes_per_row = Some(bytes_per_row_padded as u32);
        let layout =
            wgpu::TexelCopyBufferLayout { offset: slice.offset(), bytes_per_row, rows_per_image: None };
        let from = wgpu::TexelCopyBufferInfo { buffer: slice.buffer(), layout };
        commands.copy(|encoder| {
            encoder.copy_buffer_to_texture(from, self.texture.as_image_copy(), self.texture.size())
        });
        self.mipmaps_are_stale = true;
    }

    /// Copies as many texels as fit, to the same positions from the lower left.
    pub fn copy_from(&mut self, other: &Self, commands: &mut Commands) {
        let [width, height, depth_or_array_layers] =
            [0, 1, 2].map(|axis| self.shape.size[axis].min(other.shape.size[axis]));
        let size = wgpu::Extent3d { width, height, depth_or_array_layers };
        commands.await_draws();
        commands.copy(|encoder| {
            encoder.copy_texture_to_texture(other.texture.as_image_copy(), self.texture.as_image_copy(), size)
        });
        self.mipmaps_are_stale = true;
    }

    /// Fills each face of a cube from a flat texture of its size.
    pub fn copy_faces(&mut self, faces: &[TextureView], commands: &mut Commands) {
        commands.await_draws();
        for (z, face) in (0..).zip(faces.iter().map(TextureView::texture)) {
            let to = wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y: 0, z },
                ..self.texture.as_image_copy()
            };
            commands.copy(|encoder| encoder.copy_texture_to_texture(face.as_image_copy(), to, face.size()));
        }
        self.mipmaps_are_stale = true;
    }

    pub fn view(&self, has_mipmaps: bool) -> &TextureView {
        if has_mipmaps { &self.all_levels } else { &self.first_level }
    }

    pub fn refresh_mipmaps(&mut self, commands: &mut Commands) {
        if !std::mem::take(&mut self.mipmaps_are_stale) {
            return;
        }
        for (blit, layers) in &self.downsamplers {
            for (layer, view) in (0..).zip(layers) {
                blit.draw(commands, view, layer);
            }
        }
    }
}
