//! Adds advice about the command line to the library's diagnostics, by their codes.
//!
//! The library names no flag and no command, since the programs that embed it have none of them.

use std::collections::BTreeSet;
use std::path::Path;

use grimoire_diagnostics::{Code, Diagnostic, Report, code as shared, shell_word};
use grimoire_glsl::code as glsl;
use grimoire_media::code as media;

use crate::Error;
use crate::build::{BuildOptions, Need, code as build, scene_of};
use crate::render::code as render;
use crate::scene::{FileStage, SCENE_FILE, code as scene};

/// The advice that is the same for every diagnostic of a code.
fn general_advice(code: Code) -> &'static [&'static str] {
    match code {
        shared::UNTRUSTED => &["`--untrusted` forbids this"],
        glsl::INCLUDE_WITHOUT_FILE => &["`grimoire import` turns an export into such files"],
        media::FILE_PROTECTED => &["write somewhere else, or add `--overwrite` to replace it"],
        scene::TAKE_AS_SCENE => &["`grimoire render --take` draws it"],
        scene::SEVERAL_SHADERS => &["`grimoire import` makes a scene of each"],
        scene::MISSING_EXPORT_MEDIA => &["`--media DIR` names such a folder"],
        build::UNKNOWN_INPUT_NAME | build::NOT_REPLACEABLE => &["that input is from `--input`"],
        build::UNUSED_OVERRIDE | build::OVERRIDE_MISMATCH => &["that override is from `--set`"],
        render::MISSING_FEATURE => {
            &["`grimoire adapters` lists the others, and `--backend` or `--adapter` chooses one"]
        }
        render::SCREEN_TOO_LARGE => &["`grimoire render` draws a larger picture in parts"],
        render::BUFFER_TOO_LARGE => &["or choose a smaller `--size`"],
        render::MEMORY_LIMIT => &["`--max-memory` sets the limit"],
        render::USELESS_MSAA => &["leave out `--msaa`; `--samples` smooths what a fragment shader draws"],
        render::PASS_TOO_SLOW => &[
            "`--size` and `--scale` set the number of pixels",
            "`render --tile 256` draws the same picture in short pieces",
            "`grimoire adapters` lists the adapters",
        ],
        render::FXC_ERROR => &["`--backend vulkan` chooses Vulkan"],
        _ => &[],
    }
}

/// The advice that depends on what a diagnostic is about.
fn advice_about(code: Code, subject: Option<&str>) -> Option<String> {
    Some(match (code, subject) {
        (glsl::INCLUDE_NOT_FOUND, Some(folder)) => format!("`-I {}` would find it", shell_word(folder)),
        (glsl::INCLUDE_NOT_FOUND, None) => "`-I DIR` names another place".into(),
        (shared::UNREADABLE_FILE, Some(SCENE_FILE)) => {
            "`grimoire new DIR` writes a scene to start from".into()
        }
        (build::MISSING_INPUT, Some(sampler)) => format!("`--input {sampler}=FILE` does that"),
        (build::UNSET_UNIFORM, Some(uniform)) => format!("`--set {uniform}=VALUE` sets it too"),
        (build::ERRORS_IN_OTHER_FILES, Some(scene)) => {
            format!("`grimoire check {}` shows all", shell_word(scene))
        }
        _ => return None,
    })
}

fn advice_for(diagnostic: &Diagnostic) -> impl Iterator<Item = String> {
    let general = general_advice(diagnostic.code).iter().map(|note| note.to_string());
    general.chain(advice_about(diagnostic.code, diagnostic.subject()))
}

/// The report as the program shows it. Advice that a diagnostic has already is not added again.
pub fn with_advice(report: &Report) -> Report {
    report.with(report.diagnostics.iter().map(|diagnostic| {
        let mut advised = diagnostic.clone();
        advised.notes.extend(advice_for(diagnostic).filter(|note| !diagnostic.notes.contains(note)));
        advised
    }))
}

/// Whether a diagnostic from checking `file` is of use. To be a library is only a surprise in a file that is named as a stage.
pub fn is_worth_telling(diagnostic: &Diagnostic, file: &Path) -> bool {
    diagnostic.code != build::LIBRARY || FileStage::of_name(file).is_some()
}

/// If a shader was loaded by itself and lacks names that its scene would declare, adds a note that names that scene.
pub fn with_scene_of(report: Error, shader: &Path, options: &BuildOptions) -> Error {
    let mut diagnostics = Vec::from_iter(report.diagnostics.iter().cloned());
    if let Some(error) = diagnostics.iter_mut().find(|error| error.code == glsl::UNKNOWN_NAME)
        && let Some(scene) = scene_of(shader, options, || true)
    {
        let scene = shell_word(&scene.to_string_lossy());
        error.notes.push(format!("this shader is a part of a scene; give `{scene}` in place of the shader"));
        return report.with(diagnostics).into();
    }
    report
}

/// The flag that would allow all of `needs`, such as `--allow camera,network`.
pub fn flag_for<'a>(needs: impl IntoIterator<Item = &'a Need>) -> String {
    let names: BTreeSet<_> = needs.into_iter().map(|need| need.request.permission.name()).collect();
    format!("--allow {}", Vec::from_iter(names).join(","))
}

#[cfg(test)]
mod tests {
    use walkdir::WalkDir;

    #[test]
    fn the_library_names_no_flag_and_no_command() {
        let string = regex_lite::Regex::new(r#"(?s)"(\\.|[^"\\])*""#).unwrap();
        let flag =
            regex_lite::Regex::new(r"[`\x22 ]--[a-z]|`-[A-Za-z]\b|`grimoire [a-z]|GRIMOIRE_ALLOW").unwrap();
        let folders = [
            "crates/diagnostics/src",
            "crates/glsl/src",
            "crates/media/src",
            "src/scene",
            "src/build",
            "src/render",
        ];
        let mut files_read = 0;
        for file in folders.into_iter().flat_map(WalkDir::new).map(Result::unwrap) {
            if file.path().extension().is_none_or(|extension| extension != "rs") {
                continue;
            }
            let text = std::fs::read_to_string(file.path()).unwrap();
            let before_tests = text.split("#[cfg(test)]\nmod tests").next().unwrap();
            let lines = before_tests.lines().filter(|line| !line.trim_start().starts_with("//"));
            let code = Vec::from_iter(lines).join("\n").replace("'\"'", "");
            for literal in string.find_iter(&code) {
                assert!(!flag.is_match(literal.as_str()), "{}: {}", file.path().display(), literal.as_str());
            }
            files_read += 1;
        }
        assert!(files_read > 300, "{files_read}");
    }
}
