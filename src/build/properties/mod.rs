//! Properties that must hold for any input at all. Each public function here checks one, and panics if it
//! does not hold.
//!
//! The tests in `seeded` and the fuzz targets both call these functions.

#[cfg(test)]
mod seeded;

use grimoire_diagnostics::{Diagnostics, Report, Sources};
use grimoire_glsl::{Language, meta};

use super::{LoadOptions, Scene};
use crate::scene::{BareShader, Changes, Format, Setting, with_changes};

fn assert_in_place(report: &Report) {
    for diagnostic in report.diagnostics.iter() {
        for span in diagnostic.span.iter().chain(diagnostic.labels.iter().map(|(span, _)| span)) {
            assert!(
                report.sources[span.file].text.get(span.bytes()).is_some(),
                "{diagnostic:?} lies outside its file"
            );
        }
    }
    assert!(!report.to_string().contains("please report this bug"), "{report}");
}

/// The preprocessor's output passes through the preprocessor again unchanged. Returns whether there was any
/// output.
pub fn preprocessor(text: &str) -> bool {
    let run = |text: &str| {
        let mut report = Report::default();
        let file = report.sources.add("input".into(), text);
        let output = grimoire_glsl::on_large_stack(|| {
            grimoire_glsl::low_level::preprocessed(file, &mut report.sources, &mut report.diagnostics)
        });
        assert_in_place(&report);
        output
    };
    let Some(first) = run(text).filter(|first| !first.contains("__LINE__")) else { return false };
    assert_eq!(run(&first).as_ref(), Some(&first));
    !first.is_empty()
}

fn load(name: &str, bytes: &[u8]) -> Option<Scene> {
    let folder = tempfile::tempdir().expect("there is a folder for scratch files");
    for (name, bytes) in [("a.frag", &b"void main() {}"[..]), (name, bytes)] {
        std::fs::write(folder.path().join(name), bytes).expect("it can be written to");
    }
    let options = LoadOptions { is_untrusted: true, ..LoadOptions::default() };
    for found in Scene::names(folder.path().join(name), &options) {
        assert!(found.declared.start <= found.declared.end, "{found:?}");
    }
    let loaded = Scene::load(folder.path().join(name), &options);
    assert_in_place(loaded.as_ref().map_or_else(|report| &**report, Scene::warnings));
    loaded.ok()
}

/// Either a shader is refused with errors in the user's source, or the code generated for it is accepted by
/// naga and becomes SPIR-V.
pub fn parser(bytes: &[u8]) -> Option<Scene> {
    let scene = load("input.glsl", bytes)?;
    if let Err(report) = scene.translate(Language::SpirV) {
        panic!("{report}");
    }
    Some(scene)
}

/// The XML that is made from a shader's metadata always parses, and has the entries that were found.
pub fn metadata(text: &str) {
    let mut sources = Sources::default();
    let mut diagnostics = Diagnostics::default();
    let entries = meta::scan(sources.add("input".into(), text), text, &mut diagnostics);
    assert_in_place(&Report { sources, diagnostics });
    let xml = meta::to_xml(text, &entries);
    let document = roxmltree::Document::parse(&xml).unwrap_or_else(|error| panic!("{error} in {xml}"));
    let elements: Vec<_> = document.root_element().children().filter(roxmltree::Node::is_element).collect();
    assert_eq!(elements.len(), entries.len());
    for (element, entry) in elements.iter().zip(&entries) {
        let is_plain = |text: &str| {
            !text.contains(|c: char| c.is_control() && c != '\n' || "<&\u{fffe}\u{ffff}".contains(c))
        };
        assert!(!is_plain(&entry.id) || element.attribute("id") == Some(&entry.id));
        assert!(!is_plain(&entry.data) || element.text().unwrap_or_default() == entry.data);
        _ = meta::property(&entries, &entry.id, "min").map(|(text, _)| meta::numbers(&text));
    }
}

/// Reads the bytes as a TOML scene, as saved JSON and as a preset. A value that is written into a valid scene
/// must be read back from it. Returns whether the bytes were such a scene.
pub fn scene(bytes: &[u8]) -> bool {
    load("input.json", bytes);
    if let Ok(text) = std::str::from_utf8(bytes) {
        _ = toml::from_str::<crate::scene::dialect::Dialect>(text);
    }
    let values = [("written_value", grimoire_glsl::interface::ScalarType::Float, &[0.25, -3.0][..])];
    let settings =
        values.map(|(name, scalar, numbers)| Setting { name, scalar, numbers, learnt: None }).into();
    let rewritten = with_changes(
        bytes,
        Format::Toml,
        BareShader { dialect: "", scene: None },
        &Changes { settings, ..Changes::default() },
    );
    let (Some(_), Ok(rewritten)) = (load("input.toml", bytes), rewritten) else { return false };
    let again = load("input.toml", &rewritten).expect("a scene stays valid");
    let written = again.resources().iter().find(|resource| resource.name == values[0].0);
    let Some(crate::scene::ResourceKind::Uniform(uniform)) = written.map(|resource| &resource.kind) else {
        panic!("the value was not written");
    };
    assert_eq!(uniform.value, values[0].2);
    true
}
