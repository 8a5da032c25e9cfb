//! Names, and the parts of values: fields, swizzles and elements.

use std::sync::Arc;

use grimoire_diagnostics::{count_of, did_you_mean, list_of};

use super::error::Error;
use super::scope::{Entity, Wanted};
use super::{Checker, Referent};
use crate::code;
use crate::front::syntax::{self, ExprKind, Name};
use crate::ir::built_ins;
use crate::ir::tree::{Expr, Op, Role, Variable};
use crate::ir::types::{Field, Struct, Type};
use crate::ir::value::Value;

pub const SWIZZLE_SETS: [&str; 3] = ["xyzw", "rgba", "stpq"];

impl Checker<'_> {
    pub fn expression(&mut self, syntax: &syntax::Expr) -> Expr {
        let value = self.base(syntax);
        if value.ty.is_open() { self.needs_length(&value, "it cannot be used as a whole") } else { value }
    }

    /// Checks an expression that may be the base of an index or a field access, and so may be an unsized array.
    fn base(&mut self, syntax: &syntax::Expr) -> Expr {
        let at = syntax.at;
        let checked = match &syntax.kind {
            ExprKind::Literal(value) => Expr::literal(*value, at),
            ExprKind::Name(symbol) => self.name(Name { symbol: *symbol, at }),
            ExprKind::Unary(op, operand) => self.unary(*op, operand, at),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, at),
            ExprKind::Assign(op, target, value) => self.assignment(*op, target, value, at),
            ExprKind::Step { op, is_prefix, target } => self.step(*op, *is_prefix, target, at),
            ExprKind::Select(condition, accept, reject) => self.select(condition, accept, reject, at),
            ExprKind::Sequence(items) => match Expr::sequence(self.expressions(items)) {
                last if last.ty.has_sampler() => {
                    self.error(code::TYPE_MISMATCH, at, "a sampler cannot follow a comma")
                }
                sequence => sequence,
            },
            ExprKind::Call(name, dimensions, arguments) => self.call(*name, dimensions, arguments, at),
            ExprKind::Member(base, name) => self.member(base, *name),
            ExprKind::Length(base) => self.length(base),
            ExprKind::Index(base, index) => self.index(base, index),
            ExprKind::List(_) => {
                self.error(code::SHADER_SYNTAX, at, "a list in braces can only initialise a variable")
            }
        };
        checked.placed(at)
    }

    pub(super) fn expressions(&mut self, items: &[syntax::Expr]) -> Vec<Expr> {
        items.iter().map(|item| self.expression(item)).collect()
    }

    fn name(&mut self, name: Name) -> Expr {
        // A host's uniform may share its name with a function, since whoever chose the name did not see the code.
        if let Some(Entity::Functions(_)) = self.scopes.entity(name.symbol)
            && let Some(id) =
                self.scopes.hidden_variable(name.symbol).filter(|id| self.host_uniforms.contains(id))
        {
            self.note(name.at, || Referent::Variable(id));
            return self.module.read(id, name.at);
        }
        self.mention(name);
        let text = self.text(name.symbol);
        match self.scopes.entity(name.symbol) {
            Some(Entity::Variable(id)) => {
                self.constants.get(id).cloned().unwrap_or_else(|| self.module.read(*id, name.at))
            }
            _ if self.find_type(name.symbol).is_some() => {
                self.error(code::MISUSED_NAME, name.at, format!("`{text}` is a type, not a value"))
            }
            Some(_) => self.error(
                code::MISUSED_NAME,
                name.at,
                format!("`{text}` is a function; call it with `{text}(...)`"),
            ),
            None => self.built_in_value(name).unwrap_or_else(|| {
                self.undeclared(name, Wanted::Variable);
                Expr::error(name.at)
            }),
        }
    }

    fn built_in_value(&mut self, Name { symbol, at }: Name) -> Option<Expr> {
        let text = self.text(symbol);
        if text == "gl_WorkGroupSize" {
            return Some(self.workgroup_size_value(at));
        }
        if text == "gl_DepthRange" {
            let fields = ["near", "far", "diff"].map(|name| Field {
                name: name.into(),
                ty: Type::FLOAT,
                interpolation: None,
                at,
            });
            let ty = Type::Struct(Arc::new(Struct::new("DepthRange".into(), fields.into())));
            return Some(Expr::constant([0.0, 1.0, 1.0].map(Value::Float), ty, at));
        }
        let Some(built_in) = built_ins::variable(text) else {
            return Some(Expr::int(built_ins::constant(text)?, at));
        };
        let id = self.built_in_variables.entry(built_in.name).or_insert_with(|| {
            let variable = Variable::new(built_in.name, built_in.ty(), Role::BuiltIn, at);
            let is_read_only = !built_in.is_output && !self.has_writable_inputs;
            self.module.add_variable(Variable { is_read_only, ..variable })
        });
        Some(self.module.read(*id, at))
    }

    fn member(&mut self, base: &syntax::Expr, name: Name) -> Expr {
        let base = self.base(base);
        let text = self.text(name.symbol);
        let subject = |this: &Self| format!("{} is {}", this.quote(base.at, "this"), base.ty.a());
        match &base.ty {
            Type::Error => base,
            Type::Struct(definition) => match definition.fields.iter().position(|field| *field.name == *text)
            {
                Some(index) => {
                    let field = &definition.fields[index];
                    self.note(name.at, || Referent::Field(field.at, field.ty.clone()));
                    base.field(index)
                }
                None => {
                    let names = definition.fields.iter().map(|field| &*field.name);
                    let hint = did_you_mean(text, names.clone())
                        .unwrap_or_else(|| format!("it has {}", list_of(names, "and")).into());
                    self.report(
                        Error::new(
                            code::UNKNOWN_MEMBER,
                            name.at,
                            format!("{} has no field named `{text}`", base.ty.a()),
                        )
                        .note(hint),
                    )
                }
            },
            Type::Vector(_, width) => {
                let lanes_in = |set: &str| {
                    text.chars().map(|c| set.find(c).map(|lane| lane as u8)).collect::<Option<Vec<_>>>()
                };
                let error = match SWIZZLE_SETS.into_iter().find_map(lanes_in) {
                    None => Error::new(code::UNKNOWN_MEMBER, name.at, format!("`.{text}` is not a swizzle"))
                        .note("a swizzle takes its letters from one of `xyzw`, `rgba` and `stpq`"),
                    Some(lanes) if lanes.len() > 4 => {
                        Error::new(code::UNKNOWN_MEMBER, name.at, "a swizzle has at most four letters")
                    }
                    Some(lanes) => match lanes.iter().position(|lane| lane >= width) {
                        Some(n) => Error::new(
                            code::UNKNOWN_MEMBER,
                            name.at,
                            format!("{}, so it has no `.{}`", subject(self), &text[n..=n]),
                        ),
                        None => {
                            let picked = base.swizzle(&lanes);
                            self.note(name.at, || Referent::Swizzle(picked.ty.clone()));
                            return picked;
                        }
                    },
                };
                self.report(error)
            }
            _ => {
                let hint = base.ty.element().map(|_| match text {
                    "length" => "write `.length()`",
                    _ => "pick a part of it first, as with `[0]`",
                });
                self.report(
                    Error::new(
                        code::UNKNOWN_MEMBER,
                        name.at,
                        format!("{}, so it has no `.{text}`", subject(self)),
                    )
                    .hint(hint),
                )
            }
        }
    }

    fn length(&mut self, base: &syntax::Expr) -> Expr {
        let base = self.base(base);
        let is_stored = base.root().is_some_and(|id| !self.implicit_lengths.contains_key(&id));
        match base.ty.element() {
            Some((_, 0)) if is_stored => Expr::new(Op::Length, vec![base.clone()], Type::INT, base.at),
            Some((_, 0)) => self.needs_length(&base, "it has no `.length()`"),
            Some((_, length)) => Expr::int(length as i32, base.at),
            None if base.is_error() => base,
            None => self.error(code::UNKNOWN_MEMBER, base.at, format!("{} has no `.length()`", base.ty.a())),
        }
    }

    fn index(&mut self, base: &syntax::Expr, index: &syntax::Expr) -> Expr {
        let base = self.base(base);
        let index = self.expression(index);
        let index = self.integer(index, "an index must be");
        if base.is_error() || index.is_error() {
            return Expr::error(base.at);
        }
        let subject = |this: &Self| this.quote(base.at, "this");
        let Some((_, length)) = base.ty.element() else {
            return self.error(
                code::TYPE_MISMATCH,
                base.at,
                format!("{} is {}, so it cannot be indexed", subject(self), base.ty.a()),
            );
        };
        if let (0, Op::Variable(id)) = (length, &base.op)
            && self.implicit_lengths.contains_key(id)
        {
            return self.index_implicit(*id, base, index);
        }
        match index.as_number() {
            Some(known) if length == 0 && known < 0.0 => {
                self.error(code::INDEX_OUT_OF_RANGE, index.at, format!("no array has an index {known}"))
            }
            _ if length == 0 => base.index(index),
            Some(known) if known < 0.0 || known >= length.into() => {
                let size = count_of(length as usize, "element");
                self.error(
                    code::INDEX_OUT_OF_RANGE,
                    index.at,
                    format!("{} has {size}, so it has no index {known}", subject(self)),
                )
            }
            _ => base.index(index),
        }
    }
}
