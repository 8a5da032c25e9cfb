//! The warning about NaN in an export, with the `grimoire probe` command that finds its cause.

use std::path::Path;

use grimoire_diagnostics::{Diagnostic, Sources, Span, shell_word};
use grimoire_media::colour::Colorspace;
use grimoire_media::decode::InputFile;

use super::Job;
use super::nan_check::FoundNan;
use crate::app::advice::flag_for;
use crate::app::code;
use crate::build::{BuildOptions, LoadOptions, Scene, Status};
use crate::render::{Clock, Inputs};
use crate::scene::Values;
use crate::scene::handle::DeckId;

/// A path as a command-line argument. A path that starts with a dash would be taken for an option.
fn path_argument(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.starts_with('-') { format!("./{text}") } else { text.into() }
}

/// The command-line arguments that load the scene again as it was loaded, with `show_values` on top.
fn loading_arguments(scene: &Scene, show_values: &Values) -> Vec<String> {
    let BuildOptions { load, input_files, input_colorspace, effects, .. } = scene.options();
    let LoadOptions {
        version,
        dialect,
        include_folders,
        defines,
        media_folders,
        values,
        texts,
        is_untrusted,
        keeps_alpha,
        // The command asks only for the permissions that this scene needs.
        allow: _,
        // No option of the command line sets these.
        allows_views: _,
        unsaved: _,
    } = load;
    let mut options = Vec::new();
    options.extend(version.map(|version| ("--gl", version.option_value())));
    options.extend(dialect.iter().map(|dialect| ("--dialect", dialect.clone())));
    options.extend(include_folders.iter().map(|folder| ("-I", path_argument(folder))));
    options.extend(media_folders.iter().map(|folder| ("--media", path_argument(folder))));
    options.extend(defines.iter().map(|(name, value)| ("-D", format!("{name}={value}"))));
    // If a name has several values, the last one wins.
    for (name, numbers) in Values::from_iter(values.iter().cloned().chain(show_values.clone())) {
        let numbers: Vec<_> = numbers.iter().map(f64::to_string).collect();
        options.push(("--set", format!("{name}={}", numbers.join(","))));
    }
    for (name, text) in texts.iter().filter(|(name, _)| values.iter().all(|(other, _)| other != name)) {
        options.push(("--set", format!("{name}={text}")));
    }
    options.extend(effects.iter().map(|effect| ("--effect", path_argument(effect))));
    for InputFile { name, path, .. } in input_files {
        let prefix = name.as_ref().map_or(String::new(), |name| format!("{name}="));
        options.push(("--input", prefix + &path_argument(path)));
    }
    if *input_colorspace == Colorspace::Raw && !input_files.is_empty() {
        options.push(("--colorspace", "raw".into()));
    }
    let mut words: Vec<_> = options.into_iter().flat_map(|(flag, value)| [flag.into(), value]).collect();
    let allowed: Vec<_> = scene.needs().into_iter().filter(|need| need.status == Status::Allowed).collect();
    if !allowed.is_empty() {
        words.extend(flag_for(allowed).split(' ').map(String::from));
    }
    words.extend(is_untrusted.then(|| "--untrusted".into()));
    words.extend(keeps_alpha.then(|| "--alpha".into()));
    words
}

/// A frame of a scene, as the probe's options can state it.
struct ProbedFrame<'a> {
    number: u64,
    clock: Clock,
    values: &'a Values,
}

fn warning_with_command(found: &FoundNan, probed: ProbedFrame, job: &Job, max_side: u32) -> Diagnostic {
    let FoundNan { frame, scene, deck, .. } = found;
    let divisor = job.size[0].max(job.size[1]).div_ceil(max_side);
    let [width, height] = job.size.map(|side| (side / divisor).max(1));
    let file = shell_word(&path_argument(scene.file()));
    let mut command =
        format!("grimoire probe {file} --nan --frame {} --size {width}x{height}", probed.number);
    let Clock { start, rate, date } = probed.clock;
    if rate != Clock::default().rate {
        command += &format!(" --fps {rate}");
    }
    if start != 0.0 {
        command += &format!(" --start {start}");
    }
    if date != Clock::default().date {
        command += &format!(" --date {date}");
    }
    for word in loading_arguments(scene, probed.values).iter().chain(&job.device_arguments) {
        command += &format!(" {}", shell_word(word));
    }
    let whose = match *deck {
        DeckId::ROOT => String::new(),
        deck => format!(" of the deck `{}`", scene.plan().decks[deck].name),
    };
    let message = format!("NaN reaches the screen{whose} in frame {frame}, and most often shows as black");
    Diagnostic::warning(code::NAN, message)
        .note(format!("`{command}` names the operation that made it"))
        .hint((divisor > 1).then_some("the probe cannot draw in parts, so that size is smaller, and may miss the NaN"))
        .hint((job.sampling.count > 1).then_some("the probe looks at the centres of pixels at the frame's own time, and so misses a NaN that only other samples meet"))
}

/// The warning for a scene. `max_side` is the side of the adapter's largest texture.
pub fn nan_in_scene(found: &FoundNan, job: &Job, max_side: u32) -> Diagnostic {
    let probed = ProbedFrame { number: found.frame, clock: job.clock, values: &Values::new() };
    warning_with_command(found, probed, job, max_side)
}

/// In each text of a take's scene, the first line that the file on the disk does not have in that place.
fn lines_edited_since(scene: &Scene) -> Vec<Span> {
    let recorded = scene.sources();
    let mut on_disk = Sources::default();
    on_disk.allowed = recorded.allowed.clone();
    let mut lines = Vec::new();
    for file in recorded.users_files() {
        let Some(Ok(today)) = recorded[file].path.as_ref().map(|path| on_disk.read(path)) else { continue };
        let mut todays_lines = on_disk[today].text.lines();
        if let Some(index) = recorded[file].text.lines().position(|line| todays_lines.next() != Some(line)) {
            lines.push(recorded.line_span(file, index + 1));
        }
    }
    lines
}

/// The warning for a take. `inputs` are those that the show gave the scene in that frame.
pub fn nan_in_take(found: &FoundNan, inputs: &Inputs, job: &Job, max_side: u32) -> Diagnostic {
    let number = inputs.frame.number;
    // With this start, the probe's frame has both the number and the time that it had in the show.
    let start = ((inputs.frame.time - number as f64 / job.clock.rate) * 1e9).round() / 1e9;
    let probed = ProbedFrame { number, clock: Clock { start, ..job.clock }, values: &inputs.values };
    let mut warning = warning_with_command(found, probed, job, max_side).note(
        "the probe reads today's files, and has neither the show's mouse and keys nor its earlier values",
    );
    for line in lines_edited_since(&found.scene) {
        warning = warning.label(line, "the show had this line, and today's file differs");
    }
    warning
}
