//! Draws the frames of a source, each in as many samples and parts as the job needs, and passes them to a
//! sink.

use std::collections::BTreeMap;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::stream::PlaybackOptions;

use super::buffers::BufferCapturer;
use super::nan_check::NanCheck;
use super::parts::ScreenParts;
use super::redraw::{keeps_screen, refuse_samples};
use super::sampler::{PartDrawing, Supersampler};
use super::sink::{ReadbackQueue, Sink};
use super::source::{FrameSource, Requirements, SourceEvent};
use super::{Job, Observer};
use crate::Result;
use crate::app::code;
use crate::build::Scene;
use crate::build::plan::{Moment, Scope};
use crate::render::gpu::{Gpu, Pipelines, Readback, RenderOptions, RunOptions, Watcher};
use crate::render::{Compositor, Renderer, ShowFrame, View, pipelines_for};

/// The pipelines of each scene, by scene number. The next export reuses them, since it may load the same
/// scene with another input.
pub type PipelineCache = BTreeMap<usize, Pipelines>;

/// A running export.
pub struct Exporter<'a, S> {
    job: &'a Job,
    source: S,
    observer: &'a Observer<'a>,
    pipelines: &'a mut PipelineCache,
    requirements: Requirements,
    gpu: Gpu,
    options: RunOptions,
    parts: ScreenParts,
    compositor: Compositor,
    sampler: Supersampler,
    /// For each scene, if the job saves buffers.
    buffer_capturers: BTreeMap<usize, BufferCapturer>,
    readback: Readback,
    nan_check: NanCheck,
    last_written: Option<u64>,
    /// The messages of the warnings that the user has seen.
    reported: Vec<String>,
}

impl<'a, S: FrameSource> Exporter<'a, S> {
    pub fn new(
        job: &'a Job,
        source: S,
        gpu: Gpu,
        options: RenderOptions,
        pipelines: &'a mut PipelineCache,
        observer: &'a Observer<'a>,
    ) -> Result<Self> {
        let mut requirements = source.requirements();
        let parts = match requirements.needs_whole_screen.take() {
            _ if job.buffer_size.is_some() => ScreenParts::whole(job.size),
            None => ScreenParts::within(job.size, gpu.max_side),
            Some(_) if job.size.iter().all(|side| *side <= gpu.max_side) => ScreenParts::whole(job.size),
            Some(reason) => {
                let [width, height] = job.size;
                let need = format!(
                    "a screen of {width}x{height} needs parts, since this adapter allows at most {} pixels a side",
                    gpu.max_side
                );
                return Err(reason
                    .with(reason.diagnostics.iter().map(|error| error.clone().note(&need)))
                    .into());
            }
        };
        let options = RunOptions {
            keeps_passes: false,
            render: job.render_options(options),
            part_size: parts.size(),
            has_pixel_offsets: job.sampling.count > 1,
            tile_side: job.tile_side,
            prepares_culled_passes: requirements.runs_culled_passes,
        };
        let mut exporter = Self {
            job,
            source,
            observer,
            pipelines,
            requirements,
            readback: Readback::new(&gpu),
            gpu,
            options,
            parts,
            compositor: Compositor::default(),
            sampler: Supersampler::new(job),
            buffer_capturers: BTreeMap::new(),
            nan_check: NanCheck::default(),
            last_written: None,
            reported: Vec::new(),
        };
        if let Some(scene) = exporter.source.first_scene().cloned() {
            exporter.adopt(0, &scene, Vec::new())?;
        }
        Ok(exporter)
    }

    pub fn source(&self) -> &S {
        &self.source
    }

    /// Draws the job's frames. A frame that is not to be written is drawn only if later frames depend on it.
    pub fn run(&mut self, queue: &mut ReadbackQueue<impl Sink>) -> Result<()> {
        let Self { job, observer, .. } = *self;
        let range = job.range();
        let Some(last) = range.clone().rev().find(|&number| job.wants(number)) else { return Ok(()) };
        let has_state = self.requirements.has_state;
        let lead_in = job.loop_fade().and_then(|fade| fade.lead_in().find(|&number| job.captures(number)));
        let first_counted = if has_state { 0 } else { lead_in.unwrap_or(range.start) };
        let needs_skipped_frames = self.compositor.renderers.values().any(Renderer::needs_skipped_frames);
        let first = if needs_skipped_frames { 0 } else { first_counted };
        for number in first..=last {
            observer.check()?;
            let report_progress = |share: f64| {
                let done = number as f64 + share - first_counted as f64;
                (observer.progress)(super::Activity::Drawing, done.max(0.0), last + 1 - first_counted);
            };
            let watcher = |share| {
                report_progress(share);
                observer.check()
            };
            let is_wanted = job.captures(number);
            if is_wanted || has_state {
                self.draw_frame(number, is_wanted.then_some(&mut *queue), &watcher)?;
                let written = if number == last { queue.drain()? } else { queue.keep_up()? };
                self.last_written = written.last().copied().or(self.last_written);
                self.report_nan(number == last)?;
            } else {
                for renderer in self.compositor.renderers.values_mut() {
                    renderer.skip(&job.clock.frame(number));
                }
            }
            self.report_media_warnings();
            report_progress(1.0);
        }
        Ok(())
    }

