//! The scene that is playing, and all that outlives an edit of it: time, input and the values of the controls.

use std::path::Path;
use std::time::Instant;

use super::Options;
use super::reload::Built;
use super::timeline::Timeline;
use crate::control::{Control, controls};
use crate::encode::write_whole;
use crate::gpu::{Commands, RenderOptions};
use crate::input::Inputs;
use crate::input::media::{Audience, Pace, Speaker};
use crate::render::Renderer;
use crate::scene::{self, Format, Widget};
use crate::source::{Diagnostic, Report, describe_io};
use crate::view::{Moment, View};

pub struct Show {
    /// `None` until a scene has been built without a fault.
    pub renderer: Option<Renderer>,
    pub timeline: Timeline,
    /// Those of the next frame. They have a value for each control.
    pub inputs: Inputs,
    pub controls: Vec<Control>,
    audience: Audience,
    records: bool,
    /// Plays the sound pass.
    speaker: Option<Speaker>,
}

impl Show {
    pub fn new(options: &Options, audience: Audience) -> Self {
        let timeline = Timeline::new(options.fixed_rate);
        Self {
            renderer: None,
            inputs: timeline.frame.into(),
            timeline,
            controls: Vec::new(),
            audience,
            records: options.records,
            speaker: None,
        }
    }

    /// After an error, the scene that was playing goes on.
    pub fn adopt(&mut self, built: Built, options: &Options, size: [u32; 2]) -> Result<(), Box<Report>> {
        let Built { gpu, scene, pipelines, synth, .. } = built;
        if let Some(renderer) = &mut self.renderer {
            renderer.replace(&scene, &pipelines, size)?;
        } else {
            let pace = Pace { never_waits: !self.records, audience: Some(self.audience.clone()) };
            let options = RenderOptions { size, ..options.render };
            self.renderer = Some(Renderer::with(&gpu, &scene, options, &pipelines, pace)?);
            self.timeline.restart();
        }
        if scene.restarts_on_save() {
            self.timeline.restart();
        }
        self.speaker = match (self.speaker.take().filter(|speaker| speaker.fault().is_none()), synth) {
            (_, None) => None,
            (None, Some(synth)) => Some(Speaker::new(Box::new(synth), self.audience.playhead.clone())),
            (Some(speaker), Some(synth)) => {
                speaker.change_to(Box::new(synth));
                Some(speaker)
            }
        };
        self.replace_controls(controls(scene.resources(), scene.plan()));
        self.timeline.redraw();
        Ok(())
    }

    /// A control stays where the user left it, unless the edit was to its value.
    fn replace_controls(&mut self, controls: Vec<Control>) {
        let mut earlier_values = std::mem::take(&mut self.inputs.values);
        for control in &controls {
            let is_unedited =
                self.controls.iter().any(|old| old.name == control.name && old.value == control.value);
            let kept = earlier_values.remove(&control.name).filter(|_| is_unedited);
            self.inputs.values.insert(control.name.clone(), kept.unwrap_or(control.value.clone()));
        }
        self.controls = controls;
    }

    /// Those that are not at their values from the scene.
    pub fn turned_controls(&self) -> impl Iterator<Item = &Control> {
        self.controls.iter().filter(|control| self.inputs.values[&control.name] != control.value)
    }

    pub fn revert_controls(&mut self) {
        for control in &self.controls {
            self.inputs.values.insert(control.name.clone(), control.value.clone());
        }
        self.timeline.redraw();
    }

    pub fn resize(&mut self, size: [u32; 2]) -> Result<(), Box<Report>> {
        if let Some(renderer) = &mut self.renderer {
            renderer.fit(&View::whole(size))?;
        }
        self.timeline.redraw();
        Ok(())
    }

    /// Drops all that belongs to the device.
    pub fn stop(&mut self) {
        self.renderer = None;
        self.speaker = None;
        self.audience.playhead.set(None);
    }

    pub fn has_work(&self) -> bool {
        self.renderer.is_some() && self.timeline.has_work()
    }

    /// Encodes the frame that is due, if one is.
    pub fn record(&mut self, is_time_for_next: bool) -> Result<Option<(Commands, Moment)>, Diagnostic> {
        let Some(renderer) = &mut self.renderer else { return Ok(None) };
        let moment = self.timeline.tick(Instant::now(), is_time_for_next);
        if !self.timeline.is_playing || moment.is_some_and(|moment| moment != Moment::Same) {
            self.audience.playhead.set(self.timeline.is_playing.then_some(self.timeline.frame.time));
        }
        let Some(moment) = moment else { return Ok(None) };
        self.inputs.frame = self.timeline.frame;
        let commands = renderer.record(&self.inputs, &View { moment, ..renderer.whole_view() });
        if moment != Moment::Same {
            self.inputs.end_frame();
            for button in self.controls.iter().filter(|control| control.widget == Widget::Button) {
                self.inputs.values.insert(button.name.clone(), button.value.clone());
            }
        }
        Ok(Some((commands?, moment)))
    }

    /// What keeps media from being seen or heard.
    pub fn media_faults(&self) -> Vec<Diagnostic> {
        let unheard = self.speaker.as_ref().and_then(Speaker::fault);
        let unheard = unheard.map(|cause| {
            Diagnostic::error_with_notes(&format!("the sound pass is not heard: {cause}")).into_warning()
        });
        self.renderer.iter().flat_map(Renderer::media_faults).chain(unheard).collect()
    }

    /// Writes the controls that have been turned into the scene's file.
    pub fn save_controls(&self, scene_path: &Path) -> Result<(), Diagnostic> {
        let path = scene::main_file(scene_path);
        let refuse =
            |cause| Diagnostic::error(format!("cannot save the values in `{}`: {cause}", path.display()));
        let values: Vec<_> = self
            .turned_controls()
            .map(|control| (&*control.name, control.ty.scalar, &self.inputs.values[&control.name][..]))
            .collect();
        // The passes that a dialect adds may be in another.
        let mut steps = self.renderer.iter().flat_map(|renderer| renderer.scene().steps());
        let first_step = steps.find(|step| step.number == 0);
        // Renaming over a link would replace the link.
        let real_path = dunce::canonicalize(&path).map_err(|error| refuse(describe_io(&error)))?;
        let old = std::fs::read(&real_path).map_err(|error| refuse(describe_io(&error)))?;
        let new =
            scene::with_values(&old, Format::of(&path), first_step.map_or("", |step| &step.dialect), &values)
                .map_err(refuse)?;
        write_whole(&real_path, |file| std::io::Write::write_all(file, &new))
    }
}
