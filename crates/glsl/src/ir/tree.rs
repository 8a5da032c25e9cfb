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
use crate::front::token::TokenRange;
use crate::interface::Interpolation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

/// All the scalars of a value in order, whatever its type.
pub type ConstantValues = Arc<[Value]>;

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Error,
    Constant(ConstantValues),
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
    /// The selected components. Only as many entries are used as the result has components.
    Swizzle([u8; 4]),
    Index,
    /// `.length()` of a runtime-sized array in a storage block.
    Length,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub op: Op,
    pub operands: Vec<Expr>,
    pub ty: Type,
    pub at: TokenRange,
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
    Declare(VariableId, TokenRange),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// Repeats `body` and then `step` until a `break`. A `continue` jumps to `step`.
    Loop {
        body: Vec<Stmt>,
        step: Vec<Stmt>,
        /// The loop's keyword, with the parenthesised header of a `for` or a `while`.
        head: TokenRange,
    },
    Switch(Expr, Vec<Case>),
    Break,
    Continue,
    Discard(TokenRange),
    Return(Option<Expr>),
}

/// The name, location and interpolation by which an input or an output is linked.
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
    /// A `gl_` variable, as the user's code sees it.
    BuiltIn,
    /// A variable that the printed interface declares, or a `gl_` variable of naga's own.
    External,
}

impl Role {
    /// Whether other invocations see the variable too.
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
    /// The initial value of a global or a uniform.
    pub initialiser: Option<Expr>,
    /// An image's format, as its `layout` states it.
    pub format: Option<Arc<str>>,
    pub at: TokenRange,
}

impl Variable {
    pub fn new(name: impl Into<Arc<str>>, ty: Type, role: Role, at: TokenRange) -> Self {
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
    /// The qualifier to print before a parameter's type.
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
    /// The function is the compiler's own, so its built-in calls need no replacing.
    pub is_library: bool,
    pub at: TokenRange,
}

#[derive(Clone, Default)]
pub struct Module {
    pub variables: Vec<Variable>,
    functions: Vec<Function>,
    /// A cache of each function's callees, cleared when the function changes. Walking the tree again is slow, mostly because
    /// of CPU cache misses.
    callees: Vec<OnceLock<Vec<FunctionId>>>,
    /// A compute stage's workgroup size, once a `layout` has stated it.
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

    /// The functions that `function` calls, in the order of the calls.
    pub fn callees(&self, function: FunctionId) -> &[FunctionId] {
        self.callees[function.0]
            .get_or_init(|| self.calls_in(function).into_iter().map(|(callee, _)| callee).collect())
    }

    pub fn variable_ids(&self) -> impl Iterator<Item = VariableId> + use<> {
        (0..self.variables.len()).map(VariableId)
    }

    pub fn read(&self, id: VariableId, at: TokenRange) -> Expr {
        Expr::new(Op::Variable(id), Vec::new(), self[id].ty.clone(), at)
    }

    /// Adds a local to a function, and returns an expression that names it.
    pub fn temporary(&mut self, function: FunctionId, ty: Type, at: TokenRange) -> Expr {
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
