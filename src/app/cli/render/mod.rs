//! `grimoire render`: turns the arguments into an export job, and runs it. The work is in [`crate::app::export`].
//!
//! Start at [`render`]. `job` reads the arguments, and `command` loads the scene and exports it. `batch` and `variants`
//! each make a `series` of exports, and `sheet` makes a contact sheet.

mod batch;
mod command;
mod job;
mod series;
mod sheet;
mod variants;

use std::sync::Arc;

use grimoire_diagnostics::Report;

use super::arguments::RenderArguments;
use super::console::{FineBar, exit_at_once, exit_for_wrong_usage, is_interrupted, mention, say, tell};
use crate::Result;
use crate::app::export::{Activity, Job, batch_items};
use batch::render_batch;
use command::RenderCommand;
use job::{is_sheet_alone, job_of, references_of};

pub use command::examine;

pub fn render(arguments: RenderArguments) -> Result<()> {
    if let Some(list) = &arguments.variants.draw_cells {
        return sheet::draw_listed_cells(list, &arguments);
    }
    let references = references_of(&arguments)?;
    let scene = arguments.scene.clone().unwrap_or(".".into());
    let mut command = RenderCommand::new(&arguments, &scene, references.as_ref(), Arc::default());
    let job = job_of(&arguments, references, command.defaults())
        .unwrap_or_else(|mistake| exit_for_wrong_usage(mistake));
    let outcome = run(&mut command, job, &arguments);
    if let Err(report) = &outcome
        && is_interrupted()
    {
        // Closing the device would wait for the frame that it is drawing.
        tell(report);
        exit_at_once(1);
    }
    outcome
}

fn run(command: &mut RenderCommand, mut job: Job, arguments: &RenderArguments) -> Result<()> {
    if is_sheet_alone(arguments) {
        return sheet::render_sheet(&job, arguments);
    }
    if !arguments.variants.vary.is_empty() {
        return variants::render_variants(command, &job, arguments);
    }
    let inputs = &arguments.inputs.input;
    if let Some(index) = inputs.iter().position(|input| input.path.is_dir()) {
        let batch_items = batch_items(&inputs[index].path, &job, arguments.format)?;
        return render_batch(command, batch_items, inputs, index, &job.path);
    }
    let written = if let Some(path) = &arguments.take {
        let take = command.open_take(&mut job, path, arguments.scene.as_deref())?;
        tell(&Report::default().with(take.warnings.clone()));
        command.end_on_interrupt();
        with_bar(|tell, progress| command.export_take(&job, &take, tell, progress))?
    } else {
        let (scene, warnings) = command.load(&mut job, examine(inputs)?)?;
        tell(&warnings);
        command.end_on_interrupt();
        with_bar(|tell, progress| command.export(&job, &scene, tell, progress))?
    };
    command.list_page_contents();
    if let Some(references) = &job.references {
        say(format_args!("{} as in {}", job.describe(written), references.path().display()));
    } else if job.kind.is_stream() {
        mention(&format!("wrote {} to standard output", job.describe(written)));
    } else {
        say(format_args!("wrote {} to {}", job.describe(written), job.path.display()));
    }
    Ok(())
}

fn with_bar<T>(work: impl FnOnce(&(dyn Fn(&Report) + Sync), &(dyn Fn(Activity, f64, u64) + Sync)) -> T) -> T {
    let bar = FineBar::new();
    let progress = |activity, done, total| {
        bar.set(done, total, if activity == Activity::Drawing { "frames drawn" } else { "frames encoded" });
    };
    work(&|report| bar.tell(report), &progress)
}
