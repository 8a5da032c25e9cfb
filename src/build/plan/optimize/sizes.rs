//! The sizes of targets as they follow the screen, so that two sizes can be known to be equal on every screen.

use grimoire_glsl::interface::ScalarType;
use grimoire_glsl::low_level::{Bindings, Polynomial, UniformPart};

use crate::build::compile::UniformSource;
use crate::build::plan::{Contents, Origin, PassNode, Plan};
use crate::scene::dialect::{SamplerSemantic, Semantic};
use crate::scene::handle::{DeckId, List, TargetId};
use crate::scene::{Buffer, SizeExpression, Values};

/// How a width or a height follows from the screen's.
#[derive(Clone, PartialEq)]
enum Side<'a> {
    Fixed(u32),
    /// The screen's width or height.
    Screen(usize),
    Scaled(Box<Side<'a>>, f32),
    Expression(DeckId, &'a SizeExpression),
}

/// The width and height of each target.
pub struct Sizes(List<TargetId, [Polynomial; 2]>);

/// The side of a buffer in a deck.
fn side<'a>(plan: &'a Plan, deck: DeckId, buffer: &'a Buffer, axis: usize) -> Side<'a> {
    let unscaled = match (&buffer.size_expressions[axis], &plan.decks[deck].placement) {
        // Such a side does not depend on the screen, so any length will do for that.
        _ if buffer.is_cube || [buffer.width, buffer.height][axis].is_some() => Side::Fixed(1),
        (Some(expression), _) => Side::Expression(deck, expression),
        (None, Some(placement)) => side(plan, placement.parent, &placement.size, axis),
        (None, None) => Side::Screen(axis),
    };
    match unscaled {
        Side::Fixed(length) => Side::Fixed(buffer.size([length; 2], &Values::new())[axis]),
        _ if buffer.scale == 1.0 => unscaled,
        _ => Side::Scaled(unscaled.into(), buffer.scale),
    }
}

impl Sizes {
    pub fn new(plan: &Plan) -> Self {
        let mut distinct = Vec::new();
        let mut polynomial = |side| match side {
            Side::Fixed(length) => Polynomial::number(length.into()),
            _ => Polynomial::size(distinct.iter().position(|known| *known == side).unwrap_or_else(|| {
                distinct.push(side);
                distinct.len() - 1
            })),
        };
        let sides = plan
            .targets
            .iter()
            .map(|target| [0, 1].map(|axis| side(plan, target.deck, &target.buffer, axis)));
        Self(sides.map(|sides| sides.map(&mut polynomial)).collect())
    }

    pub fn are_equal(&self, one: TargetId, other: TargetId) -> bool {
        self.0[one] == self.0[other]
    }
}

/// What is known of a node's uniforms and textures on every screen and in every frame.
pub struct AnyScreen<'a> {
    pub plan: &'a Plan,
    pub sizes: &'a Sizes,
    pub node: &'a PassNode,
}

impl AnyScreen<'_> {
    /// A component of a vector of a target's width, its height, and their ratio.
    fn size_and_aspect(&self, target: TargetId, lane: usize) -> Option<Polynomial> {
        let size @ [width, height] = &self.sizes.0[target];
        if lane == 2 { width.over(height) } else { size.get(lane).cloned() }
    }
}

impl Bindings for AnyScreen<'_> {
    fn uniform(&self, part: UniformPart) -> Option<Polynomial> {
        let (constant, source) = self.node.stages[part.stage].constants().nth(part.constant)?;
        let line = constant.ty.line();
        let target = self.node.target;
        match (source, part.lane) {
            (UniformSource::BuiltIn(_), _) if part.element > 0 => None,
            (UniformSource::BuiltIn(Semantic::TargetSize), lane @ ..2) => self.size_and_aspect(target, lane),
            // An integer uniform gets a ratio rounded down.
            _ if line.scalar != ScalarType::Float => None,
            (UniformSource::BuiltIn(Semantic::TargetSizeAndAspect), lane) => {
                self.size_and_aspect(target, lane)
            }
            (UniformSource::BuiltIn(Semantic::TargetAspect), 0) => self.size_and_aspect(target, 2),
            (UniformSource::BuiltIn(Semantic::TexelSize), lane @ ..2) => {
                Polynomial::number(1.0).over(&self.size_and_aspect(target, lane)?)
            }
            (UniformSource::BuiltIn(Semantic::ScreenSizeAndAspect), lane) => {
                self.size_and_aspect(self.plan.decks[self.node.deck].screen, lane)
            }
            (
                UniformSource::Resources(SamplerSemantic::Size | SamplerSemantic::SizeAndAspect, resources),
                lane @ ..2,
            ) => {
                let Contents::Drawn(target) = self.plan.resources[(*resources.get(part.element)?)?].contents
                else {
                    return None;
                };
                self.size_and_aspect(target, lane)
            }
            _ => None,
        }
    }

    fn texture_size(&self, name: &str) -> Option<[Polynomial; 2]> {
        let binding = self.node.stages[1].bindings.iter().find(|binding| binding.name == name)?;
        let Origin::Target { target, .. } = binding.origin? else { return None };
        Some(self.sizes.0[target].clone())
    }

    fn target_size(&self) -> [Polynomial; 2] {
        self.sizes.0[self.node.target].clone()
    }
}
