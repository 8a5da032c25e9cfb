//! What one frame of the window is made of: the scene, the recorder's copy of it, and the panel over it.

use std::time::Instant;

use super::{IDLE_INTERVAL, Session};
use crate::gpu::{Commands, colour_attachment};
use crate::live::ui::Topic;
use crate::source::Diagnostic;
use crate::view::Moment;

impl Session {
    /// An error is the end of the device.
    pub(super) fn draw(&mut self) -> Result<(), Diagnostic> {
        let size = self.scene_size();
        let is_hidden = self.is_hidden();
        let Some(display) = &mut self.display else { return Ok(()) };
        self.ui.next_repaint = None;
        let Some(canvas) = (if is_hidden { None } else { display.acquire(&self.window)? }) else {
            self.next_frame_at = Instant::now() + IDLE_INTERVAL;
            self.show.timeline.redraw();
            return Ok(());
        };
        // The panel may want a frame sooner than a slow `--fps` gives the scene one.
        let now = Instant::now();
        let interval = self.frame_interval;
        let is_time_for_next = now >= self.next_frame_at;
        if is_time_for_next {
            self.next_frame_at = (self.next_frame_at + interval).max(now);
        }
        if std::mem::replace(&mut self.size, size) != size {
            self.notices.set(Topic::Size, self.show.resize(size).err().map(|report| *report));
        }
        let gpu = &display.gpu;
        let (mut commands, moment) = match self.show.record(is_time_for_next)? {
            Some((commands, moment)) => (commands, moment),
            None => (Commands::new(gpu, "window"), Moment::Same),
        };
        self.notices.set_media(
            self.show.media_faults(),
            self.show.renderer.as_ref().map(|renderer| renderer.scene()),
        );
        let view = &canvas.view;
        if let Some(renderer) = &mut self.show.renderer {
            self.recorder.capture(&renderer.runner, moment != Moment::Same, &mut commands)?;
            renderer.runner.present(view, &mut commands);
        } else {
            let color_attachments = &[Some(colour_attachment(view, Some([0.0, 0.0, 0.0, 1.0])))];
            commands.begin(wgpu::RenderPassDescriptor {
                label: Some("blank"),
                color_attachments,
                ..Default::default()
            });
        }
        self.ui.draw(
            &self.window,
            gpu,
            view,
            &mut commands,
            (&mut self.show, &mut self.notices, &self.options.path),
        );
        match &mut self.show.renderer {
            Some(renderer) => renderer.runner.submit(commands)?,
            None => _ = commands.submit()?,
        }
        self.window.pre_present_notify();
        canvas.present(gpu)
    }
}
