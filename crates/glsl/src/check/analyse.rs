//! Assembles one stage from its source files, then preprocesses, parses and checks it.

use std::collections::HashSet;

use grimoire_diagnostics::{Diagnostics, FileId, Sources, Span};

use super::entry::{entry_point, missing_entry};
use super::error::Error;
use super::unit::{DefaultMain, HostUniformType, Unit};
use super::{Checker, check_reachable_code};
use crate::code;
use crate::front::braces::misplaced_brace;
use crate::front::parse::{ParsedItems, parse};
use crate::front::preprocess::{IncludePaths, Preprocessor, Stopped, declared_version};
use crate::front::stream::TokenStream;
use crate::front::syntax::Stmt;
use crate::front::token::{Token, TokenKind, TokenRange, sym};
use crate::front::version::Version;
use crate::instrument::Pending;
use crate::interface::{Dimension, Stage, ValueType};
use crate::ir::tree::{Direction, Function, FunctionId, Module, Role, VariableId};
use crate::ir::types::{Sampler, SamplerShape, Scalar, Type};
use crate::lower::library::HelperLibrary;
use crate::meta::{self, Meta};

impl DefaultMain {
    fn fits(&self, items: &[Stmt], stream: &TokenStream) -> bool {
        let Some((name, declaration)) = &self.calls else { return true };
        items.iter().any(|item| {
            matches!(item, Stmt::Function(function) if stream.symbols[function.name.symbol] == **name
                && function.parameters.len() == declaration.split(',').count())
        })
    }
}

/// A type-checked stage, ready to be linked.
pub struct Shader {
    pub(crate) stage: Stage,
    pub(crate) module: Module,
    pub(crate) stream: TokenStream,
    pub(crate) library: HelperLibrary,
    /// The generated function that initialises the globals and calls `main`.
    pub(crate) entry: FunctionId,
    pub(crate) version: Version,
    pub(crate) meta: Vec<Meta>,
    pub(crate) instrument: Option<Pending>,
}

/// Where each part begins in the token stream.
pub(crate) struct PartOffsets {
    pub version: Version,
    preludes: Vec<usize>,
    default_mains: Vec<usize>,
    pub user: usize,
}

pub(crate) fn preprocess<'a>(
    unit: &'a Unit,
    preprocessor: &mut Preprocessor<'a>,
) -> Result<PartOffsets, Stopped> {
    let own_file = unit.files[unit.files.len() - 1];
    let version = declared_version(own_file, preprocessor.sources, &mut preprocessor.stream.symbols)
        .unwrap_or(unit.version);
    preprocessor.define_version(version);
    for uniform in &unit.host_uniforms {
        preprocessor.stream.symbols.intern(&uniform.name);
    }
    preprocessor.pragma_rules = &unit.pragma_rules;
    preprocessor.host_directives = &unit.host_directives;
    for (name, value) in &unit.host_defines {
        preprocessor.define(name, value);
    }
    let built_ins = unit
        .is_geometry_or_tessellation
        .then(|| preprocessor.sources.add_host("built-ins", include_str!("other_stages.glsl")));
    let preludes = built_ins.iter().chain(&unit.preludes);
    let preludes = preludes.map(|&file| preprocessor.part(&[file])).collect::<Result<_, _>>()?;
    let mains = |preprocessor: &mut Preprocessor, are_epilogues: bool| {
        let chosen = unit.default_mains.iter().filter(|main| main.is_epilogue == are_epilogues);
        chosen.map(|main| preprocessor.part(&[main.file])).collect::<Result<Vec<_>, _>>()
    };
    let mut default_mains = mains(preprocessor, false)?;
    for (name, value) in &unit.defines {
        preprocessor.define(name, value);
    }
    let user = preprocessor.part(&unit.files)?;
    let tokens = &mut preprocessor.stream.tokens;
    if unit.ends_last_statement
        && let Some(last) = tokens[user..].iter().rposition(|token| token.symbol == sym::CLOSE_BRACE)
    {
        tokens.insert(user + last, Token { symbol: sym::SEMICOLON, ..tokens[user + last] });
    }
    if unit.may_be_body && !has_main(&tokens[user..]) {
        wrap_in_main(tokens, user);
    }
    default_mains.extend(mains(preprocessor, true)?);
    Ok(PartOffsets { version, preludes, default_mains, user })
}

pub(crate) fn has_main(tokens: &[Token]) -> bool {
    tokens.windows(2).any(|pair| pair[0].symbol == sym::VOID && pair[1].symbol == sym::MAIN)
}

/// Wraps the tokens from `start` to the end of the stream in `void main() { ... }`.
fn wrap_in_main(tokens: &mut Vec<Token>, start: usize) {
    let made = |beside: Token, symbol, kind| Token { symbol, kind, ..beside };
    let end = tokens.len() - 1;
    tokens.insert(end, made(tokens[end], sym::CLOSE_BRACE, TokenKind::Punctuation));
    let first = tokens[start];
    let words = [sym::VOID, sym::MAIN].map(|symbol| made(first, symbol, TokenKind::Word));
    let signs = [sym::OPEN_PAREN, sym::CLOSE_PAREN, sym::OPEN_BRACE]
        .map(|symbol| made(first, symbol, TokenKind::Punctuation));
    tokens.splice(start..start, words.into_iter().chain(signs));
}

