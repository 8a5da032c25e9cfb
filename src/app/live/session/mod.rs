//! One open window, from opening to closing, through edits and lost devices. Start at [`Session::schedule`].
//!
//! `events` handles input, `frame` draws, and `outputs` has everywhere that the picture goes besides the desk (the main
//! window).

mod events;
mod frame;
mod outputs;

use std::collections::HashMap;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use grimoire_diagnostics::{Diagnostic, Report, count_of};
use grimoire_media::decode::stream::{Audience, Pace, Playhead};
use winit::dpi::LogicalSize;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::keyboard::{ModifiersState, PhysicalKey};
use winit::window::{Fullscreen, Window};

use super::display::Display;
use super::reload::{self, Built, Reloader};
use super::reopen::{Reopened, Reopening};
use super::set::Set;
use super::signals::Remote;
use super::ui::{Answer, Choice, Notices, Topic, Ui};
use super::watching::Watching;
use super::{Event, Options};
use crate::Result;
use crate::app::permission_store;
use crate::build::flag_for;
use crate::render::gpu::{Generation, Remains};
use frame::Occasion;
use outputs::Outputs;

/// How often to poll what sends no event: a hidden surface, or a file that is being written.
const IDLE_INTERVAL: Duration = Duration::from_millis(50);

type Outcome = Result<()>;

pub struct Session {
    options: Options,
    set: Set,
    pace: Pace,
    remote: Remote,
    ui: Ui,
    /// The probe's state when the scenes were last instrumented.
    watched: Watching,
    notices: Notices,
    /// By the scene's index in the compositor.
    reloaders: Vec<Reloader>,
    /// `None` only while a lost device is being replaced.
    display: Option<Display>,
    reopening: Option<Reopening>,
    outputs: Outputs,
    /// The thread of "Save to scene". Saving loads the scene, which must not hold up a frame.
    saving: Option<JoinHandle<Outcome>>,
    window: Arc<Window>,
    /// The scene that the title names, and the skipped scenes that have been reported.
    announced: Option<(usize, Vec<usize>)>,
    /// The size that the scenes were last asked to take.
    size: [u32; 2],
    frame_interval: Duration,
    next_frame_at: Instant,
    is_occluded: bool,
    /// The generation of the picture that the desk shows. `None` if the desk shows anything more.
    presented: Option<Generation>,
    /// The last frame was identical to the frame before it.
    is_still: bool,
    /// The code that each key had when it went down, since a modifier may have changed the key's meaning since.
    held_keys: HashMap<PhysicalKey, u8>,
    modifiers: ModifiersState,
}

