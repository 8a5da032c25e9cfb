//! Keyframe animation of uniforms.

use std::sync::Arc;

use serde::Serialize;

/// Lets a frame reach a keyframe at its own time, even if the frame's time was rounded down.
const TOLERANCE_SECONDS: f64 = 1e-9;

/// The easing curve from the previous keyframe to this keyframe.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Ease {
    Linear,
    /// As `smoothstep`.
    Smooth,
    /// Holds the previous value until the keyframe's time.
    Step,
    /// `In`, `Out` and `InOut` are cubic.
    In,
    Out,
    InOut,
    /// The control points of a curve from (0, 0) to (1, 1), as in CSS: x1, y1, x2, y2.
    Bezier([f64; 4]),
    /// A cubic curve whose velocity at each end is that of the motion beyond that end, so that it makes no corner.
    Spline,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Keyframe {
    pub time: f64,
    pub value: Vec<f64>,
    pub ease: Ease,
}

impl Keyframe {
    fn distance_to(&self, other: &Self) -> f64 {
        self.value.iter().zip(&other.value).map(|(from, to)| to - from).fold(0.0, f64::hypot)
    }
}

/// A non-empty list of keyframes, sorted by time. Two keyframes at the same time make a jump.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Keyframes(Arc<[Keyframe]>);

fn bezier(first: f64, second: f64, along: f64) -> f64 {
    let rest = 1.0 - along;
    3.0 * rest * along * (rest * first + along * second) + along.powi(3)
}

impl Ease {
    /// Maps the fraction of the time that has passed to the fraction of the change in value.
    fn apply(self, share: f64) -> f64 {
        match self {
            Self::Linear | Self::Spline => share,
            Self::Smooth => share * share * (3.0 - 2.0 * share),
            Self::Step => 0.0,
            Self::In => share.powi(3),
            Self::Out => 1.0 - (1.0 - share).powi(3),
            Self::InOut if share < 0.5 => 4.0 * share.powi(3),
            Self::InOut => 1.0 - 4.0 * (1.0 - share).powi(3),
            Self::Bezier([x1, y1, x2, y2]) => {
                // x is monotonic along the curve, so bisection finds the curve's parameter.
                let mut along = 0.0;
                for halvings in 1..=50 {
                    let further = along + 0.5f64.powi(halvings);
                    if bezier(x1, x2, further) <= share {
                        along = further;
                    }
                }
                bezier(y1, y2, along)
            }
        }
    }
}

impl Keyframes {
    pub fn new(mut keys: Vec<Keyframe>) -> Option<Self> {
        keys.sort_by(|first, second| first.time.total_cmp(&second.time));
        (!keys.is_empty()).then(|| Self(keys.into()))
    }

    pub fn all(&self) -> &[Keyframe] {
        &self.0
    }

    /// The value at a time. The first keyframe's value holds before the animation, and the last keyframe's afterwards.
    pub fn at(&self, time: f64) -> Vec<f64> {
        let reached = self.0.partition_point(|key| key.time <= time + TOLERANCE_SECONDS);
        let from = &self.0[reached.saturating_sub(1)];
        let to = match self.0.get(reached) {
            Some(to) if reached > 0 => to,
            _ => return from.value.clone(),
        };
        let seconds = to.time - from.time;
        let share = to.ease.apply(((time - from.time) / seconds).max(0.0));
        let mut value: Vec<_> =
            from.value.iter().zip(&to.value).map(|(from, to)| from + share * (to - from)).collect();
        if to.ease == Ease::Spline {
            // A cubic Hermite curve, written as the straight line plus what each end's velocity adds to it.
            for (component, number) in value.iter_mut().enumerate() {
                let change = to.value[component] - from.value[component];
                let [start, end] =
                    [reached - 1, reached].map(|key| seconds * self.velocity(key, component) - change);
                *number += share * (1.0 - share) * ((1.0 - share) * start - share * end);
            }
        }
        value
    }

