//! Makes the data that the player reads: the plans, the clock, the controls, and which inputs the scene uses.

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::interface::ScalarType;
use grimoire_media::decode::stream::may_be_heard;
use jiff::civil::date;
use serde_json::{Value, json};

use super::blobs::Blob;
use super::packer::Packer;
use super::plan;
use super::script::{self, Parts};
use super::still::Still;
use super::targets::FormatOptions;
use crate::app::controls::{Control, controls};
use crate::app::export::Job;
use crate::build::Scene;
use crate::build::compile::UniformSource;
use crate::build::plan::PassNode;
use crate::render::Clock;
use crate::render::gpu::RenderOptions;
use crate::scene::Widget;
use crate::scene::dialect::{CameraSemantic, Semantic};

fn control(control: &Control) -> Value {
    let kind = match (&control.widget, control.ty.scalar) {
        (Widget::Menu(_), _) => "menu",
        (Widget::Button, _) => "button",
        _ if control.is_colour() => "colour",
        (_, ScalarType::Bool) => "checkbox",
        _ => "slider",
    };
    let range = |component| {
        let (one, other) = control.range(component).into_inner();
        [one.min(other), one.max(other)]
    };
    json!({
        "name": control.name,
        "label": format!("{}{}", control.prefix, control.label),
        "kind": kind,
        "value": control.value,
        "ranges": Vec::from_iter((0..control.value.len()).map(range)),
        "step": control.step.or((control.ty.scalar != ScalarType::Float).then_some(1.0)),
        "choices": if let Widget::Menu(choices) = &control.widget { &choices[..] } else { &[] },
    })
}

fn sources(node: &PassNode) -> impl Iterator<Item = &UniformSource> {
    node.stages.iter().flat_map(|stage| stage.constants()).map(|(_, source)| source)
}

fn clock(job: &Job, still: &Still) -> Value {
    let Clock { start, rate, date: first_date } = job.clock;
    json!({
        "start": start,
        "rate": rate,
        "date": first_date.duration_since(date(1970, 1, 1).into()).as_millis_f64(),
        "warmUp": job.warm_up(),
        "still": still.frame,
    })
}

/// A `Piece`. The player that it needs becomes the last blob.
pub fn describe(
    scene: &Scene,
    job: &Job,
    options: RenderOptions,
    still: &Still,
    packer: &mut Packer,
) -> Result<Value, Diagnostic> {
    let formats = FormatOptions { multisamples: options.samples, is_float: false };
    let described = plan::describe(scene, formats, options.optimizes, packer)?;
    let mut synths = Vec::new();
    for (prefix, member) in scene.with_decks() {
        if let Some(sound) = member.sound() {
            let plan =
                plan::describe(sound, FormatOptions { multisamples: 1, is_float: true }, false, packer)?;
            synths.push(json!({ "prefix": prefix, "plan": plan }));
        }
    }
    let mut heard = Vec::new();
    for (resource, media) in scene.all_media().into_iter().filter(|(_, media)| may_be_heard(media)) {
        heard.extend(
            packer.sound(resource, media)?.map(|sound| json!({ "sound": sound, "volume": media.volume })),
        );
    }

    let plan = scene.plan();
    let resources = described["resources"].as_array().expect("a plan lists its resources");
    let has = |kind: &str| resources.iter().any(|resource| resource["kind"] == kind);
    let reads = |is_wanted: fn(&UniformSource) -> bool| {
        plan.nodes.iter().filter(|node| node.is_needed).flat_map(sources).any(is_wanted)
    };
    let has_camera_uniforms =
        reads(|source| matches!(source, UniformSource::Camera(_) | UniformSource::Model(..)));
    let reads_pointer =
        reads(|source| matches!(source, UniformSource::BuiltIn(semantic) if semantic.follows_pointer()));
    let counts_frames =
        reads(|source| matches!(source, UniformSource::BuiltIn(Semantic::Frame | Semantic::FrameFrom1)));
    let parts = Parts {
        models: has("model") || has_camera_uniforms,
        clips: has("frames") || has("movie") || has("camera"),
        sound: has("sound") || has("level") || !heard.is_empty() || !synths.is_empty(),
    };
    let samples = if job.sampling.count > 1 { job.sampling.samples(job.clock.rate) } else { Vec::new() };
    let mut add_text = |text: String| packer.blobs.add(&Blob::compressed(text.as_bytes()));
    let blits = add_text(script::blits());
    let poser =
        resources.iter().any(|resource| !resource["animation"].is_null()).then(|| add_text(script::poser()));
    let piece = json!({
        "synths": synths,
        "sounds": packer.sounds,
        "heard": heard,
        "blits": blits,
        "poser": poser,
        "blobCount": packer.blobs.count(),
        "clock": clock(job, still),
        "samples": samples,
        "keepsAlpha": job.keeps_alpha,
        "hasExactSines": !still.adapter.contains("SwiftShader"),
        "isPaced": plan.has_state || counts_frames || has("sound") || has("touch") || job.clock.rate != Clock::default().rate,
        "hasSizedState": plan.has_sized_state(),
        "uses": {
            "pointer": reads_pointer || has_camera_uniforms || has("touch"),
            "keyboard": has("keyboard") || reads(|source| *source == UniformSource::Camera(CameraSemantic::Flight)),
            "camera": has("camera"),
            "microphone": resources.iter().any(|resource| resource["sound"] == "microphone"),
        },
        "controls": Vec::from_iter(controls(scene).iter().map(control)),
        "snapshots": Vec::from_iter(scene.snapshots().iter().map(|snapshot| json!({ "name": snapshot.name, "values": snapshot.values }))),
        "plan": described,
    });
    packer.blobs.add(&Blob::compressed(script::player(parts).as_bytes()));
    Ok(piece)
}
