//! Hoists the expressions that depend only on uniforms out of a fragment stage's pixels.
//!
//! Drivers do not move such code out of loops, and work it out again for each pixel. A hoisted value is computed either
//! by a *preshader*, which is a compute shader that runs once before the draw and whose results become uniforms, or by a
//! prologue at the start of the stage. Either way the device does the arithmetic, so a hash keeps its value.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::emit::Emitter;
use super::interpret::{Interpretation, interpret};
use super::preshader::{self, Preshader};
use super::values::ValueId;
use crate::front::token::TokenRange;
use crate::ir::tree::{Expr, FunctionId, Module, Op, Role, Stmt, Variable};
use crate::link::Linked;

/// The least estimated saving for a pixel that is worth a preshader's dispatch.
const MIN_PRESHADER_SAVING: f64 = 60.0;
/// A value that saves less is cheaper to compute than to load.
const MIN_SAVING_FOR_EACH_COMPONENT: f64 = 3.0;
/// A prologue's values take registers for the whole run of the shader, and every pixel runs its loops.
const PROLOGUE: Budget = Budget { components: 48, iterations: 64.0 };
/// A preshader runs on a single thread, and lavapipe ends its loops after 65,535 iterations in all.
const PRESHADER: Budget = Budget { components: 256, iterations: 8192.0 };

/// How much may be hoisted.
struct Budget {
    components: usize,
    /// A hoisted call runs even where the shader would not have reached it, so the loops of all such calls are limited.
    iterations: f64,
}

/// A program whose fragment stage no longer computes its uniform values in each pixel.
#[derive(Clone)]
pub struct Hoisted {
    /// With a preshader, the fragment stage's uniform block has further bytes at its end, which its interface lists no
    /// uniforms for. With a prologue, the interface is unchanged.
    pub program: Arc<Linked>,
    /// `None` if a prologue computes the values.
    pub preshader: Option<Preshader>,
}

/// All the evaluations of one value.
#[derive(Clone, Copy, Default)]
struct Use {
    cost: f64,
    is_in_loop: bool,
}

/// The values that pass `is_wanted` and save the most, as far as the budget goes, with their total saving.
fn choose(found: &Interpretation, mut budget: Budget, is_wanted: fn(Use) -> bool) -> (Vec<ValueId>, f64) {
    let mut uses = BTreeMap::<ValueId, Use>::new();
    for expression in &found.uniform_expressions {
        let entry = uses.entry(expression.value).or_default();
        // A driver computes a value only once if it is repeated in straight code.
        entry.cost = entry.cost.max(expression.cost);
        entry.is_in_loop |= expression.evaluations >= 2.0;
    }
    let components = |value: ValueId| found.values[value].ty.components();
    let saving = |(value, each): &(ValueId, Use)| each.cost / components(*value) as f64;
    let mut best_first: Vec<_> = uses
        .into_iter()
        .filter(|entry| is_wanted(entry.1) && saving(entry) >= MIN_SAVING_FOR_EACH_COMPONENT)
        .collect();
    best_first.sort_by(|one, other| saving(other).total_cmp(&saving(one)));
    let mut chosen = Vec::new();
    let mut total = 0.0;
    for (value, each) in best_first {
        let iterations = found.values[value].iterations;
        if components(value) <= budget.components && iterations <= budget.iterations {
            budget.components -= components(value);
            budget.iterations -= iterations;
            chosen.push(value);
            total += each.cost;
        }
    }
    chosen.sort();
    (chosen, total)
}

impl Linked {
    /// Hoists the uniform values of a drawing program's fragment stage: into a preshader if that is allowed and pays, and
    /// otherwise into a prologue. `None` if nothing would be gained. An error is naga's message, and means a bug in this crate.
    pub fn hoisted(&self, allows_preshader: bool) -> Result<Option<Hoisted>, String> {
        let Some(found) = interpret(&self.stages[1].lowered, None) else { return Ok(None) };
        if allows_preshader && let Some(hoisted) = self.with_preshader(&found)? {
            return Ok(Some(hoisted));
        }
        self.with_prologue(&found)
    }

