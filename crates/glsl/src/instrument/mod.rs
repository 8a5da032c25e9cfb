//! Shader debugging. An instrument adds code to a stage, so that running the stage leaves a trace in a buffer.
//! The stage still draws the same pixels.
//!
//! Each instrument has a file with the code that it adds and the reader of its trace. The added code calls `probe.glsl`.

mod bindings;
mod counts;
mod datum;
mod nan_origins;
mod operands;
mod outputs;
mod runtime;
mod sites;
mod watch;

pub use bindings::{ProbeBuffer, ProbeUniform};
pub use counts::{Count, Counters};
pub use datum::Datum;
pub use nan_origins::{NanOrigin, NanOrigins, Operation, ValueSource};
pub use outputs::{NonFiniteOutput, OutputCheck, frame_with_nan};
pub use sites::Line;
pub use watch::{Series, Watches};

use grimoire_diagnostics::Sources;

use crate::check::analyse::Shader;
use crate::front::preprocess::Preprocessor;
use crate::ir::tree::Expr;
use runtime::ProbeRuntime;

/// The prefix of every resource and uniform that an instrument adds. No GLSL identifier can start with it.
const PREFIX: &str = "grimoire.probe.";
/// The name of [`ProbeBuffer::Trace`].
const TRACE: &str = "grimoire.probe.trace";
/// The name of [`ProbeBuffer::Canvas`].
const CANVAS: &str = "grimoire.probe.canvas";
/// The name of [`ProbeBuffer::Heat`].
const HEAT: &str = "grimoire.probe.heat";
/// The name of [`ProbeUniform::Location`].
const LOCATION: &str = "grimoire.probe.spot";
/// The name of [`ProbeUniform::Frame`].
const FRAME: &str = "grimoire.probe.frame";
/// The name of [`ProbeUniform::SparedOrigins`].
const SPARED: &str = "grimoire.probe.spared";
/// The name of [`ProbeUniform::PaintedEntry`].
const PAINTED_ENTRY: &str = "grimoire.probe.painted_entry";
/// The name of [`ProbeUniform::PaintedRange`].
const PAINTED_RANGE: &str = "grimoire.probe.painted_range";

/// The debugging code that can be added to a stage.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Instrument {
    /// Records the latest frame in which an output was NaN. Read the trace with [`frame_with_nan`].
    NanCheck(OutputCheck),
    /// Records a pixel whose output was not finite. Read the trace with [`NonFiniteOutput::read`].
    Outputs(OutputCheck),
    /// Finds the operation that made an output NaN or infinite.
    NanOrigins {
        /// Which output values count as not finite.
        check: OutputCheck,
        /// Whether to check sums and products too. A driver then takes far longer to compile the stage.
        checks_overflow: bool,
    },
    /// Records the values that some source lines compute, at one probe location.
    Watch {
        /// The lines to watch.
        lines: Vec<Line>,
        /// The most values to record for each name.
        limit: u32,
        /// Whether to also paint one of the values for every pixel, on [`ProbeBuffer::Canvas`].
        paints: bool,
    },
    /// Counts the iterations of loops and the calls of functions.
    Counts,
}

/// What an instrumented stage writes, and how to read it.
pub enum Trace {
    /// Read the trace with [`frame_with_nan`].
    NanCheck,
    /// Read the trace with [`NonFiniteOutput::read`].
    Outputs,
    /// The trace has the operation to blame for a NaN.
    NanOrigins(NanOrigins),
    /// The trace has the values of the watched lines.
    Watches(Watches),
    /// The trace has counts of iterations and calls.
    Counters(Counters),
}

impl Trace {
    /// The size of the trace buffer in 32-bit words. The buffer must start as zeros.
    pub fn words(&self) -> u32 {
        match self {
            Self::NanCheck | Self::Outputs => 1,
            Self::NanOrigins(_) => NanOrigins::WORDS,
            Self::Watches(watches) => watches.words,
            Self::Counters(counters) => counters.words(),
        }
    }
}

/// An instrument whose runtime is preprocessed, but which has not been applied to its stage yet.
pub(super) struct Pending {
    instrument: Instrument,
    /// Where `probe.glsl` begins in the stage's token stream.
    start: usize,
}

impl Pending {
    /// Preprocesses `probe.glsl`. Call this before any macro is defined.
    pub(super) fn load(instrument: &Instrument, preprocessor: &mut Preprocessor) -> Self {
        let file = preprocessor.sources.add_host("probe", include_str!("probe.glsl"));
        let start = preprocessor.part(&[file]).ok().expect("the probe's runtime preprocesses");
        Self { instrument: instrument.clone(), start }
    }

    /// Instruments the stage. `place` is an ivec2 that identifies the invocation. `None` if there is nothing to trace.
    pub(super) fn apply(
        self,
        shader: &mut Shader,
        place: Expr,
        outputs: &[Expr],
        sources: &Sources,
    ) -> Option<Trace> {
        if matches!(self.instrument, Instrument::NanCheck(_)) && !outputs::has_room_for_nan_check(shader) {
            return None;
        }
        let runtime = ProbeRuntime::check(shader, self.start, sources);
        let trace = match self.instrument {
            Instrument::NanCheck(check) => {
                return Some(outputs::add_nan_check(shader, &runtime, outputs, check));
            }
            Instrument::Outputs(check) => outputs::add(shader, &runtime, outputs, check),
            Instrument::NanOrigins { check, checks_overflow } => {
                Trace::NanOrigins(NanOrigins::add(shader, &runtime, outputs, check, checks_overflow))
            }
            Instrument::Watch { lines, limit, paints } => {
                Trace::Watches(Watches::add(shader, &runtime, &lines, limit, paints)?)
            }
            Instrument::Counts => Trace::Counters(Counters::add(shader, &runtime)?),
        };
        runtime.run_first(shader, runtime.call("begin", vec![place]));
        Some(trace)
    }
}
