//! Runs the program on the driver in `tests/driver`.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{Project, Run};

static SPY: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("spy-{}", std::process::id()));
    let mut rustc = Command::new("rustc");
    rustc.args([
        "--edition=2024",
        "--crate-type=cdylib",
        "-Dwarnings",
        "-Cstrip=symbols",
        // The loader closes a driver with each instance, which would reset what the spy has counted.
        "-Clink-arg=-Wl,-z,nodelete",
        "tests/driver/spy.rs",
        "--out-dir",
    ]);
    assert!(rustc.arg(&folder).status().unwrap().success());
    let driver = serde_json::json!({ "library_path": folder.join("libspy.so"), "api_version": "1.3.0" });
    let manifest = serde_json::json!({ "file_format_version": "1.0.0", "ICD": driver });
    std::fs::write(folder.join("spy.json"), manifest.to_string()).unwrap();
    folder.join("spy.json")
});

pub fn spied(project: &Project, arguments: &str) -> Command {
    let mut command = project.command(arguments);
    command.env("VK_ICD_FILENAMES", &*SPY).env("SPY_FOLDER", project.path("."));
    command
}

pub fn run_with_fault(project: &Project, fault: &str, arguments: &str) -> Run {
    let mut command = spied(project, arguments);
    command.env("SPY_FAULT", fault);
    Run::of(command)
}

/// The lines of one of the spy's files.
pub fn noted(project: &Project, name: &str) -> Vec<String> {
    String::from_utf8(project.read(name)).unwrap().lines().map(String::from).collect()
}
