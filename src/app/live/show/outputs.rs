//! Where the picture goes besides the windows: picture files, a take and a pipeline.

use std::path::PathBuf;
use std::time::Instant;

use grimoire_diagnostics::{Diagnostic, Report, count_of, folder_of};

use super::{IDLE_INTERVAL, Show};
use crate::Result;
use crate::app::live::Options;
use crate::app::live::recorder::{FrameRecording, Recorder};
use crate::app::live::send::PipelineSender;
use crate::app::live::take_recorder::TakeRecorder;
use crate::app::live::ui::Topic;
use crate::render::Clock;
use crate::scene::main_file;

pub struct Outputs {
    pub recorder: Recorder,
    pub sending: Option<PipelineSender>,
    pub take_recorder: Option<TakeRecorder>,
}

fn saved(path: PathBuf) -> String {
    format!("saved {}", path.display())
}

impl Outputs {
    /// Opens the outputs that create files last, so that an error in another output leaves no files behind.
    /// `scenes` has the path of each slot that keeps its scene.
    pub fn open(options: &Options, scenes: &[Option<PathBuf>]) -> Result<Self, Diagnostic> {
        let rate = options.fixed_rate.unwrap_or(Clock::default().rate);
        Ok(Self {
            sending: options
                .send
                .clone()
                .map(|description| PipelineSender::start(description, rate))
                .transpose()?,
            take_recorder: options
                .take
                .as_ref()
                .map(|path| TakeRecorder::start(path, scenes, options))
                .transpose()?,
            recorder: Recorder::new(folder_of(&main_file(&options.scenes[0])).into(), options.records)?,
        })
    }

    pub fn want_every_frame(&self) -> bool {
        self.recorder.recording.is_some() || self.recorder.wants_screenshot
    }

    pub fn forget_device(&mut self) {
        self.recorder.forget_device();
        if let Some(sending) = &mut self.sending {
            sending.forget_device();
        }
    }

    pub fn close(&mut self, mention: fn(&str)) -> Result<()> {
        let mut take_closed = Ok(());
        if let Some((seconds, writer)) = self
            .take_recorder
            .take()
            .and_then(|take_recorder| Some((take_recorder.clock(), take_recorder.writer?)))
        {
            let message = format!("wrote a take of {seconds:.1} seconds to {}", writer.path.display());
            take_closed = writer.close().map(|()| mention(&message));
        }
        if let Some(sending) = self.sending.take() {
            let offered = count_of(sending.offered as usize, "frame");
            mention(&format!("`--send` dropped {} of {offered}", sending.dropped()));
            drop(sending);
        }
        for result in self.recorder.take_results(true) {
            mention(&saved(result?));
        }
        if let Some(FrameRecording { folder, count, .. }) = &self.recorder.recording {
            mention(&format!("recorded {} in {}", count_of(*count as usize, "frame"), folder.display()));
        }
        Ok(take_closed?)
    }
}

impl Show {
    /// Reports the outputs' results and errors. Returns when to poll again.
    pub(super) fn poll_outputs(&mut self) -> Option<Instant> {
        let Outputs { recorder, sending, take_recorder } = &mut self.outputs;
        for result in recorder.take_results(false) {
            let error = result.map(|path| (self.options.mention)(&saved(path))).err();
            self.notices.set(Topic::Files, error.map(|report| *report));
            self.has_news = true;
        }
        if let Some(sending) = sending {
            self.notices.set(Topic::Send, sending.trouble().map(Report::from));
        }
        if let Some(take_recorder) = take_recorder {
            if !self.set.current_slot().timeline.is_playing {
                take_recorder.listen();
            }
            if let Some(writer) = take_recorder.writer.take_if(|writer| writer.has_failed()) {
                self.notices.set(Topic::Take, writer.close().err().map(Report::from));
            }
        }
        let is_busy = recorder.is_busy() || take_recorder.as_ref().is_some_and(TakeRecorder::is_listening);
        is_busy.then(|| Instant::now() + IDLE_INTERVAL)
    }
}
