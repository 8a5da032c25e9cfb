//! A take as a source of frames. Every show frame is drawn, since feedback depends on them all, and each output frame shows
//! the last show frame that is due.

use std::collections::{BTreeMap, BTreeSet};

use grimoire_diagnostics::Diagnostic;

use super::take_sound::TakeSound;
use super::{FrameSource, OpenGpu, Requirements, SourceEvent};
use crate::Result;
use crate::app::code;
use crate::app::export::Job;
use crate::app::export::nan_check::FoundNan;
use crate::app::export::probe_command::nan_in_take;
use crate::app::export::redraw::refuse_parts;
use crate::app::take::{Replay, ReplayEvent, Take};
use crate::build::compile::Probe;
use crate::build::plan::Moment;
use crate::build::plan::ViewKinds;
use crate::build::{PROGRESS, Scene};
use crate::render::{Drawing, Inputs, ShowFrame, Soundtrack};
use crate::scene::Values;

/// An output frame whose time is within this of a show frame's clock counts as that show frame.
const TOLERANCE_SECONDS: f64 = 1e-6;

/// What must be known of all the scenes of a take, at all their edits, before the first frame is drawn.
#[derive(Default)]
pub struct TakeSurvey {
    /// The error for the first scene that cannot be drawn in parts.
    needs_whole_screen: Option<crate::Error>,
    used_overrides: BTreeSet<String>,
}

impl TakeSurvey {
    pub fn add(&mut self, scene: &Scene) {
        if self.needs_whole_screen.is_none() {
            self.needs_whole_screen = refuse_parts(scene).map(|error| scene.report([error]));
        }
        self.used_overrides.extend(scene.used_overrides().map(String::from));
    }
}

pub struct TakeSource<'t> {
    take: &'t Take,
    replay: Replay<'t>,
    survey: TakeSurvey,
    /// The last show frame, with its clock.
    last: Option<(f64, ShowFrame)>,
    /// For each scene, the inputs that it was last drawn with.
    inputs: BTreeMap<usize, Inputs>,
    /// For each scene, the names of the uniforms that count beats.
    beat_names: BTreeMap<usize, Vec<String>>,
}

impl<'t> TakeSource<'t> {
    pub fn new(take: &'t Take, job: &Job, probe: Option<Probe>, mut survey: TakeSurvey) -> Result<Self> {
        // The built-in fade mixes pixel by pixel, so it works on parts of two screens. Any other transition
        // may read any pixel.
        let refuse_transition = |path| {
            let message = format!(
                "the transition `{path}` may read any pixel of a scene, so it cannot be drawn in parts"
            );
            Diagnostic::error(code::CANNOT_REDRAW, message).into()
        };
        let own_transition = if take.has_fades { take.header.transition.as_ref() } else { None };
        survey.needs_whole_screen = survey.needs_whole_screen.or(own_transition.map(refuse_transition));
        Ok(Self {
            take,
            replay: take.replay(job.views(), probe)?,
            survey,
            last: None,
            inputs: BTreeMap::new(),
            beat_names: BTreeMap::new(),
        })
    }

    fn loaded(&mut self, number: usize, scene: Scene) -> SourceEvent {
        self.beat_names.insert(number, scene.tempos().into_iter().map(|(name, _)| name).collect());
        let mut warnings = Vec::from_iter(self.replay.warning.take());
        warnings.extend(scene.warnings_in_set(|name| self.survey.used_overrides.contains(name)).diagnostics);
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
            needs_whole_screen: self.survey.needs_whole_screen.clone(),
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
            Some(ReplayEvent::Closed(number)) => {
                self.inputs.remove(&number);
                return Ok(Some(SourceEvent::Closed(number)));
            }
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

    /// NaN is found some frames late, so the take is replayed once more for the inputs of that frame.
    fn nan_warning(&self, found: &FoundNan, job: &Job, max_side: u32) -> Result<Diagnostic> {
        let mut replay = self.take.replay(ViewKinds::default(), None)?;
        let mut inputs = Inputs::from(job.clock.frame(found.frame));
        while let Some(event) = replay.next_by(job.clock.frame(found.frame).time, job.size)? {
            if let ReplayEvent::ShowFrame(_, frame) = event
                && let Some(drawing) =
                    frame.drawings.into_iter().find(|drawing| drawing.scene == found.scene_number)
            {
                inputs = drawing.inputs;
            }
        }
        Ok(nan_in_take(found, &inputs, job, max_side))
    }
}
