//! Resolves type syntax to types.

use std::sync::Arc;

use super::error::Error;
use super::scope::{Entity, Wanted};
use super::separate_samplers::vulkan_type;
use super::{Checker, Referent};
use crate::front::syntax::{self, ArrayDimension, BaseType, Declaration, TypeSyntax};
use crate::front::token::TokenRange;
use crate::ir::types::{Field, Scalar, Struct, Type};
use crate::{MAX_NESTING, code};

/// Far more than a GPU can hold in one variable, and few enough to fold as a constant.
const MAX_COMPONENTS: usize = 1 << 20;
/// The number of 32-bit components in 2 GiB.
const MAX_STORED_COMPONENTS: usize = 1 << 29;

impl Checker<'_> {
    pub(super) fn resolve_type(&mut self, syntax: &TypeSyntax) -> Type {
        if let BaseType::Named(name) = syntax.base {
            self.mention(name);
        }
        let base = match &syntax.base {
            BaseType::Named(name) => self
                .find_type(name.symbol)
                .or_else(|| vulkan_type(self.text(name.symbol)))
                .unwrap_or_else(|| {
                    match self.scopes.find(name.symbol) {
                        Some(other) => {
                            let error = Error::new(
                                code::MISUSED_NAME,
                                name.at,
                                format!("`{}` is not a type", self.text(name.symbol)),
                            );
                            _ = self.report(error.label(other.at, "it is declared here"));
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
                    self.declare(*name, Entity::Type(ty.clone()));
                }
                ty
            }
        };
        self.with_dimensions(base, &syntax.dimensions)
    }

    pub(super) fn struct_type(&mut self, name: &str, members: &[Declaration], at: TokenRange) -> Type {
        let mut fields = Vec::new();
        let mut names = foldhash::HashSet::default();
        let count: usize = members.iter().map(|member| member.declarators.len()).sum();
        for member in members {
            let base = self.resolve_type(&member.ty);
            for declarator in &member.declarators {
                let ty = self.with_dimensions(base.clone(), &declarator.dimensions);
                let ty = if self.is_in_storage && ty.lacks_only_its_length() {
                    if fields.len() + 1 < count {
                        self.error(
                            code::UNSIZED_ARRAY,
                            declarator.name.at,
                            "only the last member of a block can lack a length",
                        );
                    }
                    ty
                } else {
                    self.require_storable(ty, declarator.name.at)
                };
                let name = self.stream.symbols.shared(declarator.name.symbol);
                if let Some(initialiser) = &declarator.initialiser {
                    self.error(
                        code::INVALID_DECLARATION,
                        initialiser.at,
                        "a field cannot have an initialiser",
                    );
                }
                if !names.insert(declarator.name.symbol) {
                    self.error(
                        code::REDECLARED_NAME,
                        declarator.name.at,
                        format!("there is already a field named `{name}`"),
                    );
                }
                let at = declarator.name.at;
                self.note(at, || Referent::Field(at, ty.clone()));
                fields.push(Field { name, ty, interpolation: member.ty.qualifiers.interpolation, at });
            }
        }
        if fields.is_empty() {
            return self.error(code::INVALID_DECLARATION, at, "this needs at least one field").ty;
        }
        if fields.iter().any(|field| field.ty == Type::Error) {
            return Type::Error;
        }
        self.within_limits(Type::Struct(Arc::new(Struct::new(name.into(), fields))), at)
    }

    pub(super) fn with_dimensions(&mut self, base: Type, dimensions: &[ArrayDimension]) -> Type {
        dimensions.iter().rev().fold(base, |element, dimension| {
            if element == Type::Void {
                return self.error(code::INVALID_DECLARATION, dimension.at, "there are no arrays of void").ty;
            }
            let Some(length) = &dimension.length else {
                return self.within_limits(element.array(0), dimension.at);
            };
            match self.constant_integer(length, "the length of an array") {
                Some(count @ 1..) => self.within_limits(element.array(count as u32), dimension.at),
                Some(count) => {
                    self.error(
                        code::INVALID_DECLARATION,
                        length.at,
                        format!("an array cannot have {count} elements"),
                    )
                    .ty
                }
                None => Type::Error,
            }
        })
    }

    pub(super) fn within_limits(&mut self, ty: Type, at: TokenRange) -> Type {
        let limit = if self.is_in_storage { MAX_STORED_COMPONENTS } else { MAX_COMPONENTS };
        if ty.components() > limit {
            self.error(code::LIMIT_EXCEEDED, at, format!("this holds more than the limit of {limit} numbers"))
                .ty
        } else if ty.depth() > MAX_NESTING {
            self.error(
                code::LIMIT_EXCEEDED,
                at,
                format!("this type nests deeper than the limit of {MAX_NESTING}"),
            )
            .ty
        } else {
            ty
        }
    }

    /// Rejects the types that no variable, field or parameter can have.
    pub(super) fn require_storable(&mut self, ty: Type, at: TokenRange) -> Type {
        match ty {
            Type::Void => self.error(code::INVALID_DECLARATION, at, "only a function can be void").ty,
            _ if ty.is_unsized() => self.error(code::UNSIZED_ARRAY, at, "this array needs a length").ty,
            _ => ty,
        }
    }

    pub(super) fn constant_integer(&mut self, syntax: &syntax::Expr, purpose: &str) -> Option<i64> {
        let value = self.expression(syntax);
        if value.is_error() {
            return None;
        }
        if !value.ty.is_scalar() || !value.ty.scalar().is_some_and(Scalar::is_integer) {
            self.error(
                code::TYPE_MISMATCH,
                value.at,
                format!("{purpose} must be an int, but this is {}", value.ty.a()),
            );
            return None;
        }
        if value.as_constant().is_none() {
            let error = Error::new(code::NOT_CONSTANT, value.at, format!("{purpose} must be a constant"));
            self.report(
                error.note("literals, `const` variables and built-in functions of those are constants"),
            );
        }
        Some(value.as_number()? as i64)
    }
}
