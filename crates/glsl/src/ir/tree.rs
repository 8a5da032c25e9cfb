//! The typed tree that checking produces and lowering rewrites.
//!
//! Names are resolved to numbers, so it has no scopes: a function simply lists its locals.

use std::ops::{Index, IndexMut};
use std::sync::{Arc, OnceLock};

use super::built_ins::BuiltIn;
use super::operator::{BinaryOp, UnaryOp};
use super::packing::Packing;
use super::types::Type;
use super::value::Value;
use crate::front::token::At;
use crate::interface::Interpolation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

/// All the scalars of a value in order, whatever its type.
pub type Constant = Arc<[Value]>;

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Error,
    Constant(Constant),
    Variable(VariableId),
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// The `?:` operator.
    Select,
    Assign(Option<BinaryOp>),
    /// A compound assignment whose value is the old one, as `x++` is.
    AssignAfter(BinaryOp),
    Sequence,
    Call(FunctionId),
    BuiltIn(BuiltIn),
    Construct,
    Field(usize),
    /// As many lanes count as the result is wide.
    Swizzle([u8; 4]),
    Index,
    /// Of an array whose length is that of its storage.
    Length,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub op: Op,
    pub operands: Vec<Expr>,
    pub ty: Type,
    pub at: At,
}

#[derive(Clone, Debug)]
pub struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<Value>>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Eval(Expr),
    /// A local is declared here with no initialiser.
    Declare(VariableId, At),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// Runs `body` and then `step` until a `break`. A `continue` goes on with `step`.
    Loop {
        body: Vec<Stmt>,
        step: Vec<Stmt>,
        /// Its keyword, with the brackets after a `for` or a `while`.
        head: At,
    },
    Switch(Expr, Vec<Case>),
    Break,
    Continue,
    Discard(At),
    Return(Option<Expr>),
}

/// How an input or output finds its partner.
#[derive(Clone, Debug, Default)]
pub struct Port {
    pub link_name: String,
    pub location: Option<u32>,
    /// Tells apart the varyings that share a location.
    pub component: i64,
    pub interpolation: Option<Interpolation>,
}

#[derive(Clone, Debug)]
pub enum Role {
    Local,
    Global,
    Uniform,
    Input(Port),
    Output(Port),
    /// A whole `buffer` block, as a struct of the block's name.
    Storage(Packing),
    Shared,
    /// One of the `gl_` variables, as the user sees it.
    BuiltIn,
    /// Declared in the printed interface or by naga itself, under exactly this name.
    External,
}

impl Role {
    /// Other invocations see it too.
    pub fn is_memory(&self) -> bool {
        matches!(self, Self::Storage(_) | Self::Shared)
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Arc<str>,
    pub ty: Type,
    pub role: Role,
    pub is_read_only: bool,
    /// Of a global or a uniform.
    pub initialiser: Option<Expr>,
    /// Of an image, as its `layout` states it.
    pub format: Option<Arc<str>>,
    pub at: At,
}

impl Variable {
    pub fn new(name: impl Into<Arc<str>>, ty: Type, role: Role, at: At) -> Self {
        Self { name: name.into(), ty, role, is_read_only: false, initialiser: None, format: None, at }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

impl Direction {
    /// What stands before a parameter's type.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::In => "",
            Self::Out => "out ",
            Self::InOut => "inout ",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Arc<str>,
    pub result: Type,
    pub parameters: Vec<(VariableId, Direction)>,
    pub locals: Vec<VariableId>,
    pub body: Vec<Stmt>,
    pub is_defined: bool,
    /// It comes from our own library, whose built-in calls need no replacing.
    pub is_library: bool,
    pub at: At,
}

#[derive(Clone, Default)]
pub struct Module {
    pub variables: Vec<Variable>,
    functions: Vec<Function>,
    /// Whom each function calls, if that was asked since it last changed. Most of a walk's time goes to fetching the tree from memory.
    callees: Vec<OnceLock<Vec<FunctionId>>>,
    /// Of a compute stage, once a `layout` has stated it.
    pub workgroup_size: Option<[u32; 3]>,
}

impl Module {
    pub fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.variables.push(variable);
        VariableId(self.variables.len() - 1)
    }

    pub fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        self.callees.push(OnceLock::new());
        FunctionId(self.functions.len() - 1)
    }

    pub fn function_count(&self) -> usize {
        self.functions.len()
    }

    /// In the order of the calls.
    pub fn callees(&self, function: FunctionId) -> &[FunctionId] {
        self.callees[function.0]
            .get_or_init(|| self.calls_in(function).into_iter().map(|(callee, _)| callee).collect())
    }

    pub fn variable_ids(&self) -> impl Iterator<Item = VariableId> + use<> {
        (0..self.variables.len()).map(VariableId)
    }

    pub fn read(&self, id: VariableId, at: At) -> Expr {
        Expr::new(Op::Variable(id), Vec::new(), self[id].ty.clone(), at)
    }

    /// Adds a local to a function, and returns an expression that names it.
    pub fn temporary(&mut self, function: FunctionId, ty: Type, at: At) -> Expr {
        let id = self.add_variable(Variable::new("temporary", ty, Role::Local, at));
        self[function].locals.push(id);
        self.read(id, at)
    }
}

impl Index<VariableId> for Module {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }
}

impl IndexMut<VariableId> for Module {
    fn index_mut(&mut self, id: VariableId) -> &mut Variable {
        &mut self.variables[id.0]
    }
}

impl Index<FunctionId> for Module {
    type Output = Function;

    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.0]
    }
}

impl IndexMut<FunctionId> for Module {
    fn index_mut(&mut self, id: FunctionId) -> &mut Function {
        self.callees[id.0].take();
        &mut self.functions[id.0]
    }
}
