//! Tells of NaN on the screen, which would otherwise be black without a word.

use std::path::Path;

use grimoire_diagnostics::{Diagnostic, shell_word};
use grimoire_glsl::instrument::frame_with_nan;
use grimoire_media::colour::Colorspace;
use grimoire_media::decode::InputFile;

use super::Job;
use crate::build::{LoadOptions, Scene, Status, flag_for};
use crate::render::{Clock, Renderer};

/// A look at a trace waits for the device, so looks become rarer, and then come at this interval of frames.
const LONGEST_INTERVAL: u64 = 1024;

#[derive(Default)]
pub struct Alarm {
    frames: u64,
    has_rung: bool,
}

/// A path that starts with a dash would be taken for an option.
fn path_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.starts_with('-') { format!("./{text}") } else { text.into() }
}

/// The options that load the scene again as it was loaded. For a deck, they are the deck's own.
fn loading_words(scene: &Scene) -> Vec<String> {
    let LoadOptions {
        version,
        dialect,
        include_folders,
        defines,
        media_folders,
        values,
        is_untrusted,
        keeps_alpha,
        input_files,
        input_colorspace,
        // Only what this scene needs is asked for.
        allow: _,
        answers: _,
        // No option of the command line sets these.
        values_from_scene: _,
        allows_views: _,
        unsaved: _,
        is_only_looking: _,
        lists_needs: _,
        awaits_media: _,
        is_transition: _,
        allowed_paths: _,
        own_folders: _,
        probe: _,
    } = scene.options();
    let mut options = Vec::new();
    options.extend(version.map(|version| ("--gl", version.option_value())));
    options.extend(dialect.iter().map(|dialect| ("--dialect", dialect.clone())));
    options.extend(include_folders.iter().map(|folder| ("-I", path_word(folder))));
    options.extend(media_folders.iter().map(|folder| ("--media", path_word(folder))));
    options.extend(defines.iter().map(|(name, value)| ("-D", format!("{name}={value}"))));
    for (name, numbers) in values {
        let numbers: Vec<_> = numbers.iter().map(f64::to_string).collect();
        options.push(("--set", format!("{name}={}", numbers.join(","))));
    }
    for InputFile { name, path, .. } in input_files {
        let prefix = name.as_ref().map_or(String::new(), |name| format!("{name}="));
        options.push(("--input", prefix + &path_word(path)));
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

fn warning(job: &Job, renderer: &Renderer, frame: u64) -> Diagnostic {
    let size = renderer.runner.options().size;
    let divisor = size[0].max(size[1]).div_ceil(renderer.runner.gpu().max_side);
    let [width, height] = size.map(|side| (side / divisor).max(1));
    let scene = shell_word(&path_word(renderer.scene().file()));
    let mut command = format!("grimoire probe {scene} --nan --frame {frame} --size {width}x{height}");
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
    for word in loading_words(renderer.scene()).iter().chain(&job.device_arguments) {
        command += &format!(" {}", shell_word(word));
    }
    Diagnostic::warning(grimoire_diagnostics::code::TODO, format!("NaN reaches the screen in frame {frame}, and most often shows as black"))
        .note(format!("`{command}` names the operation that made it"))
        .hint((divisor > 1).then(|| "the probe cannot draw in parts, so that size is smaller, and may miss the NaN".into()))
        .hint((job.sampling.count > 1).then(|| {
            "the probe looks at the centres of pixels at the frame's own time, and so misses a NaN that only other samples meet".into()
        }))
}

impl Alarm {
    /// To be called after each frame that is drawn. It gives its warning once. `first_marked` is the outlet's.
    pub fn listen(
        &mut self,
        job: &Job,
        renderer: &Renderer,
        first_marked: Option<u64>,
        is_last: bool,
    ) -> Result<Option<Diagnostic>, Diagnostic> {
        self.frames += 1;
        if self.has_rung {
            return Ok(None);
        }
        let is_due =
            is_last || [1, 16, 128].contains(&self.frames) || self.frames.is_multiple_of(LONGEST_INTERVAL);
        let marked = first_marked.filter(|_| renderer.scene().plan().marks_nan());
        let mut found = marked.map(|frame| (renderer, frame));
        for member in renderer.family().into_iter().filter(|_| is_due) {
            let traced = member.read_traces()?.iter().find_map(|traced| frame_with_nan(&traced.words));
            found = found.or(traced.map(|frame| (member, frame)));
        }
        self.has_rung = found.is_some();
        Ok(found.map(|(member, frame)| warning(job, member, frame)))
    }
}
