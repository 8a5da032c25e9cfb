//! Every texture, mesh and sampler that a scene's passes use.

use std::collections::HashMap;
use std::sync::Arc;

use wgpu::util::StagingBelt;

use super::image::{Image, Shape, colour_format};
use super::layout::Layout;
use super::mesh::VertexBuffer;
use super::quads::Quads;
use super::quirks::Quirk;
use super::target::Target;
use super::{Commands, Gpu};
use crate::glsl::Primitive;
use crate::input::media::{Shown, Streams, unplayable};
use crate::input::{Data, Frame, Pixels, Senses, Texels};
use crate::interface::Dimension;
use crate::load::Loaded;
use crate::plan::{Origin, Read, SCREEN, Step};
use crate::scene::{Draw, Filter, Precision, Resource, Sampling, Wrap};
use crate::source::Diagnostic;

pub struct Store {
    pub targets: Vec<Target>,
    pub corner_turn: usize,
    pub quads: Option<Quads>,
    /// By position among the resources.
    held: Vec<Option<Held>>,
    /// What a sampler reads if it is unbound, or its media have no frame.
    black: HashMap<Dimension, Image>,
    samplers: HashMap<Sampling, wgpu::Sampler>,
    belt: StagingBelt,
    senses: Senses,
}

/// What a shader can be told about a texture.
pub struct Facts {
    pub dimension: Dimension,
    pub size: [u32; 3],
    /// The position within a clip or a sound.
    pub time: f64,
    pub pixel_aspect: f64,
}

impl Facts {
    pub fn still(dimension: Dimension, size: [u32; 3]) -> Self {
        Self { dimension, size, time: 0.0, pixel_aspect: 1.0 }
    }
}

/// A resource that is not drawn into.
#[derive(Clone)]
struct Held {
    data: Arc<Data>,
    /// `None` if no pass samples it.
    shape: Option<Shape>,
    image: Option<Image>,
    parts: Vec<VertexBuffer>,
    /// What the image holds, if it changes as the scene plays.
    shown: Option<Shown>,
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
    let bytes = [0, 0, 0, u8::MAX].repeat(size[2] as usize);
    let texels = Texels { dimension, size, channels: 4, precision: Precision::U8, bytes };
    upload(gpu, "unbound", Shape::new(dimension, size, colour_format(4, Precision::U8), false), &texels)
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
        lod_max_clamp: if filter != Filter::Mipmap && gpu.has_quirk(Quirk::ShareLevels) { 0.0 } else { 32.0 },
        ..Default::default()
    })
}

/// How far a primitive's vertices must be rotated to put the user's last where flat values are taken from.
fn corner_turn(gpu: &Gpu) -> usize {
    usize::from(gpu.adapter.get_info().backend == wgpu::Backend::Gl)
}

fn new_belt(gpu: &Gpu) -> StagingBelt {
    StagingBelt::new(gpu.device.clone(), 4096)
}

impl Held {
    fn new(gpu: &Gpu, label: &str, data: &Arc<Data>, shape: Option<Shape>) -> Self {
        let mut held = Self { data: data.clone(), shape, image: None, parts: Vec::new(), shown: None };
        match (&**data, shape) {
            (Data::Texels(texels), Some(shape)) => held.image = Some(upload(gpu, label, shape, texels)),
            (Data::Mesh(mesh), _) => {
                for part in &mesh.parts {
                    held.parts.push(VertexBuffer::new(gpu, label, part, corner_turn(gpu)));
                }
            }
            _ => {}
        }
        held
    }

    /// Returns whether its texture is another than before.
    fn show(
        &mut self,
        gpu: &Gpu,
        shown: Option<&Shown>,
        belt: &mut StagingBelt,
        commands: &mut Commands,
    ) -> bool {
        let earlier = std::mem::replace(&mut self.shown, shown.cloned());
        let fits = |pixels: &&Arc<Pixels>| pixels.size.iter().all(|&side| side <= gpu.max_side);
        let (Some(pixels), Some(planned)) = (shown.map(|shown| &shown.pixels).filter(fits), self.shape)
        else {
            return self.image.take().is_some();
        };
        if earlier.is_some_and(|earlier| Arc::ptr_eq(&earlier.pixels, pixels)) {
            return false;
        }
        let is_too_deep = pixels.precision == Precision::F32 && !gpu.has(wgpu::Features::FLOAT32_FILTERABLE);
        let halved = is_too_deep.then(|| pixels.to_half_floats());
        let pixels = halved.as_ref().unwrap_or(pixels);
        let format = colour_format(pixels.channels, pixels.precision);
        let shape = Shape { size: [pixels.size[0], pixels.size[1], 1], format, ..planned };
        let kept = self.image.take().filter(|image| image.shape == shape);
        let is_new = kept.is_none();
        self.image
            .insert(kept.unwrap_or_else(|| Image::new(gpu, "media", shape)))
            .stream(pixels, belt, commands);
        is_new
    }
}

