//! Movies for editors and for pipes, as ffmpeg reads them.

use std::process::Command;

use serde_json::Value;

use crate::ffmpeg::{assert_near, decoded, ffmpeg, generate, samples, tool};
use crate::support::{Project, Run, painting};

const RAMPS: &str = "void mainImage(out vec4 c, vec2 p) { c = vec4(.2 + p / 200., .3 + iTime, p.y / 48.); }";

pub fn streams(project: &Project, name: &str) -> Vec<Value> {
    let mut command = Command::new("ffprobe");
    command.args(["-v", "error", "-count_frames", "-show_streams", "-of", "json"]).arg(project.path(name));
    let report: Value = serde_json::from_str(&Run::of(command).succeeds().stdout).unwrap();
    report["streams"].as_array().unwrap().clone()
}

/// A `.mkv` gets what goes to standard output.
fn render(project: &Project, options: &str, name: &str) {
    let is_stream = name.ends_with(".mkv");
    let mut command =
        project.command(&format!("render scene.glsl {options} -o {}", if is_stream { "-" } else { name }));
    if is_stream {
        command.stdout(std::fs::File::create(project.path(name)).unwrap());
    }
    Run::of(command).succeeds();
}

#[test]
fn each_master_has_its_codec_its_tags_and_the_pixels_of_the_pngs() {
    let project = Project::single("[[pass]]", RAMPS);
    for (name, options, pixels, tolerance) in [
        ("a.mov", "--size 64x48", "yuv422p10le", 2),
        ("b.mov", "--size 34x47", "yuv422p10le", 3),
        ("d.mov", "--size 33x47", "yuv444p12le", 2),
        ("c.mov", "--size 33x47 --alpha", "yuva444p12le", 2),
        ("a.webm", "--size 64x48", "yuv420p", 6),
        ("b.webm", "--size 33x47 --alpha", "yuv420p", 6),
        ("a.mp4", "--size 64x48", "yuv420p", 10),
        ("a.mkv", "--size 33x47", "rgb24", 0),
        ("b.mkv", "--size 33x47 --alpha", "rgba", 0),
    ] {
        let options = format!("{options} --frames 6 --fps 30000/1001");
        render(&project, &options, name);
        render(&project, &options, "frames");
        let picture = &streams(&project, name)[0];
        let stated = ["pix_fmt", "color_primaries", "color_transfer", "r_frame_rate", "nb_read_frames"];
        assert_eq!(
            stated.map(|key| &picture[key]),
            [pixels, "bt709", "iec61966-2-1", "30000/1001", "6"],
            "{name}"
        );
        let coding = if tolerance == 0 { ["gbr", "pc"] } else { ["bt709", "tv"] };
        assert_eq!([&picture["color_space"], &picture["color_range"]], coding, "{name}");
        let [got, right] = [name, "frames/%05d.png"].map(|name| decoded(&project, name));
        assert_near(got.as_flattened(), right.as_flattened(), tolerance, name);
    }
    assert!(!project.path("-").exists());
}

#[test]
fn prores_holds_more_than_eight_bits() {
    let project = Project::single("[[pass]]", &painting("vec3(.5 + floor(p.x / 16.) / 876.)"));
    render(&project, "--size 64x16 --frames 1", "a.mov");
    let luma: Vec<u16> = bytemuck::pod_collect_to_vec(&ffmpeg(&project, "-i a.mov -f rawvideo -"));
    assert_eq!([8, 24, 40, 56].map(|x| luma[x]), [502, 503, 504, 505]);
}

#[test]
fn prores_keeps_its_frames_in_order_and_near_its_rate_as_the_detail_changes() {
    // Frames 4 to 11 have grain. The corner's grey tells the frame.
    let grain = "fract(sin(p.xyx * p.yyx + iTime) * 99.) * .12 * float(int(iFrame) / 4 % 3 > 0)";
    let colour = format!("p.x < 32. && p.y > 96. ? vec3(iFrame) / 16. : vec3(p / 400., .4) + {grain}");
    let project = Project::single("[[pass]]", &painting(&colour));
    for name in ["a.mov", "frames"] {
        render(&project, "--size 256x128 --frames 16", name);
    }
    let [got, right] = ["a.mov", "frames/%05d.png"].map(|name| decoded(&project, name));
    for (number, (got, right)) in got.chunks(256 * 128).zip(right.chunks(256 * 128)).enumerate() {
        assert_near(&got[257], &right[257], 1, &format!("frame {number}"));
    }
    let listed = tool(&project, "ffprobe", "-show_entries packet=size -of csv=p=0 a.mov");
    let sizes: Vec<f64> =
        String::from_utf8(listed).unwrap().lines().map(|size| size.parse().unwrap()).collect();
    let nominal = 950.0 / 8.0 * 16.0 * 8.0;
    assert!(sizes.len() == 16 && sizes[4] > 1.5 * nominal, "{sizes:?}");
    assert!(sizes[7..12].iter().all(|size| (nominal..1.7 * nominal).contains(size)), "{sizes:?}");
}

