//! Where the picture goes besides the desk (the main window): picture files, a take, another monitor and a pipeline.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use grimoire_diagnostics::{Diagnostic, Report, count_of, folder_of};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::{IDLE_INTERVAL, Outcome, Session};
use crate::app::live::Options;
use crate::app::live::output::Output;
use crate::app::live::recorder::{Recorder, Recording};
use crate::app::live::send::Sending;
use crate::app::live::take_recorder::TakeRecorder;
use crate::app::live::ui::Topic;
use crate::render::Clock;
use crate::scene::main_file;

pub struct Outputs {
    pub recorder: Recorder,
    pub output: Option<Output>,
    pub sending: Option<Sending>,
    pub take_recorder: Option<TakeRecorder>,
}

fn saved(path: PathBuf) -> String {
    format!("saved {}", path.display())
}

impl Outputs {
    /// Opens the outputs that create files last, so that an error in another output leaves no files behind.
    pub fn open(options: &Options, event_loop: &ActiveEventLoop) -> Result<Self, Diagnostic> {
        let rate = options.fixed_rate.unwrap_or(Clock::default().rate);
        Ok(Self {
            sending: options.send.clone().map(|description| Sending::start(description, rate)).transpose()?,
            output: options.output.as_ref().map(|monitor| Output::open(monitor, event_loop)).transpose()?,
            take_recorder: options
                .take
                .as_ref()
                .map(|path| TakeRecorder::start(path, options))
                .transpose()?,
            recorder: Recorder::new(folder_of(&main_file(&options.scenes[0])).into(), options.records)?,
        })
    }

    pub fn output_window(&self) -> Option<&Arc<Window>> {
        self.output.as_ref()?.window.as_ref()
    }

    /// Whether an audience sees the picture somewhere other than the desk.
    pub fn reach_others(&self) -> bool {
        self.output.is_some() || self.sending.is_some()
    }

    pub fn want_every_frame(&self) -> bool {
        self.reach_others() || self.recorder.recording.is_some() || self.recorder.wants_screenshot
    }

    pub fn forget_device(&mut self) {
        self.recorder.forget_device();
        if let Some(sending) = &mut self.sending {
            sending.forget_device();
        }
    }

    pub fn close(&mut self, mention: fn(&str)) -> Outcome {
        let mut taped = Ok(());
        if let Some((seconds, writer)) = self
            .take_recorder
            .take()
            .and_then(|take_recorder| Some((take_recorder.clock(), take_recorder.writer?)))
        {
            let news = format!("wrote a take of {seconds:.1} seconds to {}", writer.path.display());
            taped = writer.close().map(|()| mention(&news));
        }
        if let Some(sending) = self.sending.take() {
            let offered = count_of(sending.offered as usize, "frame");
            mention(&format!("`--send` dropped {} of {offered}", sending.dropped()));
            drop(sending);
        }
        for result in self.recorder.take_results(true) {
            mention(&saved(result?));
        }
        if let Some(Recording { folder, count, .. }) = &self.recorder.recording {
            mention(&format!("recorded {} in {}", count_of(*count as usize, "frame"), folder.display()));
        }
        Ok(taped?)
    }
}

impl Session {
    /// Reports the outputs' results and errors, and follows the monitor. Returns when to poll again.
    pub(super) fn look_after_outputs(&mut self, event_loop: &ActiveEventLoop) -> Option<Instant> {
        let Outputs { recorder, output, sending, take_recorder } = &mut self.outputs;
        for result in recorder.take_results(false) {
            let fault = result.map(|path| (self.options.mention)(&saved(path))).err();
            self.notices.set(Topic::Files, fault.map(|report| *report));
            self.window.request_redraw();
        }
        if let Some(output) = output
            && output.look(event_loop)
        {
            let absence = Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                format!("the monitor `{}` is gone", output.monitor.name),
            );
            let absence = output
                .window
                .is_none()
                .then(|| absence.note("the show goes on, and returns there when it does"));
            let fault =
                self.display.as_mut().and_then(|display| display.set_output(output.window.as_ref()).err());
            self.notices.set(Topic::Output, absence.or(fault).map(Report::from));
            self.window.request_redraw();
        }
        if let Some(sending) = sending {
            self.notices.set(Topic::Send, sending.trouble().map(Report::from));
        }
        if let Some(take_recorder) = take_recorder {
            if !self.set.show().timeline.is_playing {
                take_recorder.listen();
            }
            if let Some(writer) = take_recorder.writer.take_if(|writer| writer.has_failed()) {
                self.notices.set(Topic::Take, writer.close().err().map(Report::from));
            }
        }
        let is_busy = recorder.is_busy() || take_recorder.as_ref().is_some_and(TakeRecorder::is_listening);
        let soon = is_busy.then(|| Instant::now() + IDLE_INTERVAL);
        soon.into_iter().chain(output.as_ref().map(|output| output.next_look_at)).min()
    }
}
