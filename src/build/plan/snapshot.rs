//! Keeps a copy of each buffer that is drawn into after the screen has read it.
//!
//! Every part and sample of a frame, and the frame when it is paused, then sees the same texels, though it is drawn after
//! the buffers.

use grimoire_media::texels::Precision;

use super::{Identity, Origin, PassNode, Plan, Read, Target, Work, Write};
use crate::scene::Buffer;
use crate::scene::handle::{List, TargetId};

impl Plan {
    /// `is_not_redrawn` says of each target whether the screen may be drawn again without it.
    pub(super) fn add_snapshots(&mut self, is_not_redrawn: &List<TargetId, bool>) {
        let mut is_written_later = self.for_each_target(false);
        let mut last_first = Vec::new();
        for mut node in std::mem::take(&mut self.nodes).into_iter().rev() {
            let mut copies = Vec::new();
            let own: Vec<_> = node.writes.iter().map(|write| write.target).collect();
            let is_replaced = |read: &&Read| match read.origin {
                Origin::Target { target, .. } => {
                    is_written_later.get(target) == Some(&true)
                        && is_not_redrawn[target]
                        && !own.contains(&target)
                }
                Origin::Data(_) => false,
            };
            while node.draws_screen()
                && let Some(origin) = node.reads.iter().find(is_replaced).map(|read| read.origin)
                && let Origin::Target { target, attachment } = origin
            {
                let snapshot = self.add_snapshot(target, attachment);
                copies.push(self.copying_node(&node, origin, snapshot));
                redirect(&mut node, origin, Origin::Target { target: snapshot, attachment: 0 });
            }
            for write in &node.writes {
                is_written_later[write.target] = true;
            }
            last_first.push(node);
            last_first.extend(copies);
        }
        self.nodes = last_first.into_iter().rev().collect();
    }

    fn add_snapshot(&mut self, target: TargetId, attachment: usize) -> TargetId {
        let original = &self.targets[target];
        let colour = original.buffer.attachments.get(attachment).copied();
        let buffer = Buffer {
            attachments: vec![colour.unwrap_or(Precision::F32)],
            components: if colour.is_some() { original.buffer.components } else { 1 },
            depth: None,
            ..original.buffer.clone()
        };
        let is_twin = |target: &&Target| matches!(&target.identity, Identity::Snapshot(of, _) if **of == original.identity);
        let twins = self.targets.iter().filter(is_twin).count();
        let identity = Identity::Snapshot(original.identity.clone().into(), twins);
        let snapshot = Target {
            // An adapter that cannot blend the original's format must choose the same other one for both.
            is_blended: original.is_blended && colour.is_some(),
            has_storage_buffer: original.has_storage_buffer && colour.is_some(),
            mipmaps: vec![original.mipmaps[attachment]],
            ..Target::new(identity, original.span, original.resource, buffer)
        };
        self.targets.push_and_get_key(snapshot)
    }

    fn copying_node(&self, reader: &PassNode, origin: Origin, target: TargetId) -> PassNode {
        PassNode {
            file: None,
            number: reader.number,
            label: format!("the copy of {} for {}", self.targets[target].identity, reader.label),
            span: reader.span,
            dialect: reader.dialect.clone(),
            reads: vec![Read::new("original", origin)],
            writes: vec![Write::without_drawing(target, false)],
            target,
            stages: Vec::new(),
            work: Work::Copy,
            iterations: 1,
            iteration_limit: None,
            parameters: Vec::new(),
            layers: 1,
            is_needed: true,
            feeds_state: false,
        }
    }
}

fn redirect(node: &mut PassNode, from: Origin, to: Origin) {
    for read in node.reads.iter_mut().filter(|read| read.origin == from) {
        read.origin = to;
    }
    let bindings = node.stages.iter_mut().flat_map(|stage| &mut stage.bindings);
    for binding in bindings.filter(|binding| binding.origin == Some(from)) {
        binding.origin = Some(to);
    }
    let place = |origin| {
        if let Origin::Target { target, attachment } = origin { Some((target, attachment)) } else { None }
    };
    let memory = node.stages.iter_mut().flat_map(|stage| &mut stage.memory);
    for binding in memory.filter(|binding| binding.place == place(from)) {
        binding.place = place(to);
    }
}
