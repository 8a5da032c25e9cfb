//! Plays a sound in step with the scene's time, from a thread of its own.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use gstreamer::prelude::*;
use gstreamer::{self as gst, ClockTime};
use gstreamer_app::AppSrc;

use super::elements::{describe_error, failure, from_environment, make, stereo};
use crate::decode::audio::{SAMPLE_RATE, Sound, sample_at};
use crate::decode::stream::{JoinOnDrop, Playhead, TIME_TO_CLOSE};
use crate::{Error, Result};

const TICK: Duration = Duration::from_millis(20);
/// A device that has failed is opened again this often. It counts as mended once it has played for as long.
const RETRY_INTERVAL: Duration = Duration::from_secs(3);
/// How far ahead of the device samples are handed over.
const LEAD_SECONDS: f64 = 0.3;
/// If the sound drifts further than this from the scene's time, playback jumps to the scene's time.
const SLACK_SECONDS: f64 = 0.2;

/// Plays a sound until dropped.
pub struct Speaker {
    sounds: Sender<Box<dyn Sound>>,
    error: Arc<Mutex<Option<Error>>>,
    _thread: JoinOnDrop,
}

impl Speaker {
    pub fn new(mut sound: Box<dyn Sound>, playhead: Playhead) -> Self {
        let (sounds, changes) = unbounded();
        let error = Arc::<Mutex<Option<Error>>>::default();
        let shared_error = error.clone();
        let report = move |error| *shared_error.lock().unwrap_or_else(PoisonError::into_inner) = error;
        let thread = JoinOnDrop::spawn(TIME_TO_CLOSE, move || {
            while let Err(cause) = AudioOutput::open()
                .and_then(|mut output| output.play(&mut sound, &changes, &playhead, &report))
            {
                report(Some(cause));
                match changes.recv_timeout(RETRY_INTERVAL) {
                    Ok(new) => sound = new,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        Self { sounds, error, _thread: thread }
    }

    pub fn change_to(&self, sound: Box<dyn Sound>) {
        _ = self.sounds.send(sound);
    }

    /// Why the sound is not heard just now.
    pub fn error(&self) -> Option<Error> {
        self.error.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

struct AudioOutput {
    pipeline: gst::Pipeline,
    source: AppSrc,
    run: Option<PlaybackRun>,
}

/// A stretch of continuous playback.
struct PlaybackRun {
    start_time: f64,
    started: Instant,
    samples_sent: i64,
}

impl AudioOutput {
    fn open() -> Result<Self> {
        // With no device, `autoaudiosink` discards the samples at the right speed.
        let sink = from_environment("GRIMOIRE_SPEAKER").unwrap_or_else(|| make("autoaudiosink"))?;
        let pipeline = gst::Pipeline::new();
        let source = AppSrc::builder().caps(&stereo(SAMPLE_RATE)).format(gst::Format::Time).build();
        let chain = [source.upcast_ref(), &make("audioconvert")?, &make("audioresample")?, &sink];
        pipeline.add_many(chain).and_then(|()| gst::Element::link_many(chain)).map_err(failure)?;
        Ok(Self { pipeline, source, run: None })
    }

    fn play(
        &mut self,
        sound: &mut Box<dyn Sound>,
        changes: &Receiver<Box<dyn Sound>>,
        playhead: &Playhead,
        report: &dyn Fn(Option<Error>),
    ) -> Result<()> {
        loop {
            self.follow(playhead.time(), &mut **sound)?;
            if self.run.as_ref().is_some_and(|run| run.started.elapsed() > RETRY_INTERVAL) {
                report(None);
            }
            for message in self.pipeline.bus().iter().flat_map(gst::Bus::iter) {
                if let gst::MessageView::Error(error) = message.view() {
                    return Err(describe_error(error));
                }
            }
            match changes.recv_timeout(TICK) {
                Ok(new) => *sound = new,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
        }
    }

    fn follow(&mut self, time: Option<f64>, sound: &mut dyn Sound) -> Result<()> {
        // Prefer the device's clock, if it has one.
        let has_clock = self.pipeline.clock().is_some_and(|clock| clock.type_().name() != "GstSystemClock");
        let by_device = if has_clock {
            self.pipeline.query_position::<ClockTime>().map(ClockTime::seconds_f64)
        } else {
            None
        };
        let played = |run: &PlaybackRun| by_device.unwrap_or(run.started.elapsed().as_secs_f64());
        let has_drifted = |run: &mut PlaybackRun| {
            time.is_none_or(|time| (run.start_time + played(run) - time).abs() > SLACK_SECONDS)
        };
        if self.run.take_if(has_drifted).is_some() {
            _ = self.pipeline.set_state(gst::State::Ready);
        }
        let Some(time) = time else { return Ok(()) };
        let heard = self.run.as_ref().map_or(0.0, played);
        let run = self.run.get_or_insert_with(|| {
            _ = self.pipeline.set_state(gst::State::Playing);
            PlaybackRun { start_time: time, started: Instant::now(), samples_sent: 0 }
        });
        let mut samples =
            vec![[0.0; 2]; (sample_at(heard + LEAD_SECONDS) - run.samples_sent).max(0) as usize];
        if !samples.is_empty() {
            sound.read(sample_at(run.start_time) + run.samples_sent, &mut samples)?;
            let mut buffer = gst::Buffer::from_mut_slice(bytemuck::cast_slice(&samples).to_vec());
            buffer
                .make_mut()
                .set_pts(ClockTime::SECOND.mul_div_round(run.samples_sent as u64, SAMPLE_RATE.into()));
            run.samples_sent += samples.len() as i64;
            _ = self.source.push_buffer(buffer);
        }
        Ok(())
    }
}

impl Drop for AudioOutput {
    fn drop(&mut self) {
        _ = self.pipeline.set_state(gst::State::Null);
    }
}
