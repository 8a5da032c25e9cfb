//! Draws a take again. Every shot is drawn, for the sake of feedback, and each frame shows the last that is due.

use std::collections::BTreeMap;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::stream::Pace;

use super::samples::Sample;
use super::sink::{ReadbackQueue, Sink};
use super::take_sound::TakeSound;
use super::{Footage, Job, Observer, Outcome, Stop};
use crate::app::take::{Replay, ReplayEvent, Take};
use crate::build::plan::{Moment, Scope};
use crate::build::{PROGRESS, Scene};
use crate::render::gpu::{Accumulator, Commands, Gpu, Readback, RenderOptions, Watcher};
use crate::render::{Compositor, Drawing, Inputs, Prepared, Renderer, ShowFrame, Soundtrack, View, prepare};
use crate::scene::handle::TargetId;

/// A frame that is no further than this from a shot's clock is that shot.
const TOLERANCE_SECONDS: f64 = 1e-6;

pub struct Restaging<'a> {
    take: &'a Take,
    replay: Replay<'a>,
    gpu: Gpu,
    options: RenderOptions,
    compositor: Compositor,
    prepared: BTreeMap<usize, Prepared>,
    /// The last shot, with its clock.
    last: Option<(f64, ShowFrame)>,
    /// Those that each scene was last drawn with.
    inputs: BTreeMap<usize, Inputs>,
    /// With the scene whose screen it is of.
    accumulator: Option<(usize, Accumulator)>,
    readback: Readback,
    told: Vec<String>,
}

/// A shot that no frame shows needs only what later ones depend on.
fn state_only(_: &Drawing, scene: &Scene, view: View) -> View {
    let keeps_screen = scene.plan().targets[TargetId::SCREEN].is_persistent;
    if keeps_screen || view.moment == Moment::Same { view } else { View { scope: Scope::State, ..view } }
}

impl<'a> Restaging<'a> {
    pub fn new(take: &'a Take, job: &Job, gpu: Gpu, options: RenderOptions) -> Result<Self, Diagnostic> {
        Ok(Self {
            take,
            replay: take.replay(job.sampling.count > 1)?,
            readback: Readback::new(&gpu),
            gpu,
            options: RenderOptions { prepares_culled_passes: true, ..job.render_options(options) },
            compositor: Compositor::default(),
            prepared: BTreeMap::new(),
            last: None,
            inputs: BTreeMap::new(),
            accumulator: None,
            told: Vec::new(),
        })
    }

    fn adopt(&mut self, number: usize, scene: &Scene, observer: &Observer) -> Outcome<()> {
        self.accumulator = None;
        let prepared = self.prepared.entry(number).or_default();
        *prepared = prepare(&self.gpu, scene, &self.options, prepared)?;
        let pace = Pace { microphone: Some(self.replay.microphone.clone()), ..Pace::default() };
        self.compositor.adopt(number, &self.gpu, (scene, prepared), self.options, pace)?;
        let of_take = scene.report(self.replay.warning.take());
        for report in [&of_take, scene.warnings(), self.compositor.renderers[&number].warnings()] {
            let is_new = |warning: &&Diagnostic| !self.told.contains(&warning.message);
            let news: Vec<_> = report.diagnostics.iter().filter(is_new).cloned().collect();
            self.told.extend(news.iter().map(|warning| warning.message.clone()));
            (observer.tell)(&report.with(news));
        }
        Ok(())
    }

    fn shown(&self, show_frame: &ShowFrame) -> Result<&Renderer, Diagnostic> {
        self.compositor.renderers.get(&show_frame.shown).ok_or_else(|| {
            Diagnostic::error(grimoire_diagnostics::code::TODO, "the take shows a scene before it loads it")
        })
    }

    fn record(
        &mut self,
        show_frame: &ShowFrame,
        adjust: impl Fn(&Drawing, &Scene, View) -> View,
        watcher: Watcher,
    ) -> Outcome<Commands> {
        let commands = self.compositor.record(&self.gpu, show_frame, adjust, watcher)?;
        for renderer in show_frame.visible().filter_map(|scene| self.compositor.renderers.get(&scene)) {
            renderer.check_media()?;
        }
        Ok(commands)
    }

    /// Draws the shots that are due. Returns whether the screens then show this very clock.
    fn catch_up(
        &mut self,
        clock: f64,
        may_show: bool,
        observer: &Observer,
        watcher: Watcher,
    ) -> Outcome<bool> {
        let mut is_shown = false;
        while let Some(event) = self.replay.next_by(clock, self.options.size)? {
            watcher(0.0)?;
            match event {
                ReplayEvent::Loaded(number, scene) => self.adopt(number, &scene, observer)?,
                ReplayEvent::ShowFrame(at, show_frame) => {
                    let is_whole = show_frame
                        .visible()
                        .all(|scene| show_frame.drawings.iter().any(|drawing| drawing.scene == scene));
                    is_shown = may_show
                        && is_whole
                        && clock - at < TOLERANCE_SECONDS
                        && !self.replay.has_more_by(clock)?;
                    let commands = match is_shown {
                        true => self.record(&show_frame, |_, _, view| view, watcher)?,
                        false => self.record(&show_frame, state_only, watcher)?,
                    };
                    self.compositor.submit(show_frame.shown, commands)?;
                    self.inputs.extend(
                        show_frame.drawings.iter().map(|drawing| (drawing.scene, drawing.inputs.clone())),
                    );
                    self.last = Some((at, show_frame));
                }
            }
        }
        Ok(is_shown)
    }

