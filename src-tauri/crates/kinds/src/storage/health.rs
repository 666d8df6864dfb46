//! Clusters and nodes with their health, for tables, detail panes and the storage page. Health comes from the
//! Deployments and pods, since nothing keeps the recorded status current.

use std::collections::BTreeMap;

use qd_model::kubernetes::{
    CLAIM, DEPLOYMENT, NAMESPACE, NODE, Node, POD, Pod, PodSummary, SERVICE, STORAGE_CLASS, VOLUME, ZONE_LABEL,
};
use qd_model::storage::{
    ClusterSummary, Driver, Member, NODE_LABEL, STORAGE_CLUSTER, STORAGE_NODE, StorageNode, StoredNode, owning_cluster,
};
use qd_model::{Entry, Health, Incomplete, Key, Seen, Snapshot, show_bytes};
use serde::Serialize;
use specta::Type;

use super::class::{class_name, own_class, waiting_claims};
use super::recorded::in_brief;
use super::shares::{claim_on_export, claims_on, stored_volume};

/// The kinds that the rows, the rules, the plan and the storage page look up.
pub const READS: &[&str] =
    &[STORAGE_CLUSTER, STORAGE_NODE, NODE, NAMESPACE, DEPLOYMENT, POD, SERVICE, VOLUME, CLAIM, STORAGE_CLASS];

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct StorageClusterView {
    /// `None` for the nodes that belong to no cluster.
    pub key: Option<Key>,
    pub name: String,
    pub caption: String,
    pub health: Health,
    pub status: String,
    pub recorded: String,
    pub zones: Vec<StorageZone>,
    /// Only an NFS cluster has one.
    pub class: Option<ClusterClass>,
}

/// The storage class through which claims choose a cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ClusterClass {
    pub name: String,
    /// False where the cluster was made without it.
    pub exists: bool,
    /// Claims that another tool made, and that have no volume yet.
    pub waiting: Vec<Key>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct StorageZone {
    pub name: String,
    pub nodes: Vec<StorageNodeView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct StorageNodeView {
    pub key: Key,
    pub name: String,
    pub host: String,
    pub zone: String,
    pub health: Health,
    pub status: String,
    pub problem: Option<String>,
    pub recorded: String,
    pub media: Vec<String>,
    pub pod: Option<Key>,
    pub share: Option<StorageShare>,
}

/// The volume of an NFS node's whole export, and the claims on it or on directories within it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct StorageShare {
    pub volume: Key,
    pub caption: String,
    pub claims: Vec<Key>,
    /// Whether the volume is known to have no claim.
    pub unclaimed: bool,
}

/// Builds the views from one snapshot, whose storage pods it picks out once.
pub(super) struct Views<'a> {
    snapshot: &'a Snapshot,
    pods: Vec<(&'a Entry, &'a PodSummary)>,
}

