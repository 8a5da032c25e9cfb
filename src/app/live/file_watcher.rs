//! Waits for a scene's files to change.
//!
//! The files' folders are watched, since an editor that saves by renaming replaces the file with a new one.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, unbounded};
use grimoire_diagnostics::Stamp;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

/// A save is several events, and counts as finished after this long without another.
const QUIET: Duration = Duration::from_millis(5);
const LONGEST_SAVE: Duration = Duration::from_millis(200);
/// Files are also polled, since network drives and some containers send no events.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const WAKE_UP: &str = "alarm";

/// Ends [`FileWatcher::wait`] from another thread, as a change to a file would.
pub struct WatchWaker(Sender<notify::Result<notify::Event>>);

impl WatchWaker {
    pub fn wake(&self) {
        _ = self.0.send(Ok(notify::Event::new(notify::EventKind::Other).set_info(WAKE_UP)));
    }
}

pub struct FileWatcher {
    watcher: Option<RecommendedWatcher>,
    /// The sender keeps the channel open if the system gives us no watcher.
    events: (Sender<notify::Result<notify::Event>>, Receiver<notify::Result<notify::Event>>),
    stamps: BTreeMap<PathBuf, Stamp>,
    names: BTreeSet<OsString>,
    folders: BTreeSet<PathBuf>,
}

/// A path as it is written, and each path that its links lead to.
fn aliases(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(std::path::absolute(path).ok(), follow).take(16)
}

impl FileWatcher {
    pub fn new() -> Self {
        let events = unbounded();
        let sender = events.0.clone();
        let watcher = notify::recommended_watcher(move |event| _ = sender.send(event)).ok();
        Self { watcher, events, stamps: BTreeMap::new(), names: BTreeSet::new(), folders: BTreeSet::new() }
    }

    pub fn waker(&self) -> WatchWaker {
        WatchWaker(self.events.0.clone())
    }

    /// Sets the files to watch. After a failed load the earlier files are kept too, since the load may have stopped
    /// before reaching them.
    pub fn follow(&mut self, stamps: &BTreeMap<PathBuf, Stamp>, has_failed: bool) {
        if !has_failed {
            self.stamps.clear();
        }
        for (path, stamp) in &mut self.stamps {
            *stamp = Stamp::of(path);
        }
        self.stamps.extend(stamps.clone());
        let paths: Vec<_> = self.stamps.keys().flat_map(|path| aliases(path)).collect();
        self.names = paths.iter().filter_map(|path| Some(path.file_name()?.to_owned())).collect();
        let nearest_folder =
            |path: &PathBuf| path.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok());
        let folders: BTreeSet<_> = paths.iter().filter_map(nearest_folder).collect();
        if let Some(watcher) = &mut self.watcher {
            for folder in self.folders.difference(&folders) {
                _ = watcher.unwatch(folder);
            }
            // Watch every folder again, since a folder may have been replaced under the same name. If watching fails,
            // polling remains.
            for folder in folders.iter() {
                _ = watcher.watch(folder, RecursiveMode::NonRecursive);
            }
        }
        self.folders = folders;
    }

    /// Call this before the files are read, since that answers all events so far.
    pub fn discard_events(&self) {
        self.events.1.try_iter().for_each(drop);
    }

    fn is_stale(&self) -> bool {
        Stamp::any_changed(&self.stamps)
    }

    /// Whether an event is a wake-up or a write to a watched name. Such a write counts whatever the file's stamp says,
    /// since some file systems count time in whole seconds.
    fn is_ours(&self, event: notify::Result<notify::Event>) -> bool {
        event.is_ok_and(|event| {
            let names = event.paths.iter().filter_map(|path| path.file_name());
            let is_written =
                !event.kind.is_access() && names.into_iter().any(|name| self.names.contains(name));
            is_written || event.info() == Some(WAKE_UP)
        })
    }

    /// Returns whether anything changed before the deadline.
    pub fn wait(&self, deadline: Option<Instant>) -> bool {
        let mut has_changed = self.is_stale();
        while !has_changed {
            let next_poll = Instant::now() + POLL_INTERVAL;
            let until = deadline.map_or(next_poll, |deadline| deadline.min(next_poll));
            has_changed = match self.events.1.recv_deadline(until) {
                Ok(Ok(event)) if event.kind.is_access() => false,
                Ok(event) => self.is_ours(event) || self.is_stale(),
                Err(_) if deadline == Some(until) => return false,
                Err(_) => self.is_stale(),
            };
        }
        let latest = Instant::now() + LONGEST_SAVE;
        let mut quiet_at = Instant::now() + QUIET;
        while let Ok(event) = self.events.1.recv_deadline(quiet_at.min(latest)) {
            if self.is_ours(event) {
                quiet_at = Instant::now() + QUIET;
            }
        }
        true
    }
}
