//! From a scene and its programs to what a renderer must hold and do: targets, pairs, loads and mipmaps.

mod liveness;

use std::collections::HashMap;
use std::sync::Arc;

use crate::glsl::Linked;
use crate::interface::Texture;
use crate::program::{Feed, Program};
use crate::scene::{
    Blend, Buffer, Clear, Clearing, DepthTest, Draw, Filter, Precision, Resource, ResourceKind, Sampling,
};
use crate::source::Span;

/// The position of the screen among the targets.
pub const SCREEN: usize = 0;

pub struct Plan {
    pub targets: Vec<Target>,
    pub steps: Vec<Step>,
    /// The target that each buffer of the scene became, by the buffer's position among the resources.
    pub target_of: HashMap<usize, usize>,
    /// The picture depends on earlier frames.
    pub has_state: bool,
}

#[derive(Clone, PartialEq)]
pub struct Target {
    pub name: String,
    pub span: Option<Span>,
    /// The position of its buffer among the resources.
    pub resource: Option<usize>,
    /// It has depth only if a pass tests or reads that.
    pub buffer: Buffer,
    /// It has two sets of textures, to be read and drawn in one pass.
    pub is_paired: bool,
    pub is_blended: bool,
    /// A step that the screen depends on draws into it or reads it.
    pub is_needed: bool,
    /// It is part of a feedback loop, so drawing the same moment again leaves it alone.
    pub is_held: bool,
    /// Whether each colour attachment needs mipmaps, and then the same for depth if that is read at all.
    pub mipmaps: Vec<bool>,
}

