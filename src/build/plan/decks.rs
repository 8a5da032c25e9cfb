//! Joins the plans of a scene and of its decks into one plan. A deck is a scene that another scene reads as a
//! texture.
//!
//! The outer scene keeps its resource ids and target ids. A deck's nodes
//! end with a node that copies the deck's screen into the deck's picture: the texture that the parent
//! samples.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use grimoire_glsl::instrument::ProbeUniform;
use grimoire_media::texels::Precision;
use serde::Serialize;

use super::{Contents, Identity, Origin, PassNode, Plan, Read, Target, Work, Write};
use crate::build::compile::UniformSource;
use crate::scene::handle::{DeckId, ResourceId, TargetId};
use crate::scene::{Buffer, Values};

/// A scene in a plan: the root scene, or a deck.
#[derive(Clone)]
pub struct Deck {
    /// The resource names that lead to the deck, joined by dots, as in `left.inner`. The root's name is empty.
    pub name: String,
    /// The deck's scene file. A deck that an edit gives another file starts afresh, though it keeps its name.
    pub file: PathBuf,
    pub screen: TargetId,
    /// The seconds after which the scene's time starts again, if the scene states them.
    pub period: Option<f64>,
    /// `None` for the root.
    pub placement: Option<Placement>,
}

/// Where a deck is in its parent, which is the scene that reads it.
#[derive(Clone)]
pub struct Placement {
    pub parent: DeckId,
    /// The parent's resource that stands for the deck.
    pub resource: ResourceId,
    /// The deck's size follows the parent's screen as this buffer's size would.
    pub size: Buffer,
    /// The resources that the deck reads as its inputs.
    pub inputs: Vec<ResourceId>,
}

/// A pass as users name it: `2` in the scene itself, or `left.2` in a deck.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PassAddress {
    /// A [`Deck::name`].
    #[serde(rename = "deck", skip_serializing_if = "String::is_empty")]
    pub deck: String,
    #[serde(rename = "pass")]
    pub number: usize,
}

impl fmt::Display for PassAddress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", qualified(&self.deck, &self.number.to_string()))
    }
}

impl FromStr for PassAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (deck, number) = text.rsplit_once('.').unwrap_or(("", text));
        let number = number.parse().map_err(|_| "expected a number, or a deck and a number as in left.0")?;
        Ok(Self { deck: deck.into(), number })
    }
}

/// The name that something in a deck has outside it, such as `left.hue`.
pub fn qualified(deck: &str, name: &str) -> String {
    if deck.is_empty() { name.into() } else { format!("{deck}.{name}") }
}

/// The reverse of [`qualified`]. `None` if `name` is not in `deck`.
pub fn unqualified<'a>(deck: &str, name: &'a str) -> Option<&'a str> {
    if deck.is_empty() { Some(name) } else { name.strip_prefix(deck)?.strip_prefix('.') }
}

impl Deck {
    pub(super) fn root() -> Self {
        Self {
            name: String::new(),
            file: PathBuf::new(),
            screen: TargetId::SCREEN,
            period: None,
            placement: None,
        }
    }

    /// The values that are for this deck, under the names that its shaders use. The probe's values are for every deck.
    pub fn own_values(&self, values: &Values) -> Values {
        let mut own = Values::new();
        for (name, numbers) in values {
            let own_name = if ProbeUniform::named(name).is_some() {
                Some(name.as_str())
            } else {
                unqualified(&self.name, name)
            };
            if let Some(own_name) = own_name {
                own.insert(own_name.into(), numbers.clone());
            }
        }
        own
    }
}

/// Maps the ids of a deck's own plan to those of the joined plan.
#[derive(Clone, Copy)]
struct IdShifts {
    resources: usize,
    targets: usize,
}

impl IdShifts {
    fn resource(self, id: &mut ResourceId) {
        *id = (usize::from(*id) + self.resources).into();
    }

    fn target(self, id: &mut TargetId) {
        *id = (usize::from(*id) + self.targets).into();
    }

    fn node(self, node: &mut PassNode) {
        self.target(&mut node.target);
        for write in &mut node.writes {
            self.target(&mut write.target);
        }
        for origin in node.origins_mut() {
            match origin {
                Origin::Target { target, .. } => self.target(target),
                Origin::Data(resource) => self.resource(resource),
            }
        }
        for stage in &mut node.stages {
            for (target, _) in stage.memory.iter_mut().filter_map(|binding| binding.place.as_mut()) {
                self.target(target);
            }
            for resource in stage.uniform_sources.iter_mut().flat_map(resources_of) {
                self.resource(resource);
            }
        }
        if let Work::Draw(draw) = &mut node.work
            && let Some(model) = &mut draw.geometry.model
        {
            self.resource(model);
        }
    }
}

