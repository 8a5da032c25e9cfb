//! All of a scene's sound, frame by frame.

use super::Synth;
use crate::gpu::{Gpu, Pipelines};
use crate::input::media::{Sound, Stereo, sample_at, soundtrack, unplayable};
use crate::input::{Clock, Data};
use crate::load::Scene;
use crate::scene::Resource;
use crate::source::{Diagnostic, Report};

pub struct Mix<'a> {
    scene: &'a Scene,
    /// The sound pass has no resource.
    parts: Vec<(Option<&'a Resource>, Box<dyn Sound>)>,
}

impl<'a> Mix<'a> {
    /// The device is only asked for if there is a sound pass.
    pub fn open(
        scene: &'a Scene,
        clock: &Clock,
        gpu: impl FnOnce() -> Result<Gpu, Box<Report>>,
    ) -> Result<Self, Box<Report>> {
        let mut mix = Self { scene, parts: Vec::new() };
        for (resource, data) in scene.resources().iter().zip(scene.data()) {
            let Some(Data::Media(media)) = data.as_deref() else { continue };
            match soundtrack(media) {
                Ok(sound) => mix.parts.extend(sound.map(|sound| (Some(resource), sound))),
                Err(cause) => return Err(scene.report([unplayable(resource, &cause)])),
            }
        }
        // A track seeks to its first read, which must be the same for every range.
        mix.read(sample_at(clock.start).max(0), 1)?;
        if let Some(sound) = scene.sound() {
            mix.parts.push((None, Box::new(Synth::new(&gpu()?, sound, &mut Pipelines::default())?)));
        }
        Ok(mix)
    }

    pub fn is_silent(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn samples_of(&mut self, clock: &Clock, number: u64) -> Result<Vec<Stereo>, Box<Report>> {
        let [first, end] = [number, number + 1].map(|number| sample_at(clock.frame(number).time));
        self.read(first, (end - first) as usize)
    }

    fn read(&mut self, first: i64, count: usize) -> Result<Vec<Stereo>, Box<Report>> {
        let mut sum = vec![[0.0; 2]; if self.is_silent() { 0 } else { count }];
        let mut part = sum.clone();
        for (resource, sound) in &mut self.parts {
            sound.read(first, &mut part).map_err(|cause| {
                let error =
                    resource.map_or(Diagnostic::error(&cause), |resource| unplayable(resource, &cause));
                self.scene.report([error])
            })?;
            for (sum, level) in sum.as_flattened_mut().iter_mut().zip(part.as_flattened()) {
                *sum += level;
            }
        }
        Ok(sum)
    }
}
