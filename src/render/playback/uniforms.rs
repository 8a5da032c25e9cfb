//! The contents of a plan's uniform buffer.

use grimoire_glsl::interface::Constant;

use super::meanings::Situation;
use crate::build::compile::Feed;
use crate::build::plan::{Plan, Step};
use crate::scene::Values;

pub struct Uniforms {
    /// Fixed values, which may be large tables, are put here once.
    pub bytes: Vec<u8>,
    /// Those of the inputs that the bytes hold.
    pub values: Values,
}

/// One copy of one uniform in the buffer.
struct Place<'a> {
    step: &'a Step,
    layer: u32,
    constant: &'a Constant,
    feed: &'a Feed,
    /// From the start of its stage's block on.
    block: &'a mut [u8],
}

fn for_each_place(plan: &Plan, bytes: &mut [u8], mut visit: impl FnMut(Place)) {
    for step in &plan.steps {
        for stage in &step.stages {
            for layer in 0..step.layers {
                for (constant, feed) in stage.constants() {
                    let block = &mut bytes[stage.block_offset_bytes(layer)..];
                    visit(Place { step, layer, constant, feed, block });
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
            if let Feed::Fixed(numbers) | Feed::Supplied(numbers) = place.feed {
                place.constant.write(numbers, place.block);
            }
        });
        Self { bytes, values: Values::new() }
    }

    pub fn update(&mut self, situation: &Situation) {
        let values = &situation.inputs.values;
        let have_changed = *values != self.values;
        for_each_place(situation.plan, &mut self.bytes, |place| match place.feed {
            Feed::Fixed(own) => {
                let name = &place.constant.name;
                if have_changed && values.get(name) != self.values.get(name) {
                    place.replace(values.get(name).unwrap_or(own));
                }
            }
            Feed::Keyed(keys) => {
                let numbers = values.get(&place.constant.name).cloned();
                place.replace(&numbers.unwrap_or_else(|| keys.at(situation.time())));
            }
            Feed::Level(uniform) => {
                let numbers = values.get(&place.constant.name).cloned();
                place.replace(&numbers.unwrap_or_else(|| vec![situation.level(*uniform)]));
            }
            Feed::Beats(tempo) => {
                let given = values.get(&place.constant.name).and_then(|numbers| numbers.first().copied());
                let at_frame = given.unwrap_or(situation.inputs.frame.time * tempo / 60.0);
                place.replace(&[at_frame + situation.view.time_offset * tempo / 60.0]);
            }
            // The device writes it before each turn.
            Feed::Turn => {}
            Feed::Supplied(_) => {}
            Feed::Measured(measure) => place.replace(&[measure.at(situation.view.size, values).into()]),
            Feed::Camera(meaning) => place.replace(&situation.camera(*meaning)),
            Feed::BuiltIn(meaning) => {
                place.constant.write(&situation.built_in(*meaning, place.step, place.layer), place.block);
            }
            Feed::Resources(meaning, resources) => {
                let width = place.constant.ty.line().width.into();
                let mut numbers = Vec::new();
                for resource in resources {
                    let line = resource.map_or([0.0; 4], |resource| situation.about(resource, *meaning));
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
