//! The scenes and commands that the manual shows, and the schema that it offers.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use grimoire_harness::desktop::Window;
use regex_lite::Regex;

use crate::support::{Project, Run, entries, painting};

fn pages() -> Vec<PathBuf> {
    let mut pages = entries("docs");
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.extend(["README.md", "CONTRIBUTING.md", "CHANGELOG.md", "examples/README.md"].map(PathBuf::from));
    pages
}

fn apply(project: &Project, name: &str, diff: &str) {
    let side = |sign: char| {
        Vec::from_iter(diff.lines().filter_map(|line| line.strip_prefix([sign, ' ']))).join("\n")
    };
    let text = String::from_utf8(project.read(name)).unwrap();
    assert_eq!(text.matches(&side('-')).count(), 1, "{diff}");
    project.write(name, text.replace(&side('-'), &side('+')));
}

/// A text with `#` in the place of each number, and the numbers. Commas between thousands belong to their number.
///
/// The place of a maximum is left out, since rounding can move it to any pixel that comes close.
fn words_and_numbers(text: &str) -> (String, Vec<f64>) {
    let number = Regex::new(r"-?\d+(,\d{3}\b)*(\.\d+)?").unwrap();
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    let text =
        Regex::new(r"Pixel \d+,\d+ takes the most").unwrap().replace_all(&text, "Some pixel takes the most");
    let numbers = number.find_iter(&text).map(|found| found.as_str().replace(',', "").parse().unwrap());
    (number.replace_all(&text, "#").into(), numbers.collect())
}

/// Another processor rounds floats otherwise, so a number may be off by 1%, or by 0.0001. A small count must be exact.
fn says_the_same(printed: &str, shown: &str) -> bool {
    let [(printed_words, printed), (shown_words, shown)] = [printed, shown].map(words_and_numbers);
    let is_near = |(printed, shown): (&f64, &f64)| (printed - shown).abs() <= (0.01 * shown.abs()).max(1e-4);
    printed_words == shown_words && printed.iter().zip(&shown).all(is_near)
}

#[test]
fn a_wrong_number_in_a_console_block_fails() {
    let shown = "a.glsl:23  lit = 0.27799416, 10,420,536 iterations";
    assert!(says_the_same("a.glsl:23 lit = 0.277994, 10,419,999 iterations", shown));
    for (right, wrong) in
        [("23", "24"), ("0.277", "0.377"), ("0.277", "-0.277"), ("10,420", "11,420"), ("lit", "lot")]
    {
        assert!(!says_the_same(&shown.replace(right, wrong), shown), "{wrong}");
    }
}

/// Runs a line as a user would, with the program on the path.
fn run_in_shell(project: &Project, line: &str) -> Run {
    let program_folder = Path::new(env!("CARGO_BIN_EXE_grimoire")).parent().unwrap();
    let mut shell = Command::new("bash");
    shell.args(["-e", "-o", "pipefail", "-c", line]).current_dir(project.path("."));
    shell.env("PATH", format!("{}:{}", program_folder.display(), std::env::var("PATH").unwrap()));
    shell.env("XDG_RUNTIME_DIR", project.configuration()).env("XDG_CONFIG_HOME", project.configuration());
    Run::of(shell)
}

fn replay(project: &Project, session: &str) {
    for exchange in session.split("$ grimoire ").skip(1) {
        let (arguments, shown) = exchange.split_once('\n').unwrap();
        let run = run_in_shell(project, &format!("grimoire {arguments} 2>&1"));
        assert!(
            says_the_same(&run.stdout, shown),
            "{arguments} prints\n{}\nand the manual shows\n{shown}",
            run.stdout
        );
        assert_eq!(run.status, i32::from(shown.starts_with("error")), "{arguments}");
    }
}

/// Makes the stored frames a thousand times slower, so that no verdict depends on how busy this machine is.
fn slow_down_baseline(project: &Project) {
    let mut baseline: serde_json::Value = serde_json::from_slice(&project.read("baseline.json")).unwrap();
    for time in baseline["frame_ms"].as_object_mut().unwrap().values_mut() {
        *time = (1000.0 * time.as_f64().unwrap()).into();
    }
    project.write("baseline.json", baseline.to_string());
}

