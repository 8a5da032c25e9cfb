//! `grimoire render --sheet`: both the command and the child process that draws its cells. The rest is in
//! [`crate::app::sheet`].

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use grimoire_diagnostics::code::UNREADABLE_FILE;
use grimoire_diagnostics::{Diagnostic, Report, count_of, describe_io, folder_of};
use grimoire_media::code::{OUTPUT_IS_INPUT, UNWRITABLE_FILE};
use grimoire_media::encode::{PictureFormat, PictureSettings, save};
use grimoire_media::files::{Protection, create_folder};
use image::DynamicImage;

use super::command::examine;
use super::{RenderCommand, job_of};
use crate::Result;
use crate::app::cli::arguments::RenderArguments;
use crate::app::cli::console::{FineBar, is_interrupted, on_interrupt, say, tell};
use crate::app::code;
use crate::app::export::{Job, OutputKind, Variation, is_own_picture, variants_of};
use crate::app::sheet::{
    Cell, CellDrawing, CellJob, CellMessage, CellPicture, Layout, check_cell_count, draw_cells, scenes_in,
};
use crate::scene::is_folder_of_scenes;

/// The longer side of a cell, unless the user states a size.
const USUAL_CELL_SIDE: f64 = 320.0;
const LABEL: &str = r#"{"sheet":true}"#;

fn thumbnail_size(size: [u32; 2]) -> [u32; 2] {
    let scale = USUAL_CELL_SIDE / f64::from(size[0].max(size[1]));
    size.map(|side| ((f64::from(side) * scale).round() as u32).max(1))
}

/// How many cells in a row differ only in the last variation.
fn group_of(variations: &[Variation]) -> usize {
    variations.last().map_or(1, |variation| variation.values.len())
}

fn save_sheet(cells: &[Cell], layout: &Layout, path: &Path, settings: PictureSettings) -> Result<()> {
    let sheet = DynamicImage::from(layout.draw(cells));
    let sheet = if settings.format.is_deep() {
        sheet.into_rgb32f().into()
    } else {
        DynamicImage::from(sheet.into_rgb8())
    };
    create_folder(folder_of(path))?;
    save(sheet.into(), path, &PictureSettings { label: Some(LABEL.into()), ..settings })?;
    say(format_args!("wrote a sheet of {} to {}", count_of(cells.len(), "cell"), path.display()));
    Ok(())
}

/// Refuses to replace a file that the user has not named, unless that file is an earlier sheet.
pub fn protect_unnamed(path: &Path, overwrites: bool) -> Result<(), Diagnostic> {
    Protection::new(Vec::new(), overwrites).check_unnamed(path, is_own_picture)
}

/// Saves a sheet of pictures of this size that have been rendered already.
pub fn save_thumbnails(cells: &[Cell], size: [u32; 2], variations: &[Variation], path: &Path) -> Result<()> {
    let layout = Layout::new(thumbnail_size(size).min(size), cells.len(), group_of(variations))?;
    save_sheet(cells, &layout, path, PictureSettings::QUICK_PNG)
}

/// The caption and the job of each cell. The pictures go into `folder`.
fn cell_jobs(arguments: &RenderArguments, size: [u32; 2], folder: &Path) -> Result<Vec<(String, CellJob)>> {
    let path = arguments.scene.clone().unwrap_or(".".into());
    let is_folder_of_scenes = is_folder_of_scenes(&path);
    let scenes = if is_folder_of_scenes { scenes_in(&path)? } else { vec![path] };
    let variants = variants_of(&arguments.variants.vary)?;
    check_cell_count(scenes.len() * variants.len())?;
    let mut cells = Vec::new();
    for scene in scenes {
        let name = scene.file_name().unwrap_or(scene.as_os_str()).to_string_lossy();
        for variant in &variants {
            let name: &str = if is_folder_of_scenes || variant.0.is_empty() { &name } else { "" };
            let caption = format!("{name}  {}", variant.caption()).trim().to_owned();
            let picture = folder.join(format!("{}.png", cells.len()));
            cells.push((caption, CellJob { scene: scene.clone(), variant: variant.clone(), size, picture }));
        }
    }
    Ok(cells)
}

