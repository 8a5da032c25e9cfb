//! The set: the slots of the loaded scenes, and the fades between them. A hidden scene is paused.
//!
//! The first slots each keep a scene that was named on the command line. The others take scenes as they are needed.

use std::time::Instant;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::stream::{PlaybackOptions, WindowOutput};

use super::Options;
use super::knobs::KnobPositions;
use super::metronome::Metronome;
use super::playlist::{Direction, Entry, Place, Playlist, Rejection};
use super::reload::Built;
use super::remote::Selector;
use super::slot::SceneSlot;
use crate::Result;
use crate::app::take::MAX_SCENES;
use crate::build::PROGRESS;
use crate::build::plan::Moment;
use crate::render::gpu::RunOptions;
use crate::render::{Compositor, Drawing, Frame, Inputs, Renderer, ShowFrame};

/// Enough for the current scene, the one that fades out, the one that is asked for, and the next.
const SHARED_SLOTS: usize = 4;

/// A switch that waits for its scene to be built.
#[derive(Clone)]
pub struct Wanted {
    pub entry: Entry,
    /// Where to go on if the scene is broken.
    pub direction: Direction,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// The user chose this very scene, so it plays however slow it is.
    Choice,
    /// The user asked for the next scene or the previous one.
    Step,
    Automatic,
}

struct Fade {
    from: usize,
    frames: u64,
    progress: f64,
}

pub struct Set {
    pub playlist: Playlist,
    pub slots: Vec<SceneSlot>,
    /// How many of the first slots keep their scenes.
    pub kept_slots: usize,
    pub compositor: Compositor,
    /// The scene that gets the mouse and the keys. Its timeline says whether the set is playing.
    pub current: usize,
    /// How long the current scene has played since the switch to it.
    pub played_seconds: f64,
    pub metronome: Metronome,
    pub knob_positions: KnobPositions,
    pub wanted: Option<Wanted>,
    fade: Option<Fade>,
    fade_seconds: f64,
    /// The transition has just been built. It is drawn once unseen, so that the driver has compiled it before a switch.
    is_transition_cold: bool,
    /// The broken scenes that the last switch skipped.
    pub skipped: Vec<Entry>,
    is_unattended: bool,
}

impl Set {
    pub fn new(playlist: Playlist, options: &Options) -> Self {
        let named = &playlist.named;
        let has_folders = named.len() < options.scenes.len();
        // Where nobody attends, every scene that could be passed over has its trial before it is loaded.
        let keeps_named = if options.is_unattended() {
            options.scenes.len() == 1
        } else {
            named.len() + usize::from(has_folders) * SHARED_SLOTS <= MAX_SCENES
        };
        let kept = if keeps_named { &named[..] } else { &[] };
        let shared_count = if has_folders || !keeps_named { SHARED_SLOTS } else { 0 };
        let entries = kept.iter().cloned().map(Some).chain(vec![None; shared_count]);
        let mut set = Self {
            slots: entries.map(|entry| SceneSlot::new(entry, options)).collect(),
            kept_slots: kept.len(),
            playlist,
            compositor: Compositor::default(),
            current: 0,
            played_seconds: 0.0,
            metronome: Metronome::default(),
            knob_positions: KnobPositions::default(),
            wanted: None,
            fade: None,
            fade_seconds: options.fade_seconds,
            is_transition_cold: false,
            skipped: Vec::new(),
            is_unattended: options.is_unattended(),
        };
        set.step(None, Direction::Forward, Cause::Automatic);
        set.current =
            set.wanted.as_ref().and_then(|first| set.slot_of(&first.entry)).unwrap_or(set.kept_slots);
        set.current_slot().timeline.set_playing(true);
        set
    }

    pub fn slot_of(&self, entry: &Entry) -> Option<usize> {
        self.slots.iter().position(|slot| slot.entry.as_ref() == Some(entry))
    }

    /// Whether a slot takes scenes as they are needed.
    pub fn is_shared(&self, number: usize) -> bool {
        (self.kept_slots..self.slots.len()).contains(&number)
    }

    pub fn has_shared_slots(&self) -> bool {
        self.kept_slots < self.slots.len()
    }

    pub fn has_several_scenes(&self) -> bool {
        self.playlist.entries.len() > 1
    }

    pub fn is_fading(&self) -> bool {
        self.fade.is_some()
    }

    pub fn is_visible(&self, number: usize) -> bool {
        number == self.current || self.fade.as_ref().is_some_and(|fade| fade.from == number)
    }

    pub fn current_slot(&mut self) -> &mut SceneSlot {
        &mut self.slots[self.current]
    }

    /// The transition's index in the compositor.
    pub fn transition(&self) -> usize {
        self.slots.len()
    }

    pub fn renderer(&mut self) -> Option<&mut Renderer> {
        self.compositor.renderers.get_mut(&self.current)
    }

