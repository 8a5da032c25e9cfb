//! Makes every invocation of a workgroup run every barrier.
//!
//! WGSL refuses a barrier unless it can prove that all invocations reach it together. It cannot prove that after an early
//! `return`, or in a branch or a loop whose condition reads a global or shared memory.
//!
//! So the branches and jumps around barriers become predication. An invocation that would skip some code notes in a global
//! where it is to resume, and runs only the barriers until it gets there. A loop repeats while any invocation is still in it.

use foldhash::HashSet;

use super::remove_fall_through::{as_conditions, breakable};
use crate::back::fix_up::UNIFORM_LOAD;
use crate::back::print::Externals;
use crate::front::token::TokenRange;
use crate::ir::built_ins::BuiltIn;
use crate::ir::operator::BinaryOp;
use crate::ir::tree::{Direction, Expr, Function, FunctionId, Module, Op, Role, Stmt, Variable};
use crate::ir::types::Type;
use crate::ir::walk::visit_expressions;

/// A number for a place in the code at which invocations resume.
type Label = i32;

/// The label of an invocation that skips nothing.
const ACTIVE: Label = 0;

/// Where each kind of jump leads. `None` for a jump that stays inside the code that is being rewritten.
#[derive(Clone, Copy)]
struct Exits {
    on_break: Option<Label>,
    on_continue: Option<Label>,
    on_return: Label,
}

struct Predicator<'a> {
    module: &'a mut Module,
    with_barriers: HashSet<FunctionId>,
    /// The global that holds the label at which the invocation resumes.
    resumes_at: Expr,
    last_label: Label,
    /// The shared flag that says whether any invocation is still in a loop, and the call that reads it.
    vote: Expr,
    count_votes: Expr,
    function: FunctionId,
    /// The local that holds the function's result until its end.
    result: Option<Expr>,
}

fn int(number: i32) -> Expr {
    Expr::int(number, TokenRange::default())
}

fn has_barrier(block: &[Stmt], with_barriers: &HashSet<FunctionId>) -> bool {
    let mut has_found = false;
    visit_expressions(block, &mut |expr| match expr.op {
        Op::BuiltIn(BuiltIn::Barrier) => has_found = true,
        Op::Call(callee) => has_found |= with_barriers.contains(&callee),
        _ => {}
    });
    has_found
}

pub fn run(module: &mut Module, entry: FunctionId, externals: &mut Externals) {
    let mut with_barriers = HashSet::default();
    let mut functions = Vec::new();
    for id in module.callees_first(entry) {
        if has_barrier(&module[id].body, &with_barriers) {
            with_barriers.insert(id);
            functions.push(id);
        }
    }
    if functions.is_empty() {
        return;
    }
    let at = TokenRange::default();
    let resumes_at = Variable {
        initialiser: Some(int(ACTIVE)),
        ..Variable::new("resumes_at", Type::INT, Role::Global, at)
    };
    let resumes_at = module.add_variable(resumes_at);
    let vote = module.add_variable(Variable::new("vote", Type::INT, Role::External, at));
    externals.shared.push(vote);
    let [resumes_at, vote] = [resumes_at, vote].map(|id| module.read(id, at));
    let reader = module.add_function(Function {
        name: UNIFORM_LOAD.into(),
        result: Type::INT,
        parameters: Vec::new(),
        locals: Vec::new(),
        body: vec![Stmt::Return(Some(vote.clone()))],
        is_defined: true,
        is_library: true,
        at,
    });
    let count_votes = Expr::new(Op::Call(reader), Vec::new(), Type::INT, at);
    let mut predicator = Predicator {
        module,
        with_barriers,
        resumes_at,
        last_label: ACTIVE,
        vote,
        count_votes,
        function: entry,
        result: None,
    };
    for id in functions {
        predicator.function(id);
    }
}

