//! The passes, buffers and inputs that the header of an ISF file asks for.

use grimoire_diagnostics::{Span, resolve_path};
use grimoire_glsl::interface::Topology;
use grimoire_media::decode::picture::PictureOptions;
use grimoire_media::decode::{Asset, Placeholder};
use grimoire_media::texels::Precision;

use super::last_frame::STRETCH;
use super::pictures::{generated, generated_cube};
use super::sounds::SoundInput;
use super::{DialectPass, Expander, internal, shader_of};
use crate::scene::dialect::isf::{self, IsfHeader, IsfTarget, IsfTexture, TextureContent};
use crate::scene::handle::ResourceId;
use crate::scene::{
    Buffer, DrawCall, DrawPass, DrawTarget, Parameter, Pass, Primitives, ResourceKind, Sampling,
    SizeExpression, StageCode, Supplied, invalid_size,
};

const USUAL_BANDS: u32 = 512;
const CORNERS: Primitives =
    Primitives::Vertices { topology: Topology::TriangleStrip, vertices: 4, instances: 1 };
/// The input pictures of a filter and of a transition, which take the first input files.
const MAIN_INPUTS: [&str; 3] = ["inputImage", "startImage", "endImage"];

/// An ISF target and the buffer that was created for the target.
struct TargetBuffer<'a> {
    target: &'a IsfTarget,
    buffer: ResourceId,
    /// Whether the buffer has contents yet: the target is persistent, or an earlier pass has drawn to the target.
    is_filled: bool,
}

