//! Where the nodes of a storage cluster would land, by way of the node preview, and what losing a zone would leave.

use std::collections::BTreeMap;

use qd_model::kubernetes::{Admission, NODE, Node, POD, ZONE_LABEL};
use qd_model::storage::{self, Driver, Member, STORAGE_CLUSTER, STORAGE_NODE};
use qd_model::wording::counted;
use qd_model::{Entry, Health, Note, NoteLevel, Object, Snapshot, from_value};
use serde::Serialize;
use specta::Type;

use crate::nodes::{self, NodeFit, NodePreview};

const GLUSTER_HOST_MEMORY: i64 = 2 << 30;

/// Where the nodes of a StorageCluster, or one StorageNode, would run.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct StoragePreview {
    pub name: String,
    pub headline: String,
    pub health: Health,
    pub nodes: Vec<StorageLanding>,
    pub zones: Vec<ZoneLoss>,
    pub notes: Vec<Note>,
}

/// The host that one storage node would get.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct StorageLanding {
    pub name: String,
    pub host: Option<String>,
    pub zone: String,
    /// Why no host fits.
    pub reasons: Vec<String>,
}

/// What the failure of one zone would do to the storage.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ZoneLoss {
    pub zone: String,
    pub nodes: u32,
    pub health: Health,
    /// What losing the zone would leave.
    pub left: String,
}

/// Whether [`preview`] takes the object.
pub fn is_storage(object: &Object) -> bool {
    object.kind == STORAGE_CLUSTER || object.kind == STORAGE_NODE
}

/// For a StorageCluster or a StorageNode. It reads those two kinds and [`nodes::READS`].
pub fn preview(snapshot: &Snapshot, object: &Object, admission: &mut dyn Admission) -> StoragePreview {
    let mut members = match &*object.kind {
        STORAGE_CLUSTER => storage::members(&from_value(&object.value), snapshot),
        _ => vec![Member::of_node(&from_value(&object.value), snapshot)],
    };
    members.retain(|member| !member.spec.place().is_empty());
    let deployments: Vec<_> = members.iter().map(|member| serving(member, snapshot)).collect();
    let previews = nodes::preview(snapshot, &deployments, admission);
    let landings: Vec<_> = members.iter().zip(&previews).map(|(member, it)| landing(member, it, snapshot)).collect();

    let mut notes = Vec::new();
    for note in previews
        .iter()
        .flat_map(|it| &it.notes)
        .filter(|it| it.level < NoteLevel::Info)
        .cloned()
        .chain(host_notes(&members, &landings, snapshot))
    {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    let (all, placed) = (landings.len(), landings.iter().filter(|it| it.host.is_some()).count());
    let (health, headline) = match previews.iter().find(|it| it.refusal.is_some()).or(previews.first()) {
        None => (Health::Neutral, "Choose hosts to see where the storage lands".to_owned()),
        Some(first) if first.refusal.is_some() || first.first.node_count == 0 => (first.health, first.headline.clone()),
        Some(_) if let Err(gap) = snapshot.list(NODE).and(snapshot.list(POD)) => {
            (Health::Neutral, format!("Where it would land is not known: {gap}"))
        }
        Some(_) if placed < all => {
            (Health::Failing, format!("{} of {} would find no host", all - placed, counted(all, "storage node")))
        }
        Some(_) => (Health::Healthy, format!("{} would find a host", counted(all, "storage node"))),
    };
    let driver = members.first().and_then(|member| member.spec.driver);
    if driver.is_some_and(|driver| !driver.is_deployed()) {
        notes.push(Note::new(
            NoteLevel::Info,
            "This type is not deployed. The preview shows where a pod of its kind would go.",
        ));
    }
    StoragePreview {
        name: object.key.to_string(),
        headline,
        health: nodes::earned(health, &notes),
        zones: losses(&landings, driver),
        nodes: landings,
        notes,
    }
}

/// The node's Deployment, pinned to its current host if the selector still matches that host.
fn serving(member: &Member, snapshot: &Snapshot) -> Object {
    let mut deployment = storage::deployment(member, None);
    let selects = |host: &&str| {
        let labels = node(snapshot, host).map(|host| &host.meta.labels);
        member.spec.node_selector.iter().all(|(key, value)| labels.and_then(|labels| labels.get(key)) == Some(value))
    };
    let current = member.current_hosts(snapshot).find(selects).unwrap_or_default();
    deployment.value["spec"]["template"]["spec"]["nodeName"] = member.spec.node_name.as_deref().or(current).into();
    deployment
}

/// Where the nodes are not all known, the node preview says so.
fn node<'s>(snapshot: &'s Snapshot, name: &str) -> Option<&'s Entry> {
    snapshot.look_up(NODE, "", name).ok().flatten()
}

