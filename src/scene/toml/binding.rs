//! The keys of a pass that bind a resource to a name in its shaders.

use grimoire_diagnostics::{Diagnostic, count_of};
use grimoire_glsl::interface::Dimension;

use super::pass::fault_of_name;
use super::value::Entry;
use super::{Reader, state};
use crate::scene::{Filter, ResourceKind, Sampler, Sampling, Wrap};

fn names_a_resource(entry: &Entry) -> bool {
    entry.value.is_str() || entry.value.is_table()
}

impl Reader<'_> {
    /// One, or one for each element if the value is a list.
    pub(super) fn samplers(&self, entry: Entry) -> Vec<Sampler> {
        let key = entry.key;
        if let Some(fault) = fault_of_name(key) {
            let error = Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                format!("`{key}` cannot be the name of a sampler"),
            );
            entry.document.report(error.at(entry.key_span).note(fault));
            return Vec::new();
        }
        let items = entry.items();
        if items.is_empty() || !items.iter().all(names_a_resource) {
            let error =
                entry.error(format!("`{key}` is not a key of a pass, so it must name a resource to sample"));
            let note = format!("a number for the shaders goes in a table `[{key}]`, as `uniform = ...`");
            entry.document.report(error.note(note));
            return Vec::new();
        }
        if !entry.value.is_array() {
            return vec![self.sampler(key.into(), entry)];
        }
        let elements: Vec<_> =
            (0..).zip(items).map(|(index, item)| self.sampler(format!("{key}[{index}]"), item)).collect();
        self.check_alike(&elements, key, entry);
        elements
    }

    fn check_alike(&self, elements: &[Sampler], key: &str, entry: Entry) {
        let mut kinds = elements.iter().filter_map(|element| {
            let kind = &self.scene.resources[element.resource?].kind;
            Some((element.span, (kind.dimension(), kind.holds_integers())))
        });
        let Some((_, first)) = kinds.clone().next() else { return };
        if let Some((span, _)) = kinds.find(|(_, kind)| *kind != first || kind.0.is_none()) {
            let error = Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                format!("the elements of `{key}` must be textures of one kind"),
            )
            .at(span);
            entry.document.report(error.note("all flat, all volumes, all cubes, or all buffers of integers"));
        }
    }

    fn sampler(&self, name: String, entry: Entry) -> Sampler {
        let mut table = entry.value.is_table().then(|| entry.table()).flatten();
        let named = table.as_mut().map_or(Some(entry), |table| table.require("resource"));
        let can_be_bound =
            |kind: &ResourceKind| kind.dimension().is_some() || matches!(kind, ResourceKind::Storage { .. });
        let resource = named.and_then(|name| self.reference(name, "texture or buffer", can_be_bound));
        let kind = resource.map(|index| &self.scene.resources[index].kind);
        let is_volume = kind.and_then(ResourceKind::dimension) == Some(Dimension::Volume);
        let mut option = |key| table.as_mut()?.take(key);
        let wrap = option("wrap").and_then(|wrap| wrap.choice(&state::WRAPS)).unwrap_or(Wrap::Repeat);
        let filter = option("filter").and_then(|filter| filter.choice(&state::FILTERS));
        let filter = filter.unwrap_or(if is_volume { Filter::Linear } else { Filter::Mipmap });
        let attachment =
            option("attachment").zip(kind).and_then(|(entry, kind)| attachment(entry, kind)).unwrap_or(0);
        let clears = option("clear").and_then(|entry| entry.value.as_bool()).unwrap_or(false);
        if let Some(table) = table {
            table.finish(|text| Diagnostic::warning(grimoire_diagnostics::code::TODO, text));
        }
        Sampler {
            name,
            resource,
            attachment,
            sampling: Sampling { wrap, filter },
            clears,
            is_internal: false,
            span: Some(entry.span),
        }
    }
}

fn attachment(entry: Entry, kind: &ResourceKind) -> Option<u32> {
    let (colours, has_depth) = match kind {
        ResourceKind::Buffer(buffer) => (buffer.attachments.len(), buffer.depth.is_some() && !buffer.is_cube),
        _ => (1, false),
    };
    let number = entry.whole(0..=u16::MAX.into())?;
    if (number as usize) < colours + usize::from(has_depth) {
        return Some(number);
    }
    let depth = if has_depth { format!(", and its depth is number {colours}") } else { String::new() };
    let note = format!("it has {}, counted from 0{depth}", count_of(colours, "colour attachment"));
    entry.refuse(entry.error(format!("the resource has no attachment {number}")).note(note))
}
