//! Draws the frames of one scene, each in as many samples and parts as that takes.

use grimoire_diagnostics::Diagnostic;

use super::alarm::Alarm;
use super::parts::{Part, Parts};
use super::samples::Sample;
use super::sink::{ReadbackQueue, Sink};
use super::{Footage, Job, Observer, Outcome, Stop};
use crate::Result;
use crate::build::plan::{Moment, PassNode, Scope};
use crate::render::gpu::{Accumulator, Capture, Commands, Readback, Watcher};
use crate::render::{Inputs, Mix, Renderer, Soundtrack, View};
use crate::scene::handle::TargetId;

pub struct Camera {
    pub renderer: Renderer,
    parts: Parts,
    samples: Vec<Sample>,
    /// `None` for a single sample.
    accumulator: Option<Accumulator>,
    readback: Readback,
    /// Each frame is drawn over the one before.
    keeps_screen: bool,
}

/// How far a frame has come.
struct Progress<'a> {
    watcher: Watcher<'a>,
    drawings: u64,
    total: u64,
}

impl Progress<'_> {
    fn tell(&self, share_of_drawing: f64) -> Result<(), Diagnostic> {
        (self.watcher)((self.drawings as f64 + share_of_drawing) / self.total as f64)
    }
}

impl Camera {
    pub fn new(job: &Job, renderer: Renderer, parts: Parts) -> Result<Self, Diagnostic> {
        let accumulator =
            (job.sampling.count > 1).then(|| renderer.runner.accumulator(job.averaging())).transpose()?;
        let plan = renderer.scene().plan();
        let screen = &plan.targets[TargetId::SCREEN];
        let keeps_screen = screen.is_persistent;
        let has_more_than_colour = screen.buffer.depth.is_some()
            || (renderer.runner.options().samples > 1 && plan.has_edges_on_screen());
        if accumulator.is_some() && keeps_screen && has_more_than_colour {
            let error = Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                "`--samples` cannot carry the screen's depth or `--msaa` from frame to frame",
            );
            return Err(
                error.note("draw into a buffer in place of a screen with `clear = false`, and copy that")
            );
        }
        let writes_memory = |node: &&PassNode| node.draws_screen() && node.writes.len() > 1;
        if let Some(node) =
            plan.nodes.iter().find(writes_memory).filter(|_| accumulator.is_some() || !parts.is_whole())
        {
            let message = format!(
                "{} writes storage or an image, so it cannot be drawn again for each sample or part",
                node.label
            );
            return Err(Diagnostic::error(grimoire_diagnostics::code::TODO, message)
                .at(node.span)
                .note("let it draw into a buffer, and show that in another pass"));
        }
        let readback = Readback::new(renderer.runner.gpu());
        Ok(Self {
            samples: job.sampling.samples(job.clock.rate),
            renderer,
            parts,
            accumulator,
            readback,
            keeps_screen,
        })
    }

    /// With no outlet, the frame is drawn only for the sake of later ones.
    fn draw_frame(
        &mut self,
        number: u64,
        inputs: &Inputs,
        queue: Option<&mut ReadbackQueue<impl Sink>>,
        watcher: Watcher,
    ) -> Result<()> {
        let whole = self.renderer.whole_view();
        if self.accumulator.is_none() && self.parts.is_whole() {
            let mut commands = self.renderer.record_watched(inputs, &whole, watcher)?;
            self.renderer.check_media()?;
            if let Some(queue) = queue {
                queue.take(number, &self.renderer.runner, &mut commands)?;
            }
            return Ok(self.renderer.runner.submit(commands)?);
        }
        let state = View { scope: Scope::State, ..whole };
        let commands = self.renderer.record_watched(inputs, &state, &|_| watcher(0.0))?;
        self.renderer.runner.submit(commands)?;
        self.renderer.check_media()?;
        if queue.is_none() && !self.keeps_screen {
            return Ok(());
        }
        let strips = queue.map(|queue| queue.open_frame(number, whole.size));
        let total = u64::from(self.parts.count()) * self.samples.len() as u64;
        let mut progress = Progress { watcher, drawings: 0, total };
        for strip in self.parts.strips() {
            let pieces = strip.iter().map(|part| self.draw_part(inputs, part, &mut progress));
            let pieces = pieces.collect::<Result<_, _>>()?;
            if strips.as_ref().is_some_and(|strips| strips.send(pieces).is_err()) {
                break;
            }
        }
        Ok(())
    }

    fn draw_part(
        &mut self,
        inputs: &Inputs,
        part: &Part,
        progress: &mut Progress,
    ) -> Result<Capture, Diagnostic> {
        let gpu = self.renderer.runner.gpu().clone();
        for &Sample { pixel_offset, time_offset } in &self.samples {
            if let Some(accumulator) = self.accumulator.as_mut().filter(|_| self.keeps_screen) {
                self.renderer.runner.put_on_screen(accumulator)?;
            }
            let are_buffers_right = progress.drawings > 0 && time_offset == 0.0;
            let scope = if are_buffers_right { Scope::Screen } else { Scope::Sample };
            let view = View { pixel_offset, time_offset, scope, moment: Moment::Same, ..part.view };
            let mut commands = self.renderer.record_watched(inputs, &view, &|share| progress.tell(share))?;
            if let Some(accumulator) = &mut self.accumulator {
                accumulator.add(&mut commands);
            }
            self.renderer.runner.submit(commands)?;
            progress.drawings += 1;
            progress.tell(0.0)?;
        }
        let mut commands = Commands::new(&gpu, "part");
        let result = match &mut self.accumulator {
            Some(accumulator) => accumulator.finish(&mut commands),
            None => self.renderer.runner.screen(),
        };
        let capture = self.readback.part(&mut commands, result, [0, part.first_row, 0], part.kept_size)?;
        self.renderer.runner.submit(commands)?;
        Ok(capture)
    }
}

