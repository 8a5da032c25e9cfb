//! The show: everything that goes on whether or not the desk (the main window) is there to watch it.
//!
//! [`Show`] touches no window, so any thread can run it. With an audience, that is the one in `thread`, and otherwise the
//! desk's. [`Show::poll`] takes in what other threads have finished, and `frame` draws. `builds` installs builds, `switching`
//! loads and frees scenes, `recovery` deals with a lost device, and `outputs` has the files and the stream.

mod builds;
mod frame;
mod outputs;
mod recovery;
mod switching;
mod thread;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use grimoire_diagnostics::Report;
use grimoire_glsl::interface::Stage;
use grimoire_media::decode::stream::{PlaybackOptions, Playhead, WindowOutput};

use super::playlist::Playlist;
use super::probe_state::ProbeState;
use super::reload::{Reloaders, ShowFacts, Trial};
use super::scale::{Scale, scaled};
use super::set::Set;
use super::signals::RemoteControl;
use super::ui::{Decision, Notices, PermissionPrompts, PromptAnswer, Topic};
use super::{Options, Waker};
use crate::Result;
use crate::app::permission_store;
use crate::render::Clock;
use crate::render::gpu::Gpu;
use outputs::Outputs;
use recovery::Recovery;
use switching::Switching;

pub use thread::ShowThread;

/// How often to poll what sends no event: a hidden surface, or a file that is being written.
pub const IDLE_INTERVAL: Duration = Duration::from_millis(50);

pub struct Show {
    pub options: Options,
    pub set: Set,
    pub remote: RemoteControl,
    pub notices: Notices,
    pub prompts: PermissionPrompts,
    pub probe_state: ProbeState,
    pub outputs: Outputs,
    pub reloaders: Reloaders,
    /// The compositor's index of what the audience sees: a scene or the transition.
    pub shown: usize,
    /// The desk lets the user inspect buffers, so even the passes that the screen does not need must run.
    pub runs_culled_passes: bool,
    /// Something that the desk shows has changed, besides the picture.
    pub has_news: bool,
    /// A frame must be drawn even if no scene has anything new.
    pub needs_frame: bool,
    pub frames_drawn: u64,
    pub next_frame_at: Instant,
    /// The probe's state when the scenes were last instrumented.
    applied_probe_state: ProbeState,
    switching: Switching,
    recovery: Recovery,
    pace: PlaybackOptions,
    /// A video or a device has something new to show.
    has_new_media: Arc<AtomicBool>,
    /// The thread of "Save to scene". Saving loads the scene, which must not hold up a frame.
    saving: Option<JoinHandle<Result<()>>>,
    /// The size of the picture, of which `--scale auto` may draw a fraction.
    size: [u32; 2],
    is_resized: bool,
    /// The frames per second of the monitor that the audience sees.
    refresh_rate: f64,
    /// When the last frame was drawn, and how many frames in a row have been far too slow.
    last_frame: Option<(Instant, u32)>,
    /// `None` while there is no device. Keep this field last: fields drop in order, and the device must outlive the scenes.
    gpu: Option<Gpu>,
}

