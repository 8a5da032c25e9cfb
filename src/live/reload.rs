//! Builds the scene on a thread of its own, at the start and after each edit.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use winit::event_loop::EventLoopProxy;

use super::watch::Watch;
use super::{Event, Options};
use crate::gpu::{Gpu, Pipelines, RenderOptions, Synth};
use crate::load::{Loader, Scene};
use crate::source::Report;

/// A file may be missing or half written for a moment, so a failure stands only if no further change comes in this time.
const GRACE: Duration = Duration::from_millis(120);

pub type Outcome = Result<Built, Box<Report>>;

/// All of a scene that is slow to make.
pub struct Built {
    pub gpu: Gpu,
    pub scene: Scene,
    pub pipelines: Pipelines,
    pub synth: Option<Synth>,
    pub took: Duration,
}

pub struct Reloader(Arc<Mutex<Gpu>>);

struct Builder {
    loader: Loader,
    options: RenderOptions,
    gpu: Gpu,
    /// Of the picture, and of the sound.
    pipelines: [Pipelines; 2],
}

impl Builder {
    fn build(&mut self, gpu: Gpu) -> Outcome {
        let started = Instant::now();
        if !gpu.is(&self.gpu) {
            (self.gpu, self.pipelines) = (gpu.clone(), Default::default());
        }
        let (scene, [picture, sound]) = (self.loader.load()?, &mut self.pipelines);
        *picture = picture.follow(&gpu, &scene, &self.options)?;
        let synth = scene.0.sound.as_ref().map(|scene| Synth::new(&gpu, scene, sound)).transpose()?;
        Ok(Built { gpu, scene, pipelines: picture.clone(), synth, took: started.elapsed() })
    }
}

impl Reloader {
    pub fn start(options: &Options, gpu: &Gpu, proxy: EventLoopProxy<Event>) -> Self {
        let current = Arc::new(Mutex::new(gpu.clone()));
        let mut builder = Builder {
            loader: Loader::new(&options.path, &options.load),
            // Pipelines do not depend on the size, which is checked when they are taken into use.
            options: RenderOptions { size: [1, 1], ..options.render },
            gpu: gpu.clone(),
            pipelines: Default::default(),
        };
        let shared = Arc::downgrade(&current);
        std::thread::spawn(move || {
            let mut watch = Watch::new();
            while let Some(gpu) =
                shared.upgrade().map(|gpu| gpu.lock().unwrap_or_else(PoisonError::into_inner).clone())
            {
                let outcome = builder.build(gpu);
                let has_failed = outcome.is_err();
                let mut unsent = Some(outcome);
                let send = |outcome| _ = proxy.send_event(Event::Built(Box::new(outcome)));
                unsent.take_if(|_| !has_failed).map(send);
                watch.follow(builder.loader.stamps(), has_failed);
                if !(has_failed && watch.wait(Some(Instant::now() + GRACE))) {
                    unsent.map(send);
                    watch.wait(None);
                }
            }
        });
        Self(current)
    }

    /// It takes effect with the next edit.
    pub fn use_device(&self, gpu: &Gpu) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = gpu.clone();
    }
}
