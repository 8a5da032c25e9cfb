//! Turns a take back into loaded scenes and frames. Replaying needs no device.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use grimoire_diagnostics::code::UNTRUSTED;
use grimoire_diagnostics::{Diagnostic, ReadError, RecordedFiles, follow_links, resolve_path};
use grimoire_media::decode::InputFile;
use grimoire_media::decode::audio::Tap;

use super::format::{self, TakeEvent};
use super::reader::{Record, TakeReader};
use super::{MAX_HELD_BYTES, Take};
use crate::Result;
use crate::app::code;
use crate::build::compile::Probe;
use crate::build::plan::ViewKinds;
use crate::build::{Answers, BuildOptions, Loader, Need, Scene};
use crate::render::{Drawing, Inputs, ShowFrame};

/// Clocks that differ only by rounding count as equal.
const TOLERANCE_SECONDS: f64 = 1e-7;

impl Take {
    /// Starts a replay. `views` says how the scenes will be drawn.
    pub fn replay(&self, views: ViewKinds, probe: Option<Probe>) -> Result<Replay<'_>, Diagnostic> {
        let options = BuildOptions { probe, ..self.options.clone() }.for_views(views);
        let mut loaders: Vec<_> =
            self.header.scenes.iter().map(|path| Loader::new(&self.place_of(path), &options)).collect();
        let transition = self.header.transition.as_ref().map(|path| self.place_of(path));
        loaders.push(Loader::of_transition(transition.as_deref(), &options));
        Ok(Replay {
            take: self,
            reader: TakeReader::open(&self.path)?.0,
            texts: vec![BTreeMap::new(); loaders.len()],
            loaders,
            options,
            ahead: VecDeque::new(),
            inputs: BTreeMap::new(),
            examined: BTreeMap::new(),
            microphone: Tap::default(),
            warning: None,
        })
    }

    /// Loads each scene at each of its edits and passes it to `visit`, so that errors show up before hours of drawing.
    ///
    /// Returns the permissions that the scenes need up to `last_clock`. Errors after that clock are ignored.
    pub fn load_all_scenes(
        &self,
        last_clock: f64,
        mut visit: impl FnMut(&Scene) -> Result<()>,
    ) -> Result<Vec<Need>> {
        let mut replay = self.replay(ViewKinds::default(), None)?;
        let mut needs = BTreeMap::new();
        while let Some(clock) = replay.upcoming()?.map(|frame| frame.clock) {
            let is_drawn = clock <= last_clock + TOLERANCE_SECONDS;
            match replay.next_by(clock, self.size) {
                Ok(Some(ReplayEvent::Loaded(_, scene))) => {
                    visit(&scene)?;
                    if !is_drawn {
                        continue;
                    }
                    for need in scene.needs() {
                        // Drop the span, which is valid only in this load's sources.
                        needs.insert(
                            (need.request.clone(), need.is_optional),
                            Need { span: None, ..need.clone() },
                        );
                    }
                }
                Err(report) if is_drawn => {
                    let advice = "if the take or its scenes have moved, name the first scene as it lies now: \
                        `grimoire render SCENE --take FILE`";
                    let notes = |diagnostic: &Diagnostic| {
                        diagnostic.clone().hint(diagnostic.is_error().then_some(advice))
                    };
                    return Err(report.with(report.diagnostics.iter().map(notes)).into());
                }
                Ok(_) | Err(_) => {}
            }
        }
        Ok(needs.into_values().collect())
    }
}

pub enum ReplayEvent {
    /// The scene with this number is over, and the next load under its number is of another scene.
    Closed(usize),
    Loaded(usize, Scene),
    /// A frame and its clock. The mouse is scaled to the size that was passed to [`Replay::next_by`].
    ShowFrame(f64, ShowFrame),
}

pub struct Replay<'a> {
    take: &'a Take,
    reader: TakeReader,
    loaders: Vec<Loader>,
    options: BuildOptions,
    /// For each scene, the latest text of each stored path.
    texts: Vec<BTreeMap<String, Arc<str>>>,
    /// The records that have been read ahead, up to the next frame.
    ahead: VecDeque<Record>,
    /// Each scene's latest inputs, as the window had them.
    inputs: BTreeMap<usize, Inputs>,
    /// The input files that have been examined, by their stored paths.
    examined: BTreeMap<String, InputFile>,
    /// The microphone's sound, up to the last frame that was returned.
    pub microphone: Tap,
    /// A warning about the last load, for the caller to take.
    pub warning: Option<Diagnostic>,
}

