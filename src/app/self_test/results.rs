//! The self-test's results, as JSON and as text.

use std::fmt;

use grimoire_media::decode::stream::{Installed, MissingElement};
use serde::Serialize;

use super::cases::{CaseResult, CaseVerdict};
use crate::render::gpu::ListedAdapter;

#[derive(Serialize)]
pub struct SelfTestResults {
    format_version: u32,
    /// The version of grimoire.
    version: &'static str,
    system: String,
    pub passed: bool,
    adapters: Vec<AdapterResults>,
    gstreamer: Gstreamer,
}

#[derive(Serialize)]
pub struct AdapterResults {
    #[serde(flatten)]
    pub adapter: ListedAdapter,
    /// Why the adapter could not be opened.
    pub error: Option<String>,
    pub cases: usize,
    pub right: usize,
    #[serde(rename = "faults")]
    pub failures: Vec<CaseResult>,
    pub seconds: f64,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Gstreamer {
    Installed(Installed),
    Unusable { error: String },
}

impl SelfTestResults {
    pub fn new(adapters: Vec<AdapterResults>, gstreamer: Gstreamer) -> Self {
        let passes = |adapter: &AdapterResults| {
            adapter.error.is_none()
                && adapter.failures.iter().all(|failure| failure.verdict != CaseVerdict::Wrong)
        };
        Self {
            format_version: 1,
            version: env!("CARGO_PKG_VERSION"),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            passed: adapters.iter().all(passes),
            adapters,
            gstreamer,
        }
    }
}

fn indented(text: &str) -> String {
    text.replace('\n', "\n       ")
}

impl fmt::Display for AdapterResults {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.adapter)?;
        if !self.adapter.identity.quirks.is_empty() {
            writeln!(out, "   quirks: {}", self.adapter.identity.quirks.join(", "))?;
        }
        for CaseResult { case, verdict, detail } in &self.failures {
            let word = if *verdict == CaseVerdict::Wrong { "WRONG" } else { "degraded" };
            writeln!(out, "   {word} {case}: {}", indented(detail))?;
        }
        if let Some(error) = &self.error {
            writeln!(out, "   WRONG, it does not open: {}", indented(error))?;
        }
        writeln!(out, "   {} of {} cases are right, in {:.1} s", self.right, self.cases, self.seconds)
    }
}

impl fmt::Display for Gstreamer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Installed { version, found, missing } = match self {
            Self::Installed(installed) => installed,
            Self::Unusable { error } => return writeln!(out, "No media: {error}"),
        };
        writeln!(out, "{version}\n   found: {}", found.join(" "))?;
        for MissingElement { element, purpose, advice } in missing {
            writeln!(out, "   missing: {element}, for {purpose}; {advice}")?;
        }
        if missing.is_empty() { writeln!(out, "   missing: none") } else { Ok(()) }
    }
}

impl fmt::Display for SelfTestResults {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "grimoire {} on {}\n", self.version, self.system)?;
        for adapter in &self.adapters {
            writeln!(out, "{adapter}")?;
        }
        write!(out, "{}", self.gstreamer)
    }
}
