//! Expands a built-in function's table entry into the overloads that a call can choose from.

use super::{BuiltIn, Forms, Lookup, LookupKind, MemoryAccess};
use crate::ir::tree::Direction;
use crate::ir::types::{Sampler, SamplerShape, Scalar, Type};

#[derive(Clone)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<(Type, Direction)>,
}

impl Signature {
    fn new(result: Type, parameters: impl IntoIterator<Item = Type>) -> Self {
        Self { result, parameters: parameters.into_iter().map(|ty| (ty, Direction::In)).collect() }
    }
}

pub(crate) fn of(function: BuiltIn, arguments: &[&Type]) -> Vec<Signature> {
    let entry = function.entry();
    match (entry.forms, arguments) {
        (Forms::Listed(forms), _) => {
            forms.split(", ").map(|form| instantiate(form, entry.outputs, arguments)).collect()
        }
        (Forms::OfMatrices(signature), _) => signature(arguments).into_iter().collect(),
        (Forms::Texture(lookup), [Type::Sampler(sampler), ..])
            if !sampler.is_image && *sampler != Sampler::STATE =>
        {
            of_texture(lookup, *sampler)
        }
        (Forms::Texture(lookup), _) => of_texture(lookup, Sampler::of(SamplerShape::Plane)),
        (Forms::Memory(access), [Type::Sampler(image), ..]) if image.is_image => {
            of_memory(function, access, *image)
        }
        (Forms::Memory(access), _) => {
            let scalar =
                if matches!(access, MemoryAccess::ImageAtomic(_)) { Scalar::Uint } else { Scalar::Float };
            of_memory(
                function,
                access,
                Sampler { scalar, is_image: true, ..Sampler::of(SamplerShape::Plane) },
            )
        }
    }
}

/// The parameter types of an atomic function after its first, which is the memory that it changes.
fn atomic_operands(function: BuiltIn, ty: Type) -> Vec<Type> {
    vec![ty; if function == BuiltIn::AtomicCompSwap { 2 } else { 1 }]
}

fn of_memory(function: BuiltIn, access: MemoryAccess, image: Sampler) -> Vec<Signature> {
    let position = Type::Vector(Scalar::Int, (image.axes() + u8::from(image.is_array)).min(3));
    let texel = Type::Vector(image.scalar, 4);
    let at_position = |rest: Vec<Type>| [vec![Type::Sampler(image), position.clone()], rest].concat();
    let on_variable = |ty: Type| {
        let mut signature = Signature::new(ty.clone(), atomic_operands(function, ty.clone()));
        signature.parameters.insert(0, (ty, Direction::InOut));
        signature
    };
    vec![match access {
        MemoryAccess::Atomic => return [Type::UINT, Type::INT].map(on_variable).into(),
        MemoryAccess::Barrier | MemoryAccess::Fence => Signature::new(Type::Void, []),
        MemoryAccess::ImageSize => Signature::new(position.clone(), [Type::Sampler(image)]),
        MemoryAccess::ImageLoad => Signature::new(texel, at_position(Vec::new())),
        MemoryAccess::ImageStore => Signature::new(Type::Void, at_position(vec![texel])),
        MemoryAccess::ImageAtomic(plain)
            if image.scalar == Scalar::Float && plain != BuiltIn::AtomicExchange =>
        {
            return of_memory(function, access, Sampler { scalar: Scalar::Uint, ..image });
        }
        MemoryAccess::ImageAtomic(plain) => {
            let number = Type::Vector(image.scalar, 1);
            Signature::new(number.clone(), at_position(atomic_operands(plain, number)))
        }
    }]
}

pub fn transpose(arguments: &[&Type]) -> Option<Signature> {
    let &[matrix @ &Type::Matrix { columns, rows }] = arguments else { return None };
    Some(Signature::new(Type::Matrix { columns: rows, rows: columns }, [matrix.clone()]))
}

pub fn outer_product(arguments: &[&Type]) -> Option<Signature> {
    let &[&Type::Vector(_, rows @ 2..), &Type::Vector(_, columns @ 2..)] = arguments else { return None };
    Some(Signature::new(Type::Matrix { columns, rows }, [Type::vec(rows), Type::vec(columns)]))
}

