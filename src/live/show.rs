//! The scene that is playing, and all that outlives an edit of it: time, input and the values of the controls.

use std::path::Path;
use std::time::Instant;

use super::Options;
use super::reload::Built;
use super::timeline::Timeline;
use crate::control::{Control, controls};
use crate::encode::write_whole;
use crate::gpu::{Commands, Moment, Renderer};
use crate::input::media::{Audience, Pace, Speaker};
use crate::input::{Frame, Keyboard, Mouse};
use crate::scene::{self, Format};
use crate::source::{Diagnostic, Report, describe_io};

pub struct Show {
    /// `None` until a scene has been built without a fault.
    pub renderer: Option<Renderer>,
    pub timeline: Timeline,
    pub mouse: Mouse,
    pub keyboard: Keyboard,
    /// Each with the value that it has now.
    pub controls: Vec<(Control, Vec<f64>)>,
    audience: Audience,
    records: bool,
    /// Plays the sound pass.
    speaker: Option<Speaker>,
}

impl Show {
    pub fn new(options: &Options, audience: Audience) -> Self {
        let (renderer, mouse, keyboard, controls, speaker) = Default::default();
        let timeline = Timeline::new(options.fixed_rate);
        Self { renderer, timeline, mouse, keyboard, controls, audience, records: options.records, speaker }
    }

    /// After an error, the scene that was playing goes on.
    pub fn adopt(&mut self, built: Built, options: &Options, size: [u32; 2]) -> Result<(), Box<Report>> {
        let Built { gpu, scene, pipelines, synth, .. } = built;
        if let Some(renderer) = &mut self.renderer {
            renderer.replace(&scene, &pipelines, size)?;
        } else {
            let pace = Pace { never_waits: !self.records, audience: Some(self.audience.clone()) };
            let options = crate::gpu::RenderOptions { size, ..options.render };
            self.renderer = Some(Renderer::with(&gpu, &scene, options, &pipelines, pace)?);
            self.timeline.restart();
        }
        if scene.0.restarts_on_save {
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
        // A control stays where the user left it, unless the edit was to its value.
        let carry_over = |control: Control| {
            let is_same =
                |(old, _): &&(Control, _)| (&old.name, &old.value) == (&control.name, &control.value);
            let value = self.controls.iter().find(is_same).map_or(&control.value, |(_, value)| value).clone();
            (control, value)
        };
        self.controls = controls(&scene.0.resources, &scene.0.plan).into_iter().map(carry_over).collect();
        self.apply_controls();
        Ok(())
    }

    pub fn resize(&mut self, size: [u32; 2]) -> Result<(), Box<Report>> {
        self.renderer.as_mut().map_or(Ok(()), |renderer| renderer.resize(size))?;
        self.apply_controls();
        Ok(())
    }

    /// Drops all that belongs to the device.
    pub fn stop(&mut self) {
        (self.renderer, self.speaker) = (None, None);
        self.audience.playhead.set(None);
    }

    pub fn apply_controls(&mut self) {
        if let Some(renderer) = &mut self.renderer {
            self.controls.iter().for_each(|(control, value)| renderer.set_value(&control.name, value));
        }
        self.timeline.redraw();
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
        let frame = Frame { mouse: self.mouse, keyboard: self.keyboard, ..self.timeline.frame };
        if moment != Moment::Same {
            self.mouse.end_frame();
            self.keyboard.end_frame();
        }
        Ok(Some((renderer.record(&frame, moment)?, moment)))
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
        let turned = self.controls.iter().filter(|(control, value)| control.value != *value);
        let values: Vec<_> =
            turned.map(|(control, value)| (&*control.name, control.ty.scalar, &value[..])).collect();
        let first_step = self.renderer.as_ref().and_then(|renderer| renderer.scene().steps().next());
        // Renaming over a link would replace the link.
        let real_path = dunce::canonicalize(&path).map_err(|error| refuse(describe_io(&error)))?;
        let old = std::fs::read(&real_path).map_err(|error| refuse(describe_io(&error)))?;
        let new =
            scene::with_values(&old, Format::of(&path), first_step.map_or("", |step| &step.dialect), &values)
                .map_err(refuse)?;
        write_whole(&real_path, |file| std::io::Write::write_all(file, &new))
    }
}
