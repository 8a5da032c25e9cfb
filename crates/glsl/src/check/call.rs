//! Calls: overload resolution, and the error when no overload matches.

use grimoire_diagnostics::count_of;

use super::error::Error;
use super::scope::{Entity, Wanted};
use super::{Checker, Referent};
use crate::code;
use crate::front::syntax::{self, ArrayDimension, Name};
use crate::front::token::TokenRange;
use crate::ir::built_ins::{BuiltIn, LookupKind, Signature};
use crate::ir::tree::{Direction, Expr, Op};
use crate::ir::types::{Scalar, Type};

const MAX_FORMS_SHOWN: usize = 8;

struct Overload {
    op: Op,
    signature: Signature,
}

fn conversion_cost(argument: &Type, (parameter, direction): &(Type, Direction)) -> Option<u32> {
    let (from, to) = if *direction == Direction::Out { (parameter, argument) } else { (argument, parameter) };
    if from == to {
        Some(0)
    } else if *direction == Direction::InOut || !from.converts_to(to) {
        None
    } else if to.scalar() == Some(Scalar::Float) {
        Some(2)
    } else {
        Some(3)
    }
}

impl Overload {
    /// The positions of the arguments that do not convert. `None` if the number of arguments is wrong.
    fn misfits(&self, arguments: &[Expr]) -> Option<Vec<usize>> {
        let parameters = &self.signature.parameters;
        let misfits =
            (0..parameters.len()).filter(|&n| conversion_cost(&arguments[n].ty, &parameters[n]).is_none());
        (parameters.len() == arguments.len()).then(|| misfits.collect())
    }

    /// The cost of the call's conversions; lower is better. On a tie, a user function beats a built-in function.
    fn rank(&self, arguments: &[Expr]) -> Option<(u32, bool)> {
        let parameters = &self.signature.parameters;
        if parameters.len() != arguments.len() {
            return None;
        }
        let costs = arguments
            .iter()
            .zip(parameters)
            .map(|(argument, parameter)| conversion_cost(&argument.ty, parameter));
        Some((costs.sum::<Option<u32>>()?, matches!(self.op, Op::BuiltIn(_))))
    }

