//! The types of generated programs, and code that has both a text and a meaning.

use std::fmt;
use std::rc::Rc;

/// Floats only ever hold small whole numbers, so every result is exact.
#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Int,
    Float,
    Ivec3,
    Vector(usize),
    Matrix(usize),
    Ints,
    Record,
    Records,
}

pub const STORED: [Type; 9] = [
    Type::Int,
    Type::Int,
    Type::Int,
    Type::Ivec3,
    Type::Matrix(2),
    Type::Matrix(3),
    Type::Ints,
    Type::Record,
    Type::Records,
];
pub const RECORD: &str = "struct Record { int f0; ivec3 f1; int[4] f2; mat2 f3; };";

impl Type {
    /// Its fields, elements, columns or components.
    pub fn parts(self) -> Vec<Self> {
        match self {
            Self::Int | Self::Float => Vec::new(),
            Self::Ivec3 => vec![Self::Int; 3],
            Self::Vector(width) => vec![Self::Float; width],
            Self::Matrix(side) => vec![Self::Vector(side); side],
            Self::Ints => vec![Self::Int; 4],
            Self::Record => vec![Self::Int, Self::Ivec3, Self::Ints, Self::Matrix(2)],
            Self::Records => vec![Self::Record; 2],
        }
    }

    /// How many scalars it has.
    pub fn size(self) -> usize {
        self.parts().into_iter().map(Self::size).sum::<usize>().max(1)
    }

    pub fn contains(self, other: Self) -> bool {
        self == other || self.parts().into_iter().any(|part| part.contains(other))
    }

    /// What picks a part of it.
    pub fn selector(self, index: usize) -> String {
        if self == Self::Record { format!(".f{index}") } else { format!("[{index}]") }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int => write!(out, "int"),
            Self::Float => write!(out, "float"),
            Self::Ivec3 => write!(out, "ivec3"),
            Self::Vector(width) => write!(out, "vec{width}"),
            Self::Matrix(side) => write!(out, "mat{side}"),
            Self::Ints => write!(out, "int[4]"),
            Self::Record => write!(out, "Record"),
            Self::Records => write!(out, "Record[2]"),
        }
    }
}

/// Every scalar of every variable. GLSL has no recursion, so locals need no stack.
pub type Memory = Vec<i32>;
pub type Value = Vec<i32>;

/// Sets of variables, with a bit for each.
#[derive(Clone, Copy, Default)]
pub struct Access {
    pub reads: u64,
    pub writes: u64,
}

impl Access {
    pub fn and(self, other: Self) -> Self {
        Self { reads: self.reads | other.reads, writes: self.writes | other.writes }
    }

    /// What is left for an operand that may be evaluated before or after another.
    pub fn beside(self, other: Self) -> Self {
        Self { reads: self.reads & !other.writes, writes: self.writes & !(other.reads | other.writes) }
    }
}

#[derive(Clone)]
pub struct Code<T> {
    pub text: String,
    /// What it may do.
    pub access: Access,
    meaning: Rc<dyn Fn(&mut Memory) -> T>,
}

impl<T> Code<T> {
    pub fn new(text: String, access: Access, meaning: impl Fn(&mut Memory) -> T + 'static) -> Self {
        Self { text, access, meaning: Rc::new(meaning) }
    }

    pub fn run(&self, memory: &mut Memory) -> T {
        (self.meaning)(memory)
    }
}

impl Code<Value> {
    pub fn scalar(&self, memory: &mut Memory) -> i32 {
        self.run(memory)[0]
    }

    /// `form` has `{}` where this goes.
    pub fn map(self, form: &str, meaning: impl Fn(Value) -> Value + 'static) -> Self {
        Self::new(form.replace("{}", &self.text), self.access, move |memory| meaning(self.run(memory)))
    }

    /// From 0 up to but not including `count`.
    pub fn below(self, count: usize) -> Self {
        self.map(&format!("(({{}} & 255) % {count})"), move |value| vec![(value[0] & 255) % count as i32])
    }
}

impl<T> fmt::Display for Code<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

pub fn store(memory: &mut Memory, address: usize, value: &[i32]) {
    memory[address..address + value.len()].copy_from_slice(value);
}
