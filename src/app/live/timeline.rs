//! A scene's time in the window: playing, paused, stepped or scrubbed.

use std::time::Instant;

use crate::build::plan::Moment;
use crate::render::{Clock, Frame};
use crate::scene::MAX_SHOW_SECONDS;

/// The weight of each new frame in the smoothed frame rate.
const RATE_WEIGHT: f64 = 0.05;

fn smoothed(rate: f64, frame_seconds: f64) -> f64 {
    1.0 / ((1.0 - RATE_WEIGHT) / rate + RATE_WEIGHT * frame_seconds)
}

fn first_frame(clock: &Clock) -> Frame {
    Frame { wraps: true, ..clock.frame(0) }
}

pub struct Timeline {
    pub is_playing: bool,
    clock: Clock,
    has_fixed_step: bool,
    /// The frame that is shown.
    pub frame: Frame,
    /// Frames per second of the wall clock. With a fixed step, shaders are told the fixed rate instead.
    pub achieved_rate: f64,
    /// A frame that must be drawn even while paused.
    due: Option<Moment>,
    /// When the last frame was shown, if the scene has played without a break since then.
    shown_at: Option<Instant>,
}

impl Timeline {
    /// `start` is the time of the first frame, in seconds.
    pub fn new(start: f64, fixed_rate: Option<f64>) -> Self {
        let clock = Clock { start, rate: fixed_rate.unwrap_or(Clock::default().rate), ..Clock::default() };
        let frame = first_frame(&clock);
        let has_fixed_step = fixed_rate.is_some();
        let achieved_rate = clock.rate;
        let due = Some(Moment::First);
        Self { is_playing: true, clock, has_fixed_step, frame, achieved_rate, due, shown_at: None }
    }

    pub fn has_work(&self) -> bool {
        self.is_playing || self.due.is_some()
    }

    pub fn set_playing(&mut self, is_playing: bool) {
        self.is_playing = is_playing;
        self.shown_at = None;
    }

    pub fn restart(&mut self) {
        self.due = Some(Moment::First);
    }

    pub fn redraw(&mut self) {
        self.due.get_or_insert(Moment::Same);
    }

    pub fn step_forward(&mut self) {
        self.set_playing(false);
        self.due = self.due.filter(|due| *due == Moment::First).or(Some(Moment::Next));
    }

    pub fn step_back(&mut self) {
        self.set_playing(false);
        self.frame.number = self.frame.number.saturating_sub(1);
        self.scrub_to(self.frame.time - 1.0 / self.clock.rate);
    }

    pub fn scrub_to(&mut self, time: f64) {
        self.frame.time = time.clamp(self.clock.start.min(0.0), MAX_SHOW_SECONDS);
        self.redraw();
    }

    /// Advances the time, and returns what to draw now, if anything.
    pub fn tick(&mut self, now: Instant, is_time_for_next: bool) -> Option<Moment> {
        let moment = match self.due.take() {
            Some(Moment::Same) | None if self.is_playing && is_time_for_next => Moment::Next,
            due => due?,
        };
        let earlier = std::mem::replace(&mut self.shown_at, self.is_playing.then_some(now));
        let elapsed = earlier.map(|earlier| (now - earlier).as_secs_f64());
        let frame = &mut self.frame;
        match moment {
            Moment::First => *frame = first_frame(&self.clock),
            Moment::Next => {
                frame.number += 1;
                let step = 1.0 / self.clock.rate;
                frame.time_delta = if self.has_fixed_step { step } else { elapsed.unwrap_or(step) };
                frame.time += frame.time_delta;
                frame.rate = smoothed(frame.rate, frame.time_delta);
                self.achieved_rate = smoothed(self.achieved_rate, elapsed.unwrap_or(frame.time_delta));
            }
            Moment::Same => return Some(moment),
        }
        frame.date = jiff::Zoned::now().datetime();
        Some(moment)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_fixed_step_that_falls_behind_keeps_its_time_and_knows_its_real_rate() {
        let mut timeline = Timeline::new(0.0, Some(30.0));
        let start = Instant::now();
        for number in 0..=300 {
            timeline.tick(start + number * Duration::from_millis(200), true);
        }
        let seen = [timeline.frame.time, timeline.frame.rate, timeline.achieved_rate];
        assert_eq!(seen.map(|number| format!("{number:.3}")), ["10.000", "30.000", "5.000"]);
    }
}
