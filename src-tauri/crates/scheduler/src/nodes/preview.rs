//! Previews a pod or a workload: where its pods would run, and why.

use std::collections::BTreeMap;

use qd_model::kubernetes::{CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, NODE, POD, REPLICA_SET, STATEFUL_SET};
use qd_model::{Health, Object, Snapshot, Stated};
use serde::Serialize;
use specta::Type;

use super::cluster::Cluster;
use super::manifest::WorkloadManifest;
use super::rollout::{self, Outcome};
use super::snapshot::is_unreadable;
use super::workload::Workload;
use super::{NodeFit, NodeRanking, PlacementNote, counted, notes, to_u32};

const NO_PREVIEW: &str = "Placement cannot be previewed";

/// How many of a workload's pods are on one node or in one zone, now and in the preview.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ReplicaShare {
    pub name: String,
    pub now: u32,
    pub previewed: u32,
}

/// Where the pods of one workload, or a single pod, would run.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct NodePreview {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub headline: String,
    pub health: Health,
    pub replicas: u32,
    pub pending: u32,
    pub by_node: Vec<ReplicaShare>,
    /// Empty where no node has a zone.
    pub by_zone: Vec<ReplicaShare>,
    /// The ranking for the first new pod. If no pod would be created, it is for one extra replica.
    pub first: NodeRanking,
    /// The ranking for the first unschedulable pod, unless `first` already shows that pod.
    pub stuck: Option<NodeRanking>,
    pub notes: Vec<PlacementNote>,
}

/// True for Pod, and for the workload kinds that create pods.
pub fn has_pods(kind: &str) -> bool {
    [POD, DEPLOYMENT, STATEFUL_SET, DAEMON_SET, REPLICA_SET, JOB, CRON_JOB].contains(&kind)
}

/// True if an object from a set of files should get a preview of its own: an unfinished pod without a node, or an
/// unfinished workload that no Deployment or CronJob owns.
pub fn awaits_placement(object: &Object) -> bool {
    WorkloadManifest::read(object).is_some_and(|manifest| {
        let mut owners = manifest.metadata.owner_references.iter().filter(|_| object.kind != POD);
        !manifest.needs_no_placement && !owners.any(|owner| matches!(&*owner.kind, "Deployment" | "CronJob"))
    })
}

/// Previews each pod and workload in `objects`, in order, so that later ones see the pods of earlier ones. Other kinds
/// are ignored: for an object such as a claim to have an effect, put it in the snapshot.
pub fn preview(snapshot: &Snapshot, objects: &[Object]) -> Vec<NodePreview> {
    let workloads: Vec<_> = objects.iter().filter_map(|object| Workload::new(snapshot, object)).collect();
    if workloads.is_empty() {
        return Vec::new();
    }
    let mut cluster = Cluster::new(snapshot);
    let previews = workloads.into_iter().map(|workload| {
        // A pod with an owner is also placed as part of its workload, so use a copy of the cluster to avoid counting it
        // twice.
        let mut scratch = (workload.object.kind == POD && workload.meta.owner.is_some()).then(|| cluster.clone());
        let cluster = scratch.as_mut().unwrap_or(&mut cluster);
        let unreadable = notes::for_invalid_quantity(workload.pod_spec());
        if let Some(note) = unreadable.or_else(|| notes::for_misshapen_field(workload.object)) {
            return NodePreview::unavailable(cluster, &workload, note);
        }
        let outcome = rollout::simulate(cluster, &workload);
        NodePreview::new(cluster, &workload, outcome)
    });
    previews.collect()
}

