//! Frame sources: where the frames of an export come from. A source says what to draw, and needs no device.
//!
//! Start with [`FrameSource`]. `scene` is the simplest source, and `take` replays a recorded performance,
//! whose sound is in `take_sound`.

mod scene;
mod take;
mod take_sound;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::audio::Tap;

use super::Job;
use super::nan_check::FoundNan;
use crate::Result;
use crate::build::Scene;
use crate::render::gpu::Gpu;
use crate::render::{ShowFrame, Soundtrack};

pub use scene::SceneSource;
pub use take::{TakeSource, TakeSurvey};

/// Opens the device, or returns the device that is already open.
pub type OpenGpu<'a> = &'a dyn Fn() -> Result<Gpu>;

/// Something that must happen before an output frame can be drawn.
pub enum SourceEvent {
    /// The scene with this number starts, or has been edited. The diagnostics are warnings that the user has not yet seen.
    Loaded(usize, Scene, Vec<Diagnostic>),
    /// The scene with this number is over.
    Closed(usize),
    /// The scenes advance. `is_exact` says that this show frame is the output frame itself, and that no further event is due.
    Advance { frame: ShowFrame, is_exact: bool },
}

/// What the exporter must know about a source before it draws.
pub struct Requirements {
    /// Whether frames depend on earlier frames, so that every frame from frame 0 on must be drawn.
    pub has_state: bool,
    /// Why the screen cannot be drawn in parts, if it cannot.
    pub needs_whole_screen: Option<crate::Error>,
    /// Whether show frames may run culled passes, which the screen does not depend on.
    pub runs_culled_passes: bool,
    /// Whether the frames are all of one scene. If so, a scene that cannot take samples is an error, and otherwise a warning.
    pub is_single_scene: bool,
    pub microphone: Option<Tap>,
}

/// Says what to draw for each output frame. For each frame, the exporter takes events until there are none,
/// and then asks for the still frame unless an event was exact.
pub trait FrameSource {
    fn requirements(&self) -> Requirements;

    /// The sound, at a sample rate that `takes_rate` accepts. The device is opened only for a sound pass.
    fn sound<'a>(
        &self,
        job: &Job,
        takes_rate: &dyn Fn(u32) -> bool,
        gpu: OpenGpu<'a>,
    ) -> Result<Box<dyn Soundtrack + 'a>>
    where
        Self: 'a;

    /// The scene to start before the first frame, so that its errors come before any file is made.
    fn first_scene(&self) -> Option<&Scene>;

    /// The next event that is due by this output frame. Frames are asked for in order.
    fn next_event(&mut self, job: &Job, number: u64) -> Result<Option<SourceEvent>>;

    /// The output frame itself, once no more events are due. Drawing this frame advances no state, so it can
    /// be drawn once for each sample and part.
    fn still_frame(&mut self, job: &Job, number: u64) -> Result<ShowFrame>;

    /// The warning about a NaN, with the `grimoire probe` command that comes closest to drawing its frame.
    /// `max_side` is the side of the adapter's largest texture.
    fn nan_warning(&self, found: &FoundNan, job: &Job, max_side: u32) -> Result<Diagnostic>;
}
