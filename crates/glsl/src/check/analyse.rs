//! Puts one stage together from its parts, and takes it as far as the checked tree.

use std::collections::HashSet;

use grimoire_diagnostics::{Diagnostics, FileId, Sources, Span};

use super::entry::{entry_point, missing_entry};
use super::fault::{Fault, Stream};
use super::{Checker, check_reachable_code};
use crate::front::braces::misplaced_brace;
use crate::front::parse::{Items, TOO_DEEP, parse};
use crate::front::preprocess::{IncludePaths, PragmaRule, Preprocessor, Stopped, declared_version};
use crate::front::syntax::Stmt;
use crate::front::token::{At, Token, TokenKind, sym};
use crate::front::version::Version;
use crate::instrument::{Instrument, Pending};
use crate::interface::{Dimension, Stage, ValueType};
use crate::ir::tree::{Direction, Function, FunctionId, Module, Role, VariableId};
use crate::ir::types::{Sampler, Scalar, Shape, Type};
use crate::lower::library::Library;
use crate::{Meta, meta};

/// The parts of one stage.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Unit {
    pub stage: Stage,
    /// Used unless the last of `files` has a `#version`.
    pub version: Version,
    /// Macros that the host's code sees too.
    pub host_defines: Vec<(String, String)>,
    pub defines: Vec<(String, String)>,
    pub pragma_rules: Vec<PragmaRule>,
    /// How the names of the directives start that are for the host.
    pub host_directives: Vec<String>,
    pub given: Vec<HostUniform>,
    /// The host's declarations. The names of each may hide those of the one before, and the user's may hide all.
    pub preludes: Vec<FileId>,
    pub files: Vec<FileId>,
    /// A `;` is put before the last `}`.
    pub ends_last_statement: bool,
    /// A text with no `main` is the body of one.
    pub may_be_body: bool,
    /// The one that fits the user's function is used, or else the first.
    pub default_mains: Vec<DefaultMain>,
    pub instrument: Option<Instrument>,
}

impl Unit {
    pub fn parts(&self) -> impl Iterator<Item = FileId> {
        self.default_mains
            .iter()
            .map(|main| main.file)
            .chain(self.preludes.iter().chain(&self.files).copied())
    }
}

/// A uniform that the scene declares. It is data, not text, so no name can smuggle code in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct HostUniform {
    pub name: String,
    pub ty: HostUniformType,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum HostUniformType {
    /// More than four are a matrix.
    Floats(u8),
    Value(ValueType),
    /// With its length if it is an array.
    Sampler(Dimension, Option<u32>),
    /// A flat one.
    IntegerSampler(Option<u32>),
    /// The scene is wrong about it, and has been told so.
    Unknown,
}

/// Host code for a stage with no `main`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DefaultMain {
    pub file: FileId,
    /// It follows the user's text, whose macros would otherwise not reach it.
    pub is_epilogue: bool,
    /// The name and the declaration of the user's function that it calls.
    pub calls: Option<(String, String)>,
}

impl DefaultMain {
    fn fits(&self, items: &[Stmt], stream: &Stream) -> bool {
        let Some((name, declaration)) = &self.calls else { return true };
        items.iter().any(|item| {
            matches!(item, Stmt::Function(function) if stream.symbols[function.name.symbol] == **name
                && function.parameters.len() == declaration.split(',').count())
        })
    }
}

/// A checked stage.
pub struct Shader {
    pub(crate) stage: Stage,
    pub(crate) module: Module,
    pub(crate) stream: Stream,
    pub(crate) library: Library,
    /// Initialises the globals and calls `main`.
    pub(crate) entry: FunctionId,
    pub(crate) version: Version,
    pub(crate) meta: Vec<Meta>,
    pub(crate) instrument: Option<Pending>,
}

/// Where each part begins in the token stream.
pub(crate) struct Parts {
    pub version: Version,
    preludes: Vec<usize>,
    default_mains: Vec<usize>,
    pub user: usize,
}

