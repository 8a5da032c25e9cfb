//! Finds a title, an author and a licence in the comments at the top of a shader or a scene file.
//!
//! Only the comments before the first line of code count. Further down, an `Author:` usually belongs to a pasted
//! function.

use grimoire_glsl::low_level::comments;

use crate::scene::Credit;

pub fn of_shader(text: &str) -> Credit {
    let mut lines = Vec::new();
    let mut end = 0;
    for comment in comments(text) {
        if !text[end..comment.bytes.start].trim().is_empty() {
            break;
        }
        end = comment.bytes.end;
        lines.extend(text[comment.inside].lines());
    }
    of_lines(&lines).or(Credit::default().with_licence(licence_in_prose(&lines)))
}

pub fn of_toml(text: &str) -> Credit {
    let is_comment = |line: &&str| line.is_empty() || line.starts_with('#');
    of_lines(&Vec::from_iter(text.lines().map(str::trim).take_while(is_comment)))
}

fn of_lines(lines: &[&str]) -> Credit {
    let find = |key| lines.iter().find_map(|line| value_of(key, line));
    let licence = ["license", "licence", "spdx-license-identifier"].into_iter().find_map(find);
    Credit::new(find("title"), find("author")).with_licence(licence)
}

fn without_marks(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_whitespace() || "#*/".contains(c))
}

/// Whether a line states a licence, as "The MIT License" does, and does not merely mention one. It is in lower case.
fn states_licence(line: &str) -> bool {
    const NAMES: [&str; 10] = ["agpl", "apache", "bsd", "gnu", "gpl", "lgpl", "mit", "mpl", "wtfpl", "zlib"];
    const CREATIVE_COMMONS: [&str; 4] = ["cc0", "cc by", "cc-by", "creative commons"];
    let names_one = line.split(|c: char| !c.is_alphabetic()).any(|word| NAMES.contains(&word));
    names_one && line.contains("licen") || CREATIVE_COMMONS.iter().any(|name| line.contains(name))
}

/// The first line that states a licence, or else the first that starts with "Copyright".
fn licence_in_prose<'a>(lines: &[&'a str]) -> Option<&'a str> {
    // A line with a quoted text is the TOML of a scene, or the JSON of ISF.
    let mut prose = lines.iter().map(|line| without_marks(line)).filter(|line| !line.contains(['"', '=']));
    let licence = prose.clone().find(|line| states_licence(&line.to_lowercase()));
    licence.or_else(|| prose.find(|line| line.to_lowercase().starts_with("copyright ")))
}

/// The rest of a line such as `Title: Dawn`, or `Author @someone` as The Book of Shaders writes it.
fn value_of<'a>(key: &str, line: &'a str) -> Option<&'a str> {
    let (start, rest) = without_marks(line).split_at_checked(key.len())?;
    if !start.eq_ignore_ascii_case(key) {
        return None;
    }
    let rest = rest.trim_start();
    if rest.starts_with('@') { Some(rest) } else { rest.strip_prefix(':') }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_licence_is_found_by_its_key_or_in_prose() {
        for (shader, licence) in [
            ("// Licence: CC0\n// The MIT License", Some("CC0")),
            ("// SPDX-License-Identifier: MIT OR Apache-2.0", Some("MIT OR Apache-2.0")),
            ("// Copyright 2013 Ada\n// The MIT License\n", Some("The MIT License")),
            ("// License:\n// CC BY-NC-SA 3.0\n", Some("CC BY-NC-SA 3.0")),
            ("// Copyright 2013 Ada\n", Some("Copyright 2013 Ada")),
            ("/*\n[plate]\nimage = '/home/ada/license plate.png'\n*/", None),
            ("// TODO ask the lawyer about the license and the copyright\n", None),
            ("float x;\n// The MIT License\n", None),
        ] {
            assert_eq!(of_shader(shader).licence.as_deref(), licence, "{shader}");
        }
    }

    #[test]
    fn only_the_header_of_a_file_gives_its_credit() {
        for (shader, caption) in [
            ("// Author: Ada\r\n// Title: Dawn \r\nvoid main() {}", "Dawn, by Ada"),
            ("/**\n * TITLE : Dawn\n */\n\n// Author @ada - 2015\n", "Dawn, by @ada - 2015"),
            ("/*\n# Author: Ada\n[[pass]]\n*/", "a.glsl, by Ada"),
            ("// Author:\n// Title:\nvoid main() {}", "a.glsl"),
            ("// Authority: none\n// Titles are hard\n// é", "a.glsl"),
            ("float x;\n// Author: the writer of a noise function\n", "a.glsl"),
            ("// Title: a\u{1b}[2J\0b", "a [2J b"),
        ] {
            assert_eq!(of_shader(shader).caption("a.glsl"), caption, "{shader}");
        }
        assert_eq!(of_toml("\n# Title: Dawn\n[[pass]]\n# Author: Ada").caption("sketch"), "Dawn");
        assert_eq!(of_toml(&format!("# Title: {}", "é".repeat(999))).caption("").chars().count(), 80);
    }
}
