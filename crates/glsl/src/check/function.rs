//! Prototypes and definitions of functions, and the top level that holds them.

use super::error::Error;
use super::scope::Entity;
use super::{Checker, Referent};
use crate::code;
use crate::front::syntax::{self, Storage};
use crate::front::token::sym;
use crate::ir::built_ins::Signature;
use crate::ir::tree::{Direction, Function, FunctionId, Role, Stmt, Variable, VariableId};
use crate::ir::types::Type;
use crate::ir::walk::visit_statements;

impl Checker<'_> {
    pub fn items(&mut self, items: &[syntax::Stmt]) {
        for item in items.iter() {
            self.statement(item, &mut Vec::new());
        }
        self.settle_implicit_lengths();
    }

    pub fn main(&self) -> Option<FunctionId> {
        let Entity::Functions(overloads) = self.scopes.entity(sym::MAIN)? else { return None };
        overloads.iter().copied().find(|&id| self.module[id].is_defined)
    }

    /// Whether a statement that failed to parse may have declared `name`.
    pub fn may_be_declared(&self, name: &str) -> bool {
        self.stream.symbols.find(name).is_some_and(|symbol| self.scopes.unparsed_names.contains(&symbol))
    }

    pub(super) fn signature(&self, id: FunctionId) -> Signature {
        let function = &self.module[id];
        let parameters =
            function.parameters.iter().map(|&(id, direction)| (self.module[id].ty.clone(), direction));
        Signature { result: function.result.clone(), parameters: parameters.collect() }
    }

    fn parameter(&mut self, parameter: &syntax::Parameter) -> (VariableId, Direction) {
        let qualifiers = &parameter.ty.qualifiers;
        let at = parameter.name.map_or(parameter.ty.at, |name| name.at);
        let base = self.resolve_type(&parameter.ty);
        let ty = self.with_dimensions(base, &parameter.dimensions);
        let ty = self.require_storable(ty, at);
        let direction = match qualifiers.storage {
            None | Some((Storage::In, _)) => Direction::In,
            Some((Storage::Out, _)) => Direction::Out,
            Some((Storage::InOut, _)) => Direction::InOut,
            Some((_, at)) => {
                self.error(code::INVALID_QUALIFIER, at, "a parameter can only be `in`, `out` or `inout`");
                Direction::In
            }
        };
        if direction != Direction::In && (qualifiers.is_const || ty.has_sampler()) {
            self.error(
                code::INVALID_QUALIFIER,
                at,
                "a `const` parameter or a sampler cannot be `out` or `inout`",
            );
        }
        let name = parameter.name.map_or("unnamed", |name| self.text(name.symbol));
        let variable =
            Variable { is_read_only: qualifiers.is_const, ..Variable::new(name, ty, Role::Local, at) };
        (self.module.add_variable(variable), direction)
    }

    pub fn function(&mut self, syntax: &syntax::Function) -> FunctionId {
        let mut result = self.resolve_type(&syntax.result);
        if result.is_unsized() || result.has_sampler() {
            result = self
                .error(
                    code::INVALID_DECLARATION,
                    syntax.result.at,
                    format!("a function cannot return {}", result.a()),
                )
                .ty;
        }
        if let Some((_, at)) = syntax.result.qualifiers.storage {
            self.error(
                code::INVALID_QUALIFIER,
                at,
                format!("{} cannot be used on a function", self.quote(at, "this")),
            );
        }
        let parameters: Vec<_> =
            syntax.parameters.iter().map(|parameter| self.parameter(parameter)).collect();
        if syntax.name.symbol == sym::MAIN && (result != Type::Void || !parameters.is_empty()) {
            self.error(code::INVALID_ENTRY_POINT, syntax.name.at, "`main` must be declared as `void main()`");
        }
        let fresh = self.module.add_function(Function {
            name: self.stream.symbols.shared(syntax.name.symbol),
            result,
            parameters: parameters.clone(),
            locals: Vec::new(),
            body: Vec::new(),
            is_defined: false,
            is_library: false,
            at: syntax.name.at,
        });
        let id = self.overload(syntax, fresh);
        self.note(syntax.name.at, || Referent::Function(id));
        if let Some(body) = &syntax.body {
            self.module[id] = Function { is_defined: true, ..self.module[fresh].clone() };
            self.function = Some(id);
            self.module[id].body = self.scoped(|this| {
                for (parameter, &(variable, _)) in syntax.parameters.iter().zip(&parameters) {
                    if let Some(name) = parameter.name {
                        this.declare(name, Entity::Variable(variable));
                    }
                }
                // The oldest versions let a local hide a parameter.
                if this.version.number <= 120 {
                    this.scoped(|this| this.block(body))
                } else {
                    this.block(body)
                }
            });
            self.function = None;
            self.require_a_return(id);
        }
        id
    }

    /// Adds the function `fresh` to the overloads of its name. Returns the matching earlier prototype if there is one, or
    /// else `fresh`.
    fn overload(&mut self, syntax: &syntax::Function, fresh: FunctionId) -> FunctionId {
        let name = syntax.name;
        // A prototype inside a function declares a global function.
        let binding = match self.function {
            Some(_) => self.scopes.entity(name.symbol).cloned(),
            None => self.scopes.in_innermost(name.symbol).map(|binding| binding.entity.clone()),
        };
        if matches!(binding, Some(Entity::Variable(id)) if self.host_uniforms.contains(&id)) {
            self.scopes.insert(name.symbol, Entity::Functions(vec![fresh]), name.at);
            return fresh;
        }
        let Some(Entity::Functions(mut overloads)) = binding else {
            self.declare(name, Entity::Functions(vec![fresh]));
            return fresh;
        };
        let types = |id: FunctionId| self.module[id].parameters.iter().map(|(id, _)| &self.module[*id].ty);
        let is_valid = types(fresh).all(|ty| *ty != Type::Error);
        let Some(&earlier) = overloads.iter().find(|&&other| is_valid && types(other).eq(types(fresh)))
        else {
            overloads.push(fresh);
            let entity = Entity::Functions(overloads);
            self.scopes.record(name.symbol, &entity, name.at);
            match self.scopes.in_innermost(name.symbol) {
                Some(binding) => binding.entity = entity,
                None => self.scopes.insert(name.symbol, entity, name.at),
            }
            return fresh;
        };
        let old = self.signature(earlier);
        let new = self.signature(fresh);
        let mistake = if self.module[earlier].is_defined && syntax.body.is_some() {
            "is already defined with these parameters"
        } else if old.result != new.result {
            "was declared with these parameters and another result type"
        } else if old.parameters != new.parameters {
            "was declared with other `in` and `out` qualifiers"
        } else {
            return earlier;
        };
        let error =
            Error::new(code::REDECLARED_NAME, name.at, format!("`{}` {mistake}", self.text(name.symbol)));
        self.report(error.label(self.module[earlier].at, "the first one is here"));
        fresh
    }

    /// Reports a non-void function with no `return` at all. Paths that merely fall off the end are allowed.
    fn require_a_return(&mut self, id: FunctionId) {
        let function = &self.module[id];
        let mut may_return = !self.scopes.unparsed_names.is_empty();
        visit_statements(&function.body, &mut |statement| may_return |= matches!(statement, Stmt::Return(_)));
        if !may_return && !matches!(function.result, Type::Void | Type::Error) {
            let message =
                format!("`{}` must return {}, but has no `return`", function.name, function.result.a());
            self.error(code::MISSING_RETURN, function.at, message);
        }
    }
}
