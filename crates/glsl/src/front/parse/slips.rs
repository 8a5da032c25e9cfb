//! Mistakes whose first symptom would mislead: the syntax of HLSL, and macros that are written like statements.

use super::Parser;
use crate::check::fault::Fault;
use crate::front::token::{At, TokenKind, sym};

impl Parser<'_> {
    fn is_word(&self, ahead: usize) -> bool {
        self.token(ahead).kind == TokenKind::Word
    }

    /// What to do about a word that stands before a declaration in HLSL or C.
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

    /// Reports such words, and goes on as if they were not there.
    pub(super) fn skip_foreign_qualifiers(&mut self) {
        while let Some(advice) = self.foreign_qualifier() {
            let message = format!("GLSL has no `{}`", self.text(self.peek()));
            let at = self.advance();
            self.report(Fault::new(at, message).note(advice));
        }
    }

    /// The same for `[unroll]` and `[numthreads(8, 8, 1)]`.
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
                Fault::new(self.since(start), "this attribute is HLSL, and GLSL has none").note(advice),
            );
        }
    }

    /// The same for `: SV_Target` after a parameter, a field or a function's head.
    pub(super) fn skip_semantic(&mut self) {
        if self.peek() == sym::COLON && self.is_word(1) {
            let start = self.advance();
            self.advance();
            let fault = Fault::new(self.since(start), "this semantic is HLSL, and GLSL has none");
            self.report(fault.note("the pixel is `gl_FragCoord`, and its colour is an `out vec4`"));
        }
    }

    /// For `name(` after a dot.
    pub(super) fn method_call(&self, name: At) -> Fault {
        let native = match self.text(self.stream.tokens[name.first as usize].symbol) {
            "Sample" | "sample" => Some("texture(sampler, uv)"),
            "SampleLevel" => Some("textureLod(sampler, uv, level)"),
            "SampleGrad" => Some("textureGrad(sampler, uv, dx, dy)"),
            "Load" | "read" => Some("texelFetch(sampler, texel, 0)"),
            "GetDimensions" => Some("textureSize(sampler, 0)"),
            _ => None,
        };
        Fault::new(name, "GLSL has no methods but `.length()`")
            .hint(native.map(|native| format!("GLSL writes this as `{native}`")))
    }

    /// The fault of a macro's definition that has tripped the parser here, if there is one.
    pub(super) fn fault_of_macro(&self) -> Option<Fault> {
        let tokens = &self.stream.tokens;
        let here = &tokens[self.position];
        let before = self.position.checked_sub(1)?;
        if here.symbol == sym::ASSIGN
            && here.expansion.is_some()
            && tokens[before].expansion != here.expansion
        {
            let fault =
                Fault::new(self.here(), "`#define` takes no `=`, so this one becomes a part of each use");
            return Some(fault.note("write it as in `#define STEPS 64`"));
        }
        // An `else` is reported once it has been taken, and comes after the use's own `;`.
        let is_after_else = tokens[before].symbol == sym::ELSE;
        let suspects = [
            Some(self.position),
            Some(before).filter(|_| !here.starts_line),
            self.position
                .checked_sub(3)
                .filter(|_| is_after_else && tokens[before - 1].symbol == sym::SEMICOLON),
        ];
        suspects.into_iter().flatten().find_map(|suspect| self.stream.semicolon_of_macro(suspect))
    }
}
