//! Caches linked programs from one load to the next, for as long as their sources are unchanged.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostics, FileId, Sources};
use grimoire_glsl::low_level::{IncludePaths, LinkOptions, Linked, Unit};

use crate::scene::dialect::Dialect;

type Text = (FileId, Arc<str>);

struct CachedProgram {
    linked: Option<Arc<Linked>>,
    diagnostics: Diagnostics,
    texts: Vec<Text>,
    /// Each path at which an include was looked for, and the text that was found there.
    includes: Vec<(PathBuf, Option<Text>)>,
    /// Whether the current load has created the entry or found the entry valid.
    is_current: bool,
}

#[derive(Default)]
pub struct Cache {
    entries: HashMap<(Vec<Unit>, LinkOptions), CachedProgram>,
    /// For the symbol index: the dialect that won a trial, by the pass's number and the names of the competing
    /// dialects.
    pub(super) winners: HashMap<(usize, Vec<String>), Arc<Dialect>>,
}

fn text_at(path: &Path, sources: &mut Sources) -> Option<Text> {
    sources.read(path).ok().map(|file| (file, sources[file].text.clone()))
}

impl CachedProgram {
    fn new(units: &[Unit], setup: &LinkOptions, include_paths: &IncludePaths, sources: &mut Sources) -> Self {
        let mut diagnostics = Diagnostics::default();
        let (linked, paths) = sources.track(|sources| {
            let shaders: Vec<_> = units
                .iter()
                .map(|unit| grimoire_glsl::low_level::analyse(unit, include_paths, sources, &mut diagnostics))
                .collect();
            grimoire_glsl::low_level::link(
                shaders.into_iter().collect::<Option<_>>()?,
                setup,
                sources,
                &mut diagnostics,
            )
            .map(Arc::new)
        });
        Self {
            linked,
            diagnostics,
            texts: units
                .iter()
                .flat_map(Unit::parts)
                .map(|file| (file, sources[file].text.clone()))
                .collect(),
            includes: paths.into_iter().map(|path| (path.clone(), text_at(&path, sources))).collect(),
            is_current: true,
        }
    }

    /// A failed compilation is never reused by a later load, since a missing include may have appeared anywhere below
    /// the scene's folder.
    fn is_valid(&self, sources: &mut Sources) -> bool {
        self.is_current
            || self.linked.is_some()
                && self.texts.iter().all(|(file, text)| sources[*file].text == *text)
                && self.includes.iter().all(|(path, text)| text_at(path, sources) == *text)
    }
}

impl Cache {
    /// Compiles and links the stages of one pass, or returns the cached result.
    pub fn link(
        &mut self,
        units: Vec<Unit>,
        setup: LinkOptions,
        include_paths: &IncludePaths,
        sources: &mut Sources,
    ) -> (Option<Arc<Linked>>, Diagnostics) {
        let key = (units, setup);
        let known = self.entries.remove(&key).filter(|entry| entry.is_valid(sources));
        let entry = known.unwrap_or_else(|| CachedProgram::new(&key.0, &key.1, include_paths, sources));
        let outcome = (entry.linked.clone(), entry.diagnostics.clone());
        self.entries.insert(key, CachedProgram { is_current: true, ..entry });
        outcome
    }

    /// Evicts the entries that the load did not use. A failed load may have stopped early, so it evicts only failed
    /// entries.
    pub fn end_load(&mut self, has_failed: bool) {
        self.entries
            .retain(|_, entry| std::mem::take(&mut entry.is_current) || has_failed && entry.linked.is_some());
    }
}