fn run_line(project: &Project, line: &str) {
    let command = line.split('#').next().unwrap();
    match Vec::from_iter(command.split_whitespace())[..] {
        // A test cannot build or install the program that it is testing.
        ["cargo", "install", ..] => {}
        ["cargo", "run", "--example", name, ..] => {
            assert!(Path::new(&format!("examples/{name}.rs")).exists())
        }
        [script] if script.starts_with("scripts/") => assert!(Path::new(script).exists(), "{script}"),
        ["grimoire", ..] if command.contains("--kiosk") => {
            let window = Window::open(project.command(command.strip_prefix("grimoire ").unwrap()));
            window.prints("playing");
            assert!(!window.log().contains("warning"), "{line}\n{}", window.log());
            window.xdotool("key ctrl+q");
            window.ends_well();
        }
        ["grimoire", scene, ..] if project.path(scene).exists() => {
            let mut command = project.command(command.strip_prefix("grimoire ").unwrap());
            command.env("GRIMOIRE_SPEAKER", "fakesink");
            let window = Window::open(command);
            window.prints("compiled");
            window.settle();
            assert!(!window.log().contains("warning"), "{line}\n{}", window.log());
            window.quit();
        }
        _ => {
            if line.contains("--baseline baseline.json") {
                slow_down_baseline(project);
            }
            let run = run_in_shell(project, line);
            assert!(run.status == 0 && !run.stderr.contains("warning"), "{line}\n{}", run.stderr);
        }
    }
}

fn write_file(project: &Project, language: &str, name: &str, text: &str) {
    project.write(name, text);
    match language {
        "json" => _ = serde_json::from_str::<serde_json::Value>(text).unwrap(),
        "toml" => _ = text.parse::<toml::Table>().unwrap(),
        "ini" => {
            let (_, command) = text.split_once("/usr/local/bin/").unwrap();
            run_line(project, command.lines().next().unwrap());
        }
        "lua" => {
            let parse = format!("lua os.exit(loadfile(\"{name}\") and 0 or 1)");
            run_in_shell(project, &format!("nvim --clean --headless -c '{parse}'")).succeeds();
        }
        _ => {}
    }
}

/// Checks a few tables of a scene. The pass reads the uniform `swell`, which a snapshot of the manual sets.
fn check_fragment(project: &Project, tables: &str) {
    project.write("fragment.frag", format!("uniform float swell = 0.0;\n{}", painting("vec3(swell)")));
    project.write("fragment.toml", format!("{tables}\n[[pass]]\nfragment = 'fragment.frag'"));
    assert_eq!(project.run("check fragment.toml").succeeds().stderr, "", "{tables}");
}

fn is_in_an_example(rust: &str) -> bool {
    let unindented = |text: &str| Vec::from_iter(text.lines().map(str::trim)).join("\n");
    let programs =
        entries("examples").into_iter().filter(|path| path.extension().is_some_and(|end| end == "rs"));
    programs
        .map(|path| std::fs::read_to_string(path).unwrap())
        .any(|text| unindented(&text).contains(&unindented(rust)))
}

/// Follows a text's code blocks in an empty folder, and returns that folder.
fn follow(text: &str) -> Project {
    let project = Project::new();
    for block in text.split("```").skip(1).step_by(2) {
        let (head, body) = block.split_once('\n').unwrap();
        match head.split_once(' ').unwrap_or((head, "")) {
            ("sh", "") => body.lines().for_each(|line| run_line(&project, line)),
            ("console", "") => replay(&project, body),
            ("toml", "") => check_fragment(&project, body),
            ("rust", "") => assert!(is_in_an_example(body), "{body}"),
            ("text", "") if body.contains('┌') => {}
            (_, "") => panic!("nothing tests this block:\n{block}"),
            ("diff", name) => apply(&project, name, body),
            (language, name) => write_file(&project, language, name, body),
        }
    }
    project
}

