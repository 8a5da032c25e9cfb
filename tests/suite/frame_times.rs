//! Which frame or field of a clip is shown when: stray timestamps, and interlacing.

use crate::ffmpeg::{assert_alike, decoded, ffmpeg, generate};
use crate::support::{Project, copying};

/// The left half shows a frame's number modulo 16, and the right half its sixteens.
fn make_numbered(project: &Project, count: u32, times: &str, output: &str) {
    let level = "'16*if(lt(X,16),mod(N,16),floor(N/16))'";
    let source = format!(
        "color=s=32x16:r=30,format=gbrp,geq=r={level}:g={level}:b={level},settb=1/90000,setpts='({times})/TB'"
    );
    let exactly = "-fps_mode passthrough -enc_time_base 1/90000 -pix_fmt yuv420p -g 12 -crf 4";
    generate(project, &source, &format!("-frames:v {count} {exactly} {output}"));
}

/// The pixels of each frame that a filter writes.
fn frames(project: &Project, input: &str, options: &str) -> Vec<image::RgbaImage> {
    _ = std::fs::remove_dir_all(project.path("out"));
    project.filter(input, &format!("out {options}"));
    project.names("out").iter().map(|name| project.png(&format!("out/{name}"))).collect()
}

fn numbers(project: &Project, input: &str, options: &str) -> Vec<u32> {
    let digit = |frame: &image::RgbaImage, x| (u32::from(frame[(x, 8)][1]) + 8) / 16;
    frames(project, input, options).iter().map(|frame| digit(frame, 4) + 16 * digit(frame, 28)).collect()
}

#[test]
fn frames_whose_times_stray_are_each_shown_once() {
    let project = copying();
    let random = "(2*random(0)-1)*gt(N,0)";
    for (count, times, output) in [
        (30, "N/30+0.004*sin(N*2.4)".into(), "a.mp4"),
        (90, format!("N/30+0.008*{random}"), "-deadline realtime a.webm"),
        (90, format!("N/60+0.004*{random}"), "a.mov"),
        (50, format!("N/24+0.001*{random}"), "-bf 0 a.mp4"),
        (70, format!("N/25+0.005*{random}*gt(N,40)"), "-c:v libx264 a.ts"),
    ] {
        make_numbered(&project, count, &times, output);
        let name = output.rsplit(' ').next().unwrap();
        assert_eq!(numbers(&project, name, ""), Vec::from_iter(0..count), "{times} in {name}");
        let around_the_loop = numbers(&project, name, &format!("--frames {}..{}", count - 2, count + 3));
        assert_eq!(around_the_loop, [count - 2, count - 1, 0, 1, 2], "{times} in {name}");
    }
}

#[test]
fn stray_frames_are_spread_evenly_at_other_rates() {
    let project = copying();
    make_numbered(&project, 30, "N/30+0.004*sin(N*2.4)", "a.mp4");
    assert_eq!(numbers(&project, "a.mp4", "--fps 60"), Vec::from_iter((0..60).map(|number| number / 2)));
    assert_eq!(numbers(&project, "a.mp4", "--fps 15"), Vec::from_iter((0..30).step_by(2)));
}

#[test]
fn a_drifting_clock_slips_once_and_in_the_same_place_in_any_range() {
    let project = copying();
    // It is steady at first, and then falls a whole frame behind.
    make_numbered(&project, 240, "N/30+max(N-60,0)/5400+0.004*sin(N*2.4)", "-deadline realtime a.webm");
    let whole = numbers(&project, "a.webm", "");
    let steps: Vec<_> = whole.windows(2).map(|pair| pair[1] - pair[0]).filter(|step| *step != 1).collect();
    assert_eq!(steps, [0], "{whole:?}");
    for first in (130..230).step_by(13) {
        assert_eq!(
            numbers(&project, "a.webm", &format!("--frames {first}..{}", first + 8)),
            whole[first..first + 8],
            "from {first}"
        );
    }
}

#[test]
fn a_clip_of_one_frame_plays() {
    let project = copying();
    generate(&project, "color=red:s=16x16", "-frames:v 1 -c:v png a.mov");
    assert_eq!(frames(&project, "a.mov", "--fps 25").len(), 1);
}

/// Fine detail that stands still on the left, and soft shapes that move by three pixels in each field on the right.
const MOVING: &str = "color=s=64x48:r=50:d=0.32,format=gray,\
    geq=lum='if(lt(X,32),60+120*mod(Y+floor(X/5),2),128+100*sin((X+3*N)/5)*cos(Y/9))',format=yuv444p";

#[test]
fn each_field_of_an_interlaced_clip_is_a_whole_picture() {
    let project = copying();
    generate(&project, MOVING, "-c:v ffv1 whole.mkv");
    let right = decoded(&project, "whole.mkv");
    for (order, output) in [
        ("tff", "-pix_fmt yuv420p -crf 1 -g 3 a.mp4"),
        ("bff", "-c:v prores_ks -q:v 1 -pix_fmt yuv422p10le a.mov"),
        ("bff", "-c:v mpeg2video -q:v 1 -top 0 -pix_fmt yuv420p a.ts"),
        ("tff", "-c:v ffv1 -pix_fmt yuv444p12le a.mkv"),
        ("tff", "-c:v ffv1 -field_order tt -pix_fmt yuv444p a.mkv"),
        ("bff", "-c:v v210 -pix_fmt yuv422p10le a.mov"),
        ("tff", "-pix_fmt yuv420p a.y4m"),
    ] {
        ffmpeg(
            &project,
            &format!("-i whole.mkv -flags +ildct+ilme -vf interlace=lowpass=0:scan={order} {output}"),
        );
        let name = output.rsplit(' ').next().unwrap();
        let fields = frames(&project, name, "--fps 50");
        let pixels: Vec<[u8; 4]> = fields.iter().flat_map(|field| field.as_chunks().0).copied().collect();
        // With loss, the still part is not quite still, and so counts as moving.
        let is_lossless = ["ffv1", "v210", "y4m"].iter().any(|codec| output.contains(codec));
        let moving = |pixels: &[[u8; 4]]| -> Vec<_> {
            pixels.chunks(64).flat_map(|row| &row[if is_lossless { 0 } else { 32 }..]).copied().collect()
        };
        assert_alike(&moving(&pixels), &moving(&right), (1.5, 40), output);
        assert!(frames(&project, name, "") == Vec::from_iter(fields.iter().step_by(2).cloned()), "{output}");
        for first in [6, 7, 12] {
            assert!(
                frames(&project, name, &format!("--fps 50 --start 5.12 --frames {first}..{}", first + 2))
                    == fields[first..first + 2],
                "{output} from {first}"
            );
        }
    }
}

#[test]
fn a_seek_into_an_interlaced_clip_gives_the_pictures_of_a_whole_run() {
    let project = copying();
    generate(
        &project,
        &format!("{},interlace=lowpass=0", MOVING.replace("d=0.32", "d=8")),
        "-flags +ildct -c:v prores_ks a.mov",
    );
    let whole = frames(&project, "a.mov", "--frames 170");
    for first in [130, 167] {
        assert!(
            frames(&project, "a.mov", &format!("--frames {first}..{}", first + 2)) == whole[first..first + 2],
            "from {first}"
        );
    }
}
