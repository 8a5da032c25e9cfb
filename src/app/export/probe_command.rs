//! The warning about NaN in an export, with the `grimoire probe` command that finds its cause.

use std::path::Path;

use grimoire_diagnostics::{Diagnostic, shell_word};
use grimoire_media::colour::Colorspace;
use grimoire_media::decode::InputFile;

use super::Job;
use super::nan_check::FoundNan;
use crate::app::advice::flag_for;
use crate::app::code;
use crate::build::{BuildOptions, LoadOptions, Scene, Status};
use crate::render::Clock;

/// A path as a command-line argument. A path that starts with a dash would be taken for an option.
fn path_argument(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.starts_with('-') { format!("./{text}") } else { text.into() }
}

/// The command-line arguments that load the scene again as it was loaded.
fn loading_arguments(scene: &Scene) -> Vec<String> {
    let BuildOptions { load, input_files, input_colorspace, .. } = scene.options();
    let LoadOptions {
        version,
        dialect,
        include_folders,
        defines,
        media_folders,
        values,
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
    for (name, numbers) in values {
        let numbers: Vec<_> = numbers.iter().map(f64::to_string).collect();
        options.push(("--set", format!("{name}={}", numbers.join(","))));
    }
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

fn headline(frame: u64) -> Diagnostic {
    Diagnostic::warning(
        code::NAN,
        format!("NaN reaches the screen in frame {frame}, and most often shows as black"),
    )
}

/// The warning for a take, whose values, edits and times the probe cannot replay.
pub fn nan_in_take(FoundNan { frame, scene }: &FoundNan) -> Diagnostic {
    let file = shell_word(&path_argument(scene.file()));
    let note = format!(
        "`grimoire probe {file} --nan` looks for it in that scene, with today's files and not with the show's values"
    );
    headline(*frame).note(note)
}

/// The warning for a scene. `max_side` is the side of the adapter's largest texture.
pub fn nan_in_scene(FoundNan { frame, scene }: &FoundNan, job: &Job, max_side: u32) -> Diagnostic {
    let divisor = job.size[0].max(job.size[1]).div_ceil(max_side);
    let [width, height] = job.size.map(|side| (side / divisor).max(1));
    let file = shell_word(&path_argument(scene.file()));
    let mut command = format!("grimoire probe {file} --nan --frame {frame} --size {width}x{height}");
    let Clock { start, rate, date } = job.clock;
    if rate != Clock::default().rate {
        command += &format!(" --fps {rate}");
    }
    if start != 0.0 {
        command += &format!(" --start {start}");
    }
    if date != Clock::default().date {
        command += &format!(" --date {date}");
    }
    for word in loading_arguments(scene).iter().chain(&job.device_arguments) {
        command += &format!(" {}", shell_word(word));
    }
    headline(*frame)
        .note(format!("`{command}` names the operation that made it"))
        .hint((divisor > 1).then(|| "the probe cannot draw in parts, so that size is smaller, and may miss the NaN".into()))
        .hint((job.sampling.count > 1).then(|| {
            "the probe looks at the centres of pixels at the frame's own time, and so misses a NaN that only other samples meet".into()
        }))
}
