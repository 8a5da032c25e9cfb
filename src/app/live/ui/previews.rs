//! Reads the titles of a folder's scenes and has their thumbnails drawn, on two threads that end with the [`Previews`].

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use grimoire_diagnostics::Stamp;
use grimoire_glsl::on_large_stack;
use grimoire_media::decode::stream::{JoinOnDrop, TIME_TO_CLOSE};

use crate::app::live::playlist::Entry;
use crate::app::live::trial::{TrialOutcome, TrialProcess};
use crate::app::live::{Options, Waker};
use crate::build::{BuildOptions, Loader};
use crate::scene::main_file;

/// Titles are passed on this often while a folder is read.
const BATCH_TIME: Duration = Duration::from_millis(250);
/// The scenes in sight are checked for edits this often.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

pub enum Preview {
    Captions(Vec<(Arc<Path>, String)>),
    /// Rows of RGB, or why the scene has no picture.
    Thumbnail(Arc<Path>, Result<Vec<u8>, String>),
}

/// The scenes in sight, each with whether the desk still has its thumbnail.
type InSight = Vec<(bool, Arc<Path>)>;

pub struct Previews {
    lists: Sender<Arc<[Entry]>>,
    in_sight: Sender<InSight>,
    last_in_sight: InSight,
    previews: Receiver<Preview>,
    is_closed: Arc<AtomicBool>,
    /// Keep this field last: the thread ends, and its child process with it, once the senders above are dropped.
    _thumbnails: JoinOnDrop,
}

impl Drop for Previews {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::Relaxed);
    }
}

#[derive(Clone)]
struct Reporter {
    previews: Sender<Preview>,
    waker: Waker,
    build: BuildOptions,
    is_closed: Arc<AtomicBool>,
}

impl Reporter {
    fn send(&self, preview: Preview) {
        _ = self.previews.send(preview);
        self.waker.wake();
    }

    fn caption_of(&self, path: &Path) -> String {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Loader::new(path, &self.build).description().credit.caption(&name)
    }

    /// Reads each scene once. The thread of the thumbnails reads an edited scene again when it is in sight.
    fn read_captions(&self, lists: &Receiver<Arc<[Entry]>>) {
        let mut known: Arc<[Entry]> = Arc::new([]);
        while let Ok(first) = lists.recv() {
            let list = lists.try_iter().last().unwrap_or(first);
            let mut unread = list.iter().filter(|entry| known.binary_search(entry).is_err()).peekable();
            while unread.peek().is_some() && !self.is_closed.load(Ordering::Relaxed) {
                let started = Instant::now();
                let batch = std::iter::from_fn(|| unread.next_if(|_| started.elapsed() < BATCH_TIME));
                self.send(Preview::Captions(
                    batch.map(|entry| (entry.path.clone(), self.caption_of(&entry.path))).collect(),
                ));
            }
            known = list.clone();
        }
    }

    fn draw_thumbnails(&self, requests: &Receiver<InSight>) {
        let mut process = TrialProcess::default();
        // The files that each thumbnail was drawn from.
        let mut drawn = HashMap::<Arc<Path>, BTreeMap<PathBuf, Stamp>>::new();
        let mut in_sight = InSight::new();
        let mut wait = POLL_INTERVAL;
        loop {
            match requests.recv_timeout(wait) {
                Ok(first) => in_sight = requests.try_iter().last().unwrap_or(first),
                // The child takes much memory, so it ends as soon as it is idle.
                Err(RecvTimeoutError::Timeout) if !wait.is_zero() => process = TrialProcess::default(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            let due = in_sight
                .iter_mut()
                .find(|(is_held, path)| !is_held || drawn.get(path).is_none_or(Stamp::any_changed));
            wait = if due.is_some() { Duration::ZERO } else { POLL_INTERVAL };
            let Some((is_held, path)) = due else { continue };
            *is_held = true;
            let mut loader = Loader::new(path, &self.build);
            let loaded = loader.load();
            let file = main_file(path);
            let files = loader.stamps().clone().into_iter().chain([(file.clone(), Stamp::of(&file))]);
            drawn.insert(path.clone(), files.collect());
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let caption =
                loaded.map_or_else(|_| self.caption_of(path), |scene| scene.credit().caption(&name));
            self.send(Preview::Captions(vec![(path.clone(), caption)]));
            let picture = match process.run(path, None, &|| self.is_closed.load(Ordering::Relaxed)) {
                TrialOutcome::Thumbnail(pixels) => Ok(pixels),
                TrialOutcome::Broken(cause) | TrialOutcome::Harmful(cause) => Err(cause),
                TrialOutcome::Timed(_) | TrialOutcome::Unknown => continue,
            };
            self.send(Preview::Thumbnail(path.clone(), picture));
        }
    }
}

impl Previews {
    pub fn start(options: &Options, waker: &Waker) -> Self {
        let (sender, previews) = unbounded();
        let (lists, received_lists) = unbounded();
        let (in_sight, requests) = unbounded();
        let is_closed = Arc::<AtomicBool>::default();
        let reporter = Reporter {
            previews: sender,
            waker: waker.clone(),
            build: options.build.clone(),
            is_closed: is_closed.clone(),
        };
        let reader = reporter.clone();
        std::thread::spawn(move || on_large_stack(move || reader.read_captions(&received_lists)));
        let thumbnails = JoinOnDrop::spawn(TIME_TO_CLOSE, move || {
            on_large_stack(move || reporter.draw_thumbnails(&requests))
        });
        Self { lists, in_sight, last_in_sight: InSight::new(), previews, is_closed, _thumbnails: thumbnails }
    }

    pub fn read_captions(&self, entries: Arc<[Entry]>) {
        _ = self.lists.send(entries);
    }

    pub fn want_thumbnails(&mut self, in_sight: InSight) {
        // A thumbnail that has just arrived changes nothing that the thread must know.
        if !in_sight.iter().map(|(_, path)| path).eq(self.last_in_sight.iter().map(|(_, path)| path)) {
            _ = self.in_sight.send(in_sight.clone());
            self.last_in_sight = in_sight;
        }
    }

    pub fn has_news(&self) -> bool {
        !self.previews.is_empty()
    }

    pub fn next(&self) -> Option<Preview> {
        self.previews.try_recv().ok()
    }
}
