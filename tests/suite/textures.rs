//! Raw files, pictures and models.

use image::{DynamicImage, ImageFormat};

use crate::support::{GREEN, Project, encoded, judging};

/// One texel of each row of each slice, so that rows have lengths that need padding.
#[test]
fn each_raw_format_reads_back_in_two_and_three_dimensions() {
    // The second texel stores 5, 6, 7, 8 (as far as it has channels), over 255 for bytes and as they are for floats.
    let orders = [
        ("r", "5, 0, 0, ONE"),
        ("rg", "5, 6, 0, ONE"),
        ("rgb", "5, 6, 7, ONE"),
        ("rgba", "5, 6, 7, 8"),
        ("bgr", "7, 6, 5, ONE"),
        ("bgra", "7, 6, 5, 8"),
    ];
    for ((order, texel), precision) in
        orders.into_iter().flat_map(|order| ["u8", "f16", "f32"].map(|precision| (order, precision)))
    {
        let encode = |number: u8| match precision {
            "u8" => vec![number],
            "f16" => half::f16::from(number).to_le_bytes().into(),
            _ => f32::from(number).to_le_bytes().into(),
        };
        let bytes: Vec<u8> =
            [1, 5].into_iter().flat_map(|first| (first..).take(order.len())).flat_map(encode).collect();
        let toml = format!(
            "[plane]\ntexture2D = 'data'\nwidth = 1\nheight = 2\nformat = '{order}{precision}'
            [solid]\ntexture3D = 'data'\nwidth = 1\nheight = 1\ndepth = 2\nformat = '{order}{precision}'
            [[pass]]\nplane = 'plane'\nsolid = 'solid'\ndefines = {{ ONE = {} }}",
            if precision == "u8" { 255 } else { 1 }
        );
        let is_right = |fetch: &str| format!("distance({fetch} * ONE, vec4({texel})) < 1e-3");
        let glsl = judging(
            &[is_right("texelFetch(plane, ivec2(0, 1), 0)"), is_right("texture(solid, vec3(0.75))")]
                .join(" && "),
        );
        assert_eq!(
            Project::single(&toml, &glsl).with("data", bytes).draw([1, 1]),
            [GREEN],
            "{order}{precision}"
        );
    }
}

#[test]
fn a_volume_has_mipmaps_when_asked() {
    let toml = "[v]\ntexture3D = 'data'\nwidth = 2\nheight = 2\ndepth = 4\nformat = 'ru8'\n[[pass]]\nv = { resource = 'v', filter = 'mipmap' }";
    let glsl = judging(
        "distance(255 * vec2(textureLod(v, vec3(0.75), 1).x, textureLod(v, vec3(0), 2).x), vec2(115, 75)) < 1.5",
    );
    let bytes: Vec<u8> = (0..16).map(|n| n * 10).collect();
    assert_eq!(Project::single(toml, &glsl).with("data", bytes).draw([1, 1]), [GREEN]);
}

#[track_caller]
fn assert_samples_as(name: &str, bytes: Vec<u8>, colour: &str) {
    let glsl = judging(&format!("distance(texture(t, vec2(0.5)), vec4({colour})) < 0.02"));
    assert_eq!(
        Project::single(&format!("[t]\nimage = '{name}'\n[[pass]]\nt = 't'"), &glsl)
            .with(name, bytes)
            .draw([1, 1]),
        [GREEN],
        "{name}"
    );
}

#[test]
fn every_picture_format_loads() {
    let orange = DynamicImage::from(image::RgbImage::from_pixel(8, 8, image::Rgb([255, 102, 0])));
    for extension in ["png", "jpg", "gif", "bmp", "tiff", "webp", "ppm", "tga"] {
        assert_samples_as(
            &format!("a.{extension}"),
            encoded(&orange, ImageFormat::from_extension(extension).unwrap()),
            "1, 0.4, 0, 1",
        );
    }
    assert_samples_as("a.ico", encoded(&orange.to_rgba8().into(), ImageFormat::Ico), "1, 0.4, 0, 1");
    assert_samples_as("a png, named é.jpg", encoded(&orange, ImageFormat::Png), "1, 0.4, 0, 1");
    let bright = DynamicImage::from(image::Rgb32FImage::from_pixel(8, 8, image::Rgb([8.0, 0.5, 0.0])));
    assert_samples_as("a.hdr", encoded(&bright, ImageFormat::Hdr), "8, 0.5, 0, 1");
    assert_samples_as("a.exr", encoded(&bright, ImageFormat::OpenExr), "8, 0.5, 0, 1");
}

#[test]
fn grey_pictures_sample_as_grey_and_deep_ones_keep_their_bits() {
    let grey = DynamicImage::from(image::GrayAlphaImage::from_pixel(1, 1, image::LumaA([102, 51])));
    assert_samples_as("grey.png", encoded(&grey, ImageFormat::Png), "0.4, 0.4, 0.4, 0.2");
    let deep = DynamicImage::from(image::ImageBuffer::from_pixel(1, 1, image::Luma([3u16])));
    let project = Project::single(
        "[t]\nimage = 'a.png'\n[[pass]]\nt = 't'",
        &judging("abs(texture(t, p).b * 65535 - 3) < 0.01"),
    );
    assert_eq!(project.with("a.png", encoded(&deep, ImageFormat::Png)).draw([1, 1]), [GREEN]);
}

#[test]
fn a_model_draws_the_named_object_with_its_own_vertex_numbers() {
    let obj =
        "o speck\nv 9 9 0\nv 9 8 0\nv 8 9 0\nf 1 2 3\no sheet\nv -1 -1 0\nv 3 -1 0\nv -1 3 0\nf -3 -2 -1\n";
    let glsl = "#ifdef GRIM_VERTEX
        in vec4 position;
        in vec3 normal;
        flat out vec3 last;
        void main() { gl_Position = position; last = vec3(position.y, gl_VertexID, normal.z); }
        #else
        flat in vec3 last;
        void main() { gl_FragColor = vec4(last / 255, 1); }
        #endif";
    let project =
        Project::single("[m]\nmodel = 'm.obj'\nobject = 'sheet'\n[[pass]]\ndraw = { model = 'm' }", glsl)
            .with("m.obj", obj);
    assert_eq!(project.draw([1, 1]), [[3, 2, 1]]);
}
