//! Finds every occurrence of a name, and checks whether the name can be changed.

use std::collections::BTreeSet;

use grimoire_diagnostics::{FileId, Sources, Span};

use super::{Cursor, Declaration, DeclarationKind, NameId, SymbolIndex};
use crate::check::SWIZZLE_SETS;
use crate::front::lex::{Lexer, is_identifier};
use crate::front::token::{Symbols, TokenKind, sym};
use crate::interface::Stage;
use crate::ir::built_ins::BuiltIn;
use crate::ir::types::Type;
use crate::meta;

fn describe(place: Span, sources: &Sources) -> String {
    format!("{}:{}", sources[place.file].name, sources.line(place))
}

fn is_reserved(name: &str) -> bool {
    Symbols::default().find(name).is_some() || Type::named(name).is_some() || name.starts_with("gl_")
}

impl SymbolIndex {
    /// The declarations that the identifier at the cursor refers to. If the identifier is not in checked code, it is looked
    /// up by name.
    pub fn named_at(&self, cursor: &Cursor, sources: &Sources) -> Vec<NameId> {
        let Some(word) = cursor.word else { return Vec::new() };
        if let Some(ids) = self.referents.get(&word) {
            return ids.iter().copied().collect();
        }
        if self.typings.contains_key(&word) {
            return Vec::new();
        }
        let is_so_called = |id: &NameId| self.declarations[*id].name == sources.snippet(word);
        if cursor.follows_dot() {
            return self
                .declarations
                .keys()
                .filter(is_so_called)
                .filter(|&id| self.declarations[id].kind == DeclarationKind::Field)
                .collect();
        }
        let in_scope: Vec<_> = self.names_in_scope(cursor).into_iter().filter(is_so_called).collect();
        if !in_scope.is_empty() {
            return in_scope;
        }
        // A macro may use what is declared further down.
        let is_global = |&id: &NameId| {
            self.declarations[id].scope.is_none() && self.declarations[id].kind != DeclarationKind::Field
        };
        self.declarations.keys().filter(is_so_called).filter(is_global).collect()
    }

    /// The declaration `id`, and the declarations that must keep the same name: a varying's counterpart in the other stage,
    /// or a macro's other definitions.
    fn family(&self, id: NameId) -> impl Iterator<Item = NameId> {
        let own = &self.declarations[id];
        let is_joined_by_name = matches!(own.kind, DeclarationKind::Interface | DeclarationKind::Macro);
        self.declarations.iter_enumerated().filter_map(move |(other, declaration)| {
            (other == id || is_joined_by_name && declaration.kind == own.kind && declaration.name == own.name)
                .then_some(other)
        })
    }

    fn files(&self) -> BTreeSet<FileId> {
        self.stages.iter().flat_map(|indexed| &indexed.files).copied().collect()
    }

    /// Identifiers with the declaration's name that are not in checked code: in a statement with an error, an unused macro,
    /// or an inactive `#if` branch.
    fn unchecked_words(&self, declaration: &Declaration, sources: &Sources) -> Vec<Span> {
        let files = self.files();
        let is_hidden = |word: Span| {
            let hides = |other: &Declaration| {
                other.name == declaration.name
                    && other.scope.is_some_and(|scope| {
                        scope.touches(word)
                            && declaration.scope.is_none_or(|own| own != scope && own.touches(scope))
                    })
            };
            declaration.kind != DeclarationKind::Field && self.declarations.iter().any(hides)
        };
        let mut symbols = Symbols::default();
        let name = symbols.intern(&declaration.name);
        let mut words = Vec::new();
        for file in files.into_iter().filter(|&file| declaration.scope.is_none_or(|scope| scope.file == file))
        {
            let mut lexer = Lexer::new(file, &sources[file].text);
            let mut previous = sym::END;
            while let Some(token) = lexer.next(&mut symbols) {
                let follows_dot = std::mem::replace(&mut previous, token.symbol) == sym::DOT;
                let word = token.span;
                if token.symbol == name
                    && token.kind == TokenKind::Word
                    && follows_dot == (declaration.kind == DeclarationKind::Field)
                    && declaration.scope.is_none_or(|scope| scope.touches(word))
                    && !self.referents.contains_key(&word)
                    && !self.typings.contains_key(&word)
                    && !self.includes.keys().any(|include| include.touches(word))
                    && !is_hidden(word)
                {
                    words.push(word);
                }
            }
        }
        words
    }

    /// The span of every use and every declaration of a name.
    pub fn occurrences(&self, id: NameId, sources: &Sources) -> BTreeSet<Span> {
        let mut places = BTreeSet::new();
        for declaration in self.family(id).map(|member| &self.declarations[member]) {
            places.extend(declaration.place.iter().chain(&declaration.uses));
        }
        places.extend(self.unchecked_words(&self.declarations[id], sources));
        places
    }

