//! Contact sheets: a labelled grid of small pictures, of the variants of a scene or of the scenes in a folder.
//!
//! A child process draws the cells, so that a scene which hangs or crashes the driver costs one cell. [`draw_cells`] runs
//! that process, and `layout` puts the sheet together.

mod layout;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use grimoire_diagnostics::code::{LIMIT_EXCEEDED, UNREADABLE_FILE};
use grimoire_diagnostics::{Diagnostic, describe_io};
use grimoire_media::code::{MISSING_CONTENT, OUTPUT_IS_INPUT, UNWRITABLE_FILE};
use serde::{Deserialize, Serialize};

use super::code::CELL_FAILED;
use super::export::Variant;
use super::worker::{Silence, Worker};
use crate::render::code::INTERRUPTED;
use crate::scene::list_scenes;

pub use layout::{Cell, CellPicture, Layout};

const MAX_CELLS: usize = 4096;
const TIME_TO_OPEN_DEVICE: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// What the child process draws into one picture.
#[derive(Clone, Serialize, Deserialize)]
pub struct CellJob {
    pub scene: PathBuf,
    pub variant: Variant,
    pub size: [u32; 2],
    pub picture: PathBuf,
}

/// A line of the child's output.
#[derive(Serialize, Deserialize)]
pub enum CellMessage {
    Opened,
    Drawn,
    /// With the first error.
    Failed(String),
    /// The scene reads the file that the sheet would replace.
    ReadsSheet(String),
}

pub fn check_cell_count(count: usize) -> Result<(), Diagnostic> {
    if count > MAX_CELLS {
        let message =
            format!("the sheet would have {count} cells, which is more than the limit of {MAX_CELLS}");
        return Err(Diagnostic::error(LIMIT_EXCEEDED, message));
    }
    Ok(())
}

/// The scenes that lie directly in a folder, in the order of their names.
pub fn scenes_in(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let refuse = |code, cause: &str| {
        Diagnostic::error(code, format!("cannot make a sheet of `{}`: {cause}", folder.display()))
    };
    let scenes = list_scenes(folder).map_err(|error| refuse(UNREADABLE_FILE, &describe_io(&error)))?;
    if scenes.is_empty() {
        return Err(refuse(MISSING_CONTENT, "it holds no scenes"));
    }
    Ok(scenes)
}

/// How the cells of a sheet are drawn.
pub struct CellDrawing<'a> {
    /// Makes the command that draws the jobs in a JSON file.
    pub command_for: &'a dyn Fn(&Path) -> io::Result<Command>,
    /// A temporary folder.
    pub folder: &'a Path,
    pub time_limit: Duration,
    pub is_interrupted: &'a dyn Fn() -> bool,
}

impl CellDrawing<'_> {
    fn start(&self, jobs: &[CellJob]) -> Result<Worker<CellMessage>, Diagnostic> {
        let list = self.folder.join("cells.json");
        let start = || {
            std::fs::write(&list, serde_json::to_vec(jobs)?)?;
            Worker::start((self.command_for)(&list)?, self.folder)
        };
        let refuse = |code, cause: &str| {
            Diagnostic::error_with_notes(code, &format!("cannot draw the cells: {cause}"))
        };
        let mut worker = start().map_err(|error| refuse(UNWRITABLE_FILE, &describe_io(&error)))?;
        match self.wait(&mut worker, TIME_TO_OPEN_DEVICE)? {
            Ok(_) => Ok(worker),
            Err(silence) => Err(refuse(CELL_FAILED, &silence.to_string())),
        }
    }

    fn wait(
        &self,
        worker: &mut Worker<CellMessage>,
        limit: Duration,
    ) -> Result<Result<CellMessage, Silence>, Diagnostic> {
        let started = Instant::now();
        loop {
            let answer = worker.next(POLL_INTERVAL.min(limit));
            if (self.is_interrupted)() {
                return Err(Diagnostic::error(INTERRUPTED, "interrupted, with no sheet written"));
            }
            match answer {
                Err(Silence::Hung(_)) if started.elapsed() < limit => {}
                answer => return Ok(answer),
            }
        }
    }
}

/// Draws each job, and passes its index and its result to `finished`.
pub fn draw_cells(
    jobs: &[CellJob],
    drawing: &CellDrawing,
    mut finished: impl FnMut(usize, CellPicture),
) -> Result<(), Diagnostic> {
    let mut running = None;
    for (index, job) in jobs.iter().enumerate() {
        let mut worker = running.take().map_or_else(|| drawing.start(&jobs[index..]), Ok)?;
        let answer = drawing.wait(&mut worker, drawing.time_limit)?;
        if answer.is_ok() {
            running = Some(worker);
        }
        let picture = match answer {
            Ok(CellMessage::Drawn | CellMessage::Opened) => CellPicture::File(job.picture.clone()),
            Ok(CellMessage::Failed(cause)) | Err(Silence::Ended(cause)) => CellPicture::Failed(cause),
            Ok(CellMessage::ReadsSheet(message)) => return Err(Diagnostic::error(OUTPUT_IS_INPUT, message)),
            Err(Silence::Hung(_)) => CellPicture::Slow(drawing.time_limit),
        };
        finished(index, picture);
    }
    Ok(())
}