pub(crate) fn preprocess<'a>(unit: &'a Unit, preprocessor: &mut Preprocessor<'a>) -> Result<Parts, Stopped> {
    let own_file = unit.files[unit.files.len() - 1];
    let version = declared_version(own_file, preprocessor.sources, &mut preprocessor.stream.symbols)
        .unwrap_or(unit.version);
    preprocessor.define_version(version);
    for given in &unit.given {
        preprocessor.stream.symbols.intern(&given.name);
    }
    preprocessor.pragma_rules = &unit.pragma_rules;
    preprocessor.host_directives = &unit.host_directives;
    for (name, value) in &unit.host_defines {
        preprocessor.define(name, value);
    }
    let preludes = unit.preludes.iter().map(|&file| preprocessor.part(&[file])).collect::<Result<_, _>>()?;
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
    if let Some(last) = tokens[user..]
        .iter()
        .rposition(|token| token.symbol == sym::CLOSE_BRACE)
        .filter(|_| unit.ends_last_statement)
    {
        tokens.insert(user + last, Token { symbol: sym::SEMICOLON, ..tokens[user + last] });
    }
    if unit.may_be_body && !has_main(&tokens[user..]) {
        wrap_in_main(tokens, user);
    }
    default_mains.extend(mains(preprocessor, true)?);
    Ok(Parts { version, preludes, default_mains, user })
}

pub(crate) fn has_main(tokens: &[Token]) -> bool {
    tokens.windows(2).any(|pair| pair[0].symbol == sym::VOID && pair[1].symbol == sym::MAIN)
}

/// The part from `start` on is the last of the stream.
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

/// The uniforms, inputs and outputs that can be touched when a stage runs. It has none if it has a fault.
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

