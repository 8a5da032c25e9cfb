//! Fix-ups of naga's IR, for what its GLSL front end gets wrong however the text is written.

use std::collections::HashMap;

use naga::{
    Barrier, Block, Expression, Function, Handle, Module, Span, Statement, SwitchCase, Type, TypeInner,
    UniqueArena,
};

/// The name of a function that returns a shared variable. Its load becomes WGSL's `workgroupUniformLoad`, which GLSL lacks.
pub const UNIFORM_LOAD: &str = "grimoire_uniform_load";

pub fn fix_up(module: &mut Module) {
    unify_array_types(module);
    super::atomics::fill_placeholders(module);
    for (_, function) in module.functions.iter_mut() {
        fix_up_statements(&mut function.body);
        if function.name.as_ref().is_some_and(|name| name.starts_with(UNIFORM_LOAD)) {
            load_uniformly(function);
        }
    }
}

fn load_uniformly(function: &mut Function) {
    let loaded_from = |(_, expression): (_, &Expression)| match *expression {
        Expression::Load { pointer } => Some(pointer),
        _ => None,
    };
    let Some((pointer, returned)) =
        function.expressions.iter().find_map(loaded_from).zip(function.result.as_ref())
    else {
        return;
    };
    let loaded = Expression::WorkGroupUniformLoadResult { ty: returned.ty };
    let result = function.expressions.append(loaded, Span::UNDEFINED);
    let load = Statement::WorkGroupUniformLoad { pointer, result };
    function.body = Block::from_vec(vec![load, Statement::Return { value: Some(result) }]);
}

pub fn add_type(types: &mut UniqueArena<Type>, inner: TypeInner) -> Handle<Type> {
    types.insert(Type { name: None, inner }, Span::UNDEFINED)
}

pub fn emit(function: &mut Function, block: &mut Block, expression: Expression) -> Handle<Expression> {
    let handle = function.expressions.append(expression, Span::UNDEFINED);
    block.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)), Span::UNDEFINED);
    handle
}

/// naga gives an array inside a struct the stride of a uniform block, which makes it a distinct type that no other array can
/// be assigned to. This function replaces it by the array type with the natural stride, which naga always creates first.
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

fn fix_up_statements(block: &mut Block) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Block(inner) | Statement::Loop { body: inner, .. } => fix_up_statements(inner),
            Statement::If { accept, reject, .. } => {
                fix_up_statements(accept);
                fix_up_statements(reject);
            }
            // naga's barrier also covers subgroups and storage textures, which need extra device features.
            Statement::ControlBarrier(reach) => *reach = Barrier::STORAGE | Barrier::WORK_GROUP,
            Statement::Switch { cases, .. } => {
                for case in cases.iter_mut() {
                    fix_up_statements(&mut case.body);
                    // naga marks a case that ends in `return` as falling through, which WGSL cannot express.
                    case.fall_through &= !always_jumps(&case.body);
                }
                fill_empty_cases(cases);
            }
            _ => {}
        }
    }
}

/// naga's SPIR-V writer skips empty cases when it looks for the next case, so a later case would fall through to itself or
/// to an earlier case.
fn fill_empty_cases(cases: &mut [SwitchCase]) {
    let last_to_fall = cases.iter().rposition(|case| case.fall_through && !case.body.is_empty());
    for case in cases[..last_to_fall.unwrap_or(0)].iter_mut().filter(|case| case.body.is_empty()) {
        case.body.push(Statement::Block(Block::new()), Span::UNDEFINED);
    }
}
