//! MIDI inputs, which may be plugged in and pulled out at any time.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use midir::{Ignore, MidiInput, MidiInputConnection, MidiInputPort};

use super::{ClockMessage, Inbox, PortId, Selector, Signal};
use crate::scene::{Midi, MidiKind};

const CLIENT: &str = "grimoire";
const POLL_INTERVAL: Duration = Duration::from_millis(500);
const TICKS_PER_SIXTEENTH: u64 = 6;

/// `bytes` are one whole message.
pub fn decode(bytes: &[u8], port: PortId) -> Option<Signal> {
    let (&status, data) = bytes.split_first().filter(|(_, data)| data.is_ascii())?;
    let moved = |kind, number, value| Signal::Midi(Midi::new(kind, number, Some((status & 0x0f) + 1)), value);
    let joined = |low: u8, high: u8| u16::from(high) << 7 | u16::from(low);
    let clock = |message| Signal::Clock(port, message);
    Some(match (status, data) {
        (0x80..=0x8f, &[note, _]) => moved(MidiKind::Note, note, 0),
        (0x90..=0x9f, &[note, velocity]) => moved(MidiKind::Note, note, velocity.into()),
        (0xb0..=0xbf, &[controller, value]) => moved(MidiKind::Controller, controller, value.into()),
        (0xc0..=0xcf, &[program, ..]) => Signal::Scene(Selector::Number(program.into())),
        (0xe0..=0xef, &[low, high]) => moved(MidiKind::Bend, 0, joined(low, high)),
        (0xf2, &[low, high]) => {
            clock(ClockMessage::Locate(TICKS_PER_SIXTEENTH * u64::from(joined(low, high))))
        }
        (0xf8, _) => clock(ClockMessage::Tick),
        (0xfa, _) => clock(ClockMessage::Start),
        (0xfb, _) => clock(ClockMessage::Continue),
        (0xfc, _) => clock(ClockMessage::Stop),
        _ => return None,
    })
}

/// The wanted inputs that are plugged in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PortList {
    pub open: Vec<String>,
    /// The name of each input that did not open, and the cause.
    pub refused: Vec<(String, String)>,
}

/// The error says why MIDI is unavailable.
pub type Ports = Result<PortList, String>;

/// A thread that keeps the MIDI inputs open. The inputs are closed soon after this handle is dropped.
pub struct MidiInputs(Arc<Mutex<Option<Ports>>>);

/// The system's MIDI inputs, behind a trait so that tests can fake them.
trait MidiBackend {
    type Port: PartialEq;
    type Connection;

    /// Each input with its name. On Windows, only the two together tell the ports of one device apart.
    fn list(&mut self) -> Result<Vec<NamedPort<Self>>, String>;
    fn connect(&mut self, port: &Self::Port, id: PortId, inbox: Inbox) -> Result<Self::Connection, String>;
}

type NamedPort<S> = (<S as MidiBackend>::Port, String);

/// Keeps its clients, since CoreMIDI never frees one.
struct System {
    lister: Option<MidiInput>,
    /// The client of an attempt to connect that failed.
    spare: Option<MidiInput>,
}

fn client() -> Result<MidiInput, String> {
    // Check first, since ALSA would print its own error at every attempt.
    if cfg!(target_os = "linux") && std::fs::File::open("/dev/snd/seq").is_err() {
        return Err("ALSA's sequencer, /dev/snd/seq, is missing or closed to you".into());
    }
    MidiInput::new(CLIENT).map_err(|error| error.to_string())
}

impl MidiBackend for System {
    type Port = MidiInputPort;
    type Connection = MidiInputConnection<()>;

    fn list(&mut self) -> Result<Vec<(MidiInputPort, String)>, String> {
        let lister = match &mut self.lister {
            Some(lister) => lister,
            none => none.insert(client()?),
        };
        let named = |port| lister.port_name(&port).ok().map(|name| (port, name));
        Ok(lister.ports().into_iter().filter_map(named).collect())
    }

    fn connect(
        &mut self,
        port: &MidiInputPort,
        id: PortId,
        inbox: Inbox,
    ) -> Result<Self::Connection, String> {
        let mut client = self.spare.take().map_or_else(client, Ok)?;
        client.ignore(Ignore::SysexAndActiveSense);
        client.connect(port, CLIENT, move |_, bytes, ()| inbox.post(decode(bytes, id)), ()).map_err(|error| {
            let cause = error.to_string();
            self.spare = Some(error.into_inner());
            cause
        })
    }
}

struct Connections<S: MidiBackend> {
    backend: S,
    /// Substrings of the wanted inputs' names, in lower case. If there are none, every input is wanted.
    wanted: Vec<String>,
    inbox: Inbox,
    open: Vec<(NamedPort<S>, S::Connection)>,
    next_id: PortId,
}

