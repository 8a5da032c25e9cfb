//! Atomic functions, which naga's IR has and its GLSL front end lacks.
//!
//! The printer writes a placeholder function for each pair of atomic function and word array. After naga has parsed the
//! text, each placeholder gets its real body.

use naga::{
    AddressSpace, AtomicFunction, BinaryOperator, Block, Expression, Function, GlobalVariable, Handle,
    PredeclaredType, Scalar, Span, Statement, Type, TypeInner,
};

use super::fix_up::{add_type, emit};
use crate::ir::built_ins::BuiltIn;
use crate::ir::tree::{FunctionId, Module, Op, VariableId};
use crate::ir::walk::visit_expressions;

const NOWHERE: Span = Span::UNDEFINED;
/// Joins the atomic function's name and the array's number in a placeholder's name. No user function's name can end like
/// that, since the printer appends `_f` and a number.
const SEPARATOR: &str = "_on";

/// Each pair of an atomic function and a word array that the stage calls it on.
pub fn used(module: &Module, entry: FunctionId) -> Vec<(BuiltIn, VariableId)> {
    let mut pairs = Vec::new();
    for id in module.callees_first(entry) {
        visit_expressions(&module[id].body, &mut |expr| {
            if let Op::BuiltIn(function) = expr.op
                && function.writes_memory()
                && let Some(array) = expr.operands[0].root()
                && !pairs.contains(&(function, array))
            {
                pairs.push((function, array));
            }
        });
    }
    pairs
}

pub fn name(function: BuiltIn, array: VariableId) -> String {
    format!("{}{SEPARATOR}{}", function.name(), array.0)
}

pub fn placeholder(function: BuiltIn, array: VariableId, array_name: &str) -> String {
    let expected = if function == BuiltIn::AtomicCompSwap { "uint expected, " } else { "" };
    let head = format!("uint {}(uint at, {expected}uint value)", name(function, array));
    format!("{head} {{ return {array_name}[at]; }} // It is made atomic after parsing.\n")
}

fn atomic_of_placeholder(function: &Function) -> Option<BuiltIn> {
    let (name, number) = function.name.as_ref()?.rsplit_once(SEPARATOR)?;
    number.parse::<usize>().ok()?;
    BuiltIn::named(name)
}

fn array_read_by(placeholder: &Function) -> Option<Handle<GlobalVariable>> {
    let expressions = &placeholder.expressions;
    let (mut part, _) =
        expressions.iter().find(|(_, expression)| matches!(expression, Expression::Access { .. }))?;
    loop {
        match expressions[part] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => part = base,
            Expression::GlobalVariable(array) => return Some(array),
            _ => return None,
        }
    }
}

pub fn fill_placeholders(module: &mut naga::Module) {
    let placeholders = module
        .functions
        .iter()
        .filter_map(|(handle, function)| Some((handle, atomic_of_placeholder(function)?)));
    for (handle, built_in) in placeholders.collect::<Vec<_>>() {
        let array = array_read_by(&module.functions[handle]).expect("a placeholder reads its array");
        make_atomic(module, array);
        let is_in_block = module.global_variables[array].space != AddressSpace::WorkGroup;
        let exchange_result = (built_in == BuiltIn::AtomicCompSwap).then(|| {
            module.generate_predeclared_type(PredeclaredType::AtomicCompareExchangeWeakResult(Scalar::U32))
        });
        let function = &mut module.functions[handle];
        let mut filled = Function {
            name: function.name.take(),
            arguments: std::mem::take(&mut function.arguments),
            result: function.result.take(),
            ..Function::default()
        };
        filled.body = body(&mut filled, built_in, array, is_in_block, exchange_result);
        *function = filled;
    }
}

/// Changes an array's element type to an atomic. Plain loads and stores of the elements stay valid.
fn make_atomic(module: &mut naga::Module, array: Handle<GlobalVariable>) {
    fn with_atomic_words(types: &mut naga::UniqueArena<Type>, ty: Handle<Type>) -> Handle<Type> {
        let mut whole = types[ty].clone();
        match &mut whole.inner {
            TypeInner::Struct { members, .. } => members[0].ty = with_atomic_words(types, members[0].ty),
            TypeInner::Array { base, .. } => *base = add_type(types, TypeInner::Atomic(Scalar::U32)),
            _ => {}
        }
        types.insert(whole, NOWHERE)
    }
    let global = &mut module.global_variables[array];
    global.ty = with_atomic_words(&mut module.types, global.ty);
}

fn body(
    function: &mut Function,
    built_in: BuiltIn,
    array: Handle<GlobalVariable>,
    is_in_block: bool,
    exchange_result: Option<Handle<Type>>,
) -> Block {
    let count = function.arguments.len() as u32;
    let arguments: Vec<_> = (0..count)
        .map(|number| function.expressions.append(Expression::FunctionArgument(number), NOWHERE))
        .collect();
    let mut block = Block::new();
    let mut base = function.expressions.append(Expression::GlobalVariable(array), NOWHERE);
    if is_in_block {
        base = emit(function, &mut block, Expression::AccessIndex { base, index: 0 });
    }
    let pointer = emit(function, &mut block, Expression::Access { base, index: arguments[0] });
    let fun = match built_in {
        BuiltIn::AtomicAdd => AtomicFunction::Add,
        BuiltIn::AtomicMin => AtomicFunction::Min,
        BuiltIn::AtomicMax => AtomicFunction::Max,
        BuiltIn::AtomicAnd => AtomicFunction::And,
        BuiltIn::AtomicOr => AtomicFunction::InclusiveOr,
        BuiltIn::AtomicXor => AtomicFunction::ExclusiveOr,
        _ => AtomicFunction::Exchange { compare: exchange_result.map(|_| arguments[1]) },
    };
    let ty = exchange_result.unwrap_or(function.arguments[0].ty);
    let comparison = exchange_result.is_some();
    let result = function.expressions.append(Expression::AtomicResult { ty, comparison }, NOWHERE);
    let change =
        Statement::Atomic { pointer, fun, value: arguments[arguments.len() - 1], result: Some(result) };
    if comparison {
        block.push(until_decided(function, change, result, arguments[1]), NOWHERE);
        block.push(Statement::Return { value: Some(arguments[1]) }, NOWHERE);
    } else {
        block.push(change, NOWHERE);
        block.push(Statement::Return { value: Some(result) }, NOWHERE);
    }
    block
}

/// Builds a loop that retries a compare-exchange until it succeeds or finds another value. Metal's compare-exchange may fail
/// spuriously, and GLSL's must not.
fn until_decided(
    function: &mut Function,
    exchange: Statement,
    result: Handle<Expression>,
    expected: Handle<Expression>,
) -> Statement {
    let mut body = Block::from_vec(vec![exchange]);
    let [before, is_exchanged] =
        [0, 1].map(|index| emit(function, &mut body, Expression::AccessIndex { base: result, index }));
    let differs = Expression::Binary { op: BinaryOperator::NotEqual, left: before, right: expected };
    let differs = emit(function, &mut body, differs);
    for (condition, exit) in
        [(differs, Statement::Return { value: Some(before) }), (is_exchanged, Statement::Break)]
    {
        body.push(
            Statement::If { condition, accept: Block::from_vec(vec![exit]), reject: Block::new() },
            NOWHERE,
        );
    }
    Statement::Loop { body, continuing: Block::new(), break_if: None }
}
