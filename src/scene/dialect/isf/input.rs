//! Reads the entries of a header's `INPUTS` and `IMPORTED`. Their defaults are those of VVISF-GL, the host by ISF's authors.

use grimoire_diagnostics::{did_you_mean, list_of};
use grimoire_glsl::interface::{ScalarType, ValueType};
use grimoire_media::decode::SoundLayout;

use super::{HeaderReader, IsfTexture, TextureContent};
use crate::scene::json::JsonNode;
use crate::scene::{MAX_BANDS, Midi, MidiKind, MidiMode, Parameter, Widget, code, reversed_limits};

/// `int` and `point3D` are not in the specification, but other hosts write them.
const TYPES: [&str; 12] = [
    "float", "bool", "long", "int", "event", "color", "point2D", "point3D", "image", "cube", "audio",
    "audioFFT",
];

/// What an entry with this `TYPE`, in lower case, holds. `None` unless that is a texture.
fn texture_content(kind: &str, entry: JsonNode) -> Option<TextureContent> {
    let bands =
        entry.get("MAX").and_then(JsonNode::number).map(|bands| bands.clamp(1.0, MAX_BANDS.into()) as u32);
    Some(match kind {
        "image" => TextureContent::Picture,
        "cube" => TextureContent::Cube,
        "audio" => TextureContent::Sound(SoundLayout::StereoWaveform, bands),
        "audiofft" => TextureContent::Sound(SoundLayout::StereoSpectrum, bands),
        _ => return None,
    })
}

/// A number starts at its `DEFAULT`, or else in the middle of its range, and never beyond a limit that it states.
fn start_within(default: Option<f64>, min: Option<f64>, max: Option<f64>) -> f64 {
    match (min, max) {
        (Some(min), Some(max)) => default.unwrap_or(min.midpoint(max)).clamp(min.min(max), min.max(max)),
        _ => default.unwrap_or(0.5).clamp(min.unwrap_or(f64::MIN), max.unwrap_or(f64::MAX)),
    }
}

