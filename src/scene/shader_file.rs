//! A shader file as a scene: one pass, or those that its first block comment lists.

use std::ops::Range;
use std::path::{Path, PathBuf};

use grimoire_diagnostics::{Diagnostics, FileId, Sources, Span};
use grimoire_glsl::interface::Stage;

use super::dialect::{Dialect, Presets};
use super::{Code, Compute, Dispatch, Pass, Scene, toml};

pub fn read(
    file: FileId,
    folder: PathBuf,
    dialect: Option<&Dialect>,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Scene> {
    let text = sources[file].text.clone();
    let Some(comment) = embedded_toml(&text) else {
        return in_dialect(file, folder, dialect, sources, diagnostics);
    };
    let mut scene = toml::read(file, comment, true, folder.clone(), sources, diagnostics)?;
    // A shader that is a vertex stage by its name or its dialect stays one when "Save to scene" gives it a comment.
    let named = sources[file].path.as_deref().and_then(stage_in_name);
    let mut presets = Presets::default();
    let mut is_vertex_stage = |pass: &Pass| {
        let own = pass
            .dialect
            .as_ref()
            .and_then(|(name, _)| presets.named(name, None, &folder, None, sources).ok());
        let stage = named.or(own.as_deref().or(dialect).and_then(|dialect| dialect.runtime().stage));
        stage == Some(Stage::Vertex) && pass.last_code().is_none() && !pass.is_sound
    };
    if text.contains("GRIM_VERTEX") || !scene.passes.iter().all(&mut is_vertex_stage) {
        return Some(with_stages(scene, file, &text));
    }
    for pass in &mut scene.passes {
        pass.vertex = Some(Code::file(file));
    }
    Some(scene)
}

/// A shader with no TOML of its own. Its dialect may say which stage it is, and what scene lies around it.
pub fn in_dialect(
    file: FileId,
    folder: PathBuf,
    dialect: Option<&Dialect>,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Scene> {
    let runtime = dialect.map(Dialect::runtime);
    let span = Some(Span::new(file, 0..0));
    let mut scene = match runtime.and_then(|runtime| runtime.scene.as_ref()) {
        Some(text) => toml::read(
            sources.add_host("the dialect's scene", text),
            0..text.len(),
            true,
            folder,
            sources,
            diagnostics,
        )?,
        None => Scene { folder, passes: vec![Pass::new(0, span)], ..Scene::default() },
    };
    let text = &sources[file].text;
    let named =
        sources[file].path.as_deref().and_then(stage_in_name).filter(|_| !text.contains("GRIM_VERTEX"));
    for pass in &mut scene.passes {
        (pass.span, pass.is_lone_stage) = (span, named.is_some());
    }
    if named == Some(Stage::Compute) {
        let compute = Compute { code: Code::file(file), dispatch: Dispatch::Workgroups([1; 3]), span };
        scene.passes = vec![Pass { compute: Some(compute), is_lone_stage: true, ..Pass::new(0, span) }];
        return Some(scene);
    }
    if named.or(runtime.and_then(|runtime| runtime.stage)) != Some(Stage::Vertex) {
        return Some(with_stages(scene, file, text));
    }
    for pass in &mut scene.passes {
        pass.vertex = Some(Code::file(file));
    }
    Some(scene)
}

/// As in `sky.vert`, `sky.frag.glsl` or `sky.fragment.glsl`.
fn stage_in_name(path: &Path) -> Option<Stage> {
    path.file_name()?.to_string_lossy().to_lowercase().split('.').skip(1).find_map(|part| match part {
        "vert" | "vertex" => Some(Stage::Vertex),
        "frag" | "fragment" => Some(Stage::Fragment),
        "comp" | "compute" => Some(Stage::Compute),
        _ => None,
    })
}

fn with_stages(mut scene: Scene, file: FileId, text: &str) -> Scene {
    let has_vertex_stage = text.contains("GRIM_VERTEX");
    for (number, pass) in scene.passes.iter_mut().enumerate() {
        let code = |stage: &str| {
            let selectors = [
                format!("GRIM_{stage}"),
                format!("GRIM_{stage}_PASS_{number}"),
                format!("GRIM_PASS_{number}"),
            ];
            Code { file, selectors: selectors.into() }
        };
        if let Some(compute) = &mut pass.compute {
            if compute.code.file == file {
                compute.code = code("COMPUTE");
            }
            continue;
        }
        pass.fragment.get_or_insert_with(|| code("FRAGMENT"));
        if has_vertex_stage {
            pass.vertex.get_or_insert_with(|| code("VERTEX"));
        }
    }
    scene
}

pub fn opens_pass(line: &str) -> bool {
    line.chars().filter(|c| !c.is_whitespace()).take(8).eq("[[pass]]".chars())
}

pub fn embedded_toml(text: &str) -> Option<Range<usize>> {
    first_block_comment(text).filter(|comment| text[comment.clone()].lines().any(opens_pass))
}

/// The bytes inside it.
pub fn first_block_comment(text: &str) -> Option<Range<usize>> {
    let mut position = 0;
    loop {
        position += text[position..].find('/')? + 1;
        match text.as_bytes().get(position)? {
            b'/' => position += text[position..].find('\n')?,
            b'*' => {
                // The extra stars of `/** ... **/` are decoration.
                let inside = &text[position + 1..][..text[position + 1..].find("*/")?];
                let start = position + 1 + inside.len() - inside.trim_start_matches('*').len();
                return Some(start..start + inside.trim_matches('*').len());
            }
            _ => {}
        }
    }
}
