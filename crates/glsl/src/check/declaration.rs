//! Declarations of variables: locals, globals, uniforms, inputs and outputs.

use super::error::Error;
use super::scope::Entity;
use super::{Checker, Referent};
use crate::code;
use crate::front::syntax::{self, Block, Declaration, Declarator, ExprKind, Name, Qualifiers, Storage};
use crate::interface::Stage;
use crate::ir::built_ins;
use crate::ir::tree::{Expr, Port, Role, Stmt, Variable, VariableId};
use crate::ir::types::{SamplerShape, Type};

const MAX_PATCH_VERTICES: u32 = 32;

/// Fills the empty brackets of a declared type from the type of its initialiser.
pub(super) fn sized_like(declared: &Type, actual: &Type) -> Type {
    match (declared, actual) {
        (Type::Array(element, length), Type::Array(other, count)) => {
            sized_like(element, other).array(if *length == 0 { *count } else { *length })
        }
        _ => declared.clone(),
    }
}

impl Checker<'_> {
    pub(super) fn declaration(&mut self, declaration: &Declaration, out: &mut Vec<Stmt>) {
        let base = self.resolve_type(&declaration.ty);
        for declarator in &declaration.declarators {
            let ty = self.with_dimensions(base.clone(), &declarator.dimensions);
            let link_name = self.text(declarator.name.symbol).into();
            self.variable(&declaration.ty.qualifiers, ty, declarator, link_name, out);
        }
    }

    pub(super) fn interface_block(&mut self, block: &Block) {
        let name = self.text(block.name.symbol);
        // This block only redeclares outputs that every vertex stage has.
        if name == "gl_PerVertex" {
            return;
        }
        if self.function.is_none()
            && let Some((Storage::Buffer, _)) = block.qualifiers.storage
        {
            return self.storage_block(block);
        }
        let ty = self.struct_type(name, &block.members, block.name.at);
        if let Some(instance) = &block.instance {
            let ty = self.with_dimensions(ty, &instance.dimensions);
            return self.variable(&block.qualifiers, ty, instance, name.into(), &mut Vec::new());
        }
        let declarators = block.members.iter().flat_map(|member| &member.declarators);
        for (field, declarator) in ty.fields().iter().zip(declarators) {
            let interpolation = field.interpolation.or(block.qualifiers.interpolation);
            let qualifiers =
                Qualifiers { storage: block.qualifiers.storage, interpolation, ..Qualifiers::default() };
            self.variable(
                &qualifiers,
                field.ty.clone(),
                declarator,
                format!("{name}.{}", field.name),
                &mut Vec::new(),
            );
        }
    }

    fn initialiser(&mut self, syntax: &syntax::Expr, ty: &Type, name: Name) -> Expr {
        let ExprKind::List(items) = &syntax.kind else {
            let value = self.expression(syntax);
            let ty = sized_like(ty, &value.ty);
            return self.coerce(value, &ty, |this| format!("`{}` needs", this.text(name.symbol)));
        };
        let parts: Vec<Type> = match ty.element() {
            Some((element, length)) => vec![element; if length == 0 { items.len() } else { length as usize }],
            None if ty.is_scalar() => vec![ty.clone()],
            None => ty.fields().iter().map(|field| field.ty.clone()).collect(),
        };
        if *ty == Type::Error {
            return Expr::error(syntax.at);
        }
        if parts.len() != items.len() {
            return self.error(
                code::INVALID_CONSTRUCTOR,
                syntax.at,
                format!("{} has {} parts, but this lists {}", ty.a(), parts.len(), items.len()),
            );
        }
        let values =
            items.iter().zip(&parts).map(|(item, part)| self.initialiser(item, part, name)).collect();
        self.construct(ty.clone(), values, syntax.at)
    }

    fn role(&mut self, qualifiers: &Qualifiers, link_name: String) -> Role {
        let Some((storage, at)) = qualifiers.storage else {
            return if self.function.is_some() { Role::Local } else { Role::Global };
        };
        if self.function.is_some() || storage == Storage::InOut || qualifiers.is_const {
            let message = if qualifiers.is_const {
                "cannot be used with `const`"
            } else if storage == Storage::InOut {
                "is only for parameters"
            } else {
                "cannot be used on a local variable"
            };
            self.error(code::INVALID_QUALIFIER, at, format!("{} {message}", self.quote(at, "this")));
            return Role::Global;
        }
        let mut port = Port { link_name, interpolation: qualifiers.interpolation, ..Port::default() };
        let is_varying =
            storage == Storage::Varying || (storage == Storage::Out) == (self.stage == Stage::Vertex);
        for (key, value) in &qualifiers.layout {
            match (self.text(key.symbol), value) {
                ("location", Some(value)) => match self.constant_integer(value, "a location") {
                    Some(..0) => {
                        _ = self.error(code::INVALID_QUALIFIER, value.at, "a location cannot be negative")
                    }
                    location => port.location = location.map(|location| location as u32),
                },
                (word @ ("component" | "index"), Some(value)) => match self.constant_integer(value, "this") {
                    None | Some(0) => {}
                    Some(component) if word == "component" && is_varying => port.component = component,
                    _ if word == "index" => {
                        _ = self.error(
                            code::UNSUPPORTED_GLSL,
                            key.at,
                            "blending with a second output is not supported",
                        )
                    }
                    _ => {
                        _ = self.error(
                            code::UNSUPPORTED_GLSL,
                            key.at,
                            "only a varying can share its location; use one vector here",
                        )
                    }
                },
                ("origin_upper_left" | "pixel_center_integer", _) => {
                    self.error(
                        code::UNSUPPORTED_GLSL,
                        key.at,
                        "`gl_FragCoord` always starts at the lower left here, with centres at 0.5",
                    );
                }
                _ => {}
            }
        }
        match storage {
            Storage::Uniform => Role::Uniform,
            Storage::Shared => Role::Shared,
            Storage::Buffer => {
                let error = Error::new(code::INVALID_QUALIFIER, at, "`buffer` is only for blocks");
                self.report(error.note("declare it as in `buffer Agents { vec4 agents[]; };`"));
                Role::Global
            }
            Storage::Out => Role::Output(port),
            Storage::Varying if self.stage == Stage::Vertex => Role::Output(port),
            _ => Role::Input(port),
        }
    }

    fn variable(
        &mut self,
        qualifiers: &Qualifiers,
        ty: Type,
        declarator: &Declarator,
        link_name: String,
        out: &mut Vec<Stmt>,
    ) {
        let name = declarator.name;
        let text = self.text(declarator.name.symbol);
        let role = self.role(qualifiers, link_name);
        if matches!(role, Role::Input(_) | Role::Output(_)) && built_ins::variable(text).is_some() {
            return;
        }
        let is_port = matches!(role, Role::Input(_) | Role::Output(_));
        let ty = match ty {
            Type::Array(element, 0) if is_port && self.has_vertex_arrays => {
                Type::Array(element, MAX_PATCH_VERTICES)
            }
            ty => ty,
        };
        let mut value = declarator.initialiser.as_ref().map(|syntax| self.initialiser(syntax, &ty, name));
        let ty = match &value {
            Some(value) if ty.is_unsized() => value.ty.clone(),
            None if ty.lacks_only_its_length() => ty,
            _ => self.require_storable(ty, name.at),
        };
        let is_constant =
            value.as_ref().is_some_and(|value| value.as_constant().is_some() || value.is_error());
        let mistake = match role {
            Role::Uniform if value.is_some() && !is_constant => {
                Some("is a uniform, so it must start from a constant")
            }
            Role::Uniform => None,
            _ if ty.has_sampler() => Some("holds a sampler, so it must be a uniform or a parameter"),
            Role::Input(_) | Role::Output(_) if value.is_some() => {
                Some("is an input or output, so it cannot have an initialiser")
            }
            Role::Shared if value.is_some() => Some("is `shared`, so it cannot have an initialiser"),
            _ if qualifiers.is_const && value.is_none() => Some("is `const`, so it needs a value"),
            _ => None,
        };
        if let Some(mistake) = mistake {
            self.error(code::INVALID_DECLARATION, name.at, format!("`{text}` {mistake}"));
        }
        if value.is_none() && self.redeclare_with_length(name, &ty) {
            return;
        }
        if value.is_none()
            && let Some(computed) = self.computed_value(name, &role, &ty)
        {
            let variable = Variable::new(text, ty, Role::Global, name.at);
            let id = self.module.add_variable(Variable {
                is_read_only: true,
                initialiser: Some(computed),
                ..variable
            });
            self.host_uniforms.push(id);
            return self.declare(name, Entity::Variable(id));
        }
        if matches!(role, Role::Uniform)
            && let Some(id) = self.redeclare_uniform(name, &ty, &mut value)
        {
            self.note(name.at, || Referent::Variable(id));
            return self.qualify_image(id, qualifiers);
        }
        let is_read_only = match role {
            Role::Uniform => true,
            Role::Input(_) => !self.has_writable_inputs,
            _ => qualifiers.is_const,
        };
        let variable = Variable::new(self.stream.symbols.shared(name.symbol), ty, role, name.at);
        let id = self.module.add_variable(Variable { is_read_only, ..variable });
        self.declare(name, Entity::Variable(id));
        if self.module[id].ty.has_sampler() {
            self.qualify_image(id, qualifiers);
        }
        if self.module[id].ty.is_unsized() {
            self.implicit_lengths.insert(id, 1);
        }
        match (self.function, value) {
            (_, Some(value)) if qualifiers.is_const && is_constant => _ = self.constants.insert(id, value),
            (None, value) => self.module[id].initialiser = value,
            (Some(function), value) => {
                self.module[function].locals.push(id);
                let local = self.module.read(id, name.at);
                out.push(value.map_or(Stmt::Declare(id, name.at), |value| local.store(value)));
            }
        }
    }

    /// Merges a uniform into an earlier declaration of it, if there is one.
    fn redeclare_uniform(&mut self, name: Name, ty: &Type, value: &mut Option<Expr>) -> Option<VariableId> {
        let Some(&Entity::Variable(id)) = self.scopes.entity(name.symbol) else { return None };
        let is_host_uniform = self.host_uniforms.contains(&id);
        let earlier = &mut self.module[id];
        if !matches!(earlier.role, Role::Uniform) {
            return None;
        }
        if is_host_uniform
            && earlier.ty.components() == ty.components()
            && earlier.ty.scalar().is_some()
            && ty.scalar().is_some()
        {
            // A host uniform is declared as floats, so the shader's declaration decides whether they are ints, bools or a
            // matrix.
            earlier.ty = ty.clone();
        }
        if is_host_uniform && earlier.ty.has_sampler() && replaces_host_sampler(ty, &earlier.ty) {
            earlier.ty = sized_like(ty, &earlier.ty);
            earlier.at = name.at;
        } else if earlier.ty == *ty {
            earlier.initialiser = value.take().or(earlier.initialiser.take());
        } else if !(is_host_uniform && earlier.ty.has_sampler()
            || earlier.ty == Type::Error
            || *ty == Type::Error)
        {
            let message = format!(
                "`{}` is already declared as {}, so it cannot be {}",
                earlier.name,
                earlier.ty.a(),
                ty.a()
            );
            let error =
                Error::new(code::REDECLARED_NAME, name.at, message).label(earlier.at, "it is declared here");
            self.report(error.note("give it the same type, or leave this declaration out"));
        }
        Some(id)
    }
}

/// Whether the shader's declaration of a sampler overrides the host's. The host knows whether the resource is 2D, 3D or a
/// cube, and the shader decides how to access it.
fn replaces_host_sampler(declared: &Type, actual: &Type) -> bool {
    match (declared, actual) {
        (Type::Array(..), Type::Array(..)) => {
            declared.has_sampler() && !sized_like(declared, actual).is_unsized()
        }
        (Type::Sampler(declared), Type::Sampler(actual)) => {
            let are_integers = declared.scalar.is_integer() && actual.scalar.is_integer();
            declared.is_image || declared.shape == SamplerShape::Line || are_integers
        }
        _ => false,
    }
}
