//! Draws the picture that a page shows while it loads, and in a browser that cannot play it.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use grimoire_media::decode::read_picture;
use grimoire_media::encode::PictureFormat;
use image::{DynamicImage, ImageFormat};

use super::packer::temporary_file_error;
use super::pictures::jpeg;
use crate::Result;
use crate::app::export::{Context, Job, Observer, OutputKind, export_scene};
use crate::build::Scene;

const USUAL_SIDE: u32 = 1280;
const QUALITY: u8 = 70;
/// The times that are tried for a scene that starts in the dark.
const LATER_SECONDS: [f64; 2] = [1.0, 3.0];

/// The size of a still whose size the user has not stated. A scene's own size may be that of a poster.
pub fn fitted_size(size: [u32; 2]) -> [u32; 2] {
    let longest = u64::from(size[0].max(size[1]).max(USUAL_SIDE));
    size.map(|side| ((u64::from(side) * u64::from(USUAL_SIDE) / longest) as u32).max(1))
}

pub struct Still {
    /// A data URL. The picture has none of the metadata that a saved picture has.
    pub address: String,
    /// The number of the frame, counted with the warm-up.
    pub frame: u64,
    /// The description of the adapter that drew the picture.
    pub adapter: String,
}

fn is_black(picture: &DynamicImage) -> bool {
    let levels = picture.to_rgb8().into_raw();
    levels.iter().map(|&level| usize::from(level)).sum::<usize>() < 2 * levels.len()
}

/// Unless the user has chosen the frame, it is the first, or a later one if the first is black.
pub fn draw(page: &Job, scene: &Scene, context: Context) -> Result<Still> {
    let Context { open_gpu, options, pipelines, observer } = context;
    let folder = tempfile::tempdir().map_err(temporary_file_error)?;
    let mut job = Job {
        path: folder.path().join("still.png"),
        kind: OutputKind::Picture(PictureFormat::Png),
        quality: None,
        is_in_batch: false,
        ..page.clone()
    };
    let mut draw = |job: &Job, observer| -> Result<DynamicImage> {
        export_scene(job, scene, Context { open_gpu, options, pipelines, observer })?;
        Ok(read_picture(&job.path)?.pixels)
    };
    let mut picture = draw(&job, observer)?;
    let without_warnings = Observer { tell: &|_| {}, ..*observer };
    for seconds in LATER_SECONDS {
        if page.frames.is_none() && is_black(&picture) {
            job.frames = Some(0..job.frames_in(seconds) + 1);
            picture = draw(&job, &without_warnings)?;
        }
    }
    let (media_type, bytes) = if page.keeps_alpha {
        let mut bytes = Cursor::new(Vec::new());
        picture.write_to(&mut bytes, ImageFormat::Png).expect("writing to memory does not fail");
        ("image/png", bytes.into_inner())
    } else {
        ("image/jpeg", jpeg(picture, QUALITY))
    };
    Ok(Still {
        address: format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes)),
        frame: job.range().start,
        adapter: open_gpu()?.description(),
    })
}
