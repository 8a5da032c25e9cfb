//! An open window, from opening to closing, through edits and lost devices. Start at [`Session::schedule`].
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
use grimoire_media::decode::stream::{PlaybackOptions, Playhead, WindowOutput};
use winit::dpi::LogicalSize;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::keyboard::{ModifiersState, PhysicalKey};
use winit::window::{Fullscreen, Window};

use super::display::Display;
use super::optimizer::Optimized;
use super::probe_state::ProbeState;
use super::reload::{Built, Reloader};
use super::reopen::{Reopened, Reopening};
use super::set::Set;
use super::signals::RemoteControl;
use super::ui::{Decision, Notices, PromptAnswer, Topic, Ui};
use super::{Options, UserEvent};
use crate::Result;
use crate::app::advice::flag_for;
use crate::app::{code, permission_store};
use crate::render::gpu::{Generation, WeakGpu};
use frame::DrawReason;
use outputs::Outputs;

/// How often to poll what sends no event: a hidden surface, or a file that is being written.
const IDLE_INTERVAL: Duration = Duration::from_millis(50);

pub struct Session {
    options: Options,
    set: Set,
    pace: PlaybackOptions,
    remote: RemoteControl,
    ui: Ui,
    /// The probe's state when the scenes were last instrumented.
    applied_probe_state: ProbeState,
    notices: Notices,
    /// By the scene's index in the compositor.
    reloaders: Vec<Reloader>,
    /// `None` only while a lost device is being replaced.
    display: Option<Display>,
    reopening: Option<Reopening>,
    outputs: Outputs,
    /// The thread of "Save to scene". Saving loads the scene, which must not hold up a frame.
    saving: Option<JoinHandle<Result<()>>>,
    window: Arc<Window>,
    /// The caption in the window's title, and the skipped scenes that have been reported.
    announced: Option<(String, Vec<usize>)>,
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
    /// With the panel open, the picture does not fill the window.
    is_pointer_on_picture: bool,
}

