//! Reads `grim.toml`, or the same text in a shader's comment.
//!
//! [`keys`] lists every key, for this reader, its "did you mean" hints and the JSON Schema. [`legacy`] has the
//! spellings that only stored scenes need. The other modules each read one kind of table.

mod binding;
mod compute;
mod contents;
mod deck;
mod keys;
mod legacy;
mod media;
mod pass;
#[cfg(feature = "cli")]
mod places;
mod remote;
mod render_defaults;
mod resource;
mod schema;
mod state;
mod syntax_errors;
mod uniform;
mod value;

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use grimoire_diagnostics::{Diagnostic, Diagnostics, FileId, Sources, did_you_mean, list_of, resolve_path};
use grimoire_media::decode::Asset;
use syntax_errors::syntax_errors;
use toml::de::DeTable;

use crate::scene::handle::ResourceId;
use crate::scene::{MAX_PASSES, Pass, Resource, ResourceKind, SceneDescription, code};
use keys::scene as key;
use value::{TomlDocument, TomlEntry};

pub use legacy::is_key;
pub use pass::name_error;
#[cfg(feature = "cli")]
pub use places::{SceneText, is_scene_text};
pub use resource::CUBE_FACES;
pub use schema::schema;
pub use state::{FILTERS, WRAPS};

const MAX_NAMES_LISTED: usize = 12;

struct SceneReader<'a> {
    scene: SceneDescription,
    by_name: HashMap<String, ResourceId>,
    sources: &'a mut Sources,
    origin: TomlOrigin,
}

