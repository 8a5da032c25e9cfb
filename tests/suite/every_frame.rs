//! Every frame and every sample reaches each kind of movie. The pictures are noise, since an encoder that loses frames
//! may keep up with plain ones.

use crate::ffmpeg::{decoded, ffmpeg};
use crate::support::{Project, painting};

const SIZE: usize = 96;

/// The left half is noise, and the grey of the right half counts the frames.
fn grainy() -> Project {
    let shader = "void mainImage(out vec4 c, vec2 p) {
        c = p.x < 48. ? fract(sin(dot(p, vec2(12.9, 78.2)) + iTime * vec4(7, 11, 13, 17)) * 43758.5) : vec4(vec3(iFrame / 40.), 1);
    }
    vec2 mainSound(float time) { return fract(sin(time * vec2(9999, 7777)) * 999.) - 0.5; }";
    Project::single("[[pass]]\n[[pass]]\noptions.sound = true", shader)
}

#[test]
fn every_frame_of_noise_arrives_in_its_place_with_all_its_sound() {
    let project = grainy();
    for (name, options) in [
        ("a.webm", "--frames 31"),
        ("a.webm", "--frames 31 --alpha"),
        ("a.webm", "--frames 9 --compression balanced --quality 100"),
        ("a.webm", "--frames 1"),
        ("a.webm", "--frames 3"),
        ("a.webm", "--frames 30 --samples 2"),
        ("a.mp4", "--frames 31"),
        ("a.mp4", "--frames 31 --compression best"),
        ("a.mp4", "--frames 1"),
        ("a.mov", "--frames 31"),
        ("a.mov", "--frames 7 --alpha"),
        ("a.gif", "--frames 31"),
    ] {
        project
            .run(&format!("render scene.glsl --size {SIZE}x{SIZE} --fps 30 {options} -o {name}"))
            .succeeds();
        let count: usize = options.split(' ').nth(1).unwrap().parse().unwrap();
        let pixels = decoded(&project, name);
        let frame_number =
            |frame: &[[u8; 4]]| (f32::from(frame[SIZE * SIZE / 2 + 80][1]) * 40.0 / 255.0).round() as usize;
        let numbers: Vec<_> = pixels.chunks(SIZE * SIZE).map(frame_number).collect();
        assert_eq!(numbers.len(), count, "{name} {options}");
        if name == "a.gif" {
            continue;
        }
        assert_eq!(numbers, Vec::from_iter(0..count), "{name} {options}");
        let (rate, padding) = match name {
            "a.webm" => (48_000, 0),
            // ffmpeg decodes all of AAC's last packet, whatever the edit list says.
            "a.mp4" => (44_100, 1023),
            _ => (44_100, 0),
        };
        let samples = ffmpeg(&project, &format!("-i {name} -ac 1 -f s8 -")).len();
        let given = count * rate / 30;
        assert!((given..=given + padding).contains(&samples), "{name} {options}: {samples} of {given}");
    }
}

#[test]
fn an_mp4_has_its_index_before_its_frames() {
    let project = grainy();
    project.run("render scene.glsl --size 96x96 --frames 9 -o out/a.mp4").succeeds();
    let movie = project.read("out/a.mp4");
    let position = |name: &[u8]| movie.windows(4).position(|word| word == name).unwrap();
    assert!(position(b"moov") < position(b"mdat"));
    assert_eq!(project.names("out"), ["a.mp4"]);
}

#[test]
fn a_mov_of_television_s_size_is_shown_whole() {
    let project = grainy();
    for [width, height] in [[720u32, 480], [720, 486], [720, 576]] {
        project.run(&format!("render scene.glsl --size {width}x{height} --frames 1 -o a.mov")).succeeds();
        let movie = project.read("a.mov");
        let words_after = |name: &[u8], offset: usize| -> Vec<u32> {
            let start = movie.windows(4).rposition(|word| word == name).unwrap() + 4 + offset;
            movie[start..].as_chunks().0.iter().take(4).map(|word| u32::from_be_bytes(*word)).collect()
        };
        assert_eq!(words_after(b"clap", 0), [width, 1, height, 1]);
        for aperture in [b"clef", b"prof", b"enof"] {
            assert_eq!(words_after(aperture, 4)[..2], [width << 16, height << 16]);
        }
        assert_eq!(decoded(&project, "a.mov").len() as u32, width * height);
    }
}

#[test]
fn movies_of_one_short_frame_or_of_very_long_ones_are_whole() {
    let project = grainy();
    project.run("render scene.glsl --size 16x16 --frames 1 -o a.webm").succeeds();
    assert_eq!(ffmpeg(&project, "-i a.webm -ac 1 -f s8 -").len(), 800);
    project.write("mute.glsl", painting("fract(sin(p.xyx * p.yxx + iTime) * 999.)"));
    for name in ["a.mp4", "a.mov", "a.webm", "a.gif"] {
        project.run(&format!("render mute.glsl --size 16x16 --frames 3 --fps 1/500 -o {name}")).succeeds();
        assert_eq!(decoded(&project, name).len(), 3 * 16 * 16, "{name}");
    }
    project.run("render mute.glsl --fps 0.001 -o a.gif").fails_with(1, "more than 655 seconds");
}
