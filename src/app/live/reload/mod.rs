//! Builds each slot's scene on a thread of its own: when the slot gets the scene, after each edit, and when a file is dropped
//! on the window.
//!
//! This file has the show's side, and `builder` the thread. `optimizer` optimises a scene once its edits have paused.

mod builder;
mod optimizer;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};
use grimoire_diagnostics::{Diagnostic, Stamp};
use grimoire_glsl::on_large_stack;
use grimoire_media::decode::InputFile;
use parking_lot::Mutex;

use super::file_watcher::{FileWatcher, WatchWaker};
use super::trial::{SceneCost, Trials};
use super::{Options, Waker};
use crate::build::compile::Probe;
use crate::build::plan::Scope;
use crate::build::{Answers, Loader, Request, Scene};
use crate::render::gpu::{Generation, Gpu, Pipelines, RunOptions};
use crate::render::{Clock, Renderer, Synth, UNWATCHED, pipelines_for};
use builder::SceneBuilder;

pub use optimizer::Optimized;

/// Mesa writes its cache on a thread of low priority, and does not say when that is done.
const TIME_TO_FILL_CACHE: Duration = Duration::from_millis(10);

/// The parts of a scene that are slow to make.
pub struct Built {
    pub scene: Scene,
    pub input_files: Vec<InputFile>,
    pub pipelines: Pipelines,
    pub synths: Vec<Synth>,
    pub took: Duration,
    /// What a trial measured, if the build had one.
    pub cost: Option<SceneCost>,
    /// The build was for a change to the probe, and not for an edit.
    pub is_for_probe: bool,
    /// Why the remembered permissions could not be read.
    pub warning: Option<Diagnostic>,
    /// Keep this field last: fields drop in order, and the device must outlive the pipelines.
    pub gpu: Gpu,
}

pub struct FailedBuild {
    pub report: crate::Error,
    /// The files that the build read, or tried to.
    pub files: BTreeMap<PathBuf, Stamp>,
}

/// What the threads report. Each report has the number of its slot.
pub enum BuildNews {
    Built(usize, Box<Result<Built, FailedBuild>>),
    Optimized(usize, Box<Optimized>),
}

/// What a scene's first build does with a trial.
#[derive(Clone, Copy, PartialEq)]
pub enum Trial {
    None,
    /// Only times the scene.
    Timing,
    /// Also fails if the scene is harmful or far too slow.
    Verdict,
}

/// What a build thread is to build from now on.
struct Assignment {
    /// `None` frees the thread.
    loader: Option<Loader>,
    trial: Trial,
    /// Tells the builds of this assignment from those of earlier ones.
    generation: Generation,
}

/// The device, and the pipelines that a build thread keeps on it between builds.
#[derive(Clone)]
struct DeviceCache {
    /// For the scene as it is written.
    picture: Pipelines,
    optimized: Pipelines,
    sounds: Vec<Pipelines>,
    /// The pipelines on [`Gpu::device_for_compiling`].
    compiled_ahead: Pipelines,
    gpu: Gpu,
}

impl DeviceCache {
    fn new(gpu: &Gpu) -> Self {
        let none = Pipelines::default;
        Self {
            picture: none(),
            optimized: none(),
            sounds: Vec::new(),
            compiled_ahead: none(),
            gpu: gpu.clone(),
        }
    }

    /// Draws a small frame on a second device, for a driver that compiles at the first draw. Any error recurs in the show,
    /// and is reported there.
    fn compile_ahead(&mut self, scene: &Scene, options: RunOptions, size: [u32; 2]) -> Option<()> {
        let gpu = self.gpu.device_for_compiling()?;
        // The driver compiles other code for a texture whose side is a power of two.
        let options = options.with_size(size.map(|side| if side.is_power_of_two() { 64 } else { 60 }));
        self.compiled_ahead = pipelines_for(gpu, scene, &options, &self.compiled_ahead).ok()?;
        let mut renderer = Renderer::with(gpu, scene, options, &self.compiled_ahead, None).ok()?;
        let inputs = Clock::default().frame(0).into();
        let commands = renderer.record(&inputs, &renderer.whole_view(), Scope::All, UNWATCHED).ok()?;
        gpu.wait(&commands.submit().ok()?).ok()?;
        std::thread::sleep(TIME_TO_FILL_CACHE);
        Some(())
    }
}

/// Holds `None` while the window has no device.
type DeviceSlot = Mutex<Option<DeviceCache>>;

/// What the builds must know of the show.
#[derive(Clone, Copy)]
pub struct ShowFacts {
    /// The full size of the picture.
    pub size: [u32; 2],
    /// The display's seconds for each frame.
    pub frame_seconds: f64,
    /// A scene is on the screen, whose frames must go on during a build.
    pub has_picture: bool,
}

/// What all the threads share.
struct Shared {
    options: Options,
    news: Sender<(Option<Generation>, BuildNews)>,
    waker: Waker,
    facts: Mutex<ShowFacts>,
    /// The user's answers to this window's permission prompts, by the scene's path.
    answers: Mutex<HashMap<PathBuf, Answers>>,
    trials: Trials,
}

impl Shared {
    fn report(&self, generation: Option<Generation>, news: BuildNews) {
        // Sending fails only once the window is closed.
        _ = self.news.send((generation, news));
        self.waker.wake();
    }
}

