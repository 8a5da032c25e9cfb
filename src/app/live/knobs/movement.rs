//! What a MIDI message does to a control: a knob sets its value, and an endless knob moves it by clicks.
//!
//! A knob that stands elsewhere than its control's value, as after a snapshot, does nothing until it has reached that
//! value. Other programs call this pickup, or soft takeover.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use grimoire_glsl::interface::ScalarType;

use crate::app::controls::Control;
use crate::scene::{Midi, MidiKind, MidiMode, Widget};

/// The low bits of a 14-bit value follow its high bits within this time.
const PAIR_TIME: Duration = Duration::from_millis(100);
/// A knob this near to a value has reached it, as a fraction of the knob's travel.
const REACH: f64 = 1.5 / 127.0;
/// The clicks that take an endless knob from one end of a range to the other.
const CLICKS_IN_RANGE: f64 = 127.0;
const MAX_14_BITS: u16 = 0x3fff;
const BEND_CENTRE: f64 = 8192.0;

/// Where a knob was and is, from 0 to 1.
#[derive(Clone, Copy)]
struct Travel {
    /// `None` for the knob's first message.
    from: Option<f64>,
    to: f64,
}

/// A message of a knob or a pad, with what earlier messages add to it.
#[derive(Clone, Copy)]
pub struct Movement {
    pub sender: Midi,
    /// The number in the message.
    pub value: u16,
    /// The message has the low bits for the high bits that came just before it.
    pub ends_pair: bool,
    travel: Travel,
    /// The travel if the sender is one half of a 14-bit controller. Low bits mean nothing before the first high bits.
    fine_travel: Option<Travel>,
}

/// The last position of every knob.
#[derive(Default)]
pub struct KnobPositions {
    values: HashMap<Midi, u16>,
    /// By the controller that has the high bits.
    fine_values: HashMap<Midi, u16>,
    last_message: Option<(Midi, Instant)>,
}

fn position(kind: MidiKind, value: u16) -> f64 {
    let value = f64::from(value);
    match kind {
        MidiKind::Bend if value <= BEND_CENTRE => 0.5 * value / BEND_CENTRE,
        MidiKind::Bend => 0.5 + 0.5 * (value - BEND_CENTRE) / (BEND_CENTRE - 1.0),
        MidiKind::Controller | MidiKind::Note => value / 127.0,
    }
}

impl KnobPositions {
    pub fn update(&mut self, sender: Midi, value: u16, at: Instant) -> Movement {
        let from = self.values.insert(sender, value).map(|earlier| position(sender.kind, earlier));
        let travel = Travel { from, to: position(sender.kind, value) };
        let high_half = sender.high_half();
        let earlier = self.fine_values.get(&high_half.unwrap_or(sender)).copied();
        // New high bits set the low bits to zero, as the MIDI specification says.
        let fine_value = match high_half {
            Some(_) => earlier.map(|earlier| earlier & !0x7f | value),
            None => (sender.kind == MidiKind::Controller).then_some(value << 7),
        };
        self.fine_values.extend(fine_value.map(|fine_value| (high_half.unwrap_or(sender), fine_value)));
        let share = |value: u16| f64::from(value) / f64::from(MAX_14_BITS);
        let fine_travel = fine_value.map(|to| Travel { from: earlier.map(share), to: share(to) });
        let last = self.last_message.replace((sender, at));
        let ends_pair = last.is_some_and(|(last, then)| Some(last) == high_half && at - then <= PAIR_TIME);
        Movement { sender, value, ends_pair, travel, fine_travel }
    }

    /// The position of the knob that a binding listens to, from 0 to 1. `None` for a pad or an endless knob.
    pub fn of(&self, binding: Midi) -> Option<f64> {
        let (values, is_fine) = match binding.mode {
            _ if binding.kind == MidiKind::Note => return None,
            MidiMode::Absolute => (&self.values, false),
            MidiMode::Fine => (&self.fine_values, true),
            MidiMode::Relative | MidiMode::SignBit => return None,
        };
        let (_, &value) = values.iter().find(|(sender, _)| binding.hears(**sender))?;
        Some(if is_fine { f64::from(value) / f64::from(MAX_14_BITS) } else { position(binding.kind, value) })
    }
}

/// The clicks in a message of an endless knob. Clicks to the left are negative.
pub fn clicks(mode: MidiMode, value: u16) -> i32 {
    let value = i32::from(value);
    match (mode, value) {
        (MidiMode::SignBit, ..64) => value,
        (MidiMode::SignBit, _) => 64 - value,
        // Knobs count either from 0 and 128, or from 64. Their steps are small, so the two kinds cannot be confused.
        (_, ..32) => value,
        (_, ..96) => value - 64,
        _ => value - 128,
    }
}

/// Whether a control is only on or off.
pub fn is_switch(control: &Control) -> bool {
    control.ty.scalar == ScalarType::Bool || control.widget == Widget::Button
}

fn clicked(control: &Control, component: usize, value: f64, clicks: i32) -> f64 {
    if is_switch(control) {
        return if clicks == 0 { value } else { f64::from(clicks > 0) };
    }
    if let Widget::Menu(choices) = &control.widget {
        let chosen = choices.iter().position(|(number, _)| *number == value).unwrap_or(0);
        return choices[chosen.saturating_add_signed(clicks as isize).min(choices.len() - 1)].0;
    }
    let (low, high) = control.range(component).into_inner();
    let usual = (high - low).abs() / CLICKS_IN_RANGE;
    let step = control.step.or((control.ty.scalar != ScalarType::Float).then_some(1.0));
    let click = step.map_or(usual, |step| step * (usual / step).round().max(1.0)).copysign(high - low);
    // A value that lies outside the range comes back click by click.
    (value + f64::from(clicks) * click).clamp(low.min(high).min(value), low.max(high).max(value))
}

/// Whether a knob has touched or passed a value on its way.
fn reaches(Travel { from, to }: Travel, control: &Control, component: usize, value: f64) -> bool {
    let from = from.unwrap_or(to);
    let position = control.share_of(component, value);
    let ends = [from, to].map(|share| control.at(component, share));
    ends.contains(&value) || (from.min(to) - REACH..=from.max(to) + REACH).contains(&position)
}

/// When a knob sets a value that it has not reached.
#[derive(Clone, Copy, PartialEq)]
pub enum Takeover {
    Always,
    /// Only with the knob's first message.
    AtFirstTouch,
    Never,
}

impl Movement {
    /// The new value of a component that is bound to the sender.
    pub fn applied(
        &self,
        binding: Midi,
        control: &Control,
        component: usize,
        value: f64,
        takeover: Takeover,
    ) -> f64 {
        let travel = match binding.mode {
            MidiMode::Relative | MidiMode::SignBit => {
                return clicked(control, component, value, clicks(binding.mode, self.value));
            }
            MidiMode::Fine => self.fine_travel,
            MidiMode::Absolute => Some(self.travel),
        };
        let Some(travel) = travel else { return value };
        let is_pad = binding.kind == MidiKind::Note;
        if is_pad && control.ty.scalar == ScalarType::Bool {
            // A pad switches a bool on at any velocity.
            return travel.to.ceil();
        }
        let takes_over =
            takeover == Takeover::Always || takeover == Takeover::AtFirstTouch && travel.from.is_none();
        if is_pad || is_switch(control) || takes_over || reaches(travel, control, component, value) {
            control.at(component, travel.to)
        } else {
            value
        }
    }
}
