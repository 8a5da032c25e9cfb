//! Turns a take back into loaded scenes and shots. It needs no device.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use super::format::{self, Event, Header};
use super::reader::{Reader, Record};
use crate::glsl::Version;
use crate::input::media::Tap;
use crate::input::{Given, Inputs};
use crate::load::{LoadOptions, Loader, Scene, allowed_paths};
use crate::render::{Drawing, Shot};
use crate::scene::{folder_of, main_file};
use crate::source::{Diagnostic, ReadError, Report, Sources, resolve_path};

/// Clocks that are a rounding apart are the same.
const TOLERANCE_SECONDS: f64 = 1e-7;
/// For all its different texts together, and for all that lies between two frames.
const MAX_HELD_BYTES: usize = 256 << 20;

/// A take that has been read through once.
pub struct Take {
    pub path: PathBuf,
    pub header: Header,
    home: PathBuf,
    /// Those of the take, with the command line's on top.
    pub options: LoadOptions,
    /// The names that the command line sets, which keep its values.
    overridden: Vec<String>,
    /// That of most of its frames.
    pub size: [u32; 2],
    /// The clock of its last frame.
    pub seconds: f64,
    pub has_scene_sound: bool,
    pub has_microphone: bool,
    /// Every file that it needs, its own too.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

impl Take {
    /// `scene` is where the first scene lies now, if it has moved.
    pub fn open(path: &Path, scene: Option<&Path>, stated: LoadOptions) -> Result<Self, Diagnostic> {
        let (mut reader, mut header) = Reader::open(path)?;
        let mut home = resolve_path(&folder_of(path), &header.home);
        if let Some(file) = scene.map(main_file) {
            home = folder_of(&file);
            header.scenes[0] = file.file_name().unwrap_or_default().to_string_lossy().into();
        }
        let overridden = stated.values.iter().map(|(name, _)| name.clone()).collect();
        let trusted = stated.is_untrusted.then(|| allowed_paths(scene.unwrap_or(path), &stated));
        let options = LoadOptions { allowed_paths: trusted, ..combined(&header, &home, stated) };
        let mut take = Self {
            path: path.into(),
            header,
            home,
            options,
            overridden,
            size: [0; 2],
            seconds: 0.0,
            has_scene_sound: false,
            has_microphone: false,
            files: vec![path.into()],
            warnings: Vec::new(),
        };
        take.survey(&mut reader)?;
        Ok(take)
    }

    fn survey(&mut self, reader: &mut Reader) -> Result<(), Diagnostic> {
        let mut sizes = BTreeMap::<_, u64>::new();
        let mut texts = BTreeMap::new();
        let mut lengths = BTreeMap::<_, Vec<u64>>::new();
        let mut held_bytes = 0;
        while let Some(record) = reader.next()? {
            match record {
                Record::Sound(..) => self.has_microphone = true,
                Record::Event(Event::Text { scene, path, text }) => {
                    held_bytes += text.len() + path.len();
                    held_bytes -= texts.insert((scene, path.clone()), text.len() + path.len()).unwrap_or(0);
                }
                Record::Event(Event::Load(load)) => {
                    self.has_scene_sound |= load.may_be_heard;
                    for (path, length) in load.lengths {
                        let known = lengths.entry(path).or_default();
                        known.push(length);
                        known.dedup();
                    }
                }
                Record::Event(Event::Shot(shot)) => {
                    *sizes.entry(shot.size).or_default() += 1;
                    self.seconds = shot.clock;
                }
            }
            if held_bytes > MAX_HELD_BYTES {
                return Err(
                    reader.refuse(&format!("its texts pass the limit of {} MiB", MAX_HELD_BYTES >> 20))
                );
            }
        }
        let usual = sizes.into_iter().max_by_key(|(_, count)| *count);
        self.size = usual.ok_or_else(|| reader.refuse("it ends, and has no frame"))?.0;
        if reader.is_cut_off {
            let message = format!("the take is cut off, and plays up to {:.2} seconds", self.seconds);
            self.warnings.push(Diagnostic::warning(message));
        }
        self.files.extend(texts.keys().map(|(_, path)| resolve_path(&self.home, path)));
        for (path, lengths) in lengths {
            let file = self.place_of(&path);
            let now = file.metadata().ok().filter(|_| self.allows(&file)).map(|metadata| metadata.len());
            if now.is_some_and(|now| lengths != [now]) {
                let warning =
                    Diagnostic::warning(format!("`{}` is not as it was throughout the show", file.display()));
                self.warnings.push(
                    warning.note("a take holds the texts of its scenes, but no pictures, models or media"),
                );
            }
            self.files.push(file);
        }
        Ok(())
    }

    fn place_of(&self, path: &str) -> PathBuf {
        resolve_path(&self.home, path)
    }

    fn allows(&self, path: &Path) -> bool {
        let mut sources = Sources::default();
        sources.allowed = self.options.allowed_paths.clone();
        sources.allows(path)
    }

    /// With `allows_views`, its scenes can be drawn in samples.
    pub fn replay(&self, allows_views: bool) -> Result<Replay<'_>, Diagnostic> {
        let options = LoadOptions { allows_views, ..self.options.clone() };
        let mut loaders: Vec<_> =
            self.header.scenes.iter().map(|path| Loader::new(&self.place_of(path), &options)).collect();
        let transition = self.header.transition.as_ref().map(|path| self.place_of(path));
        loaders.push(Loader::of_transition(transition.as_deref(), &options));
        Ok(Replay {
            take: self,
            reader: Reader::open(&self.path)?.0,
            loaders,
            ahead: VecDeque::new(),
            inputs: BTreeMap::new(),
            given: BTreeMap::new(),
            microphone: Tap::default(),
        })
    }
}

