//! Turns a store at a run-time index into a test and a store for each value of that index.
//!
//! FXC can address only a variable that is an array. It refuses such a store to a vector, a matrix, or an array
//! in a struct (X3500).

use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, FunctionId, Module, Op, Stmt};
use crate::ir::types::Type;
use crate::ir::walk::replace_statements;
use crate::lower::simplify_loop_steps;

/// An index that FXC would refuse in the target of a store.
struct DynamicIndex<'a> {
    index: &'a mut Expr,
    /// The length of the vector, matrix or array that is indexed.
    length: u32,
}

pub fn run(module: &mut Module, function: FunctionId, body: &mut Vec<Stmt>) {
    replace_statements(body, &mut |statement, out| match statement {
        Stmt::Eval(store) if store.op == Op::Assign(None) => {
            let [target, value] = store.into_operands();
            StoreSplitter { module, function }.store(target, value, out);
        }
        other => out.push(other),
    });
    // A loop's step may now hold an `if`.
    simplify_loop_steps::run(module, function, body);
}

fn first_dynamic_index(place: &mut Expr, is_in_array: bool) -> Option<DynamicIndex<'_>> {
    let is_index = place.op == Op::Index;
    let (base, indices) = place.operands.split_first_mut()?;
    let is_addressable = is_in_array && matches!(base.ty, Type::Array(..));
    if is_index && !is_addressable && indices[0].as_constant().is_none() {
        let (_, length) = base.ty.element()?;
        return Some(DynamicIndex { index: &mut indices[0], length });
    }
    first_dynamic_index(base, is_in_array)
}

struct StoreSplitter<'a> {
    module: &'a mut Module,
    function: FunctionId,
}

impl StoreSplitter<'_> {
    fn store(&mut self, mut target: Expr, value: Expr, out: &mut Vec<Stmt>) {
        let is_in_array = target.root().is_some_and(|id| matches!(self.module[id].ty, Type::Array(..)));
        let Some(DynamicIndex { index, length }) = first_dynamic_index(&mut target, is_in_array) else {
            return out.push(target.store(value));
        };
        // Evaluate the index and the value first, since a store may change the variables that they read.
        let index = self.keep(index.clone(), out);
        let value = self.keep(value, out);
        for number in 0..length {
            let fixed = Expr::filled(&index.ty, number as i32, index.at);
            let mut fixed_target = target.clone();
            if let Some(dynamic) = first_dynamic_index(&mut fixed_target, is_in_array) {
                *dynamic.index = fixed.clone();
            }
            let mut stores = Vec::new();
            self.store(fixed_target, value.clone(), &mut stores);
            out.push(Stmt::If(Expr::binary(BinaryOp::Equal, index.clone(), fixed), stores, Vec::new()));
        }
    }

    fn keep(&mut self, value: Expr, out: &mut Vec<Stmt>) -> Expr {
        if value.operands.is_empty() {
            return value;
        }
        let kept = self.module.temporary(self.function, value.ty.clone(), value.at);
        out.push(kept.clone().store(value));
        kept
    }
}
