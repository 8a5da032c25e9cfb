//! Gives the shared slots their scenes as they are needed, keeps the next scene ready, and moves on by itself.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, unbounded};
use grimoire_diagnostics::{Diagnostic, Report};

use super::Show;
use crate::app::code;
use crate::app::live::knobs::Knobs;
use crate::app::live::playlist::{Direction, Entry, Rejection};
use crate::app::live::reload::{FailedBuild, Trial};
use crate::app::live::scale::Scale;
use crate::app::live::set::{Cause, Wanted};
use crate::app::live::slot::SceneSlot;
use crate::app::live::ui::Topic;
use crate::render::Renderer;
use crate::scene::Values;

/// A notice names at most this many skipped scenes.
const MAX_SKIPS_NAMED: usize = 5;
const TIME_TO_LOAD: Duration = Duration::from_secs(2);

pub struct Switching {
    /// The scene after the current one.
    upcoming: Option<Entry>,
    /// The playlist or the current scene has changed since `upcoming` was found.
    pub is_outdated: bool,
    /// The scene that was last said to be playing, and the skipped scenes that have been reported.
    announced: (Option<Entry>, Vec<Entry>),
    /// The controls of scenes that lost their slots while they had unsaved changes.
    unsaved: HashMap<Entry, (Knobs, Values)>,
    /// Leads to a thread that drops what it gets, since closing media can take a second.
    disposal: Sender<(SceneSlot, Option<Renderer>)>,
}

/// Drops what comes, and returns the freed memory to the system once the next scene has had time to load.
fn dispose_of<T>(unwanted: &Receiver<T>) {
    while unwanted.recv().is_ok() {
        let deadline = Instant::now() + TIME_TO_LOAD;
        while unwanted.recv_deadline(deadline).is_ok() {}
        // glibc would keep, for each thread, as much memory as that thread's largest scene took.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        // SAFETY: `malloc_trim` takes any number, and touches only memory that is free.
        unsafe {
            libc::malloc_trim(0)
        };
    }
}

impl Switching {
    pub fn new() -> Self {
        let (disposal, unwanted) = unbounded();
        std::thread::spawn(move || dispose_of(&unwanted));
        Self {
            upcoming: None,
            is_outdated: true,
            announced: (None, Vec::new()),
            unsaved: HashMap::new(),
            disposal,
        }
    }
}

impl Show {
    /// Gives a shared slot another scene, or frees it.
    pub(super) fn assign(&mut self, number: usize, entry: Option<&Entry>, needs_verdict: bool) {
        let mut slot = SceneSlot::new(entry.cloned(), &self.options);
        slot.is_on_trial = needs_verdict;
        slot.timeline.set_playing(self.set.slots[number].timeline.is_playing);
        let mut earlier = std::mem::replace(&mut self.set.slots[number], slot);
        if let Some(entry) = earlier.entry.take_if(|_| earlier.knobs.has_changes(&earlier.inputs.values)) {
            let state = (std::mem::take(&mut earlier.knobs), std::mem::take(&mut earlier.inputs.values));
            self.switching.unsaved.insert(entry, state);
        }
        if let Some(state) = entry.and_then(|entry| self.switching.unsaved.remove(entry)) {
            let slot = &mut self.set.slots[number];
            (slot.knobs, slot.inputs.values) = state;
        }
        earlier.playhead.set(None);
        _ = self.switching.disposal.send((earlier, self.set.compositor.renderers.remove(&number)));
        self.notices.forget(number);
        self.prompts.forget(number);
        let trial = match self.options.scale {
            _ if needs_verdict => Trial::Verdict,
            Scale::Auto => Trial::Timing,
            Scale::Fixed(_) => Trial::None,
        };
        self.reloaders.assign(number, entry.map(|entry| &*entry.path), trial);
        self.has_news = true;
    }