impl NodePreview {
    fn new(cluster: &Cluster, workload: &Workload, mut outcome: Outcome) -> Self {
        let mut on_node = BTreeMap::<usize, (u32, u32)>::new();
        for node in workload.running.iter().filter_map(|(_, pod)| cluster.node_of(pod)) {
            let (now, previewed) = on_node.entry(node).or_default();
            (*now, *previewed) = (*now + 1, *previewed + 1);
        }
        for node in outcome.stopped.iter().filter_map(|(_, pod)| cluster.node_of(pod)) {
            on_node.entry(node).or_default().1 -= 1;
        }
        outcome.started.iter().for_each(|(_, node)| on_node.entry(*node).or_default().1 += 1);
        let mut in_zone = BTreeMap::<&str, (u32, u32)>::new();
        for node in cluster.nodes.iter().filter(|node| !node.zone().is_empty()) {
            let (now, previewed) = on_node.get(&node.index).unwrap_or(&(0, 0));
            let zone = in_zone.entry(node.zone()).or_default();
            *zone = (zone.0 + now, zone.1 + previewed);
        }
        let share = |name: &str, (now, previewed)| ReplicaShare { name: name.to_owned(), now, previewed };

        let (health, headline) = headline(cluster, workload, &outcome);
        let mut notes = notes::for_cluster(cluster.snapshot);
        if is_unreadable(cluster.snapshot, NODE) {
            outcome = Outcome { wanted: outcome.wanted, ..Outcome::default() };
        } else {
            notes.extend(outcome.notes.drain(..).chain([PlacementNote::not_modelled()]));
        }
        Self {
            kind: workload.object.kind.name().to_owned(),
            namespace: workload.meta.namespace.to_string(),
            name: workload.meta.name.to_string(),
            headline,
            health,
            replicas: to_u32(outcome.wanted),
            pending: to_u32(outcome.pending),
            by_node: on_node.into_iter().map(|(node, pods)| share(cluster.nodes[node].name, pods)).collect(),
            by_zone: in_zone.into_iter().map(|(zone, pods)| share(zone, pods)).collect(),
            first: outcome.first,
            stuck: outcome.stuck,
            notes,
        }
    }

    /// A preview that says only why placement cannot be computed.
    fn unavailable(cluster: &Cluster, workload: &Workload, note: PlacementNote) -> Self {
        let first = NodeRanking { summary: Some(note.text.clone()), ..NodeRanking::default() };
        let unplaced = Self::new(cluster, workload, Outcome { first, ..Outcome::default() });
        Self { headline: NO_PREVIEW.to_owned(), health: Health::Neutral, notes: vec![note], ..unplaced }
    }

    /// Truncates the lists of nodes for display. The counts still cover every node.
    pub fn shortened(mut self) -> Self {
        const LIMIT: usize = 50;
        self.first.shorten(LIMIT);
        self.stuck.iter_mut().for_each(|ranking| ranking.shorten(LIMIT));
        if self.by_node.len() > LIMIT {
            let rest = self.by_node.split_off(LIMIT - 1);
            let (now, previewed) = (rest.iter().map(|it| it.now).sum(), rest.iter().map(|it| it.previewed).sum());
            self.by_node.push(ReplicaShare { name: counted(rest.len(), "other node"), now, previewed });
        }
        self
    }
}

fn headline(cluster: &Cluster, workload: &Workload, outcome: &Outcome) -> (Health, String) {
    let Outcome { wanted, pending, started, stopped, first, .. } = outcome;
    if is_unreadable(cluster.snapshot, NODE) {
        return (Health::Neutral, NO_PREVIEW.to_owned());
    }
    if cluster.nodes.is_empty() {
        return (Health::Neutral, "There are no nodes to place pods on".to_owned());
    }
    if workload.object.kind == POD {
        return match (&*first.names(NodeFit::Best), workload.pod_spec().node_name.stated()) {
            ([], Some(node)) => (Health::Failing, format!("Would not start on {node}")),
            ([], None) => (Health::Failing, "Would stay pending".to_owned()),
            ([node], _) => (Health::Healthy, format!("Would run on {node}")),
            (nodes, _) => (Health::Healthy, format!("Would run on one of {} equally good nodes", nodes.len())),
        };
    }
    let running = (workload.running.len() - stopped.len() + started.len()) as i64;
    let pods = counted(*wanted, "pod");
    match pending {
        1.. if running == 0 => (Health::Failing, format!("{pods} would stay pending")),
        1.. => (Health::Warning, format!("{pending} of {pods} would stay pending")),
        _ if *wanted == 0 => (Health::Neutral, "No pod would run".to_owned()),
        _ if running < *wanted => (Health::Warning, format!("At least {running} of {pods} would run")),
        _ if started.is_empty() && stopped.is_empty() => (Health::Healthy, format!("{pods} would stay in place")),
        _ => (Health::Healthy, format!("{pods} would run")),
    }
}
