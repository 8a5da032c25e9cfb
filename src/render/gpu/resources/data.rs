//! A resource that is not drawn into, on the device: a picture, a model, pixels that change, or another's texture.

use std::sync::Arc;

use grimoire_glsl::interface::Topology;
use grimoire_media::texels::{Pixels, Precision};
use wgpu::TextureFormat;
use wgpu::util::StagingBelt;

use super::image::{Image, Shape, colour_format};
use super::mesh::VertexBuffer;
use crate::build::plan::{Contents, Resource};
use crate::render::gpu::post::blit::{Blit, Filling};
use crate::render::gpu::{Commands, Generation, Gpu};

/// Clones share the textures and buffers.
#[derive(Clone)]
pub struct Data {
    name: String,
    contents: Contents,
    /// `None` if no pass samples it.
    shape: Option<Shape>,
    image: Option<Image>,
    parts: Vec<VertexBuffer>,
    /// The last that were supplied, if it changes.
    pixels: Option<Arc<Pixels>>,
    loan: Option<Loan>,
    /// Of what its shaders read.
    pub generation: Generation,
}

/// A scene's picture, as another scene borrows it.
pub struct Screen {
    pub texture: wgpu::Texture,
    pub generation: Generation,
}

#[derive(Clone, Copy)]
pub enum Lender {
    Host,
    /// The texture is its screen.
    Scene,
}

pub type Lent<'a> = Option<(&'a wgpu::Texture, Lender)>;

/// Another's texture. Shaders read a copy, which has our order of rows and can have mipmaps.
#[derive(Clone)]
struct Loan {
    source: wgpu::Texture,
    copier: Blit,
    copy: Image,
    /// Of what the source holds. A host does not tell.
    generation: Option<Generation>,
}

impl Data {
    pub fn new(gpu: &Gpu, resource: &Resource, shape: Option<Shape>) -> Self {
        let name = resource.name.clone();
        let mut image = None;
        let mut parts = Vec::new();
        match (&resource.contents, shape) {
            (Contents::Texels(texels), Some(shape)) => image = Some(Image::filled(gpu, &name, shape, texels)),
            (Contents::Mesh(mesh), _) => {
                parts = mesh.parts.iter().map(|part| VertexBuffer::new(gpu, &name, part)).collect();
            }
            _ => {}
        }
        let contents = resource.contents.clone();
        Self {
            name,
            contents,
            shape,
            image,
            parts,
            pixels: None,
            loan: None,
            generation: Generation::fresh(),
        }
    }

    /// Whether it can stand for a resource of another plan.
    pub fn is_for(&self, resource: &Resource, shape: Option<Shape>) -> bool {
        let has_same_contents = match (&self.contents, &resource.contents) {
            (Contents::Texels(own), Contents::Texels(other)) => Arc::ptr_eq(own, other),
            (Contents::Mesh(own), Contents::Mesh(other)) => Arc::ptr_eq(own, other),
            (Contents::Changing, Contents::Changing) => self.name == resource.name,
            _ => false,
        };
        has_same_contents && self.shape == shape
    }

    pub fn image(&self) -> Option<&Image> {
        self.loan.as_ref().map(|loan| &loan.copy).or(self.image.as_ref())
    }

    pub fn image_mut(&mut self) -> Option<&mut Image> {
        self.loan.as_mut().map(|loan| &mut loan.copy).or(self.image.as_mut())
    }

    pub fn vertex_buffer(&self, topology: Topology) -> Option<&wgpu::Buffer> {
        self.parts.iter().find(|part| part.topology == topology).map(|part| &part.buffer)
    }

    /// The size of pixels that were supplied, and that the adapter cannot hold.
    pub fn excess(&self) -> Option<[u32; 2]> {
        let is_wanted = self.shape.is_some() && self.image().is_none();
        self.pixels.as_ref().filter(|_| is_wanted).map(|pixels| pixels.size)
    }

    /// One that no pass samples has no need of any.
    pub fn lacks_loan_of(&self, texture: &wgpu::Texture) -> bool {
        self.shape.is_some() && self.loan.as_ref().is_none_or(|loan| loan.source != *texture)
    }

    pub fn lend(&mut self, gpu: &Gpu, lent: Lent) {
        let earlier = self.loan.take();
        self.generation = Generation::fresh();
        let Some(((texture, lender), planned)) = lent.zip(self.shape) else { return };
        let has_bytes = texture.format().target_component_alignment() == Some(1);
        let format = if has_bytes { TextureFormat::Rgba8Unorm } else { TextureFormat::Rgba16Float };
        let shape = Shape { size: [texture.width(), texture.height(), 1], format, ..planned };
        let filling = match lender {
            Lender::Scene => Filling::CopyScreen,
            Lender::Host if texture.format().is_srgb() => Filling::FlipFromSrgb,
            Lender::Host => Filling::Flip,
        };
        let copier = gpu.blitter.prepare(filling, &texture.create_view(&Default::default()), format);
        let kept = earlier.map(|loan| loan.copy).filter(|copy| copy.shape == shape);
        let copy = kept.unwrap_or_else(|| Image::new(gpu, &self.name, shape));
        self.loan = Some(Loan { source: texture.clone(), copier, copy, generation: None });
    }

    pub fn note_generation_of_loan(&mut self, generation: Generation) {
        if let Some(loan) = &mut self.loan {
            loan.generation = Some(generation);
        }
    }

    /// The lender may have drawn into its texture since the last frame.
    pub fn copy_loan(&mut self, commands: &mut Commands) {
        if let Some(Loan { copier, copy, generation, .. }) = &mut self.loan
            && *generation != Some(self.generation)
        {
            self.generation = generation.unwrap_or_else(Generation::fresh);
            copier.draw(commands, &copy.layers[0], 0);
            copy.mipmaps_are_stale = true;
        }
    }

    /// Returns whether its texture is another than before.
    pub fn show(
        &mut self,
        gpu: &Gpu,
        pixels: Option<&Arc<Pixels>>,
        belt: &mut StagingBelt,
        commands: &mut Commands,
    ) -> bool {
        let earlier = std::mem::replace(&mut self.pixels, pixels.cloned());
        let is_same = earlier.as_ref().map(Arc::as_ptr) == pixels.map(Arc::as_ptr);
        if is_same {
            return false;
        }
        if self.loan.is_none() {
            self.generation = Generation::fresh();
        }
        let fitting = pixels.filter(|pixels| pixels.size.iter().all(|&side| side <= gpu.max_side));
        let Some((pixels, planned)) = fitting.zip(self.shape) else { return self.image.take().is_some() };
        let is_too_deep = pixels.precision == Precision::F32 && !gpu.has(wgpu::Features::FLOAT32_FILTERABLE);
        let halved = is_too_deep.then(|| pixels.to_half_floats());
        let pixels = halved.as_ref().unwrap_or(pixels);
        let format = colour_format(pixels.channels, pixels.precision);
        let shape = Shape { size: [pixels.size[0], pixels.size[1], 1], format, ..planned };
        self.image.take_if(|image| image.shape != shape);
        let is_new = self.image.is_none();
        let image = self.image.get_or_insert_with(|| Image::new(gpu, &self.name, shape));
        image.stream(pixels, belt, commands);
        is_new
    }
}
