//! The keys of a pass's fixed-function state: blending, depth, clearing and sampling.

use grimoire_diagnostics::Severity;

use super::keys::{self, Key};
use super::value::TomlEntry;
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

pub fn blend(entry: TomlEntry) -> Option<Blend> {
    if !entry.value.is_table() {
        return entry.expected(r#"a table such as `{ src = "one", dst = "one" }`"#);
    }
    let mut table = entry.table()?;
    let colour_keys = [keys::blend::SOURCE_RGB, keys::blend::TARGET_RGB];
    let alpha_keys = [keys::blend::SOURCE_ALPHA, keys::blend::TARGET_ALPHA];
    let is_separate = colour_keys.into_iter().chain(alpha_keys).any(|key| table.has(key));
    let mut pair = |keys: [Key; 2]| {
        let [source, target] = keys.map(|key| table.require(key)?.choice(&FACTORS));
        Some([source?, target?])
    };
    let (colour, alpha) = if is_separate {
        (pair(colour_keys), pair(alpha_keys))
    } else {
        let both = pair([keys::blend::SOURCE, keys::blend::TARGET]);
        (both, both)
    };
    table.finish(Severity::Error);
    Some(Blend { colour: colour?, alpha: alpha? })
}

pub fn depth_test(entry: TomlEntry) -> Option<DepthTest> {
    if !entry.value.is_table() {
        return Some(DepthTest { comparison: entry.choice(&COMPARISONS)?, writes: true });
    }
    let mut table = entry.table()?;
    let comparison = table.require(keys::depth::FUNCTION).and_then(|func| func.choice(&COMPARISONS));
    let writes = table.take(keys::depth::WRITE).and_then(TomlEntry::boolean).unwrap_or(true);
    table.finish(Severity::Error);
    Some(DepthTest { comparison: comparison?, writes })
}

pub fn clear(entry: TomlEntry) -> Option<Clear> {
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
    let numbers =
        table.take(keys::clear::COLOUR).and_then(|entry| entry.numbers(4..=4, "red, green, blue and alpha"));
    let far = table.take(keys::clear::DEPTH).and_then(TomlEntry::number);
    table.finish(Severity::Error);
    Some(Clear {
        colour: numbers.map_or(Clearing::Never, |numbers| colour(&numbers)),
        depth: far.map_or(Clearing::IfFirst, depth),
    })
}
