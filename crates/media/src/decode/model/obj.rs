//! Parses Wavefront OBJ. Materials, smoothing groups and curves are ignored.

use std::ops::Range;

use crate::mesh::Primitive;
use crate::{Error, Result};

/// The name of the object that holds the elements before any `o` or `g`.
pub const UNNAMED: &str = "unnamed_object";
const WHITE: [f32; 4] = [1.0; 4];

/// A corner's indices into the file's lists.
#[derive(Clone, Copy)]
pub struct Corner {
    pub position: u32,
    pub texcoord: Option<u32>,
    pub normal: Option<u32>,
}

/// A polygon, a chain of lines, or some points.
pub struct ObjElement {
    pub primitive: Primitive,
    pub corners: Range<usize>,
    /// The indices in [`Obj::names`] of the element's object and group. With no group, both are the object's.
    pub names: [usize; 2],
    pub line: usize,
}

#[derive(Default)]
pub struct Obj {
    pub positions: Vec<[f32; 3]>,
    /// A colour for each position.
    pub colours: Vec<[f32; 4]>,
    pub texcoords: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    pub corners: Vec<Corner>,
    pub elements: Vec<ObjElement>,
    pub names: Vec<String>,
    /// The index in `names` of the latest object.
    pub object: usize,
}

type Tokens<'a> = std::str::SplitWhitespace<'a>;

impl Obj {
    pub fn parse(text: &str) -> Result<Self> {
        let mut obj = Self { names: vec![UNNAMED.into()], ..Self::default() };
        let mut statement = String::new();
        let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
        for (line, number) in lines.zip(1..) {
            statement += line.trim_end();
            if statement.ends_with('\\') {
                statement.pop();
                statement.push(' ');
                continue;
            }
            obj.read(statement.trim_start(), number)
                .map_err(|cause| cause.prefixed(&format!("in line {number}, ")))?;
            statement.clear();
        }
        obj.check_corners()?;
        obj.scale_byte_colours();
        if obj.elements.is_empty() {
            obj.make_point_cloud();
        }
        Ok(obj)
    }

    fn read(&mut self, statement: &str, line: usize) -> Result<()> {
        let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or((statement, ""));
        let words = rest.split('#').next().unwrap_or_default().split_whitespace();
        match keyword {
            "v" => {
                let numbers = numbers(words, 3)?;
                self.positions.push([numbers[0], numbers[1], numbers[2]]);
                self.colours.push(match numbers[3..] {
                    [red, green, blue] => [red, green, blue, 1.0],
                    [red, green, blue, alpha] => [red, green, blue, alpha],
                    _ => WHITE,
                });
            }
            "vt" => {
                let numbers = numbers(words, 1)?;
                self.texcoords.push([numbers[0], numbers.get(1).copied().unwrap_or(0.0)]);
            }
            "vn" => {
                let numbers = numbers(words, 3)?;
                self.normals.push([numbers[0], numbers[1], numbers[2]]);
            }
            "f" => self.read_element(Primitive::Triangles, words, line)?,
            "l" => self.read_element(Primitive::Lines, words, line)?,
            "p" => self.read_element(Primitive::Points, words, line)?,
            "o" | "g" => {
                if keyword == "o" {
                    self.object = self.names.len();
                }
                self.names.push(if rest.is_empty() { UNNAMED } else { rest.trim() }.into());
            }
            _ => {}
        }
        Ok(())
    }

    fn current_names(&self) -> [usize; 2] {
        let group = self.names.len() - 1;
        [if self.object == 0 { group } else { self.object }, group]
    }

