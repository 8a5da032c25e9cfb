//! A benchmark's results, as a table and as JSON. The JSON is also the format of a baseline.

use std::fmt;
use std::path::Path;

use grimoire_diagnostics::{Diagnostic, Sources};
use serde::{Deserialize, Serialize};

use super::BenchOptions;
use super::statistics::{Ratio, TimingSummary};
use crate::app::code;
use crate::render::gpu::RenderOptions;

/// Later releases must still read every earlier version.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct BenchResults {
    pub format_version: u32,
    pub scene: String,
    pub adapter: String,
    pub size: [u32; 2],
    pub frames: usize,
    /// Passes were skipped in the frames in which they were up to date.
    #[serde(default)]
    pub skips_unchanged: bool,
    /// The optimiser was on. Results from before there was an optimiser do not say.
    #[serde(default)]
    pub optimizes: Option<bool>,
    /// Without timestamps, passes have no times, and a frame is timed from its submission to its end.
    pub has_timestamps: bool,
    /// Why there are no timestamps, if they were asked for.
    #[serde(default, rename = "timestamp_fault")]
    pub timestamp_error: Option<String>,
    pub compile_ms: CompileTimes,
    pub target_bytes: u64,
    pub frame_ms: TimingSummary,
    pub cpu_encode_ms: TimingSummary,
    pub uploads_ms: Option<TimingSummary>,
    pub passes: Vec<PassResults>,
    /// The name of the pass that takes longest, with its mipmaps.
    pub heaviest_pass: Option<String>,
    pub versus: Option<Box<Versus>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct CompileTimes {
    /// The time to read the files and compile them to validated modules.
    pub load: f64,
    pub pipelines: f64,
    /// Some drivers defer compiling until the first frame.
    pub first_frame: f64,
}

#[derive(Serialize, Deserialize)]
pub struct PassResults {
    /// The name of the deck that has the pass. Empty for the scene's own passes.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub deck: String,
    pub number: usize,
    pub name: String,
    /// The entry is a copy between textures, and not the user's pass of that number.
    #[serde(default)]
    pub is_copy: bool,
    pub is_run: bool,
    /// The name of the later pass whose times include this pass.
    #[serde(default)]
    pub merged_into: Option<String>,
    /// The one reason why the pass is not merged into the pass that reads it.
    #[serde(default)]
    pub not_merged: Option<String>,
    /// The pass's times include a preshader, which works out what is the same for all its pixels.
    #[serde(default)]
    pub has_preshader: bool,
    /// The number of timed frames in which none of the pass's inputs had changed.
    #[serde(default)]
    pub unchanged_frames: usize,
    /// The pass's fraction of the frame time, from 0 to 1.
    pub share: Option<f64>,
    pub gpu_ms: Option<TimingSummary>,
    /// The time to generate the mipmaps that the pass reads, and to copy depth buffers and images for it.
    pub mipmaps_ms: Option<TimingSummary>,
}

#[derive(Serialize, Deserialize)]
pub struct Versus {
    /// The other scene's frame time, divided by the first scene's.
    pub ratio: Option<Ratio>,
    pub other: BenchResults,
}

impl PassResults {
    pub fn total_ms(&self) -> Option<f64> {
        Some(self.gpu_ms?.median + self.mipmaps_ms.map_or(0.0, |mipmaps| mipmaps.median))
    }
}

impl BenchResults {
    pub fn read_baseline(path: &Path, settings: &BenchOptions) -> Result<Self, Diagnostic> {
        let RenderOptions { size, skips_unchanged, .. } = settings.render;
        let refuse = |cause: String| {
            Diagnostic::error(
                code::BAD_BASELINE,
                format!("cannot use `{}` as a baseline: {cause}", path.display()),
            )
        };
        let foreign =
            |error: serde_json::Error| refuse(error.to_string()).note("`grimoire bench --json` prints one");
        let mut sources = Sources::default();
        let file = sources.read(path).map_err(|cause| refuse(cause.to_string()))?;
        let document: serde_json::Value = serde_json::from_str(&sources[file].text).map_err(foreign)?;
        if document["format_version"].as_u64().is_some_and(|version| version > u64::from(FORMAT_VERSION)) {
            return Err(refuse("a later release of grimoire wrote it".into()));
        }
        let baseline: Self = serde_json::from_value(document).map_err(foreign)?;
        let [width, height] = baseline.size;
        if baseline.size != size {
            return Err(refuse(format!("it was measured at {width}x{height}"))
                .note(format!("give `--size {width}x{height}`")));
        }
        if baseline.skips_unchanged != skips_unchanged {
            let word = if baseline.skips_unchanged { "with" } else { "without" };
            return Err(refuse(format!("it was measured {word} `--skip-unchanged`")));
        }
        if baseline.optimizes == Some(!settings.optimizes()) {
            let word = if settings.optimizes() { "with" } else { "without" };
            return Err(refuse(format!("it was measured {word} `--no-optimize` or `--all-passes`")));
        }
        Ok(baseline)
    }

