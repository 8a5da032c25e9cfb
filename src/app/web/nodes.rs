//! Describes a pass node in WebGPU's own terms.

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::interface::{
    Dimension, Filter, Interface, ResourceKind, Sampling, ScalarType, Stage, Wrap,
};
use grimoire_glsl::low_level::DrawPrimitive;
use serde::Serialize;
use serde_json::{Value, json};

use super::sizes;
use crate::build::plan::{Draw, Extent, Load, Origin, PassNode, Plan, PlannedStage, SamplerBinding, Work};
use crate::scene::{Blend, BlendFactor, Comparison};

fn origin(origin: Origin) -> Value {
    match origin {
        Origin::Target { target, attachment } => json!({ "target": target, "attachment": attachment }),
        Origin::Data(resource) => json!({ "resource": resource }),
    }
}

fn view_dimension(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::Plane => "2d",
        Dimension::Volume => "3d",
        Dimension::Cube => "cube",
    }
}

fn sampler(binding: &SamplerBinding) -> Value {
    let Sampling { wrap, filter } = binding.sampling;
    let address = match wrap {
        Wrap::Clamp => "clamp-to-edge",
        Wrap::Repeat => "repeat",
        Wrap::Mirror => "mirror-repeat",
    };
    let mode = |is_linear: bool| if is_linear && binding.is_filtered { "linear" } else { "nearest" };
    json!({
        "addressModeU": address,
        "addressModeV": address,
        "addressModeW": address,
        "magFilter": mode(true),
        "minFilter": mode(true),
        "mipmapFilter": mode(filter == Filter::Mipmap),
    })
}

/// The parts of a node that come from its stages' resources.
#[derive(Default)]
struct Bindings {
    layout: Vec<Value>,
    blocks: Vec<Value>,
    counters: Vec<Value>,
    textures: Vec<Value>,
    memory: Vec<Value>,
}

impl Bindings {
    fn add_entry(&mut self, stage: Stage, binding: u32, key: &str, layout: Value) {
        let visibility = match stage {
            Stage::Vertex => wgpu::ShaderStages::VERTEX,
            Stage::Fragment => wgpu::ShaderStages::FRAGMENT,
            Stage::Compute => wgpu::ShaderStages::COMPUTE,
        };
        if self.layout.iter().all(|entry| entry["binding"] != binding) {
            self.layout.push(json!({ "binding": binding, "visibility": visibility.bits(), key: layout }));
        }
    }

    fn add_stage(&mut self, stage: &PlannedStage, layers: u32) {
        let interface = &stage.code.interface;
        let offset = stage.block_offset_bytes(0);
        let stride = stage.block_offset_bytes(1) - offset;
        for resource in &interface.resources {
            if let ResourceKind::ConstantBuffer { layout } = &resource.kind {
                let binding = resource.provenance.binding;
                self.add_entry(interface.stage, binding, "buffer", json!({ "type": "uniform" }));
                self.blocks.push(json!({ "binding": binding, "offset": offset, "size": layout.size_bytes, "stride": stride }));
            }
        }
        if let Some(counter) = &stage.counter {
            let is_float = counter.ty.line().scalar == ScalarType::Float;
            for layer in 0..layers {
                let offset = stage.block_offset_bytes(layer) + counter.offset_bytes as usize;
                self.counters.push(json!({ "offset": offset, "isFloat": is_float }));
            }
        }
        for binding in &stage.bindings {
            // A texture that no filter reads keeps its 32-bit floats on any device.
            let (sample_type, sampler_type) = if binding.is_filtered {
                ("float", "filtering")
            } else {
                ("unfilterable-float", "non-filtering")
            };
            let dimension = view_dimension(binding.dimension);
            let texture = json!({ "sampleType": sample_type, "viewDimension": dimension });
            self.add_entry(interface.stage, binding.texture_slot, "texture", texture);
            self.add_entry(interface.stage, binding.sampler_slot, "sampler", json!({ "type": sampler_type }));
            self.textures.push(json!({
                "binding": binding.texture_slot,
                "dimension": dimension,
                "origin": binding.origin.map(origin),
                "sampler": sampler(binding),
                "isFiltered": binding.is_filtered,
                "hasMipmaps": binding.reads_mipmaps(),
            }));
        }
        for binding in &stage.memory {
            let (target, attachment) = binding.place.expect("a stage that runs has all its memory");
            let access = if interface.writes_binding(binding.slot) { "storage" } else { "read-only-storage" };
            self.add_entry(interface.stage, binding.slot, "buffer", json!({ "type": access }));
            self.memory.push(json!({
                "binding": binding.slot,
                "target": target,
                "attachment": attachment,
                "writes": binding.access.writes,
                "clears": binding.clears,
            }));
        }
    }
}

fn blend_state(blend: Blend) -> Value {
    let factor = |factor| match factor {
        BlendFactor::Zero => "zero",
        BlendFactor::One => "one",
        BlendFactor::SourceColour => "src",
        BlendFactor::OneMinusSourceColour => "one-minus-src",
        BlendFactor::TargetColour => "dst",
        BlendFactor::OneMinusTargetColour => "one-minus-dst",
        BlendFactor::SourceAlpha => "src-alpha",
        BlendFactor::OneMinusSourceAlpha => "one-minus-src-alpha",
        BlendFactor::TargetAlpha => "dst-alpha",
        BlendFactor::OneMinusTargetAlpha => "one-minus-dst-alpha",
    };
    let component = |[source, target]: [BlendFactor; 2]| json!({ "srcFactor": factor(source), "dstFactor": factor(target) });
    json!({ "color": component(blend.colour), "alpha": component(blend.alpha) })
}

