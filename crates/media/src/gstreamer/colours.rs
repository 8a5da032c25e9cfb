//! Reads a frame's colour space from its caps and from its file's header.

use gstreamer as gst;
use gstreamer_video::{
    VideoColorRange, VideoColorimetry, VideoContentLightLevel, VideoInfo, VideoMasteringDisplayInfo,
};

use crate::colour::Colour;
use crate::colour::ycbcr::{Matrix, Range};

const UNSPECIFIED: u8 = 2;
/// The matrix code of RGB, which may be stored in the planes of Y, U and V.
const IDENTITY: u8 = 0;
/// The matrix code of ICtCp. Its channels derive from LMS cone responses, so no matrix alone gives RGB.
pub const ICTCP: u8 = 14;

/// Code points of ITU-T H.273.
#[derive(Clone, Copy)]
pub struct Codes {
    pub primaries: u8,
    pub transfer: u8,
    pub matrix: u8,
    pub range: Option<Range>,
}

impl Codes {
    pub const UNSTATED: Self =
        Self { primaries: UNSPECIFIED, transfer: UNSPECIFIED, matrix: UNSPECIFIED, range: None };

    /// From the contents of a `colr` box of MOV, MP4 or HEIF. `None` if the box holds an ICC profile.
    pub fn of_box(contents: &[u8]) -> Option<Self> {
        let (kind, &[_, primaries, _, transfer, _, matrix, ref rest @ ..]) = contents.split_first_chunk()?
        else {
            return None;
        };
        let range = match (kind, rest) {
            (b"nclx", [0x80..=0xff, ..]) => Some(Range::Full),
            (b"nclx", _) => Some(Range::Limited),
            (b"nclc", _) => None,
            _ => return None,
        };
        Some(Self { primaries, transfer, matrix, range })
    }

    fn of_colorimetry(colorimetry: VideoColorimetry) -> Self {
        Self {
            primaries: colorimetry.primaries().to_iso() as u8,
            transfer: colorimetry.transfer().to_iso() as u8,
            matrix: colorimetry.matrix().to_iso() as u8,
            range: match colorimetry.range() {
                VideoColorRange::Range0_255 => Some(Range::Full),
                VideoColorRange::Range16_235 => Some(Range::Limited),
                _ => None,
            },
        }
    }

    /// Fills unspecified codes from `other`. For primaries and transfers, the reserved code 0 counts as unspecified.
    fn or(self, other: Self) -> Self {
        let either = |own, other| if own == UNSPECIFIED || own == 0 { other } else { own };
        Self {
            primaries: either(self.primaries, other.primaries),
            transfer: either(self.transfer, other.transfer),
            matrix: if self.matrix == UNSPECIFIED { other.matrix } else { self.matrix },
            // Muxers write the flag for the limited range when they do not know.
            range: if other.range == Some(Range::Full) { other.range } else { self.range.or(other.range) },
        }
    }
}

/// What is known about frames' colour apart from their caps.
#[derive(Clone, Copy)]
pub struct Tags {
    /// The codes in the file's header, which override the caps. GStreamer's demuxers pass them on for only some codecs.
    pub in_header: Codes,
    pub source: SourceKind,
    /// Whether the clip is opaque, whatever the alpha channel of its decoded frames holds.
    pub is_opaque: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SourceKind {
    Clip,
    /// A clip whose frames cannot store primaries or field order, as when uncompressed. GStreamer fills in `bt601`,
    /// including the primaries.
    BareClip,
    /// A device or a user's pipeline. These fill in `bt601` too, and missing colorimetry means GStreamer's default.
    Pipeline,
    /// A HEIF picture, whose default matrix is BT.601 at any size.
    Still,
}

fn codes_in(caps: &gst::CapsRef, info: &VideoInfo, source: SourceKind) -> Codes {
    // `VideoInfo` discards the whole colorimetry if any part is unknown, as in most files, so parse the caps directly.
    let stated = caps.structure(0).and_then(|fields| fields.get::<&str>("colorimetry").ok()?.parse().ok());
    let default = (source == SourceKind::Pipeline).then(|| info.colorimetry());
    let Some(colorimetry) = stated.or(default) else { return Codes::UNSTATED };
    let codes = Codes::of_colorimetry(colorimetry);
    let may_be_filled_in = matches!(source, SourceKind::BareClip | SourceKind::Pipeline);
    if may_be_filled_in && "bt601".parse().is_ok_and(|usual: VideoColorimetry| usual == colorimetry) {
        return Codes { primaries: UNSPECIFIED, transfer: UNSPECIFIED, ..codes };
    }
    codes
}

pub fn colour_of(caps: &gst::CapsRef, info: &VideoInfo, tags: Tags) -> Colour {
    let codes = tags.in_header.or(codes_in(caps, info, tags.source));
    let mut colour = Colour::from_codes(codes.primaries, codes.transfer);
    if info.is_yuv() {
        let usual = if tags.source == SourceKind::Still {
            Matrix::BT601
        } else {
            Matrix::usual_for([info.width(), info.height()])
        };
        let has_full_chroma = info.format_info().w_sub().iter().all(|shift| *shift == 0);
        let is_rgb = codes.matrix == IDENTITY && has_full_chroma;
        colour.matrix = (!is_rgb).then(|| Matrix::from_code(codes.matrix).unwrap_or(usual));
        colour.range = codes.range.unwrap_or(Range::Limited);
    } else if info.is_gray() {
        // Grey is unpacked as luma with neutral chroma, for which all matrices give the same result.
        colour.matrix = Some(Matrix::BT709);
        colour.range = codes.range.unwrap_or(Range::Full);
    }
    let content =
        VideoContentLightLevel::from_caps(caps).ok().map(|level| level.max_content_light_level().into());
    let display = VideoMasteringDisplayInfo::from_caps(caps)
        .ok()
        .map(|display| display.max_display_mastering_luminance());
    colour.transfer = colour.transfer.with_peak(content, display);
    colour
}
