//! Does for a shader what a sketch of p5.js or Processing would: gives it its vertex shader, a shape to draw, and pictures.

use grimoire_diagnostics::{FileId, Span};
use grimoire_glsl::interface::{Comparison, DepthTest, Topology};
use grimoire_glsl::low_level::Survey;

use super::Expander;
use crate::scene::dialect::Sketch;
use crate::scene::{DrawPass, Primitives, StageCode, Supplied};

/// The cells around a sphere, and from pole to pole. A vertex shader may displace them, so they are small.
const SPHERE_CELLS: [u32; 2] = [160, 80];
pub const UNIT_SQUARE: [f64; 4] = [0.0, 0.0, 1.0, 1.0];

/// A sketch's vertex shader, and the shape that it is run on.
pub struct SketchShape {
    pub vertex_shader: FileId,
    pub is_sphere: bool,
    /// The lowest and the highest corner of a flat shape.
    pub rectangle: [f64; 4],
    /// The 2D samplers that the vertex shader declares.
    pub samplers: Vec<(String, Span)>,
}

/// The 2D samplers that a stage declares outside inactive `#if` branches.
pub fn active_samplers(survey: &Survey) -> Vec<(String, Span)> {
    let samplers =
        survey.uniforms.iter().filter(|uniform| uniform.is_sampler() && survey.words.contains(&uniform.name));
    samplers.map(|uniform| (uniform.name.clone(), uniform.span)).collect()
}

impl Expander<'_> {
    pub(super) fn sketch(&mut self, pass: &mut DrawPass, survey: &Survey, sketch: &Sketch) {
        let mut samplers = active_samplers(survey);
        let mut cells = [1, 1];
        let mut rectangle = UNIT_SQUARE;
        if let Some(shape) = self.sketch_shape.take() {
            samplers.extend(shape.samplers);
            rectangle = shape.rectangle;
            if shape.is_sphere {
                cells = SPHERE_CELLS;
                pass.work.depth.get_or_insert(DepthTest { comparison: Comparison::Less, writes: true });
            }
            pass.work.vertex.get_or_insert(StageCode::file(shape.vertex_shader));
            let vertices = 6 * cells[0] * cells[1];
            pass.work.primitives =
                Primitives::Vertices { topology: Topology::Triangles, vertices, instances: 1 };
        }
        pass.supplied.extend([
            ("grimoire_cells".into(), Supplied::Numbers(cells.map(f64::from).into())),
            ("grimoire_rectangle".into(), Supplied::Numbers(rectangle.into())),
        ]);
        let last_frame =
            Vec::from_iter(self.dialect.runtime().last_frame.iter().flat_map(|rule| rule.samplers.concat()));
        samplers.retain(|(name, _)| !last_frame.contains(name));
        samplers.sort_by_key(|(name, _)| !sketch.main_pictures.contains(name));
        for (name, span) in samplers {
            self.bind_test_card(pass, &name, Some(span));
        }
    }
}
