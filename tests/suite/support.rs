//! Scratch scenes, and ways to draw them through the library or the program.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use grimoire::{AdapterChoice, Clock, Gpu, LoadOptions, Picture, RenderOptions, Renderer, Report, Scene};

pub const GREEN: [u8; 3] = [0, 255, 0];

pub static GPU: LazyLock<Gpu> =
    LazyLock::new(|| Gpu::open(&AdapterChoice::default()).unwrap_or_else(|report| panic!("{report}")));

/// The last of some frames. Nothing may have degraded on the way.
pub fn draw(scene: &Scene, size: [u32; 2], frames: u64) -> Result<Picture, Box<Report>> {
    let options = RenderOptions { size, ..RenderOptions::default() };
    let mut renderer = Renderer::new(&GPU, scene, options)?;
    assert!(renderer.warnings().is_empty(), "{}", renderer.warnings());
    (0..frames).try_for_each(|number| renderer.draw(&Clock::default().frame(number)))?;
    renderer.picture()
}

/// From the top row down.
pub fn pixels(picture: &Picture) -> &[[u8; 3]] {
    &picture.pixels
}

pub fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        folder.as_ref().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(mut command: Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn fails_with(self, status: i32, message: &str) {
        assert!(self.stderr.contains(message), "expected {message:?} in:\n{}", self.stderr);
        assert_eq!(self.status, status, "{}", self.stderr);
    }
}

/// A folder that is removed afterwards, and a second one for the user's configuration.
pub struct Project(tempfile::TempDir, tempfile::TempDir);

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap())
    }

    /// A whole scene in `scene.glsl`.
    pub fn single(toml: &str, glsl: &str) -> Self {
        Self::new().with("scene.glsl", format!("/*\n{toml}\n*/\n{glsl}\n"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn configuration(&self) -> &Path {
        self.1.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Replaces a file by renaming, as many editors do.
    pub fn save(&self, name: &str, contents: impl AsRef<[u8]>) {
        self.write(&format!("{name}.new"), contents);
        std::fs::rename(self.path(&format!("{name}.new")), self.path(name)).unwrap();
    }

    pub fn names(&self, folder: &str) -> Vec<String> {
        entries(self.path(folder))
            .iter()
            .map(|path| path.file_name().unwrap().display().to_string())
            .collect()
    }

    pub fn contents(&self, folder: &str) -> Vec<(String, Vec<u8>)> {
        self.names(folder)
            .into_iter()
            .map(|name| (name.clone(), self.read(&format!("{folder}/{name}"))))
            .collect()
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(name, contents);
        self
    }

    /// A PNG of one column, from the top down.
    pub fn with_picture(self, name: &str, column: &[[u8; 3]]) -> Self {
        let picture = image::RgbImage::from_raw(1, column.len() as u32, column.concat()).unwrap();
        self.with(name, encoded(&picture.into(), image::ImageFormat::Png))
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn png(&self, name: &str) -> image::RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    pub fn load(&self, name: &str) -> Result<Scene, Box<Report>> {
        Scene::load(self.path(name), &LoadOptions::default())
    }

    /// The first frame of `scene.glsl`.
    #[track_caller]
    pub fn draw(&self, size: [u32; 2]) -> Vec<[u8; 3]> {
        match self.load("scene.glsl").and_then(|scene| draw(&scene, size, 1)) {
            Ok(picture) => pixels(&picture).into(),
            Err(report) => panic!("{report}"),
        }
    }

    /// The program, in this folder and with no display. The arguments are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_grimoire"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("GRIMOIRE_ALLOW")
            .env("XDG_CONFIG_HOME", self.configuration());
        command
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(arguments).succeeds().stdout).unwrap()
    }

    /// The red of each frame of `scene.glsl`, drawn as one pixel.
    pub fn reds(&self, arguments: &str) -> Vec<u8> {
        _ = std::fs::remove_dir_all(self.path("out"));
        self.run(&format!("render scene.glsl --size 1x1 -o out {arguments}")).succeeds();
        self.names("out").iter().map(|name| self.png(&format!("out/{name}"))[(0, 0)][0]).collect()
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(self.command(arguments))
    }
}

/// A `mainImage` whose colour is this vec3, of the pixel `p`.
pub fn painting(colour: &str) -> String {
    format!("void mainImage(out vec4 c, in vec2 p) {{ c = vec4({colour}, 1); }}")
}

/// A `mainImage` that is green where the condition holds.
pub fn judging(condition: &str) -> String {
    painting(&format!("({condition}) ? vec3(0, 1, 0) : vec3(1, 0, 0)"))
}

/// A `main` that is green where the condition holds.
pub fn main_judging(condition: &str) -> String {
    format!("void main() {{ gl_FragColor = ({condition}) ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); }}")
}

#[track_caller]
pub fn assert_green(project: &Project, arguments: &str) {
    assert_eq!(project.run(&format!("render {arguments} --size 8x4 -o a.png")).succeeds().stderr, "");
    assert!(project.png("a.png").pixels().all(|pixel| pixel.0[..3] == GREEN), "{arguments}");
}

pub fn dialect_of(project: &Project, arguments: &str) -> String {
    project.json(&format!("inspect {arguments} --json"))[0]["dialect"].as_str().unwrap().into()
}

pub fn encoded(picture: &image::DynamicImage, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// A project whose `scene.glsl` copies its input, alpha and all.
pub fn copying() -> Project {
    let shader = "void mainImage(out vec4 c, in vec2 p) { c = texture(iChannel0, p / iResolution.xy); }";
    Project::new().with("scene.glsl", shader)
}

impl Project {
    /// Puts a file through `scene.glsl`, which must go without a warning. `output` is a name and then options.
    #[track_caller]
    pub fn filter(&self, input: &str, output: &str) {
        assert_eq!(
            self.run(&format!("render scene.glsl -i {input} -o {output}")).succeeds().stderr,
            "",
            "{input}"
        );
    }
}
