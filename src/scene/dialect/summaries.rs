//! What each built-in uniform holds, in the words that an editor shows and that `docs/uniforms.md` is made from.

use super::{CameraSemantic, SamplerSemantic, Semantic};

impl Semantic {
    pub fn summary(self) -> &'static str {
        match self {
            Self::Time => "Seconds since the scene started.",
            Self::TimeDelta => "Seconds since the previous frame.",
            Self::TimeDeltaFrom0 => "Seconds since the previous frame, or 0 in the first frame.",
            Self::Sweep => "Rises from 0 to 1 in a second, and falls back in the next second.",
            Self::Frame => "The frame number, from 0.",
            Self::FrameFrom1 => "The frame number, from 1.",
            Self::FrameRate => "Frames per second.",
            Self::SampleRate => "Sound samples per second.",
            Self::VertexCount => "How many vertices the pass draws.",
            Self::CubeFace => "The cube face that is being drawn, from 0 to 5.",
            Self::SampleOffset => "In a sound pass, the number of the first sample that is being made.",
            Self::TargetSize => "The target's size in pixels.",
            Self::TargetSizeAndAspect => "The target's size in pixels, and its aspect ratio in `z`.",
            Self::TargetAspect => "The target's aspect ratio.",
            Self::TexelSize => "1 divided by the target's size.",
            Self::ScreenSizeAndAspect => "The screen's size in pixels, and its aspect ratio in `z`.",
            Self::SurfaceSize => "The target's aspect ratio, and 1.",
            Self::ClearColour => "The colour that the target is cleared to.",
            Self::MousePress => {
                "In pixels, `xy` follows a drag and `zw` is where the drag began. `zw` is negative after the drag."
            }
            Self::MouseClick => {
                "In pixels, `xy` follows a drag and `abs(zw)` is where the drag began. `z` is positive during the drag, and `w` only in its first frame."
            }
            Self::Pointer => "The pointer in pixels.",
            Self::PointerFrom0To1 => "The pointer from 0 to 1, starting at 0.5.",
            Self::PointerShare => "The pointer from 0 to 1, starting at 0.",
            Self::PointerFromMinus1To1 => "The pointer from -1 to 1.",
            Self::MouseButton => "1 while the left button is down.",
            Self::Cursor => "The cursor's upper left corner in `xy`, and its size in `zw`, in pixels.",
            Self::PreviousCursor => "The cursor as it was before its last change.",
            Self::CursorChangeTime => "The time of the cursor's last change.",
            Self::Date => "Year, month from 1, day, and seconds since midnight.",
            Self::DateFromMonth0 => "Year, month from 0, day, and seconds since midnight.",
            Self::ProvokingShift | Self::ViewOrigin | Self::ViewMapping | Self::PixelOffset => {
                "For grimoire's own use."
            }
        }
    }
}

impl SamplerSemantic {
    /// A noun phrase with no article, so that a caller can say whose it is.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Size => "size in texels",
            Self::SizeAndAspect => "size in texels, and aspect ratio or depth",
            Self::Time => "playback position in seconds",
            Self::Duration => "length in seconds",
            Self::FrameRate => "frame rate",
            Self::Frame => "frame number",
            Self::FrameCount => "number of frames",
            Self::IsBound => "state: 1 if bound",
        }
    }
}

impl CameraSemantic {
    pub fn summary(self) -> &'static str {
        match self {
            Self::Flight => "From the flying camera's space to world space.",
            _ => "Follows the camera that a drag turns around the model.",
        }
    }
}
