//! Treats an array that starts from a constant and is never changed as that constant.
//!
//! Few authors mark their tables `const`, and a table without `const` would be filled again for each pixel or each call.

use foldhash::HashMap;

use crate::check::analyse::Shader;
use crate::ir::tree::{Expr, Op, Role, Stmt, VariableId};
use crate::ir::types::Type;
use crate::ir::walk::{replace_statements, rewrite_expressions, visit_statements};

pub fn run(shader: &mut Shader) {
    if !shader.declares(|variable| matches!(variable.ty, Type::Array(..))) {
        return;
    }
    let module = &shader.module;
    let is_array = |id: VariableId| matches!(module[id].ty, Type::Array(..));
    // Each array's only value, or `None` once the array is seen to get a second or a non-constant value.
    let mut values: HashMap<VariableId, Option<Expr>> = HashMap::default();
    let mut note = |id: VariableId, value: Option<&Expr>| {
        if is_array(id) {
            let constant = value.filter(|value| value.as_constant().is_some()).cloned();
            values.entry(id).and_modify(|earlier| *earlier = None).or_insert(constant);
        }
    };
    for id in module.variable_ids().filter(|&id| !matches!(module[id].role, Role::Local)) {
        let is_global = matches!(module[id].role, Role::Global);
        note(id, if is_global { module[id].initialiser.as_ref() } else { None });
    }
    for function in module.callees_first(shader.entry) {
        for &(id, _) in module[function].parameters.iter() {
            note(id, None);
        }
        visit_statements(&module[function].body, &mut |statement| match statement {
            Stmt::Declare(id, _) => note(*id, None),
            Stmt::Eval(Expr { op: Op::Assign(None), operands, .. })
                if operands.iter().all(|side| side.operands.is_empty()) =>
            {
                if let Some(id) = operands[0].root() {
                    note(id, Some(&operands[1]));
                }
            }
            _ => {
                let Some(expr) = statement.expr() else { return };
                expr.visit(&mut |part| {
                    for id in module.written_by(part) {
                        note(id, None);
                    }
                });
            }
        });
    }
    let table = |expr: &Expr| if let Op::Variable(id) = expr.op { values.get(&id)?.as_ref() } else { None };
    if values.values().all(Option::is_none) {
        return;
    }
    shader.edit(|shader, function, body| {
        shader.module[function].locals.retain(|id| !matches!(values.get(id), Some(Some(_))));
        replace_statements(body, &mut |statement, out| match &statement {
            Stmt::Eval(store) if store.op == Op::Assign(None) && table(&store.operands[0]).is_some() => {}
            _ => out.push(statement),
        });
        rewrite_expressions(body, &mut |expr| table(&expr).map_or_else(|| expr.refolded(), Expr::clone));
    });
}
