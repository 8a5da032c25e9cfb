//! A 1080p clip through a filter that costs nothing, by this program and by ffmpeg, in turns. What is left is the way in
//! and out: decoding, the conversions between YUV and RGB, the readback and the encoder.
//!
//! Run it as `cargo bench --bench filter`. It needs `ffmpeg`, which also makes the clip: ten seconds of a moving test
//! picture with grain.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use grimoire_harness::process::median;

const ROUNDS: usize = 3;
const PIXELS: usize = 1920 * 1080;
const COMPARED_FRAMES: usize = 20;
const NEGATIVE: &str =
    "void mainImage(out vec4 c, vec2 p) { c = 1. - texture(iChannel0, p / iResolution.xy); }";
const MAKE_CLIP: &str = "-f lavfi -i testsrc2=s=1920x1080:r=30:d=10,noise=alls=8:allf=t -pix_fmt yuv420p -colorspace bt709 \
                         -c:v libx264 -preset veryfast -crf 20 -g 30 clip.mp4";
/// The filter in RGB, as a shader applies it.
const IN_RGB: &str = "format=rgb24,negate,scale=out_color_matrix=bt709";
/// The first has this program's own settings for x264.
const OUTPUTS: [(&str, &str); 2] = [
    ("mp4", "-pix_fmt yuv420p -c:v libx264 -preset veryfast -crf 17"),
    ("mov", "-pix_fmt yuv422p10le -c:v prores_aw -profile:v 3"),
];

/// Returns the seconds that the program took, and its standard output.
fn run(folder: &Path, program: &str, arguments: &str) -> (f64, Vec<u8>) {
    let started = Instant::now();
    let ended =
        Command::new(program).args(arguments.split(' ')).current_dir(folder).output().expect("it starts");
    assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
    (started.elapsed().as_secs_f64(), ended.stdout)
}

/// The PSNR of a ProRes movie's luma, in dB, against the RGB frames that it was made from. `source` is the input of ffmpeg
/// that gives those frames, and `source_format` is their format, in which `white` is the largest number.
fn psnr(folder: &Path, movie: &str, source: &str, source_format: &str, white: f64) -> f64 {
    let decode = |input: &str, format: &str| {
        run(
            folder,
            "ffmpeg",
            &format!("-i {input} -frames {COMPARED_FRAMES} -pix_fmt {format} -f rawvideo -"),
        )
        .1
    };
    let planes: Vec<u16> = bytemuck::pod_collect_to_vec(&decode(movie, "yuv422p10le"));
    let luma = planes.chunks(2 * PIXELS).flat_map(|frame| &frame[..PIXELS]);
    let bytes = decode(source, source_format);
    let numbers: Vec<u16> = if white > 255.0 {
        bytemuck::pod_collect_to_vec(&bytes)
    } else {
        bytes.into_iter().map(u16::from).collect()
    };
    let squared_error = |(&luma, pixel): (&u16, &[u16; 3])| {
        let [red, green, blue] = pixel.map(|number| f64::from(number) / white);
        (64.0 + 876.0 * (0.2126 * red + 0.7152 * green + 0.0722 * blue) - f64::from(luma)).powi(2)
    };
    let sum: f64 = luma.zip(numbers.as_chunks().0).map(squared_error).sum();
    10.0 * (1023.0_f64.powi(2) * (PIXELS * COMPARED_FRAMES) as f64 / sum).log10()
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let grimoire = env!("CARGO_BIN_EXE_grimoire");
    std::fs::write(folder.join("negative.glsl"), NEGATIVE).unwrap();
    run(folder, "ffmpeg", MAKE_CLIP);
    let render = "render negative.glsl --input clip.mp4 --overwrite";
    for (extension, encoder) in OUTPUTS {
        let ours = format!("{render} --out ours.{extension}");
        let theirs = format!("-y -i clip.mp4 -vf {IN_RGB} -colorspace bt709 {encoder} theirs.{extension}");
        let round = |_| (run(folder, grimoire, &ours).0, run(folder, "ffmpeg", &theirs).0);
        let (own, other): (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).unzip();
        let [own, other] = [own, other].map(median);
        println!("{extension}: this {own:.2} s, ffmpeg {other:.2} s, {:.2} times as long", own / other);
    }
    run(folder, grimoire, &format!("{render} --frames {COMPARED_FRAMES} --format png16 --out exact"));
    for (movie, source, source_format, white) in [
        ("ours.mov", "exact/%05d.png", "rgb48le", 65535.0),
        ("theirs.mov", "clip.mp4 -vf format=rgb24,negate", "rgb24", 255.0),
    ] {
        let megabytes = folder.join(movie).metadata().unwrap().len() / 1_000_000;
        let decibels = psnr(folder, movie, source, source_format, white);
        println!("{movie}: {megabytes} MB, and a luma PSNR of {decibels:.1} dB");
    }
}
