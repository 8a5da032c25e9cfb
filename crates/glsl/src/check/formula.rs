//! Expressions that stand outside a shader: a default in a comment, or the size of a buffer.

use std::fmt;
use std::sync::Arc;

use grimoire_diagnostics::Sources;

use super::Checker;
use crate::front::parse::parse_expression;
use crate::front::preprocess::{IncludePaths, Preprocessor};
use crate::front::syntax::{self, ExprKind};
use crate::front::token::At;
use crate::front::version::Version;
use crate::interface::Stage;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, Module, Op, VariableId};
use crate::ir::types::{Scalar, Type};
use crate::ir::value::Value;

/// It bounds the depth of the tree, which any thread may walk.
const MAX_BYTES: usize = 400;
const VERSION: Version = Version { number: 460 };

/// Arithmetic on floats, in which `$name` is a variable and `1/2` is a half.
#[derive(Clone)]
pub struct Formula {
    text: Arc<str>,
    tree: Arc<Expr>,
    /// Each with the value that it has unless another is given.
    variables: Arc<[(String, f64)]>,
}

impl Formula {
    /// The error says what is wrong with the text.
    pub fn new(text: &str, variables: &[(String, f64)]) -> Result<Self, String> {
        let names: Vec<_> = variables.iter().map(|(name, _)| format!("_{name}")).collect();
        let tree =
            checked(&text.replace('$', "_"), &names, true).map_err(|cause| cause.replace("`_", "`$"))?;
        if !tree.ty.is_scalar() {
            return Err(format!("it is {}, and not a number", tree.ty.a()));
        }
        Ok(Self { text: text.into(), tree: tree.into(), variables: variables.into() })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// `given` may know the value of a variable. The error says why there is no result.
    pub fn value(&self, given: &dyn Fn(&str) -> Option<f64>) -> Result<f64, &'static str> {
        let value_of = |VariableId(position)| {
            let (name, usual) = &self.variables[position];
            given(name).unwrap_or(*usual)
        };
        let result = evaluate(&self.tree, &value_of)?;
        let number = result.as_constant().map(|values| values[0].as_number());
        number.filter(|number| number.is_finite()).ok_or("it does not give a finite number")
    }
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.variables == other.variables
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} with {:?}", self.text, self.variables)
    }
}

/// The components of a constant such as `vec2(0.5)`. The error says what is wrong with the text.
pub fn constant_numbers(text: &str) -> Result<Vec<f64>, String> {
    let value = checked(text, &[], false)?;
    let numbers =
        value.as_constant().map(|values| values.iter().map(|value| value.as_number()).collect::<Vec<_>>());
    numbers
        .filter(|numbers| numbers.iter().all(|number| number.is_finite()))
        .ok_or("it is not a finite constant".into())
}

fn checked(text: &str, variables: &[String], has_only_floats: bool) -> Result<Expr, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("it is longer than the limit of {MAX_BYTES} bytes"));
    }
    let mut sources = Sources::default();
    let file = sources.add_host("expression", text);
    let include_paths = IncludePaths::default();
    let mut preprocessor = Preprocessor::new(&mut sources, &include_paths);
    let names: Vec<_> = variables.iter().map(|name| preprocessor.stream.symbols.intern(name)).collect();
    if text.contains('#') || preprocessor.part(&[file]).is_err() {
        return Err("it is not an expression".into());
    }
    let stream = preprocessor.stream;
    let mut faults = Vec::new();
    let mut module = Module::default();
    let tree = parse_expression(&stream, 0, VERSION, &mut faults).map(|mut syntax| {
        let mut checker = Checker::new(&mut module, &stream, &mut faults, Stage::Vertex, VERSION);
        if has_only_floats {
            make_floats(&mut syntax);
        }
        for name in names {
            checker.declare_host_uniform(name, Type::FLOAT, At::default());
        }
        checker.expression(&syntax)
    });
    match faults.into_iter().next() {
        Some(fault) => {
            Err([vec![fault.message.replace("the shader", "it")], fault.notes].concat().join("\n"))
        }
        None => {
            tree.filter(|_| module.variables.len() == variables.len()).ok_or("it is not an expression".into())
        }
    }
}

fn make_floats(expr: &mut syntax::Expr) {
    let operands: Vec<&mut syntax::Expr> = match &mut expr.kind {
        ExprKind::Literal(value) if value.scalar().is_integer() => {
            return *value = value.convert(Scalar::Float);
        }
        ExprKind::Unary(_, operand) => vec![operand],
        ExprKind::Binary(_, left, right) => vec![left, right],
        ExprKind::Select(condition, accept, reject) => vec![condition, accept, reject],
        ExprKind::Call(_, _, arguments) => arguments.iter_mut().collect(),
        _ => Vec::new(),
    };
    for operand in operands {
        make_floats(operand);
    }
}

fn evaluate(expr: &Expr, value_of: &dyn Fn(VariableId) -> f64) -> Result<Expr, &'static str> {
    match expr.op {
        Op::Variable(id) => return Ok(Expr::literal(Value::Float(value_of(id) as f32), expr.at)),
        Op::Select => {
            let is_rejected = evaluate(&expr.operands[0], value_of)?.is_zero();
            return evaluate(&expr.operands[if is_rejected { 2 } else { 1 }], value_of);
        }
        _ => {}
    }
    let operands =
        expr.operands.iter().map(|operand| evaluate(operand, value_of)).collect::<Result<Vec<_>, _>>()?;
    if expr.op == Op::Binary(BinaryOp::Divide) && operands[1].is_zero() {
        return Err("it divides by zero");
    }
    Ok(Expr::new(expr.op.clone(), operands, expr.ty.clone(), expr.at).refolded())
}
