//! Fills the CPU's copy of a plan's uniform buffer.

use grimoire_glsl::interface::Constant;

use super::semantics::UniformContext;
use crate::build::compile::UniformSource;
use crate::build::plan::{PassNode, Plan};
use crate::scene::Values;
use crate::scene::handle::{DeckId, List};

pub struct UniformBytes {
    /// Fixed values, which may be large tables, are written only once.
    pub bytes: Vec<u8>,
    /// For each deck, the overriding values that `bytes` currently holds.
    values: List<DeckId, Values>,
}

/// A copy of a uniform in the buffer. Each layer of each stage has its own copy.
struct UniformSlot<'a> {
    node: &'a PassNode,
    layer: u32,
    constant: &'a Constant,
    source: &'a UniformSource,
    /// The buffer from the start of the stage's uniform block on.
    block: &'a mut [u8],
}

fn for_each_slot(plan: &Plan, bytes: &mut [u8], mut visit: impl FnMut(UniformSlot)) {
    for node in &plan.nodes {
        for stage in &node.stages {
            for layer in 0..node.layers {
                for (constant, source) in stage.constants() {
                    let block = &mut bytes[stage.block_offset_bytes(layer)..];
                    visit(UniformSlot { node, layer, constant, source, block });
                }
            }
        }
    }
}

impl UniformBytes {
    pub fn new(plan: &Plan) -> Self {
        let mut bytes = vec![0; plan.uniform_bytes];
        for_each_slot(plan, &mut bytes, |slot| {
            if let UniformSource::Fixed(numbers) | UniformSource::Supplied(numbers) = slot.source {
                slot.constant.write(numbers, slot.block);
            }
        });
        Self { bytes, values: plan.decks.iter().map(|_| Values::new()).collect() }
    }

    pub fn update(&mut self, plan: &Plan, contexts: &List<DeckId, UniformContext>) {
        let have_changed: List<DeckId, _> = contexts
            .iter()
            .zip(&self.values)
            .map(|(context, earlier)| context.inputs.values != *earlier)
            .collect();
        for_each_slot(plan, &mut self.bytes, |slot| {
            let deck = slot.node.deck;
            slot.update(&contexts[deck], have_changed[deck].then(|| &self.values[deck]));
        });
        for (deck, earlier) in self.values.iter_mut_enumerated() {
            if have_changed[deck] {
                earlier.clone_from(&contexts[deck].inputs.values);
            }
        }
    }
}

impl UniformSlot<'_> {
    /// `earlier` holds the last frame's overriding values, if they differ from this frame's.
    fn update(self, context: &UniformContext, earlier: Option<&Values>) {
        let values = &context.inputs.values;
        match self.source {
            UniformSource::Fixed(own) => {
                let name = &self.constant.name;
                if earlier.is_some_and(|earlier| values.get(name) != earlier.get(name)) {
                    self.replace(values.get(name).unwrap_or(own));
                }
            }
            UniformSource::Keyed(keys) => {
                let numbers = values.get(&self.constant.name).cloned();
                self.replace(&numbers.unwrap_or_else(|| keys.at(context.time.seconds)));
            }
            UniformSource::Level(uniform) => {
                let numbers = values.get(&self.constant.name).cloned();
                self.replace(&numbers.unwrap_or_else(|| vec![context.level(*uniform)]));
            }
            UniformSource::Beats(tempo) => {
                let overridden = values.get(&self.constant.name).and_then(|numbers| numbers.first().copied());
                self.replace(&[context.time.shader_beats(overridden, *tempo, context.wraps)]);
            }
            // The device writes the counter before each iteration.
            UniformSource::Iteration => {}
            UniformSource::Supplied(_) => {}
            UniformSource::Size(expression) => {
                self.replace(&[expression.at(context.view.size, values).into()])
            }
            UniformSource::Camera(semantic) => self.replace(&context.camera(*semantic)),
            UniformSource::Model(model, semantic) => self.replace(&context.model(*model, *semantic)),
            UniformSource::BuiltIn(semantic) => {
                self.constant.write(&context.built_in(*semantic, self.node, self.layer), self.block);
            }
            UniformSource::Resources(semantic, resources) => {
                let width = self.constant.ty.line().width.into();
                let mut numbers = Vec::new();
                for resource in resources {
                    let line =
                        resource.map_or([0.0; 4], |resource| context.sampler_value(resource, *semantic));
                    numbers.extend(&line[..width]);
                }
                self.constant.write(&numbers, self.block);
            }
        }
    }

    /// Writes `numbers`, and sets any further components to zero.
    fn replace(self, numbers: &[f64]) {
        let mut padded = numbers.to_vec();
        padded.resize(self.constant.ty.components(), 0.0);
        self.constant.write(&padded, self.block);
    }
}
