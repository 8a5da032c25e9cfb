//! The table of modules in the architecture page is true.

use std::collections::BTreeSet;
use std::path::Path;

use walkdir::WalkDir;

/// The crates that only some modules may name.
const GUARDED_CRATES: [&str; 6] = ["clap", "egui", "gstreamer", "naga", "wgpu", "winit"];

struct Row {
    module: String,
    may_use: BTreeSet<String>,
    reads_files: bool,
}

fn quoted(cell: &str) -> BTreeSet<String> {
    cell.split('`').skip(1).step_by(2).map(String::from).collect()
}

fn rows() -> Vec<Row> {
    let page = std::fs::read_to_string("docs/architecture.md").unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| Module")).skip(2);
    let row = |line: &str| {
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        let module = cells[1].trim_matches('`').into();
        Row { module, may_use: quoted(cells[3]), reads_files: cells[3].contains("files") }
    };
    table.take_while(|line| line.starts_with('|')).map(row).collect()
}

/// Without comments, and without the tests at the end of each file.
fn code_of(module: &str) -> String {
    let folder = Path::new("src").join(module);
    let root = if folder.is_dir() { folder } else { folder.with_extension("rs") };
    let mut code = String::new();
    for file in WalkDir::new(root).into_iter().map(Result::unwrap).filter(|entry| entry.path().is_file()) {
        let text = std::fs::read_to_string(file.path()).unwrap();
        let before_tests = text.split("#[cfg(test)]\nmod tests").next().unwrap();
        for line in before_tests.lines().filter(|line| !line.trim_start().starts_with("//")) {
            code += line;
            code.push('\n');
        }
    }
    code
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The modules and the guarded crates that some code names.
fn names_in(code: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for path in code.split("crate::").skip(1) {
        match path.strip_prefix('{') {
            Some(list) => names.extend(list.split('}').next().unwrap().split(", ").map(String::from)),
            None => _ = names.insert(path.chars().take_while(|&letter| is_in_name(letter)).collect()),
        }
    }
    for before in code.split("::") {
        let word = before.rsplit(|letter| !is_in_name(letter)).next().unwrap();
        let family = word.split('_').next().unwrap();
        if GUARDED_CRATES.contains(&family) {
            names.insert(family.into());
        }
    }
    names
}

#[test]
fn each_module_uses_just_what_its_row_says_and_only_modules_above_it() {
    let rows = rows();
    let modules: BTreeSet<_> = rows.iter().map(|row| row.module.clone()).collect();
    let mut on_disk = BTreeSet::new();
    for entry in crate::support::entries("src") {
        on_disk.insert(entry.file_stem().unwrap().display().to_string());
    }
    on_disk.retain(|name| name != "lib" && name != "main");
    assert_eq!(modules, on_disk);

    // Every module may use these, so the rows leave them out.
    let is_basic = |row: &&Row| ["source", "interface", "handle", "guard"].contains(&row.module.as_str());
    let basic: BTreeSet<_> = rows.iter().filter(is_basic).map(|row| row.module.clone()).collect();
    let mut above: BTreeSet<String> = GUARDED_CRATES.map(String::from).into();
    let mut faults = Vec::new();
    for row in &rows {
        let code = code_of(&row.module);
        let mut used = names_in(&code);
        used.remove(&row.module);
        if !used.is_subset(&above) {
            faults.push(format!("`{}` uses {:?}, from below", row.module, used.difference(&above)));
        }
        let notable: BTreeSet<_> = used.difference(&basic).cloned().collect();
        if notable != row.may_use {
            faults.push(format!("`{}` uses {notable:?}", row.module));
        }
        if !row.reads_files && ["std::fs", "std::path", "std::net"].iter().any(|name| code.contains(name)) {
            faults.push(format!("`{}` deals with files", row.module));
        }
        above.insert(row.module.clone());
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
