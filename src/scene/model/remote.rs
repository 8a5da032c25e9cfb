//! MIDI and OSC bindings of uniforms, and snapshots, which are named sets of uniform values.

use std::fmt;

use super::Values;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MidiKind {
    Controller,
    Note,
}

/// Identifies a MIDI control: a knob, a fader, a key or a pad.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Midi {
    pub kind: MidiKind,
    pub number: u8,
    /// Counted from 1. `None` matches any channel.
    pub channel: Option<u8>,
}

impl MidiKind {
    pub const ALL: [Self; 2] = [Self::Controller, Self::Note];

    pub fn key(self) -> &'static str {
        match self {
            Self::Controller => "cc",
            Self::Note => "note",
        }
    }
}

impl Midi {
    pub const MAX_NUMBER: u32 = 127;
    pub const CHANNELS: u32 = 16;

    /// Whether this binding matches a message from `sender`.
    pub fn hears(self, sender: Self) -> bool {
        Self { channel: self.channel.or(sender.channel), ..self } == sender
    }
}

impl fmt::Display for Midi {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.kind.key(), self.number)?;
        self.channel.map_or(Ok(()), |channel| write!(out, " on channel {channel}"))
    }
}

/// The MIDI and OSC bindings of a uniform.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Remote {
    /// A single binding for all components, or a binding for each of the first components.
    pub midi: Vec<Midi>,
    pub osc: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub name: String,
    pub values: Values,
    pub midi: Option<Midi>,
}
