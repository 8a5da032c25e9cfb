//! Random chains of effects on noise, most of which can be merged or can share memory.

use std::fmt::Write;

use fastrand::Rng;

use super::NOISE;
use crate::support::Project;

/// Each of these reads one texel of the sampler `S` exactly, so that pictures can be compared byte for byte.
const OWN_PIXEL: [&str; 3] = [
    "texelFetch(S, ivec2(p), 0)",
    "texture(S, p / iResolution.xy)",
    "textureLod(S, p / S_Resolution.xy, 0.)",
];
const OTHER_PIXELS: [&str; 2] =
    ["texelFetch(S, ivec2(p) + ivec2(1, -1), 0)", "texture(S, (p + vec2(2, 1)) / iResolution.xy)"];

fn choose<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())]
}

/// The scene `{name}.toml`, which may read the deck `deck`.
fn write_scene(project: &Project, name: &str, deck: Option<&str>, random: &mut Rng) {
    let mut toml = String::from("u0.uniform = 0.0\nu1.uniform = 1.0\n");
    let count = random.usize(2..8);
    let usual_format = choose(random, &["u8", "f16", "f32"]);
    // Buffers that are alike, and that are read at other pixels, can share memory.
    let favours_sharing = random.usize(..3) == 0;
    for number in 0..count {
        if favours_sharing {
            writeln!(toml, "b{number}.buffer = '{usual_format}'").unwrap();
            continue;
        }
        let format = choose(random, &[usual_format, usual_format, usual_format, "u8", "f16"]);
        let extra =
            choose(random, &["", "", "", "", "", "", ", components = 2", ", components = 3", ", height = 5"]);
        writeln!(toml, "b{number} = {{ buffer = '{format}'{extra} }}").unwrap();
    }
    let mut written = Vec::new();
    if let Some(deck) = deck {
        writeln!(toml, "deck.scene = '{deck}.toml'").unwrap();
        written.push("deck".to_owned());
    }
    let usual_uniform = choose(random, &["iFrame", "iFrame", "u0", "0."]);
    for number in 0..=count {
        writeln!(toml, "[[pass]]\nfragment = '{name}{number}.glsl'\ndialect = 'grimoire'").unwrap();
        let uniform =
            if random.usize(..4) == 0 { choose(random, &["iFrame", "u0", "u1"]) } else { usual_uniform };
        let mut colour = format!("noise(p + {number}. + {uniform})");
        let mut inputs: Vec<String> = written.last().cloned().into_iter().collect();
        // A further input may be any buffer, so it sometimes makes feedback.
        match random.usize(..12) {
            0 => inputs.push(format!("b{}", random.usize(..count))),
            1..4 => inputs.extend(random.choice(&written).cloned()),
            _ => {}
        }
        for (sampler, input) in inputs.iter().enumerate() {
            writeln!(toml, "s{sampler} = {{ resource = '{input}', filter = 'nearest' }}").unwrap();
            let reads =
                if favours_sharing || random.usize(..3) == 0 { &OTHER_PIXELS[..] } else { &OWN_PIXEL[..] };
            write!(colour, " + 7. * {}", choose(random, reads).replace('S', &format!("s{sampler}"))).unwrap();
        }
        if number < count {
            let target =
                format!("b{}", if random.usize(..5) == 0 { random.usize(..=number) } else { number });
            writeln!(toml, "buffer = '{target}'").unwrap();
            written.push(target);
        }
        toml += choose(
            random,
            &["blend = { src = 'one', dst = 'one' }\n", "loop = 2\n", "", "", "", "", "", "", "", "", "", ""],
        );
        let code = format!("{NOISE}void mainImage(out vec4 c, vec2 p) {{ c = fract({colour}) * 1.2 - .1; }}");
        project.write(&format!("{name}{number}.glsl"), code);
    }
    project.write(&format!("{name}.toml"), toml);
}

/// A scene with the uniforms `u0` and `u1`, and if `has_deck` is set, with a deck that is another such scene.
pub fn random_chain(random: &mut Rng, has_deck: bool) -> Project {
    let project = Project::new();
    if has_deck {
        write_scene(&project, "inner", None, random);
    }
    write_scene(&project, "grim", has_deck.then_some("inner"), random);
    project
}
