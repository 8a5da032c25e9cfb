//! Optimises the window's scenes on a thread of its own.
//!
//! An edit of one pass would compile its whole group of merged passes again. So a save is shown as it is written, which is
//! as soon as can be, and the optimised form takes over once the saves have paused.

use std::sync::{Arc, Weak};
use std::time::Duration;

use crossbeam_channel::{Sender, unbounded};
use grimoire_glsl::on_large_stack;

use super::{BuildNews, DeviceSlot, Shared};
use crate::build::Scene;
use crate::render::gpu::{Gpu, Pipelines};
use crate::render::pipelines_for;

/// How long a scene must stay unchanged before it is optimised.
pub const QUIET_TIME: Duration = Duration::from_secs(1);

pub(super) struct OptimizerJob {
    /// The slot's number.
    pub number: usize,
    pub scene: Scene,
    pub device: Weak<DeviceSlot>,
}

/// The pipelines of a scene's optimised form.
pub struct Optimized {
    pub scene: Scene,
    pub pipelines: Pipelines,
    /// Keep this field last: fields drop in order, and the device must outlive the pipelines.
    pub gpu: Gpu,
}

/// Starts the thread, which ends when every sender of jobs is gone.
pub(super) fn start(shared: Arc<Shared>) -> Sender<OptimizerJob> {
    let (sender, jobs) = unbounded::<OptimizerJob>();
    std::thread::spawn(move || {
        on_large_stack(move || {
            for job in jobs {
                let number = job.number;
                if let Some(optimized) = job.run(&shared) {
                    shared.report(None, BuildNews::Optimized(number, Box::new(optimized)));
                }
            }
        });
    });
    sender
}

impl OptimizerJob {
    /// `None` if there is no device, or the scene stays as it is written.
    fn run(self, shared: &Shared) -> Option<Optimized> {
        let slot = self.device.upgrade()?;
        let mut device = slot.lock().clone()?;
        device.optimized.learn_from(&device.picture);
        let options = shared.options.run.with_size([1, 1]);
        let pipelines = pipelines_for(&device.gpu, &self.scene, &options, &device.optimized).ok()?;
        pipelines.optimized.as_ref()?;
        if pipelines.new_count > 0 {
            let size = shared.facts.lock().size;
            device.compile_ahead(&self.scene, options, size);
        }
        slot.lock().as_mut().filter(|current| current.gpu.is(&device.gpu))?.optimized = pipelines.clone();
        Some(Optimized { scene: self.scene, pipelines, gpu: device.gpu.clone() })
    }
}