/// The names of the uniforms, inputs and outputs that a stage's reachable code uses. The set is empty if the stage has an
/// error.
pub fn names_in_use(unit: &Unit, include_paths: &IncludePaths, sources: &mut Sources) -> HashSet<String> {
    let Some(Shader { module, entry, .. }) =
        analyse(unit, include_paths, sources, &mut Diagnostics::default())
    else {
        return HashSet::new();
    };
    let is_shared_with_host = |id: &VariableId| !matches!(module[*id].role, Role::Global);
    module
        .variables_used(entry)
        .into_iter()
        .filter(is_shared_with_host)
        .map(|id| module[id].name.to_string())
        .collect()
}

/// Collects the `<meta>` entries in reading order, with an included file's entries at the position of its `#include`.
fn metadata(
    files: &[FileId],
    stream: &TokenStream,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) -> Vec<Meta> {
    let mut entries: Vec<_> =
        files.iter().flat_map(|&file| meta::scan(file, &sources[file].text, diagnostics)).collect();
    entries.sort_by_cached_key(|entry| {
        let chain: Vec<Span> =
            std::iter::successors(Some(entry.span), |span| stream.included_from.get(&span.file).copied())
                .collect();
        let outermost = files.iter().position(|&file| Some(file) == chain.last().map(|span| span.file));
        (outermost, chain.iter().rev().map(|span| span.start).collect::<Vec<_>>())
    });
    entries
}

/// Preprocesses, parses and type-checks one stage. Errors and warnings go to `diagnostics`. `None` after an error,
/// and for a library or another text that the unit only checks.
pub fn analyse(
    unit: &Unit,
    include_paths: &IncludePaths,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Shader> {
    let mut preprocessor = Preprocessor::new(sources, include_paths);
    let library = HelperLibrary::load(&mut preprocessor);
    let instrument = unit.instrument.as_ref().map(|instrument| Pending::load(instrument, &mut preprocessor));
    let file_start = TokenRange::token(preprocessor.mark(Span::new(unit.files[unit.files.len() - 1], 0..0)));
    let parts = preprocess(unit, &mut preprocessor);
    let Preprocessor { stream, diagnostics: mut found, user_files, unknown_extensions, .. } = preprocessor;
    let meta = metadata(&user_files, &stream, sources, &mut found);
    let is_valid = !found.has_errors();
    diagnostics.extend(found);
    let parts = parts.ok()?;
    let mut module = Module::default();
    let mut errors = Vec::new();
    let mut lints = Vec::new();
    let trees = SyntaxTrees::parse(&parts, &stream, &mut errors);
    let mut entry = None;
    if !trees.lost_track() {
        let checked = Checked { module: &mut module, errors: &mut errors, lints: &mut lints };
        entry = check(unit, &parts, &trees, &stream, file_start, checked);
    } else if let Some(symptom) = errors.last_mut()
        && symptom.code != code::LIMIT_EXCEEDED
        && let Some(cause) = misplaced_brace(&stream, parts.user, symptom.at, sources)
    {
        *symptom = cause;
    }
    errors.sort_by_key(|error| error.at.first);
    let has_unknowns = unit.host_uniforms.iter().any(|uniform| uniform.ty == HostUniformType::Unknown);
    if !is_valid || !errors.is_empty() || has_unknowns {
        entry = None;
    }
    let possible_causes = if errors.is_empty() { Vec::new() } else { unknown_extensions };
    diagnostics
        .extend(errors.into_iter().map(|error| stream.diagnose(error, sources)).chain(possible_causes));
    let is_users = |lint: &Error| stream.place(lint.at, sources).is_some();
    diagnostics
        .extend(lints.into_iter().filter(is_users).map(|lint| stream.diagnose(lint, sources).into_warning()));
    Some(Shader {
        stage: unit.stage,
        module,
        stream,
        library,
        entry: entry?,
        version: parts.version,
        meta,
        instrument,
    })
}

/// The syntax trees of the preludes and of the user's text.
pub(crate) struct SyntaxTrees {
    preludes: Vec<ParsedItems>,
    user: ParsedItems,
}

impl SyntaxTrees {
    pub fn parse(parts: &PartOffsets, stream: &TokenStream, errors: &mut Vec<Error>) -> Self {
        let mut parse_part = |start| parse(stream, start, parts.version, errors);
        let preludes = parts.preludes.iter().map(|&start| parse_part(start)).collect();
        Self { preludes, user: parse_part(parts.user) }
    }

    fn lost_track(&self) -> bool {
        self.user.lost_track || self.preludes.iter().any(|prelude| prelude.lost_track)
    }

    pub fn check(&self, checker: &mut Checker, unit: &Unit, stream: &TokenStream) {
        for uniform in &unit.host_uniforms {
            let ty = match uniform.ty {
                HostUniformType::Floats(width @ ..=4) => Type::vec(width),
                HostUniformType::Floats(count) => {
                    let columns = count.isqrt();
                    Type::Matrix { columns, rows: count / columns }
                }
                HostUniformType::Value(ValueType { scalar, width }) => Type::Vector(scalar, width),
                HostUniformType::Sampler(Dimension::Plane, length) => {
                    samplers(Scalar::Float, SamplerShape::Plane, length)
                }
                HostUniformType::Sampler(Dimension::Volume, length) => {
                    samplers(Scalar::Float, SamplerShape::Volume, length)
                }
                HostUniformType::Sampler(Dimension::Cube, length) => {
                    samplers(Scalar::Float, SamplerShape::Cube, length)
                }
                HostUniformType::IntegerSampler(length) => {
                    samplers(Scalar::Uint, SamplerShape::Plane, length)
                }
                HostUniformType::Unknown => Type::Error,
            };
            let name = stream.symbols.find(&uniform.name).expect("preprocessing has noted it");
            checker.declare_host_uniform(name, ty, TokenRange::default());
        }
        checker.has_writable_inputs = unit.has_writable_inputs;
        checker.has_vertex_arrays = unit.is_geometry_or_tessellation;
        checker.declares_built_ins = unit.is_geometry_or_tessellation;
        for prelude in &self.preludes {
            checker.items(&prelude.statements);
            checker.enter_user_scope();
            checker.declares_built_ins = false;
        }
        for (name, function) in &unit.computed {
            checker.computed.extend(stream.symbols.find(name).zip(stream.symbols.find(function)));
        }
        checker.items(&self.user.statements);
    }
}

fn samplers(scalar: Scalar, shape: SamplerShape, length: Option<u32>) -> Type {
    let one = Type::Sampler(Sampler { scalar, ..Sampler::of(shape) });
    length.map_or(one.clone(), |length| one.array(length))
}

/// The outputs of type checking.
struct Checked<'a> {
    module: &'a mut Module,
    errors: &'a mut Vec<Error>,
    lints: &'a mut Vec<Error>,
}

