//! Describes a stage's inputs, outputs and resources for its interface.

use std::collections::HashMap;

use grimoire_diagnostics::{Sources, Span};

use super::texture_reads;
use super::varyings::{MAX_COMPONENTS, VaryingLeaf, leaves};
use super::wrapper::EntryWrapper;
use crate::back::print::Externals;
use crate::check::analyse::Shader;
use crate::interface::{
    BufferLayout, Constant, Dimension, Label, Place, Provenance, Resource, ResourceKind, SystemValue,
    Texture, ValueType, Varying,
};
use crate::ir::tree::{Expr, VariableId};
use crate::ir::types::{SamplerShape, Type};
use crate::lower::PackedUniforms;

/// Each built-in variable's name and system value, and whether it is an output.
const SYSTEM_VALUES: [(&str, SystemValue, bool); 14] = [
    ("gl_VertexID", SystemValue::VertexIndex, false),
    ("gl_InstanceID", SystemValue::InstanceIndex, false),
    ("gl_Position", SystemValue::ClipPosition, true),
    ("gl_PointSize", SystemValue::PointSize, true),
    ("gl_FragCoord", SystemValue::FragCoord, false),
    ("gl_FrontFacing", SystemValue::FrontFacing, false),
    ("gl_PointCoord", SystemValue::PointCoord, false),
    ("gl_PrimitiveID", SystemValue::PrimitiveIndex, false),
    ("gl_FragDepth", SystemValue::Depth, true),
    ("gl_NumWorkGroups", SystemValue::WorkgroupCount, false),
    ("gl_WorkGroupID", SystemValue::WorkgroupId, false),
    ("gl_LocalInvocationID", SystemValue::LocalId, false),
    ("gl_GlobalInvocationID", SystemValue::GlobalId, false),
    ("gl_LocalInvocationIndex", SystemValue::LocalIndex, false),
];

fn label(name: &str) -> Label {
    let indexed = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    let (name, index) =
        indexed.and_then(|(name, index)| Some((name, index.parse().ok()?))).unwrap_or((name, 0));
    Label { name: name.into(), index }
}

impl EntryWrapper<'_> {
    /// Describes a leaf, without a location.
    pub fn varying(&self, VaryingLeaf { name, value, interpolation }: &VaryingLeaf) -> Varying {
        let system = SYSTEM_VALUES.iter().find(|(other, ..)| other == name).map(|(_, system, _)| *system);
        Varying {
            label: label(name),
            system,
            value: ValueType {
                scalar: value.ty.scalar().expect("leaves are vectors"),
                width: value.ty.width(),
            },
            interpolation: *interpolation,
            used: system.is_some() || self.is_used(value),
            location: None,
            declared: if name.starts_with("gl_") {
                None
            } else {
                self.shader.stream.place(value.at, self.sources)
            },
        }
    }

    /// Lists the inputs or the outputs: first all that have a location, and then the others in the source.
    pub fn varyings(&self, are_outputs: bool) -> Vec<Varying> {
        let mut listed = self.located[usize::from(are_outputs)].clone();
        let ports =
            self.ports(are_outputs).into_iter().filter(|(port, _)| port.ty.components() <= MAX_COMPONENTS);
        let system = SYSTEM_VALUES.iter().filter(|(.., is_output)| *is_output == are_outputs);
        let system = system.filter_map(|(name, ..)| Some(VaryingLeaf::new(name, self.built_in(name)?)));
        for leaf in
            ports.flat_map(|(value, port)| leaves(port.link_name, value, port.interpolation)).chain(system)
        {
            let varying = self.varying(&leaf);
            let is_hosts_spare = !varying.used && varying.declared.is_none();
            if !is_hosts_spare && !listed.iter().any(|other| other.label == varying.label) {
                listed.push(varying);
            }
        }
        listed
    }

    pub fn name_of(&self, output: &Expr) -> String {
        crate::lower::path(&self.shader.module, output)
    }
}

/// A stage's resources, while they are being collected.
pub struct ResourceList<'a> {
    pub shader: &'a Shader,
    sources: &'a Sources,
    pub resources: Vec<Resource>,
    /// Where the user declares each name.
    pub declarations: HashMap<String, Span>,
}

impl<'a> ResourceList<'a> {
    pub fn new(shader: &'a Shader, sources: &'a Sources) -> Self {
        Self { shader, sources, resources: Vec::new(), declarations: HashMap::new() }
    }

    /// Records where a variable is declared, and returns its file and line. `None` if the host declares it.
    pub fn declare(&mut self, name: &str, id: VariableId) -> Option<Place> {
        let Self { shader, sources, .. } = *self;
        let at = shader.module[id].at;
        let place = shader.stream.place(at, sources)?;
        self.declarations.insert(name.to_owned(), shader.stream.locate(at, sources).0);
        Some(place)
    }

    pub fn add(&mut self, kind: ResourceKind, name: &str, declared: Option<Place>, binding: u32) {
        let provenance = Provenance { name: name.into(), declared, binding };
        self.resources.push(Resource { id: self.resources.len(), kind, count: 1, provenance });
    }

    /// Adds the uniform block, textures and samplers. `block` has the offset of each block member, and the block's size.
    pub fn add_uniforms(
        &mut self,
        uniforms: &PackedUniforms,
        externals: &Externals,
        block: Option<(Vec<u32>, u32)>,
    ) {
        let module = &self.shader.module;
        if let Some((offsets, size_bytes)) = block {
            let mut constants = Vec::new();
            for ((inside, offset), &id) in
                uniforms.constants(module).into_iter().zip(offsets).zip(uniforms.members.keys())
            {
                constants.extend(inside.into_iter().map(|constant| Constant {
                    offset_bytes: offset + constant.offset_bytes,
                    declared: self.declare(&constant.name, id),
                    ..constant
                }));
            }
            let kind = ResourceKind::ConstantBuffer { layout: BufferLayout { size_bytes, constants } };
            self.add(kind, "uniforms", None, externals.block_binding);
        }
        let reads = texture_reads::find(self.shader);
        for ((name, &id), &(_, binding)) in uniforms.samplers.iter().zip(&externals.textures) {
            let dimension = match module[id].ty {
                Type::Sampler(sampler) if sampler.shape == SamplerShape::Volume => Dimension::Volume,
                Type::Sampler(sampler) if sampler.shape == SamplerShape::Cube => Dimension::Cube,
                _ => Dimension::Plane,
            };
            let texture = Texture {
                dimension,
                reads_mipmaps: reads.with_mipmaps.contains(&id),
                uses_filter: reads.with_filter.contains(&id),
            };
            let declared = self.declare(name, id);
            self.add(ResourceKind::Texture(texture), name, declared.clone(), binding);
            self.add(ResourceKind::Sampler, name, declared, binding + 1);
        }
    }
}
