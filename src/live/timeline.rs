//! Which moment the window shows: playing, paused, stepped or scrubbed.

use std::time::Instant;

use crate::gpu::Moment;
use crate::input::{Clock, Frame};

/// How much of the frame rate each new frame makes up.
const RATE_WEIGHT: f64 = 0.05;

pub struct Timeline {
    pub is_playing: bool,
    clock: Clock,
    has_fixed_step: bool,
    /// What is shown.
    pub frame: Frame,
    /// What is to be drawn even while paused.
    due: Option<Moment>,
    /// When the frame was, if the scene has played without a break since.
    shown_at: Option<Instant>,
}

impl Timeline {
    pub fn new(fixed_rate: Option<f64>) -> Self {
        let clock = Clock { rate: fixed_rate.unwrap_or(Clock::default().rate), ..Clock::default() };
        let (frame, has_fixed_step) = (clock.frame(0), fixed_rate.is_some());
        Self { is_playing: true, clock, has_fixed_step, frame, due: Some(Moment::First), shown_at: None }
    }

    pub fn has_work(&self) -> bool {
        self.is_playing || self.due.is_some()
    }

    pub fn set_playing(&mut self, is_playing: bool) {
        (self.is_playing, self.shown_at) = (is_playing, None);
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
        self.frame.time = time.max(0.0);
        self.redraw();
    }

    /// Moves on to what is to be drawn now, if anything is.
    pub fn tick(&mut self, now: Instant, is_time_for_next: bool) -> Option<Moment> {
        let moment = match self.due.take() {
            Some(Moment::Same) | None if self.is_playing && is_time_for_next => Moment::Next,
            due => due?,
        };
        let earlier = std::mem::replace(&mut self.shown_at, self.is_playing.then_some(now));
        let elapsed = earlier.filter(|_| !self.has_fixed_step).map(|earlier| (now - earlier).as_secs_f64());
        let frame = &mut self.frame;
        match moment {
            Moment::First => *frame = self.clock.frame(0),
            Moment::Next => {
                frame.number += 1;
                frame.time_delta = elapsed.unwrap_or(1.0 / self.clock.rate);
                frame.time += frame.time_delta;
                frame.rate = 1.0 / ((1.0 - RATE_WEIGHT) / frame.rate + RATE_WEIGHT * frame.time_delta);
            }
            Moment::Same => return Some(moment),
        }
        frame.date = jiff::Zoned::now().datetime();
        Some(moment)
    }
}
