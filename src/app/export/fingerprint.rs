//! The fingerprint of an export: a hash that changes with whatever can change a frame, and not with comments or the files' paths.
//!
//! Structs are taken apart field by field and enums variant by variant, so that a new field or variant does not compile until
//! someone has decided whether it counts. Values are hashed in postcard's encoding, which has no names, so renaming a type or a
//! field changes no fingerprint.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Weak};

use grimoire_media::decode::stream::files_of;
use grimoire_media::decode::{Media, MediaLocation, MediaSource, array};
use grimoire_media::encode::PictureFormat;
use grimoire_media::texels::Texels;
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use super::Job;
use crate::build::Scene;
use crate::build::compile::UniformSource;
use crate::build::data::{Data, linked_files};
use crate::build::plan::{Contents, Dispatch, Draw, Origin, PassNode, Plan, Work};
use crate::render::gpu::RenderOptions;
use crate::render::{Inputs, built_in_value};
use crate::scene::ResourceKind;
use crate::scene::handle::ResourceId;

/// Media that are longer than this many blocks are only sampled, since reading them could take longer than drawing.
const MEDIA_BLOCKS: u64 = 256;
const BLOCK_BYTES: u64 = 64 << 10;

pub struct Fingerprint {
    hash: Hash,
    size: [u32; 2],
    /// The first frame's inputs, which count only through the uniforms that they give.
    inputs: Inputs,
    multisamples: u32,
    /// The edits in a take share their data, which is hashed once.
    known_data: Vec<(Weak<Data>, u64)>,
}

#[derive(Default)]
struct Hash(Xxh3);

impl Fingerprint {
    pub fn new(job: &Job, options: RenderOptions) -> Self {
        let Job {
            size,
            clock,
            keeps_alpha,
            colorspace,
            metadata,
            quality,
            dpi,
            sampling,
            warm_up_seconds: _,
            loop_fade_seconds: _,
            // These follow from the scene.
            buffer_size: _,
            variant: _,
            // The files of two kinds differ in their names, or else in their depth, which the options have.
            kind: _,
            // These choose the frames and their files, and change no pixel.
            path: _,
            names: _,
            frames: _,
            shard: _,
            skips_existing: _,
            overwrites: _,
            is_in_batch: _,
            references: _,
            compression: _,
            tile_side: _,
            may_pad: _,
            // Shards may run on different machines.
            device_arguments: _,
        } = job;
        // The optimiser changes a picture no more than another adapter would.
        let RenderOptions {
            samples,
            is_float,
            size: _,
            max_memory_bytes: _,
            skips_unchanged: _,
            optimizes: _,
        } = job.render_options(options);
        let mut hash = Hash::default();
        hash.add((size, clock.rate, clock.start, is_float, keeps_alpha, quality, dpi, sampling));
        hash.add((
            colorspace,
            metadata,
            job.warm_up(),
            job.kind.picture_format() == Some(PictureFormat::Exr16),
        ));
        hash.add(job.loop_fade().map(|fade| (fade.frames, fade.length)));
        Self {
            hash,
            size: *size,
            inputs: clock.frame(0).into(),
            multisamples: samples,
            known_data: Vec::new(),
        }
    }

    pub fn number(&self) -> u64 {
        self.hash.0.digest()
    }

    /// Adds the whole file of a take, and the names of the uniforms that `--set` overrides in it.
    pub fn add_take(&mut self, path: &Path, overridden: &[String]) {
        // The take's reader reports a file that cannot be read.
        _ = self.hash.add_sample(path, u64::MAX);
        self.hash.add(overridden);
    }

