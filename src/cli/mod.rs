//! The commands: arguments in, results to standard output, and diagnostics to standard error.

mod arguments;
mod values;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};

use crate::export::{Destination, export};
use crate::glsl::{COMPILER_THREAD, Language, on_large_stack};
use crate::gpu::{AdapterChoice, Gpu, RenderOptions, Renderer};
use crate::input::Clock;
use crate::load::{LoadOptions, Scene};
use crate::source::{Diagnostic, Report, count_of};
use crate::{import, live};
use arguments::{Arguments, Check, Command, Import, Inspect, Play, Render};

type Outcome = Result<(), Box<Report>>;

/// Runs the `grimoire` program with the process's arguments.
pub fn run() -> ExitCode {
    let usual_hook = std::panic::take_hook();
    // A panic in naga is caught and told as a diagnostic, so it need not be printed as it happens.
    std::panic::set_hook(Box::new(move |panic| {
        let is_in_naga = panic.location().is_some_and(|place| place.file().contains("naga-"));
        if !(is_in_naga && std::thread::current().name() == Some(COMPILER_THREAD)) {
            usual_hook(panic);
        }
    }));
    let arguments = Arguments::parse();
    let outcome = match arguments.command {
        None => play(arguments.play),
        Some(Command::Render(arguments)) => render(arguments),
        Some(Command::Check(arguments)) => check(arguments),
        Some(Command::Inspect(arguments)) => inspect(arguments),
        Some(Command::Import(arguments)) => import(&arguments),
        Some(Command::Adapters(arguments)) => adapters(&arguments.into()),
    };
    outcome.inspect_err(|report| tell(report)).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// A reader that has gone away, as `head` does, is no fault of the run.
fn say(line: impl std::fmt::Display) {
    _ = writeln!(std::io::stdout(), "{line}");
}

fn tell(report: &Report) {
    let mut stream = std::io::stderr();
    _ = stream
        .write_all(report.render(stream.is_terminal() && std::env::var_os("NO_COLOR").is_none()).as_bytes());
}

fn load(path: &std::path::Path, options: &LoadOptions) -> Result<Scene, Box<Report>> {
    Scene::load(path, options).inspect(|scene| tell(scene.warnings()))
}

fn play(arguments: Play) -> Outcome {
    let scene = load(&arguments.scene, &arguments.load.into())?;
    let options = live::Options {
        title: format!("{} - grimoire", arguments.scene.display()),
        adapter: arguments.device.adapter.into(),
        render: RenderOptions {
            size: [arguments.width, arguments.height],
            max_memory_bytes: arguments.device.max_memory,
        },
        fixed_rate: arguments.fps,
    };
    live::play(scene, options, &tell)
}

fn render(arguments: Render) -> Outcome {
    let destination = Destination::new(&arguments.out)?;
    let scene = load(&arguments.scene, &arguments.load.into())?;
    let gpu = Gpu::open(&arguments.device.adapter.into())?;
    let mut renderer = Renderer::new(
        &gpu,
        &scene,
        RenderOptions { size: arguments.size, max_memory_bytes: arguments.device.max_memory },
    )?;
    tell(renderer.warnings());
    let clock = Clock { start: arguments.start, rate: arguments.fps, date: arguments.date };
    let frames = arguments.frames.unwrap_or_else(|| destination.default_frames(&clock));
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left")
        .expect("the template is valid");
    let bar = ProgressBar::new(frames.end).with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
    export(&mut renderer, &clock, frames.clone(), &destination, || bar.inc(1))?;
    drop(bar);
    say(match destination {
        Destination::Folder(folder) => {
            format!("wrote {} to {}", count_of(frames.count(), "frame"), folder.display())
        }
        Destination::Picture(file) => format!("wrote frame {} to {}", frames.end - 1, file.display()),
    });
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
    let steps =
        scene.0.plan.steps.iter().filter(|step| arguments.pass.is_none_or(|wanted| wanted == step.number));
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

fn adapters(choice: &AdapterChoice) -> Outcome {
    let lines = choice.list();
    lines.iter().for_each(say);
    if lines.is_empty() { Err(choice.none_found().into()) } else { Ok(()) }
}
