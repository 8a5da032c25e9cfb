//! A pass's fixed state: blending, depth, clearing and sampling.

use grimoire_diagnostics::Diagnostic;

use super::value::Entry;
use crate::scene::{Blend, BlendFactor, Clear, Clearing, Comparison, DepthTest, Filter, Wrap};

pub const WRAPS: [(&str, Wrap); 3] =
    [("clamp", Wrap::Clamp), ("repeat", Wrap::Repeat), ("mirror", Wrap::Mirror)];
pub const FILTERS: [(&str, Filter); 3] =
    [("nearest", Filter::Nearest), ("linear", Filter::Linear), ("mipmap", Filter::Mipmap)];

pub const FACTORS: [(&str, BlendFactor); 10] = [
    ("zero", BlendFactor::Zero),
    ("one", BlendFactor::One),
    ("src-color", BlendFactor::SourceColour),
    ("one-minus-src-color", BlendFactor::OneMinusSourceColour),
    ("dst-color", BlendFactor::TargetColour),
    ("one-minus-dst-color", BlendFactor::OneMinusTargetColour),
    ("src-alpha", BlendFactor::SourceAlpha),
    ("one-minus-src-alpha", BlendFactor::OneMinusSourceAlpha),
    ("dst-alpha", BlendFactor::TargetAlpha),
    ("one-minus-dst-alpha", BlendFactor::OneMinusTargetAlpha),
];

pub const COMPARISONS: [(&str, Comparison); 8] = [
    ("never", Comparison::Never),
    ("less", Comparison::Less),
    ("equal", Comparison::Equal),
    ("less-equal", Comparison::LessEqual),
    ("greater", Comparison::Greater),
    ("not-equal", Comparison::NotEqual),
    ("greater-equal", Comparison::GreaterEqual),
    ("always", Comparison::Always),
];

pub fn blend(entry: Entry) -> Option<Blend> {
    if !entry.value.is_table() {
        return entry.expected(r#"a table such as `{ src = "one", dst = "one" }`"#);
    }
    let mut table = entry.table()?;
    let is_separate = ["src-rgb", "dst-rgb", "src-a", "dst-a"].iter().any(|key| table.has(key));
    let mut pair = |keys: [&[&'static str]; 2]| {
        let [source, target] = keys.map(|names| table.require_any(names)?.choice(&FACTORS));
        Some([source?, target?])
    };
    let (colour, alpha) = if is_separate {
        (pair([&["src-rgb"], &["dst-rgb", "dest-rgb"]]), pair([&["src-a"], &["dst-a", "dest-a"]]))
    } else {
        let both = pair([&["src"], &["dst", "dest"]]);
        (both, both)
    };
    table.finish(|text| Diagnostic::error(grimoire_diagnostics::code::TODO, text));
    Some(Blend { colour: colour?, alpha: alpha? })
}

pub fn depth_test(entry: Entry) -> Option<DepthTest> {
    if !entry.value.is_table() {
        return Some(DepthTest { comparison: entry.choice(&COMPARISONS)?, writes: true });
    }
    let mut table = entry.table()?;
    let comparison = table.require("func").and_then(|func| func.choice(&COMPARISONS));
    let writes = table.take("write").and_then(Entry::boolean).unwrap_or(true);
    table.finish(|text| Diagnostic::error(grimoire_diagnostics::code::TODO, text));
    Some(DepthTest { comparison: comparison?, writes })
}

pub fn clear(entry: Entry) -> Option<Clear> {
    let colour = |numbers: &[f64]| Clearing::To(std::array::from_fn(|n| numbers[n]));
    let depth = |number: f64| Clearing::To(number.clamp(0.0, 1.0) as f32);
    match entry.value.as_bool() {
        Some(false) => return Some(Clear::NEVER),
        Some(true) => {
            return Some(Clear { colour: Clearing::To(Clear::BLACK), depth: Clearing::To(Clear::FAR) });
        }
        None => {}
    }
    if !entry.value.is_table() {
        let numbers = entry
            .numbers(4..=5, "`false`, or red, green, blue and alpha, with an optional depth after them")?;
        return Some(Clear {
            colour: colour(&numbers),
            depth: depth(numbers.get(4).copied().unwrap_or(Clear::FAR.into())),
        });
    }
    let mut table = entry.table()?;
    let numbers = table
        .take_any(&["color", "colour"])
        .and_then(|entry| entry.numbers(4..=4, "red, green, blue and alpha"));
    let far = table.take("depth").and_then(Entry::number);
    table.finish(|text| Diagnostic::error(grimoire_diagnostics::code::TODO, text));
    Some(Clear {
        colour: numbers.map_or(Clearing::Never, |numbers| colour(&numbers)),
        depth: far.map_or(Clearing::IfFirst, depth),
    })
}
