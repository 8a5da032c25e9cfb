//! `grimoire adapters --test`: draws the built-in cases on each adapter, and reports which come out wrong.
//!
//! Start at [`run`]. `worker` draws the `cases` in a child process, and `results` prints the report.

mod cases;
mod results;
mod worker;

use std::io;
use std::path::Path;
use std::time::Instant;

use grimoire_diagnostics::{Diagnostic, describe_io};
use grimoire_media::gstreamer;

use crate::render::gpu::{AdapterChoice, Listed};
use cases::{Finding, Verdict};
use results::{AdapterResults, Gstreamer};
use worker::{News, Worker};

pub use results::Results;
pub use worker::work;

/// Called with the number of finished cases, and the total.
pub type Progress<'a> = &'a dyn Fn(u64, u64);

pub fn run(choice: &AdapterChoice, progress: Progress) -> Result<Results, Diagnostic> {
    let refuse = |error| {
        Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            format!("cannot run the test: {}", describe_io(&error)),
        )
    };
    let adapters = choice.list();
    if adapters.is_empty() {
        return Err(choice.none_found());
    }
    let installed = gstreamer::installed();
    let names = cases::names(installed.as_ref().map_or(&[], |installed| &installed.found));
    let folder = tempfile::tempdir().map_err(refuse)?;
    cases::unpack(folder.path()).map_err(refuse)?;
    let total = adapters.len() * names.len();
    let mut tested = Vec::new();
    for adapter in adapters {
        let done_before = tested.len() * names.len();
        let count = |done| progress((done_before + done) as u64, total as u64);
        tested.push(test_adapter(choice, adapter, folder.path(), &names, count).map_err(refuse)?);
    }
    let gstreamer = match installed {
        Ok(installed) => Gstreamer::Installed(installed),
        Err(error) => Gstreamer::Unusable { error: error.to_string() },
    };
    Ok(Results::new(tested, gstreamer))
}

fn test_adapter(
    choice: &AdapterChoice,
    adapter: Listed,
    folder: &Path,
    names: &[String],
    count: impl Fn(usize),
) -> io::Result<AdapterResults> {
    let started = Instant::now();
    let choice = AdapterChoice { backend: choice.backend, adapter: Some(adapter.number.to_string()) };
    let mut findings = Vec::new();
    let mut error = None;
    while findings.len() < names.len() {
        let remaining = &names[findings.len()..];
        let mut worker = Worker::start(&choice, folder, remaining)?;
        if let Err(cause) = worker.next() {
            error = Some(cause);
            break;
        }
        for name in remaining {
            count(findings.len());
            match worker.next() {
                Ok(News::Drew(finding)) => findings.push(finding),
                ending => {
                    let detail = ending.err().unwrap_or_default();
                    findings.push(Finding { case: name.clone(), verdict: Verdict::Wrong, detail });
                    break;
                }
            }
        }
    }
    let drawn = findings.len();
    findings.retain(|finding| finding.verdict != Verdict::Right);
    Ok(AdapterResults {
        adapter,
        error,
        cases: names.len(),
        right: drawn - findings.len(),
        faults: findings,
        seconds: started.elapsed().as_secs_f64(),
    })
}
