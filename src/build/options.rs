//! What a scene is built with, besides its own files.

use std::path::PathBuf;

use grimoire_glsl::Version;
use grimoire_media::colour::Colorspace;
use grimoire_media::decode::InputFile;

use super::compile::Probe;
use super::input_files::OuterTexture;
use super::plan::{OutputName, ViewKinds};
use super::{Answers, Permission};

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
    /// Texts for `text` resources, each as a name and the text. A name may be among `values` too, as for the text "2027".
    pub texts: Vec<(String, String)>,
    /// The permissions that the scene and its decks have. A resource that needs any other permission is not
    /// opened. Drawing the scene is then an error, unless that resource is optional or the host binds a
    /// texture in its place.
    pub allow: Vec<Permission>,
    /// Refuses GStreamer pipelines, network addresses, cameras and microphones, and any file outside the
    /// scene's folder and the folders that these options name.
    pub is_untrusted: bool,
    /// Gives the screen the shader's alpha, even in a dialect whose own host makes the screen opaque.
    pub keeps_alpha: bool,
    /// Compiles the passes so that a [`View`](crate::View) can draw a part of the screen, or offset
    /// its pixels.
    pub allows_views: bool,
    /// Texts to use in place of the scene's file, shaders or includes, such as an editor's unsaved buffers.
    pub unsaved: Vec<(PathBuf, String)>,
}

/// The library's options, and the further ones that the program's commands and decks need.
#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    pub load: LoadOptions,
    /// The scene will only be inspected and not drawn, so a vertex or fragment stage may lack its partner.
    pub is_inspection_only: bool,
    /// The scene is only checked, so a file with no scene may be one that cannot be drawn at all, such as a library.
    /// `is_inspection_only` must be set too.
    pub is_check_only: bool,
    /// Even a scene that is only inspected has its pipelines parsed, to list the permissions that they need.
    /// This starts GStreamer.
    pub lists_permissions: bool,
    /// The scene will be drawn in parts, but never with a sub-pixel offset. `allows_views` then leaves buffers as they are.
    pub has_only_parts: bool,
    /// A missing media file is left for its player to report, so that a window can show the rest of the
    /// scene.
    pub awaits_media: bool,
    /// Files that replace resources, or that are bound to unbound samplers.
    pub input_files: Vec<InputFile>,
    /// The textures that the outer scene gives to this scene as a deck.
    pub outer_textures: Vec<OuterTexture>,
    /// Scenes that filter the screen, in order.
    pub effects: Vec<PathBuf>,
    /// What a frame must draw. With none, that is the screen.
    pub outputs: Vec<OutputName>,
    /// How the colours of the input files are read.
    pub input_colorspace: Colorspace,
    /// The scene is a transition, which mixes the pictures of two other scenes.
    pub is_transition: bool,
    /// All the paths that an untrusted scene may read. Set when the scene's path and these options are
    /// untrusted too, as in a take.
    pub allowed_paths: Option<Vec<PathBuf>>,
    /// The folders whose raw bytes the scene may read without permission. Set in the same case as
    /// `allowed_paths`.
    pub own_folders: Option<Vec<PathBuf>>,
    /// The user's answers to individual requests, besides `allow`.
    pub answers: Answers,
    /// How many of the first `values` come from the `set` table of a deck, and not from the user.
    pub values_from_scene: usize,
    /// The same for `texts`.
    pub texts_from_scene: usize,
    /// What the shaders are instrumented for.
    pub probe: Option<Probe>,
}

impl BuildOptions {
    /// The same options, for a scene that will be drawn in these views.
    pub fn for_views(mut self, views: ViewKinds) -> Self {
        self.load.allows_views = views.has_parts || views.has_pixel_offsets;
        self.has_only_parts = !views.has_pixel_offsets;
        self
    }
}

impl From<LoadOptions> for BuildOptions {
    fn from(load: LoadOptions) -> Self {
        Self { load, ..Self::default() }
    }
}