fn combined(header: &Header, home: &Path, stated: LoadOptions) -> LoadOptions {
    let folders = |stated: Vec<PathBuf>, paths: &[String]| {
        stated.into_iter().chain(paths.iter().map(|path| resolve_path(home, path))).collect()
    };
    let dialect = header.dialect.clone().map(|name| {
        if format::is_preset_file(&name) { resolve_path(home, &name).to_string_lossy().into() } else { name }
    });
    let mut defines = header.defines.clone();
    defines.retain(|(name, _)| stated.defines.iter().all(|(other, _)| other != name));
    LoadOptions {
        version: stated.version.or(header.glsl_version.and_then(Version::from_number)),
        dialect: stated.dialect.or(dialect),
        include_folders: folders(stated.include_folders, &header.include_folders),
        media_folders: folders(stated.media_folders, &header.media_folders),
        defines: [defines, stated.defines].concat(),
        values: [header.values.clone(), stated.values].concat(),
        is_untrusted: stated.is_untrusted || header.is_untrusted,
        ..stated
    }
}

pub enum Step {
    Loaded(usize, Scene),
    /// With its clock. Its mouse is that of a screen of the size which was asked for.
    Shot(f64, Shot),
}

pub struct Replay<'a> {
    take: &'a Take,
    reader: Reader,
    loaders: Vec<Loader>,
    /// The records up to the next shot.
    ahead: VecDeque<Record>,
    /// Each scene's last, as the window had them.
    inputs: BTreeMap<usize, Inputs>,
    /// What the files from outside turned out to be.
    given: BTreeMap<String, Given>,
    /// It has what had been heard by the last shot.
    pub microphone: Tap,
}

impl Replay<'_> {
    /// The next shot as the take has it.
    pub fn upcoming(&mut self) -> Result<Option<&format::Shot>, Diagnostic> {
        let mut held_bytes = 0;
        while !matches!(self.ahead.back(), Some(Record::Event(Event::Shot(_)))) && held_bytes < MAX_HELD_BYTES
        {
            match self.reader.next()? {
                None => return Ok(None),
                // A long pause has more sound than could wait, and no picture depends on it.
                Some(Record::Sound(_, samples)) if held_bytes > MAX_HELD_BYTES / 2 => {
                    self.microphone.push(&samples)
                }
                Some(record) => {
                    held_bytes += self.reader.last_record_bytes + size_of::<Record>();
                    self.ahead.push_back(record);
                }
            }
        }
        match self.ahead.back() {
            Some(Record::Event(Event::Shot(shot))) => Ok(Some(shot)),
            _ => Err(self
                .reader
                .refuse(&format!("more than {} MiB lie between two frames", MAX_HELD_BYTES >> 20))),
        }
    }

    /// Whether there is a shot that is due by this clock.
    pub fn has_more_by(&mut self, clock: f64) -> Result<bool, Diagnostic> {
        Ok(self.upcoming()?.is_some_and(|shot| shot.clock <= clock + TOLERANCE_SECONDS))
    }

    /// `None` if nothing more is due by this clock.
    pub fn next_by(&mut self, clock: f64, size: [u32; 2]) -> Result<Option<Step>, Box<Report>> {
        while self.has_more_by(clock)? {
            match self.ahead.pop_front().expect("a shot is ahead") {
                Record::Sound(_, samples) => self.microphone.push(&samples),
                Record::Event(Event::Text { scene, path, text }) => {
                    self.loaders[scene].lay_over(&self.take.place_of(&path), &text);
                }
                Record::Event(Event::Load(load)) => {
                    return Ok(Some(Step::Loaded(load.scene, self.load(load)?)));
                }
                Record::Event(Event::Shot(shot)) => {
                    return Ok(Some(Step::Shot(shot.clock, self.completed(*shot, size))));
                }
            }
        }
        Ok(None)
    }

    fn load(&mut self, load: format::Load) -> Result<Scene, Box<Report>> {
        let mut all = Vec::new();
        for (name, path) in load.given {
            let file = self.take.place_of(&path);
            if !self.take.allows(&file) {
                return Err(Diagnostic::error(format!(
                    "cannot read `{}`: {}",
                    file.display(),
                    ReadError::Outside
                ))
                .into());
            }
            let known = self.given.get(&path).cloned().map_or_else(|| Given::examine(None, file), Ok)?;
            self.given.insert(path, known.clone());
            all.push(Given { name, ..known });
        }
        self.inputs.remove(&load.scene);
        self.loaders[load.scene].give(all);
        self.loaders[load.scene].load()
    }

    fn completed(&mut self, shot: format::Shot, size: [u32; 2]) -> Shot {
        let mut drawings = Vec::new();
        for format::Drawing { scene, moment, frame, mouse, keyboard, mut values } in shot.drawings {
            let last = self.inputs.entry(scene).or_insert(frame.into());
            values.retain(|name, _| {
                scene == self.take.header.scenes.len() || !self.take.overridden.contains(name)
            });
            last.frame = frame;
            last.mouse = mouse.unwrap_or(last.mouse);
            last.keyboard = keyboard.unwrap_or(last.keyboard);
            last.values.extend(values);
            drawings.push(Drawing {
                scene,
                moment,
                inputs: Inputs { mouse: last.mouse.scaled(shot.size, size), ..last.clone() },
            });
        }
        let format::Shot { shown, mixed, is_playing, runs_idle_passes, .. } = shot;
        Shot { drawings, shown, mixed, is_playing, runs_idle_passes }
    }
}