fn finish_saving(saving: JoinHandle<Outcome>) -> Outcome {
    saving.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn title(scene: &str) -> String {
    format!("{scene} - grimoire")
}

impl Session {
    pub fn open(
        options: &Options,
        proxy: &EventLoopProxy<Event>,
        event_loop: &ActiveEventLoop,
    ) -> Result<Self> {
        let waker = |event: fn() -> Event| {
            let proxy = proxy.clone();
            Arc::new(move || _ = proxy.send_event(event()))
        };
        let remote = Remote::open(options, waker(|| Event::Remote))?;
        let outputs = Outputs::open(options, event_loop)?;
        let set = Set::new(options);
        let attributes = Window::default_attributes()
            .with_title(title(&set.shows[0].name))
            .with_inner_size(LogicalSize::<u32>::from(options.run.render.size))
            .with_fullscreen(options.is_full_screen.then_some(Fullscreen::Borderless(None)));
        let window = event_loop.create_window(attributes);
        let window = Arc::new(window.map_err(|cause| {
            Diagnostic::error(grimoire_diagnostics::code::TODO, format!("cannot open a window: {cause}"))
        })?);
        let mut display = Display::open(&options.adapter, &window)?;
        display.set_output(outputs.output_window())?;
        let pace = Pace {
            never_waits: !options.records,
            audience: Some(Audience { playhead: Playhead::default(), wake: waker(|| Event::Wake) }),
            microphone: outputs.take_recorder.as_ref().map(|take_recorder| take_recorder.tap.clone()),
        };
        // Vertical sync sets the pace where it works, so this fallback limit lies a little above the fastest monitor's
        // rate.
        let millihertz =
            window.available_monitors().filter_map(|monitor| monitor.refresh_rate_millihertz()).max();
        let top_rate = 1.1e-3 * f64::from(millihertz.unwrap_or(0).max(60_000));
        Ok(Self {
            set,
            pace,
            remote,
            ui: Ui::new(options.output.is_some()),
            watched: Watching::default(),
            notices: Notices::new(options.tell),
            reloaders: Reloader::for_all(options, &display.gpu, proxy),
            options: options.clone(),
            display: Some(display),
            reopening: None,
            outputs,
            saving: None,
            window,
            announced: None,
            size: [1; 2],
            frame_interval: Duration::from_secs_f64(1.0 / options.fixed_rate.unwrap_or(top_rate)),
            next_frame_at: Instant::now(),
            is_occluded: false,
            presented: None,
            is_still: false,
            held_keys: HashMap::new(),
            modifiers: ModifiersState::default(),
        })
    }

    fn scene_size(&self) -> [u32; 2] {
        let size = self
            .outputs
            .output
            .as_ref()
            .map_or(self.window.inner_size().into(), |output| output.monitor.size);
        // A minimised window has size 0, and the buffers must not shrink to that.
        if size.contains(&0) {
            return self.size;
        }
        size.map(|side| ((f64::from(side) * self.options.scale).round() as u32).max(1))
    }

    pub fn adopt(&mut self, number: usize, outcome: reload::Outcome) {
        if let Ok(built) = &outcome
            && !self.display.as_ref().is_some_and(|display| display.gpu.is(&built.gpu))
        {
            // The scene was built for a device that has since been lost.
            return;
        }
        self.notices.clear(number);
        let fault = outcome.and_then(|built| self.take_into_use(number, built)).err();
        if let Some(show) = self.set.shows.get_mut(number) {
            show.is_broken = fault.is_some();
        }
        self.notices.set(Topic::Scene(number), fault.map(|report| *report));
        self.next_frame_at = Instant::now();
        self.window.request_redraw();
    }

    fn take_into_use(&mut self, number: usize, built: Built) -> Outcome {
        let count = count_of(built.pipelines.new_count, "pipeline");
        let name = self.set.shows.get(number).map_or("the transition", |show| &show.name).to_owned();
        let whose = if self.set.shows.len() > 1 { format!(" for {name}") } else { String::new() };
        let news = format!("compiled {count}{whose} in {} ms", built.took.as_millis());
        let scene = built.scene.clone();
        let mut warnings = Vec::from_iter(built.warning.clone());
        let is_users = number < self.set.transition() || self.options.transition.is_some();
        let given = is_users.then(|| built.given.clone());
        let size = self.scene_size();
        self.set.adopt(number, built, self.options.run.with_size(size), self.pace.clone())?;
        self.size = size;
        self.ui.questions.follow(number, &name, &scene);
        let needs = scene.unanswered_needs();
        let advice =
            format!("the window asks for it; `{}` answers beforehand", flag_for(needs.iter().copied()));
        warnings.extend(needs.iter().map(|need| need.refusal().into_warning().note(&advice)));
        if let Some(take_recorder) = &mut self.outputs.take_recorder {
            warnings.extend(take_recorder.prepare_for(&scene));
            if let Some(writer) = &mut take_recorder.writer {
                writer.add_load(number, &scene, given.as_deref());
            }
        }
        self.notices.warn(
            number,
            &[scene.warnings(), self.set.compositor.renderers[&number].warnings(), &scene.report(warnings)],
        );
        (self.options.mention)(&news);
        Ok(())
    }

    /// Rebuilds a scene once the user has answered its permission prompt.
    fn follow_answer(&mut self) {
        let Some(Answer { scene, requests, choice }) = self.ui.questions.answer.take() else { return };
        let reloader = &self.reloaders[scene];
        if choice == Choice::Always {
            let fault = permission_store::remember(&reloader.path, requests.clone()).err();
            let warning =
                fault.map(|fault| fault.into_warning().note("so the answer holds only for this window"));
            self.notices.set(Topic::Permissions, warning.map(Report::from));
        }
        reloader.answer(requests, choice != Choice::No);
        self.window.request_redraw();
    }

    /// Starts a save that the user has asked for, and reports how the last save ended. Returns when to poll again.
    fn look_after_saving(&mut self) -> Option<Instant> {
        if let Some(saving) = self.saving.take_if(|saving| saving.is_finished()) {
            self.notices.set(Topic::Files, finish_saving(saving).err().map(|report| *report));
            self.window.request_redraw();
        }
        if self.saving.is_none()
            && let Some(unsaved) = self.set.shows.iter_mut().find_map(|show| show.to_save.take())
        {
            self.saving = Some(std::thread::spawn(move || unsaved.save()));
        }
        self.saving.as_ref().map(|_| Instant::now() + IDLE_INTERVAL)
    }

    /// Updates the window's title and the notice of skipped scenes after a switch.
    fn announce(&mut self) {
        let Set { shows, current, skipped, .. } = &self.set;
        if self
            .announced
            .as_ref()
            .is_some_and(|(told, told_skipped)| told == current && told_skipped == skipped)
        {
            return;
        }
        self.announced = Some((*current, skipped.clone()));
        self.window.set_title(&title(&shows[*current].name));
        let skip = |&number: &usize| {
            Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                format!("`{}` is broken, so it was skipped", shows[number].name),
            )
        };
        self.notices.set(Topic::Skipped, Some(Report::default().with(skipped.iter().map(skip))));
    }

    pub fn wake(&mut self) {
        let timeline = &mut self.set.show().timeline;
        if !timeline.is_playing {
            timeline.redraw();
        }
    }

    /// Draws or requests a frame if one is due. Returns when the event loop should wake next.
    pub fn schedule(&mut self, event_loop: &ActiveEventLoop) -> Option<Instant> {
        self.remote.look_after_midi(&self.set, &self.options);
        let next_look = self.look_after_outputs(event_loop).into_iter().chain(self.look_after_saving()).min();
        if let Some(reopening) = &self.reopening {
            return Some(reopening.next_attempt_at);
        }
        let now = Instant::now();
        let has_work = self.set.has_work() || !self.remote.inbox.is_empty() || self.outputs.sending.is_some();
        let due = has_work.then_some(self.next_frame_at).into_iter().chain(self.ui.next_repaint).min();
        if due.is_none_or(|due| due > now) {
            return due.into_iter().chain(next_look).min();
        }
        // Some systems never redraw a covered window, and the outputs must keep running when the desk is covered.
        if self.outputs.reach_others() {
            self.draw_or_let_go(Occasion::Demand);
            return Some(now);
        }
        if self.is_still {
            self.draw_or_let_go(Occasion::Tick);
            return Some(now);
        }
        self.window.request_redraw();
        next_look
    }

    /// Drops everything on a lost device. The current scene may have caused the loss, so it does not run on the next
    /// device until it is edited.
    fn let_go_of_device(&mut self, cause: Diagnostic) {
        let report = cause.note("the scene runs again when one of its files is saved").into();
        self.notices.set(Topic::Scene(self.set.current), Some(report));
        self.set.stop();
        self.is_still = false;
        self.set.show().is_broken = true;
        self.ui.forget_device();
        self.outputs.forget_device();
        for reloader in &self.reloaders {
            reloader.use_device(None);
        }
        self.reopening = self.display.take().map(|display| Reopening::after(&display.gpu));
    }

    /// Tries to open a new device, if the window has none and an attempt is due.
    pub fn reopen(&mut self) -> Outcome {
        let Some(reopening) = &mut self.reopening else { return Ok(()) };
        let Some(outcome) = reopening.attempt(&self.options.adapter, &self.window) else { return Ok(()) };
        let Reopened { mut display, warning } = outcome?;
        self.notices.set_adapter_warning(warning.map(Report::from));
        self.notices
            .set(Topic::Output, display.set_output(self.outputs.output_window()).err().map(Report::from));
        for (number, reloader) in self.reloaders.iter().enumerate() {
            reloader.use_device(Some(&display.gpu));
            if number != self.set.current {
                reloader.build_again();
            }
        }
        self.display = Some(display);
        self.reopening = None;
        self.window.request_redraw();
        Ok(())
    }

    pub fn remains(&self) -> Option<Remains> {
        self.display.as_ref().map(|display| display.gpu.remains())
    }

    /// Finishes every file. The device is closed only when the session is dropped.
    pub fn close(&mut self) -> Outcome {
        self.set.stop();
        let saved = self.saving.take().map_or(Ok(()), finish_saving);
        self.outputs.close(self.options.mention).and(saved)
    }
}
