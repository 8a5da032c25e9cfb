//! Fills in `player/page/page.html`.

use html_escape::encode_quoted_attribute as escaped;

use super::blobs::Blobs;
use super::credits::Credits;
use super::script;

/// `still` is a data URL.
pub fn page(
    credits: &Credits,
    piece: &serde_json::Value,
    blobs: &Blobs,
    still: &str,
    keeps_alpha: bool,
) -> String {
    let Credits { title, caption, byline, lines, .. } = credits;
    format!(
        include_str!("player/page/page.html"),
        title = escaped(title),
        caption = escaped(caption),
        byline = escaped(byline),
        credits =
            String::from_iter(lines.iter().map(|line| format!("<li dir=\"auto\">{}</li>", escaped(line)))),
        body_class = if keeps_alpha { "transparent" } else { "" },
        style = script::style(),
        still = still,
        // In JSON, a `<` can stand only in a text, where an escape means the same but cannot end the element.
        piece = piece.to_string().replace('<', "\\u003c"),
        blobs = blobs.elements,
        boot = script::boot(),
    )
}
