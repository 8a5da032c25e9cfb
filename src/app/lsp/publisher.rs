//! Turns what a check has found into one list of diagnostics for each file, and remembers what the editor was told.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, DiagnosticSeverity, PublishDiagnosticsParams, Range};
use grimoire_diagnostics::{Diagnostic, Sources, Span, Typo};
use grimoire_glsl::code::{UNSUPPORTED_EXTENSION, UNSUPPORTED_GLSL};

use super::checker::Findings;
use super::protocol::range;
use super::workspace::{OpenDocuments, Workspace};
use crate::app::advice::is_worth_telling;
use crate::build::code::NEEDS_PARTNER;
use crate::scene::code::{GEOMETRY_SHADER, UNSUPPORTED_HOST};

/// The most diagnostics that are published for one scene. More would swamp an editor.
const MAX_PUBLISHED: usize = 200;

/// A diagnostic as the editor has it.
pub struct Published {
    pub diagnostic: lsp::Diagnostic,
    /// The typo that the diagnostic suggests a correction for, and the range of the misspelt word.
    pub typo: Option<(Typo, Range)>,
}

#[derive(Default)]
pub struct Publisher {
    /// The diagnostics of each file that has any.
    by_file: BTreeMap<PathBuf, Vec<Published>>,
    /// The documents of the last check. A document that has since been closed is cleared under the URI that it had.
    documents: OpenDocuments,
}

/// `None` for the news that a valid file cannot be drawn by itself. An editor would underline good code for that.
fn severity(diagnostic: &Diagnostic) -> Option<DiagnosticSeverity> {
    match diagnostic.code {
        UNSUPPORTED_HOST => Some(DiagnosticSeverity::Information),
        _ if diagnostic.is_error() => Some(DiagnosticSeverity::Error),
        NEEDS_PARTNER | GEOMETRY_SHADER => None,
        UNSUPPORTED_GLSL | UNSUPPORTED_EXTENSION => Some(DiagnosticSeverity::Hint),
        _ => Some(DiagnosticSeverity::Warning),
    }
}

/// The last place within a span where `word` stands by itself. The last, since a path's typo is in its file name.
fn find_word(word: &str, within: Span, sources: &Sources) -> Option<Span> {
    let text = sources.snippet(within);
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let (offset, _) = text.rmatch_indices(word).find(|&(offset, _)| {
        !text[..offset].ends_with(is_in_word) && !text[offset + word.len()..].starts_with(is_in_word)
    })?;
    let start = within.start as usize + offset;
    Some(Span::new(within.file, start..start + word.len()))
}

fn convert(
    diagnostic: &Diagnostic,
    place: Option<Span>,
    sources: &Sources,
    documents: &OpenDocuments,
) -> Option<Published> {
    let others = diagnostic.labels.iter().filter(|(span, _)| Some(*span) != diagnostic.span);
    let related = others.filter_map(|(span, text)| {
        Some(lsp::DiagnosticRelatedInformation {
            location: documents.location(*span, sources)?,
            message: text.clone(),
        })
    });
    let lines =
        Vec::from_iter(std::iter::once(&diagnostic.message).chain(&diagnostic.notes).map(String::as_str));
    let typo = diagnostic.typo.as_deref().zip(place);
    Some(Published {
        typo: typo.and_then(|(typo, place)| {
            Some((typo.clone(), range(find_word(&typo.written, place, sources)?, sources)))
        }),
        diagnostic: lsp::Diagnostic {
            range: place.map(|place| range(place, sources)).unwrap_or_default(),
            severity: Some(severity(diagnostic)?),
            source: Some("grimoire".into()),
            code: Some(lsp::Code::String(diagnostic.code.name().into())),
            message: lines.join("\n").into(),
            related_information: Some(related.collect()),
            ..Default::default()
        },
    })
}

impl Publisher {
    pub fn of_file(&self, path: &Path) -> &[Published] {
        self.by_file.get(path).map_or(&[], Vec::as_slice)
    }

    /// Returns the notifications to send: one for each file that is open, that has diagnostics, or that had any.
    pub fn update(
        &mut self,
        Findings { documents, reports }: Findings,
        workspace: &Workspace,
    ) -> Vec<PublishDiagnosticsParams> {
        let mut found = BTreeMap::from_iter(
            self.by_file.keys().chain(documents.0.keys()).map(|path| (path.clone(), Vec::new())),
        );
        for (scene, report) in &reports {
            let of_scene = documents.0.iter().filter(|(_, document)| document.scene.as_ref() == Some(scene));
            let open_paths = Vec::from_iter(of_scene.map(|(path, _)| path.clone()));
            for diagnostic in
                report.diagnostics.iter().filter(|found| is_worth_telling(found, scene)).take(MAX_PUBLISHED)
            {
                let own_path = diagnostic.span.and_then(|span| documents.path_of(span.file, &report.sources));
                let place = own_path.as_ref().and(diagnostic.span);
                // A diagnostic that is in no file concerns the whole scene, and so each of the scene's open files.
                for path in own_path.map_or(open_paths.clone(), |path| vec![path]) {
                    let Some(mut new) = convert(diagnostic, place, &report.sources, &documents) else {
                        continue;
                    };
                    if !workspace.client.takes_related_information {
                        new.diagnostic.related_information = None;
                    }
                    let of_file: &mut Vec<Published> = found.entry(path).or_default();
                    if of_file.iter().all(|known| known.diagnostic != new.diagnostic) {
                        of_file.push(new);
                    }
                }
            }
        }
        let notification = |(path, of_file): (&PathBuf, &Vec<Published>)| {
            Some(PublishDiagnosticsParams {
                uri: if documents.0.contains_key(path) { &documents } else { &self.documents }
                    .uri_of(path)?,
                version: documents.0.get(path).map(|document| document.version),
                diagnostics: of_file.iter().map(|published| published.diagnostic.clone()).collect(),
            })
        };
        let notifications = found.iter().filter_map(notification).collect();
        found.retain(|_, of_file| !of_file.is_empty());
        *self = Self { by_file: found, documents };
        notifications
    }
}