fn landing(member: &Member, preview: &NodePreview, snapshot: &Snapshot) -> StorageLanding {
    let host = preview.by_node.iter().find(|share| share.previewed > 0).map(|share| share.name.clone());
    let zone = host.as_deref().and_then(|host| node(snapshot, host)?.meta.labels.get(ZONE_LABEL));
    let refused = preview.first.nodes.iter().filter(|node| host.is_none() && node.fit == NodeFit::Refused);
    let reasons = match &member.spec.node_name {
        Some(name) if !preview.first.nodes.is_empty() && snapshot.lacks(NODE, "", name) => {
            vec![format!("There is no node named {name}.")]
        }
        named => {
            let nearest = refused.filter(|node| named.as_ref().is_none_or(|name| *name == node.name)).take(3);
            nearest.map(|node| format!("{}: {}", node.name, node.reasons.join("; "))).collect()
        }
    };
    StorageLanding { name: member.name.clone(), zone: member.zone(zone), host, reasons }
}

fn host_notes(members: &[Member], landings: &[StorageLanding], snapshot: &Snapshot) -> Vec<Note> {
    let mut notes = Vec::new();
    for (position, (member, landing)) in members.iter().zip(landings).enumerate() {
        let Some(name) = &landing.host else { continue };
        let Some(host) = node(snapshot, name).and_then(|host| host.summary::<Node>()) else { continue };
        if host.ready == Some(false) {
            notes.push(format!("{name} is not ready, so nothing starts there until it is."));
        }
        if member.spec.driver == Some(Driver::Glusterfs) && host.allocatable.memory < GLUSTER_HOST_MEMORY {
            notes.push(format!("{name} has less than the 2 GiB of memory that GlusterFS needs."));
        }
        if landings[..position].iter().any(|other| other.host == landing.host) {
            notes.push(format!("Several storage nodes would share {name}, and be lost with it together."));
        }
    }
    notes.into_iter().map(|text| Note::new(NoteLevel::Warning, text)).collect()
}

fn losses(landings: &[StorageLanding], driver: Option<Driver>) -> Vec<ZoneLoss> {
    let mut zones = BTreeMap::<&str, u32>::new();
    landings.iter().filter(|it| it.host.is_some()).for_each(|it| *zones.entry(&it.zone).or_default() += 1);
    let all: u32 = zones.values().sum();
    let loss = |(zone, nodes): (&str, u32)| {
        let left = all - nodes;
        let (health, left) = match driver {
            _ if left == 0 => (Health::Failing, "nothing".to_owned()),
            Some(Driver::Glusterfs) if left * 2 <= all => {
                (Health::Failing, format!("{left} of {all} nodes: no majority"))
            }
            Some(Driver::Glusterfs) => (Health::Healthy, format!("{left} of {all} nodes: a majority")),
            Some(Driver::Nfs) => (Health::Warning, format!("{left} of {all} shares; NFS keeps no copies")),
            _ => (Health::Neutral, format!("{left} of {all} nodes")),
        };
        ZoneLoss { zone: zone.to_owned(), nodes, health, left }
    };
    zones.into_iter().map(loss).collect()
}
