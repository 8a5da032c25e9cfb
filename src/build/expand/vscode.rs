//! Expands a shader that has the directives of VS Code's shader-toy extension. A channel that names another shader
//! becomes a pass.

use std::collections::HashMap;
use std::path::Path;

use grimoire_diagnostics::{Diagnostic, FileId, ReadError, resolve_path, similar_file};
use grimoire_media::decode::picture::PictureOptions;
use grimoire_media::decode::{Asset, Media, MediaSource, Placeholder};
use grimoire_media::texels::Precision;

use super::last_frame::COPY;
use super::pictures::{generated, generated_cube, picture_or_clip};
use super::{DialectPass, Expander, internal, shader_of};
use crate::build::code;
use crate::scene::dialect::vscode::{self, Channel, DirectivePath};
use crate::scene::handle::ResourceId;
use crate::scene::{DrawCall, DrawPass, DrawTarget, Pass, ResourceKind, Sampler, Sampling, StageCode, json};

const MAX_SHADERS: usize = 256;
/// The sets of names that `{}` may stand for in a cubemap's path, each in face order.
const FACE_NAMES: [[&str; 6]; 4] = [
    ["e", "w", "u", "d", "n", "s"],
    ["east", "west", "up", "down", "north", "south"],
    ["px", "nx", "py", "ny", "pz", "nz"],
    ["posx", "negx", "posy", "negy", "posz", "negz"],
];

/// The passes and resources found so far by following channels.
#[derive(Default)]
struct ChannelGraph {
    /// The buffer of each shader that some channel reads.
    buffers: HashMap<FileId, ResourceId>,
    /// Each pass comes after the passes that it reads, except in a cycle.
    passes: Vec<DrawPass>,
    keyboard: Option<ResourceId>,
}

