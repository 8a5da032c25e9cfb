//! Rewrites each access to an image or an integer sampler as an access to the word array that holds its texels.
//!
//! A float image that is not bound to a buffer can only be read, so it stays a texture.

use super::path;
use super::word_arrays::{
    CHANGE, Encoding, READ, Texel, WRITE, WordArrays, change_atomically, from_bits, to_bits,
};
use crate::check::analyse::Shader;
use crate::check::error::Error;
use crate::code;
use crate::front::token::TokenRange;
use crate::interface::Access;
use crate::ir::built_ins::{self, BuiltIn, MemoryAccess};
use crate::ir::operator::BinaryOp;
use crate::ir::packing::Packing;
use crate::ir::tree::{Expr, FunctionId, Op, Role, Variable, VariableId};
use crate::ir::types::{Sampler, Scalar, Type};

/// The prefix of an `ivec2` uniform that lowering adds for each image: this prefix and the image's name hold its size in
/// texels.
pub const IMAGE_SIZE: &str = "grimoire.size_of.";
const POSITION: Type = Type::Vector(Scalar::Int, 2);

fn is_in_words(sampler: &Sampler) -> bool {
    sampler.is_image || sampler.scalar.is_integer()
}

pub fn run(shader: &mut Shader, words: &mut WordArrays) -> Result<(), Error> {
    if !shader.declares(|variable| variable.ty.has_sampler_that(is_in_words)) {
        return Ok(());
    }
    let mut error = None;
    shader.rewrite(|shader, caller, call| {
        let first = call.operands.first().map(|first| &first.ty);
        let (&Op::BuiltIn(function), Some(&Type::Sampler(sampler))) = (&call.op, first) else { return call };
        if !is_in_words(&sampler) {
            return call;
        }
        rewrite(shader, words, caller, function, sampler, call.clone()).unwrap_or_else(|found| {
            error.get_or_insert(found);
            call
        })
    });
    error.map_or(Ok(()), Err)
}

fn rewrite(
    shader: &mut Shader,
    words: &mut WordArrays,
    caller: FunctionId,
    function: BuiltIn,
    sampler: Sampler,
    mut call: Expr,
) -> Result<Expr, Error> {
    let name = path(&shader.module, &call.operands[0]);
    let bound = words.bound(&name);
    let repeats = bound.is_some_and(|bound| bound.repeats);
    let texel = match bound.and_then(|bound| bound.texel) {
        Some(texel) => texel,
        None if sampler.scalar == Scalar::Float && !function.writes_memory() => {
            return Ok(as_texture(shader, function, sampler, call));
        }
        // No buffer is bound to the image. The host reports that, unless the stage is compiled only for inspection.
        None if sampler.scalar == Scalar::Float => {
            Texel { encoding: Encoding::Float, components: 1, words: 1 }
        }
        None => Texel { encoding: Encoding::Integer, components: 1, words: 1 },
    };
    let whole = call.operands.remove(0);
    let declared = whole.root().map_or(whole.at, |id| shader.module[id].at);
    check_kind(&name, sampler, texel, declared)?;
    let at = call.at;
    let mut image = ImageAccess { shader, words, name, whole, scalar: sampler.scalar, texel, at };
    let mut arguments = call.operands;
    if sampler.axes() != 2 {
        // Only 2D images can be buffers. Keep the code valid, since the host reports the mismatch.
        arguments[0] = arguments[0].take().leading(2);
    }
    let lookup = function.lookup().filter(|lookup| !lookup.is_projective);
    match (function.memory_access(), lookup.map(|lookup| (lookup.access, lookup.has_offset))) {
        (Some(MemoryAccess::ImageSize), _) | (_, Some((built_ins::LookupKind::Size, _))) => Ok(image.size()),
        (Some(MemoryAccess::ImageLoad), _) | (_, Some((built_ins::LookupKind::Fetch, false))) => {
            Ok(image.load(arguments.remove(0)))
        }
        (_, Some((built_ins::LookupKind::Fetch, true))) => {
            let offset = arguments.remove(2);
            Ok(image.load(Expr::binary(BinaryOp::Add, arguments.remove(0), offset)))
        }
        (_, Some((built_ins::LookupKind::Sample | built_ins::LookupKind::SampleAtLevel, false))) => {
            let nearest = if repeats { "nearest_repeated" } else { "nearest_clamped" };
            let arguments = vec![arguments.remove(0), image.size()];
            let position = image.shader.library_call(nearest, arguments, POSITION, at);
            Ok(image.load(position))
        }
        (Some(MemoryAccess::ImageStore), _) => Ok(image.store(arguments.remove(0), arguments.remove(0))),
        (Some(MemoryAccess::ImageAtomic(plain)), _) => image.change(caller, plain, arguments),
        _ => Err(Error::new(
            code::UNSUPPORTED_GLSL,
            at,
            format!("`{}` cannot read a buffer of integers", function.name()),
        )
        .note("`texelFetch`, `texture` and `textureSize` can")),
    }
}

