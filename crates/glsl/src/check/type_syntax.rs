//! From types as written to types.

use std::sync::Arc;

use super::fault::Fault;
use super::scope::{Meaning, Wanted};
use super::{Checker, Named};
use crate::MAX_NESTING;
use crate::front::syntax::{self, BaseType, Declaration, Dimension, TypeSyntax};
use crate::front::token::At;
use crate::ir::types::{Field, Scalar, Struct, Type};

/// Far more than a GPU can hold for one variable, and little enough to fold as a constant.
const MAX_COMPONENTS: usize = 1 << 20;
/// Those of 2 GiB.
const MAX_STORED_COMPONENTS: usize = 1 << 29;

impl Checker<'_> {
    pub(super) fn resolve_type(&mut self, syntax: &TypeSyntax) -> Type {
        if let BaseType::Named(name) = syntax.base {
            self.mention(name);
        }
        let base = match &syntax.base {
            BaseType::Named(name) => self.find_type(name.symbol).unwrap_or_else(|| {
                match self.scopes.find(name.symbol) {
                    Some(other) => {
                        let fault =
                            Fault::new(name.at, format!("`{}` is not a type", self.text(name.symbol)));
                        _ = self.report(fault.label(other.at, "it is declared here"));
                    }
                    None => self.undeclared(*name, Wanted::Type),
                }
                Type::Error
            }),
            BaseType::Struct { name, members, at } => {
                let is_in_storage = std::mem::take(&mut self.is_in_storage);
                let ty = self.struct_type(name.map_or("struct", |name| self.text(name.symbol)), members, *at);
                self.is_in_storage = is_in_storage;
                if let Some(name) = name {
                    self.declare(*name, Meaning::Type(ty.clone()));
                }
                ty
            }
        };
        self.with_dimensions(base, &syntax.dimensions)
    }

    pub(super) fn struct_type(&mut self, name: &str, members: &[Declaration], at: At) -> Type {
        let mut fields = Vec::new();
        let mut names = foldhash::HashSet::default();
        let count: usize = members.iter().map(|member| member.declarators.len()).sum();
        for member in members {
            let base = self.resolve_type(&member.ty);
            for declarator in &member.declarators {
                let ty = self.with_dimensions(base.clone(), &declarator.dimensions);
                let ty = if self.is_in_storage && ty.lacks_only_its_length() {
                    if fields.len() + 1 < count {
                        self.error(declarator.name.at, "only the last member of a block can lack a length");
                    }
                    ty
                } else {
                    self.require_storable(ty, declarator.name.at)
                };
                let name = self.stream.symbols.shared(declarator.name.symbol);
                if let Some(initialiser) = &declarator.initialiser {
                    self.error(initialiser.at, "a field cannot have an initialiser");
                }
                if !names.insert(declarator.name.symbol) {
                    self.error(declarator.name.at, format!("there is already a field named `{name}`"));
                }
                let at = declarator.name.at;
                self.note(at, || Named::Field(at, ty.clone()));
                fields.push(Field { name, ty, interpolation: member.ty.qualifiers.interpolation, at });
            }
        }
        if fields.is_empty() {
            return self.error(at, "this needs at least one field").ty;
        }
        if fields.iter().any(|field| field.ty == Type::Error) {
            return Type::Error;
        }
        self.within_limits(Type::Struct(Arc::new(Struct::new(name.into(), fields))), at)
    }

    pub(super) fn with_dimensions(&mut self, base: Type, dimensions: &[Dimension]) -> Type {
        dimensions.iter().rev().fold(base, |element, dimension| {
            if element == Type::Void {
                return self.error(dimension.at, "there are no arrays of void").ty;
            }
            let Some(length) = &dimension.length else {
                return self.within_limits(element.array(0), dimension.at);
            };
            match self.constant_integer(length, "the length of an array") {
                Some(count @ 1..) => self.within_limits(element.array(count as u32), dimension.at),
                Some(count) => self.error(length.at, format!("an array cannot have {count} elements")).ty,
                None => Type::Error,
            }
        })
    }

    pub(super) fn within_limits(&mut self, ty: Type, at: At) -> Type {
        let limit = if self.is_in_storage { MAX_STORED_COMPONENTS } else { MAX_COMPONENTS };
        if ty.components() > limit {
            self.error(at, format!("this holds more than the limit of {limit} numbers")).ty
        } else if ty.depth() > MAX_NESTING {
            self.error(at, format!("this type nests deeper than the limit of {MAX_NESTING}")).ty
        } else {
            ty
        }
    }

    /// Refuses the types that no variable, field or parameter can have.
    pub(super) fn require_storable(&mut self, ty: Type, at: At) -> Type {
        match ty {
            Type::Void => self.error(at, "only a function can be void").ty,
            _ if ty.is_unsized() => self.error(at, "this array needs a length").ty,
            _ => ty,
        }
    }

    pub(super) fn constant_integer(&mut self, syntax: &syntax::Expr, purpose: &str) -> Option<i64> {
        let value = self.expression(syntax);
        if value.is_error() {
            return None;
        }
        if !value.ty.is_scalar() || !value.ty.scalar().is_some_and(Scalar::is_integer) {
            self.error(value.at, format!("{purpose} must be an int, but this is {}", value.ty.a()));
            return None;
        }
        if value.as_constant().is_none() {
            let fault = Fault::new(value.at, format!("{purpose} must be a constant"));
            self.report(
                fault.note("literals, `const` variables and built-in functions of those are constants"),
            );
        }
        Some(value.as_constant()?[0].as_number() as i64)
    }
}
