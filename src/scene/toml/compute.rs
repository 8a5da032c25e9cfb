//! The keys of a compute pass.

use grimoire_diagnostics::Diagnostic;

use super::Reader;
use super::value::Entry;
use crate::scene::{Code, Compute, Dispatch, Pass, ResourceKind};

/// In any other pass they are samplers.
pub const COMPUTE_KEYS: [&str; 2] = ["compute", "dispatch"];
const DRAWING_KEYS: [&str; 6] = ["buffer", "vertex", "fragment", "draw", "blend", "depth"];

impl Reader<'_> {
    /// The key that makes it a compute pass, unless that names a resource and so is a sampler.
    pub(super) fn compute_key<'a>(&self, entries: &[Entry<'a>]) -> Option<Entry<'a>> {
        let is_sampler = |entry: &Entry| {
            entry.value.is_table() || entry.value.as_str().is_some_and(|name| self.by_name.contains_key(name))
        };
        entries.iter().find(|entry| entry.key == "compute" && !is_sampler(entry)).copied()
    }

    /// `pass` has the rest of its keys already. `None` after a fault.
    pub(super) fn compute(&mut self, key: Entry, entries: &[Entry], pass: &mut Pass) -> Option<Compute> {
        for entry in entries {
            refuse_drawing(entry, pass);
        }
        if entries.iter().any(|entry| entry.key == "clear" && entry.value.as_bool() == Some(true)) {
            for sampler in &mut pass.samplers {
                sampler.clears |=
                    sampler.resource.is_some_and(|id| self.scene.resources[id].kind.buffer().is_some());
            }
        }
        let is_own_file = self.is_embedded && key.value.as_bool() == Some(true);
        let file = if is_own_file { Some(key.document.file) } else { self.shader(key) };
        let Some(&stated) = entries.iter().find(|entry| entry.key == "dispatch") else {
            let error =
                Diagnostic::error(grimoire_diagnostics::code::TODO, "this compute pass needs `dispatch`")
                    .at(key.key_span);
            return key.refuse(
                error.note("give its workgroups, as in `[64, 1, 1]`, or the name of a buffer to cover"),
            );
        };
        let dispatch = self.dispatch(stated);
        Some(Compute { code: Code::file(file?), dispatch: dispatch?, span: Some(stated.span) })
    }

    fn dispatch(&self, entry: Entry) -> Option<Dispatch> {
        if entry.value.is_str() {
            let has_a_size =
                |kind: &ResourceKind| matches!(kind, ResourceKind::Buffer(_) | ResourceKind::Storage { .. });
            return self.reference(entry, "buffer", has_a_size).map(Dispatch::Covering);
        }
        let items = entry.items();
        if !(1..=3).contains(&items.len()) {
            return entry.expected("one to three numbers of workgroups, or the name of a buffer");
        }
        let mut counts = [1; 3];
        for (count, item) in counts.iter_mut().zip(items) {
            let limit = Dispatch::MAX_WORKGROUPS;
            if let Some(wanted) = item.as_number().filter(|wanted| *wanted > limit.into()) {
                let error = item.error(format!(
                    "a dispatch of {wanted} workgroups is past the limit of {limit} along one axis"
                ));
                return item.refuse(
                    error.note(
                        "it counts workgroups, not invocations; make each larger, or use a second axis",
                    ),
                );
            }
            *count = item.whole(0..=limit)?;
        }
        Some(Dispatch::Workgroups(counts))
    }
}

fn refuse_drawing(entry: &Entry, pass: &Pass) {
    let key = entry.key;
    let error = Diagnostic::error(
        grimoire_diagnostics::code::TODO,
        format!("a compute pass draws nothing, so it has no `{key}`"),
    )
    .at(entry.key_span);
    entry.document.report(match key {
        "buffer" => error.note("bind the buffer to the name of an image in the shader, and use `imageStore`"),
        _ if DRAWING_KEYS.contains(&key) => error,
        "clear" if !entry.value.is_bool() => {
            entry.error("a compute pass can only clear to zero, with `clear = true`")
        }
        "options" if pass.is_sound => entry.error("a compute pass cannot make sound"),
        _ => return,
    });
}
