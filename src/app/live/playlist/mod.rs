//! The playlist: every scene of the set, loaded or not, in the order in which the scenes play.
//!
//! `folders` keeps the list up to date as files come and go.

mod folders;

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use grimoire_diagnostics::{Diagnostic, Stamp, folder_of};

use super::{Options, Waker};
use crate::app::take::MAX_SCENES;
use crate::scene::{SCENE_FILE, main_file};
use folders::{FolderNews, FolderWatcher, SceneSources};

/// A scene of the set. Entries sort in the order of the command line, and within a folder by name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entry {
    /// The position on the command line of the scene, or of its folder.
    pub argument: usize,
    pub path: Arc<Path>,
    /// The name of the scene's folder if the scene is a `grim.toml`, and otherwise that of its file.
    pub name: Arc<str>,
    /// A hash of the above, from which the place in a shuffled order follows.
    hash: u64,
}

impl Entry {
    fn new(argument: usize, path: &Path, named: &Path) -> Self {
        let mut hasher = DefaultHasher::new();
        (argument, path).hash(&mut hasher);
        let name = named.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        // A name goes into the log, where it must stay on its line.
        let name = name.replace(char::is_control, " ").into();
        Self { argument, path: path.into(), name, hash: hasher.finish() }
    }

    fn of_argument(argument: usize, path: &Path) -> Self {
        let file = main_file(path);
        let named =
            if file.ends_with(SCENE_FILE) { folder_of(&file).canonicalize().unwrap_or(file) } else { file };
        Self::new(argument, path, &named)
    }

    /// Whether `name` is the scene's name, with or without the extension.
    pub fn is_called(&self, name: &str) -> bool {
        *self.name == *name || Path::new(&*self.name).file_stem() == Some(name.as_ref())
    }
}

/// Why a scene is passed over.
pub struct Rejection {
    pub cause: String,
    /// The scene plays, but far too slowly.
    pub is_only_slow: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forward,
    Back,
}

/// A scene in the order of play. A shuffled playlist has another order in each round.
#[derive(Clone)]
pub struct Place {
    pub entry: Entry,
    round: u64,
}

pub struct Playlist {
    /// Sorted.
    pub entries: Arc<[Entry]>,
    /// The scenes that were named one by one, and not by their folder.
    pub named: Vec<Entry>,
    /// Why a folder cannot be read.
    pub error: Option<Diagnostic>,
    /// `None` unless the order is shuffled.
    seed: Option<u64>,
    round: u64,
    rejections: HashMap<Arc<Path>, Rejection>,
    watcher: Option<FolderWatcher>,
}

impl Playlist {
    pub fn new(options: &Options, waker: &Waker) -> Self {
        let sources = SceneSources::new(options);
        let (entries, error) = sources.list();
        let named = sources.named.clone();
        let watcher = (sources.has_folders() || options.is_unattended() || named.len() > MAX_SCENES)
            .then(|| FolderWatcher::start(sources, entries.clone(), waker.clone()));
        let seed = options.shuffles.then(|| RandomState::new().hash_one(0));
        Self { entries, named, error, seed, round: 0, rejections: HashMap::new(), watcher }
    }

    /// Takes in what has changed on the disk. Returns whether anything has.
    pub fn update(&mut self) -> bool {
        let mut has_changed = false;
        while let Some(news) = self.watcher.as_ref().and_then(FolderWatcher::next_news) {
            has_changed = true;
            match news {
                FolderNews::Listing(entries, error) => (self.entries, self.error) = (entries, error),
                FolderNews::WorthRetrying(path) => _ = self.rejections.remove(&path),
            }
        }
        has_changed
    }

    pub fn contains(&self, entry: &Entry) -> bool {
        self.entries.binary_search(entry).is_ok()
    }

    /// The rejection ends when one of the `files` changes, or after an hour.
    pub fn reject(&mut self, entry: &Entry, rejection: Rejection, files: BTreeMap<PathBuf, Stamp>) {
        self.rejections.insert(entry.path.clone(), rejection);
        if let Some(watcher) = &self.watcher {
            watcher.watch_rejected(entry.path.clone(), files);
        }
    }

