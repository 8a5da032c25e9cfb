//! Rewrites each access to a storage block or a shared variable as an access to its word array.
//!
//! Past the end of a runtime-sized array, a load gives zero and a store does nothing, as in OpenGL with robust access.
//! wgpu's own bounds check would use the last element on some adapters, and the last workgroup of a dispatch usually runs
//! past the end.

use super::word_arrays::{CHANGE, READ, WRITE, WordArrays, change_atomically, plus, word_count};
use crate::check::analyse::Shader;
use crate::check::error::Error;
use crate::code;
use crate::interface::Access;
use crate::ir::built_ins::{BuiltIn, MemoryAccess};
use crate::ir::operator::BinaryOp;
use crate::ir::packing::Packing;
use crate::ir::tree::{Expr, FunctionId, Op, Role, Stmt, Variable, VariableId};
use crate::ir::types::{Scalar, Type};
use crate::ir::walk::replace_statements;

/// Each copied component becomes a statement, so more would keep a driver's compiler busy for minutes.
const MAX_COPIED_COMPONENTS: usize = 4096;

struct Addresser<'a> {
    shader: &'a mut Shader,
    words: &'a mut WordArrays,
    function: FunctionId,
    error: Option<Error>,
}

/// Where a part of a storage block or a shared variable lies in its word array.
struct Located {
    array: Expr,
    address: Expr,
    packing: Packing,
}

/// Rewrites atomic calls, fences and `.length()`. This must run before side effects are hoisted, since an atomic function's
/// first argument is an l-value.
pub fn atomics_and_lengths(shader: &mut Shader, words: &mut WordArrays) {
    shader.rewrite(|shader, function, expr| Addresser { shader, words, function, error: None }.call(expr));
}

/// Rewrites loads and stores. This must run after side effects are hoisted, when each store is a statement of its own.
pub fn loads_and_stores(shader: &mut Shader, words: &mut WordArrays) -> Result<(), Error> {
    if !shader.declares(|variable| variable.role.is_memory()) {
        return Ok(());
    }
    let mut error = None;
    shader.edit(|shader, function, body| {
        let mut addresser = Addresser { shader, words, function, error: None };
        replace_statements(body, &mut |statement, out| addresser.statement(statement, out));
        error = error.take().or(addresser.error);
    });
    clear_shared(shader, words);
    error.map_or(Ok(()), Err)
}

/// Zeroes shared memory, with each invocation clearing a share. wgpu leaves the work to the first invocation, in one
/// statement that takes FXC minutes to compile.
fn clear_shared(shader: &mut Shader, words: &WordArrays) {
    let is_shared = |id: VariableId| matches!(shader.module[id].role, Role::Shared);
    let arrays: Vec<_> =
        words.uses.iter().filter(|used| is_shared(used.variable)).map(|used| used.array).collect();
    if arrays.is_empty() {
        return;
    }
    let Some(size) = shader.module.workgroup_size else { return };
    let at = shader.module[shader.entry].at;
    let index =
        shader.module.add_variable(Variable::new("gl_LocalInvocationIndex", Type::UINT, Role::External, at));
    let mut start = Vec::new();
    for array in arrays {
        let arguments = vec![shader.module.read(index, at), Expr::uint(size.iter().product(), at)];
        start.push(Stmt::Eval(shader.library_call_on(Some(array), "clear_share", arguments, Type::Void, at)));
    }
    start.push(Stmt::Eval(Expr::built_in(BuiltIn::Barrier, Vec::new(), Type::Void, at)));
    shader.module[shader.entry].body.splice(..0, start);
}

