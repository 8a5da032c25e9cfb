//! Clips, animations and sounds of the kinds that people have, held against ffmpeg's reading of them.

use std::collections::BTreeSet;

use crate::ffmpeg::{COUNTER, PATCHES, assert_near, decoded, ffmpeg, generate, samples};
use crate::support::{Project, Run};

const TEXEL: &str = "texelFetch(t, ivec2(p), 0)";

fn set_scene(project: &Project, resource: &str, colour: &str) {
    let shader = format!("void mainImage(out vec4 c, vec2 p) {{ c = {colour}; }}");
    project.write("scene.glsl", format!("/*\n[t]\n{resource}\n[[pass]]\nt = 't'\n*/\n{shader}"));
}

/// Draws the clip that the output of [`generate`] names, into `out`.
fn show(project: &Project, output: &str, colour: &str, options: &str) -> Run {
    set_scene(project, &format!("video = '{}'\nflipv = true", name_in(output)), colour);
    _ = std::fs::remove_dir_all(project.path("out"));
    project.run(&format!("render scene.glsl --alpha --fps 10 -o out {options}")).succeeds()
}

fn name_in(output: &str) -> &str {
    output.rsplit(' ').next().unwrap()
}

fn reds(project: &Project) -> Vec<u8> {
    project.names("out").iter().map(|name| project.png(&format!("out/{name}"))[(0, 0)][0]).collect()
}

fn assert_patches_are_right(outputs: &[&str]) {
    let project = Project::new();
    for output in outputs {
        generate(&project, PATCHES, output);
        assert_eq!(show(&project, output, TEXEL, "--size 80x48 --frames 1").stderr, "", "{output}");
        let picture = project.png("out/00000.png");
        let right = decoded(&project, name_in(output));
        for (x, y) in [(20, 12), (60, 12), (20, 36), (60, 36)] {
            assert_near(&picture[(x, y)].0, &right[(80 * y + x) as usize], 2, output);
        }
    }
}

#[test]
fn each_range_and_matrix_gives_the_colours_that_ffmpeg_sees() {
    assert_patches_are_right(&[
        "-pix_fmt yuv420p untagged.mp4",
        "-pix_fmt yuvj420p full.mp4",
        "-pix_fmt yuvj422p -c:v mjpeg -q:v 1 full.avi",
        "-vf scale=out_color_matrix=bt709 -colorspace bt709 -color_range tv -pix_fmt yuv420p a.mkv",
        "-vf scale=out_color_matrix=bt709:out_range=pc -colorspace bt709 -color_range pc -pix_fmt yuv444p a.webm",
        "-vf scale=out_color_matrix=bt2020 -colorspace bt2020nc -pix_fmt yuv420p10le a.mp4",
        "-vf scale=out_color_matrix=smpte240m -colorspace smpte240m -pix_fmt yuv422p a.mov",
        "-c:v libx264rgb rgb.mp4",
        "-c:v libvpx-vp9 -pix_fmt gbrp rgb.webm",
        "-c:v ffv1 -pix_fmt gray grey.mkv",
        "-c:v libx265 -x265-params log-level=none -pix_fmt gray grey.mp4",
    ]);
}

#[test]
fn alpha_comes_through_each_codec_that_has_it() {
    assert_patches_are_right(&[
        "-c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le a.mov",
        "-c:v libvpx-vp9 -pix_fmt yuva420p a.webm",
        "-c:v png a.mov",
        "-c:v qtrle a.mov",
        "-c:v hap a.mov",
        "-c:v hap -format hap_alpha -chunks 3 a.mov",
        "-c:v hap -format hap_q -compressor none a.mov",
    ]);
}

#[test]
fn neighbouring_levels_of_a_deep_clip_stay_apart() {
    let project = Project::new();
    for (bits, output) in [(10, "-qp 1 a.mp4"), (10, "-c:v ffv1 a.mkv"), (12, "-lossless 1 a.webm")] {
        let middle = 1 << (bits - 1);
        let steps = format!(
            "color=s=256x16:d=0.1,format=yuv420p{bits}le,geq=lum='{middle}+floor(X/16)':cb={middle}:cr={middle}"
        );
        generate(&project, &steps, output);
        let stretched = format!("({TEXEL} - 0.5) * {}.", middle / 32);
        show(&project, output, &stretched, "--size 256x1 --frames 1");
        let picture = project.png("out/00000.png");
        let levels: BTreeSet<_> = (0..16).map(|step| picture[(16 * step + 8, 0)][1]).collect();
        assert_eq!(levels.len(), 16, "{output}: {levels:?}");
    }
}

#[test]
fn a_shader_is_told_the_aspect_that_a_player_shows() {
    let project = Project::new();
    for (output, red) in [("-vf setsar=2 a.mp4", 102), ("-vf setsar=1/3 a.mkv", 17)] {
        generate(&project, COUNTER, &format!("-pix_fmt yuv420p {output}"));
        show(&project, output, "vec4(t_Resolution.z / 5.)", "--size 1x1 --frames 1");
        assert_eq!(reds(&project), [red], "{output}");
    }
}

