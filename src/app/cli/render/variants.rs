//! `grimoire render --vary`: runs the scene once for each variant.

use std::collections::BTreeMap;
use std::path::Path;

use grimoire_diagnostics::Diagnostic;

use super::command::examine;
use super::series::Series;
use super::{RenderCommand, sheet};
use crate::Result;
use crate::app::cli::arguments::RenderArguments;
use crate::app::cli::console::exit_for_wrong_usage;
use crate::app::export::code::{FRAMES_OF_ANOTHER_RUN, OUTPUT_NAME_CLASH};
use crate::app::export::{Job, folder_of_template, jobs_of_variants, variants_of};
use crate::app::sheet::{Cell, CellPicture, check_cell_count};

fn refuse_name_of_sheet(jobs: &[Job], sheet: &Path) -> Result<(), Diagnostic> {
    let Some(job) = jobs.iter().find(|job| job.path.as_os_str().eq_ignore_ascii_case(sheet)) else {
        return Ok(());
    };
    let message = format!("`{}` and the sheet would both give `{}`", job.variant.caption(), sheet.display());
    Err(Diagnostic::error(OUTPUT_NAME_CLASH, message).note("add a word to the name in `--out`"))
}

/// Exports every variant in the job's shard, and carries on past a variant that fails.
pub fn render_variants(command: &mut RenderCommand, job: &Job, arguments: &RenderArguments) -> Result<()> {
    let template = arguments.out.as_deref().expect("`--vary` excludes `--compare`");
    let jobs = variants_of(&arguments.variants.vary)
        .and_then(|variants| jobs_of_variants(job, template, variants))
        .unwrap_or_else(|mistake| exit_for_wrong_usage(mistake));
    let folder = folder_of_template(template).unwrap_or(template.into());
    let sheet_path = arguments.variants.sheet.then(|| folder.join("sheet.png"));
    if let Some(path) = &sheet_path {
        check_cell_count(jobs.len())?;
        refuse_name_of_sheet(&jobs, path)?;
        sheet::protect_unnamed(path, job.overwrites)?;
    }
    let inputs = examine(&arguments.inputs.input)?;
    let mut series = Series::start(command, jobs.len(), "variant")?;
    let mut cells = BTreeMap::new();
    let mut size = job.size;
    let mut jobs = Vec::from_iter(jobs.into_iter().enumerate());
    if job.skips_existing {
        // The files of another run must stop this one before it adds any.
        jobs.sort_by_cached_key(|(_, job)| !job.path.exists());
    }
    for (index, mut job) in jobs {
        // A movie has no label to check, and has its name only once it is complete.
        let is_kept = job.skips_existing && job.kind.picture_format().is_none() && job.path.is_file();
        let outcome = match command.load(&mut job, inputs.clone()) {
            // A scene that does not load the first time is unlikely to load with other values.
            Err(report) if cells.is_empty() => return Err(report),
            Err(report) => Err(report),
            Ok(_) if is_kept => Ok(0),
            Ok((scene, warnings)) => series.export(command, &job, &scene, &warnings),
        };
        if let Err(report) = &outcome
            && report.diagnostics.iter().any(|error| error.is_error() && error.code == FRAMES_OF_ANOTHER_RUN)
        {
            return outcome.map(drop);
        }
        let caption = job.variant.caption();
        let picture = match &outcome {
            Ok(_) => CellPicture::File(job.path.clone()),
            Err(report) => CellPicture::Failed(report.first_error()),
        };
        series.finish_item(outcome, &caption)?;
        cells.insert(index, Cell { caption, picture });
        size = job.size;
    }
    let outcome = series.finish(if folder.as_os_str().is_empty() { ".".as_ref() } else { &folder });
    command.list_page_contents();
    if let Some(path) = sheet_path {
        sheet::save_thumbnails(&Vec::from_iter(cells.into_values()), size, &arguments.variants.vary, &path)?;
    }
    outcome
}
