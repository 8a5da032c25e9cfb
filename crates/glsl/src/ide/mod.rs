//! The names that stages declare and where they use them, even if their text is broken. An editor's questions are answered from this.

mod collect;
mod cursor;
mod extents;
mod occurrences;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use grimoire_diagnostics::{FileId, Sources, Span};
use typed_index_collections::TiVec;

use crate::check::analyse::{Trees, Unit, preprocess};
use crate::check::fault::Stream;
use crate::check::{Bindings, Checker};
use crate::front::preprocess::{IncludePaths, Notes, Preprocessor};
use crate::front::version::Version;
use crate::interface::Stage;
use crate::ir::tree::Module;
use crate::ir::types::Type;
use collect::Collector;
use extents::Extents;

pub use cursor::{Call, Cursor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Variable,
    Constant,
    /// A uniform, an input or an output, which other stages and the scene know by its name.
    Interface,
    /// One overload.
    Function,
    Struct,
    Field,
    Macro,
    MacroParameter,
}

pub struct Declaration {
    pub name: String,
    pub kind: Kind,
    /// As GLSL would declare it, with nothing but types.
    pub signature: String,
    /// The same, with qualifiers, the names of parameters, and the value of a constant.
    pub detail: String,
    /// Each as `detail` has it. `None` unless it can be called.
    pub parameters: Option<Vec<String>>,
    /// Where the user declares it. `None` if the host or the scene does.
    pub place: Option<Span>,
    /// From its name to the end of its body.
    pub whole: Option<Span>,
    /// Where it can be named. `None` is anywhere.
    pub scope: Option<Span>,
    pub uses: BTreeSet<Span>,
    /// The host's own code or the scene names it too.
    pub is_known_outside: bool,
    ty: Option<Type>,
}

/// What the scene or the dialect says of a name that it supplies.
#[derive(Clone)]
pub struct Supplier {
    pub summary: String,
    pub place: Option<Span>,
}

/// One stage as far as it could be checked.
struct Reading {
    stage: Stage,
    version: Version,
    stream: Stream,
    module: Module,
    bindings: Bindings,
    extents: Extents,
    files: Vec<FileId>,
    /// What it declares, each with the token of its name. A macro has none.
    names: Vec<(NameId, Option<u32>)>,
}

/// Stages that share a file add to the same declarations.
#[derive(Default)]
pub struct SymbolIndex {
    pub declarations: TiVec<NameId, Declaration>,
    /// The name in each `#include`, with the file that it leads to.
    pub includes: BTreeMap<Span, FileId>,
    /// For each call of a built-in function and each swizzle, its types as GLSL would write them.
    pub typings: BTreeMap<Span, String>,
    pub suppliers: HashMap<String, Supplier>,
    /// What each word names. One in a macro may name something else at each use.
    meanings: BTreeMap<Span, BTreeSet<NameId>>,
    by_place: HashMap<Span, NameId>,
    /// Those that the scene declares, by their details.
    given: HashMap<String, NameId>,
    readings: Vec<Reading>,
}

impl SymbolIndex {
    pub fn add(&mut self, unit: &Unit, include_paths: &IncludePaths, sources: &mut Sources) {
        let mut preprocessor = Preprocessor::new(sources, include_paths);
        preprocessor.notes = Some(Notes::default());
        // The place of what is declared outside the text.
        preprocessor.mark(Span::new(unit.files[0], 0..0));
        let Ok(parts) = preprocess(unit, &mut preprocessor) else { return };
        let Preprocessor { stream, notes, user_files: files, .. } = preprocessor;
        let notes = notes.unwrap_or_default();
        let mut faults = Vec::new();
        let trees = Trees::parse(&parts, &stream, &mut faults);
        let mut module = Module::default();
        let mut checker = Checker::new(&mut module, &stream, &mut faults, unit.stage, parts.version);
        checker.start_remembering();
        trees.check(&mut checker, unit, &stream);
        let memory = checker.into_memory();
        let extents = Extents::new(&stream.tokens);
        let mut collector =
            Collector { symbol_index: self, stream: &stream, extents: &extents, sources, names: Vec::new() };
        collector.add_macros(&notes);
        collector.add_code(unit, &module, &memory);
        let names = collector.names;
        self.includes.extend(notes.includes);
        let bindings = memory.bindings;
        self.readings.push(Reading {
            stage: unit.stage,
            version: parts.version,
            stream,
            module,
            bindings,
            extents,
            files,
            names,
        });
    }

    /// A file, and all that it includes at any depth.
    pub fn with_includes(&self, file: FileId) -> Vec<FileId> {
        let mut files = vec![file];
        let mut next = 0;
        while let Some(&including) = files.get(next) {
            for (place, included) in &self.includes {
                if place.file == including && !files.contains(included) {
                    files.push(*included);
                }
            }
            next += 1;
        }
        files
    }
}

/// The position of a declaration in an [`SymbolIndex`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NameId(usize);

impl From<usize> for NameId {
    fn from(position: usize) -> Self {
        Self(position)
    }
}

impl From<NameId> for usize {
    fn from(id: NameId) -> Self {
        id.0
    }
}
