//! HEIC as a phone writes it, and DNxHR: files that only GStreamer's decoders read.

use crate::colour_in::{BRICK, FLAT_BRICK, HLG, from_srgb};
use crate::ffmpeg::{PATCHES, SHADES, assert_alike, assert_near, decoded, ffmpeg, generate, tool};
use crate::gapless::boxed;
use crate::support::{Project, Run, copying};

const VERSION_0: &[u8] = &[0; 4];
const TILE_SIDE: u32 = 64;

fn contents<'a>(file: &'a [u8], kind: &[u8; 4]) -> &'a [u8] {
    let start = memchr::memmem::rfind(file, kind).unwrap();
    &file[start + 4..start - 4 + u32::from_be_bytes(*file[start - 4..].first_chunk().unwrap()) as usize]
}

/// The shades, cut to 250x120, as a grid of 4 by 2 tiles. `properties` are boxes for the grid, in their order.
fn grid(project: &Project, properties: &[Vec<u8>]) -> Vec<u8> {
    let coding =
        "-pix_fmt yuvj420p -colorspace smpte170m -c:v libx265 -x265-params log-level=none -tag:v hvc1";
    let tiles = (0..8).map(|number| {
        let (x, y) = (number % 4 * TILE_SIDE, number / 4 * TILE_SIDE);
        generate(
            project,
            &format!("{SHADES},gblur=sigma=2,crop=64:64:{x}:{y}"),
            &format!("-frames:v 1 {coding} tile.mp4"),
        );
        contents(&project.read("tile.mp4"), b"mdat").to_vec()
    });
    // The grid is item 1, and the tiles follow.
    let data: Vec<_> = std::iter::once(vec![0, 0, 1, 3, 0, 250, 0, 120]).chain(tiles).collect();
    let size =
        |width: u32, height: u32| boxed(b"ispe", &[VERSION_0, &width.to_be_bytes(), &height.to_be_bytes()]);
    let of_tiles =
        [boxed(b"hvcC", &[contents(&project.read("tile.mp4"), b"hvcC")]), size(TILE_SIDE, TILE_SIDE)];
    let all_properties = [&of_tiles[..], &[size(250, 120)], properties].concat();
    let mut associations = vec![0, 0, 0, 9, 0, 1, 1 + properties.len() as u8];
    associations.extend(3..=all_properties.len() as u8);
    associations.extend((2..=9).flat_map(|id| [0, id, 2, 0x81, 2]));
    let entry = |id: u8| {
        boxed(
            b"infe",
            &[&[2, 0, 0, u8::from(id > 1), 0, id, 0, 0], if id == 1 { b"grid\0" } else { b"hvc1\0" }],
        )
    };
    let head = |data_start: u32| {
        let mut locations = vec![0x44, 0, 0, 9];
        let mut start = data_start;
        for (id, bytes) in (1..).zip(&data) {
            locations.extend(
                [[0, id, 0, 0, 0, 1].as_slice(), &start.to_be_bytes(), &(bytes.len() as u32).to_be_bytes()]
                    .concat(),
            );
            start += bytes.len() as u32;
        }
        let meta = boxed(
            b"meta",
            &[
                VERSION_0,
                &boxed(b"hdlr", &[&[0; 8], b"pict", &[0; 13]]),
                &boxed(b"pitm", &[VERSION_0, &[0, 1]]),
                &boxed(b"iinf", &[VERSION_0, &[0, 9], &Vec::from_iter((1..=9).flat_map(entry))]),
                &boxed(
                    b"iref",
                    &[
                        VERSION_0,
                        &boxed(b"dimg", &[&[0, 1, 0, 8], &Vec::from_iter((2..=9).flat_map(|id| [0, id]))]),
                    ],
                ),
                &boxed(
                    b"iprp",
                    &[
                        &boxed(b"ipco", &[&all_properties.concat()]),
                        &boxed(b"ipma", &[VERSION_0, &associations]),
                    ],
                ),
                &boxed(b"iloc", &[VERSION_0, &locations]),
            ],
        );
        [boxed(b"ftyp", &[b"heic\0\0\0\0mif1heic"]), meta].concat()
    };
    [head(head(0).len() as u32 + 8), boxed(b"mdat", &[&data.concat()])].concat()
}

#[track_caller]
fn assert_as_libheif_reads_it(project: &Project, most: (f64, u8), subject: &str) {
    project.filter("a.heic", "out.png");
    tool(project, "heif-convert", "a.heic right.png");
    assert_eq!(project.png("out.png").dimensions(), project.png("right.png").dimensions(), "{subject}");
    assert_alike(project.png("out.png").as_chunks().0, project.png("right.png").as_chunks().0, most, subject);
}

#[test]
fn a_grid_is_put_together_cropped_and_turned() {
    let project = copying();
    let aperture = [200i32, 1, 100, 1, -11, 1, 4, 1].map(i32::to_be_bytes);
    for properties in [
        vec![],
        vec![boxed(b"irot", &[&[3]])],
        vec![boxed(b"clap", &[aperture.as_flattened()]), boxed(b"irot", &[&[1]]), boxed(b"imir", &[&[1]])],
    ] {
        project.write("a.heic", grid(&project, &properties));
        assert_as_libheif_reads_it(&project, (1.5, 16), &format!("{} properties", properties.len()));
    }
}

#[test]
fn a_grid_s_profile_is_applied() {
    let project = copying();
    let profile = moxcms::ColorProfile::new_display_p3().encode().unwrap();
    project.write("a.heic", grid(&project, &[boxed(b"colr", &[b"prof", &profile])]));
    project.write("p3.icc", profile);
    project.filter("a.heic", "raw.png --colorspace raw");
    ffmpeg(&project, "-i raw.png raw.tif");
    tool(&project, "tificc", "-c0 -i p3.icc raw.tif right.tif");
    project.filter("a.heic", "out.png");
    assert_alike(&decoded(&project, "out.png"), &decoded(&project, "right.tif"), (0.1, 2), "P3");
}

