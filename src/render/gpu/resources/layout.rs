//! Fits a plan to an adapter: chooses the size and format of every texture, or says why the adapter cannot
//! hold the plan.

use grimoire_diagnostics::{Diagnostic, Diagnostics, Span};
use grimoire_glsl::interface::Dimension;
use grimoire_media::texels::Precision;
use wgpu::{TextureFormat, TextureFormatFeatureFlags as FormatFeature};

use super::image::{TextureShape, colour_format};
use super::storage_buffer::RowLayout;
use crate::build::plan::{Contents, Identity, Plan, Resource, Target};
use crate::render::code;
use crate::render::gpu::device::limits;
use crate::render::gpu::{Gpu, RunOptions};
use crate::scene::handle::{List, ResourceId, TargetId};
use crate::scene::{DepthFormat, Values, sampler_dimension};

/// Shaders compute storage addresses as signed 32-bit integers.
const MAX_STORAGE_BYTES: u64 = 2 << 30;

#[derive(Clone, PartialEq)]
pub struct TargetShapes {
    pub colours: Vec<TextureShape>,
    /// How many textures each colour attachment has: 2 for ping-pong, or 0 if the target is unused or holds
    /// integers.
    pub sets: usize,
    /// With more than 1, each layer of each colour attachment also has a multisampled texture. The depth texture of each
    /// layer is then multisampled too.
    pub samples: u32,
    pub depth: Option<TextureShape>,
    /// Depth formats cannot be filtered or mipmapped, so shaders read a copy.
    pub depth_copy: Option<TextureShape>,
    /// A storage buffer for each colour attachment, or none at all.
    pub storage_buffers: Vec<RowLayout>,
}

impl TargetShapes {
    pub fn bytes(&self) -> u64 {
        let colours = self.colours.iter().flat_map(|shape| std::iter::repeat_n(shape, self.sets));
        let textures = colours.chain(&self.depth).chain(&self.depth_copy).copied().chain(self.multisampled());
        let storage_buffers = self.storage_buffers.iter().map(|rows| rows.bytes());
        textures.map(|shape| shape.bytes()).chain(storage_buffers).fold(0, u64::saturating_add)
    }

    /// The multisampled form of each colour attachment, with all its layers. None without multisampling.
    pub fn multisampled(&self) -> impl Iterator<Item = TextureShape> {
        let count = if self.samples > 1 { self.colours.len() } else { 0 };
        let multisampled = |shape: &TextureShape| TextureShape {
            samples: self.samples,
            has_mipmaps: false,
            is_only_drawn: true,
            ..*shape
        };
        self.colours[..count].iter().map(multisampled)
    }
}

pub struct PlanLayout {
    pub targets: List<TargetId, TargetShapes>,
    /// `None` for a resource that no node samples.
    pub data: List<ResourceId, Option<TextureShape>>,
}

impl PlanLayout {
    /// The precision of each colour attachment of each target.
    pub fn precisions(&self) -> List<TargetId, Vec<Precision>> {
        self.targets
            .iter()
            .map(|shapes| shapes.colours.iter().map(TextureShape::precision).collect())
            .collect()
    }
}

struct Fitter<'a> {
    gpu: &'a Gpu,
    limits: wgpu::Limits,
    values: &'a Values,
    diagnostics: &'a mut Diagnostics,
}

pub fn fit(
    gpu: &Gpu,
    plan: &Plan,
    options: &RunOptions,
    values: &Values,
    diagnostics: &mut Diagnostics,
) -> PlanLayout {
    let mut fitter = Fitter { gpu, limits: gpu.device.limits(), values, diagnostics };
    let mut layout = PlanLayout { targets: List::new(), data: List::new() };
    for target in plan.targets.keys() {
        layout.targets.push(fitter.target(plan, target, options));
    }
    let reads = plan.data_reads();
    for (id, resource) in plan.resources.iter_enumerated() {
        layout.data.push(fitter.data(resource, reads.get(&id).copied()));
    }
    for node in &plan.nodes {
        limits::check_node(gpu, node, layout.targets[node.target].colours[0].size, fitter.diagnostics);
    }
    if options.render.samples > 1 && !plan.can_multisample_any() {
        let warning = Diagnostic::warning(code::USELESS_MSAA, "multisampling changes nothing in this scene")
            .note(
                "it smooths the edges of what a vertex stage draws, except in a feedback buffer, and no pass has such edges",
            )
            .note("a fragment shader still runs once for each pixel");
        diagnostics.push(warning);
    }
    if !diagnostics.has_errors() {
        diagnostics.keep_error(check_memory(plan, &layout, options.render.max_memory_bytes));
    }
    layout
}

