//! Records the values of some source lines at one probe location, and can paint one of the values for every pixel.
//!
//! The trace starts with the number of visits to the location. Then each entry has a count, followed by records of a visit
//! number and a value.

use super::datum::Datum;
use super::operands::SequenceBuilder;
use super::runtime::{ProbeRuntime, leaves, resized};
use super::sites::{Line, note_values};
use crate::check::analyse::Shader;
use crate::interface::Stage;
use crate::ir::tree::Expr;
use crate::ir::types::{Scalar, Type};
use crate::lower::{plus, to_bits};

/// A minified shader has all its names on one line, so the number of entries needs a limit.
const MAX_ENTRIES_ON_A_LINE: usize = 64;

/// The part of the trace that holds the values of one name on one line.
struct WatchEntry {
    line: Line,
    name: String,
    ty: Type,
    start: u32,
}

/// The reader of the trace of [`Instrument::Watch`](super::Instrument::Watch).
pub struct Watches {
    entries: Vec<WatchEntry>,
    limit: u32,
    pub(super) words: u32,
}

/// The values that were recorded for one name on one line.
#[derive(Clone)]
pub struct Series {
    /// The watched line.
    pub line: Line,
    /// The source text of the variable or the expression, or `return`.
    pub name: String,
    /// The GLSL type of the values.
    pub type_name: String,
    /// The values in order, each with its visit number. A location is visited again for each fragment, iteration of the
    /// pass, and cube face.
    pub values: Vec<(u32, Datum)>,
    /// How many values were computed, which may be more than were recorded.
    pub count: u32,
    /// The final value, if the limit cut some values off.
    pub last: Option<Datum>,
}

impl WatchEntry {
    fn record_words(&self) -> u32 {
        1 + self.ty.components() as u32
    }

    fn record(&self, value: &Expr, limit: u32, runtime: &ProbeRuntime, steps: &mut SequenceBuilder) {
        let arguments = [self.start, limit, self.record_words()].map(|number| runtime.uint(number));
        let address = steps.copy(runtime.uint(0));
        let mut stores = vec![address.clone().assign(runtime.call("begin_record", arguments.into()))];
        let mut offset = 0;
        for leaf in leaves(value.clone()) {
            let width = leaf.ty.width();
            let count = Expr::int(width.into(), runtime.at);
            let arguments = vec![plus(address.clone(), offset), resized(to_bits(leaf), 4), count];
            stores.push(runtime.call("store_bits", arguments));
            offset += u64::from(width);
        }
        stores.push(runtime.uint(0));
        steps.push(Expr::select(runtime.variable("is_watched"), Expr::sequence(stores), runtime.uint(0)));
    }
}

fn paint(entry: usize, value: &Expr, runtime: &ProbeRuntime) -> Expr {
    let colour = resized(leaves(value.clone()).swap_remove(0).with_scalar(Scalar::Float), 3);
    runtime.call("paint", vec![Expr::int(entry as i32, runtime.at), colour])
}

impl Watches {
    /// Instruments the stage. `None` if the stage runs none of the lines.
    pub(super) fn add(
        shader: &mut Shader,
        runtime: &ProbeRuntime,
        lines: &[Line],
        limit: u32,
        paints: bool,
    ) -> Option<Self> {
        let mut watches = Self { entries: Vec::new(), limit, words: 1 };
        for &line in lines {
            note_values(shader, runtime, line, &mut |name, value, steps| {
                let Some(number) = watches.entry_for(line, name, &value.ty) else { return };
                watches.entries[number].record(value, limit, runtime, steps);
                if paints {
                    steps.push(paint(number, value, runtime));
                }
            });
        }
        if watches.entries.is_empty() {
            return None;
        }
        let begin = if shader.stage == Stage::Vertex { "begin_first_visit" } else { "begin_visit" };
        runtime.run_first(shader, runtime.call(begin, Vec::new()));
        if paints {
            runtime.run_at_every_exit(shader, runtime.call("finish_painting", Vec::new()));
        }
        Some(watches)
    }

    fn entry_for(&mut self, line: Line, name: String, ty: &Type) -> Option<usize> {
        let is_same = |entry: &WatchEntry| entry.line == line && entry.name == name && entry.ty == *ty;
        if let Some(known) = self.entries.iter().position(is_same) {
            return Some(known);
        }
        if self.entries.iter().filter(|entry| entry.line == line).count() == MAX_ENTRIES_ON_A_LINE {
            return None;
        }
        let entry = WatchEntry { line, name, ty: ty.clone(), start: self.words };
        self.words = self.words.saturating_add(1 + (self.limit + 1) * entry.record_words());
        self.entries.push(entry);
        Some(self.entries.len() - 1)
    }

    /// Whether the stage records any value on `line`.
    pub fn has(&self, line: Line) -> bool {
        self.entries.iter().any(|entry| entry.line == line)
    }

    /// How many times the stage ran at the probe location.
    pub fn visits(&self, trace: &[u32]) -> u32 {
        trace[0]
    }

    /// Reads a trace. A series' index in the result is the number that selects it for
    /// [`PaintedEntry`](super::ProbeUniform::PaintedEntry).
    pub fn read(&self, trace: &[u32]) -> Vec<Series> {
        self.entries.iter().map(|entry| self.series(entry, trace)).collect()
    }

    fn series(&self, entry: &WatchEntry, trace: &[u32]) -> Series {
        let count = trace[entry.start as usize];
        let records = trace[entry.start as usize + 1..].chunks_exact(entry.record_words() as usize);
        let mut values = Vec::new();
        for record in records.take(count.min(self.limit + 1) as usize) {
            values.push((record[0], Datum::read(&entry.ty, &mut record[1..].iter().copied())));
        }
        let last = values.pop_if(|_| count > self.limit).map(|(_, value)| value);
        values.sort_by_key(|(visit, _)| *visit);
        let type_name = entry.ty.to_string();
        Series { line: entry.line, name: entry.name.clone(), type_name, values, count, last }
    }
}
