//! Stores to a swizzle of a matrix column one element at a time.
//!
//! naga finds no fields on a column that is being written to, so `m[0].xy = v` fails. It can index one.

use crate::ir::tree::{Expr, FunctionId, Module, Op, Stmt};
use crate::ir::types::Type;
use crate::ir::walk::replace_statements;

fn is_in_column(target: &Expr) -> bool {
    target.lanes().is_some()
        && target.operands[0].op == Op::Index
        && target.operands[0].operands[0].ty.is_matrix()
}

pub fn run(module: &mut Module, function: FunctionId, body: &mut Vec<Stmt>) {
    replace_statements(body, &mut |statement, out| match statement {
        Stmt::Eval(store) if store.op == Op::Assign(None) && is_in_column(&store.operands[0]) => {
            let [target, value] = store.into_operands();
            let at = target.at;
            let mut column = target.operands[0].clone();
            let [kept, index] =
                [&value, &column.operands[1]].map(|expr| module.temporary(function, expr.ty.clone(), at));
            out.push(kept.clone().store(value));
            if column.operands[1].as_constant().is_none() {
                out.push(index.clone().store(std::mem::replace(&mut column.operands[1], index)));
            }
            for (n, &lane) in target.lanes().into_iter().flatten().enumerate() {
                let element =
                    Expr::new(Op::Index, vec![column.clone(), Expr::int(lane.into(), at)], Type::FLOAT, at);
                out.push(element.store(kept.clone().swizzle(&[n as u8])));
            }
        }
        other => out.push(other),
    });
}
