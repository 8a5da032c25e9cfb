//! Constructors of typed expressions. Each constructor takes operands that are already type-checked, and folds constants.
//!
//! This crate does all constant folding itself, since naga's evaluator rejects overflow and NaN, and lacks many functions.

use super::built_ins::BuiltIn;
use super::fold;
use super::operator::{BinaryOp, UnaryOp};
use super::tree::{ConstantValues, Expr, Op, Stmt};
use super::types::{Scalar, Type};
use super::value::Value;
use crate::front::token::TokenRange;

/// The type of `left op right`, if the operator accepts those shapes. The scalar types must already agree.
pub fn binary_type(op: BinaryOp, left: &Type, right: &Type) -> Option<Type> {
    use Type::{Matrix, Vector};
    if op.is_equality() || op.is_ordering() || op.is_logical() {
        return (left == right).then_some(Type::BOOL);
    }
    match (op, left, right) {
        (_, _, Vector(_, 1)) => Some(left.clone()),
        (_, Vector(_, 1), _) => (!op.is_shift()).then(|| right.clone()),
        (_, Vector(_, a), Vector(_, b)) => (a == b).then(|| left.clone()),
        (BinaryOp::Multiply, Vector(_, width), Matrix { columns, rows }) => {
            (width == rows).then(|| Type::vec(*columns))
        }
        (BinaryOp::Multiply, Matrix { columns, rows }, Vector(_, width)) => {
            (width == columns).then(|| Type::vec(*rows))
        }
        (BinaryOp::Multiply, Matrix { columns: inner, rows }, Matrix { columns, rows: other }) => {
            (inner == other).then_some(Matrix { columns: *columns, rows: *rows })
        }
        _ => (left == right).then(|| left.clone()),
    }
}

pub fn constants(operands: &[Expr]) -> Option<Vec<&[Value]>> {
    operands.iter().map(Expr::as_constant).collect()
}

impl Expr {
    pub fn new(op: Op, operands: Vec<Expr>, ty: Type, at: TokenRange) -> Self {
        Self { op, operands, ty, at }
    }

    pub fn error(at: TokenRange) -> Self {
        Self::new(Op::Error, Vec::new(), Type::Error, at)
    }

    pub fn is_error(&self) -> bool {
        self.ty == Type::Error
    }

    pub fn constant(values: impl Into<ConstantValues>, ty: Type, at: TokenRange) -> Self {
        Self::new(Op::Constant(values.into()), Vec::new(), ty, at)
    }

    pub fn literal(value: Value, at: TokenRange) -> Self {
        Self::constant([value], Type::Vector(value.scalar(), 1), at)
    }

    pub fn int(value: i32, at: TokenRange) -> Self {
        Self::literal(Value::Int(value), at)
    }

    pub fn uint(value: u32, at: TokenRange) -> Self {
        Self::literal(Value::Uint(value), at)
    }

    /// A scalar, vector or matrix with `number` in every component.
    pub fn filled(ty: &Type, number: i32, at: TokenRange) -> Self {
        let value = Value::Int(number).convert(ty.scalar().expect("only numbers are filled"));
        Self::constant(vec![value; ty.components()], ty.clone(), at)
    }

    pub fn is_zero(&self) -> bool {
        self.as_constant().is_some_and(|values| values.iter().all(|value| value.as_number() == 0.0))
    }

    pub fn as_constant(&self) -> Option<&[Value]> {
        if let Op::Constant(values) = &self.op { Some(values) } else { None }
    }

    /// The first component of a constant.
    pub fn as_number(&self) -> Option<f64> {
        Some(self.as_constant()?[0].as_number())
    }

    pub fn placed(self, at: TokenRange) -> Self {
        Self { at, ..self }
    }

