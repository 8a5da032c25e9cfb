//! What the exports of one `render` command share: the loader, the device and the pipelines.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use grimoire_diagnostics::{Diagnostic, Report, count_of};
use grimoire_media::decode::InputFile;
use grimoire_media::encode::PictureFormat;
use indicatif::DecimalBytes;

use super::job::{colorspace_of, keeps_alpha};
use crate::app::advice::with_scene_of;
use crate::app::cli::arguments::RenderArguments;
use crate::app::cli::console::{exit_at_once, is_interrupted, on_interrupt, say, tell};
use crate::app::cli::main_loop::with_devices;
use crate::app::cli::permissions::{require, require_for_page, require_for_take, with_remembered};
use crate::app::cli::values::{NamedInput, assign};
use crate::app::export::{
    Activity, Context, Job, NanCheck, Observer, OutputKind, PipelineCache, References, export_scene,
    export_take, filtered_input,
};
use crate::app::take::Take;
use crate::app::{code, web};
use crate::build::code::{OVERRIDE_MISMATCH, UNUSED_OVERRIDE};
use crate::build::{BuildOptions, Loader, Need, Scene};
use crate::render::code::INTERRUPTED;
use crate::render::gpu::{AdapterChoice, Gpu, RenderOptions};
use crate::scene::RenderDefaults;
use crate::{Error, Result};

/// How long an interrupted run waits for the frames that the device is drawing.
const TIME_FOR_FRAMES: Duration = Duration::from_secs(1);

/// How much longer an interrupted run then waits for a call into the driver to return.
const TIME_FOR_DRIVER: Duration = Duration::from_secs(3);

/// The state that all exports of one `render` command share. A batch has an export for each picture, and
/// `--vary` has one for each variant.
pub struct RenderCommand {
    scene: PathBuf,
    /// Keeps the compiled shaders and the loaded files from one export to the next.
    loader: Loader,
    defaults: RenderDefaults,
    build: BuildOptions,
    render: RenderOptions,
    adapter: AdapterChoice,
    /// The size, rate, alpha and format that the user stated. Those that are `None` come from the scene or the inputs.
    size: Option<[u32; 2]>,
    rate: Option<f64>,
    keeps_alpha: Option<bool>,
    format: Option<PictureFormat>,
    gpu: Arc<OnceLock<Gpu>>,
    pipelines: PipelineCache,
    /// What the last page holds, if the command writes pages.
    page_contents: Vec<web::PackedItem>,
}

fn open_once(gpu: &OnceLock<Gpu>, adapter: &AdapterChoice) -> Result<Gpu> {
    match gpu.get() {
        Some(open) => Ok(open.clone()),
        None => Gpu::open(adapter).map(|new| gpu.get_or_init(|| new).clone()),
    }
}

/// After an interrupt, stops waiting for the device. Ends the process if a call into the driver still does not return.
fn give_up_on(gpu: &Weak<OnceLock<Gpu>>) -> Option<()> {
    std::thread::sleep(TIME_FOR_FRAMES);
    let gpu = gpu.upgrade()?.get()?.clone();
    gpu.abandon();
    std::thread::sleep(TIME_FOR_DRIVER);
    if gpu.is_in_driver() {
        let error = Diagnostic::error(INTERRUPTED, "interrupted, while the graphics driver was busy");
        tell(&error.note("the pictures so far are whole, but a movie could not be finished").into());
        exit_at_once(1);
    }
    Some(())
}

impl RenderCommand {
    /// `gpu` holds the device, once any command that shares it has opened the device.
    pub fn new(
        arguments: &RenderArguments,
        scene: &Path,
        references: Option<&References>,
        gpu: Arc<OnceLock<Gpu>>,
    ) -> Self {
        let keeps_alpha = keeps_alpha(arguments, references);
        let mut options = BuildOptions {
            input_colorspace: colorspace_of(arguments, references),
            outputs: arguments.buffer.clone(),
            ..arguments.load.clone().into()
        };
        options.load.keeps_alpha = keeps_alpha.unwrap_or(false);
        let build = with_remembered(arguments.take.as_deref().unwrap_or(scene), options);
        let mut loader = Loader::new(scene, &build);
        Self {
            scene: scene.into(),
            // A take has its own size, rate and length.
            defaults: if arguments.take.is_some() {
                RenderDefaults::default()
            } else {
                loader.render_defaults()
            },
            loader,
            build,
            render: arguments.device.options(RenderOptions::default().size),
            adapter: arguments.device.adapter.clone().into(),
            size: arguments.size.or(references.map(|references| references.size)),
            rate: arguments.fps,
            keeps_alpha,
            format: arguments.format.or(references.map(|references| references.format)),
            gpu,
            pipelines: PipelineCache::default(),
            page_contents: Vec::new(),
        }
    }

