//! Photos and clips in other colour spaces, held against LittleCMS and ffmpeg's zscale.

use grimoire_harness::desktop::Window;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ImageEncoder, RgbImage};
use moxcms::ColorProfile;

use crate::ffmpeg::{SHADES, assert_alike, assert_near, decoded, ffmpeg, generate, tool};
use crate::support::{Project, copying, painting};

pub const BRICK: [u8; 4] = [150, 70, 50, 255];
pub const FLAT_BRICK: &str = "color=0x964632:s=256x128:r=25:d=0.12,format=gbrp";
const PRESS_PROFILE: &str = "/usr/share/color/icc/ghostscript/default_cmyk.icc";
/// The transfer, the primaries and the matrix, by ffmpeg's names.
pub const HLG: [&str; 3] = ["arib-std-b67", "bt2020", "bt2020nc"];
const PQ: [&str; 3] = ["smpte2084", "bt2020", "bt2020nc"];
const P3: [&str; 3] = ["iec61966-2-1", "smpte432", "bt709"];

/// ffmpeg's options to carry RGB of this transfer into another space, with white at 203 nits, and to tag it so.
pub fn carried(from: &str, [transfer, primaries, matrix]: [&str; 3]) -> String {
    format!(
        "-vf zscale=tin={from}:pin=709:min=gbr:rin=full:t={transfer}:p={primaries}:m={matrix}:r=limited:npl=203:agamma=0,\
         format=yuv444p10le -color_trc {transfer} -color_primaries {primaries} -colorspace {matrix}"
    )
}

pub fn from_srgb(space: [&str; 3]) -> String {
    carried("iec61966-2-1", space)
}

/// The first frame of the input through the scene, in 8 bits.
#[track_caller]
fn copied(project: &Project, input: &str, options: &str) -> Vec<[u8; 4]> {
    project.filter(input, &format!("out.png --format png {options}"));
    project.png("out.png").as_chunks().0.into()
}

fn shades(project: &Project) -> RgbImage {
    generate(project, SHADES, "-frames:v 1 -pix_fmt rgb24 shades.png");
    image::open(project.path("shades.png")).unwrap().into_rgb8()
}

fn write_tagged(mut encoder: impl ImageEncoder, picture: &RgbImage, profile: &ColorProfile) {
    encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
    encoder.write_image(picture, picture.width(), picture.height(), image::ExtendedColorType::Rgb8).unwrap();
}

fn save_tagged(project: &Project, name: &str, picture: &RgbImage, profile: &ColorProfile) {
    let file = std::fs::File::create(project.path(name)).unwrap();
    match name.rsplit('.').next().unwrap() {
        "png" => write_tagged(PngEncoder::new(file), picture, profile),
        "jpg" => write_tagged(JpegEncoder::new_with_quality(file, 100), picture, profile),
        "webp" => write_tagged(WebPEncoder::new_lossless(file), picture, profile),
        _ => write_tagged(image::codecs::tiff::TiffEncoder::new(file), picture, profile),
    }
}

/// What LittleCMS makes of a TIFF file by its profile.
fn by_little_cms(project: &Project, name: &str) -> Vec<[u8; 4]> {
    tool(project, "tificc", &format!("-c0 {name} right.tif"));
    decoded(project, "right.tif")
}

#[test]
fn a_photo_with_a_profile_has_the_colours_that_little_cms_gives() {
    let project = copying();
    let picture = shades(&project);
    let mut linear = ColorProfile::new_srgb();
    linear.cicp = None;
    [linear.red_trc, linear.green_trc, linear.blue_trc] =
        [(); 3].map(|()| Some(moxcms::curve_from_gamma(1.0)));
    let wide = [
        ColorProfile::new_display_p3,
        ColorProfile::new_adobe_rgb,
        ColorProfile::new_bt2020,
        ColorProfile::new_pro_photo_rgb,
    ];
    for (number, profile) in wide.map(|new| new()).into_iter().chain([linear]).enumerate() {
        save_tagged(&project, "a.tif", &picture, &profile);
        let right = by_little_cms(&project, "a.tif");
        for (name, most) in
            [("a.tif", (0.1, 2)), ("a.png", (0.1, 2)), ("a.webp", (0.1, 2)), ("a.jpg", (1.0, 40))]
        {
            save_tagged(&project, name, &picture, &profile);
            assert_alike(&copied(&project, name, ""), &right, most, &format!("profile {number} in {name}"));
        }
    }
}

