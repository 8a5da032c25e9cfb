//! Encodes one step, with bind groups that are made once for each arrangement of the textures that it reads.

use std::collections::HashMap;
use std::time::Duration;

use wgpu::BindingResource;

use super::failure::Drawn;
use super::pipeline::Pipeline;
use super::quirks::Quirk;
use super::store::Store;
use super::uniforms::Uniforms;
use super::{Commands, Gpu, Work};
use crate::glsl::Primitive;
use crate::interface::ResourceKind;
use crate::plan::{Origin, Read, Step};
use crate::scene::Filter;

pub struct Pass {
    /// The position of its step in the plan.
    pub index: usize,
    pub drawn: Drawn,
    pipeline: Pipeline,
    /// For each layer of the target, by which set of each texture that the pass reads is the latest.
    bind_groups: HashMap<Vec<bool>, Vec<wgpu::BindGroup>>,
    arrangement: Vec<bool>,
}

impl Pass {
    pub fn new(index: usize, step: &Step, pipeline: Pipeline) -> Self {
        let drawn = Drawn { label: step.label.as_str().into(), first_time: Duration::ZERO };
        Self { index, drawn, pipeline, bind_groups: HashMap::new(), arrangement: Vec::new() }
    }

    /// To be called when a texture has been replaced.
    pub fn unbind(&mut self) {
        self.bind_groups.clear();
    }

    pub fn encode(
        &mut self,
        gpu: &Gpu,
        step: &Step,
        turn: u32,
        store: &mut Store,
        uniforms: &Uniforms,
        commands: &mut Commands,
    ) {
        commands.work = Some(Work::Mipmaps(self.index));
        self.arrangement.clear();
        for &read in step.reads.iter().flatten() {
            store.prepare_to_read(read, commands);
            self.arrangement.push(
                matches!(read.origin, Origin::Target { target, .. } if store.targets[target].latest == 1),
            );
        }
        if !self.bind_groups.contains_key(&self.arrangement) {
            let layers = 0..store.targets[step.target].size()[2];
            let groups = layers.map(|layer| self.bind_group(gpu, step, store, uniforms, layer)).collect();
            self.bind_groups.insert(self.arrangement.clone(), groups);
        }
        commands.work = Some(Work::Step(self.index));
        let (colour, depth) = (step.colour.clear_on(turn), step.depth.clear_on(turn));
        store.targets[step.target].hand_over(step.handover, colour.is_none(), commands);
        for (group, layer) in self.bind_groups[&self.arrangement].iter().zip(0..) {
            let mark = commands.announce(self.drawn.clone());
            let mut pass = store.targets[step.target].begin(&step.label, layer, colour, depth, commands);
            let (vertex_buffer, vertices, instances) = store.geometry(step.draw);
            pass.set_pipeline(&self.pipeline.raw);
            pass.set_bind_group(0, group, &[]);
            vertex_buffer.inspect(|buffer| pass.set_vertex_buffer(0, buffer.slice(..)));
            let assembly = step.linked.assembly;
            match store.quads.as_ref().filter(|_| assembly.primitive == Primitive::Quads) {
                Some(quads) => quads.draw(&mut pass, assembly.drawn_vertices(vertices), instances),
                None => pass.draw(0..assembly.drawn_vertices(vertices), 0..instances),
            }
            if let Some((marker, number)) = self.pipeline.marker.as_ref().zip(mark) {
                marker.draw(&mut pass, number);
            }
        }
    }

    fn bind_group(
        &self,
        gpu: &Gpu,
        step: &Step,
        store: &Store,
        uniforms: &Uniforms,
        layer: u32,
    ) -> wgpu::BindGroup {
        let (mut entries, mut textures, mut next_sampler) = (Vec::new(), step.textures(), None);
        for (stage, offset) in step.linked.stages().into_iter().zip(uniforms.offsets(self.index, layer)) {
            for resource in &stage.interface.resources {
                let bound = match &resource.kind {
                    ResourceKind::ConstantBuffer { layout } => {
                        let size = wgpu::BufferSize::new(layout.size_bytes.into());
                        Some(BindingResource::Buffer(wgpu::BufferBinding {
                            buffer: &uniforms.buffer,
                            offset: offset as u64,
                            size,
                        }))
                    }
                    ResourceKind::Texture(texture) => textures.next().map(|(_, read)| {
                        next_sampler = Some(store.sampler(read));
                        let image = store.image(read, texture.dimension);
                        BindingResource::TextureView(image.view(sees_mipmaps(gpu, step, read)))
                    }),
                    ResourceKind::Sampler => next_sampler.map(BindingResource::Sampler),
                };
                entries.extend(bound.map(|bound| wgpu::BindGroupEntry {
                    binding: resource.provenance.binding,
                    resource: bound,
                }));
            }
        }
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&step.label),
            layout: &self.pipeline.layout,
            entries: &entries,
        })
    }
}

fn sees_mipmaps(gpu: &Gpu, step: &Step, read: Option<Read>) -> bool {
    let Some(read) = read else { return false };
    let is_mipmapped = |read: &Read| read.sampling.filter == Filter::Mipmap;
    let mut of_same_texture = step.reads.iter().flatten().filter(|other| other.origin == read.origin);
    is_mipmapped(&read) || gpu.has_quirk(Quirk::ShareLevels) && of_same_texture.any(is_mipmapped)
}
