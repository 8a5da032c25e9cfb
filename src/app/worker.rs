//! A child process that draws, so that a driver which crashes or hangs does not end the command. The child reports with a
//! line of JSON for each step.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, unbounded};
use serde::de::DeserializeOwned;

const LOG_NAME: &str = "worker.log";
const LOG_LINES_SHOWN: usize = 6;

pub struct Worker<Message> {
    process: Child,
    messages: Receiver<Message>,
    log: PathBuf,
}

/// Why a worker has sent no message.
pub enum Silence {
    Hung(Duration),
    /// With the exit status and the last lines of the worker's log.
    Ended(String),
}

impl fmt::Display for Silence {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Hung(time) => write!(out, "it hung for {} seconds", time.as_secs()),
            Self::Ended(how) => write!(out, "{how}"),
        }
    }
}

impl<Message: DeserializeOwned + Send + 'static> Worker<Message> {
    /// The worker's standard error goes into a file in `folder`.
    pub fn start(mut command: Command, folder: &Path) -> io::Result<Self> {
        let log = folder.join(LOG_NAME);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(&log)?).spawn()?;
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
        Ok(Self { process, messages, log })
    }

    /// Writes a line of JSON to the worker's standard input. If the worker has ended, [`Self::next`] says so.
    #[cfg(feature = "window")]
    pub fn send(&mut self, request: &impl serde::Serialize) {
        use std::io::Write;
        let line = serde_json::to_string(request).expect("all keys are text");
        _ = writeln!(self.process.stdin.as_ref().expect("it is piped"), "{line}");
    }

    /// Waits for the worker's next message.
    pub fn next(&mut self, timeout: Duration) -> Result<Message, Silence> {
        match self.messages.recv_timeout(timeout) {
            Ok(message) => Ok(message),
            Err(RecvTimeoutError::Timeout) => Err(Silence::Hung(timeout)),
            Err(RecvTimeoutError::Disconnected) => {
                let status = self.process.wait().map_err(|error| Silence::Ended(error.to_string()))?;
                let log = std::fs::read(&self.log).unwrap_or_default();
                let log = String::from_utf8_lossy(&log);
                let lines: Vec<_> = log.trim().lines().collect();
                let last_lines = lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n");
                Err(Silence::Ended(format!("the process ended, with {status}\n{last_lines}").trim().into()))
            }
        }
    }
}

impl<Message> Drop for Worker<Message> {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
