//! Describes a plan's targets. The player is left to choose only between 32-bit and 16-bit floats.

use grimoire_diagnostics::Diagnostic;
use grimoire_media::texels::{Precision, Texels};
use serde::Serialize;
use serde_json::{Value, json};

use super::packer::Packer;
use super::pictures::{EXACT, blob_of};
use crate::build::Scene;
use crate::build::plan::{FirstContents, Origin, Plan, SamplerBinding, Target, Work};
use crate::render::gpu::RowLayout;
use crate::scene::DepthFormat;
use crate::scene::handle::TargetId;

/// How a texture is read.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    has_mipmaps: bool,
    is_filtered: bool,
}

impl Reading {
    pub fn add(&mut self, binding: &SamplerBinding) {
        self.has_mipmaps |= binding.reads_mipmaps();
        self.is_filtered |= binding.is_filtered;
    }
}

/// What decides the formats of a plan's targets.
#[derive(Clone, Copy)]
pub struct FormatOptions {
    pub multisamples: u32,
    /// Whether the screen holds floats, as that of a sound pass does.
    pub is_float: bool,
}

fn reading_of(plan: &Plan, target: TargetId, attachment: usize) -> Reading {
    let mut reading = Reading::default();
    for binding in plan.nodes.iter().filter(|node| node.is_needed).flat_map(|node| node.bindings()) {
        if binding.origin == Some(Origin::Target { target, attachment }) {
            reading.add(binding);
        }
    }
    reading
}

/// The channels that a colour attachment is stored with.
fn stored_channels(target: &Target, precision: Precision) -> u8 {
    let buffer = &target.buffer;
    if target.has_storage_buffer {
        buffer.channels_as_image(precision)
    } else {
        buffer.components.next_power_of_two()
    }
}

fn first_texels(target: &Target, contents: &FirstContents) -> Texels {
    let buffer = &target.buffer;
    let precision = buffer.attachments[0];
    let channels = stored_channels(target, precision);
    let size = [buffer.width, buffer.height].map(|side| side.unwrap_or(1));
    let mut bytes = contents.texel_bytes(buffer.components, channels, precision, buffer.holds_integers);
    if buffer.holds_integers {
        bytes = RowLayout::new(size, 4 * u32::from(channels)).padded(&bytes);
    }
    Texels::plane(size, channels, precision, bytes)
}

/// The `PlannedTarget` of a target that is needed.
pub fn describe(
    scene: &Scene,
    id: TargetId,
    options: FormatOptions,
    packer: &mut Packer,
) -> Result<Value, Diagnostic> {
    let plan = scene.plan();
    let target = &plan.targets[id];
    let buffer = &target.buffer;
    let is_multisampled = options.multisamples > 1 && plan.can_multisample(id);
    let is_copy_of_cube =
        buffer.is_cube && plan.nodes.iter().any(|node| node.target == id && matches!(node.work, Work::Copy));
    let mut colours = Vec::new();
    for (attachment, &stated) in buffer.attachments.iter().enumerate() {
        let precision = match stated {
            _ if options.is_float && target.is_screen() => Precision::F32,
            // WebGPU cannot resolve the samples of 32-bit floats.
            Precision::F32 if is_multisampled && !target.has_storage_buffer => Precision::F16,
            _ => stated,
        };
        let mut colour = json!(reading_of(plan, id, attachment));
        // A cube and its copy must have one format, so on a device that cannot filter 32-bit floats, neither has those.
        if is_copy_of_cube || buffer.is_cube && target.is_persistent {
            colour["isFiltered"] = true.into();
        }
        colour["channels"] = stored_channels(target, precision).into();
        colour["bits"] = (8 * precision.bytes()).into();
        colours.push(colour);
    }
    let has_alpha = colours.iter().any(|colour| colour["channels"] == 4);
    let mut first_contents = Value::Null;
    if let Some((contents, resource)) = target.first_contents.as_ref().zip(target.resource) {
        let texels = first_texels(target, contents);
        first_contents = packer.exact_texels(&texels, &blob_of(&texels));
        packer.list(&scene.resources()[resource], EXACT)?;
    }
    let reads_depth = buffer.depth.is_some() && target.mipmaps.len() > colours.len();
    Ok(json!({
        "deck": target.deck,
        "isCube": buffer.is_cube,
        "sets": if buffer.holds_integers { 0 } else { 1 + u8::from(target.is_paired) },
        "samples": if is_multisampled { 4 } else { 1 },
        "fixesAlpha": has_alpha && buffer.components < 4,
        "isBlended": target.is_blended,
        "hasStorage": target.has_storage_buffer,
        "isStretched": buffer.start.is_stretched,
        "isPersistent": target.is_persistent,
        "depth": buffer.depth.map(|format| match format {
            DepthFormat::U16 => "depth16unorm",
            DepthFormat::U24 => "depth24plus",
            DepthFormat::F32 => "depth32float",
        }),
        "depthReading": reads_depth.then(|| reading_of(plan, id, colours.len())),
        "colours": colours,
        "firstContents": first_contents,
    }))
}
