//! Writes a WebM file: VP9 and Opus from GStreamer's encoders, with alpha as a second VP9 picture beside each frame.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufWriter, Cursor};
use std::path::Path;

use grimoire_diagnostics::Diagnostic;
use gstreamer::prelude::*;
use gstreamer::{self as gst, BufferFlags, ClockTime};
use gstreamer_app::AppSink;
use webm_iterable::matroska_spec::MatroskaSpec as Tag;

use super::encoders::Encoders;
use crate::Error;
use crate::colour::Colorspace;
use crate::decode::Asset;
use crate::decode::audio::Stereo;
use crate::encode::movie::matroska::{Matroska, MatroskaHeader, PictureTrack, SoundTrack, colour};
use crate::encode::{Compression, MovieSettings, MovieWriter};
use crate::files::{PendingFile, write_error};
use crate::gstreamer::vp9_frames::vp9_frames;

const MILLISECOND: u64 = 1_000_000;
const OPUS_RATE: u32 = 48_000;
/// The encoder's default packet of 20 ms.
const OPUS_PACKET_SAMPLES: u64 = 960;
/// The Opus encoder's delay in its default mode.
const OPUS_DELAY_SAMPLES: u16 = 312;

/// The output of one encoder that has not been muxed yet.
struct Packets {
    sink: AppSink,
    waiting: VecDeque<gst::MappedBuffer<gst::buffer::Readable>>,
}

impl Packets {
    fn of(encoders: &Encoders, name: &str) -> Option<Self> {
        Some(Self { sink: encoders.element(name)?.downcast().ok()?, waiting: VecDeque::new() })
    }

    fn collect(&mut self) {
        while let Some(sample) = self.sink.try_pull_sample(ClockTime::ZERO) {
            let packet = sample.buffer_owned().filter(|packet| !packet.flags().contains(BufferFlags::HEADER));
            self.waiting.extend(packet.and_then(|packet| packet.into_mapped_buffer_readable().ok()));
        }
    }
}

pub struct Webm {
    encoders: Encoders,
    matroska: Matroska<BufWriter<File>>,
    pending_file: PendingFile,
    colour: Packets,
    alpha: Option<Packets>,
    sound: Option<Packets>,
    sound_packets: u64,
    /// The number of samples in the movie, without the silence that flushes the encoder.
    samples: u64,
}

fn description(settings: &MovieSettings) -> String {
    let cpu_used = match settings.compression {
        Compression::None => 8,
        Compression::Fast => 5,
        Compression::Balanced => 2,
        Compression::Best => 0,
    };
    let deadline = if cpu_used < 5 { 1_000_000 } else { 1 };
    let coarsest = (63.0 - 0.57 * settings.quality()).round();
    let finest = (0.4 * coarsest).round();
    // With automatic key frames, the colour and alpha encoders would choose different frames. With any lag, the encoder
    // holds frames back, and GStreamer drains only one of those frames at the end.
    let vp9 = format!(
        "vp9enc min-quantizer={finest} max-quantizer={coarsest} target-bitrate=200000000 deadline={deadline} \
         cpu-used={cpu_used} keyframe-mode=disabled keyframe-max-dist=120 lag-in-frames=0"
    );
    let branch = |name: &str, encoder: &str| {
        format!(
            "appsrc name={name} format=time ! {encoder} ! appsink name={name}_out sync=false async=false wait-on-eos=false "
        )
    };
    let mut text = branch("picture", &vp9);
    if settings.has_alpha {
        text += &branch("alpha", &vp9);
    }
    if settings.sample_rate.is_some() {
        text += &branch("sound", "audioconvert dithering=none ! opusenc bitrate=192000");
    }
    text
}

