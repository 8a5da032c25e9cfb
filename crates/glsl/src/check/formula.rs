//! GLSL expressions outside a shader, such as a default value in a comment or a buffer's size expression.

use std::fmt;
use std::sync::Arc;

use grimoire_diagnostics::Sources;
use serde::{Serialize, Serializer};

use super::Checker;
use crate::front::parse::parse_expression;
use crate::front::preprocess::{IncludePaths, Preprocessor};
use crate::front::syntax::{self, ExprKind};
use crate::front::token::TokenRange;
use crate::front::version::Version;
use crate::interface::Stage;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, Module, Op, VariableId};
use crate::ir::types::{Scalar, Type};
use crate::ir::value::Value;

/// Limits the depth of the tree, so that a thread with an ordinary stack can walk it.
const MAX_BYTES: usize = 400;
const VERSION: Version = Version { number: 460 };

/// Arithmetic on floats, in which `$name` is a variable and `1/2` is a half.
#[derive(Clone)]
pub struct Formula {
    text: Arc<str>,
    tree: Arc<Expr>,
    /// Each variable's name and default value.
    variables: Arc<[(String, f64)]>,
}

/// A formula is serialised as its text and its variables, from which the tree follows.
impl Serialize for Formula {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&*self.text, &*self.variables).serialize(serializer)
    }
}

/// A formula as plain data, for a host that must evaluate it in another language.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Term {
    /// A constant. A bool is 0 or 1.
    Number(f64),
    /// A variable.
    Variable {
        /// The name, without its `$`.
        name: String,
        /// The value that the variable has unless it is overridden.
        default: f64,
    },
    /// An operation on scalars.
    Operation {
        /// An operator such as `+` or `?:`, a built-in function's name, or the type of a conversion. Negation is `-` with
        /// one operand.
        operator: String,
        /// The operands, in order.
        operands: Vec<Term>,
    },
}

impl Formula {
    /// The formula as a tree. `None` if it computes with anything but scalars.
    pub fn to_term(&self) -> Option<Term> {
        self.term_of(&self.tree)
    }

    fn term_of(&self, expr: &Expr) -> Option<Term> {
        let operator = match expr.op {
            _ if !expr.ty.is_scalar() => return None,
            Op::Constant(_) => return expr.as_number().map(Term::Number),
            Op::Variable(VariableId(position)) => {
                let (name, default) = self.variables[position].clone();
                return Some(Term::Variable { name, default });
            }
            Op::Unary(operator) => operator.text().into(),
            Op::Binary(operator) => operator.text().into(),
            Op::Select => "?:".into(),
            Op::BuiltIn(function) => function.name().into(),
            Op::Construct => expr.ty.to_string(),
            _ => return None,
        };
        let operands = expr.operands.iter().map(|operand| self.term_of(operand)).collect::<Option<_>>()?;
        Some(Term::Operation { operator, operands })
    }

    /// Parses and checks `text`, given each variable's name and default value. The error says what is wrong with the text.
    pub fn new(text: &str, variables: &[(String, f64)]) -> Result<Self, String> {
        let names: Vec<_> = variables.iter().map(|(name, _)| format!("_{name}")).collect();
        let tree =
            checked(&text.replace('$', "_"), &names, true).map_err(|cause| cause.replace("`_", "`$"))?;
        if !tree.ty.is_scalar() {
            return Err(format!("it is {}, and not a number", tree.ty.a()));
        }
        Ok(Self { text: text.into(), tree: tree.into(), variables: variables.into() })
    }

    /// The formula as it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Evaluates the formula. `override_of` may override a variable's default value. The error says why there is no result.
    pub fn value(&self, override_of: &dyn Fn(&str) -> Option<f64>) -> Result<f64, &'static str> {
        let value_of = |VariableId(position)| {
            let (name, default) = &self.variables[position];
            override_of(name).unwrap_or(*default)
        };
        let result = evaluate(&self.tree, &value_of)?;
        let number = result.as_number();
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

/// Evaluates a constant expression such as `vec2(0.5)` to its components. The error says what is wrong with the text.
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
    let mut errors = Vec::new();
    let mut module = Module::default();
    let tree = parse_expression(&stream, 0, VERSION, &mut errors).map(|mut syntax| {
        let mut checker = Checker::new(&mut module, &stream, &mut errors, Stage::Vertex, VERSION);
        if has_only_floats {
            make_floats(&mut syntax);
        }
        for name in names {
            checker.declare_host_uniform(name, Type::FLOAT, TokenRange::default());
        }
        checker.expression(&syntax)
    });
    if let Some(error) = errors.into_iter().next() {
        return Err(error.notes.iter().fold(error.message, |lines, note| lines + "\n" + &note.text));
    }
    match tree {
        Some(tree) if module.variables.len() == variables.len() => Ok(tree),
        _ => Err("it is not an expression".into()),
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