    /// Makes the fragment stage compute the uniform values in its loops once, at its start.
    fn with_prologue(&self, found: &Interpretation) -> Result<Option<Hoisted>, String> {
        let fragment = &self.stages[1];
        let (chosen, _) = choose(found, PROLOGUE, |each| each.is_in_loop);
        if chosen.is_empty() {
            return Ok(None);
        }
        let mut stage = fragment.lowered.clone();
        let at = TokenRange::default();
        let mut emitter = Emitter::new(&mut stage.module, &found.values, "prologue");
        let mut replacements = HashMap::default();
        for value in chosen {
            let computed = emitter.value(value);
            let global = Variable::new("hoisted", computed.ty.clone(), Role::Global, at);
            let global = emitter.module.add_variable(global);
            let global = emitter.module.read(global, at);
            emitter.body.push(global.clone().store(computed));
            replacements.insert(value, global);
        }
        let prologue = emitter.finish();
        stage.entry = replace(&mut stage.module, found, &replacements);
        stage.module[stage.entry].body.insert(0, super::call(prologue));
        let program = self.with_fragment(fragment.rebuilt(stage, fragment.interface.clone())?);
        Ok(Some(Hoisted { program: program.into(), preshader: None }))
    }

    fn with_preshader(&self, found: &Interpretation) -> Result<Option<Hoisted>, String> {
        let fragment = &self.stages[1];
        let (chosen, saving) = choose(found, PRESHADER, |_| true);
        if saving < MIN_PRESHADER_SAVING || !preshader::has_room(fragment, PRESHADER.components) {
            return Ok(None);
        }
        let mut stage = fragment.lowered.clone();
        let replacements =
            chosen.iter().map(|&value| (value, preshader::add_result(&mut stage, &found.values[value].ty)));
        let replacements = replacements.collect();
        stage.entry = replace(&mut stage.module, found, &replacements);
        let hoisted = fragment.rebuilt(stage, fragment.interface.clone())?;
        let preshader = preshader::build(fragment, &hoisted, &found.values, &chosen)?;
        Ok(Some(Hoisted { program: self.with_fragment(hoisted).into(), preshader: Some(preshader) }))
    }
}

/// What changes in the body of one followed call. Expressions are identified by their addresses in the original module.
#[derive(Default, PartialEq, Eq, Hash)]
struct Changes {
    values: BTreeMap<*const Expr, ValueId>,
    callees: BTreeMap<*const Expr, FunctionId>,
}

/// Replaces the hoisted expressions, and returns the new entry point.
///
/// An expression may be uniform in one call of its function and not in another, so each call gets a copy of the function
/// with its own replacements. Calls with the same replacements share a copy.
fn replace(module: &mut Module, found: &Interpretation, replacements: &HashMap<ValueId, Expr>) -> FunctionId {
    let mut changes: Vec<Changes> = found.calls.iter().map(|_| Changes::default()).collect();
    for expression in found.uniform_expressions.iter().filter(|each| replacements.contains_key(&each.value)) {
        changes[expression.call].values.insert(expression.expr, expression.value);
    }
    let mut copies = HashMap::default();
    let mut function = found.calls[0].function;
    for call in found.calls.iter().rev() {
        let own = changes.pop().expect("each call has its changes");
        function = call.function;
        if own == Changes::default() {
            continue;
        }
        function = *copies.entry((function, own)).or_insert_with_key(|(original, own)| {
            let mut copy = module[*original].clone();
            own.apply_to_block(call.body, &mut copy.body, replacements);
            module.add_function(copy)
        });
        if let Some((caller, site)) = call.site {
            changes[caller].callees.insert(site, function);
        }
    }
    function
}

impl Changes {
    /// `copy` must be a clone of `original`.
    fn apply_to_block(&self, original: &[Stmt], copy: &mut [Stmt], replacements: &HashMap<ValueId, Expr>) {
        for (original, copy) in original.iter().zip(copy) {
            if let Some((original, copy)) = original.expr().zip(copy.expr_mut()) {
                self.apply(original, copy, replacements);
            }
            for (original, copy) in original.blocks().into_iter().zip(copy.blocks_mut()) {
                self.apply_to_block(original, copy, replacements);
            }
        }
    }

    fn apply(&self, original: &Expr, copy: &mut Expr, replacements: &HashMap<ValueId, Expr>) {
        let address = std::ptr::from_ref(original);
        if let Some(value) = self.values.get(&address) {
            *copy = replacements[value].clone();
            return;
        }
        if let Some(&callee) = self.callees.get(&address) {
            copy.op = Op::Call(callee);
        }
        for (original, copy) in original.operands.iter().zip(&mut copy.operands) {
            self.apply(original, copy, replacements);
        }
    }
}
