//! A shader file with no scene: which stage it is, and how it is checked if it cannot be drawn by itself.

use grimoire_diagnostics::{Diagnostic, Diagnostics, SourceFile, Sources, Span, list_of};
use grimoire_glsl::code::{MISSING_VERTEX_OUTPUT, UNSUPPORTED_EXTENSION, UNSUPPORTED_GLSL, VARYING_MISMATCH};
use grimoire_glsl::interface::Stage;
use grimoire_glsl::low_level::{Linked, Survey, Unit};

use super::choose::Chooser;
use super::{PassInScene, assemble};
use crate::build::code;
use crate::scene::dialect::{HostFormat, MainKind, of_other_host, standard};
use crate::scene::{FileStage, LoneFile, Pass, StageCode, as_stage, code as scene_code};

impl Chooser<'_> {
    /// Completes a pass that is a whole shader file with what the file's code says: its stage, unless its name gives that,
    /// and whether it has inputs. Returns `None` after reporting why the file cannot be used.
    pub fn identify(
        &mut self,
        pass: &Pass,
        sources: &mut Sources,
        diagnostics: &mut Diagnostics,
    ) -> Option<Pass> {
        let mut pass = pass.clone();
        let is_whole_file = pass.lone_file.is_some() || pass.is_embedded;
        let Some(code) = pass.last_code().filter(|_| is_whole_file).cloned() else { return Some(pass) };
        let survey = self.survey(&pass, &code, sources);
        let start = Span::new(code.file, 0..0);
        let SourceFile { path, text, .. } = &sources[code.file];
        diagnostics.keep_error(of_other_host(&survey, start, text, path.as_deref()).map_or(Ok(()), Err))?;
        let named = path.as_deref().and_then(FileStage::of_name);
        let by_code = if named.is_none() { self.stage_of_code(&pass, &code, &survey, sources) } else { None };
        if let Some(stage) = by_code {
            as_stage(&mut pass, stage, code.file);
        }
        let Some(lone_file) = &mut pass.lone_file else { return Some(pass) };
        let reads_our_uniforms = standard().runtime().uniforms.keys().any(|name| survey.words.contains(name));
        *lone_file = LoneFile {
            stage: named.or(by_code),
            has_inputs: !survey.inputs.is_empty(),
            is_plain_glsl: survey.has_main && !reads_our_uniforms,
        };
        let refusal = refusal(*lone_file, by_code.is_some() && survey.has_main);
        let Some(refusal) = refusal.or_else(|| lacks_strokes(&survey)) else { return Some(pass) };
        if self.overrides.is_check_only {
            diagnostics.push(refusal.into_warning().at(start));
        } else if !self.overrides.is_inspection_only || lone_file.is_geometry_or_tessellation() {
            diagnostics.push(refusal.at(start));
            return None;
        }
        Some(pass)
    }

    /// The stage of a file that has been read as a fragment shader, if its code shows that it is none.
    fn stage_of_code(
        &mut self,
        pass: &Pass,
        code: &StageCode,
        survey: &Survey,
        sources: &mut Sources,
    ) -> Option<FileStage> {
        let stage = FileStage::of_words(&survey.words)?;
        let is_only_fragment = pass.code(Stage::Vertex).is_none() && !code.selectors.is_empty();
        // A comment with TOML says by itself whether a pass draws or computes.
        let can_change = stage == FileStage::Vertex || stage != FileStage::Fragment && !pass.is_embedded;
        // A file that compiles as a fragment shader has the words only in functions that it never calls.
        let mut fails = || self.names_in_use(assemble::bare(pass, code, self.overrides), sources).is_empty();
        (is_only_fragment && can_change && fails()).then_some(stage)
    }
}

/// Why a valid file cannot be drawn at all. A file that is named like any other shader must not pass for one that draws
/// black, least of all in a folder that is played.
fn refusal(lone_file: LoneFile, is_unnamed_stage: bool) -> Option<Diagnostic> {
    let lacking =
        |name| format!("this is a {name} shader, which cannot be drawn, since wgpu has no such stage");
    let (code, message) = match lone_file.stage? {
        FileStage::Geometry => (scene_code::GEOMETRY_SHADER, lacking("geometry")),
        FileStage::Tessellation => (scene_code::GEOMETRY_SHADER, lacking("tessellation")),
        FileStage::Vertex if is_unnamed_stage && lone_file.has_inputs => (
            code::NEEDS_PARTNER,
            "this is a vertex shader, which cannot be drawn without its fragment shader".into(),
        ),
        FileStage::Compute if is_unnamed_stage => {
            (code::NEEDS_PARTNER, "this is a compute shader, which cannot run without a scene".into())
        }
        _ => return None,
    };
    Some(Diagnostic::error(code, message))
}

/// Processing feeds the varyings of its point and line shaders from a sketch's strokes, which no rectangle can stand in for.
fn lacks_strokes(survey: &Survey) -> Option<Diagnostic> {
    let macros = ["PROCESSING_POINT_SHADER", "PROCESSING_LINE_SHADER"];
    let is_for_strokes = !survey.inputs.is_empty() && macros.iter().any(|name| survey.macros.contains(*name));
    let message = "this is a point or line shader of Processing, which cannot be drawn without its sketch";
    is_for_strokes.then(|| Diagnostic::error(code::NEEDS_PARTNER, message))
}

