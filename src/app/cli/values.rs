//! Parsers for the values of options. clap appends a parser's error to its own message.

use std::net::{Ipv4Addr, SocketAddr};
use std::ops::Range;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use grimoire_glsl::low_level::is_identifier;
use jiff::civil::DateTime;

use crate::app::export::Shard;
use crate::app::probe::LineArgument;
use crate::build::{LoadOptions, Permission};
use crate::scene::{MAX_SECONDS, MAX_SHOW_SECONDS, SHUTTER_DEGREES, list_scenes, only_shader};

type ParseResult<T> = Result<T, &'static str>;

pub fn scene() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(or_only_shader)
}

/// A folder with a single shader and no TOML file stands for that shader.
pub fn or_only_shader(path: PathBuf) -> PathBuf {
    only_shader(&list_scenes(&path).unwrap_or_default()).cloned().unwrap_or(path)
}

pub fn side(text: &str) -> ParseResult<u32> {
    text.trim().parse().ok().filter(|&pixels| pixels > 0).ok_or("expected a number of pixels above 0")
}

pub fn size(text: &str) -> ParseResult<[u32; 2]> {
    let (width, height) =
        text.split_once(['x', 'X', '×']).ok_or("expected a width and a height, as in 1920x1080")?;
    Ok([side(width)?, side(height)?])
}

pub fn frames(text: &str) -> ParseResult<Range<u64>> {
    let (first, end) = text.split_once("..").unwrap_or(("0", text));
    let number = |text: &str| {
        text.trim()
            .parse::<u32>()
            .map(u64::from)
            .or(Err("expected a count such as 120, or a range such as 60..120"))
    };
    Some(number(first)?..number(end)?)
        .filter(|range| !range.is_empty())
        .ok_or("that is no frames; a range leaves out its end")
}

pub fn finite(text: &str) -> ParseResult<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|&number: &f64| (number as f32).is_finite())
        .ok_or("expected a finite number")
}

/// A number, or a ratio such as 30000/1001.
pub fn rate(text: &str) -> ParseResult<f64> {
    crate::scene::frame_rate(text).ok_or("expected a rate from 0.001 to 1000000")
}

/// Like [`rate`], but 0 means no fixed rate, as in OpenGL grimoire.
pub fn rate_or_none(text: &str) -> ParseResult<Option<f64>> {
    if finite(text) == Ok(0.0) { Ok(None) } else { rate(text).map(Some) }
}

/// `None` is `auto`.
pub fn scale(text: &str) -> ParseResult<Option<f64>> {
    if text.eq_ignore_ascii_case("auto") {
        return Ok(None);
    }
    let factor = finite(text).ok().filter(|scale| (0.01..=8.0).contains(scale));
    factor.map(Some).ok_or("expected a factor from 0.01 to 8, or auto")
}

pub fn multisamples(text: &str) -> ParseResult<u32> {
    text.parse().ok().filter(|count| [1, 4].contains(count)).ok_or("expected 1 or 4, which every adapter has")
}

pub fn shutter(text: &str) -> ParseResult<f64> {
    let degrees = finite(text.trim_end_matches('°')).ok();
    degrees
        .filter(|degrees| SHUTTER_DEGREES.contains(degrees))
        .ok_or("expected degrees from 0 to 360; film has 180")
}

#[derive(Clone)]
pub struct NamedInput {
    pub name: Option<String>,
    pub path: PathBuf,
}

/// Parses `[NAME=]FILE`. If a file exists under the whole text, the text is not split at `=`.
pub fn input(whole: PathBuf) -> NamedInput {
    let named = whole.to_str().and_then(|text| text.split_once('='));
    match named.filter(|(name, _)| !name.contains(std::path::is_separator) && !whole.exists()) {
        Some((name, path)) => NamedInput { name: Some(name.into()), path: path.into() },
        None => NamedInput { name: None, path: whole },
    }
}

pub fn percentage(text: &str) -> ParseResult<f64> {
    let percent = text.trim().strip_suffix('%').and_then(|number| finite(number).ok());
    percent
        .filter(|&percent| percent >= 0.0)
        .map(|percent| percent / 100.0)
        .ok_or("expected a percentage such as 10%")
}

pub fn shard(text: &str) -> ParseResult<Shard> {
    let numbers = text
        .split_once('/')
        .and_then(|(number, count)| number.trim().parse().ok().zip(count.trim().parse().ok()));
    let shard = numbers.map(|(number, count)| Shard { number, count });
    shard
        .filter(|shard| shard.count > 0 && shard.number <= shard.count)
        .ok_or("expected a part and a count of parts, as in 2/8")
}

pub fn date(text: &str) -> ParseResult<DateTime> {
    if text.eq_ignore_ascii_case("now") {
        return Ok(jiff::Zoned::now().datetime());
    }
    text.parse().or(Err("expected a date such as 2020-02-03T00:01:40, or `now`"))
}

