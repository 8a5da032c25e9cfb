//! Pictures of the less usual kinds.

use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};

use crate::ffmpeg::{PATCHES, assert_near, decoded, generate};
use crate::support::Project;

/// Each with its level.
type Channels<'a> = &'a [(&'a str, f32)];

fn showing(name: &str) -> Project {
    let shader = "void mainImage(out vec4 c, vec2 p) { c = texelFetch(t, ivec2(p), 0); }";
    Project::single(&format!("[t]\nimage = '{name}'\n[[pass]]\nt = 't'"), shader)
}

#[test]
fn tiff_and_avif_have_the_pixels_that_ffmpeg_sees() {
    let kinds = [
        ("-pix_fmt pal8", "a.tif"),
        ("-pix_fmt ya8 -compression_algo lzw", "a.tif"),
        ("-pix_fmt ya16le -compression_algo deflate", "a.tif"),
        ("-pix_fmt monob", "a.tif"),
        ("-pix_fmt yuv420p", "a.avif"),
        ("-pix_fmt yuv444p10le", "a.avif"),
    ];
    for (options, name) in kinds.into_iter().filter(|(_, name)| cfg!(feature = "media") || *name != "a.avif")
    {
        let project = showing(name);
        generate(&project, PATCHES, &format!("-frames:v 1 {options} {name}"));
        project.run("render scene.glsl --size 80x48 --alpha -o out.png").succeeds();
        let picture = project.png("out.png");
        let right = decoded(&project, name);
        for (x, y) in [(20, 12), (60, 36)] {
            assert_near(&picture[(x, y)].0, &right[(80 * y + x) as usize], 2, options);
        }
    }
}

#[cfg(feature = "media")]
#[test]
fn an_avif_of_full_range_has_the_colours_that_it_was_made_from() {
    let project = showing("a.avif");
    generate(
        &project,
        PATCHES,
        "-frames:v 1 -vf scale=out_range=pc -pix_fmt yuv444p10le -color_range pc a.avif",
    );
    project.run("render scene.glsl --size 80x48 -o out.png").succeeds();
    assert_near(&project.png("out.png")[(20, 12)].0, &[230, 25, 120, 255], 2, "a.avif");
}

#[test]
fn the_channels_of_an_exr_become_colours_by_their_names() {
    let blender = [
        ("ViewLayer.AO.R", 1.0),
        ("ViewLayer.AO.G", 1.0),
        ("ViewLayer.AO.B", 1.0),
        ("ViewLayer.Combined.A", 0.8),
        ("ViewLayer.Combined.B", 0.6),
        ("ViewLayer.Combined.G", 0.4),
        ("ViewLayer.Combined.R", 0.2),
        ("ViewLayer.Depth.Z", 9.0),
    ];
    let files: [(Channels, [u8; 4]); 5] = [
        (&[("Z", 0.2)], [51, 51, 51, 255]),
        (&[("Y", 0.2), ("A", 0.4)], [51, 51, 51, 102]),
        (&[("R", 0.2), ("G", 0.4)], [51, 102, 0, 255]),
        (&[("N.X", 0.2), ("N.Y", 0.4), ("N.Z", 0.6)], [51, 102, 153, 255]),
        (&blender, [51, 102, 153, 204]),
    ];
    for (channels, right) in files {
        let project = showing("a.exr");
        let list = channels.iter().map(|&(name, level)| AnyChannel::new(name, FlatSamples::F32(vec![level])));
        Image::from_channels((1, 1), AnyChannels::sort(list.collect()))
            .write()
            .to_file(project.path("a.exr"))
            .unwrap();
        project.run("render scene.glsl --size 1x1 --alpha -o out.png").succeeds();
        assert_eq!(project.png("out.png")[(0, 0)].0, right, "{channels:?}");
    }
}

#[test]
fn a_format_that_is_not_read_is_named_with_a_way_out() {
    let files: [(&[u8], &str, &str); 4] = [
        (b"8BPS\0\x01\0\0\0\0\0\0\0\x03", "PSD", "magick"),
        (b"\xff\x0a\0\0\0\0\0\0", "JXL", "magick"),
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "SVG", "magick"),
        (b"\0\0\0\x18ftypisom\0\0\0\0isomiso2", "MP4", "`video = ...`"),
    ];
    for (bytes, format, advice) in files {
        let run = showing("a.png").with("a.png", bytes).run("check scene.glsl");
        assert!(run.stderr.contains(advice) && !run.stderr.contains("damaged"), "{}", run.stderr);
        run.fails_with(1, &format!("its format is {format}"));
    }
}