pub(super) fn resources_of(source: &mut UniformSource) -> Vec<&mut ResourceId> {
    match source {
        UniformSource::Level(resource) | UniformSource::Model(resource, _) => vec![resource],
        UniformSource::Resources(_, resources) => resources.iter_mut().flatten().collect(),
        UniformSource::Fixed(_)
        | UniformSource::Keyed(_)
        | UniformSource::Beats(_)
        | UniformSource::Iteration
        | UniformSource::BuiltIn(_)
        | UniformSource::Camera(_)
        | UniformSource::Supplied(_)
        | UniformSource::Size(_) => Vec::new(),
    }
}

impl Plan {
    /// Appends a deck's own plan. A deck must be added after its parent, and [`Self::order_decks`]
    /// and [`Self::mark_needs_and_state`] must be called after the last deck.
    pub fn add_deck(&mut self, own: &Self, file: PathBuf, placement: Placement) -> DeckId {
        let shifts = IdShifts { resources: self.resources.len(), targets: self.targets.len() };
        let name = self.resources[placement.resource].name.clone();
        let screen = self.targets.next_key();
        let deck = self.decks.push_and_get_key(Deck {
            name: name.clone(),
            file: file.clone(),
            screen,
            period: own.decks[DeckId::ROOT].period,
            placement: Some(placement.clone()),
        });
        for mut resource in own.resources.iter().cloned() {
            resource.name = qualified(&name, &resource.name);
            resource.deck = deck;
            if let Contents::Drawn(target) = &mut resource.contents {
                shifts.target(target);
            }
            self.resources.push(resource);
        }
        for mut target in own.targets.iter().cloned() {
            target.identity =
                Identity::InDeck { deck: name.clone(), file: file.clone(), own: target.identity.into() };
            target.deck = deck;
            if let Some(resource) = &mut target.resource {
                shifts.resource(resource);
            }
            self.targets.push(target);
        }
        let mut nodes = own.nodes.raw.clone();
        for node in &mut nodes {
            shifts.node(node);
            node.deck = deck;
            node.label = format!("{} of the deck `{name}`", node.label);
            for stage in &mut node.stages {
                stage.block_start_bytes += self.uniform_bytes;
            }
        }
        self.uniform_bytes += own.uniform_bytes;
        self.nodes.extend(nodes);
        let copy = self.add_picture_of(screen, placement.resource, format!("the copy of the deck `{name}`"));
        self.nodes.push(copy);
        deck
    }

    /// Adds the target that other scenes read a screen from, as the contents of `resource`. Returns the node that fills
    /// this target. A screen cannot be read directly, since it has no mipmaps, and is not clamped if it holds floats.
    pub(super) fn add_picture_of(
        &mut self,
        screen: TargetId,
        resource: ResourceId,
        label: String,
    ) -> PassNode {
        let deck = self.targets[screen].deck;
        let super::Resource { name, span, .. } = self.resources[resource].clone();
        let buffer = Buffer { depth: None, ..Buffer::new(Precision::U8) };
        let picture = Target::new(Identity::DeckPicture(name), span, Some(resource), buffer);
        let target = self.targets.push_and_get_key(Target { deck, ..picture });
        self.resources[resource].contents = Contents::Drawn(target);
        self.redirect_reads(resource, Origin::Target { target, attachment: 0 });
        PassNode {
            deck,
            span,
            reads: vec![Read::new("screen", Origin::Target { target: screen, attachment: 0 })],
            writes: vec![Write::without_drawing(target, false)],
            ..PassNode::without_stages(label, Work::CopyScreen, target)
        }
    }

    /// The size of a deck's screen, when the root's screen has `root_size`.
    pub fn screen_size(&self, deck: DeckId, root_size: [u32; 2]) -> [u32; 2] {
        match &self.decks[deck].placement {
            Some(Placement { parent, size, .. }) => {
                size.size(self.screen_size(*parent, root_size), &Values::new())
            }
            None => root_size,
        }
    }

    /// The size of a target. `values` are the uniforms that differ from the loaded ones, under their qualified names.
    pub fn target_size(&self, target: TargetId, root_size: [u32; 2], values: &Values) -> [u32; 2] {
        let Target { deck, buffer, .. } = &self.targets[target];
        let screen = self.screen_size(*deck, root_size);
        if buffer.size_expressions.iter().all(Option::is_none) {
            return buffer.size(screen, &Values::new());
        }
        buffer.size(screen, &self.decks[*deck].own_values(values))
    }

    /// Whether a node draws to the screen of its own scene, which may be a deck.
    pub fn draws_own_screen(&self, node: &PassNode) -> bool {
        node.draw().is_some() && self.targets[node.target].is_screen()
    }

    /// Whether a frame draws anything of a deck.
    pub fn is_deck_drawn(&self, deck: DeckId) -> bool {
        deck == DeckId::ROOT || self.nodes.iter().any(|node| node.deck == deck && node.is_needed)
    }

    pub fn address_of(&self, node: &PassNode) -> PassAddress {
        PassAddress { deck: self.decks[node.deck].name.clone(), number: node.number }
    }
}
