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

    /// Whether the value is zero, as when a pad is released.
    fn is_release(&self) -> bool {
        match self {
            Self::Uniform(_, numbers) | Self::Address(_, numbers) => numbers[..] == [0.0],
            Self::Midi(_, level) => *level == 0.0,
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
    /// except that a release does not replace a press.
    pub fn post(&self, signals: impl IntoIterator<Item = Signal>) {
        let now = Instant::now();
        let mut waiting = self.waiting();
        let was_empty = waiting.is_empty();
        for signal in signals {
            waiting.retain(|(older, _)| {
                !signal.has_target_of(older) || signal.is_release() && !older.is_release()
            });
            if waiting.len() == MAX_WAITING {
                waiting.pop_front();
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
        let note = |level| Signal::Midi(Midi { kind: MidiKind::Note, number: 1, channel: Some(1) }, level);
        inbox.post((0..=10_000).map(fader).chain([note(1.0), note(0.0), Signal::Tap]));
        assert_eq!(taken(&inbox), [fader(10_000), note(1.0), Signal::Tap]);
        assert_eq!(taken(&inbox), [note(0.0)]);
        assert!(inbox.is_empty());
    }
}