fn check(
    unit: &Unit,
    parts: &PartOffsets,
    trees: &SyntaxTrees,
    stream: &TokenStream,
    file_start: TokenRange,
    Checked { module, errors, lints }: Checked,
) -> Option<FunctionId> {
    let user = &trees.user.statements;
    let chosen = unit.default_mains.iter().position(|main| main.fits(user, stream)).unwrap_or(0);
    let default_main =
        parts.default_mains.get(chosen).map(|&start| parse(stream, start, parts.version, errors));
    let default_main = default_main.filter(|items| !items.lost_track).map(|items| items.statements);
    let mut checker = Checker::new(module, stream, errors, unit.stage, parts.version);
    trees.check(&mut checker, unit, stream);
    lints.append(&mut checker.lints);
    if unit.is_geometry_or_tessellation {
        return None;
    }
    let calls = unit.default_mains.get(chosen).and_then(|main| main.calls.as_ref());
    if checker.main().is_none()
        && (checker.may_be_declared("main") || calls.is_some_and(|(name, _)| checker.may_be_declared(name)))
    {
        return None;
    }
    let user_errors = checker.error_count();
    let is_hosted = checker.main().is_none();
    if is_hosted && let Some(items) = default_main {
        checker.enter_user_scope();
        checker.items(&items);
    }
    // An error in a preset's epilogue is shown as it is, for the preset's author. An error in a default `main` that calls a
    // user function means that the function is missing or declared wrongly.
    let is_call_broken = calls.is_some() && checker.error_count() > user_errors;
    let (Some(main), false) = (checker.main(), is_call_broken) else {
        errors.truncate(user_errors);
        errors.extend(missing_entry(unit, calls, user, stream, file_start));
        return None;
    };
    if is_hosted
        && let Some((name, declaration)) = calls
        && declaration.contains("out ")
    {
        let gives_nothing = |function: &&Function| {
            *function.name == **name
                && function.result == Type::Void
                && function.parameters.iter().all(|(_, direction)| *direction == Direction::In)
        };
        let callees = module.calls_in(main).into_iter().map(|(callee, _)| &module[callee]);
        for function in callees.filter(gives_nothing) {
            let error = Error::new(
                code::INVALID_ENTRY_POINT,
                function.at,
                format!("`{name}` has no `out` parameter, so its colour is lost"),
            );
            errors.push(error.note(format!("declare it as `{declaration}`")));
        }
    }
    if unit.stage == Stage::Compute && module.workgroup_size.is_none() {
        let error = Error::new(
            code::INVALID_WORKGROUP_SIZE,
            module[main].at,
            "this compute shader does not give the size of its workgroup",
        );
        errors.push(error.note("add a line such as `layout(local_size_x = 8, local_size_y = 8) in;`"));
    }
    let entry = entry_point(module, main);
    check_reachable_code(module, entry, unit.stage, errors);
    Some(entry)
}
