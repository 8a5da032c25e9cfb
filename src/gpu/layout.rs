//! Fits a plan to an adapter: the shape of every texture, or why the adapter cannot hold it.

use wgpu::{Features, TextureFormat};

use super::Gpu;
use super::image::{Shape, colour_format};
use crate::input::Data;
use crate::interface::Dimension;
use crate::load::Loaded;
use crate::plan::{Step, Target};
use crate::scene::{DepthFormat, Filter, Precision, ResourceKind};
use crate::source::{Diagnostic, Diagnostics, Span};

#[derive(Clone, PartialEq)]
pub struct TargetShapes {
    pub colours: Vec<Shape>,
    pub depth: Option<Shape>,
    /// Depth formats cannot be filtered or mipmapped, so shaders read a copy.
    pub depth_copy: Option<Shape>,
}

pub struct Layout {
    pub targets: Vec<TargetShapes>,
    /// In the order of the resources, for the textures that some pass reads.
    pub data: Vec<Option<Shape>>,
}

struct Fitter<'a> {
    gpu: &'a Gpu,
    limits: wgpu::Limits,
    diagnostics: &'a mut Diagnostics,
}

pub fn fit(
    gpu: &Gpu,
    scene: &Loaded,
    screen: [u32; 2],
    max_target_bytes: u64,
    diagnostics: &mut Diagnostics,
) -> Layout {
    let mut fitter = Fitter { gpu, limits: gpu.device.limits(), diagnostics };
    let targets: Vec<_> = scene.plan.targets.iter().map(|target| fitter.target(target, screen)).collect();
    let data = (0..scene.resources.len()).map(|index| fitter.data(scene, index)).collect();
    scene.plan.steps.iter().for_each(|step| fitter.step(step));
    let bytes = |(target, shapes): (&Target, &TargetShapes)| {
        let colours = shapes
            .colours
            .iter()
            .flat_map(|shape| std::iter::repeat_n(shape, 1 + usize::from(target.is_paired)));
        colours.chain(&shapes.depth).chain(&shapes.depth_copy).map(Shape::bytes).fold(0, u64::saturating_add)
    };
    let sizes: Vec<u64> = scene.plan.targets.iter().zip(&targets).map(bytes).collect();
    let total = sizes.iter().copied().fold(0, u64::saturating_add);
    if total > max_target_bytes && !diagnostics.has_errors() {
        let largest = scene
            .plan
            .targets
            .iter()
            .zip(sizes)
            .max_by_key(|(_, bytes)| *bytes)
            .and_then(|(target, _)| target.span);
        let [total, limit] = [total, max_target_bytes].map(indicatif::HumanBytes);
        let error = Diagnostic::error(format!("the targets take {total}, more than the limit of {limit}"))
            .at(largest);
        diagnostics.push(error.note("make them smaller, or raise `--max-memory`"));
    }
    Layout { targets, data }
}

