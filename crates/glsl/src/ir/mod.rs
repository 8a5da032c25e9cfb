//! The typed tree that checking produces and lowering rewrites, with its types, values and built-in functions.
//!
//! Start with `tree`. `build` makes expressions, `walk` visits them, and `fold` evaluates constants.

pub mod build;
pub mod built_ins;
pub mod fold;
pub mod operator;
pub mod packing;
pub mod tree;
pub mod types;
pub mod value;
pub mod walk;
