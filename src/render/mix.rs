//! Mixes all of a scene's sound: its audio and video resources, and its sound passes.

use std::collections::BTreeSet;

use grimoire_media::decode::audio::{SAMPLE_RATE, Sound, Stereo, sample_at_rate, stretched};
use grimoire_media::decode::stream::{soundtrack, soundtrack_rate};

use super::gpu::Gpu;
use super::playback::unplayable;
use super::{Clock, Synth};
use crate::Result;
use crate::build::Scene;
use crate::render::gpu::Pipelines;
use crate::scene::Resource;

/// The sound of a movie, which is read one video frame at a time.
pub trait Soundtrack {
    /// Samples per second. `None` if there is no sound.
    fn rate(&self) -> Option<u32>;

    /// The samples that play during frame `number`. Frames must be asked for in order.
    fn samples_of(&mut self, clock: &Clock, number: u64) -> Result<Vec<Stereo>>;
}

pub struct Mix {
    scene: Scene,
    /// Each sound, with the resource that it comes from. A sound pass has no resource.
    parts: Vec<(Option<Resource>, Box<dyn Sound>)>,
    rate: u32,
}

impl Mix {
    /// The usual sample rate for video, which every encoder accepts.
    pub const USUAL_RATE: u32 = 48_000;

    /// The sample rate that all of the scene's sounds share, if `takes_rate` accepts it. Otherwise
    /// [`Self::USUAL_RATE`].
    pub fn best_rate(scene: &Scene, takes_rate: impl Fn(u32) -> bool) -> u32 {
        let stored = scene.all_media().into_iter().filter_map(|(_, media)| soundtrack_rate(media));
        let rates: BTreeSet<_> = stored.chain(scene.all_sounds().first().map(|_| SAMPLE_RATE)).collect();
        rates
            .first()
            .copied()
            .filter(|rate| rates.len() == 1 && takes_rate(*rate))
            .unwrap_or(Self::USUAL_RATE)
    }

    /// Opens the sounds, to be read from `start` seconds on. `gpu` is called only if there is a sound pass.
    pub fn open(scene: &Scene, start: f64, rate: u32, gpu: impl Fn() -> Result<Gpu>) -> Result<Self> {
        let mut mix = Self { scene: scene.clone(), parts: Vec::new(), rate };
        for (resource, media) in scene.all_media() {
            match soundtrack(media, rate) {
                Ok(sound) => mix.parts.extend(sound.map(|sound| (Some(resource.clone()), sound))),
                Err(cause) => return Err(scene.report([unplayable(resource, &cause)])),
            }
        }
        // A track seeks to the position of its first read. Read at `start` now, so that every range of frames
        // gets the same samples.
        mix.read(sample_at_rate(start, rate).max(0), 1)?;
        for sound in scene.all_sounds() {
            let synth = Synth::new(&gpu()?, sound, &mut Pipelines::default())?;
            mix.parts.push((None, stretched(Box::new(synth), f64::from(SAMPLE_RATE) / f64::from(rate))));
        }
        Ok(mix)
    }

    /// Whether this mix can be kept for an edited version of its scene.
    pub fn serves(&self, scene: &Scene) -> bool {
        let media =
            |scene: &Scene| scene.all_media().into_iter().map(|(_, media)| media.clone()).collect::<Vec<_>>();
        media(scene) == media(&self.scene)
            && [scene, &self.scene].iter().all(|scene| scene.all_sounds().is_empty())
    }

    /// Mixes `count` samples from sample `first` on. Returns no samples if the scene has no sound.
    pub fn read(&mut self, first: i64, count: usize) -> Result<Vec<Stereo>> {
        let mut sum = vec![[0.0; 2]; if self.parts.is_empty() { 0 } else { count }];
        let mut part = sum.clone();
        for (resource, sound) in &mut self.parts {
            sound.read(first, &mut part).map_err(|cause| {
                let error = match resource {
                    Some(resource) => unplayable(resource, &cause),
                    None => cause.to_diagnostic(""),
                };
                self.scene.report([error])
            })?;
            for (sum, level) in sum.as_flattened_mut().iter_mut().zip(part.as_flattened()) {
                *sum += level;
            }
        }
        Ok(sum)
    }
}

impl Soundtrack for Mix {
    fn rate(&self) -> Option<u32> {
        if self.parts.is_empty() { None } else { Some(self.rate) }
    }

    fn samples_of(&mut self, clock: &Clock, number: u64) -> Result<Vec<Stereo>> {
        let [first, end] =
            [number, number + 1].map(|number| sample_at_rate(clock.frame(number).time, self.rate));
        self.read(first, (end - first) as usize)
    }
}
