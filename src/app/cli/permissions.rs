//! Permissions on the command line: remembered grants, the flag that a refusal suggests, and `grimoire allow`.

use std::path::Path;

use grimoire_diagnostics::{Diagnostic, Report, shell_word};

use super::arguments::AllowArguments;
use super::console::{say, tell};
use crate::Result;
use crate::app::advice::flag_for;
use crate::app::permission_store;
use crate::app::take::{Take, is_take};
use crate::build::{BuildOptions, Need, Scene, Status};

/// Adds the permissions that the user has granted permanently to this scene or take.
pub fn with_remembered(path: &Path, mut options: BuildOptions) -> BuildOptions {
    match permission_store::remembered(path, &options) {
        Ok(requests) => options.answers.granted.extend(requests),
        Err(warning) => tell(&warning.into()),
    }
    options
}

/// A diagnostic for each unanswered need, with how to allow it. `path` is the scene or the take as the user named it.
pub fn refusals<'a>(needs: impl IntoIterator<Item = &'a Need>, path: &Path) -> Vec<Diagnostic> {
    let unanswered: Vec<_> = needs.into_iter().filter(|need| need.status == Status::Unanswered).collect();
    let advice = format!(
        "if you trust the scene, add `{}`; `grimoire allow {}` remembers your permission",
        flag_for(unanswered.iter().copied()),
        shell_word(&path.to_string_lossy()),
    );
    unanswered.iter().map(|need| need.refusal().note(&advice)).collect()
}

fn warnings_or_errors(report: Report) -> Result<Report> {
    if report.has_errors() { Err(report.into()) } else { Ok(report) }
}

/// Fails if the scene lacks a permission, for commands that cannot ask. Returns the warnings about optional resources.
pub fn require(scene: &Scene, path: &Path) -> Result<Report> {
    warnings_or_errors(*scene.report(refusals(scene.needs(), path)))
}

/// Like [`require`], for a scene that is to be published as a web page.
pub fn require_for_page(scene: &Scene) -> Result<Report> {
    let (needs, mut diagnostics) = crate::app::web::needs_of_page(scene)?;
    for need in needs.iter().filter(|need| need.status == Status::Unanswered) {
        diagnostics.push(need.refusal().note(format!("to publish it, add `{}`", flag_for([need]))));
    }
    warnings_or_errors(*scene.report(diagnostics))
}

/// Like [`require`], for the needs of all the scenes of a take.
pub fn require_for_take(take: &Take, needs: &[Need]) -> Result<Report> {
    warnings_or_errors(Report::default().with(refusals(needs, &take.path)))
}

/// The needs of a take's scenes at each of their edits, without those that were denied during the performance.
pub fn needs_of_take(take: &Take) -> Result<Vec<Need>> {
    let mut needs = take.load_all_scenes(take.seconds, |_| Ok(()))?;
    needs.retain(|need| need.status != Status::Denied);
    Ok(needs)
}

/// Prints each request of a scene on a line, with whether it is allowed.
pub fn list(needs: &[Need], path: &Path) {
    for need in needs {
        let remark = match need.status {
            Status::Allowed => "allowed".into(),
            Status::Denied | Status::Unanswered => format!("needs `{}`", flag_for([need])),
        };
        say(format_args!("{}: asks to {} ({remark})", path.display(), need.request));
    }
}

pub fn allow(arguments: AllowArguments) -> Result<()> {
    let path = &arguments.scene;
    if arguments.forget {
        let forgotten = permission_store::forget(path)?;
        if forgotten.is_empty() {
            say(format_args!("{}: nothing was remembered", path.display()));
        }
        for request in forgotten {
            say(format_args!("{}: must ask again to {request}", path.display()));
        }
        return Ok(());
    }
    let options = BuildOptions { is_inspection_only: true, lists_permissions: true, ..arguments.load.into() };
    let requests = if is_take(path) {
        needs_of_take(&Take::open(path, None, options)?)?.into_iter().map(|need| need.request).collect()
    } else {
        Scene::build(path, &options)?.requests()
    };
    if requests.is_empty() {
        say(format_args!("{}: asks for nothing", path.display()));
        return Ok(());
    }
    permission_store::remember(path, requests.clone())?;
    for request in requests {
        say(format_args!("{}: may now {request}", path.display()));
    }
    Ok(())
}
