//! Implicitly sized arrays. An array that is declared without a length gets one more element than its largest constant
//! index.

use super::Checker;
use super::error::Error;
use super::scope::Entity;
use crate::code;
use crate::front::syntax::Name;
use crate::ir::tree::{Expr, FunctionId, Op, VariableId};
use crate::ir::types::Type;
use crate::ir::walk::rewrite_expressions;

impl Checker<'_> {
    /// Reports a use of an unsized array that needs the array's length. `need` completes the message.
    pub(super) fn needs_length(&mut self, array: &Expr, need: &str) -> Expr {
        let subject = self.quote(array.at, "this array");
        let error = Error::new(code::UNSIZED_ARRAY, array.at, format!("{subject} has no length, so {need}"));
        let declared = array.root().map(|id| &self.module[id]).filter(|array| !array.role.is_memory());
        let error = match declared {
            Some(declared) => error.label(declared.at, "give it one here"),
            None => error.note("use its elements one at a time"),
        };
        self.report(error)
    }

    pub(super) fn index_implicit(&mut self, id: VariableId, array: Expr, index: Expr) -> Expr {
        let Some(known) = index.as_number() else {
            return self.needs_length(&array, "only a constant can index it");
        };
        if known < 0.0 {
            return self.error(code::INDEX_OUT_OF_RANGE, index.at, format!("no array has an index {known}"));
        }
        let needed = (known as u32).saturating_add(1);
        if self.within_limits(with_length(&array.ty, needed), index.at) == Type::Error {
            return Expr::error(array.at);
        }
        self.implicit_lengths.entry(id).and_modify(|length| *length = needed.max(*length));
        array.index(index)
    }

    /// If `name` is an unsized array of the same scope, gives it the length of `ty` and returns true.
    pub(super) fn redeclare_with_length(&mut self, name: Name, ty: &Type) -> bool {
        let earlier = self.scopes.in_innermost(name.symbol).map(|binding| &binding.entity);
        let (Some(&Entity::Variable(id)), &Type::Array(_, length)) = (earlier, ty) else { return false };
        let is_open = self.module[id].ty.is_unsized() && with_length(&self.module[id].ty, length) == *ty;
        if !is_open {
            return false;
        }
        let Some(&needed) = self.implicit_lengths.get(&id) else { return false };
        if (1..needed).contains(&length) {
            self.error(
                code::INDEX_OUT_OF_RANGE,
                name.at,
                format!("`{}` is already used with the index {}", self.text(name.symbol), needed - 1),
            );
        }
        self.module[id].ty = ty.clone();
        true
    }

    pub(super) fn settle_implicit_lengths(&mut self) {
        let lengths = std::mem::take(&mut self.implicit_lengths);
        if lengths.is_empty() {
            return;
        }
        for (id, length) in lengths {
            if self.module[id].ty.is_unsized() {
                self.module[id].ty = with_length(&self.module[id].ty, length);
            }
        }
        let types: Vec<_> = self.module.variables.iter().map(|variable| variable.ty.clone()).collect();
        let mut settle = |expr: Expr| match expr.op {
            Op::Variable(id) if expr.ty.is_unsized() => Expr { ty: types[id.0].clone(), ..expr },
            _ => expr,
        };
        for id in (0..self.module.function_count()).map(FunctionId) {
            rewrite_expressions(&mut self.module[id].body, &mut settle);
        }
        for value in self.module.variables.iter_mut().filter_map(|variable| variable.initialiser.as_mut()) {
            value.rewrite(&mut settle);
        }
    }
}

fn with_length(array: &Type, length: u32) -> Type {
    array.element().map_or(Type::Error, |(element, _)| element.array(length))
}
