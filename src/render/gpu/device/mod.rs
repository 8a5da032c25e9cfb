//! An open device, whose errors come back as values.

pub mod adapter;
pub mod failure;
pub mod limits;
pub mod points;
pub mod quirks;
pub mod shader;
pub mod unroll;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::{Duration, Instant};

use grimoire_diagnostics::Diagnostic;
use grimoire_diagnostics::code::INTERNAL_ERROR;
use grimoire_diagnostics::guard::guarded;
use grimoire_glsl::NativePoints;
use grimoire_glsl::interface::Stage;
use wgpu::{ErrorFilter, Features};

use super::post::blit::Blitter;
use super::submit::tracker::{Contents, SubmissionTracker, Ticket};
use crate::Result;
use crate::render::code;
use adapter::AdapterChoice;
use failure::{Failure, explain};
use quirks::Quirk;

/// A wait for the device looks this often whether it has been abandoned.
const LONGEST_WAIT: Duration = Duration::from_millis(100);

/// A graphics device. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(in crate::render::gpu) blitter: Arc<Blitter>,
    /// Of a flat texture.
    pub(crate) max_side: u32,
    /// It is the last field, since it holds the witness.
    shared: Arc<Shared>,
}

struct Shared {
    quirks: Vec<Quirk>,
    /// What was not as asked when the device was opened.
    warnings: Vec<Diagnostic>,
    /// The first thing that went wrong outside an error scope. Nothing drawn after it can be trusted.
    failure: Arc<OnceLock<Failure>>,
    /// It is never held while the device is waited for.
    tracker: Mutex<SubmissionTracker>,
    /// One thread at a time submits, or configures a surface.
    iteration: Mutex<()>,
    calls_in_driver: AtomicUsize,
    tally_pipeline: OnceLock<wgpu::ComputePipeline>,
    native_points: OnceLock<NativePoints>,
    /// It is the last field, so the device is closed by the time that this is dropped.
    witness: Arc<()>,
}

/// Tells when every clone of a [`Gpu`] is gone.
pub struct Remains(Weak<()>);

impl Remains {
    pub fn are_gone(&self) -> bool {
        self.0.strong_count() == 0
    }