#[test]
fn a_turned_clip_is_upright_and_keeps_its_alpha() {
    let project = Project::new();
    generate(&project, PATCHES, "-c:v qtrle plain.mov");
    for degrees in [90, 180, 270] {
        ffmpeg(&project, &format!("-i plain.mov -c copy -metadata:s:v rotate={degrees} a.mov"));
        let size = if degrees == 180 { "80x48" } else { "48x80" };
        show(&project, "a.mov", TEXEL, &format!("--size {size} --frames 1"));
        let right = decoded(&project, "a.mov");
        assert!(project.png("out/00000.png").as_chunks().0 == &right[..80 * 48], "{degrees}");
    }
}

#[test]
fn a_cut_without_encoding_starts_where_its_edit_list_says() {
    let project = Project::new();
    generate(&project, COUNTER, "-pix_fmt yuv420p -g 30 whole.mp4");
    for start in ["0.3", "0.9", "1.25"] {
        ffmpeg(&project, &format!("-ss {start} -i whole.mp4 -c copy a.mp4"));
        show(&project, "a.mp4", TEXEL, "--size 1x1 --frames 6");
        let right: Vec<_> = decoded(&project, "a.mp4").chunks(32 * 32).map(|frame| frame[0][0]).collect();
        assert_near(&reds(&project), &right[..6], 3, start);
    }
}

#[test]
fn a_trimmed_clip_plays_to_its_end() {
    let project = Project::new();
    generate(&project, COUNTER, "-pix_fmt yuv420p -g 8 whole.mov");
    ffmpeg(&project, "-ss 0.7 -i whole.mov -c copy a.mov");
    show(&project, "a.mov", TEXEL, "--size 1x1 --frames 11..14");
    assert_near(&reds(&project), &[216, 228, 84], 3, "a.mov");
}

#[test]
fn a_codec_that_cannot_be_played_gets_a_way_out() {
    let project = Project::new();
    for output in ["-c:v hap a.avi", "-c:v utvideo a.mkv", "-c:v ffv1 -pix_fmt yuva444p a.mkv"] {
        generate(&project, PATCHES, output);
        set_scene(&project, &format!("video = '{}'", name_in(output)), TEXEL);
        project.run("render scene.glsl --size 1x1 -o a.png").fails_with(1, "ffmpeg can convert it");
    }
}

#[test]
fn deep_jpeg_2000_is_transparent_only_if_it_has_alpha() {
    let project = Project::new();
    for (format, alpha) in [("yuv444p12le", 255), ("yuva444p16le", 128)] {
        let source = "color=c=gray@0.5:s=64x64:r=25:d=0.2,format=rgba";
        generate(&project, source, &format!("-c:v libopenjpeg -format j2k -pix_fmt {format} {format}.mxf"));
        show(&project, &format!("{format}.mxf"), TEXEL, "--size 1x1 --frames 1");
        let pixel = project.png(&format!("out/{}", project.names("out")[0]))[(0, 0)];
        assert_near(&pixel.0, &[128, 128, 128, alpha], 3, format);
    }
}

#[test]
fn a_clip_in_ictcp_is_refused_with_a_way_out() {
    let project = Project::new();
    for name in ["a.mp4", "a.mkv"] {
        let tags = "-colorspace ictcp -color_primaries bt2020 -color_trc smpte2084";
        generate(&project, PATCHES, &format!("-pix_fmt yuv420p10le {tags} {name}"));
        set_scene(&project, &format!("video = '{name}'"), TEXEL);
        project.run("render scene.glsl --size 1x1 -o a.png").fails_with(1, "zscale=matrix=2020_ncl");
    }
}

#[test]
fn a_frame_of_a_variable_rate_stays_until_the_next() {
    let project = Project::new();
    for name in ["a.mp4", "a.mkv", "a.gif"] {
        let format = if name == "a.gif" { "gray" } else { "yuv420p" };
        let some = "select='eq(n,0)+eq(n,1)+eq(n,4)+gt(n,5)'";
        generate(&project, &format!("{COUNTER},{some}"), &format!("-fps_mode vfr -pix_fmt {format} {name}"));
        show(&project, name, TEXEL, "--size 1x1 --frames 8");
        assert_near(&reds(&project), &[0, 12, 12, 12, 48, 48, 72, 84], 3, name);
    }
}

#[test]
fn a_picture_that_ends_before_its_sound_stays_on_and_then_both_loop() {
    let project = Project::new();
    for name in ["a.mp4", "a.webm"] {
        ffmpeg(&project, &format!("-f lavfi -i {COUNTER} -f lavfi -i sine=d=12 -pix_fmt yuv420p {name}"));
        assert_eq!(show(&project, name, TEXEL, "--size 1x1 --frames 126").stderr, "");
        let reds = reds(&project);
        assert_near(&[reds[5], reds[19], reds[119]], &[60, 228, 228], 3, name);
        assert!((45..=63).contains(&reds[125]), "{name}: {}", reds[125]);
    }
}

