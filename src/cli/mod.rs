//! The commands: arguments in, results to standard output, and diagnostics to standard error.

mod arguments;
mod console;
mod drawing;
mod values;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::glsl::{COMPILER_THREAD, Language, on_large_stack};
use crate::load::{LoadOptions, Scene};
use crate::source::{Diagnostic, Report};
use crate::{import, starter};
use arguments::{Arguments, Check, Command, Import, Inspect};
use console::{say, tell};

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
    let arguments = Arguments::parse();
    let outcome = match arguments.command {
        None => drawing::play(arguments.play),
        Some(Command::Render(arguments)) => drawing::render(arguments),
        Some(Command::Bench(arguments)) => drawing::bench(arguments),
        Some(Command::New { folder }) => new(&folder),
        Some(Command::Check(arguments)) => check(arguments),
        Some(Command::Inspect(arguments)) => inspect(arguments),
        Some(Command::Import(arguments)) => import(&arguments),
        Some(Command::Adapters(arguments)) => drawing::adapters(&arguments.into()),
    };
    outcome.inspect_err(|report| tell(report)).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn load(path: &std::path::Path, options: &LoadOptions) -> Result<Scene, Box<Report>> {
    Scene::load(path, options).inspect(|scene| tell(scene.warnings()))
}

fn new(folder: &std::path::Path) -> Outcome {
    starter::create(folder)?;
    say(format_args!("wrote {0}; play it with `grimoire {0}`", folder.display()));
    Ok(())
}

fn check(arguments: Check) -> Outcome {
    let options = arguments.load.into();
    let mut failures = 0;
    for path in &arguments.scenes {
        match load(path, &options).and_then(|scene| scene.translate(Language::SpirV)) {
            Ok(_) => say(format_args!("{}: ok", path.display())),
            Err(report) if arguments.scenes.len() == 1 => return Err(report),
            Err(report) => {
                tell(&report);
                failures += 1;
            }
        }
    }
    if failures == 0 {
        Ok(())
    } else {
        Err(Diagnostic::error(format!("{failures} of {} failed", arguments.scenes.len())).into())
    }
}

fn inspect(arguments: Inspect) -> Outcome {
    let scene = load(&arguments.scene, &arguments.load.into())?;
    let steps = scene.steps().filter(|step| arguments.pass.is_none_or(|wanted| wanted == step.number));
    let mut stages: Vec<_> = steps.flat_map(|step| step.linked.stages().map(|stage| (step, stage))).collect();
    stages.retain(|(_, stage)| {
        arguments.stage.as_ref().is_none_or(|wanted| wanted == stage.interface.stage.name())
    });
    if stages.is_empty() {
        return Err(Diagnostic::error("the scene runs no such pass").into());
    } else if stages.len() > 1 && arguments.emit == Language::SpirV {
        return Err(Diagnostic::error("a SPIR-V file holds one stage")
            .note("choose it with `--pass` and `--stage`")
            .into());
    }
    for &(step, stage) in &stages {
        let bytes = on_large_stack(|| scene.translate_stage(step, stage, arguments.emit))?;
        if stages.len() > 1 {
            say(format_args!("// {}, {} stage", step.label.escape_debug(), stage.interface.stage.name()));
        }
        _ = std::io::stdout().write_all(&bytes);
    }
    Ok(())
}

fn import(arguments: &Import) -> Outcome {
    let (folders, warnings) = import::import(&arguments.export, &arguments.folder, &arguments.media)?;
    tell(&warnings);
    folders.iter().for_each(|folder| say(format_args!("wrote {}", folder.display())));
    Ok(())
}