    pub fn wait(&self, longest: Duration) {
        let deadline = Instant::now() + longest;
        while !self.are_gone() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Gpu {
    /// Opens a device that needs no display.
    ///
    /// # Errors
    ///
    /// If no adapter fits the choice, or the one that does cannot be opened.
    pub fn open(choice: &AdapterChoice) -> Result<Self> {
        let mut candidates = choice.candidates(&wgpu::InstanceDescriptor::new_without_display_handle);
        let best = candidates.next().ok_or_else(|| choice.none_found())?;
        Self::on(best.adapter, Vec::new())
    }

    /// Opens a device that can draw to a window.
    pub(crate) fn open_for<W>(
        choice: &AdapterChoice,
        window: Arc<W>,
    ) -> Result<(Self, wgpu::Instance, wgpu::Surface<'static>)>
    where
        W: wgpu::DisplayAndWindowHandle + std::fmt::Debug + 'static,
    {
        let describe = || wgpu::InstanceDescriptor::new_with_display_handle(Box::new(window.clone()));
        let mut best_name = None;
        for candidate in choice.candidates(&describe) {
            let name = candidate.adapter.get_info().name;
            let best_name = best_name.get_or_insert_with(|| name.clone());
            let surface = candidate.instance.create_surface(window.clone());
            let Some(surface) =
                surface.ok().filter(|surface| candidate.adapter.is_surface_supported(surface))
            else {
                continue;
            };
            let mut warnings = Vec::new();
            if name != *best_name {
                let message = format!("`{best_name}` cannot draw to this window, so `{name}` does");
                warnings.push(Diagnostic::warning(code::OTHER_ADAPTER, message));
            }
            return Ok((Self::on(candidate.adapter, warnings)?, candidate.instance, surface));
        }
        Err(choice.none_found().into())
    }

    /// Draws on a device that the caller has opened, whose handlers of errors and of loss stay the caller's.
    ///
    /// Any features and limits will do. With [`Self::wanted_features`], nothing has to degrade.
    ///
    /// # Errors
    ///
    /// If `GRIMOIRE_QUIRKS` names something that is not a quirk.
    pub fn from_device(adapter: &wgpu::Adapter, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        Self::assemble(adapter.clone(), device.clone(), queue.clone(), Vec::new())
    }

    /// Those of an adapter's features that scenes can make use of.
    pub fn wanted_features(adapter: &wgpu::Adapter) -> Features {
        let mut wanted = Features::FLOAT32_FILTERABLE
            | Features::FLOAT32_BLENDABLE
            | Features::TIMESTAMP_QUERY
            | Features::VERTEX_WRITABLE_STORAGE
            | Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
        if adapter.get_info().backend == wgpu::Backend::Dx12 {
            wanted |= Features::PASSTHROUGH_SHADERS;
        }
        adapter.features() & wanted
    }

    /// For making the textures that a [`Renderer`](crate::Renderer) draws into or reads.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// What is submitted to it before a frame is drawn is seen by that frame.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    fn on(adapter: wgpu::Adapter, mut warnings: Vec<Diagnostic>) -> Result<Self> {
        let info = adapter.get_info();
        if info.backend == wgpu::Backend::Dx12 {
            warnings.extend(adapter::dx12_compiler().err());
        }
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("grimoire"),
            required_features: Self::wanted_features(&adapter),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(|cause| {
            Diagnostic::error(code::NO_ADAPTER, format!("cannot open `{}`: {cause}", info.name))
        })?;
        let gpu = Self::assemble(adapter, device, queue, warnings)?;
        let on_error = gpu.shared.failure.clone();
        gpu.device
            .on_uncaptured_error(Arc::new(move |error| _ = on_error.set(Failure::Other(explain(&error)))));
        let on_loss = gpu.shared.failure.clone();
        gpu.device.set_device_lost_callback(move |_, _| _ = on_loss.set(Failure::Lost));
        Ok(gpu)
    }

    fn assemble(
        adapter: wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
        warnings: Vec<Diagnostic>,
    ) -> Result<Self> {
        let quirks = quirks::of(&adapter.get_info())?;
        let tracker = Mutex::new(SubmissionTracker::new(&device, quirks.contains(&Quirk::MarkPasses)));
        Ok(Self {
            max_side: device.limits().max_texture_dimension_2d,
            blitter: Arc::new(Blitter::new(&device)),
            adapter,
            device,
            queue,
            shared: Arc::new(Shared {
                quirks,
                warnings,
                failure: Arc::default(),
                tracker,
                iteration: Mutex::default(),
                calls_in_driver: AtomicUsize::new(0),
                tally_pipeline: OnceLock::new(),
                native_points: OnceLock::new(),
                witness: Arc::default(),
            }),
        })
    }

    /// How far a primitive's vertices must be rotated to put the user's last where flat values are taken from.
    pub(crate) fn provoking_shift(&self) -> usize {
        usize::from(self.adapter.get_info().backend == wgpu::Backend::Gl)
    }

    /// The API, the adapter's name, its kind and its driver, on one line.
    pub fn description(&self) -> String {
        adapter::Identity::of(&self.adapter).to_string()
    }

    /// Whether a stage of this kind can leave a trace.
    pub(crate) fn can_probe(&self, stage: Stage) -> bool {
        let flags = self.adapter.get_downlevel_capabilities().flags;
        let is_able = match stage {
            Stage::Vertex => self.has(Features::VERTEX_WRITABLE_STORAGE),
            Stage::Fragment => flags.contains(wgpu::DownlevelFlags::FRAGMENT_WRITABLE_STORAGE),
            Stage::Compute => flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS),
        };
        is_able && self.device.limits().max_storage_buffers_per_shader_stage > 0
    }

    pub(in crate::render::gpu) fn warnings(&self) -> &[Diagnostic] {
        &self.shared.warnings
    }

    pub(in crate::render::gpu) fn has(&self, feature: Features) -> bool {
        self.device.features().contains(feature)
    }

    pub(in crate::render::gpu) fn tally_pipeline(&self) -> &wgpu::ComputePipeline {
        self.shared.tally_pipeline.get_or_init(|| super::submit::tally::pipeline(&self.device))
    }

    pub(in crate::render::gpu) fn native_points(&self) -> NativePoints {
        *self.shared.native_points.get_or_init(|| points::of(self))
    }

    pub(in crate::render::gpu) fn has_quirk(&self, quirk: Quirk) -> bool {
        self.shared.quirks.contains(&quirk)
    }

    pub(in crate::render::gpu) fn abilities(
        &self,
        format: wgpu::TextureFormat,
    ) -> wgpu::TextureFormatFeatures {
        match self.has(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
            true => self.adapter.get_texture_format_features(format),
            false => format.guaranteed_format_features(self.device.features()),
        }
    }

    /// Clones are the same. A device that was opened again is not.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }

    pub(crate) fn remains(&self) -> Remains {
        Remains(Arc::downgrade(&self.shared.witness))
    }

    pub(in crate::render::gpu) fn tracker(&self) -> MutexGuard<'_, SubmissionTracker> {
        self.shared.tracker.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        match self.shared.failure.get() {
            Some(failure) => Err(self.fail(failure.clone())),
            None => Ok(()),
        }
    }

