//! Draws one frame of the show: the scenes, and the copies of the picture for files and the stream.

use std::time::{Duration, Instant};

use grimoire_diagnostics::Diagnostic;

use super::Show;
use crate::Result;
use crate::app::code;
use crate::app::live::scale::{Scale, scaled};
use crate::app::live::trial::MAX_FRAME_SECONDS;
use crate::app::live::ui::Topic;
use crate::build::plan::Scope;
use crate::render::gpu::{Commands, Gpu};
use crate::render::{Renderer, ShowFrame, UNWATCHED, View};

/// Vertical sync sets the pace where it works, so the limit for where it does not lies a little above the monitor's rate.
const RATE_MARGIN: f64 = 1.1;
/// A playing scene is passed over after this many frames in a row have each taken `SLOW_SECONDS`. That is more than a trial
/// allows, so that a scene near the limit is not shown only to be cut off.
const SLOW_FRAMES: u32 = 5;
const SLOW_SECONDS: f64 = 2.0 * MAX_FRAME_SECONDS;

impl Show {
    /// The renderer of what the audience sees.
    pub fn picture(&mut self) -> Option<&mut Renderer> {
        self.set.compositor.renderers.get_mut(&self.shown)
    }

    /// The size at which a slot's scene is drawn. The transition is as sharp as the sharper of its scenes.
    pub(super) fn size_of(&self, number: usize) -> [u32; 2] {
        let slots = self.set.slots.iter().enumerate();
        let own = slots.filter(|&(other, _)| {
            other == number || number == self.set.transition() && self.set.is_visible(other)
        });
        scaled(self.size, own.map(|(_, slot)| slot.scale.factor()).fold(0.0, f64::max))
    }

    /// Resizes the scenes that a frame draws. The other scenes are resized when they are next drawn.
    fn fit(&mut self, frame: &ShowFrame) -> Result<()> {
        for drawing in &frame.drawings {
            let view = View::whole(self.size_of(drawing.scene));
            self.set
                .compositor
                .renderers
                .get_mut(&drawing.scene)
                .map_or(Ok(()), |renderer| renderer.fit(&view))?;
        }
        Ok(())
    }

    /// Adds what is no part of the performance, and so comes after the take has recorded the frame: each scene's own scale,
    /// and the probe's uniforms.
    fn complete(&self, frame: &mut ShowFrame) {
        for drawing in &mut frame.drawings {
            let Some(renderer) = self.set.compositor.renderers.get(&drawing.scene) else { continue };
            if self.options.scale == Scale::Auto && renderer.size() != self.size {
                drawing.inputs.mouse = drawing.inputs.mouse.scaled(self.size, renderer.size());
            }
            self.probe_state.aim(renderer.scene(), renderer.size(), &mut drawing.inputs.values);
        }
    }

    /// Returns whether time moves on in this frame. The panel may want a frame sooner than a slow `--fps` gives the scene one.
    fn keep_pace(&mut self, now: Instant) -> bool {
        let follows_monitor = self.options.fixed_rate.is_none() && !self.options.has_only_stream();
        let seconds =
            if follows_monitor { 1.0 / (RATE_MARGIN * self.refresh_rate) } else { self.frame_seconds() };
        let is_time_for_next = now >= self.next_frame_at;
        if is_time_for_next {
            self.next_frame_at = (self.next_frame_at + Duration::from_secs_f64(seconds)).max(now);
        }
        is_time_for_next
    }

    /// Whether `--scale auto` may change the current scene's size. A simulation keeps the size that it started with.
    fn may_rescale(&self) -> bool {
        let scene = self.set.slots[self.set.current].scene.as_ref();
        self.options.scale == Scale::Auto && scene.is_some_and(|scene| !scene.plan().has_sized_state())
    }

    /// Whether this frame's cost is needed. A long wait between frames alone proves nothing, since a monitor that sleeps takes
    /// about one frame a second.
    fn needs_cost(&self, now: Instant) -> bool {
        let was_late =
            self.last_frame.is_some_and(|(earlier, _)| (now - earlier).as_secs_f64() > SLOW_SECONDS);
        self.may_rescale() || was_late && self.options.is_unattended() && self.set.has_shared_slots()
    }

