//! Describes a plan, with only the nodes and the targets that the screen depends on.

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::{Language, on_large_stack};
use serde_json::{Value, json};

use super::blobs::Blob;
use super::packer::Packer;
use super::targets::FormatOptions;
use super::uniforms::Uniforms;
use super::{nodes, resources, sizes, targets};
use crate::build::Scene;
use crate::build::plan::PassNode;

/// Keeps Chromium from warning in the viewer's console of a `return` that is never reached.
const QUIET: &str = "diagnostic(off, chromium.unreachable_code);";

/// The WGSL of each of a node's stages, without its indentation.
fn wgsl(scene: &Scene, node: &PassNode, hoists: bool) -> Result<Vec<String>, Diagnostic> {
    let mut texts = Vec::new();
    for stage in &node.stages {
        let bytes = on_large_stack(|| scene.translate_stage(node, &stage.code, Language::Wgsl, hoists))
            .map_err(|report| report.diagnostics.into_iter().next().expect("a failure has an error"))?;
        let text = String::from_utf8(bytes).expect("WGSL is text");
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        texts.push(Vec::from_iter([QUIET].into_iter().chain(lines)).join("\n"));
    }
    Ok(texts)
}

/// A `Plan`. With `hoists`, shaders work out what depends only on uniforms before their loops.
pub fn describe(
    scene: &Scene,
    formats: FormatOptions,
    hoists: bool,
    packer: &mut Packer,
) -> Result<Value, Diagnostic> {
    let plan = scene.plan();
    let mut uniforms = Uniforms::new(plan);
    let mut shaders = Vec::new();
    let mut described_nodes = Vec::new();
    for (id, node) in plan.nodes.iter_enumerated().filter(|(_, node)| node.is_needed) {
        let mut indices = Vec::new();
        for text in wgsl(scene, node, hoists)? {
            indices.push(shaders.iter().position(|known| *known == text).unwrap_or_else(|| {
                shaders.push(text);
                shaders.len() - 1
            }));
        }
        described_nodes.push(nodes::describe(plan, node, indices)?);
        uniforms.add_node(id)?;
    }
    let uniform_blob = packer.blobs.add(&Blob::compressed(&uniforms.bytes));
    packer.skip_listing();

    let mut decks = Vec::new();
    for deck in &plan.decks {
        decks.push(match &deck.placement {
            Some(placement) => {
                json!({ "parent": placement.parent, "size": sizes::rule(&placement.size, "")? })
            }
            None => Value::Null,
        });
    }
    let mut size_rules = Vec::new();
    let mut described_targets = Vec::new();
    for (id, target) in plan.targets.iter_enumerated() {
        let mut rule = sizes::rule(&target.buffer, &plan.decks[target.deck].name)?;
        rule["deck"] = json!(target.deck);
        size_rules.push(rule);
        described_targets.push(if target.is_needed {
            targets::describe(scene, id, formats, packer)?
        } else {
            Value::Null
        });
    }
    Ok(json!({
        "decks": decks,
        "periods": Vec::from_iter(plan.decks.iter().map(|deck| deck.period)),
        "targets": described_targets,
        "sizes": size_rules,
        "resources": resources::describe(scene, packer)?,
        "nodes": described_nodes,
        "shaders": shaders,
        "uniforms": uniform_blob,
        "watched": uniforms.watched(),
        "slots": uniforms.slots,
        "hasState": plan.has_state,
    }))
}
