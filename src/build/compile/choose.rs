//! Detects each pass's dialect, and the candidates that may suit the pass better.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostic, Sources, folder_of};
use grimoire_glsl::interface::Stage;
use grimoire_glsl::low_level::{IncludePaths, Survey, Unit};

use super::partner::is_in_processing_sketch;
use super::{Overrides, assemble};
use crate::scene::dialect::{Clues, Dialect, Presets, SketchClues, Strength, standard};
use crate::scene::{Pass, Primitives, Resources, StageCode, first_block_comment};

/// Detects dialects, and caches what it learns of each shader while one scene is expanded.
pub struct Chooser<'a> {
    pub(super) overrides: &'a Overrides<'a>,
    pub(super) include_paths: &'a IncludePaths,
    scene_folder: PathBuf,
    presets: &'a mut Presets,
    surveys: HashMap<Unit, Rc<Survey>>,
    names_in_use: HashMap<Unit, HashSet<String>>,
}

pub struct DialectChoice {
    pub dialect: Arc<Dialect>,
    /// The dialects that may suit the shader better. Empty if the user has stated the dialect.
    pub candidates: Vec<(Arc<Dialect>, Strength)>,
}

impl From<Arc<Dialect>> for DialectChoice {
    fn from(dialect: Arc<Dialect>) -> Self {
        Self { dialect, candidates: Vec::new() }
    }
}

impl<'a> Chooser<'a> {
    pub fn new(
        overrides: &'a Overrides<'a>,
        include_paths: &'a IncludePaths,
        scene_folder: PathBuf,
        presets: &'a mut Presets,
    ) -> Self {
        Self {
            overrides,
            include_paths,
            scene_folder,
            presets,
            surveys: HashMap::new(),
            names_in_use: HashMap::new(),
        }
    }

    pub fn survey<Work>(&mut self, pass: &Pass<Work>, code: &StageCode, sources: &mut Sources) -> Rc<Survey> {
        let any_directive = vec![String::new()];
        let unit = Unit { host_directives: any_directive, ..assemble::bare(pass, code, self.overrides) };
        self.surveys
            .entry(unit)
            .or_insert_with_key(|unit| {
                Rc::new(grimoire_glsl::low_level::survey(unit, self.include_paths, sources))
            })
            .clone()
    }

    pub fn names_in_use(&mut self, unit: Unit, sources: &mut Sources) -> HashSet<String> {
        let entry = self.names_in_use.entry(unit);
        entry
            .or_insert_with_key(|unit| {
                grimoire_glsl::low_level::names_in_use(unit, self.include_paths, sources)
            })
            .clone()
    }

    pub fn choose(
        &mut self,
        pass: &Pass,
        resources: &Resources,
        sources: &mut Sources,
    ) -> Result<DialectChoice, Diagnostic> {
        let Some(code) = pass.last_code() else {
            return Ok(standard().clone().into());
        };
        // A shader from a saved export has no folder, and must not make us read the user's files.
        let folder = sources[code.file].path.as_deref().map(|path| folder_of(path).to_owned());
        if let Some((name, span)) = &pass.dialect {
            return Ok(self
                .presets
                .named(name, *span, &self.scene_folder, folder.as_deref(), sources)?
                .into());
        }
        if let Some(stated) = &self.overrides.dialect {
            return Ok(stated.clone().into());
        }
        let project =
            folder.as_deref().map_or(Ok(None), |folder: &Path| self.presets.of_project(folder, sources))?;
        let survey = self.survey(pass, code, sources);
        let siblings = folder.map(|folder| Presets::siblings(project.as_ref(), &folder, sources));
        let [vertex, fragment] = [Stage::Vertex, Stage::Fragment].map(|stage| pass.code(stage));
        let files = survey.files.iter().copied().chain(vertex.map(|vertex| vertex.file));
        let has_no_geometry = pass.draw_call().is_some_and(|call| call.primitives == Primitives::TRIANGLE);
        let may_be_sketch = survey.has_main && vertex.is_none() && has_no_geometry;
        let partner = if may_be_sketch { self.partner(pass, sources) } else { None };
        let sketch = may_be_sketch.then(|| SketchClues {
            fragment: &survey,
            vertex: partner.as_ref().map(|partner| &*partner.survey),
            is_in_processing_sketch: is_in_processing_sketch(code.file, sources),
        });
        let own_text = &sources[code.file].text;
        let uniforms = if fragment.is_some() { &survey.uniforms[..] } else { &[] };
        let clues = Clues {
            texts: files.map(|file| &*sources[file].text).collect(),
            siblings: siblings.unwrap_or_default(),
            has_main: survey.has_main,
            uniforms: uniforms.iter().map(|uniform| uniform.name.as_str()).collect(),
            words: &survey.words,
            header: first_block_comment(own_text).map_or("", |bytes| &own_text[bytes]),
            directives: survey.host_directives.iter().map(|&line| sources.snippet(line)).collect(),
            sketch,
        };
        if let Some(project) = project.filter(|project| project.is_detected(&clues)) {
            return Ok(project.into());
        }
        let has_both_stages = survey.has_main && vertex.is_some() && fragment.is_some();
        let is_ours = pass.is_embedded || pass.compute().is_some() || has_both_stages;
        let dialect = if is_ours { standard().clone() } else { Presets::detect_bundled(&clues) };
        let draws_input_model = pass.model().is_some_and(|model| resources[model].span.is_none());
        if draws_input_model && !is_ours && Arc::ptr_eq(&dialect, standard()) {
            return Ok(Presets::for_models().into());
        }
        let may_have_candidates = fragment.is_some() && !pass.makes_sound();
        let candidates = if may_have_candidates { Presets::candidates(&dialect, &clues) } else { Vec::new() };
        Ok(DialectChoice { dialect, candidates })
    }
}
