//! Reads `grim.toml`, or the same text from a shader's comment.

mod binding;
mod compute;
mod media;
mod pass;
mod remote;
mod resource;
mod schema;
mod state;
mod uniform;
mod value;

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use grimoire_diagnostics::{Diagnostic, Diagnostics, FileId, Sources, did_you_mean, list_of, resolve_path};
use grimoire_media::decode::Asset;
use toml::de::DeTable;

use super::handle::ResourceId;
use super::{MAX_PASSES, Resource, ResourceKind, Scene};
use value::{Document, Entry};

pub use pass::fault_of_name;
pub use resource::CUBE_FACES;
pub use schema::schema;
pub use state::{FILTERS, WRAPS};
pub use value::is_key;

const TOP_LEVEL_KEYS: [&str; 2] = ["pass", "restart-on-save"];
const MAX_NAMES_LISTED: usize = 12;

struct Reader<'a> {
    scene: Scene,
    by_name: HashMap<String, ResourceId>,
    sources: &'a mut Sources,
    is_embedded: bool,
}

pub fn read(
    file: FileId,
    bytes: Range<usize>,
    is_embedded: bool,
    folder: PathBuf,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Scene> {
    let text = sources[file].text.clone();
    let document = Document { file, offset: bytes.start, diagnostics: Default::default() };
    let text = &text[bytes];
    let (root, errors) = DeTable::parse_recoverable(text);
    if !errors.is_empty() {
        diagnostics.extend(syntax_errors(&errors, text, &document));
        return None;
    }
    let mut reader =
        Reader { scene: Scene { folder, ..Scene::default() }, by_name: HashMap::new(), sources, is_embedded };
    let mut passes = Vec::new();
    let mut has_stray_passes = false;
    let mut follows = Vec::new();
    for entry in document.entries(root.get_ref()) {
        if entry.key == "pass" {
            passes = entry.items();
        } else if is_key(entry.key, "restart-on-save") {
            reader.scene.restarts_on_save = entry.boolean().unwrap_or(false);
        } else if let Some(table) = entry.value.is_table().then(|| entry.table()).flatten() {
            let id = reader.scene.resources.next_key();
            let follow = table.find("follow");
            let kind = reader.resource(table).unwrap_or(ResourceKind::Faulty);
            follows
                .extend(follow.filter(|_| matches!(kind, ResourceKind::Uniform(_))).map(|entry| (id, entry)));
            reader.by_name.insert(entry.key.into(), id);
            reader.scene.resources.push(Resource {
                name: entry.key.into(),
                span: Some(entry.key_span),
                kind,
            });
        } else if entry.key == "snapshot" && entry.value.is_array() {
            reader.scene.snapshots = entry.items().into_iter().filter_map(remote::snapshot).collect();
        } else if entry.items().iter().any(|item| item.value.is_table()) {
            has_stray_passes = true;
            let error = Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                format!("`[[{}]]` is not part of a scene", entry.key),
            )
            .at(entry.key_span);
            document.report(
                error.note("did you mean `[[pass]]` or `[[snapshot]]`? A resource has single brackets"),
            );
        } else {
            let hint = did_you_mean(entry.key, TOP_LEVEL_KEYS)
                .unwrap_or("it may be missing a `[name]` or `[[pass]]` above it".into());
            document.report(
                Diagnostic::warning(
                    grimoire_diagnostics::code::TODO,
                    format!("`{}` is not a key of a scene", entry.key),
                )
                .at(entry.key_span)
                .note(hint),
            );
        }
    }
    for (uniform, entry) in follows {
        reader.follow(uniform, entry);
    }
    if let Some(extra) = passes.get(MAX_PASSES) {
        document.report(extra.error(format!("the scene has more than the limit of {MAX_PASSES} passes")));
        passes.clear();
    } else if passes.is_empty() && !has_stray_passes {
        document.report(
            Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                "the scene has no `[[pass]]`, so it draws nothing",
            )
            .at(document.span(0..0)),
        );
    }
    for (number, entry) in passes.into_iter().enumerate() {
        let pass = reader.pass(number, entry);
        let mut sounds =
            reader.scene.passes.iter().chain(&pass).filter(|pass| pass.is_sound && pass.iterations > 0);
        if pass.as_ref().is_some_and(|pass| pass.is_sound) && sounds.nth(1).is_some() {
            document.report(entry.error("a scene can have only one sound pass"));
        }
        reader.scene.passes.extend(pass);
    }
    diagnostics.extend(document.diagnostics.take());
    Some(reader.scene)
}

