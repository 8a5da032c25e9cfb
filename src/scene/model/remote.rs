//! MIDI and OSC bindings of uniforms, and snapshots, which are named sets of uniform values.

use std::fmt;

use super::Values;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MidiKind {
    Controller,
    Note,
    /// Pitch bend, which has no number.
    Bend,
}

/// What the numbers of a controller mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MidiMode {
    /// A position.
    Absolute,
    /// The high 7 bits of a position. Another controller has the low 7.
    Fine,
    /// The clicks of an endless knob: 1 or 65 is one to the right, and 127 or 63 one to the left.
    Relative,
    /// The clicks of an endless knob: 1 is one to the right, and 65 one to the left.
    SignBit,
}

/// Identifies a MIDI control: a knob, a fader, a wheel, a key or a pad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Midi {
    pub kind: MidiKind,
    pub number: u8,
    /// Counted from 1. `None` matches any channel.
    pub channel: Option<u8>,
    /// Always [`MidiMode::Absolute`] for the sender of a message, which does not say.
    pub mode: MidiMode,
}

impl Midi {
    pub const MAX_NUMBER: u32 = 127;
    pub const CHANNELS: u32 = 16;
    /// The controllers below this number can have 14 bits. The number of the low bits' controller is so much higher.
    pub const FINE_CONTROLLERS: u8 = 32;
    /// The value of the key `relative` for [`MidiMode::SignBit`].
    pub const SIGN_BIT: &str = "sign-bit";

    pub fn new(kind: MidiKind, number: u8, channel: Option<u8>) -> Self {
        Self { kind, number, channel, mode: MidiMode::Absolute }
    }

    /// The controller with the high bits, if this controller can have low bits.
    pub fn high_half(self) -> Option<Self> {
        let number = self.number.checked_sub(Self::FINE_CONTROLLERS)?;
        (self.kind == MidiKind::Controller && number < Self::FINE_CONTROLLERS)
            .then_some(Self { number, ..self })
    }

    /// Whether this binding matches a message from `sender`.
    pub fn hears(self, sender: Self) -> bool {
        let own = Self::new(self.kind, self.number, self.channel.or(sender.channel));
        own == sender || self.mode == MidiMode::Fine && Some(own) == sender.high_half()
    }

    /// The keys of the binding in a file, with values that are valid as both TOML and JSON.
    pub fn keys(self) -> Vec<(&'static str, String)> {
        let mut keys = vec![match self.kind {
            MidiKind::Controller => ("cc", self.number.to_string()),
            MidiKind::Note => ("note", self.number.to_string()),
            MidiKind::Bend => ("bend", "true".into()),
        }];
        keys.extend(self.channel.map(|channel| ("channel", channel.to_string())));
        match self.mode {
            MidiMode::Absolute => {}
            MidiMode::Fine => keys.push(("fine", "true".into())),
            MidiMode::Relative => keys.push(("relative", "true".into())),
            MidiMode::SignBit => keys.push(("relative", format!("{:?}", Self::SIGN_BIT))),
        }
        keys
    }
}

impl fmt::Display for Midi {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.kind, self.mode) {
            (MidiKind::Bend, _) => write!(out, "pitch bend")?,
            (MidiKind::Note, _) => write!(out, "note {}", self.number)?,
            (_, MidiMode::Absolute) => write!(out, "cc {}", self.number)?,
            (_, MidiMode::Fine) => write!(out, "14-bit cc {}", self.number)?,
            (_, MidiMode::Relative | MidiMode::SignBit) => write!(out, "endless cc {}", self.number)?,
        }
        self.channel.map_or(Ok(()), |channel| write!(out, " on channel {channel}"))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct OscBinding {
    pub address: String,
    /// The sender's numbers go from 0 to 1, and stand for the uniform's range.
    pub is_scaled: bool,
}

/// The MIDI and OSC bindings of a uniform.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Remote {
    /// A single binding for all components, or a binding for each of the first components.
    pub midi: Vec<Midi>,
    pub osc: Option<OscBinding>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub name: String,
    pub values: Values,
    pub midi: Option<Midi>,
}
