//! Whether each matrix uniform is applied by rows or by columns.

use std::collections::{BTreeMap, HashSet};

use super::ReachableCode;
use crate::interface::{MatrixLines, MatrixUse, Observed};
use crate::ir::built_ins::BuiltIn;
use crate::ir::operator::BinaryOp::Multiply;
use crate::ir::tree::{Expr, Op, Role, VariableId};
use crate::ir::types::Type;

#[derive(Default)]
struct Uses {
    by_columns: bool,
    by_rows: bool,
    /// The matrix goes where the analysis does not follow, so it may be applied either way.
    escapes: bool,
}

struct Tracer<'a> {
    code: &'a ReachableCode<'a>,
    uses: BTreeMap<String, Uses>,
    /// The matrix expressions whose use has been classified.
    followed: HashSet<*const Expr>,
    /// The variables already traced, each with the `by_rows` that it was traced with.
    entered: HashSet<(VariableId, Option<bool>)>,
}

impl<'a> Tracer<'a> {
    /// Traces a matrix expression back to the uniforms that it is made from. `by_rows` is `None` if the matrix escapes.
    fn trace(&mut self, matrix: &Expr, by_rows: Option<bool>) {
        if !matrix.ty.is_matrix() {
            return;
        }
        self.followed.insert(matrix);
        if let Some(name) = self.name(matrix) {
            let uses = self.uses.entry(name).or_default();
            *by_rows.map_or(&mut uses.escapes, |by_rows| {
                if by_rows { &mut uses.by_rows } else { &mut uses.by_columns }
            }) = true;
            return;
        }
        match (&matrix.op, &matrix.operands[..]) {
            (Op::BuiltIn(BuiltIn::Transpose), [inner]) => self.trace(inner, by_rows.map(|by_rows| !by_rows)),
            (Op::BuiltIn(BuiltIn::Inverse) | Op::Construct, [inner]) => self.trace(inner, by_rows),
            (Op::Binary(_) | Op::Unary(_) | Op::Select, operands) => {
                for operand in operands.iter() {
                    self.trace(operand, by_rows);
                }
            }
            (Op::Variable(id), _) if self.entered.insert((*id, by_rows)) => {
                if let Some(value) = self.value_of(*id) {
                    self.trace(value, by_rows);
                }
            }
            _ => {}
        }
    }

    /// The name of the uniform that `matrix` reads. All elements of an array of matrices share the array's name.
    fn name(&self, matrix: &Expr) -> Option<String> {
        if matrix.op == Op::Index { self.name(&matrix.operands[0]) } else { self.code.uniform_path(matrix) }
    }

    fn value_of(&self, id: VariableId) -> Option<&'a Expr> {
        let is_private = matches!(self.code.module[id].role, Role::Local | Role::Global)
            && !self.code.parameters.contains(&id);
        if is_private { self.code.only_value(id) } else { None }
    }
}

pub fn observe(code: &ReachableCode) -> Vec<MatrixUse> {
    let mut tracer =
        Tracer { code, uses: BTreeMap::new(), followed: HashSet::new(), entered: HashSet::new() };
    let is_vector = |expr: &Expr| matches!(expr.ty, Type::Vector(_, 2..));
    code.visit(&mut |expr| match (&expr.op, &expr.operands[..]) {
        (Op::Binary(Multiply), [matrix, vector]) if is_vector(vector) => tracer.trace(matrix, Some(false)),
        (Op::Binary(Multiply) | Op::Assign(Some(Multiply)), [vector, matrix]) if is_vector(vector) => {
            tracer.trace(matrix, Some(true))
        }
        (Op::BuiltIn(BuiltIn::Dot), operands) => {
            for line in operands.iter().filter(|line| line.op == Op::Index) {
                tracer.trace(&line.operands[0], Some(true));
            }
        }
        // Indexing a column, or initialising a variable that is written only once, does not apply the matrix.
        (Op::Index, [matrix, _]) if matrix.ty.is_matrix() => {
            tracer.followed.insert(matrix);
            if let Some(name) = tracer.name(matrix) {
                _ = tracer.uses.entry(name).or_default();
            }
        }
        (Op::Assign(None), [place, _]) if place.root().and_then(|id| tracer.value_of(id)).is_some() => {
            _ = tracer.followed.insert(place)
        }
        _ => {}
    });
    code.visit(&mut |expr| {
        if expr.ty.is_matrix()
            && !matches!(expr.op, Op::Assign(_))
            && !tracer.followed.contains(&std::ptr::from_ref(expr))
        {
            tracer.trace(expr, None);
        }
    });
    let verdict = |(constant, uses): (String, Uses)| {
        let lines = match uses {
            Uses { by_rows: true, by_columns: true, .. } => Observed::NotShown("it is applied both ways"),
            Uses { escapes: true, .. } => {
                Observed::NotShown("it is passed on or stored, and not followed from there")
            }
            Uses { by_rows: true, .. } => Observed::Shown(MatrixLines::Rows),
            Uses { by_columns: true, .. } => Observed::Shown(MatrixLines::Columns),
            _ => Observed::NotShown("it is never applied to a vector"),
        };
        MatrixUse { constant, lines }
    };
    tracer.uses.into_iter().map(verdict).collect()
}
