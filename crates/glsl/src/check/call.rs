//! Calls: choosing among overloads, and saying why none fits.

use grimoire_diagnostics::count_of;

use super::fault::Fault;
use super::scope::{Meaning, Wanted};
use super::{Checker, Named};
use crate::front::syntax::{self, Dimension, Name};
use crate::front::token::At;
use crate::ir::built_ins::{Access, BuiltIn, Signature};
use crate::ir::tree::{Direction, Expr, Op};
use crate::ir::types::{Scalar, Type};

const MAX_FORMS_SHOWN: usize = 8;

struct Candidate {
    op: Op,
    signature: Signature,
}

fn conversion_cost(argument: &Type, (parameter, direction): &(Type, Direction)) -> Option<u32> {
    let (from, to) = if *direction == Direction::Out { (parameter, argument) } else { (argument, parameter) };
    match () {
        () if from == to => Some(0),
        () if *direction == Direction::InOut || !from.converts_to(to) => None,
        () => Some(if to.scalar() == Some(Scalar::Float) { 2 } else { 3 }),
    }
}

impl Candidate {
    /// The arguments that do not fit, or `None` if their number is wrong.
    fn misfits(&self, arguments: &[Expr]) -> Option<Vec<usize>> {
        let parameters = &self.signature.parameters;
        let misfits =
            (0..parameters.len()).filter(|&n| conversion_cost(&arguments[n].ty, &parameters[n]).is_none());
        (parameters.len() == arguments.len()).then(|| misfits.collect())
    }

    /// Lower is better. On a tie the user's function wins over the built-in one.
    fn rank(&self, arguments: &[Expr]) -> Option<(u32, bool)> {
        let parameters = &self.signature.parameters;
        (parameters.len() == arguments.len()).then_some(())?;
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
        dimensions: &[Dimension],
        arguments: &[syntax::Expr],
        at: At,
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
        let mut candidates: Vec<Candidate> = match self
            .scopes
            .find(name.symbol)
            .map(|found| (&found.meaning, found.at))
        {
            _ if !dimensions.is_empty() => return self.error(name.at, format!("`{text}` is not a type")),
            Some((Meaning::Functions(ids), _)) => {
                ids.iter().map(|&id| Candidate { op: Op::Call(id), signature: self.signature(id) }).collect()
            }
            // A scene may well name a sampler `texture`, which must not hide the function that reads it.
            Some((Meaning::Variable(id), _)) if built_in.is_some() && self.given.contains(id) => Vec::new(),
            Some((_, declared)) => {
                let fault =
                    Fault::new(name.at, format!("`{text}` is a variable here, so it cannot be called"));
                return self.report(fault.label(declared, "it is declared here"));
            }
            None if built_in.is_some() => Vec::new(),
            None => {
                self.undeclared(name, Wanted::Function);
                return Expr::error(at);
            }
        };
        let is_unsound =
            |candidate: &Candidate| candidate.signature.parameters.iter().any(|(ty, _)| *ty == Type::Error);
        if arguments.iter().any(Expr::is_error) || candidates.iter().any(is_unsound) {
            return Expr::error(at);
        }
        if let Some(function) = built_in {
            let types: Vec<_> = arguments.iter().map(|argument| &argument.ty).collect();
            for signature in function.signatures(&types) {
                candidates.push(Candidate { op: Op::BuiltIn(function), signature });
            }
        }
        let ranks: Vec<_> = candidates.iter().map(|candidate| candidate.rank(&arguments)).collect();
        let Some(best) = ranks.iter().flatten().min().copied() else {
            if self.scopes.doubtful.contains(&name.symbol) && built_in.is_none() {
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
            Op::Call(id) => Named::Function(id),
            _ => Named::BuiltIn(winner.signature.clone()),
        });
        match winners.next() {
            Some(rival) if matches!(winner.op, Op::Call(_)) => {
                let message =
                    format!("this call fits both `{}` and `{}`", winner.describe(text), rival.describe(text));
                self.report(Fault::new(at, message).note("convert the arguments to choose one"))
            }
            _ => self.apply(winner, arguments, at),
        }
    }

    fn apply(&mut self, Candidate { op, signature }: Candidate, arguments: Vec<Expr>, at: At) -> Expr {
        let mut is_sound = true;
        let pass = |(argument, (ty, direction)): (Expr, &(Type, Direction))| match direction {
            Direction::In => {
                self.doubt_conversion(&argument, ty);
                argument.cast(ty)
            }
            _ => {
                is_sound &= self.require_writable(&argument);
                argument
            }
        };
        let arguments: Vec<Expr> = arguments.into_iter().zip(&signature.parameters).map(pass).collect();
        let Op::BuiltIn(function) = op else { return Expr::new(op, arguments, signature.result, at) };
        if function.writes_memory() && is_sound {
            is_sound = self.require_changeable(function, &arguments[0]);
        }
        let is_int = |argument: &&Expr| argument.ty.scalar() == Some(Scalar::Int);
        let is_sampling_offset = function.lookup().is_some_and(|lookup| {
            lookup.has_offset && !matches!(lookup.access, Access::Fetch | Access::Gather)
        });
        if let Some(offset) = arguments.iter().find(is_int).filter(|_| is_sampling_offset)
            && !offset
                .as_constant()
                .is_some_and(|values| values.iter().all(|value| (-8..=7).contains(&value.as_int())))
        {
            return self.error(offset.at, "a texture offset must be a constant from -8 to 7");
        }
        if is_sound { Expr::built_in(function, arguments, signature.result, at) } else { Expr::error(at) }
    }

    fn mismatch(&self, name: Name, candidates: &[Candidate], arguments: &[Expr], at: At) -> Fault {
        let text = self.text(name.symbol);
        let near = candidates.iter().filter_map(|candidate| Some((candidate.misfits(arguments)?, candidate)));
        let nearest = near.min_by_key(|(misfits, _)| misfits.len());
        let mut fault = match &nearest {
            Some((misfits, candidate)) => {
                let argument = &arguments[misfits[0]];
                let wanted = &candidate.signature.parameters[misfits[0]].0;
                let subject = self.quote(argument.at, &format!("argument {}", misfits[0] + 1));
                let message =
                    format!("{subject} is {}, but `{text}` needs {} there", argument.ty.a(), wanted.a());
                Fault::new(argument.at, message)
            }
            None if candidates.is_empty() => {
                Fault::new(at, format!("`{text}` cannot be used with these types"))
            }
            None => {
                let mut counts: Vec<usize> =
                    candidates.iter().map(|candidate| candidate.signature.parameters.len()).collect();
                counts.sort_unstable();
                counts.dedup();
                let most = count_of(counts.pop().unwrap_or(0), "argument");
                let fewer: String = counts.iter().map(|count| format!("{count} or ")).collect();
                Fault::new(at, format!("`{text}` takes {fewer}{most}, but is given {}", arguments.len()))
            }
        };
        if nearest.is_some() || candidates.is_empty() {
            fault = arguments.iter().fold(fault, |fault, argument| fault.label(argument.at, &argument.ty));
        }
        let mut forms: Vec<String> = Vec::new();
        for form in candidates.iter().map(|candidate| candidate.describe(text)) {
            if !forms.contains(&form) && forms.len() < MAX_FORMS_SHOWN {
                forms.push(form);
            }
        }
        fault.hint(
            (!forms.is_empty())
                .then(|| format!("it can be called as {}", forms.join("\n              or as "))),
        )
    }
}
