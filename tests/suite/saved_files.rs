//! Files as people save them. Each gives the same frame as the clean one.

use image::{DynamicImage, ImageEncoder, ImageFormat, RgbImage};

use crate::support::{GREEN, Project, encoded, judging, painting};

fn frame_of(name: &str, bytes: Vec<u8>) -> Vec<[u8; 3]> {
    let toml = format!(
        "[t]\nimage = 'Mes Créations\\{name}'\n[[pass]]\nt = {{ resource = 't', filter = 'Nearest' }}"
    );
    Project::single(&toml, &painting("texture(t, p / iResolution.xy).rgb"))
        .with(&format!("Mes Créations/{name}"), bytes)
        .draw([3, 2])
}

#[test]
fn every_way_to_save_a_picture_gives_its_pixels() {
    let clean = RgbImage::from_fn(3, 2, |x, y| [(40 * x + 120 * y) as u8; 3].into());
    let whole = DynamicImage::from(clean.clone());
    // An EXIF block whose one entry says to turn the picture a quarter clockwise.
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut sideways = Vec::new();
    let mut encoder = image::codecs::png::PngEncoder::new(&mut sideways);
    encoder.set_exif_metadata(exif.into()).unwrap();
    whole.rotate270().write_with_encoder(encoder).unwrap();
    for (name, bytes) in [
        ("really a png.JPG", encoded(&whole, ImageFormat::Png)),
        ("no extension", encoded(&whole, ImageFormat::Bmp)),
        ("deep.png", encoded(&whole.to_rgb16().into(), ImageFormat::Png)),
        ("grey.png", encoded(&whole.to_luma8().into(), ImageFormat::Png)),
        ("deep grey.png", encoded(&whole.to_luma_alpha16().into(), ImageFormat::Png)),
        ("palette.gif", encoded(&whole.to_rgba8().into(), ImageFormat::Gif)),
        ("turned.png", sideways),
    ] {
        assert_eq!(frame_of(name, bytes), clean.as_chunks().0, "{name}");
    }
}

#[test]
fn every_encoding_of_a_text_gives_its_scene() {
    let files = [
        (
            "grim.toml",
            "# café\n[raw]\nTexture2d = 'a.raw'\nWIDTH = 1.0\nheight = 1\nformat = 'RU8'\n[mesh]\nmodel = 'a.obj'\n[[pass]]\ndialect = 'own.toml'\n\
          vertex = 'a.vert'\nfragment = 'a.frag'\ndraw.model = 'mesh'\nclear = [0, 0, 1, 1]\nblend = { SRC = 'One', DEST = 'ONE' }\n\
          raw = { resource = 'raw', Filter = 'Linear' }",
        ),
        ("own.toml", "# café\nname = 'own'\nprelude = '''\n#define LEVEL 255.\n'''"),
        (
            "a.vert",
            "#version 300 es\nin vec3 position; // café\nvoid main() { gl_Position = vec4(position, 1); }",
        ),
        (
            "a.frag",
            "#include \"lib\\b.glsl\"\nout vec4 c; // café\nvoid main() { c = vec4(red / LEVEL, \\\n texture(raw, vec2(0)).r, 0, 0); }",
        ),
        ("lib/b.glsl", "/* <meta id=\"red_default\">\n 7\n</meta> */\nuniform float red; // café"),
        ("a.obj", "# café\nv -1 -1 0\nv 3 -1 0\nv -1 3 0\nf 1 2 3"),
    ];
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
    };
    type Saver<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let savers: [(&str, Saver); 7] = [
        ("CR", &|text| text.replace('\n', "\r").into()),
        ("no final newline", &|text| text.into()),
        ("CRLF", &|text| (text.replace('\n', "\r\n") + "\r\n").into()),
        ("byte-order mark", &|text| format!("\u{feff}{text}").into()),
        ("Latin-1", &|text| text.chars().map(|character| character as u8).collect()),
        ("UTF-16 LE", &|text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16 BE", &|text| utf16(text, u16::to_be_bytes)),
    ];
    for (way, save) in savers {
        let project = files
            .iter()
            .fold(Project::new().with("a.raw", [9]), |project, (name, text)| project.with(name, save(text)));
        assert_eq!(project.run("render --size 1x1 -o a.png").succeeds().stderr, "", "{way}");
        assert_eq!(project.png("a.png")[(0, 0)].0, [7, 9, 255, 255], "{way}");
    }
}

#[test]
fn spaces_that_come_along_from_a_web_page_are_spaces() {
    assert_eq!(Project::new().with("scene.glsl", judging("1.0\u{a0}==\u{200b} 1.0")).draw([1, 1]), [GREEN]);
}

#[test]
fn a_scene_in_a_comment_is_found_whatever_ends_its_lines() {
    let text = "// A title\n/*\n[level]\nuniform = 1\n[[pass]]\n*/\nvoid main() { gl_FragColor = vec4(0, level, 0, 1); }";
    for end in ["\n", "\r\n", "\r"] {
        assert_eq!(
            Project::new().with("scene.glsl", text.replace('\n', end)).draw([1, 1]),
            [GREEN],
            "{end:?}"
        );
    }
}

#[test]
fn what_only_looks_like_toml_is_named() {
    for (line, cause) in
        [("a = “x”", "curly"), ("a =\u{a0}'x'", "no-break"), ("a\u{a0}= 1", "no-break"), ("a = –1", "dash")]
    {
        let said = Project::new().with("grim.toml", line).run("check").stderr;
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn utf16_without_its_mark_is_named() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = "[[pass]]".encode_utf16().flat_map(order).collect();
        Project::new()
            .with("grim.toml", bytes)
            .run("check")
            .fails_with(1, "UTF-16 without a byte-order mark");
    }
}