    /// Installs a build. After an error, the scene goes on as it was. The scene's own playhead replaces that of `pace`.
    pub fn adopt(
        &mut self,
        number: usize,
        built: Built,
        options: RunOptions,
        mut pace: PlaybackOptions,
    ) -> Result<()> {
        let Built { gpu, scene, pipelines, synths, is_for_probe, .. } = built;
        let slot = self.slots.get_mut(number);
        pace.audience = pace
            .audience
            .zip(slot.as_ref())
            .map(|(audience, slot)| WindowOutput { playhead: slot.playhead.clone(), ..audience });
        self.compositor.adopt(number, &gpu, (&scene, &pipelines), options, pace)?;
        match slot {
            Some(slot) => slot.adopt(&scene, synths, scene.restarts_on_save() && !is_for_probe),
            None => self.is_transition_cold = true,
        }
        Ok(())
    }

    /// Drops everything that belongs to the device.
    pub fn stop(&mut self) {
        self.end_fade();
        self.compositor = Compositor::default();
        for slot in &mut self.slots {
            slot.stop();
        }
    }

    /// The scene that a step from `from` leads to. A show that nobody attends takes a slow scene only if it has nothing
    /// better to show.
    pub fn neighbour(&self, from: Option<&Entry>, direction: Direction) -> Option<Place> {
        let current = &self.slots[self.current];
        let is_rejected =
            current.entry.as_ref().is_some_and(|entry| self.playlist.rejection(entry).is_some());
        let plays = |rejection: Option<&Rejection>| rejection.is_none_or(|rejection| rejection.is_only_slow);
        if self.is_unattended {
            let good = self.playlist.neighbour(from, direction, |rejection| rejection.is_none());
            if good.is_some() || current.scene.is_some() && !is_rejected {
                return good;
            }
        }
        self.playlist.neighbour(from, direction, plays)
    }

    /// Requests a switch to the neighbour of `from`, if there is one.
    pub fn step(&mut self, from: Option<&Entry>, direction: Direction, cause: Cause) {
        let entry = self.neighbour(from, direction).map(|place| self.playlist.move_to(place));
        self.wanted = entry.map(|entry| Wanted { entry, direction, cause });
    }

    /// Requests a switch. Returns whether the set has such a scene.
    pub fn ask_for(&mut self, selector: &Selector) -> bool {
        let entries = &self.playlist.entries;
        let chosen = match selector {
            Selector::Number(number) => entries.get(*number),
            Selector::Name(name) => entries.iter().find(|entry| entry.is_called(name)),
            Selector::Next | Selector::Previous => {
                let from =
                    self.wanted.take().map(|wanted| wanted.entry).or(self.current_slot().entry.clone());
                let direction =
                    if *selector == Selector::Next { Direction::Forward } else { Direction::Back };
                self.skipped.clear();
                self.step(from.as_ref(), direction, Cause::Step);
                return true;
            }
        };
        let Some(entry) = chosen.cloned() else { return false };
        self.choose(entry);
        true
    }

    pub fn choose(&mut self, entry: Entry) {
        self.wanted = Some(Wanted { entry, direction: Direction::Forward, cause: Cause::Choice });
        self.skipped.clear();
    }

    /// Gives up the wanted scene, and asks for the one beyond it.
    pub fn skip_wanted(&mut self) {
        let Some(Wanted { entry, direction, cause }) = self.wanted.take() else { return };
        if !self.has_several_scenes() || self.skipped.contains(&entry) {
            return self.skipped.clear();
        }
        let is_kept = self.slot_of(&entry).is_some_and(|number| !self.is_shared(number));
        // In a folder, the neighbour of a chosen scene has nothing to do with that scene.
        if is_kept || cause != Cause::Choice {
            self.step(Some(&entry), direction, if cause == Cause::Choice { Cause::Step } else { cause });
        }
        if is_kept || cause != Cause::Automatic && !self.is_unattended {
            self.skipped.push(entry);
        }
    }