    /// With no queue, the frame is not written, and is drawn only because later frames depend on it.
    fn draw_frame(
        &mut self,
        number: u64,
        mut queue: Option<&mut ReadbackQueue<impl Sink>>,
        watcher: Watcher,
    ) -> Result<()> {
        let is_one_drawing =
            self.job.sampling.count == 1 && self.parts.is_whole() && self.job.buffer_size.is_none();
        while let Some(event) = self.source.next_event(self.job, number)? {
            watcher(0.0)?;
            match event {
                SourceEvent::Loaded(scene_number, scene, warnings) => {
                    self.adopt(scene_number, &scene, warnings)?
                }
                SourceEvent::Closed(scene_number) => {
                    self.report_nan(true)?;
                    self.compositor.renderers.remove(&scene_number);
                }
                SourceEvent::Advance { mut frame, is_exact } => {
                    NanCheck::number_frame(&mut frame, number);
                    match queue.as_mut() {
                        Some(queue) if is_exact && is_one_drawing => {
                            return self.draw_whole(number, &frame, queue, watcher);
                        }
                        _ => self.advance(&frame, watcher)?,
                    }
                }
            }
        }
        let Some(queue) = queue else { return Ok(()) };
        let mut frame = self.source.still_frame(self.job, number)?;
        NanCheck::number_frame(&mut frame, number);
        if is_one_drawing {
            self.draw_whole(number, &frame, queue, watcher)
        } else if self.job.buffer_size.is_some() {
            self.draw_buffers(number, &frame, queue, watcher)
        } else {
            self.draw_in_pieces(number, &frame, queue, watcher)
        }
    }

    fn adopt(&mut self, number: usize, scene: &Scene, mut warnings: Vec<Diagnostic>) -> Result<()> {
        // Check for NaN first, since an edit may replace the storage buffer that has recorded one.
        self.report_nan(true)?;
        let mut is_sampled = self.job.sampling.count > 1;
        if is_sampled && let Some(error) = refuse_samples(scene, self.options.render.samples > 1) {
            if self.requirements.is_single_scene {
                return Err(scene.report([error]));
            }
            warnings
                .push(error.into_warning().note(format!("so `{}` gets one sample", scene.file().display())));
            is_sampled = false;
        }
        let mut options = self.options;
        // A transition cannot draw a part of its screen. So its whole screen gets the size of one part of the
        // picture.
        if !scene.allows_views()
            && let Some(part_size) = options.part_size.take()
        {
            options = options.with_size(part_size);
        }
        let pipelines = self.pipelines.entry(number).or_default();
        *pipelines = pipelines_for(&self.gpu, scene, &options, pipelines)?;
        let pace = PlaybackOptions {
            microphone: self.requirements.microphone.clone(),
            ..PlaybackOptions::default()
        };
        self.compositor.adopt(number, &self.gpu, (scene, pipelines), options, pace)?;
        let renderer = &self.compositor.renderers[&number];
        self.sampler.adopt(number, renderer, is_sampled).map_err(|error| scene.report([error]))?;
        if self.job.buffer_size.is_some() {
            self.buffer_capturers.insert(number, BufferCapturer::new(renderer, self.job, is_sampled)?);
        }
        warnings.extend(renderer.warnings().diagnostics.iter().cloned());
        self.warn_once(scene, warnings);
        Ok(())
    }

    fn check_media(&self, frame: &ShowFrame) -> Result<()> {
        frame
            .visible()
            .filter_map(|scene| self.compositor.renderers.get(&scene))
            .try_for_each(Renderer::check_media)
    }

    /// Draws what later frames depend on, and as little else as possible.
    fn advance(&mut self, frame: &ShowFrame, watcher: Watcher) -> Result<()> {
        let choose = |number, scene: &Scene, view: View| {
            let draws_screen_once = keeps_screen(scene) && !self.sampler.samples_scene(number);
            // `Scope::State` always advances, so a paused frame cannot use it.
            let scope =
                if draws_screen_once || view.moment == Moment::Same { Scope::All } else { Scope::State };
            (view, scope)
        };
        let commands = self.compositor.record(&self.gpu, frame, choose, &|_| watcher(0.0))?;
        self.compositor.submit(frame.shown, commands)?;
        self.check_media(frame)?;
        for drawing in frame.drawings.iter().filter(|drawing| drawing.moment != Moment::Same) {
            if let Some(renderer) = self.compositor.renderers.get_mut(&drawing.scene)
                && keeps_screen(renderer.scene())
                && self.sampler.samples_scene(drawing.scene)
            {
                self.sampler.draw_over_last_frame(renderer, drawing, watcher)?;
            }
        }
        Ok(())
    }

