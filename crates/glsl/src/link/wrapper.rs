//! The code that linking adds before and after the user's `main`.

use std::collections::BTreeSet;

use grimoire_diagnostics::{Diagnostic, Diagnostics, Severity, Sources};

use super::{Assembly, instrument};
use crate::analysis::observe::observe;
use crate::back::print::{Externals, LocatedVariable};
use crate::check::analyse::Shader;
use crate::check::error::Error;
use crate::front::token::TokenRange;
use crate::instrument::Trace;
use crate::interface::{Interface, Varying};
use crate::ir::tree::{Expr, Port, Role, Stmt, Variable, VariableId};
use crate::ir::types::Type;

pub struct EntryWrapper<'a> {
    pub shader: Shader,
    pub before: Vec<Stmt>,
    pub after: Vec<Stmt>,
    pub externals: Externals,
    pub used: BTreeSet<VariableId>,
    /// The inputs and the outputs that have a location.
    pub located: [Vec<Varying>; 2],
    /// The fragment stage's colour outputs, each with its attachment number.
    pub colours: Vec<(u32, Expr)>,
    pub sources: &'a Sources,
    diagnostics: Diagnostics,
}

/// A stage whose entry point has all the code that linking adds.
pub struct WrappedStage {
    pub shader: Shader,
    pub externals: Externals,
    /// The interface, still without resources.
    pub interface: Interface,
    pub trace: Option<Trace>,
}

impl<'a> EntryWrapper<'a> {
    pub fn new(shader: Shader, sources: &'a Sources) -> Self {
        let used = shader.module.variables_used(shader.entry);
        Self {
            shader,
            before: Vec::new(),
            after: Vec::new(),
            externals: Externals::default(),
            used,
            located: Default::default(),
            colours: Vec::new(),
            sources,
            diagnostics: Diagnostics::default(),
        }
    }

    pub fn at(&self) -> TokenRange {
        self.shader.module[self.shader.entry].at
    }

    pub fn report(&mut self, severity: Severity, error: Error) {
        self.diagnostics.push(Diagnostic { severity, ..self.shader.stream.diagnose(error, self.sources) });
    }

    /// The user's inputs or outputs, each as an expression with the token range of its declaration.
    pub fn ports(&self, outputs: bool) -> Vec<(Expr, Port)> {
        let module = &self.shader.module;
        let port = |id: VariableId| match (&module[id].role, outputs) {
            (Role::Input(port), false) | (Role::Output(port), true) => {
                Some((module.read(id, module[id].at), port.clone()))
            }
            _ => None,
        };
        module.variable_ids().filter_map(port).collect()
    }

    /// Whether the tokens are the user's code rather than the host's.
    pub fn is_users(&self, at: TokenRange) -> bool {
        self.shader.stream.place(at, self.sources).is_some()
    }

    pub fn is_used(&self, variable: &Expr) -> bool {
        variable.root().is_some_and(|id| self.used.contains(&id))
    }

    /// A `gl_` variable, if the user's code touches it.
    pub fn built_in(&self, name: &str) -> Option<Expr> {
        let module = &self.shader.module;
        let id = self
            .used
            .iter()
            .find(|&&id| matches!(module[id].role, Role::BuiltIn) && *module[id].name == *name)?;
        Some(module.read(*id, module[*id].at))
    }

    pub fn variable(&mut self, name: &str, ty: Type, role: Role) -> Expr {
        let id = self.shader.module.add_variable(Variable::new(name, ty, role, TokenRange::default()));
        self.shader.module.read(id, self.at())
    }

    /// Declares a pipeline input or output at `location`.
    pub fn port(&mut self, is_output: bool, location: u32, varying: Varying) -> Expr {
        let ty = Type::Vector(varying.value.scalar, varying.value.width);
        let variable = self.variable(if is_output { "output" } else { "input" }, ty, Role::External);
        let list = if is_output { &mut self.externals.outputs } else { &mut self.externals.inputs };
        list.extend(variable.root().map(|id| LocatedVariable {
            id,
            location,
            interpolation: varying.interpolation,
        }));
        self.located[usize::from(is_output)].push(Varying { location: Some(location), ..varying });
        variable
    }

    pub fn call(&mut self, name: &'static str, arguments: Vec<Expr>, result: Type) -> Expr {
        let at = self.at();
        self.shader.library_call(name, arguments, result, at)
    }

    pub fn close(
        mut self,
        assembly: Option<Assembly>,
        diagnostics: &mut Diagnostics,
    ) -> Option<WrappedStage> {
        let stage = self.shader.stage;
        let facts = observe(&self.shader, &self.colours, self.sources);
        let interface = Interface {
            stage,
            inputs: self.varyings(false),
            outputs: self.varyings(true),
            resources: Vec::new(),
            facts,
            workgroup: None,
        };
        let trace = instrument::apply(&mut self, assembly);
        let failed = self.diagnostics.has_errors();
        diagnostics.extend(self.diagnostics);
        let body = &mut self.shader.module[self.shader.entry].body;
        body.splice(..0, self.before);
        body.extend(self.after);
        (!failed).then_some(WrappedStage { shader: self.shader, externals: self.externals, interface, trace })
    }
}
