//! A Wayland compositor with no screen: sway, which also says what it knows of each window.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::desktop::{Process, eventually};

const NOBODY: u32 = 65534;

pub struct Sway {
    _server: Process,
    folder: TempDir,
}

impl Sway {
    /// Starts a compositor with one monitor, of 400x300.
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let settings = "xwayland disable\ndefault_border none\noutput HEADLESS-1 resolution 400x300\n";
        std::fs::write(folder.path().join("config"), settings).unwrap();
        let mut server = Command::new("sway");
        server.args(["--unsupported-gpu", "--config"]).arg(folder.path().join("config"));
        server.env("XDG_RUNTIME_DIR", folder.path()).env("SWAYSOCK", folder.path().join("ipc"));
        server.envs([
            ("WLR_BACKENDS", "headless"),
            ("WLR_RENDERER", "pixman"),
            ("WLR_LIBINPUT_NO_DEVICES", "1"),
        ]);
        // sway refuses to run as root.
        if std::os::unix::fs::chown(folder.path(), Some(NOBODY), Some(NOBODY)).is_ok() {
            server.uid(NOBODY).gid(NOBODY);
        }
        let server = Process(server.stderr(Stdio::null()).spawn().expect("sway is installed"));
        let sway = Self { _server: server, folder };
        let is_ready = || sway.socket().exists() && sway.ask("-t get_outputs").contains("400");
        eventually(|| is_ready().then_some(())).expect("sway starts");
        sway
    }

    fn socket(&self) -> PathBuf {
        self.folder.path().join("wayland-1")
    }

    /// Makes a command a client of this compositor.
    pub fn serve(&self, mut command: Command) -> Command {
        command
            .env("WAYLAND_DISPLAY", self.socket())
            .env("XDG_RUNTIME_DIR", self.folder.path())
            .env_remove("DISPLAY");
        command
    }

    /// Runs `swaymsg`. The arguments are separated by spaces.
    pub fn ask(&self, arguments: &str) -> String {
        let mut command = Command::new("swaymsg");
        command.arg("--raw").arg("--socket").arg(self.folder.path().join("ipc")).args(arguments.split(' '));
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    }

    /// The colour at the top left of the monitor.
    pub fn pixel(&self) -> [u8; 3] {
        let mut grim = self.serve(Command::new("grim"));
        let picture =
            grim.args(["-t", "ppm", "-g", "9,9 1x1", "-"]).output().expect("grim is installed").stdout;
        picture.last_chunk().copied().unwrap_or_default()
    }
}