impl Expander<'_> {
    pub(super) fn follow_directives(&mut self, mut pass: DrawPass) -> Vec<DialectPass> {
        let mut graph = ChannelGraph::default();
        let whole = pass.clone();
        self.apply_directives(&mut pass, &whole, &mut graph);
        let own_buffer = graph.buffers.get(&shader_of(&pass));
        let copy = own_buffer.map(|&buffer| self.draw_through_buffer(&mut pass, buffer, COPY));
        graph.passes.into_iter().chain([pass]).map(|pass| self.in_dialect(pass)).chain(copy).collect()
    }

    /// `whole` is the scene's own pass, from which the search started.
    fn apply_directives(&mut self, pass: &mut DrawPass, whole: &DrawPass, graph: &mut ChannelGraph) {
        let survey = (self.survey)(pass, self.sources);
        let directives = vscode::read(&survey.host_directives, self.sources, &mut self.diagnostics);
        pass.parameters = directives.parameters;
        if let Some(named) = directives.vertex
            && pass.work.vertex.is_none()
        {
            pass.work.vertex = self.shader(&named).map(StageCode::file);
        }
        if survey.words.iter().any(|word| word.starts_with("isKey") || word == "iKeyboard") {
            let keys = ResourceKind::Keyboard { has_releases: true };
            let keyboard = *graph.keyboard.get_or_insert_with(|| self.add("keyboard", whole, None, keys));
            pass.samplers.push(internal("iKeyboard", keyboard, Sampling::UNBOUND));
        }
        for (number, channel) in &directives.channels {
            let name = format!("iChannel{number}");
            let (Some(named), None) = (&channel.source, pass.sampler(&name)) else { continue };
            let sampler = match self.medium(channel, named) {
                Some(kind) => {
                    Sampler::new(&name, self.add(&name, pass, Some(named.span), kind), channel.sampling())
                }
                None => {
                    let file = if named.path == "self" { Some(shader_of(pass)) } else { self.shader(named) };
                    let Some(buffer) = file.and_then(|file| self.buffer_of(file, named, whole, graph)) else {
                        continue;
                    };
                    internal(&name, buffer, channel.sampling())
                }
            };
            pass.samplers.push(sampler);
        }
    }

    fn shader(&mut self, named: &DirectivePath) -> Option<FileId> {
        let path = resolve_path(&self.shader_folder(named.span.file)?, &named.path);
        let refuse = |cause: ReadError| {
            Diagnostic::error(cause.code(), format!("cannot read the shader `{}`: {cause}", named.path))
                .at(named.span)
                .hint(similar_file(&path))
        };
        self.diagnostics.keep_error(self.sources.read(&path).map_err(refuse))
    }

    fn buffer_of(
        &mut self,
        file: FileId,
        named: &DirectivePath,
        whole: &DrawPass,
        graph: &mut ChannelGraph,
    ) -> Option<ResourceId> {
        if let Some(&known) = graph.buffers.get(&file) {
            return Some(known);
        }
        if graph.buffers.len() >= MAX_SHADERS {
            let error = Diagnostic::error(
                code::LIMIT_EXCEEDED,
                format!("the channels lead to more than the limit of {MAX_SHADERS} shaders"),
            );
            return self.diagnostics.keep_error(Err(error.at(named.span)));
        }
        let name = json::file_name(&self.sources[file].name).to_owned();
        let kind = ResourceKind::Buffer(self.buffer_like_target(whole, Precision::F32));
        let buffer = self.add(&name, whole, Some(named.span), kind);
        graph.buffers.insert(file, buffer);
        if file != shader_of(whole) {
            let call = DrawCall::covering(DrawTarget::Buffer(buffer), file);
            let mut pass =
                Pass { defines: whole.defines.clone(), ..self.new_pass(&name, Some(named.span), call) };
            self.apply_directives(&mut pass, whole, graph);
            graph.passes.push(pass);
        }
        Some(buffer)
    }

    /// The resource for a channel that is a picture, a cubemap, a video or a sound. `None` if the channel is a shader.
    fn medium(&mut self, channel: &Channel, named: &DirectivePath) -> Option<ResourceKind> {
        let span = Some(named.span);
        let is_remote = named.path.contains("://");
        let written = if is_remote { json::file_name(named.path.split('?').next()?) } else { &named.path };
        let folder = self.shader_folder(named.span.file);
        let path = resolve_path(folder.as_deref().unwrap_or(Path::new("")), written);
        if channel.is_cube {
            return Some(
                folder.and_then(|_| self.cube(&path, named)).unwrap_or_else(|| generated_cube(span)),
            );
        }
        let asset = Asset { path, span, placeholder: None };
        let sound = MediaSource::by_extension(&asset).filter(MediaSource::is_audio);
        let placeholder = if sound.is_some() { Placeholder::Silence } else { Placeholder::Picture };
        if folder.is_none() && named.path != "self" || is_remote && !self.can_read(&asset.path) {
            let warning = Diagnostic::warning(
                code::MISSING_PICTURE,
                "nothing is downloaded, so a placeholder takes the place of this",
            )
            .at(span);
            self.diagnostics.push(warning.note(format!("save it beside the shader as `{written}`")));
            let options = PictureOptions { flip_v: sound.is_none(), ..PictureOptions::UPRIGHT };
            return Some(ResourceKind::Picture(generated(placeholder, span), options));
        }
        sound
            .map(|sound| ResourceKind::Media(Media::new(sound)))
            .or_else(|| picture_or_clip(asset, PictureOptions::UPRIGHT))
    }

    fn cube(&mut self, pattern: &Path, named: &DirectivePath) -> Option<ResourceKind> {
        let face = |name: &str| Asset {
            path: pattern.to_string_lossy().replace("{}", name).into(),
            span: Some(named.span),
            placeholder: None,
        };
        let mut sets = FACE_NAMES.into_iter().map(|names| names.map(face));
        let Some(faces) = sets
            .find(|faces| named.path.contains("{}") && faces.iter().all(|face| self.can_read(&face.path)))
        else {
            let error = Diagnostic::error(
                code::MISSING_PICTURE,
                format!("there are no six faces for `{}`", named.path),
            )
            .at(named.span);
            let note = "`{}` in the path stands for `px`, `nx`, `py`, `ny`, `pz` and `nz`, or for `posx`, `east` or `e` and their like";
            return self.diagnostics.keep_error(Err(error.note(note)));
        };
        Some(ResourceKind::Cubemap(faces.into(), PictureOptions { flip_v: false, ..PictureOptions::UPRIGHT }))
    }
}
