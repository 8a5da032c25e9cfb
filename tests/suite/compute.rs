//! Compute passes in all that a draw takes part in. The language's own cases are under `tests/cases/compute`.

use grimoire_harness::desktop::Window;
use serde_json::json;

use crate::support::{Project, Run};

const SCENE: &str = "count = { storage = 16 }\n\
                     [[pass]]\nname = 'add'\ncompute = 'add.comp'\ndispatch = 1\nCount = 'count'\n\
                     [[pass]]\nfragment = 'show.frag'\nCount = 'count'\n";

fn adding(statement: &str) -> String {
    format!("layout(local_size_x = 1) in; buffer Count {{ uint count; }}; void main() {{ {statement}; }}")
}

/// Its red is a number in storage, which each frame raises by one.
fn counter() -> Project {
    let show = "readonly buffer Count { uint count; }; void main() { gl_FragColor = vec4(count, 0, 0, 255) / 255.; }";
    Project::new().with("grim.toml", SCENE).with("add.comp", adding("count++")).with("show.frag", show)
}

fn last_red(project: &Project, arguments: &str) -> u8 {
    project.run(&format!("render . --size 8x8 -o a.png {arguments}")).succeeds();
    project.png("a.png")[(7, 7)][0]
}

#[test]
fn storage_is_kept_through_a_reload_a_resize_and_a_pause_but_not_a_restart() {
    let project = counter().with("add.comp", adding("if (iFrame == 0.) count += 40u"));
    let window = Window::open(project.command(". --width 200 --height 100"));
    window.shows([9, 9], [40, 0, 0]);
    project.save("add.comp", adding("if (count == 40u) count = 90u"));
    window.shows([9, 9], [90, 0, 0]);
    project.save(
        "add.comp",
        adding("if (count == 90u && arrayed.length() == 15) count = 120u")
            .replace("count; }", "count; uint arrayed[]; }"),
    );
    project.save("grim.toml", SCENE.replace("16", "64"));
    window.shows([9, 9], [120, 0, 0]);
    window.xdotool("key F1");
    project.save("add.comp", adding("count = 200u"));
    project
        .save("show.frag", String::from_utf8(project.read("show.frag")).unwrap().replace("0, 0,", "255, 0,"));
    window.shows([9, 9], [120, 255, 0]);
    window.xdotool("key F1");
    window.shows([9, 9], [200, 255, 0]);
    project.save("add.comp", adding("if (count == 200u) count = 201u"));
    window.shows([9, 9], [201, 255, 0]);
    window.xdotool("key F4");
    window.shows([9, 9], [0, 255, 0]);
    window.quit();
}

#[test]
fn a_frame_advances_storage_once_however_it_is_drawn() {
    let project = counter();
    for arguments in ["", "--samples 4", "--tile 4", "--msaa 4", "--samples 3 --shutter 180"] {
        assert_eq!(last_red(&project, &format!("--frames 5 {arguments}")), 5, "{arguments}");
    }
    project.write("grim.toml", SCENE.replace("dispatch = 1", "dispatch = 1\nloop = 7"));
    assert_eq!(last_red(&project, "--frames 2"), 14);
}

#[test]
fn shards_of_a_simulation_equal_one_run() {
    let project = counter();
    project.run("render . --size 4x4 --frames 6 -o whole").succeeds();
    for shard in 1..=3 {
        project.run(&format!("render . --size 4x4 --frames 6 -o parts --shard {shard}/3")).succeeds();
    }
    assert_eq!(project.contents("parts"), project.contents("whole"));
    assert_eq!(project.png("parts/00005.png")[(0, 0)][0], 6);
}

#[test]
fn a_dispatch_whose_results_nothing_reads_is_not_run() {
    let idle = "[[pass]]\nname = 'idle'\ncompute = 'add.comp'\ndispatch = 1\nCount = 'other'\n";
    let project = counter().with("grim.toml", format!("other = {{ storage = 4 }}\n{SCENE}{idle}"));
    let graph = project.run("inspect --emit graph").succeeds().stdout;
    assert!(graph.contains(r#"pass 0 (add)", shape=box, style=solid"#), "{graph}");
    assert!(graph.contains(r#"pass 2 (idle)", shape=box, style=dashed"#), "{graph}");
    let passes = project.json("bench . --size 8x8 --frames 3 --json")["passes"].take();
    assert!(passes[0]["gpu_ms"]["median"].is_number() && passes[2]["gpu_ms"].is_null(), "{passes:#}");
}

#[test]
fn the_interface_has_the_workgroup_and_the_layout_of_each_block() {
    let shader = "layout(local_size_x = 4, local_size_y = 2) in; shared vec4 row[8];
                  buffer Count { float a; vec3 b; mat3 c; vec2 rest[]; }; void main() { rest[0] = row[1].xy; }";
    let project = counter().with("add.comp", shader).with("grim.toml", SCENE.replace("16", "'1KiB'"));
    let pass = project.json("inspect --json")[0].take();
    assert_eq!(pass["dispatch"], json!({ "workgroups": [1, 1, 1] }));
    let stage = &pass["stages"][0];
    assert_eq!(stage["workgroup"], json!({ "size": [4, 2, 1], "shared_bytes": 128 }));
    let mut kinds = stage["resources"].as_array().unwrap().iter().map(|resource| &resource["kind"]);
    let block = kinds.find_map(|kind| kind.get("storage")).unwrap();
    let offsets: Vec<_> =
        block["members"].as_array().unwrap().iter().map(|each| &each["offset_bytes"]).collect();
    assert_eq!(offsets, [0, 16, 32, 80]);
    assert_eq!(block["stride_bytes"], 8);
}

#[test]
fn a_compute_shader_is_checked_by_itself() {
    assert_eq!(counter().run("check add.comp").succeeds().stderr, "");
}

#[test]
fn what_is_past_a_limit_is_refused_with_its_place() {
    for (from, to, expected) in [
        ("dispatch = 1", "dispatch = [1, 65536]", "grim.toml:5:16"),
        ("16", "'3GiB'", "grim.toml:1:21"),
        ("Count = 'count'\n[", "Cuont = 'count'\n[", "did you mean"),
    ] {
        counter().with("grim.toml", SCENE.replace(from, to)).run("check").fails_with(1, expected);
    }
    let wide = counter().with("add.comp", adding("count++").replace("x = 1", "x = 64, local_size_y = 64"));
    wide.run("check").fails_with(1, "add.comp:1:");
    let hoard = format!("shared vec4 rows[60000]; {}", adding("count = uint(rows[count].x)"));
    let run = counter().with("add.comp", hoard).run("render . -o a.png");
    run.fails_with(1, "bytes of shared variables, but this adapter allows at most");
}

#[test]
fn an_adapter_without_compute_is_named_with_the_feature() {
    let project = counter();
    let mut command = project.command("render . -o a.png --backend gl");
    command.envs([
        ("MESA_GL_VERSION_OVERRIDE", "3.3"),
        ("MESA_GLSL_VERSION_OVERRIDE", "330"),
        ("MESA_EXTENSION_OVERRIDE", "-GL_ARB_compute_shader"),
    ]);
    let run = Run::of(command);
    assert!(run.stderr.contains("is a compute shader, but `llvmpipe"), "{}", run.stderr);
    run.fails_with(1, "lacks the feature COMPUTE_SHADERS");
}
