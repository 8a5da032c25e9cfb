//! The scene model: the plain data that every reader produces and that the build consumes.
//!
//! Start with `resource` and `pass`, since a scene is a list of each.

mod buffer;
mod credit;
mod keyframes;
mod lone_file;
mod parameter;
mod pass;
mod remote;
mod render_defaults;
mod resource;
mod size_expression;

use std::path::PathBuf;

pub use buffer::{Buffer, DepthFormat, Start};
pub use credit::Credit;
pub use keyframes::{Ease, Keyframe, Keyframes};
pub use lone_file::{FileStage, LoneFile, shader_extensions};
pub use parameter::{Parameter, Supplied, Widget, reversed_limits};
pub use pass::*;
pub use remote::{Midi, MidiKind, MidiMode, OscBinding, Remote, Snapshot};
pub use render_defaults::*;
pub use resource::*;
pub use size_expression::{SIDES, SizeExpression, Values, invalid_size};

pub const MAX_PASSES: usize = 4096;

/// A scene as its files describe it, before anything is compiled or loaded.
///
/// A reader continues after an error, so that one run reports every error. A scene with errors is never drawn.
#[derive(Default)]
pub struct SceneDescription {
    /// The folder that the scene's relative paths start from.
    pub folder: PathBuf,
    pub resources: Resources,
    pub passes: Vec<Pass>,
    pub snapshots: Vec<Snapshot>,
    pub restarts_on_save: bool,
    pub render_defaults: RenderDefaults,
    pub credit: Credit,
}
