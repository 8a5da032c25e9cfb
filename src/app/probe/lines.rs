//! Resolves `FILE:LINE`, as the user types it, to a line of a loaded scene.

use std::path::Path;

use grimoire_diagnostics::{Diagnostic, FileId, Sources, count_of, did_you_mean, list_of};
use grimoire_glsl::instrument::Line;

use crate::app::code;

const MAX_FILES_LISTED: usize = 12;

#[derive(Clone)]
pub struct LineArgument {
    pub file: String,
    pub number: usize,
}

/// Whether `written` names the source `name`. The end of the path is enough, and so is the tab of a Shadertoy export.
fn is_called(name: &str, written: &str) -> bool {
    let tab = name.rsplit_once('#').map(|(_, tab)| tab);
    Path::new(name).ends_with(written) || tab.is_some_and(|tab| tab.eq_ignore_ascii_case(written))
}

impl LineArgument {
    fn file_in(&self, sources: &Sources) -> Result<FileId, Diagnostic> {
        let written = &self.file;
        let files = sources.users_files();
        let names = |files: &[FileId]| -> Vec<&str> {
            files.iter().take(MAX_FILES_LISTED).map(|&file| sources[file].name.as_str()).collect()
        };
        let exact = sources.id_of(Path::new(written));
        let mut found: Vec<_> = match exact {
            Some(file) => vec![file],
            None => files.iter().copied().filter(|&file| is_called(&sources[file].name, written)).collect(),
        };
        // A Shadertoy export holds no code itself, so its name stands for its tabs.
        if let [file] = found[..] {
            let tab_prefix = format!("{}#", sources[file].name);
            let tabs: Vec<_> =
                files.iter().copied().filter(|&tab| sources[tab].name.starts_with(&tab_prefix)).collect();
            if !tabs.is_empty() {
                found = tabs;
            }
        }
        match found[..] {
            [file] => Ok(file),
            [] => {
                let all = names(&files);
                let ends = all.iter().filter_map(|name| name.rsplit(['/', '\\', '#']).next());
                let hint =
                    did_you_mean(written, ends).unwrap_or(format!("it reads {}", list_of(all, "and")).into());
                Err(Diagnostic::error(
                    code::UNKNOWN_LINE,
                    format!("the scene has no shader named `{written}`"),
                )
                .note(hint))
            }
            _ => Err(Diagnostic::error(
                code::UNKNOWN_LINE,
                format!("`{written}` can be {}", list_of(names(&found), "or")),
            )),
        }
    }

    pub fn find(&self, sources: &Sources) -> Result<Line, Diagnostic> {
        let file = self.file_in(sources)?;
        let count = sources[file].text.lines().count();
        if self.number > count {
            let name = &sources[file].name;
            let message =
                format!("`{name}` has {}, so it has no line {}", count_of(count, "line"), self.number);
            return Err(Diagnostic::error(code::UNKNOWN_LINE, message));
        }
        Ok(Line { file, number: self.number })
    }
}