fn opus_track() -> SoundTrack {
    let version_and_channels = [1, 2];
    let gain_and_mapping = [0; 3];
    let delay = OPUS_DELAY_SAMPLES.to_le_bytes();
    let head = [&b"OpusHead"[..], &version_and_channels, &delay, &OPUS_RATE.to_le_bytes(), &gain_and_mapping];
    let details = vec![
        Tag::CodecPrivate(head.concat()),
        Tag::CodecDelay(u64::from(OPUS_DELAY_SAMPLES) * 1_000_000_000 / u64::from(OPUS_RATE)),
        Tag::SeekPreRoll(80 * MILLISECOND),
    ];
    SoundTrack { codec: "A_OPUS", rate: OPUS_RATE, bits: None, details }
}

fn contents(settings: &MovieSettings) -> MatroskaHeader {
    let mut details = vec![colour(false, settings.metadata.transfer_code())];
    details.extend(settings.has_alpha.then_some(Tag::AlphaMode(1)));
    let picture = PictureTrack { codec: "V_VP9", size: settings.size, rate: settings.rate, details };
    MatroskaHeader {
        doc_type: "webm",
        tick: MILLISECOND,
        picture,
        sound: settings.sample_rate.map(|_| opus_track()),
        timecode: settings.metadata.timecode,
        comment: settings.comment.clone(),
    }
}

fn opus_seconds(samples: u64) -> f64 {
    samples as f64 / f64::from(OPUS_RATE)
}

/// A silent WebM of a clip's own VP9 frames, which has nothing else of the clip's file. `None` if the frames cannot be kept as
/// they are, or are not as many as the settings say.
pub fn copy_vp9(file: &Asset, colorspace: Colorspace, settings: &MovieSettings) -> Option<Vec<u8>> {
    let frames = vp9_frames(file, colorspace, settings.rate)?;
    if frames.len() as f64 != (settings.seconds * settings.rate).round() {
        return None;
    }
    let mut bytes = Cursor::new(Vec::new());
    let mut matroska = Matroska::start(&mut bytes, contents(settings), settings.seconds, true).ok()?;
    for frame in frames {
        matroska.push_frame(&frame.bytes, None, frame.is_key).ok()?;
    }
    matroska.close().ok()?;
    Some(bytes.into_inner())
}

impl Webm {
    pub fn create(path: &Path, settings: &MovieSettings) -> Result<Self, Diagnostic> {
        Self::with_encoders(&description(settings), path, settings)
    }

    fn with_encoders(description: &str, path: &Path, settings: &MovieSettings) -> Result<Self, Diagnostic> {
        let refuse = |cause: Error| write_error(path, &cause);
        let encoders = Encoders::new(description, settings).map_err(refuse)?;
        encoders.start().map_err(refuse)?;
        let (pending_file, file) = PendingFile::new(path)?;
        Ok(Self {
            matroska: pending_file.temp.check(Matroska::start(
                file,
                contents(settings),
                settings.seconds,
                true,
            ))?,
            pending_file,
            colour: Packets::of(&encoders, "picture_out").expect("it is in the description"),
            alpha: Packets::of(&encoders, "alpha_out"),
            sound: Packets::of(&encoders, "sound_out"),
            sound_packets: 0,
            samples: 0,
            encoders,
        })
    }

    /// Writes the next frame. Returns false if none is ready.
    fn write_frame(&mut self) -> io::Result<bool> {
        if self.alpha.as_ref().is_some_and(|alpha| alpha.waiting.is_empty()) {
            return Ok(false);
        }
        let Some(colour) = self.colour.waiting.pop_front() else { return Ok(false) };
        let alpha = self.alpha.as_mut().and_then(|alpha| alpha.waiting.pop_front());
        let mut packets = alpha.iter().chain([&colour]);
        let is_key = packets.all(|packet| !packet.buffer().flags().contains(BufferFlags::DELTA_UNIT));
        self.matroska.push_frame(&colour, alpha.as_deref(), is_key).map(|()| true)
    }

