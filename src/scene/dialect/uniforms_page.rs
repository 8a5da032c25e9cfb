//! Makes the tables of `docs/uniforms.md` from the bundled presets, and tests that the page has them.

use std::collections::BTreeMap;

use grimoire_glsl::interface::Stage;

use super::presets::BUNDLED;
use super::{Dialect, Semantic, bundled};

const PAGE: &str = "docs/uniforms.md";
/// The dialect that most shaders have.
const FIRST: &str = "shadertoy";
/// The tables follow this line of the page.
const MARKER: &str = "<!-- `cargo test uniforms_page` makes the rest from the presets. -->\n";

/// The uniforms that a dialect declares for its shaders: each name with its declaration, such as `vec3 iResolution`.
fn declarations(dialect: &Dialect) -> BTreeMap<String, String> {
    let prelude = dialect.prelude(dialect.runtime().stage.unwrap_or(Stage::Fragment));
    let mut all = BTreeMap::new();
    for line in prelude.lines().filter_map(|line| line.strip_prefix("uniform ")?.strip_suffix(';')) {
        let (type_name, names) = line
            .rsplit_once("} ")
            .map_or_else(|| line.split_once(' ').unwrap(), |(_, names)| ("struct", names));
        for declarator in names.split(", ") {
            all.insert(declarator.split('[').next().unwrap().into(), format!("{type_name} {declarator}"));
        }
    }
    all
}

/// The type with which a host's shaders declare a uniform.
fn usual_type(semantic: Semantic) -> &'static str {
    use Semantic::*;
    match semantic {
        TargetSize | TexelSize | SurfaceSize | Pointer | PointerFrom0To1 | PointerShare => "vec2",
        Date | DateFromMonth0 => "vec4",
        _ => "float",
    }
}

/// Each uniform of a dialect, as it is declared, with what it holds.
fn entries(dialect: &Dialect) -> Vec<(String, String)> {
    let runtime = dialect.runtime();
    let mut declared = declarations(dialect);
    let mut all = Vec::new();
    let mut add = |name: &str, usual: &str, meaning: &str| {
        let declaration = declared.remove(name).unwrap_or(format!("{usual} {name}").trim().into());
        all.push((declaration, meaning.to_owned()));
    };
    let mut uniforms = Vec::from_iter(&runtime.uniforms);
    uniforms.sort_by_key(|(_, semantic)| **semantic as u8);
    for (name, &semantic) in uniforms {
        add(name, usual_type(semantic), semantic.summary());
    }
    for (name, uniform) in &runtime.sampler_uniforms {
        let whose =
            if let [only] = &uniform.of[..] { format!("`{only}`'s") } else { "Each channel's".into() };
        add(name, "", &format!("{whose} {}.", uniform.semantic.summary()));
    }
    for (suffix, semantic) in &runtime.sampler_suffixes {
        add(&format!("NAME{suffix}"), "", &format!("Sampler NAME's {}.", semantic.summary()));
    }
    for name in runtime.sampler_structs.keys() {
        add(name, "", "A channel's `sampler`, `size`, `time` and `loaded`.");
    }
    for name in &runtime.levels {
        add(name, "float", "The level of the scene's sound.");
    }
    for (attachment, names) in runtime.last_frame.iter().flat_map(|last| &last.samplers).enumerate() {
        let whose = if attachment == 0 { String::new() } else { format!("'s output {attachment}") };
        for name in names {
            add(name, "sampler2D", &format!("The previous frame{whose}."));
        }
    }
    for (name, semantic) in &runtime.camera {
        add(name, "", semantic.summary());
    }
    for name in runtime.computed.keys() {
        add(name, "", "Attributes and uniforms that follow the shape and the canvas, as in the host.");
    }
    for name in runtime.values.keys() {
        add(name, "", "Fixed values.");
    }
    for name in runtime.defaults.keys() {
        add(name, "", "Start at the host's defaults, and can be set.");
    }
    for declaration in declared.into_values() {
        let is_sampler = declaration.starts_with("sampler");
        all.push((declaration, if is_sampler { "Input textures." } else { "As in the host." }.into()));
    }
    all.retain(|(declaration, _)| !declaration.contains(grimoire_glsl::PRIVATE_PREFIX));
    all
}

/// Lists declarations as GLSL would, with a type only where it changes.
fn joined(declarations: &[String]) -> String {
    let mut text = String::new();
    let mut last_type = None;
    for declaration in declarations {
        let (type_name, name) = declaration.split_once(' ').unwrap_or(("", declaration));
        match last_type.replace(type_name) {
            Some(last) if last == type_name => text += &format!(", {name}"),
            Some(_) => text += &format!("`, `{declaration}"),
            None => text += declaration,
        }
    }
    format!("`{text}`")
}

/// Uniforms with the same meaning share a row, and so do the uniforms that are the same as in `base`.
fn table(dialect: &Dialect, base: Option<&Dialect>) -> String {
    let base_entries = base.map(entries).unwrap_or_default();
    let mut rows: Vec<(String, Vec<String>)> = Vec::new();
    for entry in entries(dialect) {
        let meaning = if base_entries.contains(&entry) { format!("As in `{FIRST}`.") } else { entry.1 };
        match rows.iter_mut().find(|(other, _)| *other == meaning) {
            Some((_, declarations)) => declarations.push(entry.0),
            None => rows.push((meaning, vec![entry.0])),
        }
    }
    let mut text = format!("\n## {}\n\n| Uniform | Holds |\n|---|---|\n", dialect.name);
    for (meaning, mut declarations) in rows {
        declarations.sort();
        text += &format!("| {} | {} |\n", joined(&declarations), meaning.trim_end_matches('.'));
    }
    text
}

#[test]
fn the_page_lists_the_uniforms_of_each_preset() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let (introduction, _) = page.split_once(MARKER).unwrap();
    let first = bundled(FIRST).unwrap();
    let mut expected = format!("{introduction}{MARKER}{}", table(first, None));
    for dialect in BUNDLED.iter().filter(|dialect| dialect.name != FIRST && !dialect.is_foreign()) {
        expected += &table(dialect, Some(first));
    }
    if page != expected {
        let fresh = std::env::temp_dir().join("uniforms.md");
        std::fs::write(&fresh, expected).unwrap();
        panic!("{PAGE} is out of date. Replace it with {}", fresh.display());
    }
}
