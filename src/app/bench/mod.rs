//! Times scenes for `grimoire bench`. Each frame finishes before the next begins, so that their times do not overlap.
//!
//! Start at [`measure`]. `statistics` summarises the timings, `results` prints them, `gate` fails a slowdown,
//! `contention` measures other load, and `trace` writes a timeline.

mod contention;
mod gate;
mod results;
mod statistics;
mod trace;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::Result;
use crate::build::Scene;
use crate::build::plan::{Merge, PassNode, Scope};
use crate::render::gpu::{Gpu, Pipelines, RenderOptions, RunOptions, TimedInterval, TimedWork, Untimed};
use crate::render::{Clock, Renderer, UNWATCHED};
use crate::scene::handle::NodeId;
use results::{CompileTimes, FORMAT_VERSION, PassResults, Versus};
use statistics::{Ratio, TimingSummary};

pub use contention::free_share;
pub use gate::GateVerdict;
pub use results::BenchResults;
pub use trace::{is_trace, trace};

pub struct BenchOptions {
    pub render: RenderOptions,
    pub warm_up_frames: u32,
    pub frames: u32,
    pub runs_culled_passes: bool,
    pub uses_timestamps: bool,
}

impl BenchOptions {
    pub fn optimizes(&self) -> bool {
        self.render.optimizes && !self.runs_culled_passes
    }
}

/// A loaded scene that is to be measured.
pub struct BenchScene {
    pub name: String,
    pub scene: Scene,
    pub load_time: Duration,
}

struct FrameTiming {
    started_ms: f64,
    encode_ms: f64,
    wait_ms: f64,
    /// The GPU time of every pass. Empty if the frame has no timestamps.
    intervals: Vec<TimedInterval>,
    /// The pass nodes that were up to date in this frame.
    unchanged: Vec<NodeId>,
}

/// A scene's renderer, and the timings of its frames so far.
pub struct Benchmark {
    name: String,
    pub renderer: Renderer,
    compilation: CompileTimes,
    samples: Vec<FrameTiming>,
    /// Why a frame could not be timed on the GPU.
    untimed: Option<Untimed>,
    is_timed: bool,
}

fn milliseconds(duration: Duration) -> f64 {
    1e3 * duration.as_secs_f64()
}

impl FrameTiming {
    fn frame_ms(&self) -> f64 {
        let start = self.intervals.iter().map(|interval| interval.start).reduce(f64::min);
        let end = self.intervals.iter().map(|interval| interval.end).reduce(f64::max);
        // Some drivers draw during the submit call, so without timestamps the encoding time must count too.
        end.zip(start).map_or(self.encode_ms + self.wait_ms, |(end, start)| end - start)
    }
}

impl Benchmark {
    pub fn new(gpu: &Gpu, subject: &BenchScene, settings: &BenchOptions) -> Result<Self> {
        let started = Instant::now();
        // A culled pass may read any buffer, so it runs only beside the passes as they are written.
        let render = RenderOptions { optimizes: settings.optimizes(), ..settings.render };
        let options = RunOptions { prepares_culled_passes: settings.runs_culled_passes, ..render.into() };
        let mut renderer =
            Renderer::with_new_pipelines(gpu, &subject.scene, options, &mut Pipelines::default())?;
        renderer.run_culled_passes(settings.runs_culled_passes);
        renderer.time_passes(settings.uses_timestamps);
        let compilation = CompileTimes {
            load: milliseconds(subject.load_time),
            pipelines: milliseconds(started.elapsed()),
            first_frame: 0.0,
        };
        Ok(Self {
            name: subject.name.clone(),
            renderer,
            compilation,
            samples: Vec::new(),
            untimed: None,
            is_timed: settings.uses_timestamps,
        })
    }

    fn sample(&mut self, number: u32, epoch: Instant) -> Result<FrameTiming> {
        let started = Instant::now();
        let inputs = Clock::default().frame(number.into()).into();
        let commands = self.renderer.record(&inputs, &self.renderer.whole_view(), Scope::All, UNWATCHED)?;
        self.renderer.submit(commands)?;
        let submitted = Instant::now();
        self.renderer.gpu().wait_for_all()?;
        let [started_ms, encode_ms, wait_ms] =
            [started - epoch, submitted - started, submitted.elapsed()].map(milliseconds);
        self.renderer.check_media()?;
        let intervals = match if self.is_timed { self.renderer.take_times() } else { None } {
            Some(Ok(intervals)) => intervals,
            Some(Err(cause)) => {
                self.untimed = Some(cause);
                Vec::new()
            }
            None => Vec::new(),
        };
        let nodes = self.renderer.scene().plan().nodes.keys();
        let unchanged = nodes.filter(|&id| self.renderer.was_up_to_date(id)).collect();
        Ok(FrameTiming { started_ms, encode_ms, wait_ms, intervals, unchanged })
    }

