//! Joins a vertex and a fragment stage, and finishes each.
//!
//! To the user's code, inputs and outputs are plain globals. The entry point copies them from and to the real ones.

mod assembly;
mod edge;
mod fragment;
mod mipmap_reads;
mod varyings;
mod vertex;

use std::collections::HashMap;

pub use assembly::{Assembly, Primitive};

use super::analyse::Shader;
use super::fault::Fault;
use super::lower::lower;
use super::print::{Externals, print};
use super::translate::Translation;
use super::tree::VariableId;
use super::types::{Shape, Type};
use crate::interface::{Constant, ConstantBuffer, Dimension, Interface, Texture, Topology, Varying};
use crate::source::{Diagnostic, Diagnostics, Sources, Span};
use edge::Edge;

/// Uniforms that linking adds. No identifier can be mistaken for them.
pub const VERTEX_COUNT: &str = "grimoire.vertex_count";
pub const TARGET_SIZE: &str = "grimoire.target_size";

/// What a pass draws, and into what.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Setup {
    pub topology: Topology,
    /// The vec3 attributes that a vertex buffer holds, by location. Each triangle in it has its last vertex first.
    pub attributes: &'static [&'static str],
    pub colour_targets: u32,
    pub has_depth: bool,
}

pub struct Compiled {
    pub interface: Interface,
    pub translation: Translation,
    /// Where the user's own uniforms and samplers are declared.
    pub declarations: HashMap<String, Span>,
}

pub struct Linked {
    pub vertex: Compiled,
    pub fragment: Compiled,
    pub assembly: Assembly,
}

impl Linked {
    pub fn stages(&self) -> [&Compiled; 2] {
        [&self.vertex, &self.fragment]
    }
}

pub fn link(
    vertex: Shader,
    fragment: Shader,
    setup: &Setup,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Linked> {
    let (mut vertex, mut fragment) = (Edge::new(vertex, sources), Edge::new(fragment, sources));
    let has_flat = varyings::connect(&mut vertex, &mut fragment);
    let counts_primitives = fragment.built_in("gl_PrimitiveID").is_some();
    let assembly =
        Assembly::new(setup.topology, has_flat || counts_primitives || !setup.attributes.is_empty());
    vertex::wire(&mut vertex, &mut fragment, setup, assembly);
    fragment::wire(&mut fragment, setup);
    let mut next_binding = 0;
    let [fragment, vertex] = [fragment, vertex].map(|edge| {
        let (shader, externals) = edge.close(diagnostics)?;
        finish(shader, externals, &mut next_binding, sources).map_err(|error| diagnostics.push(*error)).ok()
    });
    Some(Linked { vertex: vertex?, fragment: fragment?, assembly })
}

fn finish(
    mut shader: Shader,
    mut externals: Externals,
    next_binding: &mut u32,
    sources: &Sources,
) -> Result<Compiled, Box<Diagnostic>> {
    let uniforms = lower(&mut shader).map_err(|fault| shader.stream.diagnose(fault, sources))?;
    let (module, stream) = (&shader.module, &shader.stream);
    let mut binding = || std::mem::replace(next_binding, *next_binding + 1);
    externals.block_binding = binding();
    externals.block_members = uniforms.members.values().copied().collect();
    let mipmap_reads = mipmap_reads::find(&shader);
    for (name, &id) in &uniforms.samplers {
        let dimension = match module[id].ty {
            Type::Sampler(sampler) if sampler.shape == Shape::Volume => Dimension::Volume,
            Type::Sampler(sampler) if sampler.shape == Shape::Cube => Dimension::Cube,
            _ => Dimension::Plane,
        };
        let texture = Texture {
            name: name.clone(),
            dimension,
            reads_mipmaps: mipmap_reads.contains(&id),
            texture_binding: binding(),
            sampler_binding: binding(),
        };
        externals.textures.push((id, texture));
    }

    let printed = print(&shader, &externals);
    let translation = Translation::new(shader.stage, &printed.text).map_err(|refusal| {
        let at = refusal.offset.and_then(|offset| printed.origin(offset)).unwrap_or(module[shader.entry].at);
        let fault = Fault::new(at, "grimoire failed to translate this, through no fault of the shader");
        stream.diagnose(
            fault.note(format!("please report this bug, with the detail: {}", refusal.detail)),
            sources,
        )
    })?;

    let mut declarations = HashMap::new();
    let mut declare = |name: &str, id: VariableId| {
        let (span, _) = stream.locate(module[id].at, sources);
        if !sources[span.file].is_host {
            declarations.insert(name.to_owned(), span);
        }
    };
    uniforms.samplers.iter().for_each(|(name, &id)| declare(name, id));
    let constants = translation.block_layout().map(|(offsets, size_bytes)| {
        let mut constants = Vec::new();
        for ((inside, offset), &id) in
            uniforms.constants(module).into_iter().zip(offsets).zip(uniforms.members.keys())
        {
            inside.iter().for_each(|constant| declare(&constant.name, id));
            let place =
                |constant: Constant| Constant { offset_bytes: offset + constant.offset_bytes, ..constant };
            constants.extend(inside.into_iter().map(place));
        }
        ConstantBuffer { binding: externals.block_binding, size_bytes, constants }
    });
    let plain = |list: Vec<(VariableId, Varying)>| list.into_iter().map(|(_, varying)| varying).collect();
    let interface = Interface {
        stage: shader.stage,
        inputs: plain(externals.inputs),
        outputs: plain(externals.outputs),
        constants,
        textures: externals.textures.into_iter().map(|(_, texture)| texture).collect(),
    };
    Ok(Compiled { interface, translation, declarations })
}
