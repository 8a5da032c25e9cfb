//! `grimoire probe`: watches values, finds NaNs and counts loop iterations. The work is in [`crate::app::probe`].

use std::path::Path;

use grimoire_diagnostics::{Diagnostic, folder_of};
use grimoire_media::encode::{PictureSettings, save};
use grimoire_media::files::{Protection, create_folder};
use image::DynamicImage;
use serde::Serialize;

use super::Outcome;
use super::arguments::Probe;
use super::console::{exit_for_wrong_usage, mention, progress_bar, say, say_json, say_report, tell};
use super::main_loop::with_devices;
use super::permissions::{require, with_remembered};
use super::rendering::examine;
use crate::Result;
use crate::app::probe::{Cost, FRAMES_SEARCHED, Look, Nan, ProbeLocation, Session, Setting, WrittenLine};
use crate::build::LoadOptions;
use crate::render::Clock;
use crate::render::gpu::{Gpu, RenderOptions};

/// What the user asks the probe for.
struct Questions {
    lines: Vec<WrittenLine>,
    limit: u32,
    seeks_nan: bool,
    counts: bool,
}

/// The probe's results, in the shape of `--json`.
#[derive(Serialize)]
struct Answers {
    format_version: u32,
    size: [u32; 2],
    frame: Option<u64>,
    pixel: Option<[u32; 2]>,
    #[serde(flatten)]
    look: Look,
    nan: Option<Nan>,
    cost: Option<Cost>,
}

fn answer(session: &mut Session, questions: &Questions) -> Result<Answers> {
    let look = match session.spot {
        Some(spot) => session.look(spot, &questions.lines, questions.limit)?,
        None => Look::default(),
    };
    if session.spot.is_some() || !questions.seeks_nan {
        session.frame.get_or_insert(0);
    }
    let is_spoilt = look.colour.iter().flat_map(|colour| colour.numbers()).any(|number| !number.is_finite());
    let nan = if questions.seeks_nan || is_spoilt { session.find_nan()? } else { None };
    let cost = questions.counts.then(|| session.cost()).transpose()?;
    Ok(Answers {
        format_version: 1,
        size: session.size(),
        frame: session.frame,
        pixel: session.spot,
        look,
        nan,
        cost,
    })
}

fn print(session: &Session, questions: &Questions, answers: &Answers) {
    if let Some(spot) = session.spot {
        say(format!("{}\n{}", session.describe(session.frame.unwrap_or(0), spot), answers.look).trim_end());
    }
    match (&answers.nan, session.frame) {
        (Some(nan), _) => say_report(&nan.report),
        (None, _) if !questions.seeks_nan => {}
        (None, Some(_)) if session.spot.is_some() => say("no NaN or infinity reaches the output there"),
        (None, Some(frame)) => say(format_args!("no NaN or infinity reaches an output in frame {frame}")),
        (None, None) => say(format_args!(
            "no NaN or infinity reaches an output in the first {FRAMES_SEARCHED} frames; `--frame` looks at another"
        )),
    }
    if let Some(cost) = &answers.cost {
        say(cost.to_string().trim());
    }
}

fn write_heat_map(cost: &Cost, path: &Path) -> Result<(), Diagnostic> {
    let Some(heat) = &cost.heat else {
        return Err(Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            "there is no heat map, since no pass that was counted has pixels of its own",
        ));
    };
    create_folder(folder_of(path))?;
    save(DynamicImage::from(heat.picture()).into(), path, &PictureSettings::QUICK_PNG)?;
    mention(&format!("wrote {}, in which black is no turns and white is {}", path.display(), heat.most));
    Ok(())
}

pub fn probe(arguments: Probe) -> Outcome {
    let is_png =
        |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    if arguments.out.as_deref().is_some_and(|path| !is_png(path)) {
        exit_for_wrong_usage(Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            "a heat map is a `.png` file",
        ));
    }
    let input_files = examine(&arguments.inputs.input)?;
    let size = arguments.size.or(input_files.iter().find_map(|input| input.facts.size));
    let rate = arguments.fps.or(input_files.iter().find_map(|input| input.facts.rate));
    let sample = arguments.sample.map(|sample| ProbeLocation::Sample(sample.into()));
    let setting = Setting {
        load: with_remembered(
            &arguments.scene,
            LoadOptions {
                input_files,
                input_colorspace: arguments.inputs.colorspace.unwrap_or_default(),
                keeps_alpha: arguments.alpha,
                ..arguments.load.into()
            },
        ),
        path: arguments.scene,
        render: arguments.device.options(size.unwrap_or(RenderOptions::default().size)),
        clock: Clock {
            start: arguments.start,
            date: arguments.date,
            rate: rate.unwrap_or(Clock::default().rate),
        },
        frame: arguments.frame.map(u64::from),
        pass: arguments.pass,
        spot: arguments
            .pixel
            .map(ProbeLocation::Pixel)
            .or(arguments.vertex.map(ProbeLocation::Vertex))
            .or(sample),
    };
    let questions = Questions {
        lines: arguments.watch,
        limit: arguments.limit,
        seeks_nan: arguments.nan,
        counts: arguments.cost,
    };
    let bar = progress_bar("frames");
    let progress = |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    };
    let mut session = Session::open(&setting, || Gpu::open(&arguments.device.adapter.into()), &progress)?;
    let scene = session.whole.clone();
    tell(scene.warnings());
    tell(&require(&scene, &setting.path)?);
    if let Some(path) = &arguments.out {
        Protection::new(scene.input_files(), arguments.overwrite).check_named(path)?;
    }
    let answers = with_devices([&scene], || answer(&mut session, &questions));
    bar.finish_and_clear();
    let answers = answers?;
    if arguments.json {
        say_json(&answers);
    } else {
        print(&session, &questions, &answers);
    }
    if let Some((cost, path)) = answers.cost.as_ref().zip(arguments.out) {
        write_heat_map(cost, &path)?;
    }
    Ok(())
}
