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
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Keyframe {
    pub time: f64,
    pub value: Vec<f64>,
    pub ease: Ease,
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
            Self::Linear => share,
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
        let share = to.ease.apply(((time - from.time) / (to.time - from.time)).max(0.0));
        from.value.iter().zip(&to.value).map(|(from, to)| from + share * (to - from)).collect()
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
    fn two_keys_at_one_time_jump_on_the_frame_that_has_it() {
        let points = [(0.0, 0.0), (0.8, 1.0), (0.8, 5.0)];
        let keys = Keyframes::new(points.map(|(time, value)| key(time, value, Ease::Linear)).into()).unwrap();
        assert_eq!([keys.at(0.4), keys.at(0.7 + 0.1)], [[0.5], [5.0]]);
    }
}
