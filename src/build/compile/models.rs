//! What is particular to passes that draw a model.

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::interface::Topology;
use grimoire_media::mesh::Mesh;

use super::PassInScene;
use crate::build::expand::Hosted;
use crate::scene::dialect::HostKind;
use crate::scene::handle::ResourceId;
use crate::scene::{Clear, Draw, Pass, topology_of};

/// A pipeline draws one kind of primitive, so a model's faces, lines and points each get a pass.
pub fn split_models<'a>(
    passes: Vec<Hosted>,
    next_number: &mut usize,
    mesh_of: impl Fn(ResourceId) -> Option<&'a Mesh>,
) -> Vec<Hosted> {
    let mut split = Vec::new();
    for (pass, dialect) in passes {
        let Draw::Model { resource, instances, .. } = pass.draw else {
            split.push((pass, dialect));
            continue;
        };
        let Some(mesh) = mesh_of(resource) else {
            split.push((pass, dialect));
            continue;
        };
        let draw = |topology| Draw::Model { resource, topology, instances };
        split.push((
            Pass { draw: draw(topology_of(mesh.parts[0].primitive)), ..pass.clone() },
            dialect.clone(),
        ));
        for part in &mesh.parts[1..] {
            let kind = if topology_of(part.primitive) == Topology::Lines { "lines" } else { "points" };
            let further = Pass {
                number: *next_number,
                label: format!("pass {next_number} (the {kind} of {})", pass.label),
                draw: draw(topology_of(part.primitive)),
                clear: Clear::NEVER,
                ..pass.clone()
            };
            split.push((further, dialect.clone()));
            *next_number += 1;
        }
    }
    split
}

impl PassInScene<'_> {
    /// The vertex stage of a pass that names none.
    pub fn vertex_host(&self) -> HostKind {
        let draws_model = matches!(self.pass.draw, Draw::Model { .. });
        if draws_model && self.dialect.own_host(HostKind::Model).is_some() {
            HostKind::Model
        } else {
            HostKind::Vertex
        }
    }

    /// One from outside the scene comes with no vertex shader.
    pub fn fault_of_given_model(&self) -> Option<Diagnostic> {
        let Draw::Model { resource, .. } = self.pass.draw else { return None };
        let model = &self.resources[resource];
        if model.span.is_some() || self.pass.vertex.is_some() || self.vertex_host() == HostKind::Model {
            return None;
        }
        let error = Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            format!("nothing in the scene can take the model `{}`", model.name),
        );
        Some(error.note(format!(
            "the dialect `{}` has no vertex stage for one; a scene with `model` and `vertex` does",
            self.dialect.name
        )))
    }
}
