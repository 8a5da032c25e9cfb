//! The pass graph: resources and passes as nodes, and reads and writes as edges.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::load::Scene;
use crate::plan::{Origin, SCREEN};
use crate::scene::Draw;

#[derive(Default, Serialize)]
pub struct Graph {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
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
        let (plan, mut graph, mut shown, mut drawn) =
            (&scene.0.plan, Self::default(), BTreeSet::new(), BTreeSet::new());
        let mut resource_node = |graph: &mut Self, resource: Option<usize>| {
            let id = resource.map_or("screen".into(), |index| format!("resource{index}"));
            if shown.insert(resource) {
                let label = resource.map_or("screen", |index| &scene.0.resources[index].name).into();
                graph.nodes.push(Node { id: id.clone(), label, is_pass: false, is_idle: false });
            }
            id
        };
        for step in &plan.steps {
            let id = format!("pass{}", step.number);
            let turns = if step.turns > 1 { format!(", {} times", step.turns) } else { String::new() };
            graph.nodes.push(Node {
                id: id.clone(),
                label: format!("{}{turns}", step.label),
                is_pass: true,
                is_idle: !step.is_needed,
            });
            let reads = step.textures().filter_map(|((name, _), read)| match read?.origin {
                Origin::Target { target, .. } => {
                    Some((name, plan.targets[target].resource, target != SCREEN && !drawn.contains(&target)))
                }
                Origin::Data(resource) => Some((name, Some(resource), false)),
            });
            let model = if let Draw::Model { resource, .. } = step.draw {
                Some(("vertices", Some(resource), false))
            } else {
                None
            };
            for (name, resource, is_feedback) in reads.chain(model) {
                let from = resource_node(&mut graph, resource);
                graph.edges.push(Edge { from, to: id.clone(), label: name.into(), is_feedback });
            }
            let to = resource_node(&mut graph, plan.targets[step.target].resource);
            graph.edges.push(Edge { from: id, to, label: String::new(), is_feedback: false });
            drawn.insert(step.target);
        }
        graph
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
