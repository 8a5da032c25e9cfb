//! The live state of a scene's controls and snapshots: changes from MIDI and OSC, and what is unsaved.
//!
//! `movement` says what a MIDI message does to a control, and `learning` binds controls to knobs.

mod learning;
mod movement;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use super::save::{Change, Unsaved};
use crate::app::controls::{Control, controls};
use crate::build::Scene;
use crate::scene::{Midi, Snapshot, Values, Widget};
use learning::NewKnob;
use movement::Takeover;

pub use learning::LearnTarget;
pub use movement::{KnobPositions, Movement};

#[derive(Default)]
pub struct Knobs {
    pub controls: Vec<Control>,
    pub snapshots: Vec<Snapshot>,
    pub learn_target: Option<LearnTarget>,
    new_knob: Option<NewKnob>,
    /// A snapshot has been recalled or the scene has been switched to, so not even a knob's first touch makes a value jump.
    pub is_in_performance: bool,
    /// The learnt MIDI bindings that the scene's files do not have yet, by the control's name.
    learnt: BTreeMap<String, Vec<Midi>>,
    unsaved_snapshots: Vec<Snapshot>,
    /// The controls with several defaults that have been adjusted, and so give all their passes one value.
    adjusted: BTreeSet<String>,
}

/// Sets a control. A single number sets all components. Otherwise, components past the last number keep their values.
fn set(control: &Control, numbers: &[f64], values: &mut Values, adjusted: &mut BTreeSet<String>) {
    let Some(value) = values.get_mut(&control.name) else { return };
    if control.has_several_defaults {
        adjusted.insert(control.name.clone());
    }
    // A button stays pressed until a frame has seen it, so a release is ignored. A message with no numbers presses it.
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
    /// Takes the controls of a reloaded scene, and returns their values. A control keeps its current value, unless the
    /// edit changed its default.
    pub fn follow(&mut self, scene: &Scene, earlier: &Values) -> Values {
        let earlier_controls = std::mem::replace(&mut self.controls, controls(scene));
        let mut values = Values::new();
        self.new_knob = None;
        for control in &mut self.controls {
            let is_unedited =
                earlier_controls.iter().any(|old| old.name == control.name && old.value == control.value);
            let kept = if is_unedited { earlier.get(&control.name) } else { None };
            if !is_unedited || !control.has_several_defaults {
                self.adjusted.remove(&control.name);
            }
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

    /// Stores the current values as a snapshot. `name` must not be in use.
    pub fn take_snapshot(&mut self, name: String, values: &Values) {
        let kept = self.controls.iter().filter(|control| control.widget != Widget::Button);
        let values = kept.map(|control| (control.name.clone(), values[&control.name].clone())).collect();
        self.keep(Snapshot { name, values, midi: None });
    }

    pub fn recall(&mut self, number: usize, values: &mut Values) {
        self.is_in_performance = true;
        self.new_knob = None;
        for (name, numbers) in
            self.snapshots.get(number).map(|snapshot| snapshot.values.clone()).unwrap_or_default()
        {
            self.set_named(&name, &numbers, values);
            // For a control that had not been adjusted, the snapshot holds only the first pass's default.
            self.adjusted.remove(&name);
        }
    }

    /// The values for a frame. A control with several defaults is left out until it is adjusted, so that each pass
    /// keeps its default, as in an export.
    pub fn values_to_draw(&mut self, values: &Values) -> Values {
        let mut drawn = values.clone();
        for control in self.controls.iter().filter(|control| control.has_several_defaults) {
            if values[&control.name] != control.value {
                self.adjusted.insert(control.name.clone());
            } else if !self.adjusted.contains(&control.name) {
                drawn.remove(&control.name);
            }
        }
        drawn
    }

    pub fn release_buttons(&self, values: &mut Values) {
        for button in self.controls.iter().filter(|control| control.widget == Widget::Button) {
            values.insert(button.name.clone(), button.value.clone());
        }
    }

    /// Returns whether there is such a control.
    pub fn set_named(&mut self, name: &str, numbers: &[f64], values: &mut Values) -> bool {
        let Some(control) = self.controls.iter().find(|control| control.name == name) else { return false };
        set(control, numbers, values, &mut self.adjusted);
        true
    }

    /// Sets the controls that are bound to an OSC address. Returns whether there are any.
    pub fn apply_osc(&mut self, address: &str, numbers: &[f64], values: &mut Values) -> bool {
        let mut is_handled = false;
        for control in &self.controls {
            let Some(binding) = control.remote.osc.as_ref().filter(|osc| osc.address == address) else {
                continue;
            };
            let mut numbers = numbers.to_vec();
            if binding.is_scaled && control.widget != Widget::Button {
                let count = if numbers.len() == 1 { control.value.len() } else { numbers.len() };
                let shares = (0..count.min(control.value.len())).zip(numbers.iter().cycle());
                numbers =
                    shares.map(|(component, share)| control.at(component, share.clamp(0.0, 1.0))).collect();
            }
            set(control, &numbers, values, &mut self.adjusted);
            is_handled = true;
        }
        is_handled
    }

    /// Passes a MIDI message to MIDI learn and to the controls. Returns whether any control is bound to its sender.
    pub fn apply_midi(&mut self, movement: &Movement, values: &mut Values) -> bool {
        let learnt = self.learn(movement, values);
        let takeover = if self.is_in_performance { Takeover::Never } else { Takeover::AtFirstTouch };
        self.move_controls(movement, takeover, |name| Some(name) != learnt.as_deref(), values)
            || learnt.is_some()
    }

    fn move_controls(
        &mut self,
        movement: &Movement,
        takeover: Takeover,
        is_included: impl Fn(&str) -> bool,
        values: &mut Values,
    ) -> bool {
        let mut is_handled = false;
        for control in self.controls.iter().filter(|control| is_included(&control.name)) {
            if !control.remote.midi.iter().any(|midi| midi.hears(movement.sender)) {
                continue;
            }
            let mut numbers = values[&control.name].clone();
            for (component, number) in numbers.iter_mut().enumerate() {
                if let Some(binding) = control.midi_of(component).filter(|midi| midi.hears(movement.sender)) {
                    *number = movement.applied(binding, control, component, *number, takeover);
                }
            }
            set(control, &numbers, values, &mut self.adjusted);
            is_handled = true;
        }
        is_handled
    }

    pub fn wants_midi(&self) -> bool {
        self.learn_target.is_some()
            || self.controls.iter().any(|control| !control.remote.midi.is_empty())
            || self.snapshots.iter().any(|snapshot| snapshot.midi.is_some())
    }

    fn changed_controls(&self, values: &Values) -> impl Iterator<Item = &Control> {
        self.controls.iter().filter(|control| {
            let name = &control.name;
            values[name] != control.value || self.learnt.contains_key(name) || self.adjusted.contains(name)
        })
    }

    pub fn has_changes(&self, values: &Values) -> bool {
        self.changed_controls(values).next().is_some() || !self.unsaved_snapshots.is_empty()
    }

    /// Resets each control to the value that the scene was loaded with.
    pub fn revert(&mut self, values: &mut Values) {
        self.adjusted.clear();
        values.extend(self.controls.iter().map(|control| (control.name.clone(), control.value.clone())));
    }

    /// The changes that the scene's files do not have yet.
    pub fn unsaved(&self, scene: &Scene, values: &Values) -> Unsaved {
        let change = |control: &Control| Change {
            control: control.clone(),
            numbers: values[&control.name].clone(),
            learnt: self.learnt.get(&control.name).cloned(),
        };
        Unsaved {
            scene: scene.clone(),
            changes: self.changed_controls(values).map(change).collect(),
            snapshots: self.unsaved_snapshots.clone(),
        }
    }
}