/// One error for each faulty line, since the parser's later ones follow from its first.
fn syntax_errors(errors: &[toml::de::Error], text: &str, document: &Document) -> Vec<Diagnostic> {
    let mut found: Vec<(Range<usize>, &str)> =
        errors.iter().map(|error| (error.span().unwrap_or(0..0), error.message())).collect();
    found.sort_by_key(|(bytes, _)| bytes.start);
    let mut reported_to = None;
    let mut diagnostics = Vec::new();
    for (bytes, message) in found {
        let bytes = text.floor_char_boundary(bytes.start)..text.ceil_char_boundary(bytes.end);
        if reported_to.is_none_or(|end| bytes.start > end) {
            reported_to =
                Some(text[bytes.start..].find('\n').map_or(text.len(), |length| bytes.start + length));
            let value =
                text[..bytes.end].rsplit(['\n', '=', ',', '[']).next().unwrap_or_default().trim_start();
            let follows_key = text[..bytes.end].rsplit('\n').next().is_some_and(|line| line.contains('='));
            let line_start = text[..bytes.start].rfind('\n').map_or(0, |end| end + 1);
            let lookalike =
                text[line_start..text.ceil_char_boundary(bytes.end + 1)].chars().find_map(lookalike);
            if let Some((number, mended)) = number_with_bare_point(text, bytes.start).filter(|_| follows_key)
            {
                let error = Diagnostic::error(
                    grimoire_diagnostics::code::TODO,
                    "TOML needs a digit on each side of a number's point",
                );
                diagnostics.push(error.at(document.span(number)).note(format!("write `{mended}`")));
                continue;
            }
            let (message, hint) = match () {
                () if message.contains("escape") => {
                    (message, Some("write a path with `/`, or put it in single quotes"))
                }
                () if lookalike.is_some() => (message, lookalike),
                // The parser takes a word that starts like `inf`, `nan`, `true` or `false` for a slip of those.
                () if follows_key && value.starts_with(|c: char| c.is_alphabetic() || c == '.') => {
                    ("text must be in quotes", None)
                }
                () => (message, None),
            };
            diagnostics.push(
                Diagnostic::error(
                    grimoire_diagnostics::code::TODO,
                    format!("this is not valid TOML: {message}"),
                )
                .at(document.span(bytes))
                .hint(hint.map(str::to_owned)),
            );
        }
    }
    diagnostics
}

/// A number such as `.5` or `1.`, which GLSL takes, around a byte. Returns its place, and how TOML writes it.
fn number_with_bare_point(text: &str, byte: usize) -> Option<(Range<usize>, String)> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "+-./_".contains(c);
    let start = text[..byte].trim_end_matches(is_part).len();
    let end = text.len() - text[byte..].trim_start_matches(is_part).len();
    let written = &text[start..end];
    written.parse::<f64>().ok()?;
    let (whole, fraction) = written.split_once('.')?;
    let before = if whole.ends_with(|c: char| c.is_ascii_digit()) { "" } else { "0" };
    let after = if fraction.starts_with(|c: char| c.is_ascii_digit()) { "" } else { "0" };
    Some((start..end, format!("{whole}{before}.{after}{fraction}"))).filter(|(_, mended)| mended != written)
}

/// What word processors and web pages put in place of the characters that TOML needs.
fn lookalike(character: char) -> Option<&'static str> {
    match character {
        '“' | '”' | '„' | '‘' | '’' => Some("these quotes are curly; TOML needs `\"` or `'`"),
        '–' | '—' | '−' => Some("this line has a dash where TOML needs `-`"),
        _ if character == '\u{200b}' || character.is_whitespace() && !character.is_ascii() => {
            Some("this line has a space that is not a plain one, such as a no-break space; type it again")
        }
        _ => None,
    }
}

impl Reader<'_> {
    fn asset(&self, entry: Entry) -> Option<Asset> {
        let written = entry.text()?;
        if written.contains(['\t', '\n', '\r', '\u{8}', '\u{c}']) {
            let error = entry.error("a backslash in this path was read as an escape");
            return entry.refuse(error.note("write the path with `/`, or put it in single quotes"));
        }
        Some(Asset {
            path: resolve_path(&self.scene.folder, written),
            span: Some(entry.span),
            placeholder: None,
        })
    }

    /// Finds the resource that a value names, among those that `fits` accepts and `noun` describes.
    fn reference(&self, entry: Entry, noun: &str, fits: fn(&ResourceKind) -> bool) -> Option<ResourceId> {
        let name = entry.text()?;
        match self.by_name.get(name).map(|&index| (index, &self.scene.resources[index])) {
            Some((_, Resource { kind: ResourceKind::Faulty, .. })) => None,
            Some((index, resource)) if fits(&resource.kind) => Some(index),
            Some((_, resource)) => {
                let error = entry.error(format!("`{name}` is not a {noun}"));
                entry.refuse(
                    resource
                        .span
                        .into_iter()
                        .fold(error, |error, span| error.label(span, "it is declared here")),
                )
            }
            None => {
                let fitting = self.scene.resources.iter().filter(|resource| fits(&resource.kind));
                let names = fitting.map(|resource| resource.name.as_str());
                let hint = did_you_mean(name, names.clone()).or_else(|| match names.clone().count() {
                    _ if name.contains('.') => {
                        Some("a file needs a table of its own, whose name goes here".into())
                    }
                    1..=MAX_NAMES_LISTED => Some(format!("the scene has {}", list_of(names, "and"))),
                    _ => None,
                });
                entry.refuse(entry.error(format!("the scene has no {noun} named `{name}`")).hint(hint))
            }
        }
    }
}