impl Predicator<'_> {
    fn new_label(&mut self) -> Label {
        self.last_label += 1;
        self.last_label
    }

    fn temporary(&mut self, ty: Type) -> Expr {
        self.module.temporary(self.function, ty, TokenRange::default())
    }

    fn is_at(&self, label: Label) -> Expr {
        Expr::binary(BinaryOp::Equal, self.resumes_at.clone(), int(label))
    }

    fn skip_to(&self, label: Label) -> Stmt {
        self.resumes_at.clone().store(int(label))
    }

    fn if_active(&self, body: Vec<Stmt>) -> Stmt {
        Stmt::If(self.is_at(ACTIVE), body, Vec::new())
    }

    /// The place at which the invocations that wait for `label` become active again.
    fn place(&self, label: Label) -> Stmt {
        Stmt::If(self.is_at(label), vec![self.skip_to(ACTIVE)], Vec::new())
    }

    fn function(&mut self, id: FunctionId) {
        self.function = id;
        let ty = self.module[id].result.clone();
        self.result = (ty != Type::Void).then(|| self.temporary(ty));
        let exits = Exits { on_break: None, on_continue: None, on_return: self.new_label() };
        let body = std::mem::take(&mut self.module[id].body);
        let mut predicated = Vec::new();
        self.block(body, exits, &mut predicated);
        predicated.extend([self.place(exits.on_return), Stmt::Return(self.result.clone())]);
        self.module[id].body = predicated;
    }

    fn block(&mut self, block: Vec<Stmt>, exits: Exits, out: &mut Vec<Stmt>) {
        let mut plain = Vec::new();
        for statement in block {
            if has_barrier(std::slice::from_ref(&statement), &self.with_barriers) {
                self.plain(std::mem::take(&mut plain), exits, out);
                self.with_barrier(statement, exits, out);
            } else {
                plain.push(statement);
            }
        }
        self.plain(plain, exits, out);
    }

    /// Adds statements that have no barrier, for active invocations only.
    fn plain(&self, mut block: Vec<Stmt>, exits: Exits, out: &mut Vec<Stmt>) {
        if !block.is_empty() {
            let has_jumps = self.replace_jumps(&mut block, exits);
            out.push(self.if_active(if has_jumps { vec![breakable(block)] } else { block }));
        }
    }

    /// Makes each jump out of `block` note its label and break. Returns whether there was any.
    fn replace_jumps(&self, block: &mut Vec<Stmt>, exits: Exits) -> bool {
        let mut has_jumps = false;
        for mut statement in std::mem::take(block) {
            let (label, inner_exits) = match &mut statement {
                Stmt::Break => (exits.on_break, exits),
                Stmt::Continue => (exits.on_continue, exits),
                Stmt::Return(value) => {
                    block.extend(
                        self.result.clone().zip(value.take()).map(|(result, value)| result.store(value)),
                    );
                    (Some(exits.on_return), exits)
                }
                Stmt::Loop { .. } => (None, Exits { on_break: None, on_continue: None, ..exits }),
                Stmt::Switch(..) => (None, Exits { on_break: None, ..exits }),
                _ => (None, exits),
            };
            if let Some(label) = label {
                block.extend([self.skip_to(label), Stmt::Break]);
                return true;
            }
            let mut has_inner_jumps = false;
            for inner in statement.blocks_mut() {
                has_inner_jumps |= self.replace_jumps(inner, inner_exits);
            }
            let catches_break = matches!(statement, Stmt::Loop { .. } | Stmt::Switch(..));
            block.push(statement);
            if has_inner_jumps && catches_break {
                block.push(Stmt::If(self.is_at(ACTIVE), Vec::new(), vec![Stmt::Break]));
            }
            has_jumps |= has_inner_jumps;
        }
        has_jumps
    }

    fn with_barrier(&mut self, statement: Stmt, exits: Exits, out: &mut Vec<Stmt>) {
        match statement {
            Stmt::If(condition, accept, reject) => {
                let [otherwise, end] = [self.new_label(), self.new_label()];
                out.push(self.if_active(vec![Stmt::If(
                    condition,
                    Vec::new(),
                    vec![self.skip_to(otherwise)],
                )]));
                self.block(accept, exits, out);
                out.extend([self.if_active(vec![self.skip_to(end)]), self.place(otherwise)]);
                self.block(reject, exits, out);
                out.push(self.place(end));
            }
            Stmt::Loop { body, step, head } => {
                let [next, end] = [self.new_label(), self.new_label()];
                let exits = Exits { on_break: Some(end), on_continue: Some(next), ..exits };
                let mut repeated = Vec::new();
                self.block(body, exits, &mut repeated);
                repeated.push(self.place(next));
                self.block(step, exits, &mut repeated);
                // The loop's own barrier comes between clearing the flag and the next vote.
                let is_empty = Expr::binary(BinaryOp::Equal, self.count_votes.clone(), int(0));
                repeated.extend([
                    self.if_active(vec![self.vote.clone().store(int(1))]),
                    Stmt::If(is_empty, vec![Stmt::Break], Vec::new()),
                    self.vote.clone().store(int(0)),
                ]);
                out.extend([Stmt::Loop { body: repeated, step: Vec::new(), head }, self.place(end)]);
            }
            Stmt::Switch(selector, cases) => {
                let mut bodies = Vec::new();
                let mut chain = as_conditions(self.module, self.function, selector, cases, &mut bodies);
                bodies.append(chain.blocks_mut()[0]);
                let end = self.new_label();
                self.block(bodies, Exits { on_break: Some(end), ..exits }, out);
                out.push(self.place(end));
            }
            Stmt::Eval(assignment) if assignment.op == Op::Assign(None) => {
                let [target, call] = assignment.into_operands();
                let result = self.temporary(call.ty.clone());
                let call = self.with_saved_arguments(call, out);
                out.extend([result.clone().store(call), self.if_active(vec![target.store(result)])]);
            }
            Stmt::Eval(call) => {
                let call = self.with_saved_arguments(call, out);
                out.push(Stmt::Eval(call));
            }
            _ => unreachable!("lowering gives each call with a barrier a statement of its own"),
        }
    }

    /// Every invocation makes the call, but only the active invocations may work out its arguments.
    fn with_saved_arguments(&mut self, mut call: Expr, out: &mut Vec<Stmt>) -> Expr {
        let Op::Call(callee) = call.op else { return call };
        let parameters = self.module[callee].parameters.clone();
        for (argument, (_, direction)) in call.operands.iter_mut().zip(parameters) {
            if direction == Direction::In {
                let saved = self.temporary(argument.ty.clone());
                let value = std::mem::replace(argument, saved.clone());
                out.push(self.if_active(vec![saved.store(value)]));
            }
        }
        call
    }
}
