//! The descriptions that an editor shows for the uniforms that a dialect sets.

use super::{SamplerSemantic, Semantic};

impl Semantic {
    pub fn summary(self) -> &'static str {
        match self {
            Self::Time => "Seconds since the scene started.",
            Self::TimeDelta => "Seconds since the frame before.",
            Self::TimeDeltaFrom0 => "Seconds since the frame before, and 0 in the first.",
            Self::Sweep => "It rises from 0 to 1 in a second, and falls back in the next.",
            Self::Frame => "The number of the frame, from 0.",
            Self::FrameFrom1 => "The number of the frame, from 1.",
            Self::FrameRate => "Frames in each second.",
            Self::SampleRate => "Samples of sound in each second.",
            Self::VertexCount => "How many vertices the pass draws.",
            Self::CubeFace => "The face of the cube that is being drawn, from 0 to 5.",
            Self::SampleOffset => "The number of the first sample in the block of sound that is being drawn.",
            Self::TargetSize => "The width and the height of the pass's target, in pixels.",
            Self::TargetSizeAndAspect => {
                "The width and the height of the pass's target in pixels, and the one over the other."
            }
            Self::TargetAspect => "The width of the pass's target over its height.",
            Self::TexelSize => "1 over the width and the height of the pass's target.",
            Self::ScreenSizeAndAspect => {
                "The width and the height of the screen in pixels, and the one over the other."
            }
            Self::SurfaceSize => "The aspect ratio of the picture, and 1.",
            Self::ClearColour => "The colour that the pass clears its target to.",
            Self::MousePress => {
                "In pixels, `xy` is the pointer while the button is held. `zw` is where it was pressed, and is negated once it is up."
            }
            Self::MouseClick => {
                "In pixels, `xy` is the pointer while the button is held, and `abs(zw)` is where it was pressed. `z` is positive while it is held, and `w` in the frame of the press."
            }
            Self::Pointer => "The pointer, in pixels from the lower left.",
            Self::PointerFrom0To1 | Self::PointerShare => "The pointer, from 0 to 1 across the picture.",
            Self::PointerFromMinus1To1 => "The pointer, from -1 to 1 across the picture.",
            Self::MouseButton => "1 while the button is held.",
            Self::Date => "The year, the month from 1, the day, and the seconds since midnight.",
            Self::DateFromMonth0 => "The year, the month from 0, the day, and the seconds since midnight.",
            Self::ProvokingShift | Self::ViewOrigin | Self::ViewMapping => "The program's own.",
        }
    }
}

impl SamplerSemantic {
    pub fn summary(self) -> &'static str {
        match self {
            Self::Size => "its width, height and depth in texels.",
            Self::SizeAndAspect => "its width and height in texels, and its aspect ratio or its depth.",
            Self::Time => "how many seconds of it have played.",
            Self::Duration => "its length in seconds.",
            Self::FrameRate => "its frames in each second.",
            Self::Frame => "the number of its frame.",
            Self::FrameCount => "how many frames it has.",
            Self::IsBound => "1 if something is bound to it.",
        }
    }
}
