//! An open wgpu device, wrapped so that its errors and its loss come back as values and not as panics.
//!
//! Start with [`Gpu`]. `adapter` chooses the adapter and `open` opens it, `limits` checks a pass against it, and `failure`
//! explains its errors. `quirks` lists the workarounds for drivers, and `shader` applies those that change
//! shader code.

pub mod adapter;
pub mod failure;
pub mod limits;
mod open;
pub mod points;
pub mod quirks;
pub mod shader;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::{Duration, Instant};

use grimoire_diagnostics::Diagnostic;
use grimoire_diagnostics::code::INTERNAL_ERROR;
use grimoire_diagnostics::guard::guarded;
use grimoire_glsl::interface::Stage;
use grimoire_glsl::low_level::NativePoints;
use wgpu::{ErrorFilter, Features};

use super::post::blit::Blitter;
use super::submit::tracker::{Submission, SubmissionRecord, SubmissionTracker};
use crate::Result;
use crate::render::code;
use failure::{Failure, explain};
use quirks::Quirk;

/// While waiting for the device, check at this interval whether [`Gpu::abandon`] was called.
const LONGEST_WAIT: Duration = Duration::from_millis(100);

/// A graphics device. Clones share the same device.
#[derive(Clone)]
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(in crate::render::gpu) blitter: Arc<Blitter>,
    /// The largest width or height of a 2D texture.
    pub(crate) max_side: u32,
    /// Keep this field last: fields drop in order, and this field's drop signals that the device is closed.
    shared: Arc<SharedState>,
}

struct SharedState {
    quirks: Vec<Quirk>,
    /// Warnings about choices that could not be honoured when the device was opened.
    warnings: Vec<Diagnostic>,
    /// The first error outside an error scope. Nothing that is drawn after such an error can be trusted.
    failure: Arc<OnceLock<Failure>>,
    /// Never hold this lock while waiting for the device.
    tracker: Mutex<SubmissionTracker>,
    /// Lets only one thread at a time submit commands, present, or configure a surface. Presenting submits too, and a
    /// configuration that meets a submission fails.
    submit_lock: Mutex<()>,
    calls_in_driver: AtomicUsize,
    dispatch_counter_pipeline: OnceLock<wgpu::ComputePipeline>,
    native_points: OnceLock<NativePoints>,
    device_for_compiling: OnceLock<Option<Gpu>>,
    /// What a `WeakGpu` refers to. Keep this field last, so that the device is closed by the time that it
    /// drops.
    alive: Arc<()>,
}

/// Tells when every clone of a [`Gpu`] has been dropped, and so the device is closed.
pub struct WeakGpu(Weak<()>);

impl WeakGpu {
    pub fn is_closed(&self) -> bool {
        self.0.strong_count() == 0
    }

