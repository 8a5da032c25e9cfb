//! Builds the scene on a thread of its own, at the start and after each edit.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use winit::event_loop::EventLoopProxy;

use super::watch::Watch;
use super::{Event, Options};
use crate::gpu::{Gpu, Pipelines, RenderOptions};
use crate::load::{Loader, Scene};
use crate::render::{Synth, prepare};
use crate::source::Report;

/// A file may be missing or half written for a moment, so a failure stands only if no further change comes in this time.
const GRACE: Duration = Duration::from_millis(120);
const PAUSE_FOR_DEVICE: Duration = Duration::from_millis(20);

pub type Outcome = Result<Built, Box<Report>>;

/// All of a scene that is slow to make.
pub struct Built {
    pub gpu: Gpu,
    pub scene: Scene,
    pub pipelines: Pipelines,
    pub synth: Option<Synth>,
    pub took: Duration,
}

/// All that the thread keeps of a device between builds.
struct OnDevice {
    picture: Pipelines,
    sound: Pipelines,
    gpu: Gpu,
}

/// It is empty while the window has no device.
type Slot = Mutex<Option<OnDevice>>;

pub struct Reloader(Arc<Slot>);

struct Builder {
    loader: Loader,
    options: RenderOptions,
    slot: Weak<Slot>,
}

impl Builder {
    fn run(mut self, proxy: &EventLoopProxy<Event>) {
        // It fails once the window is closed.
        let send = |outcome| _ = proxy.send_event(Event::Built(Box::new(outcome)));
        let mut watch = Watch::new();
        while let Some(outcome) = self.build_when_possible() {
            if outcome.is_ok() {
                send(outcome);
                watch.follow(self.loader.stamps(), false);
            } else {
                watch.follow(self.loader.stamps(), true);
                let has_changed_again = watch.wait(Some(Instant::now() + GRACE));
                if has_changed_again {
                    continue;
                }
                send(outcome);
            }
            watch.wait(None);
        }
    }

    /// `None` once the window is closed.
    fn build_when_possible(&mut self) -> Option<Outcome> {
        loop {
            let slot = self.slot.upgrade()?;
            if let Some(device) = &mut *slot.lock().unwrap_or_else(PoisonError::into_inner) {
                return Some(self.build(device));
            }
            std::thread::sleep(PAUSE_FOR_DEVICE);
        }
    }

    fn build(&mut self, device: &mut OnDevice) -> Outcome {
        let started = Instant::now();
        let scene = self.loader.load()?;
        device.picture = prepare(&device.gpu, &scene, &self.options, &device.picture)?;
        let synth = match scene.sound() {
            Some(sound) => Some(Synth::new(&device.gpu, sound, &mut device.sound)?),
            None => None,
        };
        let pipelines = device.picture.clone();
        Ok(Built { gpu: device.gpu.clone(), scene, pipelines, synth, took: started.elapsed() })
    }
}

impl Reloader {
    pub fn start(options: &Options, gpu: &Gpu, proxy: EventLoopProxy<Event>) -> Self {
        let reloader = Self(Arc::default());
        reloader.use_device(Some(gpu));
        let builder = Builder {
            loader: Loader::new(&options.path, &options.load),
            // Pipelines do not depend on the size, which is checked when they are taken into use.
            options: RenderOptions { size: [1, 1], ..options.render },
            slot: Arc::downgrade(&reloader.0),
        };
        std::thread::spawn(move || builder.run(&proxy));
        reloader
    }

    /// It lets go of the earlier device at once, and builds on the new one at the next edit.
    pub fn use_device(&self, gpu: Option<&Gpu>) {
        let fresh = |gpu: &Gpu| OnDevice {
            picture: Pipelines::default(),
            sound: Pipelines::default(),
            gpu: gpu.clone(),
        };
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = gpu.map(fresh);
    }
}
