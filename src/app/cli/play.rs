//! `grimoire` with no command: plays scenes in a window. The work is in [`live`].

use grimoire_diagnostics::Diagnostic;
use grimoire_diagnostics::code::LIMIT_EXCEEDED;

use super::arguments::{PerformingArguments, PlayArguments};
use super::console::{exit_at_once, mention, on_interrupt, tell};
use super::load;
use super::render::examine;
use crate::Result;
use crate::app::live;
use crate::build::{BuildOptions, Loader};
use crate::render::Clock;
use crate::render::gpu::{RenderOptions, RunOptions};
use crate::scene::main_file;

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
    let PerformingArguments { osc, midi, output, send, take, transition, fade } = arguments.performing;
    if arguments.scenes.len() > live::MAX_SCENES {
        return Err(Diagnostic::error(
            LIMIT_EXCEEDED,
            format!("a set can have at most {} scenes", live::MAX_SCENES),
        )
        .into());
    }
    let input_colorspace = arguments.inputs.colorspace.unwrap_or_default();
    let build = BuildOptions { awaits_media: true, input_files, input_colorspace, ..arguments.load.into() };
    let size_of_scene = Loader::new(&arguments.scenes[0], &build).render_defaults().size;
    let size = window_size([arguments.width, arguments.height], size_of_scene);
    let options = live::Options {
        build,
        run: RunOptions { prepares_culled_passes: true, ..arguments.device.options(size).into() },
        adapter: arguments.device.adapter.into(),
        scenes: arguments.scenes,
        fade_seconds: fade.unwrap_or(if transition.is_some() { 1.0 } else { 0.0 }),
        transition,
        osc,
        midi,
        output,
        send,
        take,
        scale: arguments.scale,
        fixed_rate: arguments.fps.flatten().or(arguments.record.then_some(Clock::default().rate)),
        start: arguments.start,
        records: arguments.record,
        is_full_screen: arguments.fullscreen,
        tell,
        mention,
        exit_at_once,
    };
    // A missing path is a typo, so fail now. Other errors open the window, and wait for an edit to fix them.
    for path in options.scenes.iter().chain(&options.transition).filter(|path| !main_file(path).exists()) {
        load(path, &options.build)?;
    }
    live::play(options, on_interrupt)
}
