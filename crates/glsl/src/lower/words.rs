//! Storage blocks, shared variables and images are all arrays of 32-bit words. This has those arrays, and the code
//! that reaches into them.
//!
//! naga's GLSL has no atomics, and no bool in a block. wgpu's image atomics give no result, and need a recent Metal.
//! Whether an image can be both read and written depends on the adapter and the format. Words work everywhere.

use foldhash::HashMap;

use crate::check::analyse::Shader;
use crate::interface::Access;
use crate::ir::built_ins::BuiltIn;
use crate::ir::operator::BinaryOp;
use crate::ir::packing::{Packing, Ruler};
use crate::ir::tree::{Direction, Expr, Function, FunctionId, Op, Role, Stmt, Variable, VariableId};
use crate::ir::types::{Scalar, Type};

/// A name that a pass binds to storage, or to a buffer that can be an image.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bound {
    pub name: String,
    /// It is the same for all names of one resource, which then share an array.
    pub first_name: String,
    /// `None` for storage.
    pub texel: Option<Texel>,
    /// Sampling outside it wraps.
    pub repeats: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Texel {
    pub encoding: Encoding,
    /// How many channels the scene gives it.
    pub components: u8,
    pub words: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Encoding {
    Byte,
    Half,
    Float,
    Integer,
}

/// A block, a shared variable or an image that the code touches.
pub struct Use {
    pub name: String,
    /// That which declares it.
    pub variable: VariableId,
    /// The type of an image.
    pub scalar: Option<Scalar>,
    pub array: VariableId,
    pub access: Access,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Accessor {
    array: VariableId,
    ty: Type,
    packing: Packing,
    stores: bool,
}

#[derive(Default)]
pub struct Words {
    bound: Vec<Bound>,
    pub uses: Vec<Use>,
    pub ruler: Ruler,
    arrays: HashMap<String, VariableId>,
    accessors: HashMap<Accessor, FunctionId>,
}

pub const READ: Access = Access { reads: true, writes: false };
pub const WRITE: Access = Access { reads: false, writes: true };
pub const CHANGE: Access = Access { reads: true, writes: true };

pub fn plus(address: Expr, words: u64) -> Expr {
    let at = address.at;
    if words == 0 { address } else { Expr::binary(BinaryOp::Add, address, Expr::uint(words as u32, at)) }
}

/// The bits of a number or a vector, as uints.
pub fn to_bits(value: Expr) -> Expr {
    let ty = value.ty.with_scalar(Scalar::Uint);
    let at = value.at;
    match value.ty.scalar() {
        Some(Scalar::Float) => Expr::built_in(BuiltIn::FloatBitsToUint, vec![value], ty, at),
        _ => value.cast(&ty),
    }
}

pub fn from_bits(bits: Expr, scalar: Scalar) -> Expr {
    let ty = bits.ty.with_scalar(scalar);
    let at = bits.at;
    match scalar {
        Scalar::Float => Expr::built_in(BuiltIn::UintBitsToFloat, vec![bits], ty, at),
        _ => bits.cast(&ty),
    }
}

pub fn word_count(array: Expr) -> Expr {
    let at = array.at;
    match array.ty.element() {
        Some((_, length @ 1..)) => Expr::uint(length, at),
        _ => Expr::new(Op::Length, vec![array], Type::INT, at).cast(&Type::UINT),
    }
}

impl Words {
    pub fn new(bound: &[Bound]) -> Self {
        Self { bound: bound.into(), ..Self::default() }
    }

    pub fn bound(&self, name: &str) -> Option<&Bound> {
        self.bound.iter().find(|bound| bound.name == name)
    }

    /// Notes a use of a block, a shared variable or an image, and gives its array.
    pub fn touch(&mut self, shader: &mut Shader, name: &str, whole: &Expr, access: Access) -> Expr {
        let variable = whole.root().expect("memory is reached through a variable");
        let is_same = |known: &Use| known.variable == variable && known.name == name;
        let position = self.uses.iter().position(is_same).unwrap_or_else(|| {
            let scalar = if let Type::Sampler(image) = whole.ty { Some(image.scalar) } else { None };
            let array = self.array_for(shader, name, variable);
            self.uses.push(Use { name: name.into(), variable, scalar, array, access });
            self.uses.len() - 1
        });
        let known = &mut self.uses[position];
        known.access.reads |= access.reads;
        known.access.writes |= access.writes;
        shader.module.read(known.array, whole.at)
    }

    fn array_for(&mut self, shader: &mut Shader, name: &str, variable: VariableId) -> VariableId {
        let Variable { ty, role, at, .. } = shader.module[variable].clone();
        let mut declare = |length| {
            shader.module.add_variable(Variable::new(name, Type::UINT.array(length), Role::External, at))
        };
        if let Role::Shared = role {
            return declare(self.ruler.words(&ty, Packing::Tight) as u32);
        }
        let key = self.bound(name).map_or(name, |bound| &bound.first_name).to_owned();
        *self.arrays.entry(key).or_insert_with(|| declare(0))
    }

    /// Past the end of the array it gives zero.
    pub fn load(
        &mut self,
        shader: &mut Shader,
        array: &Expr,
        address: Expr,
        ty: &Type,
        packing: Packing,
    ) -> Expr {
        let function = self.accessor(shader, array, ty, packing, false);
        Expr::new(Op::Call(function), vec![address], ty.clone(), array.at)
    }

    /// Past the end of the array it does nothing.
    pub fn store(
        &mut self,
        shader: &mut Shader,
        array: &Expr,
        address: Expr,
        value: Expr,
        packing: Packing,
    ) -> Expr {
        let function = self.accessor(shader, array, &value.ty, packing, true);
        Expr::new(Op::Call(function), vec![address, value], Type::Void, array.at)
    }

    fn accessor(
        &mut self,
        shader: &mut Shader,
        array: &Expr,
        ty: &Type,
        packing: Packing,
        stores: bool,
    ) -> FunctionId {
        let root = array.root().expect("an array of words is a variable");
        let key = Accessor { array: root, ty: ty.clone(), packing, stores };
        if let Some(&known) = self.accessors.get(&key) {
            return known;
        }
        let at = array.at;
        let mut parameters = Vec::new();
        let mut parameter = |name: &str, ty: &Type| {
            let id = shader.module.add_variable(Variable::new(name, ty.clone(), Role::Local, at));
            parameters.push((id, Direction::In));
            shader.module.read(id, at)
        };
        let address = parameter("address", &Type::UINT);
        let mut body = Vec::new();
        let place = Place { array, address: &address, packing };
        if stores {
            place.write(0, parameter("value", ty), &mut self.ruler, &mut body);
        } else {
            body.push(Stmt::Return(Some(place.read(0, ty, &mut self.ruler))));
        }
        if array.ty.is_unsized() {
            let end = plus(address, self.ruler.words(ty, packing));
            let fits = Expr::binary(BinaryOp::LessEqual, end, word_count(array.clone()));
            body = vec![Stmt::If(fits, body, Vec::new())];
        }
        let function = shader.module.add_function(Function {
            name: if stores { "store" } else { "load" }.into(),
            result: if stores { Type::Void } else { ty.clone() },
            parameters,
            locals: Vec::new(),
            body,
            is_defined: true,
            is_library: true,
            at,
        });
        self.accessors.insert(key, function);
        function
    }
}

/// Runs an atomic function on one word. Its result has the type of the `operands`, and is zero past the end.
pub fn change_atomically(
    shader: &mut Shader,
    caller: FunctionId,
    function: BuiltIn,
    array: Expr,
    address: Expr,
    operands: Vec<Expr>,
) -> Expr {
    let at = array.at;
    let scalar = operands[0].ty.scalar().expect("an atomic function takes numbers");
    let mut steps = Vec::new();
    let mut arguments = Vec::new();
    for value in std::iter::once(address).chain(operands.into_iter().map(to_bits)) {
        let kept = shader.module.temporary(caller, Type::UINT, at);
        steps.push(kept.clone().assign(value));
        arguments.push(kept);
    }
    let fits = Expr::binary(BinaryOp::Less, arguments[0].clone(), word_count(array.clone()));
    let change = match (function, scalar) {
        (BuiltIn::AtomicMin, Scalar::Int) => {
            shader.library_call_on(array.root(), "keep_lowest", arguments, Type::UINT, at)
        }
        (BuiltIn::AtomicMax, Scalar::Int) => {
            shader.library_call_on(array.root(), "keep_highest", arguments, Type::UINT, at)
        }
        _ => {
            arguments[0] = array.index(arguments[0].take());
            Expr::built_in(function, arguments, Type::UINT, at)
        }
    };
    steps.push(Expr::select(fits, change, Expr::uint(0, at)));
    from_bits(Expr::sequence(steps), scalar)
}

/// Where a value starts, inside a function that loads or stores it.
struct Place<'a> {
    array: &'a Expr,
    address: &'a Expr,
    packing: Packing,
}

impl Place<'_> {
    fn word(&self, offset: u64) -> Expr {
        self.array.clone().index(plus(self.address.clone(), offset))
    }

    fn read(&self, offset: u64, ty: &Type, ruler: &mut Ruler) -> Expr {
        if let Type::Vector(scalar, 1) = *ty {
            return from_bits(self.word(offset), scalar);
        }
        let mut parts = Vec::new();
        for ((_, part), inner) in ty.parts().into_iter().zip(ruler.part_offsets(ty, self.packing)) {
            parts.push(self.read(offset + inner, &part, ruler));
        }
        Expr::construct(ty.clone(), parts, self.array.at)
    }

    fn write(&self, offset: u64, value: Expr, ruler: &mut Ruler, out: &mut Vec<Stmt>) {
        if value.ty.is_scalar() {
            return out.push(self.word(offset).store(to_bits(value)));
        }
        for (part, inner) in value.parts().into_iter().zip(ruler.part_offsets(&value.ty, self.packing)) {
            self.write(offset + inner, part, ruler, out);
        }
    }
}
