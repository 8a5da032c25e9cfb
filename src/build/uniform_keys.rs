//! Finds the keys of scene files that name a shader's uniform: in snapshots, and in the tables of the scenes that have the
//! shader's scene as a deck.

use std::collections::BTreeSet;
use std::path::Path;

use grimoire_diagnostics::{Sources, Span};

use super::owner::scenes_around;
use super::{BuildOptions, Loader};
use crate::scene::{Format, ResourceKind, SceneText, main_file};

/// Ends the search where scenes are each other's decks.
const MAX_DECK_DEPTH: usize = 8;

/// Returns the keys, and the sources that they are in.
pub fn keys_of_uniform(scene: &Path, uniform: &str, options: &BuildOptions) -> (BTreeSet<Span>, Sources) {
    let mut sources = Loader::new(scene, options).sources().clone();
    let mut keys = BTreeSet::new();
    let mut level = vec![(main_file(scene), uniform.to_owned())];
    for _ in 0..MAX_DECK_DEPTH {
        for (path, uniform) in std::mem::take(&mut level) {
            let Ok(file) = sources.read(&path) else { continue };
            let text = sources[file].text.clone();
            keys.extend(
                SceneText::new(file, &text, Format::of(&path)).iter().flat_map(|text| text.keys_of(&uniform)),
            );
            for outer in scenes_around(&path, options) {
                for resource in Loader::new(&outer, options).description().resources {
                    if let ResourceKind::Deck(deck) = resource.kind
                        && sources.id_of(&main_file(&deck.file.path)) == Some(file)
                    {
                        level.push((outer.clone(), format!("{}.{uniform}", resource.name)));
                    }
                }
            }
        }
    }
    (keys, sources)
}