impl Footage<'static> for Camera {
    fn sound(&self, job: &Job, takes_rate: &dyn Fn(u32) -> bool) -> Outcome<Box<dyn Soundtrack>> {
        let scene = self.renderer.scene();
        let gpu = || Ok(self.renderer.runner.gpu().clone());
        Ok(Box::new(Mix::open(scene, job.clock.start, Mix::best_rate(scene, takes_rate), gpu)?))
    }

    /// Frames that are not wanted are drawn only if later ones depend on them.
    fn draw(
        &mut self,
        job: &Job,
        queue: &mut ReadbackQueue<impl Sink>,
        observer: &Observer,
    ) -> Result<(), Stop> {
        let range = job.range();
        let has_state = self.renderer.scene().has_state();
        let Some(last) = range.clone().rev().find(|&number| job.wants(number)) else { return Ok(()) };
        let first = if has_state || self.renderer.hears_skipped_frames() { 0 } else { range.start };
        let first_counted = if has_state { 0 } else { range.start };
        let mut told = Vec::new();
        let mut alarm = Alarm::default();
        for number in first..=last {
            if (observer.is_interrupted)() {
                return Err(Stop::Interrupted);
            }
            let tell_share = |share: f64| {
                let done = number as f64 + share - first_counted as f64;
                (observer.progress)(done.max(0.0), last + 1 - first_counted);
            };
            let watcher = |share| {
                tell_share(share);
                observer.check()
            };
            let frame = job.clock.frame(number);
            let is_wanted = job.wants(number);
            if is_wanted || has_state {
                self.draw_frame(number, &frame.into(), is_wanted.then_some(&mut *queue), &watcher)?;
                if number == last {
                    queue.drain()?
                } else {
                    queue.keep_up()?
                };
                if let Some(warning) =
                    alarm.listen(job, &self.renderer, queue.first_marked, number == last)?
                {
                    observer.warn(Some(warning));
                }
            } else {
                self.renderer.skip(&frame);
            }
            for warning in self.renderer.media_faults() {
                if !warning.is_error() && !told.contains(&warning) {
                    (observer.tell)(&self.renderer.scene().report([warning.clone()]));
                    told.push(warning);
                }
            }
            tell_share(1.0);
        }
        Ok(())
    }
}
