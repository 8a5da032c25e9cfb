//! Reads a shader file as a scene: a single pass, or the passes that the TOML in its first block comment lists.

use std::ops::Range;
use std::path::PathBuf;

use grimoire_diagnostics::{Diagnostics, FileId, SourceFile, Sources, Span};
use grimoire_glsl::interface::Stage;
use grimoire_glsl::low_level::{Comment, CommentKind, comments};

use super::toml::{self, TomlOrigin};
use crate::scene::dialect::{Dialect, Presets, Runtime};
use crate::scene::{
    Compute, DispatchSize, DrawCall, FileStage, LoneFile, Pass, PassWork, SceneDescription, StageCode,
};

pub fn read(
    file: FileId,
    folder: PathBuf,
    dialect: Option<&Dialect>,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<SceneDescription> {
    let text = sources[file].text.clone();
    let Some(comment) = embedded_toml(&text) else {
        return in_dialect(file, folder, dialect, sources, diagnostics);
    };
    let scene = toml::read(file, comment, TomlOrigin::Shader, folder.clone(), sources, diagnostics)?;
    // A file that is a vertex stage by its name or its dialect must remain so after "Save to scene" adds a TOML
    // comment.
    let named = sources[file].path.as_deref().and_then(FileStage::of_name);
    let mut presets = Presets::default();
    let mut is_vertex_stage = |pass: &Pass| {
        let own = pass
            .dialect
            .as_ref()
            .and_then(|(name, _)| presets.named(name, None, &folder, None, sources).ok());
        let stage = named.or(own.as_deref().or(dialect).and_then(|dialect| stage_of(dialect.runtime())));
        stage == Some(FileStage::Vertex) && pass.last_code().is_none() && !pass.makes_sound()
    };
    if text.contains("GRIM_VERTEX") || !scene.passes.iter().all(&mut is_vertex_stage) {
        return Some(with_stages(scene, file, &text));
    }
    Some(with_only_stage(scene, FileStage::Vertex, file))
}

/// Reads a shader that has no TOML. The dialect may say which stage the shader is, and what scene surrounds it.
pub fn in_dialect(
    file: FileId,
    folder: PathBuf,
    dialect: Option<&Dialect>,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<SceneDescription> {
    let runtime = dialect.map(Dialect::runtime);
    let span = Some(Span::new(file, 0..0));
    let mut scene = match runtime.and_then(|runtime| runtime.scene.as_ref()) {
        Some(text) => toml::read(
            sources.add_host("the dialect's scene", text),
            0..text.len(),
            TomlOrigin::Shader,
            folder,
            sources,
            diagnostics,
        )?,
        None => SceneDescription {
            folder,
            passes: vec![Pass::new(0, span, DrawCall::default()).into()],
            ..SceneDescription::default()
        },
    };
    let SourceFile { text, path, .. } = &sources[file];
    let has_both_stages = text.contains("GRIM_VERTEX");
    let named = if has_both_stages { None } else { path.as_deref().and_then(FileStage::of_name) };
    for pass in &mut scene.passes {
        pass.span = span;
        pass.lone_file =
            (path.is_some() && !has_both_stages).then_some(LoneFile { stage: named, ..LoneFile::default() });
    }
    Some(match named.or(runtime.and_then(stage_of)) {
        None | Some(FileStage::Fragment) => with_stages(scene, file, text),
        Some(stage) => with_only_stage(scene, stage, file),
    })
}

fn stage_of(runtime: &Runtime) -> Option<FileStage> {
    (runtime.stage == Some(Stage::Vertex)).then_some(FileStage::Vertex)
}

fn with_only_stage(mut scene: SceneDescription, stage: FileStage, file: FileId) -> SceneDescription {
    for pass in &mut scene.passes {
        as_stage(pass, stage, file);
    }
    scene
}

/// Makes a file the only code of a pass. A geometry or a tessellation shader takes the place of the vertex stage.
pub fn as_stage(pass: &mut Pass, stage: FileStage, file: FileId) {
    let code = StageCode::file(file);
    match (stage, &mut pass.work) {
        (FileStage::Compute, work) => {
            *work = PassWork::Compute(Compute {
                code,
                dispatch: DispatchSize::Workgroups([1; 3]),
                span: pass.span,
            });
        }
        (FileStage::Fragment, PassWork::Draw(call)) => (call.vertex, call.fragment) = (None, Some(code)),
        (_, PassWork::Draw(call)) => (call.vertex, call.fragment) = (Some(code), None),
        (_, PassWork::Compute(_)) => {}
    }
}

/// Takes each stage that names no other file from `file`, selected by the `GRIM_` macros.
fn with_stages(mut scene: SceneDescription, file: FileId, text: &str) -> SceneDescription {
    let has_vertex_stage = text.contains("GRIM_VERTEX");
    for (number, pass) in scene.passes.iter_mut().enumerate() {
        let code = |stage: &str| {
            let selectors = [
                format!("GRIM_{stage}"),
                format!("GRIM_{stage}_PASS_{number}"),
                format!("GRIM_PASS_{number}"),
            ];
            StageCode { file, selectors: selectors.into() }
        };
        match &mut pass.work {
            PassWork::Compute(compute) if compute.code.file == file => compute.code = code("COMPUTE"),
            PassWork::Compute(_) => {}
            PassWork::Draw(call) => {
                call.fragment.get_or_insert_with(|| code("FRAGMENT"));
                if has_vertex_stage {
                    call.vertex.get_or_insert_with(|| code("VERTEX"));
                }
            }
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

/// The byte range between the delimiters of a shader's first block comment.
pub fn first_block_comment(text: &str) -> Option<Range<usize>> {
    let Comment { inside, .. } =
        comments(text).find(|comment| comment.kind == CommentKind::Block && !comment.is_unclosed())?;
    // The extra stars of `/** ... **/` are decoration.
    let starred = &text[inside.clone()];
    let start = inside.end - starred.trim_start_matches('*').len();
    Some(start..start + starred.trim_matches('*').len())
}
