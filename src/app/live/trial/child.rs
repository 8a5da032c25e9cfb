//! The child process of a trial. It reads requests from its standard input, and ends when that is closed.

use std::path::Path;
use std::time::Instant;

use grimoire_glsl::on_large_stack;
use grimoire_media::decode::stream::PlaybackOptions;
use grimoire_media::decode::{MediaLocation, MediaSource};

use super::{FrameCost, SceneCost, THUMBNAIL_SIZE, TrialMessage, TrialOutcome, TrialRequest};
use crate::Result;
use crate::app::live::Options;
use crate::app::live::scale::scaled;
use crate::app::permission_store;
use crate::build::plan::{Moment, Scope};
use crate::build::{Loader, Scene};
use crate::render::gpu::{Gpu, Pipelines};
use crate::render::{Clock, Renderer, UNWATCHED, View, pipelines_for};

/// A scene is timed at these fractions of the resolution, until a frame takes `ENOUGH_SECONDS`. The rest is extrapolated, so
/// that a slow scene does not hold up the GPU that the show runs on.
const SCALES: [f64; 5] = [0.0625, 0.125, 0.25, 0.5, 1.0];
const ENOUGH_SECONDS: f64 = 0.02;
/// The time of a thumbnail, by which most scenes have faded in.
const THUMBNAIL_SECONDS: f64 = 5.0;
/// A simulation runs towards that time in so many frames, unless they take longer than `MAX_WARM_UP_SECONDS`.
const WARM_UP_FRAMES: u64 = 100;
const MAX_WARM_UP_SECONDS: f64 = 0.5;

/// The seconds that all of this process's threads have run for.
#[cfg(unix)]
fn processor_seconds() -> Option<f64> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live `timespec`.
    let status = unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time) };
    (status == 0).then(|| time.tv_sec as f64 + time.tv_nsec as f64 / 1e9)
}

#[cfg(not(unix))]
fn processor_seconds() -> Option<f64> {
    None
}

/// Runs `work`, and returns the seconds that it would take on a machine with nothing else to do.
fn seconds_of(gpu: &Gpu, work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let (started, used_before) = (Instant::now(), processor_seconds());
    work()?;
    Ok(match used_before.zip(processor_seconds()) {
        // A software driver shares the processors with the show, so only its own use of them says anything.
        Some((before, after)) if gpu.draws_on_cpu() => {
            (after - before) / std::thread::available_parallelism().map_or(1, usize::from) as f64
        }
        _ => started.elapsed().as_secs_f64(),
    })
}

/// Draws a frame and waits for it. Media that fail are no error.
fn draw(renderer: &mut Renderer, clock: &Clock, number: u64) -> Result<()> {
    let view =
        View { moment: if number == 0 { Moment::First } else { Moment::Next }, ..renderer.whole_view() };
    let commands = renderer.record(&clock.frame(number).into(), &view, Scope::All, UNWATCHED)?;
    Ok(renderer.gpu().wait(&commands.submit()?)?)
}

/// A renderer that opens no camera, microphone, address or pipeline, since the show may be using it.
fn renderer_of(gpu: &Gpu, scene: &Scene, options: &Options, size: [u32; 2]) -> Result<Renderer> {
    let is_stored = |source: &MediaSource| match source {
        MediaSource::Video(location) | MediaSource::Audio(location) => {
            matches!(location, MediaLocation::File(_))
        }
        MediaSource::Sequence(_) | MediaSource::Placeholder { .. } => true,
        MediaSource::Webcam | MediaSource::Microphone | MediaSource::Pipeline(_) => false,
    };
    let plays_media =
        size == THUMBNAIL_SIZE && scene.all_media().iter().all(|(_, media)| is_stored(&media.source));
    // The show starts a scene as it is written, and finds this form in the driver's cache.
    let run = options.run.with_size(size).as_written();
    let pipelines = pipelines_for(gpu, scene, &run, &Pipelines::default())?;
    Renderer::with(gpu, scene, run, &pipelines, plays_media.then(PlaybackOptions::default))
}

/// The line through two timings, each of a fraction of the pixels and its seconds.
fn cost_from([smaller, larger]: [(f64, f64); 2]) -> FrameCost {
    let (area, seconds) = larger;
    let of_pixels = ((seconds - smaller.1) / (area - smaller.0)).clamp(0.0, seconds / area);
    FrameCost { fixed: seconds - of_pixels * area, of_pixels }
}

