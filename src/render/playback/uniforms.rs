//! The contents of a plan's uniform buffer.

use grimoire_glsl::interface::Constant;

use super::semantics::Situation;
use crate::build::compile::UniformSource;
use crate::build::plan::{PassNode, Plan};
use crate::scene::Values;
use crate::scene::handle::{DeckId, List};

pub struct Uniforms {
    /// Fixed values, which may be large tables, are put here once.
    pub bytes: Vec<u8>,
    /// For each deck, the values of the inputs that are in `bytes`.
    values: List<DeckId, Values>,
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

impl Uniforms {
    pub fn new(plan: &Plan) -> Self {
        let mut bytes = vec![0; plan.uniform_bytes];
        for_each_place(plan, &mut bytes, |place| {
            if let UniformSource::Fixed(numbers) | UniformSource::Supplied(numbers) = place.source {
                place.constant.write(numbers, place.block);
            }
        });
        Self { bytes, values: plan.decks.iter().map(|_| Values::new()).collect() }
    }

    pub fn update(&mut self, plan: &Plan, situations: &List<DeckId, Situation>) {
        let have_changed: List<DeckId, _> = situations
            .iter()
            .zip(&self.values)
            .map(|(situation, earlier)| situation.inputs.values != *earlier)
            .collect();
        for_each_place(plan, &mut self.bytes, |place| {
            let deck = place.node.deck;
            place.update(&situations[deck], have_changed[deck].then(|| &self.values[deck]));
        });
        for (deck, earlier) in self.values.iter_mut_enumerated() {
            if have_changed[deck] {
                earlier.clone_from(&situations[deck].inputs.values);
            }
        }
    }
}

impl Place<'_> {
    /// `earlier` has the values of the last frame, if this frame has others.
    fn update(self, situation: &Situation, earlier: Option<&Values>) {
        let values = &situation.inputs.values;
        match self.source {
            UniformSource::Fixed(own) => {
                let name = &self.constant.name;
                if earlier.is_some_and(|earlier| values.get(name) != earlier.get(name)) {
                    self.replace(values.get(name).unwrap_or(own));
                }
            }
            UniformSource::Keyed(keys) => {
                let numbers = values.get(&self.constant.name).cloned();
                self.replace(&numbers.unwrap_or_else(|| keys.at(situation.time())));
            }
            UniformSource::Level(uniform) => {
                let numbers = values.get(&self.constant.name).cloned();
                self.replace(&numbers.unwrap_or_else(|| vec![situation.level(*uniform)]));
            }
            UniformSource::Beats(tempo) => {
                let given = values.get(&self.constant.name).and_then(|numbers| numbers.first().copied());
                let at_frame = given.unwrap_or(situation.inputs.frame.time * tempo / 60.0);
                self.replace(&[at_frame + situation.view.time_offset * tempo / 60.0]);
            }
            // The device writes it before each turn.
            UniformSource::Iteration => {}
            UniformSource::Supplied(_) => {}
            UniformSource::Size(expression) => {
                self.replace(&[expression.at(situation.view.size, values).into()])
            }
            UniformSource::Camera(semantic) => self.replace(&situation.camera(*semantic)),
            UniformSource::BuiltIn(semantic) => {
                self.constant.write(&situation.built_in(*semantic, self.node, self.layer), self.block);
            }
            UniformSource::Resources(semantic, resources) => {
                let width = self.constant.ty.line().width.into();
                let mut numbers = Vec::new();
                for resource in resources {
                    let line = resource.map_or([0.0; 4], |resource| situation.about(resource, *semantic));
                    numbers.extend(&line[..width]);
                }
                self.constant.write(&numbers, self.block);
            }
        }
    }

    /// Components that have no number become zero.
    fn replace(self, numbers: &[f64]) {
        let mut padded = numbers.to_vec();
        padded.resize(self.constant.ty.components(), 0.0);
        self.constant.write(&padded, self.block);
    }
}