    /// What the scene says about its export.
    pub fn defaults(&self) -> RenderDefaults {
        self.defaults
    }

    pub fn set_size(&mut self, size: [u32; 2]) {
        self.size = Some(size);
    }

    pub fn device_slot(&self) -> Arc<OnceLock<Gpu>> {
        self.gpu.clone()
    }

    /// Opens a take, and fills in the job's size, rate and frames from it.
    pub fn open_take(&self, job: &mut Job, path: &Path, scene: Option<&Path>) -> Result<Take, Diagnostic> {
        let take = Take::open(path, scene, self.build.clone())?;
        job.size = self.size.unwrap_or(take.size);
        job.clock.rate = self.rate.unwrap_or(job.kind.default_rate(Some(take.header.rate)));
        let count = ((take.seconds - job.first_time()) * job.clock.rate + 1.0 + 1e-6) as u64;
        if job.clock.start < 0.0 || job.frames.as_ref().map_or(1, |frames| frames.end) > count {
            let error = Diagnostic::error(
                code::FRAMES_OUT_OF_RANGE,
                format!("the take has {} from that start on", count_of(count as usize, "frame")),
            );
            return Err(error.note(format!("it runs from 0 to {:.2} seconds", take.seconds)));
        }
        if !matches!(job.kind, OutputKind::Picture(_)) {
            job.frames.get_or_insert(0..count);
        }
        Ok(take)
    }

    /// From now on, the first Ctrl-C or request to terminate ends the run cleanly, however slow its frames are.
    pub fn end_on_interrupt(&self) {
        let gpu = Arc::downgrade(&self.gpu);
        on_interrupt(Box::new(move || {
            let gpu = gpu.clone();
            std::thread::spawn(move || give_up_on(&gpu));
        }));
    }

    pub fn open_device(&self) -> Result<Gpu> {
        open_once(&self.gpu, &self.adapter)
    }

    /// Loads the scene with its input files and the job's variant, and fills in the job from the scene and those files.
    /// Returns the scene and its warnings.
    pub fn load(&mut self, job: &mut Job, mut input_files: Vec<InputFile>) -> Result<(Scene, Report)> {
        let size_of_input = input_files.iter().find_map(|input| input.facts.size);
        job.size = self.size.or(self.defaults.size).or(size_of_input).unwrap_or(job.size);
        let is_page = job.kind == OutputKind::Page;
        if is_page && self.size.is_none() {
            job.size = web::fitted_size(job.size);
        }
        let rate_of_input = input_files.iter().find_map(|input| input.facts.rate);
        job.clock.rate = self.rate.unwrap_or(job.kind.default_rate(self.defaults.rate.or(rate_of_input)));
        if !job.kind.has_one_frame() && job.frames.is_none() {
            job.frames =
                self.defaults.duration.or(self.defaults.period).map(|seconds| 0..job.frames_in(seconds));
        }
        let filtered = filtered_input(&input_files);
        if let Some(input) = filtered.map(|index| &input_files[index]) {
            if self.format.is_none() {
                job.keep_depth_of(input);
            }
            if self.keeps_alpha.is_none() {
                job.keep_alpha_of(input)?;
            }
        }
        let lacks_length = job.frames.is_none() && !job.kind.has_one_frame();
        let length_input = if lacks_length {
            input_files.iter().position(|input| input.facts.length.is_some())
        } else {
            None
        };
        if let Some(index) = length_input {
            input_files[index].plays_once = true;
        }
        let probe = (job.kind != OutputKind::Wave && !is_page)
            .then(|| NanCheck::probe(job, !self.build.effects.is_empty()));
        let mut options = BuildOptions { input_files, probe, ..self.build.clone() }.for_views(job.views());
        options.load.keeps_alpha = job.keeps_alpha;
        if is_page {
            options = web::without_devices(options);
        }
        for (name, value) in &job.variant.0 {
            assign(&mut options.load, name, value);
        }
        self.loader.set_options(options.clone());
        let mut scene = self
            .loader
            .load()
            .map_err(|report| with_scene_of(blame_variant(job, report), &self.scene, &options))?;
        require_varied_names(job, &scene)?;
        let mut warnings = scene.warnings().clone();
        let permitted = if is_page { require_for_page(&scene) } else { require(&scene, &self.scene) };
        warnings.diagnostics.extend(permitted?.diagnostics);
        if options.probe.is_some() && self.open_device().is_ok_and(|gpu| !NanCheck::works_on(&gpu)) {
            self.loader.set_probe(None);
            scene = self.loader.load()?;
        }
        if let Some(index) = filtered {
            job.keep_metadata_of(&options.input_files[index], scene.input_cuts()[index]);
        }
        if let Some(index) = length_input {
            let input = &options.input_files[index];
            let frames = input.frames(scene.input_cuts()[index], job.first_time(), job.clock.rate);
            let too_late = || {
                Diagnostic::error(
                    code::FRAMES_OUT_OF_RANGE,
                    format!("`{}` has ended before the first frame", input.path.display()),
                )
            };
            job.frames = Some(0..frames.filter(|count| *count > 0).ok_or_else(too_late)?);
        }
        Ok((scene, warnings))
    }

