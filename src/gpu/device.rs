//! An open device, whose errors come back as values.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use wgpu::{ErrorFilter, Features};

use super::adapter::{AdapterChoice, describe_adapter};
use super::blit::Blitter;
use crate::source::{Diagnostic, Report};

/// A graphics device. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(super) blitter: Arc<Blitter>,
    /// Of a flat texture.
    pub(crate) max_side: u32,
    /// The first thing that went wrong outside an error scope. Nothing drawn after it can be trusted.
    failure: Arc<OnceLock<Diagnostic>>,
    /// A surface cannot be configured while another thread submits.
    submitting: Arc<RwLock<()>>,
}

fn explain(error: &wgpu::Error) -> Diagnostic {
    match error {
        wgpu::Error::OutOfMemory { .. } => Diagnostic::error("the graphics adapter is out of memory"),
        wgpu::Error::Validation { description, .. } | wgpu::Error::Internal { description, .. } => {
            let detail = description.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default().trim();
            Diagnostic::error("the graphics driver cannot run this").note(format!("it says: {detail}"))
        }
    }
}

fn lost() -> Diagnostic {
    Diagnostic::error("the graphics device was lost")
        .note("an endless or very long loop in a shader can cause this")
}

impl Gpu {
    /// Opens a device that needs no display.
    ///
    /// # Errors
    ///
    /// If no adapter fits the choice, or the one that does cannot be opened.
    pub fn open(choice: &AdapterChoice) -> Result<Self, Box<Report>> {
        let mut candidates =
            choice.candidates(&wgpu::InstanceDescriptor::new_without_display_handle).enumerate();
        let (_, (_, adapter)) = candidates
            .find(|(number, (_, adapter))| choice.accepts(*number, adapter))
            .ok_or_else(|| choice.none_found())?;
        Self::on(adapter)
    }

    /// Opens a device that can draw to a window.
    pub(crate) fn open_for<W>(
        choice: &AdapterChoice,
        window: Arc<W>,
    ) -> Result<(Self, wgpu::Instance, wgpu::Surface<'static>), Box<Report>>
    where
        W: wgpu::DisplayAndWindowHandle + std::fmt::Debug + 'static,
    {
        let describe = || wgpu::InstanceDescriptor::new_with_display_handle(Box::new(window.clone()));
        let wanted = choice
            .candidates(&describe)
            .enumerate()
            .filter(|(number, (_, adapter))| choice.accepts(*number, adapter));
        let mut able = wanted.filter_map(|(_, (instance, adapter))| {
            let surface = instance.create_surface(window.clone()).ok()?;
            adapter.is_surface_supported(&surface).then_some((adapter, instance, surface))
        });
        let (adapter, instance, surface) = able.next().ok_or_else(|| choice.none_found())?;
        Ok((Self::on(adapter)?, instance, surface))
    }

    fn on(adapter: wgpu::Adapter) -> Result<Self, Box<Report>> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("grimoire"),
            required_features: adapter.features()
                & (Features::FLOAT32_FILTERABLE
                    | Features::FLOAT32_BLENDABLE
                    | Features::TIMESTAMP_QUERY
                    | Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(|cause| {
            Diagnostic::error(format!("cannot open `{}`: {cause}", adapter.get_info().name))
        })?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(explain(&error))));
        device.set_device_lost_callback(move |_, _| _ = on_loss.set(lost()));
        Ok(Self {
            max_side: device.limits().max_texture_dimension_2d,
            blitter: Arc::new(Blitter::new(&device)),
            adapter,
            device,
            queue,
            failure,
            submitting: Arc::default(),
        })
    }

    /// The API, the adapter's name, its kind and its driver, on one line.
    pub fn description(&self) -> String {
        describe_adapter(&self.adapter)
    }

    pub(super) fn has(&self, feature: Features) -> bool {
        self.device.features().contains(feature)
    }

    pub(super) fn abilities(&self, format: wgpu::TextureFormat) -> wgpu::TextureFormatFeatures {
        match self.has(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
            true => self.adapter.get_texture_format_features(format),
            false => format.guaranteed_format_features(self.device.features()),
        }
    }

    /// Clones are the same. A device that was opened again is not.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.failure, &other.failure)
    }

    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Runs calls that may fail without harm to the device. A scope catches one class of error, so there are three.
    pub(crate) fn attempt<T>(&self, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
        let scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
            .map(|class| self.device.push_error_scope(class));
        let outcome = catch_unwind(AssertUnwindSafe(work));
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        self.check()?;
        errors.first().map_or(Ok(()), |error| Err(explain(error)))?;
        outcome.map_err(|_| {
            Diagnostic::error("the translation of a shader for this adapter failed")
                .note("please report this bug")
        })
    }

    pub(super) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Runs calls in which wgpu panics if the device was lost.
    pub(crate) fn unless_lost<T>(&self, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
        let outcome = catch_unwind(AssertUnwindSafe(work));
        self.check()?;
        outcome.map_err(|_| self.failure.get_or_init(lost).clone())
    }

    pub(crate) fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<wgpu::SubmissionIndex, Diagnostic> {
        self.check()?;
        let _turn = self.submitting.read().unwrap_or_else(PoisonError::into_inner);
        self.unless_lost(|| self.queue.submit([encoder.finish()]))
    }

    pub(crate) fn configure(
        &self,
        surface: &wgpu::Surface,
        config: &wgpu::SurfaceConfiguration,
    ) -> Result<(), Diagnostic> {
        let _turn = self.submitting.write().unwrap_or_else(PoisonError::into_inner);
        self.attempt(|| surface.configure(&self.device, config))
    }

    pub(crate) fn poll(&self, how: wgpu::PollType) -> Result<(), Diagnostic> {
        self.unless_lost(|| self.device.poll(how))?
            .map(drop)
            .map_err(|_| self.failure.get_or_init(lost).clone())
    }

    /// Waits for a submission, or for all of them.
    pub(crate) fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), Diagnostic> {
        self.poll(wgpu::PollType::Wait { submission_index, timeout: None })
    }

    pub(super) fn wait_for_earlier(&self, earlier: Option<wgpu::SubmissionIndex>) -> Result<(), Diagnostic> {
        earlier.map_or(Ok(()), |earlier| self.wait(Some(earlier)))
    }
}
