//! Takes the format of each image's buffer from the image's `layout`, since the simple functions know no buffers.

use grimoire_diagnostics::Diagnostic;

use crate::check::analyse::Shader;
use crate::code;
use crate::interface::{ResourceKind, ScalarType};
use crate::ir::types::{SamplerShape, Type};
use crate::link::Compiled;
use crate::lower::{BoundMemory, Encoding, Texel};

/// `None` for a format that lowering cannot load and store.
fn texel_of(format: &str) -> Option<Texel> {
    let (encoding, components, words) = match format {
        "rgba8" => (Encoding::Byte, 4, 1),
        "rgba16f" => (Encoding::Half, 4, 2),
        "r32f" => (Encoding::Float, 1, 1),
        "rg32f" => (Encoding::Float, 2, 2),
        "rgba32f" => (Encoding::Float, 4, 4),
        "r32ui" | "r32i" => (Encoding::Integer, 1, 1),
        "rg32ui" | "rg32i" => (Encoding::Integer, 2, 2),
        "rgba32ui" | "rgba32i" => (Encoding::Integer, 4, 4),
        _ => return None,
    };
    Some(Texel { encoding, components, words })
}

/// The 2D images that state a supported format.
pub fn declared(shader: &Shader) -> impl Iterator<Item = BoundMemory> {
    shader.module.variables.iter().filter_map(|variable| match variable.ty {
        Type::Sampler(image) if image.is_image && image.shape == SamplerShape::Plane => {
            Some(BoundMemory::image(&variable.name, texel_of(variable.format.as_deref()?)?))
        }
        _ => None,
    })
}

/// An error for each image that needs a buffer but is not among `declared`.
pub fn without_format(stage: &Compiled, declared: &[BoundMemory]) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for resource in &stage.interface.resources {
        let ResourceKind::Image(image) = &resource.kind else { continue };
        let name = &resource.provenance.name;
        // An integer sampler cannot state a format, so integers default to one channel of 32 bits.
        let has_default = image.scalar != ScalarType::Float && image.format.is_none();
        if has_default || declared.iter().any(|bound| bound.name == *name) {
            continue;
        }
        let error = Diagnostic::error(
            code::WRONG_IMAGE_FORMAT,
            format!("`{name}` must be a single 2D image with a supported format"),
        );
        let note = "the formats are rgba8, rgba16f, and r, rg or rgba with 32f, 32ui or 32i, as in `layout(rgba32f)`";
        errors.push(error.at(stage.declarations.get(name).copied()).note(note));
    }
    errors
}
