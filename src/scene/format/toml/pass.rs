//! The `[[pass]]` tables.

use grimoire_diagnostics::{Diagnostic, FileId, Hint, Severity, nearest};
use grimoire_glsl::interface::Topology;
use grimoire_glsl::low_level::{is_identifier, is_type_name};

use super::compute::refuse_drawing;
use super::keys::{compute, draw, options, pass as key};
use super::value::{TomlEntry, TomlTable};
use super::{SceneReader, legacy, state};
use crate::scene::handle::ResourceId;
use crate::scene::{
    DrawCall, DrawPass, DrawTarget, Pass, PassWork, Primitives, ResourceKind, Sampler, Schedule, StageCode,
    code,
};

const NAMING_RULE: &str = "a name in GLSL has only letters, digits and `_`, and does not start with a digit";

/// Why a name cannot be used for a uniform or a sampler. `None` if the name is valid.
pub fn name_error(name: &str) -> Option<&'static str> {
    if !is_identifier(name) {
        return Some(NAMING_RULE);
    }
    is_type_name(name).then_some("that is the name of a type")
}

pub const MAX_ITERATIONS: u32 = 65_536;
/// A point is drawn as four vertices, whose indices must fit in an `int`.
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

/// A pass while its keys are read, before it is known to be a draw call or a compute pass.
struct PartialPass {
    pass: DrawPass,
    makes_sound: bool,
    is_disabled: bool,
    has_unreadable_file: bool,
    /// Whether the pass names a fragment shader, or has a typo that was probably meant to name a shader.
    names_fragment: bool,
}

