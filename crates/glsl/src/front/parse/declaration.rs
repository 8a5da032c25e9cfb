//! Declarations of variables, structs, blocks and functions.

use super::{ParseResult, Parser};
use crate::check::error::Error;
use crate::code;
use crate::front::syntax::*;
use crate::front::token::{Token, TokenKind, TokenRange, sym};
use crate::interface::{InterpolationMode, InterpolationSampling};
use crate::ir::types::Type;

impl Parser<'_> {
    /// The first token from `position` on that is not inside square brackets.
    pub(super) fn after_brackets(&self, position: usize) -> &Token {
        let mut depth = 0;
        let is_outside = |token: &&Token| {
            let was_inside = depth > 0;
            depth +=
                i32::from(token.symbol == sym::OPEN_BRACKET) - i32::from(token.symbol == sym::CLOSE_BRACKET);
            matches!(token.symbol, sym::END | sym::SEMICOLON) || !was_inside && depth <= 0
        };
        self.stream.tokens[position..].iter().find(is_outside).expect("an end token closes the stream")
    }

    pub(super) fn starts_declaration(&self) -> bool {
        if !self.is_name(0) {
            return self.starts_qualifier() || matches!(self.peek(), sym::STRUCT | sym::PRECISION);
        }
        let next = self.after_brackets(self.position + 1);
        let is_type = Type::named(self.text(self.peek())).is_some();
        // `float;` and `float, x;` are declarations whose first name is left out.
        next.kind == TokenKind::Word && (is_type || next.symbol != sym::ELSE)
            || is_type && matches!(next.symbol, sym::SEMICOLON | sym::COMMA)
    }

    fn starts_qualifier(&self) -> bool {
        match self.peek() {
            sym::CONST | sym::IN | sym::OUT | sym::INOUT | sym::UNIFORM | sym::ATTRIBUTE | sym::VARYING => {
                true
            }
            sym::HIGHP | sym::MEDIUMP | sym::LOWP | sym::INVARIANT => true,
            sym::LAYOUT => self.is_keyword(sym::LAYOUT),
            // These words are ordinary names in some versions, so they count as qualifiers only if a type seems to follow.
            sym::FLAT | sym::SMOOTH | sym::NOPERSPECTIVE | sym::CENTROID | sym::SAMPLE | sym::PRECISE => {
                let next = self.token(1);
                next.kind == TokenKind::Word
                    && (self.token(2).kind == TokenKind::Word
                        || self.is_keyword(next.symbol)
                        || Type::named(self.text(next.symbol)).is_some())
            }
            sym::BUFFER if self.token(1).symbol == sym::SEMICOLON => {
                self.stream.tokens[self.position.saturating_sub(1)].symbol == sym::CLOSE_PAREN
                    && self.depth == 0
            }
            // These words can be ordinary names too, and as qualifiers they may also precede a block's name.
            sym::BUFFER
            | sym::SHARED
            | sym::COHERENT
            | sym::VOLATILE
            | sym::RESTRICT
            | sym::READONLY
            | sym::WRITEONLY => {
                let next = self.token(1);
                let after = self.after_brackets(self.position + 1 + usize::from(next.kind != TokenKind::End));
                next.kind == TokenKind::Word
                    && (after.kind == TokenKind::Word
                        || after.symbol == sym::OPEN_BRACE
                        || self.is_keyword(next.symbol))
            }
            _ => false,
        }
    }

    fn qualifiers(&mut self) -> ParseResult<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        self.skip_foreign_qualifiers();
        while self.starts_qualifier() {
            let symbol = self.peek();
            let at = self.advance();
            self.skip_foreign_qualifiers();
            let storage = match symbol {
                sym::IN => Storage::In,
                sym::OUT => Storage::Out,
                sym::INOUT => Storage::InOut,
                sym::UNIFORM => Storage::Uniform,
                sym::ATTRIBUTE => Storage::Attribute,
                sym::VARYING => Storage::Varying,
                sym::BUFFER => Storage::Buffer,
                sym::SHARED => Storage::Shared,
                _ => {
                    match symbol {
                        sym::CONST => qualifiers.is_const = true,
                        sym::READONLY => qualifiers.is_readonly = true,
                        sym::FLAT => {
                            qualifiers.interpolation.get_or_insert_default().mode = InterpolationMode::Flat
                        }
                        sym::SMOOTH => {
                            qualifiers.interpolation.get_or_insert_default().mode =
                                InterpolationMode::Perspective
                        }
                        sym::NOPERSPECTIVE => {
                            qualifiers.interpolation.get_or_insert_default().mode = InterpolationMode::Linear
                        }
                        sym::CENTROID => {
                            qualifiers.interpolation.get_or_insert_default().sampling =
                                InterpolationSampling::Centroid
                        }
                        sym::SAMPLE => {
                            qualifiers.interpolation.get_or_insert_default().sampling =
                                InterpolationSampling::Sample
                        }
                        sym::LAYOUT => self.layout(&mut qualifiers)?,
                        _ => {}
                    }
                    continue;
                }
            };
            qualifiers.storage = Some(match (qualifiers.storage, storage) {
                (None, _) => (storage, at),
                (Some((Storage::In, _)), Storage::Out) | (Some((Storage::Out, _)), Storage::In) => {
                    (Storage::InOut, at)
                }
                (Some((_, earlier)), _) => {
                    return self.fail(Error::new(
                        code::INVALID_QUALIFIER,
                        earlier.to(at),
                        "these qualifiers cannot be used together",
                    ));
                }
            });
        }
        Ok(qualifiers)
    }

    fn layout(&mut self, qualifiers: &mut Qualifiers) -> ParseResult<()> {
        let opening = self.expect(sym::OPEN_PAREN)?;
        loop {
            let name = self.name("a layout qualifier")?;
            let value = if self.take(sym::ASSIGN) { Some(self.assignment()?) } else { None };
            qualifiers.layout.push((name, value));
            if !self.take(sym::COMMA) {
                return self.close(sym::CLOSE_PAREN, opening);
            }
        }
    }

    pub(super) fn dimensions(&mut self) -> ParseResult<Vec<ArrayDimension>> {
        let mut dimensions = Vec::new();
        while self.peek() == sym::OPEN_BRACKET {
            let opening = self.advance();
            let length = if self.peek() == sym::CLOSE_BRACKET { None } else { Some(self.expression()?) };
            self.close(sym::CLOSE_BRACKET, opening)?;
            dimensions.push(ArrayDimension { length, at: self.since(opening) });
        }
        Ok(dimensions)
    }

    fn members(&mut self) -> ParseResult<Vec<Declaration>> {
        let opening = self.expect(sym::OPEN_BRACE)?;
        let mut members = Vec::new();
        while self.peek() != sym::CLOSE_BRACE && !self.at_end() {
            let ty = self.nested(Self::qualified_type)?;
            members.push(Declaration { ty, declarators: self.declarators()? });
            self.end_statement()?;
        }
        self.close(sym::CLOSE_BRACE, opening)?;
        Ok(members)
    }

    fn qualified_type(&mut self) -> ParseResult<TypeSyntax> {
        let qualifiers = self.qualifiers()?;
        self.type_with(qualifiers)
    }

    fn type_with(&mut self, qualifiers: Qualifiers) -> ParseResult<TypeSyntax> {
        let start = self.here();
        let base = if self.take(sym::STRUCT) {
            let name = if self.peek() == sym::OPEN_BRACE { None } else { Some(self.new_name()?) };
            let at = self.since(start);
            BaseType::Struct { name, members: self.members()?, at }
        } else {
            BaseType::Named(self.name("a type")?)
        };
        Ok(TypeSyntax { qualifiers, base, dimensions: self.dimensions()?, at: self.since(start) })
    }

    fn declarator(&mut self) -> ParseResult<Declarator> {
        let name = self.new_name()?;
        let dimensions = self.dimensions()?;
        self.skip_semantic();
        self.chain = 0;
        let initialiser = if self.take(sym::ASSIGN) { Some(self.initialiser()?) } else { None };
        Ok(Declarator { name, dimensions, initialiser })
    }

    fn declarators(&mut self) -> ParseResult<Vec<Declarator>> {
        let mut declarators = vec![self.declarator()?];
        while self.take(sym::COMMA) {
            declarators.push(self.declarator()?);
        }
        Ok(declarators)
    }

    /// The declaration in the condition of a loop.
    pub(super) fn condition_declaration(&mut self) -> ParseResult<Declaration> {
        let ty = self.qualified_type()?;
        let declarator = self.declarator()?;
        if declarator.initialiser.is_none() {
            return self.expected("`=`");
        }
        Ok(Declaration { ty, declarators: vec![declarator] })
    }

    pub(super) fn declaration(&mut self) -> ParseResult<Stmt> {
        let start = self.here();
        if self.take(sym::PRECISION) {
            if !(self.take(sym::HIGHP) || self.take(sym::MEDIUMP) || self.take(sym::LOWP)) {
                return self.expected("`highp`, `mediump` or `lowp`");
            }
            let ty = self.qualified_type()?;
            self.end_statement()?;
            return Ok(Stmt::Declaration(Declaration { ty, declarators: Vec::new() }.into()));
        }
        let is_invariance =
            self.peek() == sym::INVARIANT && matches!(self.token(2).symbol, sym::SEMICOLON | sym::COMMA);
        let qualifiers = self.qualifiers()?;
        if is_invariance {
            // `invariant x;` redeclares earlier variables, and has no effect here.
            self.declarators()?;
            return self.end_statement().map(|()| Stmt::Empty);
        }
        if self.take(sym::SEMICOLON) {
            return Ok(Stmt::Layout(qualifiers.into()));
        }
        if qualifiers.storage.is_some() && self.is_name(0) && self.token(1).symbol == sym::OPEN_BRACE {
            let name = self.name("a name")?;
            let members = self.members()?;
            let instance = if self.is_name(0) { Some(self.declarator()?) } else { None };
            self.end_statement()?;
            return Ok(Stmt::InterfaceBlock(Block { qualifiers, name, members, instance }.into()));
        }
        self.refuse_subroutines(start)?;
        if self.text(self.peek()) == "cbuffer" && self.is_name(1) {
            let error = Error::new(code::FOREIGN_SYNTAX, self.here(), "GLSL has no `cbuffer`");
            return self.fail(error.note("declare each member as in `uniform float speed;`"));
        }
        let ty = self.type_with(qualifiers)?;
        if self.token(1).symbol == sym::OPEN_PAREN && self.token(0).kind == TokenKind::Word {
            return self.function(ty);
        }
        let next_declaration_follows = self.token(0).starts_line && self.token(1).kind == TokenKind::Word;
        let is_bare = self.peek() == sym::SEMICOLON
            || matches!(ty.base, BaseType::Struct { .. }) && next_declaration_follows;
        self.take(sym::COMMA);
        let declarators = if is_bare { Vec::new() } else { self.declarators()? };
        self.end_statement()?;
        Ok(Stmt::Declaration(Declaration { ty, declarators }.into()))
    }

    fn refuse_subroutines(&mut self, start: TokenRange) -> ParseResult<()> {
        let declares = self.token(2).kind == TokenKind::Word || self.token(1).symbol == sym::OPEN_PAREN;
        if self.peek() != sym::SUBROUTINE || !declares {
            return Ok(());
        }
        self.fail(Error::new(code::UNSUPPORTED_GLSL, start.to(self.here()), "subroutines are not supported"))
    }

    fn function(&mut self, result: TypeSyntax) -> ParseResult<Stmt> {
        let name = self.new_name()?;
        let opening = self.expect(sym::OPEN_PAREN)?;
        if self.token(1).symbol == sym::CLOSE_PAREN {
            self.take(sym::VOID);
        }
        let mut parameters = Vec::new();
        while self.peek() != sym::CLOSE_PAREN && (parameters.is_empty() || self.take(sym::COMMA)) {
            let ty = self.qualified_type()?;
            let name = if self.token(0).kind == TokenKind::Word { Some(self.new_name()?) } else { None };
            parameters.push(Parameter { ty, name, dimensions: self.dimensions()? });
            self.skip_semantic();
        }
        self.close(sym::CLOSE_PAREN, opening)?;
        self.skip_semantic();
        let body = match self.peek() {
            sym::OPEN_BRACE if self.depth > 0 => {
                let error = Error::new(
                    code::UNBALANCED_BRACES,
                    name.at,
                    "a function cannot be defined inside another",
                );
                self.lose_track(error.note("a `}` may be missing above"));
                self.closes_braces = true;
                return Err(super::Reported);
            }
            sym::OPEN_BRACE => Some(self.nested(Self::compound)?),
            sym::SEMICOLON => self.end_statement().map(|()| None)?,
            _ => return self.expected("`{` or `;`"),
        };
        Ok(Stmt::Function(Function { result, name, parameters, body }.into()))
    }
}
