//! Queries at a cursor position: the word there, the names in scope, the members after a dot, and the enclosing call.

use grimoire_diagnostics::{FileId, Sources, Span};

use super::{Declaration, DeclarationKind, IndexedStage, NameId, SymbolIndex};
use crate::check::Checker;
use crate::front::lex::{Lexer, comments};
use crate::front::parse::parse_expression;
use crate::front::token::{Symbols, Token, TokenKind, sym};
use crate::interface::Stage;
use crate::ir::types::Type;

/// A position between two bytes of a file, with the tokens that lead up to it.
pub struct Cursor {
    /// The position, as an empty span.
    pub place: Span,
    /// The identifier that the cursor is in or next to.
    pub word: Option<Span>,
    /// The file's tokens before `word`, or else before the cursor, without preprocessing.
    before: Vec<Token>,
    /// Whether the position is inside a comment.
    pub is_in_comment: bool,
}

/// A field, a swizzle or `length()`, as offered after a dot.
pub struct MemberCompletion {
    /// The text to insert after the dot.
    pub name: String,
    /// The member's type.
    pub detail: String,
}

/// A call whose `)` has not come before the cursor.
pub struct Call {
    /// The span of the function's name.
    pub name: Span,
    /// The index of the argument that the cursor is in, from 0.
    pub argument: usize,
}

/// Whether text that is typed at `byte` would be part of a comment.
fn is_in_comment(text: &str, byte: usize) -> bool {
    comments(text).take_while(|comment| comment.bytes.start < byte).last().is_some_and(|comment| {
        let is_open_ended = comment.inside.end == comment.bytes.end;
        byte < comment.bytes.end || is_open_ended && byte == comment.bytes.end
    })
}

impl Cursor {
    /// The cursor at offset `byte` of `file`.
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
        let is_in_comment =
            word.is_none() && last_end <= byte && is_in_comment(&text[last_end..], byte - last_end);
        Self { place: Span::new(file, byte..byte), word, before, is_in_comment }
    }

    fn dot(&self) -> Option<Span> {
        self.before.last().filter(|token| token.symbol == sym::DOT).map(|token| token.span)
    }

    /// Whether a `.` precedes the cursor or its word.
    pub fn follows_dot(&self) -> bool {
        self.dot().is_some()
    }

    /// Whether the `#` of a directive precedes the cursor or its word.
    pub fn follows_hash(&self) -> bool {
        self.before.last().is_some_and(|token| token.symbol == sym::HASH && token.starts_line)
    }

    /// Whether the cursor is in or at the end of a number, as after the point of `1.`.
    pub fn is_in_number(&self) -> bool {
        self.before
            .last()
            .is_some_and(|token| token.kind == TokenKind::Number && token.span.end >= self.place.start)
    }

    /// The innermost call whose argument list contains the cursor.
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

fn members_of(ty: &Type) -> Vec<MemberCompletion> {
    let member = |name: &str, ty: &Type| MemberCompletion { name: name.into(), detail: ty.to_string() };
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

impl IndexedStage {
    /// The index and the end offset of the last token that appears before `place` in its file.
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

    /// The type of the expression before a dot. The expression is checked by itself, since the statement around it is
    /// usually unfinished.
    fn type_before(&mut self, dot: Span) -> Option<Type> {
        let index = self.stream.tokens.iter().position(|token| token.span == dot)?;
        let start = self.start_of_chain(index as u32)?;
        let real = self.stream.tokens[index];
        self.stream.tokens[index] = Token { kind: TokenKind::End, symbol: sym::END, ..real };
        let syntax = parse_expression(&self.stream, start as usize, self.version, &mut Vec::new());
        self.stream.tokens[index] = real;
        let mut errors = Vec::new();
        let mut checker = Checker::new(&mut self.module, &self.stream, &mut errors, self.stage, self.version);
        checker.restore_scope(&self.bindings, |at| self.extents.reaches(at.first, start));
        Some(checker.expression(&syntax?).ty).filter(|ty| *ty != Type::Error)
    }
}

impl SymbolIndex {
    /// The stage that includes the file and has a token nearest before `place`, and the index of that token.
    fn indexed_stage_at(&self, place: Span) -> Option<(&IndexedStage, Option<u32>)> {
        let stages = self.stages.iter().filter(|indexed| indexed.files.contains(&place.file));
        let placed = stages.map(|indexed| (indexed, indexed.token_before(place)));
        let (indexed, token) = placed.max_by_key(|(_, token)| token.map(|(_, end)| end))?;
        Some((indexed, token.map(|(index, _)| index)))
    }

    /// The stage whose code is at the cursor. `None` if no stage includes the file.
    pub fn stage_at(&self, cursor: &Cursor) -> Option<Stage> {
        self.indexed_stage_at(cursor.place).map(|(indexed, _)| indexed.stage)
    }

    /// The names that are in scope at the cursor, nearest first. Shadowed names are left out.
    pub fn names_in_scope(&self, cursor: &Cursor) -> Vec<NameId> {
        let place = cursor.word.unwrap_or(cursor.place);
        let Some((indexed, token)) = self.indexed_stage_at(place) else { return Vec::new() };
        let mut visible = Vec::new();
        for &(id, declared) in &indexed.names {
            let declaration = &self.declarations[id];
            let is_visible = match (declaration.place, declared) {
                (Some(own), _) if own.file == place.file && own.start >= place.start => false,
                (Some(own), Some(declared)) if own.file == place.file || declaration.scope.is_some() => {
                    token.is_some_and(|token| indexed.extents.reaches(declared, token))
                }
                (None, _)
                    if declaration.scope.is_some() || declaration.name.starts_with(crate::PRIVATE_PREFIX) =>
                {
                    false
                }
                _ => declaration.scope.is_none_or(|scope| scope.touches(place)),
            };
            if is_visible {
                visible.push((declared.unwrap_or(u32::MAX), id));
            }
        }
        // The user's names come first, latest first. The host's names follow in declaration order, which starts with the
        // most useful.
        visible.sort_by_key(|&(declared, id)| {
            let Declaration { place, scope, .. } = &self.declarations[id];
            (scope.is_none(), place.is_none(), if place.is_some() { u32::MAX - declared } else { declared })
        });
        let mut seen = foldhash::HashSet::default();
        let ids = visible.into_iter().map(|(_, id)| id);
        ids.filter(|&id| {
            let declaration = &self.declarations[id];
            seen.insert(if declaration.kind == DeclarationKind::Function {
                &declaration.signature
            } else {
                &declaration.name
            })
        })
        .collect()
    }

    /// The members of the expression before the dot that precedes the cursor.
    pub fn members_at(&mut self, cursor: &Cursor, sources: &Sources) -> Vec<MemberCompletion> {
        let Some(dot) = cursor.dot() else { return Vec::new() };
        let checked = self.stages.iter_mut().rev().find_map(|indexed| indexed.type_before(dot));
        // Fall back on a lookup by name, since the bodies of unused macros and inactive `#if` branches are not in the token
        // stream.
        let by_name = || {
            let [.., word, _] = cursor.before[..] else { return None };
            let mut names = self.names_in_scope(cursor).into_iter().map(|id| &self.declarations[id]);
            names.find(|declaration| declaration.name == sources.snippet(word.span))?.ty.clone()
        };
        checked.or_else(by_name).as_ref().map_or(Vec::new(), members_of)
    }
}
