//! Derives a stage's [`Facts`] from the checked tree, before lowering changes the tree.

mod discards;
mod matrices;

use foldhash::{HashMap, HashSet};
use grimoire_diagnostics::Sources;

use crate::check::analyse::Shader;
use crate::interface::Facts;
use crate::ir::tree::{Expr, FunctionId, Module, Op, Role, VariableId};
use crate::ir::walk::visit_expressions;

/// `colours` has the stage's colour outputs, each with its attachment number.
pub fn observe(shader: &Shader, colours: &[(u32, Expr)], sources: &Sources) -> Facts {
    let code = ReachableCode::new(shader);
    let (discards, outputs) = discards::observe(&code, shader, colours, sources);
    Facts { matrices: matrices::observe(&code), discards, outputs }
}

/// The functions that the entry point can reach, with an index of their writes.
struct ReachableCode<'a> {
    module: &'a Module,
    functions: Vec<FunctionId>,
    parameters: HashSet<VariableId>,
    /// For each variable, the expressions that may write it, each with the l-value that it writes.
    writes: HashMap<VariableId, Vec<(&'a Expr, &'a Expr)>>,
    /// The function that contains each expression in `writes`.
    homes: HashMap<*const Expr, FunctionId>,
}

impl<'a> ReachableCode<'a> {
    fn new(shader: &'a Shader) -> Self {
        let module = &shader.module;
        let functions = module.callees_first(shader.entry);
        let mut writes = HashMap::<_, Vec<_>>::default();
        let mut homes = HashMap::default();
        for &function in &functions {
            visit_expressions(&module[function].body, &mut |expr| {
                for id in module.written_by(expr) {
                    let place = expr.operands.iter().find(|place| place.root() == Some(id));
                    writes.entry(id).or_default().extend(place.map(|place| (expr, place)));
                    homes.insert(std::ptr::from_ref(expr), function);
                }
            });
        }
        let parameters =
            functions.iter().flat_map(|&function| &module[function].parameters).map(|(id, _)| *id).collect();
        Self { module, functions, parameters, writes, homes }
    }

    fn visit(&self, visit: &mut impl FnMut(&'a Expr)) {
        for &function in &self.functions {
            visit_expressions(&self.module[function].body, visit);
        }
    }

    /// The value of a variable that is assigned exactly once, as a whole.
    fn only_value(&self, id: VariableId) -> Option<&'a Expr> {
        match self.writes.get(&id)?[..] {
            [(write, place)] if write.op == Op::Assign(None) && place.op == Op::Variable(id) => {
                Some(&write.operands[1])
            }
            _ => None,
        }
    }

    /// The name of the part of a uniform that an expression reads, with `[]` for an index that varies.
    fn uniform_path(&self, expr: &Expr) -> Option<String> {
        let base = || self.uniform_path(&expr.operands[0]);
        match expr.op {
            Op::Variable(id) => {
                matches!(self.module[id].role, Role::Uniform).then(|| self.module[id].name.to_string())
            }
            Op::Field(n) => Some(format!("{}.{}", base()?, expr.operands[0].ty.fields()[n].name)),
            Op::Swizzle([lane, ..]) if expr.ty.is_scalar() => {
                Some(format!("{}.{}", base()?, &"xyzw"[lane.into()..=lane.into()]))
            }
            Op::Index => {
                let index = expr.operands[1]
                    .as_constant()
                    .map_or(String::new(), |index| index[0].as_int().to_string());
                Some(format!("{}[{index}]", base()?))
            }
            _ => None,
        }
    }
}