    pub fn wait(&self, longest: Duration) {
        let deadline = Instant::now() + longest;
        while !self.is_closed() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Gpu {
    /// The wgpu device, for creating the textures that a [`Renderer`](crate::Renderer) draws into or reads.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The wgpu queue. A frame sees all work that was submitted to the queue before the frame was drawn.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// How far to rotate a primitive's vertices, so that its last vertex becomes this backend's provoking
    /// vertex, which supplies `flat` values.
    pub(crate) fn provoking_shift(&self) -> usize {
        usize::from(self.adapter.get_info().backend == wgpu::Backend::Gl)
    }

    /// On OpenGL, wgpu gives zeros for the samples of a multisampled texture.
    pub(crate) fn reads_multisampled_textures(&self) -> bool {
        self.adapter.get_info().backend != wgpu::Backend::Gl
    }

    /// The API, the adapter's name, its kind and its driver, on one line.
    pub fn description(&self) -> String {
        adapter::AdapterIdentity::of(&self.adapter).to_string()
    }

    pub(crate) fn draws_on_cpu(&self) -> bool {
        adapter::is_software(&self.adapter)
    }

    /// Whether a shader stage of this kind can write to a storage buffer, as the probe's instrumentation
    /// does.
    pub(crate) fn can_write_storage(&self, stage: Stage) -> bool {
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

    pub(in crate::render::gpu) fn dispatch_counter_pipeline(&self) -> &wgpu::ComputePipeline {
        self.shared
            .dispatch_counter_pipeline
            .get_or_init(|| super::submit::dispatch_counter::pipeline(&self.device))
    }

    pub(in crate::render::gpu) fn native_points(&self) -> NativePoints {
        *self.shared.native_points.get_or_init(|| points::of(self))
    }

    pub(in crate::render::gpu) fn has_quirk(&self, quirk: Quirk) -> bool {
        self.shared.quirks.contains(&quirk)
    }

    pub(in crate::render::gpu) fn format_features(
        &self,
        format: wgpu::TextureFormat,
    ) -> wgpu::TextureFormatFeatures {
        match self.has(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
            true => self.adapter.get_texture_format_features(format),
            false => format.guaranteed_format_features(self.device.features()),
        }
    }

    /// Whether both are clones of one `Gpu`. A device that was reopened counts as another.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }

    pub(crate) fn weak_gpu(&self) -> WeakGpu {
        WeakGpu(Arc::downgrade(&self.shared.alive))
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

    /// Makes every wait for the device, on every thread, end with an error. Submitted work keeps running, so
    /// dropping the device may still block until that work ends.
    pub(crate) fn abandon(&self) {
        self.fail(Failure::Other(Diagnostic::error(code::INTERRUPTED, "interrupted")));
    }

    /// Records a failure unless one is recorded already, and explains the first.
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

    /// Runs wgpu calls that create `what`, and that may fail without harm to the device. An error scope
    /// catches only one class of error, so three scopes are pushed.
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

    /// Runs wgpu calls that panic if the device is lost, and turns such a panic into an error.
    pub(crate) fn unless_lost<T>(&self, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
        let outcome = self.in_driver(work);
        self.check()?;
        outcome.map_err(|detail| self.fail(Failure::Lost).note(format!("wgpu says: {}", detail.trim())))
    }

    pub(in crate::render::gpu) fn submit(
        &self,
        mut encoder: wgpu::CommandEncoder,
        mut record: SubmissionRecord,
    ) -> Result<Submission, Diagnostic> {
        self.check()?;
        let _submitting = self.shared.submit_lock.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let Some(earlier) = self.tracker().must_finish_before(&record) else { break };
            self.wait(&earlier)?;
        }
        record.completion_marker.record_end(&mut encoder, record.drawn.len(), record.dispatched.len());
        let completion = record.completion.clone();
        let commands = self.unless_lost(|| encoder.finish())?;
        if self.has_quirk(Quirk::AwaitSubmissions) {
            self.wait_for_all()?;
        }
        self.tracker().push(record);
        let index = self.unless_lost(|| self.queue.submit([commands]))?;
        self.tracker().set_newest_index(index.clone());
        Ok(Submission { index, completion })
    }

    pub(crate) fn configure(
        &self,
        surface: &wgpu::Surface,
        config: &wgpu::SurfaceConfiguration,
    ) -> Result<(), Diagnostic> {
        let _submitting = self.shared.submit_lock.lock().unwrap_or_else(PoisonError::into_inner);
        // wgpu waits for all work too, but loses that work's callbacks if the configuration then fails.
        self.wait_for_all()?;
        self.attempt("the window's surface", || surface.configure(&self.device, config))
    }

    pub(crate) fn present(&self, texture: wgpu::SurfaceTexture) -> Result<(), Diagnostic> {
        self.check()?;
        let _submitting = self.shared.submit_lock.lock().unwrap_or_else(PoisonError::into_inner);
        self.unless_lost(|| self.queue.present(texture))
    }

    pub(crate) fn poll(&self, how: wgpu::PollType) -> Result<(), Diagnostic> {
        match self.unless_lost(|| self.device.poll(how))? {
            Ok(_) | Err(wgpu::PollError::Timeout) => {}
            Err(_) => return Err(self.fail(Failure::Lost)),
        }
        let retired = self.tracker().retire_finished();
        retired.map_err(|failure| self.fail(failure))
    }

    /// Waits until a submission is known to have run.
    pub(crate) fn wait(&self, submission: &Submission) -> Result<(), Diagnostic> {
        // The completion marker may arrive a moment late, if another thread's poll delivers its callback.
        while !submission.completion.is_set() {
            self.poll(wgpu::PollType::Wait {
                submission_index: Some(submission.index.clone()),
                timeout: Some(LONGEST_WAIT),
            })?;
        }
        self.check()
    }

    pub(crate) fn wait_for_all(&self) -> Result<(), Diagnostic> {
        let newest = self.tracker().newest();
        newest.map_or(Ok(()), |submission| self.wait(&submission))
    }
}