impl<S: MidiBackend> Connections<S> {
    fn poll(&mut self) -> Ports {
        let mut present = self.backend.list()?;
        present.retain(|(_, name)| {
            self.wanted.is_empty() || self.wanted.iter().any(|part| name.to_lowercase().contains(part))
        });
        self.open.retain(|(input, _)| present.contains(input));
        let mut refused = Vec::new();
        for input in present {
            if self.open.iter().any(|(open, _)| *open == input) {
                continue;
            }
            match self.backend.connect(&input.0, self.next_id, self.inbox.clone()) {
                Ok(connection) => {
                    self.open.push((input, connection));
                    self.next_id += 1;
                }
                Err(cause) => refused.push((input.1, cause)),
            }
        }
        Ok(PortList { open: self.open.iter().map(|((_, name), _)| name.clone()).collect(), refused })
    }
}

impl MidiInputs {
    /// Opens the inputs whose names contain one of `names`, or all inputs if `names` is empty.
    ///
    /// Call this on the main thread: CoreMIDI reports new ports through the run loop of the thread that made the first
    /// client.
    pub fn open(names: &[String], inbox: Inbox, wake: Arc<dyn Fn() + Send + Sync>) -> Self {
        let midi_inputs = Self(Arc::default());
        let shared = Arc::downgrade(&midi_inputs.0);
        let wanted = names.iter().map(|name| name.to_lowercase()).collect();
        let backend = System { lister: client().ok(), spare: None };
        std::thread::spawn(move || {
            let mut connections = Connections { backend, wanted, inbox, open: Vec::new(), next_id: 0 };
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
        let midi =
            |kind, number, channel, value| Some(Signal::Midi(Midi::new(kind, number, Some(channel)), value));
        let clock = |message| Some(Signal::Clock(7, message));
        for (bytes, signal) in [
            (&[0xb0, 21, 127][..], midi(MidiKind::Controller, 21, 1, 127)),
            (&[0x9f, 60, 0], midi(MidiKind::Note, 60, 16, 0)),
            (&[0x82, 60, 64], midi(MidiKind::Note, 60, 3, 0)),
            (&[0xe1, 1, 64], midi(MidiKind::Bend, 0, 2, 8193)),
            (&[0xc5, 2], Some(Signal::Scene(Selector::Number(2)))),
            (&[0xf2, 0, 1], clock(ClockMessage::Locate(768))),
            (&[0xf8], clock(ClockMessage::Tick)),
            (&[0xfb], clock(ClockMessage::Continue)),
            (&[0xfc], clock(ClockMessage::Stop)),
            (&[0xb0, 21], None),
            (&[0xb0, 21, 200], None),
            (&[], None),
        ] {
            assert_eq!(decode(bytes, 7), signal, "{bytes:?}");
        }
    }

    /// Each connection holds a clone of the counter. Ports with the same first letter are of one device, and are equal.
    #[derive(Default)]
    struct FakeBackend {
        plugged: Vec<&'static str>,
        is_taken: bool,
        counter: Rc<()>,
    }

    impl MidiBackend for FakeBackend {
        type Port = u8;
        type Connection = Rc<()>;

        fn list(&mut self) -> Result<Vec<(u8, String)>, String> {
            Ok(self.plugged.iter().map(|name| (name.as_bytes()[0], name.to_string())).collect())
        }

        fn connect(&mut self, _: &u8, _: PortId, _: Inbox) -> Result<Rc<()>, String> {
            if self.is_taken { Err("in use".into()) } else { Ok(self.counter.clone()) }
        }
    }

    fn connections() -> Connections<FakeBackend> {
        let inbox = Inbox::new(Arc::new(|| {}));
        Connections {
            backend: FakeBackend::default(),
            wanted: vec!["nano".into()],
            inbox,
            open: Vec::new(),
            next_id: 0,
        }
    }

    #[test]
    fn a_controller_may_come_late_go_and_come_back() {
        let mut connections = connections();
        for (plugged, open) in [
            (vec!["Piano"], vec![]),
            (vec!["NanoPad", "Piano"], vec!["NanoPad"]),
            (vec!["NanoPad", "NanoPad 2"], vec!["NanoPad", "NanoPad 2"]),
            (vec![], vec![]),
            (vec!["NanoPad"], vec!["NanoPad"]),
        ] {
            connections.backend.plugged = plugged;
            assert_eq!(connections.poll().unwrap().open, open);
            assert_eq!(Rc::strong_count(&connections.backend.counter), 1 + open.len());
        }
    }

    #[test]
    fn a_port_that_another_program_holds_is_named_and_opened_once_it_is_free() {
        let mut connections = connections();
        connections.backend =
            FakeBackend { plugged: vec!["NanoPad"], is_taken: true, ..FakeBackend::default() };
        assert_eq!(connections.poll().unwrap().refused, [("NanoPad".into(), "in use".into())]);
        connections.backend.is_taken = false;
        assert_eq!(connections.poll(), Ok(PortList { open: vec!["NanoPad".into()], refused: Vec::new() }));
    }
}
