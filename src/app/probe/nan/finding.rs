//! Reports the operation that made a NaN or an infinity: as JSON, and as a diagnostic with an excerpt.

use grimoire_diagnostics::{Diagnostic, Span, list_of};
use grimoire_glsl::instrument::{Datum, NanOrigin, Operation, ValueSource};
use grimoire_glsl::interface::Stage;
use serde::Serialize;

use super::Trail;
use crate::app::code;
use crate::app::probe::Prober;
use crate::app::probe::advice::advice;
use crate::build::Scene;
use crate::build::plan::{PassAddress, PassNode};
use crate::scene::handle::TargetId;

#[derive(Serialize)]
pub struct NanFinding {
    file: String,
    line: usize,
    column: usize,
    /// `None` if no operation made the value.
    operation: Option<String>,
    operands: Vec<Datum>,
    /// "NaN" or "infinity".
    made: &'static str,
    /// Where the value was seen: a pixel of the pass's target, or an invocation.
    pixel: [u32; 2],
    frame: u64,
    #[serde(flatten)]
    pass: PassAddress,
    reaches_screen: bool,
    /// Where the value was made.
    origin: OriginSite,
    #[serde(skip)]
    pub report: crate::Error,
}

#[derive(Serialize)]
struct OriginSite {
    frame: u64,
    #[serde(flatten)]
    pass: PassAddress,
    stage: &'static str,
    /// A pixel, an invocation, or a vertex and its instance.
    #[serde(rename = "spot")]
    location: Option<[u32; 2]>,
}

fn blame(nan_origin: &NanOrigin, operation: &Operation) -> Diagnostic {
    let Operation { name, span, macro_use, source, .. } = operation;
    let made = if nan_origin.is_nan { "a NaN" } else { "an infinity" };
    let message = match source {
        Some(ValueSource::Resource(resource)) => format!("this reads {made} from `{resource}`"),
        Some(ValueSource::VertexStage) => format!("`{name}` arrives from the vertex stage as {made}"),
        None if nan_origin.operands.is_empty() => format!("`{name}` is {made}"),
        None => format!("`{name}` makes {made}"),
    };
    let mut warning = Diagnostic::warning(code::NAN, message).at(*span);
    for (span, value) in &nan_origin.operands {
        let is_free = Some(*span) != warning.span && warning.labels.iter().all(|(other, _)| other != span);
        if is_free {
            warning = warning.label(*span, value.to_string());
        }
    }
    if warning.labels.len() < nan_origin.operands.len() {
        let values: Vec<_> = nan_origin.operands.iter().map(|(_, value)| value.to_string()).collect();
        warning = warning.note(format!("its operands are {}", values.join(" and ")));
    }
    if let Some(site) = macro_use {
        warning = warning.label(*site, "in this use of the macro");
    }
    warning
}

fn without_operation(scene: &Scene, node: &PassNode, nan_origin: Option<&NanOrigin>) -> Diagnostic {
    let target = &scene.plan().targets[node.target].identity;
    let warning = match nan_origin {
        Some(_) => {
            Diagnostic::warning(code::NAN, format!("{} is given a number that is not finite", node.label))
                .note("no operation of its own makes it, so look at its uniforms and their initialisers")
        }
        None => Diagnostic::warning(code::NAN, format!("{} gives {target} a number past 65504", node.label))
            .note("16-bit floats hold that as an infinity; clamp it, or give the buffer `\"f32\"`"),
    };
    warning.at(node.file.map(|file| Span::new(file, 0..0)).or(node.span))
}

fn describe_location(prober: &Prober, stage: Stage, frame: u64, [x, y]: [u32; 2]) -> String {
    match stage {
        Stage::Vertex => format!("vertex {x} of instance {y} in frame {frame}"),
        Stage::Compute => format!("invocation {x},{y} of frame {frame}"),
        Stage::Fragment => prober.describe(frame, [x, y]),
    }
}

/// Notes that say where the value was made, and which buffers carried it to the output.
fn route(prober: &Prober, scene: &Scene, trail: &Trail) -> Vec<String> {
    let plan = scene.plan();
    let (run, pixel) = trail.seen;
    let node = &plan.nodes[run.node];
    let seen = describe_location(prober, super::last_stage(node), run.frame, pixel);
    let mut notes = Vec::new();
    if trail.origin != run || trail.stage != super::last_stage(node) || !trail.carriers.is_empty() {
        let frame = trail.origin.frame;
        let location = trail
            .nan_origin
            .as_ref()
            .map(|nan_origin| describe_location(prober, trail.stage, frame, nan_origin.location));
        let label = &plan.nodes[trail.origin.node].label;
        notes.push(format!("in {label}, at {}", location.unwrap_or(format!("frame {frame}"))));
    }
    let name_of =
        |&target: &TargetId| plan.targets[target].resource.map(|id| plan.resources[id].name.as_str());
    let mut carriers: Vec<_> = trail.carriers.iter().rev().filter_map(name_of).collect();
    carriers.dedup();
    let through =
        if carriers.is_empty() { String::new() } else { format!("through {}, ", list_of(carriers, "and")) };
    let goal = match node.writes.first() {
        _ if prober.is_of_sound => "the sound".into(),
        Some(write) => plan.targets[write.target].identity.to_string(),
        None => node.label.clone(),
    };
    notes.push(format!("{through}it reaches {goal} at {seen}"));
    if !plan.draws_own_screen(node) && prober.pass.is_none() {
        notes.push("the screen stays finite, but what is made of such a number differs among GPUs".into());
    }
    notes
}

impl NanFinding {
    pub(super) fn new(prober: &Prober, scene: &Scene, trail: Trail) -> Self {
        let nodes = &scene.plan().nodes;
        let nan_origin = trail.nan_origin.as_ref();
        let operation = nan_origin.and_then(|nan_origin| nan_origin.operation.as_ref());
        let is_nan = nan_origin.is_some_and(|nan_origin| nan_origin.is_nan);
        let mut warning = match nan_origin.zip(operation) {
            Some((nan_origin, operation)) => blame(nan_origin, operation),
            None => without_operation(scene, &nodes[trail.origin.node], nan_origin),
        };
        warning.notes.extend(route(prober, scene, &trail));
        warning.notes.extend(operation.and_then(|operation| advice(&operation.name, is_nan)).map(Into::into));
        let location = warning.span.map(|span| scene.sources().location(span));
        let [line, column] = location.as_ref().map_or([1, 1], |location| location.start);
        let (run, pixel) = trail.seen;
        Self {
            file: location.map_or(scene.file().display().to_string(), |location| location.file),
            line,
            column,
            operation: operation.map(|operation| operation.name.clone()),
            operands: nan_origin
                .iter()
                .flat_map(|nan_origin| &nan_origin.operands)
                .map(|(_, value)| value.clone())
                .collect(),
            made: if is_nan { "NaN" } else { "infinity" },
            pixel,
            frame: run.frame,
            pass: scene.plan().address_of(&nodes[run.node]),
            reaches_screen: scene.plan().draws_own_screen(&nodes[run.node]) && !prober.is_of_sound,
            origin: OriginSite {
                frame: trail.origin.frame,
                pass: scene.plan().address_of(&nodes[trail.origin.node]),
                stage: trail.stage.name(),
                location: nan_origin.map(|nan_origin| nan_origin.location),
            },
            report: scene.report([warning]),
        }
    }
}
