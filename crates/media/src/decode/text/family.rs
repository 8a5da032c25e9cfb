//! Finds an installed font by a name such as "Inter", "DejaVu Sans Bold" or the PostScript name "Arial-BoldMT".

use grimoire_diagnostics::{did_you_mean, list_of};
use resvg::usvg::fontdb::{FaceInfo, ID};
use skrifa::attribute::{Attributes, Style};
use skrifa::string::StringId;
use skrifa::{FontRef, MetadataProvider};

use super::face::Face;
use super::installed::{Installed, family_of};
use crate::{Error, Result, code};

/// The names of the plain style, which a font's name may leave out.
const PLAIN_STYLES: [&str; 4] = ["regular", "book", "normal", "roman"];

/// A static face, or a named instance of a variable face.
pub struct NamedStyle {
    pub face: ID,
    instance: Option<u32>,
    name: String,
    /// How far the style is from upright, from normal width and from regular weight, in that order.
    irregularity: [u32; 3],
}

/// A name without its case, spaces and punctuation, which differ from program to program.
pub fn fold(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A folded style in which "Oblique" equals "Italic", and "Regular Italic" equals "Italic".
fn loosen(folded: &str) -> String {
    PLAIN_STYLES.iter().fold(folded.replace("oblique", "italic"), |style, plain| style.replace(plain, ""))
}

fn styles_of(installed: &Installed, face: &FaceInfo) -> Vec<NamedStyle> {
    let read = |bytes: &[u8], index| {
        let font = FontRef::from_index(bytes, index).ok()?;
        let name = |id| font.localized_strings(id).english_or_first().map(|name| name.to_string());
        let Attributes { stretch, style, weight } = font.attributes();
        let named_style = |instance, name: String, coordinates: &[f32]| {
            let axis = |tag: &[u8; 4]| {
                let position = font.axes().iter().position(|axis| axis.tag().to_be_bytes() == *tag)?;
                coordinates.get(position).copied()
            };
            let is_slanted = style != Style::Normal || loosen(&fold(&name)).contains("italic");
            let irregularity = [
                u32::from(is_slanted),
                (axis(b"wdth").unwrap_or(stretch.percentage()) - 100.0).abs() as u32,
                (axis(b"wght").unwrap_or(weight.value()) - 400.0).abs() as u32,
            ];
            NamedStyle { face: face.id, instance, name, irregularity }
        };
        let mut styles = Vec::new();
        for (number, instance) in (0..).zip(font.named_instances().iter()) {
            let coordinates: Vec<f32> = instance.user_coords().collect();
            let name = name(instance.subfamily_name_id()).unwrap_or_default();
            styles.push(named_style(Some(number), name, &coordinates));
        }
        if styles.is_empty() {
            let name = name(StringId::TYPOGRAPHIC_SUBFAMILY_NAME).or_else(|| name(StringId::SUBFAMILY_NAME));
            styles.push(named_style(None, name.unwrap_or_default(), &[]));
        }
        Some(styles)
    };
    installed.database.with_face_data(face.id, read).flatten().unwrap_or_default()
}

/// The style that `name` asks for. A family without a style gives the style that is nearest to regular.
pub fn find(installed: &Installed, name: &str) -> Option<NamedStyle> {
    let wanted = fold(name);
    let mut matches = Vec::new();
    for face in installed.faces() {
        let wanted_styles: Vec<&str> =
            face.families.iter().filter_map(|(family, _)| wanted.strip_prefix(&fold(family))).collect();
        let is_postscript_name = fold(&face.post_script_name) == wanted;
        if wanted.is_empty() || wanted_styles.is_empty() && !is_postscript_name {
            continue;
        }
        for style in styles_of(installed, face) {
            let folded = fold(&style.name);
            let looseness = if wanted_styles.contains(&"") || wanted_styles.contains(&folded.as_str()) {
                0
            } else if wanted_styles.iter().any(|wanted| loosen(wanted) == loosen(&folded)) {
                1
            } else if is_postscript_name {
                2
            } else {
                continue;
            };
            matches.push((looseness, style));
        }
    }
    let best = matches.into_iter().min_by_key(|(looseness, style)| (*looseness, style.irregularity));
    best.map(|(_, style)| style)
}

pub(super) fn open(name: &str) -> Result<Face> {
    let installed = Installed::get();
    open_from(&installed, name).or_else(|error| match installed.rescan() {
        Some(installed) => open_from(&installed, name),
        None => Err(error),
    })
}

fn open_from(installed: &Installed, name: &str) -> Result<Face> {
    let style = find(installed, name).ok_or_else(|| not_installed(installed, name))?;
    let mut face = installed.open(style.face)?;
    if let Some(instance) = style.instance {
        face = face.with_instance(instance);
    }
    Ok(Face { name: format!("`{name}`"), ..face })
}

/// The error for a name that [`find`] does not know, with the nearest name that it does know.
pub fn not_installed(installed: &Installed, name: &str) -> Error {
    let mut error = Error::new(code::MISSING_FONT, format!("the font `{name}` is not installed"));
    let mut families: Vec<&str> = installed.faces().map(family_of).collect();
    families.sort_unstable();
    families.dedup();

    // Reading styles opens files, so only the families that resemble the name's first words are read.
    let first_words: Vec<&str> = name.match_indices([' ', '-']).map(|(end, _)| &name[..end]).collect();
    let mut names: Vec<String> = families.iter().map(|family| family.to_string()).collect();
    let mut styles_note = None;
    for words in first_words.into_iter().take(8) {
        let exact = families.iter().copied().find(|family| fold(family) == fold(words));
        let Some(family) = exact.or_else(|| grimoire_diagnostics::nearest(words, families.iter().copied()))
        else {
            continue;
        };
        let faces = installed.faces().filter(|face| family_of(face) == family);
        let mut styles: Vec<String> =
            faces.flat_map(|face| styles_of(installed, face)).map(|style| style.name).collect();
        styles.sort_unstable();
        styles.dedup();
        names.extend(styles.iter().map(|style| format!("{family} {style}")));
        if exact.is_some() {
            let styles = list_of(styles.iter().map(String::as_str), "and");
            styles_note = Some(format!("the styles of `{family}` are {styles}"));
        }
    }
    error.notes.extend(did_you_mean(name, names.iter().map(String::as_str)).or(styles_note.map(Into::into)));
    error
}
