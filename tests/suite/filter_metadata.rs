//! What a filter's result keeps of its input besides the colours: depth, alpha, timecode and credits.

use crate::ffmpeg::{SHADES, assert_near, decoded, ffmpeg, generate, tool};
use crate::masters::streams;
use crate::support::{Project, copying};

const DEEP_NOISE: &str =
    "color=s=64x16:r=25:d=0.08,format=gbrp16le,geq=r='65535*random(0)':g='65535*random(0)':b='X*Y*60'";

/// Red that is opaque but for one pixel of frame 3.
const LATE_HOLE: &str =
    "color=s=32x32:r=10:d=0.5,format=gbrap,geq=r=255:g=0:b=0:a='255-255*eq(N,3)*eq(X,31)*eq(Y,31)'";

fn pixel_format(project: &Project, name: &str) -> String {
    streams(project, name)[0]["pix_fmt"].as_str().unwrap().into()
}

fn stream(project: &Project, input: &str) {
    let output = project.command(&format!("render scene.glsl -i {input} --frames 1 -o -")).output().unwrap();
    project.write("out.mkv", output.stdout);
}

#[test]
fn sixteen_bits_come_back_exactly_unless_a_format_is_stated() {
    let project = copying().with("in/.keep", "");
    let words =
        |name: &str| ffmpeg(&project, &format!("-i {name} -frames:v 1 -f rawvideo -pix_fmt rgb48le -"));
    for name in ["in/a.png", "in/b.tif"] {
        generate(&project, DEEP_NOISE, &format!("-frames:v 1 -pix_fmt rgb48 {name}"));
    }
    let right = words("in/a.png");
    for output in ["out.png", "out.tif"] {
        project.filter("in/a.png", output);
        assert!(words(output) == right, "{output}");
    }
    project.filter("in", "album");
    assert!(words("album/a.png") == right && words("album/b.tif") == words("in/b.tif"));
    stream(&project, "in/a.png");
    assert!(words("out.mkv") == right);
    project.filter("in/a.png", "out.png --format png");
    assert_eq!(pixel_format(&project, "out.png"), "rgb24");
}

#[test]
fn a_deep_clip_gives_deep_frames_and_sixteen_bit_grey_is_a_picture() {
    let project = copying();
    generate(&project, SHADES, "-c:v prores_ks a.mov");
    project.filter("a.mov", "frames --shard 2/2");
    assert_eq!(pixel_format(&project, "frames/00004.png"), "rgb48be");
    generate(&project, "color=s=16x16:d=0.1,format=gray16le,geq=lum=16448", "-c:v ffv1 grey.mkv");
    project.filter("grey.mkv", "out.png");
    assert_eq!(project.png("out.png")[(0, 0)].0, [64, 64, 64, 255]);
}

#[test]
fn alpha_is_kept_if_any_frame_has_some_and_the_output_can_hold_it() {
    let project = copying().with("seq/.keep", "");
    let opaque = LATE_HOLE.replace("eq(N,3)", "0");
    for input in
        ["-c:v qtrle a.mov", "-c:v prores_ks -pix_fmt yuva444p10le a.mov", "-f apng a.png", "seq/%d.png"]
    {
        let name = input.rsplit(' ').next().unwrap();
        for (source, format) in [(&*opaque, "rgb"), (LATE_HOLE, "rgba")] {
            generate(&project, source, input);
            project.filter(name, "first.png --format png");
            assert_eq!(pixel_format(&project, "first.png").trim_end_matches("24"), format, "{input}");
        }
        for output in ["out.mov", "out.webm", "out.gif"] {
            project.filter(name, output);
            let frames = decoded(&project, output);
            assert_near(
                &[frames[3 * 1024 - 1][3], frames[4 * 1024 - 1][3]],
                &[255, 0],
                40,
                &format!("{input} to {output}"),
            );
        }
    }
    project.filter("a.mov", "out.mp4");
    project.filter("a.mov", "out.jpg");
    project.filter("a.mov", "out.mov --no-alpha");
    assert_eq!(pixel_format(&project, "out.mov"), "yuv422p10le");
}

#[test]
fn a_sequence_may_gain_its_alpha_channel_in_a_later_picture() {
    let project = copying();
    generate(&project, "color=red:s=8x8,format=rgb24", "-frames:v 1 1.png");
    generate(&project, "color=red@0.2:s=8x8,format=rgba", "-frames:v 1 2.png");
    project.filter("%d.png", "out");
    assert_eq!(project.png("out/00001.png")[(0, 0)].0, [255, 0, 0, 51]);
}