fn compare_function(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Never => "never",
        Comparison::Less => "less",
        Comparison::Equal => "equal",
        Comparison::LessEqual => "less-equal",
        Comparison::Greater => "greater",
        Comparison::NotEqual => "not-equal",
        Comparison::GreaterEqual => "greater-equal",
        Comparison::Always => "always",
    }
}

/// No buffer, or one whose attributes are tightly packed in the order of the stage's inputs.
fn vertex_buffers(vertex: &Interface) -> Vec<Value> {
    let mut attributes = Vec::new();
    let mut offset = 0;
    for input in vertex.inputs.iter().filter(|input| input.location.is_some()) {
        let format = ["float32", "float32x2", "float32x3", "float32x4"][usize::from(input.value.width) - 1];
        attributes.push(json!({ "format": format, "offset": offset, "shaderLocation": input.location }));
        offset += 4 * u32::from(input.value.width);
    }
    Vec::from_iter((offset > 0).then(|| json!({ "arrayStride": offset, "attributes": attributes })))
}

fn clear<T: Serialize>(load: Load<T>) -> Value {
    match load {
        Load::Keep => Value::Null,
        Load::ClearOnFirstIteration(value) => json!({ "value": value, "isFirstIterationOnly": true }),
        Load::Clear(value) => json!({ "value": value, "isFirstIterationOnly": false }),
    }
}

fn draw(plan: &Plan, node: &PassNode, draw: &Draw) -> Value {
    let [vertex, fragment] = [0, 1].map(|stage| &draw.linked.stages[stage].interface);
    let buffer = &plan.targets[node.target].buffer;
    let mut colours = Vec::new();
    for location in 0..buffer.attachments.len() as u32 {
        let is_written = fragment.outputs.iter().any(|output| output.location == Some(location));
        let mut colour = json!({ "writeMask": if is_written { (1 << buffer.components) - 1 } else { 0 } });
        if let Some(blend) = draw.blend {
            colour["blend"] = blend_state(blend);
        }
        colours.push(colour);
    }
    let geometry = draw.geometry;
    json!({
        "kind": "draw",
        "topology": match draw.assembly.primitive {
            DrawPrimitive::Lines => "line-list",
            DrawPrimitive::LineStrip => "line-strip",
            DrawPrimitive::Triangles | DrawPrimitive::Quads => "triangle-list",
            DrawPrimitive::TriangleStrip => "triangle-strip",
        },
        "hasQuads": draw.assembly.primitive == DrawPrimitive::Quads,
        "vertices": draw.assembly.drawn_vertices(geometry.vertices),
        "instances": geometry.instances,
        "model": geometry.model.map(|resource| json!({ "resource": resource, "part": geometry.part })),
        "buffers": vertex_buffers(vertex),
        "colours": colours,
        "depthTest": {
            "depthWriteEnabled": draw.depth_test.is_some_and(|test| test.writes),
            "depthCompare": draw.depth_test.map_or("always", |test| compare_function(test.comparison)),
        },
        "pingPong": node.writes[0].ping_pong,
        "colourClear": clear(draw.colour),
        "depthClear": clear(draw.depth),
    })
}

/// A `PassNode`. `shaders` has the index of each stage's WGSL.
pub fn describe(plan: &Plan, node: &PassNode, shaders: Vec<usize>) -> Result<Value, Diagnostic> {
    let work = match &node.work {
        Work::Draw(own) => draw(plan, node, own),
        Work::Dispatch(dispatch) => json!({
            "kind": "dispatch",
            "workgroups": if let Extent::Workgroups(counts) = dispatch.extent { Some(counts) } else { None },
            "workgroupSize": dispatch.linked.stages[0].interface.workgroup.map_or([1; 3], |workgroup| workgroup.size),
        }),
        Work::Copy => json!({ "kind": "copy" }),
        Work::CopyScreen => json!({ "kind": "copy-screen" }),
    };
    let mut bindings = Bindings::default();
    for stage in &node.stages {
        bindings.add_stage(stage, node.layers);
    }
    let limit = node.iteration_limit.as_ref().map(|limit| sizes::term(limit, &plan.decks[node.deck].name));
    let Bindings { layout, blocks, counters, textures, memory } = bindings;
    Ok(json!({
        // The node's own label may have the path of a file.
        "name": format!("pass {}", plan.address_of(node)),
        "deck": node.deck,
        "target": node.target,
        "work": work,
        "iterations": node.iterations,
        "iterationLimit": limit.transpose()?,
        "layers": node.layers,
        "shaders": shaders,
        "layout": layout,
        "blocks": blocks,
        "counters": counters,
        "textures": textures,
        "memory": memory,
        "reads": Vec::from_iter(node.reads.iter().map(|read| origin(read.origin))),
        "writes": Vec::from_iter(node.writes.iter().map(|write| write.target)),
        "keeps": Vec::from_iter(plan.kept_targets(node)),
        "isIdempotent": plan.is_idempotent(node),
        "writesPersistent": plan.writes_persistent(node),
        "feedsState": node.feeds_state,
    }))
}
