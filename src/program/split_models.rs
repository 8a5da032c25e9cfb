//! A pipeline draws one kind of primitive, so a model's faces, lines and points each get a pass.

use crate::handle::ResourceId;
use crate::interface::Topology;
use crate::mesh::Mesh;
use crate::scene::{Clear, Draw, Pass};

/// The further passes are numbered after the scene's own.
pub fn split_models<'a>(passes: &[Pass], mesh_of: impl Fn(ResourceId) -> Option<&'a Mesh>) -> Vec<Pass> {
    let mut next_number = passes.len();
    let mut split = Vec::new();
    for pass in passes {
        let Draw::Model { resource, instances, .. } = pass.draw else {
            split.push(pass.clone());
            continue;
        };
        let Some(mesh) = mesh_of(resource) else {
            split.push(pass.clone());
            continue;
        };
        let draw = |topology| Draw::Model { resource, topology, instances };
        split.push(Pass { draw: draw(mesh.parts[0].topology), ..pass.clone() });
        for part in &mesh.parts[1..] {
            let kind = if part.topology == Topology::Lines { "lines" } else { "points" };
            split.push(Pass {
                number: next_number,
                label: format!("pass {next_number} (the {kind} of {})", pass.label),
                draw: draw(part.topology),
                clear: Clear::NEVER,
                ..pass.clone()
            });
            next_number += 1;
        }
    }
    split
}