pub fn folder(text: &str) -> ParseResult<PathBuf> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}

pub fn permissions(text: &str) -> Result<Vec<Permission>, String> {
    let mut permissions = Vec::new();
    for word in text.split([',', ' ']).filter(|word| !word.is_empty()) {
        if word.eq_ignore_ascii_case("all") {
            permissions.extend(Permission::ALL);
        } else {
            permissions.push(word.parse()?);
        }
    }
    Ok(permissions)
}

pub fn define(text: &str) -> ParseResult<(String, String)> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    is_identifier(name)
        .then(|| (name.into(), value.into()))
        .ok_or("expected the name of a macro, and optionally `=` and its value")
}

pub fn assignment(text: &str) -> ParseResult<(String, String)> {
    let (name, value) =
        text.split_once('=').ok_or("expected a name, `=` and a value, as in speed=2 or tint=1,0.5,0")?;
    Ok((name.trim().into(), value.into()))
}

/// Sets a value as text, and as numbers too if it reads as numbers. Only the scene knows which of the two the name takes.
pub fn assign(options: &mut LoadOptions, name: &str, value: &str) {
    let number = |text: &str| text.trim().parse::<bool>().map(f64::from).or(finite(text)).ok();
    let numbers: Option<Vec<_>> =
        value.trim().trim_matches(['[', ']', '(', ')']).split(',').map(number).collect();
    options.values.retain(|(earlier, _)| earlier != name);
    options.texts.retain(|(earlier, _)| earlier != name);
    options.values.extend(numbers.map(|numbers| (name.into(), numbers)));
    options.texts.push((name.into(), value.into()));
}

/// A size such as 512MiB or 2G. The units are powers of 1024, with or without the `i`.
pub fn bytes(text: &str) -> ParseResult<u64> {
    crate::scene::byte_count(text).ok_or("expected a size such as 512MiB or 8GiB")
}

pub fn seconds(text: &str) -> Result<f64, String> {
    finite(text).ok().filter(|seconds| *seconds >= 0.0).ok_or_else(|| "expected seconds, such as 1.5".into())
}

pub fn positive_seconds(text: &str) -> Result<f64, String> {
    seconds(text)
        .ok()
        .filter(|seconds| *seconds > 0.0)
        .ok_or_else(|| "expected seconds above 0, such as 30".into())
}

/// A time in the window.
pub fn show_time(text: &str) -> Result<f64, String> {
    let is_valid = |seconds: &f64| seconds.abs() <= MAX_SHOW_SECONDS;
    finite(text).ok().filter(is_valid).ok_or_else(|| format!("expected at most {MAX_SHOW_SECONDS} seconds"))
}

/// Seconds that an export counts in frames.
pub fn duration(text: &str) -> Result<f64, String> {
    let seconds = seconds(text)?;
    if seconds > MAX_SECONDS { Err(format!("expected at most {MAX_SECONDS} seconds")) } else { Ok(seconds) }
}

/// Parses `[ADDRESS:]PORT`. A port with no address is bound to localhost.
pub fn socket(text: &str) -> Result<SocketAddr, String> {
    let port = text.strip_prefix("localhost:").unwrap_or(text).parse();
    let local = port.map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    local
        .or_else(|_| text.parse())
        .map_err(|_| "expected a port, or an address and a port, as in 0.0.0.0:9000".into())
}

pub fn levels(text: &str) -> ParseResult<f32> {
    let levels = percentage(text).map(|share| 255.0 * share).or(finite(text)).ok();
    levels
        .filter(|levels| *levels >= 0.0)
        .map(|levels| levels as f32)
        .ok_or("expected levels of 255, such as 2")
}

fn two_numbers(text: &str) -> Option<[u32; 2]> {
    let (first, second) = text.trim().trim_matches(['(', ')']).split_once(',')?;
    let number = |text: &str| text.trim().parse::<u32>().ok().filter(|&number| i32::try_from(number).is_ok());
    Some([number(first)?, number(second)?])
}

pub fn pixel(text: &str) -> ParseResult<[u32; 2]> {
    two_numbers(text).ok_or("expected x and y in whole pixels from the lower left, as in 384,216")
}

pub fn vertex(text: &str) -> ParseResult<[u32; 2]> {
    two_numbers(text)
        .or(two_numbers(&format!("{text},0")))
        .ok_or("expected a vertex, or that and an instance, as in 7,2")
}

/// Parses `FILE:LINE`. A trailing `:COLUMN`, as diagnostics print it, is ignored.
pub fn file_and_line(text: &str) -> ParseResult<LineArgument> {
    let split = |text: &'_ str| {
        let (file, number) = text.rsplit_once(':')?;
        Some(LineArgument { file: file.into(), number: number.trim().parse().ok().filter(|&line| line > 0)? })
    };
    let last = split(text).ok_or("expected a file and a line, as in image.frag:12")?;
    Ok(split(&last.file).unwrap_or(last))
}
