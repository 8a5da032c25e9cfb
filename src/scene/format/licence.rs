//! Tells a comment that states a licence or a copyright from one that only mentions it.
//!
//! A web page shows the first kind to everyone. The second may be a private remark, so a doubtful line does not count.

const LICENCES: &str = "agpl apache bsd cc commons gnu gpl lgpl mit mpl unlicense wtfpl zlib";

/// The other words of a statement.
const WORDS: &str = "a alike and any attribution available by clause code commercial content covered creative \
    derivatives distributed domain file general international is later lesser licence licenced license licensed nc \
    nd no noderivatives noderivs non noncommercial of only or public released sa see shader share sharealike terms \
    the this under universal unported v version work";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|each| each.eq_ignore_ascii_case(word))
}

/// The line up to any web address, if that names a well-known licence and says nothing else.
pub fn statement(line: &str) -> Option<&str> {
    let statement = line.split("http").next()?.trim_end_matches([' ', '(', '<', '-', ':', ',']);
    let mut words = statement.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let names_one = words.clone().any(|word| is_among(LICENCES, word));
    // These characters mark a question, the TOML of a scene, or the JSON of ISF.
    let is_plain = !statement.contains(['?', '"', '=', '[']);
    (names_one && is_plain && words.all(|word| is_among(LICENCES, word) || is_among(WORDS, word)))
        .then_some(statement)
}

/// Whether a line is like "Copyright (c) Ada", "Copyright Ada Byron, 2024" or "© Ada".
pub fn is_copyright_notice(line: &str) -> bool {
    let is_mark = |word: &str| {
        let is_year = word.get(..4).is_some_and(|year| year.bytes().all(|byte| byte.is_ascii_digit()));
        is_year || word.starts_with('©') || word.eq_ignore_ascii_case("(c)")
    };
    let mut words = line.split_whitespace();
    let is_headed = words.next().is_some_and(|first| first.eq_ignore_ascii_case("copyright"));
    let after_name = words.find(|word| !word.starts_with(char::is_uppercase));
    line.starts_with('©') || is_headed && after_name.is_some_and(is_mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_is_found() {
        for line in [
            "License Creative Commons Attribution-NonCommercial-ShareAlike 3.0 Unported License.",
            "This work is licensed under a Creative Commons Attribution 4.0 International License.",
            "CC-BY-NC-SA",
            "CC0 1.0 Universal",
            "Released under the terms of the GNU General Public License v3 or later",
        ] {
            assert_eq!(statement(line), Some(line));
        }
        assert_eq!(statement("CC BY 4.0 (https://example.com/notes)"), Some("CC BY 4.0"));
        for line in
            ["Copyright (C) Ada", "copyright © 2019 Ada", "Copyright Ada Byron, 2013-2015", "©2024 Ada"]
        {
            assert!(is_copyright_notice(line), "{line}");
        }
    }

    #[test]
    fn a_remark_is_neither_a_statement_nor_a_notice() {
        for line in [
            "not sure if CC BY-NC 4.0 is ok, ask the client",
            "taken from a forum, was under the MIT license",
            "noise function by Ada, MIT License",
            "MIT license?",
            "TODO ask about the license and the copyright",
            "Copyright dispute since 2019",
            "Copyright TODO",
            "license = \"MIT\"",
            "[mit]",
            "this is the code",
        ] {
            assert!(statement(line).is_none() && !is_copyright_notice(line), "{line}");
        }
    }
}
