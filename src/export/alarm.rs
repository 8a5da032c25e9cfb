//! Tells of NaN on the screen, which would otherwise be black without a word.

use super::Job;
use crate::glsl::probe::first_frame_with_nan;
use crate::input::Clock;
use crate::render::Renderer;
use crate::source::Diagnostic;

/// A look waits for the device, so looks become rarer, and then come at this interval of frames.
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
    /// To be called after each frame that is drawn. It gives its warning once.
    pub fn listen(
        &mut self,
        job: &Job,
        renderer: &Renderer,
        is_last: bool,
    ) -> Result<Option<Diagnostic>, Diagnostic> {
        self.frames += 1;
        let is_due =
            is_last || [1, 16, 128].contains(&self.frames) || self.frames.is_multiple_of(LONGEST_INTERVAL);
        if self.has_rung || !is_due {
            return Ok(None);
        }
        for member in renderer.family() {
            let traces = member.read_traces()?;
            if let Some(frame) = traces.iter().filter_map(|traced| first_frame_with_nan(&traced.words)).min()
            {
                self.has_rung = true;
                return Ok(Some(warning(job, member, frame)));
            }
        }
        Ok(None)
    }
}