#[test]
fn odd_sizes_alpha_grey_and_depth_are_as_libheif_reads_them() {
    let project = copying();
    for (source, format, options) in [
        (format!("{SHADES},gblur=sigma=2,crop=101:67"), "rgb24", ""),
        (format!("{PATCHES},scale=128:64"), "rgba", ""),
        (SHADES.into(), "gray", ""),
        (format!("{SHADES},gblur=sigma=2"), "rgb48be", "-b 10"),
    ] {
        generate(&project, &source, &format!("-frames:v 1 -pix_fmt {format} a.png"));
        tool(&project, "heif-enc", &format!("-q 90 {options} -o a.heic a.png"));
        assert_as_libheif_reads_it(&project, (1.5, 16), format);
        assert_eq!(
            image::open(project.path("out.png")).unwrap().color().bits_per_pixel() > 32,
            format == "rgb48be"
        );
    }
}

#[test]
fn an_hdr_avif_is_tone_mapped() {
    let project = copying();
    generate(&project, FLAT_BRICK, &format!("-frames:v 1 {} -cpu-used 8 a.avif", from_srgb(HLG)));
    project.filter("a.avif", "out.png");
    assert_near(&project.png("out.png")[(9, 9)].0, &BRICK, 2, "HLG");
}

#[test]
fn deep_alpha_has_the_full_range_and_a_rare_matrix_its_colours() {
    let project = copying();
    generate(
        &project,
        &format!("{SHADES},format=gbrap,geq=r='r(X,Y)':g='g(X,Y)':b='b(X,Y)':a=X"),
        "-frames:v 1 a.png",
    );
    for options in ["-d 10", "-d 12", "--cicp 1/13/8", "--lossless", "--grid 2x1"] {
        tool(&project, "avifenc", &format!("-s 10 --min 0 --max 0 {options} a.png a.avif"));
        project.filter("a.avif", "out.png");
        assert_alike(
            project.png("out.png").as_chunks().0,
            project.png("a.png").as_chunks().0,
            (0.5, 2),
            options,
        );
    }
}

/// Whether GStreamer has a name for such pixels depends on its version.
#[test]
fn ten_bits_of_grey_in_hevc_are_read_or_refused_with_a_way_out() {
    let project = copying();
    generate(&project, SHADES, "-frames:v 1 -pix_fmt gray16be a.png");
    tool(&project, "heif-enc", "-b 10 -o a.heic a.png");
    generate(
        &project,
        SHADES,
        "-f lavfi -i sine=d=0.2 -pix_fmt gray10le -c:v libx265 -x265-params log-level=none a.mp4",
    );
    for name in ["a.heic", "a.mp4"] {
        let run = project.run(&format!("render scene.glsl -i {name} -o out.png"));
        if run.status == 0 {
            assert_alike(&decoded(&project, "out.png"), &decoded(&project, "a.png"), (8.0, 40), name);
        } else {
            run.fails_with(1, "convert it");
        }
    }
}

#[test]
fn a_damaged_heic_gets_an_error_and_never_a_panic() {
    let project = copying();
    let whole = grid(&project, &[boxed(b"irot", &[&[1]])]);
    let header_bytes = memchr::memmem::rfind(&whole, b"mdat").unwrap();
    project.write("a.heic", &whole[..whole.len() - 100]);
    project.run("render scene.glsl -i a.heic -o out.png").fails_with(1, "it is cut off");
    project.write("grim.toml", "[t]\nimage = 'a.heic'\n[[pass]]\nfragment = 'scene.glsl'\niChannel0 = 't'");
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let mut bytes = whole.clone();
        bytes[random.usize(24..header_bytes + 12)] = random.choice([0, 1, 0x7f, 0xff]).unwrap();
        project.write("a.heic", bytes);
        let run = project.run("check .");
        assert!(run.status == 0 || run.status == 1 && run.stderr.contains("cannot read"), "{}", run.stderr);
    }
}

#[test]
fn dnxhr_of_each_profile_has_ffmpeg_s_pixels() {
    let project = copying();
    for (profile, format) in [("lb", "yuv422p"), ("hqx", "yuv422p10le"), ("444", "gbrp10le")] {
        let source = format!("{SHADES},gblur=sigma=2,scale=out_color_matrix=bt709");
        generate(
            &project,
            &source,
            &format!("-c:v dnxhd -profile:v dnxhr_{profile} -pix_fmt {format} a.mov"),
        );
        project.filter("a.mov", "out.png --frames 5");
        assert_alike(
            project.png("out.png").as_chunks().0,
            &decoded(&project, "a.mov")[4 * 256 * 128..],
            (1.0, 8),
            profile,
        );
    }
}

#[test]
fn a_missing_decoder_is_named_with_its_package() {
    let project = copying();
    project.write("a.heic", grid(&project, &[]));
    generate(&project, SHADES, "-c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p a.mov");
    for (name, decoder) in [("a.heic", "avdec_h265"), ("a.mov", "avdec_dnxhd")] {
        let mut command = project.command(&format!("render scene.glsl -i {name} -o out.png"));
        command.env("GST_PLUGIN_FEATURE_RANK", "avdec_h265:NONE,libde265dec:NONE,avdec_dnxhd:NONE");
        Run::of(command).fails_with(
            1,
            &format!("for `{decoder}`, install gst-libav, which Debian and Ubuntu call `gstreamer1.0-libav`"),
        );
    }
}
