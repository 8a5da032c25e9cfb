//! A shader file as a scene: one pass, or those that its first block comment lists.

use std::ops::Range;
use std::path::PathBuf;

use super::{Code, Pass, Scene, toml};
use crate::source::{Diagnostics, FileId, Sources, Span};

pub fn read(
    file: FileId,
    folder: PathBuf,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Scene> {
    let text = sources[file].text.clone();
    let mut scene = match embedded_toml(&text) {
        Some(comment) => toml::read(file, comment, true, folder, sources, diagnostics)?,
        None => Scene { folder, passes: vec![Pass::new(0, Some(Span::new(file, 0..0)))], ..Scene::default() },
    };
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
        pass.fragment.get_or_insert_with(|| code("FRAGMENT"));
        if has_vertex_stage {
            pass.vertex.get_or_insert_with(|| code("VERTEX"));
        }
    }
    Some(scene)
}

pub fn embedded_toml(text: &str) -> Option<Range<usize>> {
    let opens_pass = |line: &str| line.chars().filter(|c| !c.is_whitespace()).take(8).eq("[[pass]]".chars());
    first_block_comment(text).filter(|comment| text[comment.clone()].lines().any(opens_pass))
}

fn first_block_comment(text: &str) -> Option<Range<usize>> {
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