    /// The shared slot that is missed least.
    fn spare_slot(&self) -> usize {
        let set = &self.set;
        let spare = (set.kept_slots..set.slots.len()).filter(|&number| !set.is_visible(number));
        let worth = |&number: &usize| {
            let slot = &set.slots[number];
            (slot.entry.is_some(), slot.entry == self.switching.upcoming, slot.scene.is_some(), slot.used_at)
        };
        spare.min_by_key(worth).expect("at most two of the shared slots are visible")
    }

    /// Switches to the wanted scene once it has been built, and starts that build if need be.
    pub fn switch(&mut self) {
        while let Some(Wanted { entry, cause, .. }) = self.set.wanted.clone() {
            let set = &mut self.set;
            let needs_verdict = self.options.is_unattended()
                && cause != Cause::Choice
                && set.playlist.rejection(&entry).is_none();
            let loaded = set.slot_of(&entry);
            if !set.playlist.contains(&entry) {
                let Wanted { direction, .. } = set.wanted.take().expect("it was just seen");
                set.step(Some(&entry), direction, cause);
                continue;
            }
            match loaded.map(|number| (number, &set.slots[number])) {
                Some((number, slot)) if slot.scene.is_some() => {
                    set.wanted = None;
                    set.go_to(number);
                    self.switching.is_outdated = true;
                    self.update_facts();
                }
                // The user does not wait for a trial whose verdict would not count.
                Some((_, slot)) if slot.is_loading() && (needs_verdict || !slot.is_on_trial) => break,
                Some((number, _)) if !set.is_shared(number) => set.skip_wanted(),
                _ => {
                    let is_screen_free = set.is_shared(set.current) && set.slots[set.current].scene.is_none();
                    let free = is_screen_free.then_some(set.current);
                    let number = loaded.or(free).unwrap_or_else(|| self.spare_slot());
                    self.assign(number, Some(&entry), needs_verdict);
                }
            }
        }
        self.announce();
    }

    fn announce(&mut self) {
        let slot = &self.set.slots[self.set.current];
        let (playing, skipped) = &mut self.switching.announced;
        if slot.scene.is_some() && *playing != slot.entry {
            playing.clone_from(&slot.entry);
            if self.options.is_unattended() {
                (self.options.mention)(&format!("playing {}", slot.name));
            }
        }
        if *skipped != self.set.skipped {
            skipped.clone_from(&self.set.skipped);
            let skip = |entry: &Entry| {
                Diagnostic::error(
                    code::SCENE_SKIPPED,
                    format!("`{}` is broken, so it was skipped", entry.name),
                )
            };
            let report = Report::default().with(skipped.iter().take(MAX_SKIPS_NAMED).map(skip));
            self.notices.set(Topic::Skipped, Some(report));
            self.has_news = true;
        }
    }

    /// Call this when a shared slot's scene has been built for the first time.
    pub(super) fn accept(&mut self, number: usize) {
        let Some(entry) = &self.set.slots[number].entry else { return };
        if self.set.playlist.rejection(entry).is_some_and(|rejection| !rejection.is_only_slow) {
            self.set.playlist.accept(entry);
        }
        self.switching.is_outdated = true;
    }

    /// Call this when the first build of a shared slot's scene has failed.
    pub(super) fn reject_unloaded(&mut self, number: usize, FailedBuild { report, files }: FailedBuild) {
        let Some(entry) = self.set.slots[number].entry.clone() else { return };
        let has_code = |code| report.diagnostics.iter().any(|diagnostic| diagnostic.code == code);
        let is_only_slow = has_code(code::SCENE_TOO_SLOW);
        self.set.playlist.reject(&entry, Rejection { cause: report.first_error(), is_only_slow }, files);
        // A user who attends may still want a slow scene, which is then just not kept ready.
        if !is_only_slow || self.options.is_unattended() {
            self.notices.set(Topic::Scene(number), Some(*report));
        }
        if self.set.wanted.as_ref().is_some_and(|wanted| wanted.entry == entry) {
            self.set.skip_wanted();
        }
        // The current slot keeps its scene, so that the desk shows the errors and an edit is noticed.
        if number != self.set.current {
            self.assign(number, None, false);
        }
        self.switching.is_outdated = true;
    }

