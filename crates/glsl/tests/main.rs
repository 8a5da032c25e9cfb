//! The compiler's tests. Each file under `cases` is one test, named after its folder and its stem.
//!
//! | Folder | A case must |
//! |---|---|
//! | `valid` | compile without warnings, and be writable in every output language |
//! | `lower` | do the same, and match the snapshot of its lowered code. Each rewrite has a case of its name |
//! | `errors` | match the snapshot of its errors and warnings |
//!
//! A `.frag` file is a lone fragment shader, and a `.comp` file a compute shader. A `.glsl` file is a vertex shader, the line
//! `// fragment`, and a fragment shader. A line such as `// with: depth` sets an option: see `case.rs`.
//!
//! A new or changed snapshot fails its test, and is written to a `.snap.new` file beside the case. To accept that file, rename
//! it or run `cargo insta review`.

mod api;
mod case;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use grimoire_glsl::code;
use libtest_mimic::{Arguments, Trial};

use case::{Case, describe};

fn main() {
    let mut trials = Vec::new();
    for (folder, check) in [("valid", valid as fn(&Case)), ("lower", lowered), ("errors", errors)] {
        for case in Case::all_in(folder) {
            trials.push(trial(format!("{folder}::{}", case.name), move || check(&case)));
        }
    }
    trials.push(trial("coverage::every_code_has_a_case".into(), every_code_has_a_case));
    trials.push(trial("coverage::every_rewrite_has_a_case".into(), every_rewrite_has_a_case));
    trials.extend(api::TESTS.iter().map(|&(name, test)| trial(format!("api::{name}"), test)));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// A test that fails by panicking.
fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap().to_str().unwrap().into()
}

fn assert_snapshot(case: &Case, text: &str) {
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(case.path.parent().unwrap());
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(case.name.as_str(), text));
}

fn valid(case: &Case) {
    case.compile_and_write();
}

fn lowered(case: &Case) {
    assert_snapshot(case, &abridged(&case.lowered_code()));
}

fn errors(case: &Case) {
    let report = case.report();
    assert!(!report.is_empty(), "the case has no error and no warning");
    assert_snapshot(case, &describe(&report));
}

/// Shortens a very long text to its number of lines, and the first of each set of lines that differ only in their digits.
fn abridged(text: &str) -> String {
    const MAX_LINES: usize = 500;
    let count = text.lines().count();
    if count <= MAX_LINES {
        return text.into();
    }
    let mut seen = HashSet::new();
    let is_new = |line: &&str| seen.insert(line.replace(|c: char| c.is_ascii_digit(), ""));
    let lines: Vec<_> = text.lines().filter(is_new).collect();
    format!("// Abridged from {count} lines.\n{}", lines.join("\n"))
}

fn every_code_has_a_case() {
    let reports = Case::all_in("errors").into_iter().map(|case| case.report());
    let mut produced: HashSet<_> =
        reports.flat_map(|report| report.diagnostics).map(|found| found.code).collect();
    // This code comes only from a failure of one of naga's writers, which no known shader causes.
    produced.insert(code::UNTRANSLATABLE);
    let missing: Vec<_> =
        code::ALL.iter().map(|(code, _)| code).filter(|code| !produced.contains(code)).collect();
    assert!(missing.is_empty(), "no file in cases/errors produces {missing:?}");
}

fn every_rewrite_has_a_case() {
    const NOT_REWRITES: [&str; 3] = ["mod", "library", "word_arrays"];
    let cases: HashSet<_> = Case::all_in("lower").into_iter().map(|case| case.name).collect();
    let files = ["src/lower", "src/back/adapt"].into_iter().flat_map(|folder| files_in(&in_crate(folder)));
    let rewrites = files.map(|path| stem_of(&path)).filter(|name| !NOT_REWRITES.contains(&name.as_str()));
    let missing: Vec<_> = rewrites.filter(|name| !cases.contains(name)).collect();
    assert!(missing.is_empty(), "cases/lower has no file for {missing:?}");
}
