//! The special cases of passes that draw a model.

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::interface::{Stage, Topology};
use grimoire_media::mesh::Mesh;

use super::{ExpandedScene, PassInScene};
use crate::build::code;
use crate::build::expand::DialectPass;
use crate::scene::dialect::MainKind;
use crate::scene::handle::ResourceId;
use crate::scene::{Clear, DrawCall, Pass, PassWork, Primitives, topology_of};

/// A pipeline draws one kind of primitive, so a model's faces, lines and points each get a pass.
pub fn split_models<'a>(
    scene: &ExpandedScene,
    mesh_of: impl Fn(ResourceId) -> Option<&'a Mesh>,
) -> Vec<DialectPass> {
    let mut next_number = scene.next_number;
    let mut split = Vec::new();
    for (pass, dialect) in &scene.passes {
        if let PassWork::Draw(call) = &pass.work
            && let Primitives::Model { resource, instances, .. } = call.primitives
            && let Some(mesh) = mesh_of(resource)
        {
            for (index, part) in mesh.parts.iter().enumerate() {
                let topology = topology_of(part.primitive);
                let mut call = DrawCall {
                    primitives: Primitives::Model { resource, topology, instances },
                    ..call.clone()
                };
                let mut pass = pass.clone();
                if index > 0 {
                    let kind = if topology == Topology::Lines { "lines" } else { "points" };
                    pass.number = next_number;
                    pass.label = format!("pass {next_number} (the {kind} of {})", pass.label);
                    call.clear = Clear::NEVER;
                    next_number += 1;
                }
                split.push((Pass { work: PassWork::Draw(call), ..pass }, dialect.clone()));
            }
        } else {
            split.push((pass.clone(), dialect.clone()));
        }
    }
    split
}

impl PassInScene<'_> {
    /// Which of the dialect's vertex stages the pass gets if the pass has no vertex shader.
    pub fn vertex_main_kind(&self) -> MainKind {
        if self.pass.model().is_some() && self.dialect.own_main(MainKind::Model).is_some() {
            MainKind::Model
        } else {
            MainKind::Vertex
        }
    }

    /// A model that is an input file comes without a vertex shader, so the dialect must have a vertex stage for models.
    pub fn check_input_model(&self) -> Option<Diagnostic> {
        let model = &self.resources[self.pass.model()?];
        if model.span.is_some()
            || self.pass.code(Stage::Vertex).is_some()
            || self.vertex_main_kind() == MainKind::Model
        {
            return None;
        }
        let error = Diagnostic::error(
            code::UNUSABLE_INPUT,
            format!("nothing in the scene can take the model `{}`", model.name),
        );
        Some(error.note(format!(
            "the dialect `{}` has no vertex stage for one; a scene with `model` and `vertex` does",
            self.dialect.name
        )))
    }
}