fn check_memory(plan: &Plan, layout: &PlanLayout, limit_bytes: u64) -> Result<(), Diagnostic> {
    let total_bytes = layout.targets.iter().map(TargetShapes::bytes).fold(0, u64::saturating_add);
    if total_bytes <= limit_bytes {
        return Ok(());
    }
    let largest = layout.targets.keys().max_by_key(|&id| layout.targets[id].bytes());
    let [total, limit] = [total_bytes, limit_bytes].map(indicatif::HumanBytes);
    Err(Diagnostic::error(
        code::MEMORY_LIMIT,
        format!("the targets take {total}, more than the limit of {limit}"),
    )
    .at(largest.and_then(|id| plan.targets[id].span))
    .hint(largest.map(|id| format!("the largest is {}", plan.targets[id].identity)))
    .note("make them smaller, or raise the limit"))
}

impl Fitter<'_> {
    fn refuse(&mut self, span: Option<Span>, excess: String, limit: impl std::fmt::Display) {
        self.diagnostics.push(limits::excess(&excess, limit).at(span));
    }

    /// Chooses a colour format, falling back to 16-bit floats with a warning. `needs` is what the texture
    /// must support besides filtering.
    fn format(
        &mut self,
        channels: u8,
        wanted: Precision,
        needs: FormatFeature,
        name: &str,
        span: Option<Span>,
    ) -> TextureFormat {
        let format_features = self.gpu.format_features(colour_format(channels, wanted));
        let lacking = match (needs | FormatFeature::FILTERABLE) - format_features.flags {
            _ if wanted != Precision::F32 => return colour_format(channels, wanted),
            _ if !format_features.allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT) => "draw",
            lacking if lacking.contains(FormatFeature::FILTERABLE) => "filter",
            lacking if lacking.contains(FormatFeature::BLENDABLE) => "blend",
            lacking if !lacking.is_empty() => "multisample",
            _ => return colour_format(channels, wanted),
        };
        let message = format!("this adapter cannot {lacking} 32-bit floats, so {name} holds 16-bit ones");
        self.diagnostics.push(Diagnostic::warning(code::REDUCED_PRECISION, message).at(span));
        colour_format(channels, Precision::F16)
    }

    fn check_target_size(&mut self, plan: &Plan, target: &Target, [width, height]: [u32; 2]) {
        let limit = self.limits.max_texture_dimension_2d;
        if width.max(height) <= limit {
            return;
        }
        let code =
            if target.identity == Identity::Screen { code::SCREEN_TOO_LARGE } else { code::BUFFER_TOO_LARGE };
        let excess = format!("{} is {width}x{height}", target.identity);
        let error = Diagnostic::error(
            code,
            format!("{excess}, but this adapter allows at most {limit} pixels a side"),
        );
        if target.identity == Identity::Screen {
            return self.diagnostics.push(error.at(target.span));
        }
        let has_effects = plan.targets.iter().any(|other| other.identity == Identity::ScreenBeforeEffects);
        if has_effects && matches!(target.identity.own(), Identity::Screen | Identity::ScreenBeforeEffects) {
            let reason = "an effect may read any pixel of the screen, so a scene with effects cannot be drawn in parts";
            let message = format!(
                "the screen is {width}x{height}, but this adapter allows at most {limit} pixels a side"
            );
            return self.diagnostics.push(Diagnostic::error(code, message).note(reason));
        }
        let (span, scale, reason) = match &plan.decks[target.deck].placement {
            Some(deck) if *target.identity.own() == Identity::Screen => (
                plan.resources[deck.resource].span,
                deck.size.scale,
                "a shader may read any texel of a deck, so a deck cannot be drawn in parts",
            ),
            _ => (
                target.span,
                target.buffer.scale,
                "a shader may read any texel of a buffer, so only the screen can be held in parts",
            ),
        };
        let fitting_scale = f64::from(scale) * f64::from(limit) / f64::from(width.max(height));
        let scale = (fitting_scale * 1e3).floor() / 1e3;
        let advice = format!("give it `scale = {scale}`, or a smaller `width` and `height`");
        self.diagnostics.push(error.at(span).note(reason).note(advice));
    }

    fn check_size(&mut self, dimension: Dimension, size: [u32; 3], name: &str, span: Option<Span>) {
        let (sides, limit) = match dimension {
            Dimension::Volume => (&size[..], self.limits.max_texture_dimension_3d),
            Dimension::Plane | Dimension::Cube => (&size[..2], self.limits.max_texture_dimension_2d),
        };
        if sides.iter().any(|&side| side > limit) {
            let shape = sides.iter().map(u32::to_string).collect::<Vec<_>>().join("x");
            self.refuse(span, format!("{name} is {shape}"), format!("{limit} pixels a side"));
        }
    }

    fn target(&mut self, plan: &Plan, id: TargetId, options: &RunOptions) -> TargetShapes {
        let target @ Target { identity, span, buffer, deck, .. } = &plan.targets[id];
        let name = &identity.to_string();
        let is_screen = target.is_screen();
        let [width, height] = match options.part_size {
            Some(part_size) if id == TargetId::SCREEN => part_size,
            _ => plan.target_size(id, options.render.size, self.values),
        };
        for expression in buffer.size_expressions.iter().flatten() {
            self.diagnostics.keep_error(expression.check(plan.screen_size(*deck, options.render.size)));
        }
        let is_used = (target.is_needed || options.prepares_culled_passes) && !target.is_optimized_away;
        let samples = if options.render.samples > 1 && plan.can_multisample(id) { 4 } else { 1 };
        let mut needs = FormatFeature::empty();
        needs.set(FormatFeature::BLENDABLE, target.is_blended);
        needs.set(FormatFeature::MULTISAMPLE_X4 | FormatFeature::MULTISAMPLE_RESOLVE, samples > 1);
        let dimension = if buffer.is_cube { Dimension::Cube } else { Dimension::Plane };
        let size = [width, height, target.layers()];
        if buffer.holds_integers {
            let format = [TextureFormat::R32Uint, TextureFormat::Rg32Uint, TextureFormat::Rgba32Uint];
            let format = format[buffer.components.next_power_of_two().ilog2() as usize];
            let colours = vec![TextureShape::new(dimension, size, format, false); buffer.attachments.len()];
            let storage_buffers = self.storage_buffers(target, &colours, is_used);
            return TargetShapes {
                colours,
                sets: 0,
                samples: 1,
                depth: None,
                depth_copy: None,
                storage_buffers,
            };
        }
        // A deck's picture has the size of the deck's screen, which is checked by itself.
        if is_used && !matches!(identity, Identity::DeckPicture(_)) {
            self.check_target_size(plan, target, [width, height]);
        }
        let channels = |precision| {
            if target.has_storage_buffer { buffer.channels_as_image(precision) } else { buffer.components }
        };
        let filters_floats = self.gpu.has(wgpu::Features::FLOAT32_FILTERABLE);
        let mut colour = |channels, precision, needs, has_mipmaps| {
            let precision = match identity {
                _ if is_screen && options.render.is_float => Precision::F32,
                Identity::DeckPicture(_) if options.render.is_float && filters_floats => Precision::F32,
                Identity::DeckPicture(_) if options.render.is_float => Precision::F16,
                _ => precision,
            };
            TextureShape::new(
                dimension,
                size,
                self.format(channels, precision, needs, name, *span),
                has_mipmaps,
            )
        };
        let colours = buffer.attachments.iter().zip(&target.mipmaps);
        let colours: Vec<_> = colours
            .map(|(&precision, &mipmaps)| colour(channels(precision), precision, needs, mipmaps))
            .collect();
        let (depth, depth_copy) =
            if is_used { (buffer.depth, target.mipmaps.get(colours.len())) } else { (None, None) };
        let depth_copy =
            depth_copy.map(|&mipmaps| colour(1, Precision::F32, FormatFeature::empty(), mipmaps));
        if samples > 1 && depth_copy.is_some() && !self.gpu.reads_multisampled_textures() {
            let message = format!("OpenGL cannot read the depth of {name} with multisampling");
            self.diagnostics.push(Diagnostic::error(code::MISSING_FEATURE, message).at(*span));
        }
        let depth = depth.map(|format| {
            let format = match format {
                DepthFormat::U16 => TextureFormat::Depth16Unorm,
                DepthFormat::U24 => TextureFormat::Depth24Plus,
                DepthFormat::F32 => TextureFormat::Depth32Float,
            };
            TextureShape {
                samples,
                is_only_drawn: depth_copy.is_none(),
                ..TextureShape::new(dimension, size, format, false)
            }
        });
        self.check_attachments(&colours, name, *span);
        let samples = if is_used { samples } else { 1 };
        let sets = usize::from(is_used) * (1 + usize::from(target.is_paired));
        let storage_buffers = self.storage_buffers(target, &colours, is_used);
        TargetShapes { colours, sets, samples, depth, depth_copy, storage_buffers }
    }

    fn storage_buffers(
        &mut self,
        target: &Target,
        colours: &[TextureShape],
        is_used: bool,
    ) -> Vec<RowLayout> {
        if !target.has_storage_buffer || !is_used {
            return Vec::new();
        }
        let Target { identity, span, buffer, .. } = target;
        let limit = self
            .limits
            .max_storage_buffer_binding_size
            .min(self.limits.max_buffer_size)
            .min(MAX_STORAGE_BYTES);
        let all: Vec<_> = colours.iter().map(RowLayout::of).collect();
        if let Some(rows) = all.iter().find(|rows| rows.bytes() > limit) {
            let excess = format!("{identity} takes {} bytes of storage", rows.bytes());
            self.refuse(*span, excess, format!("{limit} (max_storage_buffer_binding_size)"));
        }
        let is_halved = |(shape, &precision): (&TextureShape, &Precision)| {
            shape.format != colour_format(buffer.channels_as_image(precision), precision)
        };
        if !buffer.holds_integers && colours.iter().zip(&buffer.attachments).any(is_halved) {
            let message = format!(
                "{identity} is an image of 32-bit floats, which this adapter cannot hold in such a buffer"
            );
            self.diagnostics.push(Diagnostic::error(code::MISSING_FEATURE, message).at(*span).note(
                "the features are FLOAT32_FILTERABLE and FLOAT32_BLENDABLE; `buffer = \"f16\"` needs neither",
            ));
        }
        all
    }

    fn check_attachments(&mut self, colours: &[TextureShape], name: &str, span: Option<Span>) {
        let pixel_bytes = limits::pixel_bytes(colours.iter().map(|shape| shape.format));
        if colours.len() as u32 > self.limits.max_color_attachments {
            self.refuse(
                span,
                format!("{name} has {} attachments", colours.len()),
                self.limits.max_color_attachments,
            );
        } else if pixel_bytes > self.limits.max_color_attachment_bytes_per_sample {
            self.refuse(
                span,
                format!("{name} takes {pixel_bytes} bytes for each pixel"),
                self.limits.max_color_attachment_bytes_per_sample,
            );
        }
    }

    /// `has_mipmaps` is `None` if no pass reads the resource.
    fn data(&mut self, resource: &Resource, has_mipmaps: Option<bool>) -> Option<TextureShape> {
        let name = format!("`{}`", resource.name);
        let span = resource.span;
        match &resource.contents {
            Contents::Nothing | Contents::Drawn(_) => None,
            Contents::Texels(texels) => {
                let has_mipmaps = has_mipmaps?;
                self.check_size(sampler_dimension(texels.dimension), texels.size, &name, span);
                self.check_bytes(texels.bytes.len(), &name, span);
                let format =
                    self.format(texels.channels, texels.precision, FormatFeature::empty(), &name, span);
                Some(TextureShape::new(sampler_dimension(texels.dimension), texels.size, format, has_mipmaps))
            }
            Contents::Mesh(mesh) => {
                for part in &mesh.parts {
                    self.check_bytes(super::mesh::bytes_of(part), &name, span);
                }
                None
            }
            // The real size and format come with each frame of pixels.
            Contents::Changing => {
                Some(TextureShape::new(Dimension::Plane, [1; 3], TextureFormat::Rgba8Unorm, has_mipmaps?))
            }
        }
    }

    fn check_bytes(&mut self, bytes: usize, name: &str, span: Option<Span>) {
        if bytes as u64 > self.limits.max_buffer_size {
            self.refuse(span, format!("{name} takes {bytes} bytes"), self.limits.max_buffer_size);
        }
    }
}
