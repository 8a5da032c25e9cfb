//! The integration tests, in one binary because linking is slow. Those that draw fail if there is no adapter.

mod adapted;
mod backends;
mod bench;
mod cases;
#[cfg(feature = "media")]
mod clips;
mod command_line;
mod desktop;
mod dialects;
mod driver;
mod errors;
mod export;
mod faults;
mod interface;
mod limits;
mod manual;
mod metadata;
#[cfg(feature = "media")]
mod movies;
mod mutation;
mod pass_state;
mod platforms;
#[allow(dead_code)]
#[path = "../../benches/process.rs"]
mod process;
mod reload;
mod saved_files;
mod shadertoy;
#[cfg(feature = "media")]
mod sound;
mod spy;
mod support;
mod textures;
mod untrusted;
#[cfg(feature = "media")]
mod video;
mod window;