#[test]
fn a_higher_quality_takes_more_room() {
    let project = Project::single("[[pass]]", &painting("fract(sin(p.xyx * p.yyx + iTime) * 99.)"));
    for name in ["a.jpg", "a.mp4", "a.mov", "a.webm"] {
        let sizes = [0, 60, 100].map(|quality| {
            render(&project, &format!("--size 64x64 --frames 3 --quality {quality}"), name);
            project.read(name).len()
        });
        assert!(sizes[0] < sizes[1] && sizes[1] < sizes[2], "{name}: {sizes:?}");
    }
}

fn with_tone(rate: u32) -> Project {
    let project = Project::single("[tone]\naudio = 'tone.wav'\n[[pass]]", RAMPS);
    generate(&project, &format!("aevalsrc='sin(2000*t)*gt(t,0.1)/2':s={rate}:d=1"), "tone.wav");
    project
}

#[test]
fn sound_keeps_its_rate_where_the_codec_takes_that_and_stays_in_step() {
    for (source, name, kept) in [
        (44_100, "a.mov", 44_100),
        (96_000, "a.mov", 48_000),
        (96_000, "a.mp4", 96_000),
        (48_000, "a.mp4", 48_000),
        (22_050, "a.mp4", 48_000),
        (44_100, "a.webm", 48_000),
        (32_000, "a.mkv", 32_000),
        (48_000, "a.wav", 48_000),
    ] {
        let project = with_tone(source);
        render(&project, "--size 16x16 --frames 25 --fps 50", name);
        assert_eq!(streams(&project, name).last().unwrap()["sample_rate"], kept.to_string(), "{name}");
        let [got, right] = [name, "tone.wav"].map(|name| samples(&project, name));
        // ffmpeg plays an MP4's last packet to its end.
        let slack = if name == "a.mp4" { 1024 } else { 1 };
        assert!((22_050..=22_050 + slack).contains(&got.len()), "{name}: {}", got.len());
        let peak = |sound: &[[f32; 2]]| sound.iter().map(|sample| sample[0]).fold(0.0, f32::max);
        let gain = peak(&got[9_000..20_000]) / peak(&right);
        let error = (9_000..20_000).map(|at| (got[at][0] / gain - right[at][0]).abs()).fold(0.0, f32::max);
        assert!(error < 0.03, "{name} from {source}: {error}");
    }
}

#[test]
fn a_movie_is_the_same_when_it_is_made_again() {
    let project = with_tone(48_000);
    let names = ["a.mp4", "a.mov", "a.webm", "a.mkv", "a.jpg", "a.tif"];
    let make = |name| {
        render(&project, "--size 32x32 --frames 30", name);
        project.read(name)
    };
    let first = names.map(make);
    // A date in a file would count whole seconds.
    std::thread::sleep(std::time::Duration::from_secs(1));
    for (name, first) in names.into_iter().zip(first) {
        assert!(make(name) == first, "{name}");
    }
}

#[test]
fn a_webm_with_alpha_can_be_entered_in_the_middle() {
    let project =
        Project::single("[[pass]]", "void mainImage(out vec4 c, vec2 p) { c = vec4(iTime / 30.); }");
    render(&project, "--size 16x16 --fps 10 --frames 300 --alpha", "a.webm");
    let pixels = ffmpeg(&project, "-c:v libvpx-vp9 -ss 27 -i a.webm -frames:v 1 -f rawvideo -pix_fmt rgba -");
    assert_near(&pixels[..4], &[230; 4], 3, "at 27 seconds");
}

#[test]
fn a_reader_that_stops_ends_the_stream_with_an_error() {
    let project = Project::single("[[pass]]", RAMPS);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = project.command("render scene.glsl -o -");
    command.stdout(writer);
    Run::of(command).fails_with(1, "stopped before the last frame");
}