pub fn componentwise_product(arguments: &[&Type]) -> Option<Signature> {
    let &[matrix @ Type::Matrix { .. }, ..] = arguments else { return None };
    Some(Signature::new(matrix.clone(), [matrix.clone(), matrix.clone()]))
}

/// The scalar type of a generic word such as `F` or `Iv`. `None` for a concrete type's name.
fn generic_scalar(word: &str) -> Option<Scalar> {
    match word.as_bytes()[0] {
        b'F' => Some(Scalar::Float),
        b'I' => Some(Scalar::Int),
        b'U' => Some(Scalar::Uint),
        b'B' => Some(Scalar::Bool),
        _ => None,
    }
}

fn instantiate(form: &str, outputs: usize, arguments: &[&Type]) -> Signature {
    let (result, parameters) = form.split_once(' ').expect("every function takes an argument");
    let words: Vec<&str> = parameters.split(' ').collect();
    let first_generic = words.iter().zip(arguments).find(|(word, _)| generic_scalar(word).is_some());
    let narrowest = if words[0].ends_with('v') { 2 } else { 1 };
    let width = first_generic.map_or(1, |(_, ty)| ty.width()).max(narrowest);
    let type_of = |word: &str| match generic_scalar(word) {
        Some(scalar) => Type::Vector(scalar, width),
        None => Type::named(word).expect("the table names real types"),
    };
    let mut signature = Signature::new(type_of(result), words.iter().map(|word| type_of(word)));
    for (_, direction) in &mut signature.parameters[words.len() - outputs..] {
        *direction = Direction::Out;
    }
    signature
}

fn of_texture(lookup: Lookup, sampler: Sampler) -> Vec<Signature> {
    let axes = sampler.axes();
    let is_cube = sampler.shape == SamplerShape::Cube;
    let ints = |width| Type::Vector(Scalar::Int, width);
    let addressed = axes + u8::from(sampler.is_array);
    let texel = if sampler.is_shadow { Type::FLOAT } else { Type::Vector(sampler.scalar, 4) };
    let offset = lookup.has_offset.then(|| ints(axes));
    let form = |result: &Type, rest: &[Type], last: Option<Type>| {
        let leading = std::iter::once(Type::Sampler(sampler)).chain(rest.iter().cloned());
        Signature::new(result.clone(), leading.chain(offset.clone()).chain(last))
    };
    let is_flat_only = lookup.has_offset
        || lookup.is_projective
        || matches!(lookup.access, LookupKind::Fetch | LookupKind::QueryLevel);
    let level = match lookup.access {
        _ if is_cube && is_flat_only => return Vec::new(),
        LookupKind::Size => return vec![form(&ints(addressed - u8::from(is_cube)), &[Type::INT], None)],
        LookupKind::CountLevels => return vec![form(&Type::INT, &[], None)],
        LookupKind::QueryLevel => return vec![form(&Type::vec(2), &[Type::vec(axes)], None)],
        LookupKind::Fetch => return vec![form(&texel, &[ints(addressed), Type::INT], None)],
        LookupKind::Gather if sampler != Sampler::of(SamplerShape::Plane) => return Vec::new(),
        LookupKind::Gather => {
            return [None, Some(Type::INT)].map(|component| form(&texel, &[Type::vec(2)], component)).into();
        }
        LookupKind::Sample => Vec::new(),
        LookupKind::SampleAtLevel => vec![Type::FLOAT],
        LookupKind::SampleWithGradients => vec![Type::vec(axes); 2],
    };
    let narrowest = (addressed + u8::from(sampler.is_shadow) + u8::from(lookup.is_projective)).min(4);
    let widest = (lookup.is_projective && narrowest < 4).then_some(4);
    let mut forms = Vec::new();
    for width in std::iter::once(narrowest).chain(widest) {
        let rest = [vec![Type::vec(width)], level.clone()].concat();
        forms.push(form(&texel, &rest, None));
        if lookup.access == LookupKind::Sample {
            let bias = Type::FLOAT;
            forms.push(form(&texel, &rest, Some(bias)));
        }
    }
    forms
}
