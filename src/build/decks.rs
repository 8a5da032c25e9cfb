//! Scenes that are textures of another. They share its texts, so one report and one watch serve them all.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, Diagnostics, Sources, similar_file};
use grimoire_media::decode::Asset;

use super::compile::Probe;
use super::plan::{Origin, Plan};
use super::{LoadOptions, Loader, Scene};
use crate::scene::handle::ResourceId;
use crate::scene::{Buffer, Drive, ResourceKind, Resources, SCENE_FILE, Uniform, Values, main_file};

const MAX_DECKS: usize = 64;

pub struct Deck {
    pub resource: ResourceId,
    pub name: String,
    pub scene: Scene,
    pub size: Buffer,
    /// The values of the deck's `set` in the outer scene.
    pub values: Values,
}

impl Deck {
    pub fn size(&self, screen: [u32; 2]) -> [u32; 2] {
        self.size.size(screen, &Values::new())
    }

    pub fn is_needed_by(&self, plan: &Plan) -> bool {
        let mut reads = plan.nodes.iter().filter(|node| node.is_needed).flat_map(|node| &node.reads);
        reads.any(|read| read.origin == Origin::Data(self.resource))
    }
}

/// The values whose names start with that of a deck and a dot, under the rest of their names.
pub fn for_deck<'a, T: FromIterator<(String, Vec<f64>)>>(
    deck: &str,
    values: impl IntoIterator<Item = (&'a String, &'a Vec<f64>)>,
) -> T {
    let own = |(name, numbers): (&String, &Vec<f64>)| {
        Some((name.strip_prefix(deck)?.strip_prefix('.')?.to_owned(), numbers.clone()))
    };
    values.into_iter().filter_map(own).collect()
}

impl Scene {
    pub(crate) fn decks(&self) -> &[Deck] {
        &self.0.decks
    }

    /// Itself and all the scenes in it, each with how the names of its uniforms start.
    pub(crate) fn family(&self) -> Vec<(String, &Self)> {
        let mut family = vec![(String::new(), self)];
        for deck in self.decks() {
            let members = deck.scene.family().into_iter();
            family.extend(members.map(|(prefix, scene)| (format!("{}.{prefix}", deck.name), scene)));
        }
        family
    }

    /// The name of each uniform that counts beats, with its beats in a minute.
    pub(crate) fn tempos(&self) -> Vec<(String, f64)> {
        let mut tempos = Vec::new();
        for (prefix, scene) in self.family() {
            for resource in scene.resources() {
                if let ResourceKind::Uniform(Uniform { drive: Some(Drive::Tempo(tempo)), .. }) = resource.kind
                {
                    tempos.push((format!("{prefix}{}", resource.name), tempo));
                }
            }
        }
        tempos
    }

    /// The picture depends on earlier frames.
    pub(crate) fn has_state(&self) -> bool {
        self.family().iter().any(|(_, scene)| scene.plan().has_state)
    }
}

/// The way from the outermost scene to the one that is being loaded.
#[derive(Default)]
pub struct Lineage {
    pub files: Vec<PathBuf>,
    /// Of all the decks so far.
    count: usize,
}

/// One for each deck of a scene, by its name.
#[derive(Default)]
pub struct DeckLoaders(HashMap<String, Loader>);

/// In a take, the deck's folder may be gone.
fn scene_file(path: &Path, sources: &mut Sources) -> PathBuf {
    if sources.recorded.is_none() {
        return main_file(path);
    }
    let in_folder = path.join(SCENE_FILE);
    if sources.finds(&in_folder) { in_folder } else { path.into() }
}

fn check(file: &Asset, path: &Path, lineage: &mut Lineage, sources: &mut Sources) -> Result<(), Diagnostic> {
    let shown = path.strip_prefix(".").unwrap_or(path).display();
    if let Err(cause) = sources.read(path) {
        let error = Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            format!("cannot read the scene `{shown}`: {cause}"),
        );
        return Err(error.hint(similar_file(&file.path).filter(|_| sources.allows(path))));
    }
    if lineage.files.iter().any(|outer| sources.id_of(outer) == sources.id_of(path)) {
        return Err(Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            format!("`{shown}` contains itself"),
        )
        .note("a scene reads its own last frame from a buffer"));
    }
    lineage.count += 1;
    if lineage.count > MAX_DECKS {
        return Err(Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            format!("there are more than the limit of {MAX_DECKS} decks"),
        ));
    }
    Ok(())
}

impl DeckLoaders {
    pub fn load(
        &mut self,
        resources: &Resources,
        options: &LoadOptions,
        lineage: &mut Lineage,
        sources: &mut Sources,
        diagnostics: &mut Diagnostics,
    ) -> Vec<Deck> {
        let mut earlier = std::mem::take(&mut self.0);
        let mut decks = Vec::new();
        for (id, resource) in resources.iter_enumerated() {
            let ResourceKind::Deck { file, size, values } = &resource.kind else { continue };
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
            let own_options = options_of(&name, values, options);
            let mut loader = known.unwrap_or_else(|| Loader::new(&path, &own_options));
            loader.set_options(own_options);
            let mut found = Diagnostics::default();
            let scene = loader.load_within(lineage, sources, &mut found);
            diagnostics.extend(found.into_iter().map(|fault| fault.note(format!("in the deck `{name}`"))));
            decks.extend(scene.map(|scene| Deck {
                resource: id,
                name: name.clone(),
                scene,
                size: size.clone(),
                values: values.clone(),
            }));
            self.0.insert(name, loader);
        }
        decks
    }
}

/// A deck is drawn whole, with its own dialect and inputs.
fn options_of(deck: &str, own_values: &Values, outer: &LoadOptions) -> LoadOptions {
    // The last value of a name is the one that counts.
    let mut values = Vec::from_iter(own_values.clone());
    let own = |values: &[(String, Vec<f64>)]| -> Vec<_> {
        for_deck(deck, values.iter().map(|(name, numbers)| (name, numbers)))
    };
    let (from_scene, from_user) = outer.values.split_at(outer.values_from_scene);
    values.extend(own(from_scene));
    let values_from_scene = values.len();
    values.extend(own(from_user));
    LoadOptions {
        probe: matches!(outer.probe, Some(Probe::Alarm { .. }))
            .then_some(Probe::Alarm { is_alpha_dropped: false }),
        values,
        values_from_scene,
        dialect: None,
        input_files: Vec::new(),
        keeps_alpha: false,
        allows_views: false,
        is_transition: false,
        ..outer.clone()
    }
}
