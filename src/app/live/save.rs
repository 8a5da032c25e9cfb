//! The panel's "Save to scene". The new texts are loaded first, and replace the files only if they give the same scene
//! with the new values.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, describe_io, folder_of};
use grimoire_media::files::{is_read_only, write_whole};

use crate::Result;
use crate::app::code;
use crate::app::controls::{Control, controls};
use crate::build::{BuildOptions, LoadOptions, LoadedDeck, Scene};
use crate::scene::{self, BareShader, Changes, DeckSetting, Format, Midi, Setting, Snapshot};

/// A control that has been adjusted, or has learnt a MIDI binding.
pub struct Change {
    pub control: Control,
    pub numbers: Vec<f64>,
    pub learnt: Option<Vec<Midi>>,
}

pub struct Unsaved {
    pub scene: Scene,
    pub changes: Vec<Change>,
    pub snapshots: Vec<Snapshot>,
}

/// A file's current and new contents.
struct Rewrite {
    /// The path with links resolved, since renaming over a link would replace the link.
    real_path: PathBuf,
    old: Vec<u8>,
    new: Vec<u8>,
}

/// A step on the path from the root scene to a control: a deck, and the scene that contains the deck.
struct Level<'a> {
    outer: &'a Scene,
    deck: &'a LoadedDeck,
    /// The control's name within that deck.
    name: &'a str,
}

fn refusal(file: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error_with_notes(
        code::CANNOT_SAVE_VALUES,
        &format!("cannot save the values in `{}`: {cause}", file.display()),
    )
}

/// The nested decks that lead to a control, outermost first. `prefix` is the part of `name` that names those decks.
fn path_to_control<'a>(scene: &'a Scene, prefix: &str, name: &'a str) -> Option<Vec<Level<'a>>> {
    if prefix.is_empty() {
        return Some(Vec::new());
    }
    scene.decks().iter().find_map(|deck| {
        let inner_prefix = prefix.strip_prefix(&deck.name)?.strip_prefix('.')?;
        let name = &name[deck.name.len() + 1..];
        let mut way = path_to_control(&deck.scene, inner_prefix, name)?;
        way.insert(0, Level { outer: scene, deck, name });
        Some(way)
    })
}

impl Unsaved {
    pub fn save(self) -> Result<()> {
        let mut rewrites = Vec::new();
        for (member, changes) in self.changes_by_file()?.into_values() {
            rewrites.push(rewrite(member, &changes)?);
        }
        self.try_out(&rewrites)?;
        for Rewrite { real_path, old, .. } in &rewrites {
            if std::fs::read(real_path).ok().as_ref() != Some(old) {
                return Err(refusal(real_path, "another program has just changed it").into());
            }
        }
        for Rewrite { real_path, new, .. } in &rewrites {
            write_whole(real_path, |file| file.write_all(new))?;
        }
        Ok(())
    }

    fn is_shared(&self, member: &Scene) -> bool {
        let id_of = |scene: &Scene| self.scene.sources().id_of(scene.file());
        self.scene.with_decks().iter().filter(|(_, other)| id_of(other) == id_of(member)).count() > 1
    }

    /// Groups the changes by file. A value normally goes into the file that declares its uniform. It goes into a deck's
    /// `set` table instead if that table has it already, or if another deck plays the same file.
    fn changes_by_file(&self) -> Result<BTreeMap<&Path, (&Scene, Changes<'_>)>, Diagnostic> {
        let mut files = BTreeMap::new();
        if !self.snapshots.is_empty() {
            files.insert(
                self.scene.file(),
                (&self.scene, Changes { snapshots: &self.snapshots, ..Changes::default() }),
            );
        }
        for Change { control, numbers, learnt } in &self.changes {
            let way = path_to_control(&self.scene, &control.prefix, &control.name)
                .expect("each control is of some deck");
            let owner = way.last().map_or(&self.scene, |level| &level.deck.scene);
            let setting = |name| Setting { name, scalar: control.ty.scalar, numbers, learnt: None };
            let is_set_here = |level: &&Level| {
                level.deck.declaration.values.contains_key(level.name) || self.is_shared(&level.deck.scene)
            };
            let level = way.iter().find(is_set_here);
            if let Some(&Level { outer, deck, name }) = level {
                if deck.declaration.is_effect {
                    let cause = "it is used several times, and each use has values of its own";
                    return Err(refusal(deck.scene.file(), cause).note("give each effect a copy of the file"));
                }
                let (_, changes) = files.entry(outer.file()).or_insert((outer, Changes::default()));
                changes.deck_settings.push(DeckSetting { deck: &deck.name, setting: setting(name) });
            }
            if learnt.is_some() && self.is_shared(owner) {
                let cause =
                    format!("several decks play it, and all would get the binding of `{}`", control.name);
                return Err(refusal(owner.file(), &cause).note("give this deck a copy of the file"));
            }
            if level.is_none() || learnt.is_some() {
                let (_, changes) = files.entry(owner.file()).or_insert((owner, Changes::default()));
                let learnt = learnt.as_deref().map(|midi| (midi, control.ends()));
                changes.settings.push(Setting { learnt, ..setting(&control.name[control.prefix.len()..]) });
            }
        }
        Ok(files)
    }

