//! Finds the macros that a web project's build gives to its shaders, as in `#define COUNT ${lights.length}`.

use std::collections::BTreeSet;
use std::path::Path;

use grimoire_diagnostics::decode_text;
use grimoire_glsl::low_level::is_identifier;
use walkdir::{DirEntry, WalkDir};

const EXTENSIONS: [&str; 8] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];
const MAX_ENTRIES: usize = 100_000;
const MAX_FILE_BYTES: u64 = 4 << 20;

pub fn injected_macros(project: &Path) -> BTreeSet<String> {
    let is_own = |entry: &DirEntry| {
        entry.depth() == 0
            || !(entry.file_name() == "node_modules"
                || entry.file_name().as_encoded_bytes().starts_with(b"."))
    };
    let is_script = |entry: &DirEntry| {
        entry.path().extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
            && entry.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)
    };
    let name = |after: &str| {
        let (name, value) = after.trim_start().split_once([' ', '\t'])?;
        (is_identifier(name) && value.trim_start().starts_with("${")).then(|| name.to_owned())
    };
    let scripts =
        WalkDir::new(project).into_iter().filter_entry(is_own).flatten().take(MAX_ENTRIES).filter(is_script);
    let texts = scripts.filter_map(|entry| std::fs::read(entry.path()).ok());
    texts
        .flat_map(|bytes| decode_text(&bytes).split("#define").skip(1).filter_map(name).collect::<Vec<_>>())
        .collect()
}
