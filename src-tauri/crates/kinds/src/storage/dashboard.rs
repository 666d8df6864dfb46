//! Storage as it stands. Health comes from the Deployments and pods, since nothing keeps the recorded status current.

use std::collections::BTreeMap;

use qd_model::kubernetes::{
    CLAIM, ClaimSummary, DEPLOYMENT, NODE, Node, POD, PodSummary, STORAGE_CLASS, StorageClassSummary, VOLUME,
    VolumeSummary, ZONE_LABEL,
};
use qd_model::storage::{
    Driver, Member, NODE_LABEL, STORAGE_CLUSTER, STORAGE_NODE, StorageCluster, Stored, claims_on, cluster_of,
    stored_volume,
};
use qd_model::{Availability, Cell, CellView, Entry, Health, Key, KindId, Snapshot, show_bytes};
use serde::Serialize;
use specta::Type;

/// Longer lists are left to the kind's own table.
const LISTED: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct StorageOverview {
    /// Of the two kinds: absent where their definitions are not installed.
    pub availability: Availability,
    pub clusters: Vec<StorageClusterView>,
    pub lists: Vec<StorageList>,
}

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

/// An NFS node's volume.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct StorageShare {
    pub volume: Key,
    pub caption: String,
    pub claims: Vec<Key>,
}

/// The first objects of one of Kubernetes' own storage kinds.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct StorageList {
    pub kind: KindId,
    pub availability: Availability,
    pub total: u32,
    pub rows: Vec<Vec<CellView>>,
}

/// The snapshot, with the storage nodes' pods picked out once.
pub(super) struct Estate<'a> {
    snapshot: &'a Snapshot,
    pods: Vec<(&'a Entry, &'a PodSummary)>,
}

impl<'a> Estate<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let pods = snapshot.legacy_summaries(POD).filter(|(pod, _)| pod.meta.labels.get(NODE_LABEL).is_some());
        Self { snapshot, pods: pods.collect() }
    }

    pub fn nodes_of(&self, cluster: &Entry) -> Vec<StorageNodeView> {
        let belongs = |node: &Stored| {
            node.0.meta.namespace == cluster.meta.namespace && cluster_of(*node) == Some(&cluster.meta.name)
        };
        self.snapshot.legacy_summaries(STORAGE_NODE).filter(belongs).map(|node| self.node(node)).collect()
    }

    pub fn node(&self, (entry, node): Stored) -> StorageNodeView {
        let member = Member::stored((entry, node));
        let pods = self.pods.iter().copied().filter(|(pod, _)| member.is_served_by(pod));
        let pod = pods.max_by_key(|(entry, pod)| (pod.ready, !pod.finished, entry.meta.created));
        let host_name = member.spec.node_name.as_deref().or(pod.and_then(|(_, pod)| pod.node.as_deref()));
        let host = host_name.and_then(|name| self.snapshot.find(NODE, "", name));
        let (health, status, problem) = self.health(&member, pod, host);
        let share = stored_volume(&member, self.snapshot).map(|(entry, volume)| StorageShare {
            volume: entry.key.clone(),
            caption: format!(
                "{}{}",
                show_bytes(volume.size),
                if member.spec.is_read_only() { ", read-only" } else { "" }
            ),
            claims: claims_on(&member, self.snapshot).iter().map(|claim| claim.named_key()).collect(),
        });
        StorageNodeView {
            key: entry.key.clone(),
            host: host_name.map_or_else(|| member.spec.place(), str::to_owned),
            zone: member.zone(host.and_then(|host| host.meta.labels.get(ZONE_LABEL))),
            health,
            status: status.to_owned(),
            problem,
            recorded: node.status.as_ref().map(|status| status.common.in_brief()).unwrap_or_default(),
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
        // A pod's own status freezes when its host stops reporting.
        if let Some(host) = host.filter(|host| host.summary::<Node>().is_some_and(|it| it.ready == Some(false))) {
            return (Health::Failing, "Host down", Some(format!("The node {} is not ready.", host.meta.name)));
        }
        // A GlusterFS daemon serves nothing until someone makes volumes on it.
        let up = if member.spec.driver == Some(Driver::Nfs) { "Serving" } else { "Running" };
        let deployment = self.snapshot.find(DEPLOYMENT, &member.namespace, &member.name);
        match (pod, deployment.and_then(Entry::workload)) {
            (_, None) if self.snapshot.is_complete(DEPLOYMENT) => (
                Health::Failing,
                "No Deployment",
                Some("Nothing serves it. Edit and apply it to create what is missing.".to_owned()),
            ),
            (Some((_, pod)), _) if pod.ready => (Health::Healthy, up, None),
            (Some((pod, _)), _) => {
                let status = pod.row.status().filter(|status| *status != "Running").unwrap_or("Not ready");
                (pod.row.health.min(Health::Working), status, pod.row.problem.as_deref().map(str::to_owned))
            }
            (None, Some(deployment)) if deployment.ready > 0 => (Health::Healthy, up, None),
            (None, Some(_)) => (Health::Working, "No pod", None),
            (None, None) => (Health::Neutral, "Unknown", None),
        }
    }

    pub fn cluster(&self, entry: &Entry, cluster: &StorageCluster) -> StorageClusterView {
        let driver = cluster.spec.driver.map_or("Unknown type", Driver::title);
        StorageClusterView {
            key: Some(entry.key.clone()),
            caption: format!("{driver} in {}", entry.meta.namespace),
            recorded: cluster.status.as_ref().map(|status| status.common.in_brief()).unwrap_or_default(),
            ..gathered(&entry.meta.name, self.nodes_of(entry))
        }
    }
}

