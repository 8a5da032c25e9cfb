//! The values of uniforms. Each draw has a range of its own in one buffer, which is written once a frame.

use super::Gpu;
use super::store::{Facts, Store};
use crate::dialect::{Meaning, SamplerMeaning};
use crate::input::Frame;
use crate::input::media::{SAMPLE_RATE, sample_at};
use crate::interface::{Constant, Dimension};
use crate::load::Loaded;
use crate::plan::{SCREEN, Step};
use crate::program::Feed;

pub struct Uniforms {
    pub buffer: wgpu::Buffer,
    /// Fixed values, which may be large tables, are put here once.
    bytes: Vec<u8>,
    belt: wgpu::util::StagingBelt,
    /// Where the range starts, by step, then layer of its target, then stage.
    offsets: Vec<Vec<[usize; 2]>>,
}

struct Context<'a> {
    scene: &'a Loaded,
    store: &'a Store,
    frame: &'a Frame,
    step: &'a Step,
    layer: usize,
}

impl Uniforms {
    pub fn new(gpu: &Gpu, scene: &Loaded, store: &Store) -> Self {
        let alignment = gpu.device.limits().min_uniform_buffer_offset_alignment as usize;
        let mut length = 0;
        let mut place = |step: &Step| {
            step.linked.stages().map(|stage| {
                let size = stage.interface.constant_buffer().map_or(0, |buffer| buffer.size_bytes as usize);
                length += size.next_multiple_of(alignment);
                length - size.next_multiple_of(alignment)
            })
        };
        let offsets = scene
            .plan
            .steps
            .iter()
            .map(|step| (0..store.targets[step.target].size()[2]).map(|_| place(step)).collect())
            .collect();
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let (buffer, belt) = (
            gpu.buffer("uniforms", length as u64, usage),
            wgpu::util::StagingBelt::new(gpu.device.clone(), 0),
        );
        let mut uniforms = Self { buffer, bytes: vec![0; length], belt, offsets };
        uniforms.visit(scene, |_, _, constant, feed, range| {
            if let Feed::Fixed(numbers) = feed {
                constant.write(numbers, range);
            }
        });
        uniforms
    }

    pub fn offsets(&self, step: usize, layer: u32) -> [usize; 2] {
        self.offsets[step][layer as usize]
    }

    /// Gives each constant with its step, the layer of the target, its feed, and the range that holds it.
    fn visit(&mut self, scene: &Loaded, mut visit: impl FnMut(&Step, usize, &Constant, &Feed, &mut [u8])) {
        for (step, layers) in scene.plan.steps.iter().zip(&self.offsets) {
            for (layer, offsets) in layers.iter().enumerate() {
                for ((stage, feeds), &offset) in step.linked.stages().iter().zip(&step.constants).zip(offsets)
                {
                    for (constant, feed) in stage.interface.constants().zip(feeds) {
                        visit(step, layer, constant, feed, &mut self.bytes[offset..]);
                    }
                }
            }
        }
    }

    /// Replaces a fixed value.
    pub fn set(&mut self, scene: &Loaded, name: &str, numbers: &[f64]) {
        self.visit(scene, |_, _, constant, _, range| {
            if constant.name == name {
                constant.write(numbers, range);
            }
        });
    }

    pub fn write(
        &mut self,
        scene: &Loaded,
        store: &Store,
        frame: &Frame,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        self.visit(scene, |step, layer, constant, feed, range| {
            Context { scene, store, frame, step, layer }.write(constant, feed, range);
        });
        let Some(size) = wgpu::BufferSize::new(self.bytes.len() as u64) else { return };
        let slice = self.belt.allocate(size, wgpu::BufferSize::MIN);
        slice.get_mapped_range_mut().into_iter().for_each(|mut mapped| mapped.copy_from_slice(&self.bytes));
        encoder.copy_buffer_to_buffer(slice.buffer(), slice.offset(), &self.buffer, 0, size.get());
        self.belt.finish_and_recall_on_submit(encoder);
    }
}

