//! Binds the files that a shader names, and stand-ins for those that the user has still to give.

use std::path::Path;

use grimoire_diagnostics::{Diagnostic, Span, extension_of, resolve_path, similar_file};
use grimoire_glsl::Survey;
use grimoire_media::decode::picture::PictureOptions;
use grimoire_media::decode::{Asset, Media, MediaSource, Placeholder};

use super::Expander;
use crate::scene::{Pass, ResourceKind, Sampler, Sampling};

/// `None` if the name is not that of a picture or a clip.
pub fn picture_or_clip(asset: Asset, options: PictureOptions) -> Option<ResourceKind> {
    if let Some(source @ MediaSource::Video(_)) = MediaSource::by_extension(&asset) {
        return Some(ResourceKind::Media(Media {
            flip_v: options.flip_v,
            is_muted: true,
            ..Media::new(source)
        }));
    }
    let is_heif = matches!(extension_of(&asset.path).as_str(), "heic" | "heif" | "hif");
    let is_picture = is_heif || image::ImageFormat::from_path(&asset.path).is_ok();
    is_picture.then_some(ResourceKind::Picture(asset, options))
}

pub fn generated(placeholder: Placeholder, span: Option<Span>) -> Asset {
    Asset { path: Default::default(), span, placeholder: Some(placeholder) }
}

pub fn generated_cube(span: Option<Span>) -> ResourceKind {
    let faces = [0, 1, 2, 3, 4, 5].map(|face| generated(Placeholder::Sky { face }, span));
    ResourceKind::Cubemap(faces.into(), PictureOptions { flip_v: false, ..PictureOptions::UPRIGHT })
}

impl Expander<'_> {
    pub(super) fn can_read(&mut self, path: &Path) -> bool {
        self.sources.allows(path) && self.sources.exists(path)
    }

    /// As in `uniform sampler2D t; // moss.png`.
    pub(super) fn bind_pictures_in_comments(&mut self, pass: &mut Pass, survey: &Survey) {
        for uniform in survey.uniforms.iter().filter(|uniform| uniform.is_sampler()) {
            let written = uniform.comment(self.sources).trim_matches(['"', '\'']).to_owned();
            let is_unbound = pass.sampler(&uniform.name).is_none();
            let Some(folder) = self.folder_of(uniform.span.file).filter(|_| is_unbound) else { continue };
            let path = resolve_path(&folder, &written);
            let span = Some(uniform.span);
            let asset = Asset { path: path.clone(), span, placeholder: None };
            let Some(kind) = picture_or_clip(asset, PictureOptions::UPRIGHT) else { continue };
            if self.can_read(&path) {
                let resource = self.add(&uniform.name, pass, span, kind);
                pass.bind_file(&uniform.name, resource);
            } else {
                // Only a warning, since a comment may be meant for the reader alone.
                let message = format!("the comment names `{written}`, which is not in the shader's folder");
                self.diagnostics.push(
                    Diagnostic::warning(grimoire_diagnostics::code::TODO, message)
                        .at(span)
                        .hint(self.where_to_find(&written, &path)),
                );
            }
        }
    }

    pub(super) fn where_to_find(&self, written: &str, path: &Path) -> Option<String> {
        if written.contains("://") {
            return Some("nothing is downloaded; save it beside the shader, and name that file".into());
        }
        similar_file(path).filter(|_| self.sources.allows(path))
    }

    /// Gives a sampler a stand-in, unless the pass binds it.
    pub(super) fn await_picture(
        &mut self,
        pass: &mut Pass,
        name: &str,
        span: Option<Span>,
        kind: ResourceKind,
        sampling: Sampling,
    ) {
        if pass.sampler(name).is_some() {
            return;
        }
        let resource = self.add(name, pass, span, kind);
        pass.samplers.push(Sampler::new(name, resource, sampling));
        if pass.samplers.len() > self.unmissed_pictures {
            let warning = Diagnostic::warning(
                grimoire_diagnostics::code::TODO,
                format!("`{name}` has no picture, so a stand-in takes its place"),
            );
            self.diagnostics.push(
                warning.at(span).note(format!("give it a picture or a video with `--input {name}=FILE`")),
            );
        }
    }

    /// The same with a test card, which differs from those of the samplers before it.
    pub(super) fn await_input(&mut self, pass: &mut Pass, name: &str, span: Option<Span>) {
        let card = generated(Placeholder::Card { number: pass.samplers.len() as u8 }, span);
        self.await_picture(
            pass,
            name,
            span,
            ResourceKind::Picture(card, PictureOptions::UPRIGHT),
            Sampling::PLAIN,
        );
    }
}
