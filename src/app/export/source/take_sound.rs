//! The sound of a take: the sound of the scenes that were shown, each at its own time, and the recorded
//! microphone.

use std::collections::BTreeMap;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::audio::{
    PcmSample, SAMPLE_RATE, Sound, Stereo, Tap, sample_at, sample_at_rate, stretched,
};

use super::OpenGpu;
use crate::Result;
use crate::app::take::{Record, Replay, ReplayEvent, Take, TakeReader};
use crate::build::plan::ViewKinds;
use crate::build::{PROGRESS, Scene};
use crate::render::{Clock, Mix, ShowFrame, Soundtrack};

const RATE: u32 = Mix::USUAL_RATE;
/// A sound plays on without a break, unless it has drifted further than this from where it should be.
const MAX_DRIFT_SECONDS: f64 = 0.15;

/// The microphone's samples in a take, from the take's start on.
struct MicrophoneTrack {
    reader: TakeReader,
    heard: Tap,
    /// How many samples of silence are still to be inserted before `waiting`.
    gap: i64,
    waiting: Vec<PcmSample>,
}

impl MicrophoneTrack {
    /// Feeds the next silence or samples to the tap. Returns `false` at the end of the take.
    fn hear_more(&mut self) -> bool {
        if self.gap > 0 {
            let count = self.gap.min(SAMPLE_RATE.into());
            self.heard.push(&vec![[0; 2]; count as usize]);
            self.gap -= count;
            return true;
        }
        if !self.waiting.is_empty() {
            self.heard.push(&self.waiting);
            self.waiting.clear();
            return true;
        }
        let Some(record) = self.reader.next() else { return false };
        if let Record::Sound(clock, samples) = record {
            let lead = sample_at(clock) - samples.len() as i64 - self.heard.end();
            let has_drifted = lead.abs() > sample_at(MAX_DRIFT_SECONDS) || self.heard.end() == 0;
            self.gap = if has_drifted { lead.max(0) } else { 0 };
            let excess = if has_drifted { (-lead).clamp(0, samples.len() as i64) } else { 0 };
            self.waiting = samples[excess as usize..].into();
        }
        true
    }
}

impl Sound for MicrophoneTrack {
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> grimoire_media::Result<usize> {
        let end = (first + samples.len() as u64) as i64;
        while self.heard.end() < end && self.hear_more() {}
        self.heard.read_some(first, samples)
    }
}

/// The sound of one scene.
struct Voice {
    scene: Scene,
    /// Opened when the scene is first audible.
    mix: Option<Mix>,
    /// The scene's time minus the take's clock.
    offset_seconds: f64,
    next_sample: i64,
    gain: f32,
}

pub struct TakeSound<'a> {
    replay: Option<Replay<'a>>,
    microphone: Option<Box<dyn Sound>>,
    gpu: OpenGpu<'a>,
    voices: BTreeMap<usize, Voice>,
    /// The gain of each scene that is audible now.
    gains: BTreeMap<usize, f32>,
}

impl<'a> TakeSound<'a> {
    /// `gpu` is called only if there is a sound pass.
    pub fn new(take: &'a Take, gpu: OpenGpu<'a>) -> Result<Self, Diagnostic> {
        let mut microphone = None;
        if take.has_microphone {
            let recording = MicrophoneTrack {
                reader: TakeReader::open(&take.path)?.0,
                heard: Tap::default(),
                gap: 0,
                waiting: Vec::new(),
            };
            microphone = Some(stretched(Box::new(recording), f64::from(SAMPLE_RATE) / f64::from(RATE)));
        }
        let replay = take.has_scene_sound.then(|| take.replay(ViewKinds::default(), None)).transpose()?;
        Ok(Self { replay, microphone, gpu, voices: BTreeMap::new(), gains: BTreeMap::new() })
    }

    fn follow(&mut self, clock: f64, show_frame: &ShowFrame) {
        let mut progress = 0.0;
        for drawing in &show_frame.drawings {
            if let Some(voice) = self.voices.get_mut(&drawing.scene) {
                voice.offset_seconds = drawing.inputs.frame.time - clock;
            }
            if drawing.scene == show_frame.shown
                && let Some(share) = drawing.inputs.values.get(PROGRESS).and_then(|numbers| numbers.first())
            {
                progress = share.clamp(0.0, 1.0) as f32;
            }
        }
        self.gains = match show_frame.mixed {
            _ if !show_frame.is_playing => BTreeMap::new(),
            Some([from, to]) => [(from, 1.0 - progress), (to, progress)].into(),
            None => [(show_frame.shown, 1.0)].into(),
        };
    }

    fn catch_up(&mut self, clock: f64) -> Result<()> {
        while let Some(replay) = &mut self.replay
            && let Some(event) = replay.next_by(clock, [1, 1])?
        {
            match event {
                ReplayEvent::ShowFrame(at, show_frame) => self.follow(at, &show_frame),
                ReplayEvent::Closed(number) => _ = self.voices.remove(&number),
                ReplayEvent::Loaded(number, scene) => {
                    let fresh = || Voice {
                        scene: scene.clone(),
                        mix: None,
                        offset_seconds: 0.0,
                        next_sample: i64::MIN,
                        gain: 1.0,
                    };
                    let voice = self.voices.entry(number).or_insert_with(fresh);
                    voice.mix.take_if(|mix| !mix.serves(&scene));
                    voice.scene = scene;
                }
            }
        }
        Ok(())
    }
}

impl Soundtrack for TakeSound<'_> {
    fn rate(&self) -> Option<u32> {
        (self.replay.is_some() || self.microphone.is_some()).then_some(RATE)
    }

    fn samples_of(&mut self, clock: &Clock, number: u64) -> Result<Vec<Stereo>> {
        let now = clock.frame(number).time;
        let [first, end] = [number, number + 1].map(|number| sample_at_rate(clock.frame(number).time, RATE));
        let count = self.rate().map_or(0, |_| (end - first) as usize);
        let mut sum = vec![[0.0; 2]; count];
        if let Some(microphone) = &mut self.microphone {
            microphone.read(first, &mut sum).map_err(|error| error.to_diagnostic(""))?;
        }
        self.catch_up(now)?;
        for (scene, voice) in &mut self.voices {
            let gain = self.gains.get(scene).copied().unwrap_or(0.0);
            let earlier_gain = std::mem::replace(&mut voice.gain, gain);
            if gain == 0.0 && (earlier_gain == 0.0 || voice.mix.is_none()) {
                continue;
            }
            let time = now + voice.offset_seconds;
            let due = sample_at_rate(time, RATE);
            if voice.next_sample.abs_diff(due) > sample_at_rate(MAX_DRIFT_SECONDS, RATE) as u64 {
                voice.next_sample = due;
            }
            let mix = match &mut voice.mix {
                Some(mix) => mix,
                unopened => unopened.insert(Mix::open(&voice.scene, time, RATE, self.gpu)?),
            };
            for (place, (sum, sample)) in sum.iter_mut().zip(mix.read(voice.next_sample, count)?).enumerate()
            {
                let gain = earlier_gain + (gain - earlier_gain) * place as f32 / count as f32;
                *sum = [0, 1].map(|side| sum[side] + gain * sample[side]);
            }
            voice.next_sample += count as i64;
        }
        Ok(sum)
    }
}
