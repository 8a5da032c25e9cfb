//! Calls. Arguments are evaluated from left to right, so each may change what the next one reads.

use super::program::{Generator, Variable};
use super::statements::Flow;
use super::types::{Access, Code, Memory, Type, Value, store};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub result: Type,
    pub parameters: Vec<(Direction, Variable)>,
    /// Its access is to globals only.
    pub body: Code<Flow>,
}

enum Argument {
    Value(Code<Value>),
    Place(Code<usize>),
}

impl Function {
    fn run(&self, arguments: &[Argument], memory: &mut Memory) -> Value {
        let mut copied_in = Vec::new();
        let mut copied_out = Vec::new();
        for ((_, parameter), argument) in self.parameters.iter().zip(arguments) {
            let value = match argument {
                Argument::Value(value) => value.run(memory),
                Argument::Place(place) => {
                    let address = place.run(memory);
                    copied_out.push((parameter, address));
                    memory[address..address + parameter.ty.size()].to_vec()
                }
            };
            copied_in.push((parameter, value));
        }
        for (parameter, value) in copied_in {
            store(memory, parameter.address, &value);
        }
        let Flow::Return(result) = self.body.run(memory) else { panic!("each function ends with a return") };
        for (parameter, address) in copied_out {
            memory.copy_within(parameter.address..parameter.address + parameter.ty.size(), address);
        }
        result
    }
}

impl Generator {
    pub fn call(&mut self, ty: Type, allowed: Access, depth: u32) -> Option<Code<Value>> {
        let fits = |function: &&Function| {
            let Access { reads, writes } = function.body.access;
            function.result == ty && reads & !allowed.reads == 0 && writes & !allowed.writes == 0
        };
        let fitting: Vec<_> = self.functions.iter().filter(fits).cloned().collect();
        let function = self.random.choice(fitting)?;
        // Drivers inline every call.
        self.calls_left = self.calls_left.checked_sub(1)?;
        let mut access = function.body.access;
        let mut free_roots = allowed.writes;
        let mut texts = Vec::new();
        let mut arguments = Vec::new();
        for (direction, parameter) in &function.parameters {
            if *direction == Direction::In {
                let value = self.value(parameter.ty, allowed, depth);
                access = access.and(value.access);
                texts.push(value.text.clone());
                arguments.push(Argument::Value(value));
                continue;
            }
            let (place, root) = self.place(parameter.ty, free_roots, allowed, depth + 1)?;
            // The order of copying out is not defined.
            free_roots &= !root;
            access = access.and(place.access).and(Access { reads: 0, writes: root });
            texts.push(place.text.clone());
            arguments.push(Argument::Place(place));
        }
        let text = format!("{}({})", function.name, texts.join(", "));
        Some(Code::new(text, access, move |memory| function.run(&arguments, memory)))
    }
}
