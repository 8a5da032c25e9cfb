//! Parses sizes of memory that are written with a unit.

/// Reads `4096`, `16MiB` or `1.5 GB`. Every unit is a power of 1024.
pub fn byte_count(text: &str) -> Option<u64> {
    let number = text.trim().trim_end_matches(char::is_alphabetic);
    let unit = text.trim()[number.len()..].to_uppercase();
    let prefix = unit.trim_end_matches('B').trim_end_matches('I');
    let power = ["", "K", "M", "G", "T"].iter().position(|known| *known == prefix)?;
    let count = number.trim().parse().ok().filter(|count: &f64| count.is_finite() && *count > 0.0)?;
    Some((count * 1024f64.powi(power as i32)) as u64)
}
