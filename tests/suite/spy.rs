//! Runs the program on the driver in `tests/driver`.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{Project, Run};

static SPY: LazyLock<PathBuf> =
    LazyLock::new(|| grimoire_harness::spy::build(env!("CARGO_TARGET_TMPDIR").as_ref()));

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
