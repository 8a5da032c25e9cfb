//! The resolution of a scene as a fraction of the window's, and the rule of `--scale auto`.
//!
//! The scale falls as soon as frames are late. It rises only when the measured cost of a frame says that the next step will
//! fit, and a step that has failed is tried again ever more rarely.

use std::time::{Duration, Instant};

use super::trial::{FrameCost, MAX_FIRST_FRAME_SECONDS, SceneCost};

/// Each step down leaves this fraction of the pixels.
const STEP_AREA: f64 = std::f64::consts::FRAC_1_SQRT_2;
/// This step is an eighth along each side.
const LAST_STEP: i32 = 12;
/// The scene gets this fraction of a frame's time. The rest is for showing it, and for its heavier moments.
const BUDGET: f64 = 0.6;
/// Frames are late if they come at intervals this much longer than the display's.
const LATE: f64 = 1.08;
const FAR_TOO_LATE: f64 = 2.2;
/// Frames are judged in groups that last at least this long, and have at least this many.
const GROUP_TIME: Duration = Duration::from_millis(500);
const GROUP_FRAMES: usize = 4;
/// The scale rises after so many groups in a row had room to spare.
const CALM_GROUPS: u32 = 4;
/// After a fall, the scale does not rise for a while. That wait grows each time that a rise is soon undone.
const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_secs(1800);

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// A multiple of the window's resolution, along each side.
    Fixed(f64),
    Auto,
}

pub fn scaled(size: [u32; 2], scale: f64) -> [u32; 2] {
    size.map(|side| ((f64::from(side) * scale).round() as u32).max(1))
}

/// A step at which frames were late.
#[derive(Clone, Copy)]
struct Failure {
    step: i32,
    /// The seconds that a frame took there.
    cost: f64,
    retry_at: Instant,
    wait: Duration,
}

/// The scale of one scene. It is 1 until the scene has been timed.
#[derive(Default)]
pub struct AutoScale {
    /// How many steps the scale is below 1.
    step: i32,
    /// The scale never rises above this step, since a resize draws the passes that never change again.
    first_step: i32,
    /// When each frame of the present group was drawn, and the seconds that it took.
    group: Vec<(Instant, f64)>,
    late_groups: u32,
    calm_groups: u32,
    failure: Option<Failure>,
    /// When the scale last rose, if it has not fallen since.
    risen_at: Option<Instant>,
    /// The step and the cost from before the scale last fell, until the next group shows whether that helped.
    before_fall: Option<(i32, f64)>,
    /// Fewer pixels did not help, so the scale falls only for frames that take longer than this.
    fixed_cost: f64,
}

fn factor_of(step: i32) -> f64 {
    STEP_AREA.powf(0.5 * f64::from(step))
}

/// The mean without the largest number, since one long frame, as after an edit, says nothing about the scale.
fn trimmed_mean(numbers: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    (numbers.clone().sum::<f64>() - numbers.clone().fold(0.0, f64::max)) / (numbers.len() - 1) as f64
}

impl AutoScale {
    /// `interval` is the display's, in seconds.
    pub fn for_cost(SceneCost { first_frame, later_frames }: SceneCost, interval: f64) -> Self {
        // If the fixed cost leaves no time for pixels, the limit cannot be kept, and the picture may as well be sharp.
        let step_for = |cost: FrameCost, limit: f64| {
            let fits = |step: &i32| cost.at(factor_of(*step)) <= limit.max(1.5 * cost.fixed);
            (0..LAST_STEP).find(fits).unwrap_or(LAST_STEP)
        };
        let first_step = step_for(first_frame, MAX_FIRST_FRAME_SECONDS);
        Self {
            step: step_for(later_frames, BUDGET * interval).max(first_step),
            first_step,
            ..Self::default()
        }
    }

    pub fn factor(&self) -> f64 {
        factor_of(self.step)
    }

    pub fn can_fall(&self) -> bool {
        self.step < LAST_STEP && self.fixed_cost == 0.0
    }

    /// Call this when the run of frames is broken, as by a pause or a fade.
    pub fn interrupt(&mut self) {
        self.group.clear();
    }

    /// Notes a frame that took `cost` seconds to draw. `interval` is the display's.
    pub fn record(&mut self, now: Instant, cost: f64, interval: f64) {
        self.group.push((now, cost));
        if self.group.len() < GROUP_FRAMES || now - self.group[0].0 < GROUP_TIME {
            return;
        }
        let group = std::mem::take(&mut self.group);
        let cost = trimmed_mean(group.iter().map(|(_, cost)| *cost));
        let gap = trimmed_mean(group.array_windows().map(|[one, next]| (next.0 - one.0).as_secs_f64()));
        // Fewer pixels do not mend a slow display or a busy machine.
        let is_late =
            gap > LATE * interval && cost > 0.3 * interval.max(gap - interval) && cost > self.fixed_cost;
        if let Some((step, earlier_cost)) = self.before_fall.take()
            && is_late
            && self.step >= step + 2
            && cost > 0.9 * earlier_cost
        {
            (self.step, self.fixed_cost) = (step, 1.5 * cost);
            return;
        }
        self.late_groups = if is_late { self.late_groups + 1 } else { 0 };
        if is_late && (self.late_groups > 1 || gap > FAR_TOO_LATE * interval) {
            self.fall(now, cost, interval);
        } else if is_late {
            self.calm_groups = 0;
        } else {
            self.try_rising(now, cost, interval);
        }
    }

