//! Opens the window's MIDI and OSC ports, and applies their signals to the set.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use grimoire_diagnostics::{Diagnostic, list_of};

use super::Options;
use super::knobs::{LearnTarget, Movement};
use super::remote::{
    ClockMessage, Inbox, MidiInputs, PortList, Ports, Selector, Signal, listen, signals_of_pattern,
};
use super::set::Set;
use crate::app::code;
use crate::scene::Snapshot;

pub struct RemoteControl {
    pub inbox: Inbox,
    pub osc: Option<SocketAddr>,
    /// The MIDI inputs as they were last reported to the user.
    pub ports: Option<Ports>,
    /// The last signal, which the panel shows, since a wrong address is hard to find otherwise.
    pub last_signal: Option<String>,
    midi_inputs: Option<MidiInputs>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl RemoteControl {
    pub fn open(options: &Options, wake: Arc<dyn Fn() + Send + Sync>) -> Result<Self, Diagnostic> {
        let inbox = Inbox::new(wake.clone());
        let osc = options.osc.map(|address| listen(address, inbox.clone())).transpose()?;
        if let Some(address) = osc {
            (options.mention)(&format!("listening for OSC on {address}"));
        }
        Ok(Self { inbox, osc, ports: None, last_signal: None, midi_inputs: None, wake })
    }

    /// Opens MIDI once a scene has a use for it, and reports which inputs are plugged in.
    pub fn poll_midi(&mut self, set: &Set, options: &Options) {
        if self.midi_inputs.is_none() {
            let is_learning = set.slots.iter().any(|slot| slot.knobs.learn_target.is_some());
            let has_use = set.has_several_scenes()
                || set.slots.iter().any(|slot| slot.knobs.wants_midi() || !slot.tempos.is_empty());
            if !options.midi.is_empty() || is_learning || has_use && !options.build.load.is_untrusted {
                self.midi_inputs =
                    Some(MidiInputs::open(&options.midi, self.inbox.clone(), self.wake.clone()));
            }
        }
        let ports = self.midi_inputs.as_ref().and_then(MidiInputs::ports);
        if ports == self.ports {
            return;
        }
        let earlier = std::mem::replace(&mut self.ports, ports);
        let is_expected = !options.midi.is_empty() || earlier.is_some();
        let warn = |message| (options.tell)(&Diagnostic::warning(code::REMOTE_UNAVAILABLE, message).into());
        match &self.ports {
            Some(Ok(PortList { open, refused })) => {
                for (name, cause) in refused {
                    warn(format!(
                        "cannot open the MIDI input `{name}`, which another program may hold: {cause}"
                    ));
                }
                if !open.is_empty() {
                    let names = list_of(open.iter().map(String::as_str), "and");
                    (options.mention)(&format!("listening for MIDI on {names}"));
                } else if is_expected && refused.is_empty() {
                    (options.mention)("waiting for a MIDI controller to be plugged in");
                }
            }
            Some(Err(cause)) if is_expected => warn(format!("there is no MIDI: {cause}")),
            _ => {}
        }
    }

    /// Applies the signals that have arrived since the last frame.
    pub fn deliver(&mut self, set: &mut Set) {
        let mut last = None;
        for (signal, at) in self.inbox.take() {
            let is_handled = apply_signal(set, &signal, at);
            if !matches!(signal, Signal::Clock(_, ClockMessage::Tick)) {
                last = Some((signal, is_handled));
            }
        }
        if let Some((signal, is_handled)) = last {
            self.last_signal = Some(format!(
                "{}{}",
                describe(&signal),
                if is_handled { "" } else { ", which nothing takes" }
            ));
        }
    }
}

fn describe(signal: &Signal) -> String {
    match signal {
        Signal::Uniform(name, numbers) => format!("/uniform/{name} {numbers:.3?}"),
        Signal::Address(address, numbers) => format!("{address} {numbers:.3?}"),
        Signal::Pattern(message) => message.addr.clone(),
        Signal::Midi(midi, value) => format!("{midi} at {value}"),
        Signal::Scene(Selector::Name(name)) | Signal::Snapshot(Selector::Name(name)) => {
            format!("the name {name}")
        }
        Signal::Scene(Selector::Number(number)) => format!("scene {number}"),
        Signal::Snapshot(Selector::Number(number)) => format!("snapshot {number}"),
        Signal::Scene(_) | Signal::Snapshot(_) => "next".into(),
        Signal::Play => "/play".into(),
        Signal::Pause => "/pause".into(),
        Signal::Time(seconds) => format!("/time {seconds:.2}"),
        Signal::Tap => "/tap".into(),
        Signal::Clock(..) => "a MIDI clock".into(),
    }
}

/// Applies a signal, and returns whether anything took it. Hidden scenes get their bound signals too, so that no value
/// jumps at a switch.
pub fn apply_signal(set: &mut Set, signal: &Signal, at: Instant) -> bool {
    let mut is_handled = true;
    match signal {
        Signal::Uniform(name, numbers) => {
            let slot = set.current_slot();
            is_handled = slot.knobs.set_named(name, numbers, &mut slot.inputs.values);
        }
        Signal::Address(address, numbers) => {
            is_handled = false;
            for slot in &mut set.slots {
                is_handled |= slot.knobs.apply_osc(address, numbers, &mut slot.inputs.values);
            }
            if !is_handled && let Some(signal) = signal_of_button(address) {
                let is_release = numbers.first() == Some(&0.0);
                return is_release || apply_signal(set, &signal, at);
            }
        }
        Signal::Pattern(message) => {
            is_handled = false;
            for signal in signals_of_pattern(message, addresses_of_controls(set)) {
                is_handled |= apply_signal(set, &signal, at);
            }
        }
        &Signal::Midi(sender, value) => {
            let movement = set.knob_positions.update(sender, value, at);
            is_handled = apply_movement(set, &movement);
        }
        Signal::Play | Signal::Pause => {
            let timeline = &mut set.current_slot().timeline;
            if timeline.is_playing != (*signal == Signal::Play) {
                timeline.set_playing(!timeline.is_playing);
            }
        }
        &Signal::Time(seconds) => set.current_slot().timeline.scrub_to(seconds),
        Signal::Scene(selector) => is_handled = set.ask_for(selector),
        Signal::Snapshot(selector) => {
            let slot = set.current_slot();
            let mut snapshots = slot.knobs.snapshots.iter().enumerate();
            let chosen = snapshots.position(|(number, snapshot)| {
                *selector == Selector::Number(number) || *selector == Selector::Name(snapshot.name.clone())
            });
            is_handled = chosen.is_some();
            if let Some(number) = chosen {
                slot.knobs.recall(number, &mut slot.inputs.values);
            }
        }
        Signal::Tap => set.metronome.tap(at),
        &Signal::Clock(port, message) => {
            set.metronome.hear(port, message, at);
            return true;
        }
    }
    if is_handled {
        set.current_slot().timeline.redraw();
    }
    is_handled
}

/// `/scene/N` and `/snapshot/N` are buttons, and so are `/scene/next` and `/scene/previous`.
fn signal_of_button(address: &str) -> Option<Signal> {
    match address.rsplit_once('/')? {
        ("/scene", "next") => Some(Signal::Scene(Selector::Next)),
        ("/scene", "previous") => Some(Signal::Scene(Selector::Previous)),
        ("/scene", number) => Some(Signal::Scene(Selector::Number(number.parse().ok()?))),
        ("/snapshot", number) => Some(Signal::Snapshot(Selector::Number(number.parse().ok()?))),
        _ => None,
    }
}

/// The OSC addresses that reach a control now.
fn addresses_of_controls(set: &Set) -> BTreeSet<String> {
    let own = set.slots[set.current].knobs.controls.iter();
    let all = set.slots.iter().flat_map(|slot| &slot.knobs.controls);
    let bound = all.filter_map(|control| Some(control.remote.osc.as_ref()?.address.clone()));
    own.map(|control| format!("/uniform/{}", control.name.replace('.', "/"))).chain(bound).collect()
}

fn apply_movement(set: &mut Set, movement: &Movement) -> bool {
    let slot = set.current_slot();
    let is_bound = |snapshot: &Snapshot| snapshot.midi.is_some_and(|midi| midi.hears(movement.sender));
    let recalled = slot.knobs.snapshots.iter().position(is_bound);
    let is_learning = matches!(slot.knobs.learn_target, Some(LearnTarget::Snapshot(_)));
    if movement.value > 0
        && !is_learning
        && let Some(number) = recalled
    {
        slot.knobs.recall(number, &mut slot.inputs.values);
    }
    let mut is_handled = recalled.is_some() || is_learning;
    for slot in &mut set.slots {
        is_handled |= slot.knobs.apply_midi(movement, &mut slot.inputs.values);
    }
    is_handled
}