    pub fn accept(&mut self, entry: &Entry) {
        self.rejections.remove(&entry.path);
    }

    pub fn rejection(&self, entry: &Entry) -> Option<&Rejection> {
        self.rejections.get(&entry.path)
    }

    /// The nearest other scene that `accepts` takes. `from` need not be in the list. Without it, this is the first scene.
    pub fn neighbour(
        &self,
        from: Option<&Entry>,
        direction: Direction,
        accepts: impl Fn(Option<&Rejection>) -> bool,
    ) -> Option<Place> {
        let is_eligible = |entry: &&Entry| Some(*entry) != from && accepts(self.rejection(entry));
        let place = |entry: &Entry, round| Place { entry: entry.clone(), round };
        let Some(seed) = self.seed else {
            let split = from.map_or(0, |from| self.entries.partition_point(|entry| entry < from));
            let mut in_order = self.entries[split..].iter().chain(&self.entries[..split]);
            let found = match direction {
                Direction::Forward => in_order.find(is_eligible),
                Direction::Back => in_order.rfind(is_eligible),
            };
            return found.map(|entry| place(entry, self.round));
        };
        // A shuffled round plays the scenes by a random rank, so a scene that is added meanwhile disturbs no other.
        let rank = |entry: &Entry, round: u64| {
            let rank = xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&[seed, round, entry.hash]));
            if direction == Direction::Forward { rank } else { !rank }
        };
        let first_after = |least: Option<u64>, round| {
            let later = self.entries.iter().filter(|entry| Some(rank(entry, round)) > least);
            later.filter(is_eligible).min_by_key(|entry| rank(entry, round)).map(|entry| place(entry, round))
        };
        first_after(from.map(|from| rank(from, self.round)), self.round)
            .or_else(|| first_after(None, self.round + u64::from(direction == Direction::Forward)))
    }

    /// Call this when play goes on from `place`.
    pub fn move_to(&mut self, place: Place) -> Entry {
        self.round = place.round;
        place.entry
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn entry(number: usize) -> Entry {
        let path = PathBuf::from(format!("{number:02}.glsl"));
        Entry::new(0, &path, &path)
    }

    fn playlist(numbers: impl Iterator<Item = usize>, seed: Option<u64>) -> Playlist {
        let entries = numbers.map(entry).collect();
        Playlist {
            entries,
            named: Vec::new(),
            error: None,
            seed,
            round: 0,
            rejections: HashMap::new(),
            watcher: None,
        }
    }

    fn played(
        playlist: &mut Playlist,
        mut from: Option<Entry>,
        direction: Direction,
        count: usize,
    ) -> Vec<usize> {
        let step = |_| {
            let place =
                playlist.neighbour(from.as_ref(), direction, |rejection| rejection.is_none()).unwrap();
            from.insert(playlist.move_to(place)).name[..2].parse().unwrap()
        };
        (0..count).map(step).collect()
    }

    #[test]
    fn play_goes_on_from_where_a_removed_scene_was_and_passes_over_rejected_ones() {
        let mut playlist = playlist([1, 2, 4, 5].into_iter(), None);
        playlist.reject(&entry(5), Rejection { cause: String::new(), is_only_slow: false }, BTreeMap::new());
        assert_eq!(played(&mut playlist, Some(entry(3)), Direction::Forward, 4), [4, 1, 2, 4]);
        assert_eq!(played(&mut playlist, Some(entry(3)), Direction::Back, 4), [2, 1, 4, 2]);
    }

    #[test]
    fn a_shuffle_plays_every_scene_once_before_any_comes_again() {
        for seed in 0..50 {
            let mut playlist = playlist(0..20, Some(seed));
            let order = played(&mut playlist, None, Direction::Forward, 39);
            assert_eq!([&order[..20], &order[20..]].map(|round| BTreeSet::from_iter(round).len()), [20, 19]);
            assert!(order[19] != order[20] && order[..19] != order[20..] && !order[..20].is_sorted());
            assert_eq!(
                played(&mut playlist, Some(entry(order[30])), Direction::Back, 2),
                [order[29], order[28]]
            );
        }
    }
}
