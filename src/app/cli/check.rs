//! `grimoire check`: reports the errors in scenes, shaders and takes, with no GPU.

use std::cell::LazyCell;
use std::path::Path;

use grimoire_diagnostics::{Diagnostic, Report};
use grimoire_glsl::Language;

use super::arguments::CheckArguments;
use super::codes::list_codes;
use super::console::{message_as_json, say, say_json, tell};
use super::permissions::{list, needs_of_take, refusals, with_remembered};
use crate::Result;
use crate::app::advice::{is_worth_telling, with_advice};
use crate::app::code;
use crate::app::take::{Take, is_take};
use crate::build::code::{ERRORS_IN_OTHER_FILES, LIBRARY};
use crate::build::{BuildOptions, Need, Scene, about_file, scene_of};
use crate::scene::Format;

/// The result of checking one file.
#[derive(Clone)]
struct Findings {
    report: Report,
    needs: Vec<Need>,
}

fn findings_of_scene(path: &Path, options: &BuildOptions) -> Findings {
    let options = with_remembered(path, options.clone());
    let load = || {
        if is_take(path) {
            let take = Take::open(path, None, options)?;
            return Ok(Findings {
                needs: needs_of_take(&take)?,
                report: Report::default().with(take.warnings),
            });
        }
        let scene = Scene::build(path, &options)?;
        scene.translate(Language::SpirV)?;
        Ok(Findings { report: scene.warnings().clone(), needs: scene.needs().into_iter().cloned().collect() })
    };
    load().unwrap_or_else(|report: crate::Error| Findings { report: *report, needs: Vec::new() })
}

fn is_library(report: &Report) -> bool {
    report.diagnostics.iter().any(|diagnostic| diagnostic.code == LIBRARY)
}

/// Checks a file. A shader that belongs to a scene is checked within that scene.
fn findings_of_file(path: &Path, options: &BuildOptions) -> Findings {
    let alone = LazyCell::new(|| findings_of_scene(path, options));
    let is_whole = || !alone.report.has_errors() && !is_library(&alone.report);
    let Some(owner) = scene_of(path, options, is_whole) else { return alone.clone() };
    let Findings { report, needs } = findings_of_scene(&owner, options);
    let report = about_file(report, &owner, path, options);
    let is_only_about_others = report.diagnostics.iter().map(|found| found.code).eq([ERRORS_IN_OTHER_FILES]);
    // A library that is valid by itself does not answer for a broken shader that happens to include it.
    if Format::of(&owner) == Format::Shader && is_only_about_others && !alone.report.has_errors() {
        return alone.clone();
    }
    Findings { report, needs }
}

pub fn check(arguments: CheckArguments) -> Result<()> {
    if arguments.list_codes {
        list_codes(arguments.json);
        return Ok(());
    }
    let options = BuildOptions {
        is_inspection_only: true,
        is_check_only: true,
        lists_permissions: true,
        ..arguments.load.into()
    };
    let mut failures = 0;
    let mut found = Vec::new();
    for path in &arguments.scenes {
        let Findings { report, needs } = findings_of_file(path, &options);
        let verdict = if is_library(&report) { "ok, as a library with no `main`" } else { "ok" };
        let report =
            report.with(report.diagnostics.iter().filter(|found| is_worth_telling(found, path)).cloned());
        failures += usize::from(report.has_errors());
        if arguments.json {
            found.extend(
                with_advice(&report).diagnostics().map(|message| message_as_json(&message, Some(path))),
            );
            let warnings = report.with(refusals(&needs, path).into_iter().map(Diagnostic::into_warning));
            found.extend(warnings.diagnostics().map(|message| message_as_json(&message, Some(path))));
            continue;
        }
        tell(&report);
        if !report.has_errors() {
            say(format_args!("{}: {verdict}", path.display()));
        }
        list(&needs, path);
    }
    if arguments.json {
        say_json(&found);
    }
    match failures {
        0 => Ok(()),
        _ if arguments.json || arguments.scenes.len() == 1 => Err(Report::default().into()),
        _ => Err(Diagnostic::error(
            code::SOME_INPUTS_FAILED,
            format!("{failures} of {} failed", arguments.scenes.len()),
        )
        .into()),
    }
}
