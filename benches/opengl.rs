//! What lowering costs at run time: saved Shadertoy shaders drawn by this library, and given as they are to OpenGL.
//!
//! Run it as `cargo bench --bench opengl -- FOLDER [COUNT]`. It takes shaders of one pass with no inputs, spread
//! evenly over the folder. Both sides wait for each frame and read it back. A shader whose two pictures differ is
//! passed over: it reads a variable that it never sets, or the like, and so does other work on each side.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;

use glow::HasContext;
use grimoire::{AdapterChoice, Clock, Gpu, LoadOptions, RenderOptions, Renderer, Scene};
use grimoire_harness::process::{bench_arguments, geometric_mean, median};
use khronos_egl as egl;

const SIZE: [i32; 2] = [384, 216];
const FIRST_FRAME: u64 = 120;
const FRAMES: u64 = 21;
const SURFACELESS_PLATFORM: egl::Enum = 0x31DD;
const VERTEX: &str = "#version 300 es\nvoid main() { gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, 0, 1); }";
const HEAD: &str = "#version 300 es\nprecision highp float; precision highp int;\n#define HW_PERFORMANCE 1
    uniform vec3 iResolution; uniform float iTime, iTimeDelta; uniform int iFrame; uniform vec4 iMouse; out vec4 drawn_colour;
    void mainImage(out vec4, in vec2); void main() { vec4 c = vec4(0); mainImage(c, gl_FragCoord.xy); drawn_colour = vec4(c.rgb, 1); }\n";

type Outcome<T> = Result<T, Box<dyn Error>>;

fn open_gl() -> Outcome<glow::Context> {
    // SAFETY: the library is the system's EGL, and is never unloaded. The context stays current on this thread.
    unsafe {
        let api = Box::leak(Box::new(egl::DynamicInstance::<egl::EGL1_5>::load_required()?));
        let display =
            api.get_platform_display(SURFACELESS_PLATFORM, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE])?;
        api.initialize(display)?;
        let wishes = [
            egl::SURFACE_TYPE,
            egl::PBUFFER_BIT,
            egl::RENDERABLE_TYPE,
            egl::OPENGL_ES3_BIT,
            egl::RED_SIZE,
            8,
            egl::ALPHA_SIZE,
            8,
            egl::NONE,
        ];
        let config = api.choose_first_config(display, &wishes)?.ok_or("EGL has no such configuration")?;
        let surface = Some(api.create_pbuffer_surface(
            display,
            config,
            &[egl::WIDTH, SIZE[0], egl::HEIGHT, SIZE[1], egl::NONE],
        )?);
        let context =
            api.create_context(display, config, None, &[egl::CONTEXT_MAJOR_VERSION, 3, egl::NONE])?;
        api.make_current(display, surface, surface, Some(context))?;
        Ok(glow::Context::from_loader_function(|name| {
            api.get_proc_address(name).map_or(std::ptr::null(), |call| call as _)
        }))
    }
}

/// What draws a frame and reads it back, unless OpenGL refuses the shader.
fn in_gl<'a>(gl: &'a glow::Context, code: &str) -> Option<impl FnMut(u64, &mut [u8]) + use<'a>> {
    // SAFETY: the context is current, and the buffer is as large as the surface.
    unsafe {
        let program = gl.create_program().ok()?;
        for (kind, source) in
            [(glow::VERTEX_SHADER, VERTEX.to_owned()), (glow::FRAGMENT_SHADER, format!("{HEAD}{code}"))]
        {
            let shader = gl.create_shader(kind).ok()?;
            gl.shader_source(shader, &source);
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        gl.get_program_link_status(program).then(|| gl.use_program(Some(program)))?;
        let place = move |name| gl.get_uniform_location(program, name);
        Some(move |number, pixels: &mut [u8]| {
            gl.uniform_3_f32(place("iResolution").as_ref(), SIZE[0] as f32, SIZE[1] as f32, 1.0);
            gl.uniform_1_f32(place("iTime").as_ref(), number as f32 / 60.0);
            gl.uniform_1_i32(place("iFrame").as_ref(), number as i32);
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
            gl.read_pixels(
                0,
                0,
                SIZE[0],
                SIZE[1],
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                glow::PixelPackData::Slice(Some(pixels)),
            );
        })
    }
}

