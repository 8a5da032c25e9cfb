//! Word arrays: storage blocks, shared variables and images are all lowered to arrays of 32-bit words. This module declares
//! the arrays, and generates their loads and stores.
//!
//! naga's GLSL has no atomics, and no bool in a block. wgpu's image atomics give no result, and need a recent Metal. Whether
//! an image can be both read and written depends on the adapter and the format. Word arrays work everywhere.

use foldhash::HashMap;

use crate::check::analyse::Shader;
use crate::interface::Access;
use crate::ir::built_ins::BuiltIn;
use crate::ir::operator::BinaryOp;
use crate::ir::packing::{LayoutCache, Packing};
use crate::ir::tree::{Direction, Expr, Function, FunctionId, Op, Role, Stmt, Variable, VariableId};
use crate::ir::types::{Scalar, Type};

/// A storage block's or an image's name, and the buffer that the host binds to it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BoundMemory {
    /// The name of the block or the image in the shader.
    pub name: String,
    /// The first name that is bound to the same buffer. All names of one buffer share a binding.
    pub first_name: String,
    /// The texel format of an image's buffer. `None` for a storage block.
    pub texel: Option<Texel>,
    /// Whether sampling wraps around at the edges, rather than clamping.
    pub repeats: bool,
}

impl BoundMemory {
    /// An image that has a buffer to itself.
    pub(crate) fn image(name: &str, texel: Texel) -> Self {
        Self { name: name.into(), first_name: name.into(), texel: Some(texel), repeats: false }
    }
}

/// How an image's texels are stored in its buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Texel {
    /// How each channel is stored.
    pub encoding: Encoding,
    /// The number of channels that are in use.
    pub components: u8,
    /// The size of a texel in 32-bit words.
    pub words: u8,
}

/// How a channel of an image is stored.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// An 8-bit unsigned normalised number.
    Byte,
    /// A 16-bit float.
    Half,
    /// A 32-bit float.
    Float,
    /// A 32-bit integer.
    Integer,
}

/// A block, a shared variable or an image that the code touches.
pub struct MemoryUse {
    pub name: String,
    /// The variable that declares the block, shared variable or image.
    pub variable: VariableId,
    /// An image's component type. `None` for anything else.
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
pub struct WordArrays {
    bound: Vec<BoundMemory>,
    pub uses: Vec<MemoryUse>,
    pub layouts: LayoutCache,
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

impl WordArrays {
    pub fn new(bound: &[BoundMemory]) -> Self {
        Self { bound: bound.into(), ..Self::default() }
    }

    pub fn bound(&self, name: &str) -> Option<&BoundMemory> {
        self.bound.iter().find(|bound| bound.name == name)
    }

    /// Records an access to a block, a shared variable or an image, and returns its word array.
    pub fn touch(&mut self, shader: &mut Shader, name: &str, whole: &Expr, access: Access) -> Expr {
        let variable = whole.root().expect("memory is reached through a variable");
        let is_same = |known: &MemoryUse| known.variable == variable && known.name == name;
        let position = self.uses.iter().position(is_same).unwrap_or_else(|| {
            let scalar = if let Type::Sampler(image) = whole.ty { Some(image.scalar) } else { None };
            let array = self.array_for(shader, name, variable);
            self.uses.push(MemoryUse { name: name.into(), variable, scalar, array, access });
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
            return declare(self.layouts.words(&ty, Packing::Tight) as u32);
        }
        let key = self.bound(name).map_or(name, |bound| &bound.first_name).to_owned();
        *self.arrays.entry(key).or_insert_with(|| declare(0))
    }

    /// Builds a load of type `ty` from `address`. Past the end of the array, the load gives zero.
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

    /// Builds a store to `address`. Past the end of the array, the store does nothing.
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
        let place = WordAddress { array, address: &address, packing };
        if stores {
            place.write(0, parameter("value", ty), &mut self.layouts, &mut body);
        } else {
            body.push(Stmt::Return(Some(place.read(0, ty, &mut self.layouts))));
        }
        if array.ty.is_unsized() {
            let end = plus(address, self.layouts.words(ty, packing));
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

/// Builds an atomic operation on one word. The result has the type of `operands`, and is zero past the end of the array.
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

/// The address of a value, inside the generated function that loads or stores it.
struct WordAddress<'a> {
    array: &'a Expr,
    address: &'a Expr,
    packing: Packing,
}

impl WordAddress<'_> {
    fn word(&self, offset: u64) -> Expr {
        self.array.clone().index(plus(self.address.clone(), offset))
    }

    fn read(&self, offset: u64, ty: &Type, layouts: &mut LayoutCache) -> Expr {
        if let Type::Vector(scalar, 1) = *ty {
            return from_bits(self.word(offset), scalar);
        }
        let mut parts = Vec::new();
        for ((_, part), inner) in ty.parts().into_iter().zip(layouts.part_offsets(ty, self.packing)) {
            parts.push(self.read(offset + inner, &part, layouts));
        }
        Expr::construct(ty.clone(), parts, self.array.at)
    }

    fn write(&self, offset: u64, value: Expr, layouts: &mut LayoutCache, out: &mut Vec<Stmt>) {
        if value.ty.is_scalar() {
            return out.push(self.word(offset).store(to_bits(value)));
        }
        for (part, inner) in value.parts().into_iter().zip(layouts.part_offsets(&value.ty, self.packing)) {
            self.write(offset + inner, part, layouts, out);
        }
    }
}