fn as_texture(shader: &mut Shader, function: BuiltIn, image: Sampler, mut call: Expr) -> Expr {
    call.operands[0] = shader.retyped(&call.operands[0], Sampler::of(image.shape));
    call.operands.push(Expr::int(0, call.at));
    let function = if function == BuiltIn::ImageSize { BuiltIn::TextureSize } else { BuiltIn::TexelFetch };
    Expr { op: Op::BuiltIn(function), ..call }
}

fn check_kind(name: &str, image: Sampler, texel: Texel, declared: TokenRange) -> Result<(), Error> {
    let (held, advice) = match (image.scalar.is_integer(), texel.encoding == Encoding::Integer) {
        (true, false) => ("floats", "give it `buffer = \"u32\"`, or declare an image2D"),
        (false, true) => ("integers", "declare a uimage2D, or give the buffer another format"),
        _ => return Ok(()),
    };
    let message = format!("`{name}` is {}, but its buffer holds {held}", Type::Sampler(image).a());
    Err(Error::new(code::WRONG_IMAGE_FORMAT, declared, message).note(advice))
}

struct ImageAccess<'a> {
    shader: &'a mut Shader,
    words: &'a mut WordArrays,
    name: String,
    /// The image, as the call's first argument.
    whole: Expr,
    scalar: Scalar,
    texel: Texel,
    at: TokenRange,
}

impl ImageAccess<'_> {
    fn size(&mut self) -> Expr {
        let name = format!("{IMAGE_SIZE}{}", self.name);
        let module = &mut self.shader.module;
        let known = module.variables.iter().rposition(|variable| *variable.name == name).map(VariableId);
        let id = known.unwrap_or_else(|| {
            module.add_variable(Variable::new(name, POSITION, Role::Uniform, TokenRange::default()))
        });
        module.read(id, self.at)
    }

    /// The image's word array, and the address of a texel in that array.
    fn locate(&mut self, position: Expr, access: Access) -> (Expr, Expr) {
        let array = self.words.touch(self.shader, &self.name, &self.whole, access);
        let arguments = vec![position, self.size(), Expr::int(self.texel.words.into(), self.at)];
        (array, self.shader.library_call("texel_address", arguments, Type::UINT, self.at))
    }

    /// Widens a texel to four channels. The channels that the buffer lacks become 0, and a missing alpha becomes 1.
    fn with_four_channels(&self, value: Expr) -> Expr {
        let number = Type::Vector(self.scalar, 1);
        let lacking = [0, 0, 0, 1].into_iter().skip(self.texel.components.into());
        let mut parts = vec![value.leading(self.texel.components)];
        parts.extend(lacking.map(|value| Expr::filled(&number, value, self.at)));
        Expr::construct(Type::Vector(self.scalar, 4), parts, self.at)
    }

    fn load(&mut self, position: Expr) -> Expr {
        let (array, address) = self.locate(position, READ);
        let stored = Type::Vector(Scalar::Uint, self.texel.words);
        let bits = self.words.load(self.shader, &array, address, &stored, Packing::Tight);
        let value = match self.texel.encoding {
            Encoding::Byte => Expr::built_in(BuiltIn::UnpackUnorm4x8, vec![bits], Type::vec(4), self.at),
            Encoding::Half => {
                let pair = bits.cast(&Type::Vector(Scalar::Uint, 2));
                self.shader.library_call("from_halves", vec![pair], Type::vec(4), self.at)
            }
            Encoding::Float | Encoding::Integer => from_bits(bits, self.scalar),
        };
        self.with_four_channels(value)
    }

    fn store(&mut self, position: Expr, value: Expr) -> Expr {
        let (array, address) = self.locate(position, WRITE);
        let value = self.with_four_channels(value);
        let bits = match self.texel.encoding {
            Encoding::Byte => Expr::built_in(BuiltIn::PackUnorm4x8, vec![value], Type::UINT, self.at),
            Encoding::Half => {
                self.shader.library_call("to_halves", vec![value], Type::Vector(Scalar::Uint, 2), self.at)
            }
            Encoding::Float | Encoding::Integer => to_bits(value),
        };
        self.words.store(self.shader, &array, address, bits.leading(self.texel.words), Packing::Tight)
    }

    fn change(
        &mut self,
        caller: FunctionId,
        function: BuiltIn,
        mut arguments: Vec<Expr>,
    ) -> Result<Expr, Error> {
        if self.texel.components > 1 || !matches!(self.texel.encoding, Encoding::Float | Encoding::Integer) {
            let message =
                format!("an atomic function needs a texel of one 32-bit number, which `{}` lacks", self.name);
            return Err(Error::new(code::WRONG_IMAGE_FORMAT, self.at, message)
                .note("give its buffer `components = 1`, and `u32` or `f32`"));
        }
        let (array, address) = self.locate(arguments.remove(0), CHANGE);
        Ok(change_atomically(self.shader, caller, function, array, address, arguments))
    }
}