impl Context<'_> {
    fn write(&self, constant: &Constant, feed: &Feed, range: &mut [u8]) {
        match feed {
            Feed::Fixed(_) => {}
            Feed::BuiltIn(meaning) => constant.write(&self.built_in(*meaning), range),
            Feed::Resources(meaning, resources) => {
                let line = |resource: &Option<usize>| {
                    resource.map_or([0.0; 4], |resource| self.about(resource, *meaning))
                };
                let numbers: Vec<f64> = resources
                    .iter()
                    .flat_map(|resource| line(resource).into_iter().take(constant.ty.line().width.into()))
                    .collect();
                constant.write(&numbers, range);
            }
        }
    }

    fn built_in(&self, meaning: Meaning) -> [f64; 4] {
        let frame = self.frame;
        let size = |target: usize| self.store.targets[target].size().map(f64::from);
        let with_aspect = |[width, height, _]: [f64; 3]| [width, height, width / height, 0.0];
        let [year, month, day, seconds] = frame.date_parts();
        let pointer = |scaled: fn(f64, f64) -> f64, at_rest: f64| {
            let [x, y] = [0, 1].map(|axis| {
                frame.mouse.pointer.map_or(at_rest, |pointer| scaled(pointer[axis], size(SCREEN)[axis]))
            });
            [x, y, 0.0, 0.0]
        };
        let number = match meaning {
            Meaning::Time => frame.time,
            Meaning::TimeDelta => frame.time_delta,
            Meaning::Frame => frame.number as f64,
            Meaning::FrameRate => frame.rate,
            Meaning::SampleRate => SAMPLE_RATE.into(),
            Meaning::SampleOffset => sample_at(frame.time) as f64,
            Meaning::VertexCount => self.store.geometry(self.step.draw).1.into(),
            Meaning::CornerTurn => self.store.corner_turn as f64,
            Meaning::CubeFace => self.layer as f64,
            Meaning::TargetSize => return [size(self.step.target)[0], size(self.step.target)[1], 1.0, 0.0],
            Meaning::TargetSizeAndAspect => return with_aspect(size(self.step.target)),
            Meaning::ScreenSizeAndAspect => return with_aspect(size(SCREEN)),
            Meaning::SurfaceSize => {
                return [size(self.step.target)[0] / size(self.step.target)[1], 1.0, 0.0, 0.0];
            }
            Meaning::Pointer => return pointer(|pixel, _| pixel, 0.0),
            Meaning::PointerFrom0To1 => return pointer(|pixel, side| pixel / side, 0.5),
            Meaning::PointerFromMinus1To1 => return pointer(|pixel, side| 2.0 * pixel / side - 1.0, 0.0),
            Meaning::ClearColour => return self.step.clear_colour,
            Meaning::MousePress => return frame.mouse.uniform(false),
            Meaning::MouseClick => return frame.mouse.uniform(true),
            Meaning::Date => return [year, month, day, seconds],
            Meaning::DateFromMonth0 => return [year, month - 1.0, day, seconds],
        };
        [number, 0.0, 0.0, 0.0]
    }

    fn about(&self, resource: usize, meaning: SamplerMeaning) -> [f64; 4] {
        let drawn = self
            .scene
            .plan
            .target_of
            .get(&resource)
            .map(|&target| Facts::still(Dimension::Plane, self.store.targets[target].size()));
        let Some(Facts { dimension, size, time, pixel_aspect }) =
            drawn.or_else(|| self.store.facts(resource))
        else {
            return [0.0; 4];
        };
        let [width, height, depth] = size.map(f64::from);
        match (meaning, dimension) {
            (SamplerMeaning::Time, _) => [time; 4],
            (SamplerMeaning::Size, Dimension::Cube) => [0.0; 4],
            (SamplerMeaning::IsBound, _) => [1.0; 4],
            (_, Dimension::Volume) => [width, height, depth, 0.0],
            (SamplerMeaning::Size, _) => [width, height, 1.0, 0.0],
            (SamplerMeaning::SizeAndAspect, _) => [width, height, pixel_aspect * width / height, 0.0],
        }
    }
}
