//! The back end: prints a lowered stage, hands the text to naga, and writes the languages of the drivers.

pub mod adapt;
pub mod atomics;
pub mod fix_up;
pub mod hlsl;
pub mod print;
pub mod translate;
pub mod unroll;
