//! Finds the files that an export names, or chooses stand-ins for them.

use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, Diagnostics, Sources};
use grimoire_media::colour::Colorspace;
use grimoire_media::decode::picture::PictureOptions;
use grimoire_media::decode::{Asset, Location, Media, MediaSource, Placeholder};

use super::document::Input;
use crate::scene::ResourceKind;
use crate::scene::json::file_name;

/// The site's stock files that shaders rely on in particular ways: how each name starts, what stands in
/// for it, and how many channels the site uploads.
const STOCK: [(&str, Placeholder, u8); 8] = [
    ("0a40562379b63", Placeholder::GreyNoise { side: 64 }, 1),
    ("0c7bf5fe9462d", Placeholder::GreyNoise { side: 256 }, 1),
    ("3083c722c0c73", Placeholder::ColourNoise { side: 64 }, 4),
    ("f735bee5b64ef", Placeholder::ColourNoise { side: 256 }, 4),
    ("cb49c003b4543", Placeholder::ColourNoise { side: 1024 }, 4),
    ("85a6d68622b36", Placeholder::Dither, 1),
    ("ad56fba948dfb", Placeholder::Picture, 1),
    ("27012b4eadd0c", Placeholder::GreyVolume, 4),
];

pub struct MediaFolders<'a> {
    pub folders: Vec<&'a Path>,
}

impl MediaFolders<'_> {
    fn find(&self, name: &str, sources: &mut Sources) -> Option<PathBuf> {
        self.folders.iter().map(|folder| folder.join(name)).find(|path| sources.finds(path))
    }

    /// Uses stand-ins for all of the files unless all are there.
    fn assets<const N: usize>(
        &self,
        files: [(String, Placeholder); N],
        sources: &mut Sources,
        diagnostics: &mut Diagnostics,
    ) -> [Asset; N] {
        let missing: Vec<&str> = files
            .iter()
            .map(|(name, _)| name.as_str())
            .filter(|name| self.find(name, sources).is_none())
            .collect();
        let is_whole = missing.is_empty();
        if let Some(first) = missing.first() {
            let mut warning = Diagnostic::warning(
                grimoire_diagnostics::code::TODO,
                format!("`{first}` is missing, so a generated stand-in takes its place"),
            );
            if N > 1 {
                warning = warning.note("a cubemap is six files: the first, and the same name with `_1` to `_5` before the extension");
            }
            diagnostics.push(warning.note("put it beside the export, or in a folder given with `--media`"));
        }
        files.map(|(name, placeholder)| match self.find(&name, sources).filter(|_| is_whole) {
            Some(path) => Asset { path, span: None, placeholder: None },
            None => Asset { path: name.into(), span: None, placeholder: Some(placeholder) },
        })
    }

    /// The resource for an input that is neither a buffer nor the keyboard.
    pub fn resource(
        &self,
        input: &Input,
        sources: &mut Sources,
        diagnostics: &mut Diagnostics,
    ) -> Option<ResourceKind> {
        let name = file_name(input.path());
        let kind = input.kind();
        let stock = STOCK.iter().find(|(start, ..)| name.starts_with(start));
        let options = PictureOptions {
            // The site asks the browser not to convert colours.
            colorspace: Colorspace::Raw,
            is_srgb: false,
            flip_v: input.sampler.flips(),
            flip_h: false,
            components: stock.map_or(4, |stock| stock.2),
        };
        let mut single = |usual| {
            let placeholder = stock
                .map(|stock| stock.1)
                .filter(|stock| (*stock == Placeholder::GreyVolume) == (kind == "volume"));
            let [asset] =
                self.assets([(name.to_owned(), placeholder.unwrap_or(usual))], sources, diagnostics);
            asset
        };
        // The site plays videos without their sound, and carries on when a device is missing.
        let played = |source| {
            let flip_v = options.flip_v;
            let is_muted = kind == "video";
            let is_optional = matches!(kind, "webcam" | "mic");
            let usual = Media::new(source);
            ResourceKind::Media(Media {
                flip_v: flip_v && !usual.source.is_sound(),
                colorspace: if usual.source.is_sound() { usual.colorspace } else { options.colorspace },
                is_muted,
                is_optional,
                ..usual
            })
        };
        Some(match kind {
            "texture" => ResourceKind::Picture(single(Placeholder::Picture), options),
            "volume" => ResourceKind::Volume(single(Placeholder::ColourVolume)),
            "cubemap" => {
                let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
                // Flipping every face turns the sky over, so the site swaps the top and the bottom too.
                let order = if options.flip_v { [0, 1, 3, 2, 4, 5] } else { [0, 1, 2, 3, 4, 5] };
                let file = |face| {
                    (
                        if face == 0 { name.to_owned() } else { format!("{stem}_{face}{extension}") },
                        Placeholder::Sky { face },
                    )
                };
                ResourceKind::Cubemap(self.assets(order.map(file), sources, diagnostics).into(), options)
            }
            "video" => match single(Placeholder::Picture) {
                file @ Asset { placeholder: None, .. } => played(MediaSource::Video(Location::File(file))),
                still => ResourceKind::Picture(still, options),
            },
            "music" | "musicstream" => {
                // The address of a page on SoundCloud ends in the track's name, with no extension.
                let name = if name.contains('.') { name.to_owned() } else { format!("{name}.mp3") };
                match self.assets([(name, Placeholder::Silence)], sources, diagnostics) {
                    [file @ Asset { placeholder: None, .. }] => {
                        played(MediaSource::Audio(Location::File(file)))
                    }
                    [silence] => ResourceKind::Picture(
                        silence,
                        PictureOptions { flip_v: false, components: 1, ..options },
                    ),
                }
            }
            "webcam" => played(MediaSource::Webcam),
            "mic" => played(MediaSource::Microphone),
            _ => {
                diagnostics.push(Diagnostic::warning(
                    grimoire_diagnostics::code::TODO,
                    format!("{kind:?} is not a kind of input, so its channel is left unbound"),
                ));
                return None;
            }
        })
    }
}
