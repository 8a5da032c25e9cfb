//! Adds advice about the command line to the library's diagnostics, by their codes.
//!
//! The library names no flag and no command, since the programs that embed it have none of them.

use grimoire_diagnostics::{Diagnostic, Report, code as shared};
use grimoire_media::code as media;

use crate::render;

fn advice_for(diagnostic: &Diagnostic) -> Vec<String> {
    let notes: &[&str] = match diagnostic.code {
        shared::UNTRUSTED => &["`--untrusted` forbids this"],
        media::FILE_PROTECTED => &["write somewhere else, or add `--overwrite` to replace it"],
        render::code::MISSING_FEATURE => {
            &["`grimoire adapters` lists the others, and `--backend` or `--adapter` chooses one"]
        }
        render::code::SCREEN_TOO_LARGE => &["`grimoire render` draws a larger picture in parts"],
        render::code::BUFFER_TOO_LARGE => &["or choose a smaller `--size`"],
        render::code::MEMORY_LIMIT => &["`--max-memory` sets the limit"],
        render::code::USELESS_MSAA => {
            &["leave out `--msaa`; `--samples` smooths what a fragment shader draws"]
        }
        render::code::PASS_TOO_SLOW => &[
            "`--size` and `--scale` set the number of pixels",
            "`render --tile 256` draws the same picture in short pieces",
            "`grimoire adapters` lists the adapters",
        ],
        render::code::FXC_ERROR => &["`--backend vulkan` chooses Vulkan"],
        _ => &[],
    };
    notes.iter().map(|note| note.to_string()).collect()
}

/// The report as the program shows it. Advice that a diagnostic has already is not added again.
pub fn with_advice(report: &Report) -> Report {
    report.with(report.diagnostics.iter().map(|diagnostic| {
        let mut advised = diagnostic.clone();
        advised
            .notes
            .extend(advice_for(diagnostic).into_iter().filter(|note| !diagnostic.notes.contains(note)));
        advised
    }))
}
