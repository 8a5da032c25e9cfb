//! The tempo and phase that taps or a MIDI clock give. A scene's beat count catches up by running faster or slower, and
//! never jumps.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::remote::{ClockMessage, PortId};

const TICKS_PER_BEAT: f64 = 24.0;
const BEATS_PER_BAR: f64 = 4.0;
const KEPT_TAPS: usize = 8;
const KEPT_TICKS: usize = 97;
/// With fewer ticks, the jitter of a MIDI cable would distort the tempo.
const LEAST_TICKS: usize = 12;
/// The shortest and the longest interval between taps. A quicker tap is a bounce, and a slower tap starts a new series.
const TAP_INTERVALS: [Duration; 2] = [Duration::from_millis(150), Duration::from_secs(2)];
const LONGEST_TICK: Duration = Duration::from_millis(250);
const MAX_BEATS_PER_SECOND: f64 = 20.0;
/// While a beat count catches up, it runs at most this fraction faster or slower.
const MAX_CORRECTION: f64 = 0.5;
/// How fast a beat count corrects its phase error, in multiples of that error for each beat.
const CORRECTION_PER_BEAT: f64 = 3.0;

/// A phase reference: at the instant `at`, the beat count should have been `beats`, modulo `period`.
#[derive(Clone, Copy)]
struct Anchor {
    at: Instant,
    beats: f64,
    period: f64,
}

/// The MIDI input whose clock is followed.
struct Master {
    port: PortId,
    heard_at: Instant,
    /// `None` until the clock has started or stopped.
    is_running: Option<bool>,
}

#[derive(Default)]
pub struct Metronome {
    master: Option<Master>,
    /// The MIDI clock has stopped, and no tap has come since.
    is_held: bool,
    taps: VecDeque<Instant>,
    ticks: VecDeque<Instant>,
    /// The song position of the next tick, once the MIDI clock has sent a start or a position.
    next_tick: Option<u64>,
    beats_per_second: Option<f64>,
    anchor: Option<Anchor>,
}

/// Appends an instant to a series of taps or ticks. Returns their rate per second, once the series has `least` entries.
fn add_to_series(
    series: &mut VecDeque<Instant>,
    at: Instant,
    longest_gap: Duration,
    [least, most]: [usize; 2],
) -> Option<f64> {
    if series.back().is_some_and(|last| at.duration_since(*last) > longest_gap) {
        series.clear();
    }
    if series.len() == most {
        series.pop_front();
    }
    series.push_back(at);
    let seconds = at.duration_since(series[0]).as_secs_f64();
    (series.len() >= least && seconds > 0.0).then(|| (series.len() - 1) as f64 / seconds)
}

impl Metronome {
    /// A single tap sets the phase. Further taps also set the tempo.
    pub fn tap(&mut self, at: Instant) {
        let [shortest, longest] = TAP_INTERVALS;
        if self.taps.back().is_some_and(|last| at.duration_since(*last) < shortest) {
            return;
        }
        self.beats_per_second =
            add_to_series(&mut self.taps, at, longest, [2, KEPT_TAPS]).or(self.beats_per_second);
        self.anchor = Some(Anchor { at, beats: 0.0, period: 1.0 });
        self.is_held = false;
    }

    /// Follows one port. Another takes its place if it falls silent, or if the other starts while it is not running.
    pub fn hear(&mut self, port: PortId, message: ClockMessage, at: Instant) {
        let starts = matches!(message, ClockMessage::Start | ClockMessage::Continue);
        let master = match &mut self.master {
            Some(master) if master.port == port => master,
            Some(_) if message == ClockMessage::Stop => return,
            Some(master)
                if at - master.heard_at <= LONGEST_TICK && !(starts && master.is_running != Some(true)) =>
            {
                return;
            }
            other => {
                self.ticks.clear();
                (self.next_tick, self.is_held) = (None, false);
                other.insert(Master { port, heard_at: at, is_running: None })
            }
        };
        master.heard_at = at;
        match message {
            ClockMessage::Tick => {
                let is_running = master.is_running != Some(false);
                return self.tick(at, is_running);
            }
            ClockMessage::Locate(tick) => {
                self.next_tick = Some(tick);
                return;
            }
            ClockMessage::Start => self.next_tick = Some(0),
            ClockMessage::Stop => self.anchor = None,
            ClockMessage::Continue => {}
        }
        master.is_running = Some(starts);
        self.is_held = !starts;
    }

    /// Many clocks tick while they are stopped. Such ticks give the tempo, but do not move the song position.
    fn tick(&mut self, at: Instant, is_running: bool) {
        if let Some(ticks_per_second) =
            add_to_series(&mut self.ticks, at, LONGEST_TICK, [LEAST_TICKS, KEPT_TICKS])
        {
            let beats_per_second = (ticks_per_second / TICKS_PER_BEAT).min(MAX_BEATS_PER_SECOND);
            // Move the anchor up to now at the old tempo, so that a change of tempo does not shift a tapped phase.
            if let Some((anchor, earlier)) = self.anchor.as_mut().zip(self.beats_per_second) {
                anchor.beats += at.duration_since(anchor.at).as_secs_f64() * earlier;
                anchor.at = at;
            }
            self.beats_per_second = Some(beats_per_second);
        }
        if is_running && let Some(tick) = &mut self.next_tick {
            self.anchor = Some(Anchor { at, beats: *tick as f64 / TICKS_PER_BEAT, period: BEATS_PER_BAR });
            *tick += 1;
        }
    }

