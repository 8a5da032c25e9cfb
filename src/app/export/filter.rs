//! What the output of a filter keeps from its input: the bit depth, the alpha, the timecode and the credits.

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::{Cut, InputFile, Timecode};
use grimoire_media::encode::{Container, Metadata};

use super::{Job, OutputKind};

/// The index of the input that is filtered: the first input with a picture, which sets the output's size.
pub fn filtered_input(inputs: &[InputFile]) -> Option<usize> {
    inputs.iter().position(|input| input.facts.size.is_some())
}

impl Job {
    /// Writes 16 bits a channel if the input has more than 8, and the output's format supports that.
    pub fn keep_depth_of(&mut self, input: &InputFile) {
        if input.facts.is_deep {
            self.kind = match self.kind {
                OutputKind::Folder(format) => OutputKind::Folder(format.deepened()),
                OutputKind::Picture(format) => OutputKind::Picture(format.deepened()),
                OutputKind::Movie(Container::Stream { .. }) => {
                    OutputKind::Movie(Container::Stream { is_deep: true })
                }
                OutputKind::Movie(_) | OutputKind::Gif | OutputKind::Wave | OutputKind::Page => self.kind,
            };
        }
    }

    /// Writes alpha if any of the input is transparent, and the output's format supports alpha.
    pub fn keep_alpha_of(&mut self, input: &InputFile) -> Result<(), Diagnostic> {
        self.keeps_alpha = self.kind.takes_alpha() && input.has_transparency()?;
        Ok(())
    }

    /// `cut` is the part of the input that the scene plays.
    pub fn keep_metadata_of(&mut self, input: &InputFile, cut: Cut) {
        self.metadata = Metadata {
            transfer: input.facts.transfer,
            timecode: self.timecode_of_first_frame(input, cut),
            credits: input.facts.credits.clone(),
        };
    }

    /// `None` if the input plays at another speed, or the output starts before the input. The input's
    /// timecode would then label the wrong frames.
    fn timecode_of_first_frame(&self, input: &InputFile, cut: Cut) -> Option<Timecode> {
        if cut.speed != 1.0 || self.clock.start < 0.0 {
            return None;
        }
        // The extra 0.02 of a frame allows for a clip's times being rounded.
        let skipped_frames = ((cut.start + self.clock.start) * input.facts.rate? + 0.02) as u64;
        input.facts.timecode?.after(skipped_frames).at_rate(self.clock.rate)
    }
}