    /// Checks that the new texts, which are not on the disk yet, load as the same scene with the new values.
    fn try_out(&self, rewrites: &[Rewrite]) -> Result<()> {
        let text_of =
            |rewrite: &Rewrite| (rewrite.real_path.clone(), String::from_utf8_lossy(&rewrite.new).into());
        let change_of = |name: &str| self.changes.iter().find(|change| change.control.name == name);
        let mut options = BuildOptions {
            load: LoadOptions {
                unsaved: rewrites.iter().map(text_of).collect(),
                ..self.scene.options().load.clone()
            },
            probe: None,
            ..self.scene.options().clone()
        };
        // `--set` would hide what the files say.
        options.load.values.retain(|(name, _)| change_of(name).is_none());
        let refuse = |cause: &str| refusal(self.scene.file(), cause).note("no file was changed");
        let loaded = Scene::build(self.scene.file(), &options).map_err(|report| {
            let errors = report.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).cloned();
            report.with([refuse("with them, the scene would not load")].into_iter().chain(errors))
        })?;
        if passes_of(&loaded) != passes_of(&self.scene) {
            return Err(refuse("with them, it would be read as another scene").into());
        }
        let loaded_controls = controls(&loaded);
        for control in controls(&self.scene) {
            let wanted = change_of(&control.name).map_or(&control.value, |change| &change.numbers);
            let as_floats = |numbers: &[f64]| Vec::from_iter(numbers.iter().map(|number| *number as f32));
            let is_right = |loaded: &Control| {
                loaded.name == control.name && as_floats(&loaded.value) == as_floats(wanted)
            };
            if !loaded_controls.iter().any(is_right) {
                return Err(refuse(&format!("`{}` would not keep its value", control.name)).into());
            }
        }
        Ok(())
    }
}

/// The properties of each pass that saving must not change, as text that can be compared.
fn passes_of(scene: &Scene) -> Vec<String> {
    let mut passes = Vec::new();
    for (prefix, member) in scene.with_decks() {
        for node in member.nodes() {
            let draw = node
                .draw()
                .map(|draw| (draw.geometry.topology, draw.geometry.vertices, draw.blend, draw.depth_test));
            let samplers: Vec<_> =
                node.bindings().map(|binding| (&binding.name, binding.origin.is_some())).collect();
            passes.push(format!("{:?}", (&prefix, &node.dialect, draw, samplers)));
        }
    }
    passes
}

/// The `dialect` to write into a bare shader's new scene comment, so that the shader keeps its current dialect.
fn dialect_to_state(scene: &Scene) -> String {
    let real = |path: &Path| dunce::canonicalize(path).ok();
    let preset = scene.options().load.dialect.as_deref().map(Path::new).filter(|path| path.is_file());
    let from_shader = |preset| pathdiff::diff_paths(real(preset)?, real(folder_of(scene.file()))?);
    match preset.and_then(from_shader) {
        Some(path) if path.extension().is_some_and(|extension| extension == "toml") => {
            path.to_string_lossy().replace('\\', "/")
        }
        Some(path) => Path::new(".").join(path).to_string_lossy().replace('\\', "/"),
        // Use pass 0, since the passes that a dialect adds may be in a different dialect.
        None => {
            scene.nodes().find(|node| node.number == 0).map(|node| node.dialect.clone()).unwrap_or_default()
        }
    }
}

fn rewrite(scene: &Scene, changes: &Changes) -> Result<Rewrite, Diagnostic> {
    let path = scene.file();
    let refuse = |cause: String| refusal(path, &cause);
    let real_path = dunce::canonicalize(path).map_err(|error| refuse(describe_io(&error)))?;
    if is_read_only(&real_path) {
        return Err(refuse("it is read-only".into()));
    }
    let old = std::fs::read(&real_path).map_err(|error| refuse(describe_io(&error)))?;
    let bare = BareShader { dialect: &dialect_to_state(scene), scene: scene.scene_of_dialect() };
    let is_export = Format::of(path) == Format::Json;
    let advise = |error: Diagnostic| error.hint(is_export.then_some("`grimoire import` does that"));
    let new = scene::with_changes(&old, Format::of(path), bare, changes).map_err(refuse).map_err(advise)?;
    Ok(Rewrite { real_path, old, new })
}
