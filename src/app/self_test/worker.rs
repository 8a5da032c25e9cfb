//! Draws cases in a child process, so that a driver which crashes or hangs costs one case and not the whole report.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, unbounded};
use serde::{Deserialize, Serialize};

use super::cases::{self, CaseResult};
use crate::Result;
use crate::app::cli::choices::{BACKENDS, word_for};
use crate::render::gpu::{AdapterChoice, Gpu};

const TIMEOUT: Duration = Duration::from_secs(60);
const LOG_NAME: &str = "worker.log";
const LOG_LINES_SHOWN: usize = 6;

/// A line of the worker's output.
#[derive(Serialize, Deserialize)]
pub enum WorkerMessage {
    Opened,
    Drew(CaseResult),
}

/// The main function of the child process.
pub fn work(
    choice: &AdapterChoice,
    folder: &Path,
    names: &[PathBuf],
    tell: impl Fn(&WorkerMessage),
) -> Result<()> {
    let mut gpu = Gpu::open(choice)?;
    tell(&WorkerMessage::Opened);
    for name in names {
        if gpu.check().is_err() {
            drop(gpu);
            gpu = Gpu::open(choice)?;
        }
        tell(&WorkerMessage::Drew(cases::draw(&gpu, folder, &name.to_string_lossy())));
    }
    Ok(())
}

pub struct Worker<'a> {
    process: Child,
    messages: Receiver<WorkerMessage>,
    folder: &'a Path,
}

impl<'a> Worker<'a> {
    /// Starts a child process for the cases `names`, which have been unpacked in `folder`.
    pub fn start(choice: &AdapterChoice, folder: &'a Path, names: &[String]) -> io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("adapters");
        if let Some(backend) = choice.backend {
            command.args(["--backend", word_for(BACKENDS, backend)]);
        }
        if let Some(adapter) = &choice.adapter {
            command.args(["--adapter", adapter]);
        }
        command.arg("--draw-cases").arg(folder).args(names);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(File::create(folder.join(LOG_NAME))?);
        let mut process = command.spawn()?;
        let output = BufReader::new(process.stdout.take().expect("it is piped"));
        let (sender, messages) = unbounded();
        std::thread::spawn(move || {
            // Skip lines that are not JSON, since drivers print lines of their own.
            for line in output.split(b'\n').map_while(Result::ok) {
                if let Ok(message) = serde_json::from_slice(&line) {
                    _ = sender.send(message);
                }
            }
        });
        Ok(Self { process, messages, folder })
    }

    /// Waits for the worker's next message. The error says how the worker ended.
    pub fn next(&mut self) -> Result<WorkerMessage, String> {
        match self.messages.recv_timeout(TIMEOUT) {
            Ok(message) => Ok(message),
            Err(RecvTimeoutError::Timeout) => Err(format!("it hung for {} seconds", TIMEOUT.as_secs())),
            Err(RecvTimeoutError::Disconnected) => {
                let status = self.process.wait().map_err(|error| error.to_string())?;
                let log = std::fs::read(self.folder.join(LOG_NAME)).unwrap_or_default();
                let log = String::from_utf8_lossy(&log);
                let lines: Vec<_> = log.trim().lines().collect();
                let last_lines = lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n");
                Err(format!("the process ended, with {status}\n{last_lines}").trim().into())
            }
        }
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
