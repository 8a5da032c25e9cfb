//! What the show does when its device is lost, and when it gets one.
//!
//! The current scene may have caused the loss. A user who attends runs it again by saving it. A show that nobody attends
//! runs it again by itself, and passes over it if it loses the device a second time.

use std::time::{Duration, Instant};

use grimoire_diagnostics::Diagnostic;

use super::Show;
use crate::app::code;
use crate::app::live::playlist::Entry;
use crate::app::live::ui::Topic;
use crate::render::gpu::Gpu;

/// A scene is blamed for two losses within this time.
const BLAME_TIME: Duration = Duration::from_secs(24 * 3600);
/// Losses that are further apart than this get no pause.
const QUIET_TIME: Duration = Duration::from_secs(600);
/// With no other scene to show, the pause before the scene runs again starts at the first of these, and doubles up to the
/// second.
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(60)];
/// A show that nobody attends builds its only scene again this often while it is broken, since memory may have run short.
const RETRY_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Recovery {
    /// The scene that played at the last loss, the time of that loss, and the pause that followed it.
    last_loss: Option<(Option<Entry>, Instant, Duration)>,
    /// When to build the current scene again.
    retry_at: Option<Instant>,
}

impl Show {
    /// Drops everything that belongs to a device that has failed, unless that has been done.
    pub fn lose_device(&mut self, gpu: &Gpu, cause: Diagnostic) {
        if self.gpu.take_if(|own| own.is(gpu)).is_none() {
            return;
        }
        let current = self.set.current;
        if self.options.is_unattended() {
            // Every loss goes into the log, even if its text is that of the last.
            (self.options.tell)(&cause.into());
            self.plan_recovery();
        } else {
            let report = cause.note("the scene runs again when one of its files is saved").into();
            self.notices.set(Topic::Scene(current), Some(report));
        }
        self.set.stop();
        self.set.current_slot().is_broken = true;
        for number in (self.set.kept_slots..self.set.slots.len()).filter(|&number| number != current) {
            self.assign(number, None, false);
        }
        self.outputs.forget_device();
        self.reloaders.use_device(None);
        self.update_facts();
    }

    fn plan_recovery(&mut self) {
        let entry = self.set.current_slot().entry.clone();
        let earlier = self
            .recovery
            .last_loss
            .take()
            .filter(|(other, at, _)| *other == entry && at.elapsed() < BLAME_TIME);
        let pause = earlier
            .as_ref()
            .filter(|(_, at, _)| at.elapsed() < QUIET_TIME)
            .map_or(Duration::ZERO, |(.., pause)| (2 * *pause).clamp(PAUSES[0], PAUSES[1]));
        self.recovery = Recovery {
            last_loss: Some((entry, Instant::now(), pause)),
            retry_at: Some(Instant::now() + pause),
        };
        if earlier.is_some() && self.set.has_shared_slots() {
            let message =
                format!("`{}` is passed over, since it lost the device twice", self.set.current_slot().name);
            self.reject_current(Diagnostic::error(code::SCENE_HARMFUL, message), false);
        }
    }

    pub fn use_device(&mut self, gpu: &Gpu) {
        self.reloaders.use_device(Some(gpu));
        self.gpu = Some(gpu.clone());
        self.has_news = true;
    }

    /// Like [`Self::use_device`], after a loss.
    pub fn use_new_device(&mut self, gpu: &Gpu) {
        self.use_device(gpu);
        for number in (0..self.set.kept_slots).chain([self.set.transition()]) {
            if number != self.set.current {
                self.reloaders.build_again(number);
            }
        }
        if self.options.is_unattended() {
            (self.options.mention)(&format!("opened {}", gpu.description()));
        }
    }

    /// Builds the current scene of a show that nobody attends again, when that is due. Returns when to poll again.
    pub(super) fn poll_recovery(&mut self) -> Option<Instant> {
        let slot = &self.set.slots[self.set.current];
        if !self.options.is_unattended() || slot.scene.is_some() || self.set.wanted.is_some() {
            self.recovery.retry_at = None;
            return None;
        }
        let retry_at = *self.recovery.retry_at.get_or_insert(Instant::now() + RETRY_INTERVAL);
        if retry_at > Instant::now() {
            return Some(retry_at);
        }
        if self.gpu.is_some() {
            self.reloaders.build_again(self.set.current);
            self.recovery.retry_at = None;
        }
        None
    }
}
