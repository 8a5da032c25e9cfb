//! `grimoire` with no command: plays scenes in a window. The work is in [`live`].

use std::path::PathBuf;

use grimoire_diagnostics::Diagnostic;

use super::arguments::{PerformingArguments, PlayArguments};
use super::console::{exit_at_once, exit_for_wrong_usage, log_with_times, mention, on_interrupt, say, tell};
use super::load;
use super::render::examine;
use super::values::or_only_shader;
use crate::Result;
use crate::app::{code, live};
use crate::build::{BuildOptions, Loader};
use crate::render::Clock;
use crate::render::gpu::{RenderOptions, RunOptions};
use crate::scene::{is_folder_of_scenes, list_scenes, main_file};

/// How long each scene of a shuffled set plays, unless the user says.
const SHUFFLE_SECONDS: f64 = 30.0;

/// A side that the user has not stated gives the window the shape of the scene's size, if the scene has one.
fn window_size(stated: [Option<u32>; 2], of_scene: Option<[u32; 2]>) -> [u32; 2] {
    let usual = RenderOptions::default().size;
    let Some(shape @ [width, height]) = of_scene.map(|size| size.map(f64::from)) else {
        return [0, 1].map(|axis| stated[axis].unwrap_or(usual[axis]));
    };
    let scale = match stated {
        [Some(stated), _] => f64::from(stated) / width,
        [None, Some(stated)] => f64::from(stated) / height,
        [None, None] => f64::from(usual[0]) / width.max(height),
    };
    [0, 1].map(|axis| stated[axis].unwrap_or(((scale * shape[axis]).round() as u32).max(1)))
}

pub fn play(arguments: PlayArguments) -> Result<()> {
    let input_files = examine(&arguments.inputs.input)?;
    let PerformingArguments {
        osc,
        midi,
        output,
        send,
        take,
        transition,
        fade,
        advance,
        shuffle,
        kiosk,
        serve_trials,
    } = arguments.performing;
    if arguments.record && arguments.scale.is_none() {
        let message =
            "`--record` draws every frame however long it takes, so it has no use for `--scale auto`";
        exit_for_wrong_usage(Diagnostic::error(code::WRONG_USAGE, message));
    }
    let advance = advance.or(shuffle.then_some(SHUFFLE_SECONDS));
    // A short turn is not all fade.
    let fade_of_advance = advance.map(|seconds| (seconds / 4.0).min(1.0));
    let input_colorspace = arguments.inputs.colorspace.unwrap_or_default();
    let build = BuildOptions { awaits_media: true, input_files, input_colorspace, ..arguments.load.into() };
    let size_of_scene =
        Loader::new(&or_only_shader(arguments.scenes[0].clone()), &build).render_defaults().size;
    let size = window_size([arguments.width, arguments.height], size_of_scene);
    let options = live::Options {
        build,
        run: RunOptions { prepares_culled_passes: true, ..arguments.device.options(size).into() },
        adapter: arguments.device.adapter.into(),
        scenes: arguments.scenes,
        fade_seconds: fade.or(fade_of_advance).unwrap_or(if transition.is_some() { 1.0 } else { 0.0 }),
        transition,
        osc,
        midi,
        output,
        send,
        take,
        scale: arguments.scale.map_or(live::Scale::Auto, live::Scale::Fixed),
        fixed_rate: arguments.fps.flatten().or(arguments.record.then_some(Clock::default().rate)),
        start: arguments.start,
        records: arguments.record,
        is_full_screen: arguments.fullscreen,
        is_kiosk: kiosk,
        advance,
        shuffles: shuffle,
        tell,
        mention,
        exit_at_once,
    };
    if serve_trials {
        return live::serve_trials(&options, say);
    }
    if options.is_unattended() {
        log_with_times();
    }
    // A missing path is a typo, and so is a folder with no scenes, unless a kiosk is to wait for them. Other errors open the
    // window, and wait for an edit to fix them.
    let is_set = |path: &&PathBuf| {
        is_folder_of_scenes(path) && (kiosk || list_scenes(path).is_ok_and(|all| !all.is_empty()))
    };
    let scenes = options.scenes.iter().filter(|path| !is_set(path));
    for path in scenes.chain(&options.transition).filter(|path| !main_file(path).exists()) {
        load(path, &options.build)?;
    }
    live::play(options, on_interrupt)
}
