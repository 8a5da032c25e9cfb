//! The scenes and commands that the manual shows, and the schema that it offers.

use std::path::{Path, PathBuf};
use std::process::Command;

use grimoire_harness::desktop::Window;
use regex_lite::Regex;

use crate::support::{Project, Run, entries};

const COMMANDS: [&str; 11] = [
    "render",
    "allow",
    "bench",
    "check",
    "inspect",
    "probe",
    "import",
    "new",
    "adapters",
    "completions",
    "schema",
];

fn pages() -> impl Iterator<Item = PathBuf> {
    entries("docs")
        .into_iter()
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain(["README.md".into()])
}

fn apply(project: &Project, name: &str, diff: &str) {
    let side =
        |sign: char| diff.lines().filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>().join("\n");
    let text = String::from_utf8(project.read(name)).unwrap();
    assert!(text.contains(&side('-')), "{diff}");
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

fn replay(project: &Project, session: &str) {
    for exchange in session.split("$ grimoire ").skip(1) {
        let (arguments, shown) = exchange.split_once('\n').unwrap();
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("\"$0\" {arguments} 2>&1"), env!("CARGO_BIN_EXE_grimoire")])
            .current_dir(project.path("."));
        shell.env("XDG_RUNTIME_DIR", project.path(".")).env("XDG_CONFIG_HOME", project.configuration());
        let printed = Run::of(shell).succeeds().stdout;
        assert!(
            says_the_same(&printed, shown),
            "{arguments} prints\n{printed}\nand the manual shows\n{shown}"
        );
    }
}

/// Returns how many commands it ran. Those that build or install the program are left to the scripts' own use.
fn follow(page: &Path) -> usize {
    let project = Project::new();
    let text = std::fs::read_to_string(page).unwrap();
    let mut count = 0;
    std::os::unix::fs::symlink(Path::new("examples").canonicalize().unwrap(), project.path("examples"))
        .unwrap();
    let program_folder = Path::new(env!("CARGO_BIN_EXE_grimoire")).parent().unwrap();
    for block in text.split("```").skip(1).step_by(2) {
        let (head, body) = block.split_once('\n').unwrap();
        match head.split_once(' ') {
            Some(("diff", name)) => apply(&project, name, body),
            Some((_, name)) => project.write(name, body),
            None if head == "console" => replay(&project, body),
            None => {}
        }
        for line in body
            .lines()
            .filter(|line| head == "sh" && !line.starts_with("cargo ") && !line.starts_with("scripts/"))
        {
            count += 1;
            let arguments = line.split('#').next().unwrap().strip_prefix("grimoire ");
            if let Some(arguments) =
                arguments.filter(|arguments| !COMMANDS.iter().any(|name| arguments.starts_with(name)))
            {
                let window = Window::open(project.command(arguments));
                window.prints("compiled");
                window.quit();
                continue;
            }
            let mut shell = Command::new("sh");
            shell.args(["-c", line]).current_dir(project.path("."));
            shell.env("PATH", format!("{}:{}", program_folder.display(), std::env::var("PATH").unwrap()));
            shell.env("XDG_CONFIG_HOME", project.configuration());
            let run = Run::of(shell);
            assert!(
                run.status == 0 && !run.stderr.contains("warning"),
                "{}: {line}\n{}",
                page.display(),
                run.stderr
            );
        }
    }
    count
}

#[test]
fn the_commands_of_each_page_run_on_the_files_that_it_shows() {
    let counts = pages()
        .filter(|page| {
            cfg!(feature = "media")
                || !(["media.md", "delivering.md", "hosts.md", "performing.md"]
                    .iter()
                    .any(|name| page.ends_with(name)))
        })
        .map(|page| follow(&page));
    assert!(counts.sum::<usize>() > 20);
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
    ];
    let tables: String = kinds.iter().map(|kind| format!("[{kind}]\n{kind} = 'x'\nqqqqqqq = 1\n")).collect();
    let project = Project::new().with("grim.toml", tables + "[sequence]\nvideo = '%d.png'\nqqqqqqq = 1\n");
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