impl Replay<'_> {
    /// Peeks at the next frame, as the take stores it.
    pub fn upcoming(&mut self) -> Result<Option<&format::FrameRecord>, Diagnostic> {
        let mut held_bytes = 0;
        while !matches!(self.ahead.back(), Some(Record::Event(TakeEvent::Frame(_))))
            && held_bytes < MAX_HELD_BYTES
        {
            match self.reader.next() {
                None => return Ok(None),
                // A long pause has more sound than can be held back, and no picture depends on that sound.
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
            Some(Record::Event(TakeEvent::Frame(frame))) => Ok(Some(frame)),
            _ => Err(self
                .reader
                .refuse(&format!("more than {} MiB lie between two frames", MAX_HELD_BYTES >> 20))),
        }
    }

    /// Whether another frame is due by `clock`.
    pub fn has_more_by(&mut self, clock: f64) -> Result<bool, Diagnostic> {
        Ok(self.upcoming()?.is_some_and(|frame| frame.clock <= clock + TOLERANCE_SECONDS))
    }

    /// The next load or frame, or `None` if nothing more is due by `clock`.
    pub fn next_by(&mut self, clock: f64, size: [u32; 2]) -> Result<Option<ReplayEvent>> {
        while self.has_more_by(clock)? {
            match self.ahead.pop_front().expect("a frame is ahead") {
                Record::Sound(_, samples) => self.microphone.push(&samples),
                Record::Event(TakeEvent::Text { scene, path, text }) => {
                    self.texts[scene].insert(path, text.into());
                }
                Record::Event(TakeEvent::Open { scene, path }) => {
                    self.loaders[scene] = Loader::new(&self.take.place_of(&path), &self.options);
                    self.texts[scene].clear();
                    return Ok(Some(ReplayEvent::Closed(scene)));
                }
                Record::Event(TakeEvent::Load(load)) => {
                    return Ok(Some(ReplayEvent::Loaded(load.scene, self.load(load)?)));
                }
                Record::Event(TakeEvent::Frame(frame)) => {
                    return Ok(Some(ReplayEvent::ShowFrame(frame.clock, self.completed(*frame, size))));
                }
            }
        }
        Ok(None)
    }

    fn load(&mut self, load: format::LoadRecord) -> Result<Scene> {
        let mut all = Vec::new();
        for (name, path) in load.input_files.clone() {
            let file = self.take.place_of(&path);
            if !self.take.allows(&file) {
                return Err(Diagnostic::error(
                    UNTRUSTED,
                    format!("cannot read `{}`: {}", file.display(), ReadError::Outside),
                )
                .into());
            }
            let known =
                self.examined.get(&path).cloned().map_or_else(|| InputFile::examine(None, file), Ok)?;
            self.examined.insert(path, known.clone());
            all.push(InputFile { name, ..known });
        }
        self.inputs.remove(&load.scene);
        let files = Arc::new(self.recorded_files(&load));
        let loader = &mut self.loaders[load.scene];
        loader.set_input_files(all);
        loader
            .set_answers(Answers { denied: load.denied, granted: self.take.options.answers.granted.clone() });
        loader.set_recorded(Some(files.clone()));
        let loaded = loader.load();
        if loaded.is_ok() || load.texts.is_some() {
            return loaded;
        }
        // An older take, which does not list each load's texts, has not recorded its links either. Follow the links on
        // disk.
        loader.set_recorded(None);
        for (path, text) in &files.texts {
            loader.lay_over(path, text);
        }
        let warning = Diagnostic::warning(
            code::INCOMPLETE_TAKE,
            "this take does not say how its scenes found their files",
        );
        self.warning =
            Some(warning.note("so today's links are followed, and a file that the take lacks is read"));
        loader.load().or(loaded)
    }

    fn recorded_files(&self, load: &format::LoadRecord) -> RecordedFiles {
        let home = follow_links(&self.take.home, |_| None);
        let place = |stored: &String| -> PathBuf { follow_links(&resolve_path(&home, stored), |_| None) };
        let mut files =
            RecordedFiles { others: load.lengths.keys().map(place).collect(), ..RecordedFiles::default() };
        for (path, text) in &self.texts[load.scene] {
            if load.texts.as_ref().is_none_or(|read| read.contains(path)) {
                files.texts.insert(place(path), text.clone());
            }
        }
        for (link, target) in &load.links {
            // The path of home already has its links resolved, wherever home lies now.
            if !home.starts_with(place(link)) {
                files.links.insert(place(link), place(target));
            }
        }
        files
    }

    /// Completes a stored frame with the inputs that it left out as unchanged.
    fn completed(&mut self, record: format::FrameRecord, size: [u32; 2]) -> ShowFrame {
        let mut drawings = Vec::new();
        for format::DrawingRecord { scene, moment, frame, mouse, keyboard, mut values, unset } in
            record.drawings
        {
            let last = self.inputs.entry(scene).or_insert(frame.into());
            values.retain(|name, _| {
                scene == self.take.header.scenes.len() || !self.take.overridden.contains(name)
            });
            last.frame = frame;
            last.mouse = mouse.unwrap_or(last.mouse);
            last.keyboard = keyboard.unwrap_or(last.keyboard);
            last.values.retain(|name, _| !unset.contains(name));
            last.values.extend(values);
            drawings.push(Drawing {
                scene,
                moment,
                inputs: Inputs { mouse: last.mouse.scaled(record.size, size), ..last.clone() },
            });
        }
        let format::FrameRecord { shown, mixed, is_playing, runs_culled_passes, .. } = record;
        ShowFrame { drawings, shown, mixed, is_playing, runs_culled_passes }
    }
}
