//! The passes, buffers and inputs that the header of an ISF file asks for.

use grimoire_diagnostics::{Span, resolve_path};
use grimoire_glsl::interface::Topology;
use grimoire_media::decode::picture::PictureOptions;
use grimoire_media::decode::{Asset, Placeholder};
use grimoire_media::texels::Precision;

use super::last_frame::STRETCH;
use super::pictures::{generated, generated_cube};
use super::sounds::Listening;
use super::{Expander, Hosted, internal, shader_of};
use crate::scene::dialect::isf::{self, Content, Header, Target, Texture};
use crate::scene::handle::ResourceId;
use crate::scene::{Buffer, Code, Draw, Parameter, Pass, ResourceKind, Sampling, SizeExpression, Supplied};

const USUAL_BANDS: u32 = 512;
const CORNERS: Draw = Draw::Vertices { topology: Topology::TriangleStrip, vertices: 4, instances: 1 };
/// The pictures of a filter and of a transition. They take the first files that are given.
const MAIN_INPUTS: [&str; 3] = ["inputImage", "startImage", "endImage"];

/// A target with its buffer.
struct Held<'a> {
    target: &'a Target,
    buffer: ResourceId,
    /// It holds something that a pass may read.
    is_filled: bool,
}

impl Expander<'_> {
    pub(super) fn isf(&mut self, mut pass: Pass) -> Vec<Hosted> {
        let file = shader_of(&pass);
        let Some(mut header) = isf::read(file, &self.sources[file].text, self.diagnostics) else {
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
            ]);
        }
        if pass.vertex.is_none() {
            self.find_vertex_shader(&mut pass);
        }
        pass.parameters = std::mem::take(&mut header.parameters);
        for parameter in &mut pass.parameters {
            parameter.value = self.loaded_value(parameter);
        }
        self.isf_passes(pass, &header)
    }

    fn find_vertex_shader(&mut self, pass: &mut Pass) -> Option<()> {
        let fragment = self.sources[shader_of(pass)].path.clone()?;
        let mut beside = ["vs", "vert"].into_iter().map(|extension| fragment.with_extension(extension));
        let file = beside.find_map(|path| self.sources.read(&path).ok())?;
        pass.vertex = Some(Code::file(file));
        pass.draw = CORNERS;
        Some(())
    }

    fn bind_texture(&mut self, pass: &mut Pass, Texture { name, span, content }: &Texture) {
        let span = Some(*span);
        let kind = match content {
            Content::Picture => return self.await_input(pass, name, span),
            &Content::Sound(layout, bands) => {
                let bands = bands.unwrap_or(USUAL_BANDS);
                return self.listen(
                    pass,
                    Listening { sampler: name, span, layout, bands, sampling: Sampling::PLAIN },
                );
            }
            _ if pass.sampler(name).is_some() => return,
            Content::Cube => generated_cube(span),
            Content::Imported(paths) => self.imported(pass, paths),
        };
        let resource = self.add(name, pass, span, kind);
        pass.bind_file(name, resource);
    }

    fn imported(&self, pass: &Pass, paths: &[(String, Span)]) -> ResourceKind {
        let folder = self.folder_of(shader_of(pass));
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

    /// What a parameter starts with, whoever gives it.
    fn loaded_value(&self, parameter: &Parameter) -> Vec<f64> {
        let by_option =
            self.values.iter().rfind(|(name, _)| *name == parameter.name).map(|(_, numbers)| numbers);
        let by_scene = self.resources.iter().find_map(|resource| match &resource.kind {
            ResourceKind::Uniform(uniform) if resource.name == parameter.name => Some(&uniform.value),
            _ => None,
        });
        by_option.or(by_scene).unwrap_or(&parameter.value).clone()
    }

    fn target_buffer(&mut self, pass: &Pass, target: &Target) -> ResourceId {
        let numbers = pass.parameters.iter().filter(|parameter| parameter.ty.is_some_and(|ty| ty.width == 1));
        let uniforms: Vec<_> = numbers
            .map(|parameter| (parameter.name.clone(), parameter.value.first().copied().unwrap_or(0.0)))
            .collect();
        let size_expressions = target.size.each_ref().map(|side| {
            let (text, span) = side.as_ref()?;
            self.diagnostics.keep_error(SizeExpression::new(text, &uniforms, Some(*span)))
        });
        let precision = if target.is_float { Precision::F32 } else { Precision::U8 };
        let buffer = match size_expressions {
            [None, None] => self.buffer_like_target(pass, precision),
            _ => Buffer { size_expressions, ..Buffer::new(precision) },
        };
        self.add(&target.name, pass, Some(target.span), ResourceKind::Buffer(buffer))
    }

    fn isf_passes(&mut self, pass: Pass, header: &Header) -> Vec<Hosted> {
        let mut held = Vec::new();
        for target in &header.targets {
            held.push(Held {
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
            let mut step = pass.clone();
            if index > 0 {
                let Pass { number, label, .. } = self.new_pass(name.unwrap_or("output"), pass.span);
                step = Pass { number, label, ..step };
            }
            step.supplied.push(("PASSINDEX".into(), Supplied::Numbers(vec![index as f64])));
            for Held { target, buffer, is_filled } in &held {
                // Were the buffer read before it is drawn, the picture would seem to depend on the last frame.
                let read = if *is_filled {
                    *buffer
                } else {
                    *nothing.get_or_insert_with(|| self.transparency(&pass))
                };
                super::bind(&mut step, internal(&target.name, read, Sampling::PLAIN));
            }
            let Some(written) = held.iter_mut().find(|held| Some(held.target.name.as_str()) == name) else {
                passes.push(self.hosted(step));
                continue;
            };
            written.is_filled = true;
            if index + 1 == count {
                let showing = self.show_through(&mut step, written.buffer, STRETCH);
                passes.extend([self.hosted(step), showing]);
            } else {
                passes.push(self.hosted(Pass {
                    target: Some(written.buffer),
                    blend: None,
                    clear: self.own_clear(),
                    ..step
                }));
            }
        }
        passes
    }

    fn transparency(&mut self, pass: &Pass) -> ResourceId {
        let kind = ResourceKind::Picture(generated(Placeholder::Nothing, None), PictureOptions::UPRIGHT);
        self.add("nothing yet", pass, None, kind)
    }
}
