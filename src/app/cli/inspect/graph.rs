//! The graph that `inspect --emit graph` prints: resources and passes as nodes, and reads and writes as edges.

use std::collections::{BTreeMap, BTreeSet};

use grimoire_glsl::on_large_stack;
use serde::Serialize;

use crate::build::Scene;
use crate::build::plan::{Merge, Origin, PassNode, Plan, Work};
use crate::scene::handle::{DeckId, ResourceId};

#[derive(Default, Serialize)]
pub struct PassGraph {
    nodes: Vec<GraphNode>,
    edges: Vec<GraphEdge>,
    /// The resources that are in the graph already. `None` is the screen.
    #[serde(skip)]
    resources: BTreeSet<Option<ResourceId>>,
}

#[derive(Default, Serialize)]
struct GraphNode {
    id: String,
    label: String,
    is_pass: bool,
    /// The pass is culled, since the screen does not depend on it.
    #[serde(rename = "is_idle")]
    is_culled: bool,
    /// The id of the pass that draws for this pass, which is merged into it.
    #[serde(skip_serializing_if = "Option::is_none")]
    merged_into: Option<String>,
    /// The one reason why the pass is not merged.
    #[serde(skip_serializing_if = "Option::is_none")]
    not_merged: Option<String>,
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

fn id_of(pass_node: &PassNode) -> String {
    match pass_node.deck {
        DeckId::ROOT => format!("pass{}", pass_node.number),
        deck => format!("deck{}_pass{}", usize::from(deck), pass_node.number),
    }
}

impl PassGraph {
    pub fn new(scene: &Scene, shows_merges: bool) -> Self {
        let plan = scene.plan();
        let merges = shows_merges.then(|| on_large_stack(|| plan.merges()));
        let mut graph = Self::default();
        let mut written = BTreeSet::new();
        for (id, pass_node) in plan.nodes.iter_enumerated() {
            // The graph shows a deck's screen as the resource that the outer scene reads, with no copy in between.
            if matches!(pass_node.work, Work::CopyScreen) {
                written.insert(pass_node.target);
                continue;
            }
            let pass =
                graph.add_pass(pass_node, merges.as_ref().map_or(&Merge::No, |merges| &merges[id]), plan);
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
    fn add_pass(&mut self, pass_node: &PassNode, merge: &Merge, plan: &Plan) -> String {
        let id = id_of(pass_node);
        let iterations = if pass_node.iterations > 1 {
            format!(", {} times", pass_node.iterations)
        } else {
            String::new()
        };
        let label = format!("{}{iterations}", pass_node.label);
        let mut node = GraphNode {
            id: id.clone(),
            label,
            is_pass: true,
            is_culled: !pass_node.is_needed,
            ..GraphNode::default()
        };
        match merge {
            Merge::No => {}
            Merge::Into(last) => node.merged_into = Some(id_of(&plan.nodes[*last])),
            Merge::Missed(reason) => node.not_merged = Some(reason.clone()),
        }
        self.nodes.push(node);
        id
    }

    /// Adds a resource unless the graph has it already, and returns its id in the graph. `None` is the screen.
    fn add_resource(&mut self, resource: Option<ResourceId>, plan: &Plan) -> String {
        let id = resource.map_or("screen".into(), |id| format!("resource{}", usize::from(id)));
        if self.resources.insert(resource) {
            let label = resource.map_or("screen", |id| &plan.resources[id].name).into();
            self.nodes.push(GraphNode { id: id.clone(), label, ..GraphNode::default() });
        }
        id
    }

    pub fn to_dot(&self) -> String {
        let style = |is_dashed| if is_dashed { "dashed" } else { "solid" };
        let nodes = self.nodes.iter().map(|GraphNode { id, label, is_pass, is_culled, .. }| {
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
        format!(
            "digraph scene {{\n  rankdir=LR;\n{}}}",
            nodes.chain(edges).chain(self.clusters()).collect::<String>()
        )
    }

    /// A box around each group of merged passes, and the buffers that only those passes use.
    fn clusters<'a>(&'a self) -> Vec<String> {
        let mut groups = BTreeMap::<&str, Vec<&str>>::new();
        for node in &self.nodes {
            if let Some(last) = &node.merged_into {
                groups.entry(last).or_insert_with(|| vec![last]).push(&node.id);
            }
        }
        let cluster = |(last, mut members): (&'a str, Vec<&'a str>)| {
            let drawn = self.edges.iter().filter(|edge| members[1..].contains(&edge.from.as_str()));
            let is_inside = |buffer: &&str| {
                self.edges.iter().all(|edge| edge.to != *buffer || members[1..].contains(&edge.from.as_str()))
            };
            let buffers: BTreeSet<_> = drawn.map(|edge| edge.to.as_str()).filter(is_inside).collect();
            members.extend(buffers);
            format!(
                "  subgraph cluster_{last} {{ label=\"merged into one shader\"; {}; }}\n",
                members.join("; ")
            )
        };
        groups.into_iter().map(cluster).collect()
    }
}
