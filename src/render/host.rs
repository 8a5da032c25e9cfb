//! What a program that embeds a scene can do to it: set its uniforms, feed it textures, and take its picture as one.

use grimoire_diagnostics::{Diagnostic, count_of, did_you_mean};
use grimoire_glsl::interface::Dimension;
use wgpu::{TextureFormat, TextureSampleType, TextureUsages};

use super::gpu::Lender;
use super::{Inputs, Renderer, UNWATCHED, View};
use crate::Result;
use crate::build::compile::UniformSource;
use crate::build::plan::{Scope, qualified};
use crate::render::code;
use crate::scene::ResourceKind;
use crate::scene::handle::ResourceId;

/// Those that every device can draw to.
const DRAWN_FORMATS: [TextureFormat; 7] = [
    TextureFormat::Rgba8Unorm,
    TextureFormat::Rgba8UnormSrgb,
    TextureFormat::Bgra8Unorm,
    TextureFormat::Bgra8UnormSrgb,
    TextureFormat::Rgb10a2Unorm,
    TextureFormat::Rgba16Float,
    TextureFormat::Rgba32Float,
];

fn check_texture(texture: &wgpu::Texture, usage: TextureUsages) -> Result<(), Diagnostic> {
    let is_plain = texture.dimension() == wgpu::TextureDimension::D2
        && texture.depth_or_array_layers() == 1
        && texture.sample_count() == 1;
    let holds_colours =
        matches!(texture.format().sample_type(None, None), Some(TextureSampleType::Float { .. }));
    let fault = if !is_plain {
        "must be 2D, with one layer and one sample".into()
    } else if !texture.usage().contains(usage) {
        format!("lacks the usage {usage:?}")
    } else if !holds_colours {
        format!("is {:?}, which does not hold colours", texture.format())
    } else if usage == TextureUsages::RENDER_ATTACHMENT && !DRAWN_FORMATS.contains(&texture.format()) {
        format!("is {:?}, and must be one of {DRAWN_FORMATS:?}", texture.format())
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(code::INVALID_CALL, format!("the texture {fault}")))
}

impl Renderer {
    /// Draws a frame into the caller's texture, at its size and with the top row first. Nothing is read back.
    ///
    /// The work is submitted to the device's queue, so what the caller submits later sees the frame.
    /// The texture gets the numbers that a PNG file would, whether or not its format is sRGB.
    ///
    /// # Errors
    ///
    /// As for [`Self::draw`], and if the texture is not a flat one of colours with the usage `RENDER_ATTACHMENT`.
    pub fn draw_into(&mut self, inputs: &Inputs, texture: &wgpu::Texture) -> Result<()> {
        check_texture(texture, TextureUsages::RENDER_ATTACHMENT)?;
        let view = View::whole([texture.width(), texture.height()]);
        self.fit(&view)?;
        let mut commands = self.record(inputs, &view, Scope::All, UNWATCHED)?;
        let handed = self.runner.hand_out(texture, &mut commands);
        self.submit(commands)?;
        handed?;
        self.check_media()
    }

    /// Gives a uniform a value for all later frames, with one number for each component. A deck's uniform is named as
    /// `deck.uniform`.
    ///
    /// # Errors
    ///
    /// If the scene has no such uniform, feeds it by itself as it does the time, or needs another count of numbers.
    pub fn set_uniform(&mut self, name: &str, numbers: &[f64]) -> Result<()> {
        let components = self.components_of(name)?;
        if components != numbers.len() {
            let wanted = count_of(components, "number");
            return Err(Diagnostic::error(
                code::INVALID_CALL,
                format!("`{name}` takes {wanted}, not {}", numbers.len()),
            )
            .into());
        }
        self.standing_values.insert(name.into(), numbers.into());
        Ok(())
    }

    fn components_of(&self, name: &str) -> Result<usize, Diagnostic> {
        let mut settable = Vec::new();
        let mut is_fed = false;
        let plan = self.scene().plan();
        for node in &plan.nodes {
            for (constant, source) in node.stages.iter().flat_map(|stage| stage.constants()) {
                let full_name = qualified(&plan.decks[node.deck].name, &constant.name);
                match source {
                    UniformSource::Fixed(_)
                    | UniformSource::Keyed(_)
                    | UniformSource::Level(_)
                    | UniformSource::Beats(_) => settable.push((full_name, constant.ty.components())),
                    UniformSource::BuiltIn(_)
                    | UniformSource::Camera(_)
                    | UniformSource::Supplied(_)
                    | UniformSource::Size(_)
                    | UniformSource::Resources(..)
                    | UniformSource::Iteration => is_fed |= full_name == name,
                }
            }
        }
        // An edit that stops reading one of these must not break its host.
        for resource in self.scene().resources() {
            if let ResourceKind::Uniform(uniform) = &resource.kind {
                settable.push((resource.name.clone(), uniform.value.len()));
            }
        }
        match settable.iter().find(|(other, _)| *other == name) {
            Some(&(_, components)) => Ok(components),
            None if is_fed => Err(Diagnostic::error(
                code::INVALID_CALL,
                format!("`{name}` follows from each frame's inputs"),
            )),
            None => {
                Err(Diagnostic::error(code::INVALID_CALL, format!("no pass reads a uniform named `{name}`"))
                    .hint(did_you_mean(name, settable.iter().map(|(other, _)| other.as_str()))))
            }
        }
    }

    /// Puts the caller's texture in the place of one of the scene's pictures, videos or cameras.
    ///
    /// Each later frame reads what the texture then holds, upright if its top row is first, and with mipmaps if the
    /// pass asks for them. The numbers are the stored ones, whether or not its format is sRGB.
    ///
    /// # Errors
    ///
    /// If there is no such resource, or the texture is not a flat one of colours with the usage `TEXTURE_BINDING`.
    pub fn bind_texture(&mut self, resource: &str, texture: &wgpu::Texture) -> Result<()> {
        let id = self.replaceable(resource)?;
        check_texture(texture, TextureUsages::TEXTURE_BINDING)?;
        self.runner.lend(id, Some((texture, Lender::Host)))?;
        self.playback.lent_sizes.insert(id, [texture.width(), texture.height()]);
        Ok(())
    }

    /// Gives a resource its own contents again.
    ///
    /// # Errors
    ///
    /// If there is no such resource.
    pub fn unbind_texture(&mut self, resource: &str) -> Result<()> {
        let id = self.replaceable(resource)?;
        self.playback.lent_sizes.remove(&id);
        Ok(self.runner.lend(id, None)?)
    }

    fn replaceable(&self, name: &str) -> Result<ResourceId, Diagnostic> {
        let resources = self.scene().resources();
        let Some(id) = resources.position(|resource| resource.name == name) else {
            let names = resources.iter().map(|resource| resource.name.as_str());
            let error =
                Diagnostic::error(code::INVALID_CALL, format!("the scene has no resource named `{name}`"));
            return Err(error.hint(did_you_mean(name, names)));
        };
        let kind = &resources[id].kind;
        if matches!(kind, ResourceKind::Buffer(_) | ResourceKind::Deck { .. })
            || kind.dimension() != Some(Dimension::Plane)
        {
            let error =
                Diagnostic::error(code::INVALID_CALL, format!("a texture cannot take the place of `{name}`"));
            return Err(error.note("it can take that of a picture, a video or a camera"));
        }
        Ok(id)
    }
}
