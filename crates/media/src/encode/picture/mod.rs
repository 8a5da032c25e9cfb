//! One frame as a file.

mod checksum;
mod exr;
mod jpeg;
mod png;
mod tiff;

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use grimoire_diagnostics::Diagnostic;
use image::DynamicImage;

use super::{Compression, Metadata, Strips};
use crate::colour::Colorspace;
use crate::files::Partial;

pub use self::checksum::is_unedited;
pub use self::png::write as write_png;

/// The key of the text that says what a frame is of.
const LABEL_KEY: &str = "grimoire";

static SRGB_PROFILE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut profile = moxcms::ColorProfile::new_srgb();
    // Print software is older than that tag.
    profile.cicp = None;
    let mut bytes = profile.encode().expect("sRGB is a valid profile");
    // The library stamps it with the present time, which would make each run's files differ.
    let date = [2020, 1, 1, 0, 0, 0].map(u16::to_be_bytes);
    bytes[24..36].copy_from_slice(date.as_flattened());
    bytes
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PictureFormat {
    /// 8 bits a channel
    Png,
    /// 16 bits a channel
    Png16,
    /// Linear light in 32-bit floats, not clamped
    Exr,
    /// Lossy, by --quality
    Jpg,
    /// 8 bits a channel
    Tiff,
    /// 16 bits a channel
    Tiff16,
}

impl PictureFormat {
    /// The one with the fewest bits, for an extension in lower case.
    pub fn of_extension(extension: &str) -> Option<Self> {
        match extension {
            "png" => Some(Self::Png),
            "exr" => Some(Self::Exr),
            "jpg" | "jpeg" => Some(Self::Jpg),
            "tif" | "tiff" => Some(Self::Tiff),
            _ => None,
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Png | Self::Png16 => "png",
            Self::Exr => "exr",
            Self::Jpg => "jpg",
            Self::Tiff | Self::Tiff16 => "tif",
        }
    }

    /// The format of the same files that holds 16 bits a channel, if there is one.
    #[cfg(feature = "encoders")]
    pub fn deepened(self) -> Self {
        match self {
            Self::Png => Self::Png16,
            Self::Tiff => Self::Tiff16,
            Self::Png16 | Self::Tiff16 | Self::Exr | Self::Jpg => self,
        }
    }

    /// It holds more than 8 bits a channel, and so is made from floats.
    pub fn is_deep(self) -> bool {
        matches!(self, Self::Png16 | Self::Exr | Self::Tiff16)
    }
}

#[derive(Clone)]
pub struct PictureSettings {
    pub format: PictureFormat,
    pub compression: Compression,
    pub quality: Option<u8>,
    pub dpi: Option<u16>,
    /// Only EXR is ever converted.
    pub colorspace: Colorspace,
    pub metadata: Metadata,
    /// What the file says of the run that drew it, as a JSON object. [`save`] adds a checksum to it.
    pub label: Option<Arc<str>>,
}

impl PictureSettings {
    pub const QUICK_PNG: Self = Self {
        format: PictureFormat::Png,
        compression: Compression::Fast,
        quality: None,
        dpi: None,
        colorspace: Colorspace::Auto,
        metadata: Metadata::NONE,
        label: None,
    };

    /// The label, for formats that have no keys of one's own but can name the program that wrote them.
    fn software(&self) -> Option<String> {
        self.label.as_ref().map(|label| format!("{LABEL_KEY} {label}"))
    }
}

fn label_in(software: &str) -> Option<String> {
    let (_, label) = software.split_once(LABEL_KEY)?;
    label.trim().starts_with('{').then(|| label.trim().into())
}

pub(super) fn sixteen_bits(strip: &DynamicImage) -> Vec<u16> {
    if strip.has_alpha() { strip.to_rgba16().into_raw() } else { strip.to_rgb16().into_raw() }
}

/// The bands must hold floats if the format is deep, and otherwise bytes.
pub fn save(mut strips: Strips, path: &Path, settings: &PictureSettings) -> Result<(), Diagnostic> {
    let (partial, mut file) = Partial::create(path)?;
    let label = settings.label.as_deref();
    let settings =
        &PictureSettings { label: label.map(|label| checksum::with_blank(label).into()), ..settings.clone() };
    let written = match settings.format {
        PictureFormat::Png | PictureFormat::Png16 => png::write(&mut strips, &mut file, settings),
        PictureFormat::Exr => exr::write(&mut strips, &mut file, settings),
        PictureFormat::Jpg => jpeg::write(&mut strips, &mut file, settings),
        PictureFormat::Tiff | PictureFormat::Tiff16 => tiff::write(&mut strips, &mut file, settings),
    };
    // Each writer stops without an error of its own where the bands do.
    partial.check(written)?;
    strips.check()?;
    let file = partial.check(file.into_inner().map_err(|failure| failure.into_error()))?;
    if let Some(label) = label {
        partial.check(checksum::fill_in(&file, label, settings.format))?;
    }
    drop(file);
    partial.finish()
}

/// What a file turns out to be, by its two ends.
pub enum Saved {
    Picture {
        size: [u32; 2],
        label: Option<String>,
    },
    /// As a power cut or a broken copy leaves it.
    CutOff(Maker),
    Unknown,
}

/// Who wrote a picture, going by its label.
#[derive(Clone, Copy, PartialEq)]
pub enum Maker {
    Grimoire,
    Other,
    /// The file is cut off before the place of the label.
    Unknown,
}

impl Saved {
    fn maker(&self) -> Maker {
        match self {
            Self::Picture { label: Some(_), .. } => Maker::Grimoire,
            Self::Picture { label: None, .. } | Self::Unknown => Maker::Other,
            Self::CutOff(maker) => *maker,
        }
    }
}

pub fn examine(path: &Path) -> Saved {
    // Opening a named pipe would wait for ever.
    let Some(file) = path.is_file().then(|| File::open(path).ok()).flatten() else { return Saved::Unknown };
    let mut file = BufReader::new(file);
    match file.fill_buf() {
        Ok([] | [0, ..]) => {
            let is_blank = file.bytes().all(|byte| byte.is_ok_and(|byte| byte == 0));
            if is_blank { Saved::CutOff(Maker::Unknown) } else { Saved::Unknown }
        }
        Ok([0x89, b'P', b'N', b'G', ..]) => png::examine(file),
        Ok([0xff, 0xd8, ..]) => jpeg::examine(file),
        Ok([b'I', b'I', ..] | [b'M', b'M', ..]) => tiff::examine(file),
        _ => exr::examine(file).unwrap_or(Saved::Unknown),
    }
}

/// `head` is what the start of a file says, if that can be read.
fn judge(head: Option<Saved>, has_its_end: bool) -> Saved {
    match head {
        _ if has_its_end => head.unwrap_or(Saved::Unknown),
        Some(head) => Saved::CutOff(head.maker()),
        None => Saved::CutOff(Maker::Unknown),
    }
}

fn ends_with<const N: usize>(file: &mut BufReader<File>, wanted: [u8; N]) -> bool {
    let mut end = [0; N];
    let read = file.seek(SeekFrom::End(-(N as i64))).and_then(|_| file.read_exact(&mut end));
    read.is_ok() && end == wanted
}
