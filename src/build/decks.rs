//! Loads the decks of a scene: other scenes that it reads as textures. A deck shares the outer scene's
//! [`Sources`], so one report and one file watcher cover the scene and all its decks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostic, Diagnostics, Sources, similar_file};
use grimoire_media::decode::Asset;

use super::input_files::OuterTexture;
use super::plan::{Offsets, Placement, qualified, unqualified};
use super::untrusted::check_file;
use super::{BuildOptions, LoadOptions, Loaded, Loader, Scene, code};
use crate::scene::handle::{DeckId, ResourceId};
use crate::scene::{Deck, DeckInput, Drive, Format, ResourceKind, Resources, SCENE_FILE, Uniform, main_file};

const MAX_DECKS: usize = 64;

/// A deck as it was loaded by itself, before its plan is joined to the outer scene's.
#[derive(Clone)]
pub struct LoadedDeck {
    pub resource: ResourceId,
    pub name: String,
    pub scene: Scene,
    /// The deck's table in the outer scene.
    pub declaration: Deck,
}

impl Loaded {
    /// Adds the resources, the data and the passes of all decks, at any depth, to the scene's own.
    pub(super) fn join_decks(&mut self) {
        if self.decks.is_empty() {
            return;
        }
        self.join(&self.decks.clone(), DeckId::ROOT, &|own| own);
        let plan = Arc::make_mut(&mut self.plan);
        plan.order_decks();
        plan.mark_needs_and_state();
    }

    /// `joined_id` maps the ids of the parent's own resources to those in the joined scene.
    fn join(&mut self, decks: &[LoadedDeck], parent: DeckId, joined_id: &dyn Fn(ResourceId) -> ResourceId) {
        for deck in decks {
            let start = self.resources.len();
            let resource = joined_id(deck.resource);
            let deck_name = self.resources[resource].name.clone();
            for mut own in deck.scene.resources().iter().cloned() {
                own.name = qualified(&deck_name, &own.name);
                if let ResourceKind::Uniform(Uniform { drive: Some(Drive::Follow(sound, _)), .. }) =
                    &mut own.kind
                {
                    *sound = (start + usize::from(*sound)).into();
                }
                self.resources.push(own);
            }
            self.data.extend(deck.scene.data().iter().cloned());
            let inputs: Vec<_> =
                deck.declaration.inputs.iter().map(|input| joined_id(input.resource)).collect();
            let placement =
                Placement { parent, resource, size: deck.declaration.size.clone(), inputs: inputs.clone() };
            let plan = Arc::make_mut(&mut self.plan);
            let id = plan.add_deck(deck.scene.plan(), deck.scene.file().into(), placement);
            let shifted = |own: ResourceId| ResourceId::from(start + usize::from(own));
            let input_for = |own: ResourceId| match deck.scene.resources()[own].kind {
                ResourceKind::DeckInput(index) => Some(inputs[index]),
                _ => None,
            };
            for own in deck.scene.resources().keys() {
                if let Some(outer) = input_for(own) {
                    plan.connect(shifted(own), outer);
                }
            }
            self.join(deck.scene.decks(), id, &|own| input_for(own).unwrap_or(shifted(own)));
        }
    }
}

impl Scene {
    pub(crate) fn decks(&self) -> &[LoadedDeck] {
        &self.0.decks
    }

    /// The scene and its decks at any depth, each with the prefix of its uniforms' names, such as `left.`.
    pub(crate) fn with_decks(&self) -> Vec<(String, &Self)> {
        let mut with_decks = vec![(String::new(), self)];
        for deck in self.decks() {
            let members = deck.scene.with_decks().into_iter();
            with_decks.extend(members.map(|(prefix, scene)| (qualified(&deck.name, &prefix), scene)));
        }
        with_decks
    }

    /// The name of each uniform that counts beats, with its tempo in beats per minute.
    pub(crate) fn tempos(&self) -> Vec<(String, f64)> {
        let mut tempos = Vec::new();
        for resource in self.resources() {
            if let ResourceKind::Uniform(Uniform { drive: Some(Drive::Tempo(tempo)), .. }) = resource.kind {
                tempos.push((resource.name.clone(), tempo));
            }
        }
        tempos
    }
}

/// The chain of scene files from the outermost scene to the deck that is being loaded.
#[derive(Default)]
pub struct Lineage {
    pub files: Vec<PathBuf>,
    /// How many decks have been loaded so far, at any depth.
    count: usize,
}

/// A loader for each deck of a scene, keyed by the deck's name.
#[derive(Default)]
pub struct DeckLoaders(HashMap<String, Loader>);

/// The scene file that a deck's path names. When a take is replayed, the deck's folder may no longer exist on
/// the disk.
fn scene_file(path: &Path, sources: &mut Sources) -> PathBuf {
    if sources.recorded.is_none() {
        return main_file(path);
    }
    let in_folder = path.join(SCENE_FILE);
    if sources.finds(&in_folder) { in_folder } else { path.into() }
}

