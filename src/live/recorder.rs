//! Screenshots and `--record`. The files are written on other threads.

use std::path::PathBuf;

use crate::encode::{self, Compression, PictureFormat, Pool, create_folder};
use crate::gpu::{Commands, Readback, Renderer};
use crate::source::Diagnostic;

const BYTES_PER_FRAME: u64 = 100 << 20;

pub struct Recorder {
    scene_folder: PathBuf,
    /// Where every new frame goes, and how many have gone there.
    pub recording: Option<(PathBuf, u64)>,
    pub wants_screenshot: bool,
    readback: Option<Readback>,
    /// A screenshot gives back its path.
    pool: Option<Pool<Result<Option<PathBuf>, Diagnostic>>>,
    finished: Vec<Result<Option<PathBuf>, Diagnostic>>,
}

fn unix_milliseconds() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

impl Recorder {
    pub fn new(scene_folder: PathBuf, records: bool) -> Result<Self, Diagnostic> {
        let recording = records.then(|| (scene_folder.join(unix_milliseconds().to_string()), 0));
        recording.iter().try_for_each(|(folder, _)| create_folder(folder))?;
        Ok(Self {
            scene_folder,
            recording,
            wants_screenshot: false,
            readback: None,
            pool: None,
            finished: Vec::new(),
        })
    }

    /// To be called when the device has been replaced.
    pub fn forget_device(&mut self) {
        self.readback = None;
    }

    pub fn capture(
        &mut self,
        renderer: &Renderer,
        is_new_frame: bool,
        commands: &mut Commands,
    ) -> Result<(), Diagnostic> {
        let frame = self.recording.as_mut().filter(|_| is_new_frame).map(|(folder, count)| {
            *count += 1;
            (folder.join(format!("{}.png", *count - 1)), false)
        });
        let screenshot = std::mem::take(&mut self.wants_screenshot)
            .then(|| (self.scene_folder.join(format!("screenshot-{}.png", unix_milliseconds())), true));
        for (path, is_screenshot) in frame.into_iter().chain(screenshot) {
            let capture = self
                .readback
                .get_or_insert_with(|| Readback::new(renderer.gpu()))
                .whole(commands, renderer.screen())?;
            self.finished.extend(self.pool.get_or_insert_with(|| Pool::new(BYTES_PER_FRAME)).push(
                move || {
                    encode::save(capture.image(false)?, &path, PictureFormat::Png, Compression::Fast, None)?;
                    Ok(is_screenshot.then_some(path))
                },
            ));
        }
        Ok(())
    }

    pub fn is_busy(&self) -> bool {
        self.pool.as_ref().is_some_and(Pool::is_busy)
    }

    /// The screenshots that have been saved since the last call, and the failures. A failure ends the recording.
    pub fn take_results(&mut self, waits: bool) -> Vec<Result<PathBuf, Diagnostic>> {
        if let Some(pool) = &mut self.pool {
            self.finished.extend(std::iter::from_fn(|| if waits { pool.pop() } else { pool.pop_if_ready() }));
        }
        self.recording.take_if(|_| self.finished.iter().any(Result::is_err));
        self.finished.drain(..).filter_map(Result::transpose).collect()
    }
}
