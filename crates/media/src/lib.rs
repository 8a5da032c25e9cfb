//! The pictures, models, video and sound of grimoire: [`decode`] reads them and [`encode`] writes them.
//!
//! The crate has no notion of scenes or of a GPU. Its results are plain data: [`texels`] and [`mesh`]es.
//!
//! | Feature | Adds |
//! |---|---|
//! | `gstreamer` | clips, sound files, cameras, microphones, speakers, AVIF and HEIC. Without it, these fail with an error |
//! | `encoders` | the writers of GIF, WAV and movies. MP4, MOV and WebM also need `gstreamer` |

pub mod code;
pub mod colour;
pub mod decode;
pub mod encode;
mod error;
pub mod files;
#[cfg_attr(not(feature = "gstreamer"), path = "without_gstreamer.rs")]
pub mod gstreamer;
pub mod mesh;
pub mod texels;

pub use error::{Error, Result};
