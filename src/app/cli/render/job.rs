//! Turns the arguments of `grimoire render` into a job, and refuses those that do not go together.

use std::io::IsTerminal;
use std::path::PathBuf;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::colour::Colorspace;
use grimoire_media::encode::{Metadata, PictureFormat};

use crate::app::cli::arguments::RenderArguments;
use crate::app::code;
use crate::app::export::sink::Tolerance;
use crate::app::export::{
    Destination, Job, OutputKind, References, Supersampling, Variant, folder_of_template,
};
use crate::render::Clock;
use crate::render::gpu::RenderOptions;
use crate::scene::RenderDefaults;

pub fn references_of(arguments: &RenderArguments) -> Result<Option<References>, Diagnostic> {
    let comparing = &arguments.comparing;
    let tolerance = Tolerance { levels: comparing.tolerance, outliers: comparing.outliers };
    let open = |path: &PathBuf| References::open(path, tolerance, arguments.frames.is_none());
    comparing.compare.as_ref().map(open).transpose()
}

fn output_of(
    arguments: &RenderArguments,
    references: Option<&References>,
) -> Result<Destination, Diagnostic> {
    let Some(references) = references else {
        return Destination::of(
            arguments.out.as_ref().expect("one of the two options is required"),
            arguments.format,
        );
    };
    if let Some(path) = &arguments.out
        && !matches!(
            Destination::of(path, arguments.format)?,
            Destination { kind: OutputKind::Folder(_), names: None, .. }
        )
    {
        return Err(Diagnostic::error(
            code::WRONG_USAGE,
            "with `--compare`, `--out` is a folder for the differences",
        ));
    }
    let format = arguments.format.unwrap_or(references.format);
    let kind =
        if references.range().is_some() { OutputKind::Folder(format) } else { OutputKind::Picture(format) };
    Ok(Destination {
        kind,
        path: arguments.out.clone().unwrap_or_else(|| references.default_folder()),
        names: None,
    })
}

pub fn colorspace_of(arguments: &RenderArguments, references: Option<&References>) -> Colorspace {
    arguments
        .inputs
        .colorspace
        .or(references.and_then(|references| references.colorspace))
        .unwrap_or_default()
}

/// Whether the output keeps its alpha. `None` lets the input decide.
pub fn keeps_alpha(arguments: &RenderArguments, references: Option<&References>) -> Option<bool> {
    let colorspace = colorspace_of(arguments, references);
    match references {
        _ if arguments.alpha || arguments.no_alpha => Some(arguments.alpha),
        Some(references) if !references.has_alpha => Some(false),
        // Premultiplied colours cannot be compared without their alpha.
        Some(references) if references.format.is_exr() && colorspace != Colorspace::Raw => Some(true),
        _ => None,
    }
}

/// The samples that the user states, or else the scene. A sound file has none.
fn sampling_of(arguments: &RenderArguments, kind: OutputKind, of_scene: RenderDefaults) -> Supersampling {
    let of_scene = if kind == OutputKind::Wave { RenderDefaults::default() } else { of_scene };
    let count = arguments.samples.or(of_scene.samples).unwrap_or(1);
    let usual_shutter = if count > 1 { of_scene.shutter } else { None };
    Supersampling { count, shutter: arguments.shutter.or(usual_shutter).unwrap_or(0.0) }
}

fn mistake_with_buffers(arguments: &RenderArguments, job: &Job) -> Option<&'static str> {
    let format = job.kind.picture_format();
    match arguments.buffer.len() {
        0 => None,
        _ if job.kind == OutputKind::Wave => Some("`--buffer` is for pictures, and a WAV file has none"),
        _ if job.kind == OutputKind::Page => Some("`--buffer` is for pictures, and a page shows the screen"),
        2.. if !format.is_some_and(PictureFormat::is_exr) => {
            Some("only an EXR can hold several `--buffer`s, as its layers")
        }
        _ if job.loop_fade_seconds > 0.0 && format.is_some_and(PictureFormat::holds_floats) => {
            Some("`--loop-fade` would change the numbers of a `--buffer` in an EXR or an .npy file")
        }
        _ => None,
    }
}

