//! The `[[pass]]` tables.

use grimoire_diagnostics::{Diagnostic, FileId, nearest};
use grimoire_glsl::interface::Topology;
use grimoire_glsl::{is_identifier, is_type_name};

use super::compute::COMPUTE_KEYS;
use super::value::{Entry, Table};
use super::{Reader, state};
use crate::scene::handle::ResourceId;
use crate::scene::{Code, Draw, Pass, ResourceKind, Sampler};

const NAMING_RULE: &str = "a name in GLSL has only letters, digits and `_`, and does not start with a digit";

/// Why a uniform or a sampler cannot have this name.
pub fn fault_of_name(name: &str) -> Option<&'static str> {
    if !is_identifier(name) {
        return Some(NAMING_RULE);
    }
    is_type_name(name).then_some("that is the name of a type")
}

/// Every other key of a pass is a sampler, so this list can never grow: later keys go under `options`.
pub const PASS_KEYS: [&str; 15] = [
    "buffer", "vertex", "fragment", "geometry", "draw", "blend", "depth", "clear", "loop", "disable", "name",
    "dialect", "common", "defines", "options",
];
pub const OPTIONS: [(&str, &str); 3] = [
    ("alternate", "It draws over what the buffer held two draws ago, as on Shadertoy."),
    ("sound", "It makes the scene's sound, with mainSound."),
    ("optional", "If it does not compile, the scene runs without it."),
];
pub const MAX_ITERATIONS: u32 = 65_536;
/// A point is drawn as four vertices, whose numbers must fit an int.
pub const MAX_VERTICES: u32 = 1 << 28;

pub const TOPOLOGIES: [(&str, Topology); 7] = [
    ("triangles", Topology::Triangles),
    ("triangle-strip", Topology::TriangleStrip),
    ("triangle-fan", Topology::TriangleFan),
    ("points", Topology::Points),
    ("lines", Topology::Lines),
    ("line-strip", Topology::LineStrip),
    ("line-loop", Topology::LineLoop),
];

