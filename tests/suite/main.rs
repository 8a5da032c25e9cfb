//! The integration tests, in one binary because linking is slow. Those that draw fail if there is no adapter.

mod bench;
mod cases;
#[cfg(feature = "media")]
mod clips;
mod command_line;
mod desktop;
mod driver;
mod errors;
mod export;
mod limits;
#[cfg(feature = "media")]
mod movies;
mod mutation;
mod pass_state;
mod reload;
mod shadertoy;
#[cfg(feature = "media")]
mod sound;
mod support;
mod textures;
#[cfg(feature = "media")]
mod video;
mod window;
