//! Finds the values that a source line computes, and adds code that records each value where it is computed.

use grimoire_diagnostics::FileId;

use super::operands::{SequenceBuilder, is_traceable, value_operands};
use super::runtime::ProbeRuntime;
use crate::check::analyse::Shader;
use crate::front::token::{TokenRange, sym};
use crate::ir::operator::UnaryOp;
use crate::ir::tree::{Direction, Expr, FunctionId, Op, Stmt};
use crate::ir::walk::edit_statements;

/// A line of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    /// The file.
    pub file: FileId,
    /// The line number, from 1.
    pub number: usize,
}

/// The kinds of value to record, in order of preference. A kind is used only if the line has no value of an earlier kind.
#[derive(Clone, Copy, PartialEq)]
enum SiteKind {
    /// Values that are assigned or returned, or that decide an `if` or a `switch`.
    Results,
    /// The parameters in a function's head, and the condition of a loop.
    Heads,
    /// The outermost expressions on the line, such as an argument on a line of its own, or the body of a macro.
    Expressions,
}

/// A callback that adds code to record a value under a name. The value has no side effects.
pub type RecordValue<'a> = &'a mut dyn FnMut(String, &Expr, &mut SequenceBuilder);

struct Search<'a> {
    shader: &'a mut Shader,
    runtime: &'a ProbeRuntime<'a>,
    function: FunctionId,
    line: Line,
    kind: SiteKind,
    note: RecordValue<'a>,
    has_found: bool,
}

pub fn note_values(shader: &mut Shader, runtime: &ProbeRuntime, line: Line, note: RecordValue) {
    for kind in [SiteKind::Results, SiteKind::Heads, SiteKind::Expressions] {
        let mut has_found = false;
        shader.edit(|shader, function, body| {
            let mut search = Search { shader, runtime, function, line, kind, note, has_found: false };
            search.body(body);
            has_found |= search.has_found;
        });
        if has_found {
            return;
        }
    }
}

impl Search<'_> {
    /// Whether a token is on the watched line. A macro's token is on both the line of the definition and the line of the
    /// invocation.
    fn is_on_line(&self, token: u32) -> bool {
        let stream = &self.shader.stream;
        let token = &stream.tokens[token as usize];
        [token.span, stream.visible_span(token)]
            .into_iter()
            .any(|span| span.file == self.line.file && self.runtime.sources.line(span) == self.line.number)
    }

    fn is_bracket(&self, token: u32) -> bool {
        matches!(self.shader.stream.tokens[token as usize].symbol, sym::OPEN_PAREN | sym::CLOSE_PAREN)
    }

    /// The token before an expression, such as its `return`, skipping parentheses.
    fn token_before(&self, at: TokenRange) -> u32 {
        (0..at.first).rev().find(|&token| !self.is_bracket(token)).unwrap_or(at.first)
    }

    /// The expression's operator or name: its first token that belongs to none of its operands.
    fn own_token(&self, expr: &Expr) -> Option<u32> {
        let mut token = expr.at.first;
        while token <= expr.at.last {
            match expr.operands.iter().find(|operand| (operand.at.first..=operand.at.last).contains(&token)) {
                Some(operand) => token = operand.at.last + 1,
                None if self.is_bracket(token) => token += 1,
                None => return Some(token),
            }
        }
        None
    }

    fn text(&self, at: TokenRange) -> String {
        self.runtime.text(self.shader, at)
    }

    fn wrap(&mut self, name: String, expr: &mut Expr) {
        if !is_traceable(&expr.ty) {
            return;
        }
        let mut steps = SequenceBuilder::new(&mut self.shader.module, self.function);
        let value = steps.copy(expr.take());
        (self.note)(name, &value, &mut steps);
        *expr = steps.give(value);
        self.has_found = true;
    }

    fn body(&mut self, body: &mut Vec<Stmt>) {
        edit_statements(body, &mut |statement| self.statement(statement));
        if self.kind != SiteKind::Heads {
            return;
        }
        let mut notes = Vec::new();
        for (id, direction) in self.shader.module[self.function].parameters.clone() {
            let at = self.shader.module[id].at;
            let mut value = self.shader.module.read(id, at);
            if direction != Direction::Out && self.is_on_line(at.first) && is_traceable(&value.ty) {
                self.wrap(self.text(at), &mut value);
                notes.push(Stmt::Eval(value));
            }
        }
        body.splice(..0, notes);
    }

    fn statement(&mut self, statement: &mut Stmt) {
        let is_return = matches!(statement, Stmt::Return(_));
        let is_decision = matches!(statement, Stmt::If(..) | Stmt::Switch(..));
        let Some(expr) = statement.expr_mut() else { return };
        let at = expr.at;
        // The checker negates the condition of a loop, and that `!` has no token.
        let is_loop_test = is_decision && expr.op == Op::Unary(UnaryOp::Not) && expr.operands[0].at == at;
        self.expression(expr);
        if !(is_return || is_decision)
            || !self.is_on_line(at.first) && !self.is_on_line(self.token_before(at))
        {
            return;
        }
        match self.kind {
            SiteKind::Results if is_return => self.wrap("return".into(), expr),
            SiteKind::Results if !is_loop_test => self.wrap(self.text(at), expr),
            SiteKind::Heads if is_loop_test => self.wrap(self.text(at), &mut expr.operands[0]),
            _ => {}
        }
    }

    fn expression(&mut self, expr: &mut Expr) {
        let is_plain_value =
            expr.as_constant().is_none() && is_traceable(&expr.ty) && !self.runtime.is_added(expr);
        if self.kind == SiteKind::Expressions
            && is_plain_value
            && self.own_token(expr).is_some_and(|token| self.is_on_line(token))
        {
            return self.wrap(self.text(expr.at), expr);
        }
        for operand in value_operands(&self.shader.module, expr) {
            self.expression(operand);
        }
        if self.kind == SiteKind::Results {
            self.writes(expr);
        }
    }

    /// Records the new value of each l-value that an assignment or a call writes.
    fn writes(&mut self, expr: &mut Expr) {
        let is_atomic = matches!(expr.op, Op::BuiltIn(function) if function.writes_memory());
        let mut written = Vec::new();
        for (n, place) in expr.operands.iter().enumerate() {
            let is_noted = !is_atomic
                && !self.runtime.is_added(place)
                && self.shader.module.writes_operand(expr, n)
                && is_traceable(&place.ty);
            let tokens = [Some(place.at.first), self.own_token(expr)];
            if is_noted && tokens.into_iter().flatten().any(|token| self.is_on_line(token)) {
                written.push((n, self.text(place.at)));
            }
        }
        if written.is_empty() {
            return;
        }
        let at = expr.at;
        let mut steps = SequenceBuilder::new(&mut self.shader.module, self.function);
        let mut places = Vec::new();
        for (n, name) in written {
            steps.pin(&mut expr.operands[n]);
            places.push((name, expr.operands[n].clone()));
        }
        let result = steps.run(expr.take());
        for (name, place) in places {
            (self.note)(name, &place, &mut steps);
        }
        *expr = steps.give(result).placed(at);
        self.has_found = true;
    }
}
