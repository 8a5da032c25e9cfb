//! From a path to a scene that is ready to draw, or to all that is wrong with it. No GPU is involved.

pub mod code;
pub mod compile;
pub mod data;
mod data_cache;
mod decks;
mod describe;
mod expand;
mod gate;
mod input_files;
mod loader;
mod owner;
mod permissions;
pub mod plan;
#[cfg(any(test, feature = "fuzzing"))]
pub mod properties;
mod symbol_index;
mod transition;
mod untrusted;
mod unused_values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostic, Report, Sources};
use grimoire_glsl::Version;
use grimoire_media::colour::Colorspace;
use grimoire_media::decode::stream::files_of;
use grimoire_media::decode::{Cut, InputFile, Media};

use crate::Result;
use crate::scene::handle::{DeckId, List, ResourceId};
use crate::scene::{Resource, Resources, Snapshot};
use compile::Probe;
use data::Data;
use plan::{PassNode, Plan};

pub(crate) use decks::LoadedDeck;
pub(crate) use loader::Loader;
pub(crate) use owner::{about_file, scene_of, scene_of_unloaded};
pub(crate) use permissions::{Answers, Need, Status, flag_for};
pub use permissions::{Permission, Request};
pub use symbol_index::{Name, NameKind};
pub(crate) use transition::PROGRESS;
pub(crate) use untrusted::allowed_paths;

/// What can be said about a scene from outside its files.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// The GLSL version of files that have no `#version`.
    pub version: Option<Version>,
    /// The dialect of passes that name none, in place of the detected one: a name, or the path of a preset.
    pub dialect: Option<String>,
    /// Further folders to find includes in.
    pub include_folders: Vec<PathBuf>,
    /// Macros for every shader, each with its value.
    pub defines: Vec<(String, String)>,
    /// Folders that hold the media of a saved export.
    pub media_folders: Vec<PathBuf>,
    /// Uniforms, each with its components. They outrank every other source.
    pub values: Vec<(String, Vec<f64>)>,
    /// What the scene and its decks may do. A resource that needs anything else is not opened, and drawing the scene is
    /// an error unless that resource is optional or the host binds a texture in its place.
    pub allow: Vec<Permission>,
    /// Refuses pipelines, addresses, cameras, microphones, and files outside the folders of the scene and of these options.
    pub is_untrusted: bool,
    /// The screen gets the shader's alpha, even in a dialect whose host makes it opaque.
    pub keeps_alpha: bool,
    /// Passes to the screen are compiled so that a [`View`](crate::View) can draw a part of it, or offset its pixels.
    pub allows_views: bool,
    /// Texts that take the place of the scene's file, shaders or includes, as an editor has them before it saves.
    pub unsaved: Vec<(PathBuf, String)>,
    /// Nothing will be drawn, so a lone stage needs no partner.
    pub(crate) is_only_looking: bool,
    /// A scene that is only looked at still has its pipelines parsed, which starts GStreamer, to find what they need.
    pub(crate) lists_needs: bool,
    /// A missing media file is left for its player to report, so that a window shows the rest.
    pub(crate) awaits_media: bool,
    /// Files that take the place of resources, or feed samplers that have none.
    pub(crate) input_files: Vec<InputFile>,
    /// How the colours of those files are read.
    pub(crate) input_colorspace: Colorspace,
    /// It mixes the pictures of two other scenes.
    pub(crate) is_transition: bool,
    /// All that an untrusted scene may read, where its path and these options come from a stranger too.
    pub(crate) allowed_paths: Option<Vec<PathBuf>>,
    /// Likewise, the folders whose raw bytes any scene may read without permission.
    pub(crate) own_folders: Option<Vec<PathBuf>>,
    /// What the user has said about single requests, besides `allow`.
    pub(crate) answers: Answers,
    /// How many of the first `values` come from the `set` of a deck.
    pub(crate) values_from_scene: usize,
    /// What its shaders are instrumented for.
    pub(crate) probe: Option<Probe>,
}

/// A scene whose files are read and whose shaders are compiled. Clones share all of that.
#[derive(Clone)]
pub struct Scene(Arc<Loaded>);

/// What an edit does not concern is shared with the load before it.
type AllData = List<ResourceId, Option<Arc<Data>>>;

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
    options: LoadOptions,
    /// The TOML that the dialect of those options puts around a shader which has none of its own.
    scene_of_dialect: Option<String>,
    /// The file that it was read from.
    file: PathBuf,
    snapshots: Vec<Snapshot>,
    restarts_on_save: bool,
    input_cuts: Vec<Cut>,
}

impl Scene {
    /// Loads a folder with a `grim.toml`, a TOML file, a shader file, or JSON from Shadertoy or vertexshaderart.
    ///
    /// # Errors
    ///
    /// The report holds every fault that was found, and the warnings too.
    pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        Loader::new(path.as_ref(), options).load()
    }

    /// What is doubtful in the scene, but does not keep it from being drawn.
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

    /// The sound pass, and those of its decks.
    pub(crate) fn all_sounds(&self) -> Vec<&Self> {
        self.family().into_iter().filter_map(|(_, scene)| scene.0.sound.as_ref()).collect()
    }

    /// Its own sound pass.
    pub(crate) fn sound(&self) -> Option<&Self> {
        self.0.sound.as_ref()
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.0.report.sources
    }

    pub(crate) fn file(&self) -> &Path {
        &self.0.file
    }

    pub(crate) fn snapshots(&self) -> &[Snapshot] {
        &self.0.snapshots
    }

    /// With those of its decks.
    pub(crate) fn all_media(&self) -> Vec<(&Resource, &Media)> {
        let mut all = Vec::new();
        for (resource, data) in self.resources().iter().zip(self.data()) {
            if let Some(Data::Media(media)) = data.as_deref() {
                all.push((resource, media));
            }
        }
        all
    }

    pub(crate) fn restarts_on_save(&self) -> bool {
        self.0.restarts_on_save
    }

    pub(crate) fn allows_views(&self) -> bool {
        self.0.options.allows_views
    }

    pub(crate) fn scene_of_dialect(&self) -> Option<&str> {
        self.0.scene_of_dialect.as_deref()
    }

    pub(crate) fn options(&self) -> &LoadOptions {
        &self.0.options
    }

    /// The part that is played of each file that was given from outside.
    pub(crate) fn input_cuts(&self) -> &[Cut] {
        &self.0.input_cuts
    }

    /// Further diagnostics about its files.
    pub(crate) fn report(&self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> crate::Error {
        self.0.report.with(diagnostics).into()
    }

    /// Every path that loading or playing it reads. Some may not exist.
    pub(crate) fn input_files(&self) -> Vec<PathBuf> {
        let mut files: Vec<_> = self.0.report.sources.stamps.keys().cloned().collect();
        files.extend(self.all_media().into_iter().flat_map(|(_, media)| files_of(media)));
        files
    }

    /// The nodes of the scene's own passes, and then that of its sound pass. Decks and copies are left out.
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
