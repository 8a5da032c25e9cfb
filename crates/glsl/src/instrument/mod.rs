//! Instruments a checked stage, so that running it leaves a trace. What it draws stays the same.
//!
//! Each file has one instrument: the code that it adds, and the reader of its trace. The added code calls `probe.glsl`.

mod counts;
mod datum;
mod kit;
mod nan_origins;
mod operands;
mod outputs;
mod sites;
mod watch;

pub use counts::{Count, Counters};
pub use datum::Datum;
pub use nan_origins::{NanOrigin, NanOrigins, Operation, Source};
pub use outputs::{OutputCheck, Unfit, frame_with_nan};
pub use sites::Line;
pub use watch::{Series, Watches};

use grimoire_diagnostics::Sources;

use crate::check::analyse::Shader;
use crate::front::preprocess::Preprocessor;
use crate::ir::tree::Expr;
use kit::Kit;

/// What the names of the kit's memory and uniforms start with. No identifier can be mistaken for them.
pub const PREFIX: &str = "grimoire.probe.";
pub const TRACE: &str = "grimoire.probe.trace";
/// An image of half floats, with a watched value for each pixel. Its alpha is 0 where there was none.
pub const CANVAS: &str = "grimoire.probe.canvas";
/// An image of integers, with the turns of loops at each pixel.
pub const HEAT: &str = "grimoire.probe.heat";
pub const LOCATION: &str = "grimoire.probe.spot";
pub const FRAME: &str = "grimoire.probe.frame";
pub const SPARED: &str = "grimoire.probe.spared";
pub const PAINTED_ENTRY: &str = "grimoire.probe.painted_entry";
pub const PAINTED_RANGE: &str = "grimoire.probe.painted_range";

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Instrument {
    /// Notes a frame in which an output was NaN.
    Alarm(OutputCheck),
    /// Notes where an output was not finite.
    Outputs(OutputCheck),
    /// Finds the operation that is to blame for that. With sums and products too, a driver takes far longer to compile it.
    NanOrigins { check: OutputCheck, checks_overflow: bool },
    /// Records up to `limit` values of each name on these lines, at one spot.
    Watch { lines: Vec<Line>, limit: u32, paints: bool },
    /// Counts the turns of loops and the calls of functions.
    Counts,
}

/// What an instrumented stage writes, and how to read it.
pub enum Trace {
    Alarm,
    Outputs,
    NanOrigins(NanOrigins),
    Watches(Watches),
    Counters(Counters),
}

impl Trace {
    pub fn words(&self) -> u32 {
        match self {
            Self::Alarm | Self::Outputs => 1,
            Self::NanOrigins(_) => NanOrigins::WORDS,
            Self::Watches(watches) => watches.words,
            Self::Counters(counters) => counters.words(),
        }
    }
}

/// An instrument that is yet to be put into its stage.
pub(super) struct Pending {
    instrument: Instrument,
    /// Where the kit begins in the stage's tokens.
    start: usize,
}

impl Pending {
    /// Must come before any macro is defined.
    pub(super) fn load(instrument: &Instrument, preprocessor: &mut Preprocessor) -> Self {
        let file = preprocessor.sources.add_host("probe", include_str!("probe.glsl"));
        let start = preprocessor.part(&[file]).ok().expect("the kit preprocesses");
        Self { instrument: instrument.clone(), start }
    }

    /// `place` is an ivec2 that tells the stage's invocations apart. `None` if there is nothing to trace.
    pub(super) fn apply(
        self,
        shader: &mut Shader,
        place: Expr,
        outputs: &[Expr],
        sources: &Sources,
    ) -> Option<Trace> {
        if matches!(self.instrument, Instrument::Alarm(_)) && !outputs::has_room_for_alarm(shader) {
            return None;
        }
        let kit = Kit::check(shader, self.start, sources);
        let trace = match self.instrument {
            Instrument::Alarm(check) => return Some(outputs::add_alarm(shader, &kit, outputs, check)),
            Instrument::Outputs(check) => outputs::add(shader, &kit, outputs, check),
            Instrument::NanOrigins { check, checks_overflow } => {
                Trace::NanOrigins(NanOrigins::add(shader, &kit, outputs, check, checks_overflow))
            }
            Instrument::Watch { lines, limit, paints } => {
                Trace::Watches(Watches::add(shader, &kit, &lines, limit, paints)?)
            }
            Instrument::Counts => Trace::Counters(Counters::add(shader, &kit)?),
        };
        kit.run_first(shader, kit.call("begin", vec![place]));
        Some(trace)
    }
}
