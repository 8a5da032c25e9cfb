//! OSC 1.0's address patterns: `?`, `*`, `[a-z]`, `[!a]` and `{one,two}`.
//!
//! rosc's matcher never goes back on a choice, so it misses `/a1b1` for `/*1*1`. This one follows every choice at once, so
//! its time is bounded by the product of the two lengths.

/// Whether an address has any of the characters of a pattern.
pub fn is_pattern(address: &str) -> bool {
    address.contains(['?', '*', '[', '{'])
}

/// `class` is the text between the brackets.
fn is_in_class(letter: u8, class: &[u8]) -> bool {
    let (is_negated, mut rest) = class.strip_prefix(b"!").map_or((false, class), |rest| (true, rest));
    let mut is_listed = false;
    while let [first, after @ ..] = rest {
        let (last, after) = if let [b'-', last, after @ ..] = after { (last, after) } else { (first, after) };
        is_listed |= (*first..=*last).contains(&letter);
        rest = after;
    }
    is_listed != is_negated
}

/// A pattern with an unclosed bracket matches nothing.
pub fn matches(pattern: &str, address: &str) -> bool {
    let (mut pattern, address) = (pattern.as_bytes(), address.as_bytes());
    // For each length: whether the pattern so far matches that much of the address.
    let mut reached = vec![false; address.len() + 1];
    reached[0] = true;
    while let [first, rest @ ..] = pattern {
        let (inside, rest) = match first {
            b'[' | b'{' => {
                let closer = if *first == b'[' { b']' } else { b'}' };
                let Some(end) = rest.iter().position(|letter| *letter == closer) else { return false };
                (&rest[..end], &rest[end + 1..])
            }
            _ => (&[][..], rest),
        };
        let mut next = vec![false; reached.len()];
        for start in 0..reached.len() {
            let letter = address.get(start).filter(|letter| **letter != b'/');
            match first {
                b'*' => {
                    next[start] = reached[start] || start > 0 && next[start - 1] && address[start - 1] != b'/'
                }
                _ if !reached[start] => {}
                b'{' => {
                    for word in inside
                        .split(|letter| *letter == b',')
                        .filter(|word| address[start..].starts_with(word))
                    {
                        next[start + word.len()] = true;
                    }
                }
                b'?' if letter.is_some() => next[start + 1] = true,
                b'[' if letter.is_some_and(|letter| is_in_class(*letter, inside)) => next[start + 1] = true,
                b'?' | b'[' => {}
                _ if address.get(start) == Some(first) => next[start + 1] = true,
                _ => {}
            }
        }
        if !next.contains(&true) {
            return false;
        }
        (reached, pattern) = (next, rest);
    }
    reached[address.len()]
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn patterns_match_as_the_specification_says() {
        for (pattern, yes, no) in [
            ("/1/fader?", "/1/fader7", "/1/fader10"),
            ("/*/a", "/left/a", "/left/inner/a"),
            ("/uniform/*", "/uniform/hue", "/uniform/left/hue"),
            ("/*1*1", "/a1b1", "/a1b"),
            ("/a?b", "/a.b", "/a/b"),
            ("/[1-3x]", "/x", "/4"),
            ("/[!1-3]", "/4", "/2"),
            ("/[a-]", "/-", "/b"),
            ("/[a!]", "/!", "/b"),
            ("/{a,ab}c", "/abc", "/bc"),
            ("/{red,}x", "/x", "/rx"),
        ] {
            assert!(matches(pattern, yes) && !matches(pattern, no), "{pattern}");
        }
        assert!(!matches("/[a", "/a") && !matches("/{a", "/a"));
        assert!(!matches(&format!("/{}b", "*a".repeat(120)), &format!("/{}", "a".repeat(250))));
    }
}
