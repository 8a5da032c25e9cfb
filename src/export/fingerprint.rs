//! A number that changes with whatever in a scene can change its picture, and not with comments or the files' places.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

use crate::input::Data;
use crate::input::media::files_of;
use crate::load::Scene;
use crate::plan::{Dispatch, Draw, Origin, Stage, Step, Work};
use crate::program::Feed;
use crate::scene::{Location, Media, MediaSource};
use crate::texels::Texels;

/// Of more media than so many blocks, a sample is taken, since reading all could take longer than drawing.
const MEDIA_BLOCKS: u64 = 256;
const BLOCK_BYTES: u64 = 64 << 10;

pub struct Fingerprint(Xxh3);

impl Fingerprint {
    pub fn of(scene: &Scene) -> Self {
        let plan = scene.plan();
        let mut fingerprint = Self(Xxh3::new());
        let mut resources = BTreeSet::new();
        for target in plan.targets.iter().filter(|target| target.is_needed) {
            fingerprint.add(&target.buffer);
        }
        for step in plan.steps.iter().filter(|step| step.is_needed) {
            fingerprint.add_step(step);
            for read in &step.reads {
                if let Origin::Data(resource) = read.origin {
                    resources.insert(resource);
                }
            }
            for (_, feed) in step.stages.iter().flat_map(Stage::constants) {
                if let Feed::Level(uniform) = feed {
                    resources.insert(*uniform);
                }
            }
        }
        for data in resources.into_iter().filter_map(|resource| scene.data()[resource].as_deref()) {
            fingerprint.add_data(data);
        }
        for deck in scene.decks() {
            fingerprint.add((Self::of(&deck.scene).number(), deck.size([1 << 16; 2])));
        }
        fingerprint
    }

    pub fn of_file(path: &Path) -> Self {
        let mut fingerprint = Self(Xxh3::new());
        // Its reader reports a file that cannot be read.
        _ = fingerprint.add_sample(path, MEDIA_BLOCKS);
        fingerprint
    }

    pub fn add(&mut self, value: impl Debug) {
        self.0.update(format!("{value:?}").as_bytes());
    }

    pub fn number(&self) -> u64 {
        self.0.digest()
    }

    fn add_step(&mut self, step: &Step) {
        // Every field is named, so that a new one cannot be forgotten.
        let Step {
            writes,
            target,
            stages,
            work,
            turns,
            turn_limit,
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
        } = step;
        self.add((writes, target, turns, turn_limit, layers));
        for stage in stages {
            self.0.update(stage.code.translation.text.as_bytes());
            self.add((&stage.bindings, &stage.memory));
            for (_, feed) in stage.constants() {
                self.add(feed);
            }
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
                assembly: _,
                replaces_every_pixel: _,
            }) => {
                self.add((geometry, colour, clear_colour, depth, blend, depth_test));
            }
            Work::Dispatch(Dispatch { extent, linked: _, span: _ }) => self.add(extent),
            Work::Copy => {}
        }
    }

    fn add_data(&mut self, data: &Data) {
        match data {
            Data::Texels(texels) => {
                let Texels { dimension, size, channels, precision, bytes } = &**texels;
                self.add((dimension, size, channels, precision));
                self.0.update(bytes);
            }
            Data::Mesh(mesh) => {
                for part in &mesh.parts {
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
            bands,
            history,
            layout,
            cut,
            band,
            is_muted: _,
            volume: _,
            is_optional: _,
        } = media;
        self.add((source.is_sound(), flip_v, bands, history, layout, cut, band));
        match source {
            MediaSource::Video(Location::Uri(text))
            | MediaSource::Audio(Location::Uri(text))
            | MediaSource::Pipeline(text) => self.add(text),
            MediaSource::Sequence(sequence) => self.add(sequence.rate),
            MediaSource::Video(_) | MediaSource::Audio(_) | MediaSource::Webcam | MediaSource::Microphone => {
            }
        }
        let files = files_of(media);
        for file in &files {
            self.add(file.metadata().map(|metadata| metadata.len()).ok());
        }
        let blocks_each = (MEDIA_BLOCKS / files.len().max(1) as u64).max(1);
        let stride = files.len().div_ceil(MEDIA_BLOCKS as usize).max(1);
        for file in files.iter().step_by(stride).filter(|file| file.is_file()) {
            // Its player reports a file that cannot be read.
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
