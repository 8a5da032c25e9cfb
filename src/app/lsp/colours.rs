//! Colour swatches: three or four plain numbers from 0 to 1, in a `vec3`, a `vec4`, or a value of a scene.

use gen_lsp_types::{Color, ColorInformation, ColorPresentation, ColorPresentationParams, TextEdit};
use grimoire_glsl::ide::literal_vectors;

use super::protocol::{path_of, range, span_of};
use super::workspace::OpenDocument;
use crate::scene::{Format, SceneText};

pub fn swatches(document: &OpenDocument) -> Vec<ColorInformation> {
    let (file, sources) = document.as_source();
    let text = &sources[file].text;
    let format = Format::of(&path_of(&document.uri));
    let mut lists = if format == Format::Shader { literal_vectors(file, text) } else { Vec::new() };
    if document.scene.is_some() {
        lists.extend(SceneText::new(file, text, format).iter().flat_map(SceneText::value_lists));
    }
    let swatch = |(span, numbers): (_, Vec<f64>)| {
        let is_in_range = numbers.iter().all(|number| (0.0..=1.0).contains(number));
        let color = match Vec::from_iter(numbers.into_iter().map(|number| number as f32))[..] {
            [red, green, blue] if is_in_range => Color { red, green, blue, alpha: 1.0 },
            [red, green, blue, alpha] if is_in_range => Color { red, green, blue, alpha },
            _ => return None,
        };
        Some(ColorInformation { range: range(span, &sources), color })
    };
    lists.into_iter().filter_map(swatch).collect()
}

/// The text for a colour that the user has picked, in the form of the text that it replaces.
pub fn presentation(document: &OpenDocument, asked: &ColorPresentationParams) -> Option<ColorPresentation> {
    let (file, sources) = document.as_source();
    let old = sources.snippet(span_of(asked.range, file, &sources));
    let (opening, closing) = match old.split_once('(') {
        _ if old.starts_with('[') => ("[".into(), ']'),
        Some((name, _)) => (format!("{name}("), ')'),
        None => return None,
    };
    let count = old.trim_end_matches([']', ')']).trim_end().trim_end_matches(',').split(',').count();
    let Color { red, green, blue, alpha } = asked.color;
    // Three decimals tell all 256 levels apart.
    let numbers =
        [red, green, blue, alpha].map(|level| format!("{:?}", (f64::from(level) * 1000.0).round() / 1000.0));
    let label = format!("{opening}{}{closing}", numbers.get(..count)?.join(", "));
    let edit = TextEdit { range: asked.range, new_text: label.clone() };
    Some(ColorPresentation { label, text_edit: Some(edit), additional_text_edits: None })
}