fn finish_saving(saving: JoinHandle<Result<()>>) -> Result<()> {
    saving.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn title(scene: &str) -> String {
    format!("{scene} - grimoire")
}

impl Session {
    pub fn open(
        options: &Options,
        proxy: &EventLoopProxy<UserEvent>,
        event_loop: &ActiveEventLoop,
    ) -> Result<Self> {
        let waker = |event: fn() -> UserEvent| {
            let proxy = proxy.clone();
            Arc::new(move || _ = proxy.send_event(event()))
        };
        let remote = RemoteControl::open(options, waker(|| UserEvent::Remote))?;
        let outputs = Outputs::open(options, event_loop)?;
        let set = Set::new(options);
        let attributes = Window::default_attributes()
            .with_title(title(&set.slots[0].name))
            .with_inner_size(LogicalSize::<u32>::from(options.run.render.size))
            .with_fullscreen(options.is_full_screen.then_some(Fullscreen::Borderless(None)));
        let window = event_loop.create_window(attributes);
        let window = Arc::new(window.map_err(|cause| {
            Diagnostic::error(code::WINDOW_FAILED, format!("cannot open a window: {cause}"))
        })?);
        let mut display = Display::open(&options.adapter, &window)?;
        display.set_output(outputs.output_window())?;
        let pace = PlaybackOptions {
            is_realtime: !options.records,
            audience: Some(WindowOutput { playhead: Playhead::default(), wake: waker(|| UserEvent::Wake) }),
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
            ui: Ui::new(options),
            applied_probe_state: ProbeState::default(),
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
            is_pointer_on_picture: true,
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

    pub fn adopt(&mut self, number: usize, outcome: Result<Built>) {
        if let Ok(built) = &outcome
            && !self.display.as_ref().is_some_and(|display| display.gpu.is(&built.gpu))
        {
            // The scene was built for a device that has since been lost.
            return;
        }
        self.notices.clear(number);
        let error = outcome.and_then(|built| self.install(number, built)).err();
        if let Some(slot) = self.set.slots.get_mut(number) {
            slot.is_broken = error.is_some();
        }
        self.notices.set(Topic::Scene(number), error.map(|report| *report));
        self.next_frame_at = Instant::now();
        self.window.request_redraw();
    }

    /// Switches a scene to its optimised form, unless the scene has been edited or the device lost in the meantime.
    pub fn adopt_optimized(&mut self, number: usize, Optimized { scene, pipelines, gpu }: &Optimized) {
        let Some(renderer) = self.set.compositor.renderers.get_mut(&number) else { return };
        if !renderer.gpu().is(gpu) || !Arc::ptr_eq(renderer.scene().plan(), scene.plan()) {
            return;
        }
        renderer.offer_optimized(pipelines.clone());
        let Some(slot) = self.set.slots.get_mut(number).filter(|_| pipelines.new_count > 0) else { return };
        // Some drivers compile at the first draw, which must not wait until a hidden scene is switched to.
        slot.timeline.redraw();
        (self.options.mention)(&format!("optimised {}", slot.name));
        self.window.request_redraw();
    }

    fn install(&mut self, number: usize, built: Built) -> Result<()> {
        let count = count_of(built.pipelines.new_count, "pipeline");
        let name = self.set.slots.get(number).map_or("the transition", |slot| &slot.name).to_owned();
        let whose = if self.set.slots.len() > 1 { format!(" for {name}") } else { String::new() };
        let took = built.took.as_millis();
        let message = match built.pipelines.new_count {
            0 => format!("reloaded {name} in {took} ms, with the pipelines that were compiled before"),
            _ => format!("compiled {count}{whose} in {took} ms"),
        };
        let scene = built.scene.clone();
        let mut warnings = Vec::from_iter(built.warning.clone());
        let is_users = number < self.set.transition() || self.options.transition.is_some();
        let input_files = is_users.then(|| built.input_files.clone());
        let size = self.scene_size();
        self.set.adopt(number, built, self.options.run.with_size(size), self.pace.clone())?;
        self.size = size;
        self.ui.prompts.follow(number, &name, &scene);
        let needs = scene.unanswered_needs();
        let advice =
            format!("the window asks for it; `{}` answers beforehand", flag_for(needs.iter().copied()));
        warnings.extend(needs.iter().map(|need| need.refusal().into_warning().note(&advice)));
        if let Some(take_recorder) = &mut self.outputs.take_recorder {
            warnings.extend(take_recorder.prepare_for(&scene));
            if let Some(writer) = &mut take_recorder.writer {
                writer.add_load(number, &scene, input_files.as_deref());
            }
        }
        let renderers = &self.set.compositor.renderers;
        // A scene that is not loaded yet may read the override. The last scene to load gives the warning.
        let may_use = |other, name: &str| {
            renderers
                .get(&other)
                .is_none_or(|renderer| renderer.scene().used_overrides().any(|used| used == name))
        };
        let of_load =
            scene.warnings_in_set(|name| (0..self.set.slots.len()).any(|other| may_use(other, name)));
        self.notices.warn(number, &[&of_load, renderers[&number].warnings(), &scene.report(warnings)]);
        (self.options.mention)(&message);
        Ok(())
    }

    /// Rebuilds a scene once the user has answered its permission prompt.
    fn follow_answer(&mut self) {
        let Some(PromptAnswer { scene, requests, decision }) = self.ui.prompts.answer.take() else { return };
        let reloader = &self.reloaders[scene];
        if decision == Decision::Always {
            let error = permission_store::remember(&reloader.path, requests.clone()).err();
            let warning =
                error.map(|error| error.into_warning().note("so the answer holds only for this window"));
            self.notices.set(Topic::Permissions, warning.map(Report::from));
        }
        reloader.answer(requests, decision != Decision::No);
        self.window.request_redraw();
    }

    /// Starts a save that the user has asked for, and reports how the last save ended. Returns when to poll again.
    fn poll_saving(&mut self) -> Option<Instant> {
        if let Some(saving) = self.saving.take_if(|saving| saving.is_finished()) {
            self.notices.set(Topic::Files, finish_saving(saving).err().map(|report| *report));
            self.window.request_redraw();
        }
        if self.saving.is_none()
            && let Some(unsaved) = self.set.slots.iter_mut().find_map(|slot| slot.to_save.take())
        {
            self.saving = Some(std::thread::spawn(move || unsaved.save()));
        }
        self.saving.as_ref().map(|_| Instant::now() + IDLE_INTERVAL)
    }

    /// Updates the window's title and the notice of skipped scenes after a switch or an edit.
    fn announce(&mut self) {
        let Set { slots, current, skipped, .. } = &self.set;
        let caption = &slots[*current].caption;
        if self
            .announced
            .as_ref()
            .is_some_and(|(told, told_skipped)| told == caption && told_skipped == skipped)
        {
            return;
        }
        self.announced = Some((caption.clone(), skipped.clone()));
        self.window.set_title(&title(caption));
        let skip = |&number: &usize| {
            Diagnostic::error(
                code::SCENE_SKIPPED,
                format!("`{}` is broken, so it was skipped", slots[number].name),
            )
        };
        self.notices.set(Topic::Skipped, Some(Report::default().with(skipped.iter().map(skip))));
    }

    pub fn wake(&mut self) {
        let timeline = &mut self.set.current_slot().timeline;
        if !timeline.is_playing {
            timeline.redraw();
        }
    }

    /// Draws or requests a frame if one is due. Returns when the event loop should wake next.
    pub fn schedule(&mut self, event_loop: &ActiveEventLoop) -> Option<Instant> {
        self.remote.poll_midi(&self.set, &self.options);
        let next_poll = self.poll_outputs(event_loop).into_iter().chain(self.poll_saving()).min();
        if let Some(reopening) = &self.reopening {
            return Some(reopening.next_attempt_at);
        }
        let now = Instant::now();
        let has_work = self.set.has_work() || !self.remote.inbox.is_empty() || self.outputs.sending.is_some();
        let due = has_work.then_some(self.next_frame_at).into_iter().chain(self.ui.next_repaint).min();
        if due.is_none_or(|due| due > now) {
            return due.into_iter().chain(next_poll).min();
        }
        // Some systems never redraw a covered window, and the outputs must keep running when the desk is covered.
        if self.outputs.have_audience() {
            self.draw_or_release_device(DrawReason::Demand);
            return Some(now);
        }
        if self.is_still {
            self.draw_or_release_device(DrawReason::Tick);
            return Some(now);
        }
        self.window.request_redraw();
        next_poll
    }

    /// Drops everything on a lost device. The current scene may have caused the loss, so it does not run on the next
    /// device until it is edited.
    fn release_lost_device(&mut self, cause: Diagnostic) {
        let report = cause.note("the scene runs again when one of its files is saved").into();
        self.notices.set(Topic::Scene(self.set.current), Some(report));
        self.set.stop();
        self.is_still = false;
        self.set.current_slot().is_broken = true;
        self.ui.forget_device();
        self.outputs.forget_device();
        for reloader in &self.reloaders {
            reloader.use_device(None);
        }
        self.reopening = self.display.take().map(|display| Reopening::after(&display.gpu));
    }

    /// Tries to open a new device, if the window has none and an attempt is due.
    pub fn reopen(&mut self) -> Result<()> {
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

    pub fn weak_gpu(&self) -> Option<WeakGpu> {
        self.display.as_ref().map(|display| display.gpu.weak_gpu())
    }

    /// Finishes every file. The device is closed only when the session is dropped.
    pub fn close(&mut self) -> Result<()> {
        self.set.stop();
        let saved = self.saving.take().map_or(Ok(()), finish_saving);
        self.outputs.close(self.options.mention).and(saved)
    }
}
