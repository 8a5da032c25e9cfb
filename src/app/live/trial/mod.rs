//! Trials: a child process draws a scene before the show does, to time it or to make its thumbnail. A shader that hangs or
//! crashes the driver then costs only that process.
//!
//! [`TrialProcess`] runs the child, whose side is in `child`. [`Trials`] gives the build threads their timings.

mod child;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use grimoire_diagnostics::Stamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::app::worker::{Silence, Worker};
use crate::build::Scene;

pub use child::serve_trials;

/// A scene whose frames take longer than this is far too slow for a show that nobody attends.
pub const MAX_FRAME_SECONDS: f64 = 0.2;
/// The same for its first frame, during which the show stands still.
pub const MAX_FIRST_FRAME_SECONDS: f64 = 0.5;
pub const THUMBNAIL_SIZE: [u32; 2] = [160, 90];
/// For compiling a scene and drawing a few small frames.
const TIME_LIMIT: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The child is replaced after this many trials, since drivers keep memory for every shader that they have seen.
const TRIALS_PER_PROCESS: usize = 20;
const MAX_REMEMBERED: usize = 10_000;

#[derive(Serialize, Deserialize)]
struct TrialRequest {
    path: OsString,
    /// The size to time the scene for. Without one, the child makes a thumbnail.
    size: Option<[u32; 2]>,
}

/// What a trial has measured.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct SceneCost {
    /// The first frame also runs the passes that never change, which later frames skip.
    pub first_frame: FrameCost,
    pub later_frames: FrameCost,
}

impl SceneCost {
    /// The seconds of a frame that is far too slow at this scale, if there is one. `interval` is the display's.
    pub fn excess_at(self, scale: f64, interval: f64) -> Option<f64> {
        let limits = [(self.later_frames, MAX_FRAME_SECONDS), (self.first_frame, MAX_FIRST_FRAME_SECONDS)];
        let excess = |(cost, limit): (FrameCost, f64)| {
            Some(cost.at(scale)).filter(|seconds| *seconds > limit.max(2.0 * interval))
        };
        limits.into_iter().find_map(excess)
    }
}

/// The seconds that a frame takes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct FrameCost {
    /// The part that no resolution changes.
    pub fixed: f64,
    /// The rest, at full resolution.
    pub of_pixels: f64,
}

impl FrameCost {
    /// `scale` is the fraction of the resolution along each side.
    pub fn at(self, scale: f64) -> f64 {
        self.fixed + self.of_pixels * scale * scale
    }
}

#[derive(Serialize, Deserialize)]
pub enum TrialOutcome {
    Timed(SceneCost),
    /// Rows of RGB, from the top down.
    Thumbnail(Vec<u8>),
    /// The scene has an error, which the show would report by itself.
    Broken(String),
    /// The scene lost the device, or hung or crashed the driver.
    Harmful(String),
    /// The trial was called off, or there could be no child.
    Unknown,
}

/// A line of the child's output.
#[derive(Serialize, Deserialize)]
enum TrialMessage {
    Ready,
    Done(TrialOutcome),
}

struct Child {
    worker: Worker<TrialMessage>,
    trials: usize,
    /// Holds the worker's log.
    _folder: TempDir,
}

/// Starts its child when there is work for it.
#[derive(Default)]
pub struct TrialProcess(Option<Child>);

impl Child {
    /// The child gets the window's own arguments, so that it loads scenes as the window does.
    fn start(is_called_off: &dyn Fn() -> bool) -> Option<Self> {
        let folder = tempfile::tempdir().ok()?;
        let mut command = Command::new(std::env::current_exe().ok()?);
        command.arg("--serve-trials").args(std::env::args_os().skip(1));
        let mut child =
            Self { worker: Worker::start(command, folder.path()).ok()?, trials: 0, _folder: folder };
        child.wait(is_called_off)?.ok().map(|_| child)
    }

    /// `None` if the trial is called off.
    fn wait(&mut self, is_called_off: &dyn Fn() -> bool) -> Option<Result<TrialMessage, Silence>> {
        let started = Instant::now();
        while !is_called_off() {
            match self.worker.next(POLL_INTERVAL) {
                Err(Silence::Hung(_)) if started.elapsed() < TIME_LIMIT => {}
                Err(Silence::Hung(_)) => return Some(Err(Silence::Hung(TIME_LIMIT))),
                answer => return Some(answer),
            }
        }
        None
    }
}

impl TrialProcess {
    /// Times a scene for a size, or without one makes its thumbnail.
    pub fn run(
        &mut self,
        path: &Path,
        size: Option<[u32; 2]>,
        is_called_off: &dyn Fn() -> bool,
    ) -> TrialOutcome {
        let Some(mut child) = self.0.take().or_else(|| Child::start(is_called_off)) else {
            return TrialOutcome::Unknown;
        };
        child.worker.send(&TrialRequest { path: path.into(), size });
        child.trials += 1;
        let outcome = match child.wait(is_called_off) {
            Some(Ok(TrialMessage::Done(outcome))) => outcome,
            Some(Err(silence)) => TrialOutcome::Harmful(silence.to_string()),
            Some(Ok(TrialMessage::Ready)) | None => TrialOutcome::Unknown,
        };
        if child.trials < TRIALS_PER_PROCESS
            && !matches!(outcome, TrialOutcome::Harmful(_) | TrialOutcome::Unknown)
        {
            self.0 = Some(child);
        }
        outcome
    }
}

/// What a timing holds for.
#[derive(PartialEq)]
struct Conditions {
    size: [u32; 2],
    files: Vec<Stamp>,
}

/// Times one scene at a time, and remembers the timings that need not be taken again.
#[derive(Default)]
pub struct Trials {
    process: Mutex<TrialProcess>,
    remembered: Mutex<HashMap<PathBuf, (Conditions, SceneCost)>>,
}

impl Trials {
    pub fn time(
        &self,
        path: &Path,
        scene: &Scene,
        size: [u32; 2],
        is_called_off: &dyn Fn() -> bool,
    ) -> TrialOutcome {
        let conditions = Conditions { size, files: scene.sources().stamps.values().cloned().collect() };
        if let Some((_, cost)) = self.remembered.lock().get(path).filter(|(known, _)| *known == conditions) {
            return TrialOutcome::Timed(*cost);
        }
        let outcome = self.process.lock().run(path, Some(size), is_called_off);
        // A scene that was too slow may have met a busy machine.
        if let TrialOutcome::Timed(cost) = outcome
            && cost.excess_at(1.0, 0.0).is_none()
        {
            let mut remembered = self.remembered.lock();
            if remembered.len() == MAX_REMEMBERED {
                remembered.clear();
            }
            remembered.insert(path.into(), (conditions, cost));
        }
        outcome
    }

    /// Ends the child, and removes its log. A trial that is under way must have been called off.
    pub fn close(&self) {
        if let Some(mut process) = self.process.try_lock_for(10 * POLL_INTERVAL) {
            *process = TrialProcess::default();
        }
    }
}