    /// Ends all waiting for the device, in every thread, with an error. The work that it has goes on, so dropping it may
    /// still take as long as that does.
    pub(crate) fn abandon(&self) {
        self.fail(Failure::Other(Diagnostic::error(code::INTERRUPTED, "interrupted")));
    }

    /// An earlier failure is the one that is told.
    fn fail(&self, failure: Failure) -> Diagnostic {
        self.shared.failure.get_or_init(|| failure).explain(&self.tracker().unfinished())
    }

    /// Whether any thread is in a call that may block in the driver.
    pub(crate) fn is_in_driver(&self) -> bool {
        self.shared.calls_in_driver.load(Ordering::Relaxed) > 0
    }

    fn in_driver<T>(&self, work: impl FnOnce() -> T) -> Result<T, String> {
        self.shared.calls_in_driver.fetch_add(1, Ordering::Relaxed);
        let outcome = guarded(work);
        self.shared.calls_in_driver.fetch_sub(1, Ordering::Relaxed);
        outcome
    }

    /// Runs calls that make `what`, and that may fail without harm to the device. An error scope catches one class of error, so there are three.
    pub(crate) fn attempt<T>(&self, what: &str, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
        let scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
            .map(|class| self.device.push_error_scope(class));
        let outcome = self.in_driver(work);
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        self.check()?;
        errors.first().map_or(Ok(()), |error| Err(explain(error)))?;
        outcome.map_err(|detail| {
            Diagnostic::error(INTERNAL_ERROR, format!("wgpu failed while it made {what}"))
                .note(format!("please report this bug, with the detail: {detail}"))
        })
    }

    pub(in crate::render::gpu) fn buffer(
        &self,
        label: &str,
        size: u64,
        usage: wgpu::BufferUsages,
    ) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Runs calls in which wgpu panics if the device was lost.
    pub(crate) fn unless_lost<T>(&self, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
        let outcome = self.in_driver(work);
        self.check()?;
        outcome.map_err(|detail| self.fail(Failure::Lost).note(format!("wgpu says: {}", detail.trim())))
    }

    pub(in crate::render::gpu) fn submit(
        &self,
        mut encoder: wgpu::CommandEncoder,
        mut contents: Contents,
    ) -> Result<Ticket, Diagnostic> {
        self.check()?;
        let _iteration = self.shared.iteration.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let Some(obstacle) = self.tracker().obstacle_to(&contents) else { break };
            self.wait(&obstacle)?;
        }
        contents.completion_marker.sign(&mut encoder, contents.drawn.len(), contents.dispatched.len());
        let proof = contents.proof.clone();
        let commands = self.unless_lost(|| encoder.finish())?;
        if self.has_quirk(Quirk::AwaitSubmissions) {
            self.wait_for_all()?;
        }
        self.tracker().enter(contents);
        let index = self.unless_lost(|| self.queue.submit([commands]))?;
        self.tracker().confirm(index.clone());
        Ok(Ticket { index, proof })
    }

    pub(crate) fn configure(
        &self,
        surface: &wgpu::Surface,
        config: &wgpu::SurfaceConfiguration,
    ) -> Result<(), Diagnostic> {
        let _iteration = self.shared.iteration.lock().unwrap_or_else(PoisonError::into_inner);
        self.attempt("the window's surface", || surface.configure(&self.device, config))
    }

    pub(crate) fn poll(&self, how: wgpu::PollType) -> Result<(), Diagnostic> {
        match self.unless_lost(|| self.device.poll(how))? {
            Ok(_) | Err(wgpu::PollError::Timeout) => {}
            Err(_) => return Err(self.fail(Failure::Lost)),
        }
        let settled = self.tracker().settle();
        settled.map_err(|failure| self.fail(failure))
    }

    /// Waits until a submission is known to have run.
    pub(crate) fn wait(&self, ticket: &Ticket) -> Result<(), Diagnostic> {
        // Its receipt may arrive a moment late, if another thread's poll is the one to deliver it.
        while !ticket.proof.holds() {
            self.poll(wgpu::PollType::Wait {
                submission_index: Some(ticket.index.clone()),
                timeout: Some(LONGEST_WAIT),
            })?;
        }
        self.check()
    }

    pub(crate) fn wait_for_all(&self) -> Result<(), Diagnostic> {
        let newest = self.tracker().newest();
        newest.map_or(Ok(()), |ticket| self.wait(&ticket))
    }
}
