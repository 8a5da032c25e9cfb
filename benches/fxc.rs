//! Puts the HLSL that Direct3D gets through Microsoft's FXC: which scenes it takes, and how long it needs.
//!
//! Run it as `cargo bench --bench fxc -- COMMAND [FOLDER [COUNT [SEED]]]`. The command is `fxc.exe`, or anything that
//! takes its arguments. It gets every case, every example, and a random sample of a folder of saved Shadertoy shaders.

use std::collections::HashMap;
use std::error::Error;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use grimoire::interface::Stage;
use grimoire::{Language, LoadOptions, Scene};
use grimoire_glsl::low_level::allow_unrolling;
use grimoire_harness::process::bench_arguments;
use grimoire_harness::shadertoy::{copy_without_media, files_in};
use tempfile::TempDir;

const USAGE: &str = "usage: cargo bench --bench fxc -- COMMAND [FOLDER [COUNT [SEED]]]";
/// A stage that takes longer counts as refused.
const PATIENCE: Duration = Duration::from_secs(300);
const EMPTY_STAGE: &[u8] = b"float4 main() : SV_Target { return 0; }";

type Outcome<T> = Result<T, Box<dyn Error>>;
/// The time that FXC took, or why it refused.
type Verdict = Result<Duration, String>;

struct Fxc {
    command: PathBuf,
    scratch: TempDir,
    /// Most scenes have the same vertex stage.
    verdicts: HashMap<Vec<u8>, Verdict>,
}

impl Fxc {
    /// Compiles a stage, and retries after the same errors as grimoire does.
    fn compile_stage(&self, hlsl: &[u8], profile: &str) -> Outcome<Verdict> {
        let started = Instant::now();
        let mut hlsl = String::from_utf8(hlsl.into())?;
        loop {
            let Err(cause) = self.run(&hlsl, profile)? else { return Ok(Ok(started.elapsed())) };
            let Some(changed) = allow_unrolling(&hlsl, &cause) else { return Ok(Err(cause)) };
            hlsl = changed;
        }
    }

    fn run(&self, hlsl: &str, profile: &str) -> Outcome<Result<(), String>> {
        let folder = self.scratch.path();
        std::fs::write(folder.join("stage.hlsl"), hlsl)?;
        let log = File::create(folder.join("log"))?;
        let mut command = Command::new(&self.command);
        command.current_dir(folder).stdout(log.try_clone()?).stderr(log);
        command.args(["/nologo", "/Ges", "/T", profile, "/E", "main", "/Fo", "stage.dxbc", "stage.hlsl"]);
        let started = Instant::now();
        let mut process = command.spawn()?;
        while process.try_wait()?.is_none() {
            if started.elapsed() > PATIENCE {
                process.kill()?;
                process.wait()?;
                return Ok(Err(format!("it took more than {PATIENCE:?}")));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        if process.wait()?.success() {
            return Ok(Ok(()));
        }
        let log = std::fs::read(folder.join("log"))?;
        let log = String::from_utf8_lossy(&log);
        Ok(Err(log.lines().find(|line| line.contains("error")).unwrap_or(&log).into()))
    }

    fn compile_scene(&mut self, scene: &Scene) -> Outcome<Verdict> {
        let mut total = Duration::ZERO;
        let stages = scene.interface().into_iter().flat_map(|pass| pass.stages);
        for (hlsl, stage) in scene.translate(Language::Hlsl)?.into_iter().zip(stages) {
            if !self.verdicts.contains_key(&hlsl) {
                let verdict = self.compile_stage(&hlsl, profile(stage.interface.stage))?;
                self.verdicts.insert(hlsl.clone(), verdict);
            }
            match &self.verdicts[&hlsl] {
                Ok(time) => total += *time,
                refusal => return Ok(refusal.clone()),
            }
        }
        Ok(Ok(total))
    }
}

/// The one that wgpu asks for.
fn profile(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "vs_5_1",
        Stage::Fragment => "ps_5_1",
        _ => "cs_5_1",
    }
}

#[derive(Default)]
struct Tally {
    tried: usize,
    accepted: Vec<(Duration, PathBuf)>,
}

impl Tally {
    fn add(&mut self, path: &Path, verdict: Verdict) {
        self.tried += 1;
        match verdict {
            Ok(time) => self.accepted.push((time, path.into())),
            Err(cause) => println!("refused {}: {cause}", path.display()),
        }
    }

    fn print(mut self, title: &str) {
        self.accepted.sort();
        let count = self.accepted.len();
        println!("{title}: FXC takes {count} of {}", self.tried);
        if let Some((worst, path)) = self.accepted.last() {
            let (median, _) = self.accepted[count / 2];
            let (slow, _) = self.accepted[count * 95 / 100];
            println!(
                "  all stages of one: median {median:.2?}, 95th percentile {slow:.2?}, worst {worst:.2?}"
            );
            println!("  the worst is {}", path.display());
        }
    }
}

fn own_scenes(fxc: &mut Fxc, folders: &[PathBuf]) -> Outcome<Tally> {
    let mut tally = Tally::default();
    for folder in folders {
        for path in files_in(folder)? {
            if path.extension().is_none_or(|extension| extension != "rs") {
                let scene = Scene::load(&path, &LoadOptions::default())?;
                tally.add(&path, fxc.compile_scene(&scene)?);
            }
        }
    }
    Ok(tally)
}

/// A file that is no valid shader gives its place to the next.
fn sample(fxc: &mut Fxc, folder: &Path, count: usize, seed: u64) -> Outcome<Tally> {
    let mut files = files_in(folder)?;
    fastrand::Rng::with_seed(seed).shuffle(&mut files);
    let copy = fxc.scratch.path().join("shader.json");
    let mut tally = Tally::default();
    for path in files {
        if tally.tried == count {
            break;
        }
        if copy_without_media(&path, &copy)?
            && let Ok(scene) = Scene::load(&copy, &LoadOptions::default())
        {
            tally.add(&path, fxc.compile_scene(&scene)?);
        }
    }
    Ok(tally)
}

fn main() -> Outcome<()> {
    let mut arguments = bench_arguments();
    let Some(command) = arguments.next() else {
        // A plain `cargo bench` runs every benchmark.
        eprintln!("{USAGE}");
        return Ok(());
    };
    let corpus = arguments.next().map(PathBuf::from);
    let count = arguments.next().map_or(Ok(500), |count| count.parse())?;
    let seed = arguments.next().map_or(Ok(0), |seed| seed.parse())?;
    let mut fxc = Fxc {
        command: std::path::absolute(command)?,
        scratch: tempfile::tempdir()?,
        verdicts: HashMap::new(),
    };
    // The first start may be a cold one.
    fxc.compile_stage(EMPTY_STAGE, "ps_5_1")??;
    let start_up = fxc.compile_stage(EMPTY_STAGE, "ps_5_1")??;
    println!("each stage's time includes the command's start, of {start_up:.2?}");
    let mut kinds_of_case = files_in(Path::new("tests/cases"))?;
    kinds_of_case.retain(|path| path.is_dir());
    own_scenes(&mut fxc, &kinds_of_case)?.print("cases");
    own_scenes(&mut fxc, &["examples".into()])?.print("examples");
    if let Some(corpus) = corpus {
        sample(&mut fxc, &corpus, count, seed)?.print("sample");
    }
    Ok(())
}
