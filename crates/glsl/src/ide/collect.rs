//! Adds one stage's declarations and uses to a symbol index.

use std::collections::{BTreeSet, HashMap};

use grimoire_diagnostics::{Sources, Span};

use super::extents::Extents;
use super::{Declaration, DeclarationKind, NameId, SymbolIndex};
use crate::check::unit::Unit;
use crate::check::{CheckerHistory, Referent};
use crate::front::preprocess::{Definition, Notes};
use crate::front::stream::TokenStream;
use crate::front::token::TokenRange;
use crate::instrument::Datum;
use crate::ir::built_ins::{Signature, summaries};
use crate::ir::tree::{Expr, Function, Module, Role, Variable};
use crate::ir::types::Type;

/// A constant's value or a macro's body that is longer than this is left out of `Declaration::detail`.
const MAX_SHOWN_BYTES: usize = 400;

pub struct Collector<'a> {
    pub symbol_index: &'a mut SymbolIndex,
    pub stream: &'a TokenStream,
    pub extents: &'a Extents,
    pub sources: &'a Sources,
    pub names: Vec<(NameId, Option<u32>)>,
}

impl Declaration {
    fn new(name: &str, kind: DeclarationKind, signature: String) -> Self {
        Self {
            name: name.into(),
            kind,
            detail: signature.clone(),
            signature,
            parameters: None,
            place: None,
            whole: None,
            scope: None,
            uses: BTreeSet::new(),
            is_known_outside: false,
            ty: None,
        }
    }

    fn of_variable(variable: &Variable, value: Option<&Expr>) -> Self {
        let (kind, qualifier) = match variable.role {
            Role::Uniform => (DeclarationKind::Interface, "uniform "),
            Role::Input(_) => (DeclarationKind::Interface, "in "),
            Role::Output(_) => (DeclarationKind::Interface, "out "),
            Role::Storage(_) => (DeclarationKind::Interface, "buffer "),
            Role::Shared => (DeclarationKind::Variable, "shared "),
            _ if variable.is_read_only => (DeclarationKind::Constant, "const "),
            _ => (DeclarationKind::Variable, ""),
        };
        let plain = Self::new(&variable.name, kind, format!("{} {}", variable.ty, variable.name));
        let shown = value.and_then(Datum::of_constant).map(|value| format!(" = {value}"));
        let shown = shown.filter(|text| text.len() <= MAX_SHOWN_BYTES).unwrap_or_default();
        Self {
            detail: format!("{qualifier}{}{shown}", plain.signature),
            ty: Some(variable.ty.clone()),
            ..plain
        }
    }

    fn of_function(module: &Module, function: &Function) -> Self {
        let mut types = Vec::new();
        let mut parameters = Vec::new();
        for &(id, direction) in &function.parameters {
            let ty = format!("{}{}", direction.prefix(), module[id].ty);
            parameters.push(format!("{ty} {}", module[id].name));
            types.push(ty);
        }
        let head = |list: &[String]| format!("{} {}({})", function.result, function.name, list.join(", "));
        let plain = Self::new(&function.name, DeclarationKind::Function, head(&types));
        Self { detail: head(&parameters), parameters: Some(parameters), ..plain }
    }

    fn of_struct(name: &str, ty: &Type) -> Self {
        let fields: Vec<_> = ty.fields().iter().map(|field| format!("{} {}", field.ty, field.name)).collect();
        let body: String = fields.iter().map(|field| format!(" {field};")).collect();
        let plain = Self::new(name, DeclarationKind::Struct, format!("struct {name}"));
        Self { detail: format!("struct {name} {{{body} }}"), parameters: Some(fields), ..plain }
    }
}

