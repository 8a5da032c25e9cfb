//! What lowering costs at run time: saved Shadertoy shaders drawn by this library, and given as they are to OpenGL.
//!
//! Run it as `cargo bench --bench opengl -- FOLDER [COUNT]`. It takes shaders of one pass with no inputs, spread
//! evenly over the folder. Both sides wait for each frame and read it back.

#[allow(dead_code)]
mod process;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;

use glow::HasContext;
use grimoire::{AdapterChoice, Clock, Gpu, LoadOptions, RenderOptions, Renderer, Scene};
use khronos_egl as egl;
use process::median;

const SIZE: [i32; 2] = [384, 216];
const FRAMES: u64 = 31;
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

/// What draws a frame, unless OpenGL refuses the shader.
fn in_gl<'a>(gl: &'a glow::Context, code: &str) -> Option<impl FnMut(u64) + use<'a>> {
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
        let mut pixels = vec![0; (4 * SIZE[0] * SIZE[1]) as usize];
        Some(move |number| {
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
                glow::PixelPackData::Slice(Some(&mut pixels)),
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

fn main() -> Outcome<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let Some(folder) = arguments.next() else {
        eprintln!("name a folder of saved shaders");
        return Ok(());
    };
    let count: usize = arguments.next().map_or(Ok(50), |count| count.parse())?;
    let mut files: Vec<PathBuf> =
        Path::new(&folder).read_dir()?.flatten().map(|entry| entry.path()).collect();
    files.sort();
    let gpu = Gpu::open(&AdapterChoice::default())?;
    let gl = open_gl()?;
    let mut options = RenderOptions::default();
    let mut ratios = Vec::new();
    options.skips_unchanged = false;
    options.size = SIZE.map(i32::unsigned_abs);
    for part in files.chunks(files.len().div_ceil(count).max(1)) {
        let usable = |path| {
            Some((path, in_gl(&gl, &plain_code(path)?)?, Scene::load(path, &LoadOptions::default()).ok()?))
        };
        let Some((path, mut draw_in_gl, scene)) = part.iter().map(PathBuf::as_path).find_map(usable) else {
            continue;
        };
        let mut renderer = Renderer::new(&gpu, &scene, options)?;
        let mut draw = |number| {
            _ = renderer.draw(&Clock::default().frame(number)).and_then(|()| renderer.picture()).unwrap()
        };
        // The first frame is the driver's time to compile.
        let pairs =
            (120..=120 + FRAMES).map(|number| seconds(|| draw(number)) / seconds(|| draw_in_gl(number)));
        ratios.push(median(pairs.collect::<Vec<_>>().split_off(1)));
        eprintln!("{:.2}  {}", ratios[ratios.len() - 1], path.display());
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!(
        "frame time over OpenGL's, on {} shaders: geometric mean {mean:.2}, median {:.2}",
        ratios.len(),
        median(ratios.clone())
    );
    Ok(())
}
