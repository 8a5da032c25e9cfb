//! Receives MIDI and OSC. Both are decoded to a [`Signal`], which waits in the [`Inbox`] for the next frame.
//!
//! Start at [`Signal`]. The window applies signals in `live::signals`.

mod inbox;
mod midi;
mod osc;
mod pattern;

pub use inbox::Inbox;
pub use midi::{MidiInputs, PortList, Ports};
pub use osc::{listen, signals_of_pattern};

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
    /// An OSC message whose address is a pattern, which stands for every address that it matches.
    Pattern(rosc::OscMessage),
    /// A MIDI knob or pad, and the number that it sent.
    Midi(Midi, u16),
    Play,
    Pause,
    Time(f64),
    Scene(Selector),
    Snapshot(Selector),
    Tap,
    Clock(PortId, ClockMessage),
}

/// Tells apart the MIDI inputs that are open at one time.
pub type PortId = u32;

/// A message of a MIDI clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClockMessage {
    Tick,
    Start,
    Stop,
    Continue,
    /// The song position of the next tick, in ticks from the start.
    Locate(u64),
}