    pub fn go_to(&mut self, number: usize) {
        self.played_seconds = 0.0;
        if number == self.current {
            return;
        }
        let left = std::mem::replace(&mut self.current, number);
        let Inputs { mouse, keyboard, .. } = self.slots[left].inputs;
        self.slots[left].knobs.learn_target = None;
        self.slots[left].used_at = Instant::now();
        let is_first = self.slots[left].scene.is_none();
        let is_playing = self.slots[left].timeline.is_playing;
        // An interrupted fade continues from the scene that is more visible. A switch back to its source reverses it.
        let (from, progress) = match self.fade.take() {
            Some(fade) if fade.from == number => (left, 1.0 - fade.progress),
            Some(fade) if fade.progress < 0.5 => (fade.from, fade.progress),
            _ => (left, 0.0),
        };
        let can_fade = is_playing
            && [from, self.transition()].iter().all(|part| self.compositor.renderers.contains_key(part));
        self.fade = can_fade.then_some(Fade { from, frames: 0, progress });
        self.pause_hidden_scenes();
        // An effect filters the whole show, so its controls keep their values across a switch.
        let of_effects = self.slots[left].values_of_effects();
        let slot = self.current_slot();
        for (name, own) in slot.values_of_effects() {
            if let Some(numbers) = of_effects.get(&name).filter(|numbers| **numbers != own) {
                slot.knobs.set_named(&name, numbers, &mut slot.inputs.values);
            }
        }
        slot.knobs.is_in_performance |= !is_first;
        slot.scale.interrupt();
        slot.inputs.mouse = mouse;
        slot.inputs.keyboard = keyboard;
        slot.timeline.set_playing(is_playing);
        slot.timeline.redraw();
    }

    fn end_fade(&mut self) {
        if self.fade.take().is_some() {
            self.pause_hidden_scenes();
        }
    }

    fn pause_hidden_scenes(&mut self) {
        let from = self.fade.as_ref().map(|fade| fade.from);
        for (_, slot) in self
            .slots
            .iter_mut()
            .enumerate()
            .filter(|(number, _)| *number != self.current && Some(*number) != from)
        {
            slot.timeline.set_playing(false);
            slot.playhead.set(None);
        }
    }

    pub fn has_work(&self) -> bool {
        self.fade.is_some() || self.drawn_slots().any(|number| self.slots[number].has_work())
    }

    /// A hidden scene that keeps its slot is drawn once after each build, so that the driver has compiled it before a switch.
    /// Other scenes are loaded all through the show, which such a drawing would disturb.
    fn drawn_slots(&self) -> impl Iterator<Item = usize> {
        (0..self.slots.len()).filter(|&number| self.is_visible(number) || !self.is_shared(number))
    }

    fn drawing_of(&mut self, scene: usize, now: Instant, is_time_for_next: bool) -> Option<Drawing> {
        let (moment, inputs) = self.slots[scene].tick(now, is_time_for_next, &self.metronome)?;
        Some(Drawing { scene, moment, inputs })
    }

    fn drawing_of_transition(&self, moment: Moment, number: u64, progress: f64) -> Drawing {
        let mut inputs = Inputs::from(Frame { number, ..self.slots[self.current].timeline.frame });
        inputs.values.insert(PROGRESS.into(), vec![progress]);
        Drawing { scene: self.transition(), moment, inputs }
    }

    /// Advances the scenes and the fade, and returns what to draw now.
    pub fn next_frame(&mut self, is_time_for_next: bool, runs_culled_passes: bool) -> ShowFrame {
        let now = Instant::now();
        let current = self.current;
        let own = self.drawing_of(current, now, is_time_for_next);
        let is_playing = self.current_slot().timeline.is_playing;
        let step =
            own.as_ref().filter(|own| own.moment != Moment::Same).map(|own| own.inputs.frame.time_delta);
        self.played_seconds += step.unwrap_or(0.0);
        if let Some((fade, step)) = self.fade.as_mut().zip(step) {
            fade.progress += step / self.fade_seconds;
            fade.frames += 1;
        }
        if !is_playing || self.fade.as_ref().is_some_and(|fade| fade.progress >= 1.0 - 1e-9) {
            self.end_fade();
        }
        let mut frame = ShowFrame { shown: current, is_playing, runs_culled_passes, ..ShowFrame::default() };
        for other in Vec::from_iter(self.drawn_slots().filter(|&other| other != current)) {
            frame.drawings.extend(self.drawing_of(other, now, is_time_for_next));
        }
        frame.drawings.extend(own);
        if let Some(&Fade { from, frames, progress }) = self.fade.as_ref() {
            let moment = match step {
                None => Moment::Same,
                Some(_) if frames == 1 => Moment::First,
                Some(_) => Moment::Next,
            };
            frame.drawings.push(self.drawing_of_transition(moment, frames.saturating_sub(1), progress));
            frame.shown = self.transition();
            frame.mixed = Some([from, current]);
        } else if std::mem::take(&mut self.is_transition_cold) {
            // An error here would recur at the switch, and is reported then.
            _ = self.compositor.bind_screens([current; 2], self.transition());
            frame.drawings.insert(0, self.drawing_of_transition(Moment::First, 0, 0.0));
        }
        frame
    }

    /// The errors that keep the current scene's media from being seen or heard.
    pub fn media_errors(&self) -> Vec<Diagnostic> {
        let unseen =
            self.compositor.renderers.get(&self.current).into_iter().flat_map(Renderer::media_diagnostics);
        unseen.chain(self.slots[self.current].sound_errors()).collect()
    }
}
