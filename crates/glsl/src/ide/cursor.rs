//! What lies around one place in a file: the word there, the names in scope, the members after a dot, and the call that is open.

use grimoire_diagnostics::{FileId, Sources, Span};

use super::{Declaration, Kind, NameId, Reading, SymbolIndex};
use crate::check::Checker;
use crate::front::lex::Lexer;
use crate::front::parse::parse_expression;
use crate::front::token::{Symbols, Token, TokenKind, sym};
use crate::interface::Stage;
use crate::ir::types::Type;

/// A place between two bytes of a file.
pub struct Cursor {
    pub place: Span,
    /// The word that it touches.
    pub word: Option<Span>,
    /// The tokens of the file as it is written, up to that word or else up to the place.
    before: Vec<Token>,
    pub is_in_comment: bool,
}

/// A field or a swizzle.
pub struct Member {
    pub name: String,
    pub detail: String,
}

/// One whose `)` is still to come.
pub struct Call {
    pub name: Span,
    /// The number of the argument that is being written, from 0.
    pub argument: usize,
}

/// Whether the space after a token has a comment that is still open at its end.
fn ends_in_comment(mut space: &str) -> bool {
    while let Some(start) = space.find('/') {
        let closing = if space[start..].starts_with("/*") { "*/" } else { "\n" };
        let Some((_, rest)) = space.get(start + 2..).and_then(|inside| inside.split_once(closing)) else {
            return true;
        };
        space = rest;
    }
    false
}

impl Cursor {
    pub fn new(file: FileId, byte: usize, sources: &Sources) -> Self {
        let text = &sources[file].text;
        let mut lexer = Lexer::new(file, text);
        let mut symbols = Symbols::default();
        let mut before = Vec::<Token>::new();
        let mut word = None;
        while let Some(token) = lexer.next(&mut symbols).filter(|token| token.span.start as usize <= byte) {
            if token.kind == TokenKind::Word && token.span.end as usize >= byte {
                word = Some(token.span);
                break;
            }
            before.extend(Some(token).filter(|token| (token.span.start as usize) < byte));
        }
        let last_end = before.last().map_or(0, |token| token.span.end as usize);
        let is_in_comment = word.is_none() && text.get(last_end..byte).is_some_and(ends_in_comment);
        Self { place: Span::new(file, byte..byte), word, before, is_in_comment }
    }

    fn dot(&self) -> Option<Span> {
        self.before.last().filter(|token| token.symbol == sym::DOT).map(|token| token.span)
    }

    pub fn follows_dot(&self) -> bool {
        self.dot().is_some()
    }

    pub fn follows_hash(&self) -> bool {
        self.before.last().is_some_and(|token| token.symbol == sym::HASH && token.starts_line)
    }

    /// As after the point of `1.`.
    pub fn is_in_number(&self) -> bool {
        self.before
            .last()
            .is_some_and(|token| token.kind == TokenKind::Number && token.span.end >= self.place.start)
    }

    /// The innermost.
    pub fn open_call(&self) -> Option<Call> {
        let mut depth = 0;
        let mut argument = 0;
        for [before, token] in self.before.array_windows().rev() {
            match token.symbol {
                sym::SEMICOLON | sym::OPEN_BRACE | sym::CLOSE_BRACE => return None,
                sym::CLOSE_PAREN => depth += 1,
                sym::OPEN_PAREN if depth > 0 => depth -= 1,
                sym::OPEN_PAREN if before.kind == TokenKind::Word => {
                    return Some(Call { name: before.span, argument });
                }
                sym::OPEN_PAREN => argument = 0,
                sym::COMMA if depth == 0 => argument += 1,
                _ => {}
            }
        }
        None
    }
}

fn members_of(ty: &Type) -> Vec<Member> {
    let member = |name: &str, ty: &Type| Member { name: name.into(), detail: ty.to_string() };
    let mut members: Vec<_> = ty.fields().iter().map(|field| member(&field.name, &field.ty)).collect();
    if let Type::Vector(scalar, width @ 2..) = *ty {
        for letters in ["xyzw", "rgba"].map(|letters| &letters[..width.into()]) {
            let singles = (0..letters.len()).map(|lane| &letters[lane..=lane]);
            let runs = (2..=letters.len()).map(|length| &letters[..length]);
            members.extend(
                singles.chain(runs).map(|name| member(name, &Type::Vector(scalar, name.len() as u8))),
            );
        }
    }
    if matches!(ty, Type::Array(..) | Type::Matrix { .. }) {
        members.push(member("length()", &Type::INT));
    }
    members
}

impl Reading {
    /// The last token that shows before a place, with where it ends.
    fn token_before(&self, place: Span) -> Option<(u32, u32)> {
        let ends = (0..).zip(&self.stream.tokens).filter_map(|(index, token)| {
            let span = self.stream.visible_span(token);
            (span.file == place.file && span.end <= place.start && token.kind != TokenKind::End)
                .then_some((span.end, index))
        });
        ends.max().map(|(end, index)| (index, end))
    }

