//! Describes the resources that a plan uses, and packs their contents.

use std::collections::{HashMap, HashSet};

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::audio::BandPass;
use grimoire_media::decode::stream::placeholder;
use grimoire_media::decode::{Media, MediaSource};
use grimoire_media::mesh::{Mesh, Primitive};
use grimoire_media::texels::Texels;
use serde_json::{Value, json};

use super::blobs::Blob;
use super::packer::Packer;
use super::pictures::{EXACT, blob_of, shape_of, texels_of};
use super::targets::Reading;
use crate::build::Scene;
use crate::build::compile::UniformSource;
use crate::build::data::Data;
use crate::build::plan::{Contents, Origin};
use crate::scene::handle::ResourceId;
use crate::scene::{Drive, Resource, ResourceKind, Uniform};

/// An SVG that follows the screen is drawn at this size, and the player scales it.
const SVG_ROOM: [u32; 2] = [2560, 2560];
const CORNERS_OF_A_POINT: usize = 4;

/// A `Resource` for each of the scene's resources, or null if no frame needs it.
pub fn describe(scene: &Scene, packer: &mut Packer) -> Result<Vec<Value>, Diagnostic> {
    let plan = scene.plan();
    let mut readings = HashMap::<ResourceId, Reading>::new();
    let mut used = HashSet::new();
    let mut drawn = HashSet::new();
    for node in plan.nodes.iter().filter(|node| node.is_needed) {
        drawn.extend(node.draw().and_then(|draw| draw.geometry.model));
        for binding in node.bindings() {
            if let Some(Origin::Data(resource)) = binding.origin {
                readings.entry(resource).or_default().add(binding);
            }
        }
        for (_, source) in node.stages.iter().flat_map(|stage| stage.constants()) {
            match source {
                UniformSource::Level(resource) | UniformSource::Model(resource, _) => {
                    _ = used.insert(*resource)
                }
                UniformSource::Resources(_, resources) => used.extend(resources.iter().flatten()),
                _ => {}
            }
        }
    }
    let mut described = Vec::new();
    for (id, planned) in plan.resources.iter_enumerated() {
        let reading = readings.get(&id);
        let is_read = reading.is_some() || drawn.contains(&id);
        let mut resource =
            if is_read || used.contains(&id) { one(scene, id, is_read, packer)? } else { Value::Null };
        if !resource.is_null() {
            resource["deck"] = json!(planned.deck);
            resource["reading"] = json!(reading);
        }
        described.push(resource);
    }
    Ok(described)
}

/// Without `is_read`, shaders are only told about the resource, so its contents stay out of the page.
fn one(scene: &Scene, id: ResourceId, is_read: bool, packer: &mut Packer) -> Result<Value, Diagnostic> {
    let resource = &scene.resources()[id];
    let mut texels =
        |texels: &Texels| if is_read { packer.picture(resource, texels) } else { Ok(shape_of(texels)) };
    Ok(match (&scene.plan().resources[id].contents, scene.data()[id].as_deref()) {
        (Contents::Drawn(target), _) => json!({ "kind": "target", "target": target }),
        (Contents::Texels(own), _) => json!({ "kind": "texels", "texels": texels(own)? }),
        (Contents::Mesh(mesh), _) => model(resource, mesh, is_read, packer)?,
        (_, Some(Data::Keyboard { has_releases })) => {
            json!({ "kind": "keyboard", "rows": 3 + u8::from(*has_releases) })
        }
        (_, Some(Data::Touch)) => json!({ "kind": "touch" }),
        (_, Some(Data::Scalable(picture))) => {
            json!({ "kind": "scaled", "texels": texels(&picture.draw_within(SVG_ROOM))?, "proportions": picture.proportions() })
        }
        (_, Some(Data::Media(media))) if media.gives_picture() => {
            moving_picture(resource, media, is_read, packer)?
        }
        (_, Some(Data::Media(media))) => analysis(scene, resource, media, packer)?,
        (_, Some(Data::Texels(_) | Data::Mesh(_) | Data::Lut(_) | Data::Array(_)) | None) => Value::Null,
    })
}

/// The source that the scene states. For a device, the loaded source is only a placeholder.
fn stated_source(resource: &Resource) -> Option<&MediaSource> {
    if let ResourceKind::Media(media) = &resource.kind { Some(&media.source) } else { None }
}

fn moving_picture(
    resource: &Resource,
    media: &Media,
    is_read: bool,
    packer: &mut Packer,
) -> Result<Value, Diagnostic> {
    if !matches!(media.source, MediaSource::Placeholder { .. })
        && let Some(clip) = packer.clip(resource, media, is_read)?
    {
        return Ok(clip);
    }
    let texels = texels_of(&placeholder(media).pixels);
    let texels = packer.exact_texels(&texels, &blob_of(&texels));
    packer.list(resource, "a placeholder")?;
    Ok(match stated_source(resource) {
        Some(MediaSource::Webcam) => {
            json!({ "kind": "camera", "isFlipped": media.flip_v, "placeholder": texels })
        }
        _ => json!({ "kind": "texels", "texels": texels }),
    })
}

/// A sound's texture, or a uniform that follows a sound.
fn analysis(
    scene: &Scene,
    resource: &Resource,
    media: &Media,
    packer: &mut Packer,
) -> Result<Value, Diagnostic> {
    let owner = match resource.kind {
        ResourceKind::Uniform(Uniform { drive: Some(Drive::Follow(sound, _)), .. }) => {
            &scene.resources()[sound]
        }
        _ => resource,
    };
    let sound = match stated_source(owner) {
        Some(MediaSource::Microphone) => json!("microphone"),
        _ => json!(packer.sound(owner, media)?),
    };
    Ok(match media.band {
        Some(band) => json!({
            "kind": "level",
            "sound": sound,
            "attack": band.attack,
            "release": band.release,
            "filter": BandPass::new(band.hertz),
        }),
        None => {
            json!({ "kind": "sound", "sound": sound, "bands": media.bands, "history": media.history, "layout": media.layout })
        }
    })
}

fn model(resource: &Resource, mesh: &Mesh, is_drawn: bool, packer: &mut Packer) -> Result<Value, Diagnostic> {
    let animation = mesh.animation_data();
    let mut parts = Vec::new();
    if is_drawn {
        let mut add = |bytes: &[u8]| packer.blobs.add(&Blob::compressed(bytes));
        for (index, part) in mesh.parts.iter().enumerate() {
            parts.push(match animation.as_ref().and_then(|animation| animation.parts[index].as_ref()) {
                Some(moving) => json!({
                    "corners": add(bytemuck::cast_slice(&moving.corners)),
                    "records": add(bytemuck::cast_slice(&moving.records)),
                    "cornersPerPrimitive": if part.primitive == Primitive::Triangles { 3 } else { 1 },
                }),
                None => {
                    let copies = if part.primitive == Primitive::Points { CORNERS_OF_A_POINT } else { 1 };
                    let vertices =
                        part.vertices.iter().flat_map(|vertex| std::iter::repeat_n(*vertex, copies));
                    json!({ "vertices": add(bytemuck::cast_slice(&Vec::from_iter(vertices))) })
                }
            });
        }
        packer.list(resource, EXACT)?;
    }
    Ok(
        json!({ "kind": "model", "bounds": mesh.bounds, "parts": parts, "camera": mesh.camera(0.0), "animation": animation }),
    )
}
