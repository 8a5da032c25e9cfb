//! A step that copies one attachment of a target into another target.

use crate::build::plan::{Origin, Step};
use crate::render::gpu::Commands;
use crate::render::gpu::resources::store::Store;

pub fn encode(step: &Step, store: &mut Store, commands: &mut Commands) {
    let Origin::Target { target, attachment } = step.reads[0].origin else {
        unreachable!("only a target can be drawn into after it is read")
    };
    let [original, copy] = store
        .targets
        .raw
        .get_disjoint_mut([target, step.target].map(usize::from))
        .expect("a copy is another target");
    copy.fill_from(original, attachment, commands);
}
