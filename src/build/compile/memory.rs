//! Matches a pass's storage blocks and storage images to the resources that the pass binds, and sizes its dispatch.

use std::collections::HashMap;

use grimoire_diagnostics::{Diagnostic, Diagnostics, Span, did_you_mean};
use grimoire_glsl::instrument::ProbeBuffer;
use grimoire_glsl::interface::{self, Image, Stage, StorageBlock};
use grimoire_glsl::low_level::{BoundMemory, Compiled, Encoding, Linked, Texel};
use grimoire_media::texels::Precision;
use indicatif::HumanBytes;

use super::PassInScene;
use crate::build::code;
use crate::scene::handle::{ResourceId, SamplerId};
use crate::scene::{Buffer, DispatchSize, Resource, ResourceKind, Sampler, Wrap};

/// The texel layout of an attachment as a storage image. `None` if the attachment cannot be a storage image.
fn texel_of(buffer: &Buffer, attachment: u32) -> Option<Texel> {
    if buffer.is_cube {
        return None;
    }
    let precision = *buffer.attachments.get(attachment as usize)?;
    let encoding = match precision {
        _ if buffer.holds_integers => Encoding::Integer,
        Precision::U8 => Encoding::Byte,
        Precision::F16 => Encoding::Half,
        Precision::F32 => Encoding::Float,
    };
    let words = buffer.channels_as_image(precision) * precision.bytes() as u8 / 4;
    Some(Texel { encoding, components: buffer.components, words })
}

/// The GLSL name of an image format. GLSL has no format with three channels.
fn format_of(texel: Texel, image: &Image) -> String {
    let channels = &"rgba"[..texel.components.next_power_of_two().into()];
    let suffix = match texel.encoding {
        Encoding::Byte => "8",
        Encoding::Half => "16f",
        Encoding::Float => "32f",
        Encoding::Integer if image.scalar == interface::ScalarType::Int => "32i",
        Encoding::Integer => "32ui",
    };
    format!("{channels}{suffix}")
}

/// A storage block or a storage image, and the resource that the pass binds to it.
struct Pairing<'a> {
    name: &'a str,
    declared: Option<Span>,
    sampler: &'a Sampler,
    resource: &'a Resource,
}

impl Pairing<'_> {
    fn error(&self, code: grimoire_diagnostics::Code, message: String) -> Diagnostic {
        let error = Diagnostic::error(code, message).at(self.declared.or(self.sampler.span));
        match (self.declared, self.sampler.span) {
            (Some(_), Some(span)) => error.label(span, "it is bound here"),
            _ => error,
        }
    }

    fn check_block(&self, block: &StorageBlock) -> Option<Diagnostic> {
        let Self { name, resource, .. } = self;
        let ResourceKind::Storage { bytes, .. } = resource.kind else {
            let error = self.error(
                code::BINDING_MISMATCH,
                format!("`{name}` is a storage block, but `{}` is not storage", resource.name),
            );
            return Some(error.note("a table with a size, as in `storage = \"16MiB\"`, is"));
        };
        let needed = block.least_bytes();
        let message = format!("`{name}` takes {needed} bytes, but `{}` has only {bytes}", resource.name);
        (bytes < needed).then(|| {
            self.error(code::BINDING_MISMATCH, message)
                .note(format!("give it `storage = {needed}`, which is {}", HumanBytes(needed)))
        })
    }

    fn check_image(&self, image: &Image) -> Option<Diagnostic> {
        let Self { name, resource, .. } = self;
        let Some(texel) = resource.kind.buffer().and_then(|buffer| texel_of(buffer, self.sampler.attachment))
        else {
            let need = if image.access.writes { "is written" } else { "holds integers" };
            return Some(self.error(
                code::BINDING_MISMATCH,
                format!(
                    "`{name}` {need}, so it needs the colours of a flat buffer, which `{}` is not",
                    resource.name
                ),
            ));
        };
        let actual = format_of(texel, image);
        let stated = image.format.as_ref().filter(|stated| **stated != actual)?;
        let message = format!("`{name}` is declared as {stated}, but `{}` holds {actual}", resource.name);
        Some(
            self.error(code::BINDING_MISMATCH, message)
                .into_warning()
                .note("the buffer's format counts; its `buffer` and `components` give that"),
        )
    }
}

