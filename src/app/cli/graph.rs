//! The pass graph: resources and passes as nodes, and reads and writes as edges.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::build::Scene;
use crate::build::plan::{Origin, PassNode};
use crate::scene::handle::{ResourceId, TargetId};

#[derive(Default, Serialize)]
pub struct Graph {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// Those that have a node.
    #[serde(skip)]
    resources: BTreeSet<Option<ResourceId>>,
}

#[derive(Serialize)]
struct Node {
    id: String,
    label: String,
    is_pass: bool,
    /// The screen does not depend on it.
    is_idle: bool,
}

#[derive(Serialize)]
struct Edge {
    from: String,
    to: String,
    label: String,
    /// It reads what the frame before left.
    is_feedback: bool,
}

/// Nothing in it can end the string or be taken for one of Graphviz's escapes or entities.
fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
    )
}

impl Graph {
    pub fn new(scene: &Scene) -> Self {
        let plan = scene.plan();
        let mut graph = Self::default();
        let mut written = BTreeSet::new();
        for node in &plan.nodes {
            let pass = graph.add_pass(node);
            for read in &node.reads {
                let is_feedback = match read.origin {
                    Origin::Target { target, .. } => target != TargetId::SCREEN && !written.contains(&target),
                    Origin::Data(_) => false,
                };
                let from = graph.add_resource(plan.resource_of(read.origin), scene);
                graph.edges.push(Edge { from, to: pass.clone(), label: read.name.clone(), is_feedback });
            }
            for write in &node.writes {
                let to = graph.add_resource(plan.targets[write.target].resource, scene);
                graph.edges.push(Edge { from: pass.clone(), to, label: String::new(), is_feedback: false });
                written.insert(write.target);
            }
        }
        graph
    }

    /// Returns the id of its node.
    fn add_pass(&mut self, node: &PassNode) -> String {
        let id = format!("pass{}", node.number);
        let iterations =
            if node.iterations > 1 { format!(", {} times", node.iterations) } else { String::new() };
        let label = format!("{}{iterations}", node.label);
        self.nodes.push(Node { id: id.clone(), label, is_pass: true, is_idle: !node.is_needed });
        id
    }

    /// `None` is the screen. Returns the id of its node, which it may have already.
    fn add_resource(&mut self, resource: Option<ResourceId>, scene: &Scene) -> String {
        let id = resource.map_or("screen".into(), |id| format!("resource{}", usize::from(id)));
        if self.resources.insert(resource) {
            let label = resource.map_or("screen", |id| &scene.resources()[id].name).into();
            self.nodes.push(Node { id: id.clone(), label, is_pass: false, is_idle: false });
        }
        id
    }

    pub fn to_dot(&self) -> String {
        let style = |is_dashed| if is_dashed { "dashed" } else { "solid" };
        let nodes = self.nodes.iter().map(|Node { id, label, is_pass, is_idle }| {
            format!(
                "  {id} [label={}, shape={}, style={}];\n",
                quoted(label),
                if *is_pass { "box" } else { "ellipse" },
                style(*is_idle)
            )
        });
        let edges = self.edges.iter().map(|Edge { from, to, label, is_feedback }| {
            format!("  {from} -> {to} [label={}, style={}];\n", quoted(label), style(*is_feedback))
        });
        format!("digraph scene {{\n  rankdir=LR;\n{}}}", nodes.chain(edges).collect::<String>())
    }
}
