//! What turns a scene's uniforms from outside, and the sets of values that a scene keeps under a name.

use std::fmt;

use super::Values;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MidiKind {
    Controller,
    Note,
}

/// A knob, a fader, a key or a pad.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Midi {
    pub kind: MidiKind,
    pub number: u8,
    /// From 1. `None` is any.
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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Remote {
    /// One for all components, or one for each of the first.
    pub midi: Vec<Midi>,
    pub osc: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub name: String,
    pub values: Values,
    pub midi: Option<Midi>,
}
