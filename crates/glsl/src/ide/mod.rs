//! A symbol index for editors and language servers.
//!
//! The index has the names that stages declare and where they are used, even if the text has errors.

mod collect;
mod cursor;
mod extents;
mod literals;
mod occurrences;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use grimoire_diagnostics::{FileId, Sources, Span};
use typed_index_collections::TiVec;

use crate::check::analyse::{SyntaxTrees, preprocess};
use crate::check::unit::Unit;
use crate::check::{Checker, NameBindings};
use crate::front::preprocess::{IncludePaths, Notes, Preprocessor};
use crate::front::stream::TokenStream;
use crate::front::version::Version;
use crate::interface::Stage;
use crate::ir::tree::Module;
use crate::ir::types::Type;
use collect::Collector;
use extents::Extents;

pub use cursor::{Call, Cursor, MemberCompletion};
pub use literals::literal_vectors;

/// What a declaration declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    /// A local, a parameter, a global or a `shared` variable.
    Variable,
    /// A `const` variable or parameter.
    Constant,
    /// A uniform, a storage block, an input or an output, which other stages and the host know by name.
    Interface,
    /// A single overload of a function.
    Function,
    /// A struct type.
    Struct,
    /// A field of a struct or of a block.
    Field,
    /// A `#define`.
    Macro,
    /// A parameter of a function-like macro.
    MacroParameter,
}

/// A declared name, with all its uses.
pub struct Declaration {
    /// The name.
    pub name: String,
    /// What the name is.
    pub kind: DeclarationKind,
    /// The declaration as GLSL, without qualifiers or parameter names.
    pub signature: String,
    /// The declaration as GLSL, with qualifiers, parameter names, and a constant's value.
    pub detail: String,
    /// Each parameter as `detail` shows it. `None` if the name cannot be called.
    pub parameters: Option<Vec<String>>,
    /// The span of the name in the user's declaration. `None` if the host declares it.
    pub place: Option<Span>,
    /// The span from the name to the end of the body, for a function, a struct or a macro.
    pub whole: Option<Span>,
    /// The span in which the name is in scope. `None` means everywhere.
    pub scope: Option<Span>,
    /// The span of each use in the user's files.
    pub uses: BTreeSet<Span>,
    /// Whether the host refers to the name too.
    pub is_known_outside: bool,
    ty: Option<Type>,
}

/// The host's description of a name that it supplies.
#[derive(Clone)]
pub struct HostNameInfo {
    /// A line about what the name holds.
    pub summary: String,
    /// Where the host's configuration, such as a scene file, defines the name.
    pub place: Option<Span>,
}

/// A stage, as far as it could be checked.
struct IndexedStage {
    stage: Stage,
    version: Version,
    stream: TokenStream,
    module: Module,
    bindings: NameBindings,
    extents: Extents,
    files: Vec<FileId>,
    /// The stage's declarations, each with the token index of its name. A macro has no token index.
    names: Vec<(NameId, Option<u32>)>,
}

/// The declarations and uses of names in some stages. Stages that share a file share its declarations.
#[derive(Default)]
pub struct SymbolIndex {
    /// Every declaration.
    pub declarations: TiVec<NameId, Declaration>,
    /// The span of the file name in each `#include`, with the file that it resolves to.
    pub includes: BTreeMap<Span, FileId>,
    /// The types of each built-in function call and each swizzle, formatted as GLSL.
    pub typings: BTreeMap<Span, String>,
    /// Descriptions of the names that the host supplies. The host fills this map in.
    pub suppliers: HashMap<String, HostNameInfo>,
    /// The macros that the host defines or looks for. The host fills this set in.
    pub host_macros: HashSet<String>,
    /// The declarations that each identifier refers to. An identifier in a macro's body may refer to a different declaration
    /// in each expansion.
    referents: BTreeMap<Span, BTreeSet<NameId>>,
    by_place: HashMap<Span, NameId>,
    /// The host uniforms, keyed by `Declaration::detail`.
    host_uniforms: HashMap<String, NameId>,
    stages: Vec<IndexedStage>,
}

impl SymbolIndex {
    /// Indexes one stage, as far as its text can be checked.
    pub fn add(&mut self, unit: &Unit, include_paths: &IncludePaths, sources: &mut Sources) {
        let mut preprocessor = Preprocessor::new(sources, include_paths);
        preprocessor.notes = Some(Notes::default());
        // Token 0 serves as the position of everything that is declared outside the text.
        preprocessor.mark(Span::new(unit.files[0], 0..0));
        let Ok(parts) = preprocess(unit, &mut preprocessor) else { return };
        let Preprocessor { stream, notes, user_files: files, .. } = preprocessor;
        let notes = notes.unwrap_or_default();
        let mut errors = Vec::new();
        let trees = SyntaxTrees::parse(&parts, &stream, &mut errors);
        let mut module = Module::default();
        let mut checker = Checker::new(&mut module, &stream, &mut errors, unit.stage, parts.version);
        checker.start_recording();
        trees.check(&mut checker, unit, &stream);
        let recording = checker.into_recording();
        let extents = Extents::new(&stream.tokens);
        let mut collector =
            Collector { symbol_index: self, stream: &stream, extents: &extents, sources, names: Vec::new() };
        collector.add_macros(&notes);
        collector.add_code(unit, &module, &recording);
        let names = collector.names;
        self.includes.extend(notes.includes);
        let bindings = recording.bindings;
        self.stages.push(IndexedStage {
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

    /// Whether any stage's text has this file.
    pub fn has_file(&self, file: FileId) -> bool {
        self.stages.iter().any(|stage| stage.files.contains(&file))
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

/// The index of a declaration in a [`SymbolIndex`].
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