#[test]
fn a_reference_without_alpha_is_compared_without_it() {
    let project = copying();
    generate(&project, "color=red@0.5:s=8x8,format=rgba", "-frames:v 1 a.png");
    for options in ["", "--no-alpha"] {
        project.filter("a.png", &format!("right.png {options}"));
        project.run("render scene.glsl -i a.png --compare right.png --tolerance 0").succeeds();
    }
}

fn timecode(project: &Project, name: &str) -> String {
    let arguments = format!(
        "-v error -select_streams v -show_entries stream_tags=timecode:format_tags=timecode -of default=nw=1:nk=1 {name}"
    );
    String::from_utf8(tool(project, "ffprobe", &arguments)).unwrap().trim().into()
}

#[test]
fn timecode_goes_from_any_container_to_any() {
    let project = copying();
    let source = "testsrc=s=256x128:r=30000/1001:d=0.5";
    for (input, right) in [
        ("-f lavfi -i sine=d=0.5 -c:v prores -timecode 00:00:59;20 a.mov", "00:00:59;20"),
        ("-timecode 10:00:00:00 a.mp4", "10:00:00:00"),
        ("-c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p -timecode 01:02:03;04 a.mxf", "01:02:03;04"),
        ("-metadata timecode=23:59:59:29 a.mkv", "23:59:59:29"),
        ("plain.mp4", ""),
    ] {
        generate(&project, source, input);
        for output in ["out.mov", "out.mp4", "out.webm"] {
            project.filter(input.rsplit(' ').next().unwrap(), &format!("{output} --size 32x32"));
            assert_eq!(timecode(&project, output), right, "{input} to {output}");
        }
    }
    let cut = |keys: &str| {
        format!("[t]\nvideo = 'a.mov'\n{keys}\n[[pass]]\nfragment = 'scene.glsl'\niChannel0 = 't'")
    };
    project.write("late.toml", cut("start = 0.101"));
    project.write("fast.toml", cut("speed = 2"));
    for (options, right) in [
        ("scene.glsl --frames 12..14", "00:01:00;04"),
        ("scene.glsl --start 0.2002", "00:00:59;26"),
        ("scene.glsl --fps 24", "00:00:59:16"),
        ("late.toml", "00:00:59;23"),
        ("fast.toml", ""),
    ] {
        project.run(&format!("render {options} -i a.mov --size 32x32 -o out.mov")).succeeds();
        assert_eq!(timecode(&project, "out.mov"), right, "{options}");
    }
    project.filter("a.mov", "plates/%d.exr --size 2x2 --frames 8..12 --shard 2/2");
    let header =
        &exr::meta::MetaData::read_from_file(project.path("plates/10.exr"), true).unwrap().headers[0];
    let stated = header.shared_attributes.time_code.unwrap();
    assert_eq!((stated.minutes, stated.seconds, stated.frame, stated.drop_frame), (1, 0, 2, true));
}

#[test]
fn a_photo_keeps_its_date_and_credit_and_not_its_place() {
    let project = copying().with("in/.keep", "");
    // The artist's name looks like the label of a frame.
    let tags = "-n -Artist=José_grimoire{} -Copyright=©_2024 -DateTimeOriginal=2024:05:06_07:08:09 -OffsetTimeOriginal=+02:00 \
                -GPSLatitude=48.1 -Orientation=6 -SerialNumber=123";
    let read = |name: &str| {
        let wanted = "-T -n -Artist -Copyright -DateTimeOriginal -OffsetTimeOriginal -GPSLatitude -Orientation -SerialNumber -Warning";
        String::from_utf8(tool(&project, "exiftool", &format!("{wanted} {name}"))).unwrap()
    };
    let right = "José_grimoire{}\t©_2024\t2024:05:06_07:08:09\t+02:00\t-\t-\t-\t-\n";
    for input in ["in/a.jpg", "in/b.png", "in/c.tif", "in/d.webp"] {
        generate(&project, SHADES, &format!("-frames:v 1 {input}"));
        tool(&project, "exiftool", &format!("-overwrite_original {tags} {input}"));
    }
    for _ in 0..2 {
        // The second run replaces what the first wrote, which it knows by the labels.
        project.filter("in", "album");
    }
    for name in ["a.jpg", "b.png", "c.tif", "d.png"] {
        assert_eq!(read(&format!("album/{name}")), right, "{name}");
        assert_eq!(decoded(&project, &format!("album/{name}")).len(), 256 * 128);
    }
    project.filter("in/a.jpg", "out.exr");
    assert_eq!(
        tool(&project, "exiftool", "-T -n -Owner -DateTimeOriginal out.exr"),
        "©_2024\t2024:05:06_07:08:09\n".as_bytes()
    );
}
