//! `#extension`. Every feature that the compiler has is always on, so the directive only helps to explain errors.

use grimoire_diagnostics::{Diagnostic, Span};

use super::Preprocessor;
use crate::code;
use crate::front::token::Token;

/// The GLSL ES 1.00 extensions that the compiler provides. Each is also a macro.
pub(super) const ES_EXTENSIONS: [&str; 4] =
    ["GL_OES_standard_derivatives", "GL_EXT_shader_texture_lod", "GL_EXT_frag_depth", "GL_EXT_draw_buffers"];

/// The other extensions that the compiler provides, or whose missing parts it knows by name. Each is given without its vendor.
const KNOWN: &str = "separate_shader_objects shading_language_420pack explicit_attrib_location explicit_uniform_location \
    enhanced_layouts uniform_buffer_object shader_storage_buffer_object shader_image_load_store compute_shader \
    gpu_shader4 gpu_shader5 texture_gather texture_rectangle texture_array shader_texture_lod draw_buffers \
    shader_bit_encoding shading_language_packing arrays_of_arrays include_directive shading_language_include \
    samplerless_texture_functions vulkan_glsl";

fn is_known(name: &str) -> bool {
    let without_vendor = name.splitn(3, '_').nth(2);
    let is_listed = without_vendor.is_none_or(|name| KNOWN.split(' ').any(|known| known == name));
    is_listed || ES_EXTENSIONS.contains(&name)
}

impl Preprocessor<'_> {
    pub(super) fn extension(&mut self, whole: Span, rest: &[Token]) {
        let [name, _, behaviour] = rest else { return };
        let name = self.text(name);
        if self.text(behaviour) != "disable" && !is_known(name) {
            let message =
                format!("the extension `{name}` is not supported, which may explain the other messages");
            self.unknown_extensions.push(Diagnostic::warning(code::UNSUPPORTED_EXTENSION, message).at(whole));
        }
    }
}