/// Where a scene's TOML is.
#[derive(Clone, Copy, PartialEq)]
pub enum TomlOrigin {
    OwnFile,
    /// In the comment of the scene's shader.
    Shader,
    /// In the program, which also carries the scene's shaders: each a name and a text.
    BuiltIn(&'static [(&'static str, &'static str)]),
}

/// Reads the TOML that is at `bytes` in a file.
pub fn read(
    file: FileId,
    bytes: Range<usize>,
    origin: TomlOrigin,
    folder: PathBuf,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<SceneDescription> {
    let text = sources[file].text.clone();
    let document = TomlDocument { file, offset: bytes.start, diagnostics: Default::default() };
    let text = &text[bytes];
    let (root, errors) = DeTable::parse_recoverable(text);
    if !errors.is_empty() {
        diagnostics.extend(syntax_errors(&errors, text, &document));
        return None;
    }
    let mut reader = SceneReader {
        scene: SceneDescription { folder, ..SceneDescription::default() },
        by_name: HashMap::new(),
        sources,
        origin,
    };
    let mut passes = Vec::new();
    let mut has_stray_passes = false;
    let mut follows = Vec::new();
    let mut deck_inputs = Vec::new();
    let mut unflipped_clips = Vec::new();
    for entry in document.entries(root.get_ref()) {
        if entry.is(key::PASS) {
            passes = entry.items();
        } else if is_key(entry.key, key::RESTART_ON_SAVE.name()) {
            reader.scene.restarts_on_save = entry.boolean().unwrap_or(false);
        } else if render_defaults::read(entry, &mut reader.scene.render_defaults) {
            continue;
        } else if let Some(table) = entry.value.is_table().then(|| entry.table()).flatten() {
            let id = reader.scene.resources.next_key();
            let follow = table.find(keys::resource::FOLLOW);
            let input = table.find(keys::resource::INPUT);
            let states_flip = table.find(keys::resource::FLIP_V).is_some();
            let kind = reader.resource(table).unwrap_or(ResourceKind::Invalid);
            match &kind {
                ResourceKind::Media(media) if media.gives_picture() && !states_flip => {
                    unflipped_clips.push(id)
                }
                ResourceKind::Uniform(_) => follows.extend(follow.map(|follow| (id, follow))),
                ResourceKind::Deck(_) => deck_inputs.extend(input.map(|input| (id, input))),
                _ => {}
            }
            reader.by_name.insert(entry.key.into(), id);
            reader.scene.resources.push(Resource {
                name: entry.key.into(),
                span: Some(entry.key_span),
                kind,
            });
        } else if entry.is(key::SNAPSHOT) && entry.value.is_array() {
            reader.scene.snapshots = entry.items().into_iter().filter_map(remote::snapshot).collect();
        } else if entry.items().iter().any(|item| item.value.is_table()) {
            has_stray_passes = true;
            let error =
                Diagnostic::error(code::UNKNOWN_KEY, format!("`[[{}]]` is not part of a scene", entry.key))
                    .at(entry.key_span);
            let hint = did_you_mean(entry.key, ["pass", "snapshot"]);
            document.report(error.hint(hint).note("only `[[pass]]` and `[[snapshot]]` have double brackets"));
        } else {
            let hint = did_you_mean(entry.key, key::TABLE.names())
                .unwrap_or("it may be missing a `[name]` or `[[pass]]` above it".into());
            document.report(
                Diagnostic::warning(code::UNKNOWN_KEY, format!("`{}` is not a key of a scene", entry.key))
                    .at(entry.key_span)
                    .note(hint),
            );
        }
    }
    for (uniform, entry) in follows {
        reader.follow(uniform, entry);
    }
    for (deck, entry) in deck_inputs {
        reader.deck_inputs(deck, entry);
    }
    if let Some(extra) = passes.get(MAX_PASSES) {
        document.report(extra.error(
            code::LIMIT_EXCEEDED,
            format!("the scene has more than the limit of {MAX_PASSES} passes"),
        ));
        passes.clear();
    } else if passes.is_empty() && !has_stray_passes {
        document.report(
            Diagnostic::error(code::NO_PASSES, "the scene has no `[[pass]]`, so it draws nothing")
                .at(document.span(0..0)),
        );
    }
    for (number, entry) in passes.into_iter().enumerate() {
        let pass = reader.pass(number, entry);
        let all = reader.scene.passes.iter().chain(&pass);
        let mut sounds = all.filter(|pass| pass.makes_sound() && pass.schedule.runs());
        if pass.as_ref().is_some_and(Pass::makes_sound) && sounds.nth(1).is_some() {
            document.report(entry.error(code::INVALID_SOUND_PASS, "a scene can have only one sound pass"));
        }
        reader.scene.passes.extend(pass);
    }
    for clip in unflipped_clips {
        reader.turn_upright_for_decks(clip, &document);
    }
    diagnostics.extend(document.diagnostics.take());
    Some(reader.scene)
}

impl SceneReader<'_> {
    /// Whether the scene is in the comment of its shader.
    fn is_embedded(&self) -> bool {
        self.origin == TomlOrigin::Shader
    }

    fn asset(&self, entry: TomlEntry) -> Option<Asset> {
        let written = entry.text()?;
        if written.contains(['\t', '\n', '\r', '\u{8}', '\u{c}']) {
            let error = entry.error(code::INVALID_VALUE, "a backslash in this path was read as an escape");
            return entry.refuse(error.note("write the path with `/`, or put it in single quotes"));
        }
        Some(Asset {
            path: resolve_path(&self.scene.folder, written),
            span: Some(entry.span),
            placeholder: None,
        })
    }

    /// Resolves a value that names a resource. `fits` tests the resource's kind, and `noun` names that kind in errors.
    fn reference(&self, entry: TomlEntry, noun: &str, fits: fn(&ResourceKind) -> bool) -> Option<ResourceId> {
        let name = entry.text()?;
        match self.by_name.get(name).map(|&index| (index, &self.scene.resources[index])) {
            Some((_, Resource { kind: ResourceKind::Invalid, .. })) => None,
            Some((index, resource)) if fits(&resource.kind) => Some(index),
            Some((_, resource)) => {
                let is_model = matches!(resource.kind, ResourceKind::Model { .. });
                let error = entry.error(code::WRONG_RESOURCE_KIND, format!("`{name}` is not a {noun}")).hint(
                    is_model.then(|| format!("a pass draws a model with `draw = {{ model = \"{name}\" }}`")),
                );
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
                    1..=MAX_NAMES_LISTED => Some(format!("the scene has {}", list_of(names, "and")).into()),
                    _ => None,
                });
                entry.refuse(
                    entry
                        .error(code::UNKNOWN_RESOURCE, format!("the scene has no {noun} named `{name}`"))
                        .hint(hint),
                )
            }
        }
    }
}