    pub fn unary(op: UnaryOp, operand: Self) -> Self {
        let ty = operand.ty.clone();
        let at = operand.at;
        match operand.as_constant() {
            Some(values) => {
                Self::constant(values.iter().map(|value| value.unary(op)).collect::<ConstantValues>(), ty, at)
            }
            None => Self::new(Op::Unary(op), vec![operand], ty, at),
        }
    }

    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        let ty = binary_type(op, &left.ty, &right.ty).expect("the operands were checked");
        let at = left.at;
        match (left.as_constant(), right.as_constant()) {
            (Some(a), Some(b)) => Self::constant(fold::binary(op, (a, &left.ty), (b, &right.ty)), ty, at),
            _ => Self::new(Op::Binary(op), vec![left, right], ty, at),
        }
    }

    pub fn select(condition: Self, accept: Self, reject: Self) -> Self {
        let ty = accept.ty.clone();
        let at = condition.at;
        match (condition.as_constant(), accept.as_constant(), reject.as_constant()) {
            (Some([Value::Bool(true)]), Some(_), _) => accept,
            (Some([Value::Bool(false)]), _, Some(_)) => reject,
            _ => Self::new(Op::Select, vec![condition, accept, reject], ty, at),
        }
    }

    pub fn construct(ty: Type, arguments: Vec<Self>, at: TokenRange) -> Self {
        match constants(&arguments) {
            Some(values) => Self::constant(fold::construct(&ty, &values, &arguments[0].ty), ty, at),
            None => Self::new(Op::Construct, arguments, ty, at),
        }
    }

    /// Converts the components, or repeats a scalar, as a constructor would.
    pub fn cast(self, ty: &Type) -> Self {
        let at = self.at;
        if self.ty == *ty { self } else { Self::construct(ty.clone(), vec![self], at) }
    }

    pub fn with_scalar(self, scalar: Scalar) -> Self {
        let ty = self.ty.with_scalar(scalar);
        self.cast(&ty)
    }

    pub fn built_in(function: BuiltIn, arguments: Vec<Self>, ty: Type, at: TokenRange) -> Self {
        match constants(&arguments).and_then(|values| function.fold(&values, &ty)) {
            Some(values) => Self::constant(values, ty, at),
            None => Self::new(Op::BuiltIn(function), arguments, ty, at),
        }
    }

    fn part(self, op: Op, index: Option<Self>, ty: Type, first_component: Option<usize>) -> Self {
        let at = self.at;
        match self.as_constant().zip(first_component) {
            Some((values, first)) => Self::constant(&values[first..first + ty.components()], ty, at),
            None => Self::new(op, std::iter::once(self).chain(index).collect(), ty, at),
        }
    }

    pub fn field(self, index: usize) -> Self {
        let fields = self.ty.fields();
        let first =
            self.as_constant().map(|_| fields[..index].iter().map(|field| field.ty.components()).sum());
        let ty = fields[index].ty.clone();
        self.part(Op::Field(index), None, ty, first)
    }

    pub fn lanes(&self) -> Option<&[u8]> {
        if let Op::Swizzle(lanes) = &self.op { Some(&lanes[..self.ty.components()]) } else { None }
    }

    /// Applies a swizzle. Nested swizzles are merged, so that the result can be assigned to.
    pub fn swizzle(self, lanes: &[u8]) -> Self {
        let ty = Type::Vector(self.ty.scalar().expect("a vector is swizzled"), lanes.len() as u8);
        let at = self.at;
        if let Some(values) = self.as_constant() {
            return Self::constant(
                lanes.iter().map(|&lane| values[usize::from(lane)]).collect::<ConstantValues>(),
                ty,
                at,
            );
        }
        if self.ty.is_scalar() {
            return self.cast(&ty);
        }
        let mut picked = [0; 4];
        for (slot, &lane) in picked.iter_mut().zip(lanes) {
            *slot = self.lanes().map_or(lane, |inner| inner[usize::from(lane)]);
        }
        let operands = if self.lanes().is_some() { self.operands } else { vec![self] };
        Self::new(Op::Swizzle(picked), operands, ty, at)
    }

    /// The first `width` components of a vector.
    pub fn leading(self, width: u8) -> Self {
        if self.ty.width() == width { self } else { self.swizzle(&[0, 1, 2, 3][..width.into()]) }
    }

    pub fn index(self, index: Self) -> Self {
        let (element, length) = self.ty.element().expect("the base was checked");
        let known =
            index.as_number().map(|number| number.clamp(0.0, f64::from(length.wrapping_sub(1))) as usize);
        match (known, self.lanes()) {
            (Some(lane), _) if self.ty.width() > 0 => self.swizzle(&[lane as u8]),
            (None, Some(lanes)) => {
                let lanes: ConstantValues = lanes.iter().map(|&lane| Value::Int(lane.into())).collect();
                let table = Self::constant(lanes, self.ty.with_scalar(Scalar::Int), self.at);
                let [vector] = self.into_operands();
                vector.index(table.index(index))
            }
            _ => {
                let first = known.map(|known| known * element.components());
                self.part(Op::Index, Some(index), element, first)
            }
        }
    }

    /// An expression for each field or element.
    pub fn parts(&self) -> Vec<Self> {
        match self.ty.element() {
            Some((_, length)) => {
                (0..length as i32).map(|n| self.clone().index(Self::int(n, self.at))).collect()
            }
            None => (0..self.ty.fields().len()).map(|n| self.clone().field(n)).collect(),
        }
    }

    /// Folds an expression again after its operands were replaced.
    pub fn refolded(self) -> Self {
        let Self { op, mut operands, ty, at } = self;
        match op {
            Op::Unary(op) => Self::unary(op, operands.remove(0)),
            Op::Binary(op) => Self::binary(op, operands.remove(0), operands.remove(0)),
            Op::BuiltIn(function) => Self::built_in(function, operands, ty, at),
            Op::Construct => Self::construct(ty, operands, at),
            Op::Field(n) => operands.remove(0).field(n),
            Op::Swizzle(lanes) => operands.remove(0).swizzle(&lanes[..ty.components()]),
            Op::Index => operands.remove(0).index(operands.remove(0)),
            _ => Self::new(op, operands, ty, at),
        }
        .placed(at)
    }

    pub fn assign(self, value: Self) -> Self {
        let ty = self.ty.clone();
        let at = value.at;
        Self::new(Op::Assign(None), vec![self, value], ty, at)
    }

    pub fn store(self, value: Self) -> Stmt {
        Stmt::Eval(self.assign(value))
    }

    pub fn sequence(items: Vec<Self>) -> Self {
        let last = &items[items.len() - 1];
        match constants(&items) {
            Some(_) => last.clone(),
            None => {
                let ty = last.ty.clone();
                let at = last.at;
                Self::new(Op::Sequence, items, ty, at)
            }
        }
    }
}