impl<'a> Views<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        #[expect(clippy::disallowed_methods, reason = "`health` says \"No pod\" only of a whole list")]
        let pods =
            snapshot.seen_summaries::<Pod>().filter(|(pod, _)| pod.meta.labels.get(NODE_LABEL).is_some()).so_far();
        Self { snapshot, pods: pods.collect() }
    }

    pub fn nodes_of(&self, cluster: &Entry) -> Seen<impl Iterator<Item = StorageNodeView>> {
        let near = self.snapshot.seen_summaries_in::<StorageNode>(&cluster.meta.namespace);
        near.filter(|node| cluster_of(*node) == Some(&cluster.meta.name)).map(|node| self.node(node))
    }

    pub fn node(&self, (entry, node): StoredNode) -> StorageNodeView {
        let member = Member::stored((entry, node));
        let pods = self.pods.iter().copied().filter(|(pod, _)| member.is_served_by(pod));
        let pod = pods.max_by_key(|(entry, pod)| (pod.ready, !pod.finished, entry.meta.created));
        let host_name = member.spec.node_name.as_deref().or(pod.and_then(|(_, pod)| pod.node.as_deref()));
        let host = host_name.map_or(Ok(None), |name| self.snapshot.look_up(NODE, "", name));
        let (health, status, problem) = match self.health(&member, pod, host.clone().unwrap_or_default()) {
            (Health::Healthy, ..) if host.as_ref().is_err_and(Incomplete::is_loading) => {
                (Health::Neutral, "Checking", None)
            }
            judged => judged,
        };
        let host = host.unwrap_or_default();
        #[expect(clippy::disallowed_methods, reason = "the claims are only listed, and `unclaimed` is asked apart")]
        let claims = claims_on(&member, self.snapshot).so_far();
        let share = stored_volume(&member, self.snapshot).unwrap_or_default().map(|(entry, volume)| StorageShare {
            volume: entry.key.clone(),
            caption: format!(
                "{}{}",
                show_bytes(volume.size),
                if member.spec.is_read_only() { ", read-only" } else { "" }
            ),
            claims: claims.iter().map(|(claim, _)| claim.named_key()).collect(),
            unclaimed: matches!(claim_on_export(&member, self.snapshot), Ok(None)),
        });
        StorageNodeView {
            key: entry.key.clone(),
            host: host_name.map_or_else(|| member.spec.place(), str::to_owned),
            zone: member.zone(host.and_then(|host| host.meta.labels.get(ZONE_LABEL))),
            health,
            status: status.to_owned(),
            problem,
            recorded: node.status.as_ref().map(in_brief).unwrap_or_default(),
            media: member.spec.media().map(str::to_owned).collect(),
            pod: pod.map(|(pod, _)| pod.key.clone()),
            share,
            name: member.name,
        }
    }

    fn health(
        &self,
        member: &Member,
        pod: Option<(&'a Entry, &PodSummary)>,
        host: Option<&Entry>,
    ) -> (Health, &'a str, Option<String>) {
        if !member.spec.driver.is_some_and(Driver::is_deployed) {
            return (Health::Neutral, "Not deployed", None);
        }
        // The host is checked first, since a pod's status is not updated once its host stops reporting.
        if let Some(host) = host.filter(|host| host.summary::<Node>().is_some_and(|it| it.ready == Some(false))) {
            return (Health::Failing, "Host down", Some(format!("The node {} is not ready.", host.meta.name)));
        }
        // A GlusterFS daemon serves nothing until someone makes volumes on it.
        let is_nfs = member.spec.driver == Some(Driver::Nfs);
        let up = if is_nfs { "Serving" } else { "Running" };
        let lacks = |kind| self.snapshot.lacks(kind, &member.namespace, &member.name);
        let missing = |status, effect| {
            (Health::Failing, status, Some(format!("{effect} Edit and apply it to create what is missing.")))
        };
        let deployment = self.snapshot.look_up(DEPLOYMENT, &member.namespace, &member.name).unwrap_or_default();
        let sees_pods = self.snapshot.list_covering(POD, &member.namespace).is_ok();
        match (pod, deployment.and_then(Entry::workload)) {
            (_, None) if lacks(DEPLOYMENT) => missing("No Deployment", "Nothing serves it."),
            _ if is_nfs && lacks(SERVICE) => missing("No Service", "No client can reach it."),
            (Some((_, pod)), _) if pod.ready => (Health::Healthy, up, None),
            (Some((pod, _)), _) => {
                let status = pod.row.status().filter(|status| *status != "Running").unwrap_or("Not ready");
                (pod.row.health.min(Health::Working), status, pod.row.problem.as_deref().map(str::to_owned))
            }
            (None, Some(deployment)) if deployment.ready > 0 => (Health::Healthy, up, None),
            (None, Some(_)) => (Health::Working, if sees_pods { "No pod" } else { "Not ready" }, None),
            (None, None) => (Health::Neutral, "Unknown", None),
        }
    }

    pub fn cluster(&self, entry: &Entry, cluster: &ClusterSummary) -> StorageClusterView {
        let driver = cluster.driver.map_or("Unknown type", Driver::title);
        StorageClusterView {
            key: Some(entry.key.clone()),
            caption: format!("{driver} in {}", entry.meta.namespace),
            recorded: cluster.status.as_ref().map(in_brief).unwrap_or_default(),
            class: self.class(entry).filter(|_| cluster.driver == Some(Driver::Nfs)),
            ..group(&entry.meta.name, self.nodes_of(entry))
        }
    }

    fn class(&self, cluster: &Entry) -> Option<ClusterClass> {
        let name = class_name(&cluster.meta.namespace, &cluster.meta.name);
        let exists = own_class(Some(&name), self.snapshot).is_some();
        #[expect(clippy::disallowed_methods, reason = "the page never says that no claim waits")]
        let waiting = waiting_claims(&name, self.snapshot).so_far().iter().map(|(it, _)| it.named_key()).collect();
        (exists || self.snapshot.lacks(STORAGE_CLASS, "", &name)).then_some(ClusterClass { name, exists, waiting })
    }
}

/// A view of these nodes, by zone, with their combined health.
pub(super) fn group(name: &str, nodes: Seen<impl Iterator<Item = StorageNodeView>>) -> StorageClusterView {
    let mut is_whole = true;
    let nodes: Vec<_> = nodes.collect().reporting(|gap| is_whole = gap.is_stale());
    let running = nodes.iter().filter(|node| node.health == Health::Healthy).count();
    let (health, status) = match nodes.iter().map(|node| node.health).min() {
        Some(worst) if !is_whole && worst < Health::Healthy => {
            (worst.max(Health::Warning), "Not all running".to_owned())
        }
        _ if !is_whole => (Health::Neutral, "Not known".to_owned()),
        None => (Health::Warning, "No nodes made".to_owned()),
        Some(Health::Healthy) if running < nodes.len() => {
            (Health::Neutral, format!("{running} of {} running", nodes.len()))
        }
        Some(Health::Neutral) => (Health::Neutral, nodes[0].status.clone()),
        Some(worst) => {
            let health = if running > 0 { worst.max(Health::Warning) } else { worst };
            (health, format!("{running} of {} running", nodes.len()))
        }
    };
    let mut zones = BTreeMap::<_, Vec<_>>::new();
    nodes.into_iter().for_each(|node| zones.entry(node.zone.clone()).or_default().push(node));
    let zones = zones.into_iter().map(|(name, nodes)| StorageZone { name, nodes }).collect();
    StorageClusterView {
        key: None,
        name: name.to_owned(),
        caption: String::new(),
        health,
        status,
        recorded: String::new(),
        zones,
        class: None,
    }
}

/// The name of the cluster that made the node, or that the node refers to.
pub(super) fn cluster_of<'a>((entry, node): StoredNode<'a>) -> Option<&'a str> {
    owning_cluster(entry).or(node.spec.cluster_name())
}
