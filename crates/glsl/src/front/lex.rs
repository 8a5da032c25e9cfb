//! Splits text into tokens. Any text lexes, since a group that `#if` skips may hold anything.

use grimoire_diagnostics::{FileId, Span};

use super::token::{Symbols, Token, TokenKind};

pub struct Lexer<'a> {
    text: &'a str,
    file: FileId,
    position: usize,
    /// Where the last character taken ends, ahead of any line continuation after it.
    taken_end: usize,
    starts_line: bool,
    /// The opening of a block comment that ran to the end of the text.
    pub unclosed_comment: Option<Span>,
}

impl<'a> Lexer<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        let mut lexer =
            Self { text, file, position: 0, taken_end: 0, starts_line: true, unclosed_comment: None };
        lexer.position = lexer.past_continuations(0);
        lexer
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

    fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                Some(b'\n' | b'\r') => {
                    self.starts_line = true;
                    self.advance();
                }
                Some(b' ' | b'\t' | 0x0b | 0x0c | 0) => self.advance(),
                Some(b'/') if self.peek_second() == Some(b'/') => self.take_all(|c| c != b'\n' && c != b'\r'),
                Some(b'/') if self.peek_second() == Some(b'*') => self.skip_block_comment(),
                // Code copied from web pages brings no-break and zero-width spaces along.
                Some(0x80..) if self.character().is_some_and(is_invisible) => self.advance_character(),
                _ => return,
            }
        }
    }

    fn skip_block_comment(&mut self) {
        let start = self.position;
        self.advance();
        self.advance();
        let opening = Span::new(self.file, start..self.taken_end);
        while let Some(byte) = self.peek() {
            self.advance();
            if byte == b'*' && self.take(|c| c == b'/') {
                return;
            }
        }
        self.unclosed_comment = Some(opening);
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

    pub fn next(&mut self, symbols: &mut Symbols) -> Option<Token> {
        let before = self.position;
        self.skip_blanks();
        let start = self.position;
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
        let written = &self.text[start..self.taken_end];
        let symbol = if kind != TokenKind::Other && written.contains('\\') {
            symbols.intern(&written.replace(['\\', '\r', '\n'], ""))
        } else {
            symbols.intern(written)
        };
        Some(Token {
            kind,
            symbol,
            span: Span::new(self.file, start..self.taken_end),
            expansion: None,
            starts_line: std::mem::take(&mut self.starts_line),
            follows_space: start > before,
            is_inert: false,
        })
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_invisible(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}'..='\u{200f}' | '\u{feff}')
}

pub fn is_identifier(text: &str) -> bool {
    text.bytes().all(is_word_byte) && text.bytes().next().is_some_and(|first| !first.is_ascii_digit())
}