impl PassInScene<'_> {
    /// The pass's file, if it has no scene and need only be valid.
    fn checked_file(&self) -> Option<LoneFile> {
        self.pass.lone_file.filter(|_| self.overrides.is_check_only)
    }

    /// Whether the pass is only inspected, and is a stage whose partner or whose resources may be elsewhere.
    pub(super) fn is_inspected_alone(&self) -> bool {
        self.overrides.is_inspection_only && self.pass.is_lone_stage()
    }

    /// The stage that is linked to a placeholder, since the dialect does not provide the stage's real partner.
    pub(super) fn stage_without_partner(&self) -> Option<Stage> {
        let (stage, partner) = if self.pass.compute().is_some() {
            (Stage::Compute, MainKind::Fragment)
        } else if self.pass.code(Stage::Vertex).is_some() {
            (Stage::Vertex, MainKind::Fragment)
        } else {
            (Stage::Fragment, MainKind::Vertex)
        };
        let has_both = [Stage::Vertex, Stage::Fragment].iter().all(|&stage| self.pass.code(stage).is_some());
        // The standard dialect's other stage is only a fallback, but any other dialect's is what the shader is written for.
        let has_partner = has_both || self.dialect.own_main(partner).is_some() && !self.dialect.is_standard();
        (self.is_inspected_alone() && !has_partner).then_some(stage)
    }

    /// Whether a fragment stage has failed only because it was written for another vertex stage than the dialect's.
    ///
    /// In ISF, a file's vertex shader has a fixed place, so there this is a real error.
    pub(super) fn lacks_only_its_partner(&self, found: &Diagnostics) -> bool {
        let is_about_varying =
            |error: &Diagnostic| [MISSING_VERTEX_OUTPUT, VARYING_MISMATCH].contains(&error.code);
        self.is_inspected_alone()
            && self.pass.code(Stage::Vertex).is_none()
            && !matches!(self.dialect.runtime().reader, Some(HostFormat::Isf))
            && found.has_errors()
            && found.iter().filter(|found| found.is_error()).all(is_about_varying)
    }

    /// Lets the unit of a file that is only checked be a library, or a stage that cannot run.
    pub(super) fn for_checking(&self, unit: Unit) -> Unit {
        let Some(lone_file) = self.checked_file() else { return unit };
        let is_own_file = self.pass.last_code().is_some_and(|code| unit.files.last() == Some(&code.file));
        Unit {
            may_be_library: is_own_file && self.dialect.runtime().reader.is_none(),
            is_geometry_or_tessellation: is_own_file && lone_file.is_geometry_or_tessellation(),
            ..unit
        }
    }

    /// What to report of a compilation. A file that is valid but cannot be drawn passes a check, with a warning that says so.
    pub(super) fn judge(&self, linked: Option<&Linked>, found: Diagnostics) -> Vec<Diagnostic> {
        let mut found = Vec::from_iter(found);
        let Some(lone_file) = self.checked_file() else { return found };
        let is_clean = !found.iter().any(Diagnostic::is_error);
        let is_for_other_program = lone_file.has_inputs
            || self.pass.code(Stage::Fragment).is_none()
            || lone_file.is_plain_glsl && self.dialect.is_standard();
        // An extension may add any syntax and any name.
        let lacks_extension = found.iter().any(|found| found.code == UNSUPPORTED_EXTENSION);
        for error in found.iter_mut().filter(|found| is_for_other_program && found.is_error()) {
            if lacks_extension || error.code == UNSUPPORTED_GLSL {
                let warning = Diagnostic { code: UNSUPPORTED_GLSL, ..error.clone().into_warning() };
                *error = warning.note("the shader may be valid, but grimoire cannot draw it");
            }
        }
        match linked {
            Some(linked) => found.extend(self.missing_partner(linked)),
            None if !is_clean || lone_file.is_geometry_or_tessellation() => {}
            None => {
                let message = "this file has no `main`, so it is checked as a library";
                found.push(Diagnostic::warning(code::LIBRARY, message).at(self.pass.span));
            }
        }
        found
    }

    fn missing_partner(&self, linked: &Linked) -> Option<Diagnostic> {
        let fragment =
            linked.stage(Stage::Fragment).filter(|_| linked.lone_stage == Some(Stage::Fragment))?;
        let varyings = fragment.interface.inputs.iter().filter(|input| input.used && input.system.is_none());
        let mut names = Vec::from_iter(varyings.map(|input| input.label.name.as_str()));
        if names.is_empty() {
            return None;
        }
        names.dedup();
        let message = format!(
            "this shader is valid, but cannot be drawn without a vertex shader that writes {}",
            list_of(names, "and")
        );
        let warning = Diagnostic::warning(code::NEEDS_PARTNER, message).at(self.pass.span);
        Some(warning.note("a scene's pass names the two files, as `vertex` and `fragment`"))
    }
}