impl Fitter<'_> {
    fn refuse(&mut self, span: Option<Span>, excess: String, limit: impl std::fmt::Display) {
        self.diagnostics
            .push(Diagnostic::error(format!("{excess}, but this adapter allows at most {limit}")).at(span));
    }

    fn precision(
        &mut self,
        wanted: Precision,
        is_blended: bool,
        name: &str,
        span: Option<Span>,
    ) -> Precision {
        let lacking = match () {
            () if wanted != Precision::F32 => return wanted,
            () if !self.gpu.has(Features::FLOAT32_FILTERABLE) => "filter",
            () if is_blended && !self.gpu.has(Features::FLOAT32_BLENDABLE) => "blend",
            () => return wanted,
        };
        let message = format!("this adapter cannot {lacking} 32-bit floats, so {name} holds 16-bit ones");
        self.diagnostics.push(Diagnostic::warning(message).at(span));
        Precision::F16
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

    fn target(&mut self, target: &Target, screen: [u32; 2]) -> TargetShapes {
        let Target { name, span, buffer, .. } = target;
        let [width, height] = buffer.size(screen);
        let (dimension, size) = if buffer.is_cube {
            (Dimension::Cube, [width, height, 6])
        } else {
            (Dimension::Plane, [width, height, 1])
        };
        self.check_size(dimension, size, name, *span);
        let mut colour = |channels, precision, is_blended, has_mipmaps| {
            let format = colour_format(channels, self.precision(precision, is_blended, name, *span));
            Shape { dimension, size, format, has_mipmaps }
        };
        let colours = buffer.attachments.iter().zip(&target.mipmaps);
        let colours: Vec<_> = colours
            .map(|(&precision, &mipmaps)| colour(buffer.components, precision, target.is_blended, mipmaps))
            .collect();
        let depth_copy =
            target.mipmaps.get(colours.len()).map(|&mipmaps| colour(1, Precision::F32, false, mipmaps));
        let depth = buffer.depth.map(|format| {
            let format = match format {
                DepthFormat::U16 => TextureFormat::Depth16Unorm,
                DepthFormat::U24 => TextureFormat::Depth24Plus,
                DepthFormat::F32 => TextureFormat::Depth32Float,
            };
            Shape { dimension, size, format, has_mipmaps: false }
        });
        let add = |sum: u32, format: TextureFormat| {
            sum.next_multiple_of(format.target_component_alignment().unwrap_or(1))
                + format.target_pixel_byte_cost().unwrap_or(0)
        };
        let pixel_bytes = colours.iter().map(|shape| shape.format).fold(0, add);
        if colours.len() as u32 > self.limits.max_color_attachments {
            self.refuse(
                *span,
                format!("{name} has {} attachments", colours.len()),
                self.limits.max_color_attachments,
            );
        } else if pixel_bytes > self.limits.max_color_attachment_bytes_per_sample {
            self.refuse(
                *span,
                format!("{name} takes {pixel_bytes} bytes for each pixel"),
                self.limits.max_color_attachment_bytes_per_sample,
            );
        }
        TargetShapes { colours, depth, depth_copy }
    }

    fn data(&mut self, scene: &Loaded, index: usize) -> Option<Shape> {
        let resource = &scene.resources[index];
        let (name, span) = (format!("`{}`", resource.name), resource.span);
        let is_read = scene.plan.reads_of(index).next().is_some();
        match (&scene.data[index], &resource.kind) {
            (Some(Data::Texels(texels)), _) if is_read => {
                self.check_size(texels.dimension, texels.size, &name, span);
                self.check_bytes(texels.bytes.len(), &name, span);
                let format =
                    colour_format(texels.channels, self.precision(texels.precision, false, &name, span));
                let has_mipmaps =
                    scene.plan.reads_of(index).any(|read| read.sampling.filter == Filter::Mipmap);
                return Some(Shape { dimension: texels.dimension, size: texels.size, format, has_mipmaps });
            }
            (Some(Data::Mesh(mesh)), _) => self.check_bytes(size_of_val(&*mesh.vertices), &name, span),
            (_, ResourceKind::Media(kind)) if is_read => {
                let error = Diagnostic::error(format!(
                    "{name} is a `{kind}` resource, which this version cannot play"
                ))
                .at(span);
                self.diagnostics
                    .push(error.note("it needs GStreamer; `grimoire check` accepts the scene as it is"));
            }
            _ => {}
        }
        None
    }

    fn check_bytes(&mut self, bytes: usize, name: &str, span: Option<Span>) {
        if bytes as u64 > self.limits.max_buffer_size {
            self.refuse(span, format!("{name} takes {bytes} bytes"), self.limits.max_buffer_size);
        }
    }

    fn step(&mut self, step: &Step) {
        let max_samplers =
            self.limits.max_samplers_per_shader_stage.min(self.limits.max_sampled_textures_per_shader_stage);
        for interface in step.linked.stages().map(|stage| &stage.interface) {
            let (stage, samplers) =
                (format!("the {} stage of {}", interface.stage.name(), step.label), interface.textures.len());
            if samplers as u32 > max_samplers {
                self.refuse(step.span, format!("{stage} reads {samplers} samplers"), max_samplers);
            }
            let uniform_bytes = interface.constants.as_ref().map_or(0, |buffer| buffer.size_bytes);
            if u64::from(uniform_bytes) > self.limits.max_uniform_buffer_binding_size {
                self.refuse(
                    step.span,
                    format!("{stage} has {uniform_bytes} bytes of uniforms"),
                    self.limits.max_uniform_buffer_binding_size,
                );
            }
        }
        // `gl_FrontFacing` and the like take a place too.
        let (varyings, max_varyings) =
            (step.linked.fragment.interface.inputs.len(), self.limits.max_inter_stage_shader_variables - 2);
        if varyings as u32 > max_varyings {
            self.refuse(
                step.span,
                format!("{} passes {varyings} vectors between its stages", step.label),
                max_varyings,
            );
        }
    }
}
