//! The set: the scenes named on the command line, and the switches between them. A hidden scene is paused.

use std::time::Instant;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::stream::{PlaybackOptions, WindowOutput};

use super::Options;
use super::knobs::KnobPositions;
use super::metronome::Metronome;
use super::reload::Built;
use super::remote::Selector;
use super::slot::SceneSlot;
use crate::Result;
use crate::build::PROGRESS;
use crate::build::plan::Moment;
use crate::render::gpu::RunOptions;
use crate::render::{Compositor, Drawing, Frame, Inputs, Renderer, ShowFrame};

struct Fade {
    from: usize,
    frames: u64,
    progress: f64,
}

pub struct Set {
    pub slots: Vec<SceneSlot>,
    pub compositor: Compositor,
    /// The scene that gets the mouse and the keys. Its timeline says whether the set is playing.
    pub current: usize,
    pub metronome: Metronome,
    pub knob_positions: KnobPositions,
    /// The scene to switch to, and whether to skip backwards if that scene is broken.
    wanted: Option<(usize, bool)>,
    fade: Option<Fade>,
    fade_seconds: f64,
    /// The transition has just been built. It is drawn once unseen, so that the driver has compiled it before a switch.
    is_transition_cold: bool,
    /// The broken scenes that the last switch skipped.
    pub skipped: Vec<usize>,
}

impl Set {
    pub fn new(options: &Options) -> Self {
        let mut slots: Vec<_> = options.scenes.iter().map(|path| SceneSlot::new(path, options)).collect();
        for hidden in &mut slots[1..] {
            hidden.timeline.set_playing(false);
        }
        Self {
            slots,
            compositor: Compositor::default(),
            current: 0,
            metronome: Metronome::default(),
            knob_positions: KnobPositions::default(),
            wanted: Some((0, false)),
            fade: None,
            fade_seconds: options.fade_seconds,
            is_transition_cold: false,
            skipped: Vec::new(),
        }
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

    /// Requests a switch. Returns whether the set has such a scene.
    pub fn ask_for(&mut self, selector: &Selector) -> bool {
        let count = self.slots.len();
        let from = self.wanted.map_or(self.current, |(number, _)| number);
        let number = match selector {
            Selector::Number(number) => Some(*number).filter(|number| *number < count),
            Selector::Name(name) => self.slots.iter().position(|slot| slot.is_called(name)),
            Selector::Next => Some((from + 1) % count),
            Selector::Previous => Some((from + count - 1) % count),
        };
        let Some(number) = number else { return false };
        self.wanted = Some((number, *selector == Selector::Previous));
        self.skipped.clear();
        true
    }

    /// Switches to the wanted scene, once that scene has been built.
    fn switch(&mut self) {
        let count = self.slots.len();
        while let Some((number, goes_back)) = self.wanted {
            let slot = &self.slots[number];
            if slot.scene.is_some() {
                self.wanted = None;
                self.go_to(number);
            } else if !slot.is_broken {
                return;
            } else if count == 1 || self.skipped.contains(&number) {
                self.wanted = None;
                self.skipped.clear();
            } else {
                self.skipped.push(number);
                self.wanted = Some(((number + if goes_back { count - 1 } else { 1 }) % count, goes_back));
            }
        }
    }

    fn go_to(&mut self, number: usize) {
        if number == self.current {
            return;
        }
        let left = std::mem::replace(&mut self.current, number);
        let Inputs { mouse, keyboard, .. } = self.slots[left].inputs;
        self.slots[left].knobs.learn_target = None;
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
        let slot = self.current_slot();
        slot.knobs.is_in_performance = true;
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
        let can_switch =
            |&(number, _): &(usize, bool)| self.slots[number].scene.is_some() || self.slots[number].is_broken;
        self.slots.iter().any(SceneSlot::has_work)
            || self.fade.is_some()
            || self.wanted.as_ref().is_some_and(can_switch)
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
        self.switch();
        let now = Instant::now();
        let current = self.current;
        let own = self.drawing_of(current, now, is_time_for_next);
        let is_playing = self.current_slot().timeline.is_playing;
        let step =
            own.as_ref().filter(|own| own.moment != Moment::Same).map(|own| own.inputs.frame.time_delta);
        if let Some((fade, step)) = self.fade.as_mut().zip(step) {
            fade.progress += step / self.fade_seconds;
            fade.frames += 1;
        }
        if !is_playing || self.fade.as_ref().is_some_and(|fade| fade.progress >= 1.0 - 1e-9) {
            self.end_fade();
        }
        let mut frame = ShowFrame { shown: current, is_playing, runs_culled_passes, ..ShowFrame::default() };
        // A hidden scene is drawn once after each build, so that the driver has compiled it before a switch.
        for other in (0..self.slots.len()).filter(|&other| other != current) {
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
