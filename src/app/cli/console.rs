//! All printing, progress bars and Ctrl-C. Results go to standard output, and everything else to standard error.
//!
//! A closed pipe is not an error, so that `grimoire ... | head` succeeds.

use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use grimoire_diagnostics::{Diagnostic, Message, Report, Severity, describe_io};
use grimoire_media::code::UNWRITABLE_FILE;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Result;
use crate::app::advice::with_advice;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

static MESSAGE_FORMAT: OnceLock<MessageFormat> = OnceLock::new();

static LOGS_TIMES: AtomicBool = AtomicBool::new(false);

static OUTPUT_ERROR: OnceLock<io::Error> = OnceLock::new();

/// How errors and warnings are written to standard error.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum MessageFormat {
    /// With excerpts of the source
    Human,
    /// An object on each line, with a stable `code`
    Json,
}

pub fn set_message_format(format: MessageFormat) {
    _ = MESSAGE_FORMAT.set(format);
}

/// From now on, each line of status and each report on standard error has its time.
#[cfg(feature = "window")]
pub fn log_with_times() {
    LOGS_TIMES.store(true, Ordering::Relaxed);
}

/// The local time, as RFC 3339 writes it. `None` unless the log has times.
fn time_for_log() -> Option<String> {
    LOGS_TIMES
        .load(Ordering::Relaxed)
        .then(|| jiff::Zoned::now().strftime("%Y-%m-%dT%H:%M:%S%:z").to_string())
}

/// A message with no location is attributed to `scene`, if that is given.
pub fn message_as_json(message: &Message, scene: Option<&Path>) -> serde_json::Value {
    let location = message.location.as_ref();
    let scene = scene.map(|scene| scene.display().to_string());
    serde_json::json!({
        "severity": if message.severity == Severity::Error { "error" } else { "warning" },
        "code": message.code.name(),
        "file": location.map(|location| location.file.clone()).or(scene),
        "line": location.map(|location| location.start[0]),
        "column": location.map(|location| location.start[1]),
        "end_line": location.map(|location| location.end[0]),
        "end_column": location.map(|location| location.end[1]),
        "message": message.text,
        "notes": message.notes,
    })
}

pub fn say_bytes(bytes: &[u8]) {
    write_result(io::stdout().lock(), bytes);
}

fn write_result(mut stream: impl Write, bytes: &[u8]) {
    let error = stream.write_all(bytes).and_then(|()| stream.flush()).err();
    if let Some(error) = error.filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        _ = OUTPUT_ERROR.set(error);
    }
}

/// Prints a line of the result to standard output.
pub fn say(line: impl std::fmt::Display) {
    say_bytes(format!("{line}\n").as_bytes());
}

/// Fails if any earlier write to standard output failed.
pub fn check_output() -> Result<()> {
    let refuse = |error| {
        Diagnostic::error(UNWRITABLE_FILE, format!("cannot write to standard output: {}", describe_io(error)))
    };
    OUTPUT_ERROR.get().map_or(Ok(()), |error| Err(refuse(error).into()))
}

/// Prints the error and exits with status 2, as clap does. For options that are each valid, but do not go together.
pub fn exit_for_wrong_usage(mistake: Diagnostic) -> ! {
    tell(&mistake.into());
    std::process::exit(2)
}

pub fn say_json(value: &impl serde::Serialize) {
    say(serde_json::to_string_pretty(value).expect("all keys are text"));
}

/// Prints a status line to standard error.
pub fn mention(line: &str) {
    let time = time_for_log().map(|time| time + " ").unwrap_or_default();
    _ = writeln!(std::io::stderr(), "{time}{line}");
}

/// Prints diagnostics to standard error, with advice about the command line.
pub fn tell(report: &Report) {
    if MESSAGE_FORMAT.get() == Some(&MessageFormat::Json) {
        for message in with_advice(report).diagnostics() {
            let mut json = message_as_json(&message, None);
            if let Some(time) = time_for_log() {
                json["time"] = time.into();
            }
            _ = writeln!(std::io::stderr(), "{json}");
        }
        return;
    }
    let report = with_advice(report);
    let dated = |time: String| {
        let each = report.diagnostics.iter().map(|diagnostic| report.with([diagnostic.clone()]).render(true));
        each.map(|text| format!("{time} {text}")).collect()
    };
    // anstream strips the colours where they are not wanted, and enables them on a Windows console.
    _ = anstream::stderr().write_all(time_for_log().map_or_else(|| report.render(true), dated).as_bytes());
}

/// Prints diagnostics to standard output, for a report that is itself the command's result.
pub fn say_report(report: &Report) {
    write_result(anstream::stdout().lock(), with_advice(report).render(true).as_bytes());
}

pub fn progress_bar(unit: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{eta}} left"))
        .expect("the template is valid");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Ends the process without running destructors. A normal exit would tear down the graphics driver while another thread
/// may still be inside it.
pub fn exit_at_once(status: i32) -> ! {
    // SAFETY: `_exit` takes any status, touches no memory and does not return.
    unsafe { libc::_exit(status) }
}

/// Calls `wind_up` at the first Ctrl-C or request to terminate. A second such signal ends the process at once.
pub fn on_interrupt(wind_up: Box<dyn Fn() + Send>) {
    _ = ctrlc::set_handler(move || {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            exit_at_once(1);
        }
        wind_up();
    });
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

/// A progress bar that also moves within each step, for work whose steps can take minutes.
pub struct FineBar {
    bar: ProgressBar,
}

impl FineBar {
    const TICKS_PER_STEP: f64 = 1e6;

    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent}%, {msg}, {eta} left");
        Self { bar: progress_bar("").with_style(style.expect("the template is valid")) }
    }

    pub fn set(&self, done: f64, total: u64, unit: &str) {
        self.bar.update(|state| {
            state.set_len((total as f64 * Self::TICKS_PER_STEP) as u64);
            state.set_pos((done * Self::TICKS_PER_STEP) as u64);
        });
        self.bar.set_message(format!("{}/{total} {unit}", done.floor()));
    }

    pub fn tell(&self, report: &Report) {
        self.bar.suspend(|| tell(report));
    }
}
