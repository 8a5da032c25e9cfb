//! Abstract interpretation of a lowered stage: follows every call, and finds the value of each expression as far as the
//! code shows it.
//!
//! The body of a loop is followed once, with every variable that the loop writes unknown, except for its counter.

mod expressions;
mod statements;

use super::summary::Summaries;
use super::values::{Dependence, ValueId, Values};
use crate::back::adapt::Lowered;
use crate::ir::built_ins::BuiltIn;
use crate::ir::tree::{Expr, FunctionId, Module, Role, Stmt, VariableId};

/// Following every call can take exponential time, so a larger stage is left as it is written.
const MAX_STEPS: usize = 2_000_000;

/// A call that the interpreter followed. A function has an entry for each path of calls that reaches it.
pub struct FollowedCall<'a> {
    pub function: FunctionId,
    pub body: &'a [Stmt],
    /// The index of the caller's entry, and the call in the caller's body. `None` for the entry point.
    pub site: Option<(usize, &'a Expr)>,
}

/// An expression that computes the same value for every pixel.
pub struct UniformExpression<'a> {
    /// The index of the [`FollowedCall`] in which the expression has this value.
    pub call: usize,
    pub expr: &'a Expr,
    pub value: ValueId,
    /// The estimated number of evaluations for one pixel.
    pub evaluations: f64,
    /// The estimated cost of all those evaluations.
    pub cost: f64,
}

/// A call of a texture function.
pub struct TextureCall {
    pub texture: VariableId,
    pub function: BuiltIn,
    /// The arguments after the sampler.
    pub arguments: Vec<ValueId>,
}

pub struct Interpretation<'a> {
    pub values: Values,
    /// Each variable's value, which in the end is its value after the entry point has run.
    pub variables: Vec<ValueId>,
    /// A caller comes before its callees.
    pub calls: Vec<FollowedCall<'a>>,
    /// No expression in the list contains another.
    pub uniform_expressions: Vec<UniformExpression<'a>>,
    pub texture_calls: Vec<TextureCall>,
    /// Whether the code calls `dFdx` or its like.
    pub takes_derivatives: bool,
    /// The estimated cost of one invocation.
    pub cost: f64,
    /// The most iterations that all loops together can run, which may be infinite. While a call or a loop's body is being
    /// followed, only its own loops count.
    pub most_iterations: f64,
}

struct Interpreter<'a> {
    module: &'a Module,
    summaries: Summaries,
    found: Interpretation<'a>,
    /// Each assignment's variable and its earlier value, so that a branch can be undone.
    undo_log: Vec<(VariableId, ValueId)>,
    current_call: usize,
    /// The value of the last `return`.
    result: Option<ValueId>,
    /// The estimated number of times that the current statement runs for one pixel.
    evaluations: f64,
    steps: usize,
}

/// `vertex` is the vertex number to assume. `None` if the stage is too large.
pub fn interpret(stage: &Lowered, vertex: Option<u32>) -> Option<Interpretation<'_>> {
    let summaries = Summaries::new(&stage.module, stage.entry);
    let mut values = Values::default();
    let first_value = |id| first_value(stage, &summaries, id, vertex, &mut values);
    let variables = stage.module.variable_ids().map(first_value).collect();
    let mut interpreter = Interpreter {
        module: &stage.module,
        summaries,
        found: Interpretation {
            values,
            variables,
            calls: vec![FollowedCall {
                function: stage.entry,
                body: &stage.module[stage.entry].body,
                site: None,
            }],
            uniform_expressions: Vec::new(),
            texture_calls: Vec::new(),
            takes_derivatives: false,
            cost: 0.0,
            most_iterations: 0.0,
        },
        undo_log: Vec::new(),
        current_call: 0,
        result: None,
        evaluations: 1.0,
        steps: 0,
    };
    interpreter.body(stage.entry);
    (interpreter.steps <= MAX_STEPS).then_some(interpreter.found)
}

fn first_value(
    stage: &Lowered,
    summaries: &Summaries,
    id: VariableId,
    vertex: Option<u32>,
    values: &mut Values,
) -> ValueId {
    let variable = &stage.module[id];
    let ty = &variable.ty;
    let is_written = summaries.of(stage.entry).writes.contains(&id);
    let externals = &stage.externals;
    let initial = variable.initialiser.clone().filter(|value| value.as_constant().is_some());
    match (&variable.role, &*variable.name) {
        (Role::Local, _) => values.unknown(ty),
        (Role::External, _) if externals.block_members.contains(&id) => {
            values.input(id, ty, Dependence::Uniform, None)
        }
        (Role::External, _) if ty.has_sampler() => values.input(id, ty, Dependence::SameInNeighbours, None),
        (Role::External, "gl_VertexIndex") if let Some(vertex) = vertex => {
            values.constant(&Expr::uint(vertex, variable.at))
        }
        (Role::External, name)
            if name == "gl_FragCoord" || externals.inputs.iter().any(|input| input.id == id) =>
        {
            values.input(id, ty, Dependence::Pixel, None)
        }
        (Role::External, _) => values.unknown(ty),
        _ if ty.is_aggregate() && initial.is_some() && !is_written => {
            values.input(id, ty, Dependence::Constant, initial)
        }
        _ if ty.is_aggregate() || ty.scalar().is_none() => values.unknown(ty),
        _ if variable.initialiser.is_none() => values.constant(&Expr::filled(ty, 0, variable.at)),
        _ => match initial {
            Some(initial) => values.constant(&initial),
            None => values.unknown(ty),
        },
    }
}