#[test]
#[cfg(feature = "media")]
fn the_tutorial_ends_with_a_movie_of_eight_seconds_with_sound() {
    let project = follow(&std::fs::read_to_string("docs/tutorial.md").unwrap());
    let probe = "ffprobe -v error -show_entries stream=codec_type:format=duration -of csv=p=0 ring.mp4";
    let printed = run_in_shell(&project, probe).succeeds().stdout;
    assert!(says_the_same(&printed, "video audio 8.0"), "{printed}");
}

#[test]
#[cfg(feature = "media")]
fn each_recipe_works_by_itself() {
    let page = std::fs::read_to_string("docs/recipes.md").unwrap();
    for recipe in page.split("\n## ").skip(1) {
        assert!(recipe.contains("```sh"), "{recipe}");
        follow(recipe);
    }
}

#[test]
fn the_code_blocks_of_the_other_pages_work() {
    let mut left_out = vec!["tutorial.md", "recipes.md"];
    if !cfg!(feature = "media") {
        left_out.extend(["formats.md", "hosts.md", "performing.md"]);
    }
    let mut commands = 0;
    for page in pages().iter().filter(|page| !left_out.iter().any(|name| page.ends_with(name))) {
        println!("{}", page.display());
        let text = std::fs::read_to_string(page).unwrap();
        follow(&text);
        commands += text.lines().filter(|line| line.starts_with("grimoire ")).count();
    }
    assert!(commands > 20, "{commands}");
}

#[test]
fn every_option_that_the_manual_names_is_in_some_help() {
    let project = Project::new();
    let mut help = project.run("--help").succeeds().stdout;
    for command in
        ["render", "bench", "check", "allow", "probe", "lsp", "inspect", "import", "new", "adapters"]
    {
        help += &project.run(&format!("{command} --help")).succeeds().stdout;
    }
    let option = Regex::new(r"--[a-z][a-z-]+").unwrap();
    let known = HashSet::<&str>::from_iter(option.find_iter(&help).map(|found| found.as_str()));
    let of_cargo =
        ["--locked", "--path", "--features", "--no-default-features", "--bench", "--example", "--open"];
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for named in option.find_iter(&text).map(|found| found.as_str()) {
            assert!(known.contains(named) || of_cargo.contains(&named), "{}: {named}", page.display());
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(')')?.0))
            .filter(|link| !link.starts_with("http"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' ']).to_lowercase().replace(['\'', '.'], "").replace(' ', "-")
            };
            let has_heading = || {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            assert!(target.exists() && (anchor.is_empty() || has_heading()), "{}: {link}", page.display());
        }
    }
}

/// The reader lists the keys of a table when it meets a stray one.
#[test]
fn the_schema_has_just_the_keys_that_resources_take() {
    let kinds = [
        "buffer",
        "storage",
        "scene",
        "tempo",
        "image",
        "right",
        "texture3D",
        "texture2D",
        "volume",
        "keyboard",
        "model",
        "uniform",
        "video",
        "audio",
        "webcam",
        "microphone",
        "pipeline",
        "history",
        "text",
        "lut",
        "data",
    ];
    let tables: String = kinds.iter().map(|kind| format!("[{kind}]\n{kind} = 'x'\nqqqqqqq = 1\n")).collect();
    let others = "[sequence]\nvideo = '%d.png'\nqqqqqqq = 1\n[keyed]\nuniform = 1\nkeys = [{ time = 0, value = 1 }]\nqqqqqqq = 1\n";
    let project = Project::new().with("grim.toml", tables + others);
    let said = project.run("check --json").stdout;
    let listed = said
        .lines()
        .filter(|line| line.contains("the keys here are"))
        .flat_map(|line| line.split('`').skip(1).step_by(2));
    let schema = project.json("schema");
    let described =
        schema["additionalProperties"]["properties"].as_object().unwrap().keys().map(String::as_str);
    assert_eq!(listed.collect::<std::collections::BTreeSet<_>>(), described.collect());
}