    fn describe(&self, name: &str) -> String {
        let parameter = |(ty, direction): &(Type, Direction)| format!("{}{ty}", direction.prefix());
        format!("{name}({})", self.signature.parameters.iter().map(parameter).collect::<Vec<_>>().join(", "))
    }
}

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        name: Name,
        dimensions: &[ArrayDimension],
        arguments: &[syntax::Expr],
        at: TokenRange,
    ) -> Expr {
        let text = self.text(name.symbol);
        let arguments = self.expressions(arguments);
        let earlier_mentions = self.mentions.len();
        self.mention(name);
        if let Some(base) = self.find_type(name.symbol) {
            let ty = self.with_dimensions(base, dimensions);
            return self.construct(ty, arguments, at);
        }
        let built_in = BuiltIn::named(text);
        let mut candidates: Vec<Overload> =
            match self.scopes.find(name.symbol).map(|found| (&found.entity, found.at)) {
                _ if !dimensions.is_empty() => {
                    return self.error(code::MISUSED_NAME, name.at, format!("`{text}` is not a type"));
                }
                Some((Entity::Functions(ids), _)) => ids
                    .iter()
                    .map(|&id| Overload { op: Op::Call(id), signature: self.signature(id) })
                    .collect(),
                // A host may name a sampler `texture`, which must not hide the built-in function.
                Some((Entity::Variable(id), _)) if built_in.is_some() && self.host_uniforms.contains(id) => {
                    Vec::new()
                }
                Some((_, declared)) => {
                    let error = Error::new(
                        code::MISUSED_NAME,
                        name.at,
                        format!("`{text}` is a variable here, so it cannot be called"),
                    );
                    return self.report(error.label(declared, "it is declared here"));
                }
                None if built_in.is_some() => Vec::new(),
                None => {
                    self.undeclared(name, Wanted::Function);
                    return Expr::error(at);
                }
            };
        let has_error =
            |candidate: &Overload| candidate.signature.parameters.iter().any(|(ty, _)| *ty == Type::Error);
        if arguments.iter().any(Expr::is_error) || candidates.iter().any(has_error) {
            return Expr::error(at);
        }
        if let Some(function) = built_in {
            let types: Vec<_> = arguments.iter().map(|argument| &argument.ty).collect();
            for signature in function.signatures(&types) {
                candidates.push(Overload { op: Op::BuiltIn(function), signature });
            }
        }
        let ranks: Vec<_> = candidates.iter().map(|candidate| candidate.rank(&arguments)).collect();
        let Some(best) = ranks.iter().flatten().min().copied() else {
            if self.scopes.unparsed_names.contains(&name.symbol) && built_in.is_none() {
                return Expr::error(at);
            }
            return self.report(self.mismatch(name, &candidates, &arguments, at));
        };
        let mut winners = candidates
            .into_iter()
            .zip(ranks)
            .filter(|(_, rank)| *rank == Some(best))
            .map(|(winner, _)| winner);
        let winner = winners.next().expect("the best rank belongs to a candidate");
        self.mentions.truncate(earlier_mentions);
        self.note(name.at, || match winner.op {
            Op::Call(id) => Referent::Function(id),
            _ => Referent::BuiltIn(winner.signature.clone()),
        });
        match winners.next() {
            Some(rival) if matches!(winner.op, Op::Call(_)) => {
                let message =
                    format!("this call fits both `{}` and `{}`", winner.describe(text), rival.describe(text));
                self.report(
                    Error::new(code::AMBIGUOUS_CALL, at, message).note("convert the arguments to choose one"),
                )
            }
            _ => self.apply(winner, arguments, at),
        }
    }

    fn apply(&mut self, Overload { op, signature }: Overload, arguments: Vec<Expr>, at: TokenRange) -> Expr {
        let mut is_valid = true;
        let pass = |(argument, (ty, direction)): (Expr, &(Type, Direction))| match direction {
            Direction::In => {
                self.lint_conversion(&argument, ty);
                argument.cast(ty)
            }
            _ => {
                is_valid &= self.require_writable(&argument);
                argument
            }
        };
        let arguments: Vec<Expr> = arguments.into_iter().zip(&signature.parameters).map(pass).collect();
        let Op::BuiltIn(function) = op else { return Expr::new(op, arguments, signature.result, at) };
        if function.writes_memory() && is_valid {
            is_valid = self.require_changeable(function, &arguments[0]);
        }
        let is_int = |argument: &&Expr| argument.ty.scalar() == Some(Scalar::Int);
        let is_sampling_offset = function.lookup().is_some_and(|lookup| {
            lookup.has_offset && !matches!(lookup.access, LookupKind::Fetch | LookupKind::Gather)
        });
        if is_sampling_offset
            && let Some(offset) = arguments.iter().find(is_int)
            && !offset
                .as_constant()
                .is_some_and(|values| values.iter().all(|value| (-8..=7).contains(&value.as_int())))
        {
            return self.error(
                code::NOT_CONSTANT,
                offset.at,
                "a texture offset must be a constant from -8 to 7",
            );
        }
        if is_valid { Expr::built_in(function, arguments, signature.result, at) } else { Expr::error(at) }
    }

    fn mismatch(&self, name: Name, candidates: &[Overload], arguments: &[Expr], at: TokenRange) -> Error {
        let text = self.text(name.symbol);
        let near = candidates.iter().filter_map(|candidate| Some((candidate.misfits(arguments)?, candidate)));
        let nearest = near.min_by_key(|(misfits, _)| misfits.len());
        let mut error = match &nearest {
            Some((misfits, candidate)) => {
                let argument = &arguments[misfits[0]];
                let wanted = &candidate.signature.parameters[misfits[0]].0;
                let subject = self.quote(argument.at, &format!("argument {}", misfits[0] + 1));
                let message =
                    format!("{subject} is {}, but `{text}` needs {} there", argument.ty.a(), wanted.a());
                Error::new(code::NO_MATCHING_OVERLOAD, argument.at, message)
            }
            None if candidates.is_empty() => Error::new(
                code::NO_MATCHING_OVERLOAD,
                at,
                format!("`{text}` cannot be used with these types"),
            ),
            None => {
                let mut counts: Vec<usize> =
                    candidates.iter().map(|candidate| candidate.signature.parameters.len()).collect();
                counts.sort_unstable();
                counts.dedup();
                let most = count_of(counts.pop().unwrap_or(0), "argument");
                let fewer: String = counts.iter().map(|count| format!("{count} or ")).collect();
                Error::new(
                    code::NO_MATCHING_OVERLOAD,
                    at,
                    format!("`{text}` takes {fewer}{most}, but is given {}", arguments.len()),
                )
            }
        };
        if nearest.is_some() || candidates.is_empty() {
            error = arguments.iter().fold(error, |error, argument| error.label(argument.at, &argument.ty));
        }
        let mut forms: Vec<String> = Vec::new();
        for form in candidates.iter().map(|candidate| candidate.describe(text)) {
            if !forms.contains(&form) && forms.len() < MAX_FORMS_SHOWN {
                forms.push(form);
            }
        }
        error.hint(
            (!forms.is_empty())
                .then(|| format!("it can be called as {}", forms.join("\n              or as "))),
        )
    }
}