impl Addresser<'_> {
    fn is_in_memory(&self, place: &Expr) -> bool {
        place.root().is_some_and(|id| self.shader.module[id].role.is_memory())
    }

    fn call(&mut self, mut expr: Expr) -> Expr {
        let is_on_memory = expr.operands.first().is_some_and(|first| self.is_in_memory(first));
        match expr.op {
            Op::Length if is_on_memory => {
                let [array] = expr.into_operands();
                let ty = array.ty.clone();
                let located = self.locate(array, Access::default());
                self.element_count(&located, &ty).cast(&Type::INT)
            }
            Op::BuiltIn(function) => match function.memory_access() {
                Some(MemoryAccess::Atomic) if is_on_memory => {
                    let Located { array, address, .. } = self.locate(expr.operands.remove(0), CHANGE);
                    change_atomically(self.shader, self.function, function, array, address, expr.operands)
                }
                // Drop the fence: `barrier` orders memory too, and Metal has no fence without a barrier.
                Some(MemoryAccess::Fence) => {
                    Expr::new(Op::Sequence, vec![Expr::int(0, expr.at)], Type::Void, expr.at)
                }
                _ => expr,
            },
            _ => expr,
        }
    }

    /// The number of elements of a runtime-sized array.
    fn element_count(&mut self, start: &Located, array: &Type) -> Expr {
        let stride = Expr::uint(self.words.layouts.stride(array, start.packing) as u32, start.array.at);
        let rest = Expr::binary(BinaryOp::Subtract, word_count(start.array.clone()), start.address.clone());
        Expr::binary(BinaryOp::Divide, rest, stride)
    }

    /// Finds an l-value in its word array. The l-value must not be a swizzle of several components, which has no single
    /// address.
    fn locate(&mut self, mut place: Expr, access: Access) -> Located {
        let at = place.at;
        if let Op::Variable(id) = place.op {
            let Variable { name, role, .. } = self.shader.module[id].clone();
            let packing = if let Role::Storage(packing) = role { packing } else { Packing::Tight };
            let array = self.words.touch(self.shader, &name, &place, access);
            return Located { array, address: Expr::uint(0, at), packing };
        }
        let whole = place.operands[0].ty.clone();
        let base = self.locate(place.operands[0].take(), access);
        let address = match place.op {
            Op::Field(position) => {
                plus(base.address, self.words.layouts.offsets(&whole, base.packing)[position])
            }
            Op::Swizzle([lane, ..]) => plus(base.address, lane.into()),
            _ => {
                let index = self.limited(place.operands[1].take(), &base, &whole);
                let stride = Expr::uint(self.words.layouts.stride(&whole, base.packing) as u32, at);
                Expr::binary(BinaryOp::Add, base.address, Expr::binary(BinaryOp::Multiply, index, stride))
            }
        };
        Located { address, ..base }
    }

    /// Clamps an index and converts it to a uint. The index of a runtime-sized array is clamped to just past the last
    /// element.
    fn limited(&mut self, index: Expr, start: &Located, whole: &Type) -> Expr {
        let at = index.at;
        let Some((_, length @ 1..)) = whole.element() else {
            let past = self.element_count(start, whole);
            return Expr::built_in(BuiltIn::Min, vec![index.with_scalar(Scalar::Uint), past], Type::UINT, at);
        };
        let ty = index.ty.clone();
        let [first, last] = [0, length as i32 - 1].map(|limit| Expr::filled(&ty, limit, at));
        Expr::built_in(BuiltIn::Clamp, vec![index, first, last], ty, at).with_scalar(Scalar::Uint)
    }

    /// Records an error and returns false if a value is too large to load or store.
    fn can_copy(&mut self, value: &Expr) -> bool {
        let fits = value.ty.components() <= MAX_COPIED_COMPONENTS;
        if !fits {
            let message =
                format!("this copies more than the limit of {MAX_COPIED_COMPONENTS} numbers at once");
            self.error = Some(
                Error::new(code::LIMIT_EXCEEDED, value.at, message).note("use its elements one at a time"),
            );
        }
        fits
    }

    fn statement(&mut self, mut statement: Stmt, out: &mut Vec<Stmt>) {
        match statement {
            Stmt::Eval(store) if store.op == Op::Assign(None) && self.is_in_memory(&store.operands[0]) => {
                let [mut target, mut value] = store.into_operands();
                self.load_indices(&mut target);
                self.load_all(&mut value);
                if self.can_copy(&target) {
                    self.store(target, value, out);
                }
            }
            _ => {
                if let Some(expr) = statement.expr_mut() {
                    self.load_all(expr);
                }
                out.push(statement);
            }
        }
    }

    fn store(&mut self, mut target: Expr, value: Expr, out: &mut Vec<Stmt>) {
        let Some(lanes) = target.lanes().filter(|lanes| lanes.len() > 1).map(<[u8]>::to_vec) else {
            let Located { array, address, packing } = self.locate(target, WRITE);
            return out.push(Stmt::Eval(self.words.store(self.shader, &array, address, value, packing)));
        };
        let Located { array, address, packing } = self.locate(target.operands[0].take(), WRITE);
        let [address, value] = [address, value].map(|operand| {
            let kept = self.shader.module.temporary(self.function, operand.ty.clone(), operand.at);
            out.push(kept.clone().store(operand));
            kept
        });
        for (lane, number) in lanes.into_iter().zip(value.parts()) {
            let address = plus(address.clone(), lane.into());
            out.push(Stmt::Eval(self.words.store(self.shader, &array, address, number, packing)));
        }
    }

    fn load_indices(&mut self, place: &mut Expr) {
        if let [base, indices @ ..] = &mut place.operands[..] {
            self.load_indices(base);
            for index in indices {
                self.load_all(index);
            }
        }
    }

    /// Rewrites every load in `expr`, outermost first, so that no more is loaded than is read.
    fn load_all(&mut self, expr: &mut Expr) {
        if !self.is_in_memory(expr) || expr.lanes().is_some_and(|lanes| lanes.len() > 1) {
            for operand in &mut expr.operands {
                self.load_all(operand);
            }
        } else if self.can_copy(expr) {
            self.load_indices(expr);
            let ty = expr.ty.clone();
            let Located { array, address, packing } = self.locate(expr.take(), READ);
            *expr = self.words.load(self.shader, &array, address, &ty, packing);
        }
    }
}
