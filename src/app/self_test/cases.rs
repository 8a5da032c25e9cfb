//! The test cases that are built into the program. A case is right if its fourth frame is all green.

use std::io;
use std::path::Path;

use grimoire_diagnostics::Report;
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::build::{LoadOptions, Scene};
use crate::render::code::REDUCED_PRECISION;
use crate::render::gpu::{Gpu, RenderOptions};
use crate::render::{Clock, Renderer};

static CASES: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/cases");

const GREEN: [u8; 3] = [0, 255, 0];
const SIZE: [u32; 2] = [64, 36];
const FRAMES: u64 = 4;

/// The GStreamer elements that each case with media needs.
const MEDIA_CASES: [(&str, &[&str]); 3] = [
    ("media/clip", &["appsink", "playbin", "matroskademux", "vp9dec"]),
    ("media/test-pattern.glsl", &["appsink", "videotestsrc"]),
    ("media/tone", &["appsink", "uridecodebin", "wavparse", "audioconvert", "audioresample"]),
];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaseVerdict {
    Right,
    /// The picture is wrong because of a known limitation of the adapter.
    Degraded,
    Wrong,
}

#[derive(Serialize, Deserialize)]
pub struct CaseResult {
    pub case: String,
    pub verdict: CaseVerdict,
    pub detail: String,
}

/// The cases' paths, relative to the folder that they are unpacked in. Cases that need a GStreamer element outside
/// `elements` are left out.
pub fn names(elements: &[&str]) -> Vec<String> {
    let is_playable = |name: &String| match MEDIA_CASES.iter().find(|(case, _)| case == name) {
        Some((_, needed)) => needed.iter().all(|element| elements.contains(element)),
        None => true,
    };
    let entries = CASES.dirs().flat_map(Dir::entries);
    entries.map(|entry| entry.path().to_string_lossy().replace('\\', "/")).filter(is_playable).collect()
}

pub fn unpack(folder: &Path) -> io::Result<()> {
    CASES.extract(folder)
}

pub fn draw(gpu: &Gpu, folder: &Path, case: &str) -> CaseResult {
    let (verdict, detail) = judge(gpu, folder, case).unwrap_or_else(|report| {
        let excuse = if case.starts_with("compute/") { excuse(case, gpu, &report) } else { None };
        excuse.map_or((CaseVerdict::Wrong, report.to_string()), |excuse| (CaseVerdict::Degraded, excuse))
    });
    CaseResult { case: case.into(), verdict, detail: detail.trim().into() }
}

fn judge(gpu: &Gpu, folder: &Path, case: &str) -> Result<(CaseVerdict, String)> {
    let scene = Scene::load(folder.join(case), &LoadOptions::default())?;
    let mut renderer = Renderer::new(gpu, &scene, RenderOptions { size: SIZE, ..RenderOptions::default() })?;
    for number in 0..FRAMES {
        renderer.draw(&Clock::default().frame(number))?;
    }
    let picture = renderer.picture()?;
    let pixels = &picture.pixels;
    let wrong: Vec<_> = pixels.iter().filter(|pixel| **pixel != GREEN).collect();
    let Some(example) = wrong.first() else { return Ok((CaseVerdict::Right, String::new())) };
    if let Some(excuse) = excuse(case, gpu, renderer.warnings()) {
        return Ok((CaseVerdict::Degraded, excuse));
    }
    Ok((
        CaseVerdict::Wrong,
        format!("{} of {} pixels are not green; one is {example:?}", wrong.len(), pixels.len()),
    ))
}

/// The known limitation that explains a wrong picture. Only the cases listed here can be excused, each for its own
/// reason.
fn excuse(case: &str, gpu: &Gpu, warnings: &Report) -> Option<String> {
    match case {
        "scenes/buffer-formats" | "compute/image-formats.glsl" | "compute/shared-memory" => {
            let reduced = warnings.diagnostics.iter().find(|diagnostic| diagnostic.code == REDUCED_PRECISION);
            reduced.map(|diagnostic| diagnostic.message.clone())
        }
        "scenes/fetch-at-varying-levels.glsl" if gpu.description().starts_with("gl  llvmpipe") => Some(
            "llvmpipe gives four pixels the size of one level, which misleads wgpu's bounds check".into(),
        ),
        _ => None,
    }
}
