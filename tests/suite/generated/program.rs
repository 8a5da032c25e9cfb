//! A whole shader: globals, a few functions, and a `mainImage` that draws a hash of the globals.

use fastrand::Rng;

use super::calls::{Direction, Function};
use super::statements::{Context, Flow, MAX_LOOP_DEPTH, block};
use super::types::{Access, Code, RECORD, STORED, Type, store};

const HASH_FACTOR: i32 = 1_000_003;
const CALLS_IN_A_FUNCTION: u32 = 3;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub address: usize,
}

pub struct Generator {
    pub random: Rng,
    /// The variables in scope, with the globals first. A variable's position is its bit in a set of variables.
    pub variables: Vec<Variable>,
    pub counters: Vec<Variable>,
    pub functions: Vec<Function>,
    pub calls_left: u32,
    memory_size: usize,
}

/// The text that names each scalar of a value as an int, in the order of memory.
fn scalars(path: String, ty: Type) -> Vec<String> {
    if ty.parts().is_empty() {
        return vec![format!("int({path})")];
    }
    let parts = ty.parts().into_iter().enumerate();
    parts.flat_map(|(index, part)| scalars(format!("{path}{}", ty.selector(index)), part)).collect()
}

impl Generator {
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn allocate(&mut self, ty: Type) -> Variable {
        let address = self.memory_size;
        self.memory_size += ty.size();
        Variable { name: format!("v{address}"), ty, address }
    }

    fn all_in_scope(&self) -> u64 {
        (1 << self.variables.len()) - 1
    }

    /// Gives a variable its first value, and brings it into scope. `prefix` is its type, if it is declared here.
    fn initialise(&mut self, variable: Variable, prefix: &str) -> Code<Flow> {
        let value = self.value(variable.ty, Access { reads: self.all_in_scope(), writes: 0 }, 0);
        self.variables.push(variable.clone());
        Code::new(format!("{prefix} {} = {value};", variable.name), value.access, move |memory| {
            let value = value.run(memory);
            store(memory, variable.address, &value);
            Flow::Next
        })
    }

    fn declare(&mut self, ty: Type) -> (Variable, Code<Flow>) {
        let variable = self.allocate(ty);
        (variable.clone(), self.initialise(variable, &ty.to_string()))
    }

    /// Returns its text.
    fn add_function(&mut self, result: Type, parameter_count: usize, statement_count: usize) -> String {
        let global_count = self.variables.len();
        let globals = self.all_in_scope();
        let mut statements = Vec::new();
        let mut parameters = Vec::new();
        let mut declarations = Vec::new();
        for _ in 0..parameter_count {
            let ty = self.pick(&STORED);
            let parameter = self.allocate(ty);
            let (direction, word) =
                self.pick(&[(Direction::In, "in"), (Direction::Out, "out"), (Direction::InOut, "inout")]);
            match direction {
                Direction::Out => statements.push(self.initialise(parameter.clone(), "")),
                Direction::In | Direction::InOut => self.variables.push(parameter.clone()),
            }
            declarations.push(format!("{word} {ty} {}", parameter.name));
            parameters.push((direction, parameter));
        }
        for ty in [Type::Int, self.pick(&STORED)] {
            statements.push(self.declare(ty).1);
        }
        // Helpers that leave some globals alone can be called in more places.
        let untouched = if parameter_count > 0 { globals & self.random.u64(..) } else { 0 };
        let writes = self.all_in_scope() & !untouched;
        self.counters.clear();
        for _ in 0..MAX_LOOP_DEPTH {
            let (counter, declaration) = self.declare(Type::Int);
            self.counters.push(counter);
            statements.push(declaration);
        }
        self.calls_left = CALLS_IN_A_FUNCTION;
        let allowed = Access { reads: self.all_in_scope(), writes };
        let context = Context { allowed, result, depth: 2, loops: 0, may_break: false };
        statements.push(self.statements(statement_count, context));
        statements.push(self.return_statement(context));
        let mut body = block(statements);
        body.access = Access { reads: body.access.reads & globals, writes: body.access.writes & globals };
        self.variables.truncate(global_count);
        let name = format!("f{}", self.functions.len());
        let text = format!("{result} {name}({}) {{\n{body}}}\n", declarations.join(", "));
        self.functions.push(Function { name, result, parameters, body });
        text
    }
}

/// The shader, and the hash whose bytes it draws in two pixels.
pub fn generate(seed: u64) -> (String, i32) {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        variables: Vec::new(),
        counters: Vec::new(),
        functions: Vec::new(),
        calls_left: 0,
        memory_size: 0,
    };
    let mut text = format!("{RECORD}\n");
    let mut set_up = Vec::new();
    for ty in STORED {
        let global = generator.allocate(ty);
        text += &format!("{ty} {};\n", global.name);
        let name = global.name.clone();
        let mut initialiser = generator.initialise(global, "");
        // The frame is 0, which no compiler knows, so it cannot work the program out.
        if ty == Type::Int {
            initialiser.text += &format!(" {name} += iFrame;");
        }
        set_up.push(initialiser);
    }
    let set_up = block(set_up);
    let helper_result = generator.pick(&STORED);
    text += &generator.add_function(Type::Int, 2, 2);
    text += &generator.add_function(helper_result, 3, 2);
    text += &generator.add_function(Type::Int, 0, 6);

    let mut memory = vec![0; generator.memory_size];
    set_up.run(&mut memory);
    let Flow::Return(result) = generator.functions[2].body.run(&mut memory) else { panic!("it returns") };
    let mut hash = result[0];
    text += &format!("void mainImage(out vec4 c, vec2 p) {{\n{set_up}int hash = f2();\n");
    for global in &generator.variables {
        for (offset, scalar) in scalars(global.name.clone(), global.ty).into_iter().enumerate() {
            text += &format!("hash = hash * {HASH_FACTOR} + {scalar};\n");
            hash = hash.wrapping_mul(HASH_FACTOR).wrapping_add(memory[global.address + offset]);
        }
    }
    text += "c = vec4(vec3(ivec3(hash) >> (p.x < 1. ? ivec3(0, 8, 16) : ivec3(24)) & 255) / 255., 1);\n}\n";
    (text, hash)
}
