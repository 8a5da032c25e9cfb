//! Statements. Each loop has a counter that nothing else writes, and at most three turns.

use super::program::Generator;
use super::types::{Access, Code, STORED, Type, Value};

pub const MAX_LOOP_DEPTH: usize = 2;
const EXPRESSION_DEPTH: u32 = 2;

#[derive(Clone)]
pub enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

/// What surrounds a statement.
#[derive(Clone, Copy)]
pub struct Context {
    pub allowed: Access,
    pub result: Type,
    /// How many more levels of statements may nest.
    pub depth: u32,
    pub loops: usize,
    pub may_break: bool,
}

pub fn block(statements: Vec<Code<Flow>>) -> Code<Flow> {
    let text = statements.iter().map(|statement| format!("{statement}\n")).collect();
    let access = statements.iter().fold(Access::default(), |access, statement| access.and(statement.access));
    Code::new(text, access, move |memory| {
        let mut flows = statements.iter().map(|statement| statement.run(memory));
        flows.find(|flow| !matches!(flow, Flow::Next)).unwrap_or(Flow::Next)
    })
}

fn jump(text: &str, flow: Flow) -> Code<Flow> {
    Code::new(text.into(), Access::default(), move |_| flow.clone())
}

fn branch(condition: Code<Value>, accept: Code<Flow>, reject: Code<Flow>) -> Code<Flow> {
    let text = format!("if ({condition}) {{\n{accept}}} else {{\n{reject}}}");
    Code::new(text, condition.access.and(accept.access).and(reject.access), move |memory| {
        if condition.scalar(memory) == 1 { accept.run(memory) } else { reject.run(memory) }
    })
}

impl Generator {
    pub fn statements(&mut self, count: usize, context: Context) -> Code<Flow> {
        block((0..count).map(|_| self.statement(context)).collect())
    }

    fn inner(&mut self, context: Context) -> Code<Flow> {
        let count = self.random.usize(1..3);
        self.statements(count, Context { depth: context.depth - 1, ..context })
    }

    pub fn return_statement(&mut self, context: Context) -> Code<Flow> {
        let value = self.value(context.result, context.allowed, 1);
        Code::new(format!("return {value};"), value.access, move |memory| Flow::Return(value.run(memory)))
    }

    fn statement(&mut self, context: Context) -> Code<Flow> {
        match self.random.u8(..12) {
            0 | 1 if context.depth > 0 => {
                branch(self.condition(context.allowed, 1), self.inner(context), self.inner(context))
            }
            2 | 3 if context.depth > 0 && context.loops < MAX_LOOP_DEPTH => self.any_loop(context),
            4 if context.depth > 0 => self.switch(context),
            5 => self.guarded_jump(context),
            _ => {
                let ty = self.pick(&STORED);
                let effect = self.assignment(ty, context.allowed, EXPRESSION_DEPTH);
                let effect =
                    effect.unwrap_or_else(|| self.value(Type::Int, context.allowed, EXPRESSION_DEPTH));
                Code::new(format!("{effect};"), effect.access, move |memory| {
                    effect.run(memory);
                    Flow::Next
                })
            }
        }
    }

    fn guarded_jump(&mut self, context: Context) -> Code<Flow> {
        let condition = self.condition(context.allowed, 1);
        let leaving = match self.random.u8(..5) {
            0 | 1 if context.may_break => jump("break;", Flow::Break),
            2 | 3 if context.loops > 0 => jump("continue;", Flow::Continue),
            4 => self.return_statement(context),
            _ => block(Vec::new()),
        };
        branch(condition, leaving, block(Vec::new()))
    }

    fn any_loop(&mut self, context: Context) -> Code<Flow> {
        let counter = self.counters[context.loops].clone();
        let name = &counter.name;
        let turns = self.random.i32(1..=3);
        let condition = self.condition(context.allowed, 1);
        let step = self.value(Type::Int, context.allowed, 1);
        let body = self.inner(Context { loops: context.loops + 1, may_break: true, ..context });
        // The first turn needs no luck.
        let test = format!("({name} < 1 || {name} < {turns} && {condition})");
        let tests_first = self.random.bool();
        let text = if tests_first {
            format!("for ({name} = 0; {test}; {step}, {name}++) {{\n{body}}}")
        } else {
            format!("{name} = 0; do {{\n{body}}} while ({step}, {name}++, {test});")
        };
        Code::new(text, condition.access.and(step.access).and(body.access), move |memory| {
            memory[counter.address] = 0;
            loop {
                match body.run(memory) {
                    Flow::Break => return Flow::Next,
                    Flow::Return(value) => return Flow::Return(value),
                    Flow::Next | Flow::Continue => {}
                }
                step.run(memory);
                memory[counter.address] += 1;
                if memory[counter.address] >= turns || condition.scalar(memory) == 0 {
                    return Flow::Next;
                }
            }
        })
    }

    /// The case with label 3 stands for `default`, and may be anywhere.
    fn switch(&mut self, context: Context) -> Code<Flow> {
        let selector = self.value(Type::Int, context.allowed, 1).below(5);
        let mut labels = [0, 1, 2, 3];
        self.random.shuffle(&mut labels);
        let mut text = format!("switch ({selector}) {{\n");
        let mut access = selector.access;
        let mut cases = Vec::new();
        for label in labels {
            let mut statements = vec![self.statements(1, Context { depth: 0, may_break: true, ..context })];
            if self.random.bool() {
                statements.push(jump("break;", Flow::Break));
            }
            let case = block(statements);
            text += &if label == 3 { format!("default: {case}") } else { format!("case {label}: {case}") };
            access = access.and(case.access);
            cases.push(case);
        }
        Code::new(text + "}", access, move |memory| {
            let chosen = selector.scalar(memory).min(3);
            let first = labels.iter().position(|&label| label == chosen).unwrap();
            match block(cases[first..].to_vec()).run(memory) {
                Flow::Break => Flow::Next,
                other => other,
            }
        })
    }
}