impl Store {
    /// It shares with `earlier` whatever is the same in both.
    pub fn new(gpu: &Gpu, scene: &Loaded, layout: &Layout, earlier: Option<&Self>) -> Self {
        let mut commands = Commands::new(gpu, "new targets");
        let (earlier_targets, earlier_held) =
            earlier.map_or((&[][..], &[][..]), |store| (&store.targets, &store.held));
        let targets = scene.plan.targets.iter().zip(&layout.targets);
        let targets = targets
            .map(|(target, shapes)| Target::new(gpu, target, shapes, earlier_targets, &mut commands))
            .collect();
        // A failure is the device's, which whoever draws next hears of.
        _ = commands.submit();
        let hold = |((resource, data), &shape): ((&Resource, &Option<Arc<Data>>), _)| {
            let data = data.as_ref()?;
            let known = earlier_held
                .iter()
                .flatten()
                .find(|held| Arc::ptr_eq(&held.data, data) && held.shape == shape);
            Some(known.cloned().unwrap_or_else(|| Held::new(gpu, &resource.name, data, shape)))
        };
        let held: Vec<_> = scene.resources.iter().zip(&scene.data).zip(&layout.data).map(hold).collect();
        let (mut black_images, mut samplers) = (HashMap::new(), HashMap::new());
        for ((_, texture), read) in scene.plan.steps.iter().flat_map(Step::textures) {
            let sampling = read.map_or(Sampling::UNBOUND, |read| read.sampling);
            samplers.entry(sampling).or_insert_with(|| sampler(gpu, sampling));
            if read.is_none_or(
                |read| matches!(read.origin, Origin::Data(index) if !scene.resources[index].kind.is_still()),
            ) {
                black_images.entry(texture.dimension).or_insert_with(|| black(gpu, texture.dimension));
            }
        }
        let mut store = Self {
            targets,
            quads: None,
            corner_turn: corner_turn(gpu),
            held,
            black: black_images,
            samplers,
            belt: new_belt(gpu),
            senses: earlier.map(|store| store.senses.clone()).unwrap_or_default(),
        };
        let of_quads =
            scene.plan.steps.iter().filter(|step| step.linked.assembly.primitive == Primitive::Quads);
        let corners = of_quads.map(|step| 4 * store.geometry(step.draw).1).max().unwrap_or(0);
        store.quads = Quads::for_vertices(gpu, corners, earlier.and_then(|store| store.quads.as_ref()));
        store
    }

    /// Uploads what has changed since the last frame. Returns whether a texture was replaced.
    pub fn refresh(&mut self, gpu: &Gpu, frame: &Frame, streams: &Streams, commands: &mut Commands) -> bool {
        let mut is_replaced = false;
        for held in self.held.iter_mut().flatten() {
            let shown = match *held.data {
                Data::Keyboard => self.senses.keyboard(frame),
                Data::Touch => self.senses.touch(frame, self.targets[SCREEN].size()),
                _ => continue,
            };
            is_replaced |= held.show(gpu, Some(shown), &mut self.belt, commands);
        }
        for (index, shown) in streams.shown() {
            is_replaced |=
                self.held[index].as_mut().is_some_and(|held| held.show(gpu, shown, &mut self.belt, commands));
        }
        self.belt.finish_and_recall_on_submit(&commands.encoder);
        if is_replaced {
            // Buffers of the old size would stay in it for ever.
            self.belt = new_belt(gpu);
        }
        is_replaced
    }

    /// Frames that arrived and have no texture, since the adapter cannot hold them.
    pub fn faults<'a>(&'a self, resources: &'a [Resource]) -> impl Iterator<Item = Diagnostic> {
        self.held.iter().zip(resources).filter_map(|(held, resource)| {
            let held = held.as_ref().filter(|held| held.shape.is_some() && held.image.is_none())?;
            let [width, height] = held.shown.as_ref()?.pixels.size;
            Some(unplayable(
                resource,
                &format!("it is {width}x{height}, which is more than this adapter allows"),
            ))
        })
    }

    /// Of a resource that is not drawn into.
    pub fn facts(&self, resource: usize) -> Option<Facts> {
        let held = self.held[resource].as_ref()?;
        match (&*held.data, &held.shown) {
            (Data::Texels(texels), _) => Some(Facts::still(texels.dimension, texels.size)),
            (_, Some(Shown { pixels, time, pixel_aspect })) => Some(Facts {
                dimension: Dimension::Plane,
                size: [pixels.size[0], pixels.size[1], 1],
                time: *time,
                pixel_aspect: *pixel_aspect,
            }),
            _ => None,
        }
    }

    pub fn prepare_to_read(&mut self, Read { origin, sampling }: Read, commands: &mut Commands) {
        match origin {
            Origin::Target { target, attachment } => {
                self.targets[target].prepare_to_read(attachment, sampling.filter, commands)
            }
            Origin::Data(index) => {
                let images = self.held[index].iter_mut().flat_map(|held| &mut held.image);
                images.for_each(|image| image.prepare_for(sampling.filter, commands));
            }
        }
    }

    pub fn image(&self, read: Option<Read>, dimension: Dimension) -> &Image {
        let image = read.and_then(|read| match read.origin {
            Origin::Target { target, attachment } => Some(self.targets[target].image(attachment)),
            Origin::Data(index) => self.held[index].as_ref()?.image.as_ref(),
        });
        image.unwrap_or_else(|| &self.black[&dimension])
    }

    pub fn sampler(&self, read: Option<Read>) -> &wgpu::Sampler {
        &self.samplers[&read.map_or(Sampling::UNBOUND, |read| read.sampling)]
    }

    /// The vertex buffer of a draw, if it has one, and the user's counts of vertices and instances.
    pub fn geometry(&self, draw: Draw) -> (Option<&wgpu::Buffer>, u32, u32) {
        match draw {
            Draw::Vertices { vertices, instances, .. } => (None, vertices, instances),
            Draw::Model { resource, topology, instances } => {
                let mut parts = self.held[resource].iter().flat_map(|held| &held.parts);
                let part = parts.find(|part| part.topology == topology);
                (part.map(|part| &part.buffer), part.map_or(0, |part| part.vertices), instances)
            }
        }
    }
}
