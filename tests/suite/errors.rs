//! What users read when something is wrong. A new test is a new file or folder under `tests/errors`.

use grimoire::{LoadOptions, Scene};

use crate::support::entries;

#[test]
fn messages_match_their_snapshots() {
    for path in entries("tests/errors") {
        let report = Scene::load(&path, &LoadOptions::default())
            .map_or_else(|report| *report, |scene| scene.warnings().clone());
        assert!(!report.is_empty(), "{} raises nothing", path.display());
        insta::with_settings!({ snapshot_path => "../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), report.to_string());
        });
    }
}