    /// Consumes the next sound packet. Returns false if none is ready.
    fn write_sound(&mut self) -> io::Result<bool> {
        let Some(packet) = self.sound.as_mut().and_then(|sound| sound.waiting.pop_front()) else {
            return Ok(false);
        };
        let start = self.sound_packets * OPUS_PACKET_SAMPLES;
        let end_of_sound = self.samples + u64::from(OPUS_DELAY_SAMPLES);
        if start >= end_of_sound {
            return Ok(true);
        }
        self.sound_packets += 1;
        let padding = (start + OPUS_PACKET_SAMPLES).saturating_sub(end_of_sound);
        self.matroska.push_sound(&packet, opus_seconds(start), opus_seconds(padding)).map(|()| true)
    }

    /// Writes the ready packets in time order, so that the file does not depend on which encoder was quicker.
    fn write_packets(&mut self, is_last_call: bool) -> io::Result<()> {
        for packets in
            [Some(&mut self.colour), self.alpha.as_mut(), self.sound.as_mut()].into_iter().flatten()
        {
            packets.collect();
        }
        loop {
            let sound_time = opus_seconds(self.sound_packets * OPUS_PACKET_SAMPLES);
            let is_sound_next = self.sound.is_some() && sound_time < self.matroska.seconds();
            let wrote = if is_sound_next { self.write_sound()? } else { self.write_frame()? };
            // At the end, one track runs out before the other.
            let should_continue = wrote || (is_last_call && (self.write_frame()? || self.write_sound()?));
            if !should_continue {
                return Ok(());
            }
        }
    }
}

impl MovieWriter for Webm {
    fn push(&mut self, planes: Vec<u8>, samples: &[Stereo]) -> Result<(), Diagnostic> {
        self.samples += samples.len() as u64;
        self.encoders.push(planes, samples).map_err(|cause| self.pending_file.temp.error(&cause))?;
        let written = self.write_packets(false);
        self.pending_file.temp.check(written)
    }

    fn close(mut self: Box<Self>) -> Result<Option<PendingFile>, Diagnostic> {
        if self.samples > 0 {
            // The encoder does not always flush the samples that are still in its delay.
            self.encoders.push_sound(&[[0.0; 2]; OPUS_DELAY_SAMPLES as usize]);
        }
        self.encoders.finish().map_err(|cause| self.pending_file.temp.error(&cause))?;
        let written = self.write_packets(true);
        let Self { matroska, mut pending_file, encoders, sound_packets, samples, .. } = *self;
        pending_file.count("frames", encoders.frames, matroska.frames());
        // What the last packet has beyond the end is marked as padding.
        let decoded = (sound_packets * OPUS_PACKET_SAMPLES).saturating_sub(OPUS_DELAY_SAMPLES.into());
        pending_file.count("samples", samples, decoded.min(samples));
        pending_file.temp.check(written.and_then(|()| matroska.close()))?;
        Ok(Some(pending_file))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encode::{Container, Metadata};

    #[test]
    fn an_encoder_that_loses_frames_or_samples_is_an_error_and_keeps_the_earlier_file() {
        let settings = MovieSettings {
            comment: None,
            container: Container::Webm,
            size: [16, 16],
            rate: 25.0,
            seconds: 0.4,
            has_alpha: false,
            sample_rate: Some(OPUS_RATE),
            compression: Compression::Fast,
            quality: None,
            metadata: Metadata::NONE,
        };
        for (encoder, expected) in
            [("vp9enc", "10 frames, and has 0"), ("opusenc", "19200 samples, and has 0")]
        {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("a.webm");
            std::fs::write(&path, "earlier").unwrap();
            let lossy =
                description(&settings).replace(encoder, &format!("identity drop-probability=1 ! {encoder}"));
            let mut movie = Box::new(Webm::with_encoders(&lossy, &path, &settings).unwrap());
            for _ in 0..10 {
                movie.push(vec![128; 384], &[[0.0; 2]; 1920]).unwrap();
            }
            let error = movie.close().unwrap().unwrap().finish().unwrap_err();
            assert!(error.message.ends_with(expected), "{}", error.message);
            assert_eq!(std::fs::read(&path).unwrap(), b"earlier");
            assert!(path.with_added_extension("partial").exists());
        }
    }
}
