//! The commands: arguments in, results to standard output, and diagnostics to standard error.

mod adapters;
mod arguments;
mod console;
mod drawing;
mod graph;
mod looking;
mod main_loop;
mod table;
mod values;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::glsl::COMPILER_THREAD;
use crate::load::{LoadOptions, Scene};
use crate::source::Report;
use crate::{import, starter};
use arguments::{Arguments, Command, Import};
use console::{say, say_json, tell};

type Outcome = Result<(), Box<Report>>;

/// Runs the `grimoire` program with the process's arguments.
pub fn run() -> ExitCode {
    let usual_hook = std::panic::take_hook();
    // A panic in naga, and wgpu's over a lost device, are caught and told as diagnostics.
    std::panic::set_hook(Box::new(move |panic| {
        let is_in = |name| panic.location().is_some_and(|place| place.file().contains(name));
        let is_loss = panic.payload_as_str().is_some_and(|text| text.to_lowercase().contains("lost"));
        if !(is_in("naga-") && std::thread::current().name() == Some(COMPILER_THREAD)
            || is_in("wgpu-") && is_loss)
        {
            usual_hook(panic);
        }
    }));
    crate::input::media::silence_libraries();
    // Shells on Windows leave `*.glsl` to the program.
    let arguments = Arguments::parse_from(wild::args_os());
    let outcome = match arguments.command {
        None => drawing::play(arguments.play),
        Some(Command::Render(arguments)) => drawing::render(arguments),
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
    outcome
        .and(console::check_output())
        .inspect_err(|report| tell(report))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn load(path: &std::path::Path, options: &LoadOptions) -> Result<Scene, Box<Report>> {
    Scene::load(path, options).inspect(|scene| tell(scene.warnings()))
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
    folders.iter().for_each(|folder| say(format_args!("wrote {}", folder.display())));
    Ok(())
}
