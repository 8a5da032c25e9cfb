//! Optimises the window's scenes on a thread of its own.
//!
//! An edit of one pass would compile its whole group of merged passes again. So a save is shown as it is written, which is
//! as soon as can be, and the optimised form takes over once the saves have paused.

use std::sync::Weak;
use std::time::Duration;

use crossbeam_channel::{Sender, unbounded};
use grimoire_glsl::on_large_stack;
use winit::event_loop::EventLoopProxy;

use super::UserEvent;
use super::reload::{DeviceSlot, lock};
use crate::build::Scene;
use crate::render::gpu::{Gpu, Pipelines, RunOptions};
use crate::render::pipelines_for;

/// How long a scene must stay unchanged before it is optimised.
pub const QUIET_TIME: Duration = Duration::from_secs(1);

pub struct OptimizerJob {
    /// The scene's index in the compositor.
    pub number: usize,
    pub scene: Scene,
    pub options: RunOptions,
    pub slot: Weak<DeviceSlot>,
}

/// The pipelines of a scene's optimised form.
pub struct Optimized {
    pub scene: Scene,
    pub pipelines: Pipelines,
    /// Keep this field last: fields drop in order, and the device must outlive the pipelines.
    pub gpu: Gpu,
}

/// Starts the thread, which ends when every sender of jobs is gone.
pub fn start(proxy: &EventLoopProxy<UserEvent>) -> Sender<OptimizerJob> {
    let (sender, jobs) = unbounded::<OptimizerJob>();
    let proxy = proxy.clone();
    std::thread::spawn(move || {
        on_large_stack(move || {
            for job in jobs {
                let number = job.number;
                if let Some(optimized) = job.run() {
                    // Sending fails only once the window is closed.
                    _ = proxy.send_event(UserEvent::Optimized(number, Box::new(optimized)));
                }
            }
        });
    });
    sender
}

impl OptimizerJob {
    /// `None` if there is no device, or the scene stays as it is written.
    fn run(self) -> Option<Optimized> {
        let slot = self.slot.upgrade()?;
        let mut device = lock(&slot).clone()?;
        device.optimized.learn_from(&device.picture);
        let pipelines = pipelines_for(&device.gpu, &self.scene, &self.options, &device.optimized).ok()?;
        pipelines.optimized.as_ref()?;
        lock(&slot).as_mut().filter(|current| current.gpu.is(&device.gpu))?.optimized = pipelines.clone();
        Some(Optimized { scene: self.scene, pipelines, gpu: device.gpu.clone() })
    }
}
