//! The commands: arguments in, results to standard output, and diagnostics to standard error.

mod adapters;
mod arguments;
mod console;
mod drawing;
mod graph;
mod looking;
mod main_loop;
mod rendering;
mod table;
mod values;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::load::{LoadOptions, Scene};
use crate::source::Report;
use crate::{import, starter};
use arguments::{Arguments, Command, Import};
use console::{say, say_json, tell};

type Outcome = Result<(), Box<Report>>;

/// Runs the `grimoire` program with the process's arguments.
pub fn run() -> ExitCode {
    crate::guard::silence_guarded_panics();
    crate::input::media::silence_libraries();
    // Shells on Windows leave `*.glsl` to the program.
    let arguments = Arguments::parse_from(wild::args_os());
    let outcome = match arguments.command {
        None => drawing::play(arguments.play),
        Some(Command::Render(arguments)) => rendering::render(arguments),
        Some(Command::Bench(arguments)) => drawing::bench(arguments),
        Some(Command::New { folder }) => new(&folder),
        Some(Command::Check(arguments)) => looking::check(arguments),
        Some(Command::Inspect(arguments)) => looking::inspect(arguments),
        Some(Command::Completions { shell }) => completions(shell),
        Some(Command::Schema) => {
            say_json(&crate::scene::schema());
            Ok(())
        }
        Some(Command::Import(arguments)) => import(&arguments),
        Some(Command::Adapters(arguments)) => adapters::adapters(arguments),
    };
    match outcome.and(console::check_output()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(report) => {
            tell(&report);
            ExitCode::FAILURE
        }
    }
}

fn load(path: &std::path::Path, options: &LoadOptions) -> Result<Scene, Box<Report>> {
    let scene = Scene::load(path, options)?;
    tell(scene.warnings());
    Ok(scene)
}

fn new(folder: &std::path::Path) -> Outcome {
    starter::create(folder)?;
    say(format_args!("wrote {0}; play it with `grimoire {0}`", folder.display()));
    Ok(())
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "grimoire", &mut script);
    say(String::from_utf8_lossy(&script).trim_end());
    Ok(())
}

fn import(arguments: &Import) -> Outcome {
    let (folders, warnings) = import::import(&arguments.export, &arguments.folder, &arguments.media)?;
    tell(&warnings);
    for folder in folders.iter() {
        say(format_args!("wrote {}", folder.display()));
    }
    Ok(())
}
