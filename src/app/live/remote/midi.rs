//! MIDI inputs, which may be plugged in and pulled out at any time.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use midir::{Ignore, MidiInput, MidiInputConnection};

use super::{Inbox, Selector, Signal};
use crate::scene::{Midi, MidiKind};

const CLIENT: &str = "grimoire";
const POLL_INTERVAL: Duration = Duration::from_millis(500);
const TICKS_PER_SIXTEENTH: u64 = 6;

/// `bytes` are one whole message.
pub fn decode(bytes: &[u8]) -> Option<Signal> {
    let (&status, data) = bytes.split_first().filter(|(_, data)| data.is_ascii())?;
    let channel = Some((status & 0x0f) + 1);
    let level =
        |kind, number, value: u8| Signal::Midi(Midi { kind, number, channel }, f64::from(value) / 127.0);
    Some(match (status, data) {
        (0x80..=0x8f, &[note, _]) => level(MidiKind::Note, note, 0),
        (0x90..=0x9f, &[note, velocity]) => level(MidiKind::Note, note, velocity),
        (0xb0..=0xbf, &[controller, value]) => level(MidiKind::Controller, controller, value),
        (0xc0..=0xcf, &[program, ..]) => Signal::Scene(Selector::Number(program.into())),
        (0xf2, &[low, high]) => Signal::Locate(TICKS_PER_SIXTEENTH * (u64::from(high) << 7 | u64::from(low))),
        (0xf8, _) => Signal::Tick,
        (0xfa, _) => Signal::Locate(0),
        _ => return None,
    })
}

/// The names of the open inputs, or why MIDI is unavailable.
pub type Ports = Result<Vec<String>, String>;

/// A thread that keeps the MIDI inputs open. The inputs are closed soon after this handle is dropped.
pub struct MidiInputs(Arc<Mutex<Option<Ports>>>);

/// The system's MIDI inputs, behind a trait so that tests can fake them.
trait MidiBackend {
    type Connection;

    /// The id and the name of each input.
    fn list(&self) -> Result<Vec<(String, String)>, String>;
    fn connect(&self, id: &str, inbox: Inbox) -> Option<Self::Connection>;
}

struct System;

fn client() -> Result<MidiInput, String> {
    // Check first, since ALSA would print its own error at every attempt.
    if cfg!(target_os = "linux") && std::fs::File::open("/dev/snd/seq").is_err() {
        return Err("ALSA's sequencer, /dev/snd/seq, is missing or closed to you".into());
    }
    MidiInput::new(CLIENT).map_err(|error| error.to_string())
}

impl MidiBackend for System {
    type Connection = MidiInputConnection<()>;

    fn list(&self) -> Result<Vec<(String, String)>, String> {
        let client = client()?;
        Ok(client.ports().iter().filter_map(|port| Some((port.id(), client.port_name(port).ok()?))).collect())
    }

    fn connect(&self, id: &str, inbox: Inbox) -> Option<Self::Connection> {
        let mut client = client().ok()?;
        client.ignore(Ignore::SysexAndActiveSense);
        let port = client.find_port_by_id(id)?;
        client.connect(&port, CLIENT, move |_, bytes, ()| inbox.post(decode(bytes)), ()).ok()
    }
}

struct Connections<S: MidiBackend> {
    backend: S,
    /// Substrings of the wanted inputs' names, in lower case. If there are none, every input is wanted.
    wanted: Vec<String>,
    inbox: Inbox,
    open: BTreeMap<(String, String), S::Connection>,
}

impl<S: MidiBackend> Connections<S> {
    fn poll(&mut self) -> Ports {
        let mut present = self.backend.list()?;
        present.retain(|(_, name)| {
            self.wanted.is_empty() || self.wanted.iter().any(|part| name.to_lowercase().contains(part))
        });
        self.open.retain(|port, _| present.contains(port));
        for port in present {
            if !self.open.contains_key(&port)
                && let Some(connection) = self.backend.connect(&port.0, self.inbox.clone())
            {
                self.open.insert(port, connection);
            }
        }
        Ok(self.open.keys().map(|(_, name)| name.clone()).collect())
    }
}

impl MidiInputs {
    /// Opens the inputs whose names contain one of `names`, or all inputs if `names` is empty.
    pub fn open(names: &[String], inbox: Inbox, wake: Arc<dyn Fn() + Send + Sync>) -> Self {
        let midi_inputs = Self(Arc::default());
        let shared = Arc::downgrade(&midi_inputs.0);
        let wanted = names.iter().map(|name| name.to_lowercase()).collect();
        std::thread::spawn(move || {
            let mut connections = Connections { backend: System, wanted, inbox, open: BTreeMap::new() };
            while let Some(known) = Weak::upgrade(&shared) {
                let ports = Some(connections.poll());
                if std::mem::replace(
                    &mut *known.lock().unwrap_or_else(PoisonError::into_inner),
                    ports.clone(),
                ) != ports
                {
                    wake();
                }
                drop(known);
                std::thread::sleep(POLL_INTERVAL);
            }
        });
        midi_inputs
    }

    /// `None` until the first poll has finished.
    pub fn ports(&self) -> Option<Ports> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;

    #[test]
    fn messages_are_read_from_their_bytes() {
        let midi = |kind, number, channel, level| {
            Some(Signal::Midi(Midi { kind, number, channel: Some(channel) }, level))
        };
        for (bytes, signal) in [
            (&[0xb0, 21, 127][..], midi(MidiKind::Controller, 21, 1, 1.0)),
            (&[0x9f, 60, 0], midi(MidiKind::Note, 60, 16, 0.0)),
            (&[0x82, 60, 64], midi(MidiKind::Note, 60, 3, 0.0)),
            (&[0xc5, 2], Some(Signal::Scene(Selector::Number(2)))),
            (&[0xf2, 0, 1], Some(Signal::Locate(768))),
            (&[0xf8], Some(Signal::Tick)),
            (&[0xb0, 21], None),
            (&[0xb0, 21, 200], None),
            (&[0xe0, 0, 64], None),
            (&[], None),
        ] {
            assert_eq!(decode(bytes), signal, "{bytes:?}");
        }
    }

    /// Each connection holds a clone of the counter.
    struct FakeBackend(Vec<&'static str>, Rc<()>);

    impl MidiBackend for FakeBackend {
        type Connection = Rc<()>;

        fn list(&self) -> Result<Vec<(String, String)>, String> {
            Ok(self.0.iter().map(|name| (name.to_string(), name.to_string())).collect())
        }

        fn connect(&self, _: &str, _: Inbox) -> Option<Rc<()>> {
            Some(self.1.clone())
        }
    }

    #[test]
    fn a_controller_may_come_late_go_and_come_back() {
        let inbox = Inbox::new(Arc::new(|| {}));
        let backend = FakeBackend(Vec::new(), Rc::default());
        let mut connections =
            Connections { backend, wanted: vec!["nano".into()], inbox, open: BTreeMap::new() };
        for (plugged, open) in [
            (vec!["Piano"], 0),
            (vec!["NanoPad", "Piano"], 1),
            (vec!["NanoPad"], 1),
            (vec![], 0),
            (vec!["NanoPad"], 1),
        ] {
            connections.backend.0 = plugged;
            assert_eq!(connections.poll().unwrap(), vec!["NanoPad"; open]);
            assert_eq!(Rc::strong_count(&connections.backend.1), 1 + open);
        }
    }
}