impl Reader<'_> {
    pub(super) fn pass(&mut self, number: usize, whole: Entry) -> Option<Pass> {
        let entries = whole.table()?.rest;
        let mut pass = Pass { is_embedded: self.is_embedded, ..Pass::new(number, Some(whole.span)) };
        let mut is_disabled = false;
        let mut stages_are_sound = true;
        let mut names_fragment = self.is_embedded;
        for &entry in &entries {
            match entry.key {
                "buffer" => {
                    pass.target =
                        self.reference(entry, "buffer", |kind| matches!(kind, ResourceKind::Buffer(_)))
                }
                "vertex" | "fragment" => {
                    let stage = if entry.key == "vertex" { &mut pass.vertex } else { &mut pass.fragment };
                    *stage = self.shader(entry).map(Code::file);
                    stages_are_sound &= stage.is_some();
                    names_fragment |= entry.key == "fragment";
                }
                "common" => {
                    pass.common = entry.items().into_iter().filter_map(|item| self.shader(item)).collect();
                    stages_are_sound &= pass.common.len() == entry.items().len();
                }
                "geometry" => {
                    let error = Diagnostic::error(
                        grimoire_diagnostics::code::TODO,
                        "a pass cannot have a geometry shader, since wgpu has no such stage",
                    );
                    entry.document.report(
                        error.at(entry.key_span).note("draw more vertices, and place them by `gl_VertexID`"),
                    );
                }
                "draw" => pass.draw = entry.table().and_then(|table| self.draw(table)).unwrap_or(pass.draw),
                "blend" if entry.value.as_bool() != Some(false) => pass.blend = state::blend(entry),
                "depth" if entry.value.as_bool() != Some(false) => pass.depth = state::depth_test(entry),
                "blend" | "depth" => {}
                "clear" => pass.clear = state::clear(entry).unwrap_or_default(),
                "loop" => pass.iterations = entry.whole(0..=MAX_ITERATIONS).unwrap_or(1),
                "disable" => is_disabled = entry.boolean().unwrap_or(false),
                "name" => {
                    pass.label = entry.text().map_or(pass.label, |name| format!("pass {number} ({name})"))
                }
                "dialect" => pass.dialect = entry.text().map(|name| (name.to_owned(), Some(entry.span))),
                "defines" => pass.defines = entry.table().map(defines).unwrap_or_default(),
                "options" => {
                    let Some(mut options) = entry.table() else { continue };
                    [pass.alternates, pass.is_sound, pass.is_optional] =
                        OPTIONS.map(|(key, _)| options.take(key).and_then(Entry::boolean).unwrap_or(false));
                    pass.counter = options.take("counter").and_then(|name| self.counter(name, &entries));
                    options.finish(|text| Diagnostic::warning(grimoire_diagnostics::code::TODO, text));
                }
                _ => {}
            }
        }
        let compute_key = self.compute_key(&entries);
        let is_own = |key| PASS_KEYS.contains(&key) || compute_key.is_some() && COMPUTE_KEYS.contains(&key);
        for &entry in entries.iter().filter(|entry| !is_own(entry.key)) {
            let near = nearest(entry.key, PASS_KEYS.into_iter().chain(COMPUTE_KEYS));
            match near.filter(|&meant| meant != entry.key && !self.mentions(&pass, entry.key)) {
                Some(meant) => {
                    names_fragment |= meant == "fragment" || meant == "compute";
                    self.slip_of_key(entry, meant, &mut pass, compute_key.is_some());
                }
                None if entry.key == "dispatch"
                    && entry.items().iter().all(|item| item.as_number().is_some()) =>
                {
                    let error = Diagnostic::error(
                        grimoire_diagnostics::code::TODO,
                        "only a pass with a `compute` shader has a `dispatch`",
                    );
                    entry.document.report(error.at(entry.key_span));
                }
                None => pass.samplers.extend(self.samplers(entry)),
            }
        }
        if let Some(key) = compute_key {
            pass.compute = self.compute(key, &entries, &mut pass);
            if is_disabled || !stages_are_sound || pass.compute.is_none() {
                pass.iterations = 0;
            }
            return Some(pass);
        }
        self.refuse_integer_target(&mut pass, &entries);
        // Such a dialect may have a fragment stage of its own.
        let may_lack_fragment = pass.dialect.is_some() && entries.iter().any(|entry| entry.key == "vertex");
        stages_are_sound &= pass.fragment.is_some() || may_lack_fragment || self.is_embedded;
        if !names_fragment && !may_lack_fragment {
            whole.document.report(whole.error("this pass needs a `fragment` shader"));
        }
        self.warn_of_missing_depth(&pass, whole);
        let is_still = |sampler: &Sampler| {
            sampler.resource.is_none_or(|index| self.scene.resources[index].kind.is_still())
        };
        if pass.is_sound && (pass.target.is_some() || !pass.samplers.iter().all(is_still)) {
            let error = whole.error("a sound pass has no `buffer`, and samples only pictures and data files");
            whole
                .document
                .report(error.note("sound is made ahead of the frames, so it cannot depend on them"));
        }
        if is_disabled || !stages_are_sound {
            pass.iterations = 0;
        }
        Some(pass)
    }

    /// `neighbours` are the keys of its pass.
    fn counter(&self, entry: Entry, neighbours: &[Entry]) -> Option<String> {
        let name = entry.text()?;
        let is_uniform = |&id: &ResourceId| matches!(self.scene.resources[id].kind, ResourceKind::Uniform(_));
        let fault = if self.by_name.get(name).is_some_and(is_uniform) {
            Some("the scene has a uniform of that name")
        } else if !PASS_KEYS.contains(&name) && neighbours.iter().any(|other| other.key == name) {
            Some("the pass has a sampler of that name")
        } else {
            fault_of_name(name)
        };
        match fault {
            Some(fault) => {
                entry.refuse(entry.error(format!("`{name}` cannot be the name of a counter")).note(fault))
            }
            None => Some(name.into()),
        }
    }

    fn mentions(&self, pass: &Pass, word: &str) -> bool {
        let files = [&pass.vertex, &pass.fragment]
            .into_iter()
            .flatten()
            .map(|code| code.file)
            .chain(pass.common.iter().copied());
        let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
        files.into_iter().any(|file| self.sources[file].text.split(is_separator).any(|other| other == word))
    }

    /// A key that is nearly one of the pass's own. It is a sampler only if its value is a resource.
    fn slip_of_key(&self, entry: Entry, meant: &str, pass: &mut Pass, computes: bool) {
        let first = entry.items().first().copied().unwrap_or(entry);
        let named =
            first.value.as_str().or(first.value.get("resource").and_then(|name| name.get_ref().as_str()));
        let hint = format!("did you mean `{meant}`?");
        if !named.is_some_and(|name| self.by_name.contains_key(name)) {
            let error = Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                format!("`{}` is not a key of a pass", entry.key),
            );
            return entry.document.report(error.at(entry.key_span).note(hint));
        }
        if meant == "buffer" && pass.target.is_none() && !computes {
            let warning = Diagnostic::warning(
                grimoire_diagnostics::code::TODO,
                format!("`{}` declares a sampler, so this pass draws to the screen", entry.key),
            );
            entry.document.report(warning.at(entry.key_span).note(hint));
        }
        pass.samplers.extend(self.samplers(entry));
    }

    fn refuse_integer_target(&self, pass: &mut Pass, entries: &[Entry]) {
        let target = pass.target.take_if(|id| self.scene.resources[*id].kind.holds_integers());
        if let Some(entry) = entries.iter().find(|entry| entry.key == "buffer").filter(|_| target.is_some()) {
            let error = entry.error("a pass cannot draw into a buffer of integers");
            entry.document.report(error.note(
                "bind it to a uimage2D, and use `imageStore`; `clear = true` in that binding zeroes it",
            ));
        }
    }

    fn warn_of_missing_depth(&self, pass: &Pass, whole: Entry) {
        let target = pass.target.map(|index| &self.scene.resources[index]).filter(|_| pass.depth.is_some());
        if let Some(target) = target
            .filter(|target| matches!(&target.kind, ResourceKind::Buffer(buffer) if buffer.depth.is_none()))
        {
            let message = format!(
                "this pass tests depth, but `{}` has `depth = false`, so every fragment passes",
                target.name
            );
            whole
                .document
                .report(Diagnostic::warning(grimoire_diagnostics::code::TODO, message).at(whole.span));
        }
    }

    pub(super) fn shader(&mut self, entry: Entry) -> Option<FileId> {
        let path = self.asset(entry)?.path;
        let written = entry.text()?;
        self.sources.read(&path).map(Some).unwrap_or_else(|cause| {
            entry.refuse(
                entry
                    .error(format!("cannot read `{written}`: {cause}"))
                    .hint(grimoire_diagnostics::similar_file(&path)),
            )
        })
    }

    fn draw(&self, mut table: Table) -> Option<Draw> {
        let count = table.take("count").map(|entry| (entry, entry.whole(0..=MAX_VERTICES / 3).unwrap_or(1)));
        let instances = table.take("instances").map(|entry| entry.whole(0..=MAX_VERTICES).unwrap_or(1));
        let either = |key, other: Option<u32>| {
            let (entry, _) = count.filter(|_| other.is_some())?;
            entry.refuse::<()>(entry.error(format!("`count` and `{key}` both say how much to draw")))
        };
        let draw = if let Some(model) = table.take("model") {
            either("instances", instances);
            let instances = instances.or(count.map(|(_, count)| count)).unwrap_or(1);
            let resource = self.reference(model, "model", |kind| matches!(kind, ResourceKind::Model { .. }));
            table.take("mode").and_then(|mode| mode.choice(&TOPOLOGIES[..1]));
            resource.map(|resource| Draw::Model { resource, topology: Topology::Triangles, instances })
        } else {
            let topology =
                table.take("mode").and_then(|mode| mode.choice(&TOPOLOGIES)).unwrap_or(Topology::Triangles);
            let vertices = table.take("vertices").and_then(|entry| entry.whole(0..=MAX_VERTICES));
            either("vertices", vertices);
            let primitives = count.map_or(1, |(_, count)| count);
            let vertices = vertices.unwrap_or(match topology {
                Topology::Points => primitives,
                Topology::Lines | Topology::LineStrip | Topology::LineLoop => 2 * primitives,
                Topology::Triangles | Topology::TriangleFan => 3 * primitives,
                Topology::TriangleStrip => primitives + 2,
            });
            let instances = instances.unwrap_or(1);
            if vertices.checked_mul(instances).is_none() {
                table
                    .whole
                    .expected::<()>(&format!("at most {} vertices, in all its instances together", u32::MAX));
            }
            Some(Draw::Vertices { topology, vertices, instances })
        };
        table.finish(|text| Diagnostic::error(grimoire_diagnostics::code::TODO, text));
        draw
    }
}

fn defines(table: Table) -> Vec<(String, String)> {
    let define = |entry: Entry| {
        if !is_identifier(entry.key) {
            let error = Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                format!("`{}` cannot be the name of a macro", entry.key),
            );
            return entry.refuse(error.at(entry.key_span).note(NAMING_RULE));
        }
        let value = match (entry.value.as_bool(), entry.as_number()) {
            (Some(is_defined), _) => is_defined.then(|| "1".to_owned())?,
            (_, Some(number)) if entry.value.is_integer() => number.to_string(),
            (_, Some(number)) => format!("{number:?}"),
            _ => entry
                .value
                .as_str()
                .or_else(|| entry.expected("a number, a bool, or GLSL in quotes"))?
                .to_owned(),
        };
        Some((entry.key.to_owned(), value))
    };
    table.rest.into_iter().filter_map(define).collect()
}