/// Makes a sheet whose cells are drawn for the sheet alone.
pub fn render_sheet(job: &Job, arguments: &RenderArguments) -> Result<()> {
    let inputs = examine(&arguments.inputs.input)?.into_iter().map(|input| input.path);
    Protection::new(inputs, job.overwrites).check_named(&job.path)?;
    let temp = tempfile::tempdir().map_err(|error| {
        Diagnostic::error(UNWRITABLE_FILE, format!("cannot make a temporary folder: {}", describe_io(&error)))
    })?;
    let size = arguments.size.unwrap_or(thumbnail_size(job.size));
    let (captions, jobs): (Vec<_>, Vec<_>) = cell_jobs(arguments, size, temp.path())?.into_iter().unzip();
    let layout = Layout::new(size, jobs.len(), group_of(&arguments.variants.vary))?;
    let command_for = |list: &Path| -> std::io::Result<Command> {
        let mut command = Command::new(std::env::current_exe()?);
        let mut words: Vec<std::ffi::OsString> = std::env::args_os().skip(1).collect();
        let after_command = words.iter().position(|word| word == "render").map_or(0, |index| index + 1);
        words.splice(after_command..after_command, ["--draw-cells".into(), list.into()]);
        command.args(words);
        Ok(command)
    };
    let time_limit = Duration::from_secs_f64(arguments.variants.cell_timeout);
    let drawing = CellDrawing {
        command_for: &command_for,
        folder: temp.path(),
        time_limit,
        is_interrupted: &is_interrupted,
    };
    on_interrupt(Box::new(|| {}));
    let bar = FineBar::new();
    let mut cells = Vec::new();
    draw_cells(&jobs, &drawing, |index, picture| {
        let caption = captions[index].clone();
        bar.tell(&Report::default().with(warning_about(&caption, &picture)));
        bar.set((index + 1) as f64, jobs.len() as u64, "cells");
        cells.push(Cell { caption, picture });
    })?;
    drop(bar);
    let Job { compression, quality, dpi, .. } = *job;
    let format = job.kind.picture_format().expect("a sheet is a picture");
    save_sheet(
        &cells,
        &layout,
        &job.path,
        PictureSettings { format, compression, quality, dpi, ..PictureSettings::QUICK_PNG },
    )?;
    if !cells.iter().any(|cell| matches!(cell.picture, CellPicture::File(_))) {
        return Err(Diagnostic::error(code::CELL_FAILED, "no cell of the sheet has a picture").into());
    }
    Ok(())
}

fn warning_about(caption: &str, picture: &CellPicture) -> Option<Diagnostic> {
    let warning = match picture {
        CellPicture::File(_) => return None,
        CellPicture::Failed(cause) => {
            Diagnostic::error_with_notes(code::CELL_FAILED, &format!("`{caption}` has failed: {cause}"))
        }
        CellPicture::Slow(limit) => Diagnostic::error(
            code::CELL_FAILED,
            format!("`{caption}` took more than {} seconds", limit.as_secs_f64()),
        )
        .note("`--cell-timeout` allows more"),
    };
    Some(warning.into_warning())
}

/// The main function of the child process. `list` is a JSON file of [`CellJob`]s.
pub fn draw_listed_cells(list: &Path, arguments: &RenderArguments) -> Result<()> {
    let unreadable = |cause: String| {
        Diagnostic::error(UNREADABLE_FILE, format!("cannot read `{}`: {cause}", list.display()))
    };
    let text = std::fs::read(list).map_err(|error| unreadable(describe_io(&error)))?;
    let cells: Vec<CellJob> = serde_json::from_slice(&text).map_err(|error| unreadable(error.to_string()))?;
    let send = |message| say(serde_json::to_string::<CellMessage>(&message).expect("all keys are text"));
    let inputs = examine(&arguments.inputs.input)?;
    let mut scene = PathBuf::new();
    let mut command = RenderCommand::new(arguments, &scene, None, Arc::default());
    command.open_device()?;
    send(CellMessage::Opened);
    for cell in cells {
        let has_lost_device = command.open_device()?.check().is_err();
        if cell.scene != scene || has_lost_device {
            scene.clone_from(&cell.scene);
            let gpu = if has_lost_device { Arc::default() } else { command.device_slot() };
            command = RenderCommand::new(arguments, &scene, None, gpu);
        }
        command.set_size(cell.size);
        let sheet = job_of(arguments, None, command.defaults())?;
        let kind = OutputKind::Picture(PictureFormat::Png);
        let mut job = Job { path: cell.picture, kind, variant: cell.variant, quality: None, ..sheet.clone() };
        let drawn = command.load(&mut job, inputs.clone()).and_then(|(scene, warnings)| {
            tell(&warnings);
            Protection::new(scene.input_files(), true).check_is_no_input(&sheet.path)?;
            command.export(&job, &scene, &tell, &|_, _, _| {})
        });
        send(match drawn {
            Ok(_) => CellMessage::Drawn,
            Err(report) if report.diagnostics.iter().any(|error| error.code == OUTPUT_IS_INPUT) => {
                CellMessage::ReadsSheet(report.first_error())
            }
            Err(report) => CellMessage::Failed(report.first_error()),
        });
    }
    Ok(())
}