    /// Whether a declaration is a field whose name is also a swizzle, or the name of another struct's field.
    fn may_be_other_member(&self, id: NameId) -> bool {
        let is_field = |declaration: &&Declaration| declaration.kind == DeclarationKind::Field;
        let own = &self.declarations[id];
        let is_swizzle =
            SWIZZLE_SETS.iter().any(|set| own.name.len() <= 4 && own.name.chars().all(|c| set.contains(c)));
        let namesakes = self.declarations.iter().filter(is_field).filter(|field| field.name == own.name);
        is_field(&own) && (is_swizzle || namesakes.count() > 1)
    }

    /// Whether a declaration is a varying whose other stage has not been indexed, so that a rename would not reach that stage.
    fn lacks_other_stage(&self, id: NameId) -> bool {
        let detail = &self.declarations[id].detail;
        let mut declaring =
            self.stages.iter().filter(|indexed| indexed.names.iter().any(|(name, _)| *name == id));
        declaring.any(|indexed| {
            let other = match indexed.stage {
                Stage::Vertex if detail.starts_with("out ") => Stage::Fragment,
                Stage::Fragment if detail.starts_with("in ") => Stage::Vertex,
                _ => return false,
            };
            self.stages.iter().all(|indexed| indexed.stage != other)
        })
    }

    /// The spans that renaming would change, or the reason why the name cannot change.
    pub fn renamable(&self, id: NameId, sources: &Sources) -> Result<BTreeSet<Span>, String> {
        let name = &self.declarations[id].name;
        let family: Vec<_> = self.family(id).collect();
        let is_outside = |member: &NameId| {
            self.declarations[*member].place.is_none() || self.declarations[*member].is_known_outside
        };
        let is_supplied = match self.declarations[id].kind {
            DeclarationKind::Interface => self.suppliers.contains_key(name),
            DeclarationKind::Macro => self.host_macros.contains(name),
            _ => false,
        };
        if is_supplied || family.iter().any(is_outside) {
            return Err(format!("the scene or its dialect knows `{name}` by that name"));
        }
        if self.lacks_other_stage(id) {
            return Err(format!(
                "`{name}` must keep its name in the other stage too, and no scene names that stage"
            ));
        }
        let places = self.occurrences(id, sources);
        for &place in &places {
            if sources.snippet(place) != name {
                return Err(format!("`{name}` is put together by a macro at {}", describe(place, sources)));
            }
            let referents = self.referents.get(&place);
            if referents.is_none() && self.may_be_other_member(id) {
                let place = describe(place, sources);
                return Err(format!(
                    "the `.{name}` at {place} is in code that is not checked, and may be another member"
                ));
            }
            let is_swizzle_or_built_in = self.typings.contains_key(&place);
            if is_swizzle_or_built_in
                || referents.is_some_and(|ids| ids.iter().any(|other| !family.contains(other)))
            {
                return Err(format!(
                    "the `{name}` at {} names other things too, where it is used elsewhere",
                    describe(place, sources)
                ));
            }
        }
        Ok(places)
    }

    /// The spans to replace by `new_name`, or the reason why not, such as a clash with another name.
    pub fn rename(&self, id: NameId, new_name: &str, sources: &Sources) -> Result<BTreeSet<Span>, String> {
        let mut places = self.renamable(id, sources)?;
        let own = &self.declarations[id];
        if own.kind == DeclarationKind::Interface {
            if self.suppliers.contains_key(new_name) && own.name != new_name {
                return Err(format!("the scene or its dialect already has a `{new_name}`"));
            }
            places.extend(
                self.files()
                    .into_iter()
                    .flat_map(|file| meta::mentions(&own.name, file, &sources[file].text)),
            );
        }
        if !is_identifier(new_name) {
            return Err(format!("`{new_name}` is not a name"));
        }
        if is_reserved(new_name) || own.kind != DeclarationKind::Field && BuiltIn::named(new_name).is_some() {
            return Err(format!("`{new_name}` belongs to GLSL"));
        }
        let struct_of = |field: &Declaration| {
            let has_it = |other: &Declaration| {
                other.kind == DeclarationKind::Struct
                    && other.whole.zip(field.place).is_some_and(|(whole, place)| whole.touches(place))
            };
            self.declarations.position(has_it)
        };
        let clashes = |other: &&Declaration| match (own.kind, other.kind) {
            _ if other.name != new_name || other.name == own.name => false,
            (DeclarationKind::Macro, _) | (_, DeclarationKind::Macro) => true,
            (DeclarationKind::Field, DeclarationKind::Field) => struct_of(own) == struct_of(other),
            (DeclarationKind::Field, _) | (_, DeclarationKind::Field) => false,
            _ => {
                let hides_ours =
                    other.scope.is_none_or(|scope| places.iter().any(|&place| scope.touches(place)));
                let shares_scope = own
                    .scope
                    .zip(other.scope)
                    .is_some_and(|(own, other)| own.file == other.file && own.end == other.end);
                hides_ours || shares_scope
            }
        };
        match self.declarations.iter().find(clashes) {
            Some(Declaration { place: Some(place), .. }) => {
                Err(format!("`{new_name}` is already declared at {}", describe(*place, sources)))
            }
            Some(_) => Err(format!("the scene or its dialect already has a `{new_name}`")),
            None => Ok(places),
        }
    }
}