    fn read_element(&mut self, stated: Primitive, words: Tokens, line: usize) -> Result<()> {
        let first = self.corners.len();
        for word in words {
            let mut parts = word.split('/');
            let position = index(parts.next(), self.positions.len())?;
            self.corners.push(Corner {
                position: position.ok_or_else(|| Error::damaged(format!("`{word}` names no vertex")))?,
                texcoord: index(parts.next(), self.texcoords.len())?,
                normal: index(parts.next(), self.normals.len())?,
            });
        }
        let corners = first..self.corners.len();
        // Some programs write loose edges and points as faces.
        let primitive = match corners.len() {
            0 => return Ok(()),
            1 => Primitive::Points,
            2 if stated == Primitive::Triangles => Primitive::Lines,
            _ => stated,
        };
        self.elements.push(ObjElement { primitive, corners, names: self.current_names(), line });
        Ok(())
    }

    /// Checks that all indices are in range. This runs last, since a face may come before its vertices.
    fn check_corners(&self) -> Result<()> {
        for ObjElement { corners, line, .. } in &self.elements {
            for corner in &self.corners[corners.clone()] {
                // Programs that drop all normals or all texture coordinates often leave the references to them.
                let check = |noun: &str, index: Option<u32>, count: usize| match index {
                    Some(index) if index as usize >= count => Err(Error::damaged(format!(
                        "line {line} uses {noun} {}, but the file has {count}",
                        index + 1
                    ))),
                    _ => Ok(()),
                };
                check("vertex", Some(corner.position), self.positions.len())?;
                if !self.normals.is_empty() {
                    check("normal", corner.normal, self.normals.len())?;
                }
                if !self.texcoords.is_empty() {
                    check("texture coordinate", corner.texcoord, self.texcoords.len())?;
                }
            }
        }
        Ok(())
    }

    /// Some scanners write colours from 0 to 255.
    fn scale_byte_colours(&mut self) {
        let levels = self.colours.as_flattened();
        let are_bytes =
            levels.iter().all(|level| level.fract() == 0.0) && levels.iter().any(|level| *level > 1.0);
        if !are_bytes {
            return;
        }
        for colour in self.colours.iter_mut().filter(|colour| **colour != WHITE) {
            let [red, green, blue, alpha] = colour.map(|level| level / 255.0);
            *colour = [red, green, blue, if colour[3] > 1.0 { alpha } else { colour[3] }];
        }
    }

    /// Treats a file with no elements as a point cloud, whose normals and texture coordinates parallel its vertices.
    fn make_point_cloud(&mut self) {
        for number in 0..self.positions.len() as u32 {
            self.corners.push(Corner { position: number, texcoord: Some(number), normal: Some(number) });
        }
        if !self.corners.is_empty() {
            let corners = 0..self.corners.len();
            self.elements.push(ObjElement {
                primitive: Primitive::Points,
                corners,
                names: self.current_names(),
                line: 1,
            });
        }
    }
}

fn numbers(words: Tokens, least: usize) -> Result<Vec<f32>> {
    let mut numbers = Vec::new();
    for word in words {
        match word.parse() {
            Ok(number) => numbers.push(number),
            Err(_) if numbers.len() >= least => break,
            Err(_) if word.contains(',') => {
                return Err(Error::damaged(format!("`{word}` has a comma, where OBJ needs a point")));
            }
            Err(_) => return Err(Error::damaged(format!("`{word}` is not a number"))),
        }
    }
    if numbers.len() < least {
        return Err(Error::damaged(format!("there are {} numbers, and not {least}", numbers.len())));
    }
    Ok(numbers)
}

/// Parses an index. OBJ counts from 1, and a negative index counts back from the `count` entries so far.
fn index(word: Option<&str>, count: usize) -> Result<Option<u32>> {
    let Some(word) = word.filter(|word| !word.is_empty()) else { return Ok(None) };
    let stated: i32 = word.parse().map_err(|_| Error::damaged(format!("`{word}` is not a whole number")))?;
    let index = match stated {
        0 => return Ok(None),
        ..0 => count as i64 + i64::from(stated),
        _ => i64::from(stated) - 1,
    };
    u32::try_from(index)
        .map(Some)
        .map_err(|_| Error::damaged(format!("`{word}` counts back past the start of the file")))
}
