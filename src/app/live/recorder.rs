//! Screenshots and `--record`. The files are written on other threads.

use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostic, resolve_path};
use grimoire_media::encode::PictureSettings;
use grimoire_media::files::create_folder;

use crate::Result;
use crate::app::export::sink::{Pictures, ReadbackQueue};
use crate::render::Renderer;
use crate::render::gpu::{Commands, Readback};

const BYTES_PER_FRAME: u64 = 100 << 20;

type Files = ReadbackQueue<Pictures<'static>>;

pub struct Recorder {
    scene_folder: PathBuf,
    pub recording: Option<FrameRecording>,
    pub wants_screenshot: bool,
    /// Screenshots are numbered by the time at which they were taken.
    screenshots: Option<Files>,
    readback: Option<Readback>,
}

/// The folder that `--record` writes every new frame to.
pub struct FrameRecording {
    pub folder: PathBuf,
    pub count: u64,
    files: Files,
}

fn unix_milliseconds() -> u64 {
    jiff::Timestamp::now().as_millisecond().unsigned_abs()
}

fn screenshot_file(folder: &Path, number: u64) -> PathBuf {
    resolve_path(folder, &format!("screenshot-{number}.png"))
}

fn files(file_of: impl Fn(u64) -> PathBuf + Send + 'static) -> Files {
    let pictures = Pictures { file_of: Box::new(file_of), settings: PictureSettings::QUICK_PNG };
    ReadbackQueue::new(pictures, false, BYTES_PER_FRAME)
}

impl FrameRecording {
    fn start(scene_folder: &Path) -> Result<Self, Diagnostic> {
        let folder = resolve_path(scene_folder, &unix_milliseconds().to_string());
        create_folder(&folder)?;
        let destination = folder.clone();
        Ok(Self { folder, count: 0, files: files(move |number| destination.join(format!("{number}.png"))) })
    }
}

impl Recorder {
    pub fn new(scene_folder: PathBuf, records: bool) -> Result<Self, Diagnostic> {
        let recording = records.then(|| FrameRecording::start(&scene_folder)).transpose()?;
        Ok(Self { scene_folder, recording, wants_screenshot: false, screenshots: None, readback: None })
    }

    /// Call this when the device has been replaced.
    pub fn forget_device(&mut self) {
        self.readback = None;
    }

    pub fn capture(
        &mut self,
        renderer: &Renderer,
        is_new_frame: bool,
        commands: &mut Commands,
    ) -> Result<(), Diagnostic> {
        let readback = self.readback.get_or_insert_with(|| Readback::new(renderer.gpu()));
        if is_new_frame && let Some(recording) = &mut self.recording {
            recording.files.push(recording.count, renderer.capture(readback, commands)?);
            recording.count += 1;
        }
        if std::mem::take(&mut self.wants_screenshot) {
            let folder = self.scene_folder.clone();
            let screenshots =
                self.screenshots.get_or_insert_with(|| files(move |number| screenshot_file(&folder, number)));
            screenshots.push(unix_milliseconds(), renderer.capture(readback, commands)?);
        }
        Ok(())
    }

    pub fn is_busy(&self) -> bool {
        self.recording.as_ref().is_some_and(|recording| recording.files.is_busy())
            || self.screenshots.as_ref().is_some_and(Files::is_busy)
    }

    /// Returns the screenshots that have been saved since the last call, and any errors. An error ends the recording.
    pub fn take_results(&mut self, waits: bool) -> Vec<Result<PathBuf>> {
        let write = |files: &mut Files| if waits { files.drain() } else { files.keep_up() };
        let mut results = Vec::new();
        if let Some(recording) = &mut self.recording
            && let Err(failure) = write(&mut recording.files)
        {
            self.recording = None;
            results.push(Err(failure));
        }
        match self.screenshots.as_mut().map(write) {
            Some(Ok(numbers)) => {
                results.extend(
                    numbers.into_iter().map(|number| Ok(screenshot_file(&self.scene_folder, number))),
                );
            }
            Some(Err(failure)) => {
                self.screenshots = None;
                results.push(Err(failure));
            }
            None => {}
        }
        results
    }
}
