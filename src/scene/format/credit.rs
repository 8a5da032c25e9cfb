//! Finds a title, an author and a licence in the comments at the top of a shader or a scene file.
//!
//! Only the comments before the first line of code count. Further down, an `Author:` usually belongs to a pasted
//! function.

use grimoire_glsl::low_level::comments;

use super::licence;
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
    of_lines(&lines)
}

pub fn of_toml(text: &str) -> Credit {
    let is_comment = |line: &&str| line.is_empty() || line.starts_with('#');
    of_lines(&Vec::from_iter(text.lines().map(str::trim).take_while(is_comment)))
}

fn of_lines(lines: &[&str]) -> Credit {
    let find = |key| lines.iter().find_map(|line| value_of(key, line));
    let prose = || lines.iter().map(|line| without_marks(line));
    let mut by_key = ["license", "licence", "spdx-license-identifier"].into_iter().filter_map(find);
    let licence =
        by_key.find(|value| !value.trim().is_empty()).or_else(|| prose().find_map(licence::statement));
    let notice = prose().find(|line| licence::is_copyright_notice(line));
    let terms = Vec::from_iter(licence.into_iter().chain(notice)).join(" · ");
    Credit::new(find("title"), find("author")).with_licence(Some(&terms))
}

fn without_marks(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_whitespace() || "#*/".contains(c))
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
            ("// Copyright 2013 Ada\n// The MIT License\n", Some("The MIT License · Copyright 2013 Ada")),
            ("// License: MIT\n// © Ada\n", Some("MIT · © Ada")),
            ("// License:\n// CC BY-NC-SA 3.0\n", Some("CC BY-NC-SA 3.0")),
            ("// Copyright 2013 Ada\n", Some("Copyright 2013 Ada")),
            ("/*\n[plate]\nimage = '/home/ada/license plate.png'\n*/", None),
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