#[test]
fn animations_and_sequences_play_and_loop_with_no_plugin_at_all() {
    let project = Project::new().with("frames/readme.txt", "");
    for output in [
        "-pix_fmt gray a.gif",
        "-f apng a.png",
        "-c:v libwebp_anim -lossless 1 a.webp",
        "frames/%04d.png",
        "-start_number 998 frames/shot_%d.tif",
    ] {
        generate(&project, COUNTER, output);
        set_scene(&project, &format!("video = '{}'", name_in(output)), TEXEL);
        let mut command = project.command("render scene.glsl --size 1x1 --fps 10 --frames 17..23 -o out");
        command.env("GST_PLUGIN_SYSTEM_PATH_1_0", "").env("GST_REGISTRY_1_0", project.path("registry"));
        assert_eq!(Run::of(command).succeeds().stderr, "");
        assert_near(&reds(&project), &[204, 216, 228, 0, 12, 24], 1, output);
    }
}

#[test]
fn a_sequence_takes_its_own_rate_and_tells_of_gaps() {
    let project = Project::new();
    generate(&project, COUNTER, "%02d.png");
    std::fs::remove_file(project.path("03.png")).unwrap();
    set_scene(&project, "video = '%02d.png'\nfps = 5", TEXEL);
    let said = project.run("render scene.glsl --size 1x1 --fps 10 --frames 8 -o out").succeeds().stderr;
    assert!(said.contains("lacks 1 picture, the first at number 3"), "{said}");
    assert_eq!(reds(&project), [0, 0, 12, 12, 12, 12, 36, 36]);
    set_scene(&project, "video = '%03d.png'", TEXEL);
    project.run("check scene.glsl").fails_with(1, "no file with a name like `001.png`");
}

fn peaks(samples: &[[f32; 2]]) -> [f32; 2] {
    [0, 1].map(|side| samples.iter().map(|sample| sample[side].abs()).fold(0.0, f32::max))
}

#[test]
fn each_channel_of_a_layout_has_its_level_in_stereo() {
    let project = Project::new();
    for (layout, name, right) in [
        ("mono|c0=c0", "a.wav", [0.5, 0.5]),
        ("5.1|FL=c0|FR=c0", "a.wav", [0.5, 0.5]),
        ("5.1|FC=c0", "a.flac", [0.354, 0.354]),
        ("5.1|LFE=c0", "a.wav", [0.0, 0.0]),
        ("quad|BL=0.99*c0", "a.wav", [0.354, 0.0]),
        ("7.1|FL=c0|SR=c0", "a.ogg", [0.5, 0.354]),
    ] {
        generate(&project, &format!("aevalsrc=0.5*sin(2000*t):d=1,pan={layout}"), name);
        set_scene(&project, &format!("audio = '{name}'"), TEXEL);
        project.run("render scene.glsl --frames 10..50 -o out.wav").succeeds();
        let got = peaks(&samples(&project, "out.wav"));
        assert!((0..2).all(|side| (got[side] - right[side]).abs() < 0.02), "{layout}: {got:?}");
    }
}

#[test]
fn a_movie_has_its_sound_from_the_first_sample_to_the_last() {
    let project = Project::new();
    generate(&project, "aevalsrc='0.5*sin(2000*t+9000*t*t)':d=2:c=stereo", "sweep.wav");
    set_scene(&project, "audio = 'sweep.wav'", TEXEL);
    let right = samples(&project, "sweep.wav");
    for name in ["a.mp4", "a.webm"] {
        let run = project.run(&format!("render scene.glsl --size 32x32 --fps 25 --frames 20 -o {name}"));
        assert_eq!(run.succeeds().stderr, "");
        let got = samples(&project, name);
        for stretch in [0..441, 17_000..17_441, 34_839..35_280] {
            let error = |n: usize| (got[n][0] - right[n][0]).abs();
            let mean = stretch.clone().map(error).sum::<f32>() / 441.0;
            assert!(mean < 0.06, "{name}, {stretch:?}: {mean}");
        }
    }
}

#[test]
fn a_late_start_reads_nothing_of_the_middle_of_a_clip_or_a_track() {
    let project = Project::new();
    let sources =
        "-f lavfi -i color=s=16x16:r=5:d=200,format=gray,geq=lum='T' -f lavfi -i aevalsrc=t/400:d=200";
    ffmpeg(&project, &format!("{sources} -c:v png -c:a flac a.mkv"));
    // Whatever tried to decode this part would fail.
    let mut bytes = project.read("a.mkv");
    let length = bytes.len();
    bytes[length / 4..length / 2].fill(0xff);
    project.write("a.mkv", bytes);
    show(&project, "a.mkv", TEXEL, "--size 1x1 --start 180 --frames 1");
    assert_eq!(reds(&project), [180]);
    set_scene(&project, "audio = 'a.mkv'", TEXEL);
    project.run("render scene.glsl --start 180 --frames 1 -o a.wav").succeeds();
    assert!((samples(&project, "a.wav")[0][0] - 0.45).abs() < 1e-4);
}
