//! Splits text into tokens. Lexing never fails, since a group that `#if` skips may hold any text.

use std::ops::Range;

use grimoire_diagnostics::{FileId, Span};

use super::token::{Symbols, Token, TokenKind};

/// The two ways to write a comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommentKind {
    /// From `//` to the end of the line.
    Line,
    /// From `/*` to `*/`.
    Block,
}

/// A comment in a GLSL text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    /// Whether this is a line comment or a block comment.
    pub kind: CommentKind,
    /// The bytes of the whole comment, with its delimiters but without the line break after a line comment.
    pub bytes: Range<usize>,
    /// The bytes between the delimiters.
    pub inside: Range<usize>,
}

impl Comment {
    /// Whether this is a block comment that runs to the end of the text with no `*/`.
    pub fn is_unclosed(&self) -> bool {
        self.kind == CommentKind::Block && self.inside.end == self.bytes.end
    }
}

/// Lists the comments of a GLSL text lazily, in order, exactly as the compiler sees them.
///
/// A `\` at the end of a line continues a line comment, and nothing between double quotes on one line starts a comment.
pub fn comments(text: &str) -> impl Iterator<Item = Comment> {
    let mut scanner = Scanner::new(text);
    std::iter::from_fn(move || {
        loop {
            if let Some(comment) = scanner.comment_after_blanks() {
                return Some(comment);
            }
            scanner.token()?;
        }
    })
}

/// The position of the `\` that continues a line comment into a line which does not look like a comment.
///
/// A `#define` of several lines is often turned off with a single `//`, and that is no mistake.
fn swallowing_backslash(comment: &Comment, text: &str) -> Option<usize> {
    let inside = &text[comment.inside.clone()];
    if comment.kind != CommentKind::Line || inside.trim_start().starts_with("#define") {
        return None;
    }
    let looks_like_code = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with("//");
    let (end, _) = inside
        .match_indices('\n')
        .find(|(end, _)| inside[end + 1..].lines().next().is_some_and(looks_like_code))?;
    Some(comment.inside.start + inside[..end].rfind('\\')?)
}

/// Produces the tokens of one file.
pub struct Lexer<'a> {
    scanner: Scanner<'a>,
    file: FileId,
    /// The opening of a block comment that ran to the end of the text.
    pub unclosed_comment: Option<Span>,
    /// Each `\` that has made a line comment swallow a line of code. The caller may take them.
    pub swallowing_backslashes: Vec<Span>,
}

impl<'a> Lexer<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        Self { scanner: Scanner::new(text), file, unclosed_comment: None, swallowing_backslashes: Vec::new() }
    }

    pub fn next(&mut self, symbols: &mut Symbols) -> Option<Token> {
        let scanner = &mut self.scanner;
        let before = scanner.position;
        while let Some(comment) = scanner.comment_after_blanks() {
            if comment.is_unclosed() {
                self.unclosed_comment = Some(Span::new(self.file, comment.bytes.start..comment.inside.start));
            }
            if let Some(byte) = swallowing_backslash(&comment, scanner.text) {
                self.swallowing_backslashes.push(Span::new(self.file, byte..byte + 1));
            }
        }
        let start = scanner.position;
        let kind = scanner.token()?;
        let written = &scanner.text[start..scanner.taken_end];
        let symbol = if kind != TokenKind::Other && written.contains('\\') {
            symbols.intern(&written.replace(['\\', '\r', '\n'], ""))
        } else {
            symbols.intern(written)
        };
        Some(Token {
            kind,
            symbol,
            span: Span::new(self.file, start..scanner.taken_end),
            expansion: None,
            starts_line: std::mem::take(&mut scanner.starts_line),
            follows_space: start > before,
            is_inert: false,
        })
    }
}