    pub fn export(
        &mut self,
        job: &Job,
        scene: &Scene,
        tell: &(dyn Fn(&Report) + Sync),
        progress: &(dyn Fn(Activity, f64, u64) + Sync),
    ) -> Result<u64> {
        let Self { gpu, adapter, pipelines, render, page_contents, .. } = self;
        with_devices([scene], move || {
            let observer = &Observer { tell, progress, is_interrupted: &is_interrupted };
            let open_gpu = &|| open_once(gpu, adapter);
            let context = Context { open_gpu, options: *render, pipelines, observer };
            if job.kind != OutputKind::Page {
                return export_scene(job, scene, context);
            }
            *page_contents = web::export_page(job, scene, context)?;
            Ok(1)
        })
    }

    /// Prints what the last page holds. Call this once no progress bar is shown.
    pub fn list_page_contents(&self) {
        let items = &self.page_contents;
        let total = (!items.is_empty()).then(|| (items.iter().map(|item| item.bytes).sum(), "in all"));
        for (bytes, what) in items.iter().map(|item| (item.bytes, &*item.what)).chain(total) {
            say(format_args!("{:>10}  {what}", DecimalBytes(bytes as u64).to_string()));
        }
    }

    pub fn export_take(
        &self,
        job: &Job,
        take: &Take,
        tell: &(dyn Fn(&Report) + Sync),
        progress: &(dyn Fn(Activity, f64, u64) + Sync),
    ) -> Result<u64> {
        let permit = |needs: &[Need]| require_for_take(take, needs).map(|warnings| tell(&warnings));
        let context = Context {
            open_gpu: &|| self.open_device(),
            options: self.render,
            pipelines: &mut PipelineCache::new(),
            observer: &Observer { tell, progress, is_interrupted: &is_interrupted },
        };
        export_take(job, take, permit, context)
    }
}

fn is_about_variant(job: &Job, diagnostic: &Diagnostic) -> bool {
    job.variant.0.iter().any(|(name, _)| diagnostic.subject() == Some(name))
}

/// Rewords the errors about values that come from the job's variant, which would otherwise be taken for those of `--set`.
fn blame_variant(job: &Job, report: Error) -> Error {
    Box::new(report.with(report.diagnostics.iter().cloned().map(|error| {
        if error.code != OVERRIDE_MISMATCH || !is_about_variant(job, &error) {
            return error;
        }
        let advice = "that override is from `--vary`, where colons separate the values, and commas the components of one";
        Diagnostic { code: code::WRONG_USAGE, ..error.note(advice) }
    })))
}

/// Refuses a variation of a name that the scene does not have, since every variant would be the same.
fn require_varied_names(job: &Job, scene: &Scene) -> Result<()> {
    let is_varied = |warning: &&Diagnostic| warning.code == UNUSED_OVERRIDE && is_about_variant(job, warning);
    let Some(unused) = scene.warnings().diagnostics.iter().find(is_varied) else { return Ok(()) };
    let message = format!(
        "`--vary` names `{}`, but no pass reads such a uniform or text",
        unused.subject().unwrap_or_default()
    );
    Err(Diagnostic { notes: unused.notes.clone(), ..Diagnostic::error(code::WRONG_USAGE, message) }.into())
}

pub fn examine(inputs: &[NamedInput]) -> Result<Vec<InputFile>, Diagnostic> {
    inputs.iter().map(|input| InputFile::examine(input.name.clone(), input.path.clone())).collect()
}
