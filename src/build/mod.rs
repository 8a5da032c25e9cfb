//! Builds a scene: from a path to a [`Scene`] that is ready to draw, or to a report of all its errors. No GPU
//! is involved.
//!
//! Start with `loader`, which runs these phases and caches their results between edits:
//!
//! 1. Read the scene's file, with `crate::scene`.
//! 2. Choose each pass's dialect, and `expand` the scene with the passes and resources that the dialects
//!    imply.
//! 3. Bind the user's `input_files` to resources and samplers.
//! 4. Load the `data` of the resources that `untrusted` and `gate` let through.
//! 5. `compile` the shaders, and find a source for each uniform. Each of the scene's `decks` is then built in
//!    the same way.
//! 6. Make the `plan`: the pass graph that `crate::render` runs.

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

/// Options for loading a scene, besides what the scene's own files say.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// The GLSL version of files that have no `#version`.
    pub version: Option<Version>,
    /// The dialect of passes that name none, in place of the detected dialect: a dialect's name, or the path
    /// of a preset.
    pub dialect: Option<String>,
    /// Further folders to search for includes.
    pub include_folders: Vec<PathBuf>,
    /// Macros to define in every shader, each as a name and a value.
    pub defines: Vec<(String, String)>,
    /// Folders that hold the media of a scene that was saved from a site such as Shadertoy.
    pub media_folders: Vec<PathBuf>,
    /// Values for uniforms, each as a name and its components. These override the values in the scene's
    /// files.
    pub values: Vec<(String, Vec<f64>)>,
    /// The permissions that the scene and its decks have. A resource that needs any other permission is not
    /// opened. Drawing the scene is then an error, unless that resource is optional or the host binds a
    /// texture in its place.
    pub allow: Vec<Permission>,
    /// Refuses GStreamer pipelines, network addresses, cameras and microphones, and any file outside the
    /// scene's folder and the folders that these options name.
    pub is_untrusted: bool,
    /// Gives the screen the shader's alpha, even in a dialect whose own host makes the screen opaque.
    pub keeps_alpha: bool,
    /// Compiles the screen's passes so that a [`View`](crate::View) can draw a part of the screen, or offset
    /// its pixels.
    pub allows_views: bool,
    /// Texts to use in place of the scene's file, shaders or includes, such as an editor's unsaved buffers.
    pub unsaved: Vec<(PathBuf, String)>,
    /// The scene will only be inspected and not drawn, so a vertex or fragment stage may lack its partner.
    pub(crate) is_only_looking: bool,
    /// Even a scene that is only inspected has its pipelines parsed, to list the permissions that they need.
    /// This starts GStreamer.
    pub(crate) lists_needs: bool,
    /// A missing media file is left for its player to report, so that a window can show the rest of the
    /// scene.
    pub(crate) awaits_media: bool,
    /// Files that replace resources, or that are bound to unbound samplers.
    pub(crate) input_files: Vec<InputFile>,
    /// How the colours of the input files are read.
    pub(crate) input_colorspace: Colorspace,
    /// The scene is a transition, which mixes the pictures of two other scenes.
    pub(crate) is_transition: bool,
    /// All the paths that an untrusted scene may read. Set when the scene's path and these options are
    /// untrusted too, as in a take.
    pub(crate) allowed_paths: Option<Vec<PathBuf>>,
    /// The folders whose raw bytes the scene may read without permission. Set in the same case as
    /// `allowed_paths`.
    pub(crate) own_folders: Option<Vec<PathBuf>>,
    /// The user's answers to individual requests, besides `allow`.
    pub(crate) answers: Answers,
    /// How many of the first `values` come from the `set` table of a deck, and not from the user.
    pub(crate) values_from_scene: usize,
    /// What the shaders are instrumented for.
    pub(crate) probe: Option<Probe>,
}

/// A scene whose files have been read and whose shaders have been compiled. Clones are cheap, and share the
/// same data.
#[derive(Clone)]
pub struct Scene(Arc<Loaded>);

/// The contents of each resource. Contents that an edit leaves unchanged are shared with the previous load.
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
    /// The scene TOML that the dialect in `options` wraps around a shader that has no scene of its own.
    scene_of_dialect: Option<String>,
    /// The file that the scene was read from.
    file: PathBuf,
    snapshots: Vec<Snapshot>,
    restarts_on_save: bool,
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
        Loader::new(path.as_ref(), options).load()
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
        self.family().into_iter().filter_map(|(_, scene)| scene.0.sound.as_ref()).collect()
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
