//! Writes a take during the performance, on a background thread.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use flate2::Compression;
use flate2::write::GzEncoder;
use grimoire_diagnostics::{Diagnostic, describe_io, folder_of, follow_links};
use grimoire_media::decode::InputFile;
use grimoire_media::decode::audio::PcmSample;
use grimoire_media::decode::stream::may_be_heard;
use grimoire_media::files::{create_folder, unwritable};

use super::format::{self, TakeEvent, TakeHeader};
use super::reader::is_take;
use crate::build::{BuildOptions, Scene, Status};
use crate::render::{Drawing, Inputs, ShowFrame};
use crate::scene::main_file;

/// A crash loses at most this much of the take.
const FLUSH_INTERVAL: Duration = Duration::from_millis(250);

pub struct TakeWriter {
    pub path: PathBuf,
    /// Where an earlier take of the same name was moved to.
    pub set_aside: Option<PathBuf>,
    home: PathBuf,
    records: Sender<(u8, Vec<u8>)>,
    thread: JoinHandle<io::Result<()>>,
    /// The last text written for each scene and path.
    texts: BTreeMap<(usize, String), Arc<str>>,
    inputs: BTreeMap<usize, Inputs>,
}

/// A path with the links in its folder resolved.
fn real(path: &Path) -> PathBuf {
    let folder = dunce::canonicalize(folder_of(path)).ok();
    let in_folder = folder.zip(path.file_name()).map(|(folder, name)| folder.join(name));
    in_folder.or_else(|| dunce::canonicalize(path).ok()).unwrap_or(path.into())
}

fn spelt(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

fn spelt_from(start: &Path, real: &Path) -> String {
    spelt(pathdiff::diff_paths(real, start).as_deref().unwrap_or(real))
}

fn relative(path: &Path, start: &Path) -> String {
    spelt_from(start, &real(path))
}

/// Finds the real paths of one load's files, and records the links that a replay must follow to reach them.
struct RealPaths<'a> {
    home: &'a Path,
    known: HashMap<PathBuf, Option<PathBuf>>,
    links: BTreeMap<String, String>,
}

impl RealPaths<'_> {
    /// The real path, relative to home. A name in different letter case is recorded as a link, since it acts as one on
    /// macOS and Windows.
    fn of(&mut self, path: &Path) -> String {
        let real = follow_links(path, |part| {
            let target = self.known.entry(part.into()).or_insert_with(|| dunce::canonicalize(part).ok());
            let target = target.clone().filter(|target| target != part)?;
            let from_home = spelt_from(self.home, &target);
            if path.is_absolute() {
                self.links.insert(spelt(part), from_home.clone());
            }
            self.links.insert(spelt_from(self.home, part), from_home);
            Some(target)
        });
        let from_home = spelt_from(self.home, &real);
        // An absolute path in a scene stays as it is when home moves.
        if path.is_absolute() {
            self.links.insert(spelt(&real), from_home.clone());
        }
        from_home
    }
}

/// Renames an existing take, and returns its new path. Restarting after a crash must not destroy the performance so
/// far.
fn make_room(path: &Path) -> io::Result<Option<PathBuf>> {
    if !path.metadata().is_ok_and(|metadata| metadata.len() > 0 && metadata.is_file()) {
        return Ok(None);
    }
    if !is_take(path) {
        return Err(io::Error::other("it is there already, and is no take"));
    }
    let extension = path.extension().unwrap_or("take".as_ref()).to_string_lossy();
    let mut names = (1..).map(|number| path.with_extension(format!("{number}.{extension}")));
    let free = names.find(|name| !name.exists()).expect("the numbers have no end");
    std::fs::rename(path, &free)?;
    Ok(Some(free))
}

fn write_records(file: File, records: &Receiver<(u8, Vec<u8>)>) -> io::Result<()> {
    let mut stream = GzEncoder::new(file, Compression::default());
    while let Ok(first) = records.recv() {
        let deadline = Instant::now() + FLUSH_INTERVAL;
        let mut next: Result<_, RecvTimeoutError> = Ok(first);
        while let Ok((kind, bytes)) = next {
            stream.write_all(&[kind])?;
            stream.write_all(&(bytes.len() as u32).to_le_bytes())?;
            stream.write_all(&bytes)?;
            next = records.recv_deadline(deadline);
        }
        stream.flush()?;
        // Not every kind of file can be synchronised.
        _ = stream.get_ref().sync_data();
    }
    stream.finish().map(drop)
}

