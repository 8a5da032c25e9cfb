//! What a scene is, and how a scene is read from its files and saved to them.
//!
//! - [`model`] has the plain data: a [`SceneDescription`], with its passes and resources.
//! - [`mod@format`] reads and writes that data: `grim.toml`, and shader files with or without a TOML comment.
//! - [`dialect`] has a folder for each host, such as Shadertoy or ISF. Its head says how to add a dialect.
//!
//! To add a key, declare the key in `format/toml/keys.rs`, and take it in the reader of its table.
//!
//! To add a kind of resource, add a [`ResourceKind`] in `model/resource.rs`, declare its keys, and read them in
//! `format/toml/resource.rs`. The compiler then points to the matches that need the new kind: loading in
//! `build/data.rs`, and permissions in `build/gate.rs` and `build/untrusted.rs`.

pub mod code;
pub mod dialect;
mod format;
pub mod handle;
mod model;

pub use format::byte_count::byte_count;
pub use format::credit::of_shader as credit_of_shader;
#[cfg(feature = "cli")]
pub use format::folder::{is_folder_of_scenes, list_scenes, only_shader};
pub use format::save::{BareShader, Changes, DeckSetting, Setting, with_changes};
pub use format::shader_file::{as_stage, first_block_comment};
pub use format::toml::{CUBE_FACES, name_error, schema};
#[cfg(feature = "cli")]
pub use format::toml::{SceneText, is_scene_text};
pub use format::{Format, SCENE_FILE, TAKE_SIGNATURE, json, main_file, read};
pub use model::*;
