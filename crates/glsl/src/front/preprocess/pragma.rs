//! `#pragma namespace: verb arguments`, which the host may expand to GLSL.

use std::num::NonZeroU32;

use grimoire_diagnostics::{Diagnostic, Span, did_you_mean, list_of};

use super::{Preprocessor, Stopped};
use crate::code;
use crate::front::token::Token;

/// A rule that expands `#pragma namespace: verb arguments` to GLSL text.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PragmaRule {
    /// The words before the colon that the rule applies to.
    pub namespaces: Vec<String>,
    /// The word that must follow the colon. With `None`, all words after the colon are arguments.
    pub verb: Option<String>,
    /// The names of the arguments.
    pub parameters: Vec<String>,
    /// The GLSL to expand to, in which `{name}` stands for an argument.
    pub template: String,
}

impl PragmaRule {
    /// Substitutes the arguments in a single pass, so that no argument is mistaken for a placeholder. Other braces are left
    /// as GLSL.
    fn fill(&self, arguments: &[&str]) -> String {
        let mut pieces = self.template.split('{');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |text, piece| {
            let named = piece.split_once('}').and_then(|(name, rest)| {
                Some((self.parameters.iter().position(|known| known == name)?, rest))
            });
            named.map_or_else(
                || format!("{text}{{{piece}"),
                |(index, rest)| format!("{text}{}{rest}", arguments[index]),
            )
        })
    }
}

impl Preprocessor<'_> {
    /// Expands a pragma by its rule. As in any GLSL, a pragma with no rule is ignored.
    pub(super) fn pragma(&mut self, directive: Span, operand: &[Token]) -> Result<(), Stopped> {
        let line: String = operand
            .iter()
            .flat_map(|token| [if token.follows_space { " " } else { "" }, self.text(token)])
            .collect();
        let Some((namespace, rest)) = line.split_once(':') else { return Ok(()) };
        let namespace = namespace.trim();
        let words = rest.split_whitespace().collect::<Vec<_>>();
        let rules =
            self.pragma_rules.iter().filter(|rule| rule.namespaces.iter().any(|known| known == namespace));
        let Some(rule) =
            rules.clone().find(|rule| rule.verb.is_none() || rule.verb.as_deref() == words.first().copied())
        else {
            let verbs = rules.filter_map(|rule| rule.verb.as_deref());
            if verbs.clone().next().is_some() {
                let verb = words.first().copied().unwrap_or_default();
                let hint = did_you_mean(verb, verbs.clone())
                    .unwrap_or_else(|| format!("it has {}", list_of(verbs, "and")).into());
                self.report(
                    Diagnostic::warning(
                        code::INVALID_PRAGMA,
                        format!("`{namespace}` has no pragma `{verb}`, so this is ignored"),
                    )
                    .at(directive)
                    .note(hint),
                );
            }
            return Ok(());
        };
        let arguments = &words[usize::from(rule.verb.is_some())..];
        if arguments.len() < rule.parameters.len() {
            let wanted = list_of(rule.parameters.iter().map(String::as_str), "and");
            return Err(self.stop(
                Diagnostic::error(code::INVALID_PRAGMA, format!("this pragma needs {wanted}")).at(directive),
            ));
        }
        let text = rule.fill(arguments);
        self.spend(text.len() + 16, directive)?;
        let file = self.sources.add_host(&format!("expansion `{text}`"), &text);
        let first_token = self.stream.tokens.len();
        let site = self.stream.pragma_sites.get(&directive.file).copied().unwrap_or(directive);
        self.stream.pragma_sites.insert(file, site);
        self.nested_file(file, directive)?;
        self.stream.expansions.push(site);
        let expansion = NonZeroU32::new(self.stream.expansions.len() as u32);
        for token in self.stream.tokens[first_token..].iter_mut() {
            token.expansion = expansion;
        }
        Ok(())
    }
}
