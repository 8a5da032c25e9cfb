//! Keeps each constant array that is indexed at run time in one global.
//!
//! naga would build the whole array again at every place, and on every call, that reads an element.

use foldhash::HashMap;

use crate::glsl::tree::{Expr, Module, Op, Role, Variable, VariableId};
use crate::glsl::types::Type;
use crate::glsl::value::Value;

/// Every use of one `const` shares its values, so their address tells tables apart.
#[derive(Default)]
pub struct Tables(HashMap<(*const Value, Type), VariableId>);

impl Tables {
    pub fn rewrite(&mut self, module: &mut Module, mut expr: Expr) -> Expr {
        if let (Op::Index, [table, _]) = (&expr.op, expr.operands.as_mut_slice())
            && let Some(values) = table.as_constant().filter(|_| table.ty.is_aggregate())
        {
            let id = *self.0.entry((values.as_ptr(), table.ty.clone())).or_insert_with(|| {
                let global = Variable::new("table", table.ty.clone(), Role::Global, table.at);
                module.add_variable(Variable { initialiser: Some(table.clone()), ..global })
            });
            *table = module.read(id, table.at);
        }
        expr
    }
}
