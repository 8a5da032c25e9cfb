//! Puts our SPIR-V through the compiler of a real GPU, with no GPU, and compares its estimates with those for glslang's.
//!
//! Run it as `cargo bench --bench radeon -- [FOLDER [COUNT]]`. It needs Mesa's Vulkan drivers and `glslangValidator`.
//! Every pass of every case and example must compile. So must those of a sample of a folder of saved Shadertoy shaders,
//! whose Image passes are also compared. The code is what `inspect --emit spirv` gives.

mod driver;

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ash::vk::DescriptorType;
use grimoire::interface::{Pass, ResourceKind};
use grimoire::{LoadOptions, Scene};
use grimoire_harness::process::{bench_arguments, geometric_mean, median};
use grimoire_harness::shadertoy::{copy_without_media, files_in};
use serde_json::Value;

use driver::{Program, Statistics};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The argument that makes this program compile the [`Program`] on its standard input.
const CHILD: &str = "--compile";
/// A pipeline that takes longer to compile counts as a failure.
const PATIENCE: &str = "30s";
const VERTEX: &str =
    "#version 450\nvoid main() { gl_Position = vec4(gl_VertexIndex & 1, gl_VertexIndex >> 1, 0, 1); }";
const DECLARATIONS: &str = "#version 450
#define HW_PERFORMANCE 1
layout(binding = 4) uniform Frame {
    vec3 iResolution, iChannelResolution[4];
    vec4 iMouse, iDate;
    float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
    int iFrame;
};
layout(location = 0) out vec4 reference_colour;
";
const MAIN: &str = "
void main() { vec4 colour = vec4(0); mainImage(colour, gl_FragCoord.xy); reference_colour = vec4(colour.rgb, 1); }";

fn output(command: &mut Command, input: &[u8]) -> Outcome<Vec<u8>> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    child.stdin.take().expect("it is piped").write_all(input)?;
    let ended = child.wait_with_output()?;
    if !ended.status.success() {
        return Err(format!("{}: {}", ended.status, String::from_utf8_lossy(&ended.stderr).trim()).into());
    }
    Ok(ended.stdout)
}

fn statistics(program: &Program) -> Outcome<Statistics> {
    let mut child = Command::new("timeout");
    child.args(["--verbose", PATIENCE]).arg(std::env::current_exe()?);
    let printed = output(child.arg(CHILD).envs(driver::ENVIRONMENT), &serde_json::to_vec(program)?)?;
    Ok(serde_json::from_slice(&printed)?)
}

fn our_program(path: &Path, pass: &Pass) -> Outcome<Program> {
    let mut program = Program { stages: Vec::new(), bindings: Vec::new() };
    for stage in pass.stages.iter().map(|stage| &stage.interface) {
        let mut inspect = Command::new(env!("CARGO_BIN_EXE_grimoire"));
        inspect.arg("inspect").arg(path).args(["--emit", "spirv", "--stage", stage.stage.name()]);
        inspect.args(["--pass", &pass.number.to_string()]);
        program.stages.push(bytemuck::pod_collect_to_vec(&output(&mut inspect, b"")?));
        for resource in &stage.resources {
            let kind = match resource.kind {
                ResourceKind::ConstantBuffer { .. } => DescriptorType::UNIFORM_BUFFER,
                ResourceKind::Texture(_) => DescriptorType::SAMPLED_IMAGE,
                ResourceKind::Sampler => DescriptorType::SAMPLER,
                ResourceKind::Storage(_) | ResourceKind::Image(_) => DescriptorType::STORAGE_BUFFER,
            };
            program.bindings.push((resource.provenance.binding, kind.as_raw()));
        }
    }
    program.bindings.sort();
    program.bindings.dedup();
    Ok(program)
}

fn glslang(stage: &str, code: &str) -> Outcome<Vec<u32>> {
    let file = tempfile::NamedTempFile::new()?;
    let mut command = Command::new("glslangValidator");
    output(command.args(["-V", "--stdin", "-S", stage, "-o"]).arg(file.path()), code.as_bytes())?;
    Ok(bytemuck::pod_collect_to_vec(&std::fs::read(file.path())?))
}

