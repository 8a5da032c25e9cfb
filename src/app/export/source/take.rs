//! A take as a source of frames. Every show frame is drawn, since feedback depends on them all, and each output frame shows
//! the last show frame that is due.

use std::collections::BTreeMap;

use grimoire_diagnostics::Diagnostic;

use super::take_sound::TakeSound;
use super::{FrameSource, OpenGpu, Requirements, SourceEvent};
use crate::Result;
use crate::app::code;
use crate::app::export::Job;
use crate::app::take::{Replay, ReplayEvent, Take};
use crate::build::compile::Probe;
use crate::build::plan::Moment;
use crate::build::{PROGRESS, Scene};
use crate::render::{Drawing, Inputs, ShowFrame, Soundtrack};
use crate::scene::Values;

/// An output frame whose time is within this of a show frame's clock counts as that show frame.
const TOLERANCE_SECONDS: f64 = 1e-6;

pub struct TakeSource<'t> {
    take: &'t Take,
    replay: Replay<'t>,
    needs_whole_screen: Option<crate::Error>,
    /// The last show frame, with its clock.
    last: Option<(f64, ShowFrame)>,
    /// For each scene, the inputs that it was last drawn with.
    inputs: BTreeMap<usize, Inputs>,
    /// For each scene, the names of the uniforms that count beats.
    beat_names: BTreeMap<usize, Vec<String>>,
}

impl<'t> TakeSource<'t> {
    /// `needs_whole_screen` is the error for the first scene of the take that cannot be drawn in parts.
    pub fn new(
        take: &'t Take,
        job: &Job,
        probe: Option<Probe>,
        needs_whole_screen: Option<crate::Error>,
    ) -> Result<Self> {
        // The built-in fade mixes pixel by pixel, so it works on parts of two screens. Any other transition
        // may read any pixel.
        let refuse_transition = |path| {
            let message = format!(
                "the transition `{path}` may read any pixel of a scene, so it cannot be drawn in parts"
            );
            Diagnostic::error(code::CANNOT_REDRAW, message).into()
        };
        let own_transition = if take.has_fades { take.header.transition.as_ref() } else { None };
        Ok(Self {
            take,
            replay: take.replay(job.needs_views(), probe)?,
            needs_whole_screen: needs_whole_screen.or(own_transition.map(refuse_transition)),
            last: None,
            inputs: BTreeMap::new(),
            beat_names: BTreeMap::new(),
        })
    }

    fn loaded(&mut self, number: usize, scene: Scene) -> SourceEvent {
        self.beat_names.insert(number, scene.tempos().into_iter().map(|(name, _)| name).collect());
        let mut warnings = Vec::from_iter(self.replay.warning.take());
        warnings.extend(scene.warnings().diagnostics.iter().cloned());
        SourceEvent::Loaded(number, scene, warnings)
    }
}

/// Interpolates a uniform that never falls: moves it by the fraction `share` towards its value in `later`.
fn raise_towards(inputs: &mut Inputs, later: &Values, name: &str, share: f64) {
    let (Some(numbers), Some(goals)) = (inputs.values.get_mut(name), later.get(name)) else { return };
    for (number, goal) in numbers.iter_mut().zip(goals) {
        *number += share * (goal - *number).max(0.0);
    }
}

impl FrameSource for TakeSource<'_> {
    fn requirements(&self) -> Requirements {
        Requirements {
            has_state: true,
            needs_whole_screen: self.needs_whole_screen.clone(),
            runs_culled_passes: true,
            is_single_scene: false,
            microphone: Some(self.replay.microphone.clone()),
        }
    }

    fn sound<'a>(
        &self,
        _: &Job,
        _: &dyn Fn(u32) -> bool,
        gpu: OpenGpu<'a>,
    ) -> Result<Box<dyn Soundtrack + 'a>>
    where
        Self: 'a,
    {
        Ok(Box::new(TakeSound::new(self.take, gpu)?))
    }

    fn first_scene(&self) -> Option<&Scene> {
        None
    }

    fn next_event(&mut self, job: &Job, number: u64) -> Result<Option<SourceEvent>> {
        let clock = job.clock.frame(number).time;
        let (frame_clock, frame) = match self.replay.next_by(clock, job.size)? {
            None => return Ok(None),
            Some(ReplayEvent::Loaded(number, scene)) => return Ok(Some(self.loaded(number, scene))),
            Some(ReplayEvent::ShowFrame(frame_clock, frame)) => (frame_clock, frame),
        };
        let draws_all =
            frame.visible().all(|scene| frame.drawings.iter().any(|drawing| drawing.scene == scene));
        let is_exact =
            draws_all && clock - frame_clock < TOLERANCE_SECONDS && !self.replay.has_more_by(clock)?;
        for drawing in &frame.drawings {
            self.inputs.insert(drawing.scene, drawing.inputs.clone());
        }
        self.last = Some((frame_clock, frame.clone()));
        Ok(Some(SourceEvent::Advance { frame, is_exact }))
    }

    /// The last show frame again, with its time, its beats and its fade interpolated towards the next show
    /// frame.
    fn still_frame(&mut self, job: &Job, number: u64) -> Result<ShowFrame> {
        let clock = job.clock.frame(number).time;
        let Some((last_clock, last)) = &self.last else { return Ok(ShowFrame::default()) };
        let is_between = last.is_playing && clock - last_clock >= TOLERANCE_SECONDS;
        let upcoming = self.replay.upcoming()?;
        let mut drawings = Vec::new();
        for scene in last.visible() {
            let (Some(inputs), Some(beat_names)) = (self.inputs.get(&scene), self.beat_names.get(&scene))
            else {
                continue;
            };
            let mut inputs = inputs.clone();
            if is_between
                && let Some(next) = upcoming
                && let Some(later) = next.drawings.iter().find(|drawing| drawing.scene == scene)
                && later.moment == Moment::Next
            {
                let share = (clock - last_clock) / (next.clock - last_clock);
                inputs.frame.time += share * later.frame.time_delta;
                for name in beat_names {
                    raise_towards(&mut inputs, &later.values, name, share);
                }
                if last.mixed.is_some() && scene == last.shown {
                    raise_towards(&mut inputs, &later.values, PROGRESS, share);
                }
            }
            drawings.push(Drawing { scene, moment: Moment::Same, inputs });
        }
        Ok(ShowFrame { drawings, runs_culled_passes: false, ..last.clone() })
    }
}