impl PassInScene<'_> {
    /// Describes to the compiler each binding that can be a storage block or a storage image.
    pub fn bound_memory(&self) -> Vec<BoundMemory> {
        let bound = |sampler: &Sampler| {
            let texel = match &self.resources[sampler.resource?].kind {
                ResourceKind::Buffer(buffer) => Some(texel_of(buffer, sampler.attachment)?),
                ResourceKind::Storage { .. } => None,
                _ => return None,
            };
            let first = self.pass.samplers.iter().find(|other| is_same_memory(other, sampler))?;
            let is_integer = texel.is_some_and(|texel| texel.encoding == Encoding::Integer);
            let repeats = is_integer && sampler.sampling.wrap == Wrap::Repeat;
            Some(BoundMemory { name: sampler.name.clone(), first_name: first.name.clone(), texel, repeats })
        };
        self.pass.samplers.iter().filter_map(bound).collect()
    }

    /// The binding of each storage block and storage image in a stage, by name.
    pub fn memory_sources(
        &self,
        stage: &Compiled,
        linked: &Linked,
        diagnostics: &mut Diagnostics,
    ) -> HashMap<String, SamplerId> {
        let mut uniform_sources = HashMap::new();
        for (used, access) in stage.interface.memory() {
            let name = used.provenance.name.as_str();
            if ProbeBuffer::of(used).is_some() {
                continue;
            }
            let declared = stage.declarations.get(name).copied();
            let Some(id) = self.sampler_named(name) else {
                let error = self.unbound(used).at(declared.or(self.pass.span));
                if !self.is_inspected_alone() {
                    diagnostics.push(error);
                } else if self.overrides.is_check_only {
                    let message =
                        format!("this shader is valid, but cannot run without a scene that binds `{name}`");
                    diagnostics.push(Diagnostic {
                        code: code::NEEDS_PARTNER,
                        message,
                        ..error.into_warning()
                    });
                }
                continue;
            };
            let sampler = &self.pass.samplers[id];
            let Some(resource) = sampler.resource else { continue };
            let pairing = Pairing { name, declared, sampler, resource: &self.resources[resource] };
            diagnostics.extend(match &used.kind {
                interface::ResourceKind::Storage(block) => pairing.check_block(block),
                interface::ResourceKind::Image(image) => pairing.check_image(image),
                _ => None,
            });
            if access.writes {
                diagnostics.extend(self.conflict(&pairing, linked));
            }
            uniform_sources.insert(name.into(), id);
        }
        uniform_sources
    }

    fn unbound(&self, used: &interface::Resource) -> Diagnostic {
        let name = &used.provenance.name;
        let (what, table) = match used.kind {
            interface::ResourceKind::Storage(_) => ("storage block", "storage = \"1MiB\""),
            _ => ("image", "buffer"),
        };
        let near = did_you_mean(name, self.pass.samplers.iter().map(|sampler| sampler.name.as_str()));
        let key = name.split('[').next().unwrap_or(name);
        let advice =
            format!("give the scene a table with `{table}`, and name that in the pass: `{key} = ...`");
        Diagnostic::error(code::UNBOUND_STORAGE, format!("the pass binds nothing to the {what} `{name}`"))
            .note(advice)
            .hint(near)
    }

    /// The error, if the pass also uses a written resource in a way that conflicts with the write.
    fn conflict(&self, written: &Pairing, linked: &Linked) -> Option<Diagnostic> {
        let name = &written.resource.name;
        if self.pass.target() == written.sampler.resource {
            return Some(written.error(
                code::WRITE_CONFLICT,
                format!("the pass draws into `{name}`, so it cannot write it as an image too"),
            ));
        }
        let mut of_vertex = linked.stage(Stage::Vertex)?.interface.memory();
        let is_same = |id: SamplerId| is_same_memory(&self.pass.samplers[id], written.sampler);
        let is_read =
            of_vertex.any(|(used, _)| self.sampler_named(&used.provenance.name).is_some_and(is_same));
        let message = format!("the vertex stage reads `{name}`, so the fragment stage cannot write it");
        is_read.then(|| written.error(code::WRITE_CONFLICT, message).note("write it in a pass of its own"))
    }

    /// The workgroup count of a compute pass that covers a storage buffer, which depends on the shader's array stride.
    /// `None` for any other pass. Also warns about a compute shader that writes nothing.
    pub fn dispatch(&self, linked: &Linked, diagnostics: &mut Diagnostics) -> Option<DispatchSize> {
        let compute = self.pass.compute()?;
        let stage = linked.stage(Stage::Compute)?;
        if !stage.interface.memory().any(|(_, access)| access.writes) && !self.pass.is_lone_stage() {
            let warning = Diagnostic::warning(
                code::COMPUTE_WITHOUT_OUTPUT,
                "this compute shader writes no storage and no image, so it is not run",
            );
            diagnostics.push(warning.at(self.pass.span));
        }
        let DispatchSize::Covering(covered) = compute.dispatch else { return None };
        let ResourceKind::Storage { bytes, .. } = self.resources[covered].kind else { return None };
        let name = &self.resources[covered].name;
        let Some(elements) = self.elements_in(covered, bytes, stage) else {
            let error = Diagnostic::error(
                code::BINDING_MISMATCH,
                format!("no block of this shader has an array that fills `{name}`"),
            );
            diagnostics.push(
                error.at(compute.span).note(
                    "storage is covered with an invocation for each element of an array with no length",
                ),
            );
            return None;
        };
        let count = elements.div_ceil(stage.interface.workgroup?.size[0].into());
        let limit = DispatchSize::MAX_WORKGROUPS;
        if count > u64::from(limit) {
            let message =
                format!("covering `{name}` takes {count} workgroups, which is past the limit of {limit}");
            diagnostics.push(
                Diagnostic::error(code::LIMIT_EXCEEDED, message)
                    .at(compute.span)
                    .note("make `local_size_x` larger"),
            );
        }
        Some(DispatchSize::Workgroups([count as u32, 1, 1]))
    }

    fn elements_in(&self, storage: ResourceId, bytes: u64, stage: &Compiled) -> Option<u64> {
        stage.interface.resources.iter().find_map(|used| {
            let interface::ResourceKind::Storage(block) = &used.kind else { return None };
            let sampler = &self.pass.samplers[self.sampler_named(&used.provenance.name)?];
            if sampler.resource != Some(storage) {
                return None;
            }
            Some(bytes.saturating_sub(block.fixed_bytes) / block.stride_bytes?)
        })
    }
}

fn is_same_memory(one: &Sampler, other: &Sampler) -> bool {
    one.resource == other.resource && one.attachment == other.attachment
}
