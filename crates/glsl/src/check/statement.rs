//! Statements. `for`, `while` and `do` all become the typed tree's single, endless `Loop`.

use super::Checker;
use super::error::Error;
use super::scope::Entity;
use crate::code;
use crate::front::syntax::{self, Condition};
use crate::front::token::TokenRange;
use crate::ir::operator::UnaryOp;
use crate::ir::tree::{Case, Expr, Stmt};
use crate::ir::types::{Scalar, Type};
use crate::ir::value::Value;

fn break_unless(condition: Expr) -> Option<Stmt> {
    let is_endless = condition.as_constant() == Some(&[Value::Bool(true)]);
    (!is_endless).then(|| Stmt::If(Expr::unary(UnaryOp::Not, condition), vec![Stmt::Break], Vec::new()))
}

impl Checker<'_> {
    pub(super) fn block(&mut self, statements: &[syntax::Stmt]) -> Vec<Stmt> {
        let mut out = Vec::new();
        for statement in statements.iter() {
            self.statement(statement, &mut out);
        }
        out
    }

    fn branch(&mut self, statement: &syntax::Stmt) -> Vec<Stmt> {
        self.scoped(|this| this.block(std::slice::from_ref(statement)))
    }

    fn loop_body(&mut self, statement: &syntax::Stmt) -> Vec<Stmt> {
        self.loop_depth += 1;
        let body = self.branch(statement);
        self.loop_depth -= 1;
        body
    }

    pub(super) fn condition(&mut self, syntax: &syntax::Expr) -> Expr {
        let value = self.test(syntax);
        self.coerce(value, &Type::BOOL, |_| "a condition must be".into())
    }

    pub(super) fn statement(&mut self, statement: &syntax::Stmt, out: &mut Vec<Stmt>) {
        match statement {
            syntax::Stmt::Empty => {}
            syntax::Stmt::Broken(words) => self.scopes.unparsed_names.extend(words),
            syntax::Stmt::Expr(expr) => {
                self.lint_statement(expr.at);
                // `Ray;` declares nothing, and is allowed.
                if !matches!(expr.kind, syntax::ExprKind::Name(name) if self.find_type(name).is_some()) {
                    out.push(Stmt::Eval(self.expression(expr)));
                }
            }
            syntax::Stmt::Declaration(declaration) => self.declaration(declaration, out),
            syntax::Stmt::Function(function) => _ = self.function(function),
            syntax::Stmt::InterfaceBlock(block) => self.interface_block(block),
            syntax::Stmt::Layout(qualifiers) => self.workgroup_size(qualifiers),
            syntax::Stmt::Compound(statements) => out.extend(self.scoped(|this| this.block(statements))),
            syntax::Stmt::If(condition, accept, reject) => {
                let condition = self.condition(condition);
                let accept = self.branch(accept);
                out.push(Stmt::If(
                    condition,
                    accept,
                    reject.as_ref().map(|reject| self.branch(reject)).unwrap_or_default(),
                ));
            }
            syntax::Stmt::For { start, condition, step, body: inner, head } => self.scoped(|this| {
                this.statement(start, out);
                let mut body = Vec::new();
                let test = condition.as_ref().map(|condition| this.loop_condition(condition, &mut body));
                body.extend(test.and_then(break_unless));
                let step = step.iter().map(|step| Stmt::Eval(this.expression(step))).collect();
                body.extend(this.loop_body(inner));
                out.push(Stmt::Loop { body, step, head: *head });
            }),
            syntax::Stmt::DoWhile(head, body, condition) => {
                let body = self.loop_body(body);
                out.push(Stmt::Loop {
                    body,
                    step: break_unless(self.condition(condition)).into_iter().collect(),
                    head: *head,
                });
            }
            syntax::Stmt::Switch(selector, body) => out.push(self.scoped(|this| this.switch(selector, body))),
            syntax::Stmt::Label(_, at) => {
                _ = self.error(
                    code::INVALID_CONTROL_FLOW,
                    *at,
                    "a label must stand directly inside a `switch`",
                )
            }
            syntax::Stmt::Break(at) if self.loop_depth + self.switch_depth == 0 => {
                self.error(code::INVALID_CONTROL_FLOW, *at, "`break` must be inside a loop or a `switch`");
            }
            syntax::Stmt::Continue(at) if self.loop_depth == 0 => {
                _ = self.error(code::INVALID_CONTROL_FLOW, *at, "`continue` must be inside a loop")
            }
            syntax::Stmt::Break(_) => out.push(Stmt::Break),
            syntax::Stmt::Continue(_) => out.push(Stmt::Continue),
            syntax::Stmt::Discard(at) => out.push(Stmt::Discard(*at)),
            syntax::Stmt::Return(value, at) => self.return_statement(value.as_ref(), *at, out),
        }
    }

    fn loop_condition(&mut self, condition: &Condition, out: &mut Vec<Stmt>) -> Expr {
        let declaration = match condition {
            Condition::Expr(expr) => return self.condition(expr),
            Condition::Declaration(declaration) => declaration,
        };
        self.declaration(declaration, out);
        let name = declaration.declarators[0].name;
        match self.scopes.entity(name.symbol) {
            Some(Entity::Variable(_)) => {
                self.condition(&syntax::Expr { kind: syntax::ExprKind::Name(name.symbol), at: name.at })
            }
            _ => Expr::error(name.at),
        }
    }

    fn return_statement(&mut self, value: Option<&syntax::Expr>, at: TokenRange, out: &mut Vec<Stmt>) {
        let function = &self.module[self.function.expect("statements are inside functions")];
        let name = function.name.clone();
        let result = function.result.clone();
        let value = match (value.map(|value| self.expression(value)), &result) {
            (None, Type::Void | Type::Error) => None,
            (None, _) => {
                Some(self.error(code::MISSING_RETURN, at, format!("`{name}` must return {}", result.a())))
            }
            (Some(call), Type::Void) if matches!(call.ty, Type::Void | Type::Error) => {
                out.push(Stmt::Eval(call));
                None
            }
            (Some(value), Type::Void) => Some(self.error(
                code::TYPE_MISMATCH,
                value.at,
                format!("`{name}` is void, so it cannot return a value"),
            )),
            (Some(value), _) => Some(self.coerce(value, &result, |_| format!("`{name}` must return"))),
        };
        out.push(Stmt::Return(value));
    }

    fn switch(&mut self, selector: &syntax::Expr, body: &[syntax::Stmt]) -> Stmt {
        let selector = self.expression(selector);
        let selector = self.integer(selector, "`switch` needs");
        let scalar = selector.ty.scalar().unwrap_or(Scalar::Int);
        let mut cases: Vec<Case> = Vec::new();
        let mut seen = foldhash::HashMap::default();
        self.switch_depth += 1;
        for statement in body {
            let syntax::Stmt::Label(value, at) = statement else {
                let mut unlabelled = Vec::new();
                self.statement(statement, cases.last_mut().map_or(&mut unlabelled, |case| &mut case.body));
                if unlabelled.iter().any(|statement| !matches!(statement, Stmt::Declare(..))) {
                    self.error(
                        code::INVALID_CONTROL_FLOW,
                        selector.at,
                        "this `switch` has a statement before its first `case`",
                    );
                }
                continue;
            };
            let bits = value
                .as_ref()
                .map(|value| self.constant_integer(value, "a `case`").map(|number| number as u32));
            if bits != Some(None)
                && let Some(earlier) = seen.insert(bits, *at)
            {
                self.report(
                    Error::new(code::INVALID_CONTROL_FLOW, *at, "the `switch` already has this label")
                        .label(earlier, "it is here"),
                );
            }
            let label = bits.map(|bits| Value::Uint(bits.unwrap_or(0)).convert(scalar));
            match cases.last_mut() {
                Some(case) if case.body.is_empty() => case.labels.push(label),
                _ => cases.push(Case { labels: vec![label], body: Vec::new() }),
            }
        }
        self.switch_depth -= 1;
        Stmt::Switch(selector, cases)
    }
}
