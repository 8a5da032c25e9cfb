//! Common mistakes whose plain syntax error would mislead: HLSL syntax, and macros that are written like statements.

use super::Parser;
use crate::check::error::Error;
use crate::code;
use crate::front::token::{TokenKind, TokenRange, sym};

impl Parser<'_> {
    fn is_word(&self, ahead: usize) -> bool {
        self.token(ahead).kind == TokenKind::Word
    }

    /// Advice, if the next word is an HLSL or C qualifier before a declaration.
    pub(super) fn foreign_qualifier(&self) -> Option<&'static str> {
        let advice = match self.text(self.peek()) {
            "static" => "leave it out: a global is private to each pixel, and `const` alone makes a constant",
            "inline" | "constexpr" | "extern" | "row_major" | "column_major" => "leave it out",
            "groupshared" => "GLSL writes this as `shared`",
            "nointerpolation" => "GLSL writes this as `flat`",
            _ => return None,
        };
        (self.is_word(1) && self.is_word(2)).then_some(advice)
    }

    /// Reports HLSL and C qualifiers, and parses on as if they were absent.
    pub(super) fn skip_foreign_qualifiers(&mut self) {
        while let Some(advice) = self.foreign_qualifier() {
            let message = format!("GLSL has no `{}`", self.text(self.peek()));
            let at = self.advance();
            self.report(Error::new(code::FOREIGN_SYNTAX, at, message).note(advice));
        }
    }

    /// Reports and skips HLSL attributes such as `[unroll]` and `[numthreads(8, 8, 1)]`.
    pub(super) fn skip_attributes(&mut self) {
        while self.peek() == sym::OPEN_BRACKET && self.is_word(1) {
            let Some(length) = (2..16).find(|&ahead| self.token(ahead).symbol == sym::CLOSE_BRACKET) else {
                return;
            };
            let advice = match self.text(self.token(1).symbol) {
                "numthreads" => "GLSL writes this as `layout(local_size_x = 8, local_size_y = 8) in;`",
                "unroll" | "loop" | "branch" | "flatten" | "fastopt" => "leave it out: the driver decides",
                _ => return,
            };
            let start = self.here();
            self.position += length + 1;
            self.report(
                Error::new(
                    code::FOREIGN_SYNTAX,
                    self.since(start),
                    "this attribute is HLSL, and GLSL has none",
                )
                .note(advice),
            );
        }
    }

    /// Reports and skips an HLSL semantic such as `: SV_Target` after a parameter, a field or a function's head.
    pub(super) fn skip_semantic(&mut self) {
        if self.peek() == sym::COLON && self.is_word(1) {
            let start = self.advance();
            self.advance();
            let error = Error::new(
                code::FOREIGN_SYNTAX,
                self.since(start),
                "this semantic is HLSL, and GLSL has none",
            );
            self.report(error.note("the pixel is `gl_FragCoord`, and its colour is an `out vec4`"));
        }
    }

    /// The error for a method call, which is `name(` after a dot.
    pub(super) fn method_call(&self, name: TokenRange) -> Error {
        let native = match self.text(self.stream.tokens[name.first as usize].symbol) {
            "Sample" | "sample" => Some("texture(sampler, uv)"),
            "SampleLevel" => Some("textureLod(sampler, uv, level)"),
            "SampleGrad" => Some("textureGrad(sampler, uv, dx, dy)"),
            "Load" | "read" => Some("texelFetch(sampler, texel, 0)"),
            "GetDimensions" => Some("textureSize(sampler, 0)"),
            _ => None,
        };
        Error::new(code::FOREIGN_SYNTAX, name, "GLSL has no methods but `.length()`")
            .hint(native.map(|native| format!("GLSL writes this as `{native}`")))
    }

    /// An error in a macro's definition that explains the syntax error at the current token, if there is such an error.
    pub(super) fn error_of_macro(&self) -> Option<Error> {
        let tokens = &self.stream.tokens;
        let here = &tokens[self.position];
        let before = self.position.checked_sub(1)?;
        if here.symbol == sym::ASSIGN
            && here.expansion.is_some()
            && tokens[before].expansion != here.expansion
        {
            let error = Error::new(
                code::INVALID_MACRO,
                self.here(),
                "`#define` takes no `=`, so this one becomes a part of each use",
            );
            return Some(error.note("write it as in `#define STEPS 64`"));
        }
        // A stray `else` is reported after it is consumed, and follows the `;` written after the macro, so the macro's own
        // `;` is three tokens back.
        let is_after_else = tokens[before].symbol == sym::ELSE;
        let mut suspects = vec![self.position];
        if !here.starts_line {
            suspects.push(before);
        }
        if is_after_else && self.position >= 3 && tokens[before - 1].symbol == sym::SEMICOLON {
            suspects.push(self.position - 3);
        }
        suspects.into_iter().find_map(|suspect| self.stream.semicolon_of_macro(suspect))
    }
}