    /// Draws a frame and reads it back, in one submission.
    fn draw_whole(
        &mut self,
        number: u64,
        frame: &ShowFrame,
        queue: &mut ReadbackQueue<impl Sink>,
        watcher: Watcher,
    ) -> Result<()> {
        let mut commands =
            self.compositor.record(&self.gpu, frame, |_, _, view| (view, Scope::All), watcher)?;
        self.check_media(frame)?;
        let renderer = shown(&self.compositor, frame)?;
        let mut capture = renderer.capture(&self.readback, &mut commands)?;
        self.nan_check.watch(&mut capture, number, (frame.shown, renderer));
        queue.push(number, capture);
        Ok(self.compositor.submit(frame.shown, commands)?)
    }

    /// Draws a frame with all its samples, and reads back the plan's outputs.
    fn draw_buffers(
        &mut self,
        number: u64,
        frame: &ShowFrame,
        queue: &mut ReadbackQueue<impl Sink>,
        watcher: Watcher,
    ) -> Result<()> {
        shown(&self.compositor, frame)?;
        let capturer = self.buffer_capturers.get_mut(&frame.shown).expect("each renderer has a capturer");
        let mut commands = self.sampler.draw_buffers(&mut self.compositor, frame, capturer, watcher)?;
        let renderer = self.compositor.renderers.get_mut(&frame.shown).expect("the scene is loaded");
        let mut captured = capturer.capture(renderer, self.job, &self.readback, &mut commands)?;
        if let Some(screen) = captured.screen() {
            self.nan_check.watch(screen, number, (frame.shown, renderer));
        }
        self.check_media(frame)?;
        queue.push_buffers(number, captured, self.job.is_float());
        Ok(self.compositor.submit(frame.shown, commands)?)
    }

    /// Draws each part of a frame with all its samples, and streams each strip of parts to the sink.
    fn draw_in_pieces(
        &mut self,
        number: u64,
        frame: &ShowFrame,
        queue: &mut ReadbackQueue<impl Sink>,
        watcher: Watcher,
    ) -> Result<()> {
        shown(&self.compositor, frame)?;
        let strips = queue.open_frame(number, self.job.size);
        let part_count = f64::from(self.parts.count());
        let mut parts_drawn = 0;
        for strip in self.parts.strips() {
            let mut pieces = Vec::new();
            for part in &strip {
                let watch_part = |share| watcher((f64::from(parts_drawn) + share) / part_count);
                let drawing = PartDrawing { frame, part, is_first: parts_drawn == 0 };
                let mut capture =
                    self.sampler.draw_part(&mut self.compositor, &self.readback, drawing, &watch_part)?;
                self.check_media(frame)?;
                self.nan_check.watch(&mut capture, number, (frame.shown, shown(&self.compositor, frame)?));
                pieces.push(capture);
                parts_drawn += 1;
            }
            if strips.send(pieces).is_err() {
                // The sink has failed, and the queue will say why.
                break;
            }
        }
        Ok(())
    }

    fn report_nan(&mut self, reads_now: bool) -> Result<()> {
        if let Some(found) = self.nan_check.poll(&self.compositor.renderers, self.last_written, reads_now)? {
            let warning = self.source.nan_warning(&found, self.job, self.gpu.max_side)?;
            (self.observer.tell)(&found.scene.report([warning]));
        }
        Ok(())
    }

    fn report_media_warnings(&mut self) {
        let of_scene = |renderer: &Renderer| (renderer.scene().clone(), renderer.media_diagnostics());
        for (scene, mut found) in Vec::from_iter(self.compositor.renderers.values().map(of_scene)) {
            found.retain(|diagnostic| !diagnostic.is_error());
            self.warn_once(&scene, found);
        }
    }

    fn warn_once(&mut self, scene: &Scene, mut warnings: Vec<Diagnostic>) {
        warnings.retain(|warning| !self.reported.contains(&warning.message));
        if !warnings.is_empty() {
            self.reported.extend(warnings.iter().map(|warning| warning.message.clone()));
            (self.observer.tell)(&scene.report(warnings));
        }
    }
}

fn shown<'a>(compositor: &'a Compositor, frame: &ShowFrame) -> Result<&'a Renderer, Diagnostic> {
    let error = || Diagnostic::error(code::BAD_TAKE, "the take shows a scene before it loads it");
    compositor.renderers.get(&frame.shown).ok_or_else(error)
}
