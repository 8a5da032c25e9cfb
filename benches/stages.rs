//! The compiler, the plan, the frame loop and the upload of video, each at its usual size and at ten times that.

use std::fmt::Write;
use std::hint::black_box;
use std::path::Path;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use grimoire::{AdapterChoice, Clock, Gpu, LoadOptions, RenderOptions, Renderer, Scene};

const MAIN: &str = "void main() { gl_FragColor = texelFetch(before, ivec2(0), 0) + iTime; }";

fn function(number: usize) -> String {
    let inner = if number.is_multiple_of(50) { "p.x".into() } else { format!("f{}(p.yzx)", number - 1) };
    format!(
        "float f{number}(vec3 p) {{ for (int i = 0; i < 4; i++) p = abs(p) / dot(p, p) - 0.5; return {inner} + length(p); }}\n"
    )
}

fn calls(count: usize) -> String {
    let statements: String = (0..count / 50)
        .map(|chain| format!("gl_FragColor += f{}(gl_FragCoord.xyz);", 50 * chain + 49))
        .collect();
    format!("void main() {{ {statements} }}")
}

fn write_shader(folder: &Path, functions: usize) {
    std::fs::write(
        folder.join("a.frag"),
        (0..functions).map(function).collect::<String>() + &calls(functions),
    )
    .unwrap();
    std::fs::write(folder.join("grim.toml"), "[[pass]]\nfragment = 'a.frag'").unwrap();
}

/// They are all in one function.
fn write_statements(folder: &Path, statements: usize) {
    write_shader(folder, 0);
    let statement = |number: usize| match number % 4 {
        0 => format!("float a{number} = sin(v.x * {number}.5);\n"),
        1 => format!("v += vec3(a{}, v.zx) * 0.5;\n", number - 1),
        2 => format!("if (v.y > {number}.0) v = v.zxy;\n"),
        _ => format!("v.z = max(v.z, dot(v, vec3({number}, 1, 2)));\n"),
    };
    let body: String = (0..statements).map(statement).collect();
    let main = format!("void main() {{ vec3 v = gl_FragCoord.xyz; {body} gl_FragColor = v.xyzz; }}");
    std::fs::write(folder.join("a.frag"), main).unwrap();
}

fn write_includes(folder: &Path, files: usize) {
    write_shader(folder, 0);
    let mut main = String::new();
    for number in 0..files {
        std::fs::write(
            folder.join(format!("{number}.glsl")),
            format!("#include \"{}.glsl\"\n{}", number / 2, function(number)),
        )
        .unwrap();
        writeln!(main, "#include \"{number}.glsl\"").unwrap();
    }
    std::fs::write(folder.join("a.frag"), main + &calls(files)).unwrap();
}

/// Each reads the one before, so none can be left out. They share one program, which leaves the plan to be timed.
fn write_passes(folder: &Path, passes: usize) {
    let mut toml = String::from("[b0]\n");
    for number in 1..passes {
        writeln!(
            toml,
            "[b{number}]\n[[pass]]\nfragment = 'a.frag'\nbuffer = 'b{number}'\nbefore = 'b{}'",
            number - 1
        )
        .unwrap();
    }
    std::fs::write(
        folder.join("grim.toml"),
        format!("{toml}[[pass]]\nfragment = 'a.frag'\nbefore = 'b{}'", passes - 1),
    )
    .unwrap();
    std::fs::write(folder.join("a.frag"), MAIN).unwrap();
}

fn load(folder: &Path) -> Scene {
    Scene::load(folder, &LoadOptions::default()).unwrap_or_else(|report| panic!("{report}"))
}

fn one_pixel_renderer(folder: &Path) -> Renderer {
    let mut options = RenderOptions::default();
    options.size = [1, 1];
    options.skips_unchanged = false;
    Renderer::new(&Gpu::open(&AdapterChoice::default()).unwrap(), &load(folder), options).unwrap()
}

fn loading(criterion: &mut Criterion) {
    let kinds = [
        ("compiler/functions", write_shader as fn(&Path, usize), 1000),
        ("compiler/statements", write_statements, 2000),
        ("compiler/includes", write_includes, 100),
        ("plan/passes", write_passes, 100),
    ];
    for (name, write, fewest) in kinds {
        let mut group = criterion.benchmark_group(name);
        for count in [fewest, 10 * fewest] {
            let folder = tempfile::tempdir().unwrap();
            write(folder.path(), count);
            group.throughput(Throughput::Elements(count as u64));
            group.bench_function(BenchmarkId::from_parameter(count), |bencher| {
                bencher.iter(|| load(folder.path()))
            });
        }
    }
}

/// Each macro is two of the one before, for 2^40 tokens.
fn macro_bomb(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    write_shader(folder.path(), 0);
    let macros: String =
        (0..40).map(|number| format!("#define M{} M{number} M{number}\n", number + 1)).collect();
    std::fs::write(folder.path().join("a.frag"), macros + "M40").unwrap();
    criterion.bench_function("compiler/macro bomb", |bencher| {
        bencher.iter(|| assert!(Scene::load(folder.path(), &LoadOptions::default()).is_err()))
    });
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
    targets = loading, macro_bomb, frame_loop, upload
}
criterion_main!(stages);