#[test]
fn a_picture_for_print_has_the_colours_of_its_press() {
    let project = copying();
    generate(&project, SHADES, "-frames:v 1 -pix_fmt rgb24 a.tif");
    tool(&project, "tificc", &format!("-e -o {PRESS_PROFILE} a.tif cmyk.tif"));
    assert_alike(&copied(&project, "cmyk.tif", ""), &by_little_cms(&project, "cmyk.tif"), (1.0, 30), "TIFF");
    generate(&project, FLAT_BRICK, "-frames:v 1 -q:v 1 a.jpg");
    tool(&project, "jpgicc", &format!("-e -q100 -o {PRESS_PROFILE} a.jpg cmyk.jpg"));
    tool(&project, "jpgicc", "-q100 cmyk.jpg right.jpg");
    assert_alike(&copied(&project, "cmyk.jpg", ""), &decoded(&project, "right.jpg"), (2.0, 3), "JPEG");
}

#[test]
fn a_space_that_is_stated_with_no_profile_counts_too() {
    let project = copying();
    let flat = RgbImage::from_pixel(8, 8, [180, 90, 60].into());
    save_tagged(&project, "a.tif", &flat, &ColorProfile::new_adobe_rgb());
    flat.save(project.path("camera.jpg")).unwrap();
    tool(&project, "exiftool", "-n -ColorSpace=65535 -InteropIndex=R03 camera.jpg");
    assert_alike(&copied(&project, "camera.jpg", ""), &by_little_cms(&project, "a.tif"), (1.5, 2), "Exif");

    // These are Display P3's numbers for 230, 30, 30.
    let red = RgbImage::from_pixel(8, 8, [212, 55, 46].into());
    let chromaticities =
        [31_270u32, 32_900, 68_000, 32_000, 26_500, 69_000, 15_000, 6_000].map(u32::to_be_bytes);
    for (kind, contents) in
        [(png::chunk::cICP, &[12, 13, 0, 1][..]), (png::chunk::cHRM, chromaticities.as_flattened())]
    {
        project.write("a.png", png_with(&red, kind, contents));
        assert_near(&copied(&project, "a.png", "")[0], &[230, 30, 30, 255], 2, &format!("{kind:?}"));
    }
}

fn png_with(picture: &RgbImage, kind: png::chunk::ChunkType, contents: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().unwrap();
    writer.write_chunk(kind, contents).unwrap();
    writer.write_image_data(picture).unwrap();
    writer.finish().unwrap();
    bytes
}

#[test]
fn srgb_a_lone_gamma_a_damaged_profile_and_raw_keep_their_numbers() {
    let project = copying();
    let picture = shades(&project);
    let numbers = decoded(&project, "shades.png");
    save_tagged(&project, "srgb.png", &picture, &ColorProfile::new_srgb());
    project.write("normals.png", png_with(&picture, png::chunk::gAMA, &100_000u32.to_be_bytes()));
    let mut damaged = Vec::new();
    let mut encoder = PngEncoder::new(&mut damaged);
    encoder.set_icc_profile(ColorProfile::new_display_p3().encode().unwrap()[..200].into()).unwrap();
    picture.write_with_encoder(encoder).unwrap();
    project.write("damaged.png", damaged);
    save_tagged(&project, "p3.png", &picture, &ColorProfile::new_display_p3());
    for (name, options) in
        [("srgb.png", ""), ("normals.png", ""), ("damaged.png", ""), ("p3.png", "--colorspace raw")]
    {
        assert!(copied(&project, name, options) == numbers, "{name}");
    }
}

#[test]
fn every_kind_of_resource_converts_unless_it_is_raw() {
    let project = Project::new()
        .with("a.frag", painting("texture(t, vec2(.5)).rgb"))
        .with("cube.frag", painting("texture(t, vec3(1, 0, 0)).rgb"));
    save_tagged(
        &project,
        "0.png",
        &RgbImage::from_pixel(2, 2, [212, 55, 46].into()),
        &ColorProfile::new_display_p3(),
    );
    let red = FLAT_BRICK.replace("964632", "e61e1e");
    generate(&project, &red, &format!("{} -c:v ffv1 a.mkv", from_srgb(P3)));
    let faces = ["right", "left", "top", "bottom", "front", "back"]
        .map(|face| format!("{face} = '0.png'\n"))
        .concat();
    let pipeline = "pipeline = 'filesrc location=a.mkv ! decodebin ! appsink name=appsink'";
    for resource in
        ["image = '0.png'", "video = '0.png'", "video = '%d.png'", "video = 'a.mkv'", pipeline, &faces]
    {
        for (key, right) in [("", [230, 30, 30]), ("colorspace = 'raw'", [212, 55, 46])] {
            let shader = if resource == faces { "cube.frag" } else { "a.frag" };
            project.write(
                "deck.toml",
                format!("[t]\n{resource}\n{key}\n[[pass]]\nfragment = '{shader}'\nt = 't'"),
            );
            project.write("grim.toml", "[t]\nscene = 'deck.toml'\n[[pass]]\nfragment = 'a.frag'\nt = 't'");
            // The option is for inputs and outputs, and not for what a scene names.
            for scene in ["deck.toml", "grim.toml --samples 2 --colorspace raw"] {
                let run = project.run(&format!("render {scene} --size 2x2 --allow pipeline -o out.png"));
                assert_eq!(run.succeeds().stderr, "");
                assert_near(
                    &project.png("out.png")[(0, 0)].0[..3],
                    &right,
                    2,
                    &format!("{resource} {key} in {scene}"),
                );
            }
        }
    }
}

