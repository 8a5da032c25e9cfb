//! Random pass graphs, whose picture is a row that repeats every four pixels.

use std::fmt::Write;

use fastrand::Rng;

use crate::support::Project;

const BUFFERS: [&str; 3] = ["a", "b", "c"];
const STORAGE: [&str; 2] = ["s", "t"];
/// A place that is the same for every sample within a pixel.
const PIXEL: &str = "ivec2 at = ivec2(int(gl_FragCoord.x) % 4, 0);";

pub struct RandomGraph {
    pub project: Project,
    /// The screen may be drawn over its last frame, so that it cannot be drawn in parts.
    pub may_keep_screen: bool,
    /// A pass to the screen writes storage, so that it can be drawn neither in parts nor in samples.
    pub screen_writes_storage: bool,
}

/// `SCENES` asks for a longer run.
pub fn seeds(usual_count: u64) -> std::ops::Range<u64> {
    0..std::env::var("SCENES").map_or(usual_count, |count| count.parse().unwrap())
}

#[derive(Default)]
struct Pass {
    keys: String,
    declarations: String,
    /// What it reads, as a sum.
    colour: String,
    statements: String,
}

impl Pass {
    fn use_storage(&mut self, name: &str, random: &mut Rng, may_write: bool) -> bool {
        let writes = may_write && random.bool();
        let clears = writes && random.usize(..3) == 0 && self.keys.contains("compute");
        writeln!(
            self.keys,
            "Block_{name} = {{ resource = '{name}'{} }}",
            if clears { ", clear = true" } else { "" }
        )
        .unwrap();
        write!(self.declarations, "buffer Block_{name} {{ vec4 cells_{name}[]; }};").unwrap();
        if !writes || random.bool() {
            write!(self.colour, " + 0.4 * cells_{name}[at.x]").unwrap();
        }
        if writes {
            write!(self.statements, "cells_{name}[at.x] = made + 0.1;").unwrap();
        }
        writes
    }

    fn write_image(&mut self, name: &str, random: &mut Rng) {
        writeln!(self.keys, "canvas_{name} = {{ resource = '{name}', clear = {} }}", random.usize(..3) == 0)
            .unwrap();
        write!(self.declarations, "layout(rgba32f) uniform image2D canvas_{name};").unwrap();
        let earlier =
            if random.bool() { format!(" + 0.5 * imageLoad(canvas_{name}, at)") } else { String::new() };
        write!(self.statements, "imageStore(canvas_{name}, at, made{earlier});").unwrap();
    }
}

/// A graph whose passes clear or keep, blend, discard, alternate and compute. Any of them may draw to the screen. They read
/// and write any buffers and storage, and read one of the uniforms `u0`, `u1`, `u2` and `iFrame`.
pub fn random_graph(random: &mut Rng) -> RandomGraph {
    let mut graph =
        RandomGraph { project: Project::new(), may_keep_screen: false, screen_writes_storage: false };
    let mut toml = String::from("u0.uniform = 0.0\nu1.uniform = 1.0\nu2.uniform = 2.0\n");
    for name in BUFFERS {
        writeln!(toml, "{name} = {{ buffer = 'f32', width = 4, height = 1 }}").unwrap();
    }
    for name in STORAGE {
        writeln!(toml, "{name}.storage = 64").unwrap();
    }
    let count = random.usize(3..8);
    let last_to_screen = if random.usize(..3) == 0 { random.usize(..count) } else { count - 1 };
    for number in 0..count {
        let is_to_screen = number == last_to_screen || number < last_to_screen && random.usize(..8) == 0;
        let target = random.choice(BUFFERS).filter(|_| !is_to_screen);
        let is_compute = target.is_some() && random.usize(..5) < 2;
        let uniform = random.choice(["u0", "u1", "u2", "iFrame"]).unwrap();
        let mut pass = Pass {
            keys: format!("{} = '{number}.glsl'\n", if is_compute { "compute" } else { "fragment" }),
            colour: format!("vec4(0.{number}1 + 0.13 * {uniform} + 0.07 * float(at.x))"),
            ..Pass::default()
        };
        for name in BUFFERS {
            if is_to_screen || random.usize(..4) == 0 {
                writeln!(pass.keys, "in_{name} = '{name}'").unwrap();
                write!(pass.colour, " + 0.3 * texelFetch(in_{name}, at, 0)").unwrap();
            }
        }
        for name in STORAGE {
            if random.usize(..3) == 0 {
                let may_write = is_compute || random.usize(..4) == 0;
                graph.screen_writes_storage |= pass.use_storage(name, random, may_write) && is_to_screen;
            }
        }
        let skips = random.bool().then(|| format!("if (at.x == {})", number % 4));
        let code = if is_compute {
            pass.keys += "dispatch = [4]\n";
            for name in BUFFERS {
                if Some(name) == target || random.usize(..5) == 0 {
                    pass.write_image(name, random);
                }
            }
            let skip = skips.map_or(String::new(), |condition| condition + " return;");
            format!(
                "layout(local_size_x = 1) in; void main() {{ ivec2 at = ivec2(gl_GlobalInvocationID); {skip}
                vec4 made = fract({}); {} }}",
                pass.colour, pass.statements
            )
        } else {
            pass.keys.extend(target.map(|target| format!("buffer = '{target}'\n")));
            let states = [
                "clear = false\n",
                "blend = { src = 'one', dst = 'one' }\n",
                "options.alternate = true\n",
                "loop = 2\n",
            ];
            pass.keys.extend(states.into_iter().filter(|_| random.usize(..4) == 0));
            graph.may_keep_screen |= is_to_screen && pass.keys.contains("clear = false\n");
            let skip = skips.map_or(String::new(), |condition| condition + " discard;");
            // Several draws that are blended must not make the screen white.
            let scale = if is_to_screen { 0.3 } else { 1.0 };
            format!(
                "out vec4 made; void main() {{ {PIXEL} {skip} made = {scale:?} * fract({}); {} }}",
                pass.colour, pass.statements
            )
        };
        write!(toml, "[[pass]]\n{}", pass.keys).unwrap();
        graph.project.write(&format!("{number}.glsl"), pass.declarations + &code);
    }
    graph.project.write("grim.toml", toml);
    graph
}