impl TakeWriter {
    /// `first` is the first scene or folder that the user named. `scenes` has the path for each scene number, or `None`
    /// for a number that [`Self::add_open`] gives out.
    pub fn create(
        path: &Path,
        (first, scenes, transition): (&Path, &[Option<PathBuf>], Option<&Path>),
        load: &BuildOptions,
        rate: f64,
        multisamples: u32,
        counts_frames: bool,
    ) -> Result<Self, Diagnostic> {
        create_folder(folder_of(path))?;
        let home = folder_of(&real(&main_file(first))).to_owned();
        let from_home = |path: &Path| relative(path, &home);
        let of_scene = |path: &Path| from_home(&main_file(path));
        let dialect = |name: &String| {
            if format::is_preset_file(name) { from_home(name.as_ref()) } else { name.clone() }
        };
        let header = TakeHeader {
            grimoire: "take".into(),
            format_version: if scenes.contains(&None) { format::VERSION } else { format::FIRST_VERSION },
            home: relative(&home, folder_of(&real(path))),
            scenes: scenes.iter().map(|scene| scene.as_deref().map_or(String::new(), of_scene)).collect(),
            transition: transition.map(of_scene),
            rate,
            multisamples,
            glsl_version: load.load.version.map(|version| version.number),
            dialect: load.load.dialect.as_ref().map(dialect),
            include_folders: load.load.include_folders.iter().map(|folder| from_home(folder)).collect(),
            media_folders: load.load.media_folders.iter().map(|folder| from_home(folder)).collect(),
            defines: load.load.defines.clone(),
            values: load.load.values.clone(),
            texts: load.load.texts.clone(),
            effects: load.effects.iter().map(|effect| of_scene(effect)).collect(),
            is_untrusted: load.load.is_untrusted,
            colorspace: Some(load.input_colorspace),
            counts_frames,
        };
        let start = || {
            let set_aside = make_room(path)?;
            let mut file = File::create(path)?;
            writeln!(file, "{}", serde_json::to_string(&header)?)?;
            io::Result::Ok((file, set_aside))
        };
        let (file, set_aside) = start().map_err(|error| unwritable(path, &describe_io(&error)))?;
        let (records, received) = unbounded();
        let thread = std::thread::spawn(move || write_records(file, &received));
        Ok(Self {
            path: path.into(),
            set_aside,
            home,
            records,
            thread,
            texts: BTreeMap::new(),
            inputs: BTreeMap::new(),
        })
    }

    fn add(&self, event: &TakeEvent) {
        _ = self.records.send((format::EVENT, serde_json::to_vec(event).expect("all keys are text")));
    }

    /// Records that a scene number now stands for the scene whose main file this is.
    pub fn add_open(&mut self, number: usize, file: &Path) {
        self.texts.retain(|(scene, _), _| *scene != number);
        self.add(&TakeEvent::Open { scene: number, path: relative(file, &self.home) });
    }

    /// Records a load. `input_files` is `None` for a built-in scene, whose text is not stored since every release has
    /// it.
    pub fn add_load(&mut self, number: usize, scene: &Scene, input_files: Option<&[InputFile]>) {
        let mut paths = RealPaths { home: &self.home, known: HashMap::new(), links: BTreeMap::new() };
        let mut lengths = BTreeMap::new();
        for file in scene.input_files() {
            if let Some(metadata) = file.metadata().ok().filter(|metadata| metadata.is_file()) {
                lengths.insert(paths.of(&file), metadata.len());
            }
        }
        let mut texts = BTreeSet::new();
        if input_files.is_some() {
            for (path, text) in scene.warnings().sources.texts() {
                let path = paths.of(path);
                lengths.remove(&path);
                texts.insert(path.clone());
                if self.texts.insert((number, path.clone()), text.clone()).as_ref() != Some(text) {
                    self.add(&TakeEvent::Text { scene: number, path, text: text.to_string() });
                }
            }
        }
        let input_files = input_files.unwrap_or_default().iter();
        let withheld = scene.needs().into_iter().filter(|need| need.status != Status::Allowed);
        self.add(&TakeEvent::Load(format::LoadRecord {
            scene: number,
            input_files: input_files
                .map(|file| (file.name.clone(), relative(&file.path, &self.home)))
                .collect(),
            lengths,
            may_be_heard: !scene.all_sounds().is_empty()
                || scene.all_media().into_iter().any(|(_, media)| may_be_heard(media)),
            texts: Some(texts),
            links: paths.links,
            denied: withheld.map(|need| need.request.clone()).collect(),
        }));
        self.inputs.remove(&number);
    }

    fn changes_in(&mut self, &Drawing { scene, moment, ref inputs }: &Drawing) -> format::DrawingRecord {
        let before = self.inputs.insert(scene, inputs.clone()).unwrap_or(inputs.frame.into());
        let mut values = inputs.values.clone();
        values.retain(|name, numbers| before.values.get(name) != Some(numbers));
        format::DrawingRecord {
            scene,
            moment,
            frame: inputs.frame,
            mouse: Some(inputs.mouse).filter(|mouse| *mouse != before.mouse),
            keyboard: Some(inputs.keyboard).filter(|keyboard| *keyboard != before.keyboard),
            values,
            unset: before.values.into_keys().filter(|name| !inputs.values.contains_key(name)).collect(),
        }
    }

    pub fn add_frame(&mut self, clock: f64, size: [u32; 2], frame: &ShowFrame) {
        let &ShowFrame { shown, mixed, is_playing, runs_culled_passes, ref drawings } = frame;
        let drawings = drawings.iter().map(|drawing| self.changes_in(drawing)).collect();
        self.add(&TakeEvent::Frame(
            format::FrameRecord { clock, size, shown, mixed, is_playing, runs_culled_passes, drawings }
                .into(),
        ));
    }

    /// Records microphone samples. `clock` is the time of their end.
    pub fn add_sound(&self, clock: f64, samples: &[PcmSample]) {
        let levels = samples.as_flattened().iter().flat_map(|level| level.to_le_bytes());
        _ = self.records.send((format::SOUND, clock.to_le_bytes().into_iter().chain(levels).collect()));
    }

    /// Whether writing has failed. [`Self::close`] then says why.
    pub fn has_failed(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn close(self) -> Result<(), Diagnostic> {
        drop(self.records);
        let written = self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        written.map_err(|error| {
            unwritable(&self.path, &describe_io(&error)).note("the take ends here, and plays up to here")
        })
    }
}
