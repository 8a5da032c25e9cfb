//! The values of number tokens.

use crate::ir::value::Value;

/// Integers keep their 32 bits, so `0xffffffff` is the int -1.
pub fn number_value(text: &str) -> Option<Value> {
    let hex = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    if hex.is_none() && text.contains(['.', 'e', 'E', 'f', 'F']) {
        let digits =
            ["lf", "LF", "f", "F"].iter().find_map(|suffix| text.strip_suffix(suffix)).unwrap_or(text);
        return digits.parse().ok().map(Value::Float);
    }
    let body = hex.unwrap_or(text);
    // Desktop drivers take `l` for 64 bits, which changes nothing for a value that fits in 32.
    let body = body.strip_suffix(['l', 'L']).unwrap_or(body);
    let unsigned = body.strip_suffix(['u', 'U']);
    let radix = match hex {
        Some(_) => 16,
        None if body.starts_with('0') => 8,
        None => 10,
    };
    let bits = u32::from_str_radix(unsigned.unwrap_or(body), radix).ok()?;
    Some(if unsigned.is_some() { Value::Uint(bits) } else { Value::Int(bits as i32) })
}

/// Says what is wrong with a token that [`number_value`] rejected.
pub fn explain(text: &str) -> String {
    let digits = text.trim_end_matches(['u', 'U']);
    let is_decimal = digits.bytes().all(|byte| byte.is_ascii_digit());
    let hex = digits.strip_prefix("0x").filter(|hex| !hex.is_empty());
    if is_decimal && digits.starts_with('0') && digits.contains(['8', '9']) {
        format!("`{text}` starts with 0, which makes it octal, so it cannot have an 8 or a 9")
    } else if is_decimal || hex.is_some_and(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit())) {
        format!("`{text}` does not fit in 32 bits")
    } else {
        format!("`{text}` is not a number")
    }
}