    fn write_optimizations(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut has_merges = false;
        for last in &self.passes {
            let merged = self
                .passes
                .iter()
                .filter(|pass| pass.merged_into.as_ref() == Some(&last.name) && !pass.is_copy);
            let names: Vec<_> = merged.map(|pass| pass.name.as_str()).collect();
            if !names.is_empty() {
                has_merges = true;
                writeln!(out, "Merged into {}: {}", last.name, names.join(", "))?;
            }
        }
        if has_merges {
            writeln!(out, "`--no-optimize` times each pass by itself.")?;
        }
        for pass in self.passes.iter().filter(|pass| pass.has_preshader) {
            writeln!(out, "Hoisted out of the pixels of {}: what depends only on uniforms", pass.name)?;
        }
        for pass in &self.passes {
            if let Some(reason) = &pass.not_merged {
                writeln!(out, "Not merged: {}, since {reason}", pass.name)?;
            }
        }
        Ok(())
    }

    fn write_unchanged(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut passes = self.passes.iter().filter(|pass| pass.unchanged_frames > 0).peekable();
        if passes.peek().is_none() {
            return Ok(());
        }
        let heading = match self.skips_unchanged {
            true => "Left out, since nothing that they read had changed:",
            false => "Drawn here, but left out by the window, an export and `--skip-unchanged`:",
        };
        writeln!(out, "{heading}")?;
        for PassResults { name, unchanged_frames, .. } in passes {
            writeln!(out, "  {name}, in {unchanged_frames} of {} frames", self.frames)?;
        }
        Ok(())
    }
}

impl fmt::Display for BenchResults {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { scene, adapter, size: [width, height], frames, compile_ms: compiled, .. } = self;
        writeln!(out, "{scene} at {width}x{height}, {frames} frames\n{adapter}\n")?;
        let mut rows: Vec<(&str, Result<TimingSummary, &str>)> =
            self.uploads_ms.iter().map(|&time| ("uploads", Ok(time))).collect();
        if self.has_timestamps {
            for pass in &self.passes {
                let cause = match pass.merged_into {
                    Some(_) => "merged",
                    None if pass.is_run => "left out",
                    None => "not run, since nothing reads it",
                };
                rows.push((&pass.name, pass.gpu_ms.ok_or(cause)));
                rows.extend(pass.mipmaps_ms.map(|time| ("  its mipmaps", Ok(time))));
            }
        }
        rows.push(("frame", Ok(self.frame_ms)));
        let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).max(14);
        let heading = if self.has_timestamps { "GPU time, ms" } else { "Time, ms" };
        writeln!(out, "{heading:width$}  {:>9} {:>9} {:>9} {:>6}", "median", "95th", "spread", "share")?;
        let columns =
            |TimingSummary { median, p95, spread, .. }| format!("{median:9.3} {p95:9.3} {spread:9.3}");
        for (name, time) in rows {
            let share = |time: TimingSummary| 100.0 * time.median / self.frame_ms.median;
            writeln!(
                out,
                "{name:width$}  {}",
                time.map_or_else(str::to_owned, |time| format!("{} {:5.0}%", columns(time), share(time)))
            )?;
        }
        writeln!(out, "{:width$}  {}\n", "CPU to encode", columns(self.cpu_encode_ms))?;
        if !self.has_timestamps {
            let cause = self.timestamp_error.as_deref().unwrap_or("there are no timestamps");
            writeln!(out, "Since {cause}, only whole frames are timed, by the CPU's clock.")?;
        }
        self.write_optimizations(out)?;
        self.write_unchanged(out)?;
        self.heaviest_pass.iter().try_for_each(|name| writeln!(out, "Heaviest: {name}"))?;
        let CompileTimes { load, pipelines, first_frame } = compiled;
        writeln!(
            out,
            "Compiling: {load:.1} ms to load, {pipelines:.1} ms for pipelines, {first_frame:.1} ms for the first frame"
        )?;
        write!(out, "Targets: {}", indicatif::HumanBytes(self.target_bytes))?;
        let Some(Versus { ratio, other }) = self.versus.as_deref() else { return Ok(()) };
        write!(out, "\n\n{other}")?;
        let Some(Ratio { median, low, high }) = ratio else {
            return write!(out, "\n\nA ratio takes at least {} timed frames.", Ratio::MIN_COUNT);
        };
        let name = &other.scene;
        write!(
            out,
            "\n\n{name} takes {median:.3} times as long as {scene} (95% interval: {low:.3} to {high:.3})"
        )
    }
}