    fn fall(&mut self, now: Instant, cost: f64, interval: f64) {
        let wait = match (self.failure, self.risen_at.take()) {
            (Some(failure), Some(risen_at)) if now - risen_at < LONGEST_WAIT => {
                (4 * failure.wait).min(LONGEST_WAIT)
            }
            (Some(failure), None) => failure.wait,
            _ => FIRST_WAIT,
        };
        self.failure = Some(Failure { step: self.step, cost, retry_at: now + wait, wait });
        self.before_fall = Some((self.step, cost));
        let steps = (BUDGET * interval / cost).log(STEP_AREA).round() as i32;
        self.step = (self.step + steps.max(1)).min(LAST_STEP);
        (self.late_groups, self.calm_groups) = (0, 0);
    }

    fn try_rising(&mut self, now: Instant, cost: f64, interval: f64) {
        let fits = |step: &i32| {
            let expected = cost * STEP_AREA.powi(step - self.step);
            // A step that has failed also needs a scene that has become lighter.
            let has_failed = |failure: Failure| {
                let cost_there = cost * STEP_AREA.powi(failure.step - self.step);
                now < failure.retry_at || *step <= failure.step && cost_there > 0.75 * failure.cost
            };
            expected <= BUDGET * interval && !self.failure.is_some_and(has_failed)
        };
        let higher = (self.first_step..self.step).find(fits);
        self.calm_groups = if higher.is_some() { self.calm_groups + 1 } else { 0 };
        if let Some(step) = higher
            && self.calm_groups >= CALM_GROUPS
        {
            (self.step, self.calm_groups, self.risen_at) = (step, 0, Some(now));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const INTERVAL: f64 = 1.0 / 60.0;

    struct Outcome {
        factor: f64,
        /// The time of each change of the scale.
        changes: Vec<f64>,
        /// The fraction of the time in the last minute that late frames took.
        late_share: f64,
    }

    /// Plays for an hour on a display of 60 Hz. `cost_of` gets the time and the fraction of the pixels, and gives
    /// milliseconds. Showing a frame takes `overhead` milliseconds more.
    fn play(overhead: f64, cost_of: impl Fn(f64, f64) -> f64) -> Outcome {
        let start = Instant::now();
        let mut random = fastrand::Rng::with_seed(1);
        let mut scale = AutoScale::default();
        let (mut time, mut changes, mut late_seconds) = (0.0, Vec::new(), 0.0);
        while time < 3600.0 {
            let factor = scale.factor();
            let cost = 1e-3 * cost_of(time, factor * factor) * (0.9 + 0.2 * random.f64());
            let gap = ((cost + 1e-3 * overhead) / INTERVAL).ceil() * INTERVAL;
            time += gap;
            late_seconds += if time > 3540.0 && gap > 1.5 * INTERVAL { gap } else { 0.0 };
            scale.record(start + Duration::from_secs_f64(time), cost, INTERVAL);
            changes.extend((scale.factor() != factor).then_some(time));
        }
        Outcome { factor: scale.factor(), changes, late_share: late_seconds / 60.0 }
    }

    #[test]
    fn a_steady_scene_settles_at_a_scale_that_holds_the_rate() {
        for overhead in [0.0, 3.0, 9.0] {
            for full in [2.0, 14.0, 16.0, 18.0, 25.0, 40.0, 100.0, 300.0] {
                let Outcome { factor, changes, late_share } = play(overhead, |_, area| full * area);
                let cost = full * factor * factor;
                assert!(changes.len() <= 4, "{full}: {changes:?}");
                assert!(late_share < 0.16 && (factor == 1.0 || cost > 4.0), "{full}: {late_share} {cost}");
            }
        }
    }

    #[test]
    fn a_scene_that_grows_lighter_gets_its_pixels_back() {
        let outcome = play(1.0, |time, area| area * if time < 100.0 { 80.0 } else { 5.0 });
        assert!(
            outcome.factor == 1.0 && outcome.changes.iter().all(|time| *time < 110.0),
            "{:?}",
            outcome.changes
        );
    }

    #[test]
    fn a_scene_whose_cost_swings_changes_its_scale_ever_more_rarely() {
        let outcome = play(1.0, |time, area| area * if time % 12.0 < 4.0 { 60.0 } else { 8.0 });
        let late_changes = outcome.changes.iter().filter(|time| **time > 600.0).count();
        assert!(
            outcome.changes.len() <= 18 && late_changes <= 6 && outcome.late_share < 0.05,
            "{:?}",
            outcome.changes
        );
    }

    #[test]
    fn work_of_a_fixed_size_and_single_long_frames_cost_no_pixels() {
        let fixed = play(1.0, |_, area| 40.0 + area);
        assert!(fixed.factor == 1.0 && fixed.changes.len() == 2, "{:?}", fixed.changes);
        let hitches = play(1.0, |time, area| if (time + 1e-6) % 5.0 < INTERVAL { 400.0 } else { 8.0 * area });
        assert_eq!(hitches.changes, [0.0; 0]);
    }
}