    pub fn add_scene(&mut self, scene: &Scene) {
        let plan = scene.plan();
        let mut resources = BTreeSet::new();
        for target in plan.targets.iter().filter(|target| target.is_needed) {
            self.hash.add((&target.buffer, target.buffer.start.resets_on_change));
            resources.extend(target.resource);
        }
        for output in &plan.outputs {
            self.hash.add((&output.name, output.target, output.attachment));
        }
        for node in plan.nodes.iter().filter(|node| node.is_needed) {
            self.hash.add_node(node);
            for read in &node.reads {
                if let Origin::Data(resource) = read.origin {
                    resources.insert(resource);
                }
            }
            for (_, source) in node.stages.iter().flat_map(|stage| stage.constants()) {
                resources.extend(self.add_uniform_source(source, plan, node));
            }
        }
        for resource in resources {
            if let Contents::Drawn(target) = plan.resources[resource].contents {
                self.hash.add(&plan.targets[target].buffer);
            }
            if let Some(data) = &scene.data()[resource] {
                self.add_data(data);
                self.add_animation(&scene.resources()[resource].kind, data);
            }
        }
        for deck in &plan.decks {
            self.hash.add(deck.placement.as_ref().map(|placement| (placement.parent, &placement.size)));
            if let Some(period) = deck.period {
                self.hash.add(period);
            }
        }
        if plan.can_multisample_any() {
            self.hash.add(self.multisamples);
        }
    }

    /// Returns the resources that the uniform's value depends on.
    fn add_uniform_source(
        &mut self,
        source: &UniformSource,
        plan: &Plan,
        node: &PassNode,
    ) -> Vec<ResourceId> {
        self.hash.add(source);
        match source {
            UniformSource::BuiltIn(semantic) => {
                self.hash.add(built_in_value(*semantic, plan, node, &self.inputs, self.size));
                Vec::new()
            }
            UniformSource::Level(resource) | UniformSource::Model(resource, _) => vec![*resource],
            UniformSource::Resources(_, resources) => resources.iter().flatten().copied().collect(),
            UniformSource::Camera(_) => {
                plan.nodes.iter().filter_map(|node| node.draw()?.geometry.model).collect()
            }
            UniformSource::Fixed(_)
            | UniformSource::Keyed(_)
            | UniformSource::Beats(_)
            | UniformSource::Iteration
            | UniformSource::Supplied(_)
            | UniformSource::Size(_) => Vec::new(),
        }
    }

    /// The poses of a model cannot all be hashed, so the files that they come from are.
    fn add_animation(&mut self, kind: &ResourceKind, data: &Data) {
        let (ResourceKind::Model { file, options }, Data::Mesh(mesh)) = (kind, data) else { return };
        self.hash.add(mesh.camera(0.0).map(|camera| format!("{camera:?}")));
        if mesh.is_animated() {
            self.hash.add(format!("{:?}", (&options.animation, &options.camera, options.plays_once)));
            for path in std::iter::once(file.path.clone()).chain(linked_files(kind)) {
                _ = self.hash.add_sample(&path, MEDIA_BLOCKS);
            }
        }
    }

    fn add_data(&mut self, data: &Arc<Data>) {
        self.known_data.retain(|(known, _)| known.strong_count() > 0);
        let known = self.known_data.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(data));
        let number = known.map(|(_, number)| *number).unwrap_or_else(|| {
            let mut hash = Hash::default();
            hash.add_data(data, self.size);
            self.known_data.push((Arc::downgrade(data), hash.0.digest()));
            hash.0.digest()
        });
        self.hash.add(number);
    }
}

/// `None` for a file, which counts by its contents and not by its path.
fn address_of(location: &MediaLocation) -> Option<&str> {
    match location {
        MediaLocation::Uri(address) => Some(address),
        MediaLocation::File(_) => None,
    }
}

impl Hash {
    fn add(&mut self, value: impl Serialize) {
        self.0.update(&postcard::to_stdvec(&value).expect("these values have no maps of unknown length"));
    }

