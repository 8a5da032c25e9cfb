//! One open window: its life from opening to closing, through edits and lost devices.

mod events;
mod frame;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::dpi::LogicalSize;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::keyboard::PhysicalKey;
use winit::window::{Fullscreen, Window};

use super::display::Display;
use super::recorder::{Recorder, Recording};
use super::reload::{self, Reloader};
use super::reopen::{Reopened, Reopening};
use super::show::Show;
use super::ui::{Notices, Topic, Ui};
use super::{Event, Options};
use crate::input::media::{Audience, Playhead};
use crate::scene::{folder_of, main_file};
use crate::source::{Diagnostic, Report, count_of};

/// How soon to look again at what gives no sign of its own: a hidden surface, or a file being written.
const IDLE_INTERVAL: Duration = Duration::from_millis(50);

type Outcome = Result<(), Box<Report>>;

pub struct Session {
    options: Options,
    show: Show,
    ui: Ui,
    notices: Notices,
    recorder: Recorder,
    reloader: Reloader,
    /// `None` only while it is being replaced.
    display: Option<Display>,
    reopening: Option<Reopening>,
    window: Arc<Window>,
    /// The size that the scene was last asked to take.
    size: [u32; 2],
    frame_interval: Duration,
    next_frame_at: Instant,
    /// The code that each key had when it went down. A modifier may have changed its meaning since.
    held_keys: HashMap<PhysicalKey, u8>,
}

impl Session {
    pub fn open(
        options: &Options,
        proxy: &EventLoopProxy<Event>,
        event_loop: &ActiveEventLoop,
    ) -> Result<Self, Box<Report>> {
        let attributes = Window::default_attributes()
            .with_title(format!("{} - grimoire", options.path.display()))
            .with_inner_size(LogicalSize::<u32>::from(options.render.size))
            .with_fullscreen(options.is_full_screen.then_some(Fullscreen::Borderless(None)));
        let window = event_loop.create_window(attributes);
        let window =
            Arc::new(window.map_err(|cause| Diagnostic::error(format!("cannot open a window: {cause}")))?);
        let display = Display::open(&options.adapter, &window)?;
        let waker = proxy.clone();
        let audience = Audience {
            playhead: Playhead::default(),
            wake: Arc::new(move || _ = waker.send_event(Event::Wake)),
        };
        // Vertical sync sets the pace where there is any, so this limit lies a little above the fastest monitor's rate.
        let millihertz =
            window.available_monitors().filter_map(|monitor| monitor.refresh_rate_millihertz()).max();
        let top_rate = 1.1e-3 * f64::from(millihertz.unwrap_or(0).max(60_000));
        Ok(Self {
            show: Show::new(options, audience),
            ui: Ui::default(),
            notices: Notices::new(options.tell),
            recorder: Recorder::new(folder_of(&main_file(&options.path)), options.records)?,
            reloader: Reloader::start(options, &display.gpu, proxy.clone()),
            options: options.clone(),
            display: Some(display),
            reopening: None,
            window,
            size: [0; 2],
            frame_interval: Duration::from_secs_f64(1.0 / options.fixed_rate.unwrap_or(top_rate)),
            next_frame_at: Instant::now(),
            held_keys: HashMap::new(),
        })
    }

    fn scene_size(&self) -> [u32; 2] {
        <[u32; 2]>::from(self.window.inner_size())
            .map(|side| ((f64::from(side) * self.options.scale).round() as u32).max(1))
    }

    pub fn adopt(&mut self, outcome: reload::Outcome) {
        if let Ok(built) = &outcome
            && !self.display.as_ref().is_some_and(|display| display.gpu.is(&built.gpu))
        {
            // It was built for a device that has been lost since.
            return;
        }
        // A minimised window has no size, and its buffers must not shrink to that.
        let size = if self.is_hidden() { self.size.map(|side| side.max(1)) } else { self.scene_size() };
        let adopted = outcome.and_then(|built| {
            let news = format!(
                "compiled {} in {} ms",
                count_of(built.pipelines.new_count, "pipeline"),
                built.took.as_millis()
            );
            self.show.adopt(built, &self.options, size).map(|()| news)
        });
        self.notices.clear();
        match (adopted, &self.show.renderer) {
            (Ok(news), Some(renderer)) => {
                self.size = size;
                self.notices.warn([renderer.scene().warnings(), renderer.warnings()]);
                (self.options.mention)(&news);
            }
            (adopted, _) => self.notices.set(Topic::Scene, adopted.err().map(|report| *report)),
        }
        self.next_frame_at = Instant::now();
        self.window.request_redraw();
    }

    pub fn wake(&mut self) {
        if !self.show.timeline.is_playing {
            self.show.timeline.redraw();
        }
    }

    fn is_hidden(&self) -> bool {
        <[u32; 2]>::from(self.window.inner_size()).contains(&0)
    }

    /// Asks for a frame if one is due, and says when to be woken otherwise.
    pub fn schedule(&mut self) -> Option<Instant> {
        let now = Instant::now();
        for result in self.recorder.take_results(false) {
            self.note_saved(result);
        }
        if let Some(reopening) = &self.reopening {
            return Some(reopening.next_attempt_at);
        }
        let due =
            self.show.has_work().then_some(self.next_frame_at).into_iter().chain(self.ui.next_repaint).min();
        if due.is_some_and(|due| due <= now) {
            self.window.request_redraw();
        }
        due.filter(|due| *due > now).or(self.recorder.is_busy().then(|| now + IDLE_INTERVAL))
    }

    fn note_saved(&mut self, result: Result<PathBuf, Box<Report>>) {
        if let Ok(path) = &result {
            (self.options.mention)(&format!("saved {}", path.display()));
        }
        self.notices.set(Topic::Files, result.err().map(|report| *report));
        self.window.request_redraw();
    }

    /// The scene stays away from the next device until the next edit, since it may well be the cause.
    fn let_go_of_device(&mut self, cause: Diagnostic) {
        self.notices.set(
            Topic::Scene,
            Some(cause.note("the scene runs again when one of its files is saved").into()),
        );
        self.show.stop();
        self.ui.forget_device();
        self.recorder.forget_device();
        self.reloader.use_device(None);
        self.reopening = self.display.take().map(|display| Reopening::after(&display.gpu));
    }

    /// Tries for a new device, if the window has none and an attempt is due.
    pub fn reopen(&mut self) -> Outcome {
        let Some(reopening) = &mut self.reopening else { return Ok(()) };
        let Some(outcome) = reopening.attempt(&self.options.adapter, &self.window) else { return Ok(()) };
        let Reopened { display, warning } = outcome?;
        self.notices.set_adapter_warning(warning.map(Report::from));
        self.reloader.use_device(Some(&display.gpu));
        self.display = Some(display);
        self.reopening = None;
        self.window.request_redraw();
        Ok(())
    }

    pub fn close(mut self) -> Outcome {
        self.show.stop();
        for result in self.recorder.take_results(true) {
            self.note_saved(Ok(result?));
        }
        if let Some(Recording { folder, count, .. }) = &self.recorder.recording {
            (self.options.mention)(&format!(
                "recorded {} in {}",
                count_of(*count as usize, "frame"),
                folder.display()
            ));
        }
        Ok(())
    }
}
