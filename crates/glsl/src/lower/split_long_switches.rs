//! Splits a `switch` with very many cases into several, so that a long function can be split into chunks between them.

use crate::ir::tree::{Case, Expr, FunctionId, Module, Stmt};
use crate::ir::types::Type;
use crate::ir::value::Value;
use crate::ir::walk::replace_statements;

const CASES_PER_SWITCH: usize = 64;

pub fn run(module: &mut Module, function: FunctionId, block: &mut Vec<Stmt>) {
    replace_statements(block, &mut |statement, out| match statement {
        Stmt::Switch(selector, cases) if cases.len() > CASES_PER_SWITCH => {
            split(module, function, selector, cases, out)
        }
        other => out.push(other),
    });
}

/// Groups the cases so that no group falls through into the next.
fn groups(cases: Vec<Case>) -> Vec<Vec<Case>> {
    let mut groups = Vec::<Vec<Case>>::new();
    let is_full = |group: &[Case]| {
        group.len() >= CASES_PER_SWITCH && group[group.len() - 1].body.iter().any(Stmt::is_jump)
    };
    for case in cases {
        match groups.last_mut() {
            Some(group) if !is_full(group) => group.push(case),
            _ => groups.push(vec![case]),
        }
    }
    groups
}

/// Emits a `switch` for each group. The group with the `default` comes last, and runs only if no other group matched.
fn split(module: &mut Module, function: FunctionId, selector: Expr, cases: Vec<Case>, out: &mut Vec<Stmt>) {
    let at = selector.at;
    let chosen = module.temporary(function, selector.ty.clone(), at);
    let is_unmatched = module.temporary(function, Type::BOOL, at);
    let set_unmatched = |value| is_unmatched.clone().store(Expr::literal(Value::Bool(value), at));
    out.push(chosen.clone().store(selector));
    out.push(set_unmatched(true));
    let mut last = None;
    for mut group in groups(cases) {
        if group.iter().any(|case| case.labels.contains(&None)) {
            last =
                Some(Stmt::If(is_unmatched.clone(), vec![Stmt::Switch(chosen.clone(), group)], Vec::new()));
            continue;
        }
        for case in &mut group {
            case.body.insert(0, set_unmatched(false));
        }
        out.push(Stmt::Switch(chosen.clone(), group));
    }
    out.extend(last);
}