    /// Falls back to the CPU's clock, also for the frames that have already been timed.
    fn give_up_timestamps(&mut self, cause: Untimed) {
        self.untimed = Some(cause);
        self.is_timed = false;
        self.renderer.time_passes(false);
        for sample in &mut self.samples {
            sample.intervals.clear();
        }
    }

    fn results(&self, settings: &BenchOptions) -> BenchResults {
        let mut times = HashMap::<TimedWork, Vec<f64>>::new();
        for (number, sample) in self.samples.iter().enumerate() {
            for interval in &sample.intervals {
                times.entry(interval.work).or_insert_with(|| vec![0.0; self.samples.len()])[number] +=
                    interval.end - interval.start;
            }
        }
        let summary = |work| TimingSummary::of(times.get(&work)?.iter().copied());
        let frame_ms = TimingSummary::of(self.samples.iter().map(FrameTiming::frame_ms)).unwrap_or_default();
        let plan = self.renderer.scene().plan();
        let pass = |(id, node): (NodeId, &PassNode)| PassResults {
            deck: plan.decks[node.deck].name.clone(),
            number: node.number,
            name: node.label.clone(),
            is_copy: node.stages.is_empty(),
            is_run: node.is_needed || settings.runs_culled_passes,
            merged_into: if let Merge::Into(last) = self.renderer.merge_of(id) {
                Some(plan.nodes[*last].label.clone())
            } else {
                None
            },
            not_merged: if let Merge::Missed(reason) = self.renderer.merge_of(id) {
                Some(reason.clone())
            } else {
                None
            },
            has_preshader: self.renderer.optimized().is_some_and(|optimized| {
                optimized.plan.nodes[id].draw().is_some_and(|draw| draw.preshader.is_some())
            }),
            unchanged_frames: self
                .samples
                .iter()
                .filter(|sample| sample.unchanged.binary_search(&id).is_ok())
                .count(),
            share: summary(TimedWork::PassNode(id)).map(|time| time.median / frame_ms.median),
            gpu_ms: summary(TimedWork::PassNode(id)),
            mipmaps_ms: summary(TimedWork::Mipmaps(id)),
        };
        let passes: Vec<_> = plan.nodes.iter_enumerated().map(pass).collect();
        let heaviest = passes
            .iter()
            .filter_map(|pass| Some((pass.total_ms()?, pass)))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        BenchResults {
            format_version: FORMAT_VERSION,
            scene: self.name.clone(),
            adapter: self.renderer.gpu().description(),
            size: settings.render.size,
            frames: self.samples.len(),
            skips_unchanged: settings.render.skips_unchanged,
            optimizes: Some(settings.optimizes()),
            has_timestamps: !times.is_empty(),
            timestamp_error: self.untimed.map(|cause| cause.to_string()),
            compile_ms: self.compilation,
            target_bytes: self.renderer.target_bytes(),
            frame_ms,
            cpu_encode_ms: TimingSummary::of(self.samples.iter().map(|sample| sample.encode_ms))
                .unwrap_or_default(),
            uploads_ms: summary(TimedWork::Uploads),
            heaviest_pass: heaviest.map(|(_, pass)| pass.name.clone()),
            passes,
            versus: None,
        }
    }
}

/// Times one scene, or two for `--vs`. Two scenes alternate frame by frame, and also alternate in going first, so that
/// drift in the machine's speed affects both equally.
pub fn measure(runs: &mut [Benchmark], settings: &BenchOptions) -> Result<BenchResults> {
    let epoch = Instant::now();
    for number in 0..settings.warm_up_frames + settings.frames {
        for place in 0..runs.len() {
            let run = &mut runs[(place + number as usize) % runs.len()];
            let sample = run.sample(number, epoch)?;
            if number == 0 {
                run.compilation.first_frame = sample.encode_ms + sample.wait_ms;
            }
            if number >= settings.warm_up_frames {
                run.samples.push(sample);
            } else {
                run.untimed = None;
            }
        }
        // GPU and CPU times cannot be compared, so if one scene loses its timestamps, both do without.
        if let Some(cause) = runs.iter().find_map(|run| run.untimed) {
            for run in runs.iter_mut().filter(|run| run.is_timed) {
                run.give_up_timestamps(cause);
            }
        }
    }
    let versus = runs.get(1).map(|other| {
        let ratios =
            other.samples.iter().zip(&runs[0].samples).map(|(other, own)| other.frame_ms() / own.frame_ms());
        Box::new(Versus { ratio: Ratio::of(ratios), other: other.results(settings) })
    });
    Ok(BenchResults { versus, ..runs[0].results(settings) })
}