    /// The first token of the chain of names, calls and indices that ends before a dot.
    fn start_of_chain(&self, dot: u32) -> Option<u32> {
        let token = |index: u32| &self.stream.tokens[index as usize];
        let mut start = dot;
        loop {
            start = start.checked_sub(1)?;
            match token(start).symbol {
                sym::CLOSE_BRACKET => {
                    let mut depth = 0;
                    start = (0..=start).rev().find(|&index| {
                        depth += i32::from(token(index).symbol == sym::CLOSE_BRACKET);
                        depth -= i32::from(token(index).symbol == sym::OPEN_BRACKET);
                        depth == 0
                    })?;
                    continue;
                }
                sym::CLOSE_PAREN => {
                    start = self.extents.opening_of(start)?;
                    let name = token(start.checked_sub(1)?);
                    if name.kind != TokenKind::Word || matches!(name.symbol, sym::RETURN | sym::ELSE) {
                        return Some(start);
                    }
                    start -= 1;
                }
                _ => {}
            }
            if token(start.checked_sub(1)?).symbol != sym::DOT {
                return Some(start);
            }
            start -= 1;
        }
    }

    /// Checks the chain before a dot by itself, since the statement around it is most often unfinished.
    fn type_before(&mut self, dot: Span) -> Option<Type> {
        let index = self.stream.tokens.iter().position(|token| token.span == dot)?;
        let start = self.start_of_chain(index as u32)?;
        let real = self.stream.tokens[index];
        self.stream.tokens[index] = Token { kind: TokenKind::End, symbol: sym::END, ..real };
        let syntax = parse_expression(&self.stream, start as usize, self.version, &mut Vec::new());
        self.stream.tokens[index] = real;
        let mut faults = Vec::new();
        let mut checker = Checker::new(&mut self.module, &self.stream, &mut faults, self.stage, self.version);
        checker.recall(&self.bindings, |at| self.extents.reaches(at.first, start));
        Some(checker.expression(&syntax?).ty).filter(|ty| *ty != Type::Error)
    }
}

impl SymbolIndex {
    /// Of the stages that read the file, the one whose code comes nearest to the place.
    fn reading_at(&self, place: Span) -> Option<(&Reading, Option<u32>)> {
        let readings = self.readings.iter().filter(|reading| reading.files.contains(&place.file));
        let placed = readings.map(|reading| (reading, reading.token_before(place)));
        let (reading, token) = placed.max_by_key(|(_, token)| token.map(|(_, end)| end))?;
        Some((reading, token.map(|(index, _)| index)))
    }

    pub fn stage_at(&self, cursor: &Cursor) -> Option<Stage> {
        self.reading_at(cursor.place).map(|(reading, _)| reading.stage)
    }

    /// What can be named there, the nearest first. What another name hides is left out.
    pub fn names_in_scope(&self, cursor: &Cursor) -> Vec<NameId> {
        let place = cursor.word.unwrap_or(cursor.place);
        let Some((reading, token)) = self.reading_at(place) else { return Vec::new() };
        let mut visible = Vec::new();
        for &(id, declared) in &reading.names {
            let declaration = &self.declarations[id];
            let is_visible = match (declaration.place, declared) {
                (Some(own), _) if own.file == place.file && own.start >= place.start => false,
                (Some(own), Some(declared)) if own.file == place.file || declaration.scope.is_some() => {
                    token.is_some_and(|token| reading.extents.reaches(declared, token))
                }
                (None, _) if declaration.scope.is_some() || declaration.name.starts_with("grimoire_") => {
                    false
                }
                _ => declaration.scope.is_none_or(|scope| scope.touches(place)),
            };
            if is_visible {
                visible.push((declared.unwrap_or(u32::MAX), id));
            }
        }
        // The user's latest come first, and then the host's in its own order, which starts with those that matter most.
        visible.sort_by_key(|&(declared, id)| {
            let Declaration { place, scope, .. } = &self.declarations[id];
            (scope.is_none(), place.is_none(), if place.is_some() { u32::MAX - declared } else { declared })
        });
        let mut seen = foldhash::HashSet::default();
        let ids = visible.into_iter().map(|(_, id)| id);
        ids.filter(|&id| {
            let declaration = &self.declarations[id];
            seen.insert(if declaration.kind == Kind::Function {
                &declaration.signature
            } else {
                &declaration.name
            })
        })
        .collect()
    }

    /// Those of what stands before the dot before a cursor.
    pub fn members_at(&mut self, cursor: &Cursor, sources: &Sources) -> Vec<Member> {
        let Some(dot) = cursor.dot() else { return Vec::new() };
        let checked = self.readings.iter_mut().rev().find_map(|reading| reading.type_before(dot));
        // A macro that is never used, and a branch that no pass takes, are not among the tokens.
        let by_name = || {
            let [.., word, _] = cursor.before[..] else { return None };
            let mut names = self.names_in_scope(cursor).into_iter().map(|id| &self.declarations[id]);
            names.find(|declaration| declaration.name == sources.snippet(word.span))?.ty.clone()
        };
        checked.or_else(by_name).as_ref().map_or(Vec::new(), members_of)
    }
}
