//! Interpolates an animated value between its keyframes.

use glam::{DQuat, DVec3, DVec4};
use serde::Serialize;

/// Times that differ by less than this many seconds count as the same. Files round their times to single precision, so
/// a frame that is meant to fall on a keyframe may fall just before it.
pub const TIME_TOLERANCE: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

#[derive(Serialize)]
pub struct Keyframes {
    pub interpolation: Interpolation,
    /// In seconds, in order, and never empty.
    pub times: Vec<f32>,
    /// `width` numbers for each keyframe. A cubic spline has three times as many: in-tangent, value and out-tangent.
    pub values: Vec<f32>,
    pub width: usize,
}

/// Where a time falls among the keyframes.
struct Interval {
    before: usize,
    after: usize,
    /// From 0 at `before` to 1 at `after`.
    progress: f64,
    seconds: f64,
}

impl Keyframes {
    pub fn end(&self) -> f64 {
        self.times[self.times.len() - 1].into()
    }

    /// Whether the value never changes. Exporters that bake animation write many such channels.
    pub fn is_constant(&self) -> bool {
        let mut rows = self.values.chunks_exact(self.width).enumerate();
        match self.interpolation {
            Interpolation::CubicSpline => rows.all(|(number, row)| match number % 3 {
                1 => row == &self.values[self.width..][..self.width],
                _ => row.iter().all(|slope| *slope == 0.0),
            }),
            _ => rows.all(|(_, row)| row == &self.values[..self.width]),
        }
    }

    fn interval(&self, seconds: f64) -> Interval {
        let is_stepped = self.interpolation == Interpolation::Step;
        let reached = if is_stepped { seconds + TIME_TOLERANCE } else { seconds };
        let after = self.times.partition_point(|&time| f64::from(time) <= reached);
        let before = after.saturating_sub(1);
        if is_stepped || after == 0 || after == self.times.len() {
            return Interval { before, after: before, progress: 0.0, seconds: 0.0 };
        }
        let [start, end] = [before, after].map(|key| f64::from(self.times[key]));
        Interval { before, after, progress: (seconds - start) / (end - start), seconds: end - start }
    }

    fn component(&self, interval: &Interval, component: usize) -> f64 {
        let Interval { before, after, progress: t, seconds } = *interval;
        let row = |row: usize| f64::from(self.values[row * self.width + component]);
        if self.interpolation != Interpolation::CubicSpline {
            return row(before) + (row(after) - row(before)) * t;
        }
        let [start, start_slope] = [row(3 * before + 1), row(3 * before + 2)];
        let [end_slope, end] = [row(3 * after), row(3 * after + 1)];
        let ease = t * t * (3.0 - 2.0 * t);
        start + (end - start) * ease + seconds * t * (1.0 - t) * (start_slope * (1.0 - t) - end_slope * t)
    }

    pub fn vector(&self, seconds: f64) -> DVec3 {
        let interval = self.interval(seconds);
        DVec3::from_array(std::array::from_fn(|axis| self.component(&interval, axis)))
    }

    pub fn weights(&self, seconds: f64) -> Vec<f32> {
        let interval = self.interval(seconds);
        (0..self.width).map(|target| self.component(&interval, target) as f32).collect()
    }

    pub fn rotation(&self, seconds: f64) -> DQuat {
        let interval = self.interval(seconds);
        if self.interpolation != Interpolation::Linear {
            return unit_quaternion(std::array::from_fn(|axis| self.component(&interval, axis)));
        }
        let key =
            |key: usize| unit_quaternion(std::array::from_fn(|axis| self.values[4 * key + axis].into()));
        key(interval.before).slerp(key(interval.after), interval.progress).normalize()
    }
}

/// Normalises a quaternion, since files round or quantise theirs. A quaternion of zeros becomes no rotation.
pub fn unit_quaternion(xyzw: [f64; 4]) -> DQuat {
    DQuat::from_vec4(DVec4::from(xyzw).normalize_or(DVec4::W))
}
