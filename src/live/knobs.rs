//! A scene's controls and snapshots: what turns them from outside, what is learnt for them, and saving that.

use std::collections::BTreeMap;

use crate::control::{Control, controls};
use crate::encode::write_whole;
use crate::input::Values;
use crate::interface::ScalarType;
use crate::load::Scene;
use crate::scene::{self, Changes, Format, Midi, MidiKind, Setting, Snapshot, Widget};
use crate::source::{Diagnostic, describe_io};

/// What the next thing that is touched on a controller will go to.
#[derive(Clone, PartialEq)]
pub enum Pupil {
    /// With what it has for its first components so far.
    Control(String, Vec<Midi>),
    Snapshot(String),
}

#[derive(Default)]
pub struct Knobs {
    pub controls: Vec<Control>,
    pub snapshots: Vec<Snapshot>,
    pub pupil: Option<Pupil>,
    /// These two are what the scene's files do not have yet.
    learnt: BTreeMap<String, Vec<Midi>>,
    unsaved_snapshots: Vec<Snapshot>,
}

/// One number stands for all components, and those past the last number stay.
fn set(control: &Control, numbers: &[f64], values: &mut Values) {
    let Some(value) = values.get_mut(&control.name) else { return };
    // A button stays down until a frame has seen it, and a bare message presses it.
    let numbers = match (&control.widget, numbers) {
        (Widget::Button, [0.0]) => &[],
        (Widget::Button, _) => &[1.0][..],
        _ => numbers,
    };
    let count = if numbers.len() == 1 { value.len() } else { numbers.len() };
    for (component, number) in value.iter_mut().zip(numbers.iter().cycle().take(count)) {
        *component = control.fitted(*number);
    }
}

impl Knobs {
    /// Returns the values for an edited scene. A control stays where it was left, unless the edit was to its value.
    pub fn follow(&mut self, scene: &Scene, earlier: &Values) -> Values {
        let earlier_controls = std::mem::replace(&mut self.controls, controls(scene));
        let mut values = Values::new();
        for control in &mut self.controls {
            let is_unedited =
                earlier_controls.iter().any(|old| old.name == control.name && old.value == control.value);
            let kept = earlier.get(&control.name).filter(|_| is_unedited);
            values.insert(control.name.clone(), kept.unwrap_or(&control.value).clone());
            if let Some(learnt) =
                self.learnt.remove(&control.name).filter(|learnt| *learnt != control.remote.midi)
            {
                control.remote.midi.clone_from(&learnt);
                self.learnt.insert(control.name.clone(), learnt);
            }
        }
        self.snapshots = scene.snapshots().into();
        for unsaved in std::mem::take(&mut self.unsaved_snapshots) {
            if self.snapshots.iter().all(|saved| saved.name != unsaved.name || saved.midi != unsaved.midi) {
                self.keep(unsaved);
            }
        }
        values
    }

    fn keep(&mut self, snapshot: Snapshot) {
        for list in [&mut self.snapshots, &mut self.unsaved_snapshots] {
            match list.iter_mut().find(|other| other.name == snapshot.name) {
                Some(place) => *place = snapshot.clone(),
                None => list.push(snapshot.clone()),
            }
        }
    }

    /// The name must be a new one.
    pub fn take_snapshot(&mut self, name: String, values: &Values) {
        let kept = self.controls.iter().filter(|control| control.widget != Widget::Button);
        let values = kept.map(|control| (control.name.clone(), values[&control.name].clone())).collect();
        self.keep(Snapshot { name, values, midi: None });
    }

    pub fn recall(&self, number: usize, values: &mut Values) {
        for (name, numbers) in self.snapshots.get(number).iter().flat_map(|snapshot| &snapshot.values) {
            self.set_named(name, numbers, values);
        }
    }

    pub fn release_buttons(&self, values: &mut Values) {
        for button in self.controls.iter().filter(|control| control.widget == Widget::Button) {
            values.insert(button.name.clone(), button.value.clone());
        }
    }

    /// Returns whether there is such a control.
    pub fn set_named(&self, name: &str, numbers: &[f64], values: &mut Values) -> bool {
        let Some(control) = self.controls.iter().find(|control| control.name == name) else { return false };
        set(control, numbers, values);
        true
    }

    /// Returns whether any control has that address.
    pub fn hear_address(&self, address: &str, numbers: &[f64], values: &mut Values) -> bool {
        let mut is_heard = false;
        for control in self.controls.iter().filter(|control| control.remote.osc.as_deref() == Some(address)) {
            set(control, numbers, values);
            is_heard = true;
        }
        is_heard
    }

