//! Warns of what needs more than WebGPU's default limits, which are all that a device must have.

use grimoire_diagnostics::{Diagnostic, Span};
use grimoire_media::texels::{Dimension, Precision};

use crate::app::export::code::PLAYER_COMPATIBILITY;
use crate::build::plan::{Contents, Plan};
use crate::render::gpu::{colour_format, excesses, pixel_bytes};
use crate::scene::Values;

/// Buffers that follow the screen are not judged by their size, since the player fits the screen to the device.
pub fn warnings(plan: &Plan) -> Vec<Diagnostic> {
    let limits = wgpu::Limits::defaults();
    let mut warnings = Vec::new();
    let mut warn = |span: Option<Span>, what: String, limit: u64| {
        let message = format!("{what}, but some devices allow a page only {limit}");
        warnings.push(
            Diagnostic::warning(PLAYER_COMPATIBILITY, message)
                .at(span)
                .note("on those, the page shows its still"),
        );
    };
    for node in plan.nodes.iter().filter(|node| node.is_needed) {
        for (what, limit) in node.stages.iter().flat_map(|stage| excesses(node, stage, &limits)) {
            warn(node.span, what, limit);
        }
    }
    let mut require = |span, name: &str, count: u64, unit: &str, limit: u64| {
        if count > limit {
            warn(span, format!("{name} takes {count} {unit}"), limit);
        }
    };
    let max_side = limits.max_texture_dimension_2d.into();
    for (id, target) in plan.targets.iter_enumerated().filter(|(_, target)| target.is_needed) {
        let (name, buffer) = (&target.identity.to_string(), &target.buffer);
        let [width, height] = plan.target_size(id, [1, 1], &Values::new()).map(u64::from);
        if target.has_storage_buffer {
            let precision = buffer.attachments[0];
            let bytes =
                width * height * u64::from(buffer.channels_as_image(precision)) * precision.bytes() as u64;
            require(target.span, name, bytes, "bytes of storage", limits.max_storage_buffer_binding_size);
        }
        if !buffer.holds_integers {
            // The player falls back to 16-bit floats, except in a storage image.
            let smallest = |&precision: &Precision| {
                let is_halved = precision == Precision::F32 && !target.has_storage_buffer;
                colour_format(buffer.components, if is_halved { Precision::F16 } else { precision })
            };
            let bytes = pixel_bytes(buffer.attachments.iter().map(smallest)).into();
            require(
                target.span,
                name,
                bytes,
                "bytes for each pixel",
                limits.max_color_attachment_bytes_per_sample.into(),
            );
            require(target.span, name, width.max(height), "pixels a side", max_side);
        }
    }
    for id in plan.data_reads().into_keys().collect::<std::collections::BTreeSet<_>>() {
        let resource = &plan.resources[id];
        if let Contents::Texels(texels) = &resource.contents {
            let limit = if texels.dimension == Dimension::Volume {
                limits.max_texture_dimension_3d.into()
            } else {
                max_side
            };
            let side = texels.size.into_iter().fold(0, u32::max).into();
            require(resource.span, &format!("`{}`", resource.name), side, "pixels a side", limit);
        }
    }
    warnings
}
