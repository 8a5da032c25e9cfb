//! Which instrument each stage of a scene gets.

use grimoire_glsl::instrument::{self, Instrument, Line, OutputCheck};
use grimoire_glsl::interface::Stage;
use grimoire_glsl::{Bound, Encoding, IMAGE_SIZE, Texel};
use grimoire_media::texels::Precision;

use super::{PassInScene, UniformSource};
use crate::build::plan::{PassAddress, unqualified};
use crate::scene::Pass;
use crate::scene::dialect::Semantic;

/// What a scene is instrumented for.
#[derive(Clone, Debug, PartialEq)]
pub enum Probe {
    /// NaN on the screen. It is marked in alpha if nobody looks at that, and no pass blends.
    Alarm {
        is_alpha_dropped: bool,
    },
    /// Outputs that are not finite.
    Outputs,
    /// The same, and their cause in one stage of the pass with this number.
    NanOrigins {
        pass: PassAddress,
        stage: Stage,
        checks_overflow: bool,
    },
    Watch {
        lines: Vec<Line>,
        limit: u32,
        paints: bool,
        in_vertices: bool,
    },
    Counts {
        in_vertices: bool,
    },
}

impl Probe {
    /// What the deck with this name is instrumented for.
    pub fn for_deck(&self, name: &str) -> Self {
        match self {
            // The outer scene reads the deck's alpha.
            Self::Alarm { .. } => Self::Alarm { is_alpha_dropped: false },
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

/// Whether an instrument added the uniform with this name.
pub fn is_probe_uniform(name: &str) -> bool {
    name.starts_with(instrument::PREFIX)
}

/// Where a uniform that an instrument adds gets its value. The inputs of a frame set most.
pub fn source_of_uniform(uniform: &str) -> Option<UniformSource> {
    match uniform {
        _ if is_probe_uniform(uniform) => Some(UniformSource::Fixed(Vec::new())),
        _ if uniform.strip_prefix(IMAGE_SIZE)?.starts_with(instrument::PREFIX) => {
            Some(UniformSource::BuiltIn(Semantic::TargetSize))
        }
        _ => None,
    }
}

fn draws_screen(pass: &Pass) -> bool {
    pass.draws_screen()
}

pub fn blends_screen(pass: &Pass) -> bool {
    draws_screen(pass) && pass.blends()
}

impl PassInScene<'_> {
    pub(super) fn marks_nan(&self, is_screen_blended: bool) -> bool {
        let has_free_alpha = self.overrides.probe == Some(&Probe::Alarm { is_alpha_dropped: true });
        has_free_alpha && !is_screen_blended && draws_screen(self.pass)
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
            Probe::Alarm { .. } => {
                let is_needed = stage == Stage::Fragment && draws_screen(pass) && !marks_nan;
                is_needed.then_some(Instrument::Alarm(check))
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

    /// The image that its instruments may write.
    pub(super) fn bound_by_probe(&self) -> Option<Bound> {
        let (name, texel) = match self.overrides.probe? {
            Probe::Watch { .. } => {
                (instrument::CANVAS, Texel { encoding: Encoding::Half, components: 4, words: 2 })
            }
            Probe::Counts { .. } => {
                (instrument::HEAT, Texel { encoding: Encoding::Integer, components: 1, words: 1 })
            }
            Probe::Alarm { .. } | Probe::Outputs | Probe::NanOrigins { .. } => return None,
        };
        Some(Bound { name: name.into(), first_name: name.into(), texel: Some(texel), repeats: false })
    }
}
