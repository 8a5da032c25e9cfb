//! The front end: from text to tokens, and from tokens to a syntax tree.
//!
//! The steps are `lex`, `preprocess` and `parse`, and `syntax` defines the tree. `braces` and `foreign` only improve
//! error messages.

pub mod braces;
pub mod foreign;
pub mod lex;
pub mod parse;
pub mod preprocess;
pub mod stream;
pub mod survey;
pub mod syntax;
pub mod token;
pub mod version;
