//! Repairs to naga's own representation, for what no GLSL text makes its front end get right.

use std::collections::HashMap;

use naga::{Block, Handle, Module, Statement, SwitchCase, Type, TypeInner};

pub fn mend(module: &mut Module) {
    unify_array_types(module);
    for (_, function) in module.functions.iter_mut() {
        close_cases(&mut function.body);
    }
}

/// An array in a struct gets the stride of a uniform block, which makes it a type of its own that nothing can be
/// assigned to. The type with the natural stride is always made first, and takes its place.
fn unify_array_types(module: &mut Module) {
    let mut natural: HashMap<Handle<Type>, Handle<Type>> = HashMap::new();
    let mut first_of_shape = HashMap::new();
    for (handle, ty) in module.types.iter() {
        if let TypeInner::Array { base, size, .. } = ty.inner {
            let first =
                *first_of_shape.entry((natural.get(&base).copied().unwrap_or(base), size)).or_insert(handle);
            natural.extend((first != handle).then_some((handle, first)));
        }
    }
    let unify = |ty: &mut Handle<Type>| *ty = natural.get(ty).copied().unwrap_or(*ty);
    for (handle, mut ty) in module.types.iter().map(|(handle, ty)| (handle, ty.clone())).collect::<Vec<_>>() {
        if let TypeInner::Struct { members, .. } = &mut ty.inner
            && members.iter().any(|member| natural.contains_key(&member.ty))
        {
            for member in members.iter_mut() {
                unify(&mut member.ty);
            }
            module.types.replace(handle, ty);
        }
    }
    for (_, function) in module.functions.iter_mut() {
        for (_, local) in function.local_variables.iter_mut() {
            unify(&mut local.ty);
        }
    }
}

fn always_jumps(block: &Block) -> bool {
    match block.last() {
        Some(Statement::Block(inner)) => always_jumps(inner),
        Some(Statement::If { accept, reject, .. }) => always_jumps(accept) && always_jumps(reject),
        last => last.is_some_and(Statement::is_terminator),
    }
}

/// A case that ends in `return` is marked as falling through, which WGSL cannot express.
fn close_cases(block: &mut Block) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Block(inner) | Statement::Loop { body: inner, .. } => close_cases(inner),
            Statement::If { accept, reject, .. } => {
                close_cases(accept);
                close_cases(reject);
            }
            Statement::Switch { cases, .. } => {
                for case in cases.iter_mut() {
                    close_cases(&mut case.body);
                    case.fall_through &= !always_jumps(&case.body);
                }
                fill_empty_cases(cases);
            }
            _ => {}
        }
    }
}

/// naga's SPIR-V writer does not count empty cases when it looks for the next one, so a later case would fall
/// through to itself or to an earlier one.
fn fill_empty_cases(cases: &mut [SwitchCase]) {
    let last_to_fall = cases.iter().rposition(|case| case.fall_through && !case.body.is_empty());
    for case in cases[..last_to_fall.unwrap_or(0)].iter_mut().filter(|case| case.body.is_empty()) {
        case.body.push(Statement::Block(Block::new()), naga::Span::UNDEFINED);
    }
}
