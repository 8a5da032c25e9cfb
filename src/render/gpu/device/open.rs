//! Opens a device, or wraps a device that the embedder has opened.

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, OnceLock};

use grimoire_diagnostics::Diagnostic;
use wgpu::Features;

use super::adapter::{self, AdapterChoice};
use super::failure::{Failure, explain};
use super::quirks::{self, Quirk};
use super::{Gpu, SharedState};
use crate::Result;
use crate::render::code;
use crate::render::gpu::post::blit::Blitter;
use crate::render::gpu::submit::tracker::SubmissionTracker;

impl Gpu {
    /// Opens a device that needs no display.
    ///
    /// # Errors
    ///
    /// If no adapter matches the choice, or the best match cannot be opened.
    pub fn open(choice: &AdapterChoice) -> Result<Self> {
        let mut candidates = choice.candidates(&wgpu::InstanceDescriptor::new_without_display_handle);
        let best = candidates.next().ok_or_else(|| choice.none_found())?;
        Self::open_adapter(best.adapter, Vec::new())
    }

    /// Opens a device that can draw to a window.
    pub(crate) fn open_for<W>(
        choice: &AdapterChoice,
        display: impl wgpu::wgt::WgpuHasDisplayHandle + Clone,
        window: Arc<W>,
    ) -> Result<(Self, wgpu::Instance, wgpu::Surface<'static>)>
    where
        W: wgpu::DisplayAndWindowHandle + 'static,
    {
        let describe = || wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display.clone()));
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
            return Ok((Self::open_adapter(candidate.adapter, warnings)?, candidate.instance, surface));
        }
        Err(choice.none_found().into())
    }

    /// Draws on a device that the caller has opened. The caller's error handler and device-lost callback stay
    /// in place.
    ///
    /// The device may have any features and limits. Request [`Self::wanted_features`] to avoid fallbacks such
    /// as 16-bit floats in place of 32-bit ones.
    ///
    /// # Errors
    ///
    /// If `GRIMOIRE_QUIRKS` names something that is not a quirk.
    pub fn from_device(adapter: &wgpu::Adapter, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        Self::assemble(adapter.clone(), device.clone(), queue.clone(), Vec::new())
    }

    /// The optional features of an adapter that scenes can use.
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

    /// The second device of [`Quirk::CompileAhead`], which opens at the first call. `None` without that quirk.
    pub(crate) fn device_for_compiling(&self) -> Option<&Self> {
        let open = || {
            self.has_quirk(Quirk::CompileAhead).then(|| Self::open_adapter(self.adapter.clone(), Vec::new()))
        };
        self.shared.device_for_compiling.get_or_init(|| open()?.ok()).as_ref()
    }

    fn open_adapter(adapter: wgpu::Adapter, mut warnings: Vec<Diagnostic>) -> Result<Self> {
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
            shared: Arc::new(SharedState {
                quirks,
                warnings,
                failure: Arc::default(),
                tracker,
                submit_lock: Mutex::default(),
                calls_in_driver: AtomicUsize::new(0),
                dispatch_counter_pipeline: OnceLock::new(),
                native_points: OnceLock::new(),
                device_for_compiling: OnceLock::new(),
                alive: Arc::default(),
            }),
        })
    }
}
