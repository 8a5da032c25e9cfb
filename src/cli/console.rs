//! Results go to standard output, and all else to standard error. A reader that has gone away is no fault of the run.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::source::Report;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn say(line: impl std::fmt::Display) {
    _ = writeln!(std::io::stdout(), "{line}");
}

pub fn say_json(value: &impl serde::Serialize) {
    say(serde_json::to_string_pretty(value).expect("all keys are text"));
}

pub fn mention(line: &str) {
    _ = writeln!(std::io::stderr(), "{line}");
}

pub fn tell(report: &Report) {
    let mut stream = std::io::stderr();
    _ = stream
        .write_all(report.render(stream.is_terminal() && std::env::var_os("NO_COLOR").is_none()).as_bytes());
}

/// The first Ctrl-C, or request to terminate, asks for an orderly end. The second does not wait for it.
pub fn on_interrupt(wind_up: Box<dyn Fn() + Send>) {
    _ = ctrlc::set_handler(move || {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
        wind_up();
    });
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}
