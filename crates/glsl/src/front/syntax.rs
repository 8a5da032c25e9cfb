//! The syntax tree: the program as written, with no names resolved.

use super::token::{Symbol, TokenRange};
use crate::interface::Interpolation;
use crate::ir::operator::{BinaryOp, UnaryOp};
use crate::ir::value::Value;

#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub at: TokenRange,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub at: TokenRange,
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(Value),
    Name(Symbol),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    /// `++` or `--`.
    Step {
        op: BinaryOp,
        is_prefix: bool,
        target: Box<Expr>,
    },
    Select(Box<Expr>, Box<Expr>, Box<Expr>),
    Sequence(Vec<Expr>),
    /// A function or a constructor; only an array's constructor has dimensions.
    Call(Name, Vec<ArrayDimension>, Vec<Expr>),
    Member(Box<Expr>, Name),
    Length(Box<Expr>),
    Index(Box<Expr>, Box<Expr>),
    /// An initialiser in braces.
    List(Vec<Expr>),
}

/// A pair of square brackets in a type.
#[derive(Debug)]
pub struct ArrayDimension {
    pub length: Option<Expr>,
    pub at: TokenRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    In,
    Out,
    InOut,
    Uniform,
    Attribute,
    Varying,
    Buffer,
    Shared,
}

#[derive(Debug, Default)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_readonly: bool,
    pub storage: Option<(Storage, TokenRange)>,
    pub interpolation: Option<Interpolation>,
    pub layout: Vec<(Name, Option<Expr>)>,
}

#[derive(Debug)]
pub enum BaseType {
    Named(Name),
    Struct { name: Option<Name>, members: Vec<Declaration>, at: TokenRange },
}

#[derive(Debug)]
pub struct TypeSyntax {
    pub qualifiers: Qualifiers,
    pub base: BaseType,
    pub dimensions: Vec<ArrayDimension>,
    pub at: TokenRange,
}

#[derive(Debug)]
pub struct Declarator {
    pub name: Name,
    pub dimensions: Vec<ArrayDimension>,
    pub initialiser: Option<Expr>,
}

#[derive(Debug)]
pub struct Declaration {
    pub ty: TypeSyntax,
    pub declarators: Vec<Declarator>,
}

#[derive(Debug)]
pub struct Parameter {
    pub ty: TypeSyntax,
    pub name: Option<Name>,
    pub dimensions: Vec<ArrayDimension>,
}

#[derive(Debug)]
pub struct Function {
    pub result: TypeSyntax,
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub body: Option<Vec<Stmt>>,
}

/// A `uniform`, `buffer`, `in` or `out` block.
#[derive(Debug)]
pub struct Block {
    pub qualifiers: Qualifiers,
    pub name: Name,
    pub members: Vec<Declaration>,
    pub instance: Option<Declarator>,
}

#[derive(Debug)]
pub enum Condition {
    Expr(Expr),
    Declaration(Declaration),
}

#[derive(Debug)]
pub enum Stmt {
    Empty,
    Expr(Expr),
    Declaration(Box<Declaration>),
    Function(Box<Function>),
    InterfaceBlock(Box<Block>),
    /// Standalone qualifiers, as in `layout(local_size_x = 64) in;`.
    Layout(Box<Qualifiers>),
    Compound(Vec<Stmt>),
    If(Expr, Box<Stmt>, Option<Box<Stmt>>),
    /// `for` or `while`.
    For {
        start: Box<Stmt>,
        condition: Option<Box<Condition>>,
        step: Option<Expr>,
        body: Box<Stmt>,
        head: TokenRange,
    },
    DoWhile(TokenRange, Box<Stmt>, Expr),
    Switch(Expr, Vec<Stmt>),
    /// `case`, or `default` when it has no value.
    Label(Option<Expr>, TokenRange),
    Break(TokenRange),
    Continue(TokenRange),
    Discard(TokenRange),
    Return(Option<Expr>, TokenRange),
    /// A statement that failed to parse, with its identifiers, any of which it may have been meant to declare.
    Broken(Vec<Symbol>),
}
