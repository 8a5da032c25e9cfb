//! An encoder's delay and padding are left out, so a sound starts on time and loops with no gap.

use crate::ffmpeg::{generate, samples};
use crate::support::{Project, painting};

const RATE: usize = 44_100;

fn listening() -> Project {
    Project::new().with("scene.glsl", painting("vec3(1)"))
}

/// Makes a sound file with a blip at about 1.5 seconds.
fn make_blip(project: &Project, seconds: u32, output: &str) {
    generate(
        project,
        &format!("aevalsrc='0.8*sin(6283*t)*between(mod(t,2),1,1.05)':s={RATE}:d={seconds}"),
        output,
    );
}

/// How many samples late the first blip is, in two seconds of the scene from `start` on.
fn lateness(project: &Project, name: &str, start: u32) -> i64 {
    project.filter(name, &format!("out.wav --fps 10 --frames {}..{}", 10 * start, 10 * start + 20));
    let onset = samples(project, "out.wav").iter().position(|[left, _]| left.abs() > 0.3).unwrap();
    onset as i64 - (RATE as i64 + 3)
}

#[track_caller]
fn assert_in_time(project: &Project, name: &str, tolerance: i64) {
    let late = [0, 8].map(|start| lateness(project, name, start));
    assert!(late.iter().all(|late| late.abs() <= tolerance), "{name} is late by {late:?} samples");
}

#[test]
fn a_sound_starts_on_time_and_is_still_on_time_in_its_fifth_turn() {
    let project = listening();
    for output in [
        "a.mp3",
        "-q:a 2 -ac 2 b.mp3",
        "-ar 22050 c.mp3",
        "-ar 48000 d.mp3",
        "a.m4a",
        "a.opus",
        "a.ogg",
        "a.webm",
        "-c:a libvorbis b.webm",
    ] {
        make_blip(&project, 2, output);
        assert_in_time(&project, output.rsplit(' ').next().unwrap(), 6);
    }
}

#[test]
fn the_sound_of_a_clip_starts_and_loops_with_its_picture() {
    let project = crate::support::copying();
    for output in ["a.mp4", "-c:a libmp3lame b.mp4", "a.webm"] {
        make_blip(&project, 2, &format!("-f lavfi -i color=s=16x16:r=10:d=2 {output}"));
        assert_in_time(&project, output.rsplit(' ').next().unwrap(), 3);
    }
}

#[test]
fn opus_from_gstreamer_s_muxer_is_trimmed_once() {
    let project = listening().with("a.webm", std::fs::read("examples/pulse/tune.webm").unwrap());
    project.write("grim.toml", "[tune]\naudio = 'a.webm'\n[[pass]]\nfragment = 'scene.glsl'");
    project.run("render . --frames 60 -o out.wav").succeeds();
    let [got, right] = ["out.wav", "a.webm"].map(|name| samples(&project, name));
    let error =
        got.iter().zip(&right).map(|(got, right)| (got[0] - right[0]).abs()).sum::<f32>() / RATE as f32;
    assert!(error < 0.001, "{error}");
}

#[test]
fn an_mp3_sets_the_length_of_a_movie_to_the_sample_and_keeps_time_after_a_seek() {
    let project = listening();
    make_blip(&project, 40, "a.mp3");
    project.filter("a.mp3", "out.wav");
    assert_eq!(samples(&project, "out.wav").len(), 40 * RATE);
    for start in [32, 78, 80] {
        project.filter("a.mp3", &format!("out.wav --start {start} --fps 10 --frames 20"));
        let onset = samples(&project, "out.wav").iter().position(|[left, _]| left.abs() > 0.3).unwrap();
        assert!(onset.abs_diff(RATE + 3) <= 3, "from {start}: {onset}");
    }
}

#[test]
fn mp3_files_that_were_joined_play_to_the_end() {
    let project = listening();
    make_blip(&project, 2, "a.mp3");
    project.write("joined.mp3", project.read("a.mp3").repeat(2));
    project.filter("joined.mp3", "out.wav");
    assert!(samples(&project, "out.wav").len() >= 4 * RATE);
}

pub fn boxed(kind: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let contents = parts.concat();
    [&(8 + contents.len() as u32).to_be_bytes()[..], kind, &contents].concat()
}

#[test]
fn itunes_states_the_delay_in_a_tag_with_or_without_an_edit() {
    let project = listening();
    let text = format!(" 00000000 00000400 00000378 {:016X} 00000000", 2 * RATE);
    let tag = boxed(
        b"----",
        &[
            &boxed(b"mean", &[&[0; 4], b"com.apple.iTunes"]),
            &boxed(b"name", &[&[0; 4], b"iTunSMPB"]),
            &boxed(b"data", &[&[0, 0, 0, 1, 0, 0, 0, 0], text.as_bytes()]),
        ],
    );
    for has_edit in [0, 1] {
        make_blip(&project, 2, &format!("-use_editlist {has_edit} a.m4a"));
        // The list of tags is last in the file, and in each of the boxes around it.
        let mut bytes = project.read("a.m4a");
        for kind in [b"moov", b"udta", b"meta", b"ilst"] {
            let start = memchr::memmem::rfind(&bytes, kind).unwrap() - 4;
            let length = (bytes.len() - start + tag.len()) as u32;
            bytes[start..][..4].copy_from_slice(&length.to_be_bytes());
        }
        project.write("a.m4a", [bytes, tag.clone()].concat());
        assert_in_time(&project, "a.m4a", 3);
    }
}

#[test]
fn matroska_states_the_delay_of_any_codec() {
    use webm_iterable::matroska_spec::{Master, MatroskaSpec as Tag};
    let project = listening();
    for (codec, delay) in [("aac", 1024), ("libmp3lame", 1105), ("libvorbis", 128)] {
        make_blip(&project, 2, &format!("-c:a {codec} -write_crc32 0 plain.mka"));
        // Older versions of ffmpeg write no `CodecDelay` but for Opus.
        let mut writer = webm_iterable::WebmWriter::new(Vec::new());
        let plain = project.read("plain.mka");
        let stale = [Tag::SeekHead(Master::Start), Tag::Cues(Master::Start)];
        for tag in webm_iterable::WebmIterator::new(&plain[..], &stale).map(Result::unwrap) {
            match tag {
                Tag::SeekHead(_) | Tag::Cues(_) | Tag::CodecDelay(_) => continue,
                Tag::CodecID(_) => {
                    writer.write(&Tag::CodecDelay(delay * 1_000_000_000 / RATE as u64)).unwrap()
                }
                _ => {}
            }
            writer.write(&tag).unwrap();
        }
        project.write(&format!("{codec}.mka"), writer.into_inner().unwrap());
        // Its times are rounded to milliseconds.
        assert_in_time(&project, &format!("{codec}.mka"), 60);
    }
}