/// The Image pass of a saved shader, with its Common code, by glslang. `None` if glslang refuses it.
fn their_program(path: &Path, vertex: &[u32]) -> Option<Program> {
    let document: Value = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
    let passes = document.pointer("/Shader/renderpass")?.as_array()?;
    let of_type = |name: &str| passes.iter().find(|pass| pass["type"] == name);
    let image = of_type("image")?;
    let mut code = DECLARATIONS.to_owned();
    let mut bindings = vec![(4, DescriptorType::UNIFORM_BUFFER.as_raw())];
    for channel in 0..4 {
        let input = image["inputs"].as_array()?.iter().find(|input| input["channel"] == channel);
        let shape = match input.and_then(|input| input["ctype"].as_str()) {
            Some("cubemap") => "Cube",
            Some("volume") => "3D",
            _ => "2D",
        };
        code += &format!("layout(binding = {channel}) uniform sampler{shape} iChannel{channel};\n");
        bindings.push((channel, DescriptorType::COMBINED_IMAGE_SAMPLER.as_raw()));
    }
    for pass in of_type("common").into_iter().chain([image]) {
        code += pass["code"].as_str()?;
        code += "\n";
    }
    Some(Program { stages: vec![vertex.into(), glslang("frag", &(code + MAIN)).ok()?], bindings })
}

#[derive(Default)]
struct Tally {
    passes: usize,
    failures: usize,
}

impl Tally {
    /// Compiles each pass of the scene at `path`, and returns the statistics of the first that draws the screen. Failures are printed with `name`.
    fn compile(&mut self, path: &Path, scene: &Scene, name: &Path) -> Option<Statistics> {
        let mut of_screen = None;
        for pass in scene.interface() {
            self.passes += 1;
            let compiled = our_program(path, &pass).and_then(|program| statistics(&program));
            if let Err(cause) = &compiled {
                self.failures += 1;
                println!("{}, pass {}: {cause}", name.display(), pass.number);
            }
            if pass.target.is_none() {
                of_screen.get_or_insert(compiled.ok());
            }
        }
        of_screen.flatten()
    }

    fn print(&self, title: &str) {
        println!("{title}: {} of {} passes compile", self.passes - self.failures, self.passes);
    }
}

fn compile_own_scenes(title: &str, folders: &[PathBuf]) -> Outcome<()> {
    let mut tally = Tally::default();
    for folder in folders {
        for path in files_in(folder)? {
            if path.extension().is_none_or(|extension| extension != "rs" && extension != "md") {
                tally.compile(&path, &Scene::load(&path, &LoadOptions::default())?, &path);
            }
        }
    }
    tally.print(title);
    Ok(())
}

fn compare_corpus(folder: &Path, count: usize) -> Outcome<()> {
    let mut files = files_in(folder)?;
    fastrand::Rng::with_seed(0).shuffle(&mut files);
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().join("shader.json");
    let vertex = glslang("vert", VERTEX)?;
    let mut tally = Tally::default();
    let mut pairs = Vec::new();
    let mut tried = 0;
    for path in files {
        if tried == count {
            break;
        }
        if !copy_without_media(&path, &copy)? {
            continue;
        }
        let Ok(scene) = Scene::load(&copy, &LoadOptions::default()) else { continue };
        tried += 1;
        let ours = tally.compile(&copy, &scene, &path);
        let theirs = their_program(&copy, &vertex).and_then(|program| statistics(&program).ok());
        let Some((ours, theirs)) = ours.zip(theirs) else { continue };
        if ours.cost > 2.0 * theirs.cost {
            let [cost, length] = [ours.cost / theirs.cost, ours.instructions / theirs.instructions];
            println!("{}: {cost:.1} times the cost, with {length:.1} times the instructions", path.display());
        }
        pairs.push([ours, theirs]);
    }
    tally.print(&format!("{tried} shaders"));
    println!("over glslang's code, for {} shaders:", pairs.len());
    let print = |name: &str, figure: fn(&Statistics) -> f64| {
        let ratios: Vec<_> = pairs.iter().map(|[ours, theirs]| figure(ours) / figure(theirs)).collect();
        let mean = geometric_mean(&ratios);
        println!("  {name}: geometric mean {mean:.3}, median {:.3}", median(ratios));
    };
    print("estimated cost", |each| each.cost);
    print("instructions", |each| each.instructions);
    print("registers", |each| each.registers);
    Ok(())
}

fn main() -> Outcome<()> {
    let mut arguments = bench_arguments();
    let first = arguments.next();
    if first.as_deref() == Some(CHILD) {
        let program = serde_json::from_reader(std::io::stdin().lock())?;
        return Ok(serde_json::to_writer(std::io::stdout(), &driver::compile(&program)?)?);
    }
    let mut kinds_of_case = files_in(Path::new("tests/cases"))?;
    kinds_of_case.retain(|path| path.is_dir());
    compile_own_scenes("cases", &kinds_of_case)?;
    compile_own_scenes("examples", &["examples".into()])?;
    let Some(folder) = first else { return Ok(()) };
    compare_corpus(Path::new(&folder), arguments.next().map_or(Ok(2000), |count| count.parse())?)
}
