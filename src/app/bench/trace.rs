//! A timeline in the Trace Event format, which Perfetto and Chrome open.

use std::path::Path;

use grimoire_diagnostics::file_starts_with;
use serde_json::{Value, json};

use super::Benchmark;
use crate::render::gpu::TimedWork;

/// Whether a file starts like the output of [`trace`].
pub fn is_trace(path: &Path) -> bool {
    file_starts_with(path, r#"{"displayTimeUnit":"ms","traceEvents":["#)
}

pub fn trace(runs: &[Benchmark]) -> Value {
    let mut events = Vec::new();
    for (run, process) in runs.iter().zip(1..) {
        let name = |kind, thread: u32, name: &str| json!({ "ph": "M", "name": kind, "pid": process, "tid": thread, "args": { "name": name } });
        events.extend([
            name("process_name", 1, &run.name),
            name("thread_name", 1, "CPU"),
            name("thread_name", 2, "GPU"),
        ]);
        let nodes = &run.renderer.scene().plan().nodes;
        for (number, sample) in run.samples.iter().enumerate() {
            let slice = |thread: u32, name: &str, start_ms: f64, length_ms: f64| {
                let start = 1e3 * start_ms;
                let length = 1e3 * length_ms;
                json!({ "ph": "X", "name": name, "pid": process, "tid": thread, "ts": start, "dur": length, "args": { "frame": number } })
            };
            let submitted = sample.started_ms + sample.encode_ms;
            events.extend([
                slice(1, "encode", sample.started_ms, sample.encode_ms),
                slice(1, "wait", submitted, sample.wait_ms),
            ]);
            // The GPU has its own clock, so each frame's passes are shifted to end when the CPU's wait ends.
            let last_end = sample.intervals.iter().map(|interval| interval.end).fold(0.0, f64::max);
            let offset = submitted + sample.wait_ms - last_end;
            let mut free_from = f64::MIN;
            for interval in &sample.intervals {
                let name = match interval.work {
                    TimedWork::Uploads => "uploads".into(),
                    TimedWork::Mipmaps(index) => format!("mipmaps for {}", nodes[index].label),
                    TimedWork::PassNode(index) => nodes[index].label.clone(),
                };
                // Passes may overlap on a GPU, but slices on one track may not.
                let start = interval.start.max(free_from);
                free_from = interval.end.max(start);
                events.push(slice(2, &name, offset + start, free_from - start));
            }
        }
    }
    json!({ "displayTimeUnit": "ms", "traceEvents": events })
}
