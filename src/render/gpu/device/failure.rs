//! Turns a driver's errors and a lost device into diagnostics that a user can act on.

use std::sync::Arc;
use std::time::Duration;

use grimoire_diagnostics::Diagnostic;

use crate::render::code;

/// A pass node in a submission, kept so that a lost device can be blamed on a pass.
#[derive(Clone)]
pub struct SubmittedPass {
    pub label: Arc<str>,
    /// How long the node took in the scene's first frame, or zero if that is not yet known.
    pub first_time: Duration,
}

/// Why a device can no longer be used.
#[derive(Clone)]
pub enum Failure {
    Lost,
    /// The device skipped work without reporting an error.
    Dropped,
    Other(Diagnostic),
}

impl Failure {
    /// `unfinished` lists the passes that were submitted and are not known to have finished.
    pub fn explain(&self, unfinished: &[SubmittedPass]) -> Diagnostic {
        let event = match self {
            Self::Lost => "the graphics device was lost",
            Self::Dropped => "the graphics device dropped its work",
            Self::Other(diagnostic) => return diagnostic.clone(),
        };
        let Some(slowest) = unfinished.iter().max_by_key(|node| node.first_time) else {
            return Diagnostic::error(code::DEVICE_LOST, event)
                .note("no pass was running, so the driver may have been reset");
        };
        let error = if unfinished.iter().all(|node| node.label == slowest.label) {
            Diagnostic::error(code::PASS_TOO_SLOW, format!("{event} while it drew {}", slowest.label))
        } else {
            Diagnostic::error(code::PASS_TOO_SLOW, format!("{event} while it drew a frame"))
                .note(format!("it was most likely in {}, the slowest of the first frame", slowest.label))
        };
        error
            .note("the likely cause is a draw of more than about 2 seconds, which the system stops")
            .note("look for an endless loop; else draw fewer pixels, or run fewer iterations")
            .note("an adapter that draws on the CPU has no such limit")
    }
}

pub fn explain(error: &wgpu::Error) -> Diagnostic {
    match error {
        wgpu::Error::OutOfMemory { .. } => {
            Diagnostic::error(code::OUT_OF_MEMORY, "the graphics adapter is out of memory")
        }
        wgpu::Error::Validation { description, .. } | wgpu::Error::Internal { description, .. } => {
            explain_description(description)
        }
    }
}

fn explain_description(description: &str) -> Diagnostic {
    if description.contains("FXC D3DCompile error") {
        return explain_fxc(description);
    }
    // A shader compiler's log has warnings and source excerpts around the error, so pick out the error.
    let last_line = description.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
    let detail = description.lines().find_map(|line| Some(line.split_once(": error: ")?.1));
    Diagnostic::error(code::DRIVER_ERROR, "the graphics driver cannot run this")
        .note(format!("it says: {}", detail.unwrap_or(last_line).trim()))
}

fn explain_fxc(log: &str) -> Diagnostic {
    // Drop the log's line numbers, which refer to generated HLSL that the user never sees.
    let detail = log.lines().find_map(|line| Some(&line[line.find("error X")?..]));
    let detail = detail.or(log.lines().rfind(|line| !line.trim().is_empty())).unwrap_or_default();
    let code = detail.split([' ', ':']).nth(1).unwrap_or_default();
    let cause = match code {
        "X4505" | "X3059" => Some("its arrays are too large: a stage has room for 4096 elements in all"),
        "X4029" | "X3696" => Some("it has a loop that never ends"),
        _ => None,
    };
    Diagnostic::error(code::FXC_ERROR, "FXC, the shader compiler that comes with Windows, refuses this")
        .hint(cause.map(String::from))
        .note(format!("it says: {}", detail.trim_matches(['\0', ' '])))
        .note("try Vulkan, or put `dxcompiler.dll`, of Microsoft's newer DXC, beside the program")
}

#[cfg(test)]
mod tests {
    use super::explain_description;

    #[test]
    fn a_refusal_of_fxc_has_its_cause_and_a_way_out_and_no_warning() {
        let log = "Validation Error\n\nCaused by:\n  Internal error in ShaderStages(FRAGMENT) shader: \
            FXC D3DCompile error (0x80004005): pass 0(7,2-9): warning X3571: pow(f, e) will not work\n\
            error X4505: Sum of temp registers and indexable temp registers exceeds limit of 4096\n\0";
        let notes = explain_description(log).notes;
        assert!(notes[0].starts_with("its arrays are too large"), "{notes:?}");
        assert!(notes[1].starts_with("it says: error X4505: Sum of temp"), "{notes:?}");
        assert!(notes[2].contains("dxcompiler.dll"), "{notes:?}");
    }

    #[test]
    fn the_error_is_picked_from_the_log_of_metal_or_dxc() {
        let log = "Metal: program_source:9:5: warning: unused variable\n\
            program_source:12:7: error: no matching function\n    f(x);\n    ^\n";
        assert_eq!(explain_description(log).notes, ["it says: no matching function"]);
    }
}
