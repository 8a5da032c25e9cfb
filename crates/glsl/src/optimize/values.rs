//! Value numbering: each distinct value that a stage computes is one node of a graph, wherever and however often the
//! code computes it.

use std::ops::Index;

use foldhash::HashMap;

use crate::front::token::TokenRange;
use crate::ir::built_ins::BuiltIn;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, Op, VariableId};
use crate::ir::types::{Scalar, Type};
use crate::ir::value::Value;

/// An operand always has a lower id than the node that uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(usize);

/// The most changeable thing that a value depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependence {
    Constant,
    Uniform,
    /// A loop's counter or a texture's size. Such a value is the same in neighbouring pixels, but cannot be hoisted.
    SameInNeighbours,
    /// The pixel's position, or a varying.
    Pixel,
    Unknown,
}

pub struct Node {
    /// The tree has no operator for a value that is known only by its dependence, so `Op::Error` stands for that.
    pub op: Op,
    /// For a call: the arguments, and then the values of `globals`.
    pub operands: Vec<ValueId>,
    /// For a call, the globals that the callee reads.
    pub globals: Vec<VariableId>,
    pub ty: Type,
    pub dependence: Dependence,
    /// The value, if every device computes exactly this constant.
    pub folded: Option<Expr>,
    /// A driver may fuse or reorder the value's last operation with the operation that uses it. Hoisting such a value would
    /// change its rounding, which a hash would turn into another number.
    pub may_fuse: bool,
    /// A bound on the loop iterations that it takes to compute the value.
    pub iterations: f64,
}

/// The operator, the operands and the type.
type Key = (Vec<u64>, Type);

#[derive(Default)]
pub struct Values {
    nodes: Vec<Node>,
    known: HashMap<Key, ValueId>,
}

impl Index<ValueId> for Values {
    type Output = Node;

    fn index(&self, id: ValueId) -> &Node {
        &self.nodes[id.0]
    }
}

fn bits(value: &Value) -> u64 {
    match value {
        Value::Float(number) => number.to_bits().into(),
        other => other.as_uint().into(),
    }
}

fn key_of(op: &Op, ty: &Type) -> Vec<u64> {
    match op {
        // Every use of a table shares one allocation, which the node keeps alive.
        Op::Constant(values) if ty.is_aggregate() => vec![0, values.as_ptr() as u64],
        Op::Constant(values) => std::iter::once(1).chain(values.iter().map(bits)).collect(),
        Op::Variable(id) => vec![2, id.0 as u64],
        Op::Unary(op) => vec![3, *op as u64],
        Op::Binary(op) => vec![4, *op as u64],
        Op::Call(callee) => vec![5, callee.0 as u64],
        Op::BuiltIn(function) => vec![6, *function as u64],
        Op::Field(number) => vec![7, *number as u64],
        Op::Swizzle(lanes) => vec![8, u32::from_ne_bytes(*lanes).into()],
        Op::Select => vec![9],
        Op::Construct => vec![10],
        Op::Index => vec![11],
        Op::Error | Op::Assign(_) | Op::AssignAfter(_) | Op::Sequence | Op::Length => vec![12],
    }
}

impl Values {
    fn push(&mut self, node: Node) -> ValueId {
        self.nodes.push(node);
        ValueId(self.nodes.len() - 1)
    }

    fn intern(&mut self, node: Node) -> ValueId {
        let mut key = key_of(&node.op, &node.ty);
        key.extend(node.operands.iter().map(|operand| operand.0 as u64));
        let next = ValueId(self.nodes.len());
        let id = *self.known.entry((key, node.ty.clone())).or_insert(next);
        if id == next { self.push(node) } else { id }
    }

    fn leaf(op: Op, ty: &Type, dependence: Dependence, folded: Option<Expr>) -> Node {
        Node {
            op,
            operands: Vec::new(),
            globals: Vec::new(),
            ty: ty.clone(),
            dependence,
            folded,
            may_fuse: false,
            iterations: 0.0,
        }
    }

    /// All unknown values of a type share an id, so equal ids do not prove that two unknown values are equal.
    pub fn unknown(&mut self, ty: &Type) -> ValueId {
        self.intern(Self::leaf(Op::Error, ty, Dependence::Unknown, None))
    }

    /// The counter of a loop. `is_whole` says that it only ever holds whole numbers, which the result records as a `floor`.
    pub fn counter(&mut self, ty: &Type, is_whole: bool) -> ValueId {
        let counter = self.push(Self::leaf(Op::Error, ty, Dependence::SameInNeighbours, None));
        if is_whole { self.operation(Op::BuiltIn(BuiltIn::Floor), vec![counter], ty) } else { counter }
    }

