//! Arrays that are declared with no length. Each gets one more than the largest constant that indexes it.

use super::Checker;
use super::fault::Fault;
use super::scope::Meaning;
use crate::front::syntax::Name;
use crate::ir::tree::{Expr, FunctionId, Op, VariableId};
use crate::ir::types::Type;
use crate::ir::walk::rewrite_expressions;

impl Checker<'_> {
    /// Reports a use of an array that has to know its length. `need` says what that use is.
    pub(super) fn needs_length(&mut self, array: &Expr, need: &str) -> Expr {
        let subject = self.quote(array.at, "this array");
        let fault = Fault::new(array.at, format!("{subject} has no length, so {need}"));
        let declared = array.root().map(|id| &self.module[id]).filter(|array| !array.role.is_memory());
        let fault = match declared {
            Some(declared) => fault.label(declared.at, "give it one here"),
            None => fault.note("use its elements one at a time"),
        };
        self.report(fault)
    }

    pub(super) fn index_implicit(&mut self, id: VariableId, array: Expr, index: Expr) -> Expr {
        let Some(known) = index.as_constant().map(|values| values[0].as_number()) else {
            return self.needs_length(&array, "only a constant can index it");
        };
        if known < 0.0 {
            return self.error(index.at, format!("no array has an index {known}"));
        }
        let needed = (known as u32).saturating_add(1);
        if self.within_limits(with_length(&array.ty, needed), index.at) == Type::Error {
            return Expr::error(array.at);
        }
        self.implicit_lengths.entry(id).and_modify(|length| *length = needed.max(*length));
        array.index(index)
    }

    /// Returns whether this declares an array of the same scope again, to give it its length.
    pub(super) fn redeclare_with_length(&mut self, name: Name, ty: &Type) -> bool {
        let earlier = self.scopes.in_innermost(name.symbol).map(|binding| &binding.meaning);
        let (Some(&Meaning::Variable(id)), &Type::Array(_, length)) = (earlier, ty) else { return false };
        let is_open = self.module[id].ty.is_unsized() && with_length(&self.module[id].ty, length) == *ty;
        let Some(&needed) = self.implicit_lengths.get(&id).filter(|_| is_open) else { return false };
        if (1..needed).contains(&length) {
            self.error(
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
