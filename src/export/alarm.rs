//! Tells of NaN on the screen, which would otherwise be black without a word.

use super::Job;
use crate::glsl::probe::frame_with_nan;
use crate::input::Clock;
use crate::render::Renderer;
use crate::source::Diagnostic;

/// A look at a trace waits for the device, so looks become rarer, and then come at this interval of frames.
const LONGEST_INTERVAL: u64 = 1024;

#[derive(Default)]
pub struct Alarm {
    frames: u64,
    has_rung: bool,
}

fn warning(job: &Job, renderer: &Renderer, frame: u64) -> Diagnostic {
    let [width, height] = renderer.runner.options().size;
    let file = renderer.scene().file().display().to_string();
    let scene = if file.contains(' ') { format!("\"{file}\"") } else { file };
    let mut command = format!("grimoire probe {scene} --nan --frame {frame} --size {width}x{height}");
    if job.clock.rate != Clock::default().rate {
        command += &format!(" --fps {}", job.clock.rate);
    }
    if job.clock.start != 0.0 {
        command += &format!(" --start {}", job.clock.start);
    }
    Diagnostic::warning(format!("NaN reaches the screen in frame {frame}, and most often shows as black"))
        .note(format!("`{command}` names the operation that made it"))
}

impl Alarm {
    /// To be called after each frame that is drawn. It gives its warning once. `first_marked` is the outlet's.
    pub fn listen(
        &mut self,
        job: &Job,
        renderer: &Renderer,
        first_marked: Option<u64>,
        is_last: bool,
    ) -> Result<Option<Diagnostic>, Diagnostic> {
        self.frames += 1;
        if self.has_rung {
            return Ok(None);
        }
        let is_due =
            is_last || [1, 16, 128].contains(&self.frames) || self.frames.is_multiple_of(LONGEST_INTERVAL);
        let marked = first_marked.filter(|_| renderer.scene().plan().marks_nan());
        let mut found = marked.map(|frame| (renderer, frame));
        for member in renderer.family().into_iter().filter(|_| is_due) {
            let traced = member.read_traces()?.iter().find_map(|traced| frame_with_nan(&traced.words));
            found = found.or(traced.map(|frame| (member, frame)));
        }
        self.has_rung = found.is_some();
        Ok(found.map(|(member, frame)| warning(job, member, frame)))
    }
}
