//! What depends only on uniforms is worked out once, and keeps its value.

use super::{bench, difference};
use crate::spy::{noted, spied};
use crate::support::{Project, Run};

const FUNCTIONS: &str = "
    float g, table[3] = float[](1., 2., 3.);
    uniform mat2 m = mat2(1, 2, 3, 4);
    struct S { mat2 m; float f; };
    float hash(float x) { return fract(sin(x * 12.9898) * 43758.5453); }
    vec4 dear(float x) { return fract(sin(x * vec4(1, 2, 3, 4)) * exp(cos(x + vec4(5, 6, 7, 8)) + 9.)); }
    float sum(float x) { float s = 0.; for (int i = 0; i < 9; i++) s += hash(x + float(i) + g); return s; }
    float early(float x) { if (x > 1.19) return hash(x); g = x; return cos(x); }
    void turn(inout vec2 v, float a) { v = mat2(cos(a), sin(a), -sin(a), cos(a)) * v; }
    float down_to(uint n) { float s = 0.; for (uint i = 99u; i >= 0u; i--) { s += sin(float(i)); if (i == n) break; } return s; }
    float slow(float x) { float s = 0.; for (int i = 0; i < 8000; i++) s = fract(s + x); return s; }
    float until(float x) { float n = 0.; while (n != x) n += 2.; return n; }";

fn project(body: &str, keys: &str) -> Project {
    let code = format!(
        "{FUNCTIONS} void mainImage(out vec4 c, vec2 p) {{ float t = iTime; c = dear(t) * p.x; {body} }}"
    );
    Project::new().with("grim.toml", format!("[[pass]]\nfragment = 'a.glsl'\n{keys}")).with("a.glsl", code)
}

fn dispatches(project: &Project, options: &str) -> usize {
    project.write("calls", "");
    Run::of(spied(project, &format!("render . --size 4x4 --frames 3 -o out {options}"))).succeeds();
    noted(project, "calls").iter().filter(|name| *name == "vkCmdDispatch").count()
}

#[test]
fn hoisted_values_are_the_same_to_the_last_bit() {
    for body in [
        "c.x = hash(t) * p.x; c.y = hash(p.y);",
        "g = t; c.x = sum(1.) * p.x; g = 2. * t; c.y = sum(t) * p.y; g = p.x; c.z = sum(t);",
        "c.x = early(t) * p.x; c.y = hash(g);",
        "vec2 v = p, w = vec2(t); turn(v, t); turn(w, p.x); turn(v, w.x); c.xy = v;",
        "if (p.x > 9.) t += 1.; c += dear(t);",
        "if (t > 1.19) t += 1.; else g = 3.; c += dear(t + g) * p.y;",
        "for (int i = 0; i < 40; i++) { c += dear(t) * p.y; if (c.x > p.x * 9.) break; t *= 1.1; } c += dear(t);",
        "for (int i = 0; i < 40; i++) { if (i % 2 == 0) { t = 1.; continue; } c += dear(t + iTime); t = 2.; }",
        "switch (int(p.x)) { case 1: t = 2.; case 2: c += dear(t + iTime); break; default: t = 3.; } c += dear(t * iTime);",
        "vec3 v = vec3(t); v.y = p.x; c += dear(v.x) + dear(v.y); v[int(p.y) % 3] = 0.; c += dear(v.z);",
        "table[int(p.x) % 3] = t; c += dear(table[1] * t);",
        "S s = S(m * sin(t), t); c += vec4(s.m) * p.x + dear(s.f + m[1].y + table[int(t)]);",
        "c += vec4(mix(vec2(0), p, greaterThan(dear(t).xy, vec2(.5))), int(dear(t).z * 99.) * int(p.x), 0);",
        // The shader never makes this call, which would not end.
        "if (t < 0.) c.x = until(t);",
        "uint n = uint(t) + 999u; if (n < 99u) c.x = down_to(n); else c.x = sum(t);",
        // Together these calls have too many iterations for one shader.
        &String::from_iter((0..9).map(|k| format!("if (int(t) == {}) c.x = slow(t + {k}.);", 9 - k))),
        &format!("vec4 v = dear(t); {} c += v;", "v = vec4(v.zw, v.xy);".repeat(80)),
    ] {
        assert_eq!(difference(&project(body, "")), 0.0, "{body}");
    }
}

#[test]
fn a_preshader_runs_once_in_a_frame_and_only_where_it_pays() {
    let dear = project("", "");
    assert_eq!(
        [dispatches(&dear, ""), dispatches(&dear, "--tile 2"), dispatches(&dear, "--no-optimize")],
        [3, 3, 0]
    );
    assert_eq!(bench(&dear, "")["passes"][0]["has_preshader"], true);
    dear.write("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(p * sin(iTime), 0, 1); }");
    assert_eq!(dispatches(&dear, ""), 0);
    dear.write("a.glsl", std::fs::read("tests/cases/glsl/hoisted-values.glsl").unwrap());
    assert_eq!(dispatches(&dear, ""), 3);
}

#[test]
fn a_loops_counter_and_a_cubes_face_are_not_taken_for_the_same_in_a_frame() {
    let body = "for (int i = 0; i < 40; i++) c = c * .5 + dear(t + float(n));";
    let counting = project(body, "loop = 3\noptions.counter = 'n'\nblend = { src = 'one', dst = 'one' }");
    assert_eq!(difference(&counting), 0.0);
    let toml = "k = { cube = true, width = 256 }\n[[pass]]\nbuffer = 'k'\nfragment = 'k.glsl'\n[[pass]]\nfragment = 'a.glsl'\ns = 'k'";
    let faces = "out vec4 c; void main() { c = dear(iTime + float(iCubeFace)) * gl_FragCoord.x; }";
    let cube = project("c = texture(s, vec3(p - 15., 4));", "")
        .with("grim.toml", toml)
        .with("k.glsl", [FUNCTIONS, faces].concat());
    assert_eq!(difference(&cube), 0.0);
}

#[test]
fn emitted_code_has_its_loops_uniform_values_in_a_prologue_and_the_same_uniforms() {
    let project = project("for (int i = 0; i < 40; i++) c = c * c + sin(t);", "");
    let emit =
        |options| project.run(&format!("inspect . --emit glsl --stage fragment {options}")).succeeds().stdout;
    let [hoisted, written] = ["", "--no-optimize"].map(emit);
    assert!(hoisted.contains("prologue") && !written.contains("prologue"), "{hoisted}");
    let block = |code: &str| code.split_once("Uniforms {").unwrap().1.split_once('}').unwrap().0.to_owned();
    assert_eq!(block(&hoisted), block(&written));
}
