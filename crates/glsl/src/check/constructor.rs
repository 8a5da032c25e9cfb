//! Constructors of vectors, matrices, arrays and structs.

use grimoire_diagnostics::count_of;

use super::Checker;
use super::error::Error;
use crate::code;
use crate::front::token::TokenRange;
use crate::ir::tree::Expr;
use crate::ir::types::Type;

impl Checker<'_> {
    pub(super) fn construct(&mut self, ty: Type, arguments: Vec<Expr>, at: TokenRange) -> Expr {
        if ty == Type::Error || arguments.iter().any(Expr::is_error) {
            return Expr::error(at);
        }
        if let Type::Sampler(sampler) = ty
            && !sampler.is_image
        {
            return self.combine(sampler, arguments, at);
        }
        if ty == Type::Void || ty.has_sampler() {
            return self.error(code::INVALID_CONSTRUCTOR, at, format!("`{ty}` has no constructor"));
        }
        if arguments.is_empty() {
            return self.error(code::INVALID_CONSTRUCTOR, at, format!("`{ty}` needs at least one value"));
        }
        for argument in &arguments {
            self.lint_conversion(argument, &ty);
        }
        if ty.is_aggregate() {
            return self.construct_aggregate(ty, arguments, at);
        }
        if let Some(odd) = arguments.iter().find(|argument| argument.ty.scalar().is_none()) {
            return self.error(
                code::INVALID_CONSTRUCTOR,
                odd.at,
                format!("{} cannot be made from {}", ty.a(), odd.ty.a()),
            );
        }
        let counts: Vec<usize> = arguments.iter().map(|argument| argument.ty.components()).collect();
        let wanted = ty.components();
        let given = counts.iter().sum::<usize>();
        let resizes_matrix = ty.is_matrix() && arguments.iter().any(|argument| argument.ty.is_matrix());
        let leaves_one_unused = given - counts[counts.len() - 1] >= wanted;
        if resizes_matrix && arguments.len() > 1 {
            return self.error(
                code::INVALID_CONSTRUCTOR,
                at,
                "a matrix made from a matrix can take no other value",
            );
        }
        if !resizes_matrix && given > 1 && (given < wanted || leaves_one_unused) {
            let message = format!("{} has {}, but is given {given}", ty.a(), count_of(wanted, "component"));
            let wide = arguments.iter().filter(|argument| !argument.ty.is_scalar());
            return self.report(
                wide.fold(Error::new(code::INVALID_CONSTRUCTOR, at, message), |error, argument| {
                    error.label(argument.at, &argument.ty)
                }),
            );
        }
        Expr::construct(ty, arguments, at)
    }

    fn construct_aggregate(&mut self, ty: Type, arguments: Vec<Expr>, at: TokenRange) -> Expr {
        let ty = match &ty {
            Type::Array(element, length) => {
                let element = super::declaration::sized_like(element, &arguments[0].ty);
                self.within_limits(
                    element.array(if *length == 0 { arguments.len() as u32 } else { *length }),
                    at,
                )
            }
            _ => ty,
        };
        let (wanted, noun) =
            ty.element().map_or((ty.fields().len(), "field"), |(_, length)| (length as usize, "element"));
        if ty == Type::Error {
            return Expr::error(at);
        }
        if arguments.len() != wanted {
            return self.error(
                code::INVALID_CONSTRUCTOR,
                at,
                format!("{} has {}, but is given {}", ty.a(), count_of(wanted, noun), arguments.len()),
            );
        }
        let convert = |(n, argument): (usize, Expr)| match (ty.element(), ty.fields().get(n)) {
            (Some((element, _)), _) => self.coerce(argument, &element, |_| "each element must be".into()),
            (_, field) => {
                let field = field.expect("the count was checked");
                self.coerce(argument, &field.ty, |_| format!("the field `{}` is", field.name))
            }
        };
        let arguments: Vec<Expr> = arguments.into_iter().enumerate().map(convert).collect();
        if arguments.iter().any(Expr::is_error) {
            Expr::error(at)
        } else {
            Expr::construct(ty, arguments, at)
        }
    }
}
