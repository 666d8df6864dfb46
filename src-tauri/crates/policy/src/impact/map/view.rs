//! One application, cut out of its namespace's graph and down to what can be drawn.

use indexmap::IndexSet;
use qd_model::wording::counted;
use qd_model::{Health, Incomplete, KindId, Link, Snapshot};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::web::Web;

/// More than these cannot be read, and are slow to lay out.
const MOST_NODES: usize = 60;
const MOST_EDGES: usize = 150;

/// The object that a map is drawn around.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct MapStart {
    pub kind: KindId,
    pub namespace: String,
    pub name: String,
}

/// Which map is wanted.
#[derive(Clone, Debug, Deserialize, Type)]
pub struct MapQuery {
    pub namespace: String,
    /// The kind and name of an Ingress, a route, a Service or a workload. Without it, the application that is worst off.
    pub around: Option<(KindId, String)>,
}

/// The applications of a namespace, and the map of one.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ApplicationMap {
    /// Each object that no other leads to, with the worst health on its map.
    pub applications: Vec<Application>,
    /// The object that the map is drawn around comes first. Empty if there is no such object.
    pub nodes: Vec<MapNode>,
    pub edges: Vec<MapEdge>,
    /// What the map lacks, in sentences.
    pub gaps: Vec<String>,
}

/// Where a map starts.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Application {
    pub kind: KindId,
    pub name: String,
    pub health: Health,
}

/// An object, a reference that leads nowhere, or several pods.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct MapNode {
    pub id: String,
    pub kind: KindId,
    pub name: String,
    /// `None` where there is nothing to open.
    pub link: Option<Link>,
    pub health: Health,
    pub status: String,
    /// Empty where the status says it all.
    pub why: String,
}

/// An arrow between two nodes, by their ids.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct MapEdge {
    pub from: String,
    pub to: String,
    /// What one is to the other: "environment (url), volume".
    pub label: String,
    pub broken: bool,
}

impl ApplicationMap {
    /// `snapshot` answers [`super::map_reads`]. Unless it is `live`, it may be a part of a cluster.
    pub fn of(snapshot: &Snapshot, live: bool, MapQuery { namespace, around }: &MapQuery) -> Self {
        let web = Web::of(snapshot, live, namespace);
        let (worst, sources) = (worst_health(&web), sources(&web));
        let entry_points = || web.heads.iter().copied().filter(|head| sources[*head].is_empty());
        let start = match around {
            Some((kind, name)) => {
                web.heads.iter().copied().find(|at| web.nodes[*at].kind == *kind && web.nodes[*at].name == *name)
            }
            None => entry_points().min_by_key(|at| worst[*at].min(Health::Working)),
        };
        let all = start.map(|start| around_node(&web, start, &worst, &sources)).unwrap_or_default();

        let (mut drawn, mut edges) = (IndexSet::new(), Vec::new());
        for at in all.iter().copied().take(MOST_NODES) {
            drawn.insert(at);
            let with_drawn = edges_among(&web, &drawn);
            if with_drawn.len() > MOST_EDGES {
                drawn.pop();
                break;
            }
            edges = with_drawn;
        }
        let mut gaps = Vec::from_iter(
            (!web.gaps.is_empty()).then(|| format!("The map may be incomplete. {}", Incomplete::sentence(&web.gaps))),
        );
        if all.len() > drawn.len() {
            let left_out = || all.iter().skip(drawn.len());
            let ailing = left_out().filter(|at| web.nodes[**at].state.health <= Health::Warning).count();
            let (more, ailing) = (
                counted(left_out().count(), "more object"),
                if ailing == 0 { "none".to_owned() } else { ailing.to_string() },
            );
            gaps.push(format!("Not drawn: {more}, {ailing} of them failing or degraded. Show the map of a Service or a workload to see a part in full."));
        }
        let application = |at: usize| Application {
            kind: web.nodes[at].kind.clone(),
            name: web.nodes[at].name.clone(),
            health: worst[at],
        };
        let nodes = drawn.iter().filter_map(|at| web.nodes.get_index(*at)).map(|(id, node)| MapNode {
            id: id.clone(),
            kind: node.kind.clone(),
            name: node.name.clone(),
            link: node.link.clone(),
            health: node.state.health,
            status: node.state.word.clone(),
            why: node.state.why.clone(),
        });
        Self { applications: entry_points().map(application).collect(), nodes: nodes.collect(), edges, gaps }
    }
}

/// For each node, the worst health among it and all that it leads to.
fn worst_health(web: &Web) -> Vec<Health> {
    let mut worst: Vec<_> = web.nodes.values().map(|node| node.state.health).collect();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (at, node) in web.nodes.values().enumerate().rev() {
            let found = node.edges.iter().map(|edge| worst[edge.to]).fold(worst[at], Ord::min);
            has_changed |= std::mem::replace(&mut worst[at], found) != found;
        }
    }
    worst
}

/// For each node, those that lead to it.
fn sources(web: &Web) -> Vec<Vec<usize>> {
    let mut sources = vec![Vec::new(); web.nodes.len()];
    for (at, node) in web.nodes.values().enumerate() {
        node.edges.iter().filter(|edge| edge.to != at).for_each(|edge| sources[edge.to].push(at));
    }
    sources
}

/// The node and all that it leads to, with the worst branches first, then all that leads to it.
fn around_node(web: &Web, start: usize, worst: &[Health], sources: &[Vec<usize>]) -> IndexSet<usize> {
    let (mut found, mut waiting) = (IndexSet::new(), vec![start]);
    while let Some(at) = waiting.pop() {
        if found.insert(at) {
            let mut next: Vec<_> = web.nodes[at].edges.iter().map(|edge| edge.to).collect();
            next.sort_by_key(|to| worst[*to].min(Health::Working));
            waiting.extend(next.into_iter().rev());
        }
    }
    waiting.clone_from(&sources[start]);
    while let Some(at) = waiting.pop() {
        if found.insert(at) {
            waiting.extend(&sources[at]);
        }
    }
    found
}

fn edges_among(web: &Web, drawn: &IndexSet<usize>) -> Vec<MapEdge> {
    let id = |at| web.nodes.get_index(at).map(|(id, _)| id.clone()).unwrap_or_default();
    let edges = drawn.iter().flat_map(|at| web.nodes[*at].edges.iter().map(move |edge| (*at, edge)));
    let edges = edges.filter(|(_, edge)| drawn.contains(&edge.to)).map(|(at, edge)| {
        let (from, to) = if edge.is_reversed { (edge.to, at) } else { (at, edge.to) };
        MapEdge { from: id(from), to: id(to), label: edge.label.clone(), broken: edge.is_broken }
    });
    edges.collect()
}
