//! Lists the scenes of a set, and watches its folders and its rejected scenes on a thread of its own.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, TryRecvError, unbounded};
use grimoire_diagnostics::code::UNREADABLE_FILE;
use grimoire_diagnostics::{Diagnostic, Stamp, describe_io};

use super::Entry;
use crate::app::live::file_watcher::{FileWatcher, WatchWaker};
use crate::app::live::{Options, Waker};
use crate::scene::{Format, SCENE_FILE, is_folder_of_scenes, list_scenes, only_shader};

/// The folders are listed at least this often, since a `grim.toml` in a subfolder changes nothing that is watched.
const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// A large or slow folder is polled less often, so that listing takes at most one part in this many of the time.
const REST_PER_LISTING: u32 = 50;
/// An editor may remove a file for a moment as it saves, and a copy of many files changes the folder all the time.
const SETTLING_TIME: Duration = Duration::from_millis(150);
/// A rejected scene is tried again after this time, since the machine may have been busy or short of memory.
const REJECTION_TIME: Duration = Duration::from_secs(3600);

/// The scenes and the folders on the command line.
pub struct SceneSources {
    pub named: Vec<Entry>,
    /// Each with its position on the command line.
    folders: Vec<(usize, PathBuf)>,
    /// The real paths of the transition and the effects, which are no scenes of a folder that they lie in.
    excluded: Vec<PathBuf>,
}

impl SceneSources {
    pub fn new(options: &Options) -> Self {
        let arguments = options.scenes.iter().cloned().enumerate();
        let (folders, named): (Vec<_>, Vec<_>) = arguments.partition(|(_, path)| is_folder_of_scenes(path));
        let helpers = options.transition.iter().chain(&options.build.effects);
        Self {
            named: named.iter().map(|(argument, path)| Entry::of_argument(*argument, path)).collect(),
            folders,
            excluded: helpers.filter_map(|path| path.canonicalize().ok()).collect(),
        }
    }

    pub fn has_folders(&self) -> bool {
        !self.folders.is_empty()
    }

    fn is_excluded(&self, path: &Path) -> bool {
        let is_same = |excluded: &PathBuf| {
            excluded.file_name() == path.file_name()
                && path.canonicalize().is_ok_and(|real| real == *excluded)
        };
        self.excluded.iter().any(is_same)
    }

    /// The sorted entries, and the error of a folder that cannot be read.
    pub fn list(&self) -> (Arc<[Entry]>, Option<Diagnostic>) {
        let mut entries = self.named.clone();
        let mut error = None;
        for (argument, folder) in &self.folders {
            match list_scenes(folder) {
                Ok(paths) => {
                    // Beside a lone shader, a model or a LUT is there for that shader to read.
                    let takes_assets = only_shader(&paths).is_none();
                    let is_scene = |path: &&PathBuf| takes_assets || Format::of(path).is_source();
                    let scenes = paths.iter().filter(is_scene).filter(|path| !self.is_excluded(path));
                    entries.extend(scenes.map(|path| Entry::new(*argument, path, path)));
                }
                Err(cause) => {
                    let message = format!("cannot read `{}`: {}", folder.display(), describe_io(&cause));
                    error = Some(Diagnostic::error(UNREADABLE_FILE, message));
                }
            }
        }
        entries.sort();
        let none = || Diagnostic::error(UNREADABLE_FILE, "there are no scenes to play, until one is added");
        let error = error.or_else(|| entries.is_empty().then(none));
        (entries.into(), error)
    }

    /// A folder's stamp changes when a file is added or removed. The file within it makes the watcher watch the folder.
    fn stamps(&self) -> BTreeMap<PathBuf, Stamp> {
        let paths = self.folders.iter().flat_map(|(_, folder)| [folder.clone(), folder.join(SCENE_FILE)]);
        paths.map(|path| (path.clone(), Stamp::of(&path))).collect()
    }
}

pub enum FolderNews {
    Listing(Arc<[Entry]>, Option<Diagnostic>),
    /// A rejected scene has changed, or has been rejected for long enough.
    WorthRetrying(Arc<Path>),
}

struct RejectedScene {
    files: BTreeMap<PathBuf, Stamp>,
    until: Instant,
}

/// The thread ends soon after this handle is dropped.
pub struct FolderWatcher {
    news: Receiver<FolderNews>,
    rejected: Sender<(Arc<Path>, RejectedScene)>,
    waker: WatchWaker,
}

impl FolderWatcher {
    /// `entries` is the listing that the caller has already.
    pub fn start(sources: SceneSources, entries: Arc<[Entry]>, waker: Waker) -> Self {
        let (sender, news) = unbounded();
        let (rejected, newly_rejected) = unbounded();
        let file_watcher = FileWatcher::new();
        let handle = Self { news, rejected, waker: file_watcher.waker() };
        let report = move |news| {
            _ = sender.send(news);
            waker.wake();
        };
        std::thread::spawn(move || watch(&sources, entries, file_watcher, &newly_rejected, report));
        handle
    }

    pub fn next_news(&self) -> Option<FolderNews> {
        self.news.try_recv().ok()
    }

    pub fn watch_rejected(&self, scene: Arc<Path>, files: BTreeMap<PathBuf, Stamp>) {
        _ = self.rejected.send((scene, RejectedScene { files, until: Instant::now() + REJECTION_TIME }));
        self.waker.wake();
    }
}

fn watch(
    sources: &SceneSources,
    entries: Arc<[Entry]>,
    mut file_watcher: FileWatcher,
    newly_rejected: &Receiver<(Arc<Path>, RejectedScene)>,
    report: impl Fn(FolderNews),
) {
    let mut known = (entries, None);
    let mut rejected = HashMap::new();
    loop {
        let started = Instant::now();
        match newly_rejected.try_recv() {
            Ok(first) => rejected.extend(std::iter::once(first).chain(newly_rejected.try_iter())),
            Err(TryRecvError::Empty) => {}
            Err(TryRecvError::Disconnected) => return,
        }
        let mut stamps = sources.stamps();
        let mut listing = sources.list();
        let is_over =
            |_: &_, scene: &mut RejectedScene| scene.until < started || Stamp::any_changed(&scene.files);
        let retried: Vec<_> = rejected.extract_if(is_over).map(|(path, _)| path).collect();
        let took = started.elapsed();
        if listing != known {
            std::thread::sleep(SETTLING_TIME.max(took));
            listing = sources.list();
        }
        if listing != known {
            known = listing.clone();
            report(FolderNews::Listing(listing.0, listing.1));
        }
        for path in retried {
            report(FolderNews::WorthRetrying(path));
        }
        stamps.extend(rejected.values().flat_map(|scene| scene.files.clone()));
        file_watcher.follow(&stamps, false);
        std::thread::sleep(took);
        file_watcher.wait(Some(Instant::now() + POLL_INTERVAL.max(REST_PER_LISTING * took)));
    }
}
