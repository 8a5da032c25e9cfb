//! The back end: prints a lowered stage, hands the text to naga, and writes the languages of the drivers.
//!
//! Start with `translate`, which gives naga the text from `print` and applies `fix_up` to the result. `adapt` holds the
//! rewrites that only Metal, Direct3D or a browser needs.

pub mod adapt;
pub mod atomics;
pub mod fix_up;
pub mod hlsl;
pub mod print;
pub mod translate;
pub mod unroll;