    pub fn constant(&mut self, constant: &Expr) -> ValueId {
        self.intern(Self::leaf(
            constant.op.clone(),
            &constant.ty,
            Dependence::Constant,
            Some(constant.clone()),
        ))
    }

    /// A variable's value when the stage starts.
    pub fn input(
        &mut self,
        id: VariableId,
        ty: &Type,
        dependence: Dependence,
        folded: Option<Expr>,
    ) -> ValueId {
        self.intern(Self::leaf(Op::Variable(id), ty, dependence, folded))
    }

    pub fn dependence_of(&self, values: &[ValueId]) -> Dependence {
        values.iter().map(|&id| self[id].dependence).max().unwrap_or(Dependence::Constant)
    }

    /// The result of an operator or a built-in function with no side effects.
    pub fn operation(&mut self, op: Op, operands: Vec<ValueId>, ty: &Type) -> ValueId {
        let dependence = self.dependence_of(&operands);
        // A vector that is known in part is kept, since the code may go on to use only that part.
        let keeps_parts = matches!(op, Op::Construct | Op::Swizzle(_))
            && operands.iter().any(|&operand| self[operand].op != Op::Error);
        if dependence == Dependence::Unknown && !keeps_parts {
            return self.unknown(ty);
        }
        if let Op::Swizzle(lanes) = op
            && let Some(parts) = self.scalars_of(operands[0])
        {
            let picked: Vec<_> =
                lanes[..ty.components()].iter().map(|&lane| parts[usize::from(lane)]).collect();
            return if ty.is_scalar() { picked[0] } else { self.operation(Op::Construct, picked, ty) };
        }
        let folded = if dependence == Dependence::Constant { self.fold(&op, &operands, ty) } else { None };
        let may_fuse = dependence != Dependence::Constant && self.may_fuse(&op, &operands, ty);
        let iterations = self.iterations_of(&operands);
        self.intern(Node { operands, may_fuse, iterations, ..Self::leaf(op, ty, dependence, folded) })
    }

    fn may_fuse(&self, op: &Op, operands: &[ValueId], ty: &Type) -> bool {
        match op {
            _ if ty.scalar() != Some(Scalar::Float) || ty.is_matrix() => false,
            Op::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide) => true,
            Op::Construct | Op::Swizzle(_) | Op::Unary(_) => operands.iter().any(|&part| self[part].may_fuse),
            _ => false,
        }
    }

    fn iterations_of(&self, values: &[ValueId]) -> f64 {
        values.iter().map(|&id| self[id].iterations).sum()
    }

    /// The result of a call that has no side effects, and depends only on its arguments and on these globals.
    /// `iterations` bounds the callee's own loops.
    pub fn call(
        &mut self,
        call: &Expr,
        operands: Vec<ValueId>,
        globals: Vec<VariableId>,
        iterations: f64,
    ) -> ValueId {
        let leaf = Self::leaf(call.op.clone(), &call.ty, self.dependence_of(&operands), None);
        let iterations = iterations + self.iterations_of(&operands);
        self.intern(Node { operands, globals, iterations, ..leaf })
    }

    pub fn lane(&mut self, vector: ValueId, lane: u8) -> ValueId {
        let Type::Vector(scalar, 2..) = self[vector].ty else { return vector };
        self.operation(Op::Swizzle([lane, 0, 0, 0]), vec![vector], &Type::Vector(scalar, 1))
    }

    /// The components of a vector that was constructed from scalars of its own type.
    fn scalars_of(&self, vector: ValueId) -> Option<Vec<ValueId>> {
        let Node { op: Op::Construct, operands, ty: Type::Vector(scalar, width), .. } = &self[vector] else {
            return None;
        };
        let is_component = |&operand: &ValueId| self[operand].ty == Type::Vector(*scalar, 1);
        (operands.len() == usize::from(*width) && operands.iter().all(is_component)).then(|| operands.clone())
    }

    fn fold(&self, op: &Op, operands: &[ValueId], ty: &Type) -> Option<Expr> {
        use BuiltIn::{Abs, Clamp, Floor, Max, Min, Mod};
        let operands: Vec<_> = operands.iter().map(|&id| self[id].folded.clone()).collect::<Option<_>>()?;
        let folded = match op {
            Op::Select => operands[if operands[0].as_constant()?[0].as_bool() { 1 } else { 2 }].clone(),
            // A device may compute any other function less exactly.
            Op::BuiltIn(function) if !matches!(function, Abs | Clamp | Floor | Max | Min | Mod) => {
                return None;
            }
            _ => Expr::new(op.clone(), operands, ty.clone(), TokenRange::default()).refolded(),
        };
        folded.as_constant().is_some().then_some(folded)
    }

    /// The value of a scalar constant.
    pub fn number(&self, id: ValueId) -> Option<f64> {
        self[id].folded.as_ref()?.as_number()
    }
}
