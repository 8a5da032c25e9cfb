//! Builds a scene: from a path to a [`Scene`] that is ready to draw, or to a report of all its errors. No GPU
//! is involved.
//!
//! Start with `loader`, which runs these phases and caches their results between edits:
//!
//! 1. Read the scene's file, with `crate::scene`.
//! 2. Add the user's `effects`, and bind the user's `input_files` to resources and samplers.
//! 3. Choose each pass's dialect, and `expand` the scene with the passes and resources that the dialects
//!    imply.
//! 4. Load the `data` of the resources that `untrusted` and `gate` let through, and complete the scene
//!    from that `loaded_data`.
//! 5. `compile` the shaders, and find a source for each uniform. Each of the scene's `decks` is then built in
//!    the same way.
//! 6. Make the `plan`: the pass graph that `crate::render` runs.

pub mod code;
pub mod compile;
pub mod data;
mod data_cache;
mod decks;
mod describe;
mod effects;
mod expand;
mod gate;
mod input_files;
mod loaded_data;
mod loader;
mod options;
mod owner;
mod permissions;
pub mod plan;
#[cfg(any(test, feature = "fuzzing"))]
pub mod properties;
#[cfg(feature = "cli")]
mod publishing;
mod symbol_index;
mod transition;
#[cfg(feature = "cli")]
mod uniform_keys;
mod untrusted;
mod unused_values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostic, Report, Sources};
use grimoire_media::decode::stream::files_of;
use grimoire_media::decode::{Cut, Media};

use crate::Result;
use crate::scene::handle::{DeckId, List, ResourceId};
use crate::scene::{Credit, Resource, Resources, Snapshot};
use data::Data;
use plan::{PassNode, Plan};

pub(crate) use decks::LoadedDeck;
pub(crate) use loader::Loader;
pub(crate) use options::BuildOptions;
pub use options::LoadOptions;
pub(crate) use owner::{about_file, scene_of, scene_of_unloaded};
pub(crate) use permissions::{Answers, Need, Status};
pub use permissions::{Permission, Request};
pub use symbol_index::{Name, NameKind};
pub(crate) use transition::PROGRESS;
#[cfg(feature = "cli")]
pub(crate) use uniform_keys::keys_of_uniform;
pub(crate) use untrusted::allowed_paths;

/// A scene whose files have been read and whose shaders have been compiled. Clones are cheap, and share the
/// same data.
#[derive(Clone)]
pub struct Scene(Arc<Loaded>);

/// The contents of each resource. Contents that an edit leaves unchanged are shared with the previous load.
pub(crate) type AllData = List<ResourceId, Option<Arc<Data>>>;

struct Loaded {
    resources: Resources,
    data: AllData,
    plan: Arc<Plan>,
    report: Report,
    /// The sound pass, as a scene of its own whose screen holds samples.
    sound: Option<Scene>,
    decks: Vec<LoadedDeck>,
    needs: Vec<Need>,
    /// The options that the scene was loaded with.
    options: BuildOptions,
    /// The scene TOML that the dialect in `options` wraps around a shader that has no scene of its own.
    scene_of_dialect: Option<String>,
    /// The file that the scene was read from.
    file: PathBuf,
    snapshots: Vec<Snapshot>,
    restarts_on_save: bool,
    credit: Credit,
    input_cuts: Vec<Cut>,
}

impl Scene {
    /// Loads a folder with a `grim.toml`, a TOML file, a shader file, or JSON from Shadertoy or
    /// vertexshaderart.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or has a mistake. The report holds every error that was found, and the
    /// warnings too.
    pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        Self::build(path.as_ref(), &options.clone().into())
    }

    pub(crate) fn build(path: &Path, options: &BuildOptions) -> Result<Self> {
        Loader::new(path, options).load()
    }

    /// Warnings about the scene: problems that do not keep it from being drawn.
    pub fn warnings(&self) -> &Report {
        &self.0.report
    }

    pub(crate) fn plan(&self) -> &Arc<Plan> {
        &self.0.plan
    }

    pub(crate) fn resources(&self) -> &Resources {
        &self.0.resources
    }

    pub(crate) fn data(&self) -> &AllData {
        &self.0.data
    }

    /// The sound passes of the scene and of its decks.
    pub(crate) fn all_sounds(&self) -> Vec<&Self> {
        self.with_decks().into_iter().filter_map(|(_, scene)| scene.0.sound.as_ref()).collect()
    }

    /// The scene's own sound pass.
    pub(crate) fn sound(&self) -> Option<&Self> {
        self.0.sound.as_ref()
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.0.report.sources
    }

    pub(crate) fn file(&self) -> &Path {
        &self.0.file
    }

    /// The title, the author and the licence that the scene's file states, or else its shaders' metadata.
    pub(crate) fn credit(&self) -> Credit {
        let licence = self.meta("license").or(self.meta("licence"));
        self.0.credit.clone().or(Credit::new(self.meta("title"), self.meta("author")).with_licence(licence))
    }

    pub(crate) fn snapshots(&self) -> &[Snapshot] {
        &self.0.snapshots
    }

    /// The media resources of the scene and of its decks.
    pub(crate) fn all_media(&self) -> Vec<(&Resource, &Media)> {
        let mut all = Vec::new();
        for (resource, data) in self.resources().iter().zip(self.data()) {
            if let Some(Data::Media(media)) = data.as_deref() {
                all.push((resource, media));
            }
        }
        all
    }

    /// The seconds after which the scene's time starts again, if the scene states them.
    pub(crate) fn period(&self) -> Option<f64> {
        self.0.plan.decks[DeckId::ROOT].period
    }

    pub(crate) fn restarts_on_save(&self) -> bool {
        self.0.restarts_on_save
    }

    pub(crate) fn allows_views(&self) -> bool {
        self.0.options.load.allows_views
    }

    pub(crate) fn scene_of_dialect(&self) -> Option<&str> {
        self.0.scene_of_dialect.as_deref()
    }

    pub(crate) fn options(&self) -> &BuildOptions {
        &self.0.options
    }

    /// For each input file, the part that is played.
    pub(crate) fn input_cuts(&self) -> &[Cut] {
        &self.0.input_cuts
    }

    /// Makes a report of further diagnostics, with the scene's sources for their excerpts.
    pub(crate) fn report(&self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> crate::Error {
        self.0.report.with(diagnostics).into()
    }

    /// Every path that loading or playing the scene reads. Some paths may not exist.
    pub(crate) fn input_files(&self) -> Vec<PathBuf> {
        let mut files: Vec<_> = self.0.report.sources.stamps.keys().cloned().collect();
        files.extend(self.all_media().into_iter().flat_map(|(_, media)| files_of(media)));
        files
    }

    /// The nodes of the scene's own passes, and then the node of its sound pass. Decks and copies are left
    /// out.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = &PassNode> {
        let of_sound = self.0.sound.iter().flat_map(|sound| &sound.0.plan.nodes);
        self.0
            .plan
            .nodes
            .iter()
            .chain(of_sound)
            .filter(|node| node.deck == DeckId::ROOT && !node.stages.is_empty())
    }
}