impl SceneReader<'_> {
    pub(super) fn pass(&mut self, number: usize, whole: TomlEntry) -> Option<Pass> {
        let entries = whole.table()?.rest;
        let mut partial = PartialPass {
            pass: Pass {
                is_embedded: self.is_embedded(),
                ..Pass::new(number, Some(whole.span), DrawCall::default())
            },
            makes_sound: false,
            is_disabled: false,
            has_unreadable_file: false,
            names_fragment: self.is_embedded(),
        };
        for &entry in &entries {
            self.read_pass_key(entry, &entries, &mut partial);
        }
        let is_compute =
            |entry: &&TomlEntry| entry.is(compute::COMPUTE) && !legacy::is_sampler_named_compute(self, entry);
        let compute_entry = entries.iter().find(is_compute).copied();
        self.read_samplers(&entries, compute_entry.is_some(), &mut partial);
        if partial.is_disabled {
            partial.pass.schedule = Schedule::Disabled;
        }
        if partial.has_unreadable_file {
            partial.pass.schedule = Schedule::Invalid;
        }
        Some(match compute_entry {
            Some(entry) => self.finish_compute_pass(partial, entry, &entries),
            None => self.finish_draw_pass(partial, whole, &entries).into(),
        })
    }

    /// Reads an entry if its key is in [`key::TABLE`]. `entries` are all the entries of the pass.
    fn read_pass_key(&mut self, entry: TomlEntry, entries: &[TomlEntry], partial: &mut PartialPass) {
        let Some(key) = key::TABLE.find(entry.key) else { return };
        let pass = &mut partial.pass;
        let call = &mut pass.work;
        match key {
            key::BUFFER => {
                let buffer = self.reference(entry, "buffer", |kind| matches!(kind, ResourceKind::Buffer(_)));
                call.target = buffer.map_or(DrawTarget::Screen, DrawTarget::Buffer);
            }
            key::VERTEX | key::FRAGMENT => {
                let stage = if key == key::VERTEX { &mut call.vertex } else { &mut call.fragment };
                *stage = self.shader(entry).map(StageCode::file);
                partial.has_unreadable_file |= stage.is_none();
                partial.names_fragment |= key == key::FRAGMENT;
            }
            key::COMMON => {
                pass.common = entry.items().into_iter().filter_map(|item| self.shader(item)).collect();
                partial.has_unreadable_file |= pass.common.len() != entry.items().len();
            }
            key::GEOMETRY => legacy::refuse_geometry_shader(entry),
            key::DRAW => {
                call.primitives = entry.table().and_then(|table| self.primitives(table)).unwrap_or_default()
            }
            key::BLEND if entry.value.as_bool() != Some(false) => call.blend = state::blend(entry),
            key::DEPTH if entry.value.as_bool() != Some(false) => call.depth = state::depth_test(entry),
            key::CLEAR => call.clear = state::clear(entry).unwrap_or_default(),
            key::LOOP => {
                pass.schedule = Schedule::with_iterations(entry.whole(0..=MAX_ITERATIONS).unwrap_or(1))
            }
            key::DISABLE => partial.is_disabled = entry.boolean().unwrap_or(false),
            key::NAME => {
                if let Some(name) = entry.text() {
                    pass.label = format!("pass {} ({name})", pass.number);
                }
            }
            key::DIALECT => pass.dialect = entry.text().map(|name| (name.to_owned(), Some(entry.span))),
            key::DEFINES => pass.defines = entry.table().map(defines).unwrap_or_default(),
            key::OPTIONS => {
                let Some(mut table) = entry.table() else { return };
                let mut flag = |key| table.take(key).and_then(TomlEntry::boolean).unwrap_or(false);
                call.alternates = flag(options::ALTERNATE);
                partial.makes_sound = flag(options::SOUND);
                pass.is_optional = flag(options::OPTIONAL);
                pass.counter = table.take(options::COUNTER).and_then(|name| self.counter(name, entries));
                table.finish(Severity::Warning);
            }
            _ => {}
        }
    }

    /// Reads each entry whose key is not the pass's own as a sampler, unless the key looks like a typo.
    fn read_samplers(&self, entries: &[TomlEntry], is_compute: bool, partial: &mut PartialPass) {
        let is_own =
            |name| key::TABLE.find(name).is_some() || is_compute && compute::TABLE.find(name).is_some();
        let pass = &mut partial.pass;
        for &entry in entries.iter().filter(|entry| !is_own(entry.key)) {
            let near = nearest(entry.key, key::TABLE.names().chain(compute::TABLE.names()));
            if let Some(meant) = near
                && !self.mentions(pass, entry.key)
            {
                partial.names_fragment |= meant == key::FRAGMENT.name() || meant == compute::COMPUTE.name();
                self.read_misspelt_key(entry, meant, pass, is_compute);
            } else if entry.is(compute::DISPATCH)
                && entry.items().iter().all(|item| item.as_number().is_some())
            {
                let error = Diagnostic::error(
                    code::MISSING_KEY,
                    "only a pass with a `compute` shader has a `dispatch`",
                );
                entry.document.report(error.at(entry.key_span));
            } else {
                pass.samplers.extend(self.samplers(entry));
            }
        }
    }

    fn finish_compute_pass(
        &mut self,
        partial: PartialPass,
        compute_entry: TomlEntry,
        entries: &[TomlEntry],
    ) -> Pass {
        let PartialPass { mut pass, makes_sound, .. } = partial;
        for entry in entries {
            refuse_drawing(entry, makes_sound);
        }
        match self.compute(compute_entry, entries, &mut pass) {
            Some(compute) => pass.map_work(|_| PassWork::Compute(compute)),
            None => Pass { schedule: Schedule::Invalid, ..pass }.into(),
        }
    }

    fn finish_draw_pass(&self, partial: PartialPass, whole: TomlEntry, entries: &[TomlEntry]) -> DrawPass {
        let PartialPass { mut pass, makes_sound, names_fragment, .. } = partial;
        self.refuse_integer_target(&mut pass.work, entries);
        // A stated dialect may provide the fragment stage for the user's vertex shader.
        let may_lack_fragment = pass.dialect.is_some() && entries.iter().any(|entry| entry.is(key::VERTEX));
        if pass.work.fragment.is_none() && !may_lack_fragment && !self.is_embedded() {
            pass.schedule = Schedule::Invalid;
        }
        if !names_fragment && !may_lack_fragment {
            whole.document.report(whole.error(code::MISSING_KEY, "this pass needs a `fragment` shader"));
        }
        self.warn_of_missing_depth(&pass.work, whole);
        if makes_sound {
            let is_still = |sampler: &Sampler| {
                sampler.resource.is_none_or(|id| self.scene.resources[id].kind.is_still())
            };
            if pass.work.target != DrawTarget::Screen || !pass.samplers.iter().all(is_still) {
                let message = "a sound pass has no `buffer`, and samples only pictures and data files";
                let error = whole.error(code::INVALID_SOUND_PASS, message);
                whole
                    .document
                    .report(error.note("sound is made ahead of the frames, so it cannot depend on them"));
            }
            pass.work.target = DrawTarget::Sound;
        }
        pass
    }

    /// Reads the name of the iteration counter. `neighbours` are the entries of the pass.
    fn counter(&self, entry: TomlEntry, neighbours: &[TomlEntry]) -> Option<String> {
        let name = entry.text()?;
        let is_uniform = |&id: &ResourceId| matches!(self.scene.resources[id].kind, ResourceKind::Uniform(_));
        let reason = if self.by_name.get(name).is_some_and(is_uniform) {
            Some("the scene has a uniform of that name")
        } else if key::TABLE.find(name).is_none() && neighbours.iter().any(|other| other.key == name) {
            Some("the pass has a sampler of that name")
        } else {
            name_error(name)
        };
        match reason {
            Some(reason) => entry.refuse(
                entry
                    .error(code::INVALID_NAME, format!("`{name}` cannot be the name of a counter"))
                    .note(reason),
            ),
            None => Some(name.into()),
        }
    }

    /// Whether a word occurs in any of the pass's shader files.
    fn mentions(&self, pass: &DrawPass, word: &str) -> bool {
        let files = [&pass.work.vertex, &pass.work.fragment]
            .into_iter()
            .flatten()
            .map(|code| code.file)
            .chain(pass.common.iter().copied());
        let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
        files.into_iter().any(|file| self.sources[file].text.split(is_separator).any(|other| other == word))
    }

    /// Handles a key that resembles the pass key `meant`. The entry is a sampler only if its value names a resource.
    fn read_misspelt_key(&self, entry: TomlEntry, meant: &str, pass: &mut DrawPass, is_compute: bool) {
        let first = entry.items().first().copied().unwrap_or(entry);
        let named = first.value.as_str().or(first
            .value
            .get(super::keys::binding::RESOURCE.name())
            .and_then(|name| name.get_ref().as_str()));
        let hint = Hint::of_typo(entry.key, meant);
        if !named.is_some_and(|name| self.by_name.contains_key(name)) {
            let error =
                Diagnostic::error(code::UNKNOWN_KEY, format!("`{}` is not a key of a pass", entry.key));
            return entry.document.report(error.at(entry.key_span).note(hint));
        }
        if meant == key::BUFFER.name() && pass.work.target == DrawTarget::Screen && !is_compute {
            let warning = Diagnostic::warning(
                code::UNKNOWN_KEY,
                format!("`{}` declares a sampler, so this pass draws to the screen", entry.key),
            );
            entry.document.report(warning.at(entry.key_span).note(hint));
        }
        pass.samplers.extend(self.samplers(entry));
    }

    fn refuse_integer_target(&self, call: &mut DrawCall, entries: &[TomlEntry]) {
        if call.target.buffer().is_some_and(|id| self.scene.resources[id].kind.holds_integers())
            && let Some(entry) = entries.iter().find(|entry| entry.is(key::BUFFER))
        {
            call.target = DrawTarget::Screen;
            let error =
                entry.error(code::WRONG_RESOURCE_KIND, "a pass cannot draw into a buffer of integers");
            entry.document.report(error.note(
                "bind it to a uimage2D, and use `imageStore`; `clear = true` in that binding zeroes it",
            ));
        }
    }

    fn warn_of_missing_depth(&self, call: &DrawCall, whole: TomlEntry) {
        let Some(target) = call.target.buffer().map(|id| &self.scene.resources[id]) else { return };
        if call.depth.is_some() && target.kind.buffer().is_some_and(|buffer| buffer.depth.is_none()) {
            let message = format!(
                "this pass tests depth, but `{}` has `depth = false`, so every fragment passes",
                target.name
            );
            whole.document.report(Diagnostic::warning(code::NO_DEPTH_BUFFER, message).at(whole.span));
        }
    }

    pub(super) fn shader(&mut self, entry: TomlEntry) -> Option<FileId> {
        let path = self.asset(entry)?.path;
        let written = entry.text()?;
        if let super::TomlOrigin::BuiltIn(shaders) = self.origin {
            let (name, text) = shaders.iter().find(|(name, _)| *name == written)?;
            return Some(self.sources.add(format!("<{name}>"), text));
        }
        self.sources.read(&path).map(Some).unwrap_or_else(|cause| {
            entry.refuse(
                entry
                    .error(cause.code(), format!("cannot read `{written}`: {cause}"))
                    .hint(grimoire_diagnostics::similar_file(&path)),
            )
        })
    }

    fn primitives(&self, mut table: TomlTable) -> Option<Primitives> {
        let count =
            table.take(draw::COUNT).map(|entry| (entry, entry.whole(0..=MAX_VERTICES / 3).unwrap_or(1)));
        let instances = table.take(draw::INSTANCES).map(|entry| entry.whole(0..=MAX_VERTICES).unwrap_or(1));
        let refuse_beside_count = |key: super::keys::Key, other: Option<u32>| {
            if let (Some((entry, _)), Some(_)) = (count, other) {
                let message = format!("`count` and `{}` both say how much to draw", key.name());
                entry.document.report(entry.error(code::CONFLICTING_KEYS, message));
            }
        };
        let draw = if let Some(model) = table.take(draw::MODEL) {
            refuse_beside_count(draw::INSTANCES, instances);
            let instances = instances.or(count.map(|(_, count)| count)).unwrap_or(1);
            let resource = self.reference(model, "model", |kind| matches!(kind, ResourceKind::Model { .. }));
            legacy::skip_mode_of_model(&mut table);
            resource.map(|resource| Primitives::Model {
                resource,
                part: 0,
                topology: Topology::Triangles,
                instances,
            })
        } else {
            let topology = table
                .take(draw::MODE)
                .and_then(|mode| mode.choice(&TOPOLOGIES))
                .unwrap_or(Topology::Triangles);
            let vertices = table.take(draw::VERTICES).and_then(|entry| entry.whole(0..=MAX_VERTICES));
            refuse_beside_count(draw::VERTICES, vertices);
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
            Some(Primitives::Vertices { topology, vertices, instances })
        };
        table.finish(Severity::Error);
        draw
    }
}

fn defines(table: TomlTable) -> Vec<(String, String)> {
    let define = |entry: TomlEntry| {
        if !is_identifier(entry.key) {
            let error = Diagnostic::error(
                code::INVALID_NAME,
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