    /// The same for MIDI.
    pub fn hear_midi(&self, sender: Midi, level: f64, values: &mut Values) -> bool {
        let mut is_heard = false;
        for control in &self.controls {
            let all = &control.remote.midi;
            if all.iter().any(|midi| midi.hears(sender)) {
                // However softly a pad is hit, it switches on.
                let is_switch = control.ty.scalar == ScalarType::Bool && sender.kind == MidiKind::Note;
                let share = if is_switch { level.ceil() } else { level };
                let mut numbers = values[&control.name].clone();
                for (component, number) in numbers.iter_mut().enumerate() {
                    if all
                        .get(if all.len() == 1 { 0 } else { component })
                        .is_some_and(|midi| midi.hears(sender))
                    {
                        *number = control.at(component, share);
                    }
                }
                set(control, &numbers, values);
                is_heard = true;
            }
        }
        is_heard
    }

    /// A vector learns one sender for each of its components in turn.
    pub fn learn(&mut self, sender: Midi) {
        match self.pupil.take() {
            Some(Pupil::Control(name, mut all)) => {
                let Some(control) = self.controls.iter_mut().find(|control| control.name == name) else {
                    return;
                };
                if !all.contains(&sender) {
                    all.push(sender);
                }
                control.remote.midi.clone_from(&all);
                self.learnt.insert(name.clone(), all.clone());
                self.pupil = (all.len() < control.value.len()).then_some(Pupil::Control(name, all));
            }
            Some(Pupil::Snapshot(name)) => {
                if let Some(snapshot) = self.snapshots.iter().find(|snapshot| snapshot.name == name) {
                    self.keep(Snapshot { midi: Some(sender), ..snapshot.clone() });
                }
            }
            None => {}
        }
    }

    pub fn wants_midi(&self) -> bool {
        self.pupil.is_some()
            || self.controls.iter().any(|control| !control.remote.midi.is_empty())
            || self.snapshots.iter().any(|snapshot| snapshot.midi.is_some())
    }

    fn changed_controls(&self, values: &Values) -> impl Iterator<Item = &Control> {
        self.controls.iter().filter(|control| {
            values[&control.name] != control.value || self.learnt.contains_key(&control.name)
        })
    }

    pub fn has_changes(&self, values: &Values) -> bool {
        self.changed_controls(values).next().is_some() || !self.unsaved_snapshots.is_empty()
    }

    /// Gives each control the value that its scene has.
    pub fn revert(&self, values: &mut Values) {
        values.extend(self.controls.iter().map(|control| (control.name.clone(), control.value.clone())));
    }

    /// Writes what has changed into the scene's file, or into that of the deck that it belongs to.
    pub fn save(&self, scene: &Scene, values: &Values) -> Result<(), Diagnostic> {
        for (prefix, member) in scene.family() {
            let mut changes = Changes {
                settings: Vec::new(),
                snapshots: if prefix.is_empty() { &self.unsaved_snapshots } else { &[] },
            };
            for control in self.changed_controls(values).filter(|control| control.prefix == prefix) {
                changes.settings.push(Setting {
                    name: &control.name[prefix.len()..],
                    scalar: control.ty.scalar,
                    numbers: &values[&control.name],
                    learnt: self.learnt.get(&control.name).map(|midi| (&midi[..], control.ends())),
                });
            }
            if !changes.settings.is_empty() || !changes.snapshots.is_empty() {
                write(member, &changes)?;
            }
        }
        Ok(())
    }
}

fn write(scene: &Scene, changes: &Changes) -> Result<(), Diagnostic> {
    let path = scene.file();
    let refuse =
        |cause| Diagnostic::error(format!("cannot save the values in `{}`: {cause}", path.display()));
    // The passes that a dialect adds may be in another.
    let dialect = scene.steps().find(|step| step.number == 0).map_or("", |step| &step.dialect);
    // Renaming over a link would replace the link.
    let real_path = dunce::canonicalize(path).map_err(|error| refuse(describe_io(&error)))?;
    let old = std::fs::read(&real_path).map_err(|error| refuse(describe_io(&error)))?;
    let new = scene::with_changes(&old, Format::of(path), dialect, changes).map_err(refuse)?;
    write_whole(&real_path, |file| std::io::Write::write_all(file, &new))
}
