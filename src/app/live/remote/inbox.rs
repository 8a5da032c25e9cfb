//! A bounded queue that carries signals from the MIDI and OSC threads to the next frame.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::Signal;
use crate::scene::MidiKind;

/// Past this many signals, the oldest are dropped.
const MAX_WAITING: usize = 1024;

type Waiting = VecDeque<(Signal, Instant)>;

/// Clones share one queue.
#[derive(Clone)]
pub struct Inbox {
    waiting: Arc<Mutex<Waiting>>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Signal {
    fn has_target_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Uniform(one, _), Self::Uniform(other, _))
            | (Self::Address(one, _), Self::Address(other, _)) => one == other,
            (Self::Midi(one, _), Self::Midi(other, _)) => one == other,
            (Self::Time(_), Self::Time(_)) => true,
            _ => false,
        }
    }

    /// Whether every message counts, and not just the newest. An endless knob sends clicks, and a 14-bit one sends pairs.
    fn is_cumulative(&self) -> bool {
        matches!(self, Self::Midi(midi, _) if midi.kind == MidiKind::Controller)
    }

    /// Whether the value is zero, as when a pad is released.
    fn is_release(&self) -> bool {
        match self {
            Self::Uniform(_, numbers) | Self::Address(_, numbers) => numbers[..] == [0.0],
            Self::Midi(_, value) => *value == 0,
            _ => false,
        }
    }

    /// Whether this signal must wait for the next frame. A note's release never shares a frame with its press, so that
    /// the shortest hit still shows.
    fn waits_after(&self, earlier: &Self) -> bool {
        matches!(self, Self::Midi(midi, _) if midi.kind == MidiKind::Note)
            && self.is_release()
            && self.has_target_of(earlier)
    }
}

impl Inbox {
    /// `wake` is called whenever a signal arrives in an empty inbox.
    pub fn new(wake: Arc<dyn Fn() + Send + Sync>) -> Self {
        Self { waiting: Arc::default(), wake }
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues signals atomically, so that one frame gets them all. A signal replaces older values for the same target,
    /// unless it is cumulative. A release does not replace a press.
    pub fn post(&self, signals: impl IntoIterator<Item = Signal>) {
        let now = Instant::now();
        let mut waiting = self.waiting();
        let was_empty = waiting.is_empty();
        for signal in signals {
            if !signal.is_cumulative() {
                waiting.retain(|(older, _)| {
                    !signal.has_target_of(older) || signal.is_release() && !older.is_release()
                });
            }
            if waiting.len() == MAX_WAITING {
                // A knob that floods the queue pushes out its own messages.
                let oldest = waiting.iter().position(|(older, _)| signal.has_target_of(older));
                waiting.remove(oldest.unwrap_or(0));
            }
            waiting.push_back((signal, now));
        }
        if was_empty && !waiting.is_empty() {
            (self.wake)();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting().is_empty()
    }

    /// Takes the signals for this frame, each with its time of arrival.
    pub fn take(&self) -> Vec<(Signal, Instant)> {
        let mut waiting = self.waiting();
        let mut taken = Vec::<(Signal, Instant)>::new();
        for (signal, at) in std::mem::take(&mut *waiting) {
            if taken.iter().any(|(earlier, _)| signal.waits_after(earlier)) {
                waiting.push_back((signal, at));
            } else {
                taken.push((signal, at));
            }
        }
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Midi;

    fn taken(inbox: &Inbox) -> Vec<Signal> {
        inbox.take().into_iter().map(|(signal, _)| signal).collect()
    }

    #[test]
    fn a_flood_leaves_the_newest_values_and_a_short_note_lasts_a_frame() {
        let inbox = Inbox::new(Arc::new(|| {}));
        let fader = |level: u32| Signal::Uniform("a".into(), vec![level.into()]);
        inbox.post((0..50_000).map(|number| Signal::Address(format!("/{number}"), Vec::new())));
        assert_eq!(taken(&inbox).len(), MAX_WAITING);
        let note = |level| Signal::Midi(Midi::new(MidiKind::Note, 1, Some(1)), level);
        inbox.post((0..=10_000).map(fader).chain([note(127), note(0), Signal::Tap]));
        assert_eq!(taken(&inbox), [fader(10_000), note(127), Signal::Tap]);
        assert_eq!(taken(&inbox), [note(0)]);
        assert!(inbox.is_empty());
        let click = Signal::Midi(Midi::new(MidiKind::Controller, 1, Some(1)), 1);
        inbox.post([Signal::Tap].into_iter().chain(vec![click.clone(); 2 * MAX_WAITING]));
        assert_eq!(taken(&inbox), [vec![Signal::Tap], vec![click; MAX_WAITING - 1]].concat());
    }
}
