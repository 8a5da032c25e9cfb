//! The front end: from text to tokens, and from tokens to a syntax tree.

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
