//! A sampler gets a cheaper filter where that gives the same values.

use super::{NOISE, SIZE, bench, difference};
use crate::support::{Project, painting};

/// A screen that reads a buffer of noise. A fetch of its first texel keeps the buffer from being merged.
fn reading(buffer: &str, body: &str) -> Project {
    let toml = format!(
        "zoom.uniform = 1.0\n[a]\n{buffer}\n[[pass]]\nbuffer = 'a'\nfragment = 'a.glsl'\n[[pass]]\nfragment = 'b.glsl'\ns = 'a'"
    );
    let screen = format!(
        "void mainImage(out vec4 c, vec2 p) {{ vec2 r = iResolution.xy, uv = p / r; c = texelFetch(s, ivec2(0), 0); {body} }}"
    );
    let noise = NOISE.to_owned() + &painting("noise(p + float(iFrame)).rgb");
    Project::new().with("grim.toml", toml).with("a.glsl", noise).with("b.glsl", screen)
}

fn makes_mipmaps(project: &Project, options: &str) -> bool {
    bench(project, options)["passes"][1]["mipmaps_ms"].is_object()
}

#[test]
fn mipmaps_are_made_only_for_a_texture_that_may_be_minified() {
    for (buffer, body, is_minified) in [
        ("", "c = texture(s, uv);", false),
        ("", "c = texture(s, 1. - uv);", false),
        ("", "c = texture(s, uv + vec2(3, -40) / r);", false),
        ("", "c = texture(s, uv + .25 / r);", false),
        ("", "c = texture(s, uv * .7 + sin(iTime));", false),
        ("", "c = dFdx(texture(s, uv)) + dFdy(texture(s, uv));", false),
        ("", "for (int i = -2; i < 3; i++) c += texture(s, uv + vec2(i, 0) / r);", false),
        ("", "for (float x = 0.; x < 2.; x += .5) c += texture(s, uv + x / r);", false),
        ("scale = 0.5", "c = texture(s, uv);", false),
        ("scale = 2", "c = texture(s, uv);", true),
        ("", "c = texture(s, uv.yx);", true),
        ("", "c = texture(s, uv * 3.);", true),
        ("", "c = texture(s, uv * uv);", true),
        ("", "c = texture(s, uv, 2.);", true),
        ("", "c = texture(s, uv) + texelFetch(s, ivec2(1), 2);", true),
        ("", "for (int i = 1; i < 4; i++) c += texture(s, uv * float(i));", true),
    ] {
        let project = reading(buffer, body);
        assert_eq!(makes_mipmaps(&project, ""), is_minified, "{buffer} {body}");
        let levels = difference(&project);
        assert!(levels < 0.1, "{buffer} {body}: {levels}");
    }
}

#[test]
fn the_filter_follows_the_uniforms_and_the_size_of_a_picture() {
    let project = reading("", "c = texture(s, uv * zoom);");
    let cases = ["", "--set zoom=0.5", "--set zoom=2", "--no-optimize"];
    assert_eq!(cases.map(|options| makes_mipmaps(&project, options)), [false, false, true, true]);

    let keys = "zoom = { uniform = 1.0, keys = [{ time = 1.17, value = 1 }, { time = 1.2, value = 3 }] }";
    let toml = String::from_utf8(project.read("grim.toml")).unwrap();
    project.write("grim.toml", toml.replace("zoom.uniform = 1.0", keys));
    assert!(difference(&project) < 0.1);

    project
        .write("grim.toml", "zoom.uniform = 1.0\na.image = 'a.png'\n[[pass]]\nfragment = 'b.glsl'\ns = 'a'");
    for [width, height] in [SIZE, [SIZE[0] * 3, SIZE[1]], [SIZE[0] - 1, SIZE[1]]] {
        let mut random = fastrand::Rng::with_seed(1);
        image::RgbImage::from_fn(width, height, |_, _| [(); 3].map(|()| random.u8(..)).into())
            .save(project.path("a.png"))
            .unwrap();
        let levels = difference(&project);
        assert!(levels < 1.01, "{width}x{height}: {levels}");
    }
}
