//! Opens the window's MIDI and OSC ports, and applies their signals to the set.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use grimoire_diagnostics::{Diagnostic, list_of};

use super::Options;
use super::knobs::LearnTarget;
use super::remote::{Choice, Controllers, Inbox, Ports, Signal, listen};
use super::set::Set;
use crate::scene::Midi;

pub struct Remote {
    pub inbox: Inbox,
    pub osc: Option<SocketAddr>,
    /// The MIDI inputs as they were last reported to the user.
    pub ports: Option<Ports>,
    /// The last signal, which the panel shows, since a wrong address is hard to find otherwise.
    pub last_heard: Option<String>,
    controllers: Option<Controllers>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Remote {
    pub fn open(options: &Options, wake: Arc<dyn Fn() + Send + Sync>) -> Result<Self, Diagnostic> {
        let inbox = Inbox::new(wake.clone());
        let osc = options.osc.map(|address| listen(address, inbox.clone())).transpose()?;
        if let Some(address) = osc {
            (options.mention)(&format!("listening for OSC on {address}"));
        }
        Ok(Self { inbox, osc, ports: None, last_heard: None, controllers: None, wake })
    }

    /// Opens MIDI once a scene has a use for it, and reports which inputs are plugged in.
    pub fn look_after_midi(&mut self, set: &Set, options: &Options) {
        if self.controllers.is_none() {
            let is_learning = set.shows.iter().any(|show| show.knobs.learn_target.is_some());
            let has_use = set.shows.len() > 1
                || set.shows.iter().any(|show| show.knobs.wants_midi() || !show.tempos.is_empty());
            if !options.midi.is_empty() || is_learning || has_use && !options.load.is_untrusted {
                self.controllers =
                    Some(Controllers::open(&options.midi, self.inbox.clone(), self.wake.clone()));
            }
        }
        let ports = self.controllers.as_ref().and_then(Controllers::ports);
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
                &Diagnostic::warning(grimoire_diagnostics::code::TODO, format!("there is no MIDI: {cause}"))
                    .into(),
            ),
            _ => {}
        }
    }

    /// Applies the signals that have arrived since the last frame.
    pub fn deliver(&mut self, set: &mut Set) {
        let mut last = None;
        for (signal, at) in self.inbox.take() {
            let is_heard = obey(set, &signal, at);
            if !matches!(signal, Signal::Tick) {
                last = Some((signal, is_heard));
            }
        }
        if let Some((signal, is_heard)) = last {
            self.last_heard =
                Some(format!("{}{}", describe(&signal), if is_heard { "" } else { ", which nothing takes" }));
        }
    }
}

fn describe(signal: &Signal) -> String {
    match signal {
        Signal::Uniform(name, numbers) => format!("/uniform/{name} {numbers:.3?}"),
        Signal::Address(address, numbers) => format!("{address} {numbers:.3?}"),
        Signal::Midi(midi, level) => format!("{midi} at {:.0}", level * 127.0),
        Signal::Scene(Choice::Name(name)) | Signal::Snapshot(Choice::Name(name)) => {
            format!("the name {name}")
        }
        Signal::Scene(Choice::Number(number)) => format!("scene {number}"),
        Signal::Snapshot(Choice::Number(number)) => format!("snapshot {number}"),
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
pub fn obey(set: &mut Set, signal: &Signal, at: Instant) -> bool {
    let mut is_heard = true;
    match signal {
        Signal::Uniform(name, numbers) => {
            let show = set.show();
            is_heard = show.knobs.set_named(name, numbers, &mut show.inputs.values);
        }
        Signal::Address(address, numbers) => {
            is_heard = false;
            for show in &mut set.shows {
                is_heard |= show.knobs.hear_address(address, numbers, &mut show.inputs.values);
            }
        }
        &Signal::Midi(sender, level) => is_heard = obey_midi(set, sender, level),
        Signal::Play | Signal::Pause => {
            let timeline = &mut set.show().timeline;
            if timeline.is_playing != (*signal == Signal::Play) {
                timeline.set_playing(!timeline.is_playing);
            }
        }
        &Signal::Time(seconds) => set.show().timeline.scrub_to(seconds),
        Signal::Scene(choice) => is_heard = set.ask_for(choice),
        Signal::Snapshot(choice) => {
            let show = set.show();
            let mut snapshots = show.knobs.snapshots.iter().enumerate();
            let chosen = snapshots.position(|(number, snapshot)| {
                *choice == Choice::Number(number) || *choice == Choice::Name(snapshot.name.clone())
            });
            is_heard = chosen.is_some();
            if let Some(number) = chosen {
                show.knobs.recall(number, &mut show.inputs.values);
            }
        }
        Signal::Tap => set.metronome.tap(at),
        Signal::Tick => {
            set.metronome.tick(at);
            return true;
        }
        &Signal::Locate(tick) => set.metronome.locate(tick),
    }
    if is_heard {
        set.show().timeline.redraw();
    }
    is_heard
}

fn obey_midi(set: &mut Set, sender: Midi, level: f64) -> bool {
    let show = set.show();
    let mut is_heard = false;
    if level > 0.0 {
        let is_for_snapshot = matches!(show.knobs.learn_target, Some(LearnTarget::Snapshot(_)));
        show.knobs.learn(sender);
        let recalled = show
            .knobs
            .snapshots
            .iter()
            .position(|snapshot| snapshot.midi.is_some_and(|midi| midi.hears(sender)));
        is_heard = recalled.is_some();
        if let Some(number) = recalled.filter(|_| !is_for_snapshot) {
            show.knobs.recall(number, &mut show.inputs.values);
        }
    }
    for show in &mut set.shows {
        is_heard |= show.knobs.hear_midi(sender, level, &mut show.inputs.values);
    }
    is_heard
}
