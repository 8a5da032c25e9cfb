//! Reads the JSON at the top of a file in the Interactive Shader Format, versions 1 and 2.

use std::ops::Range;

use grimoire_diagnostics::{Diagnostic, Diagnostics, FileId, Span, did_you_mean, list_of};
use grimoire_glsl::interface::{ScalarType, ValueType};
use grimoire_media::decode::SoundLayout;

use crate::scene::json::{JsonDocument, JsonNode};
use crate::scene::{
    Credit, MAX_BANDS, MAX_PASSES, Midi, MidiKind, MidiMode, Parameter, Widget, code, first_block_comment,
    name_error, reversed_limits,
};

const MAX_INPUTS: usize = 1024;
const TYPES: [&str; 10] =
    ["float", "bool", "long", "event", "color", "point2D", "image", "cube", "audio", "audioFFT"];

#[derive(Default)]
pub struct IsfHeader {
    pub parameters: Vec<Parameter>,
    pub textures: Vec<IsfTexture>,
    /// The name of each pass's target. An empty list means a single pass without a target.
    pub passes: Vec<Option<String>>,
    pub targets: Vec<IsfTarget>,
}

pub struct IsfTexture {
    pub name: String,
    pub span: Span,
    pub content: TextureContent,
}

pub enum TextureContent {
    Picture,
    Cube,
    /// A sound's layout, and its width if the header states one.
    Sound(SoundLayout, Option<u32>),
    /// The path of a picture, or the six paths of a cubemap's faces.
    Imported(Vec<(String, Span)>),
}

pub struct IsfTarget {
    pub name: String,
    pub span: Span,
    pub is_persistent: bool,
    pub is_float: bool,
    /// The size expressions for the target's width and height.
    pub size: [Option<(String, Span)>; 2],
}

/// The byte range of a file's ISF header, if there is a header.
pub fn header_bytes(text: &str) -> Option<Range<usize>> {
    let is_json = |comment: &str| {
        comment.trim_start().starts_with('{')
            || ["\"ISFVSN\"", "\"INPUTS\"", "\"PASSES\""].iter().any(|key| comment.contains(key))
    };
    first_block_comment(text).filter(|bytes| is_json(&text[bytes.clone()]))
}

/// The author that a header's `CREDIT` names. ISF has no title.
pub fn credit(file: FileId, text: &str) -> Credit {
    let Some(bytes) = header_bytes(text) else { return Credit::default() };
    let document = JsonDocument::new(file, text, bytes);
    let stated: Option<String> = document.root().ok().and_then(|root| root.get("CREDIT")?.read());
    let author = stated.as_deref().map(|stated| match stated.split_once(' ') {
        Some((first, rest)) if first.eq_ignore_ascii_case("by") => rest,
        _ => stated,
    });
    Credit::new(None, author)
}

/// `None` if the header is not valid JSON. After any other error, returns all that could be read.
pub fn read(file: FileId, text: &str, diagnostics: &mut Diagnostics) -> Option<IsfHeader> {
    let Some(bytes) = header_bytes(text) else { return Some(IsfHeader::default()) };
    let document = JsonDocument::new(file, text, bytes);
    let root = document.root().map_err(|error| error.note("the comment at the top of an ISF file is JSON"));
    let root = diagnostics.keep_error(root)?;
    let mut reader = HeaderReader { header: IsfHeader::default(), diagnostics };
    for input in reader.list(root, "INPUTS", MAX_INPUTS) {
        reader.input(input);
    }
    for (name, entry) in reader.named_entries(root, "IMPORTED") {
        reader.import(name, entry);
    }
    for (name, entry) in reader.named_entries(root, "PERSISTENT_BUFFERS") {
        reader.target(name, entry).is_persistent = true;
    }
    for pass in reader.list(root, "PASSES", MAX_PASSES) {
        reader.pass(pass);
    }
    Some(reader.header)
}

struct HeaderReader<'a> {
    header: IsfHeader,
    diagnostics: &'a mut Diagnostics,
}

fn is_set(entry: JsonNode, key: &str) -> bool {
    let is_yes = |text: String| ["true", "yes"].contains(&text.to_lowercase().as_str());
    entry.get(key).is_some_and(|flag| {
        flag.number().is_some_and(|number| number != 0.0) || flag.read().is_some_and(is_yes)
    })
}

