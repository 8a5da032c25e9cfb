//! Wavefront OBJ models.

use super::{Loaded, unreadable};
use crate::scene::Asset;
use crate::source::{did_you_mean, list_of};

/// Triangles, each with its last vertex first, since that is where wgpu takes flat varyings from.
pub struct Mesh {
    /// A position and then a normal.
    pub vertices: Vec<[[f32; 3]; 2]>,
}

/// Takes the object of this name, or else the first in the file.
pub fn load(asset: &Asset, object: Option<&str>) -> Loaded<Mesh> {
    let bytes = super::read(asset)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0.replace('\r', "\n");
    let options =
        tobj::LoadOptions { triangulate: true, ignore_points: true, ignore_lines: true, single_index: false };
    let (mut models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()))
        .map_err(|error| unreadable(asset, format!("it is not a valid OBJ model ({error})")))?;
    models.retain(|model| !model.mesh.indices.is_empty());
    let first = models.first().ok_or_else(|| unreadable(asset, "it has no faces"))?;
    let name = object.unwrap_or(&first.name);
    // An object comes in several parts if it has several materials.
    let parts: Vec<_> = models.iter().filter(|model| model.name == name).collect();
    if parts.is_empty() {
        let names = models.iter().map(|model| model.name.as_str());
        let hint = did_you_mean(name, names.clone())
            .unwrap_or_else(|| format!("it has {}", list_of(names.take(20), "and")));
        return Err(Box::new(unreadable(asset, format!("it has no object named `{name}`")).note(hint)));
    }
    Ok(Mesh { vertices: parts.into_iter().flat_map(|part| triangles(&part.mesh)).collect() })
}

fn triangles(mesh: &tobj::Mesh) -> impl Iterator<Item = [[f32; 3]; 2]> {
    let (positions, normals) = (mesh.positions.as_chunks::<3>().0, mesh.normals.as_chunks::<3>().0);
    let has_normals = mesh.normal_indices.len() == mesh.indices.len();
    (0..mesh.indices.len() / 3).flat_map(move |triangle| {
        let corners = [2, 0, 1].map(|corner| 3 * triangle + corner);
        let places = corners.map(|corner| positions[mesh.indices[corner] as usize]);
        let stated = |corner: usize| normals.get(mesh.normal_indices[corner] as usize).copied();
        [0, 1, 2].map(|n| {
            [
                places[n],
                has_normals.then(|| stated(corners[n])).flatten().unwrap_or_else(|| face_normal(places)),
            ]
        })
    })
}

fn face_normal([a, b, c]: [[f32; 3]; 3]) -> [f32; 3] {
    let [u, v] = [b, c].map(|corner| [0, 1, 2].map(|axis| corner[axis] - a[axis]));
    let cross = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i]);
    let length = cross.iter().map(|part| part * part).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    cross.map(|part| part / length)
}