#[test]
fn shadertoy_s_media_keep_their_numbers_and_an_input_in_their_place_does_not() {
    let json = serde_json::json!({ "renderpass": [{
        "type": "image", "code": painting("texture(iChannel0, vec2(.5)).rgb"), "outputs": [],
        "inputs": [{ "id": 1, "channel": 0, "ctype": "texture", "src": "/media/a/a.png" }],
    }] });
    let project = Project::new().with("a.json", json.to_string());
    save_tagged(
        &project,
        "a.png",
        &RgbImage::from_pixel(2, 2, [212, 55, 46].into()),
        &ColorProfile::new_display_p3(),
    );
    project.run("import a.json imported").succeeds();
    for (scene, right) in
        [("a.json", [212, 55, 46]), ("imported", [212, 55, 46]), ("a.json -i a.png", [230, 30, 30])]
    {
        project.run(&format!("render {scene} --size 2x2 -o out.png")).succeeds();
        assert_near(&project.png("out.png")[(0, 0)].0[..3], &right, 2, scene);
    }
}

#[test]
fn a_window_converts_and_a_take_remembers_whether_it_did() {
    let project = copying();
    generate(&project, FLAT_BRICK, &format!("{} -c:v ffv1 a.mkv", from_srgb(HLG)));
    for option in ["", "--colorspace raw"] {
        let right = copied(&project, "a.mkv", option)[0];
        let window = Window::open(project.command(&format!("scene.glsl -i a.mkv --take show.take {option}")));
        window.shows([50, 50], [right[0], right[1], right[2]]);
        window.quit();
        project.run("render --take show.take --size 8x8 -o master.png").succeeds();
        assert_eq!(project.png("master.png")[(4, 4)].0, right, "{option}");
    }
}

#[test]
fn each_codec_and_container_gives_its_space() {
    let project = copying();
    let sd = ["iec61966-2-1", "smpte170m", "smpte170m"];
    for (spaces, output) in [
        (&[HLG, PQ, P3, sd][..], "-c:v libx264 -pix_fmt yuv420p10le a.mp4"),
        (&[HLG], "-c:v libx264 -pix_fmt yuv420p a.ts"),
        (&[HLG], "-c:v libx265 -x265-params log-level=none -tag:v hvc1 -pix_fmt yuv420p10le a.mov"),
        (&[PQ], "-c:v libvpx-vp9 -pix_fmt yuv420p10le a.webm"),
        (&[PQ], "-c:v libaom-av1 -cpu-used 8 a.mp4"),
        (&[P3], "-c:v prores_ks a.mov"),
        (&[HLG, sd], "-c:v dnxhd -profile:v dnxhr_hqx -pix_fmt yuv422p10le a.mov"),
        (&[HLG, PQ, P3, sd], "-c:v dnxhd -profile:v dnxhr_444 a.mxf"),
        (&[PQ], "-c:v v210 -pix_fmt yuv422p10le a.mov"),
    ] {
        for &space in spaces {
            generate(&project, FLAT_BRICK, &format!("{} {output}", from_srgb(space)));
            let got = copied(&project, output.rsplit(' ').next().unwrap(), "--size 2x2")[0];
            assert_near(&got, &BRICK, 2, &format!("{space:?} {output}"));
        }
    }
}

#[test]
fn wide_sdr_has_the_levels_of_the_same_footage_in_bt709() {
    let project = copying();
    generate(
        &project,
        SHADES,
        &format!("{} -c:v ffv1 a.mkv", carried("bt709", ["bt2020-10", "bt2020", "bt2020nc"])),
    );
    shades(&project);
    assert_alike(&copied(&project, "a.mkv", ""), &decoded(&project, "shades.png"), (0.1, 10), "BT.2020");
}

