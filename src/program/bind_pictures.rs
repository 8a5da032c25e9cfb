//! Binds the picture or the clip that a comment after a sampler names, as in `uniform sampler2D t; // moss.png`.

use std::path::Path;

use crate::glsl::Survey;
use crate::scene::{
    Asset, Location, Media, MediaSource, Pass, PictureOptions, Resource, ResourceKind, Resources, folder_of,
};
use crate::source::{Diagnostic, Diagnostics, Sources, resolve_path, similar_file};

const CLIP_EXTENSIONS: [&str; 5] = ["mp4", "webm", "ogv", "mov", "mkv"];

/// `None` if the name is not that of a picture or a clip.
fn kind_of(asset: Asset) -> Option<ResourceKind> {
    let extension = asset.path.extension()?.to_str()?.to_lowercase();
    if CLIP_EXTENSIONS.contains(&extension.as_str()) {
        let clip = Media::new(MediaSource::Video(Location::File(asset)));
        return Some(ResourceKind::Media(Media { flip_v: true, is_muted: true, ..clip }));
    }
    image::ImageFormat::from_extension(extension)?;
    Some(ResourceKind::Picture(asset, PictureOptions::UPRIGHT))
}

pub fn bind_pictures(
    pass: &mut Pass,
    survey: &Survey,
    resources: &mut Resources,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) {
    for uniform in survey.uniforms.iter().filter(|uniform| uniform.is_sampler) {
        let written = uniform.comment(sources).trim_matches(['"', '\'']).to_owned();
        let folder = sources[uniform.span.file].path.as_deref().map(folder_of);
        let is_bound = pass.samplers.iter().any(|bound| bound.name == uniform.name);
        let Some(folder) = folder.filter(|_| !is_bound) else { continue };
        let path = resolve_path(&folder, &written);
        let span = Some(uniform.span);
        let Some(kind) = kind_of(Asset { path: path.clone(), span, stand_in: None }) else { continue };
        if !sources.allows(&path) || !sources.exists(&path) {
            diagnostics.push(missing(&written, &path, sources).at(span));
            continue;
        }
        pass.bind_file(&uniform.name, resources.next_key());
        resources.push(Resource {
            name: super::imply::free_name(&uniform.name, pass, resources),
            span,
            kind,
        });
    }
}

/// Only a warning, since a comment may be meant for the reader alone.
fn missing(written: &str, path: &Path, sources: &Sources) -> Diagnostic {
    let hint = if written.contains("://") {
        Some("nothing is downloaded; save it beside the shader, and name that file".into())
    } else if sources.allows(path) {
        similar_file(path)
    } else {
        None
    };
    Diagnostic::warning(format!("the comment names `{written}`, which is not in the shader's folder"))
        .hint(hint)
}