/// In the order of reading, with that of an include in the include's place.
fn metadata(
    files: &[FileId],
    stream: &Stream,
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

pub fn analyse(
    unit: &Unit,
    include_paths: &IncludePaths,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Shader> {
    let mut preprocessor = Preprocessor::new(sources, include_paths);
    let library = Library::load(&mut preprocessor);
    let instrument = unit.instrument.as_ref().map(|instrument| Pending::load(instrument, &mut preprocessor));
    let file_start = At::token(preprocessor.mark(Span::new(unit.files[unit.files.len() - 1], 0..0)));
    let parts = preprocess(unit, &mut preprocessor);
    let Preprocessor { stream, diagnostics: mut found, user_files, .. } = preprocessor;
    let meta = metadata(&user_files, &stream, sources, &mut found);
    let is_sound = !found.has_errors();
    diagnostics.extend(found);
    let parts = parts.ok()?;
    let mut module = Module::default();
    let mut faults = Vec::new();
    let mut doubts = Vec::new();
    let trees = Trees::parse(&parts, &stream, &mut faults);
    let mut entry = None;
    if !trees.is_guessed() {
        let checked = Checked { module: &mut module, faults: &mut faults, doubts: &mut doubts };
        entry = check(unit, &parts, &trees, &stream, file_start, checked);
    } else if let Some(symptom) = faults.last_mut()
        && !symptom.message.starts_with(TOO_DEEP)
        && let Some(cause) = misplaced_brace(&stream, parts.user, symptom.at, sources)
    {
        *symptom = cause;
    }
    faults.sort_by_key(|fault| fault.at.first);
    let has_unknowns = unit.given.iter().any(|given| given.ty == HostUniformType::Unknown);
    let entry = entry.filter(|_| is_sound && faults.is_empty() && !has_unknowns);
    diagnostics.extend(faults.into_iter().map(|fault| stream.diagnose(fault, sources)));
    let is_users = |doubt: &Fault| stream.place(doubt.at, sources).is_some();
    diagnostics.extend(
        doubts.into_iter().filter(is_users).map(|doubt| stream.diagnose(doubt, sources).into_warning()),
    );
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

/// The host's declarations and the user's text, parsed.
pub(crate) struct Trees {
    preludes: Vec<Items>,
    user: Items,
}

impl Trees {
    pub fn parse(parts: &Parts, stream: &Stream, faults: &mut Vec<Fault>) -> Self {
        let mut parse_part = |start| parse(stream, start, parts.version, faults);
        let preludes = parts.preludes.iter().map(|&start| parse_part(start)).collect();
        Self { preludes, user: parse_part(parts.user) }
    }

    fn is_guessed(&self) -> bool {
        self.user.is_guessed || self.preludes.iter().any(|prelude| prelude.is_guessed)
    }

    pub fn check(&self, checker: &mut Checker, unit: &Unit, stream: &Stream) {
        for given in &unit.given {
            let ty = match given.ty {
                HostUniformType::Floats(width @ ..=4) => Type::vec(width),
                HostUniformType::Floats(count) => {
                    let columns = count.isqrt();
                    Type::Matrix { columns, rows: count / columns }
                }
                HostUniformType::Value(ValueType { scalar, width }) => Type::Vector(scalar, width),
                HostUniformType::Sampler(Dimension::Plane, length) => {
                    samplers(Scalar::Float, Shape::Plane, length)
                }
                HostUniformType::Sampler(Dimension::Volume, length) => {
                    samplers(Scalar::Float, Shape::Volume, length)
                }
                HostUniformType::Sampler(Dimension::Cube, length) => {
                    samplers(Scalar::Float, Shape::Cube, length)
                }
                HostUniformType::IntegerSampler(length) => samplers(Scalar::Uint, Shape::Plane, length),
                HostUniformType::Unknown => Type::Error,
            };
            let name = stream.symbols.find(&given.name).expect("preprocessing has noted it");
            checker.declare_host_uniform(name, ty, At::default());
        }
        for prelude in &self.preludes {
            checker.items(&prelude.statements);
            checker.enter_user_scope();
        }
        checker.items(&self.user.statements);
    }
}

fn samplers(scalar: Scalar, shape: Shape, length: Option<u32>) -> Type {
    let one = Type::Sampler(Sampler { scalar, ..Sampler::of(shape) });
    length.map_or(one.clone(), |length| one.array(length))
}

/// What checking adds to.
struct Checked<'a> {
    module: &'a mut Module,
    faults: &'a mut Vec<Fault>,
    doubts: &'a mut Vec<Fault>,
}

fn check(
    unit: &Unit,
    parts: &Parts,
    trees: &Trees,
    stream: &Stream,
    file_start: At,
    Checked { module, faults, doubts }: Checked,
) -> Option<FunctionId> {
    let user = &trees.user.statements;
    let chosen = unit.default_mains.iter().position(|main| main.fits(user, stream)).unwrap_or(0);
    let default_main =
        parts.default_mains.get(chosen).map(|&start| parse(stream, start, parts.version, faults));
    let default_main = default_main.filter(|items| !items.is_guessed).map(|items| items.statements);
    let mut checker = Checker::new(module, stream, faults, unit.stage, parts.version);
    trees.check(&mut checker, unit, stream);
    doubts.append(&mut checker.doubts);
    let calls = unit.default_mains.get(chosen).and_then(|main| main.calls.as_ref());
    if checker.main().is_none()
        && (checker.is_doubtful("main") || calls.is_some_and(|(name, _)| checker.is_doubtful(name)))
    {
        return None;
    }
    let user_faults = checker.fault_count();
    let is_hosted = checker.main().is_none();
    if let Some(items) = default_main.filter(|_| is_hosted) {
        checker.enter_user_scope();
        checker.items(&items);
    }
    // What is wrong with a preset's epilogue is for its author to see. What a host trips over is the user's entry point.
    let Some(main) = checker.main().filter(|_| calls.is_none() || checker.fault_count() == user_faults)
    else {
        faults.truncate(user_faults);
        faults.push(missing_entry(unit, calls, user, stream, file_start));
        return None;
    };
    if let Some((name, declaration)) = calls.filter(|_| is_hosted) {
        let gives_nothing = |function: &&Function| {
            *function.name == **name
                && function.result == Type::Void
                && function.parameters.iter().all(|(_, direction)| *direction == Direction::In)
        };
        let callees = module.calls_in(main).into_iter().map(|(callee, _)| &module[callee]);
        for function in callees.filter(gives_nothing).filter(|_| declaration.contains("out ")) {
            let fault =
                Fault::new(function.at, format!("`{name}` has no `out` parameter, so its colour is lost"));
            faults.push(fault.note(format!("declare it as `{declaration}`")));
        }
    }
    if unit.stage == Stage::Compute && module.workgroup_size.is_none() {
        let fault =
            Fault::new(module[main].at, "this compute shader does not give the size of its workgroup");
        faults.push(fault.note("add a line such as `layout(local_size_x = 8, local_size_y = 8) in;`"));
    }
    let entry = entry_point(module, main);
    check_reachable_code(module, entry, unit.stage, faults);
    Some(entry)
}
