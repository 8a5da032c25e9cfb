//! Which instrument each stage of a scene gets.

use grimoire_glsl::instrument::{Instrument, Line, OutputCheck, ProbeUniform};
use grimoire_glsl::interface::Stage;
use grimoire_media::texels::Precision;

use super::{PassInScene, UniformSource};
use crate::build::plan::{PassAddress, unqualified};
use crate::scene::Pass;
use crate::scene::dialect::Semantic;

/// What a scene is instrumented for.
#[derive(Clone, Debug, PartialEq)]
pub enum Probe {
    /// NaN on the screen. If alpha is dropped and no pass blends, a NaN pixel is marked in its alpha.
    NanCheck { is_alpha_dropped: bool },
    /// Outputs that are not finite.
    Outputs,
    /// Like `Outputs`, and also the operation that made the NaN, in one stage of one pass.
    NanOrigins { pass: PassAddress, stage: Stage, checks_overflow: bool },
    /// The values that these lines give at the probe location.
    Watch { lines: Vec<Line>, limit: u32, paints: bool, in_vertices: bool },
    /// The iterations of each loop, and the calls of each function.
    Counts { in_vertices: bool },
}

impl Probe {
    /// What the deck with this name is instrumented for.
    pub fn for_deck(&self, name: &str) -> Self {
        match self {
            // The outer scene reads the deck's alpha.
            Self::NanCheck { .. } => Self::NanCheck { is_alpha_dropped: false },
            Self::NanOrigins { pass, stage, checks_overflow } => {
                let deck = if pass.deck == name { Some("") } else { unqualified(name, &pass.deck) };
                let Some(deck) = deck else { return Self::Outputs };
                let pass = PassAddress { deck: deck.into(), number: pass.number };
                Self::NanOrigins { pass, stage: *stage, checks_overflow: *checks_overflow }
            }
            Self::Outputs | Self::Watch { .. } | Self::Counts { .. } => self.clone(),
        }
    }
}

/// The source of a uniform that an instrument adds. `None` for any other uniform. The inputs of a frame set most of them.
pub fn source_of_uniform(name: &str) -> Option<UniformSource> {
    Some(match ProbeUniform::named(name)? {
        ProbeUniform::ImageSize(_) => UniformSource::BuiltIn(Semantic::TargetSize),
        _ => UniformSource::Fixed(Vec::new()),
    })
}

pub fn blends_screen(pass: &Pass) -> bool {
    pass.draws_screen() && pass.blends()
}

impl PassInScene<'_> {
    pub(super) fn marks_nan(&self, is_screen_blended: bool) -> bool {
        let has_free_alpha = self.overrides.probe == Some(&Probe::NanCheck { is_alpha_dropped: true });
        has_free_alpha && !is_screen_blended && self.pass.draws_screen()
    }

    fn output_check(&self, stage: Stage) -> OutputCheck {
        let buffer = self.pass.target().and_then(|id| self.resources[id].kind.buffer());
        let channels = match buffer {
            _ if stage != Stage::Fragment || self.pass.blends() => 4,
            Some(buffer) => buffer.components,
            None => 3 + u8::from(self.overrides.keeps_alpha),
        };
        let is_half = |precision: &Precision| *precision == Precision::F16;
        OutputCheck { channels, is_half: buffer.is_some_and(|buffer| buffer.attachments.iter().all(is_half)) }
    }

    pub(super) fn instrument(&self, stage: Stage, marks_nan: bool) -> Option<Instrument> {
        let pass = self.pass;
        let is_vertex = stage == Stage::Vertex;
        let check = self.output_check(stage);
        match self.overrides.probe?.clone() {
            Probe::NanCheck { .. } => {
                let is_needed = stage == Stage::Fragment && pass.draws_screen() && !marks_nan;
                is_needed.then_some(Instrument::NanCheck(check))
            }
            Probe::NanOrigins { pass: address, stage: examined, checks_overflow }
                if address.deck.is_empty() && (address.number, examined) == (pass.number, stage) =>
            {
                Some(Instrument::NanOrigins { check, checks_overflow })
            }
            Probe::Outputs | Probe::NanOrigins { .. } => (!is_vertex).then_some(Instrument::Outputs(check)),
            Probe::Watch { lines, limit, paints, in_vertices } => (in_vertices || !is_vertex)
                .then_some(Instrument::Watch { lines, limit, paints: paints && !is_vertex }),
            Probe::Counts { in_vertices } => (in_vertices || !is_vertex).then_some(Instrument::Counts),
        }
    }
}
