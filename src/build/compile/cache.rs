//! Keeps linked programs from one load to the next, for as long as all that they were made from is unchanged.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostics, FileId, Sources};
use grimoire_glsl::{IncludePaths, Linked, Setup, Unit};

use crate::scene::dialect::Dialect;

type Text = (FileId, Arc<str>);

struct Entry {
    linked: Option<Arc<Linked>>,
    diagnostics: Diagnostics,
    texts: Vec<Text>,
    /// Where includes were looked for, and what was there.
    includes: Vec<(PathBuf, Option<Text>)>,
    /// The present load has made it or found it valid.
    is_current: bool,
}

#[derive(Default)]
pub struct Cache {
    entries: HashMap<(Vec<Unit>, Setup), Entry>,
    /// For outlines: the dialect that won, by the number of a pass and the names of those that claimed it.
    pub(super) winners: HashMap<(usize, Vec<String>), Arc<Dialect>>,
}

fn text_at(path: &Path, sources: &mut Sources) -> Option<Text> {
    sources.read(path).ok().map(|file| (file, sources[file].text.clone()))
}

impl Entry {
    fn new(units: &[Unit], setup: &Setup, include_paths: &IncludePaths, sources: &mut Sources) -> Self {
        let mut diagnostics = Diagnostics::default();
        let (linked, paths) = sources.track(|sources| {
            let shaders: Vec<_> = units
                .iter()
                .map(|unit| grimoire_glsl::analyse(unit, include_paths, sources, &mut diagnostics))
                .collect();
            grimoire_glsl::link(shaders.into_iter().collect::<Option<_>>()?, setup, sources, &mut diagnostics)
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

    /// A failure is never kept, since an include that was missing may have appeared anywhere below the scene.
    fn is_valid(&self, sources: &mut Sources) -> bool {
        self.is_current
            || self.linked.is_some()
                && self.texts.iter().all(|(file, text)| sources[*file].text == *text)
                && self.includes.iter().all(|(path, text)| text_at(path, sources) == *text)
    }
}

impl Cache {
    /// `units` are the stages of one pass.
    pub fn link(
        &mut self,
        units: Vec<Unit>,
        setup: Setup,
        include_paths: &IncludePaths,
        sources: &mut Sources,
    ) -> (Option<Arc<Linked>>, Diagnostics) {
        let key = (units, setup);
        let known = self.entries.remove(&key).filter(|entry| entry.is_valid(sources));
        let entry = known.unwrap_or_else(|| Entry::new(&key.0, &key.1, include_paths, sources));
        let outcome = (entry.linked.clone(), entry.diagnostics.clone());
        self.entries.insert(key, Entry { is_current: true, ..entry });
        outcome
    }

    /// A load that failed may have stopped early, so it does not show what is no longer needed.
    pub fn end_load(&mut self, has_failed: bool) {
        self.entries
            .retain(|_, entry| std::mem::take(&mut entry.is_current) || has_failed && entry.linked.is_some());
    }
}