fn mistake_with_variants(arguments: &RenderArguments, job: &Job, has_batch: bool) -> Option<&'static str> {
    let varies = !arguments.variants.vary.is_empty();
    let is_picture = matches!(job.kind, OutputKind::Picture(format) if format != PictureFormat::Npy);
    if (varies || arguments.variants.sheet) && (has_batch || job.kind.is_stream()) {
        Some("`--vary` and `--sheet` take no folder as an `--input`, and write no stream")
    } else if arguments.variants.sheet && !is_picture {
        Some("`--sheet` needs a `.png`, `.jpg`, `.tif` or `.exr` file to write")
    } else if is_sheet_alone(arguments) && job.skips_existing {
        Some("`--skip-existing` cannot continue a sheet")
    } else {
        None
    }
}

/// Whether the command writes a sheet, and no file for each variant.
pub fn is_sheet_alone(arguments: &RenderArguments) -> bool {
    let is_template = arguments.out.as_deref().and_then(folder_of_template).is_some();
    arguments.variants.sheet && (arguments.variants.vary.is_empty() || !is_template)
}

/// `of_scene` is what the scene says about its export.
pub fn job_of(
    arguments: &RenderArguments,
    references: Option<References>,
    of_scene: RenderDefaults,
) -> Result<Job, Diagnostic> {
    let batches = arguments.inputs.input.iter().filter(|input| input.path.is_dir()).count();
    if batches > 0 && references.is_some() {
        return Err(Diagnostic::error(
            code::WRONG_USAGE,
            "`--compare` is for frames, so no `--input` can be a folder",
        ));
    }
    let Destination { kind, path, names } = output_of(arguments, references.as_ref())?;
    let job = Job {
        kind,
        path,
        names,
        size: of_scene.size.unwrap_or(RenderOptions::default().size),
        clock: Clock { start: arguments.start, date: arguments.date, ..Clock::default() },
        frames: arguments.frames.clone().or_else(|| references.as_ref()?.range()),
        warm_up_seconds: arguments.warm_up.or(of_scene.warm_up).unwrap_or(0.0),
        loop_fade_seconds: arguments.loop_fade,
        buffer_size: None,
        variant: Variant::default(),
        shard: arguments.shard,
        skips_existing: arguments.skip_existing,
        overwrites: arguments.overwrite,
        keeps_alpha: keeps_alpha(arguments, references.as_ref()).unwrap_or(false),
        colorspace: colorspace_of(arguments, references.as_ref()),
        metadata: Metadata::NONE,
        may_pad: arguments.size.is_none(),
        compression: arguments.compression,
        quality: arguments.quality,
        dpi: arguments.dpi,
        sampling: sampling_of(arguments, kind, of_scene),
        tile_side: arguments.tile,
        is_in_batch: false,
        references,
        device_arguments: arguments.device.words(),
    };
    if batches > 1 {
        return Err(Diagnostic::error(code::WRONG_USAGE, "only one `--input` can be a folder"));
    }
    if batches == 1 && (!matches!(job.kind, OutputKind::Folder(_)) || job.names.is_some()) {
        let error = Diagnostic::error(code::WRONG_USAGE, "a folder of pictures needs a folder to write to");
        return Err(
            error.note("to play them as a clip, name them by a pattern, as in `--input frames/%04d.png`")
        );
    }
    if job.kind == OutputKind::Page && arguments.take.is_some() {
        let error =
            Diagnostic::error(code::WRONG_USAGE, "a page plays a scene live, so it cannot hold a `--take`");
        return Err(error.note("write the take to an `.mp4` or a `.webm` file"));
    }
    if job.kind.is_stream() && std::io::stdout().is_terminal() {
        let error = Diagnostic::error(
            code::WRONG_USAGE,
            "`--out -` writes a movie, and standard output is a terminal",
        );
        return Err(error.note("send it to a program, as in `--out - | ffmpeg -i - out.mkv`"));
    }
    if let Some(mistake) =
        mistake_with_buffers(arguments, &job).or(mistake_with_variants(arguments, &job, batches > 0))
    {
        return Err(Diagnostic::error(code::WRONG_USAGE, mistake));
    }
    let mut checked = job.clone();
    // In a batch where each picture keeps its own format, `--quality` applies only to the JPEGs.
    if batches == 1 && arguments.format.is_none() {
        checked.quality = None;
    }
    // Variants are shared out and skipped as whole files.
    if !arguments.variants.vary.is_empty() {
        checked.shard = None;
        checked.skips_existing = false;
    }
    checked.check()?;
    Ok(job)
}
