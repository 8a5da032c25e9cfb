//! Records the values of some lines at one spot, and paints one of them for every pixel.
//!
//! The trace starts with the number of visits. Each entry then has its count, and records of a visit's number and a value.

use super::datum::Datum;
use super::kit::{Kit, leaves, resized};
use super::operands::Steps;
use super::sites::{Line, note_values};
use crate::check::analyse::Shader;
use crate::interface::Stage;
use crate::ir::tree::Expr;
use crate::ir::types::{Scalar, Type};
use crate::lower::{plus, to_bits};

/// A minified shader has all its names on one line.
const MAX_ENTRIES_ON_A_LINE: usize = 64;

/// All that one name takes on one line.
struct Entry {
    line: Line,
    name: String,
    ty: Type,
    start: u32,
}

pub struct Watches {
    entries: Vec<Entry>,
    limit: u32,
    pub(super) words: u32,
}

/// What an entry recorded.
#[derive(Clone)]
pub struct Series {
    pub line: Line,
    pub name: String,
    pub type_name: String,
    /// In order, each with the number of its visit. A spot is visited again for each fragment, turn and face of a cube.
    pub values: Vec<(u32, Datum)>,
    /// How many there were, which may be more.
    pub count: u32,
    /// The last of those that were cut off.
    pub last: Option<Datum>,
}

impl Entry {
    fn record_words(&self) -> u32 {
        1 + self.ty.components() as u32
    }

    fn record(&self, value: &Expr, limit: u32, kit: &Kit, steps: &mut Steps) {
        let arguments = [self.start, limit, self.record_words()].map(|number| kit.uint(number));
        let address = steps.copy(kit.uint(0));
        let mut stores = vec![address.clone().assign(kit.call("begin_record", arguments.into()))];
        let mut offset = 0;
        for leaf in leaves(value.clone()) {
            let width = leaf.ty.width();
            let count = Expr::int(width.into(), kit.at);
            let arguments = vec![plus(address.clone(), offset), resized(to_bits(leaf), 4), count];
            stores.push(kit.call("store_bits", arguments));
            offset += u64::from(width);
        }
        stores.push(kit.uint(0));
        steps.push(Expr::select(kit.variable("is_watched"), Expr::sequence(stores), kit.uint(0)));
    }
}

fn paint(entry: usize, value: &Expr, kit: &Kit) -> Expr {
    let colour = resized(leaves(value.clone()).swap_remove(0).with_scalar(Scalar::Float), 3);
    kit.call("paint", vec![Expr::int(entry as i32, kit.at), colour])
}

impl Watches {
    /// `None` if the stage runs none of the lines.
    pub(super) fn add(
        shader: &mut Shader,
        kit: &Kit,
        lines: &[Line],
        limit: u32,
        paints: bool,
    ) -> Option<Self> {
        let mut watches = Self { entries: Vec::new(), limit, words: 1 };
        for &line in lines {
            note_values(shader, kit, line, &mut |name, value, steps| {
                let Some(number) = watches.entry_for(line, name, &value.ty) else { return };
                watches.entries[number].record(value, limit, kit, steps);
                if paints {
                    steps.push(paint(number, value, kit));
                }
            });
        }
        if watches.entries.is_empty() {
            return None;
        }
        let begin = if shader.stage == Stage::Vertex { "begin_first_visit" } else { "begin_visit" };
        kit.run_first(shader, kit.call(begin, Vec::new()));
        if paints {
            kit.run_at_every_exit(shader, kit.call("finish_painting", Vec::new()));
        }
        Some(watches)
    }

    fn entry_for(&mut self, line: Line, name: String, ty: &Type) -> Option<usize> {
        let is_same = |entry: &Entry| entry.line == line && entry.name == name && entry.ty == *ty;
        if let Some(known) = self.entries.iter().position(is_same) {
            return Some(known);
        }
        if self.entries.iter().filter(|entry| entry.line == line).count() == MAX_ENTRIES_ON_A_LINE {
            return None;
        }
        let entry = Entry { line, name, ty: ty.clone(), start: self.words };
        self.words = self.words.saturating_add(1 + (self.limit + 1) * entry.record_words());
        self.entries.push(entry);
        Some(self.entries.len() - 1)
    }

    pub fn has(&self, line: Line) -> bool {
        self.entries.iter().any(|entry| entry.line == line)
    }

    pub fn visits(&self, trace: &[u32]) -> u32 {
        trace[0]
    }

    /// In the order of the entries, by which one is chosen to be painted.
    pub fn read(&self, trace: &[u32]) -> Vec<Series> {
        self.entries.iter().map(|entry| self.series(entry, trace)).collect()
    }

    fn series(&self, entry: &Entry, trace: &[u32]) -> Series {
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
