//! Tiles, pictures past the adapter's limits, and what picture files say of themselves.

use std::io::Cursor;

use image::ImageDecoder;
use tiff::tags::Tag;

use crate::support::{Project, painting};

const MIXED: &str = "[b]\nscale = 0.5\n[[pass]]\nbuffer = 'b'\ns = 'b'\n[[pass]]\ns = 'b'";
/// A colour that differs from pixel to pixel, and whose derivatives change if the 2x2 pixel quads shift.
const PATTERN: &str =
    "vec3(fract(floor(p) / 255.), abs(dFdx(mod(p.x, 5.))) / 15. + abs(dFdy(mod(p.y, 3.))) / 5.)";

#[test]
fn a_tiled_picture_equals_the_whole() {
    let wave = "sin(p.x * p.y * .01)";
    let colour = format!(
        "fract(texture(s, p.yx / 40.).rgb + vec3(dFdx({wave}), dFdy({wave}), p / iResolution.xy).xyz)"
    );
    let project = Project::single(MIXED, &painting(&colour));
    for options in ["--format exr", "--samples 3 --shutter 180"] {
        let command = format!("render scene.glsl --size 75x43 --frames 3 {options}");
        project.run(&format!("{command} -o whole")).succeeds();
        for side in [7, 32, 1000] {
            project.run(&format!("{command} -o tiled --tile {side}")).succeeds();
            assert!(project.contents("whole") == project.contents("tiled"), "{options}, {side}");
        }
    }
}

#[test]
fn a_picture_past_the_adapters_limit_has_the_coordinates_and_derivatives_of_the_whole() {
    let project = Project::single("[[pass]]", &painting(PATTERN));
    let step =
        |place: u32, period: u32| if (place - place % 2) % period == period - 1 { period - 1 } else { 1 };
    for [width, height] in [[40_001, 5], [5, 40_001]] {
        for output in
            ["a.png", "a.tif", "a.png --format png16", "a.tif --format tiff16", "a.exr --colorspace raw"]
        {
            project.run(&format!("render scene.glsl --size {width}x{height} -o {output}")).succeeds();
            let picture = image::open(project.path(&output[..5])).unwrap().into_rgb8();
            assert_eq!(picture.dimensions(), (width, height));
            for (x, row, pixel) in picture.enumerate_pixels() {
                let y = height - 1 - row;
                let right = [x % 255, y % 255, 17 * step(x, 5) + 51 * step(y, 3)];
                assert_eq!(pixel.0.map(u32::from), right, "{output} at {x}, {y}");
            }
        }
    }
}

#[test]
fn parts_take_samples_and_make_a_jpeg() {
    let project =
        Project::single("[[pass]]", &painting("vec3(step(fract(p.y), .25), p.y / iResolution.y, 0)"));
    project.run("render scene.glsl --size 9x20001 --samples 4 -o a.jpg").succeeds();
    for (_, row, pixel) in project.png("a.jpg").enumerate_pixels() {
        let green = 255 - (row * 255 / 20_001) as u8;
        assert!(pixel[0].abs_diff(64) <= 3 && pixel[1].abs_diff(green) <= 3, "{row}: {pixel:?}");
    }
}

#[test]
fn a_buffer_that_is_too_large_is_named_with_a_scale_that_fits() {
    let shader = painting("texture(s, p).rgb + .5");
    let project = Project::single(&MIXED.replace("0.5", "1"), &shader);
    let run = project.run("render scene.glsl --size 40000x4 -o a.png");
    let scale = run.stderr.split("`scale = ").nth(1).unwrap().split('`').next().unwrap().to_owned();
    run.fails_with(1, "`b` is 40000x4");
    Project::single(&MIXED.replace("0.5", &scale), &shader)
        .run("render scene.glsl --size 40000x4 -o a.png")
        .succeeds();
}

#[test]
fn pictures_state_their_density_and_their_colours() {
    let project = Project::single("[[pass]]", &painting("vec3(.5)"));
    for name in ["a.png", "a.jpg", "a.tif"] {
        project.run(&format!("render scene.glsl --size 8x8 --dpi 300 -o {name}")).succeeds();
    }
    let png = png::Decoder::new(Cursor::new(project.read("a.png"))).read_info().unwrap();
    assert!(png.info().srgb.is_some());
    assert_eq!(png.info().pixel_dims.map(|density| [density.xppu, density.yppu]), Some([11_811; 2]));

    let per_inch = [1, 1, 44, 1, 44];
    assert_eq!(project.read("a.jpg")[13..18], per_inch);

    let mut tiff = tiff::decoder::Decoder::new(Cursor::new(project.read("a.tif"))).unwrap();
    assert_eq!(tiff.get_tag(Tag::XResolution).unwrap(), tiff::decoder::ifd::Value::Rational(300, 1));

    let mut jpeg = image::ImageReader::open(project.path("a.jpg")).unwrap().into_decoder().unwrap();
    for bytes in [jpeg.icc_profile().unwrap().unwrap(), tiff.get_tag_u8_vec(Tag::IccProfile).unwrap()] {
        let profile = moxcms::ColorProfile::new_from_slice(&bytes).unwrap();
        assert!(format!("{:?}", profile.description).contains("sRGB"));
    }
}

#[test]
fn jpegs_and_tiffs_are_continued_like_pngs() {
    let project = Project::single("[[pass]]", &painting("vec3(p / 40., iTime)"));
    for (format, extension) in [("jpg", "jpg"), ("tiff16", "tif")] {
        let command = format!(
            "render scene.glsl --size 40x40 --frames 3 --format {format} -o {format} --skip-existing"
        );
        project.run(&command).succeeds();
        let whole = project.contents(format);
        project.write(&format!("{format}/00001.{extension}"), &whole[1].1[..whole[1].1.len() - 40]);
        let again = project.run(&command).succeeds();
        assert_eq!([again.stdout, again.stderr], [format!("wrote 1 frame to {format}\n"), String::new()]);
        assert!(project.contents(format) == whole);
        project.run(&format!("{command} --dpi 99")).fails_with(1, "with other options");
    }
}

#[test]
fn options_that_contradict_each_other_are_refused_before_anything_is_written() {
    let project = Project::single("[[pass]]", &painting("vec3(1)"));
    for (arguments, message) in [
        ("a.jpg --alpha", "`--alpha` needs"),
        ("a.png --quality 50", "`--quality` needs"),
        ("- --quality 50", "`--quality` needs"),
        ("a.mov --dpi 300", "`--dpi` needs"),
        ("a.exr --dpi 300", "`--dpi` needs"),
        ("a.png --shutter 180", "needs more than one"),
        ("a.png --samples 4 --shutter 400", "from 0 to 360"),
        ("a.wav --samples 4", "a WAV file has none"),
        ("a.tif --format png16", "a `.png` file"),
        ("- --shard 1/2", "`--shard` needs a folder"),
        ("- --skip-existing", "cannot be continued"),
        ("a.mov --input .", "needs a folder to write to"),
    ] {
        project.run(&format!("render scene.glsl -o {arguments}")).fails_with(2, message);
    }
    project.run("render scene.glsl -o a.jpg --size 70000x2").fails_with(1, "a JPEG can have at most 65500");
    assert_eq!(project.names("."), ["scene.glsl"]);
}