/// The handle on one slot's build thread.
struct Reloader {
    device: Arc<DeviceSlot>,
    assignments: Sender<Assignment>,
    generation: Generation,
    dropped: Sender<PathBuf>,
    probes: Sender<Option<Probe>>,
    waker: WatchWaker,
}

/// The build threads, by the number of their slots. The transition's comes last.
pub struct Reloaders {
    all: Vec<Reloader>,
    shared: Arc<Shared>,
    news: Receiver<(Option<Generation>, BuildNews)>,
}

impl Reloaders {
    /// Starts a thread for each slot, with the slot's scene if it has one, and a last thread for the transition if there
    /// can be a fade. No thread builds before [`Self::use_device`].
    ///
    /// The first builds run one after another, so that the first scene appears as soon as possible.
    pub fn start(
        scenes: &[Option<PathBuf>],
        trial: Trial,
        facts: ShowFacts,
        options: &Options,
        waker: &Waker,
    ) -> Self {
        let (sender, news) = unbounded();
        let shared = Arc::new(Shared {
            options: options.clone(),
            news: sender,
            waker: waker.clone(),
            facts: facts.into(),
            answers: Mutex::default(),
            trials: Trials::default(),
        });
        let mut loaders: Vec<_> = scenes
            .iter()
            .map(|path| (path.as_ref().map(|path| Loader::new(path, &options.build)), trial))
            .collect();
        if options.fade_seconds > 0.0 && loaders.len() > 1 {
            loaders.push((
                Some(Loader::of_transition(options.transition.as_deref(), &options.build)),
                Trial::None,
            ));
        }
        // Every frame of a recording is drawn by the form that `render` would use, so such a build is optimised at once.
        let optimizer =
            (options.run.render.optimizes && !options.records).then(|| optimizer::start(shared.clone()));
        let mut all = Vec::new();
        let (_, mut start_signal) = unbounded();
        for (number, (loader, trial)) in loaders.into_iter().enumerate() {
            let file_watcher = FileWatcher::new();
            let (assigner, assignments) = unbounded();
            let (dropper, dropped) = unbounded();
            let (prober, probes) = unbounded();
            let reloader = Reloader {
                device: Arc::default(),
                assignments: assigner,
                generation: Generation::fresh(),
                dropped: dropper,
                probes: prober,
                waker: file_watcher.waker(),
            };
            let (start_next, next) = unbounded::<()>();
            let start =
                if loader.is_some() { std::mem::replace(&mut start_signal, next) } else { unbounded().1 };
            let builder = SceneBuilder {
                number,
                shared: shared.clone(),
                device: Arc::downgrade(&reloader.device),
                optimizer: optimizer.clone(),
                input_files: loader
                    .as_ref()
                    .map_or(Vec::new(), |loader| loader.options().input_files.clone()),
                assignment: Assignment { loader, trial, generation: reloader.generation },
                assignments,
                dropped,
                probes,
            };
            std::thread::spawn(move || {
                _ = start.recv();
                // wgpu keeps some memory for each thread that ever used a device, so all of a slot's builds share one
                // thread.
                on_large_stack(move || builder.run(file_watcher, start_next));
            });
            all.push(reloader);
        }
        Self { all, shared, news }
    }

    /// The next report that is about what its slot holds now.
    pub fn next_news(&self) -> Option<BuildNews> {
        self.news.try_iter().find_map(|(generation, news)| {
            let (BuildNews::Built(number, _) | BuildNews::Optimized(number, _)) = news;
            generation.is_none_or(|generation| generation == self.all[number].generation).then_some(news)
        })
    }

    pub fn set_facts(&self, facts: ShowFacts) {
        *self.shared.facts.lock() = facts;
    }

    /// Gives a slot another scene, or none. A build of its earlier scene is called off.
    pub fn assign(&mut self, number: usize, path: Option<&Path>, trial: Trial) {
        let reloader = &mut self.all[number];
        reloader.generation = Generation::fresh();
        let loader = path.map(|path| Loader::new(path, &self.shared.options.build));
        _ = reloader.assignments.send(Assignment { loader, trial, generation: reloader.generation });
        reloader.waker.wake();
    }

    /// Does nothing for a transition that the set does not have.
    pub fn build_again(&self, number: usize) {
        if let Some(reloader) = self.all.get(number) {
            reloader.waker.wake();
        }
    }

    pub fn instrument(&self, number: usize, probe: Option<Probe>) {
        _ = self.all[number].probes.send(probe);
        self.build_again(number);
    }

    /// Records the answer to a permission prompt, and rebuilds. The answer holds until the window is closed.
    pub fn answer(&self, number: usize, path: &Path, requests: Vec<Request>, is_granted: bool) {
        let mut all_answers = self.shared.answers.lock();
        let answers = all_answers.entry(path.into()).or_default();
        if is_granted {
            answers.granted.extend(requests);
        } else {
            answers.denied.extend(requests);
        }
        self.build_again(number);
    }

    pub fn take_dropped(&self, number: usize, file: PathBuf) {
        _ = self.all[number].dropped.send(file);
        self.build_again(number);
    }

    /// Releases the previous device at once. A scene is built on the new device at its next edit.
    pub fn use_device(&self, gpu: Option<&Gpu>) {
        for reloader in &self.all {
            *reloader.device.lock() = gpu.map(DeviceCache::new);
        }
    }

    /// Calls off all builds and trials.
    pub fn close(&mut self) {
        for number in 0..self.all.len() {
            self.assign(number, None, Trial::None);
        }
        self.shared.trials.close();
    }
}
