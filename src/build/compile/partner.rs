//! Finds the vertex shader that a sketch loads with a fragment shader, and what that vertex shader expects to be given.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use grimoire_diagnostics::{Diagnostics, FileId, Sources, extension_of, folder_of};
use grimoire_glsl::interface::Stage;
use grimoire_glsl::low_level::{Survey, Unit, analyse, clip_position};

use super::assemble;
use super::choose::Chooser;
use crate::build::expand::sketch::{SketchShape, UNIT_SQUARE, active_samplers};
use crate::scene::dialect::{Runtime, Sketch};
use crate::scene::{Pass, Primitives, StageCode};

/// Each way to say "fragment" in a file's name, with the way to say "vertex" that goes with it.
const STAGE_WORDS: [[&str; 2]; 5] =
    [["fragment", "vertex"], ["Fragment", "Vertex"], ["frag", "vert"], ["Frag", "Vert"], ["FRAG", "VERT"]];

/// A pass's own vertex shader, or else the one that lies beside its fragment shader.
pub struct Partner {
    pub file: FileId,
    pub survey: Rc<Survey>,
}

/// The name of the vertex shader for `blur.frag`, `fragment.glsl` or `ToonFrag.glsl`.
fn namesake(fragment: &Path) -> Option<PathBuf> {
    let name = fragment.file_name()?.to_str()?;
    let places = STAGE_WORDS.iter().filter_map(|[own, other]| Some((name.rfind(own)?, own.len(), other)));
    let (start, length, other) = places.max()?;
    Some(fragment.with_file_name([&name[..start], other, &name[start + length..]].concat()))
}

/// The name of a folder's `.vert` file, if there is just one. Sketches often share it among their fragment shaders.
fn only_vertex_shader(folder: &Path) -> Option<String> {
    let paths = Path::new(".").join(folder).read_dir().ok()?.flatten().map(|entry| entry.path());
    let mut shaders = paths.filter(|path| extension_of(path) == "vert");
    let first = shaders.next()?;
    shaders.next().is_none().then_some(first.file_name()?.to_str()?.into())
}

/// Whether a shader lies in the folder of a Processing sketch, or in that folder's `data`. Such a folder has a `.pde` file of
/// its own name.
pub fn is_in_processing_sketch(file: FileId, sources: &mut Sources) -> bool {
    let Some(shader) = sources[file].path.clone() else { return false };
    let look = || {
        let own = dunce::canonicalize(Path::new(".").join(folder_of(&shader))).ok()?;
        let folder = if own.ends_with("data") { own.parent()? } else { &own };
        folder.join(folder.file_name()?).with_added_extension("pde").is_file().then(|| "pde".to_owned())
    };
    sources.remember_if_found(&shader.with_added_extension("sketch"), look).is_some()
}

impl Chooser<'_> {
    pub fn partner(&mut self, pass: &Pass, sources: &mut Sources) -> Option<Partner> {
        let file = match pass.code(Stage::Vertex) {
            Some(own) => own.file,
            None => self.vertex_shader_beside(pass, sources)?,
        };
        Some(Partner { file, survey: self.survey(pass, &StageCode::file(file), sources) })
    }

    fn vertex_shader_beside(&mut self, pass: &Pass, sources: &mut Sources) -> Option<FileId> {
        let fragment = pass.code(Stage::Fragment)?;
        let survey = self.survey(pass, fragment, sources);
        let path = sources[fragment.file].path.clone().filter(|_| survey.has_main)?;
        let mut found = namesake(&path).filter(|namesake| sources.exists(namesake));
        // The sketch's host decides which way up a picture lies, even for a shader with no varyings.
        let reads_pictures = survey.uniforms.iter().any(|uniform| uniform.is_sampler());
        if found.is_none() && (!survey.inputs.is_empty() || reads_pictures) {
            let folder = folder_of(&path);
            let name = sources
                .remember_if_found(&path.with_added_extension("partner"), || only_vertex_shader(folder))?;
            found = Some(path.with_file_name(&*name));
        }
        sources.read(&found?).ok()
    }

    /// What a sketch would draw with the pass's shaders. `None` if the dialect's own vertex stage does as well, or the scene
    /// says what to draw.
    pub fn sketch_shape(
        &mut self,
        pass: &Pass,
        runtime: &Runtime,
        sources: &mut Sources,
    ) -> Option<SketchShape> {
        let sketch = runtime.sketch.as_ref()?;
        let call = pass.draw_call().filter(|call| call.primitives == Primitives::TRIANGLE)?;
        let partner =
            self.partner(pass, sources).filter(|partner| runtime.takes_vertex_shader(&partner.survey))?;
        let has_varyings = !self.survey(pass, call.fragment.as_ref()?, sources).inputs.is_empty();
        let has_camera = runtime.gives_matrix_to(&partner.survey);
        if call.vertex.is_none() && !has_varyings && !has_camera {
            return None;
        }
        let rectangle = self.filling_rectangle(pass, &partner, sketch, sources);
        let has_normals = sketch.normals.iter().any(|name| partner.survey.inputs.contains(name));
        Some(SketchShape {
            vertex_shader: partner.file,
            is_sphere: has_normals && has_camera && rectangle.is_none(),
            rectangle: rectangle.unwrap_or(UNIT_SQUARE),
            samplers: active_samplers(&partner.survey),
        })
    }

    /// The lowest and the highest corner of the rectangle that a vertex shader spreads over exactly the whole target.
    ///
    /// Sketches draw rectangles from 0 to 1, from -0.5 to 0.5 or from -1 to 1, and their shaders are written to match.
    /// `None` if the shader's result depends on a uniform, such as a matrix.
    fn filling_rectangle(
        &self,
        pass: &Pass,
        partner: &Partner,
        sketch: &Sketch,
        sources: &mut Sources,
    ) -> Option<[f64; 4]> {
        let attribute = sketch.positions.iter().find(|name| partner.survey.inputs.contains(name))?;
        let unit = Unit {
            stage: Stage::Vertex,
            ..assemble::bare(pass, &StageCode::file(partner.file), self.overrides)
        };
        let shader = analyse(&unit, self.include_paths, sources, &mut Diagnostics::default())?;
        let (from, to) =
            (clip_position(&shader, attribute, [0.0; 2])?, clip_position(&shader, attribute, [1.0; 2])?);
        let [[x0, x1], [y0, y1]] =
            [0, 1].map(|axis| [-1.0, 1.0].map(|edge| (edge - from[axis]) / (to[axis] - from[axis])));
        Some([x0.min(x1), y0.min(y1), x0.max(x1), y0.max(y1)])
            .filter(|corners| corners.iter().all(|side| side.is_finite()))
    }
}