#[test]
fn a_clip_with_no_tags_has_the_matrix_of_its_size_and_no_other_primaries() {
    let project = copying();
    for (size, matrix, output) in [
        ("1280:16", "bt709", "a.mp4"),
        ("16:720", "bt709", "-c:v libvpx a.webm"),
        ("1278:718", "bt601", "a.mkv"),
        ("64:64", "bt601", "a.y4m"),
        ("64:64", "bt601", "-c:v rawvideo -pix_fmt uyvy422 a.mov"),
    ] {
        let filters = format!(
            "{FLAT_BRICK},scale={size}:out_color_matrix={matrix}:flags=accurate_rnd,format=yuv420p,setparams=colorspace=unknown"
        );
        generate(&project, &filters, output);
        assert_near(
            &copied(&project, output.rsplit(' ').next().unwrap(), "--size 2x2")[0],
            &BRICK,
            2,
            output,
        );
    }
}

#[test]
fn hdr_is_tone_mapped_as_ffmpeg_s_mobius_does_it() {
    let project = copying();
    shades(&project);
    for (space, peak, options) in
        [(PQ, 10_000, "lossless=1"), (PQ, 600, "lossless=1:max-cll=600,100"), (HLG, 1_000, "lossless=1")]
    {
        // The shades are made twice as bright as SDR can be, and pale enough to stay within its gamut.
        let brighter = "lutrgb=r=val/2+100:g=val/2+100:b=val/2+100,format=gbrpf32le,zscale=tin=iec61966-2-1:t=linear,exposure=1,zscale";
        let filters = carried("linear", space).replacen("zscale", brighter, 1);
        ffmpeg(
            &project,
            &format!(
                "-loop 1 -i shades.png -frames:v 2 {filters} -c:v libx265 -x265-params log-level=none:{options} a.mp4"
            ),
        );
        let mapped = format!(
            "zscale=t=linear:npl=203:agamma=0,format=gbrpf32le,tonemap=mobius:param=0.55:desat=0:peak={},\
             zscale=t=iec61966-2-1:p=709:agamma=0,format=gbrp",
            f64::from(peak) / 203.0
        );
        ffmpeg(&project, &format!("-i a.mp4 -frames:v 1 -vf {mapped} right.png"));
        assert_alike(
            &copied(&project, "a.mp4", ""),
            &decoded(&project, "right.png"),
            (0.5, 14),
            &format!("{space:?} to {peak}"),
        );
    }
}

#[test]
fn mid_tones_keep_their_levels_and_highlights_their_order() {
    let project = copying();
    generate(
        &project,
        "color=s=256x16:d=0.1,format=gbrp,geq=r=X:g=X:b=X",
        &format!("{} -c:v ffv1 a.mkv", from_srgb(PQ)),
    );
    let greys: Vec<_> = copied(&project, "a.mkv", "")[..256].iter().map(|pixel| pixel[1]).collect();
    assert_near(&greys[..200], &Vec::from_iter(0..200), 1, "mid-tones");
    assert!((226..=232).contains(&greys[255]), "{}", greys[255]);
    // Grey and pure red, from white up by stops to 16 times as bright.
    let floats: Vec<f32> = (0..3 * 32 * 80)
        .map(|n| if n / 2560 == 2 || n % 2560 < 1280 { (1 << (n % 80 / 16)) as f32 } else { 0.0 })
        .collect();
    project.write("stops.raw", bytemuck::cast_slice(&floats));
    ffmpeg(
        &project,
        &format!(
            "-f rawvideo -pix_fmt gbrpf32le -s 80x32 -i stops.raw {} -c:v ffv1 b.mkv",
            carried("linear", PQ)
        ),
    );
    let picture = copied(&project, "b.mkv", "");
    for row in [8, 24] {
        let sums = [8, 24, 40, 56, 72]
            .map(|x| picture[80 * row + x].iter().map(|&level| u32::from(level)).sum::<u32>());
        assert!(sums.is_sorted_by(|lower, higher| lower < higher), "{sums:?}");
    }
}

#[test]
fn premultiplied_alpha_of_a_tiff_is_undone() {
    let project = copying();
    let mut file = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut file).unwrap();
    let mut picture = encoder.new_image::<tiff::encoder::colortype::RGB8>(1, 1).unwrap();
    picture.extra_samples(&[tiff::tags::ExtraSamples::AssociatedAlpha]).unwrap();
    picture.write_data(&[51, 20, 0, 51]).unwrap();
    project.write("a.tif", file.into_inner());
    assert_eq!(copied(&project, "a.tif", ""), [[255, 100, 0, 51]]);
}