    /// The velocity of a component at a keyframe where a spline starts or ends. The value comes to rest at the first and
    /// the last keyframe, at a jump, and between two keyframes with the same value.
    pub fn velocity(&self, index: usize, component: usize) -> f64 {
        const NEARBY: f64 = 1e-6;
        let Some([before, key, after]) = index.checked_sub(1).and_then(|first| self.0[first..].first_chunk())
        else {
            return 0.0;
        };
        let [first, second] = [key.time - before.time, after.time - key.time];
        if first == 0.0 || second == 0.0 || before.value == key.value || key.value == after.value {
            return 0.0;
        }
        let arriving = (key.value[component] - before.value[component]) / first;
        let leaving = (after.value[component] - key.value[component]) / second;
        match (key.ease, after.ease) {
            // Van Leer's mean, which leans towards the slower side. A number thus never overshoots its keyframes, and a
            // vector moves along the bisector of the corner.
            (Ease::Spline, Ease::Spline) => {
                let speeds = [before.distance_to(key) / first, key.distance_to(after) / second];
                (speeds[1] * arriving + speeds[0] * leaving) / (speeds[0] + speeds[1])
            }
            (Ease::Spline, ease) => leaving * ease.apply(NEARBY) / NEARBY,
            (Ease::Step, _) => 0.0,
            (ease, _) => arriving * (1.0 - ease.apply(1.0 - NEARBY)) / NEARBY,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(time: f64, value: f64, ease: Ease) -> Keyframe {
        Keyframe { time, value: vec![value], ease }
    }

    #[test]
    fn each_ease_is_where_it_should_be_after_a_quarter_of_the_time() {
        let css_ease = Ease::Bezier([0.25, 0.1, 0.25, 1.0]);
        for (ease, share) in [
            (Ease::Linear, 0.25),
            (Ease::Smooth, 0.15625),
            (Ease::Step, 0.0),
            (Ease::In, 0.015625),
            (Ease::Out, 0.578125),
            (Ease::InOut, 0.0625),
            (css_ease, 0.408511),
        ] {
            let keys = Keyframes::new(vec![key(5.0, 30.0, ease), key(1.0, 10.0, Ease::Linear)]).unwrap();
            assert!((keys.at(2.0)[0] - 10.0 - 20.0 * share).abs() < 1e-4, "{ease:?}: {:?}", keys.at(2.0));
            assert_eq!([-7.0, 1.0, 5.0, 9.0].map(|time| keys.at(time)[0].round()), [10.0, 10.0, 30.0, 30.0]);
        }
    }

    #[test]
    fn a_spline_passes_through_its_keys_with_no_corner_whatever_lies_beside_it() {
        use Ease::{In, Linear, Spline, Step};
        let points = [
            (0.0, 1.0, Linear),
            (0.3, 4.0, Spline),
            (2.0, -2.0, Spline),
            (2.5, 3.0, Spline),
            (4.0, 5.0, Linear),
        ];
        let more =
            [(5.0, 0.0, Spline), (6.0, 2.0, In), (7.0, 9.0, Spline), (8.0, 9.0, Spline), (9.0, 1.0, Spline)];
        let all = [points, more].concat();
        let keys =
            all.iter().map(|&(time, value, ease)| key(time, value, ease)).chain([key(10.0, 7.0, Step)]);
        let keys = Keyframes::new(keys.collect()).unwrap();
        for (time, value, _) in all {
            let [before, at, after] = [-1e-6, 0.0, 1e-6].map(|step| keys.at(time + step)[0]);
            assert!((at - value).abs() < 1e-9, "{time}: {at}");
            assert!(((at - before) - (after - at)).abs() < 1e-9, "{time}: {before}, {at}, {after}");
        }
        assert_eq!(keys.at(7.5), [9.0]);
    }

    #[test]
    fn a_spline_of_numbers_stays_between_its_keys() {
        let points = [(0.0, 0.0), (1.0, 10.0), (1.2, 10.1), (4.0, 11.0), (5.0, 0.0), (5.1, 3.0)];
        let keys = Keyframes::new(points.map(|(time, value)| key(time, value, Ease::Spline)).into()).unwrap();
        for &[(start, from), (end, to)] in points.array_windows() {
            for step in 1..20 {
                let value = keys.at(start + (end - start) * f64::from(step) / 20.0)[0];
                assert!((value - from) * (to - value) > 0.0, "{value} is not between {from} and {to}");
            }
        }
    }

    #[test]
    fn a_spline_of_vectors_keeps_moving_through_a_corner() {
        let corner = [(0.0, [0.0, 0.0]), (1.0, [2.0, 0.0]), (2.0, [2.0, 2.0])];
        let keys = corner.map(|(time, value)| Keyframe { time, value: value.into(), ease: Ease::Spline });
        let keys = Keyframes::new(keys.into()).unwrap();
        assert_eq!([keys.velocity(1, 0), keys.velocity(1, 1)], [1.0, 1.0]);
    }

    #[test]
    fn two_keys_at_one_time_jump_on_the_frame_that_has_it() {
        let points = [(0.0, 0.0), (0.8, 1.0), (0.8, 5.0)];
        let keys = Keyframes::new(points.map(|(time, value)| key(time, value, Ease::Linear)).into()).unwrap();
        assert_eq!([keys.at(0.4), keys.at(0.7 + 0.1)], [[0.5], [5.0]]);
    }
}