impl Expander<'_> {
    pub(super) fn isf(&mut self, mut pass: DrawPass) -> Vec<DialectPass> {
        let file = shader_of(&pass);
        let Some(mut header) = isf::read(file, &self.sources[file].text, &mut self.diagnostics) else {
            return Vec::new();
        };
        header.textures.sort_by_key(|texture| {
            MAIN_INPUTS.iter().position(|name| *name == texture.name).unwrap_or(MAIN_INPUTS.len())
        });
        for texture in &header.textures {
            self.bind_texture(&mut pass, texture);
        }
        let textures = header.textures.iter().map(|texture| &texture.name);
        for name in textures.chain(header.targets.iter().map(|target| &target.name)) {
            pass.defines.extend([
                (format!("_{name}_imgSize"), format!("IMG_SIZE({name})")),
                (format!("_{name}_imgRect"), format!("vec4(0, 0, IMG_SIZE({name}))")),
                (format!("_{name}_flip"), "false".into()),
                (format!("_{name}_normTexCoord"), "isf_FragNormCoord".into()),
                (format!("_{name}_texCoord"), "isf_FragNormCoord".into()),
            ]);
        }
        if pass.work.vertex.is_none() {
            self.find_vertex_shader(&mut pass);
        }
        pass.parameters = std::mem::take(&mut header.parameters);
        for parameter in &mut pass.parameters {
            parameter.value = self.loaded_value(parameter);
        }
        self.isf_passes(pass, &header)
    }

    fn find_vertex_shader(&mut self, pass: &mut DrawPass) -> Option<()> {
        let fragment = self.sources[shader_of(pass)].path.clone()?;
        let mut beside = ["vs", "vert"].into_iter().map(|extension| fragment.with_extension(extension));
        let file = beside.find_map(|path| self.sources.read(&path).ok())?;
        pass.work.vertex = Some(StageCode::file(file));
        pass.work.primitives = CORNERS;
        Some(())
    }

    fn bind_texture(&mut self, pass: &mut DrawPass, IsfTexture { name, span, content }: &IsfTexture) {
        let span = Some(*span);
        let kind = match content {
            TextureContent::Picture => return self.bind_test_card(pass, name, span),
            &TextureContent::Sound(layout, bands) => {
                let bands = bands.unwrap_or(USUAL_BANDS);
                return self.bind_sound(
                    pass,
                    SoundInput { sampler: name, span, layout, bands, sampling: Sampling::PLAIN },
                );
            }
            _ if pass.sampler(name).is_some() => return,
            TextureContent::Cube => generated_cube(span),
            TextureContent::Imported(paths) => self.imported(pass, paths),
        };
        let resource = self.add(name, pass, span, kind);
        pass.bind_file(name, resource);
    }

    fn imported(&self, pass: &DrawPass, paths: &[(String, Span)]) -> ResourceKind {
        let folder = self.shader_folder(shader_of(pass));
        let asset = |(path, span): &(String, Span)| match &folder {
            Some(folder) => Asset { path: resolve_path(folder, path), span: Some(*span), placeholder: None },
            None => generated(Placeholder::Picture, Some(*span)),
        };
        match <&[_; 6]>::try_from(paths) {
            Ok(faces) => ResourceKind::Cubemap(
                faces.each_ref().map(asset).into(),
                PictureOptions { flip_v: false, ..PictureOptions::UPRIGHT },
            ),
            Err(_) => ResourceKind::Picture(asset(&paths[0]), PictureOptions::UPRIGHT),
        }
    }

    /// A parameter's initial value: an override, else the scene's uniform of that name, else the header's default.
    fn loaded_value(&self, parameter: &Parameter) -> Vec<f64> {
        let by_option =
            self.values.iter().rfind(|(name, _)| *name == parameter.name).map(|(_, numbers)| numbers);
        let by_scene = self.resources.uniforms().find_map(|(_, resource)| match &resource.kind {
            ResourceKind::Uniform(uniform) if resource.name == parameter.name => Some(&uniform.value),
            _ => None,
        });
        by_option.or(by_scene).unwrap_or(&parameter.value).clone()
    }

    fn target_buffer(&mut self, pass: &DrawPass, target: &IsfTarget) -> ResourceId {
        let numbers = pass.parameters.iter().filter(|parameter| parameter.ty.is_some_and(|ty| ty.width == 1));
        let uniforms: Vec<_> = numbers
            .map(|parameter| (parameter.name.clone(), parameter.value.first().copied().unwrap_or(0.0)))
            .collect();
        let names = Vec::from_iter(uniforms.iter().map(|(name, _)| name.as_str()));
        let size_expressions = target.size.each_ref().map(|side| {
            let (text, span) = side.as_ref()?;
            let glsl = isf::size::to_glsl(text, &names).map_err(|cause| invalid_size(&cause, Some(*span)));
            self.diagnostics
                .keep_error(glsl.and_then(|glsl| SizeExpression::new(&glsl, &uniforms, Some(*span))))
        });
        let precision = if target.is_float { Precision::F32 } else { Precision::U8 };
        let mut buffer = match size_expressions {
            [None, None] => self.buffer_like_target(pass, precision),
            _ => Buffer { size_expressions, ..Buffer::new(precision) },
        };
        buffer.start.is_stretched = true;
        self.add(&target.name, pass, Some(target.span), ResourceKind::Buffer(buffer))
    }

    fn isf_passes(&mut self, pass: DrawPass, header: &IsfHeader) -> Vec<DialectPass> {
        let mut buffers = Vec::new();
        for target in &header.targets {
            buffers.push(TargetBuffer {
                target,
                buffer: self.target_buffer(&pass, target),
                is_filled: target.is_persistent,
            });
        }
        let mut nothing = None;
        let mut passes = Vec::new();
        let count = header.passes.len().max(1);
        for index in 0..count {
            let name = header.passes.get(index).and_then(Option::as_deref);
            let mut isf_pass = pass.clone();
            if index > 0 {
                isf_pass = self.renumbered(isf_pass, name.unwrap_or("output"));
            }
            isf_pass.supplied.push(("PASSINDEX".into(), Supplied::Numbers(vec![index as f64])));
            for TargetBuffer { target, buffer, is_filled } in &buffers {
                // Reading the buffer before it is drawn would make the picture appear to depend on the last frame.
                let read = if *is_filled {
                    *buffer
                } else {
                    *nothing.get_or_insert_with(|| self.transparency(&pass))
                };
                super::bind(&mut isf_pass, internal(&target.name, read, Sampling::PLAIN));
            }
            let Some(written) = buffers.iter_mut().find(|known| Some(known.target.name.as_str()) == name)
            else {
                passes.push(self.in_dialect(isf_pass));
                continue;
            };
            written.is_filled = true;
            if index + 1 == count {
                let blit = self.draw_through_buffer(&mut isf_pass, written.buffer, STRETCH);
                passes.extend([self.in_dialect(isf_pass), blit]);
            } else {
                let target = DrawTarget::Buffer(written.buffer);
                let work = DrawCall { target, blend: None, clear: self.own_clear(), ..isf_pass.work };
                passes.push(self.in_dialect(Pass { work, ..isf_pass }));
            }
        }
        passes
    }

    fn transparency(&mut self, pass: &DrawPass) -> ResourceId {
        let kind = ResourceKind::Picture(generated(Placeholder::Nothing, None), PictureOptions::UPRIGHT);
        self.add("nothing yet", pass, None, kind)
    }
}
