//! Plays one resource on its own thread, so that a window's frame never has to wait for a decoder or a device.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, unbounded};

use super::{Cue, MediaFrame, PlaybackOptions, Stream, open};
use crate::decode::audio::SoundTexture;
use crate::decode::picture::placeholder;
use crate::decode::{Media, Placeholder};
use crate::texels::{Precision, Texels};
use crate::{Error, Result, code};

/// A window tries a failed resource again this often, since cameras get plugged in and servers come back.
const RETRY_INTERVAL: Duration = Duration::from_secs(3);

/// A player's response to a cue. After an error, `shown` is the last picture of a source that has stalled, or a
/// placeholder if the resource is optional, and else `None`.
#[derive(Default)]
pub struct PlayerResponse {
    pub shown: Option<MediaFrame>,
    /// Why the resource cannot be played.
    pub error: Option<Error>,
    /// Why the resource may not look as the user expects. The cause can follow the resource's name.
    pub warning: Option<Error>,
}

pub struct Player {
    cues: Sender<(u64, Cue)>,
    answers: Receiver<(u64, PlayerResponse)>,
    sent: u64,
    answered: u64,
    last_time: Option<f64>,
    pub latest: PlayerResponse,
    /// Whether the contents depend on earlier frames.
    pub remembers: bool,
}

impl Player {
    pub fn start(media: Media, pace: PlaybackOptions) -> Self {
        let (cues, incoming) = unbounded();
        let (outgoing, answers) = unbounded();
        let remembers = !media.gives_picture();
        std::thread::spawn(move || play(&media, &pace, &incoming, &outgoing));
        Self {
            cues,
            answers,
            sent: 0,
            answered: 0,
            last_time: None,
            latest: PlayerResponse::default(),
            remembers,
        }
    }

    pub fn send(&mut self, cue: Cue) {
        if self.last_time.replace(cue.time) != Some(cue.time) || cue.advances {
            self.sent += 1;
            _ = self.cues.send((self.sent, cue));
        }
    }

    /// Collects responses into `latest`.
    ///
    /// With no deadline, waits for the response to the last cue. With a deadline, waits only if the thread is at most
    /// one cue behind.
    pub fn receive(&mut self, deadline: Option<Instant>) {
        while self.answered < self.sent {
            let answer = match deadline {
                None => self.answers.recv().ok(),
                Some(deadline) if self.answered + 1 == self.sent => self.answers.recv_deadline(deadline).ok(),
                Some(_) => self.answers.try_recv().ok(),
            };
            let Some(answer) = answer else { return };
            (self.answered, self.latest) = answer;
        }
    }

    pub fn close(self, deadline: Instant) {
        drop(self.cues);
        while self.answers.recv_deadline(deadline).is_ok() {}
    }
}

pub fn placeholder(media: &Media) -> MediaFrame {
    if !media.gives_picture() {
        return MediaFrame::new(SoundTexture::new(media.layout, media.bands, media.history).pixels(), 0.0);
    }
    let picture = placeholder::picture(Placeholder::Picture);
    let texels = Texels::plane(picture.dimensions().into(), 4, Precision::U8, picture.into_raw());
    MediaFrame::new(Arc::new(texels.into()), 0.0)
}

/// Turns a panic into an error, since picture decoders have been known to panic on damaged files.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    grimoire_diagnostics::guard::guarded(work)
        .unwrap_or_else(|_| Err(Error::damaged("its decoder failed, so it may be damaged")))
}

fn answer(stream: &mut Result<Box<dyn Stream>>, cue: Cue) -> Result<PlayerResponse> {
    let stream = stream.as_mut().map_err(|cause| cause.clone())?;
    let shown = guarded(|| stream.show(cue))?;
    Ok(PlayerResponse { shown: Some(shown), error: None, warning: stream.warning() })
}

fn play(
    media: &Media,
    pace: &PlaybackOptions,
    cues: &Receiver<(u64, Cue)>,
    answers: &Sender<(u64, PlayerResponse)>,
) {
    let mut stream = guarded(|| open(media, pace));
    let mut last_tried = Instant::now();
    let mut substitute = None;
    let mut last_shown = None;
    // The last picture of a source that has stalled. It stays until the source is back.
    let mut frozen = None;
    while let Ok((mut number, mut cue)) = cues.recv() {
        for (later_number, later) in cues.try_iter() {
            number = later_number;
            cue = Cue {
                advances: cue.advances || later.advances,
                restarts: cue.restarts || later.restarts,
                ..later
            };
        }
        let is_retried = stream.is_err() && pace.is_realtime && last_tried.elapsed() > RETRY_INTERVAL;
        if is_retried {
            stream = guarded(|| open(media, pace));
        }
        let was_open = stream.is_ok();
        let answer = answer(&mut stream, cue).unwrap_or_else(|cause| {
            stream = Err(cause.clone());
            if was_open || is_retried {
                last_tried = Instant::now();
            }
            if cause.code == code::SOURCE_STALLED {
                frozen.clone_from(&last_shown);
            }
            if frozen.is_some() {
                return PlayerResponse { shown: frozen.clone(), error: Some(cause), warning: None };
            }
            let shown =
                media.is_optional.then(|| substitute.get_or_insert_with(|| placeholder(media)).clone());
            let error = if media.is_optional { cause.note("a placeholder takes its place") } else { cause };
            PlayerResponse { shown, error: Some(error), warning: None }
        });
        if pace.is_realtime && answer.error.is_none() {
            (last_shown, frozen) = (answer.shown.clone(), None);
        }
        _ = answers.send((number, answer));
        if let Some(audience) = &pace.audience {
            (audience.wake)();
        }
        if let Ok(stream) = &mut stream
            && cues.is_empty()
        {
            // A failure recurs when the work is really needed, and is reported then.
            _ = grimoire_diagnostics::guard::guarded(|| stream.work_ahead());
        }
    }
}
