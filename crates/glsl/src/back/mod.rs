//! The back end: prints a lowered stage, hands the text to naga, and writes the languages of the drivers.

pub mod adapt;
pub mod atomics;
pub mod hlsl;
pub mod mend;
pub mod print;
pub mod translate;
