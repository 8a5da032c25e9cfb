//! The simplest source of frames: one scene, which advances once for each output frame.

use grimoire_diagnostics::Diagnostic;

use super::{FrameSource, OpenGpu, Requirements, SourceEvent};
use crate::Result;
use crate::app::export::Job;
use crate::app::export::nan_check::FoundNan;
use crate::app::export::probe_command::nan_in_scene;
use crate::app::export::redraw::refuse_parts;
use crate::build::Scene;
use crate::build::plan::Moment;
use crate::render::{Drawing, Mix, ShowFrame, Soundtrack};

pub struct SceneSource {
    scene: Scene,
    /// The last frame that the scene has advanced to.
    latest: Option<u64>,
}

impl SceneSource {
    pub fn new(scene: &Scene) -> Self {
        Self { scene: scene.clone(), latest: None }
    }
}

fn show_frame(job: &Job, number: u64, moment: Moment) -> ShowFrame {
    let drawing = Drawing { scene: 0, moment, inputs: job.clock.frame(number).into() };
    ShowFrame { drawings: vec![drawing], is_playing: true, ..ShowFrame::default() }
}

impl FrameSource for SceneSource {
    fn requirements(&self) -> Requirements {
        Requirements {
            has_state: self.scene.plan().has_state,
            needs_whole_screen: refuse_parts(&self.scene).map(|error| self.scene.report([error])),
            runs_culled_passes: false,
            is_single_scene: true,
            microphone: None,
        }
    }

    fn sound<'a>(
        &self,
        job: &Job,
        takes_rate: &dyn Fn(u32) -> bool,
        gpu: OpenGpu<'a>,
    ) -> Result<Box<dyn Soundtrack + 'a>>
    where
        Self: 'a,
    {
        let rate = Mix::best_rate(&self.scene, takes_rate);
        Ok(Box::new(Mix::open(&self.scene, job.clock.start, rate, gpu)?))
    }

    fn first_scene(&self) -> Option<&Scene> {
        Some(&self.scene)
    }

    fn next_event(&mut self, job: &Job, number: u64) -> Result<Option<SourceEvent>> {
        if self.latest.replace(number) == Some(number) {
            return Ok(None);
        }
        Ok(Some(SourceEvent::Advance { frame: show_frame(job, number, Moment::Next), is_exact: true }))
    }

    fn still_frame(&mut self, job: &Job, number: u64) -> Result<ShowFrame> {
        Ok(show_frame(job, number, Moment::Same))
    }

    fn nan_warning(&self, found: &FoundNan, job: &Job, max_side: u32) -> Result<Diagnostic> {
        Ok(nan_in_scene(found, job, max_side))
    }
}
