//! Parses text or binary PLY (Polygon File Format). Elements other than vertices and faces are ignored.

use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{Property, PropertyAccess, PropertyAccessResult};

use super::obj::{Corner, Obj, ObjElement, UNNAMED};
use crate::mesh::Primitive;
use crate::{Error, Result};

/// A vertex or a face.
struct PlyElement {
    position: [f32; 3],
    normal: Option<[f32; 3]>,
    texcoord: Option<[f32; 2]>,
    colour: [f32; 4],
    corners: Vec<i64>,
}

fn widened<T: Into<i64>>(indices: Vec<T>) -> Vec<i64> {
    indices.into_iter().map(Into::into).collect()
}

impl PropertyAccess for PlyElement {
    fn new() -> Self {
        Self { position: [0.0; 3], normal: None, texcoord: None, colour: [1.0; 4], corners: Vec::new() }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        // `full` is the value that stands for a colour channel of 1.
        let (number, full) = match property {
            Property::Char(number) => (number.into(), 127.0),
            Property::UChar(number) => (number.into(), 255.0),
            Property::Short(number) => (number.into(), 32_767.0),
            Property::UShort(number) => (number.into(), 65_535.0),
            Property::Int(number) => (number as f32, 255.0),
            Property::UInt(number) => (number as f32, 255.0),
            Property::Float(number) => (number, 1.0),
            Property::Double(number) => (number as f32, 1.0),
            list => return self.set_list(name, list),
        };
        let among = |names: &[&str]| names.iter().position(|known| *known == name);
        if let Some(axis) = among(&["x", "y", "z"]) {
            self.position[axis] = number;
        } else if let Some(axis) = among(&["nx", "ny", "nz"]) {
            self.normal.get_or_insert_default()[axis] = number;
        } else if let Some(axis) = among(&["s", "t", "u", "v", "texture_u", "texture_v"]) {
            self.texcoord.get_or_insert_default()[axis % 2] = number;
        } else if let Some(channel) = among(&["red", "green", "blue", "alpha", "r", "g", "b", "a"]) {
            self.colour[channel % 4] = number / full;
        }
        PropertyAccessResult::Set
    }
}

impl PlyElement {
    fn set_list(&mut self, name: &str, list: Property) -> PropertyAccessResult {
        self.corners = match list {
            _ if !name.starts_with("vertex_ind") => return PropertyAccessResult::Ignored,
            Property::ListChar(indices) => widened(indices),
            Property::ListUChar(indices) => widened(indices),
            Property::ListShort(indices) => widened(indices),
            Property::ListUShort(indices) => widened(indices),
            Property::ListInt(indices) => widened(indices),
            Property::ListUInt(indices) => widened(indices),
            _ => return PropertyAccessResult::Ignored,
        };
        PropertyAccessResult::Set
    }
}

/// Keeps the first line of a parser's error. The other lines only dump the parser's state.
fn parse_error(error: impl ToString) -> Error {
    Error::damaged(error.to_string().lines().next().unwrap_or_default())
}

pub fn parse(bytes: &[u8]) -> Result<Obj> {
    let parser = Parser::<PlyElement>::new();
    // An element with no properties takes no bytes, so only this check stops a huge count from looping.
    let header = parser.read_ply_header(&mut &*bytes).map_err(parse_error)?;
    if let Some(element) = header.elements.values().find(|element| element.count > bytes.len()) {
        return Err(Error::damaged(format!("it is too short for {} of `{}`", element.count, element.name)));
    }
    let mut payload = parser.read_ply(&mut &*bytes).map_err(parse_error)?.payload;
    let [vertices, faces] = ["vertex", "face"].map(|name| payload.swap_remove(name).unwrap_or_default());
    if vertices.iter().any(|vertex| !vertex.position.iter().all(|number| number.is_finite())) {
        return Err(Error::damaged("a vertex is not at a finite place"));
    }
    let mut obj = Obj {
        positions: vertices.iter().map(|vertex| vertex.position).collect(),
        colours: vertices.iter().map(|vertex| vertex.colour).collect(),
        normals: vertices.iter().filter_map(|vertex| vertex.normal).collect(),
        texcoords: vertices.iter().filter_map(|vertex| vertex.texcoord).collect(),
        names: vec![UNNAMED.into()],
        ..Obj::default()
    };
    let all: Vec<_> = (0..vertices.len() as i64).collect();
    let polygons =
        faces.iter().filter(|face| face.corners.len() >= 3).map(|face| (Primitive::Triangles, &face.corners));
    let cloud = (polygons.clone().next().is_none() && !all.is_empty()).then_some((Primitive::Points, &all));
    for (primitive, indices) in polygons.chain(cloud) {
        let start = obj.corners.len();
        for &index in indices {
            let position = u32::try_from(index).ok().filter(|&position| (position as usize) < vertices.len());
            let position = position
                .ok_or_else(|| Error::damaged(format!("a face has vertex {index}, of {}", vertices.len())))?;
            obj.corners.push(Corner { position, texcoord: Some(position), normal: Some(position) });
        }
        obj.elements.push(ObjElement {
            primitive,
            corners: start..obj.corners.len(),
            names: [0; 2],
            line: 0,
        });
    }
    Ok(obj)
}