fn time(gpu: &Gpu, scene: &Scene, options: &Options, size: [u32; 2]) -> Result<SceneCost> {
    let clock = Clock { start: options.start, ..Clock::default() };
    let mut renderer = renderer_of(gpu, scene, options, scaled(size, SCALES[0]))?;
    let mut cost = SceneCost::default();
    let mut smaller = None;
    for scale in SCALES {
        renderer.fit(&View::whole(scaled(size, scale)))?;
        // The fastest of several frames counts, since the show disturbs some, and the very first pays for textures and code.
        let mut fastest = |numbers: &[u64]| -> Result<(f64, f64)> {
            let mut least = f64::INFINITY;
            for &number in numbers {
                least = least.min(seconds_of(gpu, || draw(&mut renderer, &clock, number))?);
            }
            Ok((scale * scale, least))
        };
        let [first, later] = [fastest(&[0, 0])?, fastest(&[1, 2, 3])?];
        let Some([smaller_first, smaller_later]) = smaller.replace([first, later]) else { continue };
        cost = SceneCost {
            first_frame: cost_from([smaller_first, first]),
            later_frames: cost_from([smaller_later, later]),
        };
        let [first, later] = [cost.first_frame, cost.later_frames].map(|cost| cost.of_pixels * scale * scale);
        if later > ENOUGH_SECONDS || first > 3.0 * ENOUGH_SECONDS {
            break;
        }
    }
    Ok(cost)
}

fn thumbnail(gpu: &Gpu, scene: &Scene, options: &Options) -> Result<Vec<u8>> {
    let mut renderer = renderer_of(gpu, scene, options, THUMBNAIL_SIZE)?;
    let clock = Clock { rate: WARM_UP_FRAMES as f64 / THUMBNAIL_SECONDS, ..Clock::default() };
    let first = if scene.plan().has_state { 0 } else { WARM_UP_FRAMES };
    draw(&mut renderer, &clock, first)?;
    let started = Instant::now();
    for number in
        (first + 1..=WARM_UP_FRAMES).take_while(|_| started.elapsed().as_secs_f64() < MAX_WARM_UP_SECONDS)
    {
        draw(&mut renderer, &clock, number)?;
    }
    Ok(renderer.picture()?.pixels.into_flattened())
}

fn run(gpu: &Gpu, options: &Options, request: &TrialRequest) -> Result<TrialOutcome> {
    let path = Path::new(&request.path);
    let mut build = options.build.clone();
    build.answers.granted.extend(permission_store::remembered(path, &build).unwrap_or_default());
    let scene = Loader::new(path, &build).load()?;
    Ok(match request.size {
        Some(size) => TrialOutcome::Timed(time(gpu, &scene, options, size)?),
        None => TrialOutcome::Thumbnail(thumbnail(gpu, &scene, options)?),
    })
}

/// The child's main function. `say` prints a line to standard output.
pub fn serve_trials(options: &Options, say: fn(String)) -> Result<()> {
    // The show comes first. The driver's threads inherit this priority.
    #[cfg(unix)]
    // SAFETY: `nice` takes any number, and touches no memory.
    unsafe {
        libc::nice(5)
    };
    let (sender, requests) = crossbeam_channel::unbounded::<TrialRequest>();
    let exit_at_once = options.exit_at_once;
    std::thread::spawn(move || {
        for request in
            serde_json::Deserializer::from_reader(std::io::stdin()).into_iter().map_while(Result::ok)
        {
            _ = sender.send(request);
        }
        // The window is gone, and the main thread may be stuck in the driver.
        exit_at_once(0)
    });
    let send = |message: TrialMessage| say(serde_json::to_string(&message).expect("all keys are text"));
    let gpu = Gpu::open(&options.adapter)?;
    send(TrialMessage::Ready);
    on_large_stack(|| {
        for request in requests {
            send(TrialMessage::Done(run(&gpu, options, &request).unwrap_or_else(
                |report| match gpu.check() {
                    Ok(()) => TrialOutcome::Broken(report.first_error()),
                    Err(loss) => TrialOutcome::Harmful(loss.message),
                },
            )));
        }
    });
    Ok(())
}
