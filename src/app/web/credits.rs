//! The title, the author and the licence that a page shows.

use std::path::Path;

use crate::build::Scene;
use crate::scene::{Credit, credit_of_shader};

/// What the scene's own file says, and else what the shaders of its passes say, from the screen's pass backwards.
fn credit_of(scene: &Scene) -> Credit {
    let sources = scene.sources();
    let files = Vec::from_iter(scene.nodes().filter_map(|node| node.file));
    let shaders = files.into_iter().rev().map(|file| &sources[file]).filter(|shader| !shader.is_host);
    shaders.fold(scene.credit(), |credit, shader| credit.or(credit_of_shader(&shader.text)))
}

/// "Title, by Author · Licence", with `name` for a missing title.
fn line_of(credit: &Credit, name: &str) -> String {
    Vec::from_iter([credit.caption(name)].into_iter().chain(credit.licence.clone())).join(" · ")
}

pub struct Credits {
    pub title: String,
    /// "Title, by Author".
    pub caption: String,
    /// The author and the licence.
    pub byline: String,
    /// All three, on one line.
    pub own_line: String,
    /// Such a line for the scene and for each deck and effect, if it names an author or a licence.
    pub lines: Vec<String>,
}

impl Credits {
    /// A scene with no title goes by the name of its page, which is public. The names of its own files are not.
    pub fn of(scene: &Scene, page: &Path) -> Self {
        let stem = page.file_stem().unwrap_or_default().to_string_lossy();
        let name = if stem == "index" { "Untitled" } else { &stem };
        let mut lines = Vec::new();
        for (prefix, member) in scene.with_decks() {
            let credit = credit_of(member);
            let line = line_of(&credit, prefix.strip_suffix('.').unwrap_or(name));
            if (credit.author.is_some() || credit.licence.is_some()) && !lines.contains(&line) {
                lines.push(line);
            }
        }
        let credit = credit_of(scene);
        Self {
            caption: credit.caption(name),
            own_line: line_of(&credit, name),
            title: credit.title.unwrap_or(name.into()),
            byline: Vec::from_iter(credit.author.into_iter().chain(credit.licence)).join(" · "),
            lines,
        }
    }
}
