//! Fits a diagnostic report to the window's width. A wrapped line of code would be parted from its carets, so long
//! lines are cropped around the carets instead.

const GUTTER: char = '│';
const MARKS: &str = " ^-│╭╰─'";

/// Splits a line of an excerpt into its gutter and the rest.
fn split_gutter(line: &str) -> Option<(&str, &str)> {
    let (gutter, rest) = line.split_at(line.find(GUTTER)? + GUTTER.len_utf8());
    gutter
        .chars()
        .all(|letter| letter == GUTTER || letter == ' ' || letter.is_ascii_digit())
        .then_some((gutter, rest))
}

fn is_code(gutter: &str) -> bool {
    gutter.contains(|letter: char| letter.is_ascii_digit())
}

/// How many characters to crop from the left, so that the carets in `marks` fit in `room` columns.
fn shift_for(marks: &str, room: usize) -> usize {
    let place_of =
        |mark| marks.chars().take_while(|letter| MARKS.contains(*letter)).position(|letter| letter == mark);
    let Some(first) = place_of('^').or(place_of('-')) else { return 0 };
    let length = marks.chars().skip(first).take_while(|letter| "^-".contains(*letter)).count();
    if first + length < room {
        0
    } else {
        first.saturating_sub(room.saturating_sub(length).max(room / 2) / 2)
    }
}

fn cut_code(code: &str, shift: usize, room: usize) -> String {
    let mut letters: Vec<_> = code.chars().skip(shift).take(room + 1).collect();
    if letters.len() > room {
        letters.splice(room - 1.., ['…']);
    }
    if shift > 0
        && let Some(first) = letters.first_mut()
    {
        *first = '…';
    }
    letters.into_iter().collect()
}

/// Crops the code excerpts in `text` to `columns`. Other lines are left to wrap.
pub fn fitted(text: &str, columns: usize) -> Vec<String> {
    let mut fitted = Vec::new();
    let mut lines = text.lines().peekable();
    let mut shift = 0;
    while let Some(line) = lines.next() {
        let Some((gutter, rest)) = split_gutter(line) else {
            fitted.push(line.into());
            continue;
        };
        let room = columns.saturating_sub(gutter.chars().count()).max(4);
        if is_code(gutter) {
            let marks =
                lines.peek().and_then(|next| split_gutter(next)).filter(|(gutter, _)| !is_code(gutter));
            shift = marks.map_or(0, |(_, marks)| shift_for(marks, room));
            fitted.push(format!("{gutter}{}", cut_code(rest, shift, room)));
            continue;
        }
        let (marks, label) = rest.split_at(rest.find(|letter| !MARKS.contains(letter)).unwrap_or(rest.len()));
        let marks: String = marks.chars().skip(shift).take(room).collect();
        if marks.is_empty() && !rest.is_empty() {
            // The code that this line points at has been cropped away.
            continue;
        }
        if marks.chars().count() + label.chars().count() <= room {
            fitted.push(format!("{gutter}{marks}{label}"));
        } else {
            fitted.extend([format!("{gutter}{}", marks.trim_end()), format!("{gutter} {label}")]);
        }
    }
    fitted
}

#[cfg(test)]
mod tests {
    #[test]
    fn carets_stay_under_their_code() {
        let report = "error: a message that is longer than the room\n\
                      9 │ vec3 colour = shade(position, normal, lihgt, eye) * exposure;\n  \
                        │                                       ^^^^^ it is not declared";
        let right = [
            "error: a message that is longer than the room",
            "9 │… normal, lihgt, eye) * …",
            "  │          ^^^^^",
            "  │ it is not declared",
        ];
        assert_eq!(super::fitted(report, 28), right);
        assert_eq!(super::fitted(report, 80), report.lines().collect::<Vec<_>>());
    }
}