impl Target {
    pub fn depth_is_read(&self) -> bool {
        self.mipmaps.len() > self.buffer.attachments.len()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load<T> {
    Keep,
    ClearOnFirstTurn(T),
    Clear(T),
}

impl<T: Copy> Load<T> {
    fn new(clearing: Clearing<T>, is_first: bool, default: T) -> Self {
        match clearing {
            Clearing::IfFirst if is_first => Self::ClearOnFirstTurn(default),
            Clearing::IfFirst | Clearing::Never => Self::Keep,
            Clearing::To(value) => Self::Clear(value),
        }
    }

    pub fn clear_on(self, turn: u32) -> Option<T> {
        match self {
            Self::ClearOnFirstTurn(value) if turn == 0 => Some(value),
            Self::Clear(value) => Some(value),
            _ => None,
        }
    }
}

/// Which of a target's textures a step draws into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handover {
    InPlace,
    /// The other one, since it reads the latest. Pixels that it keeps are copied across first.
    SwapAndCopy,
    /// The other one, as it is.
    Swap,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Target {
        target: usize,
        attachment: usize,
    },
    /// A resource that is not drawn into, by its position.
    Data(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Read {
    pub origin: Origin,
    pub sampling: Sampling,
}

pub struct Step {
    /// The position of its pass in the scene.
    pub number: usize,
    pub label: String,
    pub span: Option<Span>,
    pub dialect: String,
    pub linked: Arc<Linked>,
    /// For each stage, in the order of its interface.
    pub constants: [Vec<Feed>; 2],
    /// For the textures of both stages in turn; `None` where nothing is bound.
    pub reads: Vec<Option<Read>>,
    pub target: usize,
    pub handover: Handover,
    pub colour: Load<[f64; 4]>,
    /// As the pass states it, whether or not there is any need to clear.
    pub clear_colour: [f64; 4],
    pub depth: Load<f32>,
    pub draw: Draw,
    pub blend: Option<Blend>,
    pub depth_test: Option<DepthTest>,
    pub turns: u32,
    /// It draws something other than our triangle that covers the target.
    pub has_own_geometry: bool,
    /// The screen depends on it, in this frame or a later one.
    pub is_needed: bool,
}

impl Step {
    pub fn textures(&self) -> impl Iterator<Item = ((&str, &Texture), Option<Read>)> {
        self.linked
            .stages()
            .into_iter()
            .flat_map(|stage| stage.interface.textures())
            .zip(self.reads.iter().copied())
    }
}

impl Plan {
    pub fn new(resources: &[Resource], programs: Vec<Program>) -> Self {
        let mut plan =
            Self { targets: Vec::new(), steps: Vec::new(), target_of: HashMap::new(), has_state: false };
        plan.add_target("the screen".into(), None, None, &Buffer::new(Precision::U8));
        for (index, resource) in resources.iter().enumerate() {
            if let ResourceKind::Buffer(buffer) = &resource.kind {
                plan.target_of.insert(index, plan.targets.len());
                plan.add_target(format!("`{}`", resource.name), resource.span, Some(index), buffer);
            }
        }
        let mut is_drawn = vec![false; plan.targets.len()];
        let mut tests_depth = is_drawn.clone();
        let mut writers = HashMap::<_, usize>::new();
        programs.iter().for_each(|program| *writers.entry(program.pass.target).or_default() += 1);
        for program in programs {
            let is_only_writer = writers[&program.pass.target] == 1;
            let step = plan.step(program, &is_drawn, is_only_writer);
            is_drawn[step.target] = true;
            tests_depth[step.target] |= step.depth_test.is_some();
            plan.note_needs(&step);
            plan.steps.push(step);
        }
        for (target, tests_depth) in plan.targets.iter_mut().zip(tests_depth) {
            if !tests_depth && !target.depth_is_read() {
                target.buffer.depth = None;
            }
        }
        plan.mark_needs_and_state();
        plan
    }

    fn add_target(&mut self, name: String, span: Option<Span>, resource: Option<usize>, buffer: &Buffer) {
        let mipmaps = vec![false; buffer.attachments.len()];
        self.targets.push(Target {
            name,
            span,
            resource,
            buffer: buffer.clone(),
            is_paired: false,
            is_blended: false,
            is_needed: self.targets.is_empty(),
            is_held: false,
            mipmaps,
        });
    }

    fn step(
        &self,
        Program { pass, linked, feeds, dialect }: Program,
        is_drawn: &[bool],
        is_only_writer: bool,
    ) -> Step {
        let target = pass.target.map_or(SCREEN, |resource| self.target_of[&resource]);
        let read = |(position, (_, texture)): (&Option<usize>, (_, &Texture))| {
            let sampler = &pass.samplers[(*position)?];
            let (resource, attachment) = (sampler.resource?, sampler.attachment as usize);
            let origin = self
                .target_of
                .get(&resource)
                .map_or(Origin::Data(resource), |&target| Origin::Target { target, attachment });
            let mut sampling = sampler.sampling;
            if sampling.filter == Filter::Mipmap && !texture.reads_mipmaps {
                sampling.filter = Filter::Linear;
            }
            Some(Read { origin, sampling })
        };
        let textures = linked.stages().into_iter().flat_map(|stage| stage.interface.textures());
        let reads: Vec<_> = feeds.iter().flat_map(|stage| &stage.textures).zip(textures).map(read).collect();
        // Depth is read from a copy, so only colours can be in the way.
        let colours = self.targets[target].buffer.attachments.len();
        let is_own_colour = |read: &Read| matches!(read.origin, Origin::Target { target: other, attachment } if other == target && attachment < colours);
        let has_own_geometry = pass.vertex.is_some() || pass.draw != Draw::TRIANGLE;
        let covers = !has_own_geometry
            && pass.blend.is_none()
            && pass.depth.is_none()
            && linked.fragment.interface.facts.outputs.len() == colours
            && linked.fragment.interface.facts.discards.is_empty();
        let handover = match () {
            // Which of the two textures it draws into shows only where it leaves a pixel alone.
            () if pass.alternates && target != SCREEN && !(covers && is_only_writer) => Handover::Swap,
            () if reads.iter().flatten().any(is_own_colour) => Handover::SwapAndCopy,
            () => Handover::InPlace,
        };
        Step {
            number: pass.number,
            label: pass.label.clone(),
            span: pass.span,
            dialect,
            linked,
            constants: feeds.map(|stage| stage.constants),
            reads,
            target,
            handover,
            // Pixels that are all about to be replaced need not be copied or loaded.
            colour: if covers {
                Load::Clear(Clear::BLACK)
            } else {
                Load::new(pass.clear.colour, !is_drawn[target], Clear::BLACK)
            },
            depth: Load::new(pass.clear.depth, !is_drawn[target], Clear::FAR),
            clear_colour: if let Clearing::To(colour) = pass.clear.colour { colour } else { Clear::BLACK },
            draw: pass.draw,
            blend: pass.blend,
            depth_test: pass.depth,
            turns: pass.turns,
            has_own_geometry,
            is_needed: true,
        }
    }

    fn note_needs(&mut self, step: &Step) {
        self.targets[step.target].is_paired |= step.handover != Handover::InPlace;
        self.targets[step.target].is_blended |= step.blend.is_some();
        for read in step.reads.iter().flatten() {
            if let Origin::Target { target, attachment } = read.origin {
                let mipmaps = &mut self.targets[target].mipmaps;
                mipmaps.resize(mipmaps.len().max(attachment + 1), false);
                mipmaps[attachment] |= read.sampling.filter == Filter::Mipmap;
            }
        }
    }

    /// Whether multisampling can change the picture.
    pub fn has_edges_on_screen(&self) -> bool {
        self.steps.iter().any(|step| step.target == SCREEN && step.turns > 0 && step.has_own_geometry)
    }

    /// The resources that are read but not drawn into, and whether each needs mipmaps.
    pub fn data_reads(&self) -> HashMap<usize, bool> {
        let mut needs = HashMap::new();
        for read in self.steps.iter().flat_map(|step| step.reads.iter().flatten()) {
            if let Origin::Data(resource) = read.origin {
                *needs.entry(resource).or_default() |= read.sampling.filter == Filter::Mipmap;
            }
        }
        needs
    }
}
