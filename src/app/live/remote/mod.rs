//! Receives MIDI and OSC. Both are decoded to a [`Signal`], which waits in the [`Inbox`] for the next frame.
//!
//! Start at [`Signal`]. The window applies signals in `live::signals`.

mod inbox;
mod midi;
mod osc;

pub use inbox::Inbox;
pub use midi::{MidiInputs, Ports};
pub use osc::listen;

use crate::scene::Midi;

/// Selects one of several scenes or snapshots. A name is only compared with their names, and never opened as a path.
#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    /// Counted from 0.
    Number(usize),
    Name(String),
    Next,
    Previous,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    /// A uniform's name, and its new value.
    Uniform(String, Vec<f64>),
    /// Any other OSC address, and its numbers. A scene may bind a control to the address.
    Address(String, Vec<f64>),
    /// A MIDI knob or pad, and its level from 0 to 1.
    Midi(Midi, f64),
    Play,
    Pause,
    Time(f64),
    Scene(Selector),
    Snapshot(Selector),
    Tap,
    /// A tick of a MIDI clock.
    Tick,
    /// The song position of the next tick, in ticks from the start.
    Locate(u64),
}