    /// Passes over the current scene from now on, and moves on if there is a better one.
    pub(super) fn reject_current(&mut self, error: Diagnostic, is_only_slow: bool) {
        let slot = &self.set.slots[self.set.current];
        let Some(entry) = slot.entry.clone() else { return };
        let files = slot.scene.as_ref().map(|scene| scene.sources().stamps.clone()).unwrap_or_default();
        self.set.playlist.reject(&entry, Rejection { cause: error.message.clone(), is_only_slow }, files);
        self.notices.tell(&error.into());
        self.set.step(Some(&entry), Direction::Forward, Cause::Automatic);
        self.switching.is_outdated = true;
    }

    /// Leaves a current scene that has been removed or cannot play, and frees the slots of other removed scenes.
    fn leave_missing_scenes(&mut self) {
        let is_listed = |show: &Self, number: usize| {
            show.set.slots[number].entry.as_ref().is_some_and(|entry| show.set.playlist.contains(entry))
        };
        for number in self.set.kept_slots..self.set.slots.len() {
            if self.set.slots[number].entry.is_some()
                && !is_listed(self, number)
                && !self.set.is_visible(number)
            {
                self.assign(number, None, false);
            }
        }
        let playlist = &self.set.playlist;
        self.switching.unsaved.retain(|entry, _| playlist.contains(entry));
        let slot = &self.set.slots[self.set.current];
        let (entry, has_failed) = (slot.entry.clone(), slot.is_broken && slot.scene.is_none());
        let is_rejected = entry.as_ref().is_some_and(|entry| playlist.rejection(entry).is_some());
        let has_failed = has_failed && (is_rejected || self.options.is_unattended());
        if self.set.wanted.is_none()
            && self.set.is_shared(self.set.current)
            && (has_failed || !is_listed(self, self.set.current))
        {
            self.set.step(entry.as_ref(), Direction::Forward, Cause::Automatic);
            if self.set.wanted.is_none() {
                self.set.step(None, Direction::Forward, Cause::Automatic);
            }
        }
    }

    pub(super) fn follow_playlist(&mut self) {
        if self.set.playlist.update() {
            (self.switching.is_outdated, self.has_news) = (true, true);
        }
        if !self.set.has_shared_slots() {
            return self.switch();
        }
        // A build during a fade would disturb it, and the slot that fades out is not free yet.
        if self.switching.is_outdated && !self.set.is_fading() && self.gpu.is_some() {
            self.notices.set(Topic::Folder, self.set.playlist.error.clone().map(Report::from));
            self.leave_missing_scenes();
            self.get_next_scene_ready();
        }
        let is_due = self.options.advance.is_some_and(|seconds| self.set.played_seconds >= seconds - 1e-9);
        if is_due
            && self.set.wanted.is_none()
            && !self.switching.is_outdated
            && self.switching.upcoming.is_some()
        {
            let current = self.set.current_slot().entry.clone();
            self.set.step(current.as_ref(), Direction::Forward, Cause::Automatic);
        }
        self.switch();
    }

    fn get_next_scene_ready(&mut self) {
        let current = &self.set.slots[self.set.current];
        if current.scene.is_none() || self.set.wanted.is_some() {
            return;
        }
        self.switching.is_outdated = false;
        let upcoming =
            self.set.neighbour(current.entry.as_ref(), Direction::Forward).map(|place| place.entry);
        self.switching.upcoming.clone_from(&upcoming);
        if let Some(entry) = upcoming
            && self.set.slot_of(&entry).is_none()
            && self.set.playlist.rejection(&entry).is_none()
        {
            self.assign(self.spare_slot(), Some(&entry), true);
        }
    }
}
