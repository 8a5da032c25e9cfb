//! A slot holds a loaded scene of a set, with the state that survives a reload: time, input and the values of the controls.

use std::time::Instant;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::stream::Playhead;
use grimoire_media::gstreamer::Speaker;

use super::Options;
use super::knobs::Knobs;
use super::metronome::Metronome;
use super::playlist::Entry;
use super::save::Unsaved;
use super::scale::AutoScale;
use super::timeline::Timeline;
use crate::build::Scene;
use crate::build::plan::Moment;
use crate::render::{Inputs, Synth};
use crate::scene::{Values, Widget};

pub struct SceneSlot {
    /// `None` while the slot is free.
    pub entry: Option<Entry>,
    pub name: String,
    /// What lists and the window's title call the scene: its title and author, or else its name.
    pub caption: String,
    /// `None` until the scene has been built without an error.
    pub scene: Option<Scene>,
    /// The scene's last build failed.
    pub is_broken: bool,
    /// The scene is loaded only if a trial finds it fit.
    pub is_on_trial: bool,
    /// When the scene was last loaded or left. The slot that has been unused for longest is freed first.
    pub used_at: Instant,
    pub scale: AutoScale,
    pub timeline: Timeline,
    /// The inputs of the next frame, with a value for each control and each beat counter.
    pub inputs: Inputs,
    pub knobs: Knobs,
    /// A save that the user has just asked for. The show takes it from here.
    pub to_save: Option<Unsaved>,
    /// The name and the tempo of each uniform that counts beats.
    pub tempos: Vec<(String, f64)>,
    pub playhead: Playhead,
    /// A speaker for each sound pass.
    speakers: Vec<Speaker>,
}

impl SceneSlot {
    pub fn new(entry: Option<Entry>, options: &Options) -> Self {
        let mut timeline = Timeline::new(options.start, options.fixed_rate);
        timeline.set_playing(false);
        let name = entry.as_ref().map_or(String::new(), |entry| entry.name.to_string());
        Self {
            entry,
            caption: name.clone(),
            name,
            scene: None,
            is_broken: false,
            is_on_trial: false,
            used_at: Instant::now(),
            scale: AutoScale::default(),
            inputs: timeline.frame.into(),
            timeline,
            knobs: Knobs::default(),
            to_save: None,
            tempos: Vec::new(),
            playhead: Playhead::default(),
            speakers: Vec::new(),
        }
    }

    /// Whether the scene's first build is under way.
    pub fn is_loading(&self) -> bool {
        self.entry.is_some() && self.scene.is_none() && !self.is_broken
    }

    pub fn adopt(&mut self, scene: &Scene, synths: Vec<Synth>, restarts: bool) {
        self.caption = scene.credit().caption(&self.name);
        if self.scene.replace(scene.clone()).is_none() || restarts {
            self.timeline.restart();
        }
        let mut working =
            std::mem::take(&mut self.speakers).into_iter().filter(|speaker| speaker.error().is_none());
        for synth in synths {
            self.speakers.push(match working.next() {
                Some(speaker) => {
                    speaker.change_to(Box::new(synth));
                    speaker
                }
                None => Speaker::new(Box::new(synth), self.playhead.clone()),
            });
        }
        let earlier = std::mem::take(&mut self.inputs.values);
        self.inputs.values = self.knobs.follow(scene, &earlier);
        let earlier_tempos = std::mem::replace(&mut self.tempos, scene.tempos());
        // A beat counter that `--set` has fixed is an ordinary control.
        self.tempos.retain(|(name, _)| !self.inputs.values.contains_key(name));
        for (name, tempo) in &self.tempos {
            let was_counting = earlier_tempos.iter().any(|(other, _)| other == name);
            let kept = if was_counting { earlier.get(name) } else { None };
            let beats = kept.cloned().unwrap_or(vec![self.inputs.frame.time * tempo / 60.0]);
            self.inputs.values.insert(name.clone(), beats);
        }
        self.timeline.redraw();
    }

    /// The values of the controls of `--effect`.
    pub fn values_of_effects(&self) -> Values {
        let decks = self.scene.iter().flat_map(|scene| scene.decks());
        let effects = Vec::from_iter(
            decks.filter(|deck| deck.declaration.is_effect).map(|deck| format!("{}.", deck.name)),
        );
        let controls = self.knobs.controls.iter().filter(|control| control.widget != Widget::Button);
        let of_effects =
            controls.filter(|control| effects.iter().any(|effect| control.name.starts_with(effect)));
        of_effects.map(|control| (control.name.clone(), self.inputs.values[&control.name].clone())).collect()
    }

    /// Drops everything that belongs to the device.
    pub fn stop(&mut self) {
        self.scene = None;
        self.speakers.clear();
        self.playhead.set(None);
    }

    pub fn has_work(&self) -> bool {
        self.scene.is_some() && self.timeline.has_work()
    }

    /// Advances the scene, and returns what to draw now, if anything.
    pub fn tick(
        &mut self,
        now: Instant,
        is_time_for_next: bool,
        metronome: &Metronome,
    ) -> Option<(Moment, Inputs)> {
        self.scene.as_ref()?;
        let moment = self.timeline.tick(now, is_time_for_next);
        let frame = self.timeline.frame;
        let is_playing = self.timeline.is_playing;
        if !is_playing || moment.is_some_and(|moment| moment != Moment::Same) {
            self.playhead.set(is_playing.then_some(frame.time));
        }
        let moment = moment?;
        let seconds = frame.time - std::mem::replace(&mut self.inputs.frame, frame).time;
        let is_running = is_playing && moment == Moment::Next && (seconds - frame.time_delta).abs() < 1e-6;
        for (name, tempo) in &self.tempos {
            for beats in self.inputs.values.get_mut(name).into_iter().flatten() {
                let advanced = metronome.advance(*beats, *tempo, seconds, is_running.then_some(now));
                let by_time = frame.time * tempo / 60.0;
                // A count that taps or a stopped clock have held back must not be scrubbed to below 0.
                *beats = if moment == Moment::First { by_time } else { advanced.max(by_time.min(0.0)) };
            }
        }
        let inputs = Inputs { values: self.knobs.values_to_draw(&self.inputs.values), ..self.inputs };
        if moment != Moment::Same {
            self.inputs.end_frame();
            self.knobs.release_buttons(&mut self.inputs.values);
        }
        Some((moment, inputs))
    }

    pub fn sound_errors(&self) -> impl Iterator<Item = Diagnostic> {
        let error = self.speakers.iter().find_map(Speaker::error);
        error.map(|error| error.to_diagnostic("the sound pass is not heard: ").into_warning()).into_iter()
    }
}
