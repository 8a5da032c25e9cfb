//! `grimoire` with no command: plays scenes in a window. The work is in [`live`].

use grimoire_diagnostics::Diagnostic;
use grimoire_diagnostics::code::LIMIT_EXCEEDED;

use super::arguments::{PerformingArguments, PlayArguments};
use super::console::{exit_at_once, mention, on_interrupt, tell};
use super::load;
use super::render::examine;
use crate::Result;
use crate::app::live;
use crate::build::BuildOptions;
use crate::render::Clock;
use crate::render::gpu::RunOptions;
use crate::scene::main_file;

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
    let options = live::Options {
        build: BuildOptions { awaits_media: true, input_files, input_colorspace, ..arguments.load.into() },
        run: RunOptions {
            prepares_culled_passes: true,
            ..arguments.device.options([arguments.width, arguments.height]).into()
        },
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
