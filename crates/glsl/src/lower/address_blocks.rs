//! Turns each use of a storage block or a shared variable into one of its words.
//!
//! An index past an array with no length reaches nothing, as in OpenGL with robust access. wgpu's own check would
//! send it to the last element on some adapters, and a dispatch is seldom a whole number of workgroups.

use super::words::{CHANGE, READ, WRITE, Words, change_atomically, plus, word_count};
use crate::check::analyse::Shader;
use crate::check::fault::Fault;
use crate::interface::Access;
use crate::ir::built_ins::{BuiltIn, MemoryAccess};
use crate::ir::operator::BinaryOp;
use crate::ir::packing::Packing;
use crate::ir::tree::{Expr, FunctionId, Op, Role, Stmt, Variable, VariableId};
use crate::ir::types::{Scalar, Type};
use crate::ir::walk::replace_statements;

/// Each becomes a statement, so more would keep a driver's compiler busy for minutes.
const MAX_COPIED_COMPONENTS: usize = 4096;

struct Addresser<'a> {
    shader: &'a mut Shader,
    words: &'a mut Words,
    function: FunctionId,
    fault: Option<Fault>,
}

/// One part of a block or a shared variable.
struct Located {
    array: Expr,
    address: Expr,
    packing: Packing,
}

/// Before side effects are hoisted, since an atomic function's first argument is a place and not a value.
pub fn atomics_and_lengths(shader: &mut Shader, words: &mut Words) {
    shader.rewrite(|shader, function, expr| Addresser { shader, words, function, fault: None }.call(expr));
}

/// After that, when each store is a statement of its own.
pub fn loads_and_stores(shader: &mut Shader, words: &mut Words) -> Result<(), Fault> {
    if !shader.declares(|variable| variable.role.is_memory()) {
        return Ok(());
    }
    let mut fault = None;
    shader.edit(|shader, function, body| {
        let mut addresser = Addresser { shader, words, function, fault: None };
        replace_statements(body, &mut |statement, out| addresser.statement(statement, out));
        fault = fault.take().or(addresser.fault);
    });
    clear_shared(shader, words);
    fault.map_or(Ok(()), Err)
}

/// All invocations clear a share. wgpu leaves it to the first, in one statement that takes FXC minutes.
fn clear_shared(shader: &mut Shader, words: &Words) {
    let is_shared = |id: VariableId| matches!(shader.module[id].role, Role::Shared);
    let arrays: Vec<_> =
        words.uses.iter().filter(|used| is_shared(used.variable)).map(|used| used.array).collect();
    let Some(size) = shader.module.workgroup_size.filter(|_| !arrays.is_empty()) else { return };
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
                // `barrier` orders memory too, and Metal has nothing that does only that.
                Some(MemoryAccess::Fence) => {
                    Expr::new(Op::Sequence, vec![Expr::int(0, expr.at)], Type::Void, expr.at)
                }
                _ => expr,
            },
            _ => expr,
        }
    }

    /// Of an array that has no length.
    fn element_count(&mut self, start: &Located, array: &Type) -> Expr {
        let stride = Expr::uint(self.words.ruler.stride(array, start.packing) as u32, start.array.at);
        let rest = Expr::binary(BinaryOp::Subtract, word_count(start.array.clone()), start.address.clone());
        Expr::binary(BinaryOp::Divide, rest, stride)
    }

    /// A swizzle of several lanes is no place by itself.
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
                plus(base.address, self.words.ruler.offsets(&whole, base.packing)[position])
            }
            Op::Swizzle([lane, ..]) => plus(base.address, lane.into()),
            _ => {
                let index = self.limited(place.operands[1].take(), &base, &whole);
                let stride = Expr::uint(self.words.ruler.stride(&whole, base.packing) as u32, at);
                Expr::binary(BinaryOp::Add, base.address, Expr::binary(BinaryOp::Multiply, index, stride))
            }
        };
        Located { address, ..base }
    }

    /// An index as a uint, within the whole or else just past the last element.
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

    /// Reports a value that is too large to be loaded or stored.
    fn can_copy(&mut self, value: &Expr) -> bool {
        let fits = value.ty.components() <= MAX_COPIED_COMPONENTS;
        if !fits {
            let message =
                format!("this copies more than the limit of {MAX_COPIED_COMPONENTS} numbers at once");
            self.fault = Some(Fault::new(value.at, message).note("use its elements one at a time"));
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
        let [address, value] = [address, value].map(|given| {
            let kept = self.shader.module.temporary(self.function, given.ty.clone(), given.at);
            out.push(kept.clone().store(given));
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

    /// Works from the outside in, to load no more than is read.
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
