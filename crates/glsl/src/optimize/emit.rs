//! Turns numbered values back into code: a function that computes each value once, into a local of its own.

use foldhash::HashMap;

use super::values::{ValueId, Values};
use crate::front::token::TokenRange;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Expr, Function, FunctionId, Module, Op, Role, Stmt};
use crate::ir::types::Type;

pub struct Emitter<'a> {
    pub module: &'a mut Module,
    pub body: Vec<Stmt>,
    values: &'a Values,
    function: FunctionId,
    emitted: HashMap<ValueId, Expr>,
}

impl<'a> Emitter<'a> {
    /// Starts a function with no parameters and no result.
    pub fn new(module: &'a mut Module, values: &'a Values, name: &str) -> Self {
        let function = module.add_function(Function {
            name: name.into(),
            result: Type::Void,
            parameters: Vec::new(),
            locals: Vec::new(),
            body: Vec::new(),
            is_defined: true,
            is_library: false,
            at: TokenRange::default(),
        });
        Self { module, body: Vec::new(), values, function, emitted: HashMap::default() }
    }

    pub fn finish(self) -> FunctionId {
        self.module[self.function].body = self.body;
        self.function
    }

    /// Adds the statements that compute a value which depends only on uniforms, and returns an expression that reads it.
    pub fn value(&mut self, id: ValueId) -> Expr {
        if let Some(known) = self.emitted.get(&id) {
            return known.clone();
        }
        let node = &self.values[id];
        let mut operands: Vec<_> = node.operands.iter().map(|&operand| self.value(operand)).collect();
        // naga would evaluate an operation on literals itself, and rejects a literal divisor of zero.
        let are_literals = operands.iter().all(|operand| operand.as_constant().is_some());
        let divides = matches!(node.op, Op::Binary(BinaryOp::Divide | BinaryOp::Remainder));
        let takes_a_part = matches!(node.op, Op::Index | Op::Field(_));
        for operand in &mut operands {
            let is_bad_literal = operand
                .as_constant()
                .is_some_and(|values| are_literals || divides && values.iter().any(|value| !value.as_bool()));
            // To naga, an array in the uniform block has another type than a parameter, because of its stride.
            if is_bad_literal || operand.ty.is_aggregate() && !takes_a_part {
                *operand = self.keep(operand.clone());
            }
        }
        let expr = Expr::new(node.op.clone(), operands, node.ty.clone(), TokenRange::default());
        let expr = match node.op {
            Op::Call(_) => self.call(id, expr),
            Op::Variable(_) | Op::Constant(_) => expr,
            // An array is not copied to read a part of it.
            Op::Index | Op::Field(_) if node.ty.is_aggregate() => expr,
            _ => self.keep(expr),
        };
        self.emitted.insert(id, expr.clone());
        expr
    }

    fn keep(&mut self, value: Expr) -> Expr {
        let local = self.module.temporary(self.function, value.ty.clone(), value.at);
        self.body.push(local.clone().store(value));
        local
    }

    /// Makes a call with the globals that the callee reads set to their values at the original call.
    fn call(&mut self, id: ValueId, mut call: Expr) -> Expr {
        let globals = &self.values[id].globals;
        let values = call.operands.split_off(call.operands.len() - globals.len());
        let mut restores = Vec::new();
        for (&global, value) in globals.iter().zip(values) {
            if value.op != Op::Variable(global) && !matches!(self.module[global].role, Role::External) {
                let global = self.module.read(global, call.at);
                restores.push(global.clone().store(self.keep(global.clone())));
                self.body.push(global.store(value));
            }
        }
        let result = self.keep(call);
        self.body.extend(restores);
        result
    }
}