    fn add_node(&mut self, node: &PassNode) {
        let PassNode {
            deck,
            writes,
            target,
            stages,
            work,
            iterations,
            iteration_limit,
            parameters: _,
            layers,
            reads: _,
            number: _,
            label: _,
            file: _,
            span: _,
            dialect: _,
            is_needed: _,
            feeds_state: _,
        } = node;
        self.add((deck, writes, target, iterations, iteration_limit, layers));
        for stage in stages {
            self.add(&*stage.code.translation.text);
            self.add((&stage.bindings, &stage.memory));
        }
        match work {
            Work::Draw(Draw {
                geometry,
                colour,
                clear_colour,
                depth,
                blend,
                depth_test,
                linked: _,
                preshader: _,
                assembly: _,
                replaces_every_pixel: _,
            }) => {
                self.add((geometry, colour, clear_colour, depth, blend, depth_test));
            }
            Work::Dispatch(Dispatch { extent, linked: _, span: _ }) => self.add(extent),
            Work::Copy => self.add("copy"),
            Work::CopyScreen => self.add("copy screen"),
        }
    }

    fn add_texels(&mut self, Texels { dimension, size, channels, precision, bytes }: &Texels) {
        self.add((dimension, size, channels, precision));
        self.0.update(bytes);
    }

    fn add_data(&mut self, data: &Data, screen: [u32; 2]) {
        match data {
            Data::Texels(texels) => self.add_texels(texels),
            Data::Scalable(picture) => self.add_texels(&picture.draw_within(screen)),
            Data::Lut(lut) => {
                for table in lut.cube.iter().chain(&lut.curves) {
                    self.add_texels(&table.texels);
                }
            }
            Data::Array(array) => {
                self.add(&array.shape);
                self.0.update(match &array.values {
                    array::Values::Floats(floats) => bytemuck::cast_slice(floats),
                    array::Values::Doubles(doubles) => bytemuck::cast_slice(doubles),
                    array::Values::Integers(integers) => bytemuck::cast_slice(integers),
                });
            }
            Data::Mesh(mesh) => {
                for part in &mesh.parts {
                    self.add(part.primitive);
                    self.0.update(bytemuck::cast_slice(&part.vertices));
                }
            }
            Data::Keyboard { has_releases } => self.add(("keyboard", has_releases)),
            Data::Touch => self.add("touch"),
            Data::Media(media) => self.add_media(media),
        }
    }

    fn add_media(&mut self, media: &Media) {
        let Media {
            source,
            flip_v,
            colorspace,
            bands,
            history,
            layout,
            cut,
            band,
            is_muted: _,
            volume: _,
            is_optional: _,
        } = media;
        self.add((flip_v, colorspace, bands, history, layout, cut, band));
        match source {
            MediaSource::Video(location) => self.add(("video", address_of(location))),
            MediaSource::Audio(location) => self.add(("audio", address_of(location))),
            MediaSource::Pipeline(description) => self.add(("pipeline", description)),
            MediaSource::Sequence(sequence) => self.add(("sequence", sequence.rate)),
            MediaSource::Webcam => self.add("webcam"),
            MediaSource::Microphone => self.add("microphone"),
            MediaSource::Placeholder { is_audio } => self.add(("placeholder", is_audio)),
        }
        let files = files_of(media);
        if let MediaSource::Sequence(sequence) = source {
            self.add(Vec::from_iter(sequence.files().unwrap_or_default().into_keys()));
        }
        for file in &files {
            self.add(file.metadata().map(|metadata| metadata.len()).ok());
        }
        let blocks_each = (MEDIA_BLOCKS / files.len().max(1) as u64).max(1);
        let stride = files.len().div_ceil(MEDIA_BLOCKS as usize).max(1);
        for file in files.iter().step_by(stride).filter(|file| file.is_file()) {
            // A file that cannot be read is reported when it is played.
            _ = self.add_sample(file, blocks_each);
        }
    }

    fn add_sample(&mut self, path: &Path, blocks: u64) -> io::Result<()> {
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        for start in (0..length).step_by(length.div_ceil(blocks).max(BLOCK_BYTES) as usize) {
            let mut block = Vec::new();
            file.seek(SeekFrom::Start(start))?;
            file.by_ref().take(BLOCK_BYTES).read_to_end(&mut block)?;
            self.0.update(&block);
        }
        Ok(())
    }
}
