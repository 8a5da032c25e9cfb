//! Binds the picture files that a shader names, and placeholders for the inputs that the user has not given.

use std::path::Path;

use grimoire_diagnostics::{Diagnostic, Hint, Span, extension_of, resolve_path, similar_file};
use grimoire_glsl::low_level::Survey;
use grimoire_media::decode::picture::PictureOptions;
use grimoire_media::decode::{Asset, Media, MediaSource, Placeholder};

use super::Expander;
use crate::build::code;
use crate::scene::{DrawPass, ResourceKind, Sampler, Sampling};

/// The resource for a file. `None` if the extension is not that of a picture or a video.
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

/// An asset whose contents are a generated placeholder.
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

    /// Binds the pictures that comments name, as in `uniform sampler2D t; // moss.png`.
    pub(super) fn bind_pictures_in_comments(&mut self, pass: &mut DrawPass, survey: &Survey) {
        for uniform in survey.uniforms.iter().filter(|uniform| uniform.is_sampler()) {
            let written = uniform.comment(self.sources).trim_matches(['"', '\'']).to_owned();
            if pass.sampler(&uniform.name).is_some() {
                continue;
            }
            let Some(folder) = self.shader_folder(uniform.span.file) else { continue };
            let path = resolve_path(&folder, &written);
            let span = Some(uniform.span);
            let asset = Asset { path: path.clone(), span, placeholder: None };
            let Some(kind) = picture_or_clip(asset, PictureOptions::UPRIGHT) else { continue };
            if self.can_read(&path) {
                let resource = self.add(&uniform.name, pass, span, kind);
                pass.bind_file(&uniform.name, resource);
            } else {
                // Only a warning, since the comment may be meant only for people.
                let message = format!("the comment names `{written}`, which is not in the shader's folder");
                self.diagnostics.push(
                    Diagnostic::warning(code::MISSING_PICTURE, message)
                        .at(span)
                        .hint(self.where_to_find(&written, &path)),
                );
            }
        }
    }

    /// A hint for a file that is missing.
    pub(super) fn where_to_find(&self, written: &str, path: &Path) -> Option<Hint> {
        if written.contains("://") {
            return Some("nothing is downloaded; save it beside the shader, and name that file".into());
        }
        if self.sources.allows(path) { similar_file(path) } else { None }
    }

    /// Binds a placeholder to a sampler, unless the pass already binds the sampler.
    pub(super) fn bind_placeholder(
        &mut self,
        pass: &mut DrawPass,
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
        if pass.samplers.len() > self.optional_pictures {
            let warning = Diagnostic::warning(
                code::MISSING_INPUT,
                format!("`{name}` has no picture, so a placeholder takes its place"),
            );
            self.diagnostics
                .push(warning.at(span).note("give it a picture or a video as an input file").about(name));
        }
    }

    /// Binds a test card as the placeholder. Each sampler of a pass gets a different card.
    pub(super) fn bind_test_card(&mut self, pass: &mut DrawPass, name: &str, span: Option<Span>) {
        let card = generated(Placeholder::Card { number: pass.samplers.len() as u8 }, span);
        self.bind_placeholder(
            pass,
            name,
            span,
            ResourceKind::Picture(card, PictureOptions::UPRIGHT),
            Sampling::PLAIN,
        );
    }
}
