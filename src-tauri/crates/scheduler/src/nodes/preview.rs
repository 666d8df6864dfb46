//! Previews a pod or a workload: where its pods would run, and why.

use std::collections::BTreeMap;

use qd_model::kubernetes::{Admission, POD, POD_KINDS, Refusal};
use qd_model::wording::counted;
use qd_model::{Health, Note, Object, Snapshot};
use serde::Serialize;
use specta::Type;

use super::cluster::Cluster;
use super::headline::{self, NO_PREVIEW};
use super::manifest::WorkloadManifest;
use super::outcome::Outcome;
use super::victims::Preemption;
use super::workload::Workload;
use super::{NodeRanking, notes, rollout, to_u32};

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
    /// Green only if every pod would run, none would be evicted, and nothing that bears on that went unchecked.
    pub health: Health,
    pub replicas: u32,
    /// How many of `replicas` would run. `None` where that is not known, or a rollout would stall.
    #[serde(skip)]
    pub fitting: Option<u32>,
    /// Pods that find no node.
    pub pending: u32,
    /// Pods that the API server would not create, because of `refusal`.
    pub refused: u32,
    pub refusal: Option<Refusal>,
    /// The pods that would be evicted to make room, and what becomes of them.
    pub preemption: Preemption,
    /// How many of those make room for the first new pod that evicts any. They come first, and share a node.
    pub first_victims: u32,
    pub by_node: Vec<ReplicaShare>,
    /// Empty where no node has a zone.
    pub by_zone: Vec<ReplicaShare>,
    /// The ranking for the first new pod. If no pod would be created, it is for one extra replica.
    pub first: NodeRanking,
    /// The ranking for the first unschedulable pod, unless `first` already shows that pod.
    pub stuck: Option<NodeRanking>,
    pub notes: Vec<Note>,
    /// The one of `notes` which says that the cluster's scheduler is not of the modelled release.
    #[serde(skip)]
    pub other_scheduler: Option<Note>,
}

/// True for Pod, and for the workload kinds that create pods.
pub fn has_pods(kind: &str) -> bool {
    POD_KINDS.contains(&kind)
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
pub fn preview(snapshot: &Snapshot, objects: &[Object], admission: &mut dyn Admission) -> Vec<NodePreview> {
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
        let outcome = rollout::simulate(cluster, &workload, admission);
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

        let (health, headline) = headline::of(cluster, workload, &outcome);
        let mut notes = notes::for_cluster(cluster.snapshot);
        if outcome.refusal.is_some() && outcome.pending > 0 {
            notes
                .push(notes::warning(format!("Of the pods that are created, {} would stay pending.", outcome.pending)));
        }
        let left_out = outcome.pending + outcome.refused;
        let is_counted = outcome.not_replaced == 0 && outcome.untried == 0 && health != Health::Neutral;
        notes.append(&mut outcome.notes);
        let other_scheduler = notes::for_other_scheduler(cluster.snapshot);
        notes.extend(other_scheduler.clone());
        notes.push(notes::not_modelled());
        Self {
            kind: workload.object.kind.name().to_owned(),
            namespace: workload.meta.namespace.to_string(),
            name: workload.meta.name.to_string(),
            headline,
            health: headline::earned(health, &notes),
            replicas: to_u32(outcome.wanted),
            fitting: is_counted.then(|| to_u32((outcome.wanted - left_out).max(0))),
            refused: to_u32(outcome.refused),
            refusal: outcome.refusal,
            preemption: outcome.preemption,
            first_victims: to_u32(outcome.first_victims),
            pending: to_u32(outcome.pending),
            by_node: on_node.into_iter().map(|(node, pods)| share(cluster.nodes[node].name, pods)).collect(),
            by_zone: in_zone.into_iter().map(|(zone, pods)| share(zone, pods)).collect(),
            first: outcome.first,
            stuck: outcome.stuck,
            other_scheduler,
            notes,
        }
    }

    /// A preview that says only why placement cannot be computed.
    fn unavailable(cluster: &Cluster, workload: &Workload, note: Note) -> Self {
        let first = NodeRanking { summary: Some(note.text.clone()), ..NodeRanking::default() };
        let unplaced = Self::new(cluster, workload, Outcome { first, ..Outcome::default() });
        Self { headline: NO_PREVIEW.to_owned(), health: Health::Neutral, notes: vec![note], ..unplaced }
    }

    /// Truncates the lists of nodes and victims for display. The counts still cover every node.
    pub fn shortened(mut self) -> Self {
        const LIMIT: usize = 50;
        self.first.shorten(LIMIT);
        self.stuck.iter_mut().for_each(|ranking| ranking.shorten(LIMIT));
        let victims = &mut self.preemption.victims;
        self.preemption.unlisted += to_u32(victims.drain(victims.len().min(LIMIT)..).count());
        if self.by_node.len() > LIMIT {
            let rest = self.by_node.split_off(LIMIT - 1);
            let (now, previewed) = (rest.iter().map(|it| it.now).sum(), rest.iter().map(|it| it.previewed).sum());
            self.by_node.push(ReplicaShare { name: counted(rest.len(), "other node"), now, previewed });
        }
        self
    }
}