fn gathered(name: &str, nodes: Vec<StorageNodeView>) -> StorageClusterView {
    let running = nodes.iter().filter(|node| node.health == Health::Healthy).count();
    let (health, status) = match nodes.iter().map(|node| node.health).min() {
        None => (Health::Warning, "No nodes made".to_owned()),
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
    }
}

pub fn overview(snapshot: &Snapshot) -> StorageOverview {
    let estate = Estate::new(snapshot);
    let mut clusters: Vec<_> =
        snapshot.legacy_summaries(STORAGE_CLUSTER).map(|(entry, it)| estate.cluster(entry, it)).collect();
    let is_alone = |node: &Stored| {
        cluster_of(*node)
            .is_none_or(|cluster| snapshot.find(STORAGE_CLUSTER, &node.0.meta.namespace, cluster).is_none())
    };
    let alone: Vec<_> =
        snapshot.legacy_summaries(STORAGE_NODE).filter(is_alone).map(|node| estate.node(node)).collect();
    clusters.extend((!alone.is_empty()).then(|| gathered("Nodes without a cluster", alone)));

    let status = |entry: &Entry| entry.row.status().map_or(Cell::Empty, |word| Cell::status(entry.row.health, word));
    let lists = vec![
        list(snapshot, VOLUME, |entry, it: &VolumeSummary| [Cell::text(show_bytes(it.size)), status(entry)]),
        list(snapshot, CLAIM, |entry, it: &ClaimSummary| [Cell::text(show_bytes(it.size)), status(entry)]),
        list(snapshot, STORAGE_CLASS, |_, it: &StorageClassSummary| {
            [
                Cell::text(it.provisioner.as_deref().unwrap_or("no provisioner")),
                Cell::text(if it.is_default { "default" } else { "" }),
            ]
        }),
    ];
    let mut kinds = [STORAGE_CLUSTER, STORAGE_NODE].map(|kind| snapshot.availability(kind)).into_iter();
    let availability = kinds.find(|it| *it != Availability::Complete).unwrap_or(Availability::Complete);
    StorageOverview { availability, clusters, lists }
}

/// Those that need attention come first.
fn list<T: 'static>(snapshot: &Snapshot, kind: &str, cells: impl Fn(&Entry, &T) -> [Cell; 2]) -> StorageList {
    let mut all: Vec<_> = snapshot.legacy_summaries::<T>(kind).collect();
    all.sort_by_key(|(entry, _)| entry.row.health);
    let row = |&(entry, summary): &(&Entry, &T)| {
        let name = Cell::link(&*entry.named_key(), kind, entry.key.clone());
        [name].iter().chain(&cells(entry, summary)).map(Cell::view).collect()
    };
    StorageList {
        kind: kind.into(),
        availability: snapshot.availability(kind),
        total: all.len().try_into().unwrap_or(u32::MAX),
        rows: all.iter().take(LISTED).map(row).collect(),
    }
}
