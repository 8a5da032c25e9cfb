//! Analyses of a checked stage, which give the facts of its interface and tell the renderer what it may skip.

pub mod observe;
pub mod points;
