//! Options, exit statuses, and files as people save them.

use crate::support::{GREEN, Project, judging, painting};

#[track_caller]
fn assert_green(project: &Project, arguments: &str) {
    project.run(&format!("render {arguments} --size 1x1 --out out.png")).succeeds();
    assert_eq!(project.png("out.png")[(0, 0)].0[..3], GREEN, "{arguments}");
}

#[test]
fn options_reach_the_shader() {
    let glsl = "#include <far.glsl>\nuniform vec2 pair = vec2(0);\n".to_owned()
        + &judging("FAR + N + FLAG == 6 && pair == vec2(1, -2) && gain == 7 && __VERSION__ == 330");
    let project = Project::new()
        .with("s/grim.toml", "[gain]\nuniform = 1\n[[pass]]\nfragment = 'a.frag'")
        .with("s/a.frag", glsl);
    assert_green(
        &project.with("lib/far.glsl", "#define FAR 2"),
        "s -I lib -D N=3 -D FLAG --set pair=1,-2 --set gain=7 --gl 330",
    );
}

#[test]
fn a_file_s_own_version_wins_and_the_dialect_is_detected() {
    let project = Project::new()
        .with("own.glsl", "#version 460\n".to_owned() + &judging("__VERSION__ == 460"))
        .with(
            "toy.glsl",
            "#if 0\nvoid main() {}\n#endif\n".to_owned()
                + &judging("__VERSION__ == 300 && iResolution.z == 1.0 && (iFrame & 1) == 0"),
        )
        .with(
            "both.glsl",
            judging("__VERSION__ == 410") + "void main() { mainImage(gl_FragColor, vec2(0)); }",
        );
    for arguments in ["own.glsl --gl es2", "toy.glsl", "both.glsl"] {
        assert_green(&project, arguments);
    }
}

#[test]
fn check_reports_every_file_and_needs_no_adapter() {
    let project = Project::new().with("good.glsl", painting("p, 0")).with("bad.glsl", painting("q, 0"));
    let blind =
        |arguments| project.command(arguments).env("VK_ICD_FILENAMES", "none").output().unwrap().status;
    assert!(blind("check good.glsl").success());
    let run = project.run("check bad.glsl good.glsl");
    assert_eq!(run.stdout, "good.glsl: ok\n");
    run.fails_with(1, "bad.glsl:1:50");
}

#[test]
fn inspect_prints_each_language() {
    let project = Project::new().with("a.glsl", painting("p, 0"));
    for (language, telltale) in [
        ("glsl", "#version 450"),
        ("wgsl", "@fragment"),
        ("msl", "metal::"),
        ("hlsl", "SV_Target0"),
        ("spirv", "GLSL.std.450"),
    ] {
        assert!(
            project
                .run(&format!("inspect a.glsl --emit {language} --stage fragment"))
                .succeeds()
                .stdout
                .contains(telltale),
            "{language}"
        );
    }
    project.run("inspect a.glsl --emit spirv").fails_with(1, "holds one stage");
}

#[test]
fn adapters_are_listed_and_chosen() {
    let project = Project::new().with("a.glsl", judging("true"));
    let listing = project.run("adapters").succeeds().stdout;
    let first: Vec<&str> = listing.split_whitespace().collect();
    assert_green(&project, "a.glsl --adapter 0");
    assert_green(&project, &format!("a.glsl --backend {} --adapter {}", first[1], first[2].to_uppercase()));
    project
        .run("render a.glsl -o a.png --adapter abacus")
        .fails_with(1, "no graphics adapter that matches `abacus`");
}

#[test]
fn wrong_usage_exits_with_2_and_wrong_input_with_1() {
    let project = Project::new().with("a.glsl", "uniform vec2 v;\n".to_owned() + &painting("v, 0"));
    for option in [
        "--size 0x4",
        "--size 4",
        "--frames 5..5",
        "--fps nan",
        "--fps 0",
        "--start inf",
        "--date soon",
        "--gl 200",
        "-D 1x",
        "--set v",
    ] {
        project.run(&format!("render a.glsl -o a.png {option}")).fails_with(2, "invalid value");
    }
    project.run("check a.glsl --set v=1").fails_with(1, "`v` takes 2 numbers");
    project.run("check a.glsl --dialect shadetoy").fails_with(1, "did you mean `shadertoy`?");
    Project::new().run("check").fails_with(1, "there is no grim.toml");
    project.run("a.glsl").fails_with(1, "there is no display");
}

#[test]
fn a_mistyped_command_and_a_missing_include_get_the_way_out() {
    let project = Project::new()
        .with("chek/grim.toml", "")
        .with("lib/tint.glsl", "")
        .with("art/a.glsl", "#include \"lib/tint.glsl\"");
    project.run("rendr a.glsl --out a.png").fails_with(2, "did you mean `render`?");
    project.run("play a.glsl").fails_with(2, "as in `grimoire SCENE`");
    assert!(!project.run("chek").stderr.contains("did you mean"));
    project.run("check art/a.glsl").fails_with(1, "`-I .` would find it");
    project.run("check art/a.glsl --untrusted").fails_with(1, "`-I DIR` names another place");
}

#[test]
fn any_command_can_write_its_errors_and_warnings_as_json() {
    let project = Project::new()
        .with("typo.glsl", "void main() {\n  oops; }")
        .with("nan.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(sqrt(-p.x)); }");
    for (command, code, line) in [
        ("bench typo.glsl", "unknown-name", Some(2)),
        ("render nan.glsl --size 4x4 -o a.png", "nan", None),
        ("probe nan.glsl --pixel 9999,1", "probe-out-of-range", None),
        ("inspect nan.glsl --out folder", "wrong-usage", None),
    ] {
        let said = project.run(&format!("{command} --message-format json")).stderr;
        let message: serde_json::Value = serde_json::from_str(said.lines().next().unwrap()).unwrap();
        assert_eq!((message["code"].as_str(), message["line"].as_u64()), (Some(code), line), "{said}");
    }
}

#[test]
fn a_shader_that_needs_its_scene_and_a_folder_with_no_scene_get_the_way_on() {
    let project = Project::new()
        .with("sketch/grim.toml", "level.uniform = 1\n[[pass]]\nfragment = 'a.frag'")
        .with("sketch/a.frag", painting("vec3(level)"))
        .with("sketch/alone.frag", painting("vec3(level)"));
    for command in ["render sketch/a.frag -o a.png", "bench sketch/a.frag"] {
        project.run(command).fails_with(1, "give `sketch/grim.toml` in place of the shader");
    }
    assert!(!project.run("render sketch/alone.frag -o a.png").stderr.contains("grim.toml"));
    Project::new().run("").fails_with(1, "`grimoire new DIR`");
}

#[test]
fn the_list_of_codes_has_each_code_once_with_its_meaning() {
    let project = Project::new().with("a.glsl", painting("oops"));
    let listed = project.json("check --list-codes --json");
    let codes =
        Vec::from_iter(listed.as_array().unwrap().iter().map(|entry| entry["code"].as_str().unwrap()));
    assert_eq!(std::collections::HashSet::<_>::from_iter(&codes).len(), codes.len());
    assert!(codes.contains(&"unknown-name") && codes.contains(&"frame-mismatch") && codes.len() > 130);
    let text = project.run("check --list-codes").succeeds().stdout;
    let line = text.lines().find(|line| line.starts_with("  unknown-name ")).unwrap();
    assert!(line.ends_with("A variable, a function or a type is not declared."), "{line}");
}