/// Finds where tokens and comments start and end, stepping over line continuations.
struct Scanner<'a> {
    text: &'a str,
    position: usize,
    /// The end of the last consumed character, before any line continuation that follows it.
    taken_end: usize,
    starts_line: bool,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str) -> Self {
        let mut scanner = Self { text, position: 0, taken_end: 0, starts_line: true };
        scanner.position = scanner.past_continuations(0);
        scanner
    }

    fn past_continuations(&self, mut position: usize) -> usize {
        loop {
            match self.text.as_bytes()[position..] {
                [b'\\', b'\r', b'\n', ..] => position += 3,
                [b'\\', b'\n' | b'\r', ..] => position += 2,
                [b'\\'] => position += 1,
                _ => return position,
            }
        }
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }

    fn peek_second(&self) -> Option<u8> {
        self.peek()?;
        self.text.as_bytes().get(self.past_continuations(self.position + 1)).copied()
    }

    fn advance(&mut self) {
        self.taken_end = self.position + 1;
        self.position = self.past_continuations(self.taken_end);
    }

    fn take(&mut self, wanted: impl Fn(u8) -> bool) -> bool {
        let found = self.peek().is_some_and(wanted);
        if found {
            self.advance();
        }
        found
    }

    fn take_all(&mut self, wanted: impl Fn(u8) -> bool) {
        while self.take(&wanted) {}
    }

    fn character(&self) -> Option<char> {
        self.text[self.position..].chars().next()
    }

    fn advance_character(&mut self) {
        for _ in 0..self.character().map_or(0, char::len_utf8) {
            self.advance();
        }
    }

    /// Skips white space. If a comment comes next, consumes and returns it.
    fn comment_after_blanks(&mut self) -> Option<Comment> {
        loop {
            match self.peek() {
                Some(b'\n' | b'\r') => {
                    self.starts_line = true;
                    self.advance();
                }
                Some(b' ' | b'\t' | 0x0b | 0x0c | 0) => self.advance(),
                Some(b'/') if self.peek_second() == Some(b'/') => return Some(self.line_comment()),
                Some(b'/') if self.peek_second() == Some(b'*') => return Some(self.block_comment()),
                // Code copied from web pages often has no-break and zero-width spaces.
                Some(0x80..) if self.character().is_some_and(is_invisible) => self.advance_character(),
                _ => return None,
            }
        }
    }

    /// Consumes a comment's `//` or `/*`, and returns its bytes.
    fn comment_opening(&mut self) -> Range<usize> {
        let start = self.position;
        self.advance();
        self.advance();
        start..self.taken_end
    }

    fn line_comment(&mut self) -> Comment {
        let opening = self.comment_opening();
        self.take_all(|c| c != b'\n' && c != b'\r');
        let end = self.taken_end;
        Comment { kind: CommentKind::Line, bytes: opening.start..end, inside: opening.end..end }
    }

    fn block_comment(&mut self) -> Comment {
        let opening = self.comment_opening();
        let (inside_end, end) = loop {
            let position = self.position;
            let Some(byte) = self.peek() else { break (position, position) };
            self.advance();
            if byte == b'*' && self.take(|c| c == b'/') {
                break (position, self.taken_end);
            }
        };
        Comment { kind: CommentKind::Block, bytes: opening.start..end, inside: opening.end..inside_end }
    }

    fn number(&mut self) {
        let is_hex = self.peek() == Some(b'0') && matches!(self.peek_second(), Some(b'x' | b'X'));
        if !is_hex {
            self.take_all(|c| c.is_ascii_digit());
            self.take(|c| c == b'.');
            self.take_all(|c| c.is_ascii_digit());
            if self.take(|c| c == b'e' || c == b'E') {
                self.take(|c| c == b'+' || c == b'-');
            }
        }
        self.take_all(is_word_byte);
    }

    fn punctuation(&mut self, first: u8) {
        let doubled = b"+-&|^<>#".contains(&first) && self.take(|c| c == first);
        let takes_equals = if doubled { b"<>".contains(&first) } else { b"+-*/%&|^<>=!".contains(&first) };
        if takes_equals {
            self.take(|c| c == b'=');
        }
    }

    /// Consumes the token that starts here. `None` at the end of the text.
    fn token(&mut self) -> Option<TokenKind> {
        let first = self.peek()?;
        let kind = if first.is_ascii_digit()
            || first == b'.' && self.peek_second().is_some_and(|c| c.is_ascii_digit())
        {
            self.number();
            TokenKind::Number
        } else if is_word_byte(first) {
            self.take_all(is_word_byte);
            TokenKind::Word
        } else if b"()[]{}.,:;?#=+-*/%!~&|^<>".contains(&first) {
            self.advance();
            self.punctuation(first);
            TokenKind::Punctuation
        } else {
            self.advance_character();
            let line = self.text[self.position..].bytes().take_while(|c| !b"\r\n".contains(c));
            if first == b'"' && line.take(4096).any(|c| c == b'"') {
                self.take_all(|c| c != b'"');
                self.advance();
            }
            TokenKind::Other
        };
        Some(kind)
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_invisible(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}'..='\u{200f}' | '\u{feff}')
}

/// Whether `text` has the form of a GLSL identifier. Keywords have that form too.
pub fn is_identifier(text: &str) -> bool {
    text.bytes().all(is_word_byte) && text.bytes().next().is_some_and(|first| !first.is_ascii_digit())
}