fn plain_code(path: &Path) -> Option<String> {
    let document: serde_json::Value = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
    let [pass] = &document.pointer("/Shader/renderpass")?.as_array()?[..] else { return None };
    pass["inputs"].as_array()?.is_empty().then(|| pass["code"].as_str().map(str::to_owned))?
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// OpenGL's rows start at the bottom.
fn agree(own: &[u8], from_gl: &[u8]) -> bool {
    let row_bytes = 4 * SIZE[0] as usize;
    let upright = from_gl.rchunks(row_bytes).flat_map(|row| row.chunks(4));
    let differs =
        |(own, other): &(&[u8], &[u8])| (0..3).any(|channel| own[channel].abs_diff(other[channel]) > 8);
    let differing = own.chunks(4).zip(upright).filter(differs).count();
    differing < own.len() / 4 / 10
}

struct Timing {
    ratio: f64,
    gl_seconds: f64,
}

/// `None` for a shader that does not suit.
fn measure(path: &Path, gpu: &Gpu, gl: &glow::Context) -> Option<Timing> {
    let mut draw_in_gl = in_gl(gl, &plain_code(path)?)?;
    let options = RenderOptions {
        size: SIZE.map(i32::unsigned_abs),
        skips_unchanged: false,
        ..RenderOptions::default()
    };
    let mut renderer = Renderer::new(gpu, &Scene::load(path, &LoadOptions::default()).ok()?, options).ok()?;
    let mut draw = |number| {
        renderer
            .draw(&Clock::default().frame(number))
            .and_then(|()| renderer.rgba_picture())
            .unwrap()
            .pixels
            .into_flattened()
    };
    // The first frame is the driver's time to compile.
    let mut pixels = vec![0; (4 * SIZE[0] * SIZE[1]) as usize];
    draw_in_gl(FIRST_FRAME, &mut pixels);
    if !agree(&draw(FIRST_FRAME), &pixels) {
        return None;
    }
    let mut ratios = Vec::new();
    let mut gl_times = Vec::new();
    for number in FIRST_FRAME + 1..=FIRST_FRAME + FRAMES {
        let own_time = seconds(|| drop(draw(number)));
        let gl_time = seconds(|| draw_in_gl(number, &mut pixels));
        ratios.push(own_time / gl_time);
        gl_times.push(gl_time);
    }
    Some(Timing { ratio: median(ratios), gl_seconds: median(gl_times) })
}

fn main() -> Outcome<()> {
    let mut arguments = bench_arguments();
    let Some(folder) = arguments.next() else {
        eprintln!("name a folder of saved shaders");
        return Ok(());
    };
    let count: usize = arguments.next().map_or(Ok(100), |count| count.parse())?;
    let mut files: Vec<PathBuf> =
        Path::new(&folder).read_dir()?.flatten().map(|entry| entry.path()).collect();
    files.sort();
    let gpu = Gpu::open(&AdapterChoice::default())?;
    let gl = open_gl()?;
    let mut ratios = Vec::new();
    for part in files.chunks(files.len().div_ceil(count).max(1)) {
        let Some((path, timing)) = part.iter().find_map(|path| Some((path, measure(path, &gpu, &gl)?)))
        else {
            continue;
        };
        eprintln!("{:.2} of {:7.2} ms  {}", timing.ratio, 1e3 * timing.gl_seconds, path.display());
        ratios.push(timing.ratio);
    }
    let mean = geometric_mean(&ratios);
    println!(
        "frame time over OpenGL's, on {} shaders: geometric mean {mean:.2}, median {:.2}",
        ratios.len(),
        median(ratios.clone())
    );
    Ok(())
}
