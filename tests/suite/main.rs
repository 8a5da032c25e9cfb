//! The integration tests, in one binary because linking is slow. Those that draw fail if there is no adapter.

mod adapted;
mod assets;
mod backends;
mod bench;
mod buffer_outputs;
mod cases;
#[cfg(feature = "media")]
mod clips;
#[cfg(feature = "media")]
mod colour_in;
#[cfg(feature = "media")]
mod colour_out;
mod command_line;
mod comparing;
mod compute;
mod decks;
mod desktops;
mod dialects;
mod driver;
mod edges;
mod editor_edits;
mod editor_protocol;
mod effects;
mod embedding;
mod errors;
#[cfg(feature = "media")]
mod every_frame;
mod examples;
mod export;
mod export_endings;
mod export_errors;
#[cfg_attr(not(feature = "media"), allow(dead_code))]
mod ffmpeg;
#[cfg(feature = "media")]
mod filter_metadata;
#[cfg(feature = "media")]
mod filters;
mod folders;
#[cfg(feature = "media")]
mod footage;
#[cfg(feature = "media")]
mod frame_times;
#[cfg(feature = "media")]
mod gapless;
mod generated;
mod ghostty;
mod gifs;
mod gltf;
#[cfg(feature = "media")]
mod heif;
mod hosts;
mod interface;
mod isf;
mod kiosk;
mod language_server;
mod limits;
mod lone_files;
mod long_functions;
mod loops;
mod manual;
#[cfg(feature = "media")]
mod masters;
mod metadata;
mod models;
#[cfg(feature = "media")]
mod movies;
mod mutation;
mod names;
mod nan;
mod numpy;
mod optimizer;
mod pass_state;
mod performing;
#[cfg(feature = "media")]
mod permissions;
mod platforms;
mod points;
mod posters;
mod random_graph;
mod released;
mod reload;
mod replacing;
mod routes;
mod safety;
mod samples;
mod saved_files;
mod saving;
mod shadertoy;
mod show_outputs;
mod sketches;
#[cfg(feature = "media")]
mod sound;
mod spy;
mod stills;
mod stored_takes;
mod support;
mod take_exports;
mod takes;
mod textures;
mod timing;
mod unchanged;
mod untrusted;
mod variants;
#[cfg(feature = "media")]
mod video;
mod viewer;
mod views;
mod watches;
mod window;
mod wraps;
mod written_take;