    /// `cost` is the seconds that the current scene took, if it was drawn alone and timed.
    fn judge(&mut self, now: Instant, cost: Option<f64>) {
        let (may_rescale, frame_seconds) = (self.may_rescale(), self.frame_seconds());
        // A build takes time from the show, but not for long.
        let is_disturbed = self.set.slots.iter().any(|slot| slot.is_loading());
        let slot = &mut self.set.slots[self.set.current];
        match cost {
            Some(cost) if may_rescale && (!is_disturbed || cost > 3.0 * frame_seconds) => {
                slot.scale.record(now, cost, frame_seconds)
            }
            _ => slot.scale.interrupt(),
        }
        let is_slow = cost.is_some_and(|cost| cost > SLOW_SECONDS.max(4.0 * frame_seconds))
            && !(may_rescale && slot.scale.can_fall());
        let slow_frames = if is_slow { self.last_frame.map_or(0, |(_, count)| count) + 1 } else { 0 };
        self.last_frame = Some((now, slow_frames));
        let is_accepted =
            slot.entry.as_ref().is_some_and(|entry| self.set.playlist.rejection(entry).is_none());
        if let Some(cost) = cost
            && slow_frames >= SLOW_FRAMES
            && is_accepted
            && self.options.is_unattended()
        {
            let message = format!("`{}` is passed over, since a frame takes {cost:.2} seconds", slot.name);
            self.reject_current(Diagnostic::error(code::SCENE_TOO_SLOW, message), true);
        }
    }

    /// Advances the show and records its frame. The caller adds the windows' pictures, and must then [`Self::submit`] the
    /// commands. An error means that the device is lost.
    pub fn record_frame(&mut self, gpu: &Gpu) -> Result<Commands, Diagnostic> {
        // Acquiring a surface may have waited for vertical sync, and signals that arrived meanwhile belong in this frame.
        self.remote.deliver(&mut self.set);
        self.switch();
        let now = Instant::now();
        let is_time_for_next = self.keep_pace(now);
        let mut frame = self.set.next_frame(is_time_for_next, self.runs_culled_passes);
        self.shown = frame.shown;
        self.frames_drawn += 1;
        self.needs_frame = false;
        if std::mem::take(&mut self.is_resized) || !self.notices.has(Topic::Size) {
            let error = self.fit(&frame).err();
            self.notices.set(Topic::Size, error.map(|report| *report));
        }
        if let Some(take_recorder) = &mut self.outputs.take_recorder {
            take_recorder.add(&frame, self.size, self.set.compositor.renderers.contains_key(&frame.shown));
        }
        self.complete(&mut frame);

        let is_timed =
            frame.drawings.len() == 1 && frame.advances() && frame.is_playing && self.needs_cost(now);
        if is_timed {
            gpu.wait_for_all()?;
        }
        let started = Instant::now();
        let mut commands =
            self.set.compositor.record(gpu, &frame, |_, _, view| (view, Scope::All), UNWATCHED)?;
        if is_timed && commands.has_work() {
            // The scene is submitted by itself, since a window's picture may have to wait for the monitor.
            gpu.wait(&std::mem::replace(&mut commands, Commands::new(gpu, "pictures")).submit()?)?;
        }
        if is_time_for_next {
            self.judge(now, is_timed.then(|| started.elapsed().as_secs_f64()));
        }
        self.notices.set_media(self.set.media_errors(), self.set.slots[self.set.current].scene.as_ref());

        if let Some(renderer) = self.set.compositor.renderers.get(&frame.shown) {
            self.outputs.recorder.capture(renderer, frame.advances(), &mut commands)?;
            if is_time_for_next && let Some(sending) = &mut self.outputs.sending {
                sending.offer(renderer, self.size, &mut commands)?;
            }
        }
        Ok(commands)
    }

    /// Submits a frame, and then waits for the frame before it.
    pub fn submit(&mut self, commands: Commands) -> Result<(), Diagnostic> {
        self.set.compositor.submit(self.shown, commands)
    }
}
