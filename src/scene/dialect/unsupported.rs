//! Recognises the shaders of hosts that have no dialect, so that the user is told what the file is.

use std::path::Path;

use grimoire_diagnostics::{Diagnostic, Span, extension_of};
use grimoire_glsl::low_level::Survey;

use crate::scene::code;

/// The error for a file that is written for mpv or RetroArch. A shader that was ported from either has an entry point of
/// its own, and gets no error.
pub fn of_other_host(survey: &Survey, start: Span, text: &str, path: Option<&Path>) -> Option<Diagnostic> {
    let has_line = |opening: &str| text.lines().any(|line| line.trim_start().starts_with(opening));
    let has_entry_point = survey.has_main || survey.words.contains("mainImage");
    let has_both_stages = ["VERTEX", "FRAGMENT"].iter().all(|name| survey.tested_macros.contains(*name));
    let has_retroarch_names =
        || has_line("#pragma parameter") || text.contains("MVPMatrix") || text.contains("COMPAT_");
    let is_preset =
        path.is_some_and(|path| ["slangp", "glslp", "cgp"].contains(&extension_of(path).as_str()));
    let (what, advice) = if has_line("//!HOOK") && !has_entry_point {
        (
            "a user shader for mpv",
            "to port it, turn `hook` into `mainImage`, and `HOOKED_tex(uv)` into `texture(iChannel0, uv)`",
        )
    } else if is_preset {
        ("a shader preset for RetroArch", "a scene's `[[pass]]` tables do the same job")
    } else if has_line("#pragma stage") || has_both_stages && !has_entry_point && has_retroarch_names() {
        (
            "a shader for RetroArch",
            "to port it, turn its fragment stage into `mainImage`, and read the picture from `iChannel0`",
        )
    } else {
        return None;
    };
    let message = format!("this is {what}, which grimoire can neither check nor draw");
    Some(Diagnostic::error(code::UNSUPPORTED_HOST, message).at(start).note(advice))
}
