//! Encodes sound as MP3, which every browser decodes.

use gstreamer::prelude::*;
use gstreamer::{self as gst, ClockTime, MessageType};
use gstreamer_app::{AppSink, AppSrc};

use crate::Result;
use crate::decode::audio::{SAMPLE_RATE, Stereo};
use crate::gstreamer::elements::{describe_error, launch, stereo};

/// The MP3 stream has no tags, and so no header that tells a decoder how many samples of delay to drop.
pub fn mp3(samples: &[Stereo], kilobits_per_second: u32) -> Result<Vec<u8>> {
    let encoder = format!("lamemp3enc target=bitrate cbr=true bitrate={kilobits_per_second}");
    let description = format!(
        "appsrc name=samples format=time ! audioconvert dithering=none ! {encoder} \
         ! audio/mpeg,rate={SAMPLE_RATE} ! appsink name=stream sync=false"
    );
    let pipeline: gst::Bin = launch(&description)?.downcast().expect("several elements make a bin");
    let source: AppSrc = pipeline.by_name("samples").and_downcast().expect("the description has it");
    let sink: AppSink = pipeline.by_name("stream").and_downcast().expect("the description has it");
    source.set_caps(Some(&stereo(SAMPLE_RATE)));
    // Any failure is reported on the bus.
    _ = pipeline.set_state(gst::State::Playing);
    for second in samples.chunks(SAMPLE_RATE as usize) {
        _ = source.push_buffer(gst::Buffer::from_mut_slice(bytemuck::cast_slice::<_, u8>(second).to_vec()));
    }
    _ = source.end_of_stream();

    let bus = pipeline.bus().expect("a pipeline has a bus");
    let mut stream = Vec::new();
    let outcome = loop {
        if let Some(sample) = sink.try_pull_sample(ClockTime::from_mseconds(20)) {
            stream.extend(
                sample
                    .buffer()
                    .and_then(|buffer| buffer.map_readable().ok())
                    .iter()
                    .flat_map(|bytes| bytes.iter()),
            );
        } else if let Some(message) = bus.pop_filtered(&[MessageType::Error])
            && let gst::MessageView::Error(error) = message.view()
        {
            break Err(describe_error(error));
        } else if sink.is_eos() {
            break Ok(stream);
        }
    };
    _ = pipeline.set_state(gst::State::Null);
    outcome
}