    /// The last shot once more, with its time, its beats and its fade on their way to those of the next.
    fn in_between(&mut self, clock: f64) -> Result<ShowFrame, Diagnostic> {
        let Some((last_clock, last)) = &self.last else { return Ok(ShowFrame::default()) };
        let next =
            self.replay.upcoming()?.filter(|_| last.is_playing && clock - last_clock >= TOLERANCE_SECONDS);
        let mut drawings = Vec::new();
        for scene in last.visible() {
            let Some((mut inputs, renderer)) =
                self.inputs.get(&scene).cloned().zip(self.compositor.renderers.get(&scene))
            else {
                continue;
            };
            let later = next.and_then(|next| {
                Some((next.clock, next.drawings.iter().find(|drawing| drawing.scene == scene)?))
            });
            if let Some((next_clock, later)) = later.filter(|(_, later)| later.moment == Moment::Next) {
                let share = (clock - last_clock) / (next_clock - last_clock);
                inputs.frame.time += share * later.frame.time_delta;
                let beats = renderer.scene().tempos().into_iter().map(|(name, _)| name);
                let fade = (last.mixed.is_some() && scene == last.shown).then(|| PROGRESS.into());
                for name in beats.chain(fade) {
                    let goals = later.values.get(&name).into_iter().flatten();
                    for (number, goal) in inputs.values.get_mut(&name).into_iter().flatten().zip(goals) {
                        *number += share * (goal - *number).max(0.0);
                    }
                }
            }
            drawings.push(Drawing { scene, moment: Moment::Same, inputs });
        }
        Ok(ShowFrame { drawings, runs_culled_passes: false, ..last.clone() })
    }

    fn deliver(
        &mut self,
        job: &Job,
        number: u64,
        is_shown: bool,
        queue: &mut ReadbackQueue<impl Sink>,
        watcher: Watcher,
    ) -> Outcome<()> {
        let show_frame = self.in_between(job.clock.frame(number).time)?;
        if job.sampling.count == 1 {
            let mut commands = if is_shown {
                Commands::new(&self.gpu, "frame")
            } else {
                self.record(&show_frame, |_, _, view| view, watcher)?
            };
            queue.take(number, &self.shown(&show_frame)?.runner, &mut commands)?;
            return Ok(self.compositor.submit(show_frame.shown, commands)?);
        }
        let mut accumulator = match self.accumulator.take().filter(|(known, _)| *known == show_frame.shown) {
            Some((_, accumulator)) => accumulator,
            None => self.shown(&show_frame)?.runner.accumulator(job.averaging())?,
        };
        for Sample { pixel_offset, time_offset } in job.sampling.samples(job.clock.rate) {
            let time_offset = if show_frame.is_playing { time_offset } else { 0.0 };
            // A transition reads screens that have been moved already.
            let moved = |_: &Drawing, scene: &Scene, view| match scene.allows_views() {
                true => View { pixel_offset, time_offset, ..view },
                false => View { time_offset, ..view },
            };
            watcher(0.0)?;
            let mut commands = self.record(&show_frame, moved, watcher)?;
            accumulator.add(&mut commands);
            self.compositor.submit(show_frame.shown, commands)?;
        }
        let mut commands = Commands::new(&self.gpu, "mean");
        let result = accumulator.finish(&mut commands);
        let capture = self.readback.whole(&mut commands, result)?;
        self.compositor.submit(show_frame.shown, commands)?;
        _ = queue.open_frame(number, job.size).send(vec![capture]);
        self.accumulator = Some((show_frame.shown, accumulator));
        Ok(())
    }
}

impl<'a> Footage<'a> for Restaging<'a> {
    fn sound(&self, _: &Job, _: &dyn Fn(u32) -> bool) -> Outcome<Box<dyn Soundtrack + 'a>> {
        let gpu = self.gpu.clone();
        Ok(Box::new(TakeSound::new(self.take, Box::new(move || Ok(gpu.clone())))?))
    }

    fn draw(
        &mut self,
        job: &Job,
        queue: &mut ReadbackQueue<impl Sink>,
        observer: &Observer,
    ) -> Result<(), Stop> {
        let Some(last) = job.range().rev().find(|&number| job.wants(number)) else { return Ok(()) };
        let watcher = |_| observer.check();
        for number in 0..=last {
            let is_wanted = job.wants(number);
            let may_show = is_wanted && job.sampling.count == 1;
            let drawn = self.catch_up(job.clock.frame(number).time, may_show, observer, &watcher).and_then(
                |is_shown| {
                    if is_wanted { self.deliver(job, number, is_shown, queue, &watcher) } else { Ok(()) }
                },
            );
            if (observer.is_interrupted)() {
                return Err(Stop::Interrupted);
            }
            drawn?;
            queue.keep_up()?;
            (observer.progress)((number + 1) as f64, last + 1);
        }
        Ok(())
    }
}
