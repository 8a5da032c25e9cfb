//! Traversals of the typed tree.

use super::tree::{Direction, Expr, FunctionId, Module, Op, Stmt, VariableId};

impl Expr {
    /// Visits this expression and then all its subexpressions.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        for operand in &self.operands {
            operand.visit(visit);
        }
    }

    /// Replaces every expression, innermost first. What `rewrite` returns is not visited again.
    pub fn rewrite(&mut self, rewrite: &mut impl FnMut(Expr) -> Expr) {
        for operand in &mut self.operands {
            operand.rewrite(rewrite);
        }
        *self = rewrite(self.take());
    }

    pub fn take(&mut self) -> Expr {
        std::mem::replace(self, Expr::error(self.at))
    }

    pub fn into_operands<const N: usize>(self) -> [Expr; N] {
        self.operands.try_into().expect("an operator has a fixed number of operands")
    }

    /// The variable that this l-value is, or is a part of.
    pub fn root(&self) -> Option<VariableId> {
        match self.op {
            Op::Variable(id) => Some(id),
            Op::Field(_) | Op::Swizzle(_) | Op::Index => self.operands[0].root(),
            _ => None,
        }
    }
}

macro_rules! parts_of_statement {
    ($expr:ident, $blocks:ident $(, $mutable:tt)?) => {
        /// The statement's own expression, not the expressions of nested statements.
        pub fn $expr(& $($mutable)? self) -> Option<& $($mutable)? Expr> {
            match self {
                Self::Eval(expr) | Self::If(expr, ..) | Self::Switch(expr, _) | Self::Return(Some(expr)) => Some(expr),
                _ => None,
            }
        }

        pub fn $blocks(& $($mutable)? self) -> Vec<& $($mutable)? Vec<Stmt>> {
            match self {
                Self::If(_, first, second) | Self::Loop { body: first, step: second, .. } => vec![first, second],
                Self::Switch(_, cases) => IntoIterator::into_iter(cases).map(|case| & $($mutable)? case.body).collect(),
                _ => Vec::new(),
            }
        }
    };
}

impl Stmt {
    parts_of_statement!(expr, blocks);
    parts_of_statement!(expr_mut, blocks_mut, mut);

    pub fn is_jump(&self) -> bool {
        matches!(self, Self::Break | Self::Continue | Self::Discard(_) | Self::Return(_))
    }
}

pub fn visit_statements<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for statement in block {
        visit(statement);
        for inner in statement.blocks() {
            visit_statements(inner, visit);
        }
    }
}

pub fn visit_expressions<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Expr)) {
    visit_statements(block, &mut |statement| {
        if let Some(expr) = statement.expr() {
            expr.visit(visit);
        }
    });
}

/// Edits every statement, innermost first.
pub fn edit_statements(block: &mut [Stmt], edit: &mut impl FnMut(&mut Stmt)) {
    for statement in block {
        for inner in statement.blocks_mut() {
            edit_statements(inner, edit);
        }
        edit(statement);
    }
}

/// Replaces every statement, innermost first, by the statements that `replace` appends to its second argument.
pub fn replace_statements(block: &mut Vec<Stmt>, replace: &mut impl FnMut(Stmt, &mut Vec<Stmt>)) {
    for mut statement in std::mem::take(block) {
        for inner in statement.blocks_mut() {
            replace_statements(inner, replace);
        }
        replace(statement, block);
    }
}

pub fn rewrite_expressions(block: &mut [Stmt], rewrite: &mut impl FnMut(Expr) -> Expr) {
    edit_statements(block, &mut |statement| {
        if let Some(expr) = statement.expr_mut() {
            expr.rewrite(rewrite);
        }
    });
}

impl Module {
    /// Whether `expr` may write to its operand at `position`.
    pub fn writes_operand(&self, expr: &Expr, position: usize) -> bool {
        match expr.op {
            Op::Assign(_) | Op::AssignAfter(_) => position == 0,
            Op::Call(callee) => self[callee].parameters[position].1 != Direction::In,
            Op::BuiltIn(function) => function.writes_argument(position, expr.operands.len()),
            _ => false,
        }
    }

    /// The variables that `expr` itself may write. Writes inside its operands, and a callee's writes to globals, are not
    /// included.
    pub fn written_by<'a>(&'a self, expr: &'a Expr) -> impl Iterator<Item = VariableId> + 'a {
        let written = (0..expr.operands.len()).filter(|&position| self.writes_operand(expr, position));
        written.filter_map(|position| expr.operands[position].root())
    }

    pub fn calls_in(&self, function: FunctionId) -> Vec<(FunctionId, &Expr)> {
        let mut calls = Vec::new();
        visit_expressions(&self[function].body, &mut |expr| {
            if let Op::Call(callee) = expr.op {
                calls.push((callee, expr));
            }
        });
        calls
    }

    /// Adds the variables and the functions of another lowered module after this module's own, and returns the new id of its
    /// function `entry`.
    pub fn append(&mut self, other: &Self, entry: FunctionId) -> FunctionId {
        let first_variable = self.variables.len();
        let first_function = self.function_count();
        self.variables.extend(other.variables.iter().cloned());
        for id in (0..other.function_count()).map(FunctionId) {
            let mut function = other[id].clone();
            for variable in function.parameters.iter_mut().map(|(id, _)| id).chain(&mut function.locals) {
                variable.0 += first_variable;
            }
            rewrite_expressions(&mut function.body, &mut |mut expr| {
                match &mut expr.op {
                    Op::Variable(id) => id.0 += first_variable,
                    Op::Call(callee) => callee.0 += first_function,
                    _ => {}
                }
                expr
            });
            self.add_function(function);
        }
        FunctionId(first_function + entry.0)
    }

    /// `entry` and the functions that it can reach, each after its callees.
    pub fn callees_first(&self, entry: FunctionId) -> Vec<FunctionId> {
        let mut order = Vec::new();
        let mut seen = vec![false; self.function_count()];
        let mut pending = vec![(entry, false)];
        while let Some((function, is_finished)) = pending.pop() {
            if is_finished {
                order.push(function);
            } else if !std::mem::replace(&mut seen[function.0], true) {
                pending.push((function, true));
                pending.extend(self.callees(function).iter().rev().map(|callee| (*callee, false)));
            }
        }
        order
    }

    /// The variables that running `entry` may touch, in the order of their declaration.
    pub fn variables_used(&self, entry: FunctionId) -> std::collections::BTreeSet<VariableId> {
        let mut used = std::collections::BTreeSet::new();
        for function in self.callees_first(entry) {
            visit_expressions(&self[function].body, &mut |expr| match expr.op {
                Op::Variable(id) if !matches!(self[id].role, super::tree::Role::Local) => _ = used.insert(id),
                _ => {}
            });
        }
        used
    }
}
