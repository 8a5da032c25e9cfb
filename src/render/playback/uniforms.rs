//! The contents of a plan's uniform buffer.

use grimoire_glsl::interface::Constant;

use super::semantics::Situation;
use crate::build::compile::UniformSource;
use crate::build::plan::{PassNode, Plan};
use crate::scene::Values;

pub struct Uniforms {
    /// Fixed values, which may be large tables, are put here once.
    pub bytes: Vec<u8>,
    /// Those of the inputs that the bytes hold.
    pub values: Values,
}

/// One copy of one uniform in the buffer.
struct Place<'a> {
    node: &'a PassNode,
    layer: u32,
    constant: &'a Constant,
    source: &'a UniformSource,
    /// From the start of its stage's block on.
    block: &'a mut [u8],
}

fn for_each_place(plan: &Plan, bytes: &mut [u8], mut visit: impl FnMut(Place)) {
    for node in &plan.nodes {
        for stage in &node.stages {
            for layer in 0..node.layers {
                for (constant, source) in stage.constants() {
                    let block = &mut bytes[stage.block_offset_bytes(layer)..];
                    visit(Place { node, layer, constant, source, block });
                }
            }
        }
    }
}

impl Place<'_> {
    /// Components that have no number become zero.
    fn replace(self, numbers: &[f64]) {
        let mut padded = numbers.to_vec();
        padded.resize(self.constant.ty.components(), 0.0);
        self.constant.write(&padded, self.block);
    }
}

impl Uniforms {
    pub fn new(plan: &Plan) -> Self {
        let mut bytes = vec![0; plan.uniform_bytes];
        for_each_place(plan, &mut bytes, |place| {
            if let UniformSource::Fixed(numbers) | UniformSource::Supplied(numbers) = place.source {
                place.constant.write(numbers, place.block);
            }
        });
        Self { bytes, values: Values::new() }
    }

    pub fn update(&mut self, situation: &Situation) {
        let values = &situation.inputs.values;
        let have_changed = *values != self.values;
        for_each_place(situation.plan, &mut self.bytes, |place| match place.source {
            UniformSource::Fixed(own) => {
                let name = &place.constant.name;
                if have_changed && values.get(name) != self.values.get(name) {
                    place.replace(values.get(name).unwrap_or(own));
                }
            }
            UniformSource::Keyed(keys) => {
                let numbers = values.get(&place.constant.name).cloned();
                place.replace(&numbers.unwrap_or_else(|| keys.at(situation.time())));
            }
            UniformSource::Level(uniform) => {
                let numbers = values.get(&place.constant.name).cloned();
                place.replace(&numbers.unwrap_or_else(|| vec![situation.level(*uniform)]));
            }
            UniformSource::Beats(tempo) => {
                let given = values.get(&place.constant.name).and_then(|numbers| numbers.first().copied());
                let at_frame = given.unwrap_or(situation.inputs.frame.time * tempo / 60.0);
                place.replace(&[at_frame + situation.view.time_offset * tempo / 60.0]);
            }
            // The device writes it before each turn.
            UniformSource::Iteration => {}
            UniformSource::Supplied(_) => {}
            UniformSource::Size(expression) => {
                place.replace(&[expression.at(situation.view.size, values).into()])
            }
            UniformSource::Camera(semantic) => place.replace(&situation.camera(*semantic)),
            UniformSource::BuiltIn(semantic) => {
                place.constant.write(&situation.built_in(*semantic, place.node, place.layer), place.block);
            }
            UniformSource::Resources(semantic, resources) => {
                let width = place.constant.ty.line().width.into();
                let mut numbers = Vec::new();
                for resource in resources {
                    let line = resource.map_or([0.0; 4], |resource| situation.about(resource, *semantic));
                    numbers.extend(&line[..width]);
                }
                place.constant.write(&numbers, place.block);
            }
        });
        if have_changed {
            self.values.clone_from(values);
        }
    }
}
