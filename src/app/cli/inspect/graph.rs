//! The graph that `inspect --emit graph` prints: resources and passes as nodes, and reads and writes as edges.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::build::Scene;
use crate::build::plan::{Origin, PassNode, Plan, Work};
use crate::scene::handle::{DeckId, ResourceId};

#[derive(Default, Serialize)]
pub struct PassGraph {
    nodes: Vec<GraphNode>,
    edges: Vec<GraphEdge>,
    /// The resources that are in the graph already. `None` is the screen.
    #[serde(skip)]
    resources: BTreeSet<Option<ResourceId>>,
}

#[derive(Serialize)]
struct GraphNode {
    id: String,
    label: String,
    is_pass: bool,
    /// The pass is culled, since the screen does not depend on it.
    #[serde(rename = "is_idle")]
    is_culled: bool,
}

#[derive(Serialize)]
struct GraphEdge {
    from: String,
    to: String,
    label: String,
    /// The pass reads what the previous frame wrote.
    is_feedback: bool,
}

/// Quotes text for Graphviz, so that nothing in the text can end the string or be read as an escape or an entity.
fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
    )
}

impl PassGraph {
    pub fn new(scene: &Scene) -> Self {
        let plan = scene.plan();
        let mut graph = Self::default();
        let mut written = BTreeSet::new();
        for pass_node in &plan.nodes {
            // The graph shows a deck's screen as the resource that the outer scene reads, with no copy in between.
            if matches!(pass_node.work, Work::CopyScreen) {
                written.insert(pass_node.target);
                continue;
            }
            let pass = graph.add_pass(pass_node);
            for read in &pass_node.reads {
                let is_feedback =
                    matches!(read.origin, Origin::Target { target, .. } if !written.contains(&target));
                let from = graph.add_resource(plan.resource_of(read.origin), plan);
                graph.edges.push(GraphEdge { from, to: pass.clone(), label: read.name.clone(), is_feedback });
            }
            for write in &pass_node.writes {
                let deck_resource =
                    plan.decks[pass_node.deck].placement.as_ref().map(|placement| placement.resource);
                let to = graph.add_resource(plan.targets[write.target].resource.or(deck_resource), plan);
                graph.edges.push(GraphEdge {
                    from: pass.clone(),
                    to,
                    label: String::new(),
                    is_feedback: false,
                });
                written.insert(write.target);
            }
        }
        graph
    }

    /// Returns the id of the pass in the graph.
    fn add_pass(&mut self, pass_node: &PassNode) -> String {
        let deck = if pass_node.deck == DeckId::ROOT {
            String::new()
        } else {
            format!("deck{}_", usize::from(pass_node.deck))
        };
        let id = format!("{deck}pass{}", pass_node.number);
        let iterations = if pass_node.iterations > 1 {
            format!(", {} times", pass_node.iterations)
        } else {
            String::new()
        };
        let label = format!("{}{iterations}", pass_node.label);
        self.nodes.push(GraphNode { id: id.clone(), label, is_pass: true, is_culled: !pass_node.is_needed });
        id
    }

    /// Adds a resource unless the graph has it already, and returns its id in the graph. `None` is the screen.
    fn add_resource(&mut self, resource: Option<ResourceId>, plan: &Plan) -> String {
        let id = resource.map_or("screen".into(), |id| format!("resource{}", usize::from(id)));
        if self.resources.insert(resource) {
            let label = resource.map_or("screen", |id| &plan.resources[id].name).into();
            self.nodes.push(GraphNode { id: id.clone(), label, is_pass: false, is_culled: false });
        }
        id
    }

    pub fn to_dot(&self) -> String {
        let style = |is_dashed| if is_dashed { "dashed" } else { "solid" };
        let nodes = self.nodes.iter().map(|GraphNode { id, label, is_pass, is_culled }| {
            format!(
                "  {id} [label={}, shape={}, style={}];\n",
                quoted(label),
                if *is_pass { "box" } else { "ellipse" },
                style(*is_culled)
            )
        });
        let edges = self.edges.iter().map(|GraphEdge { from, to, label, is_feedback }| {
            format!("  {from} -> {to} [label={}, style={}];\n", quoted(label), style(*is_feedback))
        });
        format!("digraph scene {{\n  rankdir=LR;\n{}}}", nodes.chain(edges).collect::<String>())
    }
}