fn check(file: &Asset, path: &Path, lineage: &mut Lineage, sources: &mut Sources) -> Result<(), Diagnostic> {
    let shown = path.strip_prefix(".").unwrap_or(path).display();
    check_file(file, sources)?;
    if !Format::of(path).is_source() {
        return count_deck(lineage);
    }
    if let Err(cause) = sources.read(path) {
        let error = Diagnostic::error(cause.code(), format!("cannot read the scene `{shown}`: {cause}"));
        return Err(if sources.allows(path) { error.hint(similar_file(&file.path)) } else { error });
    }
    if lineage.files.iter().any(|outer| sources.id_of(outer) == sources.id_of(path)) {
        return Err(Diagnostic::error(code::DECK_CYCLE, format!("`{shown}` contains itself"))
            .note("a scene reads its own last frame from a buffer"));
    }
    count_deck(lineage)
}

fn count_deck(lineage: &mut Lineage) -> Result<(), Diagnostic> {
    lineage.count += 1;
    if lineage.count > MAX_DECKS {
        return Err(Diagnostic::error(
            code::LIMIT_EXCEEDED,
            format!("there are more than the limit of {MAX_DECKS} decks"),
        ));
    }
    Ok(())
}

impl DeckLoaders {
    pub fn load(
        &mut self,
        (resources, offsets): (&Resources, &Offsets),
        options: &BuildOptions,
        lineage: &mut Lineage,
        sources: &mut Sources,
        diagnostics: &mut Diagnostics,
    ) -> Vec<LoadedDeck> {
        let mut earlier = std::mem::take(&mut self.0);
        let mut decks = Vec::new();
        for (id, resource) in resources.iter_enumerated() {
            let ResourceKind::Deck(deck) = &resource.kind else { continue };
            let file = &deck.file;
            let path = scene_file(&file.path, sources);
            if lineage.count > MAX_DECKS {
                break;
            }
            if diagnostics
                .keep_error(check(file, &path, lineage, sources).map_err(|error| error.at(file.span)))
                .is_none()
            {
                continue;
            }
            let name = resource.name.clone();
            let known = earlier.remove(&name).filter(|loader| loader.path() == path);
            let outer_texture = |input: &DeckInput| OuterTexture {
                name: input.name.clone(),
                outer_name: resources[input.resource].name.clone(),
                has_offset: offsets.resources.contains(&input.resource),
                span: input.span,
            };
            let outer_textures = deck.inputs.iter().map(outer_texture).collect();
            let own_options = BuildOptions { outer_textures, ..options_of(&name, deck, options) };
            let mut loader = known.unwrap_or_else(|| Loader::new(&path, &own_options));
            loader.set_options(own_options);
            let mut found = Diagnostics::default();
            let scene = loader.load_within(lineage, sources, &mut found);
            diagnostics.extend(found.into_iter().map(|diagnostic| from_deck(diagnostic, &name, file)));
            decks.extend(scene.map(|scene| LoadedDeck {
                resource: id,
                name: name.clone(),
                scene,
                declaration: deck.clone(),
            }));
            self.0.insert(name, loader);
        }
        decks
    }
}

/// A deck's diagnostic as the outer scene reports it. `file` is where the outer scene names the deck.
fn from_deck(mut diagnostic: Diagnostic, deck: &str, file: &Asset) -> Diagnostic {
    diagnostic.span = diagnostic.span.or(file.span);
    match diagnostic.code {
        code::UNSET_UNIFORM | code::UNUSED_OVERRIDE => {
            diagnostic.subject = diagnostic.subject.map(|uniform| qualified(deck, &uniform).into());
        }
        // A deck gets no input files, so there is no name to give one under.
        code::MISSING_INPUT => {
            diagnostic.subject = None;
            diagnostic.notes = vec!["the deck's `input` gives it a picture".into()];
        }
        _ => {}
    }
    diagnostic.note(format!("in the deck `{deck}`"))
}

/// A deck's overrides: those `declared` in its table, and then those of the `outer` scene that name the deck. If a name has
/// several, the last wins. `from_scene` and the returned count say how many of the first are from a scene, and not the user's.
fn overrides_of<T: Clone>(
    deck: &str,
    declared: impl IntoIterator<Item = (String, T)>,
    outer: &[(String, T)],
    from_scene: usize,
) -> (Vec<(String, T)>, usize) {
    let own = |(name, value): &(String, T)| Some((unqualified(deck, name)?.to_owned(), value.clone()));
    let (of_scene, of_user) = outer.split_at(from_scene);
    let mut overrides = Vec::from_iter(declared.into_iter().chain(of_scene.iter().filter_map(own)));
    let from_scene = overrides.len();
    overrides.extend(of_user.iter().filter_map(own));
    (overrides, from_scene)
}

/// The options that a deck is loaded with. A deck has its own dialect, and gets none of the input files.
fn options_of(deck: &str, declaration: &Deck, outer: &BuildOptions) -> BuildOptions {
    let (values, values_from_scene) =
        overrides_of(deck, declaration.values.clone(), &outer.load.values, outer.values_from_scene);
    let (texts, texts_from_scene) =
        overrides_of(deck, declaration.texts.clone(), &outer.load.texts, outer.texts_from_scene);
    let keeps_alpha = declaration.is_effect && outer.load.keeps_alpha;
    BuildOptions {
        load: LoadOptions { values, texts, dialect: None, keeps_alpha, ..outer.load.clone() },
        effects: Vec::new(),
        outputs: Vec::new(),
        probe: outer.probe.as_ref().map(|probe| probe.for_deck(deck)),
        values_from_scene,
        texts_from_scene,
        input_files: Vec::new(),
        is_transition: false,
        is_check_only: false,
        ..outer.clone()
    }
}
