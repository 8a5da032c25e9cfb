//! Reads the JSON at the top of a file in the Interactive Shader Format, versions 1 and 2.

mod input;
pub mod size;

use std::ops::Range;

use grimoire_diagnostics::{Diagnostic, Diagnostics, FileId, Span};
use grimoire_media::decode::SoundLayout;

use crate::scene::json::{JsonDocument, JsonNode};
use crate::scene::{Credit, MAX_PASSES, Parameter, code, first_block_comment, name_error};

const MAX_INPUTS: usize = 1024;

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

    /// Warns of an entry that the hosts pass over.
    fn ignore<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.refuse(error.into_warning().note("so the entry is ignored"))
    }

    fn list<'n>(&mut self, whole: JsonNode<'n>, key: &str, limit: usize) -> Vec<JsonNode<'n>> {
        let Some(list) = whole.get(key) else { return Vec::new() };
        let is_empty_object = list.members().is_some_and(|members| members.is_empty());
        let items =
            match list.items() {
                Some(items) if items.len() <= limit => Some(items),
                Some(_) => self.refuse(list.error(
                    code::LIMIT_EXCEEDED,
                    format!("`{key}` has more than the limit of {limit} entries"),
                )),
                None if is_empty_object => None,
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
                self.ignore(value.error(code::INVALID_ISF_HEADER, format!("`{key}` must be text in quotes")))
            }),
            None => self.ignore(entry.error(code::INVALID_ISF_HEADER, format!("this entry needs a `{key}`"))),
        }
    }

    fn check_name(&self, name: &str, place: JsonNode) -> Result<(), Diagnostic> {
        let IsfHeader { parameters, textures, .. } = &self.header;
        let mut taken = parameters
            .iter()
            .map(|parameter| &parameter.name)
            .chain(textures.iter().map(|texture| &texture.name));
        match name_error(name)
            .or(taken.any(|other| other == name).then_some("an input has that name already"))
        {
            Some(reason) => {
                Err(place.error(code::INVALID_NAME, format!("`{name}` cannot be a name here")).note(reason))
            }
            None => Ok(()),
        }
    }

    /// Whether an entry's name is valid and free. If not, the entry is ignored.
    fn is_usable(&mut self, name: &str, place: JsonNode) -> bool {
        self.check_name(name, place).map_err(|error| self.ignore::<()>(error)).is_ok()
    }

    fn pass(&mut self, entry: JsonNode) {
        if entry.members().is_none() {
            self.diagnostics
                .push(entry.error(code::INVALID_ISF_HEADER, "a pass must be an object, in `{` and `}`"));
        }
        let stated = entry.get("TARGET");
        let name = stated.and_then(|_| self.text(entry, "TARGET")).filter(|name| !name.is_empty());
        let name = name.filter(|name| {
            self.diagnostics.keep_error(self.check_name(name, stated.unwrap_or(entry))).is_some()
        });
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
                *side = text.filter(|text| !text.trim().is_empty()).map(|text| (text, formula.span()));
            }
        }
        target
    }
}