impl HeaderReader<'_> {
    fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.diagnostics.push(error);
        None
    }

    fn list<'n>(&mut self, whole: JsonNode<'n>, key: &str, limit: usize) -> Vec<JsonNode<'n>> {
        let Some(list) = whole.get(key) else { return Vec::new() };
        let items =
            match list.items() {
                Some(items) if items.len() <= limit => Some(items),
                Some(_) => self.refuse(list.error(
                    code::LIMIT_EXCEEDED,
                    format!("`{key}` has more than the limit of {limit} entries"),
                )),
                None => self.refuse(
                    list.error(code::INVALID_ISF_HEADER, format!("`{key}` must be a list, in `[` and `]`")),
                ),
            };
        items.unwrap_or_default()
    }

    /// Reads either an object that maps names to entries, or a list of names or of entries that have a `NAME`.
    fn named_entries<'n>(&mut self, root: JsonNode<'n>, key: &str) -> Vec<(String, JsonNode<'n>)> {
        let mut entries = root.get(key).and_then(JsonNode::members).unwrap_or_else(|| {
            let items = self.list(root, key, MAX_INPUTS);
            items
                .into_iter()
                .filter_map(|item| Some((item.read().or_else(|| self.text(item, "NAME"))?, item)))
                .collect()
        });
        entries.truncate(MAX_INPUTS);
        entries.retain(|(name, entry)| self.is_usable(name, *entry));
        entries
    }

    fn text(&mut self, entry: JsonNode, key: &str) -> Option<String> {
        match entry.get(key) {
            Some(value) => value.read().or_else(|| {
                self.refuse(value.error(code::INVALID_ISF_HEADER, format!("`{key}` must be text in quotes")))
            }),
            None => self.refuse(entry.error(code::INVALID_ISF_HEADER, format!("this entry needs a `{key}`"))),
        }
    }

    fn is_usable(&mut self, name: &str, place: JsonNode) -> bool {
        let IsfHeader { parameters, textures, .. } = &self.header;
        let mut taken = parameters
            .iter()
            .map(|parameter| &parameter.name)
            .chain(textures.iter().map(|texture| &texture.name));
        let reason =
            name_error(name).or(taken.any(|other| other == name).then_some("an input has that name already"));
        self.diagnostics.extend(reason.map(|reason| {
            place.error(code::INVALID_NAME, format!("`{name}` cannot be a name here")).note(reason)
        }));
        reason.is_none()
    }

    fn input(&mut self, entry: JsonNode) -> Option<()> {
        let name = self.text(entry, "NAME");
        let kind = self.text(entry, "TYPE")?;
        let name = name.filter(|name| self.is_usable(name, entry.get("NAME").unwrap_or(entry)))?;
        let bands = entry
            .get("MAX")
            .and_then(JsonNode::number)
            .map(|bands| bands.clamp(1.0, MAX_BANDS.into()) as u32);
        let content = match kind.as_str() {
            "float" => return self.parameter(name, ValueType::floats(1), Widget::Usual, entry),
            "point2D" => return self.parameter(name, ValueType::floats(2), Widget::Usual, entry),
            "color" => return self.parameter(name, ValueType::floats(4), Widget::Colour, entry),
            "bool" => return self.parameter(name, ValueType::BOOL, Widget::Usual, entry),
            "event" => return self.parameter(name, ValueType::BOOL, Widget::Button, entry),
            "long" => return self.parameter(name, ValueType::INT, menu(entry), entry),
            "image" => TextureContent::Picture,
            "cube" => TextureContent::Cube,
            "audio" => TextureContent::Sound(SoundLayout::StereoWaveform, bands),
            "audioFFT" => TextureContent::Sound(SoundLayout::StereoSpectrum, bands),
            _ => {
                let error = entry
                    .get("TYPE")?
                    .error(code::INVALID_ISF_HEADER, format!("`{kind}` is not a type of input"));
                return self.refuse(
                    error
                        .hint(did_you_mean(&kind, TYPES))
                        .note(format!("there are {}", list_of(TYPES, "and"))),
                );
            }
        };
        self.header.textures.push(IsfTexture { name, span: entry.get("NAME")?.span(), content });
        Some(())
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
        let value = match (&widget, default) {
            (Widget::Button, _) => vec![0.0],
            (_, Some(default)) if ty.scalar == ScalarType::Bool => vec![f64::from(default[0] != 0.0)],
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

    fn import(&mut self, name: String, entry: JsonNode) -> Option<()> {
        let path = entry.get("PATH").unwrap_or(entry);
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

    fn pass(&mut self, entry: JsonNode) {
        if entry.members().is_none() {
            self.diagnostics
                .push(entry.error(code::INVALID_ISF_HEADER, "a pass must be an object, in `{` and `}`"));
        }
        let stated = entry.get("TARGET");
        let name = stated.and_then(|_| self.text(entry, "TARGET")).filter(|name| !name.is_empty());
        let name = name.filter(|name| self.is_usable(name, stated.unwrap_or(entry)));
        if let Some(name) = &name {
            self.target(name.clone(), entry);
        }
        self.header.passes.push(name);
    }

    /// Finds or adds a target, and merges an entry into it, since several entries may describe the same target.
    fn target(&mut self, name: String, entry: JsonNode) -> &mut IsfTarget {
        let targets = &mut self.header.targets;
        let position = targets.iter().position(|known| known.name == name).unwrap_or_else(|| {
            let span = entry.get("TARGET").unwrap_or(entry).span();
            targets.push(IsfTarget { name, span, is_persistent: false, is_float: false, size: [None, None] });
            targets.len() - 1
        });
        let target = &mut targets[position];
        target.is_persistent |= is_set(entry, "PERSISTENT");
        target.is_float |= is_set(entry, "FLOAT");
        for (side, key) in target.size.iter_mut().zip(["WIDTH", "HEIGHT"]) {
            if let Some(formula) = entry.get(key) {
                let text = formula.read().or(formula.number().map(|number| number.to_string()));
                *side = Some((text.unwrap_or_default(), formula.span()));
            }
        }
        target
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