fn finish_saving(saving: JoinHandle<Result<()>>) -> Result<()> {
    saving.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl Show {
    /// The show starts once it has a device.
    pub fn new(options: &Options, waker: &Waker) -> Result<Self> {
        let wake = waker.clone();
        let remote = RemoteControl::open(options, Arc::new(move || wake.wake()))?;
        let set = Set::new(Playlist::new(options, waker), options);
        let kept = Vec::from_iter(
            set.slots.iter().map(|slot| slot.entry.as_ref().map(|entry| entry.path.to_path_buf())),
        );
        let outputs = Outputs::open(options, &kept)?;
        let has_new_media = Arc::<AtomicBool>::default();
        let (flag, wake) = (has_new_media.clone(), waker.clone());
        let wake = Arc::new(move || {
            flag.store(true, Ordering::Relaxed);
            wake.wake();
        });
        let facts = ShowFacts {
            size: options.run.render.size,
            frame_seconds: 1.0 / Clock::default().rate,
            has_picture: false,
        };
        let trial = if options.scale == Scale::Auto { Trial::Timing } else { Trial::None };
        Ok(Self {
            options: options.clone(),
            shown: set.current,
            set,
            remote,
            notices: Notices::new(options),
            prompts: PermissionPrompts::default(),
            probe_state: ProbeState::default(),
            pace: PlaybackOptions {
                is_realtime: !options.records,
                audience: Some(WindowOutput { playhead: Playhead::default(), wake }),
                microphone: outputs.take_recorder.as_ref().map(|take_recorder| take_recorder.tap.clone()),
            },
            outputs,
            reloaders: Reloaders::start(&kept, trial, facts, options, waker),
            runs_culled_passes: false,
            has_news: false,
            needs_frame: false,
            frames_drawn: 0,
            next_frame_at: Instant::now(),
            applied_probe_state: ProbeState::default(),
            switching: Switching::new(),
            recovery: Recovery::default(),
            has_new_media,
            saving: None,
            size: facts.size,
            is_resized: false,
            refresh_rate: Clock::default().rate,
            last_frame: None,
            gpu: None,
        })
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_ref()
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Follows the window that the audience sees. A minimised window has size 0, and the buffers must not shrink to that.
    pub fn set_window_size(&mut self, window: [u32; 2]) {
        let size = match self.options.scale {
            Scale::Fixed(factor) => scaled(window, factor),
            Scale::Auto => window,
        };
        if !window.contains(&0) && size != self.size {
            (self.size, self.is_resized) = (size, true);
            self.set.current_slot().timeline.redraw();
            self.update_facts();
        }
    }

    pub fn set_refresh_rate(&mut self, rate: f64) {
        self.refresh_rate = rate;
        self.update_facts();
    }

    /// The seconds between the frames that the audience should get.
    fn frame_seconds(&self) -> f64 {
        1.0 / self.options.fixed_rate.unwrap_or(if self.options.has_only_stream() {
            Clock::default().rate
        } else {
            self.refresh_rate
        })
    }

    fn update_facts(&self) {
        let has_picture = self.set.compositor.renderers.contains_key(&self.set.current);
        self.reloaders.set_facts(ShowFacts {
            size: self.size,
            frame_seconds: self.frame_seconds(),
            has_picture,
        });
    }

    /// Takes in what other threads have finished, and starts what is due. Returns when to poll again.
    pub fn poll(&mut self) -> Option<Instant> {
        self.take_builds();
        self.follow_playlist();
        let timeline = &mut self.set.current_slot().timeline;
        if !timeline.is_playing && self.has_new_media.swap(false, Ordering::Relaxed) {
            self.set.current_slot().timeline.redraw();
        }
        [self.poll_outputs(), self.poll_saving(), self.poll_recovery()].into_iter().flatten().min()
    }

    /// When the next frame is due, or `None` if there is nothing to draw.
    pub fn next_frame_due(&self) -> Option<Instant> {
        let has_work = self.needs_frame
            || self.set.has_work()
            || !self.remote.inbox.is_empty()
            || self.outputs.sending.is_some();
        (has_work && self.gpu.is_some()).then_some(self.next_frame_at)
    }

    /// Rebuilds the scenes after the user has changed the probe, or answered a permission prompt.
    pub fn follow_desk(&mut self) {
        self.follow_probe();
        let Some(PromptAnswer { scene, requests, decision }) = self.prompts.answer.take() else { return };
        let entry = self.set.slots.get(scene).and_then(|slot| slot.entry.as_ref());
        let Some(path) = entry.map(|entry| &*entry.path).or(self.options.transition.as_deref()) else {
            return;
        };
        if decision == Decision::Always {
            let error = permission_store::remember(path, requests.clone()).err();
            let warning =
                error.map(|error| error.into_warning().note("so the answer holds only for this window"));
            self.notices.set(Topic::Permissions, warning.map(Report::from));
        }
        self.reloaders.answer(scene, path, requests, decision != Decision::No);
        self.has_news = true;
    }

    fn follow_probe(&mut self) {
        let probe_state = &mut self.probe_state;
        if probe_state.scene != self.set.current {
            *probe_state =
                ProbeState { scene: self.set.current, is_open: probe_state.is_open, ..ProbeState::default() };
        }
        if *probe_state == self.applied_probe_state {
            return;
        }
        let can_probe = self.gpu.as_ref().is_some_and(|gpu| gpu.can_write_storage(Stage::Fragment));
        for number in 0..self.set.slots.len() {
            let probe = probe_state.probe_for(number);
            if can_probe && probe != self.applied_probe_state.probe_for(number) {
                self.reloaders.instrument(number, probe);
            }
        }
        self.applied_probe_state = probe_state.clone();
        self.set.current_slot().timeline.redraw();
    }

    /// Starts a save that the user has asked for, and reports how the last save ended. Returns when to poll again.
    fn poll_saving(&mut self) -> Option<Instant> {
        if let Some(saving) = self.saving.take_if(|saving| saving.is_finished()) {
            self.notices.set(Topic::Files, finish_saving(saving).err().map(|report| *report));
            self.has_news = true;
        }
        if self.saving.is_none()
            && let Some(unsaved) = self.set.slots.iter_mut().find_map(|slot| slot.to_save.take())
        {
            self.saving = Some(std::thread::spawn(move || unsaved.save()));
        }
        self.saving.as_ref().map(|_| Instant::now() + IDLE_INTERVAL)
    }

    /// Finishes every file. The device is closed only when the show is dropped.
    pub fn close(&mut self) -> Result<()> {
        self.set.stop();
        self.reloaders.close();
        let saved = self.saving.take().map_or(Ok(()), finish_saving);
        self.outputs.close(self.options.mention).and(saved)
    }
}
