//! MIDI learn: binds a control to the next knob that moves, and tells from its first messages what kind of knob it is.

use std::ops::RangeInclusive;

use super::Knobs;
use super::movement::{Movement, Takeover, is_switch};
use crate::scene::{Midi, MidiKind, MidiMode, Snapshot, Values};

/// A knob's kind is settled after this many messages.
const JUDGED_MESSAGES: usize = 256;
/// What endless knobs send: steps from 0 upwards, from 64 in both directions, and from 128 downwards.
const FROM_0: RangeInclusive<u16> = 1..=15;
const BELOW_64: RangeInclusive<u16> = 49..=63;
const ABOVE_64: RangeInclusive<u16> = 65..=79;
const FROM_128: RangeInclusive<u16> = 113..=127;
/// A first message with one of these values may be a click, so it does not move the control. A click to the left can also
/// be 127, but so is the press of a button.
const SINGLE_CLICKS: [u16; 3] = [1, 63, 65];

/// What the next touched MIDI knob or pad will be bound to.
#[derive(Clone, PartialEq)]
pub enum LearnTarget {
    /// A control's name, and the bindings learnt so far for its first components.
    Control(String, Vec<Midi>),
    Snapshot(String),
}

/// The knob that was learnt last, while its kind may still turn out to be another.
pub struct NewKnob {
    control: String,
    /// The control's bindings. This knob's is the last.
    bindings: Vec<Midi>,
    /// The control's value before the knob moved it.
    earlier_value: Vec<f64>,
    movements: Vec<Movement>,
}

/// An ordinary knob never repeats a value, and never leaps from one end of its travel to the other.
fn mode_of(values: &[u16]) -> MidiMode {
    let has = |steps: RangeInclusive<u16>| values.iter().any(|value| steps.contains(value));
    let is_step = |value| [FROM_0, BELOW_64, ABOVE_64, FROM_128].iter().any(|steps| steps.contains(value));
    let is_endless = values.iter().all(is_step)
        && values
            .array_windows()
            .any(|pair| matches!(pair, [1, 65 | 127] | [65 | 127, 1]) || pair[0] == pair[1]);
    match is_endless {
        false => MidiMode::Absolute,
        true if has(FROM_0) && has(ABOVE_64) => MidiMode::SignBit,
        true => MidiMode::Relative,
    }
}

impl NewKnob {
    fn binding(&self) -> Midi {
        *self.bindings.last().expect("the knob itself is bound")
    }

    fn is_moved_by(&self, movement: &Movement) -> bool {
        let binding = self.binding();
        binding.hears(movement.sender) || movement.ends_pair && movement.sender.high_half() == Some(binding)
    }

    /// The binding that the messages so far call for.
    fn recognised(&self) -> Midi {
        let binding = self.binding();
        let pair = self.movements.iter().find(|movement| movement.ends_pair);
        match pair.and_then(|movement| movement.sender.high_half()) {
            Some(high_half) => Midi { mode: MidiMode::Fine, ..high_half },
            None if binding.kind != MidiKind::Controller => binding,
            None => Midi {
                mode: mode_of(&Vec::from_iter(self.movements.iter().map(|each| each.value))),
                ..binding
            },
        }
    }
}

impl Knobs {
    /// Passes a message to MIDI learn. Returns the name of the control that this has dealt with, if any.
    pub(super) fn learn(&mut self, movement: &Movement, values: &mut Values) -> Option<String> {
        if !self.new_knob.as_ref().is_some_and(|knob| knob.is_moved_by(movement)) || self.starts_learning() {
            self.new_knob = Some(self.bind_target(movement, values)?);
        }
        let mut knob = self.new_knob.take()?;
        let control = self.controls.iter_mut().find(|control| control.name == knob.control)?;
        knob.movements.push(*movement);
        let earlier = knob.binding();
        let binding = if is_switch(control) && !movement.ends_pair { earlier } else { knob.recognised() };
        // The two halves of a 14-bit controller may have been learnt for two components.
        let learnt_count = knob.bindings.len();
        knob.bindings.retain(|other| *other != earlier && !binding.hears(*other));
        knob.bindings.push(binding);
        control.remote.midi.clone_from(&knob.bindings);
        self.learnt.insert(knob.control.clone(), knob.bindings.clone());
        let is_unfinished = knob.bindings.len() < control.value.len();
        let is_target =
            matches!(&self.learn_target, Some(LearnTarget::Control(name, _)) if *name == knob.control);
        if is_target || knob.bindings.len() < learnt_count {
            self.learn_target =
                is_unfinished.then(|| LearnTarget::Control(knob.control.clone(), knob.bindings.clone()));
        }
        let may_be_click = binding.kind == MidiKind::Controller && !is_switch(control);
        let is_held_back =
            may_be_click && knob.movements.len() == 1 && SINGLE_CLICKS.contains(&movement.value);
        let starts_over = binding != earlier || knob.movements.len() <= 2;
        if starts_over && !is_held_back {
            values.insert(knob.control.clone(), knob.earlier_value.clone());
            for movement in &knob.movements {
                self.move_controls(movement, Takeover::Always, |name| name == knob.control, values);
            }
        }
        let dealt_with = starts_over.then(|| knob.control.clone());
        self.new_knob = (knob.movements.len() < JUDGED_MESSAGES).then_some(knob);
        dealt_with
    }

    /// Whether the user has just asked for a binding, which may then be of the same knob as the last one.
    fn starts_learning(&self) -> bool {
        match &self.learn_target {
            Some(LearnTarget::Control(_, bindings)) => bindings.is_empty(),
            Some(LearnTarget::Snapshot(_)) => true,
            None => false,
        }
    }

    /// Binds the sender to the learn target. A vector learns a sender for each of its components, in order.
    fn bind_target(&mut self, movement: &Movement, values: &Values) -> Option<NewKnob> {
        let sender = movement.sender;
        if movement.value == 0 {
            return None;
        }
        match self.learn_target.clone()? {
            LearnTarget::Control(_, bindings) if bindings.iter().any(|binding| binding.hears(sender)) => None,
            LearnTarget::Control(control, mut bindings) => {
                bindings.push(sender);
                let earlier_value = values.get(&control)?.clone();
                Some(NewKnob { control, bindings, earlier_value, movements: Vec::new() })
            }
            LearnTarget::Snapshot(name) => {
                self.learn_target = None;
                let snapshot = self.snapshots.iter().find(|snapshot| snapshot.name == name)?;
                self.keep(Snapshot { midi: Some(sender), ..snapshot.clone() });
                None
            }
        }
    }
}