/// Formats a built-in function's signature, as in `vec3 mix(vec3 x, vec3 y, float a)`.
fn typed_call(name: &str, signature: &Signature) -> String {
    let count = signature.parameters.len();
    let names =
        summaries(name).find(|summary| summary.parameters.len() == count).map(|summary| &summary.parameters);
    let mut parameters = Vec::new();
    for (position, (ty, direction)) in signature.parameters.iter().enumerate() {
        let name = names.map_or("", |names| names[position]);
        parameters.push(format!("{}{ty} {name}", direction.prefix()).trim_end().to_owned());
    }
    format!("{} {name}({})", signature.result, parameters.join(", "))
}

impl Collector<'_> {
    fn word_at(&self, at: TokenRange) -> &str {
        &self.stream.symbols[self.stream.tokens[at.first as usize].symbol]
    }

    fn written(&self, at: TokenRange) -> Span {
        self.stream.tokens[at.first as usize].span
    }

    fn span_of(&self, first: u32, last: u32) -> Span {
        let [first, last] =
            [first, last].map(|token| self.stream.visible_span(&self.stream.tokens[token as usize]));
        first.to(last)
    }

    /// Adds a declaration unless it is already indexed. `written` is the span of its name, which may be in host code.
    fn declare(&mut self, written: Span, declaration: impl FnOnce(&Self) -> Declaration) -> NameId {
        if let Some(&known) = self.symbol_index.by_place.get(&written) {
            return known;
        }
        let place = Some(written).filter(|span| !self.sources[span.file].is_host);
        let id = self.symbol_index.declarations.push_and_get_key(Declaration { place, ..declaration(self) });
        self.symbol_index.by_place.insert(written, id);
        self.symbol_index.referents.entry(written).or_default().insert(id);
        id
    }

    /// Adds the declaration whose name is the token `at`, and works out its scope.
    fn declare_at(&mut self, at: TokenRange, declaration: impl FnOnce() -> Declaration) -> NameId {
        let is_in_macro = self.stream.tokens[at.first as usize].expansion.is_some();
        let id = self.declare(self.written(at), |this| {
            let declaration = declaration();
            let end = if declaration.kind == DeclarationKind::Field {
                None
            } else {
                this.extents.end_of_scope(at.first)
            };
            let has_body = matches!(declaration.kind, DeclarationKind::Function | DeclarationKind::Struct)
                && !is_in_macro;
            let whole = has_body.then(|| this.span_of(at.first, this.extents.end_of_statement(at.first)));
            Declaration { scope: end.map(|end| this.span_of(at.first, end)), whole, ..declaration }
        });
        if self.symbol_index.declarations[id].kind != DeclarationKind::Field {
            self.names.push((id, Some(at.first)));
        }
        id
    }

    fn add_use(&mut self, id: NameId, written: Span) {
        let declaration = &mut self.symbol_index.declarations[id];
        if self.sources[written.file].is_host {
            declaration.is_known_outside = true;
        } else if declaration.place != Some(written) {
            declaration.uses.insert(written);
            self.symbol_index.referents.entry(written).or_default().insert(id);
        }
    }

    fn add_macro(&mut self, Definition { name, parameters, body }: &Definition) {
        let symbols = &self.stream.symbols;
        let last = body.last().or(parameters.iter().flatten().last()).unwrap_or(name);
        let whole = name.span.to(last.span);
        let id = self.declare(name.span, |this| {
            let names = parameters
                .as_ref()
                .map(|all| all.iter().map(|token| symbols[token.symbol].to_owned()).collect());
            let text = &symbols[name.symbol];
            let shown =
                Some(this.sources.snippet(whole)).filter(|all| all.len() <= MAX_SHOWN_BYTES).unwrap_or(text);
            let plain = Declaration::new(text, DeclarationKind::Macro, format!("#define {shown}"));
            Declaration { parameters: names, whole: Some(whole), ..plain }
        });
        self.names.push((id, None));
        for parameter in parameters.iter().flatten() {
            let text = &symbols[parameter.symbol];
            let plain = || {
                Declaration::new(
                    text,
                    DeclarationKind::MacroParameter,
                    format!("{text}, a parameter of {}", &symbols[name.symbol]),
                )
            };
            let id = self.declare(parameter.span, |_| Declaration { scope: Some(whole), ..plain() });
            self.names.push((id, None));
            for token in body.iter().filter(|token| token.symbol == parameter.symbol) {
                self.add_use(id, token.span);
            }
        }
    }

    pub fn add_macros(&mut self, notes: &Notes) {
        for definition in &notes.definitions {
            self.add_macro(definition);
        }
        for (used, defined) in &notes.macro_uses {
            if let Some(&id) = self.symbol_index.by_place.get(defined) {
                self.add_use(id, *used);
            }
        }
    }

    fn add_variables(&mut self, module: &Module, recording: &CheckerHistory) -> Vec<Option<NameId>> {
        let values: HashMap<_, _> = recording.constants.iter().map(|(id, value)| (*id, value)).collect();
        let mut ids = Vec::new();
        for (id, variable) in module.variable_ids().zip(&module.variables) {
            let declaration = || Declaration::of_variable(variable, values.get(&id).copied());
            let is_host_uniform = recording.host_uniforms.contains(&id);
            // A storage block's variable has the block's name, even if the block has an instance name.
            let is_written =
                !matches!(variable.role, Role::BuiltIn) && self.word_at(variable.at) == &*variable.name;
            let name = if is_written {
                Some(self.declare_at(variable.at, declaration))
            } else if is_host_uniform {
                let declaration = declaration();
                let SymbolIndex { host_uniforms, declarations, .. } = &mut *self.symbol_index;
                let name = *host_uniforms
                    .entry(declaration.detail.clone())
                    .or_insert_with(|| declarations.push_and_get_key(declaration));
                self.names.push((name, Some(0)));
                Some(name)
            } else {
                None
            };
            if is_host_uniform && let Some(name) = name {
                self.symbol_index.declarations[name].is_known_outside = true;
            }
            ids.push(name);
        }
        ids
    }

    pub fn add_code(&mut self, unit: &Unit, module: &Module, recording: &CheckerHistory) {
        let variables = self.add_variables(module, recording);
        let mut functions = HashMap::new();
        let called_by_host = unit.default_mains.iter().filter_map(|main| main.calls.as_ref());
        let entry_points: Vec<&str> = called_by_host.map(|(name, _)| name.as_str()).chain(["main"]).collect();
        for (at, named) in &recording.mentions {
            let word = self.word_at(*at).to_owned();
            let id = match named {
                Referent::Variable(id) if word == *module[*id].name => variables[id.0],
                Referent::Variable(_) => None,
                &Referent::Function(id) => Some(*functions.entry(id).or_insert_with(|| {
                    let is_known_outside = entry_points.contains(&word.as_str());
                    self.declare_at(module[id].at, || Declaration {
                        is_known_outside,
                        ..Declaration::of_function(module, &module[id])
                    })
                })),
                Referent::Type(declared, ty) if at == declared => {
                    Some(self.declare_at(*at, || Declaration::of_struct(&word, ty)))
                }
                Referent::Field(declared, ty) if at == declared => {
                    let plain = || Declaration::new(&word, DeclarationKind::Field, format!("{ty} {word}"));
                    Some(self.declare_at(*at, || Declaration { ty: Some(ty.clone()), ..plain() }))
                }
                Referent::Type(declared, _) | Referent::Field(declared, _) => {
                    self.symbol_index.by_place.get(&self.written(*declared)).copied()
                }
                Referent::BuiltIn(signature) => {
                    self.symbol_index.typings.insert(self.written(*at), typed_call(&word, signature));
                    None
                }
                Referent::Swizzle(ty) => {
                    self.symbol_index.typings.insert(self.written(*at), format!("{ty} {word}"));
                    None
                }
            };
            if let Some(id) = id {
                self.add_use(id, self.written(*at));
            }
        }
    }
}
