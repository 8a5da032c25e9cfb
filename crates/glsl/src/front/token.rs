//! Tokens, and the table that turns their text into small numbers.

use std::sync::Arc;

use foldhash::HashMap;
use grimoire_diagnostics::Span;

/// Interned text. Punctuation and keywords have fixed symbols, in [`sym`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

macro_rules! symbols {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name),* }
        pub mod sym {
            $(pub const $name: super::Symbol = super::Symbol(super::Position::$name as u32);)*
        }
        const FIXED: &[&str] = &[$($text),*];
    };
}

symbols! {
    END "" OPEN_PAREN "(" CLOSE_PAREN ")" OPEN_BRACKET "[" CLOSE_BRACKET "]" OPEN_BRACE "{" CLOSE_BRACE "}"
    DOT "." COMMA "," COLON ":" SEMICOLON ";" QUESTION "?" HASH "#" PASTE "##" ASSIGN "="
    PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%" BANG "!" TILDE "~" AMPERSAND "&" BAR "|" CARET "^"
    LESS "<" GREATER ">" LESS_EQUAL "<=" GREATER_EQUAL ">=" EQUAL "==" NOT_EQUAL "!="
    AND "&&" OR "||" XOR "^^" SHIFT_LEFT "<<" SHIFT_RIGHT ">>" INCREMENT "++" DECREMENT "--"
    PLUS_ASSIGN "+=" MINUS_ASSIGN "-=" STAR_ASSIGN "*=" SLASH_ASSIGN "/=" PERCENT_ASSIGN "%="
    AMPERSAND_ASSIGN "&=" BAR_ASSIGN "|=" CARET_ASSIGN "^=" SHIFT_LEFT_ASSIGN "<<=" SHIFT_RIGHT_ASSIGN ">>="
    IF "if" ELSE "else" FOR "for" WHILE "while" DO "do" SWITCH "switch" CASE "case" DEFAULT "default"
    BREAK "break" CONTINUE "continue" RETURN "return" DISCARD "discard" STRUCT "struct" VOID "void"
    TRUE "true" FALSE "false" PRECISION "precision" HIGHP "highp" MEDIUMP "mediump" LOWP "lowp"
    CONST "const" IN "in" OUT "out" INOUT "inout" UNIFORM "uniform" ATTRIBUTE "attribute" VARYING "varying"
    LAYOUT "layout" INVARIANT "invariant" PRECISE "precise" FLAT "flat" SMOOTH "smooth"
    NOPERSPECTIVE "noperspective" CENTROID "centroid" SAMPLE "sample" BUFFER "buffer" SHARED "shared"
    COHERENT "coherent" VOLATILE "volatile" RESTRICT "restrict" READONLY "readonly" WRITEONLY "writeonly"
    SUBROUTINE "subroutine" MAIN "main" LENGTH "length" DEFINED "defined" LINE "__LINE__"
}

pub struct Symbols {
    by_text: HashMap<Arc<str>, Symbol>,
    texts: Vec<Arc<str>>,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Self { by_text: HashMap::default(), texts: Vec::new() };
        for text in FIXED {
            symbols.intern(text);
        }
        symbols
    }
}

impl Symbols {
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| {
            let symbol = Symbol(self.texts.len() as u32);
            let text = Arc::<str>::from(text);
            self.texts.push(text.clone());
            self.by_text.insert(text, symbol);
            symbol
        })
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.by_text.get(text).copied()
    }

    pub fn shared(&self, symbol: Symbol) -> Arc<str> {
        self.texts[symbol.0 as usize].clone()
    }
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.0 as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    Punctuation,
    /// Quoted text or a stray character: harmless until the parser meets it.
    Other,
    /// Closes each part of a stage's token list.
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub symbol: Symbol,
    /// Where the text is written, which may be in a macro's definition.
    pub span: Span,
    /// The macro invocation that produced the token, as an index from 1 into `TokenStream::expansions`.
    pub expansion: Option<std::num::NonZeroU32>,
    pub starts_line: bool,
    pub follows_space: bool,
    /// The token named a macro inside that macro's own expansion, so it is never expanded.
    pub is_inert: bool,
}

/// An inclusive range of preprocessed tokens, by index. A range is turned into a [`Span`] only when there is something to
/// report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TokenRange {
    pub first: u32,
    pub last: u32,
}

impl TokenRange {
    pub fn token(index: usize) -> Self {
        Self { first: index as u32, last: index as u32 }
    }

    pub fn to(self, last: Self) -> Self {
        Self { first: self.first, last: last.last.max(self.first) }
    }
}
