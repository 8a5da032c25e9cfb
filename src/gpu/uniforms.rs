//! The values of uniforms. Each draw has a range of its own in one buffer, which is written once a frame.

use super::Gpu;
use super::store::Store;
use crate::dialect::{Meaning, SamplerMeaning};
use crate::input::{Data, Frame};
use crate::interface::{Constant, Dimension};
use crate::load::Loaded;
use crate::plan::{SCREEN, Step};
use crate::program::Feed;

const SAMPLE_RATE: f64 = 44_100.0;

pub struct Uniforms {
    pub buffer: wgpu::Buffer,
    bytes: Vec<u8>,
    /// Fixed values, which may be large tables, stay in `bytes` from the first frame on.
    has_fixed_values: bool,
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
                let size = stage.interface.constants.as_ref().map_or(0, |buffer| buffer.size_bytes as usize);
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
        let descriptor = wgpu::BufferDescriptor {
            label: Some("uniforms"),
            size: length as u64,
            usage,
            mapped_at_creation: false,
        };
        Self {
            buffer: gpu.device.create_buffer(&descriptor),
            bytes: vec![0; length],
            has_fixed_values: false,
            offsets,
        }
    }

    pub fn offsets(&self, step: usize, layer: u32) -> [usize; 2] {
        self.offsets[step][layer as usize]
    }

    pub fn write(&mut self, gpu: &Gpu, scene: &Loaded, store: &Store, frame: &Frame) {
        for (step, layers) in scene.plan.steps.iter().zip(&self.offsets) {
            for (layer, offsets) in layers.iter().enumerate() {
                let context = Context { scene, store, frame, step, layer };
                for ((stage, feeds), &offset) in step.linked.stages().iter().zip(&step.constants).zip(offsets)
                {
                    let constants = stage.interface.constants.iter().flat_map(|buffer| &buffer.constants);
                    constants
                        .zip(feeds)
                        .filter(|(_, feed)| !(self.has_fixed_values && matches!(feed, Feed::Fixed(_))))
                        .for_each(|(constant, feed)| {
                            context.write(constant, feed, &mut self.bytes[offset..])
                        });
                }
            }
        }
        self.has_fixed_values = true;
        gpu.queue.write_buffer(&self.buffer, 0, &self.bytes);
    }
}

impl Context<'_> {
    fn write(&self, constant: &Constant, feed: &Feed, range: &mut [u8]) {
        match feed {
            Feed::Fixed(numbers) => constant.write(numbers, range),
            Feed::BuiltIn(meaning) => constant.write(&self.built_in(*meaning), range),
            Feed::Resources(meaning, resources) => {
                let line = |resource: &Option<usize>| {
                    resource.map_or([0.0; 4], |resource| self.about(resource, *meaning))
                };
                let numbers: Vec<f64> = resources
                    .iter()
                    .flat_map(|resource| line(resource).into_iter().take(constant.value.width.into()))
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
        let number = match meaning {
            Meaning::Time => frame.time,
            Meaning::TimeDelta => frame.time_delta,
            Meaning::Frame => frame.number as f64,
            Meaning::FrameRate => frame.rate,
            Meaning::SampleRate => SAMPLE_RATE,
            Meaning::VertexCount => self.store.geometry(self.step.draw).1.into(),
            Meaning::CubeFace => self.layer as f64,
            Meaning::TargetSize => return [size(self.step.target)[0], size(self.step.target)[1], 1.0, 0.0],
            Meaning::TargetSizeAndAspect => return with_aspect(size(self.step.target)),
            Meaning::ScreenSizeAndAspect => return with_aspect(size(SCREEN)),
            Meaning::MousePress => return frame.mouse.uniform(false),
            Meaning::MouseClick => return frame.mouse.uniform(true),
            Meaning::Date => return [year, month, day, seconds],
            Meaning::DateFromMonth0 => return [year, month - 1.0, day, seconds],
        };
        [number, 0.0, 0.0, 0.0]
    }

    fn about(&self, resource: usize, meaning: SamplerMeaning) -> [f64; 4] {
        let (dimension, size) = match (self.scene.plan.target_of.get(&resource), &self.scene.data[resource]) {
            (Some(&target), _) => (Dimension::Plane, self.store.targets[target].size()),
            (_, Some(Data::Texels(texels))) => (texels.dimension, texels.size),
            _ => return [0.0; 4],
        };
        let [width, height, depth] = size.map(f64::from);
        match (meaning, dimension) {
            (SamplerMeaning::Time, _) | (SamplerMeaning::Size, Dimension::Cube) => [0.0; 4],
            (SamplerMeaning::IsBound, _) => [1.0; 4],
            (_, Dimension::Volume) => [width, height, depth, 0.0],
            (SamplerMeaning::Size, _) => [width, height, 1.0, 0.0],
            (SamplerMeaning::SizeAndAspect, _) => [width, height, width / height, 0.0],
        }
    }
}
