//! A build thread: loads its slot's scene, makes the pipelines, and waits for the next change.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::InputFile;

use super::optimizer::{OptimizerJob, QUIET_TIME};
use super::{Assignment, BuildNews, Built, DeviceCache, DeviceSlot, FailedBuild, Shared, ShowFacts, Trial};
use crate::Result;
use crate::app::advice::with_scene_of;
use crate::app::live::file_watcher::FileWatcher;
use crate::app::live::scale::{AutoScale, Scale};
use crate::app::live::trial::{SceneCost, TrialOutcome};
use crate::app::{code, permission_store};
use crate::build::compile::Probe;
use crate::build::{Loader, Scene};
use crate::render::gpu::Pipelines;
use crate::render::{Synth, pipelines_for};
use crate::scene::main_file;

/// A file may be missing or half written for a moment, so a failure is reported only if no further change comes within
/// this time.
const GRACE: Duration = Duration::from_millis(120);
const PAUSE_FOR_DEVICE: Duration = Duration::from_millis(5);

pub(super) struct SceneBuilder {
    /// The slot's number.
    pub number: usize,
    pub shared: Arc<Shared>,
    pub device: Weak<DeviceSlot>,
    /// `None` if scenes are not optimised later.
    pub optimizer: Option<Sender<OptimizerJob>>,
    pub assignment: Assignment,
    pub assignments: Receiver<Assignment>,
    /// The files of `--input`, and those dropped on the window.
    pub input_files: Vec<InputFile>,
    pub dropped: Receiver<PathBuf>,
    pub probes: Receiver<Option<Probe>>,
}

/// Adds dropped files to the input files. A picture or a clip replaces the first picture or clip, a sound the first
/// sound, and a model the first model. Further files of the same drop replace the next of their kind.
fn with_dropped(
    mut input_files: Vec<InputFile>,
    dropped: Vec<PathBuf>,
) -> Result<Vec<InputFile>, Diagnostic> {
    let kind_of = |file: &InputFile| (file.facts.size.is_some(), file.facts.kind);
    let mut is_new = vec![false; input_files.len()];
    for path in dropped {
        let new = InputFile::examine(None, path)?;
        let replaced = (0..input_files.len())
            .find(|&index| !is_new[index] && kind_of(&input_files[index]) == kind_of(&new));
        if let Some(index) = replaced {
            input_files[index] = InputFile { name: input_files[index].name.take(), ..new };
            is_new[index] = true;
        } else {
            // Only the first file with sound is played, so a new sound goes first.
            let index = if new.facts.has_sound && new.facts.size.is_none() { 0 } else { input_files.len() };
            input_files.insert(index, new);
            is_new.insert(index, true);
        }
    }
    Ok(input_files)
}

impl SceneBuilder {
    /// Builds after each change. `start_next` is dropped after the first build, which lets the next scene's thread
    /// start.
    pub fn run(mut self, mut file_watcher: FileWatcher, start_next: Sender<()>) {
        let mut start_next = Some(start_next);
        // The scene that the window shows, until it is handed to the optimiser.
        let mut unoptimized = None;
        loop {
            file_watcher.discard_events();
            // The first build of a scene from a folder needs no grace: the playlist tries it again when it changes.
            let is_edit = !self.take_assignment();
            if !is_edit {
                unoptimized = None;
                file_watcher.follow(&Default::default(), false);
            }
            if let Some(mut loader) = self.assignment.loader.take() {
                let Some(outcome) = self.build_when_possible(&mut loader) else { return };
                file_watcher.follow(loader.stamps(), outcome.is_err());
                let files = loader.stamps().clone();
                let is_gone = self.is_gone_from_folder(&loader);
                self.assignment.loader = Some(loader);
                match &outcome {
                    Ok(built) => unoptimized = self.optimizer.is_some().then(|| built.scene.clone()),
                    Err(_) if is_edit && file_watcher.wait(Some(Instant::now() + GRACE)) => continue,
                    Err(_) => {}
                }
                if outcome.is_ok() || !is_gone {
                    let outcome = outcome.map_err(|report| FailedBuild { report, files });
                    self.shared.report(
                        Some(self.assignment.generation),
                        BuildNews::Built(self.number, outcome.into()),
                    );
                }
            }
            drop(start_next.take());
            if unoptimized.is_some() && file_watcher.wait(Some(Instant::now() + QUIET_TIME)) {
                continue;
            }
            if let Some((scene, optimizer)) = unoptimized.take().zip(self.optimizer.as_ref()) {
                _ = optimizer.send(OptimizerJob { number: self.number, scene, device: self.device.clone() });
            }
            file_watcher.wait(None);
        }
    }

    /// Returns whether the slot has got another scene, or has been freed.
    fn take_assignment(&mut self) -> bool {
        let Some(assignment) = self.assignments.try_iter().last() else { return false };
        self.assignment = assignment;
        self.input_files.clone_from(&self.shared.options.build.input_files);
        self.probes.try_iter().for_each(drop);
        if let Some(slot) = self.device.upgrade()
            && let Some(device) = &mut *slot.lock()
        {
            *device = DeviceCache::new(&device.gpu);
        }
        true
    }

