//! A pass node that copies one attachment of a target into another target.

use crate::build::plan::{Origin, PassNode};
use crate::render::gpu::Commands;
use crate::render::gpu::resources::store::ResourceStore;

pub fn encode(node: &PassNode, store: &mut ResourceStore, commands: &mut Commands) {
    let Origin::Target { target, attachment } = node.reads[0].origin else {
        unreachable!("only a target can be drawn into after it is read")
    };
    let [original, copy] = store
        .targets
        .raw
        .get_disjoint_mut([target, node.target].map(usize::from))
        .expect("a copy is another target");
    copy.fill_from(original, attachment, commands);
}
