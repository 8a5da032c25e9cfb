//! Draws one frame: the scenes, each output's copy of the picture, and the desk (the main window).

use std::time::Instant;

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::interface::Stage;

use super::{IDLE_INTERVAL, Session};
use crate::app::live::display::SurfaceFrame;
use crate::app::live::probe_state::ProbeState;
use crate::app::live::ui::{Desk, Topic};
use crate::build::plan::Scope;
use crate::render::gpu::{Commands, Generation, Gpu, colour_attachment};
use crate::render::{Renderer, ShowFrame, UNWATCHED};

/// Why a frame is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum DrawReason {
    /// The system or an output needs a frame, even if nothing has changed.
    Demand,
    /// The scene's time has advanced. The desk is not redrawn if it would look the same.
    Tick,
}

/// Copies the picture to a surface, or clears the surface to black if there is no picture.
fn paint(canvas: &SurfaceFrame, picture: Option<&mut Renderer>, commands: &mut Commands) {
    if let Some(renderer) = picture {
        return renderer.present(&canvas.view, commands);
    }
    let color_attachments = &[Some(colour_attachment(&canvas.view, Some([0.0, 0.0, 0.0, 1.0])))];
    commands.begin(wgpu::RenderPassDescriptor {
        label: Some("blank"),
        color_attachments,
        ..Default::default()
    });
}

impl Session {
    pub(super) fn draw_or_release_device(&mut self, reason: DrawReason) {
        if let Err(cause) = self.draw(reason) {
            self.release_lost_device(cause);
        }
    }

    /// Adds the probe's uniforms. Call this after the take has recorded the frame, since the probe is not part of the
    /// performance.
    fn aim_probe(&self, frame: &mut ShowFrame) {
        for drawing in &mut frame.drawings {
            if let Some(renderer) = self.set.compositor.renderers.get(&drawing.scene) {
                self.ui.probe_state.aim(renderer.scene(), renderer.size(), &mut drawing.inputs.values);
            }
        }
    }

    /// Rebuilds and redraws the scenes whose instrumentation the user has changed in the probe window.
    fn follow_probe(&mut self, gpu: &Gpu) {
        let probe_state = &mut self.ui.probe_state;
        if probe_state.scene != self.set.current {
            *probe_state =
                ProbeState { scene: self.set.current, is_open: probe_state.is_open, ..ProbeState::default() };
        }
        if *probe_state == self.applied_probe_state {
            return;
        }
        for (number, reloader) in self.reloaders.iter().enumerate() {
            let probe = probe_state.probe_for(number);
            if gpu.can_write_storage(Stage::Fragment) && probe != self.applied_probe_state.probe_for(number) {
                reloader.instrument(probe);
            }
        }
        self.applied_probe_state = probe_state.clone();
        self.set.current_slot().timeline.redraw();
    }

    /// The generation of the scene's picture, or `None` if the desk shows more than that picture or an output needs
    /// every frame.
    fn bare_picture(&self, frame: &ShowFrame) -> Option<Generation> {
        let renderer = self.set.compositor.renderers.get(&frame.shown)?;
        let is_bare = self.ui.is_idle(&self.set, &self.notices) && !self.outputs.want_every_frame();
        is_bare.then(|| renderer.screen_generation())
    }

    /// An error means that the device is lost.
    fn draw(&mut self, reason: DrawReason) -> Result<(), Diagnostic> {
        let size = self.scene_size();
        let Some(display) = &mut self.display else { return Ok(()) };
        self.ui.next_repaint = None;
        let is_hidden = <[u32; 2]>::from(self.window.inner_size()).contains(&0);
        let spares_desk = is_hidden || self.is_occluded && self.outputs.have_audience();
        let output = display.acquire_output()?;
        let mut desk =
            if spares_desk || reason == DrawReason::Tick { None } else { display.acquire_desk()? };
        let gpu = display.gpu.clone();
        // Acquiring may have waited for vertical sync, and signals that arrived meanwhile still belong in this frame.
        self.remote.deliver(&mut self.set);
        if desk.is_none() && reason == DrawReason::Demand && !self.outputs.have_audience() {
            self.is_still = false;
            self.next_frame_at = Instant::now() + IDLE_INTERVAL;
            self.set.current_slot().timeline.redraw();
            return Ok(());
        }
        // The panel may want a frame sooner than a slow `--fps` gives the scene one.
        let now = Instant::now();
        let is_time_for_next = now >= self.next_frame_at;
        if is_time_for_next {
            self.next_frame_at = (self.next_frame_at + self.frame_interval).max(now);
        }
        let is_resized = std::mem::replace(&mut self.size, size) != size;
        if is_resized {
            self.set.current_slot().timeline.redraw();
        }
        let mut frame = self.set.next_frame(is_time_for_next, self.ui.runs_culled_passes());
        self.announce();
        if is_resized || !self.notices.has(Topic::Size) {
            self.notices.set(Topic::Size, self.set.compositor.fit(&frame, size).err().map(|report| *report));
        }
        if let Some(take_recorder) = &mut self.outputs.take_recorder {
            take_recorder.add(&frame, size, self.set.compositor.renderers.contains_key(&frame.shown));
        }
        self.aim_probe(&mut frame);
        let mut commands =
            self.set.compositor.record(&gpu, &frame, |_, _, view| (view, Scope::All), UNWATCHED)?;
        self.notices.set_media(self.set.media_errors(), self.set.slots[self.set.current].scene.as_ref());

        self.ui.update_key_hint(&self.window, self.set.compositor.renderers.contains_key(&frame.shown));
        let bare_picture = self.bare_picture(&frame);
        self.is_still = bare_picture.is_some() && bare_picture == self.presented;
        if reason == DrawReason::Tick {
            if self.is_still && !commands.has_work() {
                return Ok(());
            }
            if !spares_desk && let Some(display) = &mut self.display {
                desk = display.acquire_desk()?;
            }
        }
        self.presented = if desk.is_some() { bare_picture } else { None };

        let mut picture = self.set.compositor.renderers.get_mut(&frame.shown);
        if let Some(renderer) = &picture {
            self.outputs.recorder.capture(renderer, frame.advances(), &mut commands)?;
            if is_time_for_next && let Some(sending) = &mut self.outputs.sending {
                sending.offer(renderer, &mut commands)?;
            }
        }
        if let Some(canvas) = &output {
            paint(canvas, picture.as_deref_mut(), &mut commands);
        }
        if let Some(canvas) = &desk {
            paint(canvas, if self.ui.fits_picture() { None } else { picture }, &mut commands);
            let sending = self.outputs.sending.as_ref();
            let desk = Desk {
                set: &mut self.set,
                shown: frame.shown,
                notices: &mut self.notices,
                remote: &self.remote,
                sending,
            };
            self.ui.draw(&self.window, &gpu, &canvas.view, &mut commands, desk)?;
        }
        self.set.compositor.submit(frame.shown, commands)?;
        self.follow_probe(&gpu);
        self.follow_answer();
        if desk.is_some() && !self.outputs.have_audience() {
            self.window.pre_present_notify();
        }
        output.into_iter().chain(desk).try_for_each(|canvas| canvas.present(&gpu))
    }
}
