//! The integration tests, in one binary because linking is slow. Those that draw fail if there is no adapter.

mod cases;
mod command_line;
mod errors;
mod export;
mod limits;
mod mutation;
mod pass_state;
mod shadertoy;
mod support;
mod textures;
mod window;
