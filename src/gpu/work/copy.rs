//! A step that copies one attachment of a target into another target.

use crate::gpu::Commands;
use crate::gpu::store::Store;
use crate::plan::{Origin, Step};

pub fn encode(step: &Step, store: &mut Store, commands: &mut Commands) {
    let Origin::Target { target, attachment } = step.reads[0].origin else {
        unreachable!("only a target can be drawn into after it is read")
    };
    let original = store.targets[target].image(attachment).clone();
    store.targets[step.target()].fill_from(&original, commands);
}
