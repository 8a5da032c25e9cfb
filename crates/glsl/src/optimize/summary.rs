//! Which variables a function or a block reads and writes, with all that it calls.

use std::collections::BTreeSet;

use crate::ir::tree::{Direction, FunctionId, Module, Op, Role, Stmt, VariableId};
use crate::ir::walk::{visit_expressions, visit_statements};

#[derive(Clone, Default)]
pub struct Summary {
    /// The variables other than locals that the function may read.
    pub reads: BTreeSet<VariableId>,
    /// The variables other than locals that the function may write.
    pub writes: BTreeSet<VariableId>,
    /// The function has no effect but its result, and uses no textures, derivatives or storage.
    pub only_computes: bool,
    /// The function has a `return` before its last statement.
    pub returns_early: bool,
}

/// A summary of each reachable function, by its id.
pub struct Summaries(Vec<Summary>);

impl Summaries {
    pub fn new(module: &Module, entry: FunctionId) -> Self {
        let mut all = Self(vec![Summary::default(); module.function_count()]);
        for function in module.callees_first(entry) {
            all.0[function.0] = all.summarise(module, function);
        }
        all
    }

    pub fn of(&self, function: FunctionId) -> &Summary {
        &self.0[function.0]
    }

    /// The variables that a block may write, with its own function's locals.
    pub fn written_in(&self, module: &Module, block: &[Stmt]) -> BTreeSet<VariableId> {
        let mut written = BTreeSet::new();
        visit_expressions(block, &mut |expr| {
            written.extend(module.written_by(expr));
            if let Op::Call(callee) = expr.op {
                written.extend(&self.of(callee).writes);
            }
        });
        written
    }

    fn summarise(&self, module: &Module, function: FunctionId) -> Summary {
        let body = &module[function].body;
        let is_global = |id: &VariableId| !matches!(module[*id].role, Role::Local);
        let writes: BTreeSet<_> = self.written_in(module, body).into_iter().filter(is_global).collect();
        let has_outputs =
            module[function].parameters.iter().any(|(_, direction)| *direction != Direction::In);
        let mut only_computes = writes.is_empty() && !has_outputs;
        let mut reads = BTreeSet::new();
        visit_expressions(body, &mut |expr| match expr.op {
            Op::Variable(id) if is_global(&id) => _ = reads.insert(id),
            Op::Call(callee) => {
                reads.extend(&self.of(callee).reads);
                only_computes &= self.of(callee).only_computes;
            }
            Op::BuiltIn(built_in) => {
                only_computes &= built_in.lookup().is_none()
                    && built_in.memory_access().is_none()
                    && !built_in.uses_derivatives();
            }
            _ => {}
        });
        let mut returns = 0;
        visit_statements(body, &mut |statement| match statement {
            Stmt::Discard(_) => only_computes = false,
            Stmt::Return(_) => returns += 1,
            _ => {}
        });
        let returns_early = returns > usize::from(matches!(body.last(), Some(Stmt::Return(_))));
        Summary { reads, writes, only_computes, returns_early }
    }
}
