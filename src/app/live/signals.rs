//! Opens the window's MIDI and OSC ports, and applies their signals to the set.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use grimoire_diagnostics::{Diagnostic, list_of};

use super::Options;
use super::knobs::LearnTarget;
use super::remote::{Inbox, MidiInputs, Ports, Selector, Signal, listen};
use super::set::Set;
use crate::app::code;
use crate::scene::Midi;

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
            let has_use = set.slots.len() > 1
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
        match &self.ports {
            Some(Ok(names)) if !names.is_empty() => {
                (options.mention)(&format!(
                    "listening for MIDI on {}",
                    list_of(names.iter().map(String::as_str), "and")
                ));
            }
            Some(Ok(_)) if is_expected => (options.mention)("waiting for a MIDI controller to be plugged in"),
            Some(Err(cause)) if is_expected => (options.tell)(
                &Diagnostic::warning(code::REMOTE_UNAVAILABLE, format!("there is no MIDI: {cause}")).into(),
            ),
            _ => {}
        }
    }

    /// Applies the signals that have arrived since the last frame.
    pub fn deliver(&mut self, set: &mut Set) {
        let mut last = None;
        for (signal, at) in self.inbox.take() {
            let is_handled = apply_signal(set, &signal, at);
            if !matches!(signal, Signal::Tick) {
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
        Signal::Midi(midi, level) => format!("{midi} at {:.0}", level * 127.0),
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
        Signal::Tick | Signal::Locate(_) => "a MIDI clock".into(),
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
        }
        &Signal::Midi(sender, level) => is_handled = apply_midi_signal(set, sender, level),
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
        Signal::Tick => {
            set.metronome.tick(at);
            return true;
        }
        &Signal::Locate(tick) => set.metronome.locate(tick),
    }
    if is_handled {
        set.current_slot().timeline.redraw();
    }
    is_handled
}

fn apply_midi_signal(set: &mut Set, sender: Midi, level: f64) -> bool {
    let slot = set.current_slot();
    let mut is_handled = false;
    if level > 0.0 {
        let is_for_snapshot = matches!(slot.knobs.learn_target, Some(LearnTarget::Snapshot(_)));
        slot.knobs.learn(sender);
        let recalled = slot
            .knobs
            .snapshots
            .iter()
            .position(|snapshot| snapshot.midi.is_some_and(|midi| midi.hears(sender)));
        is_handled = recalled.is_some();
        if !is_for_snapshot && let Some(number) = recalled {
            slot.knobs.recall(number, &mut slot.inputs.values);
        }
    }
    for slot in &mut set.slots {
        is_handled |= slot.knobs.apply_midi(sender, level, &mut slot.inputs.values);
    }
    is_handled
}
