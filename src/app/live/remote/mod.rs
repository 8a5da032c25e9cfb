//! MIDI and OSC. Both become signals, which wait in one inbox for the next frame.

mod inbox;
mod midi;
mod osc;

pub use inbox::Inbox;
pub use midi::{Controllers, Ports};
pub use osc::listen;

use crate::scene::Midi;

/// One of several scenes or snapshots. A name is only ever compared with theirs.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// From 0.
    Number(usize),
    Name(String),
    Next,
    Previous,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    /// By its name.
    Uniform(String, Vec<f64>),
    /// An address that only a scene can give a meaning to.
    Address(String, Vec<f64>),
    /// With its level, from 0 to 1.
    Midi(Midi, f64),
    Play,
    Pause,
    Time(f64),
    Scene(Choice),
    Snapshot(Choice),
    Tap,
    /// Of a MIDI clock.
    Tick,
    /// The next tick is so many from the song's start.
    Locate(u64),
}
