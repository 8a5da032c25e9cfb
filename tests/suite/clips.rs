//! Clips and sounds with known contents, made and read back by real GStreamer pipelines.

use gstreamer::prelude::*;
use gstreamer::{self as gst};
use gstreamer_app::{AppSink, AppSrc};

use crate::support::Project;

/// The path is given to the element `file`.
fn start(description: &str, project: &Project, name: &str) -> gst::Bin {
    gst::init().unwrap();
    let pipeline: gst::Bin = gst::parse::launch(description).unwrap().downcast().unwrap();
    pipeline.by_name("file").unwrap().set_property("location", project.path(name).to_str().unwrap());
    pipeline.set_state(gst::State::Playing).unwrap();
    pipeline
}

fn finish(pipeline: &gst::Bin) {
    let message = pipeline.bus().unwrap().timed_pop_filtered(
        gst::ClockTime::from_seconds(60),
        &[gst::MessageType::Eos, gst::MessageType::Error],
    );
    pipeline.set_state(gst::State::Null).unwrap();
    assert!(message.as_ref().is_some_and(|message| message.type_() == gst::MessageType::Eos), "{message:?}");
}

pub fn make(project: &Project, name: &str, description: &str) {
    finish(&start(&format!("{description} ! filesink name=file"), project, name));
}

/// 30 frames a second, with the grey level of each pixel given by its frame and column.
pub fn make_clip(
    project: &Project,
    name: &str,
    encoder: &str,
    width: usize,
    frames: u64,
    level: impl Fn(u64, usize) -> u8,
) {
    let caps = format!("video/x-raw,format=RGBA,width={width},height=16,framerate=30/1");
    let pipeline = start(
        &format!("appsrc name=in format=time caps={caps} ! videoconvert ! {encoder} ! filesink name=file"),
        project,
        name,
    );
    let source: AppSrc = pipeline.by_name("in").and_downcast().unwrap();
    for number in 0..frames {
        let pixels =
            (0..16 * width).map(|n| level(number, n % width)).flat_map(|grey| [grey, grey, grey, 255]);
        let mut buffer = gst::Buffer::from_mut_slice(pixels.collect::<Vec<_>>());
        buffer.make_mut().set_pts(gst::ClockTime::SECOND * number / 30);
        buffer.make_mut().set_duration(gst::ClockTime::SECOND / 30);
        source.push_buffer(buffer).unwrap();
    }
    source.end_of_stream().unwrap();
    finish(&pipeline);
}

/// Mono floats at 44.1 kHz, given by their time.
pub fn make_sound(project: &Project, name: &str, seconds: f64, level: impl Fn(f64) -> f64) {
    let format = hound::WavSpec {
        channels: 1,
        sample_rate: 44_100,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut writer = hound::WavWriter::create(project.path(name), format).unwrap();
    for n in 0..(seconds * 44_100.0) as u32 {
        writer.write_sample(level(f64::from(n) / 44_100.0) as f32).unwrap();
    }
}

fn decode(project: &Project, name: &str, conversion: &str) -> Vec<gst::Buffer> {
    let pipeline = start(
        &format!("filesrc name=file ! decodebin ! {conversion} ! appsink name=out sync=false"),
        project,
        name,
    );
    let sink: AppSink = pipeline.by_name("out").and_downcast().unwrap();
    let buffers =
        std::iter::from_fn(|| sink.try_pull_sample(gst::ClockTime::from_seconds(30))?.buffer_owned())
            .collect();
    finish(&pipeline);
    buffers
}

/// The top left pixel of each frame by BT.709, and how many seconds they last together.
pub fn watch(project: &Project, name: &str) -> (Vec<[u8; 3]>, f64) {
    let frames = decode(project, name, "videoconvert ! video/x-raw,format=AYUV");
    let colour = |frame: &gst::Buffer| {
        let bytes = frame.map_readable().unwrap();
        let y = (f64::from(bytes[1]) - 16.0) / 219.0;
        let [u, v] = [2, 3].map(|n| (f64::from(bytes[n]) - 128.0) / 224.0);
        [y + 1.5748 * v, y - 0.1873 * u - 0.4681 * v, y + 1.8556 * u]
            .map(|level| (255.0 * level).round() as u8)
    };
    let first = &frames[0];
    let last = &frames[frames.len() - 1];
    let seconds = (last.pts().unwrap() + last.duration().unwrap() - first.pts().unwrap()).seconds_f64();
    (frames.iter().map(colour).collect(), seconds)
}

pub fn hear(project: &Project, name: &str) -> Vec<f32> {
    let buffers = decode(
        project,
        name,
        "audioconvert ! audioresample ! audio/x-raw,format=F32LE,channels=1,rate=44100",
    );
    buffers
        .iter()
        .flat_map(|buffer| bytemuck::pod_collect_to_vec::<u8, f32>(&buffer.map_readable().unwrap()))
        .collect()
}
