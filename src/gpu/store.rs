//! Every texture, mesh and sampler that a scene's passes use.

use std::collections::HashMap;

use wgpu::util::DeviceExt;

use super::Gpu;
use super::image::{Image, Shape, colour_format};
use super::layout::Layout;
use super::target::Target;
use crate::input::{Data, Texels};
use crate::interface::Dimension;
use crate::load::Loaded;
use crate::plan::{Origin, Read, Step};
use crate::scene::{Draw, Filter, Precision, Sampling, Wrap};

const UNBOUND: Sampling = Sampling { wrap: Wrap::Clamp, filter: Filter::Nearest };

pub struct Store {
    pub targets: Vec<Target>,
    /// By position among the resources.
    images: HashMap<usize, Image>,
    meshes: HashMap<usize, (wgpu::Buffer, u32)>,
    /// What an unbound sampler reads.
    black: HashMap<Dimension, Image>,
    samplers: HashMap<Sampling, wgpu::Sampler>,
}

fn upload(gpu: &Gpu, label: &str, shape: Shape, texels: &Texels) -> Image {
    let mut image = Image::new(gpu, label, shape);
    if shape.format == colour_format(texels.channels, texels.precision) {
        image.upload(gpu, texels);
    } else {
        image.upload(gpu, &texels.to_half_floats());
    }
    image
}

fn black(gpu: &Gpu, dimension: Dimension) -> Image {
    let size = [1, 1, if dimension == Dimension::Cube { 6 } else { 1 }];
    let texels = Texels {
        dimension,
        size,
        channels: 4,
        precision: Precision::U8,
        bytes: [0, 0, 0, u8::MAX].repeat(size[2] as usize),
    };
    upload(
        gpu,
        "unbound",
        Shape { dimension, size, format: colour_format(4, Precision::U8), has_mipmaps: false },
        &texels,
    )
}

fn sampler(gpu: &Gpu, Sampling { wrap, filter }: Sampling) -> wgpu::Sampler {
    let address_mode =
        if wrap == Wrap::Clamp { wgpu::AddressMode::ClampToEdge } else { wgpu::AddressMode::Repeat };
    let filter_mode =
        if filter == Filter::Nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some(&format!("{filter:?} {wrap:?}")),
        address_mode_u: address_mode,
        address_mode_v: address_mode,
        address_mode_w: address_mode,
        mag_filter: filter_mode,
        min_filter: filter_mode,
        mipmap_filter: if filter == Filter::Mipmap {
            wgpu::MipmapFilterMode::Linear
        } else {
            wgpu::MipmapFilterMode::Nearest
        },
        ..Default::default()
    })
}

impl Store {
    pub fn new(gpu: &Gpu, scene: &Loaded, layout: &Layout) -> Self {
        let mut encoder = gpu.encoder("new targets");
        let targets = scene
            .plan
            .targets
            .iter()
            .zip(&layout.targets)
            .map(|(target, shapes)| Target::new(gpu, target, shapes, &mut encoder));
        let (images, meshes, black_images, samplers) = Default::default();
        let mut store = Self { targets: targets.collect(), images, meshes, black: black_images, samplers };
        gpu.queue.submit([encoder.finish()]);
        for (index, (resource, data)) in scene.resources.iter().zip(&scene.data).enumerate() {
            match (data, layout.data[index]) {
                (Some(Data::Texels(texels)), Some(shape)) => {
                    _ = store.images.insert(index, upload(gpu, &resource.name, shape, texels))
                }
                (Some(Data::Mesh(mesh)), _) => {
                    let (label, contents) = (Some(&*resource.name), bytemuck::cast_slice(&mesh.vertices));
                    let buffer = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                        label,
                        contents,
                        usage: wgpu::BufferUsages::VERTEX,
                    });
                    store.meshes.insert(index, (buffer, mesh.vertices.len() as u32));
                }
                _ => {}
            }
        }
        for (texture, read) in scene.plan.steps.iter().flat_map(Step::textures) {
            let sampling = read.map_or(UNBOUND, |read| read.sampling);
            store.samplers.entry(sampling).or_insert_with(|| sampler(gpu, sampling));
            if read.is_none() {
                store.black.entry(texture.dimension).or_insert_with(|| black(gpu, texture.dimension));
            }
        }
        store
    }

    pub fn prepare_to_read(&mut self, Read { origin, sampling }: Read, encoder: &mut wgpu::CommandEncoder) {
        match origin {
            Origin::Target { target, attachment } => {
                self.targets[target].prepare_to_read(attachment, sampling.filter, encoder)
            }
            Origin::Data(index) => self
                .images
                .get_mut(&index)
                .into_iter()
                .for_each(|image| image.prepare_for(sampling.filter, encoder)),
        }
    }

    pub fn binding(&self, read: Option<Read>, dimension: Dimension) -> (&wgpu::TextureView, &wgpu::Sampler) {
        let image = match read.map(|read| read.origin) {
            Some(Origin::Target { target, attachment }) => self.targets[target].image(attachment),
            Some(Origin::Data(index)) => &self.images[&index],
            None => &self.black[&dimension],
        };
        let sampling = read.map_or(UNBOUND, |read| read.sampling);
        (image.view(sampling.filter), &self.samplers[&sampling])
    }

    /// The vertex buffer of a draw, if it has one, and the user's counts of vertices and instances.
    pub fn geometry(&self, draw: Draw) -> (Option<&wgpu::Buffer>, u32, u32) {
        match draw {
            Draw::Vertices { vertices, instances, .. } => (None, vertices, instances),
            Draw::Model { resource, instances } => {
                (Some(&self.meshes[&resource].0), self.meshes[&resource].1, instances)
            }
        }
    }
}
