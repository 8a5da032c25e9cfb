//! Splits a very long function into chunks, each a function of its own.
//!
//! naga's front end walks all the earlier expressions of a function whenever it needs a new expression's type, so its time
//! is quadratic in the length. Locals stay in the original function, and a chunk gets the locals that it uses as `inout`
//! parameters.

use std::collections::BTreeSet;

use super::split_long_switches;
use crate::check::analyse::Shader;
use crate::front::token::TokenRange;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Direction, Expr, Function, FunctionId, Module, Op, Role, Stmt, VariableId};
use crate::ir::types::Type;
use crate::ir::walk::visit_expressions;

/// Lengths are counted in expressions.
const MAX_FUNCTION_LENGTH: usize = 16_000;
const CHUNK_LENGTH: usize = 1_000;
/// SPIR-V allows 255 parameters.
const MAX_PARAMETERS: usize = 200;

/// How a chunk ends. The chunk's function returns this as an int.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    End,
    Return,
    Break,
    Continue,
}

struct FunctionSplitter<'a> {
    module: &'a mut Module,
    function: FunctionId,
    at: TokenRange,
    /// The local that receives a chunk's `Exit`.
    exit: Expr,
    /// The local that receives the value of a `return` inside a chunk.
    result: Option<Expr>,
}

#[derive(Default)]
struct Chunk {
    body: Vec<Stmt>,
    length: usize,
    locals: BTreeSet<VariableId>,
}

fn length_of(block: &[Stmt]) -> usize {
    let mut length = 0;
    visit_expressions(block, &mut |_| length += 1);
    length
}

pub fn run(shader: &mut Shader) {
    let module = &mut shader.module;
    for function in module.callees_first(shader.entry) {
        if length_of(&module[function].body) <= MAX_FUNCTION_LENGTH {
            continue;
        }
        let at = module[function].at;
        let ty = module[function].result.clone();
        let result = (ty != Type::Void).then(|| module.temporary(function, ty, at));
        let exit = module.temporary(function, Type::INT, at);
        let mut body = std::mem::take(&mut module[function].body);
        split_long_switches::run(module, function, &mut body);
        FunctionSplitter { module, function, at, exit, result }.shorten(&mut body);
        module[function].body = body;
    }
}

impl FunctionSplitter<'_> {
    /// Moves a long block's statements into chunks. Returns the remaining length, without the chunks' arguments, which cost
    /// naga nothing.
    fn shorten(&mut self, block: &mut Vec<Stmt>) -> usize {
        let lengths: Vec<_> = block.iter_mut().map(|statement| self.shorten_inside(statement)).collect();
        let length = lengths.iter().sum();
        if length <= CHUNK_LENGTH {
            return length;
        }
        // A function that has a result must still end in a `return`.
        let last_jump = block.pop_if(|last| last.is_jump());
        let mut chunk = Chunk::default();
        for (statement, length) in std::mem::take(block).into_iter().zip(lengths) {
            let locals = self.locals_of(&statement);
            if chunk.length + length > CHUNK_LENGTH || chunk.locals.len() + locals.len() > MAX_PARAMETERS {
                self.call(std::mem::take(&mut chunk), block);
            }
            if locals.len() > MAX_PARAMETERS {
                block.push(statement);
                continue;
            }
            chunk.body.push(statement);
            chunk.length += length;
            chunk.locals.extend(locals);
        }
        self.call(chunk, block);
        block.extend(last_jump);
        4 * block.len()
    }

    fn shorten_inside(&mut self, statement: &mut Stmt) -> usize {
        let mut length = 0;
        if let Some(expr) = statement.expr() {
            expr.visit(&mut |_| length += 1);
        }
        if let Stmt::Loop { body, step, .. } = statement {
            return self.shorten(body) + length_of(step);
        }
        length + statement.blocks_mut().into_iter().map(|inner| self.shorten(inner)).sum::<usize>()
    }

    fn locals_of(&self, statement: &Stmt) -> BTreeSet<VariableId> {
        let mut locals = BTreeSet::new();
        visit_expressions(std::slice::from_ref(statement), &mut |expr| match expr.op {
            Op::Variable(id) if matches!(self.module[id].role, Role::Local) => _ = locals.insert(id),
            _ => {}
        });
        locals
    }

    fn leave(&self, exit: Exit) -> Stmt {
        Stmt::Return(Some(Expr::int(exit as i32, self.at)))
    }

    /// Replaces each jump out of the chunk by a `return` of its `Exit`. `caught` lists the kinds of jump whose target is
    /// inside the chunk.
    fn redirect(&self, block: &mut Vec<Stmt>, caught: &[Exit], exits: &mut BTreeSet<Exit>) {
        for mut statement in std::mem::take(block) {
            let (exit, caught_inside): (_, &[Exit]) = match statement {
                Stmt::Return(_) => (Some(Exit::Return), &[]),
                Stmt::Break => (Some(Exit::Break), &[]),
                Stmt::Continue => (Some(Exit::Continue), &[]),
                Stmt::Loop { .. } => (None, &[Exit::Break, Exit::Continue]),
                Stmt::Switch(..) if caught.is_empty() => (None, &[Exit::Break]),
                _ => (None, caught),
            };
            for inner in statement.blocks_mut() {
                self.redirect(inner, caught_inside, exits);
            }
            let Some(exit) = exit.filter(|exit| !caught.contains(exit)) else {
                block.push(statement);
                continue;
            };
            if let (Stmt::Return(Some(value)), Some(result)) = (statement, &self.result) {
                block.push(result.clone().store(value));
            }
            block.push(self.leave(exit));
            exits.insert(exit);
        }
    }

    /// Makes a function of a chunk, and appends its call and the handling of its exits to `block`.
    fn call(&mut self, Chunk { mut body, mut locals, .. }: Chunk, block: &mut Vec<Stmt>) {
        if body.is_empty() {
            return;
        }
        let mut exits = BTreeSet::new();
        self.redirect(&mut body, &[], &mut exits);
        body.push(self.leave(Exit::End));
        if exits.contains(&Exit::Return) {
            locals.extend(self.result.as_ref().and_then(Expr::root));
        }
        let callee = self.module.add_function(Function {
            name: "piece".into(),
            result: Type::INT,
            parameters: locals.iter().map(|&id| (id, Direction::InOut)).collect(),
            locals: Vec::new(),
            body,
            is_defined: true,
            is_library: self.module[self.function].is_library,
            at: self.at,
        });
        let arguments = locals.iter().map(|&id| self.module.read(id, self.at)).collect();
        block.push(self.exit.clone().store(Expr::new(Op::Call(callee), arguments, Type::INT, self.at)));
        for exit in exits {
            let jump = match exit {
                Exit::Return => Stmt::Return(self.result.clone()),
                Exit::Break => Stmt::Break,
                Exit::Continue | Exit::End => Stmt::Continue,
            };
            let is_taken = Expr::binary(BinaryOp::Equal, self.exit.clone(), Expr::int(exit as i32, self.at));
            block.push(Stmt::If(is_taken, vec![jump], Vec::new()));
        }
    }
}
