//! Packs textures: exactly, or as JPEG if they are large photographs.

use std::path::Path;

use grimoire_diagnostics::{Diagnostic, extension_of};
use grimoire_media::texels::{Dimension, Pixels, Precision, Texels};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, RgbaImage, imageops};
use serde_json::{Value, json};

use super::blobs::Blob;
use super::jpeg_file::without_metadata;
use super::packer::Packer;
use crate::scene::{Resource, ResourceKind};

const USUAL_JPEG_QUALITY: u8 = 90;
const MAX_JPEG_SIDE: u32 = 65_500;
/// The formats that photographs come in. A picture in any other may hold data, which must stay exact.
const LOSSY_EXTENSIONS: [&str; 7] = ["avif", "heic", "heif", "jfif", "jpeg", "jpg", "webp"];

pub const EXACT: &str = "exactly";

pub fn view_dimension(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::Plane => "2d",
        Dimension::Volume => "3d",
        Dimension::Cube => "cube",
    }
}

/// A `PackedTexels` with no contents yet.
pub fn shape_of(texels: &Texels) -> Value {
    json!({
        "size": texels.size,
        "dimension": view_dimension(texels.dimension),
        "channels": texels.channels,
        "bits": 8 * texels.precision.bytes(),
    })
}

pub fn texels_of(pixels: &Pixels) -> Texels {
    let rows = Vec::from_iter((0..pixels.size[1]).map(|number| pixels.row(number)));
    Texels::plane(pixels.size, pixels.channels, pixels.precision, rows.concat())
}

pub fn blob_of(texels: &Texels) -> Blob {
    Blob::of_signal(&texels.bytes, texels.texel_bytes())
}

/// A JPEG with no metadata.
pub fn jpeg(picture: DynamicImage, quality: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    let encoded =
        JpegEncoder::new_with_quality(&mut bytes, quality.max(1)).encode_image(&picture.into_rgb8());
    encoded.expect("the picture is no larger than a JPEG can be");
    bytes
}

fn is_photograph(kind: &ResourceKind) -> bool {
    match kind {
        ResourceKind::Embedded => true,
        ResourceKind::Picture(..) | ResourceKind::Cubemap(..) => {
            kind.assets().iter().all(|file| LOSSY_EXTENSIONS.contains(&extension_of(&file.path).as_str()))
        }
        _ => false,
    }
}

fn fits_jpeg(texels: &Texels) -> bool {
    (texels.channels, texels.precision) == (4, Precision::U8)
        && texels.size.iter().all(|side| *side <= MAX_JPEG_SIDE)
        && texels.bytes.as_chunks().0.iter().all(|&[_, _, _, alpha]| alpha == u8::MAX)
}

/// A JPEG file's own picture, if that gives `wanted` with no turn and no conversion of its colours, and whether it must be
/// flipped for that.
fn own_jpeg(file: &Path, wanted: &RgbaImage) -> Option<(Vec<u8>, bool)> {
    let bytes = without_metadata(&std::fs::read(file).ok()?)?;
    let decoded = image::load_from_memory(&bytes).ok()?.into_rgba8();
    let is_flipped = decoded != *wanted;
    (!is_flipped || imageops::flip_vertical(&decoded) == *wanted).then_some((bytes, is_flipped))
}

impl Packer<'_> {
    pub fn exact_texels(&mut self, texels: &Texels, blob: &Blob) -> Value {
        let mut packed = shape_of(texels);
        packed["blob"] = self.blobs.add(blob).into();
        packed
    }

    pub fn picture(&mut self, resource: &Resource, texels: &Texels) -> Result<Value, Diagnostic> {
        let blob = blob_of(texels);
        let files = Vec::from_iter(resource.kind.assets().into_iter().map(|file| file.path.clone()));
        if blob.bytes.len() <= self.room_for_exact(&files)
            || !is_photograph(&resource.kind)
            || !fits_jpeg(texels)
        {
            let packed = self.exact_texels(texels, &blob);
            self.list(resource, EXACT)?;
            return Ok(packed);
        }
        let [width, height, layers] = texels.size;
        let mut jpegs = Vec::new();
        let mut form = "as its own JPEG";
        for (index, layer) in texels.bytes.chunks(texels.bytes.len() / layers as usize).enumerate() {
            let picture =
                RgbaImage::from_raw(width, height, layer.into()).expect("a layer has all its texels");
            let own = if self.quality.is_none() {
                files.get(index).and_then(|file| own_jpeg(file, &picture))
            } else {
                None
            };
            let (bytes, is_flipped) = own.unwrap_or_else(|| {
                form = "as JPEG";
                (jpeg(picture.into(), self.quality.unwrap_or(USUAL_JPEG_QUALITY)), false)
            });
            jpegs.push(json!({ "blob": self.blobs.add(&Blob::stored(bytes)), "isFlipped": is_flipped }));
        }
        self.list(resource, form)?;
        let mut packed = shape_of(texels);
        packed["jpegs"] = jpegs.into();
        Ok(packed)
    }
}
