//! Expressions. Operands whose order GLSL leaves open never touch what the other writes.

use super::program::Generator;
use super::types::{Access, Code, STORED, Type, Value, store};

type Operator = (&'static str, fn(i32, i32) -> i32);

const ARITHMETIC: [Operator; 6] = [
    ("+", i32::wrapping_add),
    ("-", i32::wrapping_sub),
    ("*", i32::wrapping_mul),
    ("&", |a, b| a & b),
    ("|", |a, b| a | b),
    ("^", |a, b| a ^ b),
];
/// These are defined for any left operand that is not negative, and a right one from 1 to 8.
const RESTRICTED: [Operator; 4] =
    [("/", |a, b| a / b), ("%", |a, b| a % b), ("<<", |a, b| a << b), (">>", |a, b| a >> b)];

fn each(left: &[i32], right: &[i32], operation: fn(i32, i32) -> i32) -> Value {
    left.iter().zip(right).map(|(a, b)| operation(*a, *b)).collect()
}

fn infix(
    left: Code<Value>,
    sign: &str,
    right: Code<Value>,
    meaning: impl Fn(Value, Value) -> Value + 'static,
) -> Code<Value> {
    Code::new(format!("({left} {sign} {right})"), left.access.and(right.access), move |memory| {
        meaning(left.run(memory), right.run(memory))
    })
}

impl Generator {
    pub fn value(&mut self, ty: Type, allowed: Access, depth: u32) -> Code<Value> {
        let Some(below) = depth.checked_sub(1) else {
            let read = self.read(ty, allowed, 0).filter(|_| self.random.u8(..5) > 0);
            return read.unwrap_or_else(|| self.constructed(ty, allowed, 0));
        };
        let chosen = match self.random.u8(..16) {
            0..3 => self.read(ty, allowed, below),
            3 => Some(self.choice(ty, allowed, below)),
            4 => self.assignment(ty, allowed, below),
            5 => Some(self.sequence(ty, allowed, below)),
            6 | 7 => self.call(ty, allowed, below),
            8 | 9 if ty == Type::Int => self.increment(allowed, below),
            10 if ty == Type::Int => Some(self.conversion(allowed, below)),
            11 if ty == Type::Int => Some(self.restricted(allowed, below)),
            11.. if matches!(ty, Type::Int | Type::Ivec3) => Some(self.arithmetic(ty, allowed, below)),
            _ => None,
        };
        chosen.unwrap_or_else(|| self.constructed(ty, allowed, below))
    }

    /// The arguments of a constructor are evaluated in order.
    fn constructed(&mut self, ty: Type, allowed: Access, depth: u32) -> Code<Value> {
        if ty == Type::Int {
            let number =
                if self.random.bool() { self.random.i32(-4..9) } else { self.random.i32(-i32::MAX..) };
            return Code::new(format!("({number})"), Access::default(), move |_| vec![number]);
        }
        if ty == Type::Float {
            return self.value(Type::Int, allowed, depth).below(8).map("float({})", |value| value);
        }
        let parts: Vec<_> = ty.parts().into_iter().map(|part| self.value(part, allowed, depth / 2)).collect();
        let texts: Vec<_> = parts.iter().map(|part| part.text.as_str()).collect();
        let access = parts.iter().fold(Access::default(), |access, part| access.and(part.access));
        Code::new(format!("{ty}({})", texts.join(", ")), access, move |memory| {
            parts.iter().flat_map(|part| part.run(memory)).collect()
        })
    }

    /// A part of one of the variables in `roots`, as its address. Returns that variable's bit too.
    pub fn place(&mut self, ty: Type, roots: u64, allowed: Access, depth: u32) -> Option<(Code<usize>, u64)> {
        let fits = |number: &usize| roots >> number & 1 == 1 && self.variables[*number].ty.contains(ty);
        let fitting: Vec<_> = (0..self.variables.len()).filter(fits).collect();
        let number = self.random.choice(fitting)?;
        let variable = self.variables[number].clone();
        let root = Access { reads: 1 << number, writes: 0 };
        let mut place = Code::new(variable.name, root, move |_| variable.address);
        let mut whole = variable.ty;
        while whole != ty {
            let parts = whole.parts();
            let holders: Vec<_> = (0..parts.len()).filter(|&index| parts[index].contains(ty)).collect();
            let index = self.random.choice(holders)?;
            let stride = parts[index].size();
            place = if whole != Type::Record && depth > 0 {
                let index = self.value(Type::Int, allowed.beside(place.access), depth - 1).below(parts.len());
                Code::new(format!("{place}[{index}]"), place.access.and(index.access), move |memory| {
                    place.run(memory) + stride * index.scalar(memory) as usize
                })
            } else {
                let offset: usize = parts[..index].iter().map(|part| part.size()).sum();
                let text = format!("{place}{}", whole.selector(index));
                Code::new(text, place.access, move |memory| place.run(memory) + offset)
            };
            whole = parts[index];
        }
        Some((place, root.reads))
    }

    fn read(&mut self, ty: Type, allowed: Access, depth: u32) -> Option<Code<Value>> {
        let (place, _) = self.place(ty, allowed.reads, allowed, depth)?;
        Some(Code::new(place.text.clone(), place.access, move |memory| {
            let address = place.run(memory);
            memory[address..address + ty.size()].to_vec()
        }))
    }

    pub fn assignment(&mut self, ty: Type, allowed: Access, depth: u32) -> Option<Code<Value>> {
        let (place, root) = self.place(ty, allowed.writes, allowed, depth + 1)?;
        let value = self.value(ty, allowed.beside(place.access), depth);
        let is_compound = matches!(ty, Type::Int | Type::Ivec3) && self.random.bool();
        let (sign, operation) = if is_compound { self.pick(&ARITHMETIC) } else { ("", (|_, new| new) as _) };
        // A swizzle turns the components that are written.
        let turn = usize::from(ty == Type::Ivec3 && self.random.bool());
        let text = format!("({place}{} {sign}= {value})", ["", ".yzx"][turn]);
        let access = place.access.and(value.access).and(Access { reads: 0, writes: root });
        Some(Code::new(text, access, move |memory| {
            let address = place.run(memory);
            let given = value.run(memory);
            let mut old = memory[address..address + given.len()].to_vec();
            old.rotate_left(turn);
            let result = each(&old, &given, operation);
            let mut stored = result.clone();
            stored.rotate_right(turn);
            store(memory, address, &stored);
            result
        }))
    }

    fn increment(&mut self, allowed: Access, depth: u32) -> Option<Code<Value>> {
        let (place, root) = self.place(Type::Int, allowed.writes, allowed, depth)?;
        let (sign, step) = self.pick(&[("++", 1), ("--", -1)]);
        let gives_old = self.random.bool();
        let text = if gives_old { format!("({place}{sign})") } else { format!("({sign}{place})") };
        Some(Code::new(text, place.access.and(Access { reads: 0, writes: root }), move |memory| {
            let address = place.run(memory);
            let old = memory[address];
            memory[address] = old.wrapping_add(step);
            vec![if gives_old { old } else { memory[address] }]
        }))
    }

    fn operands(&mut self, types: [Type; 2], allowed: Access, depth: u32) -> [Code<Value>; 2] {
        let left = self.value(types[0], allowed, depth);
        let right = self.value(types[1], allowed.beside(left.access), depth);
        [left, right]
    }

    fn arithmetic(&mut self, ty: Type, allowed: Access, depth: u32) -> Code<Value> {
        let [left, right] = self.operands([ty; 2], allowed, depth);
        let (sign, operation) = self.pick(&ARITHMETIC);
        infix(left, sign, right, move |left, right| each(&left, &right, operation))
    }

    fn restricted(&mut self, allowed: Access, depth: u32) -> Code<Value> {
        let [left, right] = self.operands([Type::Int; 2], allowed, depth);
        let left = left.map("({} & 65535)", |value| vec![value[0] & 65535]);
        let right = right.below(8).map("({} + 1)", |value| vec![value[0] + 1]);
        let (sign, operation) = self.pick(&RESTRICTED);
        infix(left, sign, right, move |left, right| each(&left, &right, operation))
    }

    /// An int from a bool, or from one number of a product with a matrix.
    fn conversion(&mut self, allowed: Access, depth: u32) -> Code<Value> {
        let side = self.random.usize(2..=3);
        let lane = self.random.usize(..side);
        let matrix = Type::Matrix(side);
        let vector = Type::Vector(side);
        // Each form has the first index and the stride of the numbers that are multiplied, on each side.
        let (types, left_line, right_line, selector) = match self.random.u8(..4) {
            0 => return self.condition(allowed, depth).map("int({})", |value| value),
            1 => ([matrix, vector], (lane, side), (0, 1), format!("[{lane}]")),
            2 => ([vector, matrix], (0, 1), (lane * side, 1), format!("[{lane}]")),
            _ => ([matrix, matrix], (lane, side), (side, 1), format!("[1][{lane}]")),
        };
        let [left, right] = self.operands(types, allowed, depth);
        let product = infix(left, "*", right, move |left, right| {
            let term =
                |n: usize| left[left_line.0 + n * left_line.1] * right[right_line.0 + n * right_line.1];
            vec![(0..side).map(term).sum()]
        });
        product.map(&format!("int({{}}{selector})"), |value| value)
    }

    /// A bool, as 0 or 1.
    pub fn condition(&mut self, allowed: Access, depth: u32) -> Code<Value> {
        let below = depth.saturating_sub(1);
        match self.random.u8(if depth == 0 { 0..2 } else { 0..6 }) {
            0 => {
                self.value(Type::Int, allowed, depth).map("(({} & 2) == 0)", |x| vec![(x[0] & 2 == 0).into()])
            }
            1 => {
                let [left, right] = self.operands([Type::Int; 2], allowed, depth);
                infix(left, "<", right, |left, right| vec![(left < right).into()])
            }
            2 => {
                let ty = self.pick(&STORED);
                let [left, right] = self.operands([ty; 2], allowed, below);
                infix(left, "!=", right, |left, right| vec![(left != right).into()])
            }
            3 => self.condition(allowed, below).map("(!{})", |value| vec![1 - value[0]]),
            _ => {
                let left = self.condition(allowed, below);
                let right = self.condition(allowed, below);
                let (sign, decisive) = self.pick(&[("&&", 0), ("||", 1)]);
                Code::new(format!("({left} {sign} {right})"), left.access.and(right.access), move |memory| {
                    if left.scalar(memory) == decisive { vec![decisive] } else { right.run(memory) }
                })
            }
        }
    }

    fn choice(&mut self, ty: Type, allowed: Access, depth: u32) -> Code<Value> {
        let condition = self.condition(allowed, depth);
        let accept = self.value(ty, allowed, depth);
        let reject = self.value(ty, allowed, depth);
        let access = condition.access.and(accept.access).and(reject.access);
        Code::new(format!("({condition} ? {accept} : {reject})"), access, move |memory| {
            if condition.scalar(memory) == 1 { accept.run(memory) } else { reject.run(memory) }
        })
    }

    fn sequence(&mut self, ty: Type, allowed: Access, depth: u32) -> Code<Value> {
        let first = self.value(Type::Int, allowed, depth);
        let second = self.value(ty, allowed, depth);
        infix(first, ",", second, |_, second| second)
    }
}
