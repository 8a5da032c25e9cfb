//! Chooses each pass's dialect.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::{Overrides, assemble};
use crate::dialect::{Clues, Dialect, Presets, standard};
use crate::glsl::{self, IncludePaths, Survey, Unit};
use crate::scene::{Code, Pass, folder_of};
use crate::source::{Diagnostic, Sources};

pub struct Chooser<'a> {
    pub overrides: &'a Overrides<'a>,
    pub include_paths: &'a IncludePaths,
    pub scene_folder: PathBuf,
    pub presets: Presets,
    pub surveys: HashMap<Unit, Rc<Survey>>,
}

impl Chooser<'_> {
    pub fn survey(&mut self, pass: &Pass, code: &Code, sources: &mut Sources) -> Rc<Survey> {
        let unit = assemble::bare(pass, code, self.overrides);
        self.surveys
            .entry(unit)
            .or_insert_with_key(|unit| Rc::new(glsl::survey(unit, self.include_paths, sources)))
            .clone()
    }

    pub fn choose(&mut self, pass: &Pass, sources: &mut Sources) -> Result<Arc<Dialect>, Box<Diagnostic>> {
        let Some(code) = pass.stages().iter().rev().find_map(|&stage| pass.code(stage)) else {
            return Ok(standard().clone());
        };
        // Text from a saved export has no folder, and must not make us read the user's files.
        let folder = sources[code.file].path.as_deref().map(folder_of);
        if let Some((name, span)) = &pass.dialect {
            return self.presets.named(name, *span, &self.scene_folder, folder.as_deref(), sources);
        }
        if let Some(stated) = &self.overrides.dialect {
            return Ok(stated.clone());
        }
        let project =
            folder.as_deref().map_or(Ok(None), |folder: &Path| self.presets.of_project(folder, sources))?;
        if pass.is_embedded && project.is_none() {
            return Ok(standard().clone());
        }
        let survey = self.survey(pass, code, sources);
        let files = survey.files.iter().copied().chain(pass.vertex.iter().map(|vertex| vertex.file));
        let clues = Clues {
            texts: files.map(|file| &*sources[file].text).collect(),
            folder: folder.as_deref(),
            has_main: survey.has_main,
            uniforms: survey
                .uniforms
                .iter()
                .filter(|_| pass.fragment.is_some())
                .map(|uniform| uniform.name.as_str())
                .collect(),
        };
        let is_ours = pass.is_embedded
            || pass.compute.is_some()
            || survey.has_main && pass.vertex.is_some() && pass.fragment.is_some();
        let bundled = || if is_ours { standard().clone() } else { Presets::detect_bundled(&clues) };
        Ok(project.filter(|project| project.is_detected(&clues)).unwrap_or_else(bundled))
    }
}