    /// `None` until taps or a MIDI clock have given a tempo.
    pub fn beats_per_minute(&self) -> Option<f64> {
        self.beats_per_second.map(|rate| 60.0 * rate)
    }

    /// Advances a beat count by `seconds` of scene time. `tempo` is the scene's own, in beats per minute. `now` is
    /// `None` for a scrub, which gets no phase correction.
    pub fn advance(&self, beats: f64, tempo: f64, seconds: f64, now: Option<Instant>) -> f64 {
        if self.is_held && now.is_some() {
            return beats;
        }
        let rate = self.beats_per_second.unwrap_or(tempo / 60.0);
        let step = seconds * rate;
        let (anchor, now) = match (self.anchor, now) {
            (Some(anchor), Some(now)) if step > 0.0 => (anchor, now),
            _ => return beats + step,
        };
        let ahead = anchor.beats + now.duration_since(anchor.at).as_secs_f64() * rate - (beats + step);
        let error = ahead - anchor.period * (ahead / anchor.period).round();
        let correction = error * (CORRECTION_PER_BEAT * step).min(1.0);
        beats + step + correction.clamp(-MAX_CORRECTION * step, MAX_CORRECTION * step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The beat count in each frame at 60 fps, for a scene of 120 BPM. `hear` is called every millisecond.
    fn counts(seconds: u32, mut hear: impl FnMut(&mut Metronome, u32, Instant)) -> Vec<f64> {
        let start = Instant::now();
        let mut metronome = Metronome::default();
        let mut counts = vec![0.0];
        for millisecond in 1..=1000 * seconds {
            let now = start + Duration::from_millis(millisecond.into());
            hear(&mut metronome, millisecond, now);
            if millisecond * 60 / 1000 >= counts.len() as u32 {
                counts.push(metronome.advance(counts[counts.len() - 1], 120.0, 1.0 / 60.0, Some(now)));
            }
        }
        counts
    }

    fn assert_smooth(counts: &[f64]) {
        let steps = counts.windows(2).map(|pair| pair[1] - pair[0]);
        assert!(steps.clone().all(|step| (0.01..0.07).contains(&step)), "{:?}", steps.collect::<Vec<_>>());
    }

    #[test]
    fn taps_give_their_tempo_and_their_place_with_no_jump() {
        let counts = counts(10, |metronome, millisecond, now| {
            if [1200, 1210, 1800, 2400, 3000].contains(&millisecond) {
                metronome.tap(now);
            }
        });
        assert_smooth(&counts);
        assert!((counts[60] - 2.0).abs() < 1e-9);
        assert!((counts[540] - counts[360] - 5.0).abs() < 0.01);
        assert!((counts[540] - counts[540].round()).abs() < 0.01, "{}", counts[540]);
    }

    #[test]
    fn a_jittery_clock_that_starts_gives_its_bars() {
        let counts = counts(20, |metronome, millisecond, now| {
            if millisecond == 990 {
                metronome.hear(0, ClockMessage::Start, now);
            }
            // 125 beats a minute, with every third tick 2 ms late.
            if millisecond % 20 == if millisecond / 20 % 3 == 0 { 2 } else { 0 } {
                metronome.hear(0, ClockMessage::Tick, now);
            }
        });
        assert_smooth(&counts);
        let off = (counts[1200] - 19.0 * 125.0 / 60.0).rem_euclid(4.0);
        assert!(off.min(4.0 - off) < 0.02, "{off}");
    }

    #[test]
    fn a_clock_that_ticks_while_it_is_stopped_keeps_its_bar_and_another_port_is_ignored() {
        let counts = counts(20, |metronome, millisecond, now| {
            match millisecond {
                10 => metronome.hear(0, ClockMessage::Start, now),
                5010 => metronome.hear(0, ClockMessage::Stop, now),
                6110 => metronome.hear(0, ClockMessage::Continue, now),
                9000 => metronome.hear(1, ClockMessage::Start, now),
                9500 => metronome.hear(1, ClockMessage::Stop, now),
                _ => {}
            }
            for (port, interval) in [(0, 20), (1, 31)] {
                if millisecond % interval == 0 {
                    metronome.hear(port, ClockMessage::Tick, now);
                }
            }
        });
        assert_eq!(counts[305], counts[360]);
        assert_smooth(&counts[370..]);
        let played_seconds = 20.0 - 0.02 - 1.1;
        assert!((counts[1200] - played_seconds * 125.0 / 60.0).abs() < 0.02, "{}", counts[1200]);
    }
}
