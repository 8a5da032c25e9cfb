//! The frame loop and the upload of video.

use std::hint::black_box;
use std::path::Path;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use grimoire::{AdapterChoice, Clock, Gpu, LoadOptions, RenderOptions, Renderer, Scene};
use grimoire_harness::made::{MAIN, write_passes};

fn load(folder: &Path) -> Scene {
    Scene::load(folder, &LoadOptions::default()).unwrap_or_else(|report| panic!("{report}"))
}

fn one_pixel_renderer(folder: &Path) -> Renderer {
    let options = RenderOptions { size: [1, 1], skips_unchanged: false, ..RenderOptions::default() };
    Renderer::new(&Gpu::open(&AdapterChoice::default()).unwrap(), &load(folder), options).unwrap()
}

/// With one pixel to draw, a frame's time is all overhead: ours, wgpu's, and that of the driver and its threads.
fn frame_loop(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("frame/passes");
    for count in [10, 100, 1000] {
        let folder = tempfile::tempdir().unwrap();
        write_passes(folder.path(), count);
        let mut renderer = one_pixel_renderer(folder.path());
        let frame = Clock::default().frame(0);
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::from_parameter(count), |bencher| {
            bencher.iter(|| renderer.draw(&frame).unwrap())
        });
    }
}

/// The pipeline repeats one picture at no cost, which leaves the way from GStreamer's buffer into the texture.
fn write_video(folder: &Path, [width, height]: [u32; 2]) {
    let frames = format!("video/x-raw,format=RGBA,width={width},height={height},framerate=60/1");
    let pipeline =
        format!("videotestsrc num-buffers=1 ! {frames} ! imagefreeze ! {frames} ! appsink name=appsink");
    let toml = format!("[v]\npipeline = '{pipeline}'\n[[pass]]\nfragment = 'a.frag'\nbefore = 'v'");
    std::fs::write(folder.join("grim.toml"), toml).unwrap();
    std::fs::write(folder.join("a.frag"), MAIN).unwrap();
}

/// The small video shows what a frame costs apart from its upload. Frames that follow each other overlap, as in a
/// window or an export.
fn upload(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("upload");
    for size @ [_, height] in [[1920, 1080], [16, 16]] {
        let folder = tempfile::tempdir().unwrap();
        write_video(folder.path(), size);
        let mut renderer = one_pixel_renderer(folder.path());
        let mut frames = (0..).map(|number| Clock::default().frame(number));
        group.bench_function(format!("{height}p, overlapping"), |bencher| {
            bencher.iter(|| renderer.draw(&frames.next().unwrap()).unwrap());
        });
        group.bench_function(format!("{height}p, each waited for"), |bencher| {
            bencher
                .iter(|| renderer.draw(&frames.next().unwrap()).and_then(|()| renderer.picture()).unwrap());
        });
    }
    let from = vec![1u8; 1920 * 1080 * 4];
    let mut to = vec![2u8; 1920 * 1080 * 4];
    group.bench_function("1080p, memory copy", |bencher| {
        bencher.iter(|| black_box(&mut to).copy_from_slice(black_box(&from)))
    });
}

criterion_group! {
    name = stages;
    config = Criterion::default().sample_size(20).warm_up_time(std::time::Duration::from_millis(500)).measurement_time(std::time::Duration::from_secs(2));
    targets = frame_loop, upload
}
criterion_main!(stages);
