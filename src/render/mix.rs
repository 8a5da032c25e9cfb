//! All of a scene's sound, frame by frame.

use std::collections::BTreeSet;

use super::Synth;
use crate::gpu::{Gpu, Pipelines};
use crate::input::media::{
    SAMPLE_RATE, Sound, Stereo, sample_at_rate, soundtrack, soundtrack_rate, stretched, unplayable,
};
use crate::input::{Clock, Data};
use crate::load::Scene;
use crate::scene::{Media, Resource};
use crate::source::{Diagnostic, Report};

/// That of video, which every encoder takes.
const USUAL_RATE: u32 = 48_000;

pub struct Mix<'a> {
    scene: &'a Scene,
    /// The sound pass has no resource.
    parts: Vec<(Option<&'a Resource>, Box<dyn Sound>)>,
    /// Samples in a second.
    pub rate: u32,
}

fn media_of(scene: &Scene) -> impl Iterator<Item = (&Resource, &Media)> {
    scene.resources().iter().zip(scene.data()).filter_map(|(resource, data)| match data.as_deref() {
        Some(Data::Media(media)) => Some((resource, media)),
        _ => None,
    })
}

/// The one that all of the scene's sounds have, if there is such a rate.
fn common_rate(scene: &Scene) -> Option<u32> {
    let stored = media_of(scene).filter_map(|(_, media)| soundtrack_rate(media));
    let rates: BTreeSet<_> = stored.chain(scene.sound().map(|_| SAMPLE_RATE)).collect();
    rates.first().copied().filter(|_| rates.len() == 1)
}

impl<'a> Mix<'a> {
    /// It has the rate of its sources, if the output takes that. The device is only asked for if there is a sound pass.
    pub fn open(
        scene: &'a Scene,
        clock: &Clock,
        takes_rate: impl Fn(u32) -> bool,
        gpu: impl FnOnce() -> Result<Gpu, Box<Report>>,
    ) -> Result<Self, Box<Report>> {
        let rate = common_rate(scene).filter(|rate| takes_rate(*rate)).unwrap_or(USUAL_RATE);
        let mut mix = Self { scene, parts: Vec::new(), rate };
        for (resource, media) in media_of(scene) {
            match soundtrack(media, rate) {
                Ok(sound) => mix.parts.extend(sound.map(|sound| (Some(resource), sound))),
                Err(cause) => return Err(scene.report([unplayable(resource, &cause)])),
            }
        }
        // A track seeks to its first read, which must be the same for every range.
        mix.read(sample_at_rate(clock.start, rate).max(0), 1)?;
        if let Some(sound) = scene.sound() {
            let synth = Synth::new(&gpu()?, sound, &mut Pipelines::default())?;
            mix.parts.push((None, stretched(Box::new(synth), f64::from(SAMPLE_RATE) / f64::from(rate))));
        }
        Ok(mix)
    }

    pub fn is_silent(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn samples_of(&mut self, clock: &Clock, number: u64) -> Result<Vec<Stereo>, Box<Report>> {
        let [first, end] =
            [number, number + 1].map(|number| sample_at_rate(clock.frame(number).time, self.rate));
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
