//! Loads OBJ and PLY models as unindexed lists of triangles, lines and points.

mod obj;
mod ply;
mod polygon;

use std::collections::BTreeSet;

use file_format::{FileFormat, Kind};
use grimoire_diagnostics::{Diagnostic, decode_text, did_you_mean, list_of};

use super::identify::{MODEL_ADVICE, describe};
use super::{Asset, LoadResult, unreadable};
use crate::mesh::{Mesh, MeshPart, Primitive, Vertex};
use crate::{Error, code};
use obj::{Corner, Obj};

/// The normal of a line or a point that has none in the file.
const TOWARDS_THE_EYE: [f32; 3] = [0.0, 0.0, 1.0];

/// Loads the object or group named `object`, or else the whole file.
pub fn load(asset: &Asset, object: Option<&str>) -> LoadResult<Mesh> {
    let bytes = super::read(asset)?;
    let no_vertices = || Error::new(code::MISSING_CONTENT, "it has no vertices");
    let is_ply = bytes.starts_with(b"ply");
    let obj = match if is_ply { ply::parse(&bytes) } else { Obj::parse(&decode_text(&bytes)) } {
        Ok(obj) if !obj.elements.is_empty() => obj,
        Ok(_) if is_ply => return Err(unreadable(asset, no_vertices())),
        Ok(_) => return Err(not_a_model(asset, &bytes, no_vertices())),
        Err(cause) if is_ply => {
            return Err(unreadable(asset, cause.prefixed("it is not a valid PLY model: ")));
        }
        Err(cause) => return Err(not_a_model(asset, &bytes, cause)),
    };
    let mut parts = Vec::new();
    for primitive in [Primitive::Triangles, Primitive::Lines, Primitive::Points] {
        let mut part = MeshPart { primitive, vertices: Vec::new() };
        for element in &obj.elements {
            if element.primitive == primitive
                && object.is_none_or(|name| element.names.iter().any(|&own| obj.names[own] == name))
            {
                part.add(&obj, &obj.corners[element.corners.clone()]);
            }
        }
        if !part.vertices.is_empty() {
            part.vertices.shrink_to_fit();
            parts.push(part);
        }
    }
    match object {
        _ if !parts.is_empty() => Ok(Mesh::new(parts)),
        Some(name) => Err(no_such_object(asset, &obj, name)),
        None => Err(unreadable(asset, Error::new(code::MISSING_CONTENT, "it has nothing to draw"))),
    }
}

fn not_a_model(asset: &Asset, bytes: &[u8], error: Error) -> Box<Diagnostic> {
    let format = FileFormat::from_bytes(bytes);
    let cause = match format.kind() {
        Kind::Other => error.prefixed("it is not a valid OBJ model: "),
        _ => Error::unsupported(format!("its format is {}", describe(&format))),
    };
    Box::new(unreadable(asset, cause).note(MODEL_ADVICE))
}

fn no_such_object(asset: &Asset, obj: &Obj, name: &str) -> Box<Diagnostic> {
    let names: BTreeSet<_> =
        obj.elements.iter().flat_map(|element| element.names).map(|own| obj.names[own].as_str()).collect();
    let hint = did_you_mean(name, names.iter().copied())
        .unwrap_or_else(|| format!("it has {}", list_of(names.into_iter().take(20), "and")));
    Box::new(
        unreadable(asset, Error::new(code::MISSING_CONTENT, format!("it has no object named `{name}`")))
            .note(hint),
    )
}

fn vertex(obj: &Obj, corner: Corner, usual_normal: [f32; 3]) -> Vertex {
    let normal = corner.normal.and_then(|index| obj.normals.get(index as usize));
    let texcoord = corner.texcoord.and_then(|index| obj.texcoords.get(index as usize));
    Vertex {
        position: obj.positions[corner.position as usize],
        normal: normal.copied().unwrap_or(usual_normal),
        texcoord: texcoord.copied().unwrap_or_default(),
        colour: obj.colours[corner.position as usize],
    }
}

impl MeshPart {
    fn add(&mut self, obj: &Obj, corners: &[Corner]) {
        let loose = |corner: &Corner| vertex(obj, *corner, TOWARDS_THE_EYE);
        match self.primitive {
            Primitive::Points => self.vertices.extend(corners.iter().map(loose)),
            Primitive::Lines => {
                self.vertices.extend(corners.windows(2).flat_map(|ends| ends.iter().rev()).map(loose));
            }
            _ => {
                let places: Vec<_> =
                    corners.iter().map(|corner| obj.positions[corner.position as usize]).collect();
                for [first, second, last] in polygon::triangles(&places) {
                    let order = [last, first, second];
                    let normal = polygon::normal(&order.map(|corner| places[corner]));
                    self.vertices.extend(order.map(|corner| vertex(obj, corners[corner], normal)));
                }
            }
        }
    }
}
