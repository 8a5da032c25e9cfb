//! Hides from a driver that uniforms are the same for every pixel.
//!
//! If a branch depends on uniforms alone, lavapipe 22 and 23 can compile the shader again at every draw, and never free the
//! result: megabytes and milliseconds a frame. So the code reads a private copy of the uniforms. The copy is filled under a
//! condition that is always true, but depends on an input that the driver cannot predict.

use naga::{
    AddressSpace, BinaryOperator, Binding, Block, BuiltIn, EntryPoint, Expression, Function,
    FunctionArgument, GlobalVariable, Handle, Literal, Module, Scalar, ShaderStage, Span, Statement, Type,
    TypeInner, UniqueArena, VectorSize,
};

use crate::back::fix_up::{add_type, emit};

/// Larger members are tables, which cost too much to copy for each pixel.
const MAX_COPIED_BYTES: u32 = 64;
const NOWHERE: Span = Span::UNDEFINED;

/// Rewrites a compiled module so that the driver cannot tell that uniforms are the same for every invocation. This works
/// around a memory leak in lavapipe 22 and 23.
pub fn hide_uniformity(module: &mut Module) {
    let Some((block, global)) =
        module.global_variables.iter().find(|(_, global)| global.space == AddressSpace::Uniform)
    else {
        return;
    };
    let TypeInner::Struct { mut members, span } = module.types[global.ty].inner.clone() else { return };
    let is_copied: Vec<bool> = members
        .iter()
        .map(|member| module.types[member.ty].inner.size(module.to_ctx()) <= MAX_COPIED_BYTES)
        .collect();
    let filler = add_type(&mut module.types, TypeInner::Scalar(Scalar::U32));
    for (member, _) in members.iter_mut().zip(&is_copied).filter(|(_, is_copied)| !**is_copied) {
        member.ty = filler;
    }
    let ty = add_type(&mut module.types, TypeInner::Struct { members, span });
    let copy = GlobalVariable { space: AddressSpace::Private, binding: None, ty, ..global.clone() };
    let copy = module.global_variables.append(copy, NOWHERE);

    // naga's front end emits a separate `GlobalVariable` expression for each use of a block member, so each can be
    // redirected by itself.
    for (_, Function { expressions, .. }) in module.functions.iter_mut() {
        let base_of_copied = |(_, expression): (_, &Expression)| match *expression {
            Expression::AccessIndex { base, index }
                if expressions[base] == Expression::GlobalVariable(block) =>
            {
                is_copied[index as usize].then_some(base)
            }
            _ => None,
        };
        for base in expressions.iter().filter_map(base_of_copied).collect::<Vec<_>>() {
            expressions[base] = Expression::GlobalVariable(copy);
        }
    }

    let entry = &mut module.entry_points[0];
    let mut prologue = Block::new();
    let mut accept = Block::new();
    let condition = always_true(entry, &mut module.types, &mut prologue);
    let function = &mut entry.function;
    let [from, to] =
        [block, copy].map(|global| function.expressions.append(Expression::GlobalVariable(global), NOWHERE));
    for (index, _) in (0..).zip(is_copied).filter(|(_, is_copied)| *is_copied) {
        let [source, pointer] =
            [from, to].map(|base| emit(function, &mut accept, Expression::AccessIndex { base, index }));
        let value = emit(function, &mut accept, Expression::Load { pointer: source });
        accept.push(Statement::Store { pointer, value }, NOWHERE);
    }
    prologue.push(Statement::If { condition, accept, reject: Block::new() }, NOWHERE);
    function.body.splice(..0, prologue);
}

/// Builds a condition that is always true: no pixel has an x of -1, and no vertex or invocation has the index `u32::MAX`.
fn always_true(
    entry: &mut EntryPoint,
    types: &mut UniqueArena<Type>,
    block: &mut Block,
) -> Handle<Expression> {
    let is_vertex = entry.stage == ShaderStage::Vertex;
    let (built_in, inner, impossible) = if is_vertex {
        (BuiltIn::VertexIndex, TypeInner::Scalar(Scalar::U32), Literal::U32(u32::MAX))
    } else if entry.stage == ShaderStage::Compute {
        let vector = TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::U32 };
        (BuiltIn::GlobalInvocationId, vector, Literal::U32(u32::MAX))
    } else {
        let vector = TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 };
        (BuiltIn::Position { invariant: false }, vector, Literal::F32(-1.0))
    };
    let function = &mut entry.function;
    let binding = Some(Binding::BuiltIn(built_in));
    let number =
        function.arguments.iter().position(|argument| argument.binding == binding).unwrap_or_else(|| {
            function.arguments.push(FunctionArgument { name: None, ty: add_type(types, inner), binding });
            function.arguments.len() - 1
        });
    let [base, right] = [Expression::FunctionArgument(number as u32), Expression::Literal(impossible)]
        .map(|expression| function.expressions.append(expression, NOWHERE));
    let left =
        if is_vertex { base } else { emit(function, block, Expression::AccessIndex { base, index: 0 }) };
    emit(function, block, Expression::Binary { op: BinaryOperator::NotEqual, left, right })
}