    /// A scene that is removed from a folder leaves the set, which is no error.
    fn is_gone_from_folder(&self, loader: &Loader) -> bool {
        let options = &self.shared.options;
        let is_named = options.scenes.iter().chain(&options.transition).any(|path| path == loader.path());
        !is_named && !loader.options().is_transition && !main_file(loader.path()).exists()
    }

    /// Waits for a device, and builds. Returns `None` once the window is closed.
    ///
    /// The slot is not locked during the build, since the window locks it when the device is lost.
    fn build_when_possible(&mut self, loader: &mut Loader) -> Option<Result<Built>> {
        loop {
            let slot = self.device.upgrade()?;
            let Some(mut device) = slot.lock().clone() else {
                std::thread::sleep(PAUSE_FOR_DEVICE);
                continue;
            };
            let outcome = self.build(loader, &mut device);
            // If the device was lost meanwhile, the edit is built again on the next device.
            if let Some(current) = &mut *slot.lock()
                && current.gpu.is(&device.gpu)
            {
                *current = device;
                return Some(outcome);
            }
        }
    }

    fn build(&mut self, loader: &mut Loader, device: &mut DeviceCache) -> Result<Built> {
        let started = Instant::now();
        let new_probe = self.probes.try_iter().last();
        let is_for_probe = new_probe.is_some();
        if let Some(probe) = new_probe {
            loader.set_probe(probe);
        }
        // A dropped file is kept only if the scene loads with it, so that a bad file does not break the next edit.
        let input_files = with_dropped(self.input_files.clone(), self.dropped.try_iter().collect())?;
        loader.set_input_files(input_files.clone());
        let warning = self.update_answers(loader).err();
        let scene = loader.load().map_err(|report| with_scene_of(report, loader.path(), loader.options()))?;
        self.input_files = input_files;
        let facts = *self.shared.facts.lock();
        let cost = self.try_out(loader, &scene, facts)?;
        // Pipelines do not depend on the size. The real size is checked when the show installs the build.
        let options = self.shared.options.run.with_size([1, 1]);
        let options = if self.optimizer.is_some() { options.as_written() } else { options };
        device.picture = pipelines_for(&device.gpu, &scene, &options, &device.picture)?;
        if device.picture.new_count > 0 && self.shared.facts.lock().has_picture {
            device.compile_ahead(&scene, options, facts.size);
        }
        let sounds = scene.all_sounds();
        device.sounds.resize_with(sounds.len(), Pipelines::default);
        let mut synths = Vec::new();
        for (sound, pipelines) in sounds.into_iter().zip(&mut device.sounds) {
            synths.push(Synth::new(&device.gpu, sound, pipelines)?);
        }
        self.assignment.trial = Trial::None;
        Ok(Built {
            gpu: device.gpu.clone(),
            scene,
            input_files: self.input_files.clone(),
            pipelines: device.picture.clone(),
            synths,
            took: started.elapsed(),
            cost,
            is_for_probe,
            warning,
        })
    }

    /// Runs the assignment's trial, if it has one.
    fn try_out(
        &self,
        loader: &Loader,
        scene: &Scene,
        facts: ShowFacts,
    ) -> Result<Option<SceneCost>, Diagnostic> {
        let is_called_off = || !self.assignments.is_empty();
        let passed_over = |code, cause: String| {
            Diagnostic::error_with_notes(
                code,
                &format!("`{}` is passed over, since {cause}", loader.path().display()),
            )
        };
        let outcome = match self.assignment.trial {
            Trial::None => return Ok(None),
            Trial::Timing | Trial::Verdict => {
                self.shared.trials.time(loader.path(), scene, facts.size, &is_called_off)
            }
        };
        let needs_verdict = self.assignment.trial == Trial::Verdict;
        match outcome {
            TrialOutcome::Timed(cost) => {
                let is_auto = self.shared.options.scale == Scale::Auto;
                let scale =
                    if is_auto { AutoScale::for_cost(cost, facts.frame_seconds).factor() } else { 1.0 };
                if needs_verdict && let Some(seconds) = cost.excess_at(scale, facts.frame_seconds) {
                    return Err(passed_over(
                        code::SCENE_TOO_SLOW,
                        format!("a frame would take {seconds:.2} seconds"),
                    ));
                }
                Ok(Some(cost))
            }
            TrialOutcome::Harmful(cause) if needs_verdict => {
                Err(passed_over(code::SCENE_HARMFUL, format!("its trial failed: {cause}")))
            }
            // The show has no use for this build any more, and must not compile what may be harmful.
            _ if is_called_off() => Err(Diagnostic::error(crate::render::code::INTERRUPTED, "interrupted")),
            _ => Ok(None),
        }
    }

    /// Reads the permission store again for each build, since `grimoire allow` may have changed it.
    fn update_answers(&self, loader: &mut Loader) -> Result<(), Diagnostic> {
        let mut answers = self.shared.answers.lock().get(loader.path()).cloned().unwrap_or_default();
        let remembered = permission_store::remembered(loader.path(), loader.options());
        answers.granted.extend(remembered.iter().flatten().cloned());
        answers.denied.retain(|request| !answers.granted.contains(request));
        loader.set_answers(answers);
        remembered.map(drop)
    }
}