impl HeaderReader<'_> {
    pub(super) fn input(&mut self, entry: JsonNode) -> Option<()> {
        let name = self.text(entry, "NAME");
        let kind = self.text(entry, "TYPE")?;
        let name = name.filter(|name| self.is_usable(name, entry.get("NAME").unwrap_or(entry)))?;
        let (ty, widget) = match kind.to_lowercase().as_str() {
            "float" => (ValueType::floats(1), Widget::Usual),
            "point2d" => (ValueType::floats(2), Widget::Usual),
            "point3d" => (ValueType::floats(3), Widget::Usual),
            "color" => (ValueType::floats(4), Widget::Colour),
            "bool" => (ValueType::BOOL, Widget::Usual),
            "event" => (ValueType::BOOL, Widget::Button),
            "long" | "int" => (ValueType::INT, menu(entry)),
            other => {
                let Some(content) = texture_content(other, entry) else {
                    let error = entry
                        .get("TYPE")?
                        .error(code::INVALID_ISF_HEADER, format!("`{kind}` is not a type of input"));
                    return self.ignore(
                        error
                            .hint(did_you_mean(&kind, TYPES))
                            .note(format!("there are {}", list_of(TYPES, "and"))),
                    );
                };
                self.header.textures.push(IsfTexture { name, span: entry.get("NAME")?.span(), content });
                return Some(());
            }
        };
        self.parameter(name, ty, widget, entry)
    }

    /// Reads one number for all components, or one number per component. A colour may leave out its alpha.
    fn numbers(&mut self, entry: JsonNode, key: &str, ty: ValueType) -> Option<Vec<f64>> {
        let value = entry.get(key)?;
        let numbers: Option<Vec<_>> =
            value.items().unwrap_or(vec![value]).into_iter().map(JsonNode::number).collect();
        let width = usize::from(ty.width);
        match numbers {
            Some(numbers) if numbers.len() == 3 && width == 4 => Some([&numbers[..], &[1.0]].concat()),
            Some(numbers) if numbers.len() == 1 || numbers.len() >= width => {
                Some(numbers.into_iter().take(width).collect())
            }
            _ => {
                let wanted =
                    if width == 1 { "a number".into() } else { format!("a list of {width} numbers") };
                self.refuse(
                    value
                        .error(
                            code::INVALID_ISF_HEADER,
                            format!("this `{key}` is not {wanted}, so it is ignored"),
                        )
                        .into_warning(),
                )
            }
        }
    }

    fn parameter(&mut self, name: String, ty: ValueType, widget: Widget, entry: JsonNode) -> Option<()> {
        let [default, min, max] = ["DEFAULT", "MIN", "MAX"].map(|key| self.numbers(entry, key, ty));
        if let Some((warning, node)) =
            reversed_limits(&name, min.as_deref(), max.as_deref()).zip(entry.get("MIN"))
        {
            self.refuse::<()>(warning.at(node.span()));
        }
        let first = |numbers: &Option<Vec<f64>>| numbers.as_ref().map(|numbers| numbers[0]);
        let value = match (&widget, default) {
            (Widget::Button, _) => vec![0.0],
            (_, default) if ty.scalar == ScalarType::Bool => {
                vec![f64::from(first(&default).is_none_or(|flag| flag > 0.0))]
            }
            (_, default) if ty == ValueType::floats(1) => {
                vec![start_within(first(&default), first(&min), first(&max))]
            }
            (Widget::Usual, default) if ty == ValueType::INT => {
                vec![start_within(first(&default).or(Some(0.0)), first(&min), first(&max))]
            }
            (_, Some(default)) => default,
            (Widget::Menu(choices), None) => vec![choices[0].0],
            (_, None) => vec![0.0],
        };
        let label =
            entry.get("LABEL").and_then(JsonNode::read).filter(|label: &String| !label.trim().is_empty());
        self.header.parameters.push(Parameter {
            min,
            max,
            label,
            widget,
            midi: entry
                .get("MIDI")
                .and_then(JsonNode::items)
                .unwrap_or_default()
                .into_iter()
                .filter_map(midi)
                .collect(),
            ..Parameter::new(&name, Some(ty), value)
        });
        Some(())
    }

    /// An entry with no path becomes an input, as in the hosts that let the user choose its picture.
    pub(super) fn import(&mut self, name: String, entry: JsonNode) -> Option<()> {
        let path = entry.get("PATH").unwrap_or(entry);
        if path.members().is_some() || path.read::<String>().is_some_and(|path| path.is_empty()) {
            let kind = entry.get("TYPE").and_then(JsonNode::read::<String>).unwrap_or_default();
            let content = texture_content(&kind.to_lowercase(), entry).unwrap_or(TextureContent::Picture);
            self.header.textures.push(IsfTexture { name, span: entry.span(), content });
            return Some(());
        }
        let paths =
            path.items().unwrap_or(vec![path]).into_iter().map(|path| Some((path.read()?, path.span())));
        let paths = paths.collect::<Option<Vec<_>>>().filter(|paths| [1, 6].contains(&paths.len()));
        let paths = paths.or_else(|| {
            self.refuse(path.error(
                code::INVALID_ISF_HEADER,
                "this needs a `PATH`: that of a picture, or a list of a cube's six",
            ))
        })?;
        self.header.textures.push(IsfTexture {
            name,
            span: entry.span(),
            content: TextureContent::Imported(paths),
        });
        Some(())
    }
}

/// Reads a binding from the `MIDI` key, which is grimoire's extension. Other hosts ignore the key.
fn midi(entry: JsonNode) -> Option<Midi> {
    let number_of = |key| entry.get(key)?.read::<u8>();
    let is_set = |key| entry.get(key).and_then(JsonNode::read) == Some(true);
    let (kind, number) = match (number_of("cc"), number_of("note")) {
        (Some(number), _) => (MidiKind::Controller, number),
        (None, Some(number)) => (MidiKind::Note, number),
        (None, None) => is_set("bend").then_some((MidiKind::Bend, 0))?,
    };
    let mode = match entry.get("relative").and_then(JsonNode::read::<String>) {
        Some(word) if word == Midi::SIGN_BIT => MidiMode::SignBit,
        _ if is_set("relative") => MidiMode::Relative,
        _ if is_set("fine") => MidiMode::Fine,
        _ => MidiMode::Absolute,
    };
    Some(Midi { kind, number, channel: number_of("channel"), mode })
}

fn menu(entry: JsonNode) -> Widget {
    let list = |key| entry.get(key).and_then(JsonNode::items).unwrap_or_default();
    let labels = list("LABELS");
    let choice = |(position, value): (usize, JsonNode)| {
        let value = value.number()?;
        Some((value, labels.get(position).and_then(|label| label.read()).unwrap_or(value.to_string())))
    };
    let choices: Vec<_> = list("VALUES").into_iter().enumerate().filter_map(choice).collect();
    if choices.is_empty() { Widget::Usual } else { Widget::Menu(choices) }
}
